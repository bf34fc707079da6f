//! `inside_geometry`.

use super::Sight;
use crate::director::World;
use crate::scene::{Filter, Scene};
use crate::value::NodeId;

/// A node's name, and its model's if it is a part of one.
pub fn name(scene: &Scene, id: NodeId) -> String {
    let model =
        scene[id].part.as_ref().and_then(|part| scene.get(part.model)).filter(|model| model.name() != scene[id].name());
    format!("'{}'{}", scene[id].name(), model.map(|model| format!(" of '{}'", model.name())).unwrap_or_default())
}

/// What the camera cannot run into: a first-person one sits inside the body that carries it, and may carry things itself.
fn own_body(scene: &Scene, camera: NodeId) -> NodeId {
    let carrier = scene[camera].parent().map(|parent| scene.actor_of(parent));
    carrier.filter(|parent| scene[*parent].has_surface()).unwrap_or(camera)
}

/// A solid so thin, or a camera so fast, that no tick finds one in the other.
pub fn passed_through(world: &World, last: &Sight, sight: &Sight) -> Option<String> {
    let (scene, state) = (&world.scene, &sight.state);
    let filter = Filter { layers: state.layers, ignore: &[own_body(scene, sight.camera?)] };
    let solid = scene.cast(last.state.position, state.position, 0.0, filter)?.node;
    // A moving one may merely have come to where the camera was.
    let is_still = scene.placed_between(solid, 0.0).0.abs_diff_eq(scene.place(solid), 1e-9);
    let message = || format!("the camera passes through {}; steer its move round that", name(scene, solid));
    is_still.then(|| inside(world, sight).unwrap_or_else(message))
}

pub fn inside(world: &World, sight: &Sight) -> Option<String> {
    let (scene, state) = (&world.scene, &sight.state);
    let filter = Filter { layers: state.layers, ignore: &[own_body(scene, sight.camera?)] };
    if let Some(solid) = scene.holding(state.position, filter) {
        return Some(format!("the camera is inside {}; move it out, or add rigs.avoid to its rig", name(scene, solid)));
    }
    let corners =
        [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)].map(|corner| state.point_at(corner.into(), state.optics.near));
    let solid = scene.cut_by(corners, filter)?;
    Some(format!("the near plane cuts {}; move the camera away, or lower its `near`", name(scene, solid)))
}
