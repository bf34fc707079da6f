//! Keeps nodes facing their `aim`.

use glam::DVec3;

use crate::engine::math::{damping, rotation, wrap_angle};
use crate::engine::scene::AimTrail;
use crate::engine::value::{NodeId, Target};
use crate::engine::world::World;

impl World {
    /// The tick's phase for `aim`.
    pub fn run_aims(&mut self) {
        for index in 0..self.scene.aiming().len() {
            self.aim(self.scene.aiming()[index]);
        }
    }

    /// Turns a node, once in a tick, after any ancestor that aims too.
    pub fn aim(&mut self, id: NodeId) {
        let (Some(node), epoch) = (self.scene.get(id), self.scene.epoch()) else { return };
        let is_due =
            node.aim.trail.is_none_or(|trail| trail.epoch != epoch) && node.camera().is_none_or(|it| it.held != epoch);
        let Some(target) = self.scene.living(node.aim.target()).filter(|_| is_due) else { return };
        let mut ancestors = std::iter::successors(node.parent(), |above| self.scene[*above].parent());
        if let Some(above) = ancestors.find(|above| self.scene[*above].aim.target().is_some()) {
            self.aim(above);
        }
        let scene = &self.scene;
        let aim = &self.scene[id].aim;
        let direction = scene.locate_offset(target, aim.offset) - scene.position(id);
        let direction = if aim.level { direction.with_y(0.0) } else { direction };
        let facing = scene.face(id);
        let mut heading = rotation::look(direction, DVec3::Y, facing);
        let teleports = scene.teleports(Some(target)).wrapping_add(scene.teleports(Some(Target::Node(id))));
        let last = aim.trail.filter(|last| last.epoch + 1 == epoch);
        let jumps = last.is_some_and(|it| it.teleports != teleports);
        let last = last.filter(|it| it.teleports == teleports);
        let mut trail = AimTrail { epoch, teleports, goal: DVec3::NAN, lag: DVec3::ZERO };
        if aim.damping > 0.0 {
            trail.goal = rotation::to_euler(heading);
            if let Some(last) = last.filter(|last| last.goal.is_finite()) {
                let moved = (trail.goal - last.goal).map(wrap_angle);
                trail.lag =
                    damping::trail_axes(last.lag, moved, DVec3::splat(aim.damping), self.clock.dt()).map(wrap_angle);
                heading = rotation::from_euler(trail.goal - trail.lag);
            }
        }
        if last.is_some() {
            heading = rotation::steadied(heading, heading * DVec3::NEG_Z, facing, self.clock.dt());
        }
        self.scene.set_face(id, heading);
        self.scene.edit(id).aim.trail = Some(trail);
        if jumps && self.scene.has_any_jumped() {
            self.scene.mark_jump(id);
        }
    }

    /// Sets a node's aim. One that is damped turns from the way that it faces now.
    pub fn set_aim(&mut self, id: NodeId, target: Option<Target>) {
        let scene = &mut self.scene;
        let epoch = self.clock.tick;
        scene.set_aim(id, target);
        let known = scene[id].aim.trail.filter(|trail| trail.epoch + 1 >= scene.epoch());
        let teleports = scene.teleports(target).wrapping_add(scene.teleports(Some(Target::Node(id))));
        // The epoch runs one ahead of the tick, so this trail passes for the last tick's.
        let facing = || AimTrail { epoch, teleports, goal: rotation::to_euler(scene.face(id)), lag: DVec3::ZERO };
        let trail = known.map_or_else(facing, |trail| AimTrail { teleports, ..trail });
        scene.edit(id).aim.trail = Some(trail).filter(|_| epoch > 0);
    }
}
