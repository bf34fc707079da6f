//! The poses that a node can have within some clips, and where those can take the points that it carries.

use glam::{DQuat, DVec3, DVec4, Vec3};

use super::clip::unit_quaternion;
use super::{Channel, Interpolation};
use crate::engine::math::{Bounds, Pose};

/// From this spread on, a rotation counts as free. It is a turn of 58 degrees. Below it a range holds every slerp
/// between two of its rotations, and above it a sphere about the joint is the smaller bound anyway.
const FREE_SPREAD: f64 = 0.5;
/// A pose that is this far outside a range, in each track's units, is so only by rounding.
const ROUNDING: f64 = 1e-9;

/// It holds every mix of any poses that it holds.
#[derive(Debug, Clone, Copy)]
pub struct PoseRange {
    pub position: Bounds,
    pub rotation: RotationRange,
    pub scale: Bounds,
}

/// The rotations whose quaternions lie within `spread` of `centre`, or of its negative.
#[derive(Debug, Clone, Copy)]
pub struct RotationRange {
    centre: DQuat,
    spread: f64,
}

/// All the points within `radius` of the solid that these corners span.
#[derive(Debug, Clone, Copy)]
pub struct RoundedBox {
    corners: [DVec3; 8],
    radius: f64,
}

impl PoseRange {
    pub fn of(pose: &Pose) -> PoseRange {
        PoseRange {
            position: Bounds::around([pose.position]),
            rotation: RotationRange::of(pose.rotation),
            scale: Bounds::around([pose.scale]),
        }
    }

    pub fn union(self, other: PoseRange) -> PoseRange {
        PoseRange {
            position: self.position.union(other.position),
            rotation: self.rotation.union(other.rotation),
            scale: self.scale.union(other.scale),
        }
    }

    /// The pose in its middle.
    pub fn centre(&self) -> Pose {
        Pose { position: self.position.centre(), rotation: self.rotation.centre, scale: self.scale.centre() }
    }

    pub fn holds_position_and_scale(&self, pose: &Pose) -> bool {
        let holds = |range: Bounds, value: DVec3| range.grown(ROUNDING).contains(&Bounds::around([value]));
        holds(self.position, pose.position) && holds(self.scale, pose.scale)
    }

    /// Takes points from a node's space to wherever in its parent's any pose of this range would put them.
    pub fn carry(&self, points: &RoundedBox) -> RoundedBox {
        let farthest_corner = points.corners.iter().map(|corner| corner.length_squared()).fold(0.0, f64::max).sqrt();
        let farthest = farthest_corner + points.radius;
        let largest_scale = self.scale.min.abs().max(self.scale.max.abs()).max_element();
        let by_position = self.position.size().length() / 2.0;
        if self.rotation.spread >= FREE_SPREAD {
            return RoundedBox { corners: [self.position.centre(); 8], radius: farthest * largest_scale + by_position };
        }
        // A quaternion that moves by some distance moves a unit vector by at most twice that.
        let by_rotation = 2.0 * self.rotation.spread * largest_scale * farthest_corner;
        let by_scale = self.scale.size().max_element() / 2.0 * farthest_corner;
        let matrix = self.centre().affine();
        RoundedBox {
            corners: points.corners.map(|corner| matrix.transform_point3(corner)),
            radius: points.radius * largest_scale + by_position + by_rotation + by_scale,
        }
    }
}

impl RotationRange {
    pub const FREE: RotationRange = RotationRange { centre: DQuat::IDENTITY, spread: 2.0 };

    pub(super) fn of(rotation: DQuat) -> RotationRange {
        RotationRange { centre: rotation, spread: 0.0 }
    }

    pub fn holds(&self, rotation: DQuat) -> bool {
        self.spread >= FREE_SPREAD || distance(self.centre, rotation) <= self.spread + ROUNDING
    }

    fn union(self, other: RotationRange) -> RotationRange {
        let centre = mean([self.centre, other.centre].into_iter());
        let spread_for = |range: RotationRange| distance(centre, range.centre) + range.spread;
        RotationRange { centre, spread: spread_for(self).max(spread_for(other)) }
    }
}

/// Between two quaternions, or one and the other's negative if that is less.
fn distance(a: DQuat, b: DQuat) -> f64 {
    (a - b * a.dot(b).signum()).length()
}

fn mean(rotations: impl Iterator<Item = DQuat>) -> DQuat {
    let sum = rotations.map(DVec4::from).fold(DVec4::ZERO, |sum, next| sum + next * sum.dot(next).signum());
    unit_quaternion(sum.to_array())
}

impl RoundedBox {
    pub(super) fn new(corners: [DVec3; 8]) -> RoundedBox {
        RoundedBox { corners, radius: 0.0 }
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.corners).grown(self.radius)
    }
}

impl Channel {
    /// The box round all the values of a position or a scale.
    pub(super) fn vector_range(&self) -> Bounds {
        let entries = self.values.chunks_exact(self.width).map(|entry| Vec3::from_slice(entry).as_dvec3());
        if self.interpolation != Interpolation::Cubic {
            return Bounds::around(entries);
        }
        // A spline strays from the line between two keys by at most a quarter of their interval times a slope.
        let slopes = entries.clone().step_by(3).chain(entries.clone().skip(2).step_by(3));
        let steepest = slopes.map(|slope| slope.abs().max_element()).fold(0.0, f64::max);
        let longest_interval = self.times.windows(2).map(|pair| pair[1] - pair[0]).fold(0.0, f32::max);
        Bounds::around(entries.skip(1).step_by(3)).grown(steepest * f64::from(longest_interval) / 4.0)
    }

    pub(super) fn rotation_range(&self) -> RotationRange {
        if self.interpolation == Interpolation::Cubic {
            return RotationRange::FREE;
        }
        let keys = (0..self.times.len()).map(|key| self.rotation_of_key(key));
        let centre = mean(keys.clone());
        RotationRange { centre, spread: keys.map(|key| distance(centre, key)).fold(0.0, f64::max) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::assets::Track;

    #[test]
    fn a_spline_stays_within_its_range() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..50 {
            let values = (0..27).map(|_| random.f32() * 8.0 - 4.0).collect();
            let times = vec![0.0, 0.5 + random.f32(), 3.0];
            let channel = Channel {
                node: 0,
                track: Track::Position,
                interpolation: Interpolation::Cubic,
                times,
                values,
                width: 3,
            };
            let samples = Bounds::around((0..=300).map(|step| channel.vector_at(f64::from(step) / 100.0)));
            assert!(channel.vector_range().contains(&samples));
        }
    }
}
