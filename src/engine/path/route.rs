//! The search for a route round solids, for blends and for walks, and the travel along such a route.
//!
//! It knows the solids only by asking whether a straight move is clear, so a game's physics serves as well.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use glam::{DVec3, Vec3Swizzles};

/// The moves that one grid may try. This bounds the cost of a search for a route that does not exist.
const MAX_TRIES: usize = 3000;
/// A search that runs out of tries starts again with cells this many times as large.
const COARSE_FACTOR: f64 = 4.0;
/// The most cells that lie between the two ends.
const MAX_CELLS_APART: f64 = 100.0;
/// The weight of the distance that is left. Over 1, the search tries far fewer moves, for a route that may be a little
/// longer.
const HEURISTIC_WEIGHT: f64 = 1.4;
/// Within this many cells of the goal, each place is tested for a straight way there.
const FINISH_RANGE_CELLS: f64 = 4.0;
/// Estimates are rounded to integers, at this many for each cell, so that they can be ordered.
const ESTIMATE_STEPS_PER_CELL: f64 = 1000.0;
const NEIGHBOURS: [Cell; 8] = [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [-1, -1], [1, -1]];

/// Counted along X and Z from the route's start.
type Cell = [i32; 2];

/// A camera or an actor that looks for a route.
pub trait Mover {
    /// Where a straight move to the x and z of `to` ends, or None if something stops it. The mover chooses the y.
    fn travel(&self, from: DVec3, to: DVec3) -> Option<DVec3>;

    /// Whether it can go straight from there to its goal.
    fn can_finish(&self, from: DVec3) -> bool;
}

pub struct Route {
    /// The start and each turn. The goal is not among them.
    pub points: Vec<DVec3>,
    /// Whether the goal can be reached from the last point. If not, that point is the nearest to the goal that was
    /// found.
    pub reaches_goal: bool,
}

/// Looks for a route on a level grid whose cells are about `cell_size` metres wide.
pub fn search(from: DVec3, to: DVec3, cell_size: f64, mover: &dyn Mover) -> Route {
    let cell_size = cell_size.max(from.xz().distance(to.xz()) / MAX_CELLS_APART);
    let fine = Grid { from, to, cell_size, mover }.search();
    if fine.has_run_out {
        let coarse = Grid { from, to, cell_size: cell_size * COARSE_FACTOR, mover }.search();
        if coarse.route.reaches_goal {
            return coarse.route;
        }
    }
    fine.route
}

struct Grid<'a> {
    from: DVec3,
    to: DVec3,
    cell_size: f64,
    mover: &'a dyn Mover,
}

struct GridResult {
    route: Route,
    /// Whether the search stopped for want of tries.
    has_run_out: bool,
}

/// A place that the search has reached.
struct Visit {
    point: DVec3,
    /// The index of the visit that it came from. None for the start.
    previous: Option<usize>,
    /// The level distance travelled from the start.
    length: f64,
}

/// A move that has yet to be tried. The order of the fields is the order in which moves are compared.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Move {
    /// Of the length of the whole route, if it takes this move.
    estimate: u64,
    cell: Cell,
    from_visit: Option<usize>,
}

impl Grid<'_> {
    fn centre_of(&self, cell: Cell) -> DVec3 {
        self.from + DVec3::new(cell[0].into(), 0.0, cell[1].into()) * self.cell_size
    }

    fn distance_left(&self, point: DVec3) -> f64 {
        point.xz().distance(self.to.xz())
    }

    /// A*, which asks the mover about a move only when that move is the best one left.
    fn search(&self) -> GridResult {
        let mut visits: Vec<Visit> = Vec::new();
        let mut visited_cells = BTreeSet::new();
        let mut moves = BinaryHeap::from([Reverse(Move { estimate: 0, cell: [0, 0], from_visit: None })]);
        let mut tries = 0;
        let mut reaches_goal = false;
        while tries < MAX_TRIES && !reaches_goal {
            let Some(Reverse(next)) = moves.pop() else { break };
            if visited_cells.contains(&next.cell) {
                continue;
            }
            tries += 1;
            let Some(visit) = self.try_move(&next, &visits) else { continue };
            visited_cells.insert(next.cell);
            for step in NEIGHBOURS {
                let cell = [next.cell[0] + step[0], next.cell[1] + step[1]];
                let estimate = self.estimate(&visit, next.cell, cell);
                moves.push(Reverse(Move { estimate, cell, from_visit: Some(visits.len()) }));
            }
            let is_near_goal = self.distance_left(visit.point) < FINISH_RANGE_CELLS * self.cell_size;
            reaches_goal = is_near_goal && self.mover.can_finish(visit.point);
            visits.push(visit);
        }

        let last = if reaches_goal { visits.len() - 1 } else { self.nearest_to_goal(&visits) };
        let backward = std::iter::successors(Some(last), |index| visits[*index].previous);
        let mut points: Vec<DVec3> = backward.map(|index| visits[index].point).collect();
        points.reverse();
        let mut turns = self.needed_turns(&points, reaches_goal);
        self.tighten(&mut turns, reaches_goal);
        GridResult { route: Route { points: turns, reaches_goal }, has_run_out: tries >= MAX_TRIES && !reaches_goal }
    }

    /// None if something stops the move.
    fn try_move(&self, next: &Move, visits: &[Visit]) -> Option<Visit> {
        let Some(index) = next.from_visit else { return Some(Visit { point: self.from, previous: None, length: 0.0 }) };
        let previous = &visits[index];
        let point = self.mover.travel(previous.point, self.centre_of(next.cell))?;
        Some(Visit { point, previous: Some(index), length: previous.length + previous.point.xz().distance(point.xz()) })
    }

    /// For a move from a visit, which is in `cell`, to a neighbouring cell.
    fn estimate(&self, visit: &Visit, cell: Cell, neighbour: Cell) -> u64 {
        let next = self.centre_of(neighbour);
        let metres = visit.length + self.centre_of(cell).distance(next) + HEURISTIC_WEIGHT * self.distance_left(next);
        (ESTIMATE_STEPS_PER_CELL * metres / self.cell_size) as u64
    }

    fn nearest_to_goal(&self, visits: &[Visit]) -> usize {
        let distance_left = |index: &usize| self.distance_left(visits[*index].point);
        (0..visits.len()).min_by(|a, b| distance_left(a).total_cmp(&distance_left(b))).unwrap_or(0)
    }

    /// Leaves out each point that the mover can go straight past.
    fn needed_turns(&self, points: &[DVec3], reaches_goal: bool) -> Vec<DVec3> {
        let mut turns = vec![points[0]];
        let mut last_turn = 0;
        while last_turn + 1 < points.len() && !(reaches_goal && self.mover.can_finish(points[last_turn])) {
            // A binary search for the furthest point that can be reached in a straight line.
            let is_reachable = |point: &DVec3| self.mover.travel(points[last_turn], *point).is_some();
            let mut furthest = last_turn + 1;
            let mut stride = (points.len() - last_turn).next_power_of_two();
            while stride > 0 {
                if points.get(furthest + stride).is_some_and(is_reachable) {
                    furthest += stride;
                }
                stride /= 2;
            }
            last_turn = furthest;
            turns.push(points[last_turn]);
        }
        turns
    }

    /// Each leg is as long as it can be, and so overshoots the corner that it goes round. This draws each turn back.
    fn tighten(&self, turns: &mut [DVec3], reaches_goal: bool) {
        for index in 1..turns.len() {
            let previous = turns[index - 1];
            let next = turns.get(index + 1).copied();
            let can_go_on_from = |turn: DVec3| match next {
                Some(next) => self.mover.travel(turn, next).is_some(),
                None => reaches_goal && self.mover.can_finish(turn),
            };
            let mut step_back = previous.distance(turns[index]) / 2.0;
            while step_back > self.cell_size / 2.0 {
                if let Some(earlier) = self.mover.travel(previous, turns[index].move_towards(previous, step_back))
                    && can_go_on_from(earlier)
                {
                    turns[index] = earlier;
                }
                step_back /= 2.0;
            }
        }
    }
}

pub fn length(points: &[DVec3]) -> f64 {
    points.windows(2).map(|leg| leg[0].distance(leg[1])).sum()
}

#[derive(Clone, Copy)]
struct Leg {
    direction: DVec3,
    length: f64,
}

/// The point at a share of a route's length. Each turn is rounded, and cuts its corner by at most a third of `margin`.
pub fn along(points: &[DVec3], margin: f64, share: f64) -> DVec3 {
    let distance = share * length(points);
    let mut position = points[0];
    let mut leg_start = 0.0;
    let mut last_leg: Option<Leg> = None;
    for ends in points.windows(2) {
        let leg = Leg { direction: (ends[1] - ends[0]).normalize_or_zero(), length: ends[0].distance(ends[1]) };
        let past_turn = distance - leg_start;
        position += leg.direction * past_turn.clamp(0.0, leg.length);
        if let Some(last_leg) = last_leg {
            position += corner_rounding(last_leg, leg, past_turn, margin);
        }
        leg_start += leg.length;
        last_leg = Some(leg);
    }
    position
}

/// The offset that turns the corner between two legs into a parabola, at `past_turn` metres after that corner.
fn corner_rounding(before: Leg, after: Leg, past_turn: f64, margin: f64) -> DVec3 {
    let bend = after.direction - before.direction;
    // The parabola begins this far before the corner, and passes it at a distance of |bend| × reach / 4.
    let reach_for_margin = 4.0 / 3.0 * margin / bend.length().max(1e-9);
    let reach = reach_for_margin.min(after.length.min(before.length) / 2.0).max(1e-9);
    bend * (reach - past_turn.abs()).max(0.0).powi(2) / (4.0 * reach)
}
