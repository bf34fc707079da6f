//! The way that a walk takes: straight lines with rounded corners, and the height of the ground along them.

use glam::DVec3;

use crate::engine::math::{lerp, rotation, smoothstep};
use crate::engine::path::route;

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Way {
    /// Its start, its corners and its end, all at y = 0.
    pub points: Vec<DVec3>,
    /// Metres that the walker keeps from the corners that it rounds.
    pub margin: f64,
    /// Metres over which the walker turns at each corner.
    pub turning_distance: f64,
    /// The y of the walker's origin, at even distances from the start to the end.
    pub heights: Vec<f64>,
}

impl Way {
    /// Metres, measured on the level.
    pub fn length(&self) -> f64 {
        route::length(&self.points)
    }

    /// The point that the walker sets out toward.
    pub fn first_goal(&self) -> DVec3 {
        self.points[1]
    }

    /// The x and z at a share of the way.
    pub fn level_position_at(&self, share: f64) -> DVec3 {
        route::along(&self.points, self.margin, share)
    }

    /// Where the walker's origin is at a share of the way.
    pub fn position_at(&self, share: f64) -> DVec3 {
        let last = self.heights.len() - 1;
        if share >= 1.0 {
            return self.points[self.points.len() - 1].with_y(self.heights[last]);
        }
        let place = share * last as f64;
        let index = place as usize;
        let height = lerp(self.heights[index], self.heights[last.min(index + 1)], place.fract());
        self.level_position_at(share).with_y(height)
    }

    /// The degrees about Y that the corners have turned the walker by, at a share of the way.
    pub fn turned_at(&self, share: f64) -> f64 {
        let length = self.length();
        let mut to_corner = 0.0;
        let mut degrees = 0.0;
        for three in self.points.windows(3) {
            let &[before, corner, after] = three else { continue };
            to_corner += before.distance(corner);
            let turn_start = (to_corner - self.turning_distance / 2.0).max(0.0);
            let turn_end = (to_corner + self.turning_distance / 2.0).min(length);
            let done = smoothstep((share * length - turn_start) / (turn_end - turn_start).max(1e-9));
            degrees += done * rotation::yaw_between(corner - before, after - corner);
        }
        degrees
    }
}
