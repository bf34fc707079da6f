//! The coming seconds of a shot, as the actions that are under way will leave them. No Lua runs for this.

use super::World;
use crate::engine::framing::{BLOCKED_COST, Forecast, ShotMeasure, Surroundings};
use crate::engine::math::Time;
use crate::engine::scene::Reframing;
use crate::engine::value::NodeId;

/// Copies of the world at the moments that a shot is judged at. The first is the present.
pub struct Foresight {
    worlds: Vec<World>,
    camera: NodeId,
}

impl Foresight {
    /// Looks up to `count` moments ahead, some `seconds_apart`. It stops at the edit's next cut, or once nothing moves.
    pub fn new(present: &World, camera: NodeId, seconds_apart: f64, count: usize) -> Foresight {
        let interval = Time::from_seconds(seconds_apart);
        let next_cut = present.edits.player.as_ref().and_then(|player| player.next_cut());
        let mut worlds = vec![present.clone()];
        for last in 0..count {
            let last = &worlds[last];
            let until_cut = next_cut.map_or(interval, |cut| cut - last.clock.now());
            if !last.actions.is_moving() || until_cut <= Time::ZERO {
                break;
            }
            let mut next = last.clone();
            next.begin_tick(until_cut.min(interval));
            next.run_actions();
            worlds.push(next);
        }
        Foresight { worlds, camera }
    }

    pub fn moment_count(&self) -> usize {
        self.worlds.len()
    }

    /// At how many moments a framing fails a test.
    ///
    /// Most shots need no more than this, so it builds no index of the solids. It passes the `present` world's from
    /// each moment to the next, and then gives it back.
    pub fn count_failures(
        &mut self,
        present: &mut World,
        reframing: Reframing,
        passes: impl Fn(&ShotMeasure, Surroundings) -> bool,
    ) -> usize {
        let mut index_holder = &mut present.scene;
        let mut failures = 0;
        for world in &mut self.worlds {
            world.scene.take_index(index_holder);
            let measure = world.try_framing(self.camera, reframing);
            failures += usize::from(measure.is_some_and(|measure| !passes(&measure, world.surroundings())));
            index_holder = &mut world.scene;
        }
        if let Some(last) = self.worlds.last_mut() {
            present.scene.take_index(&mut last.scene);
        }
        failures
    }

    /// Gives each moment its own index of the solids, for a search that goes through the moments many times.
    pub fn prepare_search(&mut self, present: &World) {
        for world in &mut self.worlds {
            world.scene.copy_index(&present.scene);
        }
    }
}

impl Forecast for Foresight {
    fn measure_now(&mut self, reframing: Reframing) -> Option<ShotMeasure> {
        self.worlds[0].try_framing(self.camera, reframing)
    }

    fn cost(&mut self, reframing: Reframing, limit: f64) -> Option<f64> {
        // Nearer moments count for more: a third, a quarter, a fifth and so on.
        let weight = |moment: usize| 1.0 / (moment + 3) as f64;
        let total_weight: f64 = (0..self.worlds.len()).map(weight).sum();
        let mut mean = 0.0;
        for (moment, world) in self.worlds.iter_mut().enumerate() {
            let measure = world.try_framing(self.camera, reframing);
            let cost = measure.map_or(2.0 * BLOCKED_COST, |measure| measure.cost(world.surroundings()));
            mean += cost * weight(moment) / total_weight;
            if mean >= limit {
                return None;
            }
        }
        Some(mean)
    }
}
