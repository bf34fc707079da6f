//! Each property, declared once. Constructors, Lua, tweens, reloads and the inspector all work from these tables.

mod action;
mod camera;
mod node;
mod stage;
mod view;

use super::{News, Work, World};
use crate::error::{Error, Result, ensure, invalid};
use crate::rig::Options;
use crate::scene::Body;
use crate::value::{Kind, Object, Text, Value};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Part of the object's state, which a reload merges.
    Stored,
    /// Another way to read and write what is stored.
    Derived,
    ReadOnly,
    /// Given at creation, and read-only from then on.
    Fixed,
    /// Stored, but not for scripts.
    Hidden,
}

pub struct Property {
    pub name: &'static str,
    pub kind: Kind,
    pub role: Role,
    get: fn(&World, Object) -> Value,
    set: fn(&mut World, Object, &Value) -> Result<()>,
}

/// A struct that some objects have. A table that names one is used only for objects that have it.
trait Holder {
    fn of(world: &World, object: Object) -> &Self;
    fn of_mut(world: &mut World, object: Object) -> &mut Self;
}

const IN_TABLE: &str = "the object has what its table names";

macro_rules! holder {
    ($type:ty, |$world:ident, $object:ident| $get:expr, $get_mut:expr) => {
        impl $crate::director::property::Holder for $type {
            fn of($world: &World, $object: Object) -> &Self {
                let find: fn(&World, Object) -> Option<&Self> = |$world, $object| $get;
                find($world, $object).expect($crate::director::property::IN_TABLE)
            }
            fn of_mut($world: &mut World, $object: Object) -> &mut Self {
                $get_mut.expect($crate::director::property::IN_TABLE)
            }
        }
    };
}

/// A property that is one field of a [`Holder`].
macro_rules! field {
    ($holder:ty, $name:literal, $kind:expr, $($path:tt)+) => {
        property(
            $name,
            $kind,
            Role::Stored,
            |world, object| <$holder>::of(world, object).$($path)+.value(),
            |world, object, value| {
                <$holder>::of_mut(world, object).$($path)+ = value.to()?;
                Ok(())
            },
        )
    };
}

use {field, holder};

const fn property(
    name: &'static str,
    kind: Kind,
    role: Role,
    get: fn(&World, Object) -> Value,
    set: fn(&mut World, Object, &Value) -> Result<()>,
) -> Property {
    Property { name, kind, role, get, set }
}

const fn reading(name: &'static str, get: fn(&World, Object) -> Value) -> Property {
    property(name, Kind::Other, Role::ReadOnly, get, |_, _, _| Ok(()))
}

const fn fixed(name: &'static str, get: fn(&World, Object) -> Value) -> Property {
    Property { role: Role::Fixed, ..reading(name, get) }
}

const fn hidden(property: Property) -> Property {
    Property { role: Role::Hidden, ..property }
}

const fn derived(property: Property) -> Property {
    Property { role: Role::Derived, ..property }
}

type Table = &'static [Property];

impl World {
    /// The object's tables, each with the object that it describes: a shot's options are its camera's too.
    fn tables(&self, object: Object) -> [(Object, Table); 3] {
        let mut tables: [(Object, Table); 3] = [(object, &[]); 3];
        (tables[1].1, tables[2].1) = match object {
            Object::Node(id) => match self.scene.get(id).map(|node| &node.body) {
                None => return tables,
                Some(Body::Empty) => (node::NODE, &[][..]),
                Some(Body::Shape(_)) => (node::NODE, node::SHAPE),
                Some(Body::Model(_)) => (node::NODE, node::MODEL),
                Some(Body::Light(_)) => (node::NODE, node::LIGHT),
                Some(Body::Path(_)) => (node::NODE, node::PATH),
                Some(Body::Camera(body)) => {
                    tables[0] = body.shot.map_or(tables[0], |shot| self.tables(Object::Stage(shot))[2]);
                    (node::NODE, camera::CAMERA)
                }
            },
            Object::View(_) => (view::VIEW, &[][..]),
            Object::Texture(_) => (view::TEXTURE, &[][..]),
            Object::Environment => (view::ENVIRONMENT, &[][..]),
            Object::Stage(id) => self.stage(id).map_or((&[][..], &[][..]), |stage| stage::tables(&stage.options)),
            Object::Action(id) => match self.actions.recall(id).map(|action| &action.work) {
                Some(Work::Follow(_)) => (action::ACTION, action::FOLLOWER),
                Some(Work::Clip(_)) => (action::ACTION, action::CLIP),
                _ => (action::ACTION, &[][..]),
            },
        };
        tables
    }

    fn properties(&self, object: Object) -> impl Iterator<Item = (Object, &'static Property)> + use<> {
        self.tables(object).into_iter().flat_map(|(owner, table)| table.iter().map(move |property| (owner, property)))
    }

    fn find(&self, object: Object, name: &str) -> Option<(Object, &'static Property)> {
        let each = self.tables(object).into_iter();
        each.filter_map(|(owner, table)| Some((owner, table.iter().find(|property| property.name == name)?))).next()
    }

    /// The options that a Lua stage declares.
    fn declared(&self, object: Object) -> &[(Text, Kind)] {
        let Object::Stage(id) = object else { return &[] };
        if let Some(Options::Scripted(scripted)) = self.stage(id).map(|stage| &stage.options) {
            &scripted.declared
        } else {
            &[]
        }
    }

    /// Every property, hidden ones too, in the order that options are applied.
    pub fn listing(&self, object: Object) -> Vec<(Text, Kind, Role)> {
        let own = self.properties(object).map(|(_, property)| (property.name.into(), property.kind, property.role));
        own.chain(self.declared(object).iter().map(|(name, kind)| (name.clone(), *kind, Role::Stored))).collect()
    }

    fn about(&self, object: Object, name: &str) -> Option<(Kind, Role)> {
        let declared =
            || self.declared(object).iter().find(|(known, _)| **known == *name).map(|(_, kind)| (*kind, Role::Stored));
        self.find(object, name).map(|(_, property)| (property.kind, property.role)).or_else(declared)
    }

    /// Whether scripts can read it.
    pub fn has_property(&self, object: Object, name: &str) -> bool {
        self.about(object, name).is_some_and(|(_, role)| role != Role::Hidden)
    }

    /// The error for a name that is no property, nor one of `others`.
    pub fn unknown_property<'a>(
        &self,
        object: Object,
        what: &str,
        name: &str,
        others: impl Iterator<Item = &'a str>,
    ) -> Error {
        let known = self.listing(object).into_iter().filter(|(.., role)| *role != Role::Hidden).map(|(name, ..)| name);
        Error::unknown(what, name, known.chain(others.map(Text::from)))
    }

    /// A script's reading of a property, or None if there is no such one.
    pub fn read(&mut self, object: Object, name: &str) -> Result<Option<Value>> {
        Ok(match (object, self.find(object, name)) {
            // The one reading that can change the world: it makes eyes for an actor that has none.
            (Object::Node(id), Some(_)) if name == "eyes" => Some(Value::Object(Object::Node(self.scene.eyes(id)?))),
            (_, Some((owner, property))) => {
                (property.role != Role::Hidden).then(|| self.without_dead((property.get)(self, owner)))
            }
            (_, None) => self.has_property(object, name).then(|| self.get(object, name)).transpose()?,
        })
    }

    /// Reads hidden properties too.
    pub fn get(&self, object: Object, name: &str) -> Result<Value> {
        if let Some((owner, property)) = self.find(object, name) {
            return Ok(self.without_dead((property.get)(self, owner)));
        }
        match (self.declared(object).iter().position(|(known, _)| **known == *name), object) {
            (Some(index), Object::Stage(id)) => Ok(self.without_dead(stage::scripted_value(self, id, index))),
            _ => Err(self.unknown_property(object, "property", name, std::iter::empty())),
        }
    }

    /// Writes hidden properties too.
    pub fn set(&mut self, object: Object, name: &str, value: &Value) -> Result<()> {
        let result = match (self.find(object, name), object) {
            (Some((owner, property)), _) => {
                property.kind.coerce(value).and_then(|value| (property.set)(self, owner, &value))
            }
            (None, Object::Stage(id)) => stage::set_scripted(self, id, name, value),
            (None, _) => Err(self.unknown_property(object, "property", name, std::iter::empty())),
        };
        match object {
            Object::Stage(id) if matches!(self.stage(id).map(|stage| &stage.options), Some(Options::Scripted(_))) => {
                self.news.push(News::Options(id));
            }
            Object::Action(id) if result.is_ok() => self.follow_edit(id),
            _ => {}
        }
        result.map_err(|error| error.within(name))
    }

    /// The kind of a property that scripts may write.
    pub fn writable(&self, object: Object, name: &str) -> Result<Kind> {
        match self.about(object, name) {
            Some((kind, Role::Stored | Role::Derived)) => Ok(kind),
            Some((_, Role::ReadOnly)) => Err(invalid!("{name} is read-only")),
            Some((_, Role::Fixed)) => Err(invalid!("{name} is fixed at creation")),
            _ => Err(self.unknown_property(object, "property", name, std::iter::empty())),
        }
    }

    /// A script's writing of a property.
    pub fn assign(&mut self, object: Object, name: &str, value: &Value) -> Result<()> {
        self.writable(object, name)?;
        if !camera::LINKED.contains(&name) {
            return self.set(object, name, value);
        }
        let before = self.get(object, name)?;
        self.set(object, name, value)?;
        camera::check(self, object).inspect_err(|_| drop(self.set(object, name, &before)))
    }

    /// Checks what must hold between a property that has been written and the object's others.
    pub(super) fn check_linked(&self, object: Object, name: &str) -> Result<()> {
        if camera::LINKED.contains(&name) { camera::check(self, object) } else { Ok(()) }
    }

    pub(super) fn check_options(&self, object: Object, options: &Value) -> Result<()> {
        for (name, _) in options.fields()? {
            match self.about(object, name) {
                Some((_, Role::ReadOnly)) => return Err(invalid!("{name} is read-only")),
                None | Some((_, Role::Hidden)) => {
                    return Err(self.unknown_property(object, "option", name, std::iter::empty()));
                }
                Some(_) => {}
            }
        }
        for [a, b] in [["fov", "focal_length"], ["duration", "speed"]] {
            let both = !options.field(a).is_nil() && !options.field(b).is_nil();
            ensure!(!both || matches!(object, Object::Stage(_)), "give either {a} or {b}, not both");
        }
        Ok(())
    }

    /// Applies a constructor's options in the tables' order, so that the result does not depend on Lua's.
    pub fn configure(&mut self, object: Object, options: &Value) -> Result<()> {
        self.check_options(object, options)?;
        let declared = self.declared(object).to_vec();
        let own = self
            .properties(object)
            .filter(|(_, property)| property.role != Role::Fixed)
            .map(|(_, property)| property.name);
        for name in own.map(|name| -> &str { name }).chain(declared.iter().map(|(name, _)| &**name)) {
            match options.field(name) {
                Value::Nil => {}
                value => self.set(object, name, value)?,
            }
        }
        camera::check(self, object)?;
        node::check(self, object)
    }

    pub fn all_alive(&self, value: &Value) -> bool {
        match value {
            Value::Object(object) => self.is_alive(*object),
            Value::List(items) => items.iter().all(|item| self.all_alive(item)),
            Value::Record(fields) => fields.iter().all(|(_, field)| self.all_alive(field)),
            _ => true,
        }
    }

    /// What has been destroyed reads as nil, and drops out of lists.
    fn without_dead(&self, value: Value) -> Value {
        match value {
            value if self.all_alive(&value) => value,
            Value::List(items) => Value::List(items.into_iter().filter(|item| self.all_alive(item)).collect()),
            _ => Value::Nil,
        }
    }
}
