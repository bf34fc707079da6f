//! `pop`: the camera moves far more in one tick, or in each of two in a row, than in the ticks on both sides.
//!
//! Speed alone is no fault. A movement here is a `DVec4` of four amounts: metres travelled, degrees turned, the
//! logarithm of the zoom, and the lens shift as a share of the picture.

use glam::DVec4;

use crate::engine::framing::ShotMeasure;
use crate::engine::lens::CameraState;
use crate::engine::math::{Time, portable, rotation};
use crate::engine::value::ViewId;
use crate::engine::world::World;

/// A pop is over this many times the larger of the movements before and after it, plus [`MARGIN`].
const RATIO: f64 = 4.0;
/// As shares of the distance to the subject, of the angle of view, of the zoom and of the picture.
const MARGIN: DVec4 = DVec4::new(0.02, 0.03, 0.03, 0.03);
/// The distance to the subject counts as at least this many metres.
const MIN_DISTANCE: f64 = 1.0;
/// In metres, for a camera that has no subject.
const DEFAULT_DISTANCE: f64 = 5.0;
/// In degrees, for an orthographic camera, which has no angle of view.
const DEFAULT_FOV: f64 = 60.0;

#[derive(Default)]
pub struct PopDetector {
    previous: Option<CameraState>,
    /// Newest first.
    recent: [TickMotion; 3],
}

#[derive(Clone, Copy, Default)]
struct TickMotion {
    /// The movement, scaled to a whole tick. None for the first tick of a shot.
    speed: Option<DVec4>,
    /// The tick's length as a share of a whole one. A game's ticks can be shorter.
    share: f64,
    /// Whether `avoid` moved the camera.
    was_dodge: bool,
}

impl PopDetector {
    /// Whether the camera travelled to where it is, rather than being put there.
    pub fn is_travelling(&self) -> bool {
        match (self.recent[0].speed, self.recent[1].speed) {
            (Some(now), Some(before)) => now.x > 0.0 && now.x < before.x * RATIO,
            _ => false,
        }
    }

    /// Takes in a tick, and reports a pop in the tick before it. A pop shows only once the next movement is known.
    pub fn observe(&mut self, world: &World, measure: &ShotMeasure) -> Option<String> {
        if is_jump_intended(world, measure) {
            *self = PopDetector::default();
        }
        let camera = measure.viewpoint.camera;
        let was_dodge = camera.is_some_and(|camera| world.cameras.avoid_log.has_jumped(camera, world.scene.epoch()));
        let share = world.clock.dt() / Time::TICK.seconds();
        self.add_tick(&measure.viewpoint.state, share, was_dodge)
    }

    fn add_tick(&mut self, state: &CameraState, share: f64, was_dodge: bool) -> Option<String> {
        let distance = match state.subject {
            Some(subject) => subject.distance(state.position).max(MIN_DISTANCE),
            None => DEFAULT_DISTANCE,
        };
        let previous = self.previous.replace(state.clone());
        let speed = previous.map(|previous| movement(&previous, state, distance) / share);
        let earlier = self.recent;
        self.recent = [TickMotion { speed, share, was_dodge }, earlier[0], earlier[1]];

        let fov = state.optics.fov();
        let fov = if fov > 0.0 { fov } else { DEFAULT_FOV };
        let margin = MARGIN * DVec4::new(distance, fov, 1.0, 1.0);
        let pop = find_pop(&earlier, speed?, margin)?;
        if earlier[0].was_dodge || earlier[1].was_dodge {
            Some(format!("`avoid` pops: the camera {pop}; make it \"smooth\", or `ignore` what passes"))
        } else {
            Some(format!("the camera {pop}, with no cut; tween the change, or cut to another camera"))
        }
    }
}

/// Whether the camera is meant to jump in this tick.
fn is_jump_intended(world: &World, measure: &ShotMeasure) -> bool {
    // A camera that is animated from a file holds its cuts as keys.
    let is_cut_in_file = measure.viewpoint.camera.is_some_and(|id| {
        let node = &world.scene[id];
        let is_from_file = node.part.is_some() || node.camera().is_some_and(|camera| camera.player.is_some());
        is_from_file && world.scene.has_jumped(id)
    });
    // A mouse moves in jolts, which the player means.
    world.views[ViewId::MAIN].has_cut || is_cut_in_file || world.input.is_steered()
}

/// `distance` is that to the subject, where the zoom is measured.
fn movement(from: &CameraState, to: &CameraState, distance: f64) -> DVec4 {
    let metres = from.position.distance(to.position);
    let degrees = rotation::degrees_between(from.rotation, to.rotation);
    let zoom = portable::ln(to.optics.half_height(distance) / from.optics.half_height(distance)).abs();
    // A shift of 1 is half a picture.
    let shift = from.optics.shift.distance(to.optics.shift) / 2.0;
    DVec4::new(metres, degrees, zoom, shift)
}

/// Describes a pop in the newest of three ticks, or in the newest two. `speed_after` is that of the tick after them.
fn find_pop(ticks: &[TickMotion; 3], speed_after: DVec4, margin: DVec4) -> Option<String> {
    let [newest, middle, oldest] = ticks;
    let middle_speed = middle.speed.unwrap_or_default();
    let oldest_speed = oldest.speed.unwrap_or_default();
    let newest_movement = newest.speed? * newest.share;
    let middle_movement = middle_speed * middle.share;
    let threshold = |speed_before: DVec4| speed_after.max(speed_before) * RATIO + margin;

    if let Some(what) = describe(newest_movement, threshold(middle_speed), newest_movement) {
        return Some(format!("{what} in one tick"));
    }
    let smaller = newest_movement.min(middle_movement);
    let what = describe(smaller, threshold(oldest_speed), newest_movement + middle_movement)?;
    Some(format!("{what} in two ticks"))
}

/// Describes the first amount of a movement that is over its threshold. `total` gives the figure to report.
fn describe(movement: DVec4, threshold: DVec4, total: DVec4) -> Option<String> {
    if movement.x > threshold.x {
        Some(format!("jumps {:.2} m", total.x))
    } else if movement.y > threshold.y {
        Some(format!("turns {:.1} degrees", total.y))
    } else if movement.z > threshold.z {
        Some(format!("zooms by {:.0}%", portable::exp_m1(total.z) * 100.0))
    } else if movement.w > threshold.w {
        Some(format!("shifts its lens by {:.0}% of the picture", total.w * 100.0))
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use glam::DQuat;

    use super::*;
    use crate::authoring::check::rules::testing::world_of;

    /// The first pop of a camera with no subject and a 40-degree lens, which `change` moves by an amount in each tick.
    fn first_pop(amounts: &[f64], change: fn(&mut CameraState, f64)) -> Option<String> {
        let mut state = world_of("scene.camera { fov = 40 }").measure_main_view().viewpoint.state;
        let mut detector = PopDetector::default();
        detector.add_tick(&state, 1.0, false);
        amounts.iter().find_map(|amount| {
            change(&mut state, *amount);
            detector.add_tick(&state, 1.0, false)
        })
    }

    fn travel(state: &mut CameraState, metres: f64) {
        state.position.x += metres;
    }

    #[test]
    fn a_still_camera_may_jump_by_2_percent_of_its_distance() {
        assert!(first_pop(&[0.0, 0.11, 0.0], travel).unwrap().contains("jumps 0.11 m in one tick"));
        assert_eq!(first_pop(&[0.0, 0.09, 0.0], travel), None);
    }

    #[test]
    fn a_moving_camera_may_step_4_times_as_far_as_in_the_ticks_beside() {
        assert!(first_pop(&[1.0, 1.0, 4.2, 1.0], travel).is_some());
        assert_eq!(first_pop(&[1.0, 1.0, 4.0, 1.0], travel), None);
    }

    #[test]
    fn two_large_steps_in_a_row_are_a_pop_but_three_are_a_move() {
        assert!(first_pop(&[0.0, 1.0, 1.0, 0.0], travel).unwrap().contains("jumps 2.00 m in two ticks"));
        assert_eq!(first_pop(&[0.0, 1.0, 1.0, 1.0, 0.0], travel), None);
    }

    #[test]
    fn a_turn_a_zoom_and_a_shift_may_each_jump_by_3_percent() {
        let turn =
            |state: &mut CameraState, degrees: f64| state.rotation *= DQuat::from_rotation_y(degrees.to_radians());
        assert!(first_pop(&[0.0, 1.3, 0.0], turn).unwrap().contains("turns 1.3 degrees"));
        assert_eq!(first_pop(&[0.0, 1.1, 0.0], turn), None);

        let zoom = |state: &mut CameraState, share: f64| state.optics.slope *= 1.0 + share;
        assert!(first_pop(&[0.0, 0.032, 0.0], zoom).unwrap().contains("zooms by 3%"));
        assert_eq!(first_pop(&[0.0, 0.029, 0.0], zoom), None);

        let shift = |state: &mut CameraState, share: f64| state.optics.shift.x += 2.0 * share;
        assert!(first_pop(&[0.0, 0.032, 0.0], shift).unwrap().contains("shifts its lens by 3%"));
        assert_eq!(first_pop(&[0.0, 0.029, 0.0], shift), None);
    }
}
