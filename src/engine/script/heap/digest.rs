//! Hashes a part of a heap, to tell whether a run has changed that part, and whether another run has the same.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::object::{Entry, HeapObject, HeapValue, ObjectKind};
use super::{Heap, Root};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct HeapDigest {
    /// Of the code, the values, and which of them refers to which. It can be compared between runs.
    pub contents: u64,
    /// Of the very tables and functions, so that it changes when one is replaced by an equal one. It is one run's own.
    identities: u64,
}

/// Visits objects in an order that follows from their contents alone, and numbers them in that order.
struct Digester<'a> {
    heap: &'a Heap,
    contents: DefaultHasher,
    /// By the heap's indices.
    numbers: Vec<Option<usize>>,
    /// The heap's indices, by those numbers.
    found: Vec<usize>,
}

impl Heap {
    pub fn entry_count(&self) -> usize {
        self.objects.iter().map(|object| object.entries.len()).sum()
    }

    /// The digest of all that the chosen roots lead to.
    ///
    /// None if they lead to state that cannot be read: a coroutine, or a C function that is newer than the library,
    /// such as what `string.gmatch` returns.
    pub fn digest(&self, is_chosen: impl Fn(&Root) -> bool, last_library_number: u64) -> Option<HeapDigest> {
        let numbers = vec![None; self.objects.len()];
        let mut digester = Digester { heap: self, contents: DefaultHasher::new(), numbers, found: Vec::new() };
        for (root, index) in self.roots.iter().filter(|(root, _)| is_chosen(root)) {
            root.hash(&mut digester.contents);
            digester.add_value(&HeapValue::Reference(*index));
        }

        let mut identities = DefaultHasher::new();
        // The list grows as it is walked.
        let mut next = 0;
        while let Some(&index) = digester.found.get(next) {
            next += 1;
            let object = &self.objects[index];
            digester.add_kind(object, last_library_number)?;
            digester.add_entries(object);
            // A variable has no number of its own, and is replaced only along with its functions.
            if !matches!(object.kind, ObjectKind::Variable(_)) {
                object.creation_number.hash(&mut identities);
            }
        }
        Some(HeapDigest { contents: digester.contents.finish(), identities: identities.finish() })
    }
}

impl Digester<'_> {
    fn add_kind(&mut self, object: &HeapObject, last_library_number: u64) -> Option<()> {
        std::mem::discriminant(&object.kind).hash(&mut self.contents);
        match &object.kind {
            ObjectKind::Table | ObjectKind::Variable(_) => {}
            ObjectKind::Function { fingerprint, .. } => fingerprint.hash(&mut self.contents),
            // This form has every digit.
            ObjectKind::Maths(value) => format!("{value:?}").hash(&mut self.contents),
            ObjectKind::Native if object.creation_number <= last_library_number => {
                object.creation_number.hash(&mut self.contents);
            }
            // It has a recipe, which says all that it is.
            ObjectKind::Native if !object.entries.is_empty() => {}
            ObjectKind::Native | ObjectKind::Coroutine => return None,
        }
        Some(())
    }

    fn add_entries(&mut self, object: &HeapObject) {
        object.entries.len().hash(&mut self.contents);
        // The keys that are references come last. They go by age, as they do in `pairs`.
        let first_reference = object.entries.partition_point(|entry| !entry.key.is_reference());
        let (plain, by_reference) = object.entries.split_at(first_reference);
        let mut by_reference: Vec<&Entry> = by_reference.iter().collect();
        by_reference.sort_by_key(|entry| entry.key.as_reference().map(|key| self.heap.objects[key].creation_number));
        for entry in plain.iter().chain(by_reference) {
            self.add_value(&entry.key);
            self.add_value(&entry.value);
        }
    }

    fn add_value(&mut self, value: &HeapValue) {
        let HeapValue::Reference(index) = *value else {
            value.hash(&mut self.contents);
            return;
        };
        let number = *self.numbers[index].get_or_insert_with(|| {
            self.found.push(index);
            self.found.len() - 1
        });
        HeapValue::Reference(number).hash(&mut self.contents);
    }
}
