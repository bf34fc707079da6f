//! What the sounds and voices come to: spans with gains for the mixer, and a list of what is playing for a game.

use std::f64::consts::{FRAC_PI_4, SQRT_2};
use std::ops::Range;
use std::sync::Arc;

use glam::DVec3;

use super::Actions;
use super::action::{Action, ActionKind};
use super::sound::SoundPlay;
use crate::engine::assets::Sound;
use crate::engine::math::{Time, portable};
use crate::engine::scene::Scene;
use crate::engine::value::{ActionId, Text};

/// Within this distance a placed sound is at its own level. Beyond it, the level halves as the distance doubles.
const FULL_LEVEL_METRES: f64 = 4.0;
/// The pan, from 0 to 1, of a sound that is square to one side. All the way is hard to listen to on headphones.
const WIDEST_PAN: f64 = 0.8;
/// Within this distance a sound is panned less and less, so that it does not flip as it passes through the camera.
const NARROWING_METRES: f64 = 0.5;

/// A span of this tick through which an action has sounded.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct PlayedSpan {
    id: ActionId,
    span: Range<Time>,
    /// When the action would have begun, had it never been paused.
    began: Time,
    /// The action's length.
    length: Option<Time>,
    play: SoundPlay,
    is_voice: bool,
    /// Set in the action's last span: how long the sound takes to die away.
    release: Option<Time>,
}

/// Such a span as it reaches the listener.
#[derive(Debug, Clone)]
pub struct AudibleSpan {
    pub id: ActionId,
    pub sound: Arc<Sound>,
    pub span: Range<Time>,
    /// The moment that the start of the file lies at.
    pub origin: Time,
    pub looped: bool,
    pub is_voice: bool,
    /// At the span's start and at its end, each for the left and the right.
    pub gains: [[f32; 2]; 2],
    /// Set in the sound's last span: how long it takes to die away.
    pub release: Option<Time>,
}

/// A sound that is playing, as a game is told of it.
#[derive(Debug, Clone, PartialEq)]
pub struct SoundState {
    pub id: ActionId,
    pub file: Text,
    /// How far into the file it is.
    pub time: Time,
    pub volume: f64,
    /// The volume times the fades.
    pub gain: f64,
    pub looped: bool,
    pub fade_in: Time,
    pub fade_out: Time,
    pub at: Option<DVec3>,
}

impl PlayedSpan {
    /// For an action that has just been counted through `span`. None if it makes no sound.
    pub(super) fn of(id: ActionId, action: &Action, span: Range<Time>) -> Option<PlayedSpan> {
        Some(PlayedSpan {
            id,
            play: action.kind.sound()?.clone(),
            began: span.end - action.elapsed,
            span,
            length: action.length,
            is_voice: matches!(action.kind, ActionKind::Line(_)),
            release: if action.ended.is_some() { Some(Time::ZERO) } else { None },
        })
    }
}

impl Actions {
    /// The sound or the voice of an action that is running.
    pub fn running_sound(&self, id: ActionId) -> Option<&SoundPlay> {
        if self.is_running(id) { self.action(id)?.kind.sound() } else { None }
    }

    /// Makes the span that an action has just played its last. The sound then dies away over `release`.
    pub fn release_sound(&mut self, id: ActionId, release: Time) {
        if let Some(last) = self.played.last_mut()
            && last.id == id
        {
            last.release.get_or_insert(release);
        }
    }

    /// All that has sounded in this tick. `to_listener` takes a point of the world into the listener's axes.
    pub fn audible_spans(
        &self,
        scene: &Scene,
        to_listener: impl Fn(DVec3) -> DVec3,
    ) -> impl Iterator<Item = AudibleSpan> {
        self.played.iter().map(move |played| {
            // A tween of the volume may have run after the sound in this tick, so the action's own options come first.
            let play = self.action_or_retired(played.id).and_then(|action| action.kind.sound()).unwrap_or(&played.play);
            let stereo = match scene.living(play.at) {
                Some(at) => stereo_gains(to_listener(scene.locate(at))),
                None => [1.0, 1.0],
            };
            let gains_at = |moment: Time| {
                let gain = play.gain(moment - played.began, played.length);
                stereo.map(|side| (side * gain) as f32)
            };
            AudibleSpan {
                id: played.id,
                sound: play.sound.clone(),
                span: played.span.clone(),
                origin: played.began - play.from,
                looped: play.looped,
                is_voice: played.is_voice,
                gains: [gains_at(played.span.start), gains_at(played.span.end)],
                release: played.release,
            }
        })
    }

    /// The state of an action's sound, at a moment `early` before the present tick. None if it is not playing.
    pub fn sound_state(&self, scene: &Scene, id: ActionId, early: Time) -> Option<SoundState> {
        let action = self.action(id)?;
        let play = self.running_sound(id)?;
        let elapsed = (action.elapsed - early).max(Time::ZERO);
        let time = play.from + elapsed;
        // A line may last longer than its voice.
        if !play.looped && time >= play.sound.length() {
            return None;
        }
        Some(SoundState {
            id,
            file: play.file.clone(),
            time: time % play.sound.length(),
            volume: play.volume,
            gain: play.gain(elapsed, action.length),
            looped: play.looped,
            fade_in: play.fade_in,
            fade_out: play.fade_out,
            at: scene.living(play.at).map(|at| scene.locate(at)),
        })
    }
}

/// The left and right gains of a sound at a point in the listener's axes.
fn stereo_gains(point: DVec3) -> [f64; 2] {
    let pan = WIDEST_PAN * point.x / point.length().max(NARROWING_METRES);
    let level = FULL_LEVEL_METRES / point.length().max(FULL_LEVEL_METRES);
    // Constant-power panning, scaled so that both sides have a gain of 1 in the middle, and neither ever has more.
    let (right, left) = portable::sin_cos((pan + 1.0) * FRAC_PI_4);
    let gain = |share: f64| level * (share * SQRT_2).min(1.0);
    [gain(left), gain(right)]
}
