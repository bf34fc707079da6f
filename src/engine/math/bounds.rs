//! Boxes aligned with the axes.

use glam::{BVec3, DAffine3, DVec3};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl Bounds {
    /// It holds nothing, and its union with another box is that box.
    pub const EMPTY: Bounds = Bounds { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    /// A box of this size round the origin.
    pub fn centred(size: DVec3) -> Bounds {
        Bounds { min: size / -2.0, max: size / 2.0 }
    }

    pub fn around(points: impl IntoIterator<Item = DVec3>) -> Bounds {
        points.into_iter().fold(Bounds::EMPTY, |all, point| all.union(Bounds { min: point, max: point }))
    }

    /// Whether it holds nothing, or has overflowed.
    pub fn is_empty(&self) -> bool {
        !(self.min.is_finite() && self.max.is_finite())
    }

    pub fn union(self, other: Bounds) -> Bounds {
        Bounds { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The box with each face moved out by `margin`.
    pub fn grown(self, margin: f64) -> Bounds {
        Bounds { min: self.min - margin, max: self.max + margin }
    }

    pub fn contains(&self, other: &Bounds) -> bool {
        self.min.cmple(other.min).all() && self.max.cmpge(other.max).all()
    }

    pub fn centre(&self) -> DVec3 {
        (self.min + self.max) / 2.0
    }

    pub fn size(&self) -> DVec3 {
        if self.is_empty() { DVec3::ZERO } else { self.max - self.min }
    }

    /// The point on the box's middle line that is `share` of the way from its bottom to its top. `up` is a unit axis.
    pub fn point_at_height(&self, up: DVec3, share: f64) -> DVec3 {
        let height = self.min.dot(up) + share * self.size().dot(up);
        self.centre().reject_from_normalized(up) + up * height
    }

    pub fn corners(&self) -> [DVec3; 8] {
        // Each bit of a corner's number chooses the side along one axis.
        std::array::from_fn(|corner| {
            let is_at_max = BVec3::new(corner & 1 > 0, corner & 2 > 0, corner & 4 > 0);
            DVec3::select(is_at_max, self.max, self.min)
        })
    }

    /// The box round this one once it is transformed.
    pub fn transformed(&self, by: &DAffine3) -> Bounds {
        if self.is_empty() {
            return Bounds::EMPTY;
        }
        let centre = by.transform_point3(self.centre());
        let half = by.matrix3.abs() * (self.size() / 2.0);
        Bounds { min: centre - half, max: centre + half }
    }
}
