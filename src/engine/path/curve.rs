//! A curve through knots, measured so that it can be travelled at an even speed.
//!
//! A *point* here is a fractional knot number, from 0 to [`Curve::segments`].

use glam::{DQuat, DVec3};

use super::{Knot, frames};
use crate::engine::math::{portable, rotation, through};
use crate::engine::value::choice;

choice!(CurveKind {
    Centripetal = "centripetal",
    Chordal = "chordal",
    Uniform = "uniform",
    Linear = "linear",
    Quadratic = "quadratic",
});

/// Intervals in which each piece is measured and given its frames.
const STEPS: usize = 16;

/// a + bt + ct² + dt³ for t in 0..1.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Piece([DVec3; 4]);

impl Piece {
    fn hermite(from: DVec3, to: DVec3, leaving: DVec3, arriving: DVec3) -> Piece {
        let chord = to - from;
        Piece([from, leaving, 3.0 * chord - 2.0 * leaving - arriving, leaving + arriving - 2.0 * chord])
    }

    fn position(&self, t: f64) -> DVec3 {
        let [a, b, c, d] = self.0;
        a + t * (b + t * (c + t * d))
    }

    fn velocity(&self, t: f64) -> DVec3 {
        let [_, b, c, d] = self.0;
        b + t * (2.0 * c + t * 3.0 * d)
    }

    /// Where the curve stops to double back it has no velocity, so the direction is taken just inside the piece.
    fn tangent(&self, t: f64) -> DVec3 {
        let exact = self.velocity(t);
        let moving = exact.length_squared() > 1e-16 * self.velocity(0.5).length_squared();
        if moving { exact } else { self.velocity(t + (0.5 - t) * 1e-4) }.normalize_or(DVec3::NEG_Z)
    }

    /// Three-point Gauss-Legendre quadrature.
    fn length(&self, from: f64, to: f64) -> f64 {
        let middle = (from + to) / 2.0;
        let half = (to - from) / 2.0;
        let speed = |offset: f64| self.velocity(middle + half * offset).length();
        let node = 0.6f64.sqrt();
        half * (5.0 * (speed(-node) + speed(node)) + 8.0 * speed(0.0)) / 9.0
    }
}

#[derive(Debug, PartialEq)]
pub struct Curve {
    /// At least one, with no two neighbours in the same place.
    pub knots: Vec<Knot>,
    pub closed: bool,
    pieces: Vec<Piece>,
    /// Pieces from one knot to the next.
    split: f64,
    /// The distance to the start of each step, and to the end.
    distances: Vec<f64>,
    /// The traveller's right at both ends of each step: STEPS + 1 a piece, since a corner has two.
    rights: Vec<DVec3>,
}

impl Curve {
    pub fn new(mut knots: Vec<Knot>, kind: CurveKind, mut closed: bool) -> Curve {
        let same = |a: &Knot, b: &Knot| a.position.distance_squared(b.position) < 1e-16;
        knots.dedup_by(|a, b| same(a, b));
        if closed && knots.len() > 1 && same(&knots[0], &knots[knots.len() - 1]) {
            knots.pop();
        }
        if knots.is_empty() {
            knots.push(Knot::at(DVec3::ZERO));
        }
        closed &= knots.len() > 1;
        let segments = (knots.len() - usize::from(!closed)).max(1);
        let pieces: Vec<Piece> = (0..segments).flat_map(|segment| pieces(&knots, segment, kind, closed)).collect();

        let mut distances = vec![0.0];
        let mut samples = Vec::with_capacity(pieces.len() * (STEPS + 1));
        let split = (pieces.len() / segments) as f64;
        for (index, piece) in pieces.iter().enumerate() {
            for step in 0..=STEPS {
                let t = step as f64 / STEPS as f64;
                let distance = distances[distances.len() - 1];
                let point = (index as f64 + t) / split;
                let height = piece.position(t).y;
                samples.push(frames::Sample { tangent: piece.tangent(t), point, distance, height });
                if step < STEPS {
                    distances.push(distance + piece.length(t, t + 1.0 / STEPS as f64));
                }
            }
        }
        let rights = frames::rights(&samples, &knots, closed);
        Curve { knots, closed, pieces, split, distances, rights }
    }

    pub fn length(&self) -> f64 {
        self.distances[self.distances.len() - 1]
    }

    /// The last point, which on a closed curve is the first knot again.
    pub fn segments(&self) -> f64 {
        self.pieces.len() as f64 / self.split
    }

    /// The step that holds a point, and the point's t in that step's piece.
    fn locate(&self, point: f64) -> (usize, f64) {
        let place = (point * self.split).clamp(0.0, self.pieces.len() as f64);
        let step = ((place * STEPS as f64) as usize).min(self.distances.len() - 2);
        (step, place - (step / STEPS) as f64)
    }

    pub fn position(&self, point: f64) -> DVec3 {
        let (step, t) = self.locate(point);
        self.pieces[step / STEPS].position(t)
    }

    /// Facing along the curve.
    pub fn rotation(&self, point: f64) -> DQuat {
        let (step, t) = self.locate(point);
        let tangent = self.pieces[step / STEPS].tangent(t);
        let sample = step + step / STEPS;
        let from = self.rights[sample];
        let to = self.rights[sample + 1];
        let mut right = from.lerp(to, t * STEPS as f64 - (step % STEPS) as f64);
        if from.y.abs().max(to.y.abs()) < 1e-9 && tangent.y.abs() < 0.99 {
            // Between two level samples it is exactly level.
            let level = tangent.cross(DVec3::Y);
            right = level * level.dot(right).signum();
        }
        rotation::from_axes(right.reject_from_normalized(tangent).normalize_or(from), -tangent)
    }

    /// A smooth turn through the knots' own rotations.
    pub fn waypoint_rotation(&self, point: f64) -> DQuat {
        let count = self.knots.len();
        let base = self.knots[point as usize % count].rotation;
        let near = |knot: usize| {
            let quat = glam::DVec4::from(self.knots[knot].rotation);
            quat * quat.dot(base.into()).signum()
        };
        DQuat::from_vec4(through(count, point, self.closed, near).normalize_or(base.into()))
    }

    pub fn distance_at(&self, point: f64) -> f64 {
        if point >= self.segments() {
            return self.length();
        }
        let (step, t) = self.locate(point);
        let start = (step % STEPS) as f64 / STEPS as f64;
        self.distances[step] + if t > start { self.pieces[step / STEPS].length(start, t) } else { 0.0 }
    }

    /// The point at a distance: round and round on a closed curve, held at the ends of an open one.
    pub fn point_at(&self, mut distance: f64) -> f64 {
        if self.closed && !(0.0..=self.length()).contains(&distance) {
            distance = distance.rem_euclid(self.length());
        }
        if distance >= self.length() || distance <= 0.0 || distance.is_nan() {
            return if distance > 0.0 { self.segments() } else { 0.0 };
        }
        let step = self.distances.partition_point(|at| *at <= distance).clamp(1, self.distances.len() - 1) - 1;
        let piece = &self.pieces[step / STEPS];
        let start = (step % STEPS) as f64 / STEPS as f64;
        let wanted = distance - self.distances[step];
        let span = self.distances[step + 1] - self.distances[step];
        let mut low = start;
        let mut high = start + 1.0 / STEPS as f64;
        let mut t = start + wanted / span / STEPS as f64;
        // Newton's method, kept within the step: near a standstill it would leap out.
        for _ in 0..40 {
            let over = piece.length(start, t) - wanted;
            let speed = piece.velocity(t).length();
            let next = t - over / speed;
            *(if over > 0.0 { &mut high } else { &mut low }) = t;
            // Where the speed is steady, a step this short leaves an error of about its own square.
            let is_steady = (speed / STEPS as f64 - span).abs() < 0.05 * span;
            if (is_steady && (next - t).abs() < 1e-4) || over.abs() < 1e-9 * span {
                t = if (low..=high).contains(&next) { next } else { t };
                break;
            }
            t = if (low..=high).contains(&next) { next } else { (low + high) / 2.0 };
        }
        ((step / STEPS) as f64 + t) / self.split
    }

    /// The point closest to `target`.
    pub fn nearest(&self, target: DVec3) -> f64 {
        let gap = |point: f64| self.position(point).distance(target);
        let width = 1.0 / (STEPS as f64 * self.split);
        let ends: Vec<f64> = (0..self.distances.len()).map(|step| gap(step as f64 * width)).collect();
        let closest = ends.iter().copied().fold(f64::INFINITY, f64::min);
        let mut best = (f64::INFINITY, 0.0);
        for step in 0..ends.len() - 1 {
            // No part of a step can be closer than its ends and its length allow.
            if (ends[step] + ends[step + 1] - (self.distances[step + 1] - self.distances[step])) / 2.0 > closest + 1e-9
            {
                continue;
            }
            let piece = &self.pieces[step / STEPS];
            let start = (step % STEPS) as f64 / STEPS as f64;
            let (low, high) = (0..40).fold((start, start + 1.0 / STEPS as f64), |(low, high), _| {
                let t = (low + high) / 2.0;
                if piece.velocity(t).dot(target - piece.position(t)) > 0.0 { (t, high) } else { (low, t) }
            });
            let point = ((step / STEPS) as f64 + (low + high) / 2.0) / self.split;
            if gap(point) < best.0 - 1e-12 {
                best = (gap(point), point);
            }
        }
        best.1
    }

    /// Points close enough together to draw.
    pub fn outline(&self) -> impl Iterator<Item = DVec3> + '_ {
        (0..self.distances.len()).map(|step| self.position(step as f64 / (STEPS as f64 * self.split)))
    }
}

/// The one or two pieces from knot `segment` to the next.
fn pieces(knots: &[Knot], segment: usize, kind: CurveKind, closed: bool) -> Vec<Piece> {
    let count = knots.len();
    let from = knots[segment].position;
    let to = knots[(segment + 1) % count].position;
    // An open end's missing neighbour is a reflection, so that it heads straight along its first chord.
    let before = if closed || segment > 0 { knots[(segment + count - 1) % count].position } else { 2.0 * from - to };
    let after = if closed || segment + 2 < count { knots[(segment + 2) % count].position } else { 2.0 * to - from };
    let inward = from - before;
    let chord = to - from;
    let outward = after - to;
    let exponent = match kind {
        _ if count == 1 => return vec![Piece::hermite(from, to, chord, chord)],
        CurveKind::Linear => return vec![Piece::hermite(from, to, chord, chord)],
        CurveKind::Quadratic => {
            // The second half of the arc round one knot, and the first half of the arc round the next.
            let middle = (from + to) / 2.0;
            return vec![
                Piece::hermite(from + (chord - inward) / 8.0, middle, (inward + chord) / 4.0, chord / 2.0),
                Piece::hermite(middle, to + (outward - chord) / 8.0, chord / 2.0, (chord + outward) / 4.0),
            ];
        }
        CurveKind::Uniform => 0.0,
        CurveKind::Centripetal => 0.5,
        CurveKind::Chordal => 1.0,
    };
    let span = |chord: DVec3| portable::powf(chord.length(), exponent);
    let slope = |a: DVec3, b: DVec3| (a / span(a) - (a + b) / (span(a) + span(b)) + b / span(b)) * span(chord);
    vec![Piece::hermite(from, to, slope(inward, chord), slope(chord, outward))]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::math::Random;

    fn wandering(random: &mut Random, case: usize) -> Curve {
        let mut place = DVec3::ZERO;
        let knots = (0..random.integer(3, 9)).map(|_| {
            let reach = random.between(0.2, 8.0);
            place += DVec3::new(1.0, random.between(-0.5, 0.5), random.between(-1.0, 1.0)) * reach;
            Knot::at(place)
        });
        let kind = CurveKind::named(CurveKind::NAMES[case % 5]).unwrap();
        Curve::new(knots.collect(), kind, case.is_multiple_of(2))
    }

    #[test]
    fn distances_and_points_invert_each_other_and_match_the_drawn_length() {
        let mut random = Random::new(7);
        for case in 0..60 {
            let curve = wandering(&mut random, case);
            let count = 4000;
            let at = |n: usize| curve.length() * (n as f64 / count as f64);
            let mut walked = 0.0;
            for n in 1..=count {
                let point = curve.point_at(at(n));
                assert!((curve.distance_at(point) - at(n)).abs() < 1e-4, "case {case}");
                walked += curve.position(point).distance(curve.position(curve.point_at(at(n - 1))));
            }
            assert!((walked / curve.length() - 1.0).abs() < 2e-3, "case {case}");
        }
    }

    #[test]
    fn nothing_on_the_curve_is_closer_than_the_nearest_point() {
        let mut random = Random::new(8);
        for case in 0..60 {
            let curve = wandering(&mut random, case);
            let target = DVec3::from_array([0; 3].map(|_| random.between(-5.0, 20.0)));
            let found = curve.position(curve.nearest(target)).distance(target);
            let each = (0..=2000).map(|n| curve.position(curve.segments() * f64::from(n) / 2000.0).distance(target));
            assert!(found <= each.fold(f64::INFINITY, f64::min) + 1e-9, "case {case}");
        }
    }
}
