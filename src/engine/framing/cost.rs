//! How poor one moment of a shot is, for choosing among the framings that it could take.

use glam::DVec3;

use super::{ShotMeasure, Surroundings};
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

/// What a few rays tell of a moment's cost.
pub(super) struct LeastCost {
    /// For a shot that is blocked, which is one that costs [`BLOCKED_COST`] or more, this is the whole cost.
    pub cost: f64,
    /// The share of the way to the camera from which any actor's eyes could be seen. It is 1 unless solids hide them all.
    pub free_share: f64,
}

impl LeastCost {
    /// For a shot that is not blocked by a solid between the camera and its subjects.
    pub fn of(cost: f64) -> LeastCost {
        LeastCost { cost, free_share: 1.0 }
    }
}

/// Of two blocked framings, the better has more room for the camera to move in to.
pub(super) fn blocked_cost(blocked_share: f64) -> f64 {
    BLOCKED_COST * (1.0 + blocked_share)
}

/// A clear shot's cost, with one more term.
pub(super) fn add_clear_cost(cost: f64, term: f64) -> f64 {
    (cost + term).min(MAX_CLEAR_COST)
}

impl ShotMeasure {
    /// The terms of the cost that take only a few rays. A clear shot also has its clutter and its foreground.
    pub(super) fn least_cost(&self, around: Surroundings) -> LeastCost {
        if self.subjects.is_empty() {
            return LeastCost::of(BLOCKED_COST);
        }
        if !self.is_clear(around) {
            return self.cost_when_blocked(around);
        }
        if self.actors().any(|actor| self.looks_over_wall(around, actor)) {
            return LeastCost::of(MAX_COST);
        }
        let of_actors = self.actors().map(|actor| self.actor_cost(around, actor)).sum::<f64>();
        let cropped = CROPPED_COST * f64::from(self.cropped_actor(around.scene).is_some());
        LeastCost::of(add_clear_cost(of_actors / self.subjects.len() as f64, cropped))
    }

    pub(super) fn foreground_cost(&self, around: Surroundings) -> f64 {
        FOREGROUND_COST * self.foreground(around, true)
    }

    /// It goes by the share of the way from each subject to the camera that lies beyond the first solid.
    fn cost_when_blocked(&self, around: Surroundings) -> LeastCost {
        let camera = self.viewpoint.state.position;
        let mut blocked_shares = 0.0;
        let mut most_free = 0.0_f64;
        for subject in &self.subjects {
            let filter = self.viewpoint.filter(subject.actor.as_slice());
            let hit = around.casts.cast(around.scene, subject.point, camera, 0.0, filter);
            let free_share = hit.map_or(1.0, |hit| hit.distance / camera.distance(subject.point).max(1e-9));
            blocked_shares += 1.0 - free_share;

            let is_glass = hit.and_then(|hit| hit.node).is_some_and(|node| around.scene[node].is_see_through());
            let eyes = subject.actor.map(|actor| self.viewpoint.measure(around.scene).eye_point(actor));
            let hides_eyes = !is_glass && eyes == Some(subject.point);
            most_free = most_free.max(if hides_eyes { free_share } else { 1.0 });
        }
        LeastCost { cost: blocked_cost(blocked_shares / self.subjects.len() as f64), free_share: most_free }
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
