//! One of the points that a path runs through.

use glam::{DAffine3, DQuat, DVec3};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Knot {
    pub position: DVec3,
    /// The waypoint's own rotation.
    pub rotation: DQuat,
    /// Degrees about the direction of travel.
    pub roll: f64,
    /// On a ribbon, the normal of the ribbon's front.
    pub up: Option<DVec3>,
}

impl Knot {
    pub fn at(position: DVec3) -> Knot {
        Knot { position, rotation: DQuat::IDENTITY, roll: 0.0, up: None }
    }

    /// The knot once its path is moved by `matrix`, of which `rotation` is the rotation.
    pub fn transformed(&self, matrix: &DAffine3, rotation: DQuat) -> Knot {
        // A normal goes by the inverse transpose, so that it stays square to the ribbon under uneven scale.
        let transform_normal = |up: DVec3| (matrix.matrix3.inverse().transpose() * up).normalize_or(rotation * up);
        Knot {
            position: matrix.transform_point3(self.position),
            rotation: rotation * self.rotation,
            roll: self.roll,
            up: self.up.map(transform_normal),
        }
    }
}
