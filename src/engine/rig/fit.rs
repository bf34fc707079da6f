//! The distance or the zoom at which some points fit in the picture, for `rigs.group` and `shots.group`.

use glam::{DMat3, DQuat, DVec2, DVec3};

use crate::engine::value::{Kind, Range};

/// The kind of the option `fill`.
pub const FILL: Kind = Kind::Number(Range::new(0.01, 10.0, "a share of the picture, above 0"));

/// Points as seen by a camera that has a given rotation, and looks at a given centre.
pub struct PointFit<'a> {
    points: &'a [DVec3],
    centre: DVec3,
    /// From the world's axes to the camera's, with X and Y scaled to the half height that would just hold them.
    to_seen: DMat3,
}

struct SeenPoint {
    /// The metres by which it is nearer to the camera than the centre is.
    nearer_by: f64,
    /// Half the height, in metres at its own depth, of the picture that would just hold it.
    half_height: f64,
}

impl<'a> PointFit<'a> {
    /// `fill` is the share of the picture's width and height that the points may take up.
    pub fn new(points: &'a [DVec3], centre: DVec3, facing: DQuat, aspect: f64, fill: DVec2) -> PointFit<'a> {
        let scale = DVec3::new(aspect * fill.x, fill.y, 1.0).recip();
        PointFit { points, centre, to_seen: DMat3::from_diagonal(scale) * DMat3::from_quat(facing.inverse()) }
    }

    fn largest(&self, need: impl Fn(SeenPoint) -> f64) -> f64 {
        let see = |point: &DVec3| {
            let seen = self.to_seen * (*point - self.centre);
            SeenPoint { nearer_by: seen.z, half_height: seen.truncate().abs().max_element() }
        };
        self.points.iter().map(see).map(need).fold(0.0, f64::max)
    }

    /// The least distance from the centre at which all are in the picture and beyond the near plane.
    ///
    /// `slope` is the tangent of half the vertical angle of view.
    pub fn distance(&self, slope: f64, near: f64) -> f64 {
        self.largest(|point| point.nearer_by + (point.half_height / slope).max(near))
    }

    /// The least slope that shows all from a distance.
    pub fn slope(&self, distance: f64) -> f64 {
        self.largest(|point| point.half_height / (distance - point.nearer_by).max(1e-6))
    }

    /// The least half height of an orthographic picture that shows all.
    pub fn half_height(&self) -> f64 {
        self.largest(|point| point.half_height)
    }
}
