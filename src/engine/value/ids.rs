//! Names for the things in a world. An id is never used twice, and ids run in order of creation.

use super::Text;
use crate::engine::error::{Result, ensure};

/// A thing's number in order of creation, and the slot that holds it. Slots are used again; numbers never are.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(pub u64);

impl Key {
    /// Enough for the limits on nodes and stages. The number has 40 bits beside them.
    const SLOT_BITS: u32 = 20;

    pub fn new(number: u64, slot: usize) -> Key {
        Key(number << Self::SLOT_BITS | slot as u64)
    }

    #[inline]
    pub fn slot(self) -> usize {
        (self.0 & ((1 << Self::SLOT_BITS) - 1)) as usize
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub Key);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StageId(pub Key);

macro_rules! indices {
    ($($name:ident)*) => {$(
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

indices!(ViewId TextureId);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ActionId(pub u64);

impl ViewId {
    pub const MAIN: ViewId = ViewId(0);
}

/// Anything that has properties.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Object {
    Node(NodeId),
    View(ViewId),
    Stage(StageId),
    Texture(TextureId),
    Action(ActionId),
    Environment,
    /// The morphs of a model.
    Morphs(NodeId),
    Time,
}

impl Object {
    pub fn described(self) -> &'static str {
        match self {
            Object::Node(_) => "a node",
            Object::View(_) => "a view",
            Object::Stage(_) => "a rig stage",
            Object::Texture(_) => "a texture",
            Object::Action(_) => "an action",
            Object::Environment => "the environment",
            Object::Morphs(_) => "a model's morphs",
            Object::Time => "time",
        }
    }
}

/// A line's id, or a shot's, names a file on any system, and must not lead out of its folder.
pub fn checked_id(id: Text) -> Result<Text> {
    let is_plain = id.chars().all(|letter| letter.is_alphanumeric() || "-_. ".contains(letter));
    let has_ends = !id.is_empty() && id.trim_matches(['.', ' ']) == &*id;
    ensure!(is_plain && has_ends && id.len() <= 100, "id: it names a file, so use up to 100 letters, digits, - and _");
    Ok(id)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_cannot_leave_its_folder() {
        for id in ["", "..", "../a", "a/b", "a\\b", "c:a", "a.", ".a", "a\n"] {
            assert!(checked_id(id.into()).is_err(), "{id}");
        }
        assert!(checked_id("scène 2.b_take-3".into()).is_ok());
    }
}
