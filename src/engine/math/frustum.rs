//! The part of space that a projection draws, as a test for boxes.

use glam::{DMat4, DVec3, DVec4};

use super::Bounds;

/// The near plane's place among the six.
const NEAR: usize = 4;

pub struct Frustum {
    /// Left, right, bottom, top, near and far. A point is inside a plane where their dot product is not negative.
    planes: [DVec4; 6],
    origin: DVec3,
}

impl Frustum {
    /// `clip` is the matrix to clip space, for points that are counted from `origin`.
    pub fn new(clip: &DMat4, origin: DVec3) -> Frustum {
        // A point is drawn where each of its x, y and z in clip space lies within ±w.
        let x = clip.row(0);
        let y = clip.row(1);
        let z = clip.row(2);
        let w = clip.row(3);
        Frustum { planes: [w + x, w - x, w + y, w - y, w + z, w - z], origin }
    }

    /// The same with no near plane.
    pub fn without_near(mut self) -> Frustum {
        // Every point is inside this plane.
        self.planes[NEAR] = DVec4::W;
        self
    }

    /// False only for a box that is wholly outside.
    pub fn touches(&self, bounds: &Bounds) -> bool {
        let centre = (bounds.centre() - self.origin).extend(1.0);
        let half = (bounds.max - bounds.min) / 2.0;
        // The second term takes the test from the box's centre to its corner that is furthest inside.
        self.planes.iter().all(|plane| plane.dot(centre) + plane.truncate().abs().dot(half) >= 0.0)
    }
}
