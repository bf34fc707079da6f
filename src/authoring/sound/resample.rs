//! Finds a sound's value between its frames, with a windowed sinc filter.
//!
//! This is not left to a resampling crate, because those keep a state: a sample then depends on where the stream
//! began, and ranges that are mixed apart would not join exactly. This resampler keeps none.

use std::f64::consts::PI;
use std::sync::LazyLock;

use glam::{Vec4, Vec4Swizzles};

use super::Sample;
use crate::engine::math::portable;

/// The sinc's zero crossings on each side of its peak.
const ZEROS: usize = 24;
/// Entries of [`KERNEL`] from one zero crossing to the next.
const ENTRIES_PER_ZERO: usize = 512;
/// Rows of a resampler's weights from one zero crossing to the next. The error between two rows is under -90 dB.
const ROWS_PER_ZERO: f64 = 128.0;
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

/// The kernel's value at some zero crossings from its peak.
fn kernel_at(zeros: f64) -> f32 {
    let place = zeros.abs() * ENTRIES_PER_ZERO as f64;
    let entry = place as usize;
    match KERNEL.get(entry..entry + 2) {
        Some([before, after]) => before + (after - before) * (place - entry as f64) as f32,
        _ => 0.0,
    }
}

#[derive(Default)]
pub struct Resampler {
    /// It is even, so that a row has a multiple of four weights. It is 0 where the two rates are the same.
    radius: usize,
    /// The count of equal parts that the way from one frame to the next is divided into.
    parts: usize,
    /// A row for the start of each part, and one for the end of the last. It has a weight for each frame that is read.
    weights: Vec<f32>,
}

impl Resampler {
    pub fn new(frames_per_sample: f64) -> Resampler {
        if frames_per_sample == 1.0 {
            return Resampler::default();
        }
        let zeros_per_frame = CUTOFF / frames_per_sample.max(1.0);
        let radius = ((ZEROS as f64 / zeros_per_frame).ceil() as usize).next_multiple_of(2);
        let parts = (ROWS_PER_ZERO * zeros_per_frame).ceil() as usize;
        let mut weights = Vec::with_capacity((parts + 1) * 2 * radius);
        for row in 0..=parts {
            let peak = (radius - 1) as f64 + row as f64 / parts as f64;
            let weight_of = |frame: usize| kernel_at((frame as f64 - peak) * zeros_per_frame) * zeros_per_frame as f32;
            weights.extend((0..2 * radius).map(weight_of));
        }
        Resampler { radius, parts, weights }
    }

    /// The most frames that [`Resampler::value_at`] reads on each side of its index.
    pub fn radius(&self) -> i64 {
        self.radius as i64
    }

    /// The value at `share` of the way from `frames[index]` to the next frame.
    pub fn value_at(&self, frames: &[Sample], index: usize, share: f64) -> Sample {
        if self.radius == 0 {
            return frames[index];
        }
        let place = share * self.parts as f64;
        let row = (place as usize).min(self.parts - 1);
        let share_of_part = (place - row as f64) as f32;

        // Each round takes four frames, as two vectors of left, right, left and right.
        let (frames, _) = frames[index + 1 - self.radius..=index + self.radius].as_flattened().as_chunks::<8>();
        let mut first_sum = Vec4::ZERO;
        let mut second_sum = Vec4::ZERO;
        for ((frames, before), after) in frames.iter().zip(self.row(row)).zip(self.row(row + 1)) {
            let before = Vec4::from_array(*before);
            let weights = before + (Vec4::from_array(*after) - before) * share_of_part;
            first_sum += Vec4::from_slice(&frames[..4]) * weights.xxyy();
            second_sum += Vec4::from_slice(&frames[4..]) * weights.zzww();
        }
        let sum = first_sum + second_sum;
        (sum.xy() + sum.zw()).to_array()
    }

    /// A row of weights, in fours.
    fn row(&self, row: usize) -> &[[f32; 4]] {
        let length = 2 * self.radius;
        let (fours, _) = self.weights[row * length..][..length].as_chunks();
        fours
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
