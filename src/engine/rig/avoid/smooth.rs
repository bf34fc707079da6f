//! Avoidance that takes its time. The boom's length, shoulder and lift ease toward what is free, and the camera follows
//! as a ball, so however slow the easing is, it never enters anything.

use glam::DVec3;

use super::anticipation::Ahead;
use super::boom::{Boom, Give};
use super::sphere::Ball;
use crate::engine::math::damping::{Spring, remaining};
use crate::engine::math::portable;

/// The steepest that a camera rises to, in radians.
const STEEPEST: f64 = 1.45;
/// Metres that a camera may be held back by something before it hops past.
const LEASH: f64 = 1.5;
/// The damping of catching up after being held back.
const CATCH_UP: f64 = 0.5;

/// The options of `avoid` that say how it moves.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Manner {
    pub min_distance: f64,
    pub min_time: f64,
    pub damping_in: f64,
    pub anticipate: bool,
    pub hold: f64,
    pub damping_out: f64,
    pub sideways: f64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Smooth {
    /// Where the ball is, and where it was wanted.
    last: Option<(DVec3, DVec3)>,
    /// What the things that are in the way now ask the boom to give up.
    asked: Give,
    /// What it has given up: metres of its length, a share of its shoulder, and radians of pitch, here counted upward.
    inward: Spring,
    dropped: Spring,
    lift: Spring,
    hidden_for: f64,
    clear_for: f64,
    /// Whether something stopped or pushed the ball in the last tick.
    is_pressed: bool,
    /// The ball's, in the last tick.
    radius: f64,
    ahead: Ahead,
}

pub struct Placed {
    pub ball: DVec3,
    /// As it is after all that it has given up.
    pub boom: Boom,
    pub has_hopped: bool,
}

impl Smooth {
    /// With no `dt`, everything is at its goal at once.
    pub fn step(&mut self, manner: &Manner, ball: &Ball, boom: &Boom, dt: Option<f64>) -> Placed {
        if dt.is_none() || self.last.is_none() {
            *self = Smooth::default();
        }
        let is_fresh = self.last.is_none();
        let dt = dt.unwrap_or_default();
        let fit = boom.fit(ball);
        let (free, mut needed) = fit.map_or((boom.length, Give::default()), |fit| (fit.free, fit.give));
        let is_disturbed = fit.is_some() || self.is_pressed;
        let is_hidden = self.last.is_some_and(|(at, _)| is_disturbed && (ball.cast)(boom.pivot, at, 0.0).is_some());
        self.hidden_for = if is_hidden { self.hidden_for + dt } else { 0.0 };
        let is_overdue = is_hidden && self.hidden_for >= manner.min_time;
        let counts = is_fresh || self.is_pressed || is_overdue || manner.min_time == 0.0;
        needed.length = if is_hidden { boom.length - free } else { needed.length };

        // What does not count yet keeps the camera from moving out, and no more.
        let given = Give { shoulder: self.dropped.value, duck: -self.lift.value, length: self.inward.value };
        self.asked = if counts { needed } else { needed.with(self.asked.with(given, f64::max), f64::min) };
        let mut goal = self.asked;
        if manner.anticipate {
            goal = goal.with(self.ahead.advise(ball, boom, free.max(boom.length - given.length), dt), f64::max);
        }
        // With less room than it may have, it climbs the wall that is behind it.
        let nearest = manner.min_distance.max(1e-3).min(boom.length);
        let pitch = boom.pitch();
        let left = boom.length - self.asked.length.max(if self.lift.value > 0.01 { needed.length } else { 0.0 });
        if left < nearest && fit.is_some_and(|fit| fit.is_wall) {
            goal.duck = (pitch - portable::acos(left * portable::cos(pitch) / nearest).min(STEEPEST)).min(0.0);
        }
        goal.length = goal.length.min(boom.length - nearest);
        self.ease(manner, goal, (!is_fresh).then_some(dt));

        let length = (boom.length - self.inward.value).max(nearest);
        let boom = Boom { shoulder: boom.shoulder * (1.0 - self.dropped.value), ..*boom };
        let boom = boom.pitched((pitch + self.lift.value).min(STEEPEST.max(pitch)));
        let wanted = boom.at(length);
        let is_free = length <= free.max(nearest) + 0.05;
        // While something holds it back, it makes for the place that it would reach from the pivot.
        let askew = (boom.back + DVec3::Y.cross(boom.back) * 1.5 + DVec3::Y * 0.4).normalize_or(DVec3::X);
        let reached = if is_fresh && is_disturbed {
            // The pivot may itself be nearer to a wall or a ceiling than the ball's radius.
            ball.slide(ball.pushed_out(boom.pivot, askew), wanted).0
        } else if self.is_pressed || (counts && is_free && is_disturbed) {
            ball.slide(boom.pivot, wanted).0
        } else {
            wanted
        };
        let rolled = self.last.map(|(at, was_wanted)| {
            let carried = at + wanted - was_wanted;
            ball.slide(at, reached.lerp(carried, remaining(CATCH_UP, dt)))
        });
        let is_lost = |at: DVec3| is_hidden && (at.distance(reached) > LEASH || (is_overdue && is_free));
        let has_hopped = rolled.is_some_and(|(at, is_stopped)| is_stopped && is_lost(at));
        let (mut at, is_stopped) = rolled.filter(|_| !has_hopped).unwrap_or((reached, reached != wanted));
        self.is_pressed = is_stopped;
        // A ball that starts or grows beside a wall overlaps it, though no cast along the boom says so.
        let has_grown = ball.radius > std::mem::replace(&mut self.radius, ball.radius) + 1e-9;
        if is_disturbed || has_grown {
            let pushed = ball.pushed_out(at, askew);
            self.is_pressed = is_stopped || pushed != at;
            at = pushed;
        }
        self.last = Some((at, wanted));
        Placed { ball: at, boom, has_hopped }
    }

    /// Says that the pivot has been put elsewhere, which is no travel to look ahead by.
    pub fn forget_pivot(&mut self) {
        self.ahead.forget_pivot();
    }

    /// Whether something hides the target, and does not count yet.
    pub fn is_waiting(&self, min_time: f64) -> bool {
        0.0 < self.hidden_for && self.hidden_for < min_time
    }

    fn ease(&mut self, manner: &Manner, goal: Give, dt: Option<f64>) {
        let is_closing = goal.length >= self.inward.value;
        let follow = |spring: &mut Spring, goal: f64, damping: f64| {
            spring.follow(goal, dt.map_or(0.0, |_| damping), dt.unwrap_or_default());
        };
        self.clear_for = if is_closing { 0.0 } else { self.clear_for + dt.unwrap_or_default() };
        match is_closing {
            true => follow(&mut self.inward, goal.length, manner.damping_in),
            false if self.clear_for > manner.hold => follow(&mut self.inward, goal.length, manner.damping_out),
            false => self.inward.stop(),
        }
        let back_out = manner.damping_out.max(manner.sideways);
        let pace = |goal: f64, now: f64| if goal.abs() >= now.abs() { manner.sideways } else { back_out };
        let dampings = (pace(goal.shoulder, self.dropped.value), pace(goal.duck, self.lift.value));
        follow(&mut self.dropped, goal.shoulder, dampings.0);
        follow(&mut self.lift, -goal.duck, dampings.1);
    }
}
