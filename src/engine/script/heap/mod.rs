//! Copies a script's variables, and all that they refer to, from one Lua state into another.
//!
//! Lua cannot copy a state. But a fresh run of the top level makes the same tables, functions and variables again, so
//! it is enough to know how a run has changed those, and what it has added. That takes three heaps:
//!
//! - `old`, as the old top level left it;
//! - `running`, as play has changed that since;
//! - `new`, as the new top level left it.
//!
//! `capture.rs` reads each heap. `pairing.rs` finds each old object's counterpart in the new heap. `merge.rs` chooses
//! the running values that are kept, and `write.rs` puts them in the new Lua state.

mod bytecode;
mod capture;
mod digest;
mod edited_code;
mod list;
mod merge;
mod object;
mod pairing;
mod write;

use std::collections::{BTreeMap, BTreeSet};

use crate::engine::value::{ActionId, Object, StageId, Text, Value};
pub use capture::{Originals, TopLevel};
pub use digest::HeapDigest;
pub use edited_code::EditedCode;
pub use merge::HeapMerge;
use object::{HeapObject, HeapValue, ObjectKind};
pub use write::MergedHeap;

/// Gives the new world's node, view, stage or action for one of the running world's, if it has one.
pub type IdMap<'a> = &'a dyn Fn(Object) -> Option<Object>;

/// A Lua state's heap as plain data.
pub struct Heap {
    /// In each capture of one run, the top level's objects come first, and in the same order.
    objects: Vec<HeapObject>,
    /// The index in `objects` of each root.
    roots: BTreeMap<Root, usize>,
}

/// A table or a function of the script's that the host holds.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Root {
    Globals,
    Modules,
    /// The function of the sequence with this name.
    Sequence(Text),
    /// The arguments of the sequence that has been asked for.
    Arguments,
    /// The table that `rigs.define` was given.
    Definition(Text),
    /// The table that `keep` returns for this name.
    Kept(Text),
    /// A copy of that table's defaults, if it was first asked for during play.
    KeptDefaults(Text),
    /// The function of a handler or a task.
    Script(ActionId),
    /// The table that a tween writes to.
    Tweened(ActionId),
    Stage(StageId, StagePart),
}

/// The function, or one of the tables, of a stage that is written in Lua.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum StagePart {
    Update,
    Handle,
    Options,
    State,
    Initial,
}

impl Root {
    /// The same root in the new world's ids. None if that world lacks its action or its stage.
    pub fn mapped(&self, id_map: IdMap) -> Option<Root> {
        let new_id = |object| id_map(object).map(Value::Object);
        Some(match self {
            Root::Script(id) => Root::Script(new_id(Object::Action(*id))?.to().ok()?),
            Root::Tweened(id) => Root::Tweened(new_id(Object::Action(*id))?.to().ok()?),
            Root::Stage(id, part) => Root::Stage(new_id(Object::Stage(*id))?.to().ok()?, *part),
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

    /// Whether a root is the same object in another capture of the same run.
    pub fn has_same_root(&self, other: &Heap, root: &Root) -> bool {
        self.roots.get(root) == other.roots.get(root)
    }

    /// A hash of a function's code, which comments and spacing do not change.
    pub fn code_fingerprint(&self, root: &Root) -> Option<u64> {
        let index = *self.roots.get(root)?;
        match self.objects[index].kind {
            ObjectKind::Function { fingerprint, .. } => Some(fingerprint),
            _ => None,
        }
    }

    pub fn has_coroutine(&self) -> bool {
        self.objects.iter().any(|object| matches!(object.kind, ObjectKind::Coroutine))
    }

    /// For each object, whether one of the chosen roots leads to it.
    fn reachable_from(&self, is_chosen: impl Fn(&Root) -> bool) -> Vec<bool> {
        let mut is_reachable = vec![false; self.objects.len()];
        let chosen = self.roots.iter().filter(|(root, _)| is_chosen(root));
        let mut to_visit: Vec<usize> = chosen.map(|(_, index)| *index).collect();
        while let Some(index) = to_visit.pop() {
            if !is_reachable[index] {
                is_reachable[index] = true;
                to_visit.extend(self.objects[index].references());
            }
        }
        is_reachable
    }

    /// The world's objects whose handles the chosen roots lead to.
    pub fn handles_reachable_from(&self, is_chosen: impl Fn(&Root) -> bool) -> BTreeSet<Object> {
        let mut handles = BTreeSet::new();
        for (object, is_reachable) in self.objects.iter().zip(self.reachable_from(is_chosen)) {
            if is_reachable {
                handles.extend(object.keys_and_values().filter_map(HeapValue::as_handle));
            }
        }
        handles
    }
}
