//! The boxes round surfaces, as they are posed in the world.

use glam::DAffine3;

use super::{Part, Scene, convex};
use crate::engine::math::Bounds;
use crate::engine::value::NodeId;

/// What posing one vertex costs the script's budget, in Lua instructions.
const VERTEX_COST: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Fit {
    Tight,
    /// A shape or a rigid mesh gets the box round its own turned box, which spares visiting its vertices.
    Loose,
}

impl Scene {
    /// The skinning matrices of a part's mesh, given each joint's world matrix. Empty if it has no skin.
    pub fn joints(&self, part: &Part, mut matrix_of: impl FnMut(NodeId) -> DAffine3) -> Vec<DAffine3> {
        let Some(model) = self.model_of(part) else { return Vec::new() };
        part.asset.joint_matrices(part.source(), |joint| matrix_of(model.parts[joint]))
    }

    /// The smallest box round the node's own surface.
    pub(super) fn tight_surface_bounds(&self, id: NodeId) -> Bounds {
        self.surface_bounds(id, Fit::Tight)
    }

    fn surface_bounds(&self, id: NodeId, fit: Fit) -> Bounds {
        let node = &self[id];
        if !node.has_surface() {
            return Bounds::EMPTY;
        }
        let matrix = self.world_matrix(id);
        if let Some(shape) = node.shape() {
            return match fit {
                Fit::Tight => convex::bounds(shape, matrix),
                Fit::Loose => shape.bounds().transformed(&matrix),
            };
        }
        let Some(part) = &node.part else { return Bounds::EMPTY };
        let joints = self.joints(part, |joint| self.world_matrix(joint));
        let mut bounds = Bounds::EMPTY;
        for mesh in part.source().mesh.iter() {
            let mesh_bounds = if fit == Fit::Loose && !mesh.deforms(&joints, &part.weights) {
                mesh.bounds().transformed(&matrix)
            } else {
                self.work.charge_budget(VERTEX_COST * mesh.positions.len());
                mesh.posed_bounds(&matrix, &joints, &part.weights)
            };
            bounds = bounds.union(mesh_bounds);
        }
        bounds
    }

    /// A box that surely holds the node's surface, `share` of the way from the last tick to this one.
    ///
    /// A skinned mesh is not posed for this. Its whole box is moved by each joint in turn, and the result holds them
    /// all.
    pub fn swept_bounds(&self, id: NodeId, share: f64) -> Bounds {
        let Some(node) = self.get(id).filter(|node| node.has_surface()) else { return Bounds::EMPTY };
        let matrix = self.world_matrix_between(id, share);
        let Some(part) = &node.part else {
            return node.shape().map_or(Bounds::EMPTY, |shape| shape.bounds().transformed(&matrix));
        };
        let meshes = part.source().mesh.iter();
        let unskinned = meshes.map(|mesh| mesh.morphed_bounds(&part.weights)).fold(Bounds::EMPTY, Bounds::union);
        let joints = self.joints(part, |joint| self.world_matrix_between(joint, share));
        let matrices = joints.into_iter().chain([matrix]);
        matrices.map(|matrix| unskinned.transformed(&matrix)).fold(Bounds::EMPTY, Bounds::union)
    }

    /// A box round everything that is visible.
    pub fn visible_bounds(&self) -> Bounds {
        let visible = self.iter().filter(|(id, node)| node.has_surface() && self.is_visible(*id));
        visible.map(|(id, _)| self.surface_bounds(id, Fit::Loose)).fold(Bounds::EMPTY, Bounds::union)
    }
}
