//! What is kept from frame to frame, and when it is let go.

use std::collections::HashMap;
use std::hash::Hash;
use std::rc::{Rc, Weak};

use crate::engine::error::Result;

/// Something made from each asset, kept as long as the asset lives.
pub struct PerAsset<A, T>(HashMap<*const A, (Weak<A>, T)>);

impl<A, T> Default for PerAsset<A, T> {
    fn default() -> Self {
        PerAsset(HashMap::new())
    }
}

impl<A, T: Clone> PerAsset<A, T> {
    pub fn get(&mut self, asset: &Rc<A>, make: impl FnOnce() -> Result<T>) -> Result<T> {
        // The weak reference keeps the address from being given to another asset.
        if let Some((_, made)) = self.0.get(&Rc::as_ptr(asset)) {
            return Ok(made.clone());
        }
        let made = make()?;
        self.0.insert(Rc::as_ptr(asset), (Rc::downgrade(asset), made.clone()));
        Ok(made)
    }

    pub fn sweep(&mut self) {
        self.0.retain(|_, (asset, _)| asset.strong_count() > 0);
    }
}

/// Things kept only while every frame asks for them.
pub struct Recent<K, T>(HashMap<K, (T, bool)>);

impl<K, T> Default for Recent<K, T> {
    fn default() -> Self {
        Recent(HashMap::new())
    }
}

impl<K: Hash + Eq, T: Clone> Recent<K, T> {
    pub fn get(&mut self, key: K, make: impl FnOnce() -> T) -> T {
        let (made, used) = self.0.entry(key).or_insert_with(|| (make(), true));
        *used = true;
        made.clone()
    }

    pub fn sweep(&mut self) {
        self.0.retain(|_, (_, used)| std::mem::take(used));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_goes_when_its_asset_does() {
        let mut copies = PerAsset::default();
        let asset = Rc::new("model");
        let copy = Rc::downgrade(&copies.get(&asset, || Ok(Rc::new("mesh"))).unwrap());
        copies.sweep();
        assert!(copy.upgrade().is_some());
        drop(asset);
        copies.sweep();
        assert!(copy.upgrade().is_none());
    }
}
