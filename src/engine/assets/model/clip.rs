//! Keyed animation.

use glam::{DMat3, DQuat, DVec3};

use super::Model;
use crate::engine::math::{rotation, smoothstep};
use crate::engine::value::Text;

#[derive(Debug, Clone)]
pub struct Clip {
    pub name: Text,
    /// The time of the last key.
    pub duration: f64,
    pub channels: Vec<Channel>,
    /// Whether it stands in for another clip, and so is left out when all play at once.
    pub is_alternative: bool,
}

impl Clip {
    pub(super) fn new(name: Text, channels: Vec<Channel>) -> Clip {
        let duration = channels.iter().filter_map(|channel| channel.times.last()).fold(0f32, |a, b| a.max(*b));
        // A file holds a time such as 2/3 to seven digits. Taken as it stands, it might end a tick late.
        let ticks = f64::from(duration) * 120.0;
        let duration = if (ticks - ticks.round()).abs() <= ticks * 2e-7 { ticks.round() } else { ticks } / 120.0;
        Clip { name, duration, channels, is_alternative: false }
    }
}

/// How a clip carries its model over the ground: along the straight line from where it starts to where it ends.
///
/// What it does across that line, such as swaying and bobbing, is no travel.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Travel {
    /// Which of the clip's channels it is in.
    pub channel: usize,
    /// The line's direction, in the model's space and in that of the bone's parent.
    pub way: DVec3,
    pub local_way: DVec3,
    /// From the parent's space to the model's.
    parent: DMat3,
}

impl Travel {
    /// None for a clip that stays in place. `up` is the model's own.
    pub fn of(model: &Model, clip: &Clip, up: DVec3) -> Option<Travel> {
        let places = model.rest_places();
        let least = 0.02 * model.rest_bounds().size().dot(up).max(0.0);
        let moving = clip.channels.iter().enumerate().filter(|(_, channel)| channel.track == Track::Position);
        let each = moving.filter_map(|(index, channel)| {
            let parent = model.nodes[channel.node].parent.map_or(DMat3::IDENTITY, |parent| places[parent].matrix3);
            let (way, length) =
                (parent * channel.moved_by(clip.duration)).reject_from_normalized(up).normalize_and_length();
            let travel = Travel { channel: index, way, local_way: parent.inverse() * way, parent };
            (length > least.max(1e-6) && travel.local_way.is_finite()).then_some((channel.node, travel))
        });
        each.min_by_key(|(node, _)| *node).map(|(_, travel)| travel)
    }

    /// How far it has come at a time within the clip.
    pub fn at(&self, clip: &Clip, time: f64) -> f64 {
        (self.parent * clip.channels[self.channel].moved_by(time)).dot(self.way)
    }
}

/// What a channel moves.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Track {
    Position,
    Rotation,
    Scale,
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
    /// Each key holds a slope in, a value and a slope out.
    Cubic,
}

#[derive(Debug, Clone)]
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
    /// Two keys that are fewer seconds apart than this are a leap.
    pub(super) const LEAP: f32 = 2e-3;

    /// The last key at or before `time`. They are compared as the file holds them, so that a key's own time lands on it.
    fn key_before(&self, time: f64) -> usize {
        self.times.partition_point(|key| *key <= time as f32).saturating_sub(1)
    }

    /// That key, and the share of the way to the next.
    fn key_at(&self, time: f64) -> (usize, f64) {
        let key = self.key_before(time);
        let share = self.times.get(key + 1).map_or(0.0, |next| {
            let start = f64::from(self.times[key]);
            (time - start) / (f64::from(*next) - start)
        });
        (key, if share > 0.0 { share.min(1.0) } else { 0.0 })
    }

    fn value_of(&self, key: usize) -> &[f32] {
        let entry = if self.interpolation == Interpolation::Cubic { 3 * key + 1 } else { key };
        &self.values[entry * self.width..][..self.width]
    }

    /// Whether the value leaps between two times: a step, or two keys too close together for any tick to part.
    pub fn leaps(&self, from: f64, to: f64) -> bool {
        let first = self.key_before(from.min(to));
        let end = from.max(to) as f32;
        (first..self.times.len() - 1).take_while(|key| self.times[key + 1] <= end).any(|key| {
            let is_sudden =
                self.interpolation == Interpolation::Step || self.times[key + 1] - self.times[key] < Self::LEAP;
            is_sudden && self.value_of(key) != self.value_of(key + 1)
        })
    }

    /// Whether a loop's step from its end back to its start is more than the motion on either side would explain.
    pub fn leaps_at_seam(&self) -> bool {
        /// Seconds of that motion.
        const GLANCE: f64 = 0.05;
        let first = f64::from(self.times[0]);
        let last = f64::from(self.times[self.times.len() - 1]);
        let [start, after, before, end] = [first, first + GLANCE, last - GLANCE, last].map(|time| {
            let mut value = Vec::new();
            self.sample(time, &mut value);
            value
        });
        let gap = |a: &[f64], b: &[f64]| match self.track {
            Track::Rotation => rotation::degrees_between(DQuat::from_slice(a), DQuat::from_slice(b)).to_radians(),
            _ => a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max),
        };
        gap(&end, &start) > 1e-3 + gap(&start, &after).max(gap(&before, &end))
    }

    /// For a position: from where it is at the start to where it is at `time`.
    fn moved_by(&self, time: f64) -> DVec3 {
        let mut value = Vec::new();
        let [start, now] = [0.0, time].map(|time| {
            self.sample(time, &mut value);
            DVec3::from_slice(&value)
        });
        now - start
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
                return out.extend(rotation::slerp(quat(key), quat(next), u).to_array());
            }
            Interpolation::Linear => {
                out.extend((0..self.width).map(|axis| at(key, axis) + (at(next, axis) - at(key, axis)) * u));
            }
            Interpolation::Cubic => out.extend((0..self.width).map(|axis| {
                let from = at(3 * key + 1, axis);
                let to = at(3 * next + 1, axis);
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
