//! Merges the properties of each object that has a counterpart.

use super::{Merge, RefusedWrite};
use crate::engine::counterparts::Pair;
use crate::engine::value::{NodeId, Object, Text, Value};
use crate::engine::world::{Role, World};

/// These say together where a node is, so running and new values of them cannot always be mixed.
const POSE: [&str; 4] = ["parent", "position", "rotation", "scale"];

impl Merge<'_> {
    /// The names of the properties that hold the state of an object of the result's.
    pub(super) fn stored_names(&self, result: Object) -> impl Iterator<Item = Text> + use<> {
        let all = self.result.properties(result).into_iter();
        all.filter(|property| matches!(property.role, Role::Stored | Role::Hidden)).map(|property| property.name)
    }

    /// Whether the two top levels left a property with different values.
    pub(super) fn is_edited(&self, old: Object, new: Object, name: &str) -> bool {
        let old_value = self.old.get(old, name).ok().and_then(|value| self.carry(&value));
        old_value != self.new.get(new, name).ok()
    }

    /// Gives the copies the state that their originals were made with, which is the one that `reset` goes back to.
    pub(super) fn give_copies_their_first_state(&mut self) {
        let copies: Vec<Pair> = self.counterparts.pairs().filter(|pair| self.is_copy(pair.result)).collect();
        if copies.is_empty() {
            return;
        }
        let mut as_made = self.running.clone();
        for pair in &copies {
            match pair.running {
                Object::Node(id) if as_made.is_alive(pair.running) => as_made.scene.reset(id),
                Object::Stage(id) => as_made.cameras.reset_stage(id, NodeId::default()),
                _ => {}
            }
        }
        for pair in &copies {
            self.copy_properties(&as_made, *pair, |_, _| true);
        }
        self.refused.clear();

        // Each of these two calls covers all from the given id on.
        self.result.scene.record_initial(self.new.scene.next_id());
        let copied_stages = copies.iter().filter_map(|pair| match pair.result {
            Object::Stage(id) => Some(id),
            _ => None,
        });
        if let Some(first) = copied_stages.min() {
            self.result.cameras.record_initial_stage(first);
        }
    }

    pub(super) fn merge_objects(&mut self) {
        let pairs: Vec<Pair> = self.counterparts.pairs().collect();
        for pair in pairs {
            self.merge_object(pair);
        }
        for RefusedWrite { object, name, value } in std::mem::take(&mut self.refused) {
            // A running value that the new script rules out, such as a layer that is gone, leaves the new one.
            self.result.store(object, &name, &value).ok();
        }
    }

    /// Gives an object the running values of the properties that were not edited. A copy gets them all.
    pub(super) fn merge_object(&mut self, pair: Pair) {
        let is_copy = self.is_copy(pair.result);
        let has_running_state =
            self.running.is_alive(pair.running) && (is_copy || self.is_from_top_level(pair.running));
        if self.is_untouched_node(pair.running) || !has_running_state {
            return;
        }
        let takes_new_pose = !is_copy && self.takes_new_pose(pair);
        self.copy_properties(self.running, pair, |merge, name| {
            is_copy || !(merge.is_edited(pair.running, pair.result, name) || (takes_new_pose && POSE.contains(&name)))
        });
        match (pair.running, pair.result) {
            (Object::Node(running), Object::Node(result)) => {
                self.result.scene.merge_node(result, &self.running.scene[running]);
            }
            (Object::Stage(running), Object::Stage(result)) => {
                if let Some(stage) = self.result.cameras.stage_mut(result)
                    && let Some(running) = self.running.cameras.stage(running)
                {
                    stage.merge(running);
                }
            }
            _ => {}
        }
    }

    /// A shortcut for a node that is as the old top level left it. A camera has state in its stages too.
    fn is_untouched_node(&self, running: Object) -> bool {
        let Object::Node(id) = running else { return false };
        self.running.scene.shares(&self.old.scene, id) && self.old.scene.camera(id).is_none()
    }

    /// Whether a node takes all of its [`POSE`] from the new top level.
    ///
    /// A pose means something only under its own parent. So once the save or the run has changed the parent, an edit of
    /// any part of the pose brings the whole of it, and so does the loss of the running parent.
    fn takes_new_pose(&self, pair: Pair) -> bool {
        if !matches!(pair.running, Object::Node(_)) {
            return false;
        }
        let is_edited = |name: &str| self.is_edited(pair.running, pair.result, name);
        let running_parent = self.running.get(pair.running, "parent").ok();
        let has_other_parent = is_edited("parent") || running_parent != self.old.get(pair.running, "parent").ok();
        let is_running_parent_gone = || running_parent.as_ref().and_then(|parent| self.carry(parent)).is_none();
        has_other_parent && (POSE.into_iter().any(is_edited) || is_running_parent_gone())
    }

    /// Writes those of an object's properties in `source` that are `wanted` to its counterpart.
    fn copy_properties(&mut self, source: &World, pair: Pair, wanted: impl Fn(&Merge, &str) -> bool) {
        let is_copy = self.is_copy(pair.result);
        for name in self.stored_names(pair.result) {
            let Some(raw) = source.get_raw(pair.running, &name) else { continue };
            if !wanted(self, &name) {
                continue;
            }
            let carried = self.carry(&raw).or_else(|| self.carry(&source.without_dead(raw)));
            let value = match carried {
                // A copy holds the running world's ids until each is written over, so none may be left out.
                carried if is_copy => carried.unwrap_or(Value::Nil),
                Some(value) if self.result.get_raw(pair.result, &name).as_ref() != Some(&value) => value,
                _ => continue,
            };
            if self.result.store(pair.result, &name, &value).is_err() {
                self.refused.push(RefusedWrite { object: pair.result, name, value });
            }
        }
    }
}
