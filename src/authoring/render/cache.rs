//! Two caches for what the renderer keeps from frame to frame. They differ in when an entry is dropped.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::{Rc, Weak};

use crate::engine::error::Result;

/// Keeps a value for each asset, for as long as the asset lives.
pub struct PerAsset<A, T> {
    entries: HashMap<*const A, AssetEntry<A, T>>,
}

struct AssetEntry<A, T> {
    /// The weak reference also keeps the address from being given to another asset.
    asset: Weak<A>,
    value: T,
}

impl<A, T> Default for PerAsset<A, T> {
    fn default() -> Self {
        PerAsset { entries: HashMap::new() }
    }
}

impl<A, T: Clone> PerAsset<A, T> {
    pub fn get_or_make(&mut self, asset: &Rc<A>, make: impl FnOnce() -> Result<T>) -> Result<T> {
        if let Some(entry) = self.entries.get(&Rc::as_ptr(asset)) {
            return Ok(entry.value.clone());
        }
        let value = make()?;
        self.entries.insert(Rc::as_ptr(asset), AssetEntry { asset: Rc::downgrade(asset), value: value.clone() });
        Ok(value)
    }

    /// Drops the values of the assets that are gone.
    pub fn evict_unused(&mut self) {
        self.entries.retain(|_, entry| entry.asset.strong_count() > 0);
    }
}

/// Keeps a value for as long as every frame asks for it.
pub struct FrameCache<K, T> {
    entries: HashMap<K, FrameEntry<T>>,
}

struct FrameEntry<T> {
    value: T,
    was_used: bool,
}

impl<K, T> Default for FrameCache<K, T> {
    fn default() -> Self {
        FrameCache { entries: HashMap::new() }
    }
}

impl<K: Hash + Eq, T: Clone> FrameCache<K, T> {
    pub fn get_or_make(&mut self, key: K, make: impl FnOnce() -> T) -> T {
        let entry = self.entries.entry(key).or_insert_with(|| FrameEntry { value: make(), was_used: true });
        entry.was_used = true;
        entry.value.clone()
    }

    /// Drops the values that have not been asked for since the last call. Call it once a frame.
    pub fn evict_unused(&mut self) {
        self.entries.retain(|_, entry| std::mem::take(&mut entry.was_used));
    }
}

/// A cache key: the hash of a value, and of some numbers bit for bit.
pub fn hash_with_numbers(value: impl Hash, numbers: impl IntoIterator<Item = f64>) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    for number in numbers {
        hasher.write_u64(number.to_bits());
    }
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_goes_when_its_asset_does() {
        let mut copies = PerAsset::default();
        let asset = Rc::new("model");
        let copy = Rc::downgrade(&copies.get_or_make(&asset, || Ok(Rc::new("mesh"))).unwrap());
        copies.evict_unused();
        assert!(copy.upgrade().is_some());
        drop(asset);
        copies.evict_unused();
        assert!(copy.upgrade().is_none());
    }
}
