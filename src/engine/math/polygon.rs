//! The nearest place at which a point, or an upright rectangle round it, lies within a polygon.

use std::ops::Range;

use glam::DVec2;

/// Metres by which a place may be outside, and still count as inside.
const SLACK: f64 = 1e-7;

/// Metres by which a point is taken inside, so that the lines through it cross the polygon and do not only touch it.
const INSET: f64 = 1e-4;
/// The furthest that a rectangle is moved to fit, in half diagonals. That takes it out of any corner of 90 degrees.
const REACH: f64 = 1.5;

/// A rectangle that grows is pushed by the polygon at most this many times as far as its corners move.
pub const PUSH_PER_GROWTH: f64 = 3.0;

/// An upright rectangle.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Rectangle {
    pub centre: DVec2,
    /// Half its width and height.
    pub half: DVec2,
}

/// Where a rectangle is put.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Room {
    pub centre: DVec2,
    /// Whether all of it lies within the polygon.
    pub fits: bool,
}

type Edge = [DVec2; 2];

fn edges(corners: &[DVec2]) -> impl Iterator<Item = Edge> + Clone {
    corners.iter().zip(corners.iter().cycle().skip(1)).map(|(a, b)| [*a, *b])
}

fn nearest_on([a, b]: Edge, point: DVec2) -> DVec2 {
    a.lerp(b, ((point - a).dot(b - a) / a.distance_squared(b).max(1e-30)).clamp(0.0, 1.0))
}

fn crossing([a, b]: Edge, [c, d]: Edge) -> Option<DVec2> {
    let across = (b - a).perp_dot(d - c);
    let shares = [(c - a).perp_dot(d - c) / across, (c - a).perp_dot(b - a) / across];
    shares.iter().all(|share| (-1e-9..=1.0 + 1e-9).contains(share)).then(|| a.lerp(b, shares[0]))
}

/// Whether the rectangle with these half sides lies within the polygon.
pub fn holds(corners: &[DVec2], centre: DVec2, half: DVec2) -> bool {
    let is_left_of = |[a, b]: &Edge| {
        (a.y > centre.y) != (b.y > centre.y) && centre.x < a.x + (centre.y - a.y) / (b.y - a.y) * (b.x - a.x)
    };
    let cuts = |[a, b]: Edge| {
        let inner = half - SLACK;
        let normal = (b - a).perp();
        let overlaps = (a.min(b) - centre).cmplt(inner).all() && (centre - a.max(b)).cmplt(inner).all();
        overlaps && normal.dot(centre - a).abs() < normal.abs().dot(inner)
    };
    let is_on = |edge: Edge| half == DVec2::ZERO && nearest_on(edge, centre).distance(centre) < SLACK;
    (edges(corners).filter(is_left_of).count() % 2 == 1 || edges(corners).any(is_on)) && !edges(corners).any(cuts)
}

/// None if the rectangle fits nowhere within `reach` of the point.
fn nearest_within(corners: &[DVec2], point: DVec2, half: DVec2, reach: f64) -> Option<DVec2> {
    if holds(corners, point, half) {
        return Some(point);
    }
    let by_distance = |a: &DVec2, b: &DVec2| a.distance_squared(point).total_cmp(&b.distance_squared(point));
    let is_in_reach = |place: &DVec2| place.distance(point) <= reach;
    if half == DVec2::ZERO {
        return edges(corners).map(|edge| nearest_on(edge, point)).min_by(by_distance).filter(is_in_reach);
    }
    // The rectangle touches the polygon while its centre is on one of these: a corner slides along an edge, or a side
    // slides over a corner.
    let own = [half, half * DVec2::new(-1.0, 1.0), -half, half * DVec2::new(1.0, -1.0)];
    let along = edges(corners).flat_map(|[a, b]| own.map(|corner| [a + corner, b + corner]));
    let over = corners.iter().flat_map(|at| edges(&own).map(move |[a, b]| [*at + a, *at + b]));
    let mut tracks: Vec<(DVec2, Edge)> = along.chain(over).map(|edge| (nearest_on(edge, point), edge)).collect();
    tracks.retain(|(near, _)| is_in_reach(near));
    tracks.sort_by(|a, b| by_distance(&a.0, &b.0));
    let mut best: Option<DVec2> = None;
    for (index, (near, track)) in tracks.iter().enumerate() {
        if best.is_some_and(|best| by_distance(&best, near).is_le()) {
            break;
        }
        for place in tracks[..index].iter().filter_map(|other| crossing(*track, other.1)).chain([*near]) {
            let is_nearer = best.map_or(is_in_reach(&place), |best| by_distance(&place, &best).is_lt());
            if is_nearer && holds(corners, place, half) {
                best = Some(place);
            }
        }
    }
    best
}

/// The polygon's nearest edges on each side of a point within it, along an axis.
fn chord(corners: &[DVec2], point: DVec2, axis: usize) -> Range<f64> {
    let across = 1 - axis;
    let mut chord = f64::MIN..f64::MAX;
    for [a, b] in edges(corners).filter(|[a, b]| (a[across] > point[across]) != (b[across] > point[across])) {
        let met = a[axis] + (point[across] - a[across]) / (b[across] - a[across]) * (b[axis] - a[axis]);
        if met <= point[axis] {
            chord.start = chord.start.max(met);
        } else {
            chord.end = chord.end.min(met);
        }
    }
    chord
}

/// The nearest centre for a length that must lie within a range, or the range's middle if it is too short.
fn centre_within(range: &Range<f64>, wanted: f64, half: f64) -> f64 {
    let least = range.start + half;
    let most = range.end - half;
    if least < most { wanted.clamp(least, most) } else { least.midpoint(most) }
}

/// Where the polygon has room for a rectangle, as near as can be to where it is `wanted`.
///
/// If the part that it is wanted in is too narrow, it goes to the middle of that part, and not to some wider one.
pub fn room_for(corners: &[DVec2], wanted: Rectangle) -> Room {
    let nearest = |half: DVec2, reach: f64| nearest_within(corners, wanted.centre, half, reach);
    let inside = nearest(wanted.half.min(DVec2::splat(INSET)), f64::INFINITY).unwrap_or(wanted.centre);
    if wanted.half == DVec2::ZERO {
        return Room { centre: inside, fits: true };
    }
    let height = chord(corners, inside, 1);
    let y = centre_within(&height, inside.y, wanted.half.y);
    // By a sloping floor the line through the point itself is short, and under a shaft the line through the centre is.
    let [own, central] = [inside, inside.with_y(y)].map(|point| chord(corners, point, 0));
    let width = own.start.min(central.start)..own.end.max(central.end);
    let between_walls = DVec2::new(centre_within(&width, inside.x, wanted.half.x), y);

    let room = DVec2::new(width.end - width.start, height.end - height.start);
    let is_narrow = room.cmplt(2.0 * wanted.half - SLACK).any();
    let reach = wanted.centre.distance(inside) + REACH * wanted.half.length();
    match (!is_narrow).then(|| nearest(wanted.half, reach)).flatten() {
        Some(centre) => Room { centre, fits: true },
        None => Room { centre: between_walls, fits: false },
    }
}

/// Where a rectangle may go that has been shaken a little from where it had `settled`.
///
/// It is held in by no more than it has moved and grown, so shake never throws it into another part of the polygon.
pub fn held_in(corners: &[DVec2], settled: Rectangle, shaken: Rectangle) -> DVec2 {
    let reach = shaken.centre.distance(settled.centre) + PUSH_PER_GROWTH * shaken.half.distance(settled.half) + SLACK;
    nearest_within(corners, shaken.centre, shaken.half, reach).unwrap_or_else(|| {
        let allowed = [0, 1].map(|axis| {
            let chord = chord(corners, settled.centre, axis);
            let within = |rectangle: Rectangle| centre_within(&chord, rectangle.centre[axis], rectangle.half[axis]);
            within(shaken) - within(settled)
        });
        settled.centre + DVec2::from_array(allowed)
    })
}

/// Where the rectangle should make for on its way between two places within the polygon: the second, or a corner.
pub fn next_turn(corners: &[DVec2], half: DVec2, [from, to]: [DVec2; 2]) -> Option<DVec2> {
    let is_open = |goal: &DVec2| {
        let steps = (from.distance(*goal) * 8.0).ceil().min(32.0);
        (1..=steps as u8).all(|step| holds(corners, from.lerp(*goal, f64::from(step) / steps), half))
    };
    Some(to).filter(is_open).or_else(|| {
        let own = [half, half * DVec2::new(-1.0, 1.0), -half, half * DVec2::new(1.0, -1.0)];
        let all = corners.iter().flat_map(|corner| own.map(|it| *corner + it));
        let mut turns: Vec<DVec2> = all.filter(|it| it.distance(to) < from.distance(to) - SLACK).collect();
        let length = |turn: &DVec2| from.distance(*turn) + turn.distance(to);
        turns.sort_by(|a, b| length(a).total_cmp(&length(b)));
        turns.into_iter().find(is_open)
    })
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
            let room = room_for(&corners, Rectangle { centre, half });
            let height = half.y.min(4.0);
            assert_eq!(room.fits, half.y <= 4.0);
            let expected = DVec2::new(centre.x.max(half.x), centre.y.clamp(height, 8.0 - height));
            assert!(room.centre.abs_diff_eq(expected, 1e-3), "{room:?} for {centre}");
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
            let found = nearest_within(&corners, point, half, f64::INFINITY).unwrap();
            assert!(holds(&corners, found, half), "seed {seed}");
            for other in (0..500).map(|_| within(20.0) - 10.0).filter(|it| holds(&corners, *it, half)) {
                assert!(found.distance(point) <= other.distance(point) + 1e-6, "seed {seed}");
            }
        }
    }
}
