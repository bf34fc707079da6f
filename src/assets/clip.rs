//! Keyed animation.

use glam::DQuat;

use crate::math::{rotation, smoothstep};
use crate::value::Text;

#[derive(Debug)]
pub struct Clip {
    pub name: Text,
    /// The time of the last key.
    pub duration: f64,
    pub channels: Vec<Channel>,
}

/// What a channel moves.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Track {
    Position,
    Rotation,
    Scale,
    Weights,
    /// In radians.
    Fov,
    OrthoSize,
    Near,
    Far,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Interpolation {
    Step,
    Linear,
    /// Each key holds a slope in, a value and a slope out.
    Cubic,
}

#[derive(Debug)]
pub struct Channel {
    pub node: usize,
    pub track: Track,
    pub interpolation: Interpolation,
    /// Never empty, and never falling.
    pub times: Vec<f32>,
    pub values: Vec<f32>,
    /// Numbers in one value.
    pub width: usize,
}

impl Channel {
    /// The last key at or before `time`, and the share of the way to the next.
    fn key_at(&self, time: f64) -> (usize, f64) {
        // Compared as the file holds them, so that a time which is a key's own lands on that key.
        let key = self.times.partition_point(|key| *key <= time as f32).saturating_sub(1);
        let share = self.times.get(key + 1).map_or(0.0, |next| {
            let start = f64::from(self.times[key]);
            (time - start) / (f64::from(*next) - start)
        });
        (key, if share > 0.0 { share.min(1.0) } else { 0.0 })
    }

    /// Whether the value leaps between two times: a step, or two keys too close together for any tick to part.
    pub fn leaps(&self, from: f64, to: f64) -> bool {
        (self.key_at(from.min(to)).0..self.key_at(from.max(to)).0).any(|key| {
            (self.interpolation == Interpolation::Step || self.times[key + 1] - self.times[key] < 2e-3)
                && self.values[key * self.width..][..self.width] != self.values[(key + 1) * self.width..][..self.width]
        })
    }

    /// Replaces `out` with the value at `time`.
    pub fn sample(&self, time: f64, out: &mut Vec<f64>) {
        let (key, u) = self.key_at(time);
        let next = (key + 1).min(self.times.len() - 1);
        let at = |entry: usize, axis: usize| f64::from(self.values[entry * self.width + axis]);
        out.clear();
        match self.interpolation {
            Interpolation::Step => out.extend((0..self.width).map(|axis| at(key, axis))),
            Interpolation::Linear if self.track == Track::Rotation => {
                let quat = |key| unit([0, 1, 2, 3].map(|axis| at(key, axis)));
                out.extend(rotation::slerp(quat(key), quat(next), u).to_array());
            }
            Interpolation::Linear => {
                out.extend((0..self.width).map(|axis| at(key, axis) + (at(next, axis) - at(key, axis)) * u));
            }
            Interpolation::Cubic => out.extend((0..self.width).map(|axis| {
                let (from, to) = (at(3 * key + 1, axis), at(3 * next + 1, axis));
                let slopes = at(3 * key + 2, axis) * (1.0 - u) - at(3 * next, axis) * u;
                from + (to - from) * smoothstep(u)
                    + slopes * u * (1.0 - u) * f64::from(self.times[next] - self.times[key])
            })),
        }
        if self.track == Track::Rotation {
            let quat = unit([out[0], out[1], out[2], out[3]]);
            out.copy_from_slice(&quat.to_array());
        }
    }
}

/// Files round their quaternions, and a damaged one may be all zeros.
pub(super) fn unit(quat: [f64; 4]) -> DQuat {
    DQuat::from_vec4(glam::DVec4::from_array(quat).normalize_or(glam::DVec4::W))
}
