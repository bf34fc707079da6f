//! Remembers the pose of each part before acting bends it, and puts that back before the next tick's clips.
//!
//! So the bending never adds up from tick to tick, and yet scripts always read the pose that is drawn.

use std::collections::BTreeMap;

use crate::engine::counterparts::Counterparts;
use crate::engine::math::Pose;
use crate::engine::scene::Scene;
use crate::engine::value::NodeId;

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct BentParts {
    by_part: BTreeMap<NodeId, BentPart>,
}

#[derive(Debug, Clone, PartialEq)]
struct BentPart {
    before: PartState,
    after: PartState,
}

/// All of a part that acting can change.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct PartState {
    pub pose: Pose,
    pub morph_weights: Vec<f64>,
    pub visible: bool,
}

impl PartState {
    pub fn of(scene: &Scene, part: NodeId) -> PartState {
        let node = &scene[part];
        let morph_weights = node.part.as_ref().map(|part| part.weights.clone()).unwrap_or_default();
        PartState { pose: *node.local(), morph_weights, visible: node.visible }
    }
}

impl BentParts {
    /// Call this before bending a part. Only the first call in a tick counts.
    pub fn note(&mut self, scene: &Scene, part: NodeId) {
        let as_found = || BentPart { before: PartState::of(scene, part), after: PartState::default() };
        self.by_part.entry(part).or_insert_with(as_found);
    }

    /// Call this once all of the tick's bending is done.
    pub fn note_results(&mut self, scene: &Scene) {
        for (part, bent) in &mut self.by_part {
            bent.after = PartState::of(scene, *part);
        }
    }

    /// Undoes the last tick's bending. Whatever has been written since stays.
    pub fn straighten(&mut self, scene: &mut Scene) {
        for (id, BentPart { before, after }) in std::mem::take(&mut self.by_part) {
            if scene.get(id).is_none() {
                continue;
            }
            let pose = scene.pose_mut(id);
            undo(&mut pose.position, before.pose.position, after.pose.position);
            undo(&mut pose.rotation, before.pose.rotation, after.pose.rotation);
            undo(&mut pose.scale, before.pose.scale, after.pose.scale);
            let node = scene.node_mut(id);
            undo(&mut node.visible, before.visible, after.visible);
            let Some(part) = &mut node.part else { continue };
            let changes = before.morph_weights.into_iter().zip(after.morph_weights);
            for (weight, (before, after)) in part.weights.iter_mut().zip(changes) {
                undo(weight, before, after);
            }
        }
    }

    pub fn forget(&mut self, part: NodeId) {
        self.by_part.remove(&part);
    }

    /// The same after a save.
    pub fn carried(&self, counterparts: &Counterparts) -> BentParts {
        let carried = self.by_part.iter().filter_map(|(part, bent)| Some((counterparts.id(*part)?, bent.clone())));
        BentParts { by_part: carried.collect() }
    }
}

/// Puts a value back, unless something else has changed it since it was bent.
fn undo<T: PartialEq>(value: &mut T, before: T, after: T) {
    if *value == after {
        *value = before;
    }
}
