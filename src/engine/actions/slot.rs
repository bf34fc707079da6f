//! A slot is something that only one action can control at a time, such as a property. The newest action takes it.

use crate::engine::value::{NodeId, Object, Text};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    /// A tweened value, by the name that it is stored under.
    Property(Object, Text),
    /// A node's follower, or its walk.
    Follow(NodeId),
    /// A model's main clip.
    Clip(NodeId),
    /// A model's clip on the named bone and those below it.
    Mask(NodeId, Text),
    /// A model's reach with the named bone.
    Reach(NodeId, Text),
    /// An overlay, by its name.
    Overlay(&'static str),
}

impl Slot {
    /// The slots of all that can move or turn a node, clips aside.
    pub(super) fn pose_of(node: NodeId) -> [Slot; 3] {
        [
            Slot::Follow(node),
            Slot::Property(Object::Node(node), "position".into()),
            Slot::Property(Object::Node(node), "rotation".into()),
        ]
    }

    /// The node that the slot's action moves.
    pub(super) fn node(&self) -> Option<NodeId> {
        match self {
            Slot::Property(Object::Node(id) | Object::Morphs(id), _) => Some(*id),
            Slot::Follow(id) | Slot::Clip(id) | Slot::Mask(id, _) | Slot::Reach(id, _) => Some(*id),
            Slot::Property(..) | Slot::Overlay(_) => None,
        }
    }

    /// Whether an action that loses the slot is removed. A tween goes on with its other values, and a clip fades out.
    pub(super) fn removes_loser(&self) -> bool {
        matches!(self, Slot::Follow(_) | Slot::Reach(..) | Slot::Overlay(_))
    }
}
