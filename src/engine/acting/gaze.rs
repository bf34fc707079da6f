//! Turns a model's head and neck toward a point.

use glam::{DQuat, DVec2, DVec3};

use super::bent_parts::BentParts;
use crate::engine::clock::Clock;
use crate::engine::math::rotation::angles_of;
use crate::engine::math::{damping, rotation, smoothstep, unwrap_angle};
use crate::engine::scene::Scene;
use crate::engine::value::NodeId;

/// How long a gaze takes to take the head from the clip, and to give it back.
const FADE_SECONDS: f64 = 0.5;
/// The head's angles are damped by this twice over, so that a turn both starts and ends gently.
const DAMPING_SECONDS: f64 = 0.45;
/// The share of a turn that the neck makes.
const NECK_SHARE: f64 = 0.4;
/// Some of the clip's own nodding shows through, so that the head does not look pinned. Both of these limit it.
const MAX_NOD_DEGREES: f64 = 3.0;
const MAX_NOD_SHARE: f64 = 0.4;
/// A target whose yaw is greater than this is nearly straight behind.
const BEHIND_DEGREES: f64 = 150.0;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Gaze {
    /// How much of the head's pose is the gaze's, from 0 to 1, before that is eased.
    weight: f64,
    /// Pitch and yaw in the model's axes, in degrees, after the first damping and after the second.
    damped_once: DVec2,
    angles: DVec2,
}

/// A head as the clips have left it. The rotations are in the world, and face along -Z.
struct Head {
    bone: NodeId,
    neck: Option<NodeId>,
    facing: DQuat,
    /// That of the bone below the neck.
    trunk_facing: DQuat,
    model_heading: DQuat,
    /// The most degrees that it may turn from the trunk.
    limit: f64,
}

impl Head {
    fn of(scene: &Scene, model: NodeId) -> Option<Head> {
        let bone = scene.head(model)?;
        let body = scene[model].model()?;
        let neck = body.asset.anatomy().neck.and_then(|neck| scene.part(model, neck));
        let trunk = scene[neck.unwrap_or(bone)].parent().unwrap_or(model);
        Some(Head {
            bone,
            neck,
            trunk_facing: scene.bearing(trunk),
            model_heading: scene.heading(model),
            facing: scene.bearing(bone),
            limit: body.gaze_limit,
        })
    }
}

impl Gaze {
    pub fn is_turned(&self) -> bool {
        self.weight > 0.0
    }

    /// One tick of looking at `target`, or with none, of letting go.
    pub fn apply(
        &mut self,
        scene: &mut Scene,
        clock: &Clock,
        bent: &mut BentParts,
        model: NodeId,
        target: Option<DVec3>,
    ) {
        let Some(head) = Head::of(scene, model) else { return };
        let dt = clock.dt() * clock.pace();
        if let Some(target) = target {
            let goal = self.goal_angles(&head, target - eye_level(scene, model, &head));
            let remaining = if self.is_turned() { damping::remaining(DAMPING_SECONDS, dt) } else { 0.0 };
            self.damped_once = goal.lerp(self.damped_once, remaining);
            self.angles = self.damped_once.lerp(self.angles, remaining);
        }
        // A film's first frame finds its actors looking already.
        let fade = if clock.tick == 0 { 1.0 } else { dt / FADE_SECONDS };
        let change = if target.is_some() { fade } else { -fade };
        self.weight = (self.weight + change).clamp(0.0, 1.0);
        if self.is_turned() {
            self.turn_bones(scene, bent, &head);
        }
    }

    /// The pitch and yaw, in the model's axes, that look along `to_target` as far as the head's limit allows.
    fn goal_angles(&self, head: &Head, to_target: DVec3) -> DVec2 {
        let mut from_trunk = angles_of(head.trunk_facing.inverse() * to_target);
        if from_trunk.y.abs() > BEHIND_DEGREES && self.is_turned() {
            // The head stays on the shoulder that it is looking over.
            let present = angles_of(head.trunk_facing.inverse() * head.model_heading * direction_of(self.angles));
            from_trunk.y = from_trunk.y.copysign(present.y);
        }
        from_trunk = from_trunk.clamp_length_max(head.limit);

        let trunk_in_model = head.model_heading.inverse() * head.trunk_facing;
        let mut goal = angles_of(trunk_in_model * direction_of(from_trunk));
        // The yaw must not wrap round at 180 degrees, or the damping would swing the head the long way.
        goal.y = unwrap_angle(goal.y, angles_of(trunk_in_model * DVec3::NEG_Z).y + from_trunk.y);
        goal
    }

    fn turn_bones(&self, scene: &mut Scene, bent: &mut BentParts, head: &Head) {
        let nod_degrees = rotation::degrees_between(head.trunk_facing, head.facing);
        let nod_share = (MAX_NOD_DEGREES / nod_degrees.max(1e-9)).min(MAX_NOD_SHARE);
        let nod = rotation::slerp(DQuat::IDENTITY, head.trunk_facing.inverse() * head.facing, nod_share);
        let direction = head.model_heading * direction_of(self.angles);
        let looking = rotation::look(direction, head.trunk_facing * DVec3::Y, head.facing) * nod;
        let wanted = rotation::slerp(head.facing, looking, smoothstep(self.weight));

        // Each bone makes its share of the turn that is still left.
        let mut turn = |bone: NodeId, share: f64| {
            bent.note(scene, bone);
            let left = wanted * scene.bearing(head.bone).inverse();
            scene.turn(bone, rotation::slerp(DQuat::IDENTITY, left, share));
        };
        if let Some(neck) = head.neck {
            turn(neck, NECK_SHARE);
        }
        turn(head.bone, 1.0);
    }
}

/// Where the line of sight starts: above the head's joint, level with the eyes.
fn eye_level(scene: &Scene, model: NodeId, head: &Head) -> DVec3 {
    let joint = scene.position(head.bone);
    let up = head.facing * DVec3::Y;
    joint + up * (scene.eye_point(model) - joint).dot(up)
}

/// The direction that a pitch and a yaw face.
fn direction_of(angles: DVec2) -> DVec3 {
    rotation::from_euler(angles.extend(0.0)) * DVec3::NEG_Z
}
