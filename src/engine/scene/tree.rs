//! Parents and children: moving a node in the tree, walking the tree, and what a node inherits.

use super::{Layers, Node, Scene, set_membership};
use crate::engine::error::{Result, ensure};
use crate::engine::limits;
use crate::engine::value::NodeId;

/// What visiting one node costs the script's budget, in Lua instructions.
pub(super) const VISIT_COST: usize = 4;

impl Scene {
    /// Moves a node in the tree. Its local pose stays the same, so in the world it jumps.
    pub fn set_parent(&mut self, id: NodeId, parent: Option<NodeId>) -> Result<()> {
        if self[id].parent == parent {
            return Ok(());
        }
        if let Some(parent) = parent {
            let child_name = &self[id].name;
            let parent_name = &self[parent].name;
            ensure!(
                !self.is_within(parent, id),
                "'{parent_name}' cannot be the parent of '{child_name}': that would make a circle"
            );
            let depth = self.lineage(parent).count() + self.subtree_depth(id);
            ensure!(depth <= limits::NODE_DEPTH, "nodes cannot be nested more than {} deep", limits::NODE_DEPTH);
        }
        self.link(id, parent);
        Ok(())
    }

    /// The number of levels in a node's subtree: 1 for a node with no children.
    fn subtree_depth(&self, id: NodeId) -> usize {
        1 + self[id].children.iter().map(|child| self.subtree_depth(*child)).max().unwrap_or(0)
    }

    /// [`Scene::set_parent`] without its checks.
    pub(super) fn link(&mut self, id: NodeId, parent: Option<NodeId>) {
        self.cast_index.mark_dirty(id);
        self.forget_previous_pose(id);
        let old_parent = std::mem::replace(&mut self.node_mut(id).parent, parent);
        // `node_mut` has done this for the old parent and those above it.
        self.forget_measures(id);
        if let Some(old_parent) = old_parent.and_then(|old_parent| self.nodes.get_mut(old_parent.0)) {
            set_membership(&mut old_parent.children, id, false);
        }
        if let Some(parent) = parent.and_then(|parent| self.nodes.get_mut(parent.0)) {
            set_membership(&mut parent.children, id, true);
        }
    }

    /// The node, then its parent, and so on up to the top of the tree.
    pub fn lineage(&self, id: NodeId) -> impl Iterator<Item = &Node> {
        std::iter::successors(self.get(id), |node| self.get(node.parent?))
    }

    /// Whether `id` is `ancestor` or lies below it.
    pub fn is_within(&self, id: NodeId, ancestor: NodeId) -> bool {
        id == ancestor || self.lineage(id).any(|node| node.parent == Some(ancestor))
    }

    /// The node and all below it, each before its children.
    pub fn subtree(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        // The root is kept off the stack, so that a node with no children allocates nothing.
        let mut root = Some(id);
        let mut stack = Vec::new();
        std::iter::from_fn(move || {
            let id = root.take().or_else(|| stack.pop())?;
            self.work.charge_budget(VISIT_COST);
            stack.extend(self.get(id)?.children.iter().rev());
            Some(id)
        })
    }

    /// Whether the node and all above it are visible.
    pub fn is_visible(&self, id: NodeId) -> bool {
        self.lineage(id).all(|node| node.visible)
    }

    /// The node's own layer, or else that of the nearest ancestor that has one.
    #[inline]
    pub fn layer(&self, id: NodeId) -> u8 {
        self.lineage(id).find_map(|node| node.layer).unwrap_or(Layers::DEFAULT)
    }
}
