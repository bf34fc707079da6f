//! The differences between two scenes that a tick does not read: sleeping cameras, and how things look.

use super::{Body, Camera, Node, Scene, Shape};
use crate::engine::value::NodeId;

/// The properties of a shape that only the renderer reads.
const LOOKS: [&str; 5] = ["color", "opacity", "texture", "unlit", "stencil"];

impl Scene {
    /// If a property is part of how a node looks, ends the node's sharing with earlier copies of the scene. That is how
    /// a replay knows that a script has read it.
    #[inline]
    pub fn note_looks_read(&mut self, id: NodeId, property: &str) {
        let is_of_looks = match self.get(id).map(|node| &node.body) {
            Some(Body::Light(_)) => true,
            Some(Body::Shape(_)) => LOOKS.contains(&property),
            _ => false,
        };
        if is_of_looks {
            self.nodes.get_mut(id.0);
        }
    }

    /// The nodes that are not equal to another scene's. None if the two do not have the same nodes.
    pub fn differing_nodes(&self, other: &Scene) -> Option<Vec<NodeId>> {
        Some(self.nodes.differences(&other.nodes)?.into_iter().map(NodeId).collect())
    }

    /// The nodes that have been written to since another copy was made, or that were made apart from it.
    ///
    /// Some may have been destroyed.
    pub fn unshared_nodes<'a>(&'a self, other: &'a Scene) -> impl Iterator<Item = NodeId> + 'a {
        self.nodes.unshared(&other.nodes).map(NodeId)
    }

    /// Takes a node from another scene, in which it has the same name, parent, children and surface.
    pub fn copy_node_from(&mut self, other: &Scene, id: NodeId) {
        self.nodes.copy_from(&other.nodes, id.0);
        self.cast_index.mark_dirty(id);
        self.forget_measures(id);
    }
}

impl Node {
    /// Whether two cameras are alike in all that is read of one while it sleeps.
    pub fn is_alike_in_sleep(&self, other: &Node) -> bool {
        let (Some(camera), Some(other_camera)) = (self.camera(), other.camera()) else { return false };
        // A node with a parent may be one of its waypoints, or its eyes.
        let is_pose_unread = self.parent.is_none() || self.local == other.local;
        let is_alike_as_a_node = self.name == other.name
            && self.tag == other.tag
            && self.parent == other.parent
            && self.children == other.children
            && self.part.is_none()
            && other.part.is_none();
        is_pose_unread && is_alike_as_a_node && camera.is_chosen_like(other_camera)
    }

    /// Whether two nodes differ only in what the renderer alone reads.
    pub fn differs_only_in_looks(&self, other: &Node) -> bool {
        let body = match (&self.body, &other.body) {
            (Body::Light(_), Body::Light(_)) => other.body.clone(),
            (Body::Shape(own), Body::Shape(others)) => {
                let Shape { color, opacity, texture, unlit, stencil, .. } = Shape::clone(others);
                Body::Shape(Box::new(Shape { color, opacity, texture, unlit, stencil, ..Shape::clone(own) }))
            }
            _ => return false,
        };
        self.is_see_through() == other.is_see_through() && Node { body, ..self.clone() } == *other
    }
}

impl Camera {
    /// Whether a view would choose either as readily, and they have the same stages.
    fn is_chosen_like(&self, other: &Camera) -> bool {
        self.enabled == other.enabled
            && self.priority == other.priority
            && self.turned_on == other.turned_on
            && self.stages().eq(other.stages())
            && self.shot == other.shot
    }
}
