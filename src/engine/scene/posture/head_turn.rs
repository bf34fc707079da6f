//! Turns a model's head and neck to face a direction, over the pose that they would otherwise have.
//!
//! Rotations here are in the model's own space, and are the products of the bones' own. Scales play no part in them.

use glam::{DQuat, DVec2, DVec3};

use super::posed_model::PosedModel;
use crate::engine::assets::Model;
use crate::engine::math::rotation;
use crate::engine::scene::Scene;
use crate::engine::value::NodeId;

/// The share of a turn that the neck makes.
const NECK_SHARE: f64 = 0.4;
/// Some of the clip's own nodding shows through, so that the head does not look pinned. Both of these limit it.
const MAX_NOD_DEGREES: f64 = 3.0;
const MAX_NOD_SHARE: f64 = 0.4;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct HeadTurn {
    /// The rotation that turns -Z onto the axis that the model faces along.
    pub front: DQuat,
    /// The pitch and the yaw from there that the head faces, in degrees.
    pub angles: DVec2,
    /// How much of the head's pose is the turn's, from 0 to 1.
    pub weight: f64,
}

/// Where a point lies for a model's head. The *trunk* is the bone below the neck.
pub struct Sight {
    /// From the eyes to the point, in axes whose -Z is the way that the trunk faces.
    pub from_trunk: DVec3,
    /// From those axes to the ones whose -Z is the way that the model faces.
    pub trunk_in_model: DQuat,
}

/// The rotations of the turned bones, each in its parent's space.
#[derive(Clone, Copy)]
pub(super) struct TurnedBones {
    /// The identity for a model that has no neck.
    neck: DQuat,
    head: DQuat,
}

/// The indices of a model's neck and head, as far as it has them.
pub(super) fn turned_bones(asset: &Model) -> impl Iterator<Item = usize> + use<> {
    asset.anatomy().neck.into_iter().chain(asset.anatomy().head)
}

/// None if the lowest turned bone is at the top of its file's tree.
fn trunk_of(asset: &Model) -> Option<usize> {
    asset.nodes[turned_bones(asset).next()?].parent
}

/// Turns -Z onto the direction in a bone's own space that is the model's `front` at rest. No bone means the model.
fn front_of(asset: &Model, bone: Option<usize>, front: DQuat) -> DQuat {
    bone.map_or(front, |bone| asset.anatomy().rest_rotations[bone].inverse() * front)
}

impl PosedModel<'_> {
    /// A part's rotation in its parent's space, if the posture turns it.
    #[inline]
    pub fn turned_rotation(&mut self, place: usize, index: usize) -> Option<DQuat> {
        let turn = self.body.postures.newest_first[place].head_turn.as_ref()?;
        let anatomy = self.body.asset.anatomy();
        let head = anatomy.head?;
        if index != head && anatomy.neck != Some(index) {
            return None;
        }
        let turned = self.cache.turned_bones[place].unwrap_or_else(|| self.turn_bones(place, head, turn));
        self.cache.turned_bones[place] = Some(turned);
        Some(if index == head { turned.head } else { turned.neck })
    }

    fn turn_bones(&mut self, place: usize, head: usize, turn: &HeadTurn) -> TurnedBones {
        let asset = &*self.body.asset;
        let neck = asset.anatomy().neck;
        let trunk_rotation = self.trunk_rotation(place);
        let neck_rotation = match neck {
            Some(neck) => trunk_rotation * self.unturned_pose(place, neck).rotation,
            None => trunk_rotation,
        };
        let front_of_head = front_of(asset, Some(head), turn.front);
        let facing = neck_rotation * self.unturned_pose(place, head).rotation * front_of_head;
        let trunk_facing = trunk_rotation * front_of(asset, trunk_of(asset), turn.front);
        let wanted = turn.wanted_facing(trunk_facing, facing);

        // The head makes what the neck leaves of the turn.
        let turned_neck = match neck {
            Some(_) => rotation::slerp(DQuat::IDENTITY, wanted * facing.inverse(), NECK_SHARE) * neck_rotation,
            None => trunk_rotation,
        };
        TurnedBones {
            neck: (trunk_rotation.inverse() * turned_neck).normalize(),
            head: (turned_neck.inverse() * wanted * front_of_head.inverse()).normalize(),
        }
    }

    fn trunk_rotation(&mut self, place: usize) -> DQuat {
        let asset = &*self.body.asset;
        let lineage = trunk_of(asset).into_iter().flat_map(|trunk| asset.lineage(trunk));
        lineage.fold(DQuat::IDENTITY, |below, bone| self.unturned_pose(place, bone).rotation * below)
    }
}

impl HeadTurn {
    /// The direction that a pitch and a yaw face, from a front of -Z.
    pub fn direction_of(angles: DVec2) -> DVec3 {
        rotation::from_euler(angles.extend(0.0)) * DVec3::NEG_Z
    }

    /// The rotation whose -Z is the way that the head faces once it is turned. `facing` is the same before that.
    fn wanted_facing(&self, trunk_facing: DQuat, facing: DQuat) -> DQuat {
        let nod_degrees = rotation::degrees_between(trunk_facing, facing);
        let nod_share = (MAX_NOD_DEGREES / nod_degrees.max(1e-9)).min(MAX_NOD_SHARE);
        let nod = rotation::slerp(DQuat::IDENTITY, trunk_facing.inverse() * facing, nod_share);
        let direction = self.front * HeadTurn::direction_of(self.angles);
        let looking = rotation::look(direction, trunk_facing * DVec3::Y, facing) * nod;
        // Of the two quaternions for that rotation, the one nearer to the clip's keeps the head's from changing sign.
        rotation::slerp(facing, looking * looking.dot(facing).signum(), self.weight)
    }
}

impl Scene {
    /// None if the model has no head, or is scaled flat.
    pub fn sight(&self, model: NodeId, point: DVec3) -> Option<Sight> {
        let body = self[model].model()?;
        let asset = &*body.asset;
        let front = body.front.rotation();
        let head = self.head(model)?;

        // The line of sight starts above the head's joint, level with the eyes.
        let head_matrix = self.world_matrix(head);
        let joint = head_matrix.translation;
        let up = (head_matrix.matrix3 * (front_of(asset, asset.anatomy().head, front) * DVec3::Y)).try_normalize()?;
        let eye_level = joint + up * (self.eye_point(model) - joint).dot(up);

        // Going by the trunk's matrix, and not its rotation, keeps the look true in a mirrored or a stretched model.
        let neck = asset.anatomy().neck.and_then(|neck| self.part(model, neck));
        let trunk = self[neck.unwrap_or(head)].parent.unwrap_or(model);
        let in_trunk = self.world_matrix(trunk).matrix3.inverse() * (point - eye_level);
        let front_of_trunk = front_of(asset, trunk_of(asset), front);
        let trunk_rotation = PosedModel::of(self, model)?.trunk_rotation(0);
        in_trunk.is_finite().then(|| Sight {
            from_trunk: front_of_trunk.inverse() * in_trunk,
            trunk_in_model: front.inverse() * trunk_rotation * front_of_trunk,
        })
    }
}
