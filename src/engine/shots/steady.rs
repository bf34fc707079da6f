//! An actor's eyes and heading as a shot follows them: without the bobbing of a clip, and without sudden turns.

use glam::{DQuat, DVec3};

use super::clip_samples::{RootMotion, SAMPLES_PER_SECOND, SampledOffset};
use crate::engine::math::damping::remaining;
use crate::engine::math::{SteadyYaw, portable, wrap_angle};
use crate::engine::rig::StageContext;
use crate::engine::value::NodeId;

/// The eyes may move by this share of the actor's height before the shot follows them.
const BOB_TOLERANCE: f64 = 0.04;
/// The eyes are sampled in every tick while they are, or are about to be, this many tolerances from the followed point.
const FAR_TOLERANCES: f64 = 1.25;
/// The damping with which it follows a larger move, such as a crouch or a lean.
const LEAN_DAMPING: f64 = 1.5;
/// The fastest that a shot on screen goes round with a turning actor, in degrees a second.
const MAX_TURN_RATE: f64 = 60.0;
/// How many degrees a second it loses in each second, as it comes to rest.
const TURN_BRAKING: f64 = 180.0;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct SteadyEyes {
    root_motion: RootMotion,
    /// How far the posed eyes are from where they rest, in the actor's own axes.
    true_lean: SampledOffset,
    /// The same for the followed point.
    lean: DVec3,
}

impl SteadyEyes {
    /// A point that follows an actor's travel exactly, and a clip's nodding and bobbing hardly at all.
    pub fn follow(&mut self, context: &StageContext, actor: NodeId) -> DVec3 {
        let scene = &*context.scene;
        let measure = context.measure();
        let resting = measure.eyes_at_rest(actor) + self.root_motion.follow(context, scene.owner_of_eyes(actor));
        let tolerance = || BOB_TOLERANCE * measure.height(actor);
        let last_lean = if context.snap { DVec3::ZERO } else { self.lean };

        let measure_lean = || scene.heading(actor).inverse() * (measure.eye_point(actor) - resting);
        let is_fast = |true_lean: DVec3, velocity: DVec3| {
            let gap = true_lean - last_lean;
            let gap_at_next_sample = gap + velocity / SAMPLES_PER_SECOND;
            gap.length().max(gap_at_next_sample.length()) > FAR_TOLERANCES * tolerance()
        };
        let gap = self.true_lean.follow(context, measure_lean, is_fast) - last_lean;

        // The followed point eases toward the nearest one that is within the tolerance of the true eyes.
        let excess = if gap == DVec3::ZERO { gap } else { gap - gap.clamp_length_max(tolerance()) };
        self.lean = match context.damped_dt() {
            Some(dt) if excess != DVec3::ZERO => last_lean + excess * (1.0 - remaining(LEAN_DAMPING, dt)),
            _ => last_lean + excess,
        };
        if self.lean == DVec3::ZERO { resting } else { resting + scene.heading(actor) * self.lean }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct SteadyHeading {
    through_flips: SteadyYaw,
    /// The way that the actor faced in the last tick.
    last_heading: DQuat,
    /// The degrees by which the shot was behind that.
    lag: f64,
}

impl SteadyHeading {
    /// The way that an actor faces, about Y. A shot that is on screen follows a quick turn at its own pace.
    pub fn follow(&mut self, context: &StageContext, actor: NodeId) -> DQuat {
        let dt = if context.was_shown { context.damped_dt() } else { None };
        let heading = self.through_flips.follow(context.scene.heading(actor), dt);
        let last_heading = std::mem::replace(&mut self.last_heading, heading);
        let turn = heading * last_heading.inverse();
        let turned = wrap_angle(2.0 * portable::atan2(turn.y, turn.w).to_degrees());
        self.lag = dt.map_or(0.0, |dt| self.lag_after(turned, dt));
        if self.lag == 0.0 { heading } else { heading * DQuat::from_rotation_y(-self.lag.to_radians()) }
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
