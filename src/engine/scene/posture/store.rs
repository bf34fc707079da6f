//! Stores the poses that a posture gives in the parts' own nodes. No pose changes by that, in this tick or the last.

use super::head_turn::turned_bones;
use super::posed_model::PosedModel;
use super::{KEPT_POSTURES, Postures};
use crate::engine::math::Pose;
use crate::engine::scene::clip_layer::AnimatedTracks;
use crate::engine::scene::{ClipLayer, Part, Scene};
use crate::engine::value::NodeId;

impl Postures {
    /// Whether the head is turned in any of the ticks that can still be asked about in the tick of `epoch`.
    fn has_recent_head_turn(&self, epoch: u64) -> bool {
        let oldest = self.place_of(epoch, KEPT_POSTURES - 1);
        self.newest_first[..=oldest].iter().any(|posture| posture.head_turn.is_some())
    }
}

impl Scene {
    /// Call this before a node's pose, its motion or its parent is changed. It does nothing unless the node is a part.
    #[inline]
    pub(in crate::engine::scene) fn store_pose(&mut self, id: NodeId) {
        if let Some(Part { model, index, .. }) = self[id].part {
            self.store_part(id, model, index);
        }
    }

    fn store_part(&mut self, id: NodeId, model: NodeId, index: usize) {
        let Some(body) = self.get(model).and_then(|node| node.model()) else { return };
        // The turn is worked out from these bones as they were when it was set.
        if body.postures.has_recent_head_turn(self.epoch) && body.asset.anatomy().carries_head[index] {
            self.store_head_turn(model);
        }
        self.store_motion(id);
        self.store_unturned_pose(id, model, index);
    }

    fn store_unturned_pose(&mut self, id: NodeId, model: NodeId, index: usize) {
        let Some(postures) = self.postures_mut(model) else { return };
        if let Some(cache) = postures.cache.get_mut() {
            cache.clip_bounds = None;
        }
        let posture = postures.present();
        if posture.layers.is_empty() {
            return;
        }
        let Err(place_in_list) = posture.stored_parts.binary_search(&index) else { return };
        let Some(pose) = PosedModel::of(self, model).map(|mut model| model.unturned_pose(0, index)) else { return };
        self.node_mut_unmeasured(id).local = pose;
        if let Some(postures) = self.postures_mut(model) {
            postures.newest_first[0].stored_parts.insert(place_in_list, index);
        }
    }

    /// The turn becomes a bend, which the next tick undoes like any other.
    fn store_head_turn(&mut self, model: NodeId) {
        let Some(body) = self[model].model() else { return };
        let living = turned_bones(&body.asset).filter_map(|index| Some((self.part(model, index)?, index)));
        let bones: Vec<(NodeId, usize, Pose)> = living.map(|(id, index)| (id, index, self.local(id))).collect();
        // Each bone's earlier poses depend on the other's node, so both are worked out before either node changes.
        for (id, _, _) in &bones {
            self.store_motion(*id);
        }
        let turn = self.postures_mut(model).and_then(|postures| postures.newest_first[0].head_turn.take());
        for (id, index, turned_pose) in bones {
            self.store_unturned_pose(id, model, index);
            if turn.is_some() {
                self.note_stored_bend(id);
                self.node_mut_unmeasured(id).local = turned_pose;
                self.note_result_of_bend(id);
            }
        }
    }

    /// Stores each part of which the model's present layers animate a track that `next_layers` do not.
    pub(super) fn store_tracks_left_out(&mut self, model: NodeId, next_layers: &[ClipLayer]) {
        let mut left_out = Vec::new();
        for layer in self.clip_layers(model) {
            if next_layers.iter().any(|next| next.has_clips_of(layer)) {
                continue;
            }
            for &index in &layer.clip_set().nodes {
                let animated = AnimatedTracks::of(std::slice::from_ref(layer), index);
                if !AnimatedTracks::of(next_layers, index).includes(animated) {
                    left_out.extend(self.part(model, index));
                }
            }
        }
        for id in left_out {
            self.store_pose(id);
        }
    }

    /// Stores every part that a model's posture moves, and clears the posture. It does nothing to any other node.
    pub(in crate::engine::scene) fn store_posture(&mut self, model: NodeId) {
        let Some(body) = self[model].model() else { return };
        if body.postures.present().layers.is_empty() && !body.postures.has_ever_turned_head {
            return;
        }
        for &id in body.parts.clone().iter() {
            if self.get(id).is_some_and(|part| self.is_moved_by_posture(part)) {
                self.store_pose(id);
            }
        }
        if let Some(postures) = self.postures_mut(model) {
            *postures = Postures::default();
        }
    }

    /// The same for every model, so that each node holds the whole of its own state.
    pub fn store_postures(&mut self) {
        for &model in self.models.clone().iter() {
            self.store_posture(model);
        }
    }
}
