//! The frames within a tick that has a cut. What moves steadily is interpolated, as in any tick. What the script has put on
//! its mark is there already, and the new camera has no earlier picture to come from.

use crate::engine::lens::CameraState;
use crate::engine::value::{NodeId, ViewId};
use crate::engine::world::World;

impl World {
    /// Whether the main view has cut or jumped in this tick.
    pub fn has_cut(&self) -> bool {
        self.cameras.view_has_jumped(ViewId::MAIN) && self.cameras.views[0].enabled
    }

    /// Ends a step, once no more of the script will run in it.
    pub fn settle_moves(&mut self) {
        let has_cut = self.has_cut();
        self.scene.settle_moves(has_cut);
    }

    /// Takes a camera's present picture back to `share` of the tick, by as much as the camera's node moves.
    pub fn rewind(&self, state: &mut CameraState, camera: NodeId, share: f64) {
        let scene = &self.scene;
        let Some(body) = scene.camera(camera) else { return };
        let moved_by = |id: NodeId| scene.place_between(id, share).translation - scene.place(id).translation;
        let subject = self.cameras.subject_of(scene, camera).and_then(|(target, _)| target.node());
        let subject_moved = subject.map(moved_by).unwrap_or_default();
        state.subject = state.subject.map(|point| point + subject_moved);
        // A rig that has only now begun has no motion of its own, so it goes along with its subject.
        if subject.is_some() && body.stages().next().is_some() && scene.was_put(camera) {
            state.position += subject_moved;
            return;
        }
        state.position += moved_by(camera);
        let earlier = scene.placed_between(camera, share).1;
        if earlier != scene.rotation(camera) {
            state.rotation = (earlier * scene.rotation(camera).inverse() * state.rotation).normalize();
        }
    }
}
