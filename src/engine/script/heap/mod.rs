//! The one copier of Lua's heap: a script's variables, and all that they lead to, from one Lua state into another.
//!
//! Lua cannot copy a state. But a fresh run of the top level makes the same tables, functions and variables again, so
//! it is enough to know how a run has changed those, and what it has added. There are three heaps: `old`, as the old
//! top level left it; `running`; and `new`, as the new top level left it. `pairing.rs` finds each old thing's twin in
//! the new heap, `changes.rs` chooses the running values that go on, and `write.rs` puts them in the new Lua state.

mod bytecode;
mod capture;
mod merge;
mod edited_code;
mod list;
mod pairing;
mod write;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::engine::value::{ActionId, Object, StageId, Text, Value};
use bytecode::Prototype;
pub use capture::Originals;
pub use merge::Transfer;
pub use edited_code::NewCode;
pub use write::Written;

/// Gives the new world's object for each of the running world's, if it has one.
pub type Carry<'a> = &'a dyn Fn(Object) -> Option<Object>;

/// A Lua state's heap as plain data.
pub struct Heap {
    /// In each capture of one run, the top level's things come first, and in the same order.
    things: Vec<Thing>,
    roots: BTreeMap<Root, usize>,
}

/// Something of the script's that the host holds.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Root {
    Globals,
    Modules,
    Sequence(Text),
    /// Those of the sequence that has been asked for.
    Arguments,
    /// What `rigs.define` was given.
    Definition(Text),
    Kept(Text),
    KeptDefaults(Text),
    /// The function of a handler or a task.
    Script(ActionId),
    /// The table that a tween writes to.
    Tweened(ActionId),
    Stage(StageId, StagePart),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum StagePart {
    Update,
    Handle,
    Options,
    State,
    Initial,
}

/// A Lua value with an identity of its own, or a variable that functions share.
#[derive(Clone)]
struct Thing {
    kind: Kind,
    /// Higher for a later thing. A variable has that of a function which closes over it.
    creation_number: u64,
    /// Sorted by key.
    entries: Vec<(Item, Item)>,
}

#[derive(Clone)]
enum Kind {
    /// Its entries are its fields, and its metatable under [`Item::Inner`].
    Table,
    /// Its entries are its variables, by name. A built-in function of the top level's needs no `code`.
    Function { fingerprint: u64, code: Option<Rc<Prototype>> },
    /// Its value is under [`Item::Inner`]. The text is its file and its name.
    Variable(Text),
    /// A vector, a rotation or a matrix.
    Maths(Rc<Value>),
    /// Its entries are its recipe: what `glue.make` takes to start it afresh.
    Coroutine,
    /// A function or a table of the host's. Its entries are its recipe, if it has one.
    Native,
}

/// A key or a value.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Item {
    Nil,
    Bool(bool),
    Integer(i64),
    /// As its bits, so that a NaN equals itself.
    Number(u64),
    String(Rc<[u8]>),
    Object(Object),
    /// The key of a metatable, or of a variable's value.
    Inner,
    /// A place in [`Heap::things`].
    Thing(usize),
}

impl Item {
    fn thing(&self) -> Option<usize> {
        if let Item::Thing(number) = self { Some(*number) } else { None }
    }
}

impl Thing {
    fn get(&self, key: &Item) -> &Item {
        let found = self.entries.binary_search_by(|entry| entry.0.cmp(key));
        found.map_or(const { &Item::Nil }, |place| &self.entries[place].1)
    }

    /// Its keys and its values.
    fn items(&self) -> impl Iterator<Item = &Item> {
        self.entries.iter().flat_map(|(key, value)| [key, value])
    }

    /// The entries under 1, 2, 3 and so on. None if those have a gap.
    fn list(&self) -> Option<&[(Item, Item)]> {
        let start = self.entries.partition_point(|(key, _)| *key < Item::Integer(1));
        let end = self.entries.partition_point(|(key, _)| *key <= Item::Integer(i64::MAX));
        let list = &self.entries[start..end];
        list.last().is_none_or(|(key, _)| *key == Item::Integer(list.len() as i64)).then_some(list)
    }
}

impl Root {
    /// The same root in another world's ids.
    pub fn carried(&self, carry: Carry) -> Option<Root> {
        let carried = |object| Some(Value::Object(carry(object)?));
        Some(match self {
            Root::Script(id) => Root::Script(carried(Object::Action(*id))?.to().ok()?),
            Root::Tweened(id) => Root::Tweened(carried(Object::Action(*id))?.to().ok()?),
            Root::Stage(id, part) => Root::Stage(carried(Object::Stage(*id))?.to().ok()?, *part),
            other => other.clone(),
        })
    }
}

impl Heap {
    pub fn roots(&self) -> impl Iterator<Item = &Root> {
        self.roots.keys()
    }

    pub fn has_root(&self, root: &Root) -> bool {
        self.roots.contains_key(root)
    }

    /// Whether a root is what it was in an earlier capture of the same run.
    pub fn has_same_root(&self, earlier: &Heap, root: &Root) -> bool {
        self.roots.get(root) == earlier.roots.get(root)
    }

    /// A hash of a function's code, which comments and spacing do not change.
    pub fn code_fingerprint(&self, root: &Root) -> Option<u64> {
        match self.things[*self.roots.get(root)?].kind {
            Kind::Function { fingerprint, .. } => Some(fingerprint),
            _ => None,
        }
    }

    pub fn has_coroutine(&self) -> bool {
        self.things.iter().any(|thing| matches!(thing.kind, Kind::Coroutine))
    }

    /// For each thing, whether one of the chosen roots leads to it.
    fn reached_from(&self, is_chosen: impl Fn(&Root) -> bool) -> Vec<bool> {
        let mut is_reached = vec![false; self.things.len()];
        let mut waiting: Vec<usize> = self.roots.iter().filter(|(root, _)| is_chosen(root)).map(|it| *it.1).collect();
        while let Some(number) = waiting.pop() {
            if !std::mem::replace(&mut is_reached[number], true) {
                waiting.extend(self.things[number].items().filter_map(Item::thing));
            }
        }
        is_reached
    }

    /// The world's objects that the chosen roots lead to.
    pub fn objects_reached_from(&self, is_chosen: impl Fn(&Root) -> bool) -> BTreeSet<Object> {
        let reached = self.things.iter().zip(self.reached_from(is_chosen)).filter(|(_, is_reached)| *is_reached);
        let items = reached.flat_map(|(thing, _)| thing.items());
        items.filter_map(|item| if let Item::Object(object) = item { Some(*object) } else { None }).collect()
    }
}
