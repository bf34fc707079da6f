//! Merges a list that both the run and the edit have changed, so that the additions, removals and changes of each count.

use super::merge::{HeapMerge, IsLost, Merged};
use super::object::{HeapObject, HeapValue, ObjectKind};
use crate::engine::script::align::{Alignment, fingerprint};

/// A merged list that is being built.
struct ListMerge {
    /// One for each position in the running list. None for an entry that is left out.
    entries: Vec<Option<Merged>>,
    /// One for each position in the new top level's list.
    new_entries: Vec<NewEntry>,
}

/// What has become of an entry of the new top level's list.
#[derive(Clone, Copy)]
enum NewEntry {
    /// The running list has it at this position.
    At(usize),
    /// The run has removed it.
    Removed,
    /// The edit has added it, or has changed an entry that the run had removed.
    Added,
}

impl HeapMerge<'_> {
    /// The values to write under 1, 2, 3 and so on. None if a merge key by key gives the right ones.
    pub(super) fn merge_lists(
        &self,
        old: &HeapObject,
        running: &HeapObject,
        new: &HeapObject,
        is_lost: IsLost,
    ) -> Option<Vec<Merged>> {
        let old = list_values(old)?;
        let running = list_values(running)?;
        let new = list_values(new)?;
        let is_edited = old.len() != new.len() || old.iter().zip(&new).any(|(old, new)| self.is_value_edited(old, new));
        if old == running || !(is_edited || running.iter().any(is_lost)) {
            return None;
        }

        let to_running = self.align_old_list(&old, &running, |value| Some(value.clone()));
        let to_new = self.align_old_list(&old, &new, |value| self.counterpart_of(value));

        // Begin with the running list, and apply the edit's changes and removals.
        let entry_of = |value: &HeapValue| if is_lost(value) { None } else { Some(Merged::Running(value.clone())) };
        let mut list = ListMerge {
            entries: running.iter().map(entry_of).collect(),
            new_entries: vec![NewEntry::Added; new.len()],
        };
        for (old_position, value) in old.iter().enumerate() {
            let in_running = to_running.counterpart(old_position);
            let in_new = to_new.counterpart(old_position);
            let is_edited = in_new.is_some_and(|position| self.is_value_edited(value, &new[position]));
            // What the run has put in an entry's place is the run's own, whatever the edit does to that entry.
            let is_replaced =
                in_running.is_some_and(|position| self.has_identity(value) && running[position] != *value);
            match (in_running, in_new) {
                (Some(in_running), Some(in_new)) if !is_edited => list.new_entries[in_new] = NewEntry::At(in_running),
                (Some(in_running), Some(in_new)) if !is_replaced => {
                    list.entries[in_running] = Some(Merged::New(new[in_new].clone()));
                    list.new_entries[in_new] = NewEntry::At(in_running);
                }
                (Some(in_running), None) if !is_replaced => list.entries[in_running] = None,
                (None, Some(in_new)) if !is_edited => list.new_entries[in_new] = NewEntry::Removed,
                _ => {}
            }
        }

        let is_reordered = !to_new.pairs().map(|(_, new_position)| new_position).is_sorted();
        if is_reordered {
            list.follow_new_order();
        }
        Some(list.with_added_entries(&new))
    }

    /// Whether an old value can be recognised wherever it moves to, as a table, a function or a node can.
    fn has_identity(&self, value: &HeapValue) -> bool {
        match value {
            HeapValue::Reference(index) => !matches!(self.old.objects[*index].kind, ObjectKind::Maths(_)),
            HeapValue::Handle(_) => true,
            _ => false,
        }
    }

    /// `translate` gives an old value as the other list's heap has it.
    fn align_old_list(
        &self,
        old: &[HeapValue],
        other: &[HeapValue],
        translate: impl Fn(&HeapValue) -> Option<HeapValue>,
    ) -> Alignment {
        // Numbers and strings are recognised best by their positions.
        if old.len() == other.len() && !old.iter().any(|value| self.has_identity(value)) {
            return Alignment::by_position(old.len());
        }
        let old_keys: Vec<u64> = old.iter().map(|value| fingerprint(translate(value).as_ref())).collect();
        let other_keys: Vec<u64> = other.iter().map(|value| fingerprint(Some(value))).collect();
        Alignment::of(&old_keys, &other_keys)
    }
}

fn list_values(object: &HeapObject) -> Option<Vec<HeapValue>> {
    Some(object.list()?.iter().map(|entry| entry.value.clone()).collect())
}

impl ListMerge {
    /// Has the entries that are in both lists take each other's positions, so that they come in the new list's order.
    fn follow_new_order(&mut self) {
        let mut positions = Vec::new();
        let mut moved = Vec::new();
        for (new_position, new_entry) in self.new_entries.iter().enumerate() {
            if let NewEntry::At(position) = *new_entry {
                positions.push(position);
                moved.push((new_position, self.entries[position].take()));
            }
        }
        positions.sort_unstable();
        for (position, (new_position, entry)) in positions.into_iter().zip(moved) {
            self.new_entries[new_position] = NewEntry::At(position);
            self.entries[position] = entry;
        }
    }

    /// The whole list. Each entry that the edit has added follows the entry that it follows in the file.
    fn with_added_entries(mut self, new: &[HeapValue]) -> Vec<Merged> {
        // One more position, for the entries that are added at the end.
        self.entries.push(None);
        let mut added_before: Vec<Vec<Merged>> = self.entries.iter().map(|_| Vec::new()).collect();
        let mut next_position = 0;
        for (value, new_entry) in new.iter().zip(self.new_entries) {
            match new_entry {
                NewEntry::At(position) => next_position = position + 1,
                NewEntry::Added => added_before[next_position].push(Merged::New(value.clone())),
                NewEntry::Removed => {}
            }
        }
        let mut merged = Vec::new();
        for (added, entry) in added_before.into_iter().zip(self.entries) {
            merged.extend(added);
            merged.extend(entry);
        }
        // The result is written over the new top level's list, which may be longer.
        while merged.len() < new.len() {
            merged.push(Merged::New(HeapValue::Nil));
        }
        merged
    }
}
