//! What one camera shows, and what its shot is of.

use glam::{DQuat, DVec2, DVec3};

use super::Cameras;
use crate::engine::lens::CameraState;
use crate::engine::scene::{Camera, Focus, Scene};
use crate::engine::value::{NodeId, Target, ViewId};
use crate::engine::world::World;

impl Cameras {
    /// What a camera's shot is of, and the way from there to the point that it looks at.
    pub fn subject_of(&self, scene: &Scene, id: NodeId) -> Option<(Target, DVec3)> {
        let node = scene.get(id)?;
        let camera = node.camera()?;
        let own = scene.living(camera.subject).map(|subject| (subject, DVec3::ZERO));
        own.or_else(|| Some((scene.living(node.aim.target())?, node.aim.offset))).or_else(|| {
            // The stage that turns a camera comes after the one that places it, and knows the subject best.
            let each = self.stages_of(camera).map(|stage| stage.about()).filter(|about| !about.guards);
            each.filter_map(|about| Some((scene.living(about.target)?, about.offset))).last()
        })
    }

    fn subject_point(&self, scene: &Scene, id: NodeId, camera: &Camera) -> Option<DVec3> {
        let is_chosen = camera.subject.is_some() || scene[id].aim.target().is_some();
        let framed = self.stages_of(camera).filter(|_| !is_chosen).find_map(|stage| stage.framed());
        let named = || self.subject_of(scene, id).map(|(target, offset)| scene.locate_offset(target, offset));
        framed.map(|framed| framed.centre).or_else(named)
    }
}

impl World {
    /// The shape of the view that shows it, or else of the main view.
    pub fn aspect_of(&self, camera: NodeId) -> f64 {
        self.view_aspect(if self.cameras.views.len() > 1 {
            self.view_of(camera).unwrap_or(ViewId::MAIN)
        } else {
            ViewId::MAIN
        })
    }

    /// The share of a camera's picture that the letterbox leaves. Only the main view has one.
    pub fn room_of(&self, camera: NodeId) -> DVec2 {
        let is_on_main = self.cameras.views.len() == 1 || self.view_of(camera).is_none_or(|view| view == ViewId::MAIN);
        if is_on_main { self.screen.safe() } else { DVec2::ONE }
    }

    /// The line of action, unless one of its ends has been destroyed.
    pub fn living_line(&self) -> Option<[Target; 2]> {
        self.cameras.line.filter(|ends| ends.iter().all(|end| self.scene.living(Some(*end)).is_some()))
    }

    pub fn state_of(&self, id: NodeId) -> Option<CameraState> {
        self.state_at(id, self.aspect_of(id))
    }

    /// What a camera shows in a picture of this shape, with its corrections.
    pub fn state_at(&self, id: NodeId, aspect: f64) -> Option<CameraState> {
        let camera = self.scene.camera(id)?;
        let mut state = CameraState {
            position: self.scene.position(id),
            rotation: self.scene.rotation(id),
            optics: camera.lens.optics(aspect),
            stops: camera.exposure.stops(),
            opening: 0.0,
            focus: 10.0,
            layers: camera.layers,
            subject: self.cameras.subject_point(&self.scene, id, camera),
        };
        if camera.roll != 0.0 {
            state.rotation *= DQuat::from_rotation_z(camera.roll.to_radians());
        }
        if let Some(correction) = camera.correction_in(self.scene.epoch()) {
            state.position += correction.position;
            state.rotation *= correction.rotation;
            state.optics = correction.zoomed(state.optics);
        }
        if camera.depth_of_field {
            let sharp = match camera.focus {
                Some(Focus::Distance(distance)) => Some(distance),
                Some(Focus::On(target)) => {
                    self.scene.living(Some(target)).map(|target| -state.see(self.scene.locate(target)).z)
                }
                None => state.subject.map(|subject| -state.see(subject).z),
            };
            state.focus = sharp.unwrap_or(state.focus).max(state.optics.near);
            state.opening = camera.lens.focal_length(aspect) / 1000.0 / camera.exposure.aperture;
        }
        Some(state)
    }
}
