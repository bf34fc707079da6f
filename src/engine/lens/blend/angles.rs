//! Interpolates a camera's rotation by its angles, so that a blend between level cameras stays level.

use glam::{DQuat, DVec3, EulerRot};

use crate::engine::math::{lerp, rotation, smoothstep, unwrap_angle};

/// The degrees of pitch from which a direction counts as steep, and the further degrees after which it fully does.
pub const STEEP_FROM: f64 = 72.0;
const STEEP_FADE: f64 = 15.0;

/// What a blend remembers from one step to the next: mostly the degrees that it turns through from end to end.
///
/// Moving cameras can pass through being exactly opposite. The short way round would then change sides at once, so a
/// blend keeps to the way that it began.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct BlendMemory {
    pub(super) yaw: f64,
    pub(super) roll: f64,
    /// The turn of the camera's position round the subject.
    pub(super) azimuth: f64,
    /// The turns in [`PolarAngles`].
    pub(super) polar_yaw: f64,
    polar_pitch: f64,
    /// From 0 to 1, the nearest that the path has come to leading through the subject. It never falls, so the aim at
    /// the subject does not return once it has been given up.
    pub(super) pass_through: f64,
    pub(super) has_begun: bool,
}

/// Interpolates an angle in degrees. Of the ways round, it takes the one nearest to `turn`, and stores that in `turn`.
pub fn lerp_angle(from: f64, to: f64, weight: f64, turn: &mut f64) -> f64 {
    *turn = unwrap_angle(to - from, *turn);
    from + *turn * weight
}

/// 0 for an ordinary pitch, rising to 1 toward straight up or down, where "level" loses its meaning.
pub fn steepness(pitch: f64) -> f64 {
    smoothstep((pitch.abs() - STEEP_FROM) / STEEP_FADE)
}

/// A slerp that does not jump when `a` and `b` pass through being opposite, where the short way changes sides.
/// Over the last 90 degrees before that, the rotation with the greater share takes over.
pub fn stable_slerp(a: DQuat, b: DQuat, share: f64) -> DQuat {
    if share == 0.0 || share == 1.0 {
        return rotation::slerp(a, b, share);
    }
    let transition_width = ((180.0 - rotation::degrees_between(a, b)) / 90.0).clamp(1e-9, 1.0);
    let sharpened = (share - 0.5) / transition_width + 0.5;
    rotation::slerp(a, b, sharpened.clamp(0.0, 1.0))
}

/// A rotation as Ry(yaw) Rz(bank) Rx(pitch), in degrees. Unlike the usual angles, these are steady when the camera
/// looks straight up or down.
struct PolarAngles {
    yaw: f64,
    bank: f64,
    pitch: f64,
}

impl PolarAngles {
    fn of(rotation: DQuat) -> PolarAngles {
        let (yaw, bank, pitch) = rotation.to_euler(EulerRot::YZX);
        PolarAngles { yaw: yaw.to_degrees(), bank: bank.to_degrees(), pitch: pitch.to_degrees() }
    }

    fn rotation(&self) -> DQuat {
        DQuat::from_euler(EulerRot::YZX, self.yaw.to_radians(), self.bank.to_radians(), self.pitch.to_radians())
    }
}

/// The turn from one camera's rotation to another's.
pub struct Pan {
    from: DQuat,
    to: DQuat,
    /// Pitch, yaw and roll as X, Y and Z, in degrees.
    pub from_angles: DVec3,
    pub to_angles: DVec3,
    /// The [`steepness`] of the steeper end.
    pub steepness: f64,
}

impl Pan {
    pub fn new(from: DQuat, to: DQuat) -> Pan {
        let from_angles = rotation::to_euler(from);
        let to_angles = rotation::to_euler(to);
        Pan { from, to, from_angles, to_angles, steepness: steepness(from_angles.x).max(steepness(to_angles.x)) }
    }

    /// The rotation at `weight` of the way. It is level if both ends are.
    pub fn rotation_at(&self, weight: f64, memory: &mut BlendMemory) -> DQuat {
        let pitch = lerp(self.from_angles.x, self.to_angles.x, weight);
        let yaw = lerp_angle(self.from_angles.y, self.to_angles.y, weight, &mut memory.yaw);
        let roll = lerp_angle(self.from_angles.z, self.to_angles.z, weight, &mut memory.roll);
        let by_usual_angles = rotation::from_euler(DVec3::new(pitch, yaw, roll));
        if self.steepness == 0.0 {
            memory.polar_yaw = memory.yaw;
            return by_usual_angles;
        }
        stable_slerp(by_usual_angles, self.steep_rotation_at(weight, memory), self.steepness)
    }

    /// The same, for when one end looks nearly straight up or down.
    fn steep_rotation_at(&self, weight: f64, memory: &mut BlendMemory) -> DQuat {
        let from = PolarAngles::of(self.from);
        let to = PolarAngles::of(self.to);
        let between = PolarAngles {
            yaw: lerp_angle(from.yaw, to.yaw, weight, &mut memory.polar_yaw),
            bank: lerp(from.bank, to.bank, weight),
            pitch: lerp_angle(from.pitch, to.pitch, weight, &mut memory.polar_pitch),
        };
        // The polar angles in turn lose their meaning for a camera that lies on its side. A slerp takes over there.
        let on_its_side = steepness(from.bank).max(steepness(to.bank));
        stable_slerp(between.rotation(), rotation::slerp(self.from, self.to, weight), on_its_side)
    }
}
