//! What a stage can see and do while it runs.

use glam::{DQuat, DVec2, DVec3};

use super::AvoidLog;
use crate::engine::lens::{CameraState, Correction, Optics};
use crate::engine::math::rotation;
use crate::engine::scene::{ActorMeasure, Camera, Casts, Scene, TickCorrection};
use crate::engine::value::{NodeId, Target};

/// A point that moves with a target.
#[derive(Debug, Clone, Copy)]
pub struct TargetPoint {
    pub target: Target,
    /// In the target's own axes.
    pub offset: DVec3,
}

/// A camera in the middle of its tick, as a stage sees it.
pub struct StageContext<'a> {
    pub scene: &'a mut Scene,
    pub casts: &'a dyn Casts,
    pub avoid_log: &'a mut AvoidLog,
    pub camera: NodeId,
    /// The picture's width over its height.
    pub aspect: f64,
    /// The share of the picture's width and height that the letterbox leaves.
    pub safe: DVec2,
    /// The world's time.
    pub seconds: f64,
    /// The length of this tick, in seconds.
    pub dt: f64,
    /// Whether damping must be skipped, as on the first tick and after a teleport.
    pub snap: bool,
    /// Whether a view shows the camera, or it is filmed though it is not live.
    pub is_shown: bool,
    /// Whether anything takes the camera's corrections. If not, a stage that only adds a correction need not run.
    pub is_picture_used: bool,
    /// Whether a replay leaves the camera's picture out. A shot must still raise any error that it would have raised.
    pub is_unfilmed: bool,
    /// Whether a view has shown the camera since before this tick, so that a sudden move would be seen.
    pub was_shown: bool,
    /// The camera's subject, for a stage that works on it and has no target of its own.
    pub subject: Option<TargetPoint>,
    /// What each of the cameras that the stage reads is showing, or None for one that has been destroyed.
    pub sources: &'a [Option<CameraState>],
    /// The line of action's two ends, as the audience sees them from left to right.
    pub line: Option<[Target; 2]>,
}

impl StageContext<'_> {
    pub fn camera_body(&self) -> &Camera {
        self.scene.camera(self.camera).expect("a rig belongs to a camera")
    }

    pub fn camera_body_mut(&mut self) -> &mut Camera {
        self.scene.camera_mut(self.camera).expect("a rig belongs to a camera")
    }

    /// Measures actors as this camera draws them.
    pub fn measure(&self) -> ActorMeasure<'_> {
        self.scene.measure_for(self.camera_body().layers)
    }

    /// The length of this tick, or None if damping must be skipped.
    pub fn damped_dt(&self) -> Option<f64> {
        (!self.snap).then_some(self.dt)
    }

    /// Whether this tick is one of those, so many a second, in which slow work is done.
    ///
    /// They go by the clock, and so are the same at any frame rate. A tick that skips its damping is always one.
    pub fn is_sample_due(&self, samples_per_second: f64) -> bool {
        /// Keeps a sample that falls exactly on a tick from being rounded into the next tick.
        const EARLY: f64 = 1e-6;
        let samples_by = |seconds: f64| (seconds * samples_per_second + EARLY) as i64;
        self.snap || samples_by(self.seconds) != samples_by(self.seconds - self.dt)
    }

    /// The camera's position in the world, without corrections.
    pub fn position(&self) -> DVec3 {
        self.scene.position(self.camera)
    }

    /// The camera's rotation in the world, without its roll or corrections.
    pub fn rotation(&self) -> DQuat {
        self.scene.rotation(self.camera)
    }

    pub fn optics(&self) -> Optics {
        self.camera_body().lens.optics(self.aspect)
    }

    /// Turns a screen point within what the letterbox leaves into a point of the whole picture.
    pub fn in_safe_area(&self, point: DVec2) -> DVec2 {
        (point - 0.5) * self.safe + 0.5
    }

    /// What the camera's `roll` property adds to its rotation.
    pub fn roll(&self) -> DQuat {
        let roll = self.camera_body().roll;
        if roll == 0.0 { DQuat::IDENTITY } else { DQuat::from_rotation_z(roll.to_radians()) }
    }

    pub fn set_pose(&mut self, position: DVec3, rotation: DQuat) {
        self.scene.set_position(self.camera, position);
        self.scene.set_rotation(self.camera, rotation);
    }

    /// A level rotation, held back from spinning near the vertical. `direction` keeps its place on screen.
    pub fn without_spin(&self, level: DQuat, direction: DVec3) -> DQuat {
        if self.snap { level } else { rotation::without_spin(level, direction, self.rotation(), self.dt) }
    }

    /// Zooms so that `half_height` metres show above the picture's centre, at `depth` metres from the camera.
    pub fn zoom_to_show(&mut self, half_height: f64, depth: f64) {
        let aspect = self.aspect;
        let lens = &mut self.camera_body_mut().lens;
        if lens.orthographic {
            lens.ortho_size = half_height.max(1e-9);
        } else {
            lens.set_slope(half_height / depth.max(1e-9), aspect);
        }
    }

    /// What impulses and earlier stages have added in this tick.
    pub fn correction(&self) -> Correction {
        self.camera_body().correction_in(self.scene.epoch()).unwrap_or(Correction::NONE)
    }

    /// Adds to what the camera shows in this tick, and leaves its pose alone.
    pub fn correct(&mut self, correction: Correction) {
        correct(self.scene, self.camera, correction);
    }
}

/// Adds to what a camera shows, for the present tick.
pub fn correct(scene: &mut Scene, camera: NodeId, correction: Correction) {
    let epoch = scene.epoch();
    if let Some(camera) = scene.camera_mut(camera) {
        if camera.correction.epoch != epoch {
            camera.correction = TickCorrection { epoch, total: Correction::NONE };
        }
        camera.correction.total.add(correction);
    }
}
