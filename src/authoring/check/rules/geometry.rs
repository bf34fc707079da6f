//! `inside_geometry`: the camera is inside a solid, its near plane cuts one, or it passes through one.

use crate::engine::framing::ShotMeasure;
use crate::engine::scene::{Filter, Scene};
use crate::engine::value::NodeId;
use crate::engine::world::World;

/// A solid whose transform changes by no more than this in a tick is still. It allows only for rounding.
const STILL_TOLERANCE: f64 = 1e-9;

pub fn inside(world: &World, measure: &ShotMeasure) -> Option<String> {
    let scene = &world.scene;
    if let Some(solid) = measure.solid_round_camera(scene) {
        let advice = avoidance_advice(world, measure);
        return Some(format!("the camera is inside {}; move it out, or {advice}", describe_solid(scene, solid)));
    }
    let solid = measure.solid_in_near_plane(scene)?;
    Some(format!("the near plane cuts {}; move the camera away, or lower its `near`", describe_solid(scene, solid)))
}

/// Checks the camera's path since the previous tick. A solid may be so thin, or a camera so fast, that no tick finds
/// the camera inside it.
pub fn passed_through(world: &World, previous: &ShotMeasure, measure: &ShotMeasure) -> Option<String> {
    let scene = &world.scene;
    let state = &measure.viewpoint.state;
    let filter = Filter { layers: state.layers, ignore: &[measure.own_body(scene)?] };
    let solid = scene.cast(previous.viewpoint.state.position, state.position, 0.0, filter)?.node?;
    // A moving solid may merely have come to where the camera was.
    let is_still = scene.world_matrix_between(solid, 0.0).abs_diff_eq(scene.world_matrix(solid), STILL_TOLERANCE);
    if !is_still {
        return None;
    }
    inside(world, measure).or_else(|| {
        Some(format!("the camera passes through {}; steer its move round that", describe_solid(scene, solid)))
    })
}

/// A node's name in quotes, and its model's name too if it is a part of one.
pub fn describe_solid(scene: &Scene, id: NodeId) -> String {
    let name = scene[id].name();
    match scene[id].part.as_ref().and_then(|part| scene.get(part.model)) {
        Some(model) if model.name() != name => format!("'{name}' of '{}'", model.name()),
        _ => format!("'{name}'"),
    }
}

/// What to change so that the camera gets round obstacles by itself.
pub fn avoidance_advice(world: &World, measure: &ShotMeasure) -> &'static str {
    let shot = measure.viewpoint.camera.and_then(|id| world.scene.camera(id)?.shot);
    match shot.and_then(|id| world.cameras.stage(id)) {
        None => "add rigs.avoid to its rig",
        Some(shot) if shot.info().avoids => "choose another `azimuth` or `size`",
        Some(_) => "take away its `avoid = false`",
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::authoring::check::rules::testing::world_of;

    /// A camera on the z axis, which looks toward -z, and a wall whose faces are at z = ±0.5.
    fn facing_wall(z: f64) -> World {
        world_of(&format!(
            "scene.box {{ name = 'wall', size = {{ 9, 9, 1 }} }}
            scene.camera {{ position = {{ 0, 0, {z} }}, near = 0.3 }}"
        ))
    }

    fn inside_at(z: f64) -> Option<String> {
        let world = facing_wall(z);
        inside(&world, &world.measure_main_view())
    }

    #[test]
    fn a_camera_must_be_outside_every_solid() {
        assert!(inside_at(-0.49).unwrap().contains("is inside 'wall'"));
        assert_eq!(inside_at(-0.51), None);
    }

    #[test]
    fn the_near_plane_must_be_outside_too() {
        let post_at = |z: f64| {
            let world = world_of(&format!(
                "scene.box {{ name = 'post', position = {{ 0, 0, {z} }}, size = {{ 0.1, 9, 0.1 }} }}
                scene.camera {{ near = 0.3 }}"
            ));
            inside(&world, &world.measure_main_view())
        };
        assert!(post_at(-0.34).unwrap().contains("near plane cuts 'post'"));
        assert_eq!(post_at(-0.36), None);
    }

    #[test]
    fn a_camera_must_not_cross_a_solid_between_ticks() {
        let previous = facing_wall(2.0).measure_main_view();
        let moved_to = |z: f64| {
            let world = facing_wall(z);
            passed_through(&world, &previous, &world.measure_main_view())
        };
        assert!(moved_to(-2.0).unwrap().contains("passes through 'wall'"));
        assert_eq!(moved_to(0.51), None);
    }
}
