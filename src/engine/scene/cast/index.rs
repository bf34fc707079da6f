//! Keeps the index of the solids in step with the scene. The index narrows a search, and never changes its answer.
//!
//! A change only marks a node. Nothing is updated until a cast needs it.

use std::cell::RefMut;
use std::rc::Rc;

use super::animated::{AnimatedModel, ShownParts};
use super::entries::{Entries, Entry};
use super::solid::Solid;
use crate::engine::scene::tree::VISIT_COST;
use crate::engine::scene::{Cache, ModelBody, Node, Part, Scene};
use crate::engine::value::NodeId;

/// Nodes are known by their slots in the arena, so the index does not grow as they come and go.
#[derive(Clone, Default)]
pub struct CastIndex {
    pub(super) entries: Entries,
    /// The nodes that may have changed since the last cast.
    dirty: SlotSet,
    /// During an update, the models whose parts have changed, or what those carry.
    with_dirty_parts: SlotSet,
}

#[derive(Clone, Default)]
struct SlotSet {
    /// In the order in which they were added.
    slots: Vec<usize>,
    /// A bit for each slot.
    bits: Vec<u64>,
}

impl SlotSet {
    const SLOTS_PER_WORD: usize = u64::BITS as usize;

    #[inline]
    fn contains(&self, slot: usize) -> bool {
        let word = self.bits.get(slot / Self::SLOTS_PER_WORD);
        word.is_some_and(|word| word & 1 << (slot % Self::SLOTS_PER_WORD) != 0)
    }

    #[inline]
    fn insert(&mut self, slot: usize) {
        if !self.contains(slot) {
            let word = slot / Self::SLOTS_PER_WORD;
            self.bits.resize(self.bits.len().max(word + 1), 0);
            self.bits[word] |= 1 << (slot % Self::SLOTS_PER_WORD);
            self.slots.push(slot);
        }
    }

    fn clear(&mut self) {
        for slot in self.slots.drain(..) {
            self.bits[slot / Self::SLOTS_PER_WORD] = 0;
        }
    }
}

/// What a node takes from those above it, together with its own.
#[derive(Clone, Copy)]
struct Inherited {
    is_visible: bool,
    layer: u8,
}

impl Inherited {
    fn of(scene: &Scene, id: NodeId) -> Inherited {
        Inherited { is_visible: scene.is_visible(id), layer: scene.layer(id) }
    }

    fn for_child(self, child: &Node) -> Inherited {
        Inherited { is_visible: self.is_visible && child.visible, layer: child.layer.unwrap_or(self.layer) }
    }
}

impl Cache<CastIndex> {
    /// Notes that a node, or anything below it, may have changed.
    #[inline]
    pub fn mark_dirty(&mut self, id: NodeId) {
        if let Some(index) = self.get_mut() {
            index.dirty.insert(id.0.slot());
        }
    }
}

impl CastIndex {
    fn new(scene: &Scene) -> CastIndex {
        let mut index = CastIndex::default();
        for (id, _) in scene.iter().filter(|(_, node)| node.parent().is_none()) {
            index.dirty.insert(id.0.slot());
        }
        index.update(scene);
        index.entries.build_tree(0.0);
        index
    }

    /// Marks each model that is one entry, and has a dirty part or carries something dirty.
    fn mark_models_with_dirty_parts(&mut self, scene: &Scene) {
        for next in 0..self.dirty.slots.len() {
            let Some(node) = scene.get(scene.node_in_slot(self.dirty.slots[next])) else { continue };
            let parent = node.parent().map(|parent| &scene[parent]);
            for part in [Some(node), parent].into_iter().filter_map(|node| node?.part.as_ref()) {
                if self.animated_model(part.model).is_some() {
                    self.with_dirty_parts.insert(part.model.0.slot());
                    self.dirty.insert(part.model.0.slot());
                }
            }
        }
    }

    /// Brings the entries of all dirty nodes up to date.
    fn update(&mut self, scene: &Scene) {
        self.mark_models_with_dirty_parts(scene);
        // The list grows as it is walked.
        let mut next = 0;
        while let Some(&slot) = self.dirty.slots.get(next) {
            next += 1;
            let id = scene.node_in_slot(slot);
            let may_affect_solids =
                |node: &&Node| node.has_surface() || node.part.is_some() || !node.children().is_empty();
            let Some(node) = scene.get(id).filter(may_affect_solids) else {
                self.entries.remove(slot);
                continue;
            };
            match &node.part {
                Some(part) if scene.has_parent_from_file(node) && self.is_updated_whole(part) => {
                    self.dirty.insert(part.model.0.slot());
                }
                _ => self.update_subtree(scene, id, node, Inherited::of(scene, id)),
            }
        }
        self.dirty.clear();
        self.with_dirty_parts.clear();
    }

    /// Whether a part's model is one entry, or has joints, which move meshes that are not below them.
    fn is_updated_whole(&self, part: &Part) -> bool {
        !part.asset.skins.is_empty() || self.animated_model(part.model).is_some()
    }

    fn animated_model(&self, id: NodeId) -> Option<&AnimatedModel> {
        match self.entries.get(id.0.slot())? {
            Entry::Animated(model) if model.id == id => Some(model),
            _ => None,
        }
    }

    fn update_subtree(&mut self, scene: &Scene, id: NodeId, node: &Node, inherited: Inherited) {
        scene.work.charge_budget(VISIT_COST);
        let is_animated = node.model().is_some_and(|model| self.update_model(scene, id, model, inherited));
        if !is_animated {
            if inherited.is_visible && node.has_surface() && scene.is_solid(node) {
                self.entries.set(id.0.slot(), Entry::Solid(Solid::new(scene, id, node, inherited.layer)));
            } else {
                self.entries.remove(id.0.slot());
            }
        }
        // A joint that has been attached elsewhere still moves the meshes of its model.
        if let Some(part) = &node.part
            && !part.asset.skins.is_empty()
            && scene.model_of(part).is_some()
            && !scene.has_parent_from_file(node)
        {
            self.dirty.insert(part.model.0.slot());
        }
        for &child in node.children() {
            if !(is_animated && scene.is_part_of(child, id)) {
                self.update_subtree(scene, child, &scene[child], inherited.for_child(&scene[child]));
            }
        }
    }

    /// Makes a model one entry if that spares posing it, and returns whether it has.
    fn update_model(&mut self, scene: &Scene, id: NodeId, model: &ModelBody, inherited: Inherited) -> bool {
        let Some(parts) = self.shown_parts(scene, id, model) else {
            // Its clips and its properties also reach the parts that have been attached elsewhere.
            for part in model.parts.iter() {
                if scene.get(*part).is_some_and(|part| !scene.has_parent_from_file(part)) {
                    self.dirty.insert(part.0.slot());
                }
            }
            return false;
        };
        for carried in &parts.carried {
            self.dirty.insert(carried.0.slot());
        }
        let is_hittable = model.solid && inherited.is_visible;
        let animated = AnimatedModel::new(scene, id, is_hittable, inherited.layer, parts);
        self.entries.set(id.0.slot(), Entry::Animated(animated));
        true
    }

    /// None if nothing bounds the model's parts short of posing them.
    fn shown_parts(&mut self, scene: &Scene, id: NodeId, model: &ModelBody) -> Option<Rc<ShownParts>> {
        let clip_bounds = scene.clip_bounds(id)?;
        let earlier = self.animated_model(id).map(|animated| &animated.parts);
        if let Some(earlier) = earlier
            && Rc::ptr_eq(&earlier.clip_bounds, &clip_bounds)
            && !self.with_dirty_parts.contains(id.0.slot())
        {
            return Some(earlier.clone());
        }
        let parts = ShownParts::new(scene, id, model, clip_bounds, earlier);
        for part in model.parts.iter().filter(|part| scene.get(**part).is_some()) {
            self.entries.remove(part.0.slot());
        }
        Some(parts)
    }
}

impl Scene {
    /// The index, with every change taken into account.
    #[inline]
    pub(super) fn updated_index(&self) -> RefMut<'_, CastIndex> {
        let mut index =
            RefMut::map(self.cast_index.borrow_mut(), |index| index.get_or_insert_with(|| CastIndex::new(self)));
        if !index.dirty.slots.is_empty() {
            index.update(self);
        }
        index
    }

    /// Takes over the index of another copy of this scene. That is far quicker than building one.
    pub fn take_index(&mut self, other: &mut Scene) {
        if self.can_use_index_of(other) {
            let index = other.cast_index.get_mut().take();
            self.adopt_index(index, other);
        }
    }

    /// The same, but the other scene keeps its index. It builds one if it has none, so that its copies need not.
    pub fn copy_index(&mut self, other: &Scene) {
        if self.can_use_index_of(other) {
            self.adopt_index(Some(other.updated_index().clone()), other);
        }
    }

    /// An index of a scene with more slots could name a slot that this scene lacks.
    fn can_use_index_of(&self, other: &Scene) -> bool {
        self.nodes.slot_count() >= other.nodes.slot_count()
    }

    /// Takes an index that was made for another scene, and marks every node in which the two differ.
    fn adopt_index(&mut self, index: Option<CastIndex>, made_for: &Scene) {
        *self.cast_index.get_mut() = index;
        for key in self.nodes.unshared(&made_for.nodes) {
            self.cast_index.mark_dirty(NodeId(key));
        }
    }

    fn node_in_slot(&self, slot: usize) -> NodeId {
        NodeId(self.nodes.key_in(slot))
    }

    pub(super) fn is_solid(&self, node: &Node) -> bool {
        if let Some(shape) = node.shape() {
            return shape.solid;
        }
        let model = node.part.as_ref().and_then(|part| self.model_of(part));
        model.is_none_or(|model| model.solid)
    }

    /// Whether a node is a part of a living model, and still has the parent that its file gave it.
    fn has_parent_from_file(&self, node: &Node) -> bool {
        let Some(part) = &node.part else { return false };
        self.model_of(part).is_some_and(|model| node.parent() == Some(model.parent_in_file(part.model, part.source())))
    }
}
