//! Exponential damping. A damping is the seconds needed to close 99% of a gap.

use glam::{DQuat, DVec3};

use super::portable;

const LN_100: f64 = 2.0 * std::f64::consts::LN_10;
/// A critically damped spring leaves (1 + x) / e^x of a gap. That is 1% at this x.
const SPRING_SETTLING: f64 = 6.638_352;
/// A gap, or a speed, below this is closed at once. What has come to rest then costs no arithmetic.
const AT_REST: f64 = 1e-13;

/// The share of a gap that is left after `dt` seconds.
pub fn remaining(damping: f64, dt: f64) -> f64 {
    if damping > 0.0 { portable::exp(-LN_100 * dt / damping) } else { 0.0 }
}

/// The new lag, which is the goal less the follower, after a step in which the goal `moved` at a steady speed.
///
/// This solves the motion within the step, so a steady goal is trailed by speed × damping / ln 100 at any `dt`.
pub fn trail(lag: f64, moved: f64, damping: f64, dt: f64) -> f64 {
    let shares = LagShares::of_step(damping, dt);
    lag * shares.of_lag + moved * shares.of_move
}

/// How much of the last lag, and of the goal's move, make up the lag after a step.
struct LagShares {
    of_lag: f64,
    of_move: f64,
}

impl LagShares {
    #[inline]
    fn of_step(damping: f64, dt: f64) -> LagShares {
        if damping <= 0.0 {
            return LagShares { of_lag: 0.0, of_move: 0.0 };
        }
        if dt <= 0.0 {
            return LagShares { of_lag: 1.0, of_move: 1.0 };
        }
        let exponent = LN_100 * dt / damping;
        let closed_share = -portable::exp_m1(-exponent);
        LagShares { of_lag: 1.0 - closed_share, of_move: closed_share / exponent }
    }
}

/// [`trail`] with a damping for each axis.
pub fn trail_axes(lag: DVec3, moved: DVec3, damping: DVec3, dt: f64) -> DVec3 {
    // With one damping for all three, the exponential is worked out only once.
    if damping == DVec3::splat(damping.x) {
        let shares = LagShares::of_step(damping.x, dt);
        return lag * shares.of_lag + moved * shares.of_move;
    }
    DVec3::new(
        trail(lag.x, moved.x, damping.x, dt),
        trail(lag.y, moved.y, damping.y, dt),
        trail(lag.z, moved.z, damping.z, dt),
    )
}

/// A number that closes on a goal as a critically damped spring does: it starts gently, and does not overshoot.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Spring {
    pub value: f64,
    speed: f64,
}

impl Spring {
    /// Takes away its speed, and leaves its value.
    pub fn stop(&mut self) {
        self.speed = 0.0;
    }

    /// Advances by `dt` seconds, and returns the new value. With a damping of 0, it is at the goal at once.
    #[inline]
    pub fn follow(&mut self, goal: f64, damping: f64, dt: f64) -> f64 {
        let gap = self.value - goal;
        if damping <= 0.0 || gap.abs() + self.speed.abs() < AT_REST {
            *self = Spring { value: goal, speed: 0.0 };
            return goal;
        }
        // The exact solution is gap(t) = (gap + (speed + rate × gap) t) e^(-rate t).
        let rate = SPRING_SETTLING / damping;
        let decay = portable::exp(-rate * dt);
        let drift = (self.speed + rate * gap) * dt;
        self.value = goal + (gap + drift) * decay;
        self.speed = (self.speed - rate * drift) * decay;
        self.value
    }
}

/// A point that trails a goal.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Trail {
    /// Where it wanted to be in the last step.
    pub goal: DVec3,
    /// How far behind that it stayed.
    lag: DVec3,
}

impl Trail {
    /// Where it is after a step, with each damping along one of these `axes`. With no `dt`, it is at the goal at once.
    pub fn follow(&mut self, goal: DVec3, axes: DQuat, damping: DVec3, dt: Option<f64>) -> DVec3 {
        let moved = goal - self.goal;
        self.lag = match dt {
            None => DVec3::ZERO,
            Some(_) if moved == DVec3::ZERO && self.lag.abs().element_sum() < AT_REST => DVec3::ZERO,
            // One damping for all three is the same along any axes.
            Some(dt) if damping == DVec3::splat(damping.x) => trail_axes(self.lag, moved, damping, dt),
            Some(dt) => axes * trail_axes(axes.inverse() * self.lag, axes.inverse() * moved, damping, dt),
        };
        self.goal = goal;
        goal - self.lag
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::math::Random;

    #[test]
    fn the_lag_behind_a_steady_goal_does_not_depend_on_the_step() {
        let mut random = Random::new(1);
        for _ in 0..200 {
            let speed = random.between(-50.0, 50.0);
            let damping = random.between(0.05, 3.0);
            let dt = random.between(0.002, 0.2);
            let lag = (0..(8.0 * damping / dt) as usize + 1).fold(0.0, |lag, _| trail(lag, speed * dt, damping, dt));
            assert!((lag - speed * damping / portable::ln(100f64)).abs() < 1e-9);
        }
    }

    #[test]
    fn a_spring_and_a_trail_come_wholly_to_rest() {
        let mut spring = Spring::default();
        let mut trail = Trail::default();
        for _ in 0..1200 {
            spring.follow(1e-3, 1.0, 0.01);
            trail.follow(DVec3::ONE, DQuat::IDENTITY, DVec3::ONE, Some(0.01));
        }
        assert_eq!(spring, Spring { value: 1e-3, speed: 0.0 });
        assert_eq!(trail, Trail { goal: DVec3::ONE, lag: DVec3::ZERO });
    }

    #[test]
    fn one_damping_leaves_a_hundredth() {
        assert!((remaining(0.7, 0.7) - 0.01).abs() < 1e-15);
    }
}
