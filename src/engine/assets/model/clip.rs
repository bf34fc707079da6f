//! Keyed animation: a clip, its channels, and a channel's value at any time.

use glam::{DQuat, DVec3, DVec4, Vec4};

use crate::engine::math::{rotation, smoothstep};
use crate::engine::value::Text;

const TICKS_PER_SECOND: f64 = 120.0;
/// How far a time in single precision may be out, as a share of itself.
const TIME_PRECISION: f64 = 2e-7;
/// The seconds at each end of a clip whose motion is compared with the step from its end back to its start.
const LOOP_END_SECONDS: f64 = 0.05;
/// The least by which that step must exceed the motion to be a jump, in the channel's units or in radians.
const MIN_LOOP_JUMP: f64 = 1e-3;

#[derive(Debug, Clone)]
pub struct Clip {
    pub name: Text,
    /// The time of the last key, in seconds.
    pub duration: f64,
    pub channels: Vec<Channel>,
    /// Whether it stands in for another clip, and so is left out when all play at once.
    pub is_alternative: bool,
}

impl Clip {
    pub fn new(name: Text, channels: Vec<Channel>) -> Clip {
        let last_key = channels.iter().filter_map(|channel| channel.times.last().copied()).fold(0.0, f32::max);
        // A file holds a time such as 2/3 to seven digits. Taken as it stands, the clip might end a tick late.
        let mut ticks = f64::from(last_key) * TICKS_PER_SECOND;
        if (ticks - ticks.round()).abs() <= ticks * TIME_PRECISION {
            ticks = ticks.round();
        }
        Clip { name, duration: ticks / TICKS_PER_SECOND, channels, is_alternative: false }
    }

    /// Where to read the channels, for seconds that go on rising through loops.
    #[inline]
    pub fn time_within(&self, seconds: f64, is_looped: bool) -> f64 {
        let wraps = is_looped && self.duration > 0.0;
        if wraps { seconds.rem_euclid(self.duration) } else { seconds }
    }
}

/// Which property of a node a channel animates.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Track {
    Position,
    Rotation,
    Scale,
    /// Of all the morphs of the node's mesh.
    Weights,
    /// 1 where the node shows, and 0 where it is hidden.
    Visible,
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
    /// Each key has three entries: a slope in, a value and a slope out.
    Cubic,
}

/// The keys of one property of one node.
#[derive(Debug, Clone)]
pub struct Channel {
    pub node: usize,
    pub track: Track,
    pub interpolation: Interpolation,
    /// Of each key, in seconds. Never empty, and never falling.
    pub times: Vec<f32>,
    /// One entry for each key, or three if it is cubic.
    pub values: Vec<f32>,
    /// The numbers in one entry.
    pub width: usize,
}

/// A time, as the two keys that it lies between.
#[derive(Clone, Copy)]
struct BetweenKeys {
    key: usize,
    next: usize,
    /// How far it is from the one toward the other, from 0 to 1.
    share: f64,
}

impl Channel {
    /// Two keys that are fewer seconds apart than this are a jump.
    pub const JUMP_SECONDS: f32 = 2e-3;

    /// Replaces `out` with the value at `time`.
    pub fn sample(&self, time: f64, out: &mut Vec<f64>) {
        out.clear();
        if self.track == Track::Rotation {
            out.extend(self.rotation_at(time).to_array());
            return;
        }
        let between = self.keys_around(time);
        out.extend((0..self.width).map(|axis| self.interpolate(between, axis)));
    }

    /// The value of a position or a scale.
    pub fn vector_at(&self, time: f64) -> DVec3 {
        let between = self.keys_around(time);
        DVec3::new(self.interpolate(between, 0), self.interpolate(between, 1), self.interpolate(between, 2))
    }

    /// The value of a rotation.
    pub fn rotation_at(&self, time: f64) -> DQuat {
        let between = self.keys_around(time);
        if self.interpolation != Interpolation::Linear {
            return unit_quaternion([0, 1, 2, 3].map(|axis| self.interpolate(between, axis)));
        }
        rotation::slerp(self.rotation_of_key(between.key), self.rotation_of_key(between.next), between.share)
    }

    /// For a rotation that is not cubic.
    #[inline]
    pub(super) fn rotation_of_key(&self, key: usize) -> DQuat {
        unit_quaternion(Vec4::from_slice(&self.values[key * self.width..]).as_dvec4().to_array())
    }

    /// One number of the value.
    #[inline]
    fn interpolate(&self, BetweenKeys { key, next, share }: BetweenKeys, axis: usize) -> f64 {
        match self.interpolation {
            Interpolation::Step => self.number(key, axis),
            Interpolation::Linear => {
                let from = self.number(key, axis);
                from + (self.number(next, axis) - from) * share
            }
            // A Hermite spline.
            Interpolation::Cubic => {
                let from = self.number(3 * key + 1, axis);
                let slope_out = self.number(3 * key + 2, axis);
                let slope_in = self.number(3 * next, axis);
                let to = self.number(3 * next + 1, axis);
                let seconds = f64::from(self.times[next] - self.times[key]);
                let slopes = slope_out * (1.0 - share) - slope_in * share;
                from + (to - from) * smoothstep(share) + slopes * share * (1.0 - share) * seconds
            }
        }
    }

    #[inline]
    fn number(&self, entry: usize, axis: usize) -> f64 {
        f64::from(self.values[entry * self.width + axis])
    }

    /// Whether it surely has one value at all times. Exporters key every track of every bone, moving or not.
    pub(super) fn is_constant(&self) -> bool {
        self.interpolation != Interpolation::Cubic
            && (1..self.times.len()).all(|key| self.value_of_key(key) == self.value_of_key(0))
    }

    /// As [`Channel::sample`], into a new list.
    pub fn value_at(&self, time: f64) -> Vec<f64> {
        let mut value = Vec::new();
        self.sample(time, &mut value);
        value
    }

    /// For a position: from where it is at time 0 to where it is at `time`.
    pub(super) fn displacement(&self, time: f64) -> DVec3 {
        self.vector_at(time) - self.vector_at(0.0)
    }

    /// Whether the value jumps between two times: at a step, or at two keys too close together for any tick to part.
    pub fn jumps_between(&self, from: f64, to: f64) -> bool {
        let first_key = self.key_before(from.min(to));
        let end = from.max(to) as f32;
        let mut passed = (first_key..self.times.len() - 1).take_while(|key| self.times[key + 1] <= end);
        passed.any(|key| self.jumps_after(key))
    }

    /// Whether the value jumps at any time within the clip.
    pub(super) fn has_jump(&self) -> bool {
        (0..self.times.len() - 1).any(|key| self.jumps_after(key))
    }

    fn jumps_after(&self, key: usize) -> bool {
        let seconds = self.times[key + 1] - self.times[key];
        let is_sudden = self.interpolation == Interpolation::Step || seconds < Self::JUMP_SECONDS;
        is_sudden && self.value_of_key(key) != self.value_of_key(key + 1)
    }

    /// Whether a loop's step from its end back to its start is more than the motion on either side would explain.
    pub(super) fn jumps_when_looped(&self) -> bool {
        let start_time = f64::from(self.times[0]);
        let end_time = f64::from(self.times[self.times.len() - 1]);
        let start = self.value_at(start_time);
        let end = self.value_at(end_time);
        let motion_at_start = self.difference(&start, &self.value_at(start_time + LOOP_END_SECONDS));
        let motion_at_end = self.difference(&self.value_at(end_time - LOOP_END_SECONDS), &end);
        self.difference(&end, &start) > MIN_LOOP_JUMP + motion_at_start.max(motion_at_end)
    }

    /// The radians between two rotations, or the largest difference between the numbers of two other values.
    fn difference(&self, a: &[f64], b: &[f64]) -> f64 {
        match self.track {
            Track::Rotation => rotation::degrees_between(DQuat::from_slice(a), DQuat::from_slice(b)).to_radians(),
            _ => a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max),
        }
    }

    #[inline]
    fn keys_around(&self, time: f64) -> BetweenKeys {
        let key = self.key_before(time);
        BetweenKeys { key, next: (key + 1).min(self.times.len() - 1), share: self.share_past(key, time) }
    }

    /// The last key at or before `time`. They are compared in single precision, so that a key's own time lands on it.
    #[inline]
    fn key_before(&self, time: f64) -> usize {
        let time = time as f32;
        // Most clips have evenly spaced keys from time 0, and need no search.
        let last = self.times.len() - 1;
        let guess = (time * (last as f32 / self.times[last])) as usize;
        if guess < last && self.times[guess] <= time && time < self.times[guess + 1] {
            return guess;
        }
        self.times.partition_point(|key_time| *key_time <= time).saturating_sub(1)
    }

    /// How far `time` is from a key toward the next, from 0 to 1.
    #[inline]
    fn share_past(&self, key: usize, time: f64) -> f64 {
        let Some(end) = self.times.get(key + 1) else { return 0.0 };
        let start = f64::from(self.times[key]);
        let share = (time - start) / (f64::from(*end) - start);
        // Two keys at one time give NaN, which counts as 0.
        if share > 0.0 { share.min(1.0) } else { 0.0 }
    }

    fn value_of_key(&self, key: usize) -> &[f32] {
        let entry = if self.interpolation == Interpolation::Cubic { 3 * key + 1 } else { key };
        &self.values[entry * self.width..][..self.width]
    }
}

/// Files round their quaternions, and a damaged one may be all zeros.
#[inline]
pub fn unit_quaternion(xyzw: [f64; 4]) -> DQuat {
    DQuat::from_vec4(DVec4::from_array(xyzw).normalize_or(DVec4::W))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_key_before_a_time_is_the_last_that_is_not_after_it() {
        let mut random = fastrand::Rng::with_seed(2);
        for round in 0..200 {
            let is_even = round % 2 == 0;
            let time_of = |key: usize| if is_even { key as f32 / 30.0 } else { f32::from(random.u8(..30)) / 30.0 };
            let mut times: Vec<f32> = (0..=round % 31).map(time_of).collect();
            times.sort_by(f32::total_cmp);
            let values = times.clone();
            let channel =
                Channel { node: 0, track: Track::Fov, interpolation: Interpolation::Step, times, values, width: 1 };
            for tick in -2..125 {
                let time = f64::from(tick) / TICKS_PER_SECOND;
                let expected = channel.times.iter().rposition(|key_time| *key_time <= time as f32);
                assert_eq!(channel.key_before(time), expected.unwrap_or(0));
            }
        }
    }
}
