//! Where a target is going, for `compose` and `frame`.

use glam::DVec3;

use super::StageContext;
use crate::engine::math::damping::remaining;
use crate::engine::value::Target;

/// The damping of the velocity. A raw one would throw the picture at every change of pace.
const SMOOTHING: f64 = 1.0;
/// Seconds. A point that changes after standing for longer is a new target, and one that changes sooner is travelling.
const LONGEST_PAUSE: f64 = 0.11;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Lookahead {
    /// The target in the last tick, and where it was.
    last: Option<(Target, DVec3)>,
    still_for: f64,
    velocity: DVec3,
}

impl Lookahead {
    /// How far the target will travel in `seconds`. A new target, a new offset and a turn on the spot are no travel.
    pub fn travel(&mut self, rig: &StageContext, target: Target, seconds: f64) -> DVec3 {
        let place = rig.scene.locate(target);
        let Some((last_target, last_place)) = self.last.replace((target, place)).filter(|_| !rig.snap) else {
            self.velocity = DVec3::ZERO;
            self.still_for = 0.0;
            return DVec3::ZERO;
        };
        let is_same = match target.node() {
            Some(_) => target == last_target,
            None => last_target.node().is_none() && self.still_for < LONGEST_PAUSE,
        };
        let measured = if is_same { (place - last_place) / rig.dt } else { self.velocity };
        let measured = if place == last_place { DVec3::ZERO } else { measured };
        self.velocity = measured.lerp(self.velocity, remaining(SMOOTHING, rig.dt));
        self.still_for = if place == last_place { (self.still_for + rig.dt).min(LONGEST_PAUSE) } else { 0.0 };
        self.velocity * seconds
    }
}
