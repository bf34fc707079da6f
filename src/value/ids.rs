//! Names for the things in a world. An id is never used twice, and ids run in order of creation.

macro_rules! ids {
    ($($name:ident)*) => {$(
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);
    )*};
}

macro_rules! indices {
    ($($name:ident)*) => {$(
        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids!(NodeId ViewId StageId TextureId);
indices!(NodeId ViewId TextureId);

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
        }
    }
}
