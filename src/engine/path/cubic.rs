//! The cubic pieces that a curve is made of, and how each kind of curve chooses them.

use glam::{DVec3, DVec4};

use super::Knot;
use crate::engine::math::portable;
use crate::engine::value::choice;

/// A bend is sharp where the acceleration is over this many times the speed. There a short series is not exact enough.
const SHARP_BEND: f64 = 2.0;

choice!(
    /// The first three are Catmull-Rom splines. A quadratic curve passes near its inner knots, and not through them.
    CurveKind {
        Centripetal = "centripetal",
        Chordal = "chordal",
        Uniform = "uniform",
        Linear = "linear",
        Quadratic = "quadratic",
    }
);

/// a + bt + ct² + dt³ for t in 0..1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cubic {
    a: DVec3,
    b: DVec3,
    c: DVec3,
    d: DVec3,
}

impl Cubic {
    /// The cubic with these ends, and these velocities at its ends.
    fn hermite(from: DVec3, to: DVec3, leaving: DVec3, arriving: DVec3) -> Cubic {
        let chord = to - from;
        Cubic { a: from, b: leaving, c: 3.0 * chord - 2.0 * leaving - arriving, d: leaving + arriving - 2.0 * chord }
    }

    pub fn position(&self, t: f64) -> DVec3 {
        self.a + t * (self.b + t * (self.c + t * self.d))
    }

    pub fn velocity(&self, t: f64) -> DVec3 {
        self.b + t * (2.0 * self.c + t * 3.0 * self.d)
    }

    /// The direction of travel, at any length. Where the curve stops to double back it has no velocity, so there the
    /// direction is taken just inside the piece.
    #[inline]
    pub fn direction(&self, t: f64) -> DVec3 {
        let exact = self.velocity(t);
        let is_moving = exact.length_squared() > 1e-16 * self.velocity(0.5).length_squared();
        if is_moving { exact } else { self.velocity(t + (0.5 - t) * 1e-4) }
    }

    /// The same, of length 1.
    pub fn tangent(&self, t: f64) -> DVec3 {
        self.direction(t).normalize_or(DVec3::NEG_Z)
    }

    /// The length between two values of t.
    pub fn length(&self, from: f64, to: f64) -> f64 {
        let (length, _) = self.length_and_end_speed(from, to);
        length
    }

    /// The same length, by three-point Gauss-Legendre quadrature, and the speed at `to`.
    #[inline]
    pub fn length_and_end_speed(&self, from: f64, to: f64) -> (f64, f64) {
        let middle = (from + to) / 2.0;
        let half = (to - from) / 2.0;
        let outer = half * 0.6f64.sqrt();
        let [early, late, at_middle, at_end] = self.speeds([middle - outer, middle + outer, middle, to]);
        (half * (5.0 / 9.0) * (early + late) + half * (8.0 / 9.0) * at_middle, at_end)
    }

    /// What must be added to a short `step` of t, which goes by the speed at `t` alone, to allow for the change of speed.
    ///
    /// It is the second and the third term of the series for t as a function of length. None in a sharp bend.
    #[inline]
    pub fn allowance_for_acceleration(&self, t: f64, step: f64) -> Option<f64> {
        let velocity = self.velocity(t);
        let acceleration = 2.0 * self.c + 6.0 * t * self.d;
        let per_speed_squared = velocity.length_squared().recip();
        if acceleration.length_squared() * per_speed_squared > SHARP_BEND.powi(2) {
            return None;
        }
        // A step of x covers speed × (x + second x² + third x³).
        let second = velocity.dot(acceleration) * per_speed_squared / 2.0;
        let third = (acceleration.length_squared() * (1.0 / 6.0) + velocity.dot(self.d)) * per_speed_squared
            - (2.0 / 3.0) * second * second;
        Some(step * step * ((2.0 * second * second - third) * step - second))
    }

    /// The lengths of four velocities. They are worked out side by side, which a processor does two at a time.
    #[inline]
    fn speeds(&self, t: [f64; 4]) -> [f64; 4] {
        let t = DVec4::from_array(t);
        let along = |axis: usize| self.b[axis] + t * (2.0 * self.c[axis] + t * 3.0 * self.d[axis]);
        let (x, y, z) = (along(0), along(1), along(2));
        (x * x + y * y + z * z).to_array().map(f64::sqrt)
    }
}

/// The pieces from knot number `segment` to the next: two for a quadratic curve, and otherwise one.
pub fn pieces_of_segment(knots: &[Knot], segment: usize, kind: CurveKind, closed: bool) -> Vec<Cubic> {
    let count = knots.len();
    let from = knots[segment].position;
    let to = knots[(segment + 1) % count].position;
    // An open end's missing neighbour is a reflection, so that the curve heads straight along its first chord.
    let before = if closed || segment > 0 { knots[(segment + count - 1) % count].position } else { 2.0 * from - to };
    let after = if closed || segment + 2 < count { knots[(segment + 2) % count].position } else { 2.0 * to - from };
    let chord_before = from - before;
    let chord = to - from;
    let chord_after = after - to;

    // Each chord takes a time of its length to this power.
    let catmull_rom = |exponent: f64| {
        let time = |chord: DVec3| portable::powf(chord.length(), exponent);
        let velocity_between =
            |a: DVec3, b: DVec3| (a / time(a) - (a + b) / (time(a) + time(b)) + b / time(b)) * time(chord);
        vec![Cubic::hermite(from, to, velocity_between(chord_before, chord), velocity_between(chord, chord_after))]
    };
    let kind = if count == 1 { CurveKind::Linear } else { kind };
    match kind {
        CurveKind::Linear => vec![Cubic::hermite(from, to, chord, chord)],
        CurveKind::Uniform => catmull_rom(0.0),
        CurveKind::Centripetal => catmull_rom(0.5),
        CurveKind::Chordal => catmull_rom(1.0),
        CurveKind::Quadratic => {
            // The second half of the arc round one knot, and the first half of the arc round the next.
            let start = from + (chord - chord_before) / 8.0;
            let middle = (from + to) / 2.0;
            let end = to + (chord_after - chord) / 8.0;
            vec![
                Cubic::hermite(start, middle, (chord_before + chord) / 4.0, chord / 2.0),
                Cubic::hermite(middle, end, chord / 2.0, (chord + chord_after) / 4.0),
            ]
        }
    }
}
