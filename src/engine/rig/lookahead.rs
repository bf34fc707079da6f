//! Where a target is going, for `compose` and `frame`.

use glam::DVec3;

use super::StageContext;
use crate::engine::math::damping::remaining;
use crate::engine::value::Target;

/// The damping of the velocity. A raw velocity would throw the picture at every change of pace.
const VELOCITY_DAMPING: f64 = 1.0;
/// A point that changes after standing still for this many seconds is a new target. One that changes sooner is
/// travelling.
const MAX_PAUSE: f64 = 0.11;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Lookahead {
    last: Option<LastTick>,
    /// Seconds for which the target has stood still, up to [`MAX_PAUSE`].
    still_for: f64,
    velocity: DVec3,
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct LastTick {
    target: Target,
    position: DVec3,
}

impl Lookahead {
    /// How far the target will travel in `seconds`. A new target, a new offset and a turn on the spot are no travel.
    pub fn travel(&mut self, context: &StageContext, target: Target, seconds: f64) -> DVec3 {
        let position = context.scene.locate(target);
        let last = match self.last.replace(LastTick { target, position }) {
            Some(last) if !context.snap => last,
            _ => {
                self.velocity = DVec3::ZERO;
                self.still_for = 0.0;
                return DVec3::ZERO;
            }
        };
        let is_still = position == last.position;
        let is_same_target = match target {
            Target::Node(_) => target == last.target,
            Target::Point(_) => last.target.node().is_none() && self.still_for < MAX_PAUSE,
        };
        let measured = if is_still {
            DVec3::ZERO
        } else if is_same_target {
            (position - last.position) / context.dt
        } else {
            self.velocity
        };
        self.velocity = measured.lerp(self.velocity, remaining(VELOCITY_DAMPING, context.dt));
        self.still_for = if is_still { (self.still_for + context.dt).min(MAX_PAUSE) } else { 0.0 };
        self.velocity * seconds
    }
}
