//! What a framing costs over the coming seconds, worked out a step at a time so that a search can stop early.

use super::cost::{BLOCKED_COST, MAX_COST};
use super::{ShotMeasure, Surroundings};
use crate::engine::scene::Reframing;

/// One shot at some moments of the coming seconds, in which any framing can be tried. Moment 0 is the present.
pub trait Forecast {
    fn moment_count(&self) -> usize;

    /// What the shot would show at a moment, and the world as it will be then. None if the shot cannot be had.
    fn measure(&mut self, moment: usize, reframing: Reframing) -> Option<(ShotMeasure, Surroundings<'_>)>;

    /// A framing's mean cost over the moments.
    fn cost(&mut self, reframing: Reframing) -> f64 {
        let mut cost = PartialCost::new(reframing, self.moment_count());
        while !cost.is_whole() {
            cost.measure_more(self);
        }
        cost.so_far()
    }
}

/// A framing's mean cost, as far as it has been measured. It only rises, so it is a lower bound on the whole.
///
/// The least cost of every moment comes first, since that takes few rays and finds the large costs. Clutter comes after.
pub(super) struct PartialCost {
    reframing: Reframing,
    moment_count: usize,
    /// What each moment costs so far, for the moments whose least cost is known.
    costs: Vec<f64>,
    /// The number of moments, from the first, whose whole cost is known.
    whole_count: usize,
}

impl PartialCost {
    pub fn new(reframing: Reframing, moment_count: usize) -> PartialCost {
        PartialCost { reframing, moment_count, costs: Vec::new(), whole_count: 0 }
    }

    pub fn is_whole(&self) -> bool {
        self.whole_count == self.moment_count
    }

    pub fn so_far(&self) -> f64 {
        // Nearer moments count for more: a third, a quarter, a fifth and so on.
        let weight = |moment: usize| 1.0 / (moment + 3) as f64;
        let total_weight: f64 = (0..self.moment_count).map(weight).sum();
        self.costs.iter().enumerate().map(|(moment, cost)| cost * weight(moment)).sum::<f64>() / total_weight
    }

    /// Takes the next step of measuring. The cost must not be whole yet.
    pub fn measure_more(&mut self, forecast: &mut (impl Forecast + ?Sized)) {
        if self.costs.len() < self.moment_count {
            let seen = forecast.measure(self.costs.len(), self.reframing);
            self.add_moment(seen.as_ref());
            return;
        }
        let cost = &mut self.costs[self.whole_count];
        if *cost < BLOCKED_COST
            && let Some((measure, around)) = forecast.measure(self.whole_count, self.reframing)
        {
            *cost = measure.cost_with_clutter(around, *cost);
        }
        self.whole_count += 1;
    }

    /// Adds the least cost of the next moment, given what is seen then.
    pub fn add_moment(&mut self, seen: Option<&(ShotMeasure, Surroundings)>) {
        self.costs.push(seen.map_or(MAX_COST, |(measure, around)| measure.least_cost(*around)));
    }
}
