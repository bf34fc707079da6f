//! Brings a hand or a foot to a target by bending the two joints above it: two-bone inverse kinematics.

use glam::{DQuat, DVec3};

use crate::engine::error::{Result, invalid};
use crate::engine::math::{rotation, smoothstep};
use crate::engine::scene::Scene;
use crate::engine::value::{NodeId, Target, Text};

/// A bone that rests below this share of its model's height is a foot.
const HIGHEST_FOOT: f64 = 0.25;
/// In the model's axes, the way that a knee bends, and the way that an elbow on the right does: out, down and back.
const KNEE_BEND: DVec3 = DVec3::NEG_Z;
const ELBOW_BEND: DVec3 = DVec3::new(0.4, -1.0, 0.8);
/// How far those pull the middle joint, for each metre that the limb's end is moved from where its clip has it.
const USUAL_BEND_PULL: f64 = 0.5;

#[derive(Debug, Clone, PartialEq)]
pub struct Reach {
    pub model: NodeId,
    /// The name of the hand or the foot.
    pub bone: Text,
    /// None lets go.
    pub target: Option<Target>,
    /// Where an earlier reach had the bone when this one took over. It is from the top joint, in the model's axes.
    pub(super) from: Option<DVec3>,
    /// Where this one last put the bone, in the same terms.
    pub(super) last: Option<DVec3>,
    pub(super) is_leg: bool,
}

/// Three joints, such as a shoulder, an elbow and a hand.
#[derive(Clone, Copy)]
pub struct Limb {
    pub top: NodeId,
    pub middle: NodeId,
    pub end: NodeId,
}

impl Reach {
    /// `earlier` is the reach of the same bone that it takes over from.
    pub fn new(
        scene: &Scene,
        model: NodeId,
        bone: Text,
        target: Option<Target>,
        earlier: Option<&Reach>,
    ) -> Result<Reach> {
        let from = earlier.and_then(|earlier| earlier.last);
        let mut reach = Reach { model, bone, target, from, last: from, is_leg: false };
        reach.is_leg = is_foot(scene, model, reach.limb(scene)?.end);
        Ok(reach)
    }

    pub fn limb(&self, scene: &Scene) -> Result<Limb> {
        let joint_above = |id: NodeId| {
            let parent = scene[id].parent().filter(|parent| scene[*parent].part.is_some());
            parent.ok_or_else(|| invalid!("'{}' does not have two joints above it to bend", self.bone))
        };
        let end = scene.bone(self.model, &self.bone)?;
        let middle = joint_above(end)?;
        Ok(Limb { top: joint_above(middle)?, middle, end })
    }

    /// Bends the limb from the pose that its clips have left, `share` of the way through the reach.
    pub fn bend(&mut self, scene: &mut Scene, limb: Limb, share: f64) {
        let top = scene.position(limb.top);
        let middle = scene.position(limb.middle);
        let end = scene.position(limb.end);
        let upper_length = top.distance(middle);
        let lower_length = middle.distance(end);
        let length = upper_length + lower_length;
        let heading = scene.heading(self.model);

        // These are places for the limb's end, from its top.
        let in_clip = end - top;
        let goal = match scene.living(self.target) {
            Some(target) => scene.locate(target) - top,
            // The target has been destroyed, so the limb stays where it is.
            None if self.target.is_some() => self.last.map_or(in_clip, |last| heading * last),
            None => in_clip,
        };
        let from = self.from.map_or(in_clip, |from| heading * from);
        let wanted = rotation::slerp_vector(from, goal.clamp_length_max(length), smoothstep(share));
        self.last = Some(heading.inverse() * wanted);
        let (Some(axis), Some(axis_in_clip)) = (wanted.try_normalize(), in_clip.try_normalize()) else { return };

        // The middle joint keeps the side that the clip bends it to. A straight limb has none, so the usual side
        // counts too.
        let side_in_clip = DQuat::from_rotation_arc(axis_in_clip, axis) * (middle - top);
        let outward = (heading.inverse() * (top - scene.position(self.model))).x.signum();
        let usual_side = heading * if self.is_leg { KNEE_BEND } else { ELBOW_BEND.with_x(ELBOW_BEND.x * outward) };
        let pull = usual_side * USUAL_BEND_PULL * wanted.distance(in_clip).min(length);
        let side = (side_in_clip + pull).reject_from_normalized(axis).normalize_or_zero();

        // The two bones and the axis form a triangle, which the law of cosines solves.
        let distance = wanted.length().clamp((upper_length - lower_length).abs().max(1e-9), length.max(1e-9));
        let upper_squared = upper_length * upper_length;
        let along = (distance * distance + upper_squared - lower_length * lower_length) / (2.0 * distance);
        let across = (upper_squared - along * along).max(0.0).sqrt();
        point_joint(scene, limb.top, limb.middle, top + axis * along + side * across);
        point_joint(scene, limb.middle, limb.end, top + axis * distance);
    }
}

fn is_foot(scene: &Scene, model: NodeId, bone: NodeId) -> bool {
    let Some(part) = &scene[bone].part else { return false };
    let bounds = part.asset.rest_bounds();
    let up = scene[model].up();
    let height = (part.asset.anatomy().rest_transforms[part.index].translation - bounds.min).dot(up);
    height < HIGHEST_FOOT * bounds.size().dot(up)
}

/// Turns a joint so that its child lies toward a point.
fn point_joint(scene: &mut Scene, joint: NodeId, child: NodeId, point: DVec3) {
    let pivot = scene.position(joint);
    if let Some(present) = (scene.position(child) - pivot).try_normalize()
        && let Some(wanted) = (point - pivot).try_normalize()
    {
        scene.turn(joint, DQuat::from_rotation_arc(present, wanted));
    }
}
