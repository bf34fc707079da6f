//! Lua's tables, functions, variables and values as plain data.

use std::rc::Rc;

use super::bytecode::Prototype;
use crate::engine::value::{Object, Text, Value};

/// A Lua value with an identity of its own, or a variable that functions share.
#[derive(Clone)]
pub struct HeapObject {
    pub kind: ObjectKind,
    /// Higher for an object that was made later. A variable has the number of a function that closes over it.
    pub creation_number: u64,
    /// Sorted by key.
    pub entries: Vec<Entry>,
}

#[derive(Clone)]
pub enum ObjectKind {
    /// Its entries are its fields, and its metatable under [`HeapValue::HiddenKey`].
    Table,
    /// Its entries are its variables, by name. A built-in function that the top level made needs no `code`.
    Function { fingerprint: u64, code: Option<Rc<Prototype>> },
    /// Its value is under [`HeapValue::HiddenKey`]. The text is its [`variable_label`].
    Variable(Text),
    /// A vector, a rotation or a matrix.
    Maths(Rc<Value>),
    /// Its entries are its recipe: the arguments with which `glue.make` starts it afresh.
    Coroutine,
    /// A function or a table of the host's. Its entries are its recipe, if it has one.
    Native,
}

#[derive(Clone, PartialEq)]
pub struct Entry {
    pub key: HeapValue,
    pub value: HeapValue,
}

/// A key or a value. Entries are sorted in the order of these variants, so keys that are references come last.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum HeapValue {
    Nil,
    Bool(bool),
    Integer(i64),
    /// A float as its bits, so that a NaN equals itself.
    Number(u64),
    String(Rc<[u8]>),
    /// The handle of one of the world's objects, such as a node.
    Handle(Object),
    /// The key of a table's metatable, or of a variable's value.
    HiddenKey,
    /// The index of a [`HeapObject`] in its heap.
    Reference(usize),
}

impl HeapValue {
    pub fn of_name(name: &str) -> HeapValue {
        HeapValue::String(name.as_bytes().into())
    }

    pub fn as_reference(&self) -> Option<usize> {
        if let HeapValue::Reference(index) = self { Some(*index) } else { None }
    }

    pub fn is_reference(&self) -> bool {
        matches!(self, HeapValue::Reference(_))
    }

    pub fn as_handle(&self) -> Option<Object> {
        if let HeapValue::Handle(object) = self { Some(*object) } else { None }
    }

    /// Whether it is 1, 2, 3 and so on.
    pub fn is_list_index(&self) -> bool {
        matches!(self, HeapValue::Integer(1..))
    }
}

impl HeapObject {
    pub fn is_table(&self) -> bool {
        matches!(self.kind, ObjectKind::Table)
    }

    /// Whether a script can change its entries.
    pub fn is_mutable(&self) -> bool {
        matches!(self.kind, ObjectKind::Table | ObjectKind::Variable(_))
    }

    fn find(&self, key: &HeapValue) -> Option<&Entry> {
        let position = self.entries.binary_search_by(|entry| entry.key.cmp(key)).ok()?;
        Some(&self.entries[position])
    }

    pub fn has_key(&self, key: &HeapValue) -> bool {
        self.find(key).is_some()
    }

    /// The value under a key, or nil.
    pub fn get(&self, key: &HeapValue) -> &HeapValue {
        self.find(key).map_or(const { &HeapValue::Nil }, |entry| &entry.value)
    }

    pub fn keys_and_values(&self) -> impl Iterator<Item = &HeapValue> {
        self.entries.iter().flat_map(|entry| [&entry.key, &entry.value])
    }

    /// The indices of the objects that its keys and its values refer to.
    pub fn references(&self) -> impl Iterator<Item = usize> {
        self.keys_and_values().filter_map(HeapValue::as_reference)
    }

    /// The entries under 1, 2, 3 and so on. None if those keys have a gap.
    pub fn list(&self) -> Option<&[Entry]> {
        let start = self.entries.partition_point(|entry| entry.key < HeapValue::Integer(1));
        let end = self.entries.partition_point(|entry| entry.key <= HeapValue::Integer(i64::MAX));
        let list = &self.entries[start..end];
        let has_gap = list.last().is_some_and(|last| last.key != HeapValue::Integer(list.len() as i64));
        if has_gap { None } else { Some(list) }
    }
}

/// A variable's file and name, which identify it from one version of a script to the next.
pub fn variable_label(chunk_name: &str, name: &str) -> Text {
    format!("{chunk_name} {name}").into()
}
