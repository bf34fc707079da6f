//! Paths as pure geometry: curves through points, their up vectors, and the paths that meshes describe.

mod curve;
mod frames;
mod ribbon;
pub mod route;
mod take;

use glam::{DAffine3, DQuat, DVec3};

pub use curve::{Curve, CurveKind};
pub use ribbon::MeshPath;
pub use take::{Pass, Take};

/// One point of a path.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Knot {
    pub position: DVec3,
    /// The waypoint's own.
    pub rotation: DQuat,
    /// Degrees about the direction of travel.
    pub roll: f64,
    /// A ribbon's front.
    pub up: Option<DVec3>,
}

impl Knot {
    pub fn at(position: DVec3) -> Knot {
        Knot { position, rotation: DQuat::IDENTITY, roll: 0.0, up: None }
    }

    /// The knot once its path is moved by `place`, of which `turn` is the rotation.
    pub fn transformed(&self, place: &DAffine3, turn: DQuat) -> Knot {
        Knot {
            position: place.transform_point3(self.position),
            rotation: turn * self.rotation,
            roll: self.roll,
            // A normal, so that it stays square to the ribbon under uneven scale.
            up: self.up.map(|up| (place.matrix3.inverse().transpose() * up).normalize_or(turn * up)),
        }
    }
}
