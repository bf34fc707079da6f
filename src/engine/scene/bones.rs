//! A model's bones and morphs. A bone's own axes point wherever its rigger left them, so nothing here relies on them.

use glam::DQuat;

use super::{Node, Scene};
use crate::engine::error::{Error, Result};
use crate::engine::value::NodeId;

/// One morph of one mesh.
#[derive(Debug, Clone, Copy)]
pub struct MorphSlot {
    pub mesh: NodeId,
    /// The morph's place among the mesh's weights.
    index: usize,
}

impl Scene {
    /// A model's bone, by its name in the file.
    pub fn bone(&self, model: NodeId, name: &str) -> Result<NodeId> {
        let nodes = &self.require_model(model, "bones")?.asset.nodes;
        let index = nodes.iter().position(|node| *node.name == *name);
        let bone = index.and_then(|index| self.part(model, index));
        bone.ok_or_else(|| Error::unknown("bone", name, nodes.iter().map(|node| &node.name)))
    }

    /// The head's bone, if the node is a model that has one.
    pub fn head(&self, model: NodeId) -> Option<NodeId> {
        let index = self.get(model)?.model()?.asset.anatomy().head?;
        self.part(model, index)
    }

    /// The rotation that turns -Z onto the direction, in a part's own space, that points forward when its model is at
    /// rest.
    pub(super) fn front_of_part(&self, node: &Node) -> Option<DQuat> {
        let part = node.part.as_ref()?;
        let rest_rotation = part.asset.anatomy().rest_rotations[part.index];
        Some(rest_rotation.inverse() * self.model_of(part)?.front.rotation())
    }

    /// The same, but only for a part that is a bone.
    fn front_of_bone(&self, id: NodeId) -> Option<DQuat> {
        let node = self.get(id)?;
        let part = node.part.as_ref()?;
        if node.is_rigid() || !part.asset.anatomy().is_bone[part.index] {
            return None;
        }
        self.front_of_part(node)
    }

    /// The rotation whose -Z is the way that a part's piece of the body faces. For any other node it is the heading.
    pub fn bearing(&self, id: NodeId) -> DQuat {
        match self.front_of_part(&self[id]) {
            Some(front) => self.rotation(id) * front,
            None => self.heading(id),
        }
    }

    /// The rotation whose -Z is what `aim` turns to a target: a bone's bearing, or any other node's heading.
    pub fn aim_rotation(&self, id: NodeId) -> DQuat {
        match self.front_of_bone(id) {
            Some(front) => self.rotation(id) * front,
            None => self.heading(id),
        }
    }

    pub fn set_aim_rotation(&mut self, id: NodeId, rotation: DQuat) {
        match self.front_of_bone(id) {
            Some(front) => self.set_rotation(id, rotation * front.inverse()),
            None => self.set_heading(id, rotation),
        }
    }

    /// Adds a turn in the world's axes to a node's rotation.
    pub fn turn(&mut self, id: NodeId, turn: DQuat) {
        self.set_rotation(id, (turn * self.rotation(id)).normalize());
    }

    /// The morph of this name in each of a model's meshes that has one.
    pub fn find_morphs(&self, model: NodeId, name: &str) -> Vec<MorphSlot> {
        let Some(body) = self.get(model).and_then(Node::model) else { return Vec::new() };
        let mut found = Vec::new();
        for (part_index, node) in body.asset.nodes.iter().enumerate() {
            if let Some(index) = node.morphs.iter().position(|known| **known == *name)
                && let Some(mesh) = self.part(model, part_index)
            {
                found.push(MorphSlot { mesh, index });
            }
        }
        found
    }

    pub fn morph_weight(&self, morph: MorphSlot) -> f64 {
        self[morph.mesh].part.as_ref().map_or(0.0, |part| part.weights[morph.index])
    }

    pub fn set_morph_weight(&mut self, morph: MorphSlot, weight: f64) {
        self.morph_weights_mut(morph.mesh)[morph.index] = weight;
    }

    /// Empty for a node that has no morphs.
    pub(super) fn morph_weights_mut(&mut self, id: NodeId) -> &mut [f64] {
        self.node_mut_unmeasured(id).part.as_mut().map_or(&mut [], |part| &mut part.weights)
    }

    /// Sets the first weights of a mesh's morphs. It leaves the node alone if they are the same, as in most ticks.
    pub fn set_morph_weights(&mut self, id: NodeId, weights: &[f64]) {
        let Some(part) = &self[id].part else { return };
        let count = weights.len().min(part.weights.len());
        if part.weights[..count] != weights[..count] {
            self.morph_weights_mut(id)[..count].copy_from_slice(&weights[..count]);
        }
    }

    /// Likewise, it leaves the node and the measures alone if nothing would change.
    pub fn set_visible(&mut self, id: NodeId, visible: bool) {
        if self[id].visible != visible {
            self.node_mut(id).visible = visible;
        }
    }
}
