//! The nearest place at which a point, or an upright rectangle round it, lies within a polygon.

use glam::DVec2;

/// Metres by which a place may be outside, and still count as inside.
const SLACK: f64 = 1e-7;

/// A rectangle that is grown may move this many times as far as its corners move from its centre. That takes it out of a
/// corner of 60 degrees, but not along a corridor to some wider part.
const SHIFT_PER_GROWTH: f64 = 2.5;
/// It is grown in this many steps, and a step that fails is halved this many times.
const GROWTH_STEPS: f64 = 8.0;
const HALVINGS: u32 = 18;

/// An upright rectangle.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Rectangle {
    pub centre: DVec2,
    /// Half its width and height.
    pub half: DVec2,
}

impl Rectangle {
    fn contains(&self, point: DVec2) -> bool {
        (point - self.centre).abs().cmple(self.half + SLACK).all()
    }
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
        let (inner, normal) = (half - SLACK, (b - a).perp());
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

/// Grows a rectangle that lies within the polygon toward these half sides, for as long as its part of the polygon has room.
fn grown(corners: &[DVec2], mut rectangle: Rectangle, goal: DVec2) -> Rectangle {
    let mut step = (goal - rectangle.half) / GROWTH_STEPS;
    let mut halvings = 0;
    while halvings < HALVINGS && step.length() > SLACK && rectangle.half.cmplt(goal).any() {
        let half = (rectangle.half + step).min(goal);
        match nearest_within(corners, rectangle.centre, half, SHIFT_PER_GROWTH * step.length() + 2.0 * SLACK) {
            Some(centre) => rectangle = Rectangle { centre, half },
            None => halvings += 1,
        }
        if halvings > 0 {
            step /= 2.0;
        }
    }
    rectangle
}

/// Where the polygon has room for a rectangle, as near as can be to where it is `wanted`.
///
/// If the part that it is wanted in is too narrow, the result is as much of the rectangle as fits there. Where parts of
/// different shapes meet, it keeps the shape of `last_half`, an earlier result's half sides, for as long as that fits.
pub fn room_for(corners: &[DVec2], wanted: Rectangle, last_half: DVec2) -> Rectangle {
    let anchor = nearest_within(corners, wanted.centre, DVec2::ZERO, f64::INFINITY).unwrap_or(wanted.centre);
    let point = Rectangle { centre: anchor, half: DVec2::ZERO };
    if wanted.half == DVec2::ZERO {
        return point;
    }
    let nearest = |half: DVec2, reach: f64| {
        nearest_within(corners, wanted.centre, half, reach).map(|centre| Rectangle { centre, half })
    };
    let round_anchor = |half: DVec2| {
        nearest(half, wanted.centre.distance(anchor) + half.length() + SLACK).filter(|found| found.contains(anchor))
    };
    if let Some(whole) = round_anchor(wanted.half) {
        return whole;
    }
    let mut room = round_anchor(last_half.min(wanted.half)).unwrap_or(point);
    room = grown(corners, room, wanted.half);
    room = grown(corners, room, room.half.with_x(wanted.half.x));
    room = grown(corners, room, room.half.with_y(wanted.half.y));
    nearest(room.half, room.centre.distance(wanted.centre) + SLACK).unwrap_or(room)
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
            let room = room_for(&corners, Rectangle { centre, half }, DVec2::ZERO);
            let height = half.y.min(4.0);
            assert!(room.half.abs_diff_eq(half.with_y(height), 1e-3), "{room:?} for {half}");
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
            let (point, half) = (within(24.0) - 12.0, within(if seed % 3 == 0 { 0.0 } else { 1.8 }));
            let found = nearest_within(&corners, point, half, f64::INFINITY).unwrap();
            assert!(holds(&corners, found, half), "seed {seed}");
            for other in (0..500).map(|_| within(20.0) - 10.0).filter(|it| holds(&corners, *it, half)) {
                assert!(found.distance(point) <= other.distance(point) + 1e-6, "seed {seed}");
            }
        }
    }
}
