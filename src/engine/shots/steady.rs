//! An actor's eyes and heading as a shot follows them: without the bobbing of a clip, and without sudden turns.

use glam::{DQuat, DVec3};

use crate::engine::math::damping::remaining;
use crate::engine::math::{SteadyYaw, rotation, wrap_angle};
use crate::engine::rig::StageContext;
use crate::engine::value::NodeId;

/// The eyes may move by this share of the actor's height before the shot follows them.
const BOB_TOLERANCE: f64 = 0.04;
/// The damping with which it follows a larger move, such as a crouch or a lean.
const LEAN_DAMPING: f64 = 1.5;
/// The fastest that a shot on screen goes round with a turning actor, in degrees a second.
const MAX_TURN_RATE: f64 = 60.0;
/// How many degrees a second it loses in each second, as it comes to rest.
const TURN_BRAKING: f64 = 180.0;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct SteadyEyes {
    /// How far the followed point is from where the eyes rest, in the actor's own axes.
    lean: DVec3,
}

impl SteadyEyes {
    /// A point that follows an actor's travel exactly, and a clip's nodding and bobbing hardly at all.
    pub fn follow(&mut self, context: &StageContext, actor: NodeId) -> DVec3 {
        let eyes = context.measure().eye_positions(actor);
        if eyes.posed.abs_diff_eq(eyes.steady, 1e-9) && self.lean == DVec3::ZERO {
            return eyes.steady;
        }
        let heading = context.scene.heading(actor);
        let tolerance = BOB_TOLERANCE * context.measure().height(actor);
        let true_lean = heading.inverse() * (eyes.posed - eyes.steady);
        let last_lean = if context.snap { DVec3::ZERO } else { self.lean };
        // The point nearest to the last one that is within the tolerance of the true eyes.
        let goal = true_lean - (true_lean - last_lean).clamp_length_max(tolerance);
        self.lean = if context.snap { goal } else { goal.lerp(last_lean, remaining(LEAN_DAMPING, context.dt)) };
        eyes.steady + heading * self.lean
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct SteadyHeading {
    through_flips: SteadyYaw,
    /// The actor's yaw in the last tick, in degrees.
    last_yaw: f64,
    /// The degrees by which the shot was behind that.
    lag: f64,
}

impl SteadyHeading {
    /// The way that an actor faces, about Y. A shot that is on screen follows a quick turn at its own pace.
    pub fn follow(&mut self, context: &StageContext, actor: NodeId) -> DQuat {
        let dt = if context.was_shown { context.damped_dt() } else { None };
        let heading = self.through_flips.follow(context.scene.heading(actor), dt);
        let yaw = rotation::to_euler(heading).y;
        let turned = wrap_angle(yaw - self.last_yaw);
        self.last_yaw = yaw;
        self.lag = dt.map_or(0.0, |dt| self.lag_after(turned, dt));
        if self.lag == 0.0 { heading } else { DQuat::from_rotation_y((yaw - self.lag).to_radians()) }
    }

    /// The lag after a tick in which the actor `turned` by these degrees.
    fn lag_after(&self, turned: f64, dt: f64) -> f64 {
        let gap = wrap_angle(self.lag + turned);
        // From this rate, steady braking would just use up the lag.
        let catch_up_rate = (2.0 * TURN_BRAKING * self.lag.abs()).sqrt();
        let max_turn = (turned.abs() + catch_up_rate * dt).min(MAX_TURN_RATE * dt);
        gap - gap.clamp(-max_turn, max_turn)
    }
}
