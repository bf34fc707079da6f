//! An actor's body: where a clip has carried it, and which nodes are its head and its eyes.

use glam::{DAffine3, DVec3};

use super::{Body, Node, Scene};
use crate::engine::error::Result;
use crate::engine::math::Bounds;
use crate::engine::value::NodeId;

/// The share of a skull's height at which its eyes are taken to be.
const EYES_IN_SKULL: f64 = 0.48;
/// How far a clip may move a body, in heights, and still count as played in place.
const IN_PLACE: f64 = 0.15;
const SMALL_CAST: usize = 12;

impl Scene {
    /// The metres that one of its own units of height comes to.
    pub fn unit_height(&self, id: NodeId) -> f64 {
        (self.place(id).matrix3 * self[id].up()).length()
    }

    /// How far a clip has carried a model's body from where it rests, in the world.
    fn carried(&self, id: NodeId) -> DVec3 {
        let Some(anatomy) = self[id].model().map(|body| body.asset.anatomy()) else { return DVec3::ZERO };
        let parts = anatomy.landmarks.iter().filter_map(|index| Some((self.part(id, *index)?, *index)));
        let place = self.place(id);
        let mut moves = Vec::with_capacity(anatomy.landmarks.len());
        moves.extend(
            parts.map(|(part, at)| self.position(part) - place.transform_point3(anatomy.places[at].translation)),
        );
        // The median, so that a swinging limb, or one boat in a harbour, carries nothing.
        DVec3::from([0, 1, 2].map(|axis| {
            let middle = Some(moves.len() / 2).filter(|_| !moves.is_empty());
            middle.map_or(0.0, |at| moves.select_nth_unstable_by(at, |a, b| a[axis].total_cmp(&b[axis])).1[axis])
        }))
    }

    /// The part of that which is more than a clip that plays in place would do.
    pub fn strayed(&self, id: NodeId) -> DVec3 {
        let Some(body) = self[id].model() else { return DVec3::ZERO };
        let carried = self.carried(id);
        let height = body.asset.rest_bounds().size().dot(self[id].up()).max(0.0);
        carried - carried.clamp_length_max(IN_PLACE * height * self.unit_height(id))
    }

    /// The node's place in the world, moved along with a body that has strayed.
    pub fn body_place(&self, id: NodeId) -> DAffine3 {
        let place = self.place(id);
        DAffine3 { translation: place.translation + self.strayed(id), ..place }
    }

    /// For a model that has a head and no node for its eyes: the head, and the box round its skull in the model.
    pub(super) fn skull(&self, id: NodeId) -> Option<(NodeId, Bounds)> {
        let head = self.head(id).filter(|_| self.own_eyes(id).is_none_or(|eyes| self[eyes].stands_for_eyes))?;
        Some((head, self[id].model()?.asset.skull(self[id].up())?))
    }

    /// For such a model, its head, and the point between its eyes: in the model at rest, and in the head's own space.
    pub(super) fn face_point(&self, id: NodeId) -> Option<(NodeId, DVec3, DVec3)> {
        let (head, skull) = self.skull(id)?;
        let ahead = self[id].facing()? * DVec3::NEG_Z;
        let point = level(&skull, self[id].up(), EYES_IN_SKULL) + ahead * 0.35 * skull.size().dot(ahead).abs();
        let part = self[head].part.as_ref()?;
        let local = part.asset.anatomy().places[part.index].inverse().transform_point3(point);
        local.is_finite().then_some((head, point, local))
    }

    /// The descendant named `eyes`. Another node's stand-in does not count.
    pub(super) fn own_eyes(&self, id: NodeId) -> Option<NodeId> {
        self[id].children.first()?;
        let everywhere = self.names.get("eyes")?;
        // In a small cast it is quicker to look up from each pair of eyes than down through a whole skeleton.
        let mut found: Vec<NodeId> = Vec::new();
        if everywhere.len() <= SMALL_CAST {
            found.extend(everywhere.iter().filter(|eyes| **eyes != id && self.is_within(**eyes, id)));
        }
        if everywhere.len() > SMALL_CAST || found.len() > 1 {
            found = self.subtree(id).skip(1).filter(|below| &*self[*below].name == "eyes").collect();
        }
        let named = || found.iter().copied();
        let is_its_own = |eyes: &NodeId| self[*eyes].parent.is_some_and(|it| it == id || Some(it) == self.head(id));
        named().find(|eyes| !self[*eyes].stands_for_eyes).or_else(|| named().find(is_its_own))
    }

    fn is_own_eyes(&self, id: NodeId) -> bool {
        !self[id].has_surface() && self[id].model().is_none() && self[id].part.is_none() && !self[id].is_spawned
    }

    /// The actor that a node such as `hero.eyes` stands for. None of that actor is in the way of seeing it.
    pub fn actor_of(&self, id: NodeId) -> NodeId {
        match (&self[id].part, self[id].parent) {
            _ if self[id].has_surface() || self[id].model().is_some() || self[id].is_spawned => id,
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

    /// The character to one of whose bones a prop is attached.
    pub fn bearer(&self, id: NodeId) -> Option<NodeId> {
        let model = self.get(self[id].parent?)?.part.as_ref()?.model;
        (self[id].part.is_none() && self.head(model).is_some()).then_some(model)
    }

    /// The model whose head a node is, or else the node itself.
    pub(super) fn owner_of_eyes(&self, id: NodeId) -> NodeId {
        let model = self[id].part.as_ref().map(|part| part.model).filter(|model| self.head(*model) == Some(id));
        model.filter(|model| self.skull(*model).is_some()).unwrap_or(id)
    }

    /// The node at its eyes, which is made if the actor has none.
    pub fn eyes(&mut self, id: NodeId) -> Result<NodeId> {
        let id = self.owner_of_eyes(id);
        let eyes = match self.own_eyes(id) {
            Some(eyes) => eyes,
            None if self.is_own_eyes(id) || &*self[id].name == "eyes" => return Ok(id),
            None => {
                let eyes = self.add(Node { stands_for_eyes: true, ..Node::new("eyes".into(), Body::Empty) })?;
                self.set_parent(eyes, Some(self.face_point(id).map_or(id, |(head, ..)| head)))?;
                eyes
            }
        };
        self.fit_eyes(id);
        Ok(eyes)
    }

    /// Moves the stand-in for a node's eyes to suit its present size.
    pub fn fit_eyes(&mut self, id: NodeId) {
        let face = self.face_point(id);
        let holder = face.map_or(id, |(head, ..)| head);
        if let Some(eyes) = self[holder].children.iter().copied().find(|child| self[*child].stands_for_eyes) {
            let position = face.map_or_else(|| self.measure().eye_level(id), |(.., local)| local);
            let rotation =
                face.and_then(|_| self.front_of_part(&self[holder])).or(self[id].facing()).unwrap_or_default();
            let pose = self.pose_mut(eyes);
            pose.position = position;
            pose.rotation = rotation;
        }
    }
}

/// The point on a box's upright middle line that is `share` of the way up it.
pub(super) fn level(bounds: &Bounds, up: DVec3, share: f64) -> DVec3 {
    bounds.centre().reject_from_normalized(up) + up * (bounds.min.dot(up) + share * bounds.size().dot(up))
}
