//! How poor one moment of a shot is, for choosing among the framings that it could take.

use glam::DVec3;

use super::{ShotMeasure, Subject, Surroundings};
use crate::engine::value::NodeId;

/// The least that a moment costs in which the shot is not clear. Clutter costs from 0 to about 1.
pub(super) const BLOCKED_COST: f64 = 2.0;
/// The most that any moment costs. A picture with no fault costs 0.
pub(super) const MAX_COST: f64 = 2.0 * BLOCKED_COST;
/// The most that a clear one costs, so that it always beats one that is blocked.
const MAX_CLEAR_COST: f64 = 0.9 * BLOCKED_COST;
/// What it costs if the actors have their backs to the camera, if a head is cropped, if the picture is full of
/// foreground, and if the camera is too near to a prop or to whoever holds it.
const TURNED_AWAY_COST: f64 = 0.4;
const CROPPED_COST: f64 = 0.4;
const FOREGROUND_COST: f64 = 1.0;
const TOO_NEAR_COST: f64 = 1.0;
/// An actor is turned away if the cosine of the angle from its front to the camera is below this.
const TURNED_AWAY_COSINE: f64 = -0.25;
/// A wall rises above an actor by at least this share of the actor's height.
const WALL_ABOVE_HEAD: f64 = 0.2;

impl ShotMeasure {
    /// A lower bound on the cost, which takes only a few rays. For a shot that is blocked, which is one that costs
    /// [`BLOCKED_COST`] or more, it is the whole cost.
    pub(super) fn least_cost(&self, around: Surroundings) -> f64 {
        if !self.is_clear(around) {
            // Of two blocked framings, the better has more room for the camera to move in to.
            let blocked = self.subjects.iter().map(|subject| self.blocked_share(around, subject));
            return BLOCKED_COST * (1.0 + blocked.sum::<f64>() / self.subjects.len().max(1) as f64);
        }
        if self.subjects.is_empty() {
            return BLOCKED_COST;
        }
        if self.actors().any(|actor| self.looks_over_wall(around, actor)) {
            return MAX_COST;
        }
        let of_actors = self.actors().map(|actor| self.actor_cost(around, actor)).sum::<f64>();
        let cropped = CROPPED_COST * f64::from(self.cropped_actor(around.scene).is_some());
        (of_actors / self.subjects.len() as f64 + cropped).min(MAX_CLEAR_COST)
    }

    /// The whole cost of a shot that is not blocked, given its [`Self::least_cost`]. It takes some tens of rays.
    pub(super) fn cost_with_clutter(&self, around: Surroundings, least_cost: f64) -> f64 {
        let clutter = self.clutter_when_clear(around).unwrap_or_default();
        (least_cost + clutter + FOREGROUND_COST * self.foreground(around, true)).min(MAX_CLEAR_COST)
    }

    /// The share of the way from a subject to the camera that lies beyond the first solid.
    fn blocked_share(&self, around: Surroundings, subject: &Subject) -> f64 {
        let camera = self.viewpoint.state.position;
        let filter = self.viewpoint.filter(subject.actor.as_slice());
        match around.casts.cast(around.scene, subject.point, camera, 0.0, filter) {
            Some(hit) => 1.0 - hit.distance / camera.distance(subject.point).max(1e-9),
            None => 0.0,
        }
    }

    /// The cost of a person who is seen from behind, or of a prop that is seen from too near.
    fn actor_cost(&self, Surroundings { scene, .. }: Surroundings, actor: NodeId) -> f64 {
        let camera = self.viewpoint.state.position;
        if scene.head(actor).is_some() {
            let front = scene.heading(actor) * DVec3::NEG_Z;
            let toward_camera = (camera - scene.position(actor)).with_y(0.0).normalize_or_zero();
            TURNED_AWAY_COST * f64::from(front.dot(toward_camera) < TURNED_AWAY_COSINE)
        } else {
            let measure = self.viewpoint.measure(scene);
            TOO_NEAR_COST * f64::from(camera.distance(measure.centre(actor)) < measure.prop_distance(actor))
        }
    }

    /// Whether the camera looks in at an actor over a wall, as from outside a room that has no roof.
    fn looks_over_wall(&self, around: Surroundings, actor: NodeId) -> bool {
        let camera = self.viewpoint.state.position;
        let top = self.viewpoint.measure(around.scene).head_top(actor);
        let ignore = [actor];
        let filter = self.viewpoint.filter(&ignore);
        let is_blocked_on_the_level = |rise: f64| {
            let from = top.position + DVec3::Y * rise * top.stature;
            from.y < camera.y && around.casts.is_blocked(around.scene, from, camera.with_y(from.y), 0.0, filter)
        };
        is_blocked_on_the_level(0.0) && is_blocked_on_the_level(WALL_ABOVE_HEAD)
    }
}
