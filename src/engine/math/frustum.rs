//! What a projection keeps, as a test for boxes.

use glam::{DMat4, DVec3, DVec4};

use super::Bounds;

/// The six planes round what a projection keeps.
pub struct Frustum {
    planes: [DVec4; 6],
    origin: DVec3,
}

impl Frustum {
    /// `clip` takes points that count from `origin`.
    pub fn new(clip: &DMat4, origin: DVec3) -> Frustum {
        let side = |n: usize| clip.row(3) + clip.row(n / 2) * if n.is_multiple_of(2) { 1.0 } else { -1.0 };
        Frustum { planes: std::array::from_fn(side), origin }
    }

    pub fn without_near(mut self) -> Frustum {
        self.planes[4] = DVec4::W;
        self
    }

    /// False only for a box that is wholly outside.
    pub fn touches(&self, bounds: &Bounds) -> bool {
        let centre = (bounds.centre() - self.origin).extend(1.0);
        let half = (bounds.max - bounds.min) / 2.0;
        self.planes.iter().all(|plane| plane.dot(centre) + plane.truncate().abs().dot(half) >= 0.0)
    }
}
