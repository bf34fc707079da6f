//! The rule for a save, for variables and tables: which of a run's changes go on, and which an edit overrules.

use std::collections::BTreeMap;

use super::pairing::find_twins;
use super::{Carry, Heap, Item, Kind, Root, Thing};
use crate::engine::value::Value;

/// The passage of a running heap into a new Lua state.
pub struct Transfer<'a> {
    pub(super) old: &'a Heap,
    pub(super) running: &'a Heap,
    pub(super) new: &'a Heap,
    pub(super) carry: Carry<'a>,
    /// The new thing for each running one.
    pub(super) twins: Vec<Option<usize>>,
    /// For a table that the run has put in the place of an edited one, that old table.
    predecessors: BTreeMap<usize, usize>,
    /// For each old thing, whether it is such a predecessor.
    is_replaced: Vec<bool>,
}

/// A value to write, in the terms of the heap that it comes from.
pub(super) enum Source {
    Running(Item),
    New(Item),
}

impl<'a> Transfer<'a> {
    pub fn new(old: &'a Heap, running: &'a Heap, new: &'a Heap, carry: Carry<'a>) -> Transfer<'a> {
        let mut twins = find_twins(old, new, carry);
        twins.resize(running.things.len(), None);
        // A table that a handler first kept, and that the top level now keeps, is the same table.
        for (root, number) in running.roots.iter().filter(|(root, _)| matches!(root, Root::Kept(_))) {
            if !old.roots.contains_key(root) {
                twins[*number] = new.roots.get(root).copied();
            }
        }
        let is_replaced = vec![false; old.things.len()];
        let mut transfer = Transfer { old, running, new, carry, twins, predecessors: BTreeMap::new(), is_replaced };
        transfer.find_replacements();
        transfer
    }

    /// Whether every thing of the old top level's has a twin, as it must if the code is the same.
    pub fn has_all_twins(&self) -> bool {
        self.twins[..self.old.things.len()].iter().all(Option::is_some)
    }

    /// After `state = { lives = 3 }` in play, an edit of the top level's `state` must reach the table that replaced it.
    ///
    /// So that table becomes the twin of the new top level's, and its fields come under the rule one by one.
    fn find_replacements(&mut self) {
        let is_reached = self.running.reached_from(|_| true);
        let is_edited = self.find_dropped_and_edited(&is_reached);
        if !is_edited.contains(&true) {
            return;
        }
        let mut waiting: Vec<(usize, usize)> =
            (0..self.old.things.len()).filter(|number| is_reached[*number]).map(|number| (number, number)).collect();
        waiting.sort_by_key(|(number, _)| self.old.things[*number].creation_number);
        while let Some((old_holder, holder)) = waiting.pop() {
            for (key, value) in &self.old.things[old_holder].entries {
                let values = value.thing().zip(self.running.things[holder].get(key).thing());
                // An entry of a list is not replaced, but removed.
                let Some((old, later)) = values.filter(|_| !matches!(key, Item::Integer(1..))) else { continue };
                let is_later_table =
                    later >= self.old.things.len() && matches!(self.running.things[later].kind, Kind::Table);
                if is_edited[old] && !self.is_replaced[old] && is_later_table && self.twins[later].is_none() {
                    self.twins[later] = self.twins[old];
                    self.predecessors.insert(later, old);
                    self.is_replaced[old] = true;
                    waiting.push((old, later));
                }
            }
        }
    }

    /// For each old thing, whether it is a table that the run has let go of, and that the edit has changed.
    fn find_dropped_and_edited(&self, is_reached: &[bool]) -> Vec<bool> {
        let is_dropped_table =
            |number: &usize| !is_reached[*number] && matches!(self.old.things[*number].kind, Kind::Table);
        let mut holders = BTreeMap::<usize, Vec<usize>>::new();
        let mut waiting = Vec::new();
        for number in (0..self.old.things.len()).filter(is_dropped_table) {
            let table = &self.old.things[number];
            for held in table.items().filter_map(Item::thing) {
                holders.entry(held).or_default().push(number);
            }
            let Some(twin) = self.twins[number].map(|twin| &self.new.things[twin]) else { continue };
            if table.entries.len() != twin.entries.len()
                || table.entries.iter().any(|(key, _)| self.is_key_edited(table, twin, key))
            {
                waiting.push(number);
            }
        }
        // An edit within a table is an edit of each dropped table that holds it.
        let mut is_edited = vec![false; self.old.things.len()];
        while let Some(number) = waiting.pop() {
            if !std::mem::replace(&mut is_edited[number], true) {
                waiting.extend(holders.get(&number).into_iter().flatten());
            }
        }
        is_edited
    }

    /// An old or running item as the new heap has it. None if it has no twin there.
    pub(super) fn twin_of(&self, item: &Item) -> Option<Item> {
        match item {
            Item::Thing(number) => self.twins[*number].map(Item::Thing),
            Item::Object(object) => (self.carry)(*object).map(Item::Object),
            plain => Some(plain.clone()),
        }
    }

    /// Whether the new top level leaves another value than the old one did.
    pub(super) fn is_edited(&self, old: &Item, new: &Item) -> bool {
        if let (Some(old), Some(new)) = (old.thing(), new.thing())
            && let (Kind::Maths(old), Kind::Maths(new)) = (&self.old.things[old].kind, &self.new.things[new].kind)
        {
            return old != new;
        }
        self.twin_of(old).as_ref() != Some(new)
    }

    fn is_key_edited(&self, old: &Thing, new: &Thing, key: &Item) -> bool {
        match self.twin_of(key) {
            Some(new_key) => self.is_edited(old.get(key), new.get(&new_key)),
            // Either the edit has removed the entry, or the run has added it.
            None => *old.get(key) != Item::Nil,
        }
    }

    /// The keys, in running terms, and the values to write into the twin of a running thing.
    ///
    /// `is_lost` tells the items that the new state cannot have. Where one stood, the new top level's value stays.
    pub(super) fn writes(&self, number: usize, is_lost: &dyn Fn(&Item) -> bool) -> Vec<(Item, Source)> {
        let running = &self.running.things[number];
        let Some(twin) = self.twins[number].filter(|_| self.is_replaced.get(number) != Some(&true)) else {
            return Vec::new();
        };
        let new = &self.new.things[twin];
        let old_number = self.predecessors.get(&number).copied().unwrap_or(number);
        let Some(old) = self.old.things.get(old_number) else { return self.all_entries(running, is_lost) };
        if old.entries == running.entries || !matches!(old.kind, Kind::Table | Kind::Variable(_)) {
            return Vec::new();
        }
        let list = self.merged_list(old, running, new, is_lost);
        let written = running.entries.iter().filter(|(key, value)| old.get(key) != value);
        let removed =
            old.entries.iter().filter(|(key, _)| running.entries.binary_search_by(|it| it.0.cmp(key)).is_err());
        let mut writes = Vec::new();
        for (key, _) in written.chain(removed) {
            let value = running.get(key);
            let is_in_list = list.is_some() && matches!(key, Item::Integer(1..));
            if !(is_in_list || is_lost(key) || is_lost(value) || self.is_key_edited(old, new, key)) {
                writes.push((key.clone(), Source::Running(value.clone())));
            }
        }
        writes.extend((1..).map(Item::Integer).zip(list.unwrap_or_default()));
        writes
    }

    /// The entries of a thing that is made anew. A list closes up over those that are lost.
    pub(super) fn all_entries(&self, thing: &Thing, is_lost: &dyn Fn(&Item) -> bool) -> Vec<(Item, Source)> {
        let is_list = thing.list().is_some();
        let mut length = 0;
        let mut entries = Vec::new();
        for (key, value) in thing.entries.iter().filter(|(key, value)| !is_lost(key) && !is_lost(value)) {
            let key = match key {
                Item::Integer(1..) if is_list => {
                    length += 1;
                    Item::Integer(length)
                }
                other => other.clone(),
            };
            entries.push((key, Source::Running(value.clone())));
        }
        entries
    }

    /// Whether the edit has given another value to a field of the table at a running root.
    pub fn is_field_edited(&self, root: &Root, key: &Value) -> bool {
        let key = match key {
            Value::Text(name) => Item::String(name.as_bytes().into()),
            Value::Integer(place) => Item::Integer(*place),
            _ => return false,
        };
        let Some(&number) = self.running.roots.get(root) else { return false };
        let twins = self.old.things.get(number).zip(self.twins[number]);
        twins.is_some_and(|(old, twin)| self.is_key_edited(old, &self.new.things[twin], &key))
    }
}
