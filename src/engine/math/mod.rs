//! Arithmetic with no knowledge of scenes or scripts: time, rotations, boxes, easing, damping and noise.

mod angle;
mod bounds;
pub mod box_tree;
pub mod damping;
mod ease;
mod frustum;
mod heading;
mod noise;
pub mod polygon;
pub mod portable;
mod pose;
mod rate;
pub mod rotation;
mod time;

pub use bounds::Bounds;
pub use ease::{Ease, smoothstep};
pub use frustum::Frustum;
pub use heading::SteadyYaw;
pub use noise::{Random, noise};
pub use pose::Pose;
pub use rate::Rate;
pub use time::Time;

/// The value `u` of the way from `a` to `b`. It is exact at both ends, which `a + (b - a) * u` is not.
pub fn lerp(a: f64, b: f64, u: f64) -> f64 {
    if a == b { a } else { a * (1.0 - u) + b * u }
}

/// `rem_euclid`, without its slow division for a number that is in range already.
#[inline]
pub fn wrap(number: f64, period: f64) -> f64 {
    if (0.0..period).contains(&number) { number } else { number.rem_euclid(period) }
}

/// The same angle in degrees, within -180..180.
pub fn wrap_angle(degrees: f64) -> f64 {
    if degrees.abs() <= 180.0 { degrees } else { (degrees + 180.0).rem_euclid(360.0) - 180.0 }
}

/// Of the angles that equal `degrees` but for whole turns, the one closest to `near`.
pub fn unwrap_angle(degrees: f64, near: f64) -> f64 {
    near + wrap_angle(degrees - near)
}

/// A Catmull-Rom spline through `count` evenly spaced samples, at the fractional index `at`.
pub fn catmull_rom<T>(count: usize, at: f64, closed: bool, sample: impl Fn(usize) -> T) -> T
where
    T: Copy + std::ops::Add<Output = T> + std::ops::Sub<Output = T> + std::ops::Mul<f64, Output = T>,
{
    let index = at.floor() as isize;
    let u = at - at.floor();
    let last = count as isize - 1;
    let sample_at = |index: isize| {
        let in_range = if closed { index.rem_euclid(last + 1) } else { index.clamp(0, last) };
        sample(in_range as usize)
    };
    let before = sample_at(index - 1);
    let from = sample_at(index);
    let to = sample_at(index + 1);
    let after = sample_at(index + 2);
    // At an open end the slope is one-sided, so that a straight ramp stays straight.
    let leaving_slope = (to - before) * if !closed && index <= 0 { 1.0 } else { 0.5 };
    let arriving_slope = (after - from) * if !closed && index + 1 >= last { 1.0 } else { 0.5 };
    // The cubic Hermite basis.
    from + (to - from) * smoothstep(u)
        + leaving_slope * (u * (1.0 - u) * (1.0 - u))
        + arriving_slope * (u * u * (u - 1.0))
}

/// An sRGB channel as linear light. The numbers here and in the inverse are those of the sRGB standard.
pub fn linear_from_srgb(channel: f64) -> f64 {
    if channel <= 0.04045 { channel / 12.92 } else { portable::powf((channel + 0.055) / 1.055, 2.4) }
}

/// A linear channel of light as sRGB.
pub fn srgb_from_linear(linear: f64) -> f64 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * portable::powf(linear, 1.0 / 2.4) - 0.055 }
}

/// The distance covered while a speed rises smoothly from 0 to 1 over `ramp` seconds, and then holds.
pub fn ramped_distance(seconds: f64, ramp: f64) -> f64 {
    if seconds >= ramp {
        return seconds - ramp / 2.0;
    }
    // The integral of smoothstep.
    let u = seconds / ramp;
    ramp * u.powi(3) * (1.0 - u / 2.0)
}

/// A text's 32-bit FNV-1a hash. Users' files are named by it, so it must never change.
pub fn hash_of(text: &str) -> u32 {
    const OFFSET_BASIS: u32 = 0x811c_9dc5;
    const PRIME: u32 = 0x0100_0193;
    text.bytes().fold(OFFSET_BASIS, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(PRIME))
}
