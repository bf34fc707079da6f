//! Keeps a list of a glTF file free of equal entries.

use std::collections::HashMap;

use gltf::json::Index;
use serde::Serialize;
use serde_json::json;

/// Entries are compared by their JSON, since `gltf::json`'s types have no equality of their own.
pub struct Unique<T> {
    by_json: HashMap<String, Index<T>>,
}

impl<T> Default for Unique<T> {
    fn default() -> Self {
        Unique { by_json: HashMap::new() }
    }
}

impl<T: Serialize> Unique<T> {
    /// Adds the entry to the list, unless this has added an equal one. Returns the place of whichever is there.
    pub fn add(&mut self, list: &mut Vec<T>, entry: T) -> Index<T> {
        *self.by_json.entry(json!(entry).to_string()).or_insert_with(|| Index::push(list, entry))
    }
}
