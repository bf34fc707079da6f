//! Keeps the subject in frame during a blend, by correcting the blended camera's rotation and zoom.

use glam::{DQuat, DVec2, DVec3};

use super::angles::{Pan, STEEP_FROM, stable_slerp, steepness};
use crate::engine::lens::CameraState;
use crate::engine::math::{lerp, portable, rotation, smoothstep};

/// Two cameras count as parallel when they face the same way, and less so up to this many degrees apart.
const PARALLEL_WITHIN: f64 = 10.0;
/// A little less than the sine of [`STEEP_FROM`].
const GENTLE_SINE: f64 = 0.95;

/// From 0 to 1, how strongly a blend aims at the subject. It fades as the subject leaves either camera's view.
pub fn strength(from: &CameraState, to: &CameraState, weight: f64) -> f64 {
    let (Some(from_subject), Some(to_subject)) = (from.subject, to.subject) else { return 0.0 };
    let from_local = from.to_camera_space(from_subject);
    let to_local = to.to_camera_space(to_subject);
    let visibility = visibility(from, from_local).min(visibility(to, to_local));
    if visibility > 0.0 {
        // An ease that overshoots can carry the camera past the subject. So the aim fades out between 80% and 40% of
        // the subject's depth at the nearer end.
        let z = lerp(from_local.z, to_local.z, weight);
        let nearer_z = from_local.z.max(to_local.z);
        visibility * smoothstep(2.5 * z / nearer_z - 1.0)
    } else {
        0.0
    }
}

/// 1 for a point in camera space that is in or near the picture, falling to 0 for one far outside it or behind.
fn visibility(camera: &CameraState, local: DVec3) -> f64 {
    // In picture sizes. The fade is from 1 to 2.
    let off_centre = (camera.optics.to_screen(local).truncate() - 0.5).abs().max_element();
    // A point is fully ahead once its depth is a tenth of its distance, and also the lesser of `near` and 0.1 m.
    let full_depth = camera.optics.near.min(0.1).max(0.1 * local.length());
    smoothstep(2.0 - off_centre) * smoothstep(-local.z / full_depth)
}

/// One step of a blend, as far as aiming needs it.
pub struct Aim<'a> {
    pub from: &'a CameraState,
    pub to: &'a CameraState,
    pub weight: f64,
    pub pan: &'a Pan,
    /// The blended camera's roll, in degrees.
    pub roll: f64,
    /// Whether the camera travels on a line, not an arc.
    pub is_straight: bool,
}

impl Aim<'_> {
    /// Zooms and turns the blended camera toward the subject, by `strength` from 0 to 1.
    pub fn apply(&self, state: &mut CameraState, strength: f64) {
        let (Some(from_subject), Some(to_subject), Some(subject)) = (self.from.subject, self.to.subject, state.subject)
        else {
            return;
        };
        // Each end's subject, in the space of that end's camera.
        let from_local = self.from.to_camera_space(from_subject);
        let to_local = self.to.to_camera_space(to_subject);

        if self.from.optics.slope != self.to.optics.slope {
            let even_slope = self.slope_for_even_size(-from_local.z, -to_local.z);
            state.optics.slope = lerp(state.optics.slope, even_slope, strength);
        }
        let screen = if self.is_straight {
            // This is how the subject moves before a camera that does not turn, so parallel cameras make no turn.
            state.optics.to_screen(from_local.lerp(to_local, self.weight)).truncate()
        } else {
            self.screen_point_on_arc(from_local, to_local, state.to_screen(subject).truncate())
        };

        // A subject that is past straight below or above a camera cannot be framed by a level turn from there.
        let pan = self.pan;
        let angles = pan.from_angles.lerp(pan.to_angles, self.weight).with_z(self.roll);
        let direction = state.optics.direction_at(screen, subject.distance(state.position));
        let steepness = pan
            .steepness
            .max(steepness_toward(from_local, pan.from_angles))
            .max(steepness_toward(to_local, pan.to_angles))
            .max(steepness_toward(direction, angles));

        let aimed = rotation_that_frames(state, subject, direction, self.roll, steepness);
        state.rotation = stable_slerp(state.rotation, aimed, strength);
    }

    /// The lens's slope at which the height that is shown at the subject changes at an even rate.
    fn slope_for_even_size(&self, from_depth: f64, to_depth: f64) -> f64 {
        let weight = self.weight.clamp(0.0, 1.0);
        let half_height = lerp(self.from.optics.slope * from_depth, self.to.optics.slope * to_depth, weight);
        half_height / lerp(from_depth, to_depth, weight)
    }

    /// Where the subject should show: on the line between its screen points at the two ends. `unaimed` is where it
    /// would show with no aiming.
    fn screen_point_on_arc(&self, from_local: DVec3, to_local: DVec3, unaimed: DVec2) -> DVec2 {
        let from_screen = self.from.optics.to_screen(from_local).truncate();
        let to_screen = self.to.optics.to_screen(to_local).truncate();
        let on_line = from_screen.lerp(to_screen, self.weight);
        // Parallel cameras should not turn, so with them the subject may drift by up to a quarter of the line's length.
        let drift = (unaimed - on_line).clamp_length_max(from_screen.distance(to_screen) / 4.0);
        let degrees_apart = rotation::degrees_between(self.from.rotation, self.to.rotation);
        on_line + drift * (1.0 - smoothstep(degrees_apart / PARALLEL_WITHIN))
    }
}

/// The steepness of a direction in camera space, for a camera whose pitch, yaw and roll are `angles`.
fn steepness_toward(local: DVec3, angles: DVec3) -> f64 {
    // A tangent is never less than its angle, so this rules out most directions with no trigonometry.
    let radians_to_spare = (STEEP_FROM - angles.x.abs()).to_radians();
    if local.z < 0.0 && local.truncate().length() < radians_to_spare * -local.z {
        return 0.0;
    }
    let unrolled = DQuat::from_rotation_z(angles.z.to_radians()) * local;
    steepness(angles.x + portable::atan2(unrolled.y, -unrolled.z).to_degrees())
}

/// The rotation that shows `subject` along `local_direction`, in camera space. It has the given roll, unless the view is
/// steep: it then tends to the least turn from the camera's present rotation.
fn rotation_that_frames(
    state: &CameraState,
    subject: DVec3,
    local_direction: DVec3,
    roll: f64,
    view_steepness: f64,
) -> DQuat {
    let to_subject = subject - state.position;
    let distance = to_subject.length();
    let direction = match to_subject.try_normalize() {
        Some(direction) if distance > 1e-6 => direction,
        _ => return state.rotation,
    };
    let roll = DQuat::from_rotation_z(roll.to_radians());
    let unrolled = roll * local_direction;
    let level = rotation::level_onto(direction, unrolled, state.rotation) * roll;

    // A level camera can no longer frame a subject at the side of its picture well before that is straight below.
    let sine_of_pitch = direction.y / unrolled.with_x(0.0).length().max(1e-12);
    if view_steepness == 0.0 && sine_of_pitch.abs() < GENTLE_SINE {
        return level;
    }
    let needed_pitch = portable::asin(sine_of_pitch.clamp(-1.0, 1.0)).to_degrees();
    let steepness = view_steepness.max(steepness(needed_pitch));
    let least_turn = DQuat::from_rotation_arc((state.rotation * local_direction).normalize(), direction);
    stable_slerp(level, (least_turn * state.rotation).normalize(), steepness)
}
