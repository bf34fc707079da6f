//! What a framing costs over the coming seconds, worked out a step at a time so that a search can stop early.

use super::cost::{BLOCKED_COST, LeastCost, MAX_COST, add_clear_cost, blocked_cost};
use super::{ShotMeasure, Surroundings};
use crate::engine::scene::Reframing;

/// What the clutter and the foreground of a clear picture are taken to cost until they have been measured. So a search
/// settles for a framing that is within this of the best, and does not measure tens more that are about as good.
pub(super) const USUAL_CLUTTER: f64 = 0.1;
/// A framing is taken to be blocked, with no ray, if this share of the way to its camera lies beyond a known wall.
/// The margin allows for a camera that does not move in quite straight as its lens gets shorter.
const SURELY_BLOCKED_SHARE: f64 = 0.1;

/// One shot at some moments of the coming seconds, in which any framing can be tried. Moment 0 is the present.
pub trait Forecast {
    fn moment_count(&self) -> usize;

    /// What the shot would show at a moment, and the world as it will be then. None if the shot cannot be had.
    fn measure(&mut self, moment: usize, reframing: Reframing) -> Option<(ShotMeasure, Surroundings<'_>)>;

    /// A framing's mean cost over the moments.
    fn cost(&mut self, reframing: Reframing) -> f64 {
        let mut cost = PartialCost::new(reframing, self.moment_count());
        let mut walls = KnownWalls::new(self.moment_count());
        while !cost.is_whole() {
            cost.measure_more(self, &mut walls);
        }
        cost.estimate()
    }
}

/// Where solids have been found to hide all of a shot's subjects, from one angle. Other lenses at that angle need no try.
pub(super) struct KnownWalls {
    /// For each moment, the [`distance_factor`] of a framing whose camera would be just at the solid.
    distances: Vec<f64>,
}

/// About how many times as far from its subjects a framing puts the camera, as the shot's own does.
fn distance_factor(reframing: Reframing) -> f64 {
    1.0 / (reframing.widening * reframing.tightening)
}

impl KnownWalls {
    pub fn new(moment_count: usize) -> KnownWalls {
        KnownWalls { distances: vec![f64::INFINITY; moment_count] }
    }

    /// None unless the framing is surely blocked at that moment.
    pub fn blocked_cost(&self, moment: usize, reframing: Reframing) -> Option<f64> {
        let blocked_share = 1.0 - self.distances[moment] / distance_factor(reframing);
        (blocked_share > SURELY_BLOCKED_SHARE).then(|| blocked_cost(blocked_share))
    }
}

/// A framing's mean cost, as far as it has been measured.
///
/// The least cost of every moment comes first, since that takes few rays and finds the large costs. Then comes the
/// clutter of every moment, and then the foreground.
pub(super) struct PartialCost {
    reframing: Reframing,
    moment_count: usize,
    /// What each moment costs so far, for the moments whose least cost is known.
    costs: Vec<f64>,
    /// How many moments have had their clutter added, and then their foreground.
    later_steps: usize,
}

impl PartialCost {
    pub fn new(reframing: Reframing, moment_count: usize) -> PartialCost {
        PartialCost { reframing, moment_count, costs: Vec::new(), later_steps: 0 }
    }

    pub fn is_begun(&self) -> bool {
        !self.costs.is_empty()
    }

    pub fn is_whole(&self) -> bool {
        self.later_steps == 2 * self.moment_count
    }

    /// The cost so far, and a little for what is yet to be measured.
    pub fn estimate(&self) -> f64 {
        // Nearer moments count for more: a third, a quarter, a fifth and so on.
        let weight = |moment: usize| 1.0 / (moment + 3) as f64;
        let total_weight: f64 = (0..self.moment_count).map(weight).sum();
        let weighted: f64 = self.costs.iter().enumerate().map(|(moment, cost)| cost * weight(moment)).sum();
        let share_left = 1.0 - self.later_steps as f64 / (2 * self.moment_count) as f64;
        weighted / total_weight + USUAL_CLUTTER * share_left
    }

    /// Takes the next step of measuring. The cost must not be whole yet. `walls` are those of the framing's angle.
    pub fn measure_more(&mut self, forecast: &mut (impl Forecast + ?Sized), walls: &mut KnownWalls) {
        let moment = self.costs.len();
        if moment == self.moment_count {
            self.add_later_term(forecast);
        } else if let Some(cost) = walls.blocked_cost(moment, self.reframing) {
            self.costs.push(cost);
        } else {
            self.add_moment(forecast.measure(moment, self.reframing), walls);
        }
    }

    /// Adds the least cost of the next moment, given what is seen then.
    pub fn add_moment(&mut self, seen: Option<(ShotMeasure, Surroundings)>, walls: &mut KnownWalls) {
        let least = seen.map_or(LeastCost::of(MAX_COST), |(measure, around)| measure.least_cost(around));
        if least.free_share < 1.0 {
            walls.distances[self.costs.len()] = least.free_share * distance_factor(self.reframing);
        }
        self.costs.push(least.cost);
    }

    fn add_later_term(&mut self, forecast: &mut (impl Forecast + ?Sized)) {
        let moment = self.later_steps % self.moment_count;
        let is_clutter = self.later_steps < self.moment_count;
        self.later_steps += 1;
        let cost = &mut self.costs[moment];
        if *cost < BLOCKED_COST
            && let Some((measure, around)) = forecast.measure(moment, self.reframing)
        {
            let term = if is_clutter {
                measure.clutter_when_clear(around).unwrap_or_default()
            } else {
                measure.foreground_cost(around)
            };
            *cost = add_clear_cost(*cost, term);
        }
    }
}
