//! The way that something faces about Y, kept steady while it flips.
//!
//! In a backflip the nose passes the vertical twice, and each time its plain yaw changes by 180 degrees. Its side
//! stays level meanwhile, and tells how it really turns.

use glam::{DQuat, DVec3};

use super::damping::Spring;
use super::{portable, rotation, smoothstep, wrap_angle};

/// Sines of the pitch. Up to 30 degrees the nose tells how it turns, and beyond 45 the side does.
const LEVEL_SINE: f64 = 0.5;
const STEEP_SINE: f64 = 0.707;
/// Seconds for which it may be upside down and level, as in the middle of a flip, before its plain yaw is believed.
const LONGEST_FLIP: f64 = 1.5;
/// The damping with which a yaw that was held back catches up.
const CATCH_UP_DAMPING: f64 = 3.0;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct SteadyYaw {
    /// Its rotation in the last step.
    facing: DQuat,
    /// Degrees by which the result is behind the plain yaw.
    lag: Spring,
    /// Seconds for which it has been upside down and level.
    inverted_for: f64,
}

impl SteadyYaw {
    /// The rotation about Y after a step. With no `dt`, it is the plain yaw.
    pub fn follow(&mut self, facing: DQuat, dt: Option<f64>) -> DQuat {
        let plain = rotation::yaw_of(facing);
        let last = std::mem::replace(self, SteadyYaw { facing, ..SteadyYaw::default() });
        let Some(dt) = dt else { return plain };

        let top = facing * DVec3::Y;
        let pitch_sine = (facing * DVec3::Z).y.abs();
        let has_turned_over = top.dot(last.facing * DVec3::Y) < 0.0;
        self.lag = last.lag;
        if pitch_sine > LEVEL_SINE || has_turned_over {
            // Whatever the nose turns beyond the side, while the side is the one to believe, is held back as lag.
            let nose_turn = wrap_angle(nose_yaw(facing) - nose_yaw(last.facing));
            let side_turn = wrap_angle(side_yaw(facing) - side_yaw(last.facing));
            let has_flipped_in_one_step = has_turned_over && side_turn.abs() < nose_turn.abs();
            let steepness = smoothstep((pitch_sine - LEVEL_SINE) / (STEEP_SINE - LEVEL_SINE));
            let side_weight = if has_flipped_in_one_step { 1.0 } else { steepness };
            self.lag.value += (nose_turn - side_turn) * side_weight;
        }
        self.lag.value = wrap_angle(self.lag.value);

        // The lag dies away once the flip is over, or has gone on too long to be one.
        let is_upright = top.y > 0.0;
        if pitch_sine < LEVEL_SINE && !is_upright {
            self.inverted_for = last.inverted_for + dt;
        }
        if (is_upright && pitch_sine < STEEP_SINE) || self.inverted_for > LONGEST_FLIP {
            self.lag.follow(0.0, CATCH_UP_DAMPING, dt);
        } else {
            self.lag.stop();
        }
        if self.lag.value == 0.0 {
            plain
        } else {
            DQuat::from_rotation_y((nose_yaw(facing) - self.lag.value).to_radians())
        }
    }
}

/// The plain yaw in degrees, which goes by the nose.
fn nose_yaw(facing: DQuat) -> f64 {
    rotation::to_euler(rotation::yaw_of(facing)).y
}

/// The same, going by the side.
fn side_yaw(facing: DQuat) -> f64 {
    let side = facing * DVec3::X;
    portable::atan2(-side.z, side.x).to_degrees()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The yaw in degrees in each tick.
    fn yaws(seconds: u32, facing: impl Fn(f64) -> DQuat) -> Vec<f64> {
        let mut steady = SteadyYaw::default();
        let yaw_in = |tick: u32| steady.follow(facing(f64::from(tick) / 120.0), (tick > 0).then_some(1.0 / 120.0));
        (0..=120 * seconds).map(yaw_in).map(|turn| rotation::to_euler(turn).y).collect()
    }

    #[test]
    fn flips_and_rolls_leave_the_yaw_and_a_crooked_flip_only_sways_it() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..50 {
            let start = random.f64() * 360.0;
            let speed = (0.4 + random.f64() * 2.0) * if random.bool() { 1.0 } else { -1.0 };
            for (axis, most) in [(DVec3::X, 0.01), (DVec3::Z, 0.01), (DVec3::new(1.0, 0.1, 0.05).normalize(), 30.0)] {
                let turn = |t: f64| DQuat::from_axis_angle(axis, (t * speed).clamp(-1.0, 1.0) * std::f64::consts::TAU);
                let yaws = yaws(9, |t| DQuat::from_rotation_y(start.to_radians()) * turn(t));
                assert!(yaws.iter().all(|yaw| wrap_angle(yaw - start).abs() < most), "{axis} {speed}");
                assert!(wrap_angle(yaws[1080] - start).abs() < 0.01);
            }
        }
    }

    #[test]
    fn a_turn_goes_on_evenly_through_a_flip() {
        let flip = |t: f64| DQuat::from_rotation_x((t - 0.5).clamp(0.0, 1.0) * std::f64::consts::TAU);
        let yaws = yaws(2, |t| DQuat::from_rotation_y((48.0 * t).to_radians()) * flip(t));
        assert!(yaws.windows(2).all(|pair| (pair[1] - pair[0] - 0.4).abs() < 0.01));
    }

    #[test]
    fn a_half_loop_is_followed_round_with_no_jump() {
        let yaws = yaws(9, |t| DQuat::from_rotation_x(t.min(1.0) * std::f64::consts::PI));
        assert!(yaws.windows(2).all(|pair| wrap_angle(pair[1] - pair[0]).abs() < 3.0));
        assert!(wrap_angle(yaws[1080] - 180.0).abs() < 0.01);
    }
}
