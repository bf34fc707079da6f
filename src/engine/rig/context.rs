//! What a stage can see and do while it runs.

use glam::{DQuat, DVec2, DVec3};

use crate::engine::lens::{CameraState, Correction, Optics};
use crate::engine::math::rotation;
use crate::engine::scene::{Camera, Casts, Measure, Scene};
use crate::engine::value::{NodeId, Target};

/// A camera in the middle of its tick, as a stage sees it.
pub struct StageContext<'a> {
    pub scene: &'a mut Scene,
    pub casts: &'a dyn Casts,
    pub camera: NodeId,
    pub aspect: f64,
    /// The share of the picture's width and height that the letterbox leaves.
    pub safe: DVec2,
    pub seconds: f64,
    pub dt: f64,
    /// Whether damping must be skipped.
    pub snap: bool,
    /// Whether a view shows the camera, or it is filmed though it is not live.
    pub is_shown: bool,
    /// Whether a view has shown the camera since before this tick, so that a sudden move would be seen.
    pub is_watched: bool,
    /// For a stage that guards the camera's subject: that subject, and an offset from it in its own axes.
    pub subject: Option<(Target, DVec3)>,
    /// What each of the cameras that the stage reads is showing, or None for one that has been destroyed.
    pub sources: &'a [Option<CameraState>],
    /// The line of action's two ends, as the audience sees them from left to right.
    pub line: Option<[Target; 2]>,
}

impl StageContext<'_> {
    pub(super) fn body(&self) -> &Camera {
        self.scene.camera(self.camera).expect("a rig belongs to a camera")
    }

    pub(super) fn body_mut(&mut self) -> &mut Camera {
        self.scene.camera_mut(self.camera).expect("a rig belongs to a camera")
    }

    /// Measures actors as this camera draws them.
    pub(super) fn measure(&self) -> Measure<'_> {
        self.scene.measure_for(self.body().layers)
    }

    /// The length of this tick, or None if damping must be skipped.
    pub(super) fn damped_dt(&self) -> Option<f64> {
        (!self.snap).then_some(self.dt)
    }

    pub(super) fn position(&self) -> DVec3 {
        self.scene.position(self.camera)
    }

    pub(super) fn rotation(&self) -> DQuat {
        self.scene.rotation(self.camera)
    }

    pub(super) fn optics(&self) -> Optics {
        self.body().lens.optics(self.aspect)
    }

    /// A point of the part that the letterbox leaves, as a point of the whole picture.
    pub(super) fn on_screen(&self, point: DVec2) -> DVec2 {
        (point - 0.5) * self.safe + 0.5
    }

    /// What `roll` will add to the camera's own rotation.
    pub(super) fn tilt(&self) -> DQuat {
        let roll = self.body().roll;
        if roll == 0.0 { DQuat::IDENTITY } else { DQuat::from_rotation_z(roll.to_radians()) }
    }

    pub(super) fn place(&mut self, position: DVec3, rotation: DQuat) {
        self.scene.set_position(self.camera, position);
        self.scene.set_rotation(self.camera, rotation);
    }

    /// A level rotation that keeps `direction` in its place on screen, without spinning near the vertical.
    pub(super) fn steadied(&self, level: DQuat, direction: DVec3) -> DQuat {
        if self.snap { level } else { rotation::steadied(level, direction, self.rotation(), self.dt) }
    }

    /// Zooms so that `half` metres show above the centre, at `depth`.
    pub(super) fn show_height(&mut self, half: f64, depth: f64) {
        let aspect = self.aspect;
        let lens = &mut self.body_mut().lens;
        if lens.orthographic {
            lens.ortho_size = half.max(1e-9);
        } else {
            lens.set_slope(half / depth.max(1e-9), aspect);
        }
    }

    /// What impulses and earlier stages have added in this tick.
    pub(super) fn correction(&self) -> Correction {
        self.body().correction_in(self.scene.epoch()).unwrap_or(Correction::NONE)
    }

    pub(super) fn correct(&mut self, correction: Correction) {
        correct(self.scene, self.camera, correction);
    }
}

/// Adds to what a camera shows, for the present tick.
pub fn correct(scene: &mut Scene, camera: NodeId, correction: Correction) {
    let epoch = scene.epoch();
    if let Some(camera) = scene.camera_mut(camera) {
        if camera.correction.0 != epoch {
            camera.correction = (epoch, Correction::NONE);
        }
        camera.correction.1.add(correction);
    }
}
