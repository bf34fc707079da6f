//! The camera partway between two others. It stays level, and keeps their subject in frame.
//!
//! A blend first finds the position, on a line or an arc. It then interpolates the rotation, and last turns the camera
//! so that the subject moves smoothly across the screen.

mod aim;
mod angles;
#[cfg(test)]
mod tests;

use glam::DVec3;

use super::CameraState;
use crate::engine::math::{lerp, portable, smoothstep};
use crate::engine::value::choice;
pub use angles::BlendMemory;
use angles::{Pan, lerp_angle};

choice!(
    /// The shape of a blend's path round its subject.
    Arc { Straight = "straight", Spherical = "spherical", Cylindrical = "cylindrical" }
);

/// Degrees between the two cameras, as seen from the subject, from which a straight blend counts as passing through
/// the subject; and the further degrees after which it fully does.
const PASS_THROUGH_FROM: f64 = 160.0;
const PASS_THROUGH_FADE: f64 = 16.0;

/// The state at `weight` of the way from one camera to another. `memory` must be the same for all steps of one blend.
pub fn blend(from: &CameraState, to: &CameraState, weight: f64, arc: Arc, memory: &mut BlendMemory) -> CameraState {
    let position = blend_position(from, to, weight, arc, memory);
    let mut aim_strength = aim::strength(from, to, weight);

    if let Some([from_pivot, to_pivot]) = pivots(from, to) {
        if arc == Arc::Straight {
            // Aiming at a subject that passes through the camera would flip the view, so the view pans evenly instead.
            let nearness = pass_through(from.position - from_pivot, to.position - to_pivot);
            memory.pass_through = memory.pass_through.max(nearness);
            aim_strength *= 1.0 - memory.pass_through;
        }
        // Where both ways round are about as short, the camera turns the way that it travels. A quarter of the
        // azimuth is enough to tip that choice.
        if !memory.has_begun && (arc != Arc::Straight || aim_strength > 0.0) {
            memory.yaw = memory.azimuth / 4.0;
            memory.polar_yaw = memory.azimuth / 4.0;
        }
    }

    let pan = Pan::new(from.rotation, to.rotation);
    let mut state = from.lerp_with_rotation(to, weight, pan.rotation_at(weight, memory));
    state.position = position;
    memory.has_begun = true;

    if aim_strength > 0.0 {
        let roll = pan.from_angles.z + memory.roll * weight;
        let aim = aim::Aim { from, to, weight, pan: &pan, roll, is_straight: arc == Arc::Straight };
        aim.apply(&mut state, aim_strength);
    }
    state
}

/// The position alone of the state that [`blend`] gives.
pub fn blend_position(from: &CameraState, to: &CameraState, weight: f64, arc: Arc, memory: &mut BlendMemory) -> DVec3 {
    let on_line = from.position.lerp(to.position, weight);
    // A straight blend needs its azimuth only as it begins.
    if arc == Arc::Straight && memory.has_begun {
        return on_line;
    }
    let Some([from_pivot, to_pivot]) = pivots(from, to) else { return on_line };
    match offset_on_arc(from.position - from_pivot, to.position - to_pivot, weight, arc, memory) {
        Some(offset) => from_pivot.lerp(to_pivot, weight) + offset,
        None => on_line,
    }
}

/// The point that each camera goes round. One with no subject of its own goes round the other's.
fn pivots(from: &CameraState, to: &CameraState) -> Option<[DVec3; 2]> {
    Some([from.subject.or(to.subject)?, to.subject.or(from.subject)?])
}

/// From 0 to 1, how nearly the line between two offsets from the subject leads through the subject.
fn pass_through(from: DVec3, to: DVec3) -> f64 {
    // They are less than 90 degrees apart.
    if from.dot(to) > 0.0 {
        return 0.0;
    }
    let degrees_apart = portable::atan2(from.cross(to).length(), from.dot(to)).to_degrees();
    smoothstep((degrees_apart - PASS_THROUGH_FROM) / PASS_THROUGH_FADE)
}

/// Interpolates the offset from the subject to the camera. A straight blend gets None.
///
/// It updates `memory.azimuth` in either case.
fn offset_on_arc(from: DVec3, to: DVec3, weight: f64, arc: Arc, memory: &mut BlendMemory) -> Option<DVec3> {
    // A radius is a horizontal distance from the subject.
    let from_radius = from.with_y(0.0).length();
    let to_radius = to.with_y(0.0).length();
    // A vertical offset has no azimuth, and takes the other's.
    let from_azimuth = azimuth(if from_radius > 1e-9 { from } else { to });
    let to_azimuth = azimuth(if to_radius > 1e-9 { to } else { from });
    let degrees = lerp_angle(from_azimuth, to_azimuth, weight, &mut memory.azimuth);

    let (height, radius) = match arc {
        Arc::Straight => return None,
        Arc::Cylindrical => (lerp(from.y, to.y, weight), lerp(from_radius, to_radius, weight)),
        Arc::Spherical => {
            let from_elevation = portable::atan2(from.y, from_radius);
            let to_elevation = portable::atan2(to.y, to_radius);
            let (sin, cos) = portable::sin_cos(lerp(from_elevation, to_elevation, weight));
            let distance = lerp(from.length(), to.length(), weight);
            (sin * distance, cos * distance)
        }
    };
    let (sin, cos) = portable::sin_cos(degrees.to_radians());
    Some(DVec3::new(sin * radius, height, cos * radius))
}

/// Degrees round the Y axis, from +Z toward +X.
fn azimuth(offset: DVec3) -> f64 {
    portable::atan2(offset.x, offset.z).to_degrees()
}
