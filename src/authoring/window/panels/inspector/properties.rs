//! The properties that the inspector lists for an object, and those of them that "Copy as Lua" gives.

use std::collections::BTreeSet;

use crate::authoring::window::lua;
use crate::engine::value::{Kind, Object, Text, Value};
use crate::engine::world::{Role, World};

/// What every node has and few cameras need.
const MINOR_PROPERTIES: [&str; 15] = [
    "name",
    "parent",
    "world_position",
    "world_rotation",
    "tag",
    "layer",
    "aim_offset",
    "aim_damping",
    "aim_level",
    "forward",
    "right",
    "up",
    "height",
    "eyes",
    "children",
];

pub struct Property {
    pub name: Text,
    pub kind: Kind,
    /// Whether a script could assign to it.
    pub is_settable: bool,
}

impl Property {
    /// Whether a node lists it under "More", after what is particular to that node.
    pub fn is_minor(&self) -> bool {
        // A two-shot's `right` is an actor, and not the node's axis.
        let is_actor = &*self.name == "right" && self.is_settable;
        MINOR_PROPERTIES.contains(&&*self.name) && !is_actor
    }
}

/// All that a script can read, each name once. The rig is left out, since its stages are listed by themselves.
pub fn of(world: &World, object: Object) -> Vec<Property> {
    let mut seen = BTreeSet::new();
    let mut properties = Vec::new();
    for listed in world.properties(object) {
        let name = Text::from(listed.name);
        if listed.role != Role::Hidden && &*name != "rig" && seen.insert(name.clone()) {
            let is_settable = matches!(listed.role, Role::Stored | Role::Derived);
            properties.push(Property { name, kind: listed.kind, is_settable });
        }
    }
    properties
}

/// Options for the object's constructor, one on each line: those that were `changed`, and those that say where it is
/// and what it sees.
pub fn as_lua_options(world: &World, object: Object, changed: &BTreeSet<&str>) -> String {
    let mut options = String::new();
    for Property { name, kind, is_settable } in of(world, object) {
        if is_settable
            && let Ok(value) = world.get(object, &name)
            && is_worth_copying(object, &name, &value, changed)
        {
            options += &format!("{name} = {},\n", lua::expression(world, kind, &value));
        }
    }
    options
}

fn is_worth_copying(object: Object, name: &str, value: &Value, changed: &BTreeSet<&str>) -> bool {
    // A constructor refuses `fov` and `focal_length` together. If both were changed, `fov` is given.
    match (object, name) {
        (_, "focal_length") if changed.contains("fov") => false,
        _ if changed.contains(name) => true,
        (Object::Stage(_), _) => !value.is_nil() && value.is_plain(),
        (Object::View(_), _) => matches!(name, "rect" | "order"),
        (_, "fov") => !changed.contains("focal_length"),
        _ => matches!(name, "position" | "rotation"),
    }
}
