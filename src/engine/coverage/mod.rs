//! Coverage of dialogue: which camera set-ups a moment offers, and what each costs as an editor would judge it.
//!
//! `cover` weighs whole edits by this. It is in the engine because `switch.speaker` uses it too, one cut at a time.
//! An actor is known here by its index in the `cast`.

mod cast_measure;
mod grammar;
mod masters;
mod propose;
mod proposer;
mod set_up;
mod singles;
mod talk;

use crate::engine::value::NodeId;
use crate::engine::world::World;
pub use cast_measure::CastMeasure;
pub use grammar::{ShotNeeds, UNUSABLE};
pub use propose::propose;
pub use set_up::{Offer, SetUp, try_out};
pub use talk::Talk;

/// How much less than the live camera another must cost, for a switch to go to it.
const WORTH_A_CUT: f64 = 0.15;
/// Costs are rounded to this, so that of two equal set-ups the earlier is taken, whatever their last digits.
const COST_PRECISION: f64 = 1e-4;

/// The set-up to cut to now, unless the main view's picture will do as well.
pub fn next_set_up(world: &World, cast: &[NodeId], needs: &ShotNeeds) -> Option<SetUp> {
    let mut offers = Vec::new();
    propose(&mut world.clone(), cast, needs, &mut offers);
    let live = CastMeasure::of(world, world.measure_main_view(), cast);
    let live = live.filter(|live| live.shot.viewpoint.camera.is_some());
    let cost_of_staying = live.as_ref().map_or(UNUSABLE, |live| needs.cost(live));
    let costs = offers.into_iter().filter_map(|offer| {
        let measure = offer.measure?;
        let cut_cost = live.as_ref().map_or(0.0, |live| live.cut_cost(&measure, &[needs.talk]));
        let cost = needs.cost(&measure) + cut_cost;
        Some(((cost / COST_PRECISION).round() * COST_PRECISION, offer.set_up))
    });
    let (cost, best) = costs.min_by(|(a, _), (b, _)| a.total_cmp(b))?;
    (cost + WORTH_A_CUT < cost_of_staying).then_some(best)
}
