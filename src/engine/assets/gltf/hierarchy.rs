//! Puts the nodes of a glTF's default scene in the model's order, in which each comes after its parent.

use gltf::json::{Index, Root};

use super::lookup::get;
use crate::engine::error::{Result, ensure};
use crate::engine::limits;

pub struct Hierarchy {
    pub nodes: Vec<SceneNode>,
    /// For each of the file's nodes, its index in `nodes`. None if it is not in the default scene.
    model_indices: Vec<Option<usize>>,
}

pub struct SceneNode {
    pub file_index: usize,
    /// An index in [`Hierarchy::nodes`].
    pub parent: Option<usize>,
    /// 1 for a node at the top.
    depth: usize,
}

impl Hierarchy {
    pub fn of(root: &Root) -> Result<Hierarchy> {
        let mut hierarchy = Hierarchy { nodes: Vec::new(), model_indices: vec![None; root.nodes.len()] };
        let tops = top_nodes(root)?.into_iter();
        let mut stack: Vec<_> = tops.rev().map(|file_index| SceneNode { file_index, parent: None, depth: 1 }).collect();
        while let Some(node) = stack.pop() {
            let file_index = node.file_index;
            let is_new = hierarchy.model_index(file_index)?.is_none();
            ensure!(is_new, "node {file_index} is reached twice: its nodes form a circle");
            ensure!(node.depth < limits::NODE_DEPTH, "its nodes are nested more than {} deep", limits::NODE_DEPTH);

            let model_index = hierarchy.nodes.len();
            for child in children(root, file_index).rev() {
                stack.push(SceneNode { file_index: child, parent: Some(model_index), depth: node.depth + 1 });
            }
            hierarchy.model_indices[file_index] = Some(model_index);
            hierarchy.nodes.push(node);
        }
        Ok(hierarchy)
    }

    /// Which of the model's nodes one of the file's is. None if it belongs to another scene.
    pub fn model_index(&self, file_index: usize) -> Result<Option<usize>> {
        get(&self.model_indices, file_index, "node").copied()
    }
}

fn children(root: &Root, node: usize) -> impl DoubleEndedIterator<Item = usize> {
    root.nodes[node].children.iter().flatten().map(Index::value)
}

/// The nodes that the default scene lists or, in a file with no scene, all that have no parent.
fn top_nodes(root: &Root) -> Result<Vec<usize>> {
    let mut is_child = vec![false; root.nodes.len()];
    for parent in 0..root.nodes.len() {
        for child in children(root, parent) {
            ensure!(!*get(&is_child, child, "node")?, "node {child} has two parents");
            is_child[child] = true;
        }
    }
    let tops = if root.scene.is_none() && root.scenes.is_empty() {
        (0..root.nodes.len()).filter(|node| !is_child[*node]).collect()
    } else {
        let scene = get(&root.scenes, root.scene.map_or(0, |scene| scene.value()), "scene")?;
        scene.nodes.iter().map(Index::value).collect()
    };
    ensure!(root.nodes.is_empty() || is_child.contains(&false), "its nodes form a circle");
    Ok(tops)
}
