//! Which actor a node belongs to, and how far a clip has moved an actor's body from its node.

use glam::{DAffine3, DVec3};

use super::Scene;
use crate::engine::value::NodeId;

/// How far a clip may move a body, in heights of that body, and still count as played in place.
const IN_PLACE_HEIGHTS: f64 = 0.15;

impl Scene {
    /// The metres in the world that one unit along the node's own up comes to.
    pub fn unit_height(&self, id: NodeId) -> f64 {
        (self.world_matrix(id).matrix3 * self[id].up()).length()
    }

    /// How far a clip has moved a model's body from its rest pose, in the world.
    fn body_displacement(&self, id: NodeId) -> DVec3 {
        let Some(model) = self[id].model() else { return DVec3::ZERO };
        let anatomy = model.asset.anatomy();
        let matrix = self.world_matrix(id);
        let mut displacements = Vec::with_capacity(anatomy.landmarks.len());
        for &index in &anatomy.landmarks {
            if let Some(part) = self.part(id, index) {
                let at_rest = matrix.transform_point3(anatomy.rest_transforms[index].translation);
                displacements.push(self.position(part) - at_rest);
            }
        }
        // The median, so that a swinging limb, or one moving boat in a model of a harbour, counts for nothing.
        median(&mut displacements)
    }

    /// How far a clip has moved a model's body, beyond the sway of a clip that plays in place. It is in the world.
    pub fn root_motion(&self, id: NodeId) -> DVec3 {
        let Some(model) = self[id].model() else { return DVec3::ZERO };
        let displacement = self.body_displacement(id);
        let height = model.asset.rest_bounds().size().dot(self[id].up()).max(0.0);
        let sway = displacement.clamp_length_max(IN_PLACE_HEIGHTS * height * self.unit_height(id));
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

/// The median along each axis, or zero for no vectors. It reorders them.
fn median(vectors: &mut [DVec3]) -> DVec3 {
    let mut median = DVec3::ZERO;
    if vectors.is_empty() {
        return median;
    }
    for axis in 0..3 {
        let (_, middle, _) = vectors.select_nth_unstable_by(vectors.len() / 2, |a, b| a[axis].total_cmp(&b[axis]));
        median[axis] = middle[axis];
    }
    median
}
