//! A look-ahead limiter: it turns the mix down just before it would clip, and leaves every other sample as it is.
//!
//! Its state is in whole numbers and depends only on the last [`MEMORY`] samples. A limiter that is started that far
//! before a range therefore gives the same samples as one that has run from the start.

use std::collections::VecDeque;

use super::Sample;

/// Samples by which the output lags the input, and over which the gain comes down: 5 ms.
pub const LOOKAHEAD: usize = 240;
/// Samples for which the gain stays down after a peak: 25 ms, so that it does not ripple with a 20 Hz tone.
const HOLD: usize = 1200;
/// Samples in which the gain would come back from 0 to 1: half a second.
const RELEASE: usize = 24_000;
pub const MEMORY: usize = 2 * LOOKAHEAD + HOLD + RELEASE + 1;
/// The height that a peak over full scale is brought down to. Lossy codecs overshoot a little.
const CEILING: f64 = 0.95;

/// A reduction of the gain by this much is silence.
const SILENCE: u64 = RELEASE_STEP * RELEASE as u64;
const RELEASE_STEP: u64 = 1 << 24;

pub struct Limiter {
    /// How many samples have come in.
    count: usize,
    /// Each recent peak that no later one exceeds: its sample's number, and the reduction that it needs.
    peaks: VecDeque<(usize, u64)>,
    /// The reduction after hold and release.
    reduction: u64,
    /// The samples that have yet to go out, each with the reduction as it came in; and the sum of those reductions.
    delayed: VecDeque<(Sample, u64)>,
    delayed_sum: u64,
}

impl Default for Limiter {
    fn default() -> Limiter {
        let delayed = vec![([0.0; 2], 0); LOOKAHEAD].into();
        Limiter { count: 0, peaks: VecDeque::new(), reduction: 0, delayed, delayed_sum: 0 }
    }
}

impl Limiter {
    /// Takes in a sample, and gives out the one from [`LOOKAHEAD`] samples earlier.
    pub fn next(&mut self, sample: Sample) -> Sample {
        self.reduction = self.held_reduction(sample).max(self.reduction.saturating_sub(RELEASE_STEP));
        self.delayed.push_back((sample, self.reduction));
        self.delayed_sum += self.reduction;
        // Each reduction in this mean allows for the sample that goes out, so the mean does too.
        let mean = self.delayed_sum as f64 / self.delayed.len() as f64;
        let (oldest, oldest_reduction) = self.delayed.pop_front().unwrap_or_default();
        self.delayed_sum -= oldest_reduction;
        let gain = (1.0 - mean / SILENCE as f64) as f32;
        oldest.map(|side| side * gain)
    }

    /// The largest reduction that this sample, or any that is still held, needs.
    fn held_reduction(&mut self, [left, right]: Sample) -> u64 {
        self.count += 1;
        self.peaks.pop_front_if(|(number, _)| *number + LOOKAHEAD + HOLD < self.count);
        let height = f64::from(left.abs().max(right.abs()));
        if height > 1.0 {
            let needed = ((1.0 - CEILING / height) * SILENCE as f64).ceil() as u64;
            while self.peaks.pop_back_if(|(_, earlier)| *earlier <= needed).is_some() {}
            self.peaks.push_back((self.count, needed));
        }
        self.peaks.front().map_or(0, |(_, needed)| *needed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limited(samples: &[Sample]) -> Vec<Sample> {
        let mut limiter = Limiter::default();
        samples.iter().chain(&[[0.0; 2]; LOOKAHEAD]).map(|sample| limiter.next(*sample)).skip(LOOKAHEAD).collect()
    }

    #[test]
    fn nothing_clips_and_a_late_start_gives_the_same_samples() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut noise = Vec::new();
        for _ in 0..40 {
            let height = [0.5, 1.0, 1.3, 4.0, 1e6][random.usize(..5)];
            let length = random.usize(1..12_000);
            noise.extend((0..length).map(|_| [0, 1].map(|_| height * (2.0 * random.f32() - 1.0))));
        }
        let whole = limited(&noise);
        assert!(whole.as_flattened().iter().all(|side| side.abs() <= 1.0));
        for start in (0..noise.len() - MEMORY).step_by(17_001) {
            assert!(limited(&noise[start..])[MEMORY..] == whole[start + MEMORY..], "from {start}");
        }
    }

    #[test]
    fn only_the_samples_round_a_peak_change() {
        let mut samples = vec![[1.0, -0.3]; 40_000];
        samples[1000] = [0.0, -1.9];
        let out = limited(&samples);
        assert!(out[..1000 - LOOKAHEAD] == samples[..1000 - LOOKAHEAD] && out[15_000..] == samples[15_000..]);
        assert!((out[1000][1] + 0.95).abs() < 1e-6);
        assert!(
            out.windows(2)
                .all(|pair| pair[0][0] == 0.0 || pair[1][0] == 0.0 || (pair[0][0] - pair[1][0]).abs() < 0.003)
        );
    }
}
