//! Where a head looks: at its model's `gaze`, or else at whoever it is in conversation with.

use glam::{DQuat, DVec2, DVec3};

use super::Acting;
use crate::engine::math::rotation::angles_of;
use crate::engine::math::{Time, damping, rotation, smoothstep, unwrap_angle};
use crate::engine::scene::Scene;
use crate::engine::value::{NodeId, Target};
use crate::engine::world::World;

/// Seconds over which a gaze takes hold or lets go, and the damping of each of its two stages of easing.
const TAKING_HOLD: f64 = 0.5;
const DAMPING: f64 = 0.45;
/// How near an actor must be to heed a speaker, in heights of the taller of the two.
const EARSHOT: f64 = 4.0;
/// Seconds for which a look outlasts a line, so that it holds through a pause in the talk.
const LINGER: f64 = 1.5;
/// The share of a turn that a neck takes.
const NECK: f64 = 0.4;
/// The most degrees of the clip's own nodding that show through, so that the head does not look pinned.
const LIFE: f64 = 3.0;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Gaze {
    /// From 0 to 1, before it is eased.
    hold: f64,
    /// Pitch and yaw in the model's axes, after each stage of easing.
    angles: [DVec2; 2],
}

impl Gaze {
    pub fn is_turned(&self) -> bool {
        self.hold > 0.0
    }
}

fn way_of(angles: DVec2) -> DVec3 {
    rotation::from_euler(angles.extend(0.0)) * DVec3::NEG_Z
}

impl Acting {
    /// Has the actors near a speaker turn to it, and the speaker to the nearest of those who are in front of it.
    pub fn gather_round(&mut self, scene: &Scene, speaker: NodeId) {
        let place = scene.position(speaker);
        let height = scene.height(speaker);
        let linger = Time::from_seconds(LINGER);
        scene.work.charge_budget(scene.len());
        let is_listener = |id: &NodeId| {
            scene.head(*id).is_some()
                && !scene.is_within(speaker, *id)
                && scene.is_visible(*id)
                && scene.position(*id).distance(place) < EARSHOT * scene.height(*id).max(height)
        };
        let listeners: Vec<NodeId> = scene.iter().map(|(id, _)| id).filter(is_listener).collect();
        for id in &listeners {
            self.actors.entry(*id).or_default().partner = Some((speaker, linger));
        }
        self.enlist(scene, speaker);
        let ahead = scene.heading(speaker) * DVec3::NEG_Z;
        let faced = listeners.into_iter().filter(|id| (scene.position(*id) - place).dot(ahead) > 0.0);
        let nearest =
            faced.min_by(|a, b| place.distance(scene.position(*a)).total_cmp(&place.distance(scene.position(*b))));
        if let Some(actor) = self.actors.get_mut(&speaker) {
            // An answer is given to whoever spoke last.
            actor.partner = actor.partner.map(|it| it.0).or(nearest).map(|partner| (partner, linger));
        }
    }
}

impl World {
    pub fn partner_after_tick(&self, id: NodeId, partner: Option<(NodeId, Time)>) -> Option<(NodeId, Time)> {
        let (partner, left) = partner.filter(|(partner, _)| self.scene.get(*partner).is_some())?;
        let is_talking = self.is_speaking(id) || self.is_speaking(partner);
        let left =
            if is_talking { Time::from_seconds(LINGER) } else { left - (self.clock.now() - self.clock.before()) };
        (left > Time::ZERO).then_some((partner, left))
    }

    /// The point that a model wants to look at. Another actor is looked in the eyes.
    pub fn gazed_at(&self, id: NodeId) -> Option<DVec3> {
        let partner = self.acting.actors.get(&id)?.partner.map(|(partner, _)| Target::Node(partner));
        Some(match self.scene.living(self.scene[id].model()?.gaze).or(self.scene.living(partner))? {
            Target::Node(other) => self.scene.eye_point(other),
            Target::Point(point) => point,
        })
    }

    pub fn lay_gaze(&mut self, id: NodeId, gaze: &mut Gaze, point: Option<DVec3>) {
        let Some((head, body)) = self.scene.head(id).zip(self.scene[id].model()) else { return };
        let limit = body.gaze_limit;
        let dt = self.clock.dt() * self.clock.pace();
        let neck = body.asset.anatomy().neck.and_then(|neck| self.scene.part(id, neck));
        let trunk = self.scene.bearing(self.scene[neck.unwrap_or(head)].parent().unwrap_or(id));
        let heading = self.scene.heading(id);
        let own = self.scene.bearing(head);

        if let Some(point) = point {
            // The line of sight passes through the eyes, which lie above the joint.
            let joint = self.scene.position(head);
            let up = own * DVec3::Y;
            let from = joint + up * (self.scene.eye_point(id) - joint).dot(up);
            let mut turn = angles_of(trunk.inverse() * (point - from));
            if turn.y.abs() > 150.0 && gaze.is_turned() {
                // For a target that is nearly straight behind, it stays on the shoulder that it is looking over.
                turn.y = turn.y.copysign(angles_of(trunk.inverse() * heading * way_of(gaze.angles[1])).y);
            }
            turn = turn.clamp_length_max(limit);
            let mut goal = angles_of(heading.inverse() * trunk * way_of(turn));
            goal.y = unwrap_angle(goal.y, angles_of(heading.inverse() * trunk * DVec3::NEG_Z).y + turn.y);
            let left = if gaze.is_turned() { damping::remaining(DAMPING, dt) } else { 0.0 };
            gaze.angles[0] = goal.lerp(gaze.angles[0], left);
            gaze.angles[1] = gaze.angles[0].lerp(gaze.angles[1], left);
        }
        // A film's first frame finds its actors looking already.
        let step = if self.clock.tick == 0 { 1.0 } else { dt / TAKING_HOLD };
        gaze.hold = (gaze.hold + if point.is_some() { step } else { -step }).clamp(0.0, 1.0);
        if !gaze.is_turned() {
            return;
        }

        let nod = trunk.inverse() * own;
        let life =
            rotation::slerp(DQuat::IDENTITY, nod, (LIFE / rotation::degrees_between(trunk, own).max(1e-9)).min(0.4));
        let looking = rotation::look(heading * way_of(gaze.angles[1]), trunk * DVec3::Y, own) * life;
        let wanted = rotation::slerp(own, looking, smoothstep(gaze.hold));
        for (bone, share) in neck.map(|neck| (neck, NECK)).into_iter().chain([(head, 1.0)]) {
            self.acting.note(&self.scene, bone);
            self.scene.turn(bone, rotation::slerp(DQuat::IDENTITY, wanted * self.scene.bearing(head).inverse(), share));
        }
    }
}
