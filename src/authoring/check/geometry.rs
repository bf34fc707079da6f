//! `inside_geometry`.

use crate::engine::framing::ShotMeasure;
use crate::engine::scene::{Filter, Scene};
use crate::engine::value::NodeId;
use crate::engine::world::World;

/// A node's name, and its model's if it is a part of one.
pub fn name(scene: &Scene, id: NodeId) -> String {
    let model =
        scene[id].part.as_ref().and_then(|part| scene.get(part.model)).filter(|model| model.name() != scene[id].name());
    format!("'{}'{}", scene[id].name(), model.map(|model| format!(" of '{}'", model.name())).unwrap_or_default())
}

/// How this camera could get round things by itself.
pub fn avoiding(world: &World, look: &ShotMeasure) -> &'static str {
    let shot = look.viewpoint.camera.and_then(|id| world.scene.camera(id)?.shot);
    match shot.and_then(|id| world.cameras.stage(id)) {
        None => "add rigs.avoid to its rig",
        Some(shot) if shot.about().avoids => "choose another `azimuth` or `size`",
        Some(_) => "take away its `avoid = false`",
    }
}

/// A solid so thin, or a camera so fast, that no tick finds one in the other.
pub fn passed_through(world: &World, last: &ShotMeasure, look: &ShotMeasure) -> Option<String> {
    let scene = &world.scene;
    let state = &look.viewpoint.state;
    let filter = Filter { layers: state.layers, ignore: &[look.own_body(scene)?] };
    let solid = scene.cast(last.viewpoint.state.position, state.position, 0.0, filter)?.node?;
    // A moving one may merely have come to where the camera was.
    let is_still = scene.place_between(solid, 0.0).abs_diff_eq(scene.place(solid), 1e-9);
    let message = || format!("the camera passes through {}; steer its move round that", name(scene, solid));
    is_still.then(|| inside(world, look).unwrap_or_else(message))
}

pub fn inside(world: &World, look: &ShotMeasure) -> Option<String> {
    let scene = &world.scene;
    if let Some(solid) = look.solid_round_camera(scene) {
        return Some(format!("the camera is inside {}; move it out, or {}", name(scene, solid), avoiding(world, look)));
    }
    let solid = look.solid_in_near_plane(scene)?;
    Some(format!("the near plane cuts {}; move the camera away, or lower its `near`", name(scene, solid)))
}
