//! All the sound of a run, gathered step by step. The mix is worked out from this and the sound files alone.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::engine::actions::AudibleSpan;
use crate::engine::assets::Sound;
use crate::engine::math::Time;
use crate::engine::value::ActionId;
use crate::engine::world::World;

/// One sound, for as long as it plays without a break. Its times are those of the run's steps.
#[derive(Debug, Clone)]
pub struct SoundSegment {
    pub sound: Arc<Sound>,
    pub from: Time,
    pub to: Time,
    /// The moment at which the start of the file lies.
    pub origin: Time,
    pub looped: bool,
    pub is_voice: bool,
    /// Keyframes of the left and the right gain, with straight lines between them. There is always at least one.
    pub gains: Vec<(Time, [f32; 2])>,
    /// How long it takes to die away after `to`. None while it goes on.
    pub release: Option<Time>,
}

impl SoundSegment {
    /// When the last of it has died away.
    pub fn end(&self) -> Time {
        self.to + self.release.unwrap_or_default()
    }

    fn add_keyframe(&mut self, time: Time, gains: [f32; 2]) {
        match &mut self.gains[..] {
            [.., (last_time, last_gains)] if *last_time == time => *last_gains = gains,
            // Gains that hold still need only two keyframes.
            [.., (_, earlier_gains), (last_time, last_gains)] if *earlier_gains == gains && *last_gains == gains => {
                *last_time = time;
            }
            _ => self.gains.push((time, gains)),
        }
    }

    /// Drops the keyframes that do not bear on the gains from `time` on.
    fn forget_keyframes_before(&mut self, time: Time) {
        let earlier_count = self.gains.partition_point(|(key_time, _)| *key_time < time);
        self.gains.drain(..earlier_count.saturating_sub(1));
    }
}

#[derive(Debug, Clone, Default)]
pub struct Soundtrack {
    /// In order of their starts.
    pub segments: Vec<SoundSegment>,
    /// For each sound that is still playing, the index of its segment.
    playing: BTreeMap<ActionId, usize>,
}

impl Soundtrack {
    pub fn of(segment: SoundSegment) -> Soundtrack {
        Soundtrack { segments: vec![segment], playing: BTreeMap::new() }
    }

    /// Adds the step at `time`, which has the sound that leads up to that time.
    pub fn observe(&mut self, world: &World, time: Time) {
        // After a skip, the world's clock is ahead of the steps' times.
        let shift = time - world.clock.now();
        for heard in world.audible_spans() {
            self.add(heard, shift);
        }
        self.playing.retain(|_, index| {
            let segment = &mut self.segments[*index];
            // A sound that did not play up to this step has stopped short.
            if segment.release.is_none() && segment.to < time {
                segment.release = Some(Time::ZERO);
            }
            segment.release.is_none()
        });
    }

    /// Extends a sound's segment by one step, or begins another segment if the sound has jumped.
    fn add(&mut self, heard: AudibleSpan, shift: Time) {
        let AudibleSpan { id, sound, span, origin, looped, is_voice, gains: [start_gains, end_gains], release } = heard;
        let from = span.start + shift;
        let to = span.end + shift;
        let origin = origin + shift;
        let index = match self.playing.get(&id).copied() {
            Some(index) if self.segments[index].to == from && self.segments[index].origin == origin => index,
            broken_off => {
                if let Some(index) = broken_off {
                    self.segments[index].release.get_or_insert_default();
                }
                let index = self.segments.len();
                let gains = vec![(from, start_gains)];
                self.segments.push(SoundSegment { sound, from, to, origin, looped, is_voice, gains, release });
                self.playing.insert(id, index);
                index
            }
        };
        let segment = &mut self.segments[index];
        // A keyframe that an earlier step has set must stay, or a range would sound different from the whole.
        if to > from {
            segment.add_keyframe(to, end_gains);
        }
        segment.to = to;
        segment.release = release;
    }

    /// Drops all that was over before `time`.
    pub fn forget(&mut self, time: Time) {
        let stays = |segment: &SoundSegment| segment.release.is_none() || segment.end() >= time;
        for index in self.playing.values_mut() {
            *index = self.segments[..*index].iter().filter(|segment| stays(segment)).count();
        }
        self.segments.retain(stays);
        for segment in &mut self.segments {
            segment.forget_keyframes_before(time);
        }
    }
}
