//! A shot's `avoid`: the nearest framing that stays clear for as long as can be foreseen.

use std::collections::BTreeMap;

use glam::DVec3;

use super::forecast::{KnownWalls, PartialCost};
use super::search::{KnownCost, cheapest};
use super::{Forecast, ShotMeasure, Surroundings};
use crate::engine::math::portable;
use crate::engine::scene::{Reframing, Scene};
use crate::engine::value::NodeId;

/// The clutter that a shot's own framing may have.
const BEARABLE_CLUTTER: f64 = 0.35;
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

/// The factors by which a shot of several actors may show less, and a shot of one that is wider than a full shot.
const GROUP_TIGHTENINGS: [f64; 3] = [1.25, 1.55, 1.9];
const SINGLE_TIGHTENINGS: [f64; 5] = [1.3, 1.7, 2.3, 3.5, 6.0];
/// The height that a full shot shows, in actor heights.
const FULL_SHOT: f64 = 1.15;
/// The tightening, and so a loosening, for a prop in a hand.
const HELD_PROP_TIGHTENING: f64 = 0.35;

const REJECTED: KnownCost = KnownCost::Exactly(f64::INFINITY);

impl ShotMeasure {
    /// Whether a shot that is going live can keep the framing which the script asked for.
    pub fn needs_no_reframing(&self, around: Surroundings) -> bool {
        self.clutter(around).is_some_and(|clutter| clutter <= BEARABLE_CLUTTER)
            && self.foreground(around, false) <= BEARABLE_CLUTTER / 2.0
    }

    /// Whether a shot that is live can stay as it is. That asks less, since moving it would be seen.
    pub fn can_stay(&self, around: Surroundings, reframing: Reframing) -> bool {
        // A framing that was chosen for where the actors stood may bring one of them up against the lens.
        self.is_clear(around) && (reframing.is_own_framing() || self.foreground(around, true) <= BEARABLE_CLUTTER)
    }
}

/// A shot that is looking for another framing.
pub struct ShotAvoidance<'a> {
    pub scene: &'a Scene,
    /// The actors that its stage names.
    pub actors: &'a [NodeId],
    /// The framing that it has.
    pub present: Reframing,
    /// Whether it may look over the other shoulder.
    pub may_swap: bool,
}

/// A framing that the shot might take, and what is known of its cost.
struct Candidate {
    reframing: Reframing,
    change_cost: f64,
    picture_cost: PartialCost,
}

impl Candidate {
    fn known_cost(&self) -> KnownCost {
        let cost = self.change_cost + self.picture_cost.estimate();
        if self.picture_cost.is_whole() { KnownCost::Exactly(cost) } else { KnownCost::Estimated(cost) }
    }
}

/// What the candidates of one angle, which differ only in their distance, have found out for each other.
struct Angle {
    crosses_line: bool,
    walls: KnownWalls,
}

impl ShotAvoidance<'_> {
    /// The framing of about the least cost below a limit, counting the change itself. It keeps to its side of the line.
    pub fn clearest(&self, forecast: &mut impl Forecast, cost_limit: f64) -> Option<Reframing> {
        let (own, _) = forecast.measure(0, Reframing { is_left: self.present.is_left, ..Reframing::default() })?;
        let line = own.line.or_else(|| self.implied_line());
        let mut side = line.map_or(0.0, |line| own.side(line));
        // From on the script's own line, it goes to the side that the script names.
        if side == 0.0 && own.line.is_some() {
            side = 1.0;
        }
        let crosses_line = |measure: &ShotMeasure, reframing: Reframing| {
            reframing.is_left == self.present.is_left && line.is_some_and(|line| measure.side(line) * side < 0.0)
        };

        let moment_count = forecast.moment_count();
        let mut candidates = self.candidates(&own, moment_count);
        let mut angles = BTreeMap::new();
        let first_costs: Vec<KnownCost> = candidates.iter().map(Candidate::known_cost).collect();
        let best = cheapest(first_costs, cost_limit, |index| {
            let candidate = &mut candidates[index];
            let reframing = candidate.reframing;
            let angle = angles
                .entry((reframing.azimuth.to_bits(), reframing.elevation.to_bits(), reframing.is_left))
                .or_insert_with(|| Angle { crosses_line: false, walls: KnownWalls::new(moment_count) });
            if candidate.picture_cost.is_begun() || angle.walls.blocked_cost(0, reframing).is_some() {
                candidate.picture_cost.measure_more(forecast, &mut angle.walls);
                return candidate.known_cost();
            }
            // Its first look at the present also tells whether it is allowed, and what the change does to the size.
            let seen = if angle.crosses_line { None } else { forecast.measure(0, reframing) };
            let Some((now, around)) = seen else { return REJECTED };
            if crosses_line(&now, reframing) {
                angle.crosses_line = true;
                return REJECTED;
            }
            candidate.change_cost += RESIZE_COST * f64::from(is_resized(&own, &now, reframing));
            candidate.picture_cost.add_moment(Some((now, around)), &mut angle.walls);
            candidate.known_cost()
        });
        Some(candidates[best?].reframing)
    }

    /// With no line of action, two actors make one between them, and one alone along the way that it faces.
    fn implied_line(&self) -> Option<[DVec3; 2]> {
        let scene = self.scene;
        match *self.actors {
            [actor] => Some([scene.position(actor), scene.position(actor) - scene.heading(actor) * DVec3::Z]),
            [first, second] => Some([scene.position(first), scene.position(second)]),
            _ => None,
        }
    }

    /// Every framing that is worth trying.
    fn candidates(&self, own: &ShotMeasure, moment_count: usize) -> Vec<Candidate> {
        let reframings = own.reframings();
        let on_shoulder = |is_left: bool| reframings.iter().map(move |reframing| Reframing { is_left, ..*reframing });
        let mut full_size: Vec<Reframing> = on_shoulder(self.present.is_left).collect();
        if self.may_swap {
            full_size.extend(on_shoulder(!self.present.is_left));
        }
        let mut all = full_size.clone();

        // Only the shortest lens may show less than the shot was asked to.
        let widest = full_size.iter().map(|reframing| reframing.widening).fold(1.0, f64::max);
        let tightenings = self.tightenings(own);
        for reframing in full_size.iter().filter(|reframing| reframing.widening == widest) {
            all.extend(tightenings.iter().map(|&tightening| Reframing { tightening, ..*reframing }));
        }
        // A prop in a hand is among bodies, and may be clear only from further back.
        if own.actors().any(|actor| self.scene.holder_of(actor).is_some()) {
            all.extend(full_size.iter().map(|reframing| Reframing { tightening: HELD_PROP_TIGHTENING, ..*reframing }));
        }
        let untried = |reframing| Candidate {
            reframing,
            change_cost: self.change_cost(reframing),
            picture_cost: PartialCost::new(reframing, moment_count),
        };
        all.into_iter().map(untried).collect()
    }

    /// The factors by which the shot may show less. A single stays at least a full shot.
    fn tightenings(&self, own: &ShotMeasure) -> Vec<f64> {
        let [subject] = &own.subjects[..] else { return GROUP_TIGHTENINGS.to_vec() };
        let actor_height = subject.actor.map_or(f64::INFINITY, |actor| own.viewpoint.measure(self.scene).height(actor));
        let shown_height = own.height_at(subject.point);
        SINGLE_TIGHTENINGS.into_iter().filter(|factor| shown_height / factor > FULL_SHOT * actor_height).collect()
    }

    /// What it costs to take another framing in place of the present one.
    pub(super) fn change_cost(&self, to: Reframing) -> f64 {
        let from = self.present;
        TURN_COST * (to.azimuth - from.azimuth).abs()
            + TILT_COST * (to.elevation - from.elevation).abs()
            + LENS_COST * portable::ln(to.widening / from.widening).abs()
            + TIGHTENING_COST * portable::ln(to.tightening / from.tightening).abs()
            + SHOULDER_COST * f64::from(to.is_left != from.is_left)
    }
}

/// Whether a reframing changes the size of a shot of one subject by more than it means to.
fn is_resized(own: &ShotMeasure, reframed: &ShotMeasure, reframing: Reframing) -> bool {
    let [subject] = &own.subjects[..] else { return false };
    let factor = reframing.tightening * reframed.height_at(subject.point) / own.height_at(subject.point);
    reframed.viewpoint.state.forward().y.abs() > STEEP && factor.max(1.0 / factor) > SAME_SIZE
}
