//! Destroys again the nodes that the running script had destroyed, and that the new top level has made anew.

use std::collections::{BTreeMap, BTreeSet};

use super::Merge;
use crate::engine::value::{NodeId, Object, Text};

impl Merge<'_> {
    /// A destroyed node comes back only if it alone has been edited, and it is not among the `forgotten`, which the
    /// script has let go of.
    pub(super) fn destroy_the_destroyed(&mut self, forgotten: &BTreeSet<Object>) {
        let mut shared_edits = BTreeMap::new();
        let mut stay_destroyed = Vec::new();
        for (old, _) in self.old.scene.iter() {
            if self.running.scene.get(old).is_none()
                && let Some(new) = self.id(old)
                && (forgotten.contains(&Object::Node(old)) || !self.is_edited_alone(old, new, &mut shared_edits))
            {
                stay_destroyed.push(new);
            }
        }
        for id in stay_destroyed {
            self.result.destroy(id);
        }
        self.destroy_placeholders();
    }

    /// Whether a node has an edited property that no other node has edited.
    ///
    /// An edit that several nodes share is one of the function that makes them, and must not bring back every foe that
    /// has died. `shared_edits` caches, for each property, whether its edit is shared.
    fn is_edited_alone(&self, old: NodeId, new: NodeId, shared_edits: &mut BTreeMap<Text, bool>) -> bool {
        for name in self.stored_names(Object::Node(new)) {
            // An unnamed node's name changes whenever another is added above it.
            if &*name == "name" || !self.is_node_edited(old, &name) {
                continue;
            }
            let is_shared = *shared_edits.entry(name.clone()).or_insert_with(|| self.is_edit_shared(&name));
            if !is_shared {
                return true;
            }
        }
        false
    }

    /// Whether a property is edited on two nodes or more.
    fn is_edit_shared(&self, name: &str) -> bool {
        self.old.scene.iter().filter(|(id, _)| self.is_node_edited(*id, name)).nth(1).is_some()
    }

    fn is_node_edited(&self, old: NodeId, name: &str) -> bool {
        let old = Object::Node(old);
        self.old.has_property(old, name) && self.object(old).is_some_and(|new| self.is_edited(old, new, name))
    }

    /// Destroys the empty nodes that were made only to give destroyed ones a counterpart.
    fn destroy_placeholders(&mut self) {
        let mut placeholders = Vec::new();
        for pair in self.counterparts.pairs() {
            if let Object::Node(id) = pair.result
                && self.is_copy(pair.result)
                && !self.running.is_alive(pair.running)
            {
                placeholders.push(id);
            }
        }
        for id in placeholders {
            self.result.destroy(id);
        }
    }
}
