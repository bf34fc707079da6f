//! Places for values that are worked out on first use, and are no part of their owners' state.

use std::cell::{Ref, RefCell, RefMut};
use std::rc::Rc;

/// A clone begins empty, and all caches are equal, so that a cache never changes how worlds compare.
pub struct Cache<T>(RefCell<Option<T>>);

impl<T> Cache<T> {
    pub fn borrow(&self) -> Ref<'_, Option<T>> {
        self.0.borrow()
    }

    pub fn borrow_mut(&self) -> RefMut<'_, Option<T>> {
        self.0.borrow_mut()
    }

    #[inline]
    pub fn get_mut(&mut self) -> &mut Option<T> {
        self.0.get_mut()
    }
}

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Cache(RefCell::new(None))
    }
}

impl<T> Clone for Cache<T> {
    fn clone(&self) -> Self {
        Cache::default()
    }
}

impl<T> PartialEq for Cache<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> std::fmt::Debug for Cache<T> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("Cache")
    }
}

/// A value that copies of its owner share, and may all add to, until one of them changes what it is worked out from.
#[derive(Clone, Default)]
pub struct SharedCache<T>(Rc<RefCell<T>>);

impl<T: Clone> SharedCache<T> {
    #[inline]
    pub fn borrow(&self) -> Ref<'_, T> {
        self.0.borrow()
    }

    /// For adding what is true of every copy.
    pub fn borrow_mut(&self) -> RefMut<'_, T> {
        self.0.borrow_mut()
    }

    /// Ends the sharing. Call it on every change of the owner that could matter, whatever the cache holds so far.
    #[inline]
    pub fn unshared(&mut self) -> &mut T {
        Rc::make_mut(&mut self.0).get_mut()
    }
}

impl<T> PartialEq for SharedCache<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> std::fmt::Debug for SharedCache<T> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("SharedCache")
    }
}

/// Values for some of a list's indices. It is emptied in one step, however long the list is.
pub struct SparseList<T> {
    /// For each index, its place in `entries`. The entry there says whether that is still so.
    places: Vec<u32>,
    entries: Vec<(usize, T)>,
}

impl<T> Default for SparseList<T> {
    fn default() -> Self {
        SparseList { places: Vec::new(), entries: Vec::new() }
    }
}

impl<T> SparseList<T> {
    /// Room for this many values is made at once, which is enough for a chain of bones.
    const FIRST_CAPACITY: usize = 16;

    #[inline]
    pub fn get(&self, index: usize) -> Option<&T> {
        let (owner, value) = self.entries.get(*self.places.get(index)? as usize)?;
        (*owner == index).then_some(value)
    }

    /// Adds a value for an index that has none, in a list of this `length`.
    #[inline]
    pub fn insert(&mut self, index: usize, length: usize, value: T) {
        if self.places.is_empty() {
            self.places = vec![0; length];
            self.entries.reserve_exact(length.min(Self::FIRST_CAPACITY));
        }
        self.places[index] = self.entries.len() as u32;
        self.entries.push((index, value));
    }

    #[inline]
    pub fn clear(&mut self) {
        self.entries.clear();
    }
}
