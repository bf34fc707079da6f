//! A score as samples: 48,000 a second, in stereo.
//!
//! Each sample is mixed from its own number and nothing that came before, and the limiter's memory is short, so any two
//! ranges join exactly.

pub mod limiter;
mod live;
pub mod mix;
mod resample;
mod speaker;
pub mod voice;

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::engine::assets::{Reader, Sound};
use crate::engine::error::Result;
use crate::engine::math::Time;
use crate::engine::playback::SoundSegment;
pub use live::Order;
pub use speaker::Speaker;

pub const RATE: u32 = 48_000;
/// Samples over which a sound comes in when it begins in the middle of its file, and dies away when it is cut off.
const EDGE: f64 = 240.0;

pub type Sample = [f32; 2];

/// What a cue is known by: its file, and the sample that the file's start lies at.
type Key = (usize, i64);

fn key(cue: &SoundSegment) -> Key {
    (Arc::as_ptr(&cue.sound) as usize, cue.origin.sample())
}

/// Holds a reader for each sound that is playing.
#[derive(Default)]
pub struct Mixer {
    /// Each with its sound, so that the address in its key is not used again, and the last call that read it.
    readers: BTreeMap<Key, (Reader, Arc<Sound>, u64)>,
    calls: u64,
    frames: Vec<Sample>,
}

impl Mixer {
    /// Fills `out` from the sample `start` on. `speed` is the samples of the score that pass for each of those.
    ///
    /// If a file cannot be read, the others are still mixed.
    pub fn mix(&mut self, cues: &[SoundSegment], start: f64, speed: f64, out: &mut [Sample]) -> Result<()> {
        out.fill([0.0; 2]);
        self.calls += 1;
        let results: Vec<_> = cues.iter().filter_map(|cue| self.add(cue, start, speed, out).err()).collect();
        self.readers.retain(|_, (.., used)| *used + 2 >= self.calls);
        results.into_iter().next().map_or(Ok(()), Err)
    }

    fn add(&mut self, cue: &SoundSegment, start: f64, speed: f64, out: &mut [Sample]) -> Result<()> {
        let [from, to, origin] = [cue.from, cue.to, cue.origin].map(|time| time.sample() as f64);
        let release = (cue.release.unwrap_or_default().sample() as f64).max(EDGE);
        let [first, end] =
            [from, to + release].map(|at| (((at - start) / speed).ceil().max(0.0) as usize).min(out.len()));
        if first >= end || cue.to == cue.from {
            return Ok(());
        }
        let time = |index: usize| start + index as f64 * speed;
        // Multiplied first, so that a frame which falls on a sample is found exactly.
        let place = |index: usize| (time(index) - origin) * f64::from(cue.sound.rate) / f64::from(RATE);
        let filter = resample::Filter::new(speed * f64::from(cue.sound.rate) / f64::from(RATE));
        let lowest = place(first).floor() as i64 - filter.reach();
        self.gather(cue, lowest..place(end - 1).floor() as i64 + filter.reach() + 1)?;

        for (index, sample) in out.iter_mut().enumerate().take(end).skip(first) {
            let at = time(index);
            let place = place(index);
            let entering = if from > origin { ((at - from) / EDGE).min(1.0) } else { 1.0 };
            let edge = (entering * (1.0 - (at - to) / release).min(1.0)) as f32;
            let value = filter.at(&self.frames, (place.floor() as i64 - lowest) as usize, place - place.floor());
            let gains = gains_at(&cue.gains, at);
            [0, 1].into_iter().for_each(|side| sample[side] += value[side] * gains[side] * edge);
        }
        Ok(())
    }

    /// Reads a cue's frames, with silence before the file, and after it either silence or the file again.
    fn gather(&mut self, cue: &SoundSegment, range: std::ops::Range<i64>) -> Result<()> {
        let (reader, sound, used) =
            self.readers.entry(key(cue)).or_insert_with(|| (Reader::default(), cue.sound.clone(), 0));
        *used = self.calls;
        self.frames.clear();
        self.frames.resize((range.end.min(0) - range.start).max(0) as usize, [0.0; 2]);
        let mut next = range.start.max(0) as u64;
        let end = range.end.max(0) as u64;
        while next < end && (cue.looped || next < sound.frames) {
            let within = next % sound.frames;
            let count = (end - next).min(sound.frames - within);
            self.frames.extend_from_slice(reader.read(sound, within..within + count)?);
            next += count;
        }
        self.frames.resize((range.end - range.start) as usize, [0.0; 2]);
        Ok(())
    }
}

fn gains_at(keys: &[(Time, Sample)], sample: f64) -> Sample {
    let place = |key: &(Time, Sample)| key.0.seconds() * f64::from(RATE);
    let next = keys.partition_point(|key| place(key) <= sample);
    let before = &keys[next.saturating_sub(1)];
    let after = &keys[next.min(keys.len() - 1)];
    if before.1 == after.1 {
        return before.1;
    }
    let share = ((sample - place(before)) / (place(after) - place(before))) as f32;
    [0, 1].map(|side| before.1[side] + (after.1[side] - before.1[side]) * share)
}
