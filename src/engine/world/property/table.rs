//! One row of a table of properties, and the ways to write one.

use crate::engine::error::Result;
use crate::engine::value::{Kind, NodeId, Object, Value};
use crate::engine::world::World;

/// Options are applied in the order of the rows.
pub type Table = &'static [Property];

type Getter = fn(&World, Object) -> Value;
/// It is given a value that has been coerced to the property's kind.
type Setter = fn(&mut World, Object, &Value) -> Result<()>;

pub struct Property {
    pub name: &'static str,
    pub kind: Kind,
    pub role: Role,
    /// The name of the stored value that a write changes. For most properties that is their own.
    pub stored_name: &'static str,
    pub get: Getter,
    pub set: Setter,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Part of the object's state, which a save merges.
    Stored,
    /// Another way to read and write what is stored.
    Derived,
    ReadOnly,
    /// Given at creation, and read-only from then on.
    Fixed,
    /// Stored, but not for scripts.
    Hidden,
}

pub const fn stored(name: &'static str, kind: Kind, get: Getter, set: Setter) -> Property {
    Property { name, kind, role: Role::Stored, stored_name: name, get, set }
}

pub const fn derived(name: &'static str, kind: Kind, get: Getter, set: Setter) -> Property {
    stored(name, kind, get, set).with_role(Role::Derived)
}

pub const fn hidden(name: &'static str, get: Getter, set: Setter) -> Property {
    stored(name, Kind::Other, get, set).with_role(Role::Hidden)
}

pub const fn read_only(name: &'static str, get: Getter) -> Property {
    stored(name, Kind::Other, get, |_, _, _| Ok(())).with_role(Role::ReadOnly)
}

pub const fn set_at_creation(name: &'static str, get: Getter) -> Property {
    read_only(name, get).with_role(Role::Fixed)
}

impl Property {
    pub const fn with_role(self, role: Role) -> Property {
        Property { role, ..self }
    }

    /// Names the stored value that a derived property writes, so that two tweens of that value never run together.
    pub const fn writing(self, stored_name: &'static str) -> Property {
        Property { stored_name, ..self }
    }
}

/// A struct that holds the properties of some objects, as a `Camera` does for a camera's node.
pub trait Holder {
    fn of(world: &World, object: Object) -> &Self;
    fn of_mut(world: &mut World, object: Object) -> &mut Self;
}

/// The message of a panic that cannot happen: a getter or a setter is given only objects of its own kind.
pub const WRONG_KIND_MESSAGE: &str = "a table is used only for the kind of object that it is written for";

pub fn node_id(object: Object) -> NodeId {
    let Object::Node(id) = object else { unreachable!("{WRONG_KIND_MESSAGE}") };
    id
}

/// Implements [`Holder`] from two expressions, which give an `Option<&Self>` and an `Option<&mut Self>`.
macro_rules! holder {
    ($type:ty, |$world:ident, $object:ident| $find:expr, $find_mut:expr) => {
        impl Holder for $type {
            fn of($world: &World, $object: Object) -> &Self {
                $find.expect($crate::engine::world::property::table::WRONG_KIND_MESSAGE)
            }
            fn of_mut($world: &mut World, $object: Object) -> &mut Self {
                $find_mut.expect($crate::engine::world::property::table::WRONG_KIND_MESSAGE)
            }
        }
    };
}

/// A stored property that is one field of a [`Holder`]: `field!(Camera, "iso", Kind::POSITIVE, exposure.iso)`.
macro_rules! field {
    ($holder:ty, $name:literal, $kind:expr, $($path:tt)+) => {
        $crate::engine::world::property::table::stored(
            $name,
            $kind,
            |world, object| <$holder>::of(world, object).$($path)+.value(),
            |world, object, value| {
                <$holder>::of_mut(world, object).$($path)+ = value.to()?;
                Ok(())
            },
        )
    };
}

/// The same for a hidden property.
macro_rules! hidden_field {
    ($holder:ty, $name:literal, $($path:tt)+) => {
        field!($holder, $name, Kind::Other, $($path)+).with_role($crate::engine::world::Role::Hidden)
    };
}

pub(super) use {field, hidden_field, holder};
