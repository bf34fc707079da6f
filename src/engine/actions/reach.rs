//! A hand or a foot that is brought to a target by bending the two joints above it.

use glam::{DQuat, DVec3};

use super::{Slot, Work};
use crate::engine::error::{Result, invalid};
use crate::engine::math::{Time, rotation, smoothstep};
use crate::engine::scene::Scene;
use crate::engine::value::{ActionId, NodeId, Target, Text};
use crate::engine::world::World;

#[derive(Debug, Clone, PartialEq)]
pub struct Reach {
    pub model: NodeId,
    pub bone: Text,
    /// None lets go.
    pub target: Option<Target>,
    /// Where an earlier reach had the bone when this one took over, and where this one last put it. Both are from the
    /// limb's top joint, in the model's axes.
    pub from: Option<DVec3>,
    pub last: Option<DVec3>,
    pub is_leg: bool,
}

impl Reach {
    /// The limb's joints from the top down, as in shoulder, elbow and hand.
    pub fn limb(&self, scene: &Scene) -> Result<[NodeId; 3]> {
        let end = scene.bone(self.model, &self.bone)?;
        let above = |id: NodeId| scene[id].parent().filter(|parent| scene[*parent].part.is_some());
        let joints = above(end).and_then(|middle| Some([above(middle)?, middle, end]));
        joints.ok_or_else(|| invalid!("'{}' does not have two joints above it to bend", self.bone))
    }

    /// Bends the limb from the pose that its clips have left, `share` of the way through the reach.
    pub fn bend(&mut self, scene: &mut Scene, limb: [NodeId; 3], share: f64) {
        let [top, middle, end] = limb.map(|joint| scene.position(joint));
        let upper = top.distance(middle);
        let lower = middle.distance(end);
        let heading = scene.heading(self.model);
        let own = end - top;
        let length = upper + lower;
        let goal = match (self.target, scene.living(self.target)) {
            (_, Some(target)) => scene.locate(target) - top,
            // Its target has been destroyed.
            (Some(_), None) => self.last.map_or(own, |last| heading * last),
            (None, None) => own,
        };
        let from = self.from.map_or(own, |from| heading * from);
        let way = rotation::swing(from, goal.clamp_length_max(length), smoothstep(share));
        self.last = Some(heading.inverse() * way);
        let (Some(along), Some(was)) = (way.try_normalize(), own.try_normalize()) else { return };

        // The joint keeps the side that the clip bends it to. A straight limb has none: an elbow goes back and down,
        // and a knee goes forward.
        let outward = (heading.inverse() * (top - scene.position(self.model))).x.signum();
        let usual = heading * if self.is_leg { DVec3::NEG_Z } else { DVec3::new(0.4 * outward, -1.0, 0.8) };
        let kept = DQuat::from_rotation_arc(was, along) * (middle - top);
        let side =
            (kept + usual * 0.5 * way.distance(own).min(length)).reject_from_normalized(along).normalize_or_zero();

        let distance = way.length().clamp((upper - lower).abs().max(1e-9), length.max(1e-9));
        let ahead = (distance * distance + upper * upper - lower * lower) / (2.0 * distance);
        let joint = top + along * ahead + side * (upper * upper - ahead * ahead).max(0.0).sqrt();
        for (index, wanted) in [joint, top + along * distance].into_iter().enumerate() {
            let pivot = scene.position(limb[index]);
            let tip = scene.position(limb[index + 1]);
            if let Some((now, wanted)) = (tip - pivot).try_normalize().zip((wanted - pivot).try_normalize()) {
                scene.turn(limb[index], DQuat::from_rotation_arc(now, wanted));
            }
        }
    }
}

impl World {
    pub fn reach(&mut self, model: NodeId, bone: Text, target: Option<Target>, length: Time) -> Result<ActionId> {
        let earlier = self.actions.holder_of(&Slot::Reach(model, bone.clone()));
        let from = match earlier.and_then(|id| self.actions.action(id)).map(|action| &action.work) {
            Some(Work::Reach(earlier)) => earlier.last,
            _ => None,
        };
        let mut reach = Reach { model, bone, target, from, last: from, is_leg: false };
        let [.., end] = reach.limb(&self.scene)?;
        reach.is_leg = self.scene[end].part.as_ref().is_some_and(|part| {
            let bounds = part.asset.rest_bounds();
            let up = self.scene[model].up();
            (part.asset.anatomy().places[part.index].translation - bounds.min).dot(up) < 0.25 * bounds.size().dot(up)
        });
        self.acting.enlist(&self.scene, model);
        self.start(Work::Reach(reach), Some(length))
    }
}
