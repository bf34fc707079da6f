//! A collection that is cheap to copy, keeps its order of creation, and can put each item back as it began.

use std::rc::Rc;

use crate::engine::value::Key;

/// Copies share each item until one of them changes it, so a copy costs a pointer an item.
///
/// Its memory follows the most items that were ever alive at once, however many have come and gone.
#[derive(Debug, Clone, PartialEq)]
pub struct Arena<T> {
    slots: Vec<Slot<T>>,
    free: Vec<usize>,
    /// In order of creation. The keys of removed items are cleared out once they are half of it.
    order: Vec<Key>,
    made: u64,
}

#[derive(Debug, Clone)]
struct Slot<T> {
    key: Key,
    now: Option<Rc<T>>,
    initial: Option<Rc<T>>,
}

impl<T: PartialEq> PartialEq for Slot<T> {
    fn eq(&self, other: &Slot<T>) -> bool {
        let is_equal = |a: &Option<Rc<T>>, b| is_shared(a, b) || a == b;
        self.key == other.key && is_equal(&self.now, &other.now) && is_equal(&self.initial, &other.initial)
    }
}

fn is_shared<T>(a: &Option<Rc<T>>, b: &Option<Rc<T>>) -> bool {
    a.as_ref().map(Rc::as_ptr) == b.as_ref().map(Rc::as_ptr)
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Arena { slots: Vec::new(), free: Vec::new(), order: Vec::new(), made: 0 }
    }
}

impl<T: Clone> Arena<T> {
    pub fn push(&mut self, item: T) -> Key {
        let key = Key::new(self.made, self.free.pop().unwrap_or(self.slots.len()));
        let slot = Slot { key, now: Some(Rc::new(item)), initial: None };
        match self.slots.get_mut(key.slot()) {
            Some(vacant) => *vacant = slot,
            None => self.slots.push(slot),
        }
        self.made += 1;
        self.order.push(key);
        key
    }

    pub fn remove(&mut self, key: Key) -> Option<Rc<T>> {
        let slot = self.slot_mut(key)?;
        slot.initial = None;
        let item = slot.now.take()?;
        self.free.push(key.slot());
        if self.order.len() > 2 * self.alive() {
            self.order = self.iter().map(|(key, _)| key).collect();
        }
        Some(item)
    }

    pub fn alive(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    /// Every key so far is below this, and no later one is.
    pub fn end(&self) -> Key {
        Key::new(self.made, 0)
    }

    /// The key of the item in each slot.
    pub fn by_slot(&self) -> impl ExactSizeIterator<Item = Key> {
        self.slots.iter().map(|slot| slot.key)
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
        self.slot(key)?.now.as_deref()
    }

    #[inline]
    pub fn get_mut(&mut self, key: Key) -> Option<&mut T> {
        self.slot_mut(key)?.now.as_mut().map(Rc::make_mut)
    }

    /// In order of creation.
    pub fn iter(&self) -> impl Iterator<Item = (Key, &T)> {
        self.order.iter().filter_map(|key| Some((*key, self.get(*key)?)))
    }

    /// Makes the present state of the items from `first` on the one that they are reset to.
    pub fn settle(&mut self, first: Key) {
        for key in &self.order[self.order.partition_point(|key| *key < first)..] {
            let slot = &mut self.slots[key.slot()];
            if slot.key == *key {
                slot.initial.clone_from(&slot.now);
            }
        }
    }

    /// Whether neither of two copies has changed the item since they parted.
    pub fn shares(&self, other: &Arena<T>, key: Key) -> bool {
        self.get(key).zip(other.get(key)).is_some_and(|(a, b)| std::ptr::eq(a, b))
    }

    /// The keys of the slots whose contents it does not share with another copy.
    pub fn unshared<'a>(&'a self, other: &'a Arena<T>) -> impl Iterator<Item = Key> + 'a {
        let is_own = |slot: &&Slot<T>| other.slots.get(slot.key.slot()).is_none_or(|it| !is_shared(&it.now, &slot.now));
        self.slots.iter().filter(is_own).map(|slot| slot.key)
    }

    /// About how many bytes it takes beyond what it shares with another copy. An item is taken to own its size again.
    pub fn bytes_beyond(&self, other: &Arena<T>) -> usize {
        self.slots.len() * size_of::<(Slot<T>, Key)>() + self.unshared(other).count() * 2 * size_of::<T>()
    }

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
