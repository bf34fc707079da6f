//! A curve through knots, measured so that it can be travelled at an even speed.
//!
//! A *point* here is a fractional knot number, from 0 to [`Curve::segments`]. The *segment* from one knot to the next
//! is one or two cubic *pieces*, and each piece is measured in [`INTERVALS`] equal *intervals* of its parameter t.

#[cfg(test)]
mod tests;

use glam::{DQuat, DVec3, DVec4};

use super::cubic::{Cubic, CurveKind, pieces_of_segment};
use super::{Knot, frames};
use crate::engine::math::{catmull_rom, rotation};

/// The number of intervals in each piece.
const INTERVALS: usize = 16;
/// The span of t in one interval.
const INTERVAL_WIDTH: f64 = 1.0 / INTERVALS as f64;
/// The most rounds of a search within one interval.
const MAX_ITERATIONS: usize = 40;
/// The speed in an interval is steady where it is within this share of the interval's mean.
const STEADY_SPEED_TOLERANCE: f64 = 0.05;
/// There a step of t below the first of these leaves an error of about its own square, and ends the search. So does one
/// below the second, once the change of speed is allowed for.
const NEGLIGIBLE_STEP: f64 = 1e-4;
const SHORT_STEP: f64 = 5e-4;
/// The sine of the steepest climb on which a frame is made exactly level.
const MAX_LEVEL_SINE: f64 = 0.99;

#[derive(Debug, PartialEq)]
pub struct Curve {
    /// At least one, with no two neighbours in the same place.
    pub knots: Vec<Knot>,
    pub closed: bool,
    pieces: Vec<Cubic>,
    /// 1 or 2.
    pieces_per_segment: f64,
    /// One over that, which is exact.
    segments_per_piece: f64,
    /// The distance to the start of each interval, and then to the curve's end.
    distances: Vec<f64>,
    /// The curve's length in as many equal parts as it has intervals. This has the interval in which each part begins.
    first_intervals: Vec<usize>,
    parts_per_metre: f64,
    /// The traveller's right at the ends of the intervals. Each piece has both of its own ends, since a corner has two.
    rights: Vec<DVec3>,
}

/// One interval, and the piece that it lies in.
struct Interval<'a> {
    /// Counted along the whole curve.
    index: usize,
    piece_index: usize,
    piece: &'a Cubic,
    /// The piece's t at the interval's start.
    start: f64,
}

impl Curve {
    pub fn new(mut knots: Vec<Knot>, kind: CurveKind, closed: bool) -> Curve {
        let coincide = |a: &Knot, b: &Knot| a.position.distance_squared(b.position) < 1e-16;
        knots.dedup_by(|a, b| coincide(a, b));
        if closed && knots.len() > 1 && coincide(&knots[0], &knots[knots.len() - 1]) {
            knots.pop();
        }
        if knots.is_empty() {
            knots.push(Knot::at(DVec3::ZERO));
        }
        let closed = closed && knots.len() > 1;
        let segments = if closed { knots.len() } else { (knots.len() - 1).max(1) };
        let pieces: Vec<Cubic> =
            (0..segments).flat_map(|segment| pieces_of_segment(&knots, segment, kind, closed)).collect();
        let pieces_per_segment = (pieces.len() / segments) as f64;

        let mut distance = 0.0;
        let mut distances = vec![distance];
        let mut samples = Vec::with_capacity(pieces.len() * (INTERVALS + 1));
        for (piece_index, piece) in pieces.iter().enumerate() {
            for interval in 0..=INTERVALS {
                let t = interval as f64 / INTERVALS as f64;
                let point = (piece_index as f64 + t) / pieces_per_segment;
                samples.push(frames::Sample {
                    tangent: piece.tangent(t),
                    point,
                    distance,
                    height: piece.position(t).y,
                });
                if interval < INTERVALS {
                    distance += piece.length(t, t + INTERVAL_WIDTH);
                    distances.push(distance);
                }
            }
        }
        let parts_per_metre = (distances.len() - 1) as f64 / distance;
        let first_intervals = first_intervals(&distances, parts_per_metre);
        let rights = frames::rights(&samples, &knots, closed);
        Curve {
            knots,
            closed,
            pieces,
            pieces_per_segment,
            segments_per_piece: 1.0 / pieces_per_segment,
            distances,
            first_intervals,
            parts_per_metre,
            rights,
        }
    }

    /// In metres.
    pub fn length(&self) -> f64 {
        self.distances[self.interval_count()]
    }

    /// The last point, which on a closed curve is the first knot again.
    pub fn segments(&self) -> f64 {
        self.pieces.len() as f64 * self.segments_per_piece
    }

    fn interval_count(&self) -> usize {
        self.distances.len() - 1
    }

    #[inline]
    fn interval(&self, index: usize) -> Interval<'_> {
        let piece_index = index / INTERVALS;
        let start = (index % INTERVALS) as f64 / INTERVALS as f64;
        Interval { index, piece_index, piece: &self.pieces[piece_index], start }
    }

    fn length_of(&self, interval: &Interval) -> f64 {
        self.distances[interval.index + 1] - self.distances[interval.index]
    }

    /// The interval that holds a point, and the point's t in that interval's piece.
    #[inline]
    fn locate(&self, point: f64) -> (Interval<'_>, f64) {
        let in_pieces = (point * self.pieces_per_segment).clamp(0.0, self.pieces.len() as f64);
        let interval = self.interval(((in_pieces * INTERVALS as f64) as usize).min(self.interval_count() - 1));
        let t = in_pieces - interval.piece_index as f64;
        (interval, t)
    }

    /// The inverse of [`Curve::locate`].
    fn point_of(&self, interval: &Interval, t: f64) -> f64 {
        (interval.piece_index as f64 + t) * self.segments_per_piece
    }

    pub fn position(&self, point: f64) -> DVec3 {
        let (interval, t) = self.locate(point);
        interval.piece.position(t)
    }

    /// The rotation that faces along the curve.
    pub fn rotation(&self, point: f64) -> DQuat {
        let (interval, t) = self.locate(point);
        let direction = interval.piece.direction(t);
        // Each earlier piece has one more sample than it has intervals.
        let sample = interval.index + interval.piece_index;
        let from = self.rights[sample];
        let to = self.rights[sample + 1];
        let share = (t - interval.start) * INTERVALS as f64;
        let mut right = from.lerp(to, share);
        // Between two level samples it is exactly level.
        let is_gentle = direction.y.powi(2) < MAX_LEVEL_SINE.powi(2) * direction.length_squared();
        if from.y.abs().max(to.y.abs()) < 1e-9 && is_gentle {
            let upright = direction.cross(DVec3::Y);
            if upright.dot(right) >= 0.0 {
                return rotation::level_along(direction);
            }
            right = -upright;
        }
        let tangent = interval.piece.tangent(t);
        rotation::from_axes(right.reject_from_normalized(tangent).normalize_or(from), -tangent)
    }

    /// A smooth turn through the knots' own rotations.
    pub fn waypoint_rotation(&self, point: f64) -> DQuat {
        let count = self.knots.len();
        let base = DVec4::from(self.knots[point as usize % count].rotation);
        // Of a rotation's two quaternions, the one nearer to the base turns the short way.
        let near_base = |knot: usize| {
            let quaternion = DVec4::from(self.knots[knot].rotation);
            quaternion * quaternion.dot(base).signum()
        };
        DQuat::from_vec4(catmull_rom(count, point, self.closed, near_base).normalize_or(base))
    }

    /// The metres from the curve's start to a point.
    #[inline]
    pub fn distance_at(&self, point: f64) -> f64 {
        if point <= 0.0 {
            return 0.0;
        }
        if point >= self.segments() {
            return self.length();
        }
        let (interval, t) = self.locate(point);
        let within = if t > interval.start { interval.piece.length(interval.start, t) } else { 0.0 };
        self.distances[interval.index] + within
    }

    /// The point at a distance: round and round on a closed curve, and held at the ends of an open one.
    pub fn point_at(&self, mut distance: f64) -> f64 {
        if self.closed && !(0.0..=self.length()).contains(&distance) {
            distance = distance.rem_euclid(self.length());
        }
        if distance <= 0.0 || distance.is_nan() {
            return 0.0;
        }
        if distance >= self.length() {
            return self.segments();
        }
        let interval = self.interval(self.interval_index_at(distance));
        let t = interval.t_at_length(distance - self.distances[interval.index], self.length_of(&interval));
        self.point_of(&interval, t)
    }

    /// The last interval that begins at or before a distance, which must be within the curve.
    #[inline]
    fn interval_index_at(&self, distance: f64) -> usize {
        let part = ((distance * self.parts_per_metre) as usize).min(self.interval_count() - 1);
        let first = self.first_intervals[part];
        // Most distances are in that interval or the next, unless the knots are very uneven.
        match self.distances[first + 1..] {
            [next, ..] if distance < next => first,
            [_, after_next, ..] if distance < after_next => first + 1,
            _ => self.distances.partition_point(|start| *start <= distance).clamp(1, self.interval_count()) - 1,
        }
    }

    /// The point closest to `target`.
    pub fn nearest(&self, target: DVec3) -> f64 {
        let gap_at = |point: f64| self.position(point).distance(target);
        let points_per_interval = 1.0 / (INTERVALS as f64 * self.pieces_per_segment);
        let gaps_at_ends: Vec<f64> =
            (0..=self.interval_count()).map(|end| gap_at(end as f64 * points_per_interval)).collect();
        let least_at_ends = gaps_at_ends.iter().copied().fold(f64::INFINITY, f64::min);

        let mut best_point = 0.0;
        let mut best_gap = f64::INFINITY;
        for index in 0..self.interval_count() {
            let interval = self.interval(index);
            // No part of an interval can be closer than its ends and its length allow.
            let least_possible = (gaps_at_ends[index] + gaps_at_ends[index + 1] - self.length_of(&interval)) / 2.0;
            if least_possible > least_at_ends + 1e-9 {
                continue;
            }
            let point = self.point_of(&interval, interval.t_nearest_to(target));
            let gap = gap_at(point);
            if gap < best_gap - 1e-12 {
                best_gap = gap;
                best_point = point;
            }
        }
        best_point
    }

    /// Positions that are close enough together to draw the curve by.
    pub fn polyline(&self) -> impl Iterator<Item = DVec3> + '_ {
        (0..=self.interval_count()).map(|end| self.position(end as f64 / (INTERVALS as f64 * self.pieces_per_segment)))
    }
}

/// For each equal part of a curve's length, the last interval that begins in an earlier part, or else the first.
fn first_intervals(distances: &[f64], parts_per_metre: f64) -> Vec<usize> {
    let starts = &distances[..distances.len() - 1];
    let mut interval = 0;
    let first_in = |part: usize| {
        while starts.get(interval + 1).is_some_and(|start| start * parts_per_metre < part as f64) {
            interval += 1;
        }
        interval
    };
    (0..starts.len()).map(first_in).collect()
}

impl Interval<'_> {
    /// The t at `wanted` metres into the interval, whose whole length is `length`.
    ///
    /// It is Newton's method, which falls back on bisection where it would leap out, as it does near a standstill.
    fn t_at_length(&self, wanted: f64, length: f64) -> f64 {
        let mut low = self.start;
        let mut high = self.start + INTERVAL_WIDTH;
        let mut t = self.start + wanted / length / INTERVALS as f64;
        for _ in 0..MAX_ITERATIONS {
            let (reached, speed) = self.piece.length_and_end_speed(self.start, t);
            let excess = reached - wanted;
            if excess > 0.0 {
                high = t;
            } else {
                low = t;
            }
            let step = -excess * speed.recip();
            let next = t + step;
            let is_next_in_range = (low..=high).contains(&next);
            let is_steady = (speed / INTERVALS as f64 - length).abs() < STEADY_SPEED_TOLERANCE * length;
            let has_converged = (is_steady && step.abs() < NEGLIGIBLE_STEP) || excess.abs() < 1e-9 * length;
            if has_converged {
                return if is_next_in_range { next } else { t };
            }
            if is_steady
                && is_next_in_range
                && step.abs() < SHORT_STEP
                && let Some(allowance) = self.piece.allowance_for_acceleration(t, step)
            {
                return next + allowance;
            }
            t = if is_next_in_range { next } else { (low + high) / 2.0 };
        }
        t
    }

    /// Bisects for the t at which the curve stops closing on `target`.
    fn t_nearest_to(&self, target: DVec3) -> f64 {
        let mut low = self.start;
        let mut high = self.start + INTERVAL_WIDTH;
        for _ in 0..MAX_ITERATIONS {
            let t = (low + high) / 2.0;
            let is_closing = self.piece.velocity(t).dot(target - self.piece.position(t)) > 0.0;
            if is_closing {
                low = t;
            } else {
                high = t;
            }
        }
        (low + high) / 2.0
    }
}
