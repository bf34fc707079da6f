//! With no line of action, the side from which each pair of actors has been shown.

use crate::engine::value::NodeId;

/// How many pairs are remembered.
const MAX_PAIRS: usize = 256;

/// Each pair as it was last seen, from left to right.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Sides {
    /// The latest comes first.
    pub pairs: Vec<[NodeId; 2]>,
}

impl Sides {
    /// Whether the two have been shown the other way round. None if they have not been shown together.
    pub fn is_swapped(&self, [left, right]: [NodeId; 2]) -> Option<bool> {
        let known = self.pairs.iter().find(|pair| pair.contains(&left) && pair.contains(&right))?;
        Some(known[0] != left)
    }

    pub fn remember(&mut self, [left, right]: [NodeId; 2]) {
        self.pairs.retain(|pair| !(pair.contains(&left) && pair.contains(&right)));
        self.pairs.insert(0, [left, right]);
        self.pairs.truncate(MAX_PAIRS);
    }
}
