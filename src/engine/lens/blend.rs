//! The camera between two others: level, with their subject kept in frame.

use glam::{DQuat, DVec2, DVec3, EulerRot};

use super::CameraState;
use crate::engine::math::{lerp, portable, rotation, smoothstep, unwrap_angle};
use crate::engine::value::choice;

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
    /// The yaw and the pitch by [`upright`].
    heading: f64,
    pitch: f64,
    /// How nearly the way has come to leading through the subject. Framing does not take hold again after that.
    through: f64,
    begun: bool,
}

fn turn(from: f64, to: f64, last: &mut f64, weight: f64) -> f64 {
    *last = unwrap_angle(to - from, *last);
    from + *last * weight
}

/// 0 for a direction of ordinary `pitch`, rising to 1 toward straight up or down, where "level" loses its meaning.
fn steepness(pitch: f64) -> f64 {
    smoothstep((pitch.abs() - 72.0) / 15.0)
}

/// A compromise between two answers. The short way between opposite ones can change sides at once, so as they come to
/// that, the one with the greater share takes over.
fn settle(a: DQuat, b: DQuat, share: f64) -> DQuat {
    if share == 0.0 || share == 1.0 {
        return rotation::slerp(a, b, share);
    }
    let room = ((180.0 - rotation::degrees_between(a, b)) / 90.0).clamp(1e-9, 1.0);
    rotation::slerp(a, b, ((share - 0.5) / room + 0.5).clamp(0.0, 1.0))
}

pub fn blend(from: &CameraState, to: &CameraState, weight: f64, arc: Arc, turns: &mut Turns) -> CameraState {
    let mut state = from.lerp(to, weight);
    let mut grip = grip(from, to, weight);
    // A camera with no subject of its own swings round the other's.
    if let Some((a, b)) = from.subject.or(to.subject).zip(to.subject.or(from.subject)) {
        let arms = (from.position - a, to.position - b);
        let arm = swing(arms.0, arms.1, weight, arc, turns);
        if arc == Arc::Straight {
            // To stay on a subject that passes through the camera would be a flip, so the view pans at an even rate.
            let apart = portable::atan2(arms.0.cross(arms.1).length(), arms.0.dot(arms.1)).to_degrees();
            turns.through = turns.through.max(smoothstep((apart - 160.0) / 16.0));
            grip *= 1.0 - turns.through;
        } else {
            state.position = a.lerp(b, weight) + arm;
        }
        // Where either way round is about as short, the camera turns the way that it travels.
        if !turns.begun && (arc != Arc::Straight || grip > 0.0) {
            turns.yaw = turns.azimuth / 4.0;
            turns.heading = turns.azimuth / 4.0;
        }
    }
    let a = rotation::to_euler(from.rotation);
    let b = rotation::to_euler(to.rotation);
    let steep = steepness(a.x).max(steepness(b.x));
    state.rotation = pan([(from.rotation, a), (to.rotation, b)], weight, steep, turns);
    turns.begun = true;

    if let Some(((near, far), subject)) = from.subject.zip(to.subject).zip(state.subject).filter(|_| grip > 0.0) {
        let near = from.see(near);
        let far = to.see(far);
        even_size(&mut state, [(from, -near.z), (to, -far.z)], weight, grip);
        let screen = if arc == Arc::Straight {
            // This is how the subject moves before a camera that does not turn, so parallel cameras make no turn.
            state.optics.to_screen(near.lerp(far, weight)).truncate()
        } else {
            let near = from.optics.to_screen(near).truncate();
            let far = to.optics.to_screen(far).truncate();
            // Parallel cameras turn only where the subject would otherwise stray from its way between those two.
            let even = near.lerp(far, weight);
            let stray = (state.to_screen(subject).truncate() - even).clamp_length_max(near.distance(far) / 4.0);
            even + stray * (1.0 - smoothstep(rotation::degrees_between(from.rotation, to.rotation) / 10.0))
        };
        let roll = a.z + turns.roll * weight;
        // A subject beyond the point straight below or above a camera cannot be framed by a level turn from there.
        let beyond = |angles: DVec3, seen: DVec3| {
            let seen = DQuat::from_rotation_z(angles.z.to_radians()) * seen;
            steepness(angles.x + portable::atan2(seen.y, -seen.z).to_degrees())
        };
        let present =
            beyond(a.lerp(b, weight).with_z(roll), state.optics.sight_line(screen, subject.distance(state.position)));
        let steep = steep.max(beyond(a, near)).max(beyond(b, far)).max(present);
        let framed = frame(&state, subject, screen, roll, steep);
        state.rotation = settle(state.rotation, framed, grip);
    }
    state
}

/// Yaw, bank and pitch, with R = Ry(yaw) Rz(bank) Rx(pitch). Unlike the usual angles, they are steady at the poles.
fn upright(rotation: DQuat) -> DVec3 {
    DVec3::from(rotation.to_euler(EulerRot::YZX)).map(f64::to_degrees)
}

/// The rotation between two others, each given with its pitch, yaw and roll. It is level if they both are.
fn pan(ends: [(DQuat, DVec3); 2], weight: f64, steep: f64, turns: &mut Turns) -> DQuat {
    let [(from, a), (to, b)] = ends;
    let roll = turn(a.z, b.z, &mut turns.roll, weight);
    let yaw = turn(a.y, b.y, &mut turns.yaw, weight);
    let plain = rotation::from_euler(DVec3::new(lerp(a.x, b.x, weight), yaw, roll));
    if steep == 0.0 {
        turns.heading = turns.yaw;
        return plain;
    }
    let a = upright(from);
    let b = upright(to);
    let yaw = turn(a.x, b.x, &mut turns.heading, weight);
    let pitch = turn(a.z, b.z, &mut turns.pitch, weight);
    let [yaw, bank, pitch] = [yaw, lerp(a.y, b.y, weight), pitch].map(f64::to_radians);
    // Those angles in turn lose their meaning for a camera that lies on its side.
    let sideways = steepness(a.y).max(steepness(b.y));
    let polar = DQuat::from_euler(EulerRot::YZX, yaw, bank, pitch);
    settle(plain, settle(polar, rotation::slerp(from, to, weight), sideways), steep)
}

/// How firmly the subject is framed. Framing lets go gently of one that is leaving either camera's sight.
fn grip(from: &CameraState, to: &CameraState, weight: f64) -> f64 {
    let Some((a, b)) = from.subject.zip(to.subject) else { return 0.0 };
    let a = from.see(a);
    let b = to.see(b);
    let in_sight = |camera: &CameraState, seen: DVec3| {
        let off_centre = (camera.optics.to_screen(seen).truncate() - 0.5).abs().max_element();
        let ahead = -seen.z / camera.optics.near.min(0.1).max(0.1 * seen.length());
        smoothstep(2.0 - off_centre) * smoothstep(ahead)
    };
    let grip = in_sight(from, a).min(in_sight(to, b));
    // An ease that overshoots can carry the camera past the subject.
    if grip > 0.0 { grip * smoothstep(2.5 * lerp(a.z, b.z, weight) / a.z.max(b.z) - 1.0) } else { 0.0 }
}

/// The arm from the subject to the camera.
fn swing(from: DVec3, to: DVec3, weight: f64, arc: Arc, turns: &mut Turns) -> DVec3 {
    let reach_from = from.with_y(0.0).length();
    let reach_to = to.with_y(0.0).length();
    // An arm that points straight up has no azimuth, and takes the other's.
    let azimuth = |arm: DVec3, reach: f64, other: DVec3| {
        let arm = if reach > 1e-9 { arm } else { other };
        portable::atan2(arm.x, arm.z).to_degrees()
    };
    let degrees = turn(azimuth(from, reach_from, to), azimuth(to, reach_to, from), &mut turns.azimuth, weight);
    let (height, reach) = match arc {
        Arc::Straight => return from.lerp(to, weight),
        Arc::Spherical => {
            let (rise, run) =
                portable::sin_cos(lerp(portable::atan2(from.y, reach_from), portable::atan2(to.y, reach_to), weight));
            let length = lerp(from.length(), to.length(), weight);
            (rise * length, run * length)
        }
        Arc::Cylindrical => (lerp(from.y, to.y, weight), lerp(reach_from, reach_to, weight)),
    };
    let (x, z) = portable::sin_cos(degrees.to_radians());
    DVec3::new(x * reach, height, z * reach)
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
    // A subject at the side of the picture is out of a level camera's reach before it is straight below.
    let rise = direction.y / (tilt * seen).with_x(0.0).length().max(1e-12);
    let steep = steep.max(steepness(portable::asin(rise.clamp(-1.0, 1.0)).to_degrees()));
    if steep == 0.0 {
        return level;
    }
    let nearest = DQuat::from_rotation_arc((state.rotation * seen).normalize(), direction) * state.rotation;
    settle(level, nearest.normalize(), steep)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::math::Random;

    fn aimed(position: DVec3, fov: f64) -> CameraState {
        let mut state = CameraState::plain(1.6);
        state.optics.slope = portable::tan(fov.to_radians() / 2.0);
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
            let from = camera();
            let to = camera();
            let mut turns = Turns::default();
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

    const ARCS: [Arc; 3] = [Arc::Straight, Arc::Spherical, Arc::Cylindrical];

    /// A camera with any lens and this rotation, whose subject is anywhere in its picture.
    fn any_camera(random: &mut Random, angles: DVec3) -> CameraState {
        let mut any = |low, high| random.between(low, high);
        let mut state = aimed(DVec3::new(any(-9.0, 9.0), any(-9.0, 9.0), any(-9.0, 9.0)), any(10.0, 110.0));
        state.rotation = rotation::from_euler(angles);
        if any(0.0, 1.0) < 0.3 {
            (state.optics.base, state.optics.slope) = (any(1.0, 8.0), 0.0);
        }
        if any(0.0, 1.0) < 0.2 {
            state.optics.shift = DVec2::new(any(-0.4, 0.4), any(-0.4, 0.4));
        }
        state.subject = Some(state.point_at(DVec2::new(any(0.0, 1.0), any(0.0, 1.0)), any(1.0, 20.0)));
        state
    }

    /// Often straight down or up, or rolled.
    fn any_angles(random: &mut Random) -> DVec3 {
        let roll = if random.between(0.0, 1.0) < 0.3 { random.between(-180.0, 180.0) } else { 0.0 };
        DVec3::new(random.between(-110.0, 110.0).clamp(-90.0, 90.0), random.between(-180.0, 180.0), roll)
    }

    /// The states of a blend, in steps of 1 / `steps` from one weight to another.
    fn states(from: &CameraState, to: &CameraState, arc: Arc, weights: [f64; 2], steps: u32) -> Vec<CameraState> {
        let mut turns = Turns::default();
        let weight = |step| lerp(weights[0], weights[1], f64::from(step) / f64::from(steps));
        (0..=steps).map(|step| blend(from, to, weight(step), arc, &mut turns)).collect()
    }

    fn largest_turn(states: &[CameraState]) -> f64 {
        states.windows(2).map(|pair| rotation::degrees_between(pair[0].rotation, pair[1].rotation)).fold(0.0, f64::max)
    }

    #[test]
    fn a_blend_between_identical_cameras_stands_still() {
        let mut random = Random::new(6);
        for case in 0..3000 {
            let angles = any_angles(&mut random);
            let camera = any_camera(&mut random, angles);
            for state in states(&camera, &camera, ARCS[case % 3], [-0.2, 1.2], 7) {
                assert!(state.position.abs_diff_eq(camera.position, 1e-6), "case {case}");
                assert!(rotation::degrees_between(state.rotation, camera.rotation) < 1e-4, "case {case}");
            }
        }
    }

    #[test]
    fn a_blend_between_parallel_cameras_does_not_turn_wherever_their_subjects_are() {
        let mut random = Random::new(7);
        for case in 0..3000 {
            let angles = any_angles(&mut random);
            let from = any_camera(&mut random, angles);
            let mut to = any_camera(&mut random, angles);
            if case % 3 == 0 {
                to.subject = from.subject;
            }
            for state in states(&from, &to, Arc::Straight, [-0.3, 1.3], 32) {
                assert!(rotation::degrees_between(state.rotation, from.rotation) < 1e-4, "case {case}");
            }
        }
    }

    #[test]
    fn an_arc_between_parallel_cameras_does_not_turn() {
        let camera = |position| CameraState { rotation: DQuat::IDENTITY, ..aimed(position, 60.0) };
        let from = camera(DVec3::new(2.0, 1.0, 3.0));
        let to = camera(DVec3::new(-4.0, 0.0, 10.0));
        for arc in ARCS {
            assert!(largest_turn(&states(&from, &to, arc, [0.0, 1.0], 10)) < 1e-6);
        }
    }

    #[test]
    fn a_blend_between_any_level_cameras_meets_its_ends_and_never_jumps() {
        let mut random = Random::new(8);
        for case in 0..1500 {
            let [from, to] = [(); 2].map(|()| {
                let angles = any_angles(&mut random).with_z(0.0);
                any_camera(&mut random, angles)
            });
            for (state, end) in states(&from, &to, ARCS[case % 3], [0.0, 1.0], 1).iter().zip([&from, &to]) {
                assert!(state.position.abs_diff_eq(end.position, 1e-6), "case {case}");
                assert!(rotation::degrees_between(state.rotation, end.rotation) < 1e-4, "case {case}");
            }
            // A quick turn shrinks when it is looked at more closely, and a jump does not.
            let mut weights = [-0.1, 1.1];
            let mut largest = 0.0;
            for _ in 0..3 {
                let states = states(&from, &to, ARCS[case % 3], weights, 100);
                let turn = |step: &usize| largest_turn(&states[*step..step + 2]);
                let step = (0..100).max_by(|a, b| turn(a).total_cmp(&turn(b))).unwrap();
                weights = [step, step + 1].map(|step| lerp(weights[0], weights[1], step as f64 / 100.0));
                largest = turn(&step);
            }
            assert!(largest < 3.0, "case {case}: {largest} degrees at {weights:?}");
        }
    }

    #[test]
    fn a_subject_that_passes_through_the_camera_makes_an_even_pan() {
        for miss in [0.0, 1e-9, -0.01, 0.3] {
            let from = aimed(DVec3::Z * 5.0, 50.0);
            let to = aimed(DVec3::new(miss, 0.0, -8.0), 50.0);
            let states = states(&from, &to, Arc::Straight, [0.0, 1.0], 180);
            assert!(largest_turn(&states) < 1.001, "{miss}");
            assert!(states.iter().all(|state| (state.rotation * DVec3::Y).y > 0.999));
        }
    }

    #[test]
    fn cameras_that_move_through_being_opposite_make_no_jump() {
        for (arc, height) in ARCS.into_iter().flat_map(|arc| [(arc, 0.0), (arc, 40.0)]) {
            let from = aimed(DVec3::new(0.0, height, 5.0), 50.0);
            let mut turns = Turns::default();
            let states = (0..=1000).map(|step| {
                let weight = f64::from(step) / 1000.0;
                let place = DQuat::from_rotation_y(lerp(140.0, 260.0, weight).to_radians()) * from.position;
                blend(&from, &aimed(place, 50.0), weight, arc, &mut turns)
            });
            let largest = largest_turn(&states.collect::<Vec<_>>());
            assert!(largest < 2.0, "{arc:?} {height}: {largest}");
        }
    }

    #[test]
    fn an_arc_to_the_opposite_side_turns_the_way_that_it_travels() {
        let from = aimed(DVec3::Z * 5.0, 50.0);
        let to = CameraState {
            subject: None,
            position: DVec3::new(0.1, 0.0, -5.0),
            ..aimed(DVec3::new(-0.1, 0.0, -5.0), 50.0)
        };
        let middle = blend(&from, &to, 0.5, Arc::Cylindrical, &mut Turns::default());
        assert!(middle.position.x > 4.9 && middle.forward().x < -0.99);
    }

    #[test]
    fn a_turn_to_look_straight_down_keeps_the_horizon_level() {
        let camera = |pitch, yaw| CameraState {
            rotation: rotation::from_euler(DVec3::new(pitch, yaw, 0.0)),
            ..CameraState::plain(1.6)
        };
        for state in states(&camera(0.0, 120.0), &camera(-90.0, 0.0), Arc::Straight, [0.0, 1.0], 10) {
            assert!((state.rotation * DVec3::X).y.abs() < 1e-9);
        }
    }

    #[test]
    fn a_blend_to_a_view_from_straight_above_never_jumps() {
        let from = aimed(DVec3::new(-8.0, 2.0, -3.0), 50.0);
        let to = aimed(DVec3::Y * 20.0, 50.0);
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
