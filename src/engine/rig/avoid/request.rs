//! What each method of avoidance is given, and what it returns.

use glam::{DQuat, DVec2, DVec3};

use crate::engine::lens::{Correction, Optics};
use crate::engine::rig::StageContext;

/// Where the earlier stages want the camera, and what it must see from there. All of it is in the world's axes.
#[derive(Clone, Copy)]
pub struct AvoidRequest {
    /// The point that must stay in sight. The camera moves in toward it, and swings about it.
    pub pivot: DVec3,
    /// The camera's position before avoidance.
    pub wanted: DVec3,
    /// The camera's rotation, once its `aim` has turned it.
    pub facing: DQuat,
    /// The part of the way from the pivot to the camera that is a sideways offset.
    pub shoulder: DVec3,
    /// Whether smooth avoidance may go by what it last found along the boom. The camera's own move is always tested.
    pub may_skip_look: bool,
}

pub struct Outcome {
    pub correction: Correction,
    /// Whether the camera moved at once, which the audience sees as a pop.
    pub has_jumped: bool,
    /// Whether something hides the target, but has not done so for long enough to count.
    pub is_waiting: bool,
}

impl Outcome {
    /// Notes what `check` needs to know.
    pub fn log(&self, context: &mut StageContext) {
        let epoch = context.scene.epoch();
        if self.has_jumped {
            context.avoid_log.note_jump(context.camera, epoch);
        }
        if self.is_waiting {
            context.avoid_log.note_wait(context.camera, epoch);
        }
    }
}

impl AvoidRequest {
    /// The correction that moves the camera by `shift`, and turns it by `turn` in the world's axes.
    pub fn correction(&self, shift: DVec3, turn: DQuat) -> Correction {
        Correction { position: shift, rotation: (self.facing.inverse() * turn * self.facing).normalize(), fov: 0.0 }
    }
}

/// The metres from the centre of the near plane to its corners.
pub fn near_plane_radius(optics: &Optics, aspect: f64) -> f64 {
    DVec2::new(aspect, 1.0).length() * optics.half_height(optics.near)
}
