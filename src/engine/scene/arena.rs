//! A collection that is cheap to copy, keeps its order of creation, and remembers each item's initial state.
//!
//! The usual arena crates do not fit. Their copies clone every item, where a checkpoint must share the items that have
//! not changed. They also iterate and order their keys by slot, so that the order in which nodes run would depend on
//! which slots happened to be free.

use std::rc::Rc;

use crate::engine::value::Key;

/// Copies share each item until one of them changes it, so a copy costs a pointer an item.
///
/// Its memory follows the most items that were ever alive at once, however many have come and gone.
#[derive(Debug, Clone, PartialEq)]
pub struct Arena<T> {
    slots: Vec<Slot<T>>,
    free_slots: Vec<usize>,
    /// The keys in order of creation. Those of removed items are cleared out once they are half of the list.
    order: Vec<Key>,
    /// The number of items ever added.
    added: u64,
}

#[derive(Debug, Clone)]
struct Slot<T> {
    /// The key of the last item that was put here.
    key: Key,
    /// None while the slot is free.
    item: Option<Rc<T>>,
    initial: Option<Rc<T>>,
}

/// Shared items are equal without being compared.
impl<T: PartialEq> PartialEq for Slot<T> {
    fn eq(&self, other: &Slot<T>) -> bool {
        let is_equal = |a: &Option<Rc<T>>, b| is_shared(a, b) || a == b;
        self.key == other.key && is_equal(&self.item, &other.item) && is_equal(&self.initial, &other.initial)
    }
}

fn is_shared<T>(a: &Option<Rc<T>>, b: &Option<Rc<T>>) -> bool {
    a.as_ref().map(Rc::as_ptr) == b.as_ref().map(Rc::as_ptr)
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Arena { slots: Vec::new(), free_slots: Vec::new(), order: Vec::new(), added: 0 }
    }
}

impl<T: Clone> Arena<T> {
    pub fn push(&mut self, item: T) -> Key {
        let index = self.free_slots.pop().unwrap_or(self.slots.len());
        let key = Key::new(self.added, index);
        let slot = Slot { key, item: Some(Rc::new(item)), initial: None };
        match self.slots.get_mut(index) {
            Some(vacant) => *vacant = slot,
            None => self.slots.push(slot),
        }
        self.added += 1;
        self.order.push(key);
        key
    }

    pub fn remove(&mut self, key: Key) -> Option<Rc<T>> {
        let slot = self.slot_mut(key)?;
        slot.initial = None;
        let item = slot.item.take()?;
        self.free_slots.push(key.slot());
        if self.order.len() > 2 * self.alive() {
            self.order = self.iter().map(|(key, _)| key).collect();
        }
        Some(item)
    }

    /// The number of items.
    pub fn alive(&self) -> usize {
        self.slots.len() - self.free_slots.len()
    }

    /// Every key so far is below this, and no later one is.
    pub fn end(&self) -> Key {
        Key::new(self.added, 0)
    }

    /// The number of slots, free ones included.
    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    /// The key of the last item to be put in a slot.
    pub fn key_in(&self, slot: usize) -> Key {
        self.slots[slot].key
    }

    #[inline]
    fn slot(&self, key: Key) -> Option<&Slot<T>> {
        self.slots.get(key.slot()).filter(|slot| slot.key == key)
    }

    #[inline]
    fn slot_mut(&mut self, key: Key) -> Option<&mut Slot<T>> {
        self.slots.get_mut(key.slot()).filter(|slot| slot.key == key)
    }

    #[inline]
    pub fn get(&self, key: Key) -> Option<&T> {
        self.slot(key)?.item.as_deref()
    }

    /// Clones the item first if another copy of the arena shares it.
    #[inline]
    pub fn get_mut(&mut self, key: Key) -> Option<&mut T> {
        self.slot_mut(key)?.item.as_mut().map(Rc::make_mut)
    }

    /// In order of creation.
    pub fn iter(&self) -> impl Iterator<Item = (Key, &T)> {
        self.order.iter().filter_map(|key| Some((*key, self.get(*key)?)))
    }

    /// Records the present state of the items from `first` on as their initial state.
    pub fn record_initial(&mut self, first: Key) {
        let start = self.order.partition_point(|key| *key < first);
        for key in &self.order[start..] {
            let slot = &mut self.slots[key.slot()];
            if slot.key == *key {
                slot.initial.clone_from(&slot.item);
            }
        }
    }

    /// Whether neither of two copies has changed the item since the copy was made.
    pub fn shares(&self, other: &Arena<T>, key: Key) -> bool {
        self.get(key).zip(other.get(key)).is_some_and(|(a, b)| std::ptr::eq(a, b))
    }

    /// The keys of the slots whose contents it does not share with another copy.
    pub fn unshared<'a>(&'a self, other: &'a Arena<T>) -> impl Iterator<Item = Key> + 'a {
        let is_unshared = |slot: &&Slot<T>| {
            let counterpart = other.slots.get(slot.key.slot());
            counterpart.is_none_or(|counterpart| !is_shared(&counterpart.item, &slot.item))
        };
        self.slots.iter().filter(is_unshared).map(|slot| slot.key)
    }

    /// About how many bytes it takes beyond what it shares with another copy.
    pub fn bytes_beyond(&self, other: &Arena<T>) -> usize {
        let bytes_per_slot = size_of::<Slot<T>>() + size_of::<Key>();
        // An item is assumed to own as many bytes again on the heap.
        let bytes_per_item = 2 * size_of::<T>();
        self.slots.len() * bytes_per_slot + self.unshared(other).count() * bytes_per_item
    }

    pub fn initial_mut(&mut self, key: Key) -> Option<&mut T> {
        self.slot_mut(key)?.initial.as_mut().map(Rc::make_mut)
    }

    /// The item's recorded initial state.
    pub fn initial(&self, key: Key) -> Option<&T> {
        self.slot(key)?.initial.as_deref()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn it_is_a_map_in_order_of_creation_whose_memory_follows_what_is_alive() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut arena = Arena::default();
        let mut model = BTreeMap::new();
        let mut gone = Vec::new();
        for item in 0..5000 {
            let end = arena.end();
            let key = arena.push(item);
            assert!(end <= key && key < arena.end());
            model.insert(key, item);
            while model.len() > random.usize(20..40) {
                let key = *model.keys().nth(random.usize(..model.len())).unwrap();
                assert_eq!(arena.remove(key).as_deref(), model.remove(&key).as_ref());
                gone.push(key);
            }
            assert!(arena.iter().eq(model.iter().map(|(key, item)| (*key, item))));
        }
        assert!(gone.iter().all(|key| arena.get(*key).is_none() && arena.remove(*key).is_none()));
        assert!(arena.slots.len() <= 40 && arena.order.len() <= 80);
    }
}
