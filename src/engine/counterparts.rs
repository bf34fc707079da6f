//! Translates ids across a save. A thing's counterpart is the same thing in the world that the merge builds.

use std::collections::BTreeMap;

use crate::engine::value::{Object, Plain, Value};

/// From the running world's things, which include the old top level's, to those of the merge's result.
#[derive(Debug, Default)]
pub struct Counterparts {
    by_running: BTreeMap<Object, Object>,
}

/// One thing, by its id in the running world and by its id in the merge's result.
#[derive(Debug, Clone, Copy)]
pub struct Pair<T = Object> {
    pub running: T,
    pub result: T,
}

impl Counterparts {
    pub fn insert(&mut self, running: Object, result: Object) {
        self.by_running.insert(running, result);
    }

    /// In the order of the running world's ids.
    pub fn pairs(&self) -> impl Iterator<Item = Pair> {
        self.by_running.iter().map(|(&running, &result)| Pair { running, result })
    }

    pub fn object(&self, running: Object) -> Option<Object> {
        match running {
            Object::Morphs(model) => self.id(model).map(Object::Morphs),
            other => self.by_running.get(&other).copied(),
        }
    }

    /// A value with each object in it replaced by its counterpart. None if one of them has no counterpart.
    pub fn value(&self, running: &Value) -> Option<Value> {
        running.map_objects(&mut |object| self.object(object))
    }

    /// The same for a typed id, or for anything else that can be written as a value, such as a target.
    pub fn id<T: Plain>(&self, running: T) -> Option<T> {
        self.value(&running.value())?.to().ok()
    }
}
