//! The entries of the index, by the slots of their nodes, and the search for those near a cast.
//!
//! Most are in a tree of boxes, which is never changed, so copies of the world share it. One that leaves its box in the
//! tree is tested by itself, until such tests have cost as much as a new tree.

use std::collections::hash_map::Entry::Vacant;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::animated::AnimatedModel;
use super::solid::Solid;
use super::sweep::Sweep;
use crate::engine::math::Bounds;
use crate::engine::math::box_tree::{BoxTree, spatial_order};

/// Metres of room in the tree round something that has moved, so that in most ticks it stays within its box.
const MOVED_MARGIN: f64 = 0.5;
/// Testing this many boxes one by one is no dearer than searching the tree for them.
const FREE_BOX_TESTS: usize = 16;
/// What building the tree costs for each entry, in tests of a box.
const BOX_TESTS_PER_BUILT_ENTRY: usize = 100;

pub enum Entry {
    Solid(Solid),
    Animated(AnimatedModel),
}

impl Entry {
    fn is_surely_like(&self, other: &Entry) -> bool {
        matches!((self, other), (Entry::Solid(own), Entry::Solid(other)) if own.is_surely_like(other))
    }

    fn bounds(&self) -> &Bounds {
        match self {
            Entry::Solid(solid) => &solid.bounds,
            Entry::Animated(model) => &model.bounds,
        }
    }
}

#[derive(Clone, Default)]
pub struct Entries {
    built: Rc<Built>,
    /// What has taken the place of the tree's entry for a slot, or has been added since.
    changes: FxHashMap<usize, Change>,
    /// The slots of the entries that lie outside their boxes in the tree, or have none, and their own boxes.
    strays: Vec<(usize, Bounds)>,
    /// How many tests of those boxes there have been, beyond the free ones.
    box_tests: usize,
}

/// The entries as they were when the tree was built.
#[derive(Default)]
struct Built {
    tree: BoxTree,
    items: Vec<Item>,
    item_of_slot: FxHashMap<usize, usize>,
}

#[derive(Clone)]
struct Item {
    slot: usize,
    entry: Rc<Entry>,
    /// Its box in the tree.
    room: Bounds,
}

#[derive(Clone, Default)]
struct Change {
    /// None if the slot's entry has been removed.
    entry: Option<Rc<Entry>>,
    /// Its place in [`Entries::strays`], if it is there.
    stray: Option<usize>,
}

impl Built {
    fn item_in(&self, slot: usize) -> Option<&Item> {
        self.item_of_slot.get(&slot).map(|item| &self.items[*item])
    }
}

impl Entries {
    pub fn get(&self, slot: usize) -> Option<&Entry> {
        match self.changes.get(&slot) {
            Some(change) => change.entry.as_deref(),
            None => self.built.item_in(slot).map(|item| &*item.entry),
        }
    }

    pub fn remove(&mut self, slot: usize) {
        if self.get(slot).is_some() {
            let change = self.changes.entry(slot).or_default();
            change.entry = None;
            if let Some(place) = change.stray.take() {
                self.remove_stray(place);
            }
        }
    }

    fn remove_stray(&mut self, place: usize) {
        self.strays.swap_remove(place);
        if let Some((slot, _)) = self.strays.get(place) {
            self.changes.entry(*slot).or_default().stray = Some(place);
        }
    }

    pub fn set(&mut self, slot: usize, entry: Entry) {
        let bounds = *entry.bounds();
        if bounds.is_empty() {
            return self.remove(slot);
        }
        let change = match self.changes.entry(slot) {
            // Most changes to a node that stands still, such as of its colour, leave its entry as it is.
            Vacant(_) if self.built.item_in(slot).is_some_and(|item| item.entry.is_surely_like(&entry)) => return,
            place => place.or_default(),
        };
        match change.entry.as_mut().and_then(Rc::get_mut) {
            Some(unshared) => *unshared = entry,
            None => change.entry = Some(Rc::new(entry)),
        }
        if let Some(place) = change.stray {
            self.strays[place].1 = bounds;
        } else if !self.built.item_in(slot).is_some_and(|item| item.room.contains(&bounds)) {
            change.stray = Some(self.strays.len());
            self.strays.push((slot, bounds));
        }
    }

    /// Puts all the entries in a new tree. Those that have changed since the last one get `margin` metres of room.
    pub fn build_tree(&mut self, margin: f64) {
        let unchanged = self.built.items.iter().filter(|item| !self.changes.contains_key(&item.slot));
        let mut items: Vec<Item> = unchanged.cloned().collect();
        for (slot, change) in self.changes.drain() {
            items.extend(change.entry.map(|entry| Item { slot, room: entry.bounds().grown(margin), entry }));
        }
        // The work of a search is charged to the budget, so it must not depend on the map's order.
        items.sort_unstable_by_key(|item| item.slot);
        let order = spatial_order(items.iter().map(|item| item.room));
        let items: Vec<Item> = order.into_iter().map(|index| items[index].clone()).collect();
        let rooms: Vec<Bounds> = items.iter().map(|item| item.room).collect();
        let item_of_slot = items.iter().enumerate().map(|(index, item)| (item.slot, index)).collect();
        *self =
            Entries { built: Rc::new(Built { tree: BoxTree::new(&rooms), items, item_of_slot }), ..Entries::default() };
    }

    /// Readies the entries for one more search, and returns how many boxes it is going to test one by one.
    #[inline]
    pub fn begin_search(&mut self) -> usize {
        self.box_tests += self.strays.len().saturating_sub(FREE_BOX_TESTS);
        if self.box_tests > BOX_TESTS_PER_BUILT_ENTRY * (self.built.items.len() + self.changes.len()) {
            self.build_tree(MOVED_MARGIN);
        }
        self.strays.len()
    }

    /// Visits the entries that the sweep may meet within `limit` metres. `visit` may lower the limit.
    #[inline]
    pub fn search(&self, sweep: &Sweep, mut limit: f64, mut visit: impl FnMut(&Entry, &mut f64)) {
        let Built { tree, items, .. } = &*self.built;
        let single_sweep = sweep.in_single_precision(tree.region());
        let visit_item = |item: usize, limit: &mut f64| {
            let entry = match self.changes.get(&items[item].slot) {
                None => &items[item].entry,
                Some(Change { entry: Some(entry), stray: None }) => entry,
                Some(_) => return,
            };
            visit(entry, limit);
        };
        tree.search(&mut limit, |_, boxes, limit| single_sweep.entries(boxes, limit), visit_item);
        for (slot, bounds) in &self.strays {
            if sweep.meets(bounds, limit)
                && let Some(entry) = self.get(*slot)
            {
                visit(entry, &mut limit);
            }
        }
    }
}
