//! Two models, and which node of the one is which of the other. "Theirs" is the lender's, and "ours" the model's.

use std::collections::{BTreeMap, HashMap};

use glam::{DAffine3, DQuat, DVec3};

use crate::engine::assets::Model;

pub struct Pair<'a> {
    pub from: &'a Model,
    pub to: &'a Model,
    /// The model's node for each of the lender's that has one, and the other way round.
    pub ours: BTreeMap<usize, usize>,
    pub theirs: BTreeMap<usize, usize>,
}

/// Each node's name in lower case, with no punctuation, namespace or first word that most of the rig shares.
fn plain_names(model: &Model) -> Vec<String> {
    let split = |name: &str| {
        let name = name.rsplit([':', '|']).next().unwrap_or(name);
        let mut pairs = name.char_indices().skip(1).zip(name.chars());
        let first = pairs.find(|((_, it), last)| !it.is_alphanumeric() || (it.is_uppercase() && !last.is_uppercase()));
        let (first, rest) = name.split_at(first.map_or(name.len(), |((at, _), _)| at));
        [first, rest].map(|part| part.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), ""))
    };
    let (names, mut counts): (Vec<_>, _) = (model.nodes.iter().map(|node| split(&node.name)).collect(), HashMap::new());
    let bare = names.iter().zip(&model.nodes).filter(|(_, node)| node.mesh.is_empty());
    let count = bare.map(|([first, _], _)| *counts.entry(first).or_insert(0) += 1).count();
    names
        .iter()
        .map(|name| {
            if 2 * counts.get(&name[0]).unwrap_or(&0) > count && !name[1].is_empty() {
                name[1].clone()
            } else {
                name.concat()
            }
        })
        .collect()
}

/// The place and the rotation of a node's parent in its model, at rest.
pub fn above(model: &Model, node: usize) -> (DAffine3, DQuat) {
    model.nodes[node].parent.map_or_else(Default::default, |at| (model.anatomy().places[at], model.anatomy().rest[at]))
}

/// The size in the model of a unit of the node's position.
pub fn unit_of(model: &Model, node: usize) -> f64 {
    above(model, node).0.matrix3.x_axis.length()
}

/// From a node's parent to the node, along the parent's axes and in the model's units.
pub fn local_offset(model: &Model, node: usize) -> DVec3 {
    model.nodes[node].pose.position * unit_of(model, node)
}

/// The same along the model's axes, at rest.
pub fn rest_offset(model: &Model, node: usize) -> DVec3 {
    above(model, node).0.matrix3 * model.nodes[node].pose.position
}

impl<'a> Pair<'a> {
    pub fn new(from: &'a Model, to: &'a Model) -> Pair<'a> {
        let their_names = plain_names(from);
        let our_names = plain_names(to);
        // Where a bone and a mesh share a name, the bone is written last and so wins.
        let mut order: Vec<usize> = (0..to.nodes.len()).rev().collect();
        order.sort_by_key(|at| to.anatomy().is_bone[*at]);
        let exact: HashMap<&str, usize> = order.iter().map(|at| (&*to.nodes[*at].name, *at)).collect();
        let plain: HashMap<&str, usize> =
            order.iter().filter(|at| !our_names[**at].is_empty()).map(|at| (&*our_names[*at], *at)).collect();
        let twin = |at: usize| Some((at, *exact.get(&*from.nodes[at].name).or(plain.get(&*their_names[at]))?));
        let ours: BTreeMap<usize, usize> = (0..from.nodes.len()).filter_map(twin).collect();
        let mut twins: Vec<(usize, usize)> = ours.iter().map(|(theirs, ours)| (*ours, *theirs)).collect();
        twins.sort_by_key(|(_, theirs)| from.anatomy().is_bone[*theirs]);
        Pair { from, to, ours, theirs: twins.into_iter().collect() }
    }

    /// Whether a bone hangs from the same bone in both.
    pub fn is_inner(&self, theirs: usize, ours: usize) -> bool {
        let parent = self.from.nodes[theirs].parent.and_then(|parent| self.ours.get(&parent)).copied();
        parent.is_some_and(|parent| self.to.nodes[ours].parent == Some(parent) && self.is_bone(parent))
            && self.is_bone(ours)
    }

    pub fn is_bone(&self, ours: usize) -> bool {
        self.to.skins.is_empty() || self.to.anatomy().is_bone[ours]
    }

    /// Theirs and ours, for each inner bone that lies apart from its parent in both.
    pub fn inner_bones(&self) -> impl Iterator<Item = (usize, usize)> {
        self.ours.iter().map(|(theirs, ours)| (*theirs, *ours)).filter(|(theirs, ours)| {
            let shorter = rest_offset(self.from, *theirs).length().min(rest_offset(self.to, *ours).length());
            self.is_inner(*theirs, *ours) && shorter > 1e-6
        })
    }

    /// Our node and those above it, upward.
    pub fn lineage(&self, ours: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(ours), |at| self.to.nodes[*at].parent)
    }
}
