//! Which thing of the new top level's is which of the old one's.
//!
//! Two things are twins if the same names and keys lead to them. An edit can make two paths disagree, as when
//! `chosen = presets.a` becomes `chosen = presets.b`, so the surest paths are followed first.

use std::collections::{BTreeMap, VecDeque};
use std::mem::discriminant;

use super::{Carry, Heap, Item, Kind, Thing};
use crate::engine::script::align::{Alignment, fingerprint, is_changed_in_place};
use crate::engine::value::Text;

/// One of the two heaps.
struct Side<'a> {
    things: &'a [Thing],
    /// For each thing, a hash of what it holds.
    fingerprints: Vec<u64>,
    /// For each thing, how many entries hold it.
    holders: Vec<u32>,
}

struct Pairing<'a> {
    old: Side<'a>,
    new: Side<'a>,
    carry: Carry<'a>,
    twins: Vec<Option<usize>>,
    is_taken: Vec<bool>,
    /// Old things with their likely twins, the surest first.
    candidates: [VecDeque<(usize, usize)>; 4],
    /// Twins whose keys are things, and so can be followed only once those have had their chance to be paired.
    with_thing_keys: VecDeque<(usize, usize)>,
}

/// The new heap's twin of each old thing.
pub fn find_twins(old: &Heap, new: &Heap, carry: Carry) -> Vec<Option<usize>> {
    let mut pairing = Pairing {
        old: Side::new(&old.things, carry),
        new: Side::new(&new.things, &Some),
        carry,
        twins: vec![None; old.things.len()],
        is_taken: vec![false; new.things.len()],
        candidates: Default::default(),
        with_thing_keys: VecDeque::new(),
    };
    let old_variables = variables_by_label(old);
    let new_variables = variables_by_label(new);
    let namesakes = || old_variables.iter().filter_map(|(label, olds)| Some((olds, new_variables.get(label)?)));
    for (olds, news) in namesakes() {
        if let (&[old], &[new]) = (&olds[..], &news[..]) {
            pairing.pair(old, new);
        }
    }
    for (root, number) in &old.roots {
        if let Some(twin) = root.carried(carry).and_then(|root| new.roots.get(&root)) {
            pairing.pair(*number, *twin);
        }
    }
    pairing.follow_all();
    // Variables that share a name, and whose functions have moved, go by their order.
    for (olds, news) in namesakes() {
        let mut news = news.iter();
        for old in olds {
            if pairing.twins[*old].is_none()
                && let Some(new) = news.find(|new| !pairing.is_taken[**new])
            {
                pairing.pair(*old, *new);
                pairing.follow_all();
            }
        }
    }
    pairing.twins
}

/// Those of each file and name, oldest first.
pub fn variables_by_label(heap: &Heap) -> BTreeMap<&Text, Vec<usize>> {
    // A variable is as old as the first function that closes over it.
    let mut functions: Vec<&Thing> = heap.things.iter().filter(|it| matches!(it.kind, Kind::Function { .. })).collect();
    functions.sort_by_key(|function| function.creation_number);
    let mut is_listed = vec![false; heap.things.len()];
    let mut by_label = BTreeMap::<&Text, Vec<usize>>::new();
    for number in functions.into_iter().flat_map(Thing::items).filter_map(Item::thing) {
        if let Kind::Variable(label) = &heap.things[number].kind
            && !std::mem::replace(&mut is_listed[number], true)
        {
            by_label.entry(label).or_default().push(number);
        }
    }
    by_label
}

impl<'a> Side<'a> {
    fn new(things: &'a [Thing], carry: Carry) -> Side<'a> {
        let own = |thing: &Thing| match &thing.kind {
            Kind::Function { fingerprint, .. } => *fingerprint,
            Kind::Maths(value) => fingerprint(value.to_string()),
            other => fingerprint(discriminant(other)),
        };
        let mut side = Side { things, fingerprints: things.iter().map(own).collect(), holders: vec![0; things.len()] };
        // Each round takes in one more level of what a thing holds. The sum does not depend on the entries' order.
        for _ in 0..2 {
            let with_entries = |(thing, own): (&Thing, &u64)| {
                let entries = thing.entries.iter().map(|(key, value)| [key, value].map(|it| side.hash(it, carry)));
                entries.map(fingerprint).fold(*own, u64::wrapping_add)
            };
            side.fingerprints = things.iter().zip(&side.fingerprints).map(with_entries).collect();
        }
        for number in things.iter().flat_map(Thing::items).filter_map(Item::thing) {
            side.holders[number] += 1;
        }
        side
    }

    /// A hash of the nodes and the strings that a table holds. For any other item, that of the whole.
    fn hash_of_marks(&self, item: &Item, carry: Carry) -> u64 {
        let table = item.thing().map(|number| &self.things[number]).filter(|thing| matches!(thing.kind, Kind::Table));
        let values = table.into_iter().flat_map(|table| &table.entries).map(|(_, value)| value);
        let marks = values.filter(|value| matches!(value, Item::Object(_) | Item::String(_)));
        marks.map(|mark| self.hash(mark, carry)).reduce(u64::wrapping_add).unwrap_or_else(|| self.hash(item, carry))
    }

    fn hash(&self, item: &Item, carry: Carry) -> u64 {
        let hash = match item {
            Item::Thing(number) => self.fingerprints[*number],
            Item::Object(object) => fingerprint(carry(*object)),
            plain => fingerprint(plain),
        };
        // The hasher is nearly linear, so without this, sums of swapped values would often be equal.
        hash ^ (hash >> 29)
    }
}

impl Pairing<'_> {
    fn follow_all(&mut self) {
        loop {
            if let Some((old, new)) = self.candidates.iter_mut().find_map(VecDeque::pop_front) {
                self.pair(old, new);
            } else if let Some((old, new)) = self.with_thing_keys.pop_front() {
                self.follow_thing_keys(old, new);
            } else {
                return;
            }
        }
    }

    /// Makes two things twins, if both are free and of one kind, and proposes the things that they hold.
    fn pair(&mut self, old: usize, new: usize) {
        let old_thing = &self.old.things[old];
        let new_thing = &self.new.things[new];
        let is_alike = match (&old_thing.kind, &new_thing.kind) {
            (Kind::Maths(a), Kind::Maths(b)) => a == b,
            (a, b) => discriminant(a) == discriminant(b),
        };
        if !is_alike || self.twins[old].is_some() || self.is_taken[new] {
            return;
        }
        self.twins[old] = Some(new);
        self.is_taken[new] = true;

        let lists = old_thing.list().zip(new_thing.list());
        for (key, value) in old_thing.entries.iter().filter(|(_, value)| value.thing().is_some()) {
            match key {
                Item::Integer(1..) if lists.is_some() => {}
                Item::Object(object) => {
                    if let Some(object) = (self.carry)(*object) {
                        self.propose(value, new_thing.get(&Item::Object(object)));
                    }
                }
                Item::Thing(_) => {}
                plain => self.propose(value, new_thing.get(plain)),
            }
        }
        if let Some((old_list, new_list)) = lists.filter(|(list, _)| list.iter().any(|it| it.1.thing().is_some())) {
            let old_values: Vec<&Item> = old_list.iter().map(|(_, value)| value).collect();
            let new_values: Vec<&Item> = new_list.iter().map(|(_, value)| value).collect();
            for (old, new) in self.align(&old_values, &new_values).pairs() {
                self.propose(old_values[old], new_values[new]);
            }
        }
        if old_thing.entries.last().is_some_and(|(key, _)| key.thing().is_some()) {
            self.with_thing_keys.push_back((old, new));
        }
    }

    fn align(&self, old: &[&Item], new: &[&Item]) -> Alignment {
        let keys = |key: &dyn Fn(&Side, &Item, Carry) -> u64| {
            let old_keys: Vec<u64> = old.iter().map(|item| key(&self.old, item, self.carry)).collect();
            let new_keys: Vec<u64> = new.iter().map(|item| key(&self.new, item, &Some)).collect();
            (old_keys, new_keys)
        };
        let (old_keys, new_keys) = keys(&|side, item, carry| side.hash(item, carry));
        let (old_marks, new_marks) = keys(&|side, item, carry| side.hash_of_marks(item, carry));
        if is_changed_in_place(&old_keys, &new_keys)
            && (old_marks == new_marks || is_changed_in_place(&old_marks, &new_marks))
        {
            return Alignment::by_place(old.len());
        }
        let mut alignment = Alignment::new(old.len(), new.len());
        alignment.pair_equal(&old_keys, &new_keys);
        // An edit of a constructor changes every entry, but seldom their nodes and their names.
        alignment.pair_equal(&old_marks, &new_marks);
        alignment.pair_in_gaps();
        alignment
    }

    fn propose(&mut self, old: &Item, new: &Item) {
        let (Some(old), Some(new)) = (old.thing(), new.thing()) else { return };
        let has_other_paths = self.old.holders[old].min(self.new.holders[new]) > 1;
        let differs = self.old.fingerprints[old] != self.new.fingerprints[new];
        self.candidates[2 * usize::from(has_other_paths) + usize::from(differs)].push_back((old, new));
    }

    /// Pairs the keys of two tables that nothing else leads to, by their order, and proposes the values under all.
    fn follow_thing_keys(&mut self, old: usize, new: usize) {
        let old_table = &self.old.things[old];
        let new_table = &self.new.things[new];
        let old_keys = thing_keys(old_table, &self.old);
        let mut free_old = old_keys.clone();
        free_old.retain(|key| key.thing().is_some_and(|number| self.twins[number].is_none()));
        let mut free_new = thing_keys(new_table, &self.new);
        free_new.retain(|key| key.thing().is_some_and(|number| !self.is_taken[number]));
        for (old, new) in self.align(&free_old, &free_new).pairs() {
            if let (Item::Thing(old), Item::Thing(new)) = (free_old[old], free_new[new]) {
                self.pair(*old, *new);
            }
        }
        for key in old_keys {
            if let Some(twin) = key.thing().and_then(|number| self.twins[number]) {
                self.propose(old_table.get(key), new_table.get(&Item::Thing(twin)));
            }
        }
    }
}

/// The keys of a table that are things, oldest first. Maths values have no age, and go by their values.
fn thing_keys<'a>(table: &'a Thing, side: &Side) -> Vec<&'a Item> {
    let mut keys: Vec<&Item> = table.entries.iter().map(|(key, _)| key).filter(|key| key.thing().is_some()).collect();
    keys.sort_by_key(|key| key.thing().map(|number| (side.things[number].creation_number, side.fingerprints[number])));
    keys
}
