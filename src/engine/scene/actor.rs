//! Which actor a node belongs to, and how far a clip has moved an actor's body from its node.

use glam::{DAffine3, DVec3};

use super::Scene;
use crate::engine::value::NodeId;

/// How far a clip may move a body, in heights of that body, and still count as played in place.
const IN_PLACE_HEIGHTS: f64 = 0.15;

impl Scene {
    /// The metres in the world that one unit along the node's own up comes to.
    #[inline]
    pub fn unit_height(&self, id: NodeId) -> f64 {
        let node = &self[id];
        if node.is_plain_root() {
            return node.local.scale.dot(node.up()).abs();
        }
        (self.world_matrix(id).matrix3 * node.up()).length()
    }

    /// How far a clip has moved a model's body, beyond the sway of a clip that plays in place. It is in the world.
    pub fn root_motion(&self, id: NodeId) -> DVec3 {
        let Some(model) = self[id].model() else { return DVec3::ZERO };
        if model.asset.anatomy().landmarks.is_empty() {
            return DVec3::ZERO;
        }
        let up = model.front.up();
        let axes = self.world_matrix(id).matrix3;
        let displacement = self.body_displacement(id, axes);
        let height = model.asset.rest_bounds().size().dot(up).max(0.0);
        let sway = displacement.clamp_length_max(IN_PLACE_HEIGHTS * height * (axes * up).length());
        displacement - sway
    }

    /// The node's world matrix, moved along with its root motion.
    pub fn body_matrix(&self, id: NodeId) -> DAffine3 {
        let matrix = self.world_matrix(id);
        DAffine3 { translation: matrix.translation + self.root_motion(id), ..matrix }
    }

    /// The actor that a node such as `hero.eyes` stands for. No part of that actor counts as hiding the node.
    pub fn actor_of(&self, id: NodeId) -> NodeId {
        let node = &self[id];
        if node.has_geometry() || node.is_spawned {
            return id;
        }
        if let Some(part) = &node.part {
            return part.model;
        }
        let Some(parent) = node.parent else { return id };
        let stands_for_parent = node.is_named_eyes() || self[parent].has_geometry() || self[parent].is_named_eyes();
        if stands_for_parent { self.actor_of(parent) } else { id }
    }

    /// The character that holds a prop: the one to whose bone the prop is attached.
    pub fn holder_of(&self, prop: NodeId) -> Option<NodeId> {
        let bone = self.get(self[prop].parent?)?.part.as_ref()?;
        let is_held = self[prop].part.is_none() && self.head(bone.model).is_some();
        is_held.then_some(bone.model)
    }
}
