//! Matches the nodes of two models by name, and measures their bones at rest.

use std::collections::{BTreeMap, HashMap};

use glam::{DAffine3, DQuat, DVec3};

use crate::engine::assets::Model;
use crate::engine::assets::model::without_namespace;

/// A bone that is no longer than this, in the model's units, has no direction.
const SHORTEST_BONE: f64 = 1e-6;

/// One bone, as a node of each model.
#[derive(Clone, Copy)]
pub struct Bone {
    pub source: usize,
    pub target: usize,
}

pub struct BoneMap<'a> {
    pub source: &'a Model,
    pub target: &'a Model,
    /// The target's node for each of the source's that has one, and the other way round.
    source_to_target: BTreeMap<usize, usize>,
    target_to_source: BTreeMap<usize, usize>,
}

impl<'a> BoneMap<'a> {
    /// A node is matched by its exact name, or else by its plain one.
    pub fn new(source: &'a Model, target: &'a Model) -> BoneMap<'a> {
        let source_names = plain_names(source);
        let target_names = plain_names(target);

        // Where nodes share a name, the last one inserted wins: a bone before a mesh, and then the earliest.
        let mut target_nodes: Vec<usize> = (0..target.nodes.len()).rev().collect();
        target_nodes.sort_by_key(|node| target.anatomy().is_bone[*node]);
        let mut by_exact_name = HashMap::new();
        let mut by_plain_name = HashMap::new();
        for node in target_nodes {
            by_exact_name.insert(&*target.nodes[node].name, node);
            if !target_names[node].is_empty() {
                by_plain_name.insert(target_names[node].as_str(), node);
            }
        }

        let mut bones = Vec::new();
        for (index, node) in source.nodes.iter().enumerate() {
            if let Some(found) = by_exact_name.get(&*node.name).or(by_plain_name.get(source_names[index].as_str())) {
                bones.push(Bone { source: index, target: *found });
            }
        }
        let source_to_target = bones.iter().map(|bone| (bone.source, bone.target)).collect();
        // Here too a bone comes last, and so wins.
        bones.sort_by_key(|bone| source.anatomy().is_bone[bone.source]);
        let target_to_source = bones.iter().map(|bone| (bone.target, bone.source)).collect();
        BoneMap { source, target, source_to_target, target_to_source }
    }

    pub fn by_source(&self, source: usize) -> Option<Bone> {
        Some(Bone { source, target: *self.source_to_target.get(&source)? })
    }

    pub fn by_target(&self, target: usize) -> Option<Bone> {
        Some(Bone { source: *self.target_to_source.get(&target)?, target })
    }

    /// The target's nodes that have a match, in order.
    pub fn matched_targets(&self) -> impl Iterator<Item = usize> {
        self.target_to_source.keys().copied()
    }

    /// In a target of rigid parts, every node counts as a bone.
    pub fn is_target_bone(&self, node: usize) -> bool {
        self.target.skins.is_empty() || self.target.anatomy().is_bone[node]
    }

    /// Whether a bone hangs from the same bone in both models.
    pub fn has_same_parent(&self, bone: Bone) -> bool {
        let Some(parent) = self.source.nodes[bone.source].parent.and_then(|parent| self.by_source(parent)) else {
            return false;
        };
        self.target.nodes[bone.target].parent == Some(parent.target)
            && self.is_target_bone(parent.target)
            && self.is_target_bone(bone.target)
    }

    /// The bones whose directions can be compared: they have the same parent in both models, and lie apart from it.
    pub fn comparable_bones(&self) -> impl Iterator<Item = Bone> {
        let bones = self.source_to_target.iter().map(|(source, target)| Bone { source: *source, target: *target });
        bones.filter(|bone| {
            let source_length = rest_offset(self.source, bone.source).length();
            let target_length = rest_offset(self.target, bone.target).length();
            self.has_same_parent(*bone) && source_length.min(target_length) > SHORTEST_BONE
        })
    }
}

/// A name in lower case, with no namespace or punctuation, and split after its first word.
struct SplitName {
    first_word: String,
    rest: String,
}

impl SplitName {
    fn of(name: &str) -> SplitName {
        let name = without_namespace(name);
        let mut first_word_end = name.len();
        for ((index, letter), previous) in name.char_indices().skip(1).zip(name.chars()) {
            if !letter.is_alphanumeric() || (letter.is_uppercase() && !previous.is_uppercase()) {
                first_word_end = index;
                break;
            }
        }
        let plain = |part: &str| part.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
        SplitName { first_word: plain(&name[..first_word_end]), rest: plain(&name[first_word_end..]) }
    }
}

/// Each node's name in lower case, with no punctuation or namespace, and without a first word that most of the rig has.
fn plain_names(model: &Model) -> Vec<String> {
    let names: Vec<SplitName> = model.nodes.iter().map(|node| SplitName::of(&node.name)).collect();
    let mut rig_nodes = 0;
    let mut first_word_counts = HashMap::<&str, usize>::new();
    for (name, node) in names.iter().zip(&model.nodes) {
        if node.mesh.is_empty() {
            rig_nodes += 1;
            *first_word_counts.entry(&name.first_word).or_default() += 1;
        }
    }
    let plain_name = |name: &SplitName| {
        let is_prefix = first_word_counts.get(name.first_word.as_str()).is_some_and(|count| 2 * count > rig_nodes);
        if is_prefix && !name.rest.is_empty() { name.rest.clone() } else { format!("{}{}", name.first_word, name.rest) }
    };
    names.iter().map(plain_name).collect()
}

/// The transform of a node's parent at rest, in the model's space.
pub fn parent_transform(model: &Model, node: usize) -> DAffine3 {
    model.nodes[node].parent.map_or(DAffine3::IDENTITY, |parent| model.anatomy().rest_transforms[parent])
}

/// The rotation of a node's parent at rest, in the model's space.
pub fn parent_rotation(model: &Model, node: usize) -> DQuat {
    model.nodes[node].parent.map_or(DQuat::IDENTITY, |parent| model.anatomy().rest_rotations[parent])
}

/// The model's units in one unit of the node's position.
pub fn parent_scale(model: &Model, node: usize) -> f64 {
    parent_transform(model, node).matrix3.x_axis.length()
}

/// From a node's parent to the node, along the parent's axes and in the model's units.
pub fn local_offset(model: &Model, node: usize) -> DVec3 {
    model.nodes[node].pose.position * parent_scale(model, node)
}

/// From a node's parent to the node at rest, in the model's space.
pub fn rest_offset(model: &Model, node: usize) -> DVec3 {
    parent_transform(model, node).matrix3 * model.nodes[node].pose.position
}

/// How high a node is at rest, in the model's space.
pub fn rest_height(model: &Model, node: usize) -> f64 {
    model.anatomy().rest_transforms[node].translation.y
}
