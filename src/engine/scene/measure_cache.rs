//! Keeps the measures of an actor that no clip and no move of the actor changes.
//!
//! They follow from the actor's node and those below it, so a change to any node forgets them for it and all above it.

use rustc_hash::FxHashMap;

use super::Scene;
use super::eyes::Eyes;
use super::measure::DrawnBody;
use crate::engine::value::NodeId;

/// An actor's body is kept for this many choices of layers, since a script may go through any number of them.
const MAX_LAYER_CHOICES: usize = 8;

/// It is only ever looked up in, so its order does not matter.
pub type MeasureCache = FxHashMap<NodeId, KnownMeasures>;

#[derive(Clone, Default)]
pub struct KnownMeasures {
    eyes: Option<Eyes>,
    bodies: Vec<(LayerChoice, DrawnBody)>,
}

/// All from outside an actor that decides which of its surfaces are drawn.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct LayerChoice {
    pub camera_layers: Option<u32>,
    /// The actor may have this from a node above it.
    pub actor_layer: u8,
}

impl Scene {
    /// An actor's eyes. `find` is called unless they are known.
    #[inline]
    pub(super) fn cached_eyes(&self, actor: NodeId, find: impl FnOnce() -> Eyes) -> Eyes {
        if let Some(eyes) = self.measures.borrow().get(&actor).and_then(|known| known.eyes) {
            return eyes;
        }
        let eyes = find();
        self.measures.borrow_mut().entry(actor).or_default().eyes = Some(eyes);
        eyes
    }

    /// What is drawn of an actor. `measure` is called unless that is known.
    #[inline]
    pub(super) fn cached_body(
        &self,
        actor: NodeId,
        choice: LayerChoice,
        measure: impl FnOnce() -> DrawnBody,
    ) -> DrawnBody {
        if let Some(known) = self.measures.borrow().get(&actor)
            && let Some((_, body)) = known.bodies.iter().find(|(known_choice, _)| *known_choice == choice)
        {
            return *body;
        }
        let body = measure();
        let mut measures = self.measures.borrow_mut();
        let bodies = &mut measures.entry(actor).or_default().bodies;
        bodies.truncate(MAX_LAYER_CHOICES - 1);
        bodies.insert(0, (choice, body));
        body
    }

    /// Forgets the measures of a node and of all above it.
    pub(super) fn forget_measures(&mut self, id: NodeId) {
        let measures = self.measures.unshared();
        let mut next = Some(id);
        while let Some(id) = next.filter(|_| !measures.is_empty()) {
            measures.remove(&id);
            next = self.nodes.get(id.0).and_then(|node| node.parent);
        }
    }

    /// Call this before a node's pose changes.
    #[inline]
    pub(super) fn forget_measures_above(&mut self, id: NodeId) {
        let node = &self[id];
        // A part is measured at rest.
        let Some(parent) = node.parent.filter(|_| node.part.is_none()) else { return };
        if node.has_geometry() || !node.children.is_empty() || (node.is_named_eyes() && !node.stands_for_eyes) {
            self.forget_measures(parent);
        }
    }
}
