//! The route of a blend that goes round solids.

use glam::DVec3;

use crate::engine::lens::CameraState;
use crate::engine::math::{lerp, rotation};
use crate::engine::path::route::{self, Mover};

/// The direct route is checked in this many straight pieces.
const PIECES: usize = 8;
/// Metres that a detour keeps from solids. The first that it can keep is taken.
const MARGINS: [f64; 3] = [WIDE_MARGIN, 0.5, TIGHT_MARGIN];
const WIDE_MARGIN: f64 = 0.8;
const TIGHT_MARGIN: f64 = 0.25;
/// Past this weight a blend is too near its end to go round.
const LATEST_WEIGHT: f64 = 0.9;
/// Metres to the side and upward at which a turning point is tried.
const SIDESTEPS: [f64; 10] = [1.0, 1.6, 2.4, 3.2, 4.0, 5.0, 6.0, 7.5, 9.5, 12.0];
/// Shares of the way from a camera to its subject at which a turning point is tried.
const TOWARD_SUBJECT: [f64; 3] = [0.4, 0.7, 0.85];
/// Metres that a turning point keeps from a subject.
const SUBJECT_CLEARANCE: f64 = 0.5;
/// How many routes with two turns are tried, for each margin.
const MAX_PAIRS: usize = 40;
/// Metres between the points of the grid on which a route with more turns is searched for.
const GRID_SPACING: f64 = 0.3;

/// Takes a start, an end and a radius, and gives the point at which such a sphere first hits a solid.
pub type FirstHit<'a> = &'a dyn Fn(DVec3, DVec3, f64) -> Option<DVec3>;

/// The way that a blend would go with no detour.
pub struct DirectRoute<'a> {
    /// Takes a weight.
    pub position_at: &'a dyn Fn(f64) -> DVec3,
    /// What the camera at each end looks at.
    pub subjects: [Option<DVec3>; 2],
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Detour {
    /// Where it left the direct route, and its turning points from there. Empty while it has not left.
    points: Vec<DVec3>,
    /// The blend's weight when it left.
    start_weight: f64,
    margin: f64,
    last: Option<Progress>,
    /// How many ticks it has checked its route in.
    checks: usize,
    /// Whether a search has found no route. There is no second search.
    has_given_up: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct Progress {
    position: DVec3,
    weight: f64,
}

impl Detour {
    /// Moves `state` off the direct route, if a solid stands on that.
    pub fn steer(&mut self, state: &mut CameraState, weight: f64, direct: &DirectRoute, first_hit: FirstHit) {
        let weight = weight.clamp(0.0, 1.0);
        let end = (direct.position_at)(1.0);
        let last = self.last.unwrap_or_else(|| Progress { position: (direct.position_at)(0.0), weight: 0.0 });
        let may_go_round = !self.has_given_up && last.weight < LATEST_WEIGHT;
        if may_go_round && self.is_blocked(last.weight, end, direct, first_hit) {
            self.search(last, &Trip { from: last.position, to: end, subjects: direct.subjects, first_hit });
        }
        self.checks += 1;
        if !self.points.is_empty() {
            let points = [&self.points[..], &[end]].concat();
            let share = ((weight - self.start_weight) / (1.0 - self.start_weight)).max(0.0);
            let position = route::along(&points, self.margin, share);
            if let Some(subject) = state.subject {
                let turn = rotation::pan_and_tilt_between(
                    state.position - subject,
                    position - subject,
                    state.rotation * DVec3::X,
                );
                state.rotation = (turn * state.rotation).normalize();
            }
            state.position = position;
        }
        self.last = Some(Progress { position: state.position, weight });
    }

    /// Whether a solid stands on the rest of the route, from a weight on.
    fn is_blocked(&self, weight: f64, end: DVec3, direct: &DirectRoute, first_hit: FirstHit) -> bool {
        let radius = TIGHT_MARGIN / 2.0;
        if let Some(last_turn) = self.points.last() {
            return first_hit(*last_turn, end, radius).is_some();
        }
        // The ends may move, so after one check of the whole route, each tick checks one piece again.
        let next_piece = self.checks % PIECES;
        let mut pieces = if self.checks == 0 { 0..PIECES } else { next_piece..next_piece + 1 };
        let start_of = |piece: usize| (direct.position_at)(weight + (1.0 - weight) * piece as f64 / PIECES as f64);
        pieces.any(|piece| first_hit(start_of(piece), start_of(piece + 1), radius).is_some())
    }

    fn search(&mut self, last: Progress, trip: &Trip) {
        let simple = MARGINS.into_iter().find_map(|margin| Some((margin, trip.with_few_turns(margin)?)));
        match simple.or_else(|| Some((TIGHT_MARGIN, trip.with_many_turns()?))) {
            Some((margin, points)) => {
                self.points = points;
                self.start_weight = last.weight;
                self.margin = margin;
            }
            None => self.has_given_up = true,
        }
    }
}

/// Two places to find a route between. A route is given as its start and its turning points.
struct Trip<'a> {
    from: DVec3,
    to: DVec3,
    /// What the camera at each end looks at.
    subjects: [Option<DVec3>; 2],
    first_hit: FirstHit<'a>,
}

impl Trip<'_> {
    /// The places that are worth turning at, shortest route first.
    fn turning_points(&self) -> Vec<DVec3> {
        let Trip { from, to, subjects, first_hit } = *self;
        let near_face = first_hit(from, to, 0.0).unwrap_or(from.midpoint(to));
        let far_face = first_hit(to, from, 0.0).unwrap_or(to.midpoint(from));
        let ahead = (to - from).normalize_or_zero();
        let right = (to - from).cross(DVec3::Y).normalize_or(DVec3::X);
        let up = right.cross(to - from).normalize_or(DVec3::Y);

        let mut points = Vec::new();
        // A step short of what is in the way, and a step past it.
        for centre in [near_face - ahead * WIDE_MARGIN, far_face + ahead * WIDE_MARGIN] {
            for metres in SIDESTEPS {
                points.extend([right, -right, up].map(|direction| centre + direction * metres));
            }
        }
        // A camera sees its subject, so the way toward that is open, and often leads through the door.
        for (camera, subject) in [from, to].into_iter().zip(subjects) {
            if let Some(subject) = subject {
                points.extend(TOWARD_SUBJECT.map(|share| camera.lerp(subject.with_y(camera.y), share)));
            }
        }
        points.retain(|point| subjects.iter().flatten().all(|subject| subject.distance(*point) > SUBJECT_CLEARANCE));
        let length = |point: &DVec3| point.distance(from) + point.distance(to);
        points.sort_by(|a, b| length(a).total_cmp(&length(b)));
        points
    }

    /// The shortest clear route with one turn, or else with two.
    fn with_few_turns(&self, margin: f64) -> Option<Vec<DVec3>> {
        let Trip { from, to, first_hit, .. } = *self;
        // An end may itself be nearer to a wall than the margin. From there a sphere hits only if it moves nearer.
        let is_clear = |from: DVec3, to: DVec3| first_hit(from, to, margin).is_none();
        let mut clear_from_start = Vec::new();
        let mut clear_from_end = Vec::new();
        for point in self.turning_points() {
            match (is_clear(from, point), is_clear(to, point)) {
                (true, true) => return Some(vec![from, point]),
                (true, false) => clear_from_start.push(point),
                (false, true) => clear_from_end.push(point),
                (false, false) => {}
            }
        }

        let mut pairs = Vec::new();
        for first in clear_from_start {
            pairs.extend(clear_from_end.iter().map(|second| [first, *second]));
        }
        let length =
            |[first, second]: &[DVec3; 2]| from.distance(*first) + first.distance(*second) + second.distance(to);
        // Those that go straight through a door come first.
        let ahead = (to - from).normalize_or_zero();
        let is_askew = |[first, second]: &[DVec3; 2]| (*second - *first).reject_from(ahead).length() > 0.01;
        pairs.sort_by(|a, b| is_askew(a).cmp(&is_askew(b)).then(length(a).total_cmp(&length(b))));
        let [first, second] = pairs.into_iter().take(MAX_PAIRS).find(|[first, second]| is_clear(*first, *second))?;
        Some(vec![from, first, second])
    }

    /// A route through rooms and corridors. Cameras that hang above the doors come down to the height of a subject.
    fn with_many_turns(&self) -> Option<Vec<DVec3>> {
        let fly_at = |height: Option<f64>| {
            let found = route::search(self.from, self.to, GRID_SPACING, &Flight { trip: self, height });
            found.reaches_goal.then_some(found.points)
        };
        fly_at(None).or_else(|| {
            let above_subjects = self.subjects.into_iter().flatten().map(|subject| subject.y + 2.0 * TIGHT_MARGIN);
            let lowest = above_subjects.reduce(f64::min)?;
            let is_lower = lowest < self.from.y.max(self.to.y) - TIGHT_MARGIN;
            if is_lower { fly_at(Some(lowest)) } else { None }
        })
    }
}

/// A camera that searches for its route at about one height.
struct Flight<'a> {
    trip: &'a Trip<'a>,
    /// None to go evenly from the height of one end to that of the other.
    height: Option<f64>,
}

impl Mover for Flight<'_> {
    fn travel(&self, from: DVec3, to: DVec3) -> Option<DVec3> {
        let gone = (to - self.trip.from).with_y(0.0).length();
        let left = (to - self.trip.to).with_y(0.0).length();
        let even_height = lerp(self.trip.from.y, self.trip.to.y, gone / (gone + left).max(1e-9));
        let to = to.with_y(self.height.unwrap_or(even_height));
        (self.trip.first_hit)(from, to, TIGHT_MARGIN).is_none().then_some(to)
    }

    fn can_finish(&self, from: DVec3) -> bool {
        (self.trip.first_hit)(self.trip.to, from, TIGHT_MARGIN).is_none()
    }
}
