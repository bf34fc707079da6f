//! Arithmetic with no knowledge of scenes or scripts: time, rotations, easing, damping and noise.

mod bounds;
pub mod damping;
mod ease;
mod frustum;
mod heading;
mod noise;
pub mod polygon;
pub mod portable;
mod pose;
pub mod rotation;
mod time;

pub use bounds::Bounds;
pub use ease::{Ease, smoothstep};
pub use frustum::Frustum;
pub use heading::SteadyYaw;
pub use noise::{Random, noise};
pub use pose::Pose;
pub use time::{Rate, Time};

/// Exact at both ends, which `a + (b - a) * u` is not.
pub fn lerp(a: f64, b: f64, u: f64) -> f64 {
    if a == b { a } else { a * (1.0 - u) + b * u }
}

/// The same angle in degrees, within -180..180.
pub fn wrap_angle(degrees: f64) -> f64 {
    if degrees.abs() <= 180.0 { degrees } else { (degrees + 180.0).rem_euclid(360.0) - 180.0 }
}

/// Of the angles that equal `degrees` but for whole turns, the one closest to `near`.
pub fn unwrap_angle(degrees: f64, near: f64) -> f64 {
    near + wrap_angle(degrees - near)
}

/// A smooth curve through evenly spaced samples, at the fractional index `at`.
pub fn through<T>(count: usize, at: f64, closed: bool, sample: impl Fn(usize) -> T) -> T
where
    T: Copy + std::ops::Add<Output = T> + std::ops::Sub<Output = T> + std::ops::Mul<f64, Output = T>,
{
    let index = at.floor() as isize;
    let u = at - at.floor();
    let last = count as isize - 1;
    let near = |step: isize| {
        sample(if closed { (index + step).rem_euclid(last + 1) } else { (index + step).clamp(0, last) } as usize)
    };
    let before = near(-1);
    let from = near(0);
    let to = near(1);
    let after = near(2);
    // At an open end the slope is one-sided, so that a straight ramp stays straight.
    let leaving = (to - before) * if !closed && index <= 0 { 1.0 } else { 0.5 };
    let arriving = (after - from) * if !closed && index + 1 >= last { 1.0 } else { 0.5 };
    from + (to - from) * smoothstep(u) + leaving * (u * (1.0 - u) * (1.0 - u)) + arriving * (u * u * (u - 1.0))
}

/// An sRGB channel as linear light.
pub fn linear_from_srgb(channel: f64) -> f64 {
    if channel <= 0.04045 { channel / 12.92 } else { portable::powf((channel + 0.055) / 1.055, 2.4) }
}

/// A linear channel of light as sRGB.
pub fn srgb_from_linear(linear: f64) -> f64 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * portable::powf(linear, 1.0 / 2.4) - 0.055 }
}

/// The distance covered while a speed rises smoothly from 0 to 1 over `ramp` seconds, and then holds.
pub fn ramped(seconds: f64, ramp: f64) -> f64 {
    if seconds >= ramp { seconds - ramp / 2.0 } else { ramp * (seconds / ramp).powi(3) * (1.0 - seconds / ramp / 2.0) }
}

/// A text's 32-bit FNV-1a hash. Users' files are named by it, so it must never change.
pub fn hash_of(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}
