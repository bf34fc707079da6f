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

pub fn inside(world: &World, sight: &Sight) -> Option<String> {
    let (scene, state, camera) = (&world.scene, &sight.state, sight.camera?);
    // A first-person camera sits inside the body that carries it, and may carry things itself.
    let carrier =
        scene[camera].parent().map(|parent| scene.actor_of(parent)).filter(|parent| scene[*parent].has_surface());
    let filter = Filter { layers: state.layers, ignore: &[carrier.unwrap_or(camera)] };
    if let Some(solid) = scene.holding(state.position, filter) {
        return Some(format!("the camera is inside {}; move it out, or add rigs.avoid to its rig", name(scene, solid)));
    }
    let corners =
        [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)].map(|corner| state.point_at(corner.into(), state.optics.near));
    let solid = scene.cut_by(corners, filter)?;
    Some(format!("the near plane cuts {}; move the camera away, or lower its `near`", name(scene, solid)))
}
