//! Finds the counterpart of each of the old top level's objects among the new top level's.
//!
//! Two objects are counterparts if the same names and keys lead to them. An edit can make two paths disagree, as when
//! `chosen = presets.a` becomes `chosen = presets.b`, so the surest paths are followed first.

use std::collections::{BTreeMap, VecDeque};
use std::mem::discriminant;

use super::object::{Entry, HeapObject, HeapValue, ObjectKind};
use super::{Heap, IdMap};
use crate::engine::script::align::{Alignment, fingerprint, is_changed_in_place};
use crate::engine::value::Text;

/// How many levels of an object's contents its fingerprint covers.
const FINGERPRINT_DEPTH: usize = 2;

/// One of the two heaps, with what is needed to compare its objects with the other's.
struct Side<'a> {
    objects: &'a [HeapObject],
    /// Turns its handles into the new world's.
    id_map: IdMap<'a>,
    /// For each object, a hash of its contents.
    fingerprints: Vec<u64>,
    /// For each object, how many keys and values refer to it.
    reference_counts: Vec<u32>,
}

/// The index of an old object, and that of a new one.
#[derive(Clone, Copy)]
struct Pair {
    old: usize,
    new: usize,
}

struct Pairing<'a> {
    old: Side<'a>,
    new: Side<'a>,
    /// For each old object.
    counterparts: Vec<Option<usize>>,
    /// For each new object.
    is_taken: Vec<bool>,
    /// Likely pairs, in one queue for each degree of doubt. See [`Pairing::propose`].
    candidates: [VecDeque<Pair>; 4],
    /// Paired tables whose keys are objects. They wait until those keys have had their chance to be paired.
    with_object_keys: VecDeque<Pair>,
}

/// For each old object, the index of its counterpart in the new heap.
pub fn find_counterparts(old: &Heap, new: &Heap, id_map: IdMap) -> Vec<Option<usize>> {
    let mut pairing = Pairing {
        old: Side::new(&old.objects, id_map),
        new: Side::new(&new.objects, &Some),
        counterparts: vec![None; old.objects.len()],
        is_taken: vec![false; new.objects.len()],
        candidates: Default::default(),
        with_object_keys: VecDeque::new(),
    };
    let old_variables = variables_by_label(old);
    let new_variables = variables_by_label(new);

    // A variable whose name is unique in its file is the surest start, and the roots are the next.
    for (label, olds) in &old_variables {
        if let [old] = olds[..]
            && let Some(&[new]) = new_variables.get(label).map(Vec::as_slice)
        {
            pairing.pair(Pair { old, new });
        }
    }
    for (root, index) in &old.roots {
        if let Some(counterpart) = root.mapped(id_map).and_then(|root| new.roots.get(&root)) {
            pairing.pair(Pair { old: *index, new: *counterpart });
        }
    }
    pairing.follow_candidates();

    // What is left are variables that share a name, and whose functions have moved.
    for (label, olds) in &old_variables {
        if let Some(news) = new_variables.get(label) {
            pairing.pair_in_order(olds, news);
        }
    }
    pairing.counterparts
}

/// The indices of the variables of each file and name, oldest first.
pub fn variables_by_label(heap: &Heap) -> BTreeMap<&Text, Vec<usize>> {
    // A variable is as old as the first function that closes over it.
    let is_function = |object: &&HeapObject| matches!(object.kind, ObjectKind::Function { .. });
    let mut functions: Vec<&HeapObject> = heap.objects.iter().filter(is_function).collect();
    functions.sort_by_key(|function| function.creation_number);

    let mut is_listed = vec![false; heap.objects.len()];
    let mut by_label = BTreeMap::<&Text, Vec<usize>>::new();
    for index in functions.into_iter().flat_map(HeapObject::references) {
        if let ObjectKind::Variable(label) = &heap.objects[index].kind
            && !is_listed[index]
        {
            is_listed[index] = true;
            by_label.entry(label).or_default().push(index);
        }
    }
    by_label
}

/// A hash of an object that leaves out its entries.
fn shallow_fingerprint(object: &HeapObject) -> u64 {
    match &object.kind {
        ObjectKind::Function { fingerprint, .. } => *fingerprint,
        ObjectKind::Maths(value) => fingerprint(value.to_string()),
        other => fingerprint(discriminant(other)),
    }
}

impl<'a> Side<'a> {
    fn new(objects: &'a [HeapObject], id_map: IdMap<'a>) -> Side<'a> {
        let mut reference_counts = vec![0; objects.len()];
        for index in objects.iter().flat_map(HeapObject::references) {
            reference_counts[index] += 1;
        }
        let fingerprints = objects.iter().map(shallow_fingerprint).collect();
        let mut side = Side { objects, id_map, fingerprints, reference_counts };
        for _ in 0..FINGERPRINT_DEPTH {
            side.fingerprints = (0..objects.len()).map(|index| side.deeper_fingerprint(index)).collect();
        }
        side
    }

    /// An object's fingerprint with one more level of its contents. It is a sum, so the entries' order does not count.
    fn deeper_fingerprint(&self, index: usize) -> u64 {
        let mut sum = self.fingerprints[index];
        for Entry { key, value } in &self.objects[index].entries {
            sum = sum.wrapping_add(fingerprint([self.hash(key), self.hash(value)]));
        }
        sum
    }

    fn hash(&self, value: &HeapValue) -> u64 {
        let hash = match value {
            HeapValue::Reference(index) => self.fingerprints[*index],
            HeapValue::Handle(object) => fingerprint((self.id_map)(*object)),
            plain => fingerprint(plain),
        };
        // The hasher is nearly linear, so without this, sums of swapped values would often be equal.
        hash ^ (hash >> 29)
    }

    /// A hash of only the handles and the strings among a table's values. If there are none, the hash of the whole.
    fn hash_of_names(&self, value: &HeapValue) -> u64 {
        let entries: &[Entry] = match value {
            HeapValue::Reference(index) if self.objects[*index].is_table() => &self.objects[*index].entries,
            _ => &[],
        };
        let names = entries.iter().filter(|entry| matches!(entry.value, HeapValue::Handle(_) | HeapValue::String(_)));
        let sum = names.map(|entry| self.hash(&entry.value)).reduce(u64::wrapping_add);
        sum.unwrap_or_else(|| self.hash(value))
    }

    /// The keys of a table that are objects, oldest first. Maths values have no age, and are sorted by their hashes.
    fn object_keys(&self, table: &HeapObject) -> Vec<usize> {
        let mut keys: Vec<usize> = table.entries.iter().filter_map(|entry| entry.key.as_reference()).collect();
        keys.sort_by_key(|index| (self.objects[*index].creation_number, self.fingerprints[*index]));
        keys
    }
}

impl Pairing<'_> {
    fn follow_candidates(&mut self) {
        loop {
            if let Some(surest) = self.candidates.iter_mut().find_map(VecDeque::pop_front) {
                self.pair(surest);
            } else if let Some(tables) = self.with_object_keys.pop_front() {
                self.follow_object_keys(tables);
            } else {
                return;
            }
        }
    }

    /// Pairs the first free object of each list, then the next, and so on.
    fn pair_in_order(&mut self, olds: &[usize], news: &[usize]) {
        let mut news = news.iter().copied();
        for &old in olds {
            if self.counterparts[old].is_none()
                && let Some(new) = news.find(|new| !self.is_taken[*new])
            {
                self.pair(Pair { old, new });
                self.follow_candidates();
            }
        }
    }

    /// Makes two objects counterparts, if both are free and of one kind, and proposes the objects that they hold.
    fn pair(&mut self, Pair { old, new }: Pair) {
        let old_object = &self.old.objects[old];
        let new_object = &self.new.objects[new];
        let are_alike = match (&old_object.kind, &new_object.kind) {
            (ObjectKind::Maths(a), ObjectKind::Maths(b)) => a == b,
            (a, b) => discriminant(a) == discriminant(b),
        };
        if !are_alike || self.counterparts[old].is_some() || self.is_taken[new] {
            return;
        }
        self.counterparts[old] = Some(new);
        self.is_taken[new] = true;

        let lists = old_object.list().zip(new_object.list());
        for Entry { key, value } in &old_object.entries {
            let is_in_list = lists.is_some() && key.is_list_index();
            if value.is_reference() && !is_in_list {
                self.propose_field(key, value, new_object);
            }
        }
        if let Some((old_list, new_list)) = lists {
            self.propose_list(old_list, new_list);
        }
        if old_object.entries.last().is_some_and(|entry| entry.key.is_reference()) {
            self.with_object_keys.push_back(Pair { old, new });
        }
    }

    /// Proposes an old value, and the value that a new object has under the same key.
    fn propose_field(&mut self, key: &HeapValue, old_value: &HeapValue, new_object: &HeapObject) {
        match key {
            // These are left for `follow_object_keys`.
            HeapValue::Reference(_) => {}
            HeapValue::Handle(object) => {
                if let Some(object) = (self.old.id_map)(*object) {
                    self.propose(old_value, new_object.get(&HeapValue::Handle(object)));
                }
            }
            plain => self.propose(old_value, new_object.get(plain)),
        }
    }

    fn propose_list(&mut self, old_list: &[Entry], new_list: &[Entry]) {
        if !old_list.iter().any(|entry| entry.value.is_reference()) {
            return;
        }
        let old_values: Vec<HeapValue> = old_list.iter().map(|entry| entry.value.clone()).collect();
        let new_values: Vec<HeapValue> = new_list.iter().map(|entry| entry.value.clone()).collect();
        for (old, new) in self.align(&old_values, &new_values).pairs() {
            self.propose(&old_values[old], &new_values[new]);
        }
    }

    /// Queues two values as a candidate, if both are objects.
    ///
    /// A pair that no other path leads to is surest. Among those that are equally sure, equal contents come first.
    fn propose(&mut self, old: &HeapValue, new: &HeapValue) {
        let (&HeapValue::Reference(old), &HeapValue::Reference(new)) = (old, new) else { return };
        let has_other_paths = self.old.reference_counts[old] > 1 && self.new.reference_counts[new] > 1;
        let contents_differ = self.old.fingerprints[old] != self.new.fingerprints[new];
        let doubt = 2 * usize::from(has_other_paths) + usize::from(contents_differ);
        self.candidates[doubt].push_back(Pair { old, new });
    }

    fn align(&self, old: &[HeapValue], new: &[HeapValue]) -> Alignment {
        let old_hashes: Vec<u64> = old.iter().map(|value| self.old.hash(value)).collect();
        let new_hashes: Vec<u64> = new.iter().map(|value| self.new.hash(value)).collect();
        let old_names: Vec<u64> = old.iter().map(|value| self.old.hash_of_names(value)).collect();
        let new_names: Vec<u64> = new.iter().map(|value| self.new.hash_of_names(value)).collect();
        if is_changed_in_place(&old_hashes, &new_hashes)
            && (old_names == new_names || is_changed_in_place(&old_names, &new_names))
        {
            return Alignment::by_position(old.len());
        }
        let mut alignment = Alignment::new(old.len(), new.len());
        alignment.pair_equal(&old_hashes, &new_hashes);
        // An edit of a constructor changes every entry, but seldom the entries' nodes and names.
        alignment.pair_equal(&old_names, &new_names);
        alignment.pair_in_gaps();
        alignment
    }

    /// Pairs those keys of two tables that no other path has paired, and proposes the values under all paired keys.
    fn follow_object_keys(&mut self, tables: Pair) {
        let old_table = &self.old.objects[tables.old];
        let new_table = &self.new.objects[tables.new];
        let old_keys = self.old.object_keys(old_table);
        let new_keys = self.new.object_keys(new_table);

        let free_old: Vec<usize> = old_keys.iter().copied().filter(|key| self.counterparts[*key].is_none()).collect();
        let free_new: Vec<usize> = new_keys.into_iter().filter(|key| !self.is_taken[*key]).collect();
        let as_values = |keys: &[usize]| Vec::from_iter(keys.iter().copied().map(HeapValue::Reference));
        for (old, new) in self.align(&as_values(&free_old), &as_values(&free_new)).pairs() {
            self.pair(Pair { old: free_old[old], new: free_new[new] });
        }

        for old_key in old_keys {
            if let Some(new_key) = self.counterparts[old_key] {
                let old_value = old_table.get(&HeapValue::Reference(old_key));
                let new_value = new_table.get(&HeapValue::Reference(new_key));
                self.propose(old_value, new_value);
            }
        }
    }
}
