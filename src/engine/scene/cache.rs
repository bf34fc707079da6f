//! A place for a value that is worked out on first use, and is no part of its owner's state.

use std::cell::{Ref, RefCell, RefMut};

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
