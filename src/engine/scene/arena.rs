//! A collection that is cheap to copy, keeps its order of creation, and remembers each item's initial state.
//!
//! The usual arena crates do not fit. Their copies clone every item, where a checkpoint must share the items that have
//! not changed. They also iterate and order their keys by slot, so that the order in which nodes run would depend on
//! which slots happened to be free.

use std::rc::Rc;

use crate::engine::value::Key;

/// The slots in a chunk. A copy costs a pointer for each chunk, and the first write to a shared chunk copies it.
const CHUNK_SLOTS: usize = 32;
/// No item is ever given this key.
const NO_KEY: Key = Key(u64::MAX);

type Chunk<T> = [Slot<T>; CHUNK_SLOTS];

/// Copies share each item, and each chunk of slots, until one of them changes it.
///
/// Its memory follows the most items that were ever alive at once, however many have come and gone.
#[derive(Debug, Clone)]
pub struct Arena<T> {
    chunks: Vec<Rc<Chunk<T>>>,
    /// The number of slots that have ever been used.
    slot_count: usize,
    free_slots: Rc<Vec<usize>>,
    /// The keys in order of creation. Those of removed items are cleared out once they are half of the list.
    order: Rc<Vec<Key>>,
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

impl<T> Slot<T> {
    const UNUSED: Slot<T> = Slot { key: NO_KEY, item: None, initial: None };
}

/// Shared chunks are equal without being compared.
impl<T: PartialEq> PartialEq for Arena<T> {
    fn eq(&self, other: &Arena<T>) -> bool {
        self.has_keys_of(other) && self.chunks.iter().zip(&other.chunks).all(|(a, b)| Rc::ptr_eq(a, b) || a == b)
    }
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
        Arena { chunks: Vec::new(), slot_count: 0, free_slots: Rc::default(), order: Rc::default(), added: 0 }
    }
}

impl<T> Arena<T> {
    /// Whether two arenas have given out the same keys, and will go on to.
    fn has_keys_of(&self, other: &Arena<T>) -> bool {
        let Arena { chunks: _, slot_count, free_slots, order, added } = self;
        // `Rc` compares the pointers first, since these items are `Eq`.
        *slot_count == other.slot_count
            && *added == other.added
            && *free_slots == other.free_slots
            && *order == other.order
    }

    /// Each slot beside the same one of another copy, but for those of the chunks that the two share.
    fn slots_beside<'a>(&'a self, other: &'a Arena<T>) -> impl Iterator<Item = (&'a Slot<T>, Option<&'a Slot<T>>)> {
        let pairs = self.chunks.iter().enumerate().map(|(index, chunk)| (chunk, other.chunks.get(index)));
        let unshared = pairs.filter(|(chunk, counterpart)| counterpart.is_none_or(|it| !Rc::ptr_eq(chunk, it)));
        let slots = unshared.flat_map(|(chunk, counterpart)| {
            chunk.iter().enumerate().map(move |(index, slot)| (slot, counterpart.map(|chunk| &chunk[index])))
        });
        slots.filter(|(slot, _)| slot.key != NO_KEY)
    }
}

impl<T: Clone> Arena<T> {
    pub fn push(&mut self, item: T) -> Key {
        let index = Rc::make_mut(&mut self.free_slots).pop().unwrap_or(self.slot_count);
        self.slot_count = self.slot_count.max(index + 1);
        if index / CHUNK_SLOTS == self.chunks.len() {
            self.chunks.push(Rc::new([Slot::UNUSED; CHUNK_SLOTS]));
        }
        let key = Key::new(self.added, index);
        Rc::make_mut(&mut self.chunks[index / CHUNK_SLOTS])[index % CHUNK_SLOTS] =
            Slot { key, item: Some(Rc::new(item)), initial: None };
        self.added += 1;
        Rc::make_mut(&mut self.order).push(key);
        key
    }

    pub fn remove(&mut self, key: Key) -> Option<Rc<T>> {
        let slot = self.slot_mut(key)?;
        slot.initial = None;
        let item = slot.item.take()?;
        Rc::make_mut(&mut self.free_slots).push(key.slot());
        if self.order.len() > 2 * self.alive() {
            self.order = Rc::new(self.iter().map(|(key, _)| key).collect());
        }
        Some(item)
    }

    /// The number of items.
    pub fn alive(&self) -> usize {
        self.slot_count - self.free_slots.len()
    }

    /// Every key so far is below this, and no later one is.
    pub fn end(&self) -> Key {
        Key::new(self.added, 0)
    }

    /// The number of slots, free ones included.
    pub fn slot_count(&self) -> usize {
        self.slot_count
    }

    /// The key of the last item to be put in a slot.
    pub fn key_in(&self, slot: usize) -> Key {
        self.chunks[slot / CHUNK_SLOTS][slot % CHUNK_SLOTS].key
    }

    #[inline]
    fn slot(&self, key: Key) -> Option<&Slot<T>> {
        let slot = &self.chunks.get(key.slot() / CHUNK_SLOTS)?[key.slot() % CHUNK_SLOTS];
        (slot.key == key).then_some(slot)
    }

    #[inline]
    fn slot_mut(&mut self, key: Key) -> Option<&mut Slot<T>> {
        let chunk = Rc::make_mut(self.chunks.get_mut(key.slot() / CHUNK_SLOTS)?);
        let slot = &mut chunk[key.slot() % CHUNK_SLOTS];
        (slot.key == key).then_some(slot)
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
        for index in start..self.order.len() {
            if let Some(slot) = self.slot_mut(self.order[index]) {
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
        let is_unshared = |slot: &Slot<T>, counterpart: Option<&Slot<T>>| {
            counterpart.is_none_or(|counterpart| counterpart.key == NO_KEY || !is_shared(&counterpart.item, &slot.item))
        };
        let slots = self.slots_beside(other).filter(move |(slot, counterpart)| is_unshared(slot, *counterpart));
        slots.map(|(slot, _)| slot.key)
    }

    /// The keys whose items or initial states are not equal to another arena's. None if the two have other keys.
    pub fn differences(&self, other: &Arena<T>) -> Option<Vec<Key>>
    where
        T: PartialEq,
    {
        if !self.has_keys_of(other) {
            return None;
        }
        let differing = self.slots_beside(other).filter(|(slot, counterpart)| Some(*slot) != *counterpart);
        Some(differing.map(|(slot, _)| slot.key).collect())
    }

    /// Takes an item and its initial state from another arena, if both have the key.
    pub fn copy_from(&mut self, other: &Arena<T>, key: Key) {
        if let (Some(own), Some(others)) = (self.slot_mut(key), other.slot(key)) {
            own.clone_from(others);
        }
    }

    /// About how many bytes it takes beyond what it shares with another copy.
    pub fn bytes_beyond(&self, other: &Arena<T>) -> usize {
        let of_chunks = size_of_val(&*self.chunks) + self.slots_beside(other).count() * size_of::<Slot<T>>();
        let of_order = if Rc::ptr_eq(&self.order, &other.order) { 0 } else { size_of_val(&**self.order) };
        // An item is assumed to own as many bytes again on the heap.
        let bytes_per_item = 2 * size_of::<T>();
        of_chunks + of_order + self.unshared(other).count() * bytes_per_item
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
        assert!(arena.slot_count <= 40 && arena.order.len() <= 80);
    }
}
