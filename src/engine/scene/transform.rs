//! Where nodes are in the world.
//!
//! World poses are worked out when asked for, by walking up the tree, so a node that stands still costs nothing.

use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::{Node, Scene};
use crate::engine::error::Result;
use crate::engine::math::rotation;
use crate::engine::value::{NodeId, Target};

impl Scene {
    /// A node's place and rotation in the world, `share` of the way from the last tick to this one.
    pub fn placed_between(&self, id: NodeId, share: f64) -> (DAffine3, DQuat) {
        (self.place_between(id, share), self.rotation_between(id, share))
    }

    pub fn place_between(&self, id: NodeId, share: f64) -> DAffine3 {
        let places = self.lineage(id).map(|node| self.local_between(node, share).affine());
        places.reduce(|below, above| above * below).unwrap_or(DAffine3::IDENTITY)
    }

    pub fn place(&self, id: NodeId) -> DAffine3 {
        self.place_between(id, 1.0)
    }

    pub fn position(&self, id: NodeId) -> DVec3 {
        let mut lineage = self.lineage(id);
        let own = lineage.next().map_or(DVec3::ZERO, |node| node.local.position);
        lineage.fold(own, |point, node| node.local.transform(point))
    }

    #[inline]
    pub fn rotation(&self, id: NodeId) -> DQuat {
        self.rotation_between(id, 1.0)
    }

    /// A parent that is mirrored or stretched bends the directions below it, so there a node's rotation is the one
    /// that faces the way its geometry does. A camera or a light has no geometry, and simply turns with its parent.
    fn rotation_between(&self, id: NodeId, share: f64) -> DQuat {
        let Some(node) = self.get(id) else { return DQuat::IDENTITY };
        let own = self.local_between(node, share).rotation;
        let Some(parent) = node.parent else { return own };
        if !self.is_distorted(parent) {
            return self.lineage(parent).fold(own, |below, above| self.local_between(above, share).rotation * below);
        }
        let bent = (!node.is_rigid()).then(|| bend(self.place_between(parent, share).matrix3, node, own)).flatten();
        bent.unwrap_or_else(|| self.rotation_between(parent, share) * own)
    }

    /// Whether the node, or one above it, is mirrored or is scaled more along one axis than another.
    fn is_distorted(&self, id: NodeId) -> bool {
        // Exporters leave rounding errors in the scales of bones.
        self.lineage(id).any(|node| node.local.scale.min_element() < node.local.scale.max_element().abs() * 0.9999)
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
        let node = &self[id];
        let local = node.parent.map_or(world, |parent| {
            let is_bent = !node.is_rigid() && self.is_distorted(parent);
            let bent = is_bent.then(|| bend(self.place(parent).matrix3.inverse(), node, world)).flatten();
            bent.unwrap_or_else(|| (self.rotation(parent).inverse() * world).normalize())
        });
        if local.is_finite() {
            self.pose_mut(id).rotation = local;
        }
    }

    pub fn set_heading(&mut self, id: NodeId, heading: DQuat) {
        self.set_rotation(id, self[id].facing().map_or(heading, |facing| heading * facing.inverse()));
    }

    pub fn look_at(&mut self, id: NodeId, point: DVec3, up: DVec3) {
        self.set_face(id, rotation::look(point - self.position(id), up, self.face(id)));
    }

    /// Gives a node another parent, and keeps its pose and its size in the world.
    pub fn attach(&mut self, id: NodeId, parent: Option<NodeId>) -> Result<()> {
        if self[id].parent == parent {
            return Ok(());
        }
        let (place, rotation) = self.placed_between(id, 1.0);
        self.set_parent(id, parent)?;
        self.set_position(id, place.translation);
        self.set_rotation(id, rotation);
        let lengths = |axes: DMat3| DVec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length());
        let wanted = place.matrix3;
        let now = self.place(id).matrix3;
        let mirror = if wanted.determinant() * now.determinant() < 0.0 { -1.0 } else { 1.0 };
        let factor = (lengths(wanted) / lengths(now)).map(|factor| if factor.is_finite() { factor } else { 1.0 });
        self.pose_mut(id).scale *= factor * DVec3::new(mirror, 1.0, 1.0);
        Ok(())
    }
}

/// The rotation whose front and top lie where `by` takes those of a node that has `turn`. None if `by` is flat.
fn bend(by: DMat3, node: &Node, turn: DQuat) -> Option<DQuat> {
    let facing = node.facing().unwrap_or_default();
    let [ahead, up] = [DVec3::NEG_Z, DVec3::Y].map(|axis| (by * (turn * facing * axis)).try_normalize());
    Some(rotation::look(ahead?, up?, turn * facing) * facing.inverse()).filter(|_| by.determinant() != 0.0)
}
