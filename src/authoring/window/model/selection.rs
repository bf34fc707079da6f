//! The selected node or view, which stays selected across a save.

use crate::authoring::window::lua;
use crate::engine::input::Owner;
use crate::engine::value::{NodeId, Object, Text};
use crate::engine::world::World;

/// It has both an id and a name, since ids change with a save and names need not be unique.
#[derive(Debug, Clone, PartialEq)]
pub struct Selection {
    pub object: Object,
    pub name: Text,
}

impl Selection {
    pub fn of(world: &World, object: Object) -> Selection {
        Selection { object, name: lua::name_of(world, object) }
    }

    /// How an event or the source map refers to it, which is by name.
    pub fn owner(&self) -> Owner {
        match self.object {
            Object::View(_) => Owner::View(self.name.clone()),
            _ => Owner::Node(self.name.clone()),
        }
    }

    /// Finds it in a world: by its id if that still has the same name, or else by its name.
    pub fn find(&self, world: &World) -> Option<Object> {
        if let Object::Node(id) = self.object
            && world.scene.get(id).is_some_and(|node| *node.name() == self.name)
        {
            return Some(self.object);
        }
        world.owner(&self.owner()).ok()
    }

    /// The same, if it is a node.
    pub fn node(&self, world: &World) -> Option<NodeId> {
        match self.find(world)? {
            Object::Node(id) => Some(id),
            _ => None,
        }
    }
}
