//! Keeps nodes facing their `aim`.

use glam::DVec3;

use super::Cameras;
use crate::engine::clock::Clock;
use crate::engine::math::{damping, rotation, wrap_angle};
use crate::engine::scene::{AimTrail, Scene};
use crate::engine::value::{NodeId, Target};

/// Turns every node that has an `aim`, but for the cameras that sleep.
pub fn aim_all(scene: &mut Scene, cameras: &Cameras, dt: f64) {
    // They turn in order of creation, since one may face a point that another's turn moves.
    let mut awake = cameras.awake.ids().peekable();
    for index in 0..scene.aiming().len() {
        let id = scene.aiming()[index];
        while let Some(camera) = awake.next_if(|camera| *camera < id) {
            aim_node(scene, camera, dt);
        }
        aim_node(scene, id, dt);
    }
    for camera in awake {
        aim_node(scene, camera, dt);
    }
}

/// Turns a node that has not been aiming of late straight to its target. It still takes its own turn in this tick.
pub fn aim_at_once(scene: &mut Scene, id: NodeId) {
    let aim = &scene[id].aim;
    if let Some(target) = scene.living(aim.target()) {
        let heading = rotation::look(direction_to(scene, id, target), DVec3::Y, scene.aim_rotation(id));
        scene.set_aim_rotation(id, heading);
    }
}

/// From a node to the point that it is to face.
fn direction_to(scene: &Scene, id: NodeId, target: Target) -> DVec3 {
    let aim = &scene[id].aim;
    let direction = scene.locate_offset(target, aim.offset) - scene.position(id);
    if aim.level { direction.with_y(0.0) } else { direction }
}

/// Turns one node, at most once in a tick, and after any ancestor that aims too.
pub fn aim_node(scene: &mut Scene, id: NodeId, dt: f64) {
    let Some(node) = scene.get(id) else { return };
    let epoch = scene.epoch();
    let has_turned = node.aim.trail.is_some_and(|trail| trail.epoch == epoch);
    let is_frozen = node.camera().is_some_and(|camera| camera.frozen_epoch == epoch);
    if has_turned || is_frozen {
        return;
    }
    let Some(target) = scene.living(node.aim.target()) else { return };
    let mut ancestors = std::iter::successors(node.parent(), |above| scene[*above].parent());
    if let Some(above) = ancestors.find(|above| scene[*above].aim.target().is_some()) {
        aim_node(scene, above, dt);
    }

    let aim = &scene[id].aim;
    let facing = scene.aim_rotation(id);
    let mut heading = rotation::look(direction_to(scene, id, target), DVec3::Y, facing);

    let teleports = count_teleports(scene, id, Some(target));
    let last_tick = aim.trail.filter(|last| last.epoch + 1 == epoch);
    let has_teleported = last_tick.is_some_and(|last| last.teleports != teleports);
    let last_tick = last_tick.filter(|_| !has_teleported);
    let mut trail = AimTrail { epoch, teleports, goal: None, lag: DVec3::ZERO };
    if aim.damping > 0.0 {
        let goal = rotation::to_euler(heading);
        trail.goal = Some(goal);
        if let Some(AimTrail { goal: Some(last_goal), lag, .. }) = last_tick
            && last_goal.is_finite()
        {
            let moved = (goal - last_goal).map(wrap_angle);
            trail.lag = damping::trail_axes(lag, moved, DVec3::splat(aim.damping), dt).map(wrap_angle);
            heading = rotation::from_euler(goal - trail.lag);
        }
    }
    if last_tick.is_some() {
        heading = rotation::without_spin(heading, heading * DVec3::NEG_Z, facing, dt);
    }

    scene.set_aim_rotation(id, heading);
    scene.set_aim_trail(id, Some(trail));
    if has_teleported && scene.has_any_jumped() {
        scene.mark_jump(id);
    }
}

/// Sets a node's aim. One that is damped starts to turn from the way that it faces now.
pub fn set_aim(scene: &mut Scene, clock: &Clock, id: NodeId, target: Option<Target>) {
    scene.set_aim(id, target);
    let teleports = count_teleports(scene, id, target);
    let trail = match scene[id].aim.trail {
        Some(recent) if recent.epoch + 1 >= scene.epoch() => AimTrail { teleports, ..recent },
        // The epoch runs one ahead of the tick, so this trail passes for the last tick's.
        _ => AimTrail {
            epoch: clock.tick,
            teleports,
            goal: Some(rotation::to_euler(scene.aim_rotation(id))),
            lag: DVec3::ZERO,
        },
    };
    scene.set_aim_trail(id, (clock.tick > 0).then_some(trail));
}

/// A number that changes whenever the node or its target is teleported.
fn count_teleports(scene: &Scene, id: NodeId, target: Option<Target>) -> u32 {
    scene.teleports(target).wrapping_add(scene.teleports(Some(Target::Node(id))))
}
