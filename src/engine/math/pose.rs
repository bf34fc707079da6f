//! A position, a rotation and a scale.

use glam::{DAffine3, DQuat, DVec3};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pose {
    pub position: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
}

impl Default for Pose {
    fn default() -> Pose {
        Pose { position: DVec3::ZERO, rotation: DQuat::IDENTITY, scale: DVec3::ONE }
    }
}

impl Pose {
    pub fn affine(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.position)
    }

    /// Takes a point from the pose's own space to its parent's.
    pub fn transform(&self, point: DVec3) -> DVec3 {
        self.rotation * (point * self.scale) + self.position
    }

    /// The pose `u` of the way to another.
    pub fn lerp(&self, other: &Pose, u: f64) -> Pose {
        Pose {
            position: self.position.lerp(other.position, u),
            rotation: super::rotation::slerp(self.rotation, other.rotation, u),
            scale: self.scale.lerp(other.scale, u),
        }
    }
}
