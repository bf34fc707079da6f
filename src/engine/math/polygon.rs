//! The nearest place at which a point, or an upright rectangle round it, lies within a polygon.
//!
//! A polygon is the list of its corners. It may be concave.

use std::ops::Range;

use glam::DVec2;

/// Metres by which a place may be outside, and still count as inside.
const TOLERANCE: f64 = 1e-7;
/// Metres by which a point is taken inside, so that the lines through it cross the polygon and do not only touch it.
const INSET: f64 = 1e-4;
/// The furthest that a rectangle is moved to fit, in half diagonals. That takes it out of any corner of 90 degrees.
const MAX_MOVE: f64 = 1.5;
/// A straight move is tested at this many places for each metre, up to a limit.
const TESTS_PER_METRE: f64 = 8.0;
const MAX_TESTS: f64 = 32.0;

/// A rectangle that grows is pushed by the polygon at most this many times as far as its corners move.
pub const PUSH_PER_GROWTH: f64 = 3.0;

/// The indices of the axes.
const X: usize = 0;
const Y: usize = 1;

/// An upright rectangle.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Rectangle {
    pub centre: DVec2,
    /// Half its width and height.
    pub half: DVec2,
}

/// Where a rectangle is put.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Placement {
    pub centre: DVec2,
    /// Whether all of it lies within the polygon.
    pub fits: bool,
}

#[derive(Clone, Copy)]
struct Segment {
    start: DVec2,
    end: DVec2,
}

impl Segment {
    fn vector(self) -> DVec2 {
        self.end - self.start
    }

    fn shifted(self, by: DVec2) -> Segment {
        Segment { start: self.start + by, end: self.end + by }
    }

    fn nearest_to(self, point: DVec2) -> DVec2 {
        let share = (point - self.start).dot(self.vector()) / self.start.distance_squared(self.end).max(1e-30);
        self.start.lerp(self.end, share.clamp(0.0, 1.0))
    }

    fn intersection(self, other: Segment) -> Option<DVec2> {
        let determinant = self.vector().perp_dot(other.vector());
        let to_other = other.start - self.start;
        let share = to_other.perp_dot(other.vector()) / determinant;
        let share_of_other = to_other.perp_dot(self.vector()) / determinant;
        let on_segment = -1e-9..=1.0 + 1e-9;
        (on_segment.contains(&share) && on_segment.contains(&share_of_other)).then(|| self.start.lerp(self.end, share))
    }

    /// Where the segment crosses the line that runs through `point` along an axis, as a coordinate on that axis.
    fn crossing(self, point: DVec2, axis: usize) -> Option<f64> {
        let Segment { start, end } = self;
        let across = 1 - axis;
        if (start[across] > point[across]) == (end[across] > point[across]) {
            return None;
        }
        let share = (point[across] - start[across]) / (end[across] - start[across]);
        Some(start[axis] + share * (end[axis] - start[axis]))
    }

    /// Whether it passes through the inside of a rectangle. It does if neither axis nor its own normal separates them.
    fn cuts(self, centre: DVec2, half: DVec2) -> bool {
        let Segment { start, end } = self;
        let inner = half - TOLERANCE;
        let normal = self.vector().perp();
        let boxes_overlap =
            (start.min(end) - centre).cmplt(inner).all() && (centre - start.max(end)).cmplt(inner).all();
        boxes_overlap && normal.dot(centre - start).abs() < normal.abs().dot(inner)
    }
}

fn edges(corners: &[DVec2]) -> impl Iterator<Item = Segment> {
    let next_corners = corners.iter().cycle().skip(1);
    corners.iter().zip(next_corners).map(|(start, end)| Segment { start: *start, end: *end })
}

/// The corners of a rectangle, counted from its centre.
fn corners_of(half: DVec2) -> [DVec2; 4] {
    [half, half * DVec2::new(-1.0, 1.0), -half, half * DVec2::new(1.0, -1.0)]
}

/// Whether a rectangle lies within the polygon.
fn contains(corners: &[DVec2], centre: DVec2, half: DVec2) -> bool {
    // A point is inside if a ray from it crosses an odd number of edges.
    let crossings = edges(corners).filter(|edge| edge.crossing(centre, X).is_some_and(|x| centre.x < x)).count();
    let is_point_on = |edge: Segment| half == DVec2::ZERO && edge.nearest_to(centre).distance(centre) < TOLERANCE;
    let is_centre_inside = crossings % 2 == 1 || edges(corners).any(is_point_on);
    is_centre_inside && !edges(corners).any(|edge| edge.cuts(centre, half))
}

/// A segment on which a rectangle's centre moves while the rectangle slides along the polygon.
struct Track {
    segment: Segment,
    /// Its nearest point to where the rectangle is wanted.
    nearest: DVec2,
}

/// Either a corner of the rectangle slides along an edge, or a side of it slides over a corner of the polygon.
fn tracks(corners: &[DVec2], point: DVec2, half: DVec2) -> Vec<Track> {
    let own_corners = corners_of(half);
    let along_edges = edges(corners).flat_map(|edge| own_corners.map(|corner| edge.shifted(corner)));
    let over_corners = corners.iter().flat_map(|corner| edges(&own_corners).map(|side| side.shifted(*corner)));
    along_edges.chain(over_corners).map(|segment| Track { segment, nearest: segment.nearest_to(point) }).collect()
}

/// The centre nearest to `point` at which a rectangle fits. None if there is none within `reach`.
fn nearest_fit(corners: &[DVec2], point: DVec2, half: DVec2, reach: f64) -> Option<DVec2> {
    if contains(corners, point, half) {
        return Some(point);
    }
    let by_distance = |a: &DVec2, b: &DVec2| a.distance_squared(point).total_cmp(&b.distance_squared(point));
    let is_in_reach = |centre: &DVec2| centre.distance(point) <= reach;
    if half == DVec2::ZERO {
        return edges(corners).map(|edge| edge.nearest_to(point)).min_by(by_distance).filter(is_in_reach);
    }

    // At the answer the rectangle touches the polygon. So it is a track's nearest point, or where two tracks cross.
    let mut tracks = tracks(corners, point, half);
    tracks.retain(|track| is_in_reach(&track.nearest));
    tracks.sort_by(|a, b| by_distance(&a.nearest, &b.nearest));
    let mut best: Option<DVec2> = None;
    for (index, track) in tracks.iter().enumerate() {
        if best.is_some_and(|best| by_distance(&best, &track.nearest).is_le()) {
            break;
        }
        let crossings = tracks[..index].iter().filter_map(|earlier| track.segment.intersection(earlier.segment));
        for centre in crossings.chain([track.nearest]) {
            let is_better = match best {
                Some(best) => by_distance(&centre, &best).is_lt(),
                None => is_in_reach(&centre),
            };
            if is_better && contains(corners, centre, half) {
                best = Some(centre);
            }
        }
    }
    best
}

/// The span along an axis between the polygon's nearest edges on each side of a point within it.
fn chord(corners: &[DVec2], point: DVec2, axis: usize) -> Range<f64> {
    let mut chord = f64::MIN..f64::MAX;
    for crossing in edges(corners).filter_map(|edge| edge.crossing(point, axis)) {
        if crossing <= point[axis] {
            chord.start = chord.start.max(crossing);
        } else {
            chord.end = chord.end.min(crossing);
        }
    }
    chord
}

/// The nearest centre for a length that must lie within a range, or the range's middle if the range is too short.
fn centre_within(range: &Range<f64>, wanted: f64, half_length: f64) -> f64 {
    let least = range.start + half_length;
    let most = range.end - half_length;
    if least < most { wanted.clamp(least, most) } else { least.midpoint(most) }
}

/// Where the polygon has room for a rectangle, as near as can be to where it is `wanted`.
///
/// If the part that it is wanted in is too narrow, it goes to the middle of that part, and not to some wider one.
pub fn place(corners: &[DVec2], wanted: Rectangle) -> Placement {
    let inset = wanted.half.min(DVec2::splat(INSET));
    let inside = nearest_fit(corners, wanted.centre, inset, f64::INFINITY).unwrap_or(wanted.centre);
    if wanted.half == DVec2::ZERO {
        return Placement { centre: inside, fits: true };
    }

    let vertical = chord(corners, inside, Y);
    let y = centre_within(&vertical, inside.y, wanted.half.y);
    // By a sloping floor the chord through the point itself is short, and under a shaft the one through the centre is.
    let through_point = chord(corners, inside, X);
    let through_centre = chord(corners, inside.with_y(y), X);
    let horizontal = through_point.start.min(through_centre.start)..through_point.end.max(through_centre.end);

    let room = DVec2::new(horizontal.end - horizontal.start, vertical.end - vertical.start);
    let is_too_narrow = room.cmplt(2.0 * wanted.half - TOLERANCE).any();
    let reach = wanted.centre.distance(inside) + MAX_MOVE * wanted.half.length();
    if !is_too_narrow && let Some(centre) = nearest_fit(corners, wanted.centre, wanted.half, reach) {
        return Placement { centre, fits: true };
    }
    Placement { centre: DVec2::new(centre_within(&horizontal, inside.x, wanted.half.x), y), fits: false }
}

/// The centre for a rectangle that has been shaken a little from its `steady` place.
///
/// It is pushed by no more than it has moved and grown, so shake never throws it into another part of the polygon.
pub fn place_shaken(corners: &[DVec2], steady: Rectangle, shaken: Rectangle) -> DVec2 {
    let reach = shaken.centre.distance(steady.centre) + PUSH_PER_GROWTH * shaken.half.distance(steady.half) + TOLERANCE;
    if let Some(centre) = nearest_fit(corners, shaken.centre, shaken.half, reach) {
        return centre;
    }
    // It fits nowhere near, so it shakes only along an axis that has room.
    let allowed_shake = |axis: usize| {
        let chord = chord(corners, steady.centre, axis);
        let centre_of = |rectangle: Rectangle| centre_within(&chord, rectangle.centre[axis], rectangle.half[axis]);
        centre_of(shaken) - centre_of(steady)
    };
    steady.centre + DVec2::new(allowed_shake(X), allowed_shake(Y))
}

/// The point that a rectangle should make for, on its way between two places within the polygon.
///
/// That is `to` if the straight way is open, or else a place beside a corner that is nearer to it. None if there is
/// none.
pub fn next_waypoint(corners: &[DVec2], half: DVec2, from: DVec2, to: DVec2) -> Option<DVec2> {
    let is_way_open = |goal: &DVec2| {
        let tests = (from.distance(*goal) * TESTS_PER_METRE).ceil().min(MAX_TESTS);
        (1..=tests as u8).all(|test| contains(corners, from.lerp(*goal, f64::from(test) / tests), half))
    };
    if is_way_open(&to) {
        return Some(to);
    }
    let own_corners = corners_of(half);
    let beside_corners = corners.iter().flat_map(|corner| own_corners.map(|own| *corner + own));
    let mut waypoints: Vec<DVec2> =
        beside_corners.filter(|point| point.distance(to) < from.distance(to) - TOLERANCE).collect();
    let length_via = |waypoint: &DVec2| from.distance(*waypoint) + waypoint.distance(to);
    waypoints.sort_by(|a, b| length_via(a).total_cmp(&length_via(b)));
    waypoints.into_iter().find(is_way_open)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rectangle_stays_in_the_part_that_it_is_wanted_in_though_a_hall_would_hold_it() {
        // A corridor 8 high leads into a hall.
        let corners =
            [[0.0, 0.0], [90.0, 0.0], [90.0, 40.0], [40.0, 40.0], [40.0, 8.0], [0.0, 8.0]].map(DVec2::from_array);
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..100 {
            let half = DVec2::new(16.0, 9.0) * (0.2 + 0.8 * random.f64());
            let centre = DVec2::new(20.0 * random.f64(), 12.0 * random.f64() - 2.0);
            let placement = place(&corners, Rectangle { centre, half });
            let height = half.y.min(4.0);
            assert_eq!(placement.fits, half.y <= 4.0);
            let expected = DVec2::new(centre.x.max(half.x), centre.y.clamp(height, 8.0 - height));
            assert!(placement.centre.abs_diff_eq(expected, 1e-3), "{placement:?} for {centre}");
        }
    }

    #[test]
    fn no_place_that_holds_the_rectangle_is_nearer_than_the_one_found() {
        for seed in 0..60 {
            let mut random = fastrand::Rng::with_seed(seed);
            let spoke = |n: u8| DVec2::from_angle(f64::from(n) * 0.78) * (3.0 + 7.0 * random.f64());
            let corners: Vec<DVec2> = (0..8).map(spoke).collect();
            let mut within = |size: f64| DVec2::new(random.f64(), random.f64()) * size;
            let point = within(24.0) - 12.0;
            let half = within(if seed % 3 == 0 { 0.0 } else { 1.8 });
            let found = nearest_fit(&corners, point, half, f64::INFINITY).unwrap();
            assert!(contains(&corners, found, half), "seed {seed}");
            for other in (0..500).map(|_| within(20.0) - 10.0).filter(|it| contains(&corners, *it, half)) {
                assert!(found.distance(point) <= other.distance(point) + 1e-6, "seed {seed}");
            }
        }
    }
}
