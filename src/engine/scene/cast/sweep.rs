//! A box that moves in a straight line. It is the cheap first test of every cast, against other boxes.

use glam::{DAffine3, DVec3};

/// Metres added to each side of the box, so that rounding never loses something that it only touches.
const MARGIN: f64 = 1e-9;

/// A box, aligned with the axes, whose centre moves from `from` to `from + motion`.
#[derive(Clone, Copy)]
pub struct Sweep {
    pub from: DVec3,
    pub motion: DVec3,
    half_size: DVec3,
    /// One over each component of `motion`.
    inverse_motion: DVec3,
}

impl Sweep {
    pub fn new(from: DVec3, motion: DVec3, half_size: DVec3) -> Sweep {
        Sweep { from, motion, half_size: half_size + MARGIN, inverse_motion: motion.recip() }
    }

    /// Whether it touches the box from `min` to `max` anywhere on its way. This is the slab test.
    #[inline]
    pub fn meets(&self, min: DVec3, max: DVec3) -> bool {
        // The shares of the motion at which it reaches the box's two faces on each axis.
        let at_min = (min - self.half_size - self.from) * self.inverse_motion;
        let at_max = (max + self.half_size - self.from) * self.inverse_motion;
        let enters = at_min.min(at_max).max_element().max(0.0);
        let leaves = at_min.max(at_max).min_element().min(1.0);
        enters <= leaves
    }

    /// A sweep in another space that holds all of this one.
    pub fn transformed(self, by: &DAffine3) -> Sweep {
        Sweep::new(by.transform_point3(self.from), by.transform_vector3(self.motion), by.matrix3.abs() * self.half_size)
    }
}
