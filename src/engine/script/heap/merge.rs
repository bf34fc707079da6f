//! The rule for a save, for variables and tables: which of a run's changes are kept, and which an edit overrules.

use std::collections::BTreeMap;

use super::object::{Entry, HeapObject, HeapValue, ObjectKind};
use super::pairing::find_counterparts;
use super::{Heap, IdMap, Root};
use crate::engine::value::Value;

/// A three-way merge of heaps. It only decides what to write, and touches no Lua state.
pub struct HeapMerge<'a> {
    pub(super) old: &'a Heap,
    pub(super) running: &'a Heap,
    pub(super) new: &'a Heap,
    pub(super) id_map: IdMap<'a>,
    /// For each running object, the index of its counterpart in the new heap. The old objects come first.
    pub(super) counterparts: Vec<Option<usize>>,
    /// For a table that the run has put in the place of an edited one, the index of that old table.
    replaced_tables: BTreeMap<usize, usize>,
    /// For each old object, whether it is such an old table.
    is_replaced: Vec<bool>,
}

/// A merged value, with the heap that its references and handles belong to.
pub(super) enum Merged {
    Running(HeapValue),
    New(HeapValue),
}

/// An entry to write into the new Lua state.
pub(super) struct Write {
    /// As the running heap has it.
    pub key: HeapValue,
    pub value: Merged,
}

/// Tells the running values that the new state cannot have, such as the handle of a node that the edit has deleted.
pub(super) type IsLost<'a> = &'a dyn Fn(&HeapValue) -> bool;

impl<'a> HeapMerge<'a> {
    pub fn new(old: &'a Heap, running: &'a Heap, new: &'a Heap, id_map: IdMap<'a>) -> HeapMerge<'a> {
        let mut counterparts = find_counterparts(old, new, id_map);
        counterparts.resize(running.objects.len(), None);
        // A table that a handler first kept, and that the top level now keeps, is the same table.
        for (root, index) in &running.roots {
            if matches!(root, Root::Kept(_)) && !old.has_root(root) {
                counterparts[*index] = new.roots.get(root).copied();
            }
        }
        let is_replaced = vec![false; old.objects.len()];
        let mut merge =
            HeapMerge { old, running, new, id_map, counterparts, replaced_tables: BTreeMap::new(), is_replaced };
        merge.pair_replacement_tables();
        merge
    }

    /// Whether every object of the old top level's has a counterpart, as it must if the code is the same.
    pub fn has_paired_all(&self) -> bool {
        self.counterparts[..self.old.objects.len()].iter().all(Option::is_some)
    }

    /// After `state = { lives = 3 }` in play, an edit of the top level's `state` must reach the table that replaced it.
    ///
    /// So that table takes over the old table's counterpart, and its fields are merged one by one.
    fn pair_replacement_tables(&mut self) {
        let is_reachable = self.running.reachable_from(|_| true);
        let is_dropped_and_edited = self.find_dropped_and_edited(&is_reachable);
        if !is_dropped_and_edited.contains(&true) {
            return;
        }
        let old_count = self.old.objects.len();
        let mut still_held: Vec<usize> = (0..old_count).filter(|index| is_reachable[*index]).collect();
        still_held.sort_by_key(|index| self.old.objects[*index].creation_number);

        // Each pair is an old object, and the running object that stands in its place.
        let mut to_compare: Vec<(usize, usize)> = still_held.into_iter().map(|index| (index, index)).collect();
        while let Some((old_holder, running_holder)) = to_compare.pop() {
            for Entry { key, value } in &self.old.objects[old_holder].entries {
                // An entry of a list is not replaced, but removed.
                if key.is_list_index() {
                    continue;
                }
                let Some(old) = value.as_reference() else { continue };
                let Some(replacement) = self.running.objects[running_holder].get(key).as_reference() else { continue };
                let is_table_from_play = replacement >= old_count && self.running.objects[replacement].is_table();
                let are_both_free = !self.is_replaced[old] && self.counterparts[replacement].is_none();
                if is_dropped_and_edited[old] && is_table_from_play && are_both_free {
                    self.counterparts[replacement] = self.counterparts[old];
                    self.replaced_tables.insert(replacement, old);
                    self.is_replaced[old] = true;
                    to_compare.push((old, replacement));
                }
            }
        }
    }

    /// For each old object, whether it is a table that the run no longer holds, and that the edit has changed.
    fn find_dropped_and_edited(&self, is_reachable: &[bool]) -> Vec<bool> {
        let mut dropped_holders = BTreeMap::<usize, Vec<usize>>::new();
        let mut to_mark = Vec::new();
        for (index, object) in self.old.objects.iter().enumerate() {
            if is_reachable[index] || !object.is_table() {
                continue;
            }
            for held in object.references() {
                dropped_holders.entry(held).or_default().push(index);
            }
            if let Some(counterpart) = self.counterparts[index]
                && self.is_table_edited(object, &self.new.objects[counterpart])
            {
                to_mark.push(index);
            }
        }
        // An edit within a table is an edit of each dropped table that holds it.
        let mut is_edited = vec![false; self.old.objects.len()];
        while let Some(index) = to_mark.pop() {
            if !is_edited[index] {
                is_edited[index] = true;
                to_mark.extend(dropped_holders.get(&index).into_iter().flatten());
            }
        }
        is_edited
    }

    /// An old or a running value as the new heap has it. None if it has no counterpart there.
    pub(super) fn counterpart_of(&self, value: &HeapValue) -> Option<HeapValue> {
        match value {
            HeapValue::Reference(index) => self.counterparts[*index].map(HeapValue::Reference),
            HeapValue::Handle(object) => (self.id_map)(*object).map(HeapValue::Handle),
            plain => Some(plain.clone()),
        }
    }

    /// Whether the new top level leaves another value than the old one did.
    pub(super) fn is_value_edited(&self, old: &HeapValue, new: &HeapValue) -> bool {
        if let (HeapValue::Reference(old), HeapValue::Reference(new)) = (old, new)
            && let ObjectKind::Maths(old) = &self.old.objects[*old].kind
            && let ObjectKind::Maths(new) = &self.new.objects[*new].kind
        {
            return old != new;
        }
        self.counterpart_of(old).as_ref() != Some(new)
    }

    fn is_entry_edited(&self, old: &HeapObject, new: &HeapObject, key: &HeapValue) -> bool {
        match self.counterpart_of(key) {
            Some(new_key) => self.is_value_edited(old.get(key), new.get(&new_key)),
            // Either the edit has removed the entry, or the run has added it.
            None => *old.get(key) != HeapValue::Nil,
        }
    }

    fn is_table_edited(&self, old: &HeapObject, new: &HeapObject) -> bool {
        old.entries.len() != new.entries.len()
            || old.entries.iter().any(|entry| self.is_entry_edited(old, new, &entry.key))
    }

    /// Whether the edit has given another value to a field of the table at a running root.
    pub fn is_field_edited(&self, root: &Root, key: &Value) -> bool {
        let key = match key {
            Value::Text(name) => HeapValue::of_name(name),
            Value::Integer(integer) => HeapValue::Integer(*integer),
            _ => return false,
        };
        let Some(&index) = self.running.roots.get(root) else { return false };
        match (self.old.objects.get(index), self.counterparts[index]) {
            (Some(old), Some(counterpart)) => self.is_entry_edited(old, &self.new.objects[counterpart], &key),
            _ => false,
        }
    }

    /// What to write into the new state for the running table or variable at `index`.
    ///
    /// Where a running value is lost, the new top level's value stays.
    pub(super) fn writes(&self, index: usize, is_lost: IsLost) -> Vec<Write> {
        let running = &self.running.objects[index];
        let Some(counterpart) = self.counterparts[index] else { return write_all_entries(running, is_lost) };
        // The table that replaced this one writes to their counterpart.
        if self.is_replaced.get(index) == Some(&true) {
            return Vec::new();
        }
        let old_index = self.replaced_tables.get(&index).copied().unwrap_or(index);
        let Some(old) = self.old.objects.get(old_index) else { return write_all_entries(running, is_lost) };
        if old.entries == running.entries || !old.is_mutable() {
            return Vec::new();
        }
        self.write_changes(old, running, &self.new.objects[counterpart], is_lost)
    }

    /// Each entry that the run has changed, added or removed, unless the edit has changed that entry too.
    fn write_changes(&self, old: &HeapObject, running: &HeapObject, new: &HeapObject, is_lost: IsLost) -> Vec<Write> {
        let list = self.merge_lists(old, running, new, is_lost);
        let changed = running.entries.iter().filter(|entry| *old.get(&entry.key) != entry.value);
        let removed = old.entries.iter().filter(|entry| !running.has_key(&entry.key));
        let mut writes = Vec::new();
        for Entry { key, .. } in changed.chain(removed) {
            let value = running.get(key);
            let is_in_merged_list = list.is_some() && key.is_list_index();
            if is_in_merged_list || is_lost(key) || is_lost(value) || self.is_entry_edited(old, new, key) {
                continue;
            }
            writes.push(Write { key: key.clone(), value: Merged::Running(value.clone()) });
        }
        for (list_index, value) in (1..).zip(list.unwrap_or_default()) {
            writes.push(Write { key: HeapValue::Integer(list_index), value });
        }
        writes
    }
}

/// The entries of an object that the old top level did not have. A list closes up over the values that are lost.
fn write_all_entries(object: &HeapObject, is_lost: IsLost) -> Vec<Write> {
    let is_list = object.list().is_some();
    let mut list_length = 0;
    let mut writes = Vec::new();
    for Entry { key, value } in &object.entries {
        if is_lost(key) || is_lost(value) {
            continue;
        }
        let mut key = key.clone();
        if is_list && key.is_list_index() {
            list_length += 1;
            key = HeapValue::Integer(list_length);
        }
        writes.push(Write { key, value: Merged::Running(value.clone()) });
    }
    writes
}
