//! A model's bones and morphs. A bone's own axes point wherever its rigger left them, so nothing here relies on them.

use glam::DQuat;

use super::{ModelBody, Node, Scene};
use crate::engine::error::{Error, Result, invalid};
use crate::engine::value::NodeId;

impl Scene {
    /// The node's model, or an error that says what `only` a model has.
    pub fn require_model(&self, id: NodeId, only: &str) -> Result<&ModelBody> {
        let node = &self[id];
        node.model().ok_or_else(|| invalid!("'{}' is a {}, and only a model has {only}", node.name(), node.kind()))
    }

    /// The scene's node for one of the nodes in a model's file, unless it has been destroyed.
    pub fn part(&self, model: NodeId, index: usize) -> Option<NodeId> {
        self.get(model)?.model()?.parts.get(index).copied().filter(|part| self.get(*part).is_some())
    }

    /// A model's bone, by its name in the file.
    pub fn bone(&self, model: NodeId, name: &str) -> Result<NodeId> {
        let nodes = &self.require_model(model, "bones")?.asset.nodes;
        let found = nodes.iter().position(|node| *node.name == *name).and_then(|index| self.part(model, index));
        found.ok_or_else(|| Error::unknown("bone", name, nodes.iter().map(|node| &node.name)))
    }

    pub fn head(&self, model: NodeId) -> Option<NodeId> {
        self.part(model, self.get(model)?.model()?.asset.anatomy().head?)
    }

    /// Turns -Z onto the axis of a part that lies along its model's front when the model is at rest.
    pub(super) fn front_of_part(&self, node: &Node) -> Option<DQuat> {
        let part = node.part.as_ref()?;
        Some(part.asset.anatomy().rest[part.index].inverse() * self.get(part.model)?.model()?.front.rotation())
    }

    /// The rotation whose -Z is the way that a part's piece of the body faces. For any other node it is the heading.
    pub fn bearing(&self, id: NodeId) -> DQuat {
        self.front_of_part(&self[id]).map_or_else(|| self.heading(id), |front| self.rotation(id) * front)
    }

    fn front_of_bone(&self, id: NodeId) -> Option<DQuat> {
        let node = self.get(id).filter(|node| !node.is_rigid())?;
        node.part.as_ref().filter(|part| part.asset.anatomy().is_bone[part.index])?;
        self.front_of_part(node)
    }

    /// The rotation whose -Z is what `aim` turns to a target: a bone's bearing, or any other node's heading.
    pub fn face(&self, id: NodeId) -> DQuat {
        self.front_of_bone(id).map_or_else(|| self.heading(id), |front| self.rotation(id) * front)
    }

    pub fn set_face(&mut self, id: NodeId, face: DQuat) {
        match self.front_of_bone(id) {
            Some(front) => self.set_rotation(id, face * front.inverse()),
            None => self.set_heading(id, face),
        }
    }

    /// Adds a turn in the world's axes to a node's rotation.
    pub fn turn(&mut self, id: NodeId, turn: DQuat) {
        self.set_rotation(id, (turn * self.rotation(id)).normalize());
    }

    /// Each mesh of a model that has a morph of this name, with the morph's place among its weights.
    pub fn morphs_named(&self, model: NodeId, name: &str) -> Vec<(NodeId, usize)> {
        let nodes = self.get(model).and_then(Node::model).into_iter().flat_map(|body| &body.asset.nodes);
        let each = nodes.enumerate().filter_map(|(index, node)| {
            let place = node.morphs.iter().position(|known| **known == *name)?;
            Some((self.part(model, index)?, place))
        });
        each.collect()
    }

    pub fn set_morph(&mut self, (mesh, place): (NodeId, usize), weight: f64) {
        self.edit(mesh).part.iter_mut().for_each(|part| part.weights[place] = weight);
    }

    pub fn morph(&self, (mesh, place): (NodeId, usize)) -> f64 {
        self[mesh].part.as_ref().map_or(0.0, |part| part.weights[place])
    }
}
