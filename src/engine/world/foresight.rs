//! The coming seconds of a shot, as the actions that are under way will leave them. No Lua runs for this.

use super::World;
use crate::engine::framing::{Forecast, ShotMeasure, Surroundings};
use crate::engine::math::Time;
use crate::engine::scene::Reframing;
use crate::engine::value::NodeId;

/// Copies of the world at the moments that a shot is judged at. The first is the present.
pub struct Foresight {
    worlds: Vec<World>,
    camera: NodeId,
    /// How many of the worlds, from the first, have an index of their solids.
    indexed_count: usize,
}

impl World {
    /// Runs a job with a foresight of a shot, which begins with the present moment alone.
    ///
    /// The foresight borrows this world's index of the solids, so the job should cast only through that.
    pub(super) fn foresee<T>(&mut self, camera: NodeId, job: impl FnOnce(&mut World, &mut Foresight) -> T) -> T {
        let mut present = self.clone();
        present.scene.take_index(&mut self.scene);
        let mut foresight = Foresight { worlds: vec![present], camera, indexed_count: 1 };
        let result = job(self, &mut foresight);
        self.scene.take_index(&mut foresight.worlds[0].scene);
        // The job is bounded, and a heavy set must not be taken for a script that never ends.
        self.scene.work.clear();
        result
    }
}

impl Foresight {
    /// Adds up to `count` later moments, an `interval` apart. It stops at the edit's next cut, or once nothing moves.
    pub fn look_ahead(&mut self, present: &World, interval: Time, count: usize) {
        let next_cut = present.edits.player.as_ref().and_then(|player| player.next_cut());
        for _ in 0..count {
            // The first copy may have had its camera moved, and other things may follow that.
            let last = self.worlds[1..].last().unwrap_or(present);
            let until_cut = next_cut.map_or(interval, |cut| cut - last.clock.now());
            if !last.actions.is_moving() || until_cut <= Time::ZERO {
                break;
            }
            let mut next = last.clone();
            next.begin_tick(until_cut.min(interval));
            next.run_actions();
            self.worlds.push(next);
        }
    }

    /// Whether a framing fails a test at a moment.
    pub fn fails(
        &mut self,
        moment: usize,
        reframing: Reframing,
        passes: impl Fn(&ShotMeasure, Surroundings) -> bool,
    ) -> bool {
        self.measure(moment, reframing).is_some_and(|(measure, around)| !passes(&measure, around))
    }

    /// Whether a live shot could not stay in a framing at a moment.
    pub fn must_move(&mut self, moment: usize, reframing: Reframing) -> bool {
        self.fails(moment, reframing, |measure, around| measure.can_stay(around, reframing))
    }
}

impl Forecast for Foresight {
    fn moment_count(&self) -> usize {
        self.worlds.len()
    }

    fn measure(&mut self, moment: usize, reframing: Reframing) -> Option<(ShotMeasure, Surroundings<'_>)> {
        while self.indexed_count <= moment {
            let (indexed, others) = self.worlds.split_at_mut(self.indexed_count);
            others[0].scene.copy_index(&indexed[0].scene);
            self.indexed_count += 1;
        }
        let world = &mut self.worlds[moment];
        Some((world.try_framing(self.camera, reframing)?, world.surroundings()))
    }
}
