//! Finding an actor's eyes, and the stand-in node that `actor.eyes` gives a script when the actor has no such node.
//!
//! The eyes are a descendant named `eyes`, or else a point in the skull of a model that has a head, or else a point at
//! a fixed share of the actor's height.

use glam::DVec3;

use super::{Body, Node, Scene};
use crate::engine::error::Result;
use crate::engine::value::NodeId;

const EYES: &str = "eyes";
/// The share of a skull's height at which its eyes are taken to be.
const EYE_HEIGHT_IN_SKULL: f64 = 0.48;
/// How far before the skull's middle they are, as a share of its depth.
const EYE_DEPTH_IN_SKULL: f64 = 0.35;

/// What an actor has for eyes.
#[derive(Clone, Copy)]
pub(super) struct Eyes {
    /// Its descendant named `eyes`, which may be a stand-in.
    node: Option<NodeId>,
    pub place: EyePlace,
}

#[derive(Clone, Copy)]
pub(super) enum EyePlace {
    /// At a node that is no stand-in. `at_rest` is in the actor's own space, with no clip playing.
    AtNode {
        node: NodeId,
        at_rest: DVec3,
    },
    InSkull(EyesInSkull),
    /// At a fixed share of its height.
    ByHeight,
}

/// The point between the eyes, as estimated from a skull.
#[derive(Clone, Copy)]
pub(super) struct EyesInSkull {
    pub head: NodeId,
    /// In the model's space, at rest.
    pub in_model: DVec3,
    /// In the head's own space.
    pub in_head: DVec3,
}

impl Node {
    pub(super) fn is_named_eyes(&self) -> bool {
        &*self.name == EYES
    }

    /// Whether the node is only a point, and so serves as its own eyes.
    fn is_bare_point(&self) -> bool {
        !self.has_geometry() && self.part.is_none() && !self.is_spawned
    }
}

impl Scene {
    #[inline]
    pub(super) fn eyes_of(&self, id: NodeId) -> Eyes {
        let node = &self[id];
        if node.children.is_empty() && node.model().is_none() {
            return Eyes { node: None, place: EyePlace::ByHeight };
        }
        self.cached_eyes(id, || self.find_eyes(id))
    }

    fn find_eyes(&self, id: NodeId) -> Eyes {
        let node = self.find_eyes_node(id);
        let place = match node.filter(|node| !self[*node].stands_for_eyes) {
            Some(node) => EyePlace::AtNode { node, at_rest: self.rest_position(id, node) },
            None => self.estimate_from_skull(id).map_or(EyePlace::ByHeight, EyePlace::InSkull),
        };
        Eyes { node, place }
    }

    /// Where one of an actor's descendants would be in the actor's space, with no clip playing.
    fn rest_position(&self, actor: NodeId, descendant: NodeId) -> DVec3 {
        let mut point = DVec3::ZERO;
        for node in self.lineage(descendant).take_while(|node| !std::ptr::eq(*node, &self[actor])) {
            let rest_pose = node.part.as_ref().map_or(&node.local, |part| &part.source().pose);
            point = rest_pose.transform(point);
        }
        point
    }

    /// None unless the node is a model that has a head, and no node for its eyes other than a stand-in.
    pub(super) fn eyes_in_skull(&self, id: NodeId) -> Option<EyesInSkull> {
        match self.eyes_of(id).place {
            EyePlace::InSkull(eyes) => Some(eyes),
            _ => None,
        }
    }

    fn estimate_from_skull(&self, id: NodeId) -> Option<EyesInSkull> {
        let head = self.head(id)?;
        let bounds = self[id].model()?.asset.skull(self[id].up())?;
        let ahead = self[id].facing()? * DVec3::NEG_Z;
        let depth = bounds.size().dot(ahead).abs();
        let in_model = bounds.point_at_height(self[id].up(), EYE_HEIGHT_IN_SKULL) + ahead * EYE_DEPTH_IN_SKULL * depth;
        let part = self[head].part.as_ref()?;
        let in_head = part.asset.anatomy().rest_transforms[part.index].inverse().transform_point3(in_model);
        in_head.is_finite().then_some(EyesInSkull { head, in_model, in_head })
    }

    /// The actor's descendant named `eyes`. A real one comes before a stand-in, and another node's stand-in never
    /// counts.
    fn find_eyes_node(&self, id: NodeId) -> Option<NodeId> {
        self.names.get(EYES)?;
        let named: Vec<NodeId> = self.subtree(id).skip(1).filter(|below| self[*below].is_named_eyes()).collect();
        if let Some(real) = named.iter().find(|eyes| !self[**eyes].stands_for_eyes) {
            return Some(*real);
        }
        let holds_own_stand_in = |parent: NodeId| parent == id || Some(parent) == self.head(id);
        named.into_iter().find(|eyes| self[*eyes].parent.is_some_and(holds_own_stand_in))
    }

    /// For the head of a model whose eyes are estimated from its skull, that model. For any other node, the node
    /// itself.
    pub fn owner_of_eyes(&self, id: NodeId) -> NodeId {
        match &self[id].part {
            Some(part) if self.head(part.model) == Some(id) && self.eyes_in_skull(part.model).is_some() => part.model,
            _ => id,
        }
    }

    /// The node at an actor's eyes. If the actor has none, a stand-in is made.
    pub fn eyes(&mut self, id: NodeId) -> Result<NodeId> {
        let id = self.owner_of_eyes(id);
        let eyes = match self.eyes_of(id).node {
            Some(eyes) => eyes,
            None if self[id].is_bare_point() || self[id].is_named_eyes() => return Ok(id),
            None => {
                let stand_in = self.add(Node { stands_for_eyes: true, ..Node::new(EYES.into(), Body::Empty) })?;
                let parent = self.eyes_in_skull(id).map_or(id, |eyes| eyes.head);
                self.set_parent(stand_in, Some(parent))?;
                stand_in
            }
        };
        self.fit_eyes(id);
        Ok(eyes)
    }

    /// Moves the stand-in for an actor's eyes, if it has one, to suit the actor's present size.
    pub fn fit_eyes(&mut self, id: NodeId) {
        let in_skull = self.eyes_in_skull(id);
        let parent = in_skull.map_or(id, |eyes| eyes.head);
        let Some(&stand_in) = self[parent].children.iter().find(|child| self[**child].stands_for_eyes) else { return };
        let position = match in_skull {
            Some(eyes) => eyes.in_head,
            None => self.measure().eyes_by_height(id),
        };
        let front_of_head = in_skull.and_then(|eyes| self.front_of_part(&self[eyes.head]));
        let rotation = front_of_head.or(self[id].facing()).unwrap_or_default();
        let pose = self.pose_mut(stand_in);
        pose.position = position;
        pose.rotation = rotation;
    }
}
