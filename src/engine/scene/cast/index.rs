//! The spatial index that finds the nodes near a cast. It narrows a search, and never changes its answer.
//!
//! Each surface has a box in a bounding volume hierarchy. A node that moves out of its box gets a new one, which is
//! tested by itself until the hierarchy is rebuilt. Nothing is updated until a cast needs it.

use std::rc::Rc;

use parry3d_f64::bounding_volume::Aabb;
use parry3d_f64::partitioning::{Bvh, BvhBuildStrategy};

use super::posed_part::PosedPart;
use super::sweep::Sweep;
use crate::engine::math::Bounds;
use crate::engine::scene::tree::VISIT_COST;
use crate::engine::scene::{Cache, Node, Scene};
use crate::engine::value::NodeId;

/// Metres of room round a node in its first box.
const FIRST_MARGIN: f64 = 0.05;
/// Metres of room once it has moved, so that in most ticks a moving node stays within its box.
const MOVED_MARGIN: f64 = 0.5;
/// Testing this many boxes one by one is no dearer than searching the tree for them.
const FREE_BOX_TESTS: usize = 16;
/// What rebuilding the tree costs for each node, in tests of a box.
const BOX_TESTS_PER_REBUILT_NODE: usize = 100;

/// Nodes are known by their slots in the arena, so the index does not grow as they come and go.
#[derive(Clone, Default)]
pub struct CastIndex {
    /// Copies of the index share the tree, since it is only ever replaced.
    tree: Rc<Bvh>,
    /// The slot of each of the tree's leaves, which parry needs numbered without gaps.
    slots_of_leaves: Rc<[usize]>,
    /// One for each slot.
    entries: Vec<Entry>,
    /// The slots whose boxes have changed since the tree was built. Each cast tests them one by one.
    moved: Vec<usize>,
    /// How many such tests there have been. Once they have cost as much as a new tree would, one is built.
    box_tests: usize,
    /// The slots whose nodes may have changed since the last cast.
    dirty: Vec<usize>,
}

#[derive(Clone, Default)]
struct Entry {
    /// None for a slot with no surface.
    bounds: Option<Bounds>,
    posed: Option<Rc<PosedPart>>,
    /// Whether the slot is in [`CastIndex::moved`].
    has_moved: bool,
    /// Whether the slot is in [`CastIndex::dirty`].
    is_dirty: bool,
}

impl Cache<CastIndex> {
    /// Notes that a node, or anything below it, may have changed.
    #[inline]
    pub fn mark_dirty(&mut self, id: NodeId) {
        if let Some(index) = self.get_mut() {
            index.mark_dirty(id);
        }
    }
}

impl CastIndex {
    fn new(scene: &Scene) -> CastIndex {
        let mut index = CastIndex { entries: vec![Entry::default(); scene.nodes.slot_count()], ..CastIndex::default() };
        for (id, _) in scene.iter() {
            index.update_entry(scene, id, FIRST_MARGIN);
        }
        index.rebuild_tree();
        index
    }

    #[inline]
    fn mark_dirty(&mut self, id: NodeId) {
        let slot = id.0.slot();
        if slot >= self.entries.len() {
            self.entries.resize(slot + 1, Entry::default());
        }
        if !self.entries[slot].is_dirty {
            self.entries[slot].is_dirty = true;
            self.dirty.push(slot);
        }
    }

    fn rebuild_tree(&mut self) {
        let mut slots = Vec::new();
        let mut boxes = Vec::new();
        for (slot, entry) in self.entries.iter().enumerate() {
            if let Some(bounds) = entry.bounds {
                slots.push(slot);
                boxes.push(Aabb::new(bounds.min, bounds.max));
            }
        }
        self.tree = Rc::new(Bvh::from_iter(BvhBuildStrategy::Binned, boxes.into_iter().enumerate()));
        self.slots_of_leaves = slots.into();
        for slot in self.moved.drain(..) {
            self.entries[slot].has_moved = false;
        }
        self.box_tests = 0;
    }

    /// Brings the entries of all dirty nodes up to date.
    fn update(&mut self, scene: &Scene) {
        // The list grows as it is walked.
        let mut next = 0;
        while let Some(&slot) = self.dirty.get(next) {
            next += 1;
            let id = scene.node_in_slot(slot);
            let Some(node) = scene.get(id) else {
                self.update_entry(scene, id, 0.0);
                continue;
            };
            match scene.model_still_holding(node) {
                // A joint moves meshes that are not below it, so the whole model is updated.
                Some(model) => self.mark_dirty(model),
                None => self.update_subtree(scene, id),
            }
        }
        for slot in self.dirty.drain(..) {
            self.entries[slot].is_dirty = false;
        }
        self.box_tests += self.moved.len().saturating_sub(FREE_BOX_TESTS);
        if self.box_tests > BOX_TESTS_PER_REBUILT_NODE * self.entries.len() {
            self.rebuild_tree();
        }
    }

    fn update_subtree(&mut self, scene: &Scene, id: NodeId) {
        let node = &scene[id];
        // A slot that is used again may have held a surface.
        if node.has_surface() || self.entries[id.0.slot()].bounds.is_some() {
            self.update_entry(scene, id, MOVED_MARGIN);
        }
        // A part that has been attached elsewhere is still skinned together with the rest of its model.
        if let Some(part) = &node.part
            && scene.get(part.model).is_some()
        {
            self.mark_dirty(part.model);
        }
        if let Some(model) = node.model() {
            for (part, source) in model.parts.iter().zip(&model.asset.nodes) {
                if scene.get(*part).is_some_and(|part| part.parent() != Some(model.parent_in_file(id, source))) {
                    self.mark_dirty(*part);
                }
            }
        }
        scene.work.charge_budget(VISIT_COST);
        for child in node.children() {
            self.update_subtree(scene, *child);
        }
    }

    /// Poses one node again. If it has left its box, it gets a new one with `margin` metres to spare.
    fn update_entry(&mut self, scene: &Scene, id: NodeId, margin: f64) {
        let slot = id.0.slot();
        let entry = &mut self.entries[slot];
        let surface = scene.get(id).filter(|node| node.has_surface());
        let part = surface.and_then(|node| node.part.as_ref());
        entry.posed = part.map(|part| Rc::new(PosedPart::new(scene, id, part)));

        let bounds = match &entry.posed {
            Some(posed) => Some(posed.bounds),
            None => surface.and_then(Node::shape).map(|shape| shape.bounds().transformed(&scene.world_matrix(id))),
        };
        let bounds = bounds.filter(|bounds| !bounds.is_empty());
        let is_box_still_good = match (entry.bounds, bounds) {
            (Some(old), Some(new)) => old.contains(&new),
            (None, None) => true,
            _ => false,
        };
        if is_box_still_good {
            return;
        }
        entry.bounds = bounds.map(|bounds| bounds.grown(margin));
        if !entry.has_moved {
            entry.has_moved = true;
            self.moved.push(slot);
        }
    }

    fn slots_near(&self, sweep: Sweep) -> impl Iterator<Item = usize> {
        let leaves = self.tree.leaves(move |node| sweep.meets(node.mins(), node.maxs()));
        let in_tree = leaves.map(|leaf| self.slots_of_leaves[leaf as usize]);
        let is_met =
            move |slot: &usize| self.entries[*slot].bounds.is_some_and(|bounds| sweep.meets(bounds.min, bounds.max));
        let unmoved = in_tree.filter(|slot| !self.entries[*slot].has_moved);
        unmoved.chain(self.moved.iter().copied().filter(is_met))
    }
}

impl Scene {
    /// The nodes whose boxes the sweep meets, in no particular order.
    pub(super) fn nodes_near(&self, sweep: Sweep) -> Vec<NodeId> {
        let mut cache = self.cast_index.borrow_mut();
        let index = cache.get_or_insert_with(|| CastIndex::new(self));
        index.update(self);
        self.work.charge_budget(index.moved.len());
        index.slots_near(sweep).map(|slot| self.node_in_slot(slot)).collect()
    }

    /// How a part is posed. [`Scene::nodes_near`] must just have returned that part.
    pub(super) fn posed_part(&self, id: NodeId) -> Rc<PosedPart> {
        let posed = self.cast_index.borrow().as_ref().and_then(|index| index.entries[id.0.slot()].posed.clone());
        posed.expect("a part that is near has been posed")
    }

    /// Takes over the index of another copy of this scene. That is far quicker than building one.
    pub fn take_index(&mut self, other: &mut Scene) {
        if self.can_use_index_of(other) {
            let index = other.cast_index.get_mut().take();
            self.adopt_index(index, other);
        }
    }

    /// The same, but the other scene keeps its index.
    pub fn copy_index(&mut self, other: &Scene) {
        if self.can_use_index_of(other) {
            self.adopt_index(other.cast_index.borrow().clone(), other);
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

    /// The model of a part that still has the parent that its file gave it.
    fn model_still_holding(&self, node: &Node) -> Option<NodeId> {
        let part = node.part.as_ref()?;
        let parent_in_file = self.model_of(part)?.parent_in_file(part.model, part.source());
        (node.parent() == Some(parent_in_file)).then_some(part.model)
    }
}
