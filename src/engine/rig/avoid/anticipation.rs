//! Foresees what will come between a camera and its target, if both go on as they are going.

use glam::{DQuat, DVec3};

use super::boom::{Boom, Give};
use super::sphere::Ball;
use crate::engine::math::damping::remaining;
use crate::engine::math::portable;

/// Moments of the future that are looked at, one in each tick.
const LOOKS: usize = 10;
/// Metres across, below which a thing is left to go by.
const THIN: f64 = 0.9;
/// Metres a second at which the camera plans to move in, and the seconds by which it means to be early.
const PACE: f64 = 4.0;
const EARLY: f64 = 0.3;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Ahead {
    last: Option<(DVec3, DVec3)>,
    velocity: DVec3,
    /// Radians a second, about the upright.
    swing: f64,
    looks: [Option<Look>; LOOKS],
    next: usize,
}

/// A moment at which something will be in the way.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Look {
    seconds: f64,
    give: Give,
    /// Whether the camera would run into something on its way there.
    bumps: bool,
}

impl Ahead {
    /// What the boom should be giving up by now. `free` is a length at which the camera is not within anything.
    pub fn advise(&mut self, ball: &Ball, boom: &Boom, free: f64, dt: f64) -> Give {
        if let Some((pivot, back)) = self.last.replace((boom.pivot, boom.back)) {
            let turned = portable::atan2(back.cross(boom.back).y, back.with_y(0.0).dot(boom.back));
            self.velocity = ((boom.pivot - pivot) / dt).lerp(self.velocity, remaining(0.4, dt));
            self.swing += ((turned / dt).clamp(-6.0, 6.0) - self.swing) * (1.0 - remaining(0.4, dt));
        }
        // How fast the boom's middle goes by things. A slow one looks further ahead, to tell thin from wide.
        let speed = self.velocity.length() + self.swing.abs() * boom.length / 2.0;
        let interval = (2.5 / speed).clamp(1.0, 3.0) / LOOKS as f64;
        self.looks.iter_mut().flatten().for_each(|look| look.seconds -= dt);
        self.next = (self.next + 1) % LOOKS;
        let seconds = (self.next + 1) as f64 * interval;
        self.looks[self.next] = (speed > 0.2).then(|| self.look(ball, boom, free, seconds)).flatten();

        let is_wide = |run: &&[Option<Look>]| {
            run.len() as f64 * interval * speed > THIN + 2.0 * ball.radius || run.iter().flatten().any(|it| it.bumps)
        };
        let due = |Look { seconds, give, .. }: &Look| {
            let spare = (seconds - EARLY).max(0.0);
            let side = (3.0 - seconds / EARLY).clamp(0.0, 1.0);
            Give { shoulder: give.shoulder * side, duck: give.duck * side, length: give.length - PACE * spare }
        };
        let looks = self.looks.split(Option::is_none).filter(is_wide).flatten().flatten();
        looks.map(due).fold(Give::default(), |most, give| most.with(give, f64::max))
    }

    pub fn forget_pivot(&mut self) {
        self.last = None;
    }

    fn look(&self, ball: &Ball, now: &Boom, free: f64, seconds: f64) -> Option<Look> {
        let narrow = Ball { radius: ball.radius / 2.0, ..*ball };
        let goal = now.pivot + self.velocity * seconds;
        let pivot = narrow.sweep(now.pivot, goal).map_or(goal, |hit| now.pivot.move_towards(goal, hit.distance - 0.2));
        // Nobody turns a view at one rate for long.
        let turn = DQuat::from_rotation_y((self.swing * seconds).clamp(-0.8, 0.8));
        let boom = Boom { pivot, back: turn * now.back, shoulder: turn * now.shoulder, ..*now };
        let give = boom.fit(ball)?.give;
        Some(Look { seconds, give, bumps: ball.sweep(now.at(free), boom.at(free)).is_some() })
    }
}
