//! The ids of the things in a world. An id is never used twice, and ids sort in order of creation.

/// A thing's serial number and the index of the slot that holds it, packed into one integer.
///
/// A slot is used again once its thing is gone, but a serial number never is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(pub u64);

impl Key {
    /// The low bits, which hold the slot: enough for the limits on nodes and stages. The number has 40 bits above them.
    const SLOT_BITS: u32 = 20;
    const SLOT_MASK: u64 = (1 << Self::SLOT_BITS) - 1;

    pub fn new(number: u64, slot: usize) -> Key {
        Key(number << Self::SLOT_BITS | slot as u64)
    }

    #[inline]
    pub fn slot(self) -> usize {
        (self.0 & Self::SLOT_MASK) as usize
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub Key);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StageId(pub Key);

/// An index into the world's list of views.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ViewId(pub u32);

impl ViewId {
    pub const MAIN: ViewId = ViewId(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An index into the world's list of textures.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TextureId(pub u32);

impl TextureId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ActionId(pub u64);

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
    /// What kind of thing it is, in the words of an error message.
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
