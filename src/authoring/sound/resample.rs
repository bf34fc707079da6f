//! A sound's value between its frames, through a windowed sinc.
//!
//! Resampling crates keep a state, so that a sample depends on where the stream began. This keeps none.

use std::f64::consts::PI;
use std::sync::LazyLock;

use super::Sample;
use crate::engine::math::portable;

/// The sinc's zeros on each side, and the table's entries from one to the next.
const ZEROS: usize = 24;
const FINENESS: usize = 512;
/// The cutoff, as a share of half the lower rate. The filter has closed by the time that aliasing would begin.
const CUTOFF: f64 = 0.9;

/// One side of the sinc, under a Blackman window.
static KERNEL: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let entry = |index: usize| {
        let angle = PI * index as f64 / FINENESS as f64;
        let window =
            0.42 + 0.5 * portable::cos(angle / ZEROS as f64) + 0.08 * portable::cos(2.0 * angle / ZEROS as f64);
        if index == 0 { 1.0 } else { (window * portable::sin(angle) / angle) as f32 }
    };
    (0..=ZEROS * FINENESS).map(entry).collect()
});

pub struct Filter {
    /// The sinc's zeros for each frame. None where the rates are the same.
    density: Option<f64>,
}

impl Filter {
    /// `step` is the frames that pass for each sample.
    pub fn new(step: f64) -> Filter {
        Filter { density: (step != 1.0).then(|| CUTOFF / step.max(1.0)) }
    }

    /// The frames that it needs on each side.
    pub fn reach(&self) -> i64 {
        self.density.map_or(0, |density| (ZEROS as f64 / density).ceil() as i64)
    }

    /// The value `share` of the way from one of the frames to the next.
    pub fn at(&self, frames: &[Sample], index: usize, share: f64) -> Sample {
        let Some(density) = self.density else { return frames[index] };
        let reach = self.reach() as usize;
        let kernel = &*KERNEL;
        let mut sum = [0.0; 2];
        for (tap, frame) in frames[index - reach..=index + reach].iter().enumerate() {
            let place = (tap as f64 - reach as f64 - share).abs() * density * FINENESS as f64;
            if let Some([low, high]) = kernel.get(place as usize..place as usize + 2) {
                let weight = low + (high - low) * (place - (place as usize) as f64) as f32;
                sum = [sum[0] + frame[0] * weight, sum[1] + frame[1] * weight];
            }
        }
        sum.map(|side| side * density as f32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The largest gap between a resampled tone and one of `level` times its height.
    fn error(rate: f64, hertz: f64, level: f64) -> f64 {
        let tone = |frame: f64| portable::sin(2.0 * PI * hertz * frame / rate);
        let frames: Vec<Sample> = (0..4000).map(|frame| [tone(f64::from(frame)) as f32; 2]).collect();
        let filter = Filter::new(rate / 48_000.0);
        let gaps = (0..400)
            .map(|sample| 500.0 + f64::from(sample) * rate / 48_000.0)
            .map(|place| (f64::from(filter.at(&frames, place as usize, place.fract())[0]) - level * tone(place)).abs());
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
