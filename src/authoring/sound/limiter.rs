//! A look-ahead limiter: it turns the mix down just before it would clip, and leaves every other sample as it is.
//!
//! Its state is in whole numbers and depends only on the last [`MEMORY`] samples. A limiter that is started that far
//! before a range therefore gives the same samples as one that has run from the start.

use std::collections::VecDeque;

use super::{SILENCE, Sample};

/// Samples by which the output lags the input, and over which the gain comes down: 5 ms.
pub const LOOKAHEAD: usize = 240;
/// Samples for which the gain stays down after a peak: 25 ms, so that it does not ripple with a 20 Hz tone.
const HOLD: usize = 1200;
/// Samples in which the gain would come back from 0 to 1: half a second.
const RELEASE: usize = 24_000;
/// Samples after which an input has no effect on the output.
pub const MEMORY: usize = 2 * LOOKAHEAD + HOLD + RELEASE + 1;
/// The level that a peak over full scale is brought down to. It is under 1 because lossy codecs overshoot a little.
const CEILING: f64 = 0.95;

/// How far the gain is turned down, in fixed point: 0 is not at all, and [`FULL_REDUCTION`] is silence.
type Reduction = u64;
const RELEASE_PER_SAMPLE: Reduction = 1 << 24;
const FULL_REDUCTION: Reduction = RELEASE_PER_SAMPLE * RELEASE as u64;

/// A sample that was over full scale.
struct Peak {
    number: usize,
    needed: Reduction,
}

/// A sample that has yet to go out.
#[derive(Clone, Copy, Default)]
struct Delayed {
    sample: Sample,
    /// The limiter's reduction when the sample came in.
    reduction: Reduction,
}

pub struct Limiter {
    samples_in: usize,
    /// The recent peaks that no later one exceeds. The first is therefore the highest.
    peaks: VecDeque<Peak>,
    /// The reduction after hold and release.
    reduction: Reduction,
    delayed: VecDeque<Delayed>,
    /// The sum of the reductions in `delayed`.
    delayed_sum: Reduction,
}

impl Default for Limiter {
    fn default() -> Limiter {
        let delayed = vec![Delayed { sample: SILENCE, reduction: 0 }; LOOKAHEAD].into();
        Limiter { samples_in: 0, peaks: VecDeque::new(), reduction: 0, delayed, delayed_sum: 0 }
    }
}

impl Limiter {
    /// Takes in a sample, and gives out the one from [`LOOKAHEAD`] samples earlier.
    pub fn next(&mut self, sample: Sample) -> Sample {
        let released = self.reduction.saturating_sub(RELEASE_PER_SAMPLE);
        self.reduction = self.held_reduction(sample).max(released);
        self.delayed.push_back(Delayed { sample, reduction: self.reduction });
        self.delayed_sum += self.reduction;

        // The mean makes the gain come down smoothly. Each reduction in it is enough for the sample that goes out, so
        // the mean is enough too.
        let mean = self.delayed_sum as f64 / self.delayed.len() as f64;
        let gain = (1.0 - mean / FULL_REDUCTION as f64) as f32;

        let oldest = self.delayed.pop_front().unwrap_or_default();
        self.delayed_sum -= oldest.reduction;
        oldest.sample.map(|channel| channel * gain)
    }

    /// The largest reduction that this sample, or any peak that is still held, needs.
    fn held_reduction(&mut self, [left, right]: Sample) -> Reduction {
        self.samples_in += 1;
        self.peaks.pop_front_if(|peak| peak.number + LOOKAHEAD + HOLD < self.samples_in);
        let level = f64::from(left.abs().max(right.abs()));
        if level > 1.0 {
            let needed = ((1.0 - CEILING / level) * FULL_REDUCTION as f64).ceil() as Reduction;
            while self.peaks.back().is_some_and(|earlier| earlier.needed <= needed) {
                self.peaks.pop_back();
            }
            self.peaks.push_back(Peak { number: self.samples_in, needed });
        }
        self.peaks.front().map_or(0, |highest| highest.needed)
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
