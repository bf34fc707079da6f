//! Where nodes are in the world.
//!
//! World poses are worked out when asked for, by walking up the tree, so a node that stands still costs nothing.

use glam::{DAffine3, DQuat, DVec3};

use super::{Node, Scene};
use crate::math::{Pose, rotation};
use crate::value::{NodeId, Target};

impl Scene {
    pub fn begin_tick(&mut self) {
        self.epoch += 1;
    }

    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    /// The node's local pose, for changing.
    #[inline]
    pub fn pose_mut(&mut self, id: NodeId) -> &mut Pose {
        let epoch = self.epoch;
        let node = self.edit(id);
        // The stamp `MAX - epoch` marks a node that arrived in this tick, and so has no earlier pose.
        if node.moved.0 != epoch && node.moved.0 != u64::MAX - epoch {
            node.moved = (epoch, node.local);
        }
        &mut node.local
    }

    /// Declares that the node's move in this tick is no motion: nothing trails it, and no frame falls within it.
    pub fn mark_jump(&mut self, id: NodeId) {
        let node = self.edit(id);
        node.jumps = node.jumps.wrapping_add(1);
        self.jumped = self.epoch;
    }

    pub fn has_jumped(&self) -> bool {
        self.jumped == self.epoch
    }

    /// A number that changes whenever the target or anything above it jumps.
    pub fn jumps(&self, target: Option<Target>) -> u32 {
        let Some(Target::Node(id)) = target else { return 0 };
        self.lineage(id).fold(0, |sum, node| sum.wrapping_add(node.jumps))
    }

    /// Takes over what a node in another scene remembers of its motion.
    pub fn copy_motion(&mut self, id: NodeId, from: &Node) {
        let node = self.edit(id);
        (node.moved, node.jumps, node.aim.trail) = (from.moved, from.jumps, from.aim.trail);
    }

    pub fn copy_epoch(&mut self, from: &Scene) {
        (self.epoch, self.jumped) = (from.epoch, from.jumped);
    }

    /// A node's local pose `share` of the way from the last tick to this one.
    pub fn local_between(&self, node: &Node, share: f64) -> Pose {
        if share < 1.0 && node.moved.0 == self.epoch { node.moved.1.lerp(&node.local, share) } else { node.local }
    }

    /// A node's place and rotation in the world, `share` of the way from the last tick to this one.
    pub fn placed_between(&self, id: NodeId, share: f64) -> (DAffine3, DQuat) {
        let poses = self.lineage(id).map(|node| self.local_between(node, share));
        let placed =
            poses.map(|pose| (pose.affine(), pose.rotation)).reduce(|below, up| (up.0 * below.0, up.1 * below.1));
        placed.unwrap_or((DAffine3::IDENTITY, DQuat::IDENTITY))
    }

    pub fn place(&self, id: NodeId) -> DAffine3 {
        self.placed_between(id, 1.0).0
    }

    pub fn position(&self, id: NodeId) -> DVec3 {
        let mut lineage = self.lineage(id);
        let own = lineage.next().map_or(DVec3::ZERO, |node| node.local.position);
        lineage.fold(own, |point, node| node.local.transform(point))
    }

    pub fn rotation(&self, id: NodeId) -> DQuat {
        self.lineage(id).map(|node| node.local.rotation).reduce(|below, above| above * below).unwrap_or_default()
    }

    /// The rotation whose -Z is the way that the node faces, whatever its `front`.
    pub fn heading(&self, id: NodeId) -> DQuat {
        let rotation = self.rotation(id);
        self.get(id).and_then(Node::facing).map_or(rotation, |facing| rotation * facing)
    }

    /// The target itself, unless it is a node that has been destroyed.
    pub fn living(&self, target: Option<Target>) -> Option<Target> {
        target.filter(|target| target.node().is_none_or(|id| self.get(id).is_some()))
    }

    pub fn locate(&self, target: Target) -> DVec3 {
        match target {
            Target::Node(id) => self.position(id),
            Target::Point(point) => point,
        }
    }

    pub fn heading_of(&self, target: Target) -> DQuat {
        target.node().map_or(DQuat::IDENTITY, |id| self.heading(id))
    }

    /// A point at `offset` metres in the target's own axes, with +Z behind it.
    pub fn locate_offset(&self, target: Target, offset: DVec3) -> DVec3 {
        self.locate(target) + if offset == DVec3::ZERO { offset } else { self.heading_of(target) * offset }
    }

    pub fn set_position(&mut self, id: NodeId, world: DVec3) {
        let local = self[id].parent.map_or(world, |parent| self.place(parent).inverse().transform_point3(world));
        // Under a parent that is scaled flat, no local position would do.
        if local.is_finite() {
            self.pose_mut(id).position = local;
        }
    }

    pub fn set_rotation(&mut self, id: NodeId, world: DQuat) {
        let local = self[id].parent.map_or(world, |parent| (self.rotation(parent).inverse() * world).normalize());
        if local.is_finite() {
            self.pose_mut(id).rotation = local;
        }
    }

    pub fn set_heading(&mut self, id: NodeId, heading: DQuat) {
        self.set_rotation(id, self[id].facing().map_or(heading, |facing| heading * facing.inverse()));
    }

    pub fn look_at(&mut self, id: NodeId, point: DVec3, up: DVec3) {
        self.set_heading(id, rotation::look(point - self.position(id), up, self.heading(id)));
    }
}
