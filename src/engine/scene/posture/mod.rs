//! A model's *posture*: the few numbers that say how its clips and its gaze pose it.
//!
//! A tick changes only those numbers. A part's pose is worked out from them when something asks for it
//! (`posed_model.rs`), and is stored in the part's node only when something else is about to change it (`store.rs`).

mod clip_bounds;
mod head_turn;
mod posed_model;
mod store;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use super::cache::SharedCache;
use super::clip_layer::AnimatedTracks;
use super::{Cache, ClipLayer, Node, Scene};
use crate::engine::value::NodeId;
pub use head_turn::{HeadTurn, Sight};
pub(super) use posed_model::CACHE_BYTES_PER_PART;
use posed_model::PoseCache;

/// A frame lies between this tick and the last, and a cut compares that move with the one before.
const KEPT_POSTURES: usize = 3;

#[derive(Debug, Clone, Default, PartialEq)]
struct Posture {
    /// Oldest first.
    layers: Rc<[ClipLayer]>,
    head_turn: Option<HeadTurn>,
    /// The indices of the parts whose poses have been stored since the layers were set, in order. The layers do not
    /// apply to them.
    stored_parts: Vec<usize>,
}

/// A model's posture in the last few ticks.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Postures {
    /// The last epoch in which the posture changed.
    epoch: u64,
    /// The posture in that epoch, and at the ends of those before it.
    newest_first: [Posture; KEPT_POSTURES],
    has_ever_turned_head: bool,
    /// Copies of a scene share this along with the model's node, so whatever changes a part's pose or its parent must
    /// take that node for changing too.
    cache: Cache<Box<PoseCache>>,
    /// These follow from the model's files alone.
    recent_bounds: SharedCache<clip_bounds::RecentBounds>,
}

impl Postures {
    fn present(&self) -> &Posture {
        &self.newest_first[0]
    }

    /// Which of the postures held `ticks_ago` before the tick of `epoch`.
    fn place_of(&self, epoch: u64, ticks_ago: usize) -> usize {
        (ticks_ago as u64).saturating_sub(epoch.saturating_sub(self.epoch)) as usize
    }

    /// The present posture, for changing in the tick of `epoch`.
    #[inline]
    fn present_mut(&mut self, epoch: u64) -> &mut Posture {
        let [present, last, earlier] = &mut self.newest_first;
        if epoch != self.epoch {
            if epoch == self.epoch + 1 {
                std::mem::swap(last, earlier);
            } else {
                earlier.clone_from(present);
            }
            last.clone_from(present);
            self.epoch = epoch;
            if let Some(cache) = self.cache.get_mut() {
                cache.forget_poses();
            }
        }
        present
    }
}

impl Scene {
    fn postures(&self, model: NodeId) -> Option<&Postures> {
        Some(&self.get(model)?.model()?.postures)
    }

    /// It forgets what was worked out from the poses of several parts, and tells casts nothing.
    #[inline]
    fn postures_mut(&mut self, model: NodeId) -> Option<&mut Postures> {
        let postures = &mut self.nodes.get_mut(model.0)?.model_mut()?.postures;
        if let Some(cache) = postures.cache.get_mut() {
            cache.forget_chains();
        }
        Some(postures)
    }

    /// The clips that pose a model, oldest first.
    fn clip_layers(&self, model: NodeId) -> &[ClipLayer] {
        self.postures(model).map_or(&[], |postures| &postures.present().layers)
    }

    /// Poses a model by these clips, oldest first. A track that they do not animate stays as it is.
    pub fn set_clip_layers(&mut self, model: NodeId, layers: Rc<[ClipLayer]>) {
        let moves_alike = clip_bounds::move_alike(self.clip_layers(model), &layers);
        if !moves_alike {
            self.store_tracks_left_out(model, &layers);
        }
        let epoch = self.epoch;
        let Some(postures) = self.postures_mut(model) else { return };
        let posture = postures.present_mut(epoch);
        let has_same_bounds = moves_alike && posture.stored_parts.is_empty();
        posture.layers = layers;
        posture.stored_parts.clear();
        if let Some(cache) = postures.cache.get_mut() {
            cache.forget_poses();
            cache.clip_bounds.take_if(|_| !has_same_bounds);
        }
        self.cast_index.mark_dirty(model);
    }

    /// Turns a model's head and neck from whatever pose they have, or with None, lets them go back to it.
    pub fn set_head_turn(&mut self, model: NodeId, turn: Option<HeadTurn>) {
        let epoch = self.epoch;
        let Some(postures) = self.postures_mut(model) else { return };
        postures.has_ever_turned_head |= turn.is_some();
        postures.present_mut(epoch).head_turn = turn;
        self.cast_index.mark_dirty(model);
    }

    /// Whether a node is a part that its model's posture moves, or has turned.
    pub(super) fn is_moved_by_posture(&self, node: &Node) -> bool {
        let Some(part) = &node.part else { return false };
        let Some(postures) = self.postures(part.model) else { return false };
        let is_turned =
            postures.has_ever_turned_head && head_turn::turned_bones(&part.asset).any(|it| it == part.index);
        is_turned || AnimatedTracks::of(&postures.present().layers, part.index).any()
    }
}
