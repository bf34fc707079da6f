//! A list that both the run and the edit have changed: each one's additions, removals and changes take effect.

use super::merge::{Source, Transfer};
use super::{Item, Kind, Thing};
use crate::engine::script::align::{Alignment, fingerprint};

impl Transfer<'_> {
    /// The values to write under 1, 2, 3 and so on. None if going key by key gives the right ones.
    pub(super) fn merged_list(
        &self,
        old: &Thing,
        running: &Thing,
        new: &Thing,
        is_lost: &dyn Fn(&Item) -> bool,
    ) -> Option<Vec<Source>> {
        let values = |thing: &Thing| Some(thing.list()?.iter().map(|(_, value)| value.clone()).collect::<Vec<_>>());
        let [old, running, new] = [values(old)?, values(running)?, values(new)?];
        let is_edited = old.len() != new.len() || old.iter().zip(&new).any(|(old, new)| self.is_edited(old, new));
        if old == running || !(is_edited || running.iter().any(is_lost)) {
            return None;
        }

        // Tables, functions and nodes are known wherever they move to. Plain values are known best by their places.
        let has_identity = |item: &Item| match item {
            Item::Thing(number) => !matches!(self.old.things[*number].kind, Kind::Maths(_)),
            other => matches!(other, Item::Object(_)),
        };
        let is_plain = !old.iter().any(has_identity);
        let align = |old_keys: Vec<u64>, others: &[Item]| {
            if is_plain && old.len() == others.len() {
                return Alignment::by_place(old.len());
            }
            Alignment::of(&old_keys, &others.iter().map(|item| fingerprint(Some(item))).collect::<Vec<_>>())
        };
        let to_running = align(old.iter().map(|item| fingerprint(Some(item))).collect(), &running);
        let to_new = align(old.iter().map(|item| fingerprint(self.twin_of(item).as_ref())).collect(), &new);

        // The running list, with the edit's changes and removals.
        let mut entries: Vec<Option<Source>> =
            running.iter().map(|item| (!is_lost(item)).then(|| Source::Running(item.clone()))).collect();
        let mut new_entries = vec![NewEntry::Added; new.len()];
        for (old_place, item) in old.iter().enumerate() {
            let running_place = to_running.twin(old_place);
            let new_place = to_new.twin(old_place);
            let edited_to = new_place.map(|place| &new[place]).filter(|new| self.is_edited(item, new));
            // What the run has put in an entry's place is the run's own, whatever the edit does to that entry.
            let is_replaced = running_place.is_some_and(|place| has_identity(item) && running[place] != *item);
            match (running_place, new_place, edited_to) {
                (Some(running), Some(new), None) => new_entries[new] = NewEntry::At(running),
                (Some(running), Some(new), Some(value)) if !is_replaced => {
                    entries[running] = Some(Source::New(value.clone()));
                    new_entries[new] = NewEntry::At(running);
                }
                (Some(running), None, _) if !is_replaced => entries[running] = None,
                (None, Some(new), None) => new_entries[new] = NewEntry::Removed,
                _ => {}
            }
        }

        // If the edit has reordered entries, they take each other's places in the running list.
        if !to_new.pairs().map(|(_, new)| new).is_sorted() {
            let mut listed: Vec<&mut usize> = new_entries.iter_mut().filter_map(NewEntry::place).collect();
            let mut places: Vec<usize> = listed.iter().map(|place| **place).collect();
            let moved: Vec<Option<Source>> = places.iter().map(|place| entries[*place].take()).collect();
            places.sort_unstable();
            for ((listed, place), entry) in listed.iter_mut().zip(places).zip(moved) {
                **listed = place;
                entries[place] = entry;
            }
        }

        // Each entry that the edit has added follows the one that it follows in the file.
        let mut added: Vec<Vec<Source>> = (0..=running.len()).map(|_| Vec::new()).collect();
        let mut before = 0;
        for (item, entry) in new.iter().zip(new_entries) {
            match entry {
                NewEntry::At(place) => before = place + 1,
                NewEntry::Added => added[before].push(Source::New(item.clone())),
                NewEntry::Removed => {}
            }
        }
        entries.push(None);
        let mut merged: Vec<Source> =
            added.into_iter().zip(entries).flat_map(|(added, entry)| added.into_iter().chain(entry)).collect();
        while merged.len() < new.len() {
            merged.push(Source::New(Item::Nil));
        }
        Some(merged)
    }
}

/// What has become of an entry of the new top level's list.
#[derive(Clone, Copy)]
enum NewEntry {
    /// The running list has it in this place.
    At(usize),
    /// The run has removed it.
    Removed,
    /// The edit has added it, or has changed one that the run had removed.
    Added,
}

impl NewEntry {
    fn place(&mut self) -> Option<&mut usize> {
        if let NewEntry::At(place) = self { Some(place) } else { None }
    }
}
