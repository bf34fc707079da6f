//! Keeps nodes facing their `aim`.

use glam::DVec3;

use super::World;
use crate::math::{DT, damping, rotation, wrap_angle};
use crate::scene::AimTrail;
use crate::value::{NodeId, Target};

impl World {
    /// The tick's phase for `aim`.
    pub fn run_aims(&mut self) {
        for index in 0..self.scene.aiming().len() {
            self.aim(self.scene.aiming()[index]);
        }
    }

    /// Turns a node, once in a tick, after any ancestor that aims too.
    pub(super) fn aim(&mut self, id: NodeId) {
        let (Some(node), epoch) = (self.scene.get(id), self.scene.epoch()) else { return };
        let Some(target) =
            self.scene.living(node.aim.target()).filter(|_| node.aim.trail.is_none_or(|t| t.tick != epoch))
        else {
            return;
        };
        let mut ancestors = std::iter::successors(node.parent(), |above| self.scene[*above].parent());
        if let Some(above) = ancestors.find(|above| self.scene[*above].aim.target().is_some()) {
            self.aim(above);
        }
        let (scene, aim) = (&self.scene, &self.scene[id].aim);
        let direction = scene.locate_offset(target, aim.offset) - scene.position(id);
        let mut heading =
            rotation::look(if aim.level { direction.with_y(0.0) } else { direction }, DVec3::Y, scene.heading(id));
        let jumps = scene.jumps(Some(target)).wrapping_add(scene.jumps(Some(Target::Node(id))));
        let mut trail = AimTrail { tick: epoch, jumps, goal: DVec3::NAN, lag: DVec3::ZERO };
        if aim.damping > 0.0 {
            trail.goal = rotation::to_euler(heading);
            if let Some(last) =
                aim.trail.filter(|last| last.tick + 1 == epoch && last.jumps == jumps && last.goal.is_finite())
            {
                let moved = (trail.goal - last.goal).map(wrap_angle);
                trail.lag = damping::trail_axes(last.lag, moved, DVec3::splat(aim.damping), DT).map(wrap_angle);
                heading = rotation::from_euler(trail.goal - trail.lag);
            }
        }
        self.scene.set_heading(id, heading);
        self.scene.edit(id).aim.trail = Some(trail);
    }

    /// Sets a node's aim. One that is damped turns from the way that it faces now.
    pub(super) fn set_aim(&mut self, id: NodeId, target: Option<Target>) {
        // The epoch runs one ahead of the tick, so this stamp is the last tick's.
        let (scene, epoch) = (&mut self.scene, self.tick);
        scene.set_aim(id, target);
        let known = scene[id].aim.trail.filter(|trail| trail.tick + 1 >= scene.epoch());
        let jumps = scene.jumps(target).wrapping_add(scene.jumps(Some(Target::Node(id))));
        let facing = || AimTrail { tick: epoch, jumps, goal: rotation::to_euler(scene.heading(id)), lag: DVec3::ZERO };
        let trail = known.map_or_else(facing, |trail| AimTrail { jumps, ..trail });
        scene.edit(id).aim.trail = Some(trail).filter(|_| epoch > 0);
    }
}
