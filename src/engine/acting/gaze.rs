//! Decides which way a model's head faces as it looks at a target. The scene turns the bones.

use glam::{DVec2, DVec3};

use crate::engine::clock::Clock;
use crate::engine::counterparts::Counterparts;
use crate::engine::math::rotation::angles_of;
use crate::engine::math::{Time, damping, smoothstep, unwrap_angle};
use crate::engine::scene::{HeadTurn, Scene, Sight};
use crate::engine::value::{NodeId, Target};

/// How long a gaze takes to take the head from the clip, and to give it back.
const FADE_SECONDS: f64 = 0.5;
/// The head's angles are damped by this twice over, so that a turn both starts and ends gently.
const DAMPING_SECONDS: f64 = 0.45;
/// The goal is found afresh this often, since that poses two actors. The double damping smooths its steps away.
const GOAL_SECONDS: f64 = 0.05;
/// A target whose yaw is greater than this is nearly straight behind.
const BEHIND_DEGREES: f64 = 150.0;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Gaze {
    /// None while it lets go.
    goal: Option<Goal>,
    /// How much of the head's pose is the gaze's, from 0 to 1, before that is eased.
    weight: f64,
    /// The goal's angles after the first damping, and after the second.
    damped_once: DVec2,
    angles: DVec2,
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct Goal {
    target: Target,
    /// The pitch and the yaw that look at it, in the model's axes and in degrees.
    angles: DVec2,
    /// The world's time at which it must be found again.
    expires: Time,
}

/// What the present tick does to every gaze.
#[derive(Clone, Copy)]
pub(super) struct GazeStep {
    /// The share of a gap that one damping leaves.
    remaining: f64,
    /// The change of a weight.
    fade: f64,
}

impl GazeStep {
    pub fn of(clock: &Clock) -> GazeStep {
        let dt = clock.dt() * clock.pace();
        // A film's first frame finds its actors looking already.
        let fade = if clock.tick == 0 { 1.0 } else { dt / FADE_SECONDS };
        GazeStep { remaining: damping::remaining(DAMPING_SECONDS, dt), fade }
    }
}

impl Gaze {
    pub fn is_turned(&self) -> bool {
        self.weight > 0.0
    }

    /// Finds the angles that look at `target`, if it is new or they are due. An actor is looked in the eyes.
    pub fn update_goal(&mut self, scene: &Scene, clock: &Clock, model: NodeId, target: Option<Target>) {
        let Some(target) = target else {
            self.goal = None;
            return;
        };
        let now = clock.world();
        if self.goal.is_some_and(|goal| goal.target == target && now < goal.expires) {
            return;
        }
        let point = match target {
            Target::Node(other) => scene.eye_point(other),
            Target::Point(point) => point,
        };
        // All goals expire together and by the clock, whatever the length of a tick.
        let interval = Time::from_seconds(GOAL_SECONDS);
        let expires = now - now % interval + interval;
        let limit = scene[model].model().map_or(0.0, |body| body.gaze_limit);
        let sight = scene.sight(model, point);
        self.goal = sight.map(|sight| Goal { target, angles: self.goal_angles(&sight, limit), expires });
    }

    /// The pitch and yaw that look along a sight, as far as `limit` degrees from the trunk allow.
    fn goal_angles(&self, sight: &Sight, limit: f64) -> DVec2 {
        let trunk_in_model = sight.trunk_in_model;
        let mut from_trunk = angles_of(sight.from_trunk);
        if from_trunk.y.abs() > BEHIND_DEGREES && self.is_turned() {
            // The head stays on the shoulder that it is looking over.
            let present = angles_of(trunk_in_model.inverse() * HeadTurn::direction_of(self.angles));
            from_trunk.y = from_trunk.y.copysign(present.y);
        }
        from_trunk = from_trunk.clamp_length_max(limit);

        let mut goal = angles_of(trunk_in_model * HeadTurn::direction_of(from_trunk));
        // The yaw must not wrap round at 180 degrees, or the damping would swing the head the long way.
        goal.y = unwrap_angle(goal.y, angles_of(trunk_in_model * DVec3::NEG_Z).y + from_trunk.y);
        goal
    }

    /// One tick of closing on the goal, or with none, of letting go.
    pub fn apply(&mut self, scene: &mut Scene, step: GazeStep, model: NodeId) {
        if let Some(goal) = self.goal {
            let remaining = if self.is_turned() { step.remaining } else { 0.0 };
            self.damped_once = goal.angles.lerp(self.damped_once, remaining);
            self.angles = self.damped_once.lerp(self.angles, remaining);
        }
        let change = if self.goal.is_some() { step.fade } else { -step.fade };
        self.weight = (self.weight + change).clamp(0.0, 1.0);
        if self.is_turned()
            && let Some(front) = scene[model].facing()
        {
            scene.set_head_turn(model, Some(HeadTurn { front, angles: self.angles, weight: smoothstep(self.weight) }));
        }
    }

    /// The same after a save.
    pub fn carried(self, counterparts: &Counterparts) -> Gaze {
        let goal = self.goal.and_then(|goal| Some(Goal { target: counterparts.id(goal.target)?, ..goal }));
        Gaze { goal, ..self }
    }
}
