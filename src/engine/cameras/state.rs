//! What one camera shows, and what its subject is.

use glam::{DQuat, DVec3};

use super::Cameras;
use crate::engine::lens::CameraState;
use crate::engine::scene::{Camera, Focus, Scene};
use crate::engine::value::{NodeId, Target};

/// Metres to the plane of focus, for a camera with nothing to focus on.
const DEFAULT_FOCUS: f64 = 10.0;
const MILLIMETRES_PER_METRE: f64 = 1000.0;

impl Cameras {
    /// A camera's subject, and the offset from there to the point that it looks at.
    ///
    /// That is its `subject`, or else its `aim`, or else the target of its rig.
    pub fn subject_of(&self, scene: &Scene, id: NodeId) -> Option<(Target, DVec3)> {
        let node = scene.get(id)?;
        let camera = node.camera()?;
        if let Some(subject) = scene.living(camera.subject) {
            return Some((subject, DVec3::ZERO));
        }
        if let Some(aim) = scene.living(node.aim.target()) {
            return Some((aim, node.aim.offset));
        }
        // The stage that turns a camera comes after the one that places it, and knows the subject best.
        let stages = self.stages_of(camera).map(|stage| stage.info()).filter(|about| !about.follows_subject);
        stages.filter_map(|about| Some((scene.living(about.target)?, about.offset))).last()
    }

    fn subject_point(&self, scene: &Scene, id: NodeId, camera: &Camera) -> Option<DVec3> {
        let is_set_by_script = camera.subject.is_some() || scene[id].aim.target().is_some();
        if !is_set_by_script && let Some(framed) = self.stages_of(camera).find_map(|stage| stage.framed()) {
            return Some(framed.centre);
        }
        let (target, offset) = self.subject_of(scene, id)?;
        Some(scene.locate_offset(target, offset))
    }

    /// What a camera shows in a picture of this shape, with its roll and its corrections.
    pub fn state(&self, scene: &Scene, id: NodeId, aspect: f64) -> Option<CameraState> {
        let camera = scene.camera(id)?;
        let mut state = CameraState {
            position: scene.position(id),
            rotation: scene.rotation(id),
            optics: camera.lens.optics(aspect),
            stops: camera.exposure.stops(),
            aperture_diameter: 0.0,
            focus: DEFAULT_FOCUS,
            layers: camera.layers,
            subject: self.subject_point(scene, id, camera),
        };
        if camera.roll != 0.0 {
            state.rotation *= DQuat::from_rotation_z(camera.roll.to_radians());
        }
        if let Some(correction) = camera.correction_in(scene.epoch()) {
            state.position += correction.position;
            state.rotation *= correction.rotation;
            state.optics = correction.zoomed(state.optics);
        }
        if camera.depth_of_field {
            let depth_of = |point: DVec3| -state.to_camera_space(point).z;
            let focus = match camera.focus {
                Some(Focus::Distance(distance)) => Some(distance),
                Some(Focus::On(target)) => scene.living(Some(target)).map(|target| depth_of(scene.locate(target))),
                None => state.subject.map(depth_of),
            };
            state.focus = focus.unwrap_or(DEFAULT_FOCUS).max(state.optics.near);
            state.aperture_diameter =
                camera.lens.focal_length(aspect) / MILLIMETRES_PER_METRE / camera.exposure.aperture;
        }
        Some(state)
    }
}
