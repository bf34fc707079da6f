//! Properties that every blend must have.

use glam::{DQuat, DVec2, DVec3};

use super::{Arc, BlendMemory, blend};
use crate::engine::lens::CameraState;
use crate::engine::math::{Random, lerp, portable, rotation};

fn aimed(position: DVec3, fov: f64) -> CameraState {
    let mut state = CameraState::at_origin(1.6);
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
        let mut turns = BlendMemory::default();
        let arc = [Arc::Spherical, Arc::Cylindrical][case % 2];
        for step in 0..=10 {
            let state = blend(&from, &to, f64::from(step) / 10.0, arc, &mut turns);
            assert!(state.to_screen(DVec3::ZERO).truncate().abs_diff_eq(DVec2::splat(0.5), 1e-9));
            assert!((state.rotation * DVec3::X).y.abs() < 1e-9);
            if step == 0 || step == 10 {
                let end = if step == 0 { &from } else { &to };
                assert!(state.position.abs_diff_eq(end.position, 1e-9));
                assert!(rotation::degrees_between(state.rotation, end.rotation) < 1e-6);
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
        state.optics.base = any(1.0, 8.0);
        state.optics.slope = 0.0;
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
    let mut turns = BlendMemory::default();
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
        let mut level_camera = || {
            let angles = any_angles(&mut random).with_z(0.0);
            any_camera(&mut random, angles)
        };
        let from = level_camera();
        let to = level_camera();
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
        let mut turns = BlendMemory::default();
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
    let to =
        CameraState { subject: None, position: DVec3::new(0.1, 0.0, -5.0), ..aimed(DVec3::new(-0.1, 0.0, -5.0), 50.0) };
    let middle = blend(&from, &to, 0.5, Arc::Cylindrical, &mut BlendMemory::default());
    assert!(middle.position.x > 4.9 && middle.forward().x < -0.99);
}

#[test]
fn a_turn_to_look_straight_down_keeps_the_horizon_level() {
    let camera = |pitch, yaw| CameraState {
        rotation: rotation::from_euler(DVec3::new(pitch, yaw, 0.0)),
        ..CameraState::at_origin(1.6)
    };
    for state in states(&camera(0.0, 120.0), &camera(-90.0, 0.0), Arc::Straight, [0.0, 1.0], 10) {
        assert!((state.rotation * DVec3::X).y.abs() < 1e-9);
    }
}

#[test]
fn a_blend_to_a_view_from_straight_above_never_jumps() {
    let from = aimed(DVec3::new(-8.0, 2.0, -3.0), 50.0);
    let to = aimed(DVec3::Y * 20.0, 50.0);
    let mut turns = BlendMemory::default();
    let mut last = from.rotation;
    for step in 1..=200 {
        let state = blend(&from, &to, f64::from(step) / 200.0, Arc::Straight, &mut turns);
        assert!(rotation::degrees_between(last, state.rotation) < 2.0, "step {step}");
        last = state.rotation;
    }
    assert!(rotation::degrees_between(last, to.rotation) < 1e-6);
}
