//! The way of a blend that goes round solids.

use glam::DVec3;

use crate::engine::lens::CameraState;
use crate::engine::math::{lerp, rotation};
use crate::engine::path::route::{self, Mover};

/// The pieces in which a blend's own way is looked at.
const PIECES: usize = 8;
/// Metres that a way keeps from solids: the first that it can.
const MARGINS: [f64; 3] = [0.8, 0.5, 0.25];
/// Metres to each side at which a way round is looked for.
const FARS: [f64; 10] = [1.0, 1.6, 2.4, 3.2, 4.0, 5.0, 6.0, 7.5, 9.5, 12.0];
/// How many ways with two turns are tried, for each margin.
const TRIES: usize = 40;
/// Metres between the places at which a way with more turns is looked for.
const CELL: f64 = 0.3;

/// Takes a start, an end and a radius, and gives the point at which that is first stopped.
pub type Stopped<'a> = &'a dyn Fn(DVec3, DVec3, f64) -> Option<DVec3>;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Detour {
    /// Where it left the blend's own way, and its turns from there. Empty while it has not.
    points: Vec<DVec3>,
    /// The blend's weight when it left.
    weight: f64,
    margin: f64,
    last: Option<(DVec3, f64)>,
    looks: usize,
    /// Whether a search has found no way. There is no second one.
    is_lost: bool,
}

impl Detour {
    /// Moves `state` off the way that `own` gives for each weight, if something stands on that.
    pub fn steer(&mut self, state: &mut CameraState, weight: f64, own: &dyn Fn(f64) -> CameraState, stopped: Stopped) {
        let weight = weight.clamp(0.0, 1.0);
        let end = own(1.0);
        let (here, since) = self.last.unwrap_or_else(|| (own(0.0).position, 0.0));
        let least = MARGINS[2] / 2.0;
        let is_blocked = !self.is_lost
            && match self.points.last() {
                Some(turn) => stopped(*turn, end.position, least).is_some(),
                // The ends may move, so after a look at the whole way, each tick looks at one piece again.
                None => {
                    let at = |piece: usize| own(since + (1.0 - since) * piece as f64 / PIECES as f64).position;
                    let pieces = if self.looks == 0 { 0..PIECES } else { self.looks % PIECES..self.looks % PIECES + 1 };
                    pieces.into_iter().any(|piece| stopped(at(piece), at(piece + 1), least).is_some())
                }
            };
        self.looks += 1;
        if is_blocked && since < 0.9 {
            let subjects = [own(0.0).subject, end.subject];
            let simple = |margin| Some((margin, few_turns(here, end.position, subjects, margin, stopped)?));
            let winding = || Some((MARGINS[2], many_turns(here, end.position, subjects, stopped)?));
            match MARGINS.into_iter().find_map(simple).or_else(winding) {
                Some((margin, points)) => (self.points, self.weight, self.margin) = (points, since, margin),
                None => self.is_lost = true,
            }
        }
        if !self.points.is_empty() {
            let points = [&self.points[..], &[end.position]].concat();
            let position = route::along(&points, self.margin, ((weight - self.weight) / (1.0 - self.weight)).max(0.0));
            if let Some(subject) = state.subject {
                let turn = rotation::swung(state.position - subject, position - subject, state.rotation * DVec3::X);
                state.rotation = (turn * state.rotation).normalize();
            }
            state.position = position;
        }
        self.last = Some((state.position, weight));
    }
}

/// The shortest clear way with one turn, or else two, as its start and its turns.
fn few_turns(
    from: DVec3,
    to: DVec3,
    subjects: [Option<DVec3>; 2],
    margin: f64,
    stopped: Stopped,
) -> Option<Vec<DVec3>> {
    // An end may itself be nearer to a wall than the margin. From there a sphere is stopped only if it moves nearer.
    let is_clear = |from: DVec3, to: DVec3| stopped(from, to, margin).is_none();
    let [first, last] = [(from, to), (to, from)].map(|(a, b)| stopped(a, b, 0.0).unwrap_or(a.midpoint(b)));
    let side = (to - from).cross(DVec3::Y).normalize_or(DVec3::X);
    let ways = [side, -side, side.cross(to - from).normalize_or(DVec3::Y)];
    let beside = |at: DVec3| FARS.into_iter().flat_map(move |far| ways.map(|way| at + way * far));
    // A step short of what is in the way, and a step past it.
    let ahead = (to - from).normalize_or_zero();
    let mut turns: Vec<DVec3> = beside(first - ahead * MARGINS[0]).chain(beside(last + ahead * MARGINS[0])).collect();
    // A camera sees its subject, so the way toward that is open, and often leads through the door.
    for (camera, subject) in [from, to].into_iter().zip(subjects) {
        turns.extend(
            subject.into_iter().flat_map(|it| [0.4, 0.7, 0.85].map(|share| camera.lerp(it.with_y(camera.y), share))),
        );
    }
    turns.retain(|turn| subjects.iter().flatten().all(|subject| subject.distance(*turn) > 0.5));
    turns.sort_by(|a, b| (a.distance(from) + a.distance(to)).total_cmp(&(b.distance(from) + b.distance(to))));

    let mut outward = Vec::new();
    let mut inward = Vec::new();
    for turn in turns {
        match (is_clear(from, turn), is_clear(to, turn)) {
            (true, true) => return Some(vec![from, turn]),
            (true, false) => outward.push(turn),
            (false, true) => inward.push(turn),
            (false, false) => {}
        }
    }
    let mut pairs: Vec<[DVec3; 2]> = outward.iter().flat_map(|a| inward.iter().map(|b| [*a, *b])).collect();
    let length = |[a, b]: &[DVec3; 2]| from.distance(*a) + a.distance(*b) + b.distance(to);
    // Those that go straight through a door come first.
    let is_askew = |[a, b]: &[DVec3; 2]| (*b - *a).reject_from(ahead).length() > 0.01;
    pairs.sort_by(|a, b| is_askew(a).cmp(&is_askew(b)).then(length(a).total_cmp(&length(b))));
    pairs.into_iter().take(TRIES).find(|[a, b]| is_clear(*a, *b)).map(|[a, b]| vec![from, a, b])
}

/// A camera that looks for a way at about one height.
struct Flight<'a> {
    from: DVec3,
    to: DVec3,
    /// None to go evenly from the height of one end to that of the other.
    height: Option<f64>,
    stopped: Stopped<'a>,
}

impl Mover for Flight<'_> {
    fn travel(&self, from: DVec3, to: DVec3) -> Option<DVec3> {
        let gone = (to - self.from).with_y(0.0).length();
        let left = (to - self.to).with_y(0.0).length();
        let even = lerp(self.from.y, self.to.y, gone / (gone + left).max(1e-9));
        let to = to.with_y(self.height.unwrap_or(even));
        (self.stopped)(from, to, MARGINS[2]).is_none().then_some(to)
    }

    fn can_finish(&self, from: DVec3) -> bool {
        (self.stopped)(self.to, from, MARGINS[2]).is_none()
    }
}

/// A way through rooms and corridors. Cameras that hang above the doors come down to the height of a subject.
fn many_turns(from: DVec3, to: DVec3, subjects: [Option<DVec3>; 2], stopped: Stopped) -> Option<Vec<DVec3>> {
    let lowest = subjects.into_iter().flatten().map(|subject| subject.y + 2.0 * MARGINS[2]).reduce(f64::min);
    let lower = lowest.filter(|height| *height < from.y.max(to.y) - MARGINS[2]);
    [None].into_iter().chain(lower.map(Some)).find_map(|height| {
        let found = route::search(from, to, CELL, &Flight { from, to, height, stopped });
        found.is_whole.then_some(found.points)
    })
}
