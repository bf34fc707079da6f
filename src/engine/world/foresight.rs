//! The coming seconds of a shot, as the actions that are under way will leave them, and how well a framing lasts.

use crate::engine::framing::ShotMeasure;
use crate::engine::framing::cost::{SPOILT, cost_of};
use crate::engine::math::Time;
use crate::engine::scene::Reframing;
use crate::engine::value::NodeId;
use crate::engine::world::World;

/// Copies of the world at the moments that a shot is judged at. The first is the present.
pub struct Foresight {
    worlds: Vec<World>,
    shot: NodeId,
}

impl World {
    /// Looks up to `count` moments ahead, `stride` seconds apart, and no further than the edit's next cut.
    pub fn foresee(&self, shot: NodeId, stride: f64, count: usize) -> Foresight {
        let stride = Time::from_seconds(stride);
        let next_cut = self.cameras.cutting.as_ref().and_then(|cutting| cutting.next_cut());
        let mut worlds = vec![self.clone()];
        while let Some(last) = worlds.last().filter(|it| it.actions.is_moving() && worlds.len() <= count) {
            let left = next_cut.map_or(stride, |cut| cut - last.clock.now());
            if left <= Time::ZERO {
                break;
            }
            let mut next = last.clone();
            next.begin_tick(left.min(stride));
            next.run_actions();
            worlds.push(next);
        }
        Foresight { worlds, shot }
    }

    /// Puts a shot where it would be after a cut, in a world that is only being tried.
    pub fn frame_with(&mut self, id: NodeId, leeway: Reframing) -> Option<ShotMeasure> {
        let camera = self.scene.camera_mut(id)?;
        camera.reframing = leeway;
        camera.correction.1 = crate::engine::lens::Correction::NONE;
        let shot = camera.shot?;
        self.run_native_as(shot, id, true, false).ok()?;
        self.look_through(id)
    }
}

impl Foresight {
    pub fn moments(&self) -> usize {
        self.worlds.len()
    }

    pub fn look_now(&mut self, leeway: Reframing) -> Option<ShotMeasure> {
        self.worlds[0].frame_with(self.shot, leeway)
    }

    /// At how many moments a framing is not `good`.
    ///
    /// Most shots need no more than this, so it borrows the index of the `present` world's solids and builds none.
    pub fn count_bad(
        &mut self,
        present: &mut World,
        leeway: Reframing,
        good: impl Fn(&ShotMeasure, &World) -> bool,
    ) -> usize {
        let mut lender = &mut present.scene;
        let mut count = 0;
        for world in &mut self.worlds {
            world.scene.take_index(lender);
            let look = world.frame_with(self.shot, leeway);
            count += usize::from(look.is_some_and(|look| !good(&look, world)));
            lender = &mut world.scene;
        }
        if let Some(last) = self.worlds.last_mut() {
            present.scene.take_index(&mut last.scene);
        }
        count
    }

    /// Gives each moment its own index of the solids, for a search that goes through the moments many times.
    pub fn prepare_search(&mut self, present: &World) {
        for world in &mut self.worlds {
            world.scene.copy_index(&present.scene);
        }
    }

    /// A framing's mean cost over the moments, with the nearer ones counting for more. None once that reaches `limit`.
    pub fn cost(&mut self, leeway: Reframing, limit: f64) -> Option<f64> {
        let weight = |moment: usize| 1.0 / (moment + 3) as f64;
        let whole: f64 = (0..self.worlds.len()).map(weight).sum();
        let mut sum = 0.0;
        for (moment, world) in self.worlds.iter_mut().enumerate() {
            let cost = world.frame_with(self.shot, leeway).map_or(2.0 * SPOILT, |look| cost_of(&look, world));
            sum += cost * weight(moment) / whole;
            if sum >= limit {
                return None;
            }
        }
        Some(sum)
    }
}
