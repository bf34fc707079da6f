//! Where nodes are in the world.
//!
//! World poses are worked out when asked for, by walking up the tree, so a node that stands still costs nothing.

use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::{Node, Scene};
use crate::engine::error::Result;
use crate::engine::math::rotation;
use crate::engine::value::{NodeId, Target};

/// A scale is uniform if its smallest factor is at least this share of its largest. Exporters leave rounding errors in
/// the scales of bones.
const UNIFORM_SCALE_RATIO: f64 = 0.9999;

impl Scene {
    /// The node's world matrix, `share` of the way from the last tick to this one.
    #[inline]
    pub fn world_matrix_between(&self, id: NodeId, share: f64) -> DAffine3 {
        let Some(node) = self.get(id) else { return DAffine3::IDENTITY };
        if share == 1.0 && node.is_plain_root() {
            return node.local.affine();
        }
        self.matrix_through_tree(node, share)
    }

    fn matrix_through_tree(&self, node: &Node, share: f64) -> DAffine3 {
        let (mut matrix, mut above) = self.step_up(node, share);
        while let Some(node) = above.and_then(|above| self.get(above)) {
            let step;
            (step, above) = self.step_up(node, share);
            matrix = step * matrix;
        }
        matrix
    }

    /// The matrix from a node's space to that of a node above it, and that node, which is None for the world.
    ///
    /// A part goes straight to its model, whose posture keeps that matrix.
    #[inline]
    fn step_up(&self, node: &Node, share: f64) -> (DAffine3, Option<NodeId>) {
        if let Some(part) = &node.part {
            let in_model =
                if share == 1.0 { self.matrix_in_model(part) } else { self.matrix_in_model_between(node, share) };
            if let Some(matrix) = in_model {
                return (matrix, Some(part.model));
            }
        }
        (self.local_between(node, share).affine(), node.parent)
    }

    /// The matrix from the node's own space to the world.
    #[inline]
    pub fn world_matrix(&self, id: NodeId) -> DAffine3 {
        self.world_matrix_between(id, 1.0)
    }

    /// The node's position in the world.
    #[inline]
    pub fn position(&self, id: NodeId) -> DVec3 {
        match self.get(id) {
            Some(node) if node.part.is_none() => self.point_in_world(node.parent, node.local.position),
            _ => self.point_in_world(Some(id), DVec3::ZERO),
        }
    }

    /// Takes a point from a node's space to the world. With no node, it is there already.
    #[inline]
    pub(super) fn point_in_world(&self, mut space: Option<NodeId>, mut point: DVec3) -> DVec3 {
        while let Some(node) = space.and_then(|id| self.get(id)) {
            if node.part.is_some() {
                let matrix;
                (matrix, space) = self.step_up(node, 1.0);
                point = matrix.transform_point3(point);
            } else {
                space = node.parent;
                point = node.local.transform(point);
            }
        }
        point
    }

    /// The node's rotation in the world.
    #[inline]
    pub fn rotation(&self, id: NodeId) -> DQuat {
        match self.get(id) {
            Some(node) if node.is_plain_root() => node.local.rotation,
            _ => self.rotation_between(id, 1.0),
        }
    }

    /// The node's rotation in the world, `share` of the way from the last tick to this one.
    ///
    /// A parent that is mirrored or stretched distorts the directions below it. There a node's rotation is the one that
    /// faces the way its geometry does. A camera or a light has no geometry, and simply turns with its parent.
    pub fn rotation_between(&self, id: NodeId, share: f64) -> DQuat {
        let Some(node) = self.get(id) else { return DQuat::IDENTITY };
        let local = self.local_between(node, share).rotation;
        let Some(parent) = node.parent else { return local };
        if !self.is_distorted(parent) {
            return self.lineage(parent).fold(local, |below, above| self.local_between(above, share).rotation * below);
        }
        if !node.is_rigid()
            && let Some(distorted) = distorted_rotation(self.world_matrix_between(parent, share).matrix3, node, local)
        {
            return distorted;
        }
        self.rotation_between(parent, share) * local
    }

    /// Whether the node, or one above it, is mirrored or is scaled more along one axis than another.
    fn is_distorted(&self, id: NodeId) -> bool {
        let distorts = |scale: DVec3| scale.min_element() < scale.max_element().abs() * UNIFORM_SCALE_RATIO;
        self.lineage(id).any(|node| distorts(self.local_of(node).scale))
    }

    /// The rotation whose -Z is the way that the node faces, whatever its `front`.
    #[inline]
    pub fn heading(&self, id: NodeId) -> DQuat {
        let rotation = self.rotation(id);
        self.get(id).and_then(Node::facing).map_or(rotation, |facing| rotation * facing)
    }

    /// The target itself, unless it is a node that has been destroyed.
    pub fn living(&self, target: Option<Target>) -> Option<Target> {
        target.filter(|target| target.node().is_none_or(|id| self.get(id).is_some()))
    }

    /// The target's position in the world.
    pub fn locate(&self, target: Target) -> DVec3 {
        match target {
            Target::Node(id) => self.position(id),
            Target::Point(point) => point,
        }
    }

    /// A target that is a point has the world's axes.
    pub fn heading_of(&self, target: Target) -> DQuat {
        target.node().map_or(DQuat::IDENTITY, |id| self.heading(id))
    }

    /// The point at `offset` metres from a target, in the target's own axes with +Z behind it.
    pub fn locate_offset(&self, target: Target, offset: DVec3) -> DVec3 {
        let world_offset = if offset == DVec3::ZERO { offset } else { self.heading_of(target) * offset };
        self.locate(target) + world_offset
    }

    /// Sets the node's position in the world.
    pub fn set_position(&mut self, id: NodeId, world: DVec3) {
        let local = match self[id].parent {
            Some(parent) => self.world_matrix(parent).inverse().transform_point3(world),
            None => world,
        };
        // Under a parent that is scaled flat, no local position would do.
        if local.is_finite() {
            self.pose_mut(id).position = local;
        }
    }

    /// Sets the node's rotation in the world.
    pub fn set_rotation(&mut self, id: NodeId, world: DQuat) {
        let local = self.local_rotation_for(&self[id], world);
        if local.is_finite() {
            self.pose_mut(id).rotation = local;
        }
    }

    /// The inverse of [`Scene::rotation`].
    fn local_rotation_for(&self, node: &Node, world: DQuat) -> DQuat {
        let Some(parent) = node.parent else { return world };
        if !node.is_rigid()
            && self.is_distorted(parent)
            && let Some(local) = distorted_rotation(self.world_matrix(parent).matrix3.inverse(), node, world)
        {
            return local;
        }
        (self.rotation(parent).inverse() * world).normalize()
    }

    pub fn set_heading(&mut self, id: NodeId, heading: DQuat) {
        let rotation = self[id].facing().map_or(heading, |facing| heading * facing.inverse());
        self.set_rotation(id, rotation);
    }

    pub fn look_at(&mut self, id: NodeId, point: DVec3, up: DVec3) {
        self.set_aim_rotation(id, rotation::look(point - self.position(id), up, self.aim_rotation(id)));
    }

    /// Gives a node another parent, and keeps its pose and its size in the world.
    pub fn attach(&mut self, id: NodeId, parent: Option<NodeId>) -> Result<()> {
        if self[id].parent == parent {
            return Ok(());
        }
        let old_matrix = self.world_matrix(id);
        let old_rotation = self.rotation(id);
        self.set_parent(id, parent)?;
        self.set_position(id, old_matrix.translation);
        self.set_rotation(id, old_rotation);

        let old_axes = old_matrix.matrix3;
        let new_axes = self.world_matrix(id).matrix3;
        let mirror = if old_axes.determinant() * new_axes.determinant() < 0.0 { -1.0 } else { 1.0 };
        let factors = axis_lengths(old_axes) / axis_lengths(new_axes);
        let factors = factors.map(|factor| if factor.is_finite() { factor } else { 1.0 });
        self.pose_mut(id).scale *= factors * DVec3::new(mirror, 1.0, 1.0);
        Ok(())
    }
}

fn axis_lengths(axes: DMat3) -> DVec3 {
    DVec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length())
}

/// Takes the front and the top of a node that has the rotation `turn` through `matrix`, and returns the rotation that
/// has the resulting front and top. None if the matrix flattens space.
fn distorted_rotation(matrix: DMat3, node: &Node, turn: DQuat) -> Option<DQuat> {
    if matrix.determinant() == 0.0 {
        return None;
    }
    let facing = node.facing().unwrap_or_default();
    let heading = turn * facing;
    let ahead = (matrix * (heading * DVec3::NEG_Z)).try_normalize()?;
    let up = (matrix * (heading * DVec3::Y)).try_normalize()?;
    Some(rotation::look(ahead, up, heading) * facing.inverse())
}
