//! Adds up the sound segments that play in a block of samples.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::resample::Resampler;
use super::{RATE, SILENCE, Sample, lerp_samples};
use crate::authoring::timeline::SoundSegment;
use crate::engine::assets::{Sound, SoundReader};
use crate::engine::error::Result;
use crate::engine::math::Time;

/// The length of the ramp that prevents a click, in samples: 5 ms. A sound has one where it begins in the middle of
/// its file, and where it is cut off.
const RAMP: f64 = 240.0;
/// A file's reader is closed once more than this many blocks have not used it.
const IDLE_BLOCKS: u64 = 2;

/// Identifies a segment from one block to the next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct SegmentKey {
    sound_address: usize,
    /// The sample at which the start of the file lies.
    origin: i64,
}

impl SegmentKey {
    pub fn of(segment: &SoundSegment) -> SegmentKey {
        SegmentKey { sound_address: Arc::as_ptr(&segment.sound) as usize, origin: segment.origin.sample() }
    }
}

struct OpenSound {
    reader: SoundReader,
    /// Holding the sound keeps the address in its key from being given to another.
    sound: Arc<Sound>,
    last_block: u64,
}

/// Keeps a reader open for each sound that is playing.
#[derive(Default)]
pub struct Mixer {
    open: BTreeMap<SegmentKey, OpenSound>,
    /// The count of calls to `mix`.
    blocks: u64,
    /// The frames that `read_frames` last read.
    frames: Vec<Sample>,
}

impl Mixer {
    /// Fills `out` from the soundtrack's sample `start` on. `speed` is the count of the soundtrack's samples that pass
    /// for each sample of `out`.
    ///
    /// If a file cannot be read, the others are still mixed, and the first error is returned.
    pub fn mix(&mut self, segments: &[SoundSegment], start: f64, speed: f64, out: &mut [Sample]) -> Result<()> {
        out.fill(SILENCE);
        self.blocks += 1;
        let mut result = Ok(());
        for segment in segments {
            let added = self.add_segment(segment, start, speed, out);
            result = result.and(added);
        }
        self.open.retain(|_, open| open.last_block + IDLE_BLOCKS >= self.blocks);
        result
    }

    fn add_segment(&mut self, segment: &SoundSegment, start: f64, speed: f64, out: &mut [Sample]) -> Result<()> {
        // These four are in samples of the soundtrack.
        let from = segment.from.sample() as f64;
        let to = segment.to.sample() as f64;
        let origin = segment.origin.sample() as f64;
        let release = (segment.release.unwrap_or_default().sample() as f64).max(RAMP);

        let index_at = |position: f64| (((position - start) / speed).ceil().max(0.0) as usize).min(out.len());
        let first = index_at(from);
        let end = index_at(to + release);
        if first >= end || segment.to == segment.from {
            return Ok(());
        }

        let file_rate = f64::from(segment.sound.rate);
        let position_at = |index: usize| start + index as f64 * speed;
        // Multiplying before dividing finds a frame exactly when it falls on a sample.
        let frame_at = |index: usize| (position_at(index) - origin) * file_rate / f64::from(RATE);
        let resampler = Resampler::new(speed * file_rate / f64::from(RATE));
        let first_frame = frame_at(first).floor() as i64 - resampler.radius();
        let last_frame = frame_at(end - 1).floor() as i64 + resampler.radius();
        self.read_frames(segment, first_frame..last_frame + 1)?;

        let mut gain_keys = keys_from(&segment.gains, position_at(first));
        for (index, sample) in out.iter_mut().enumerate().take(end).skip(first) {
            let position = position_at(index);
            let fade_in = if from > origin { ((position - from) / RAMP).min(1.0) } else { 1.0 };
            let fade_out = (1.0 - (position - to) / release).min(1.0);
            let envelope = (fade_in * fade_out) as f32;

            let frame = frame_at(index);
            let whole_frame = frame.floor();
            let value =
                resampler.value_at(&self.frames, (whole_frame as i64 - first_frame) as usize, frame - whole_frame);
            if gain_keys.get(1).is_some_and(|(time, _)| position_of(*time) <= position) {
                gain_keys = keys_from(gain_keys, position);
            }
            let gains = gains_at(gain_keys, position);
            sample[0] += value[0] * gains[0] * envelope;
            sample[1] += value[1] * gains[1] * envelope;
        }
        Ok(())
    }

    /// Reads a range of a segment's file into `self.frames`. Frames before the file are silent. So are those after it,
    /// unless the segment loops.
    fn read_frames(&mut self, segment: &SoundSegment, range: Range<i64>) -> Result<()> {
        let open_sound = || OpenSound { reader: SoundReader::default(), sound: segment.sound.clone(), last_block: 0 };
        let open = self.open.entry(SegmentKey::of(segment)).or_insert_with(open_sound);
        open.last_block = self.blocks;

        let frames_before_file = (range.end.min(0) - range.start).max(0) as usize;
        self.frames.clear();
        self.frames.resize(frames_before_file, SILENCE);

        let length = open.sound.frames;
        let end = range.end.max(0) as u64;
        let mut next = range.start.max(0) as u64;
        while next < end && (segment.looped || next < length) {
            let in_file = next % length;
            let count = (end - next).min(length - in_file);
            self.frames.extend_from_slice(open.reader.read(&open.sound, in_file..in_file + count)?);
            next += count;
        }
        self.frames.resize((range.end - range.start) as usize, SILENCE);
        Ok(())
    }
}

/// A time in samples of the soundtrack.
fn position_of(time: Time) -> f64 {
    time.seconds() * f64::from(RATE)
}

/// A segment's keys of gain, from the last that is not after a sample of the soundtrack.
fn keys_from(keys: &[(Time, Sample)], position: f64) -> &[(Time, Sample)] {
    let passed = keys.partition_point(|(time, _)| position_of(*time) <= position);
    &keys[passed.saturating_sub(1)..]
}

/// Interpolates between the first two of the keys that [`keys_from`] gives.
fn gains_at(keys: &[(Time, Sample)], position: f64) -> Sample {
    let (time_before, gains_before) = keys[0];
    let (time_after, gains_after) = *keys.get(1).unwrap_or(&keys[0]);
    if gains_before == gains_after || position < position_of(time_before) {
        return gains_before;
    }
    let share = (position - position_of(time_before)) / (position_of(time_after) - position_of(time_before));
    lerp_samples(gains_before, gains_after, share as f32)
}
