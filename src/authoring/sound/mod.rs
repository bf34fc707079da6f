//! Turns a soundtrack into stereo samples at 48 kHz, for a file or for the sound device.
//!
//! A mixed sample depends only on its own position, and the limiter's memory is short, so two ranges that are mixed
//! apart join exactly.
//!
//! Here a *sample* is one left and right pair of the output, and a *frame* is one such pair of a sound file, which has
//! a rate of its own.

mod espeak;
mod limiter;
mod live;
pub mod mix;
mod mixer;
mod resample;
mod speaker;
pub mod voice;

pub use live::PlayRequest;
pub use speaker::Speaker;

/// Samples a second.
pub const RATE: u32 = 48_000;

/// The left and the right channel. Full scale is 1.
pub type Sample = [f32; 2];

const SILENCE: Sample = [0.0; 2];

fn lerp_samples(from: Sample, to: Sample, share: f32) -> Sample {
    std::array::from_fn(|channel| from[channel] + (to[channel] - from[channel]) * share)
}
