//! A shot's `avoid`: the nearest framing that stays clear for as long as can be foreseen.

use glam::DVec3;

use super::ShotMeasure;
use super::cost::foreground;
use crate::engine::math::{Time, portable};
use crate::engine::rig::{About, WIDEST};
use crate::engine::scene::Reframing;
use crate::engine::value::NodeId;
use crate::engine::world::Foresight;
use crate::engine::world::World;

/// As a shot goes live: the seconds between two of the moments that are foreseen, and how many those are.
const STRIDE: f64 = 0.5;
const MOMENTS: usize = 10;
/// The same while it is live, and the seconds between two such reviews.
const REVIEW_STRIDE: f64 = 0.75;
const REVIEW_MOMENTS: usize = 3;
const REVIEW_EVERY: f64 = 0.5;
/// The clutter that the shot's own framing may have.
const BEARABLE: f64 = 0.35;
/// What a change of framing costs, beside clutter: for each degree of turn and of tilt, for a lens that is e times as
/// short, for a picture that shows e times less, and for the other shoulder.
const TURN_COST: f64 = 0.006;
const TILT_COST: f64 = 0.018;
const LENS_COST: f64 = 0.06;
const TIGHTENING_COST: f64 = 0.7;
const SHOULDER_COST: f64 = 0.1;
/// What it costs if a short lens from above or below changes the size of a single's face by more than this factor.
const RESIZE_COST: f64 = 0.3;
const SAME_SIZE: f64 = 1.08;
/// The sine of the least pitch that counts as above or below.
const STEEP: f64 = 0.2;
/// The cost that a shot which is on screen must save by moving.
const WORTH_MOVING: f64 = 0.4;

const WIDENINGS: [f64; 8] = [1.0, 1.2, 1.45, 1.75, 2.1, 2.6, 3.3, 4.2];
/// For a shot of several actors, and for one that is wider than a full shot.
const TIGHTENINGS: [f64; 3] = [1.25, 1.55, 1.9];
const WIDE_TIGHTENINGS: [f64; 5] = [1.3, 1.7, 2.3, 3.5, 6.0];
/// For a prop in a hand.
const LOOSENING: f64 = 0.35;
const TURNS: [f64; 8] = [8.0, 16.0, 25.0, 35.0, 45.0, 60.0, 75.0, 90.0];
const TILTS: [f64; 4] = [12.0, -12.0, 25.0, -25.0];

impl ShotMeasure {
    /// The changes of framing that are worth trying, nearest first: at each angle, ever shorter lenses.
    pub fn leeways(&self) -> impl Iterator<Item = Reframing> + use<> {
        let level = [0.0].into_iter().chain(TURNS.into_iter().flat_map(|it| [it, -it])).map(|turn| (turn, 0.0));
        let tilted = [0.0, 25.0, -25.0, 45.0, -45.0].into_iter().flat_map(|turn| TILTS.map(|tilt| (turn, tilt)));
        let mut angles: Vec<(f64, f64)> = level.chain(tilted).collect();
        let distance = |(turn, tilt): &(f64, f64)| turn.abs() + 2.0 * tilt.abs();
        angles.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        let optics = &self.viewpoint.state.optics;
        let most = if optics.slope > 0.0 { (WIDEST / (optics.slope * optics.aspect.max(1.0))).max(1.0) } else { 1.0 };
        angles.into_iter().flat_map(move |(azimuth, elevation)| {
            let widest = Some(most).filter(|most| *most > 1.0 && *most < WIDENINGS[WIDENINGS.len() - 1]);
            let widenings = WIDENINGS.into_iter().filter(move |it| *it <= most).chain(widest);
            widenings.map(move |widening| Reframing { widening, azimuth, elevation, ..Reframing::default() })
        })
    }
}

/// When a live shot is next looked at, and whether it was spoilt at the last look.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Review {
    due: Time,
    was_spoilt: bool,
}

/// What it costs to take one framing in place of another.
fn change_cost(from: Reframing, to: Reframing) -> f64 {
    TURN_COST * (to.azimuth - from.azimuth).abs()
        + TILT_COST * (to.elevation - from.elevation).abs()
        + LENS_COST * portable::ln(to.widening / from.widening).abs()
        + TIGHTENING_COST * portable::ln(to.tightening / from.tightening).abs()
        + SHOULDER_COST * f64::from(to.is_left != from.is_left)
}

/// Whether a leeway changes the size of a shot of one subject by more than it means to.
fn is_resized(own: &ShotMeasure, look: &ShotMeasure, leeway: Reframing) -> bool {
    let [subject] = &own.subjects[..] else { return false };
    let factor = leeway.tightening * look.height_at(subject.point) / own.height_at(subject.point);
    look.viewpoint.state.forward().y.abs() > STEEP && factor.max(1.0 / factor) > SAME_SIZE
}

impl World {
    fn about_shot(&self, id: NodeId) -> Option<About<'_>> {
        Some(self.cameras.stage(self.scene.camera(id)?.shot?)?.about())
    }

    /// Chooses for each shot that a view has just gone to.
    pub fn clear_new_shots(&mut self) {
        for view in 0..self.cameras.views.len() {
            let Some((top, below)) = self.cameras.views[view].layers.split_last_mut() else { continue };
            let Some(id) = top.camera.filter(|_| std::mem::take(&mut top.is_new)) else { continue };
            top.review = Review { due: self.clock.now() + Time::from_seconds(REVIEW_EVERY), was_spoilt: false };
            // One that is still on screen must not leap.
            if below.iter().all(|layer| layer.camera != Some(id)) {
                self.clear_shot(id, None);
            }
            self.remember_side(id);
        }
    }

    fn remember_side(&mut self, id: NodeId) {
        let Some(about) = self.about_shot(id).filter(|_| self.living_line().is_none()) else { return };
        let Some(mut pair) = about.left_to_right else { return };
        if about.may_swap && self.scene.camera(id).is_some_and(|camera| camera.reframing.is_left) {
            pair.reverse();
        }
        self.cameras.sides.remember(pair);
    }

    /// If a camera is a shot, gives it a leeway, or else the one that is clearest now.
    pub fn clear_shot(&mut self, id: NodeId, leeway: Option<Reframing>) {
        let Some(about) = self.about_shot(id) else { return };
        let open_pair = about.left_to_right.filter(|_| about.may_swap && self.living_line().is_none());
        let is_left = open_pair.and_then(|pair| self.cameras.sides.is_swapped(pair));
        let own = Reframing { is_left: is_left.unwrap_or_default(), ..Reframing::default() };
        let leeway = match leeway {
            Some(leeway) => leeway,
            None if about.avoids => self.clearest(id, own, open_pair.is_some() && is_left.is_none()),
            None => own,
        };
        if let Some(camera) = self.scene.camera_mut(id).filter(|camera| camera.reframing != leeway) {
            camera.reframing = leeway;
            camera.rigged = None;
        }
    }

    fn clearest(&mut self, id: NodeId, own: Reframing, may_swap: bool) -> Reframing {
        let mut foresight = self.foresee(id, STRIDE, MOMENTS);
        let is_bearable = |look: &ShotMeasure, world: &World| {
            look.clutter(world).is_some_and(|it| it <= BEARABLE) && foreground(look, world, false) <= BEARABLE / 2.0
        };
        let is_good = foresight.count_bad(self, own, is_bearable) == 0;
        let mut found = None;
        if !is_good {
            foresight.prepare_search(self);
            found = self.search(&mut foresight, id, own, may_swap, f64::INFINITY);
        }
        // The search is bounded, and a heavy set must not be taken for a script that never ends.
        self.scene.work.clear();
        found.unwrap_or(own)
    }

    /// Sends each live shot that is about to be spoilt on its way to a clearer framing.
    pub fn review_live_shots(&mut self) {
        for view in 0..self.cameras.views.len() {
            let is_enabled = self.cameras.views[view].enabled;
            let Some(top) = self.cameras.views[view].layers.last().filter(|_| is_enabled) else { continue };
            let Some(id) = top.camera.filter(|_| top.review.due <= self.clock.now()) else { continue };
            if self.about_shot(id).is_some_and(|about| about.avoids) {
                let was_spoilt = self.review_shot(id, top.review.was_spoilt);
                let review = Review { due: self.clock.now() + Time::from_seconds(REVIEW_EVERY), was_spoilt };
                if let Some(top) = self.cameras.views[view].layers.last_mut() {
                    top.review = review;
                }
                self.scene.work.clear();
            }
        }
    }

    /// Returns whether the shot is spoilt, and has not been sent elsewhere.
    fn review_shot(&mut self, id: NodeId, was_spoilt: bool) -> bool {
        let Some(present) = self.scene.camera(id).map(|camera| camera.reframing) else { return false };
        let mut foresight = self.foresee(id, REVIEW_STRIDE, REVIEW_MOMENTS);
        // A framing that was chosen for where the actors stood may bring one of them up against the lens.
        let is_good = |look: &ShotMeasure, world: &World| {
            look.is_clear(world) && (present.is_own_framing() || foreground(look, world, true) <= BEARABLE)
        };
        let spoilt = foresight.count_bad(self, present, is_good);
        // What spoils it for only one moment is passing by.
        if spoilt + usize::from(was_spoilt) < 2 {
            return spoilt > 0 && foresight.moments() == 1;
        }
        foresight.prepare_search(self);
        let limit = foresight.cost(present, f64::INFINITY).unwrap_or_default() - WORTH_MOVING;
        if let Some(clearer) = self.search(&mut foresight, id, present, false, limit)
            && let Some(camera) = self.scene.camera_mut(id)
        {
            camera.reframing = clearer;
        }
        false
    }

    /// The factors by which a shot may show less. A single stays at least a full shot.
    fn tightenings(&self, own: &ShotMeasure) -> Vec<f64> {
        let [subject] = &own.subjects[..] else { return TIGHTENINGS.to_vec() };
        let height = subject.actor.map_or(f64::INFINITY, |actor| own.viewpoint.measure(&self.scene).height(actor));
        WIDE_TIGHTENINGS.into_iter().filter(|factor| own.height_at(subject.point) / factor > 1.15 * height).collect()
    }

    /// The framing of least cost below a limit, counting the change from the `present` one. It keeps its side of the line.
    fn search(
        &self,
        foresight: &mut Foresight,
        id: NodeId,
        present: Reframing,
        may_swap: bool,
        limit: f64,
    ) -> Option<Reframing> {
        let own = foresight.look_now(Reframing { is_left: present.is_left, ..Reframing::default() })?;
        // With no line of action, two actors make one between them, and one alone along the way that it faces.
        let line = own.line.or_else(|| match self.about_shot(id)?.actors {
            [a] => Some([0.0, -1.0].map(|z| self.scene.position(*a) + self.scene.heading(*a) * DVec3::Z * z)),
            [a, b] => Some([*a, *b].map(|actor| self.scene.position(actor))),
            _ => None,
        });
        let side = line.map_or(0.0, |line| own.side(line));
        let side = if side == 0.0 && own.line.is_some() { 1.0 } else { side };

        let shoulders = [present.is_left].into_iter().chain(may_swap.then_some(!present.is_left));
        let mut leeways: Vec<Reframing> =
            shoulders.flat_map(|is_left| own.leeways().map(move |it| Reframing { is_left, ..it })).collect();
        // Only the shortest lens may show less than the shot was asked to.
        let widest = leeways.iter().map(|it| it.widening).fold(1.0, f64::max);
        let at_widest = leeways.iter().filter(|it| it.widening == widest);
        let tightenings = self.tightenings(&own);
        let tighter =
            at_widest.flat_map(|it| tightenings.iter().map(|factor| Reframing { tightening: *factor, ..*it }));
        leeways.extend(tighter.collect::<Vec<_>>());
        // A prop in a hand is among bodies, and may be clear only from further back.
        if own.subjects.iter().filter_map(|it| it.actor).any(|actor| self.scene.bearer(actor).is_some()) {
            let looser =
                leeways.iter().filter(|it| it.tightening == 1.0).map(|it| Reframing { tightening: LOOSENING, ..*it });
            leeways.extend(looser.collect::<Vec<_>>());
        }
        leeways.sort_by(|a, b| change_cost(present, *a).total_cmp(&change_cost(present, *b)));
        let mut least = limit;
        let mut best = None;
        for leeway in leeways {
            let change = change_cost(present, leeway);
            if change >= least {
                break;
            }
            let Some(look) = foresight.look_now(leeway) else { continue };
            if leeway.is_left == present.is_left && line.is_some_and(|line| look.side(line) * side < 0.0) {
                continue;
            }
            let change = change + RESIZE_COST * f64::from(is_resized(&own, &look, leeway));
            if let Some(cost) = foresight.cost(leeway, least - change) {
                least = change + cost;
                best = Some(leeway);
            }
        }
        best
    }
}
