//! Remembers the pose of each part before acting bends it, and puts that back before the next tick's clips.
//!
//! So the bending never adds up from tick to tick, and yet scripts always read the pose that is drawn.

use std::collections::BTreeMap;

use super::{Node, Scene};
use crate::engine::counterparts::Counterparts;
use crate::engine::math::Pose;
use crate::engine::value::NodeId;

pub(super) type BentParts = BTreeMap<NodeId, BentPart>;

#[derive(Debug, Clone, PartialEq)]
pub(super) struct BentPart {
    before: PartState,
    after: PartState,
}

/// All that acting can change in a part's node.
#[derive(Debug, Clone, Default, PartialEq)]
struct PartState {
    pose: Pose,
    morph_weights: Vec<f64>,
    visible: bool,
}

impl PartState {
    fn of(node: &Node) -> PartState {
        let morph_weights = node.part.as_ref().map(|part| part.weights.clone()).unwrap_or_default();
        PartState { pose: node.local, morph_weights, visible: node.visible }
    }
}

impl Scene {
    /// Call this before bending a part. Only the first call in a tick counts.
    pub fn note_bend(&mut self, part: NodeId) {
        self.store_pose(part);
        self.note_stored_bend(part);
    }

    /// The same for a part whose pose is stored already.
    pub(super) fn note_stored_bend(&mut self, part: NodeId) {
        let Some(node) = self.nodes.get(part.0) else { return };
        let as_found = || BentPart { before: PartState::of(node), after: PartState::default() };
        self.bent_parts.entry(part).or_insert_with(as_found);
    }

    /// Call this once all of the tick's bending is done.
    pub fn note_results_of_bends(&mut self) {
        for (part, bent) in &mut self.bent_parts {
            bent.after = self.nodes.get(part.0).map(PartState::of).unwrap_or_default();
        }
    }

    /// The same for one part.
    pub(super) fn note_result_of_bend(&mut self, part: NodeId) {
        let after = PartState::of(&self[part]);
        self.bent_parts.entry(part).and_modify(|bent| bent.after = after);
    }

    /// Undoes the last tick's bending. Whatever has been written since stays. No head may be turned.
    pub fn undo_bends(&mut self) {
        while let Some((id, BentPart { before, after })) = self.bent_parts.pop_first() {
            if self.get(id).is_none() {
                continue;
            }
            if before.pose != after.pose {
                let pose = self.pose_mut(id);
                undo(&mut pose.position, before.pose.position, after.pose.position);
                undo(&mut pose.rotation, before.pose.rotation, after.pose.rotation);
                undo(&mut pose.scale, before.pose.scale, after.pose.scale);
            }
            if self[id].visible == after.visible {
                self.set_visible(id, before.visible);
            }
            let changes = before.morph_weights.into_iter().zip(after.morph_weights);
            for (weight, (before, after)) in self.morph_weights_mut(id).iter_mut().zip(changes) {
                undo(weight, before, after);
            }
        }
    }

    pub(super) fn forget_bend(&mut self, part: NodeId) {
        self.bent_parts.remove(&part);
    }

    /// Takes the running scene's bends across a save.
    pub fn merge_bends(&mut self, running: &Scene, counterparts: &Counterparts) {
        let carried =
            running.bent_parts.iter().filter_map(|(part, bent)| Some((counterparts.id(*part)?, bent.clone())));
        self.bent_parts = carried.collect();
    }
}

/// Puts a value back, unless something else has changed it since it was bent.
fn undo<T: PartialEq>(value: &mut T, before: T, after: T) {
    if *value == after {
        *value = before;
    }
}
