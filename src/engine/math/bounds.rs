//! Boxes aligned with the axes.

use glam::{DAffine3, DVec3};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl Bounds {
    pub const EMPTY: Bounds = Bounds { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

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
        std::array::from_fn(|n| DVec3::select(glam::BVec3::new(n & 1 > 0, n & 2 > 0, n & 4 > 0), self.max, self.min))
    }

    /// The box around this one once it is moved.
    pub fn transformed(&self, by: &DAffine3) -> Bounds {
        if self.is_empty() {
            return Bounds::EMPTY;
        }
        let centre = by.transform_point3(self.centre());
        let half = by.matrix3.abs() * (self.size() / 2.0);
        Bounds { min: centre - half, max: centre + half }
    }
}
