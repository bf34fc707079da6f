//! What the player sends to the speaker: the sound at its clock's time.

use super::Player;
use crate::authoring::sound::{Order, Speaker};
use crate::engine::math::Time;
use crate::engine::playback::{SoundSegment, Soundtrack};

/// Seconds for which the sound goes on by itself between two pictures, and that a drag of the playhead sounds.
const LEEWAY: f64 = 0.35;
const PIECE: f64 = 0.12;

#[derive(Default)]
pub struct Sound {
    /// What the live run has lately sounded.
    score: Soundtrack,
    /// None until there is first something to play, and then None within if there is no device.
    speaker: Option<Option<Speaker>>,
    /// Whether the clock has been moved by other than playing, since the last order.
    pub has_jumped: bool,
    was_running: bool,
}

impl Player {
    /// Takes in the step that has just been played. `follows` says whether the one before was taken in.
    pub(super) fn hear(&mut self, follows: bool) {
        if !follows {
            self.sound.score = Soundtrack::default();
        }
        self.sound.score.observe(&self.playback.world(), self.playback.run().time());
    }

    /// Brings the speaker up to date.
    pub fn sound_out(&mut self) {
        // During a save the sound plays on by itself. During a seek it has nothing to play yet.
        let is_running = self.is_running();
        let is_busy = self.is_busy();
        if is_busy && !self.sound.has_jumped && is_running {
            return;
        }
        let is_dragged = self.scrubbing && self.sound.has_jumped && !is_busy;
        let was_running = std::mem::replace(&mut self.sound.was_running, is_running && !is_busy);
        self.sound.score.forget(self.time - Time::from_seconds(LEEWAY));
        let order = match (self.sound.was_running, is_dragged) {
            (true, _) => self.order(LEEWAY * self.speed, self.speed),
            (_, true) => self.order(PIECE, 1.0),
            _ if was_running => Order::default(),
            _ => return,
        };
        self.sound.has_jumped &= is_busy;
        if self.sound.speaker.is_none() && !order.cues.is_empty() {
            let opened =
                Speaker::open().map_err(|cause| self.notices.note(format!("{cause}, so the window is silent")));
            self.sound.speaker = Some(opened.ok());
        }
        self.sound.speaker.iter().flatten().for_each(|speaker| speaker.play(order.clone()));
    }

    fn order(&self, seconds: f64, speed: f64) -> Order {
        let now = self.playback.run().time();
        let mut until = self.time + Time::from_seconds(seconds);
        let horizon = until + Time::from_seconds(LEEWAY);
        let begun = self
            .sound
            .score
            .cues
            .iter()
            .map(|cue| SoundSegment { to: cue.release.map_or(horizon, |_| cue.to), ..cue.clone() });
        // The outline knows what is about to begin, so that it starts on its sample and not at the next picture.
        let known = self.outline().into_iter().flat_map(|outline| &outline.timeline.score.cues);
        let coming = known.filter(|cue| now < cue.from && cue.from < horizon).map(|cue| SoundSegment {
            gains: cue.gains.iter().copied().take_while(|key| key.0 < horizon).collect(),
            ..cue.clone()
        });
        if let Some(end) = self.next_stop().filter(|_| !self.scrubbing) {
            until = until.min(end);
        }
        Order { cues: begun.chain(coming).collect(), time: self.time, until, speed, is_jump: self.sound.has_jumped }
    }
}
