//! Finds a sound's value between its frames, with a windowed sinc filter.
//!
//! This is not left to a resampling crate, because those keep a state: a sample then depends on where the stream
//! began, and ranges that are mixed apart would not join exactly. This resampler keeps none.

use std::f64::consts::PI;
use std::sync::LazyLock;

use super::{SILENCE, Sample};
use crate::engine::math::portable;

/// The sinc's zero crossings on each side of its peak.
const ZEROS: usize = 24;
/// Entries of [`KERNEL`] from one zero crossing to the next.
const ENTRIES_PER_ZERO: usize = 512;
/// The cutoff, as a share of half the lower rate. It is under 1 so that the filter has closed before aliasing begins.
const CUTOFF: f64 = 0.9;

/// One side of the sinc, under a Blackman window.
static KERNEL: LazyLock<Vec<f32>> = LazyLock::new(|| (0..=ZEROS * ENTRIES_PER_ZERO).map(kernel_entry).collect());

fn kernel_entry(index: usize) -> f32 {
    if index == 0 {
        return 1.0;
    }
    let angle = PI * index as f64 / ENTRIES_PER_ZERO as f64;
    let window = 0.42 + 0.5 * portable::cos(angle / ZEROS as f64) + 0.08 * portable::cos(2.0 * angle / ZEROS as f64);
    (window * portable::sin(angle) / angle) as f32
}

pub struct Resampler {
    /// None where the two rates are the same, so that frames pass through unchanged.
    zeros_per_frame: Option<f64>,
}

impl Resampler {
    pub fn new(frames_per_sample: f64) -> Resampler {
        if frames_per_sample == 1.0 {
            return Resampler { zeros_per_frame: None };
        }
        Resampler { zeros_per_frame: Some(CUTOFF / frames_per_sample.max(1.0)) }
    }

    /// The count of frames that [`Resampler::value_at`] reads on each side of its index.
    pub fn radius(&self) -> i64 {
        self.zeros_per_frame.map_or(0, |zeros_per_frame| (ZEROS as f64 / zeros_per_frame).ceil() as i64)
    }

    /// The value at `share` of the way from `frames[index]` to the next frame.
    pub fn value_at(&self, frames: &[Sample], index: usize, share: f64) -> Sample {
        let Some(zeros_per_frame) = self.zeros_per_frame else { return frames[index] };
        let radius = self.radius() as usize;
        let kernel = &*KERNEL;
        let mut sum = SILENCE;
        for (tap, frame) in frames[index - radius..=index + radius].iter().enumerate() {
            let frames_away = (tap as f64 - radius as f64 - share).abs();
            let in_kernel = frames_away * zeros_per_frame * ENTRIES_PER_ZERO as f64;
            let entry = in_kernel as usize;
            if let Some([before, after]) = kernel.get(entry..entry + 2) {
                let weight = before + (after - before) * (in_kernel - entry as f64) as f32;
                sum[0] += frame[0] * weight;
                sum[1] += frame[1] * weight;
            }
        }
        sum.map(|channel| channel * zeros_per_frame as f32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The largest gap between a resampled tone and one of `level` times its height.
    fn error(rate: f64, hertz: f64, level: f64) -> f64 {
        let tone = |frame: f64| portable::sin(2.0 * PI * hertz * frame / rate);
        let frames: Vec<Sample> = (0..4000).map(|frame| [tone(f64::from(frame)) as f32; 2]).collect();
        let resampler = Resampler::new(rate / 48_000.0);
        let gaps = (0..400).map(|sample| 500.0 + f64::from(sample) * rate / 48_000.0).map(|place| {
            (f64::from(resampler.value_at(&frames, place as usize, place.fract())[0]) - level * tone(place)).abs()
        });
        gaps.fold(0.0, f64::max)
    }

    #[test]
    fn tones_keep_their_shape_and_those_too_high_are_removed() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..40 {
            let rate = f64::from(random.u32(8000..192_000));
            let hertz = random.f64() * 0.38 * rate.min(48_000.0);
            assert!(error(rate, hertz, 1.0) < 1e-3, "{hertz} Hz at {rate}");
        }
        assert!(error(96_000.0, 25_000.0, 0.0) < 1e-3);
    }
}
