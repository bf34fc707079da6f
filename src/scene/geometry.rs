//! How much room nodes take: bounds as posed, and height and eyes at rest.

use glam::{DAffine3, DVec3};

use super::{Body, Node, Part, Scene};
use crate::error::Result;
use crate::math::Bounds;
use crate::value::NodeId;

/// The share of an actor's height at which its eyes are taken to be.
const EYE_LEVEL: f64 = 0.93;

impl Scene {
    /// The joints that move a part's mesh, each placed by `place`. Empty if it has no skin.
    pub fn joints(&self, part: &Part, mut place: impl FnMut(NodeId) -> DAffine3) -> Vec<DAffine3> {
        let Some(model) = self.get(part.model).and_then(Node::model) else { return Vec::new() };
        part.asset.joint_matrices(part.source(), |joint| place(model.parts[joint]))
    }

    /// The node's own surface, as posed in the world. A loose box skips visiting the vertices of a rigid mesh.
    pub(super) fn surface_bounds(&self, id: NodeId, loose: bool) -> Bounds {
        let node = &self[id];
        if let Some(shape) = node.shape() {
            return if loose {
                shape.bounds().transformed(&self.place(id))
            } else {
                super::convex::bounds(shape, self.place(id))
            };
        }
        let Some(part) = node.part.as_ref().filter(|_| node.has_surface()) else { return Bounds::EMPTY };
        let (place, joints) = (self.place(id), self.joints(part, |joint| self.place(joint)));
        let each = part.source().mesh.iter().map(|primitive| {
            if loose && !primitive.deforms(&joints, &part.weights) {
                primitive.bounds().transformed(&place)
            } else {
                primitive.posed_bounds(&place, &joints, &part.weights)
            }
        });
        each.fold(Bounds::EMPTY, Bounds::union)
    }

    /// The node and all below it, as posed in the world. With no surface, that is its position.
    pub fn bounds(&self, id: NodeId) -> Bounds {
        let all = self.subtree(id).map(|below| self.surface_bounds(below, false)).fold(Bounds::EMPTY, Bounds::union);
        if all.is_empty() { Bounds::around([self.position(id)]) } else { all }
    }

    /// Everything that shows.
    pub fn visible_bounds(&self) -> Bounds {
        let showing = self.iter().filter(|(id, node)| node.has_surface() && self.is_visible(*id));
        showing.map(|(id, _)| self.surface_bounds(id, true)).fold(Bounds::EMPTY, Bounds::union)
    }

    /// The node and all below it in its own space, with no clip playing.
    pub fn rest_bounds(&self, id: NodeId) -> Bounds {
        let node = &self[id];
        let own = match (&node.body, &node.part) {
            (Body::Shape(shape), _) => shape.bounds(),
            (Body::Model(model), _) => model.asset.rest_bounds(),
            (_, Some(part)) => part.source().mesh.iter().map(|mesh| mesh.bounds()).fold(Bounds::EMPTY, Bounds::union),
            _ => Bounds::EMPTY,
        };
        let below = node.children.iter().map(|child| (*child, &self[*child])).filter_map(|(id, child)| {
            let pose = match &child.part {
                Some(_) if node.model().is_some() => return None,
                Some(part) => part.source().pose,
                None if child.stands_for_eyes => return None,
                None => child.local,
            };
            Some(self.rest_bounds(id).transformed(&pose.affine()))
        });
        below.fold(own, Bounds::union)
    }

    /// In metres, along its own Y.
    pub fn height(&self, id: NodeId) -> f64 {
        self.rest_bounds(id).size().y * self.place(id).matrix3.y_axis.length()
    }

    /// The middle of the node's body, which no clip moves.
    pub fn rest_centre(&self, id: NodeId) -> DVec3 {
        let bounds = self.rest_bounds(id);
        self.place(id).transform_point3(if bounds.is_empty() { DVec3::ZERO } else { bounds.centre() })
    }

    fn eye_level(&self, id: NodeId) -> DVec3 {
        let bounds = self.rest_bounds(id);
        if bounds.is_empty() { DVec3::ZERO } else { bounds.centre().with_y(bounds.min.y + EYE_LEVEL * bounds.size().y) }
    }

    /// The descendant named `eyes`. Another node's stand-in does not count.
    fn own_eyes(&self, id: NodeId) -> Option<NodeId> {
        self[id].children.first()?;
        let named = || self.subtree(id).skip(1).filter(|below| &*self[*below].name == "eyes");
        named()
            .find(|eyes| !self[*eyes].stands_for_eyes)
            .or_else(|| named().find(|eyes| self[*eyes].parent == Some(id)))
    }

    fn is_own_eyes(&self, id: NodeId) -> bool {
        !self[id].has_surface() && self[id].model().is_none() && self[id].part.is_none()
    }

    /// The actor that a node such as `hero.eyes` stands for. None of that actor is in the way of seeing it.
    pub fn actor_of(&self, id: NodeId) -> NodeId {
        match (&self[id].part, self[id].parent) {
            _ if self[id].has_surface() || self[id].model().is_some() => id,
            (Some(part), _) => part.model,
            (_, Some(parent))
                if &*self[id].name == "eyes" || self[parent].has_surface() || self[parent].model().is_some() =>
            {
                self.actor_of(parent)
            }
            (_, Some(parent)) if &*self[parent].name == "eyes" => self.actor_of(parent),
            _ => id,
        }
    }

    /// The node at its eyes, which is made if the actor has none.
    pub fn eyes(&mut self, id: NodeId) -> Result<NodeId> {
        let eyes = match self.own_eyes(id) {
            Some(eyes) => eyes,
            None if self.is_own_eyes(id) || &*self[id].name == "eyes" => return Ok(id),
            None => {
                let eyes = self.add(Node { stands_for_eyes: true, ..Node::new("eyes".into(), Body::Empty) })?;
                self.set_parent(eyes, Some(id))?;
                eyes
            }
        };
        self.fit_eyes(id);
        Ok(eyes)
    }

    /// Moves the stand-in for a node's eyes to suit its present size.
    pub fn fit_eyes(&mut self, id: NodeId) {
        if let Some(eyes) = self[id].children.iter().copied().find(|child| self[*child].stands_for_eyes) {
            let (position, rotation) = (self.eye_level(id), self[id].facing().unwrap_or_default());
            let pose = self.pose_mut(eyes);
            (pose.position, pose.rotation) = (position, rotation);
        }
    }

    /// Where the actor's eyes are now, and where they would be with no clip playing.
    pub fn eye_points(&self, id: NodeId) -> (DVec3, DVec3) {
        let Some(eyes) = self.own_eyes(id) else {
            let point = if self.is_own_eyes(id) {
                self.position(id)
            } else {
                self.place(id).transform_point3(self.eye_level(id))
            };
            return (point, point);
        };
        let actor = &self[id];
        let below = self.lineage(eyes).take_while(|node| !std::ptr::eq(*node, actor));
        let rest = below.fold(DVec3::ZERO, |point, node| match &node.part {
            Some(part) => part.source().pose.transform(point),
            None => node.local.transform(point),
        });
        (self.position(eyes), self.lineage(id).fold(rest, |point, node| node.local.transform(point)))
    }
}
