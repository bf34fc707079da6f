//! Every stretch of sound in a run, gathered step by step. The mix is worked out from this and the files alone.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::engine::actions::Heard;
use crate::engine::assets::Sound;
use crate::engine::math::Time;
use crate::engine::value::ActionId;
use crate::engine::world::World;

/// One unbroken stretch of one sound. Its times are the screen's, as the outside counts them.
#[derive(Debug, Clone)]
pub struct SoundSegment {
    pub sound: Arc<Sound>,
    pub from: Time,
    pub to: Time,
    /// The moment that the start of the file lies at.
    pub origin: Time,
    pub looped: bool,
    pub is_voice: bool,
    /// For the left and the right. Between two keys they change evenly. There is always one.
    pub gains: Vec<(Time, [f32; 2])>,
    /// How long it takes to die away after `to`. None while it goes on.
    pub release: Option<Time>,
}

impl SoundSegment {
    fn add_key(&mut self, time: Time, gains: [f32; 2]) {
        match &mut self.gains[..] {
            [.., last] if last.0 == time => last.1 = gains,
            [.., before, last] if before.1 == gains && last.1 == gains => last.0 = time,
            _ => self.gains.push((time, gains)),
        }
    }

    /// When the last of it has died away.
    pub fn end(&self) -> Time {
        self.to + self.release.unwrap_or_default()
    }
}

#[derive(Debug, Clone, Default)]
pub struct Soundtrack {
    /// In order of their starts.
    pub cues: Vec<SoundSegment>,
    /// The place in that list of each cue that goes on.
    open: BTreeMap<ActionId, usize>,
}

impl Soundtrack {
    pub fn of(cue: SoundSegment) -> Soundtrack {
        Soundtrack { cues: vec![cue], open: BTreeMap::new() }
    }

    /// Takes in the step at `time`. It tells of the sound that leads up to that time.
    pub fn observe(&mut self, world: &World, time: Time) {
        // After a skip, the world's clock is ahead of the outside's.
        let shift = time - world.clock.now();
        for Heard { id, sound, span, origin, looped, is_voice, gains, release } in world.heard() {
            let from = span.start + shift;
            let to = span.end + shift;
            let origin = origin + shift;
            let goes_on = |at: &usize| (self.cues[*at].to, self.cues[*at].origin) == (from, origin);
            let at = self.open.get(&id).copied().filter(goes_on).unwrap_or_else(|| {
                let gains = vec![(from, gains[0])];
                self.cues.push(SoundSegment { sound, from, to, origin, looped, is_voice, gains, release });
                self.cues.len() - 1
            });
            if let Some(broken) = self.open.insert(id, at).filter(|known| *known != at) {
                self.cues[broken].release.get_or_insert_default();
            }
            // A key that an earlier step has set stays, or a range would sound different from the whole.
            if to > from {
                self.cues[at].add_key(to, gains[1]);
            }
            (self.cues[at].to, self.cues[at].release) = (to, release);
        }
        self.open.retain(|_, at| {
            let cue = &mut self.cues[*at];
            cue.release = cue.release.or((cue.to < time).then_some(Time::ZERO));
            cue.release.is_none()
        });
    }

    /// Lets go of all that was over before `time`.
    pub fn forget(&mut self, time: Time) {
        let stays: Vec<bool> = self.cues.iter().map(|cue| cue.release.is_none() || cue.end() >= time).collect();
        self.open.values_mut().for_each(|at| *at = stays[..*at].iter().filter(|stays| **stays).count());
        let mut stays = stays.into_iter();
        self.cues.retain(|_| stays.next() == Some(true));
        for SoundSegment { gains, .. } in &mut self.cues {
            gains.drain(..gains.partition_point(|key| key.0 < time).saturating_sub(1));
        }
    }
}
