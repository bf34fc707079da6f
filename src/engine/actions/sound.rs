//! Sounds as actions. The world knows when each one plays and how loudly, and never its samples.

use std::ops::Range;
use std::sync::Arc;

use glam::DVec3;

use super::{Action, Work};
use crate::engine::assets::Sound;
use crate::engine::error::{Result, ensure};
use crate::engine::mail::Message;
use crate::engine::math::{Time, portable};
use crate::engine::value::{ActionId, Object, Target, Text, Value, ViewId};
use crate::engine::world::World;

/// Metres within which a placed sound is at its own level. Beyond that, its level halves as the distance doubles.
const NEAR: f64 = 4.0;
/// How far to one side a sound that is square to that side goes. All the way is hard to listen to on headphones.
const WIDTH: f64 = 0.8;

#[derive(Debug, Clone, PartialEq)]
pub struct SoundPlay {
    pub file: Text,
    pub sound: Arc<Sound>,
    pub looped: bool,
    /// Where in the file it begins.
    pub from: Time,
    pub volume: f64,
    pub fade_in: Time,
    pub fade_out: Time,
    pub at: Option<Target>,
}

impl SoundPlay {
    pub fn new(file: Text, sound: Arc<Sound>) -> SoundPlay {
        let (looped, from, fade_in, fade_out, at) = Default::default();
        SoundPlay { file, sound, looped, from, volume: 1.0, fade_in, fade_out, at }
    }

    /// Its volume with its fades.
    fn gain(&self, elapsed: Time, length: Option<Time>) -> f64 {
        let leaving = length.map_or(1.0, |length| (length - elapsed).share_of(self.fade_out));
        self.volume * elapsed.share_of(self.fade_in) * leaving
    }
}

/// A piece of this tick through which an action has sounded.
#[derive(Debug, Clone, PartialEq)]
pub struct Stretch {
    id: ActionId,
    span: Range<Time>,
    /// When it would have begun, had it never been paused.
    began: Time,
    length: Option<Time>,
    play: SoundPlay,
    is_voice: bool,
    /// Set in its last stretch: how long it takes to die away.
    release: Option<Time>,
}

impl Stretch {
    /// For an action that has just been counted through `span`.
    pub fn of(id: ActionId, action: &Action, span: Range<Time>) -> Option<Stretch> {
        let play = action.work.sound()?.clone();
        let is_voice = matches!(action.work, Work::Line(_));
        let began = span.end - action.elapsed;
        let release = action.ended.map(|_| Time::ZERO);
        Some(Stretch { id, span, began, length: action.length, play, is_voice, release })
    }
}

/// The same, as it reaches the main view.
#[derive(Debug, Clone)]
pub struct Heard {
    pub id: ActionId,
    pub sound: Arc<Sound>,
    pub span: Range<Time>,
    /// The moment that the start of the file lies at.
    pub origin: Time,
    pub looped: bool,
    pub is_voice: bool,
    /// For the left and the right, at the span's start and at its end.
    pub gains: [[f32; 2]; 2],
    pub release: Option<Time>,
}

/// A sound that is playing, as a game is told of it.
#[derive(Debug, Clone, PartialEq)]
pub struct Sounding {
    pub id: ActionId,
    pub file: Text,
    /// How far into the file it is.
    pub time: Time,
    pub volume: f64,
    /// That, with its fades.
    pub gain: f64,
    pub looped: bool,
    pub fade_in: Time,
    pub fade_out: Time,
    pub at: Option<DVec3>,
}

impl World {
    pub fn play_sound(&mut self, file: Text, options: &Value) -> Result<ActionId> {
        options.only(&["volume", "loop", "from", "fade_in", "fade_out", "at"])?;
        let sound = self.assets.sound(&file)?;
        let (looped, from): (bool, Time) =
            (options.option("loop")?.unwrap_or(false), options.option("from")?.unwrap_or_default());
        let whole = sound.length();
        ensure!(from < whole, "from: '{file}' is only {:.3} s long", whole.seconds());
        let play = SoundPlay { looped, from, ..SoundPlay::new(file.clone(), sound) };
        let id = self.actions.enlist(&self.clock.caller, Work::Sound(play), (!looped).then_some(whole - from))?;
        self.configure(Object::Action(id), options).inspect_err(|_| self.actions.discard(id))?;
        if let Some(sounding) = self.sounding(id, Time::ZERO) {
            let message = Message::Sound { sounding, skipped: self.actions.is_skipping() };
            self.mail.send(file, message, self.clock.caller.in_sequence);
        }
        self.advance(id, self.clock.caller.clock).map(|()| id)
    }

    /// Has an action that is about to be ended sound up to the caller's moment, and no further.
    pub fn let_sound_go(&mut self, id: ActionId, fades: bool) {
        let sound = self.actions.action(id).and_then(|action| action.work.sound());
        let Some(fade) = sound.filter(|_| self.actions.is_running(id)).map(|play| play.fade_out) else { return };
        self.advance(id, self.clock.caller.clock).ok();
        if let Some(last) = self.actions.heard.last_mut().filter(|last| last.id == id) {
            last.release.get_or_insert(if fades { fade } else { Time::ZERO });
        }
    }

    /// All that has sounded in this tick.
    pub fn heard(&self) -> impl Iterator<Item = Heard> {
        self.actions.heard.iter().map(|Stretch { id, span, began, length, play, is_voice, release }| {
            // A tween of its volume may have come after it in the tick.
            let play = self.actions.recall(*id).and_then(|action| action.work.sound()).unwrap_or(play);
            let sides = self.scene.living(play.at).map_or([1.0; 2], |at| self.sides_of(self.scene.locate(at)));
            let gains =
                [span.start, span.end].map(|at| sides.map(|side| (side * play.gain(at - *began, *length)) as f32));
            let sound = play.sound.clone();
            let origin = *began - play.from;
            let looped = play.looped;
            Heard { id: *id, sound, span: span.clone(), origin, looped, is_voice: *is_voice, gains, release: *release }
        })
    }

    /// The gains with which a sound at a point reaches the main view's left and right.
    fn sides_of(&self, point: DVec3) -> [f64; 2] {
        let seen = self.shown(ViewId::MAIN).see(point);
        let side = WIDTH * seen.x / seen.length().max(0.5);
        let level = NEAR / seen.length().max(NEAR);
        let (right, left) = portable::sin_cos((side + 1.0) * std::f64::consts::FRAC_PI_4);
        [left, right].map(|share| level * (share * std::f64::consts::SQRT_2).min(1.0))
    }

    /// The sounds and voices that are playing, at a moment `early` before the present tick.
    pub fn soundings(&self, early: Time) -> impl Iterator<Item = Sounding> {
        self.actions.under_way().filter_map(move |(id, _)| self.sounding(id, early))
    }

    fn sounding(&self, id: ActionId, early: Time) -> Option<Sounding> {
        let action = self.actions.action(id)?;
        let play = action.work.sound().filter(|_| self.actions.is_running(id))?;
        let elapsed = (action.elapsed - early).max(Time::ZERO);
        let whole = play.sound.length();
        let time = play.from + elapsed;
        (play.looped || time < whole).then(|| Sounding {
            id,
            file: play.file.clone(),
            time: time % whole,
            volume: play.volume,
            gain: play.gain(elapsed, action.length),
            looped: play.looped,
            fade_in: play.fade_in,
            fade_out: play.fade_out,
            at: self.scene.living(play.at).map(|at| self.scene.locate(at)),
        })
    }
}
