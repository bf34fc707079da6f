//! The search for a way round solids, for blends and for walks, and the travel along such a way.
//!
//! It knows the solids only by asking whether a straight move is clear, so a game's physics serves as well.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use glam::{DVec3, Vec3Swizzles};

/// The moves that one grid may try. This bounds the cost of a search for a way that does not exist.
const TRIES: usize = 3000;
/// A search that runs out of tries starts again with cells this many times as large.
const COARSER: f64 = 4.0;
/// The most cells that lie between the two ends.
const CELLS: f64 = 100.0;
/// How strongly the search makes for its goal. Over 1 it tries far fewer moves, for a way that may be a little longer.
const GREED: f64 = 1.4;
const NEIGHBOURS: [[i32; 2]; 8] = [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [-1, -1], [1, -1]];

/// A camera or an actor that looks for a way.
pub trait Mover {
    /// Where a straight move to the x and z of `to` ends, or None if something stops it. The mover chooses the y.
    fn travel(&self, from: DVec3, to: DVec3) -> Option<DVec3>;

    /// Whether it can go straight from there to its goal.
    fn can_finish(&self, from: DVec3) -> bool;
}

/// A way as its start and its turns.
pub struct Found {
    pub points: Vec<DVec3>,
    /// If not, the way leads to the nearest place to the goal that was reached.
    pub is_whole: bool,
}

/// A place that the search has reached, and the index of the one that it came from.
struct Visit {
    point: DVec3,
    before: usize,
    length: f64,
}

/// Looks for a way on a level grid whose cells are about `cell` metres wide.
pub fn search(from: DVec3, to: DVec3, cell: f64, mover: &dyn Mover) -> Found {
    let fine = cell.max(from.xz().distance(to.xz()) / CELLS);
    let (found, has_run_out) = search_grid(from, to, fine, mover);
    if !has_run_out {
        return found;
    }
    let (coarse, _) = search_grid(from, to, fine * COARSER, mover);
    if coarse.is_whole { coarse } else { found }
}

/// A*, which tries a move only when that move is the best one left. Also returns whether it ran out of tries.
fn search_grid(from: DVec3, to: DVec3, cell: f64, mover: &dyn Mover) -> (Found, bool) {
    let place = |[x, z]: [i32; 2]| from + DVec3::new(x.into(), 0.0, z.into()) * cell;
    let left = |point: DVec3| point.xz().distance(to.xz());
    let mut visits: Vec<Visit> = Vec::new();
    let mut visited = BTreeSet::new();
    // Each holds its estimate of the whole way in thousandths of a cell, its cell, and the visit that it leads from.
    let mut moves = BinaryHeap::from([Reverse((0, [0, 0], 0))]);
    let mut tries = 0;
    let mut is_whole = false;
    while let Some(Reverse((_, spot, before))) = moves.pop().filter(|_| tries < TRIES && !is_whole) {
        if visited.contains(&spot) {
            continue;
        }
        tries += 1;
        let visit = match visits.get(before) {
            None => Visit { point: from, before, length: 0.0 },
            Some(last) => {
                let Some(point) = mover.travel(last.point, place(spot)) else { continue };
                Visit { point, before, length: last.length + last.point.xz().distance(point.xz()) }
            }
        };
        visited.insert(spot);
        for [x, z] in NEIGHBOURS {
            let next = [spot[0] + x, spot[1] + z];
            let estimate = visit.length + place(spot).distance(place(next)) + GREED * left(place(next));
            moves.push(Reverse(((1000.0 * estimate / cell) as u64, next, visits.len())));
        }
        is_whole = left(visit.point) < 4.0 * cell && mover.can_finish(visit.point);
        visits.push(visit);
    }
    let nearest = (0..visits.len()).min_by(|a, b| left(visits[*a].point).total_cmp(&left(visits[*b].point)));
    let last = if is_whole { visits.len().checked_sub(1) } else { nearest };
    let indices = std::iter::successors(last, |index| (*index > 0).then(|| visits[*index].before));
    let mut points: Vec<DVec3> = indices.map(|index| visits[index].point).collect();
    points.reverse();
    (Found { points: straightened(points, is_whole, cell, mover), is_whole }, tries >= TRIES && !is_whole)
}

/// The same way with only the turns that it needs, each drawn in toward the corner that it goes round.
fn straightened(points: Vec<DVec3>, is_whole: bool, cell: f64, mover: &dyn Mover) -> Vec<DVec3> {
    let mut turns = vec![points[0]];
    let mut at = 0;
    while at + 1 < points.len() && !(is_whole && mover.can_finish(points[at])) {
        let mut reached = at + 1;
        let mut stride = (points.len() - at).next_power_of_two();
        while stride > 0 {
            if points.get(reached + stride).is_some_and(|next| mover.travel(points[at], *next).is_some()) {
                reached += stride;
            }
            stride /= 2;
        }
        at = reached;
        turns.push(points[at]);
    }
    // Each leg is as long as it can be, and so overshoots its corner.
    for index in 1..turns.len() {
        let before = turns[index - 1];
        let next = turns.get(index + 1).copied();
        let leads_on = |turn: &DVec3| match next {
            Some(next) => mover.travel(*turn, next).is_some(),
            None => is_whole && mover.can_finish(*turn),
        };
        let mut back = before.distance(turns[index]) / 2.0;
        while back > cell / 2.0 {
            let earlier = mover.travel(before, turns[index].move_towards(before, back));
            turns[index] = earlier.filter(leads_on).unwrap_or(turns[index]);
            back /= 2.0;
        }
    }
    turns
}

pub fn length(points: &[DVec3]) -> f64 {
    points.windows(2).map(|leg| leg[0].distance(leg[1])).sum()
}

/// The point at a share of a way's length. Its turns are rounded, by a third of the margin.
pub fn along(points: &[DVec3], margin: f64, share: f64) -> DVec3 {
    let gone = share * length(points);
    let mut start = 0.0;
    let mut at = points[0];
    let mut before: Option<(DVec3, f64)> = None;
    for leg in points.windows(2) {
        let way = (leg[1] - leg[0]).normalize_or_zero();
        let length = leg[0].distance(leg[1]);
        at += way * (gone - start).clamp(0.0, length);
        if let Some((last_way, last_length)) = before {
            let bend = way - last_way;
            let reach = (4.0 / 3.0 * margin / bend.length().max(1e-9)).min(length.min(last_length) / 2.0).max(1e-9);
            at += bend * (reach - (gone - start).abs()).max(0.0).powi(2) / (4.0 * reach);
        }
        start += length;
        before = Some((way, length));
    }
    at
}
