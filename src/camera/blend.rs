//! The camera between two others: level, with their subject kept in frame.

use glam::{DQuat, DVec2, DVec3};

use super::CameraState;
use crate::math::{lerp, rotation, smoothstep, unwrap_angle};
use crate::value::choice;

choice!(
    /// The way that a blend travels round its subject.
    Arc { Straight = "straight", Spherical = "spherical", Cylindrical = "cylindrical" }
);

/// The degrees that a blend turns through, as last measured.
///
/// Moving cameras can pass through being exactly opposite. The short way round would then change sides at once, so a
/// blend keeps to the way that it began.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Turns {
    yaw: f64,
    roll: f64,
    azimuth: f64,
}

fn turn(from: f64, to: f64, last: &mut f64, weight: f64) -> f64 {
    *last = unwrap_angle(to - from, *last);
    from + *last * weight
}

/// 0 for a direction of ordinary `pitch`, rising to 1 toward straight up or down, where "level" loses its meaning.
fn steepness(pitch: f64) -> f64 {
    smoothstep((pitch.abs() - 72.0) / 15.0)
}

pub fn blend(from: &CameraState, to: &CameraState, weight: f64, arc: Arc, turns: &mut Turns) -> CameraState {
    let mut state = from.lerp(to, weight);
    let (a, b) = (rotation::to_euler(from.rotation), rotation::to_euler(to.rotation));
    let roll = turn(a.z, b.z, &mut turns.roll, weight);
    let angles = DVec3::new(lerp(a.x, b.x, weight), turn(a.y, b.y, &mut turns.yaw, weight), roll);
    let steep = steepness(a.x).max(steepness(b.x));
    state.rotation = rotation::slerp(rotation::from_euler(angles), state.rotation, steep);

    // A camera with no subject of its own swings round the other's.
    if let Some((a, b)) = from.subject.or(to.subject).zip(to.subject.or(from.subject)) {
        let arm = swing(from.position - a, to.position - b, weight, arc, turns);
        state.position = arm.map_or(state.position, |arm| a.lerp(b, weight) + arm);
    }
    if let (Some(a), Some(b), Some(subject)) = (from.subject, to.subject, state.subject) {
        let (a, b) = (from.to_screen(a), to.to_screen(b));
        // Framing lets go gently of a subject that is leaving either camera's sight.
        let grip = in_sight(a).min(in_sight(b));
        if grip > 0.0 {
            even_size(&mut state, [(from, a.z), (to, b.z)], weight, grip);
            let framed = frame(&state, subject, a.truncate().lerp(b.truncate(), weight), roll, steep);
            state.rotation = rotation::slerp(state.rotation, framed, grip);
        }
    }
    state
}

fn in_sight(screen: DVec3) -> f64 {
    if screen.z > 1e-6 { smoothstep(2.0 - (screen.truncate() - 0.5).abs().max_element()) } else { 0.0 }
}

/// The arm from the subject to the camera, or None where the way is straight.
fn swing(from: DVec3, to: DVec3, weight: f64, arc: Arc, turns: &mut Turns) -> Option<DVec3> {
    if arc == Arc::Straight {
        return None;
    }
    let (reach_from, reach_to) = (from.with_y(0.0).length(), to.with_y(0.0).length());
    // An arm that points straight up has no azimuth, and takes the other's.
    let azimuth = |arm: DVec3, reach: f64, other: DVec3| {
        let arm = if reach > 1e-9 { arm } else { other };
        arm.x.atan2(arm.z).to_degrees()
    };
    let degrees = turn(azimuth(from, reach_from, to), azimuth(to, reach_to, from), &mut turns.azimuth, weight);
    let (height, reach) = match arc {
        Arc::Spherical => {
            let (rise, run) = lerp(from.y.atan2(reach_from), to.y.atan2(reach_to), weight).sin_cos();
            let length = lerp(from.length(), to.length(), weight);
            (rise * length, run * length)
        }
        _ => (lerp(from.y, to.y, weight), lerp(reach_from, reach_to, weight)),
    };
    let (x, z) = degrees.to_radians().sin_cos();
    Some(DVec3::new(x * reach, height, z * reach))
}

/// Sets the lens so that the height shown at the subject changes at an even rate.
fn even_size(state: &mut CameraState, ends: [(&CameraState, f64); 2], weight: f64, grip: f64) {
    let [(from, near), (to, far)] = ends;
    let weight = weight.clamp(0.0, 1.0);
    let slope = lerp(from.optics.slope * near, to.optics.slope * far, weight) / lerp(near, far, weight);
    if from.optics.slope != to.optics.slope {
        state.optics.slope = lerp(state.optics.slope, slope, grip);
    }
}

/// The rotation that puts `subject` at `screen`.
fn frame(state: &CameraState, subject: DVec3, screen: DVec2, roll: f64, steep: f64) -> DQuat {
    let reach = subject - state.position;
    let Some(direction) = reach.try_normalize().filter(|_| reach.length() > 1e-6) else {
        return state.rotation;
    };
    let seen = state.optics.sight_line(screen, reach.length());
    let tilt = DQuat::from_rotation_z(roll.to_radians());
    let level = rotation::level_onto(direction, tilt * seen, state.rotation) * tilt;
    let steep = steep.max(steepness(direction.y.clamp(-1.0, 1.0).asin().to_degrees()));
    if steep == 0.0 {
        return level;
    }
    let nearest = DQuat::from_rotation_arc((state.rotation * seen).normalize(), direction) * state.rotation;
    rotation::slerp(level, nearest.normalize(), steep)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Random;

    fn aimed(position: DVec3, fov: f64) -> CameraState {
        let mut state = CameraState::plain(1.6);
        state.optics.slope = (fov.to_radians() / 2.0).tan();
        let rotation = rotation::look(-position, DVec3::Y, DQuat::IDENTITY);
        CameraState { position, rotation, subject: Some(DVec3::ZERO), ..state }
    }

    #[test]
    fn any_blend_meets_its_ends_and_keeps_the_subject_centred_and_level() {
        let mut random = Random::new(5);
        for case in 0..300 {
            let mut camera = || {
                let angles = DVec3::new(random.between(-60.0, 60.0), random.between(-180.0, 180.0), 0.0);
                aimed(rotation::from_euler(angles) * DVec3::Z * random.between(2.0, 30.0), random.between(10.0, 90.0))
            };
            let (from, to, mut turns) = (camera(), camera(), Turns::default());
            let arc = [Arc::Spherical, Arc::Cylindrical][case % 2];
            for step in 0..=10 {
                let state = blend(&from, &to, f64::from(step) / 10.0, arc, &mut turns);
                assert!(state.to_screen(DVec3::ZERO).truncate().abs_diff_eq(DVec2::splat(0.5), 1e-9));
                assert!((state.rotation * DVec3::X).y.abs() < 1e-9);
                if let Some(end) = [(0, &from), (10, &to)].iter().find(|end| end.0 == step) {
                    assert!(state.position.abs_diff_eq(end.1.position, 1e-9));
                    assert!(rotation::degrees_between(state.rotation, end.1.rotation) < 1e-6);
                }
            }
        }
    }

    #[test]
    fn a_blend_to_a_view_from_straight_above_never_jumps() {
        let (from, to) = (aimed(DVec3::new(-8.0, 2.0, -3.0), 50.0), aimed(DVec3::Y * 20.0, 50.0));
        let mut turns = Turns::default();
        let mut last = from.rotation;
        for step in 1..=200 {
            let state = blend(&from, &to, f64::from(step) / 200.0, Arc::Straight, &mut turns);
            assert!(rotation::degrees_between(last, state.rotation) < 2.0, "step {step}");
            last = state.rotation;
        }
        assert!(rotation::degrees_between(last, to.rotation) < 1e-6);
    }
}
