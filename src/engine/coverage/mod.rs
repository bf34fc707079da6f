//! The grammar of filmed talk: which set-ups a moment offers, and what each is worth. `cover` weighs whole edits by
//! it, and `switch.speaker` one cut at a time.

mod cast_measure;
mod grammar;
mod propose;

use crate::engine::value::NodeId;
use crate::engine::world::World;
pub use cast_measure::{CastMeasure, SetUp, try_out};
pub use grammar::{ShotNeeds, Talk, UNUSABLE};
pub use propose::propose;

/// How much better than the live camera another must be, for a switch to go to it.
const RELUCTANCE: f64 = 0.15;

/// The set-up to cut to now, unless the main view's picture will do as well.
pub fn next_set_up(world: &World, cast: &[NodeId], want: &ShotNeeds) -> Option<SetUp> {
    let mut stage = world.clone();
    let mut offers = Vec::new();
    propose(&mut stage, cast, want, &mut offers);
    let live = CastMeasure::of(world, world.measure_main_view(), cast).filter(|it| it.look.viewpoint.camera.is_some());
    let staying = live.as_ref().map_or(UNUSABLE, |live| want.cost(live));
    let costs = offers.into_iter().filter_map(|(set_up, seen)| {
        let seen = seen?;
        let cut = live.as_ref().map_or(0.0, |live| live.cut_cost(&seen, &[want.talk]));
        Some((want.cost(&seen) + cut, set_up))
    });
    let (cost, best) = costs.min_by(|a, b| a.0.total_cmp(&b.0))?;
    (cost + RELUCTANCE < staying).then_some(best)
}
