//! The nodes of each name.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::FxBuildHasher;

use crate::engine::value::{NodeId, Text};

/// Copies share each group of names, so a node that is made after a copy costs only this share of them all.
const GROUPS: usize = 64;
/// Roughly what a name and its set of ids take.
const BYTES_PER_NAME: usize = 170;

type Group = BTreeMap<Text, BTreeSet<NodeId>>;

#[derive(Debug, Clone, PartialEq)]
pub struct NameIndex {
    groups: Rc<[Rc<Group>; GROUPS]>,
}

impl Default for NameIndex {
    fn default() -> NameIndex {
        let empty = Rc::<Group>::default();
        NameIndex { groups: Rc::new(std::array::from_fn(|_| empty.clone())) }
    }
}

fn group_of(name: &str) -> usize {
    (FxBuildHasher.hash_one(name) % GROUPS as u64) as usize
}

impl NameIndex {
    pub fn get(&self, name: &str) -> Option<&BTreeSet<NodeId>> {
        self.groups[group_of(name)].get(name)
    }

    /// Every name, sorted.
    pub fn sorted_names(&self) -> BTreeSet<&Text> {
        self.groups.iter().flat_map(|group| group.keys()).collect()
    }

    pub fn insert(&mut self, name: &Text, id: NodeId) {
        self.group_mut(name).entry(name.clone()).or_default().insert(id);
    }

    pub fn remove(&mut self, name: &Text, id: NodeId) {
        let group = self.group_mut(name);
        if let Some(ids) = group.get_mut(name) {
            ids.remove(&id);
            if ids.is_empty() {
                group.remove(name);
            }
        }
    }

    /// About how many bytes it takes beyond what it shares with another copy.
    pub fn bytes_beyond(&self, other: &NameIndex) -> usize {
        let unshared = self.groups.iter().zip(other.groups.iter()).filter(|(own, others)| !Rc::ptr_eq(own, others));
        unshared.map(|(own, _)| own.len() * BYTES_PER_NAME).sum()
    }

    fn group_mut(&mut self, name: &str) -> &mut Group {
        Rc::make_mut(&mut Rc::make_mut(&mut self.groups)[group_of(name)])
    }
}
