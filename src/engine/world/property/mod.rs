//! Each property, declared once. Constructors, Lua, tweens, reloads and the inspector all work from these tables.

mod action;
mod camera;
mod node;
mod view;

use super::World;
use crate::engine::actions::Work;
use crate::engine::error::{Error, Result, ensure, invalid};
use crate::engine::mail::News;
use crate::engine::rig::Stage;
use crate::engine::scene::Body;
use crate::engine::value::{Kind, NodeId, Object, Plain, StageId, Text, Value};

pub use camera::SHOT_POSE;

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
    /// The stored value that a write changes. For most that is the property itself.
    stored: &'static str,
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
        impl $crate::engine::world::property::Holder for $type {
            fn of($world: &World, $object: Object) -> &Self {
                let find: fn(&World, Object) -> Option<&Self> = |$world, $object| $get;
                find($world, $object).expect($crate::engine::world::property::IN_TABLE)
            }
            fn of_mut($world: &mut World, $object: Object) -> &mut Self {
                $get_mut.expect($crate::engine::world::property::IN_TABLE)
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
    Property { name, kind, role, stored: name, get, set }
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

impl Property {
    /// Says that it is another way to write a stored value, so that two tweens of that value never run together.
    const fn writing(self, stored: &'static str) -> Property {
        Property { stored, ..self }
    }
}

/// Where a property is declared.
#[derive(Clone, Copy)]
enum Found {
    Row(&'static Property),
    /// Among a stage's own options, at this place.
    Option(StageId, usize, Kind),
    /// Among a model's morphs, at this place.
    Morph(NodeId, usize),
}

type Table = &'static [Property];

impl World {
    fn rows(&self, object: Object) -> impl Iterator<Item = &'static Property> + use<> {
        let tables: [Table; 2] = match object {
            Object::Node(id) => match self.scene.get(id).map(|node| &node.body) {
                None => [&[], &[]],
                Some(Body::Empty) => [node::NODE, &[]],
                Some(Body::Shape(_)) => [node::NODE, node::SHAPE],
                Some(Body::Model(_)) => [node::NODE, node::MODEL],
                Some(Body::Light(_)) => [node::NODE, node::LIGHT],
                Some(Body::Path(_)) => [node::NODE, node::PATH],
                Some(Body::Camera(_)) => [node::NODE, camera::CAMERA],
            },
            Object::View(_) => [view::VIEW, &[]],
            Object::Texture(_) => [view::TEXTURE, &[]],
            Object::Environment => [view::ENVIRONMENT, &[]],
            Object::Time => [view::TIME, &[]],
            Object::Stage(_) | Object::Morphs(_) => [&[], &[]],
            Object::Action(id) => match self.actions.recall(id).map(|action| &action.work) {
                Some(Work::Follow(_)) => [action::ACTION, action::FOLLOWER],
                Some(Work::Clip(_)) => [action::ACTION, action::CLIP],
                Some(Work::Sound(_)) => [action::ACTION, action::SOUND],
                Some(Work::Line(_)) => [action::ACTION, action::LINE],
                _ => [action::ACTION, &[]],
            },
        };
        tables.into_iter().flatten()
    }

    /// The stage whose options are the object's properties: the object itself, or a camera's shot.
    fn stage_of(&self, object: Object) -> Option<(StageId, &Stage)> {
        let id = match object {
            Object::Stage(id) => id,
            Object::Node(id) => self.scene.camera(id)?.shot?,
            _ => return None,
        };
        Some((id, self.cameras.stage(id)?))
    }

    /// The names of a model's morphs, if that is what the object is.
    pub fn morph_names(&self, object: Object) -> &[Text] {
        let Object::Morphs(id) = object else { return &[] };
        self.scene.get(id).and_then(|node| node.model()).map_or(&[], |body| &body.asset.anatomy().morphs)
    }

    fn find(&self, object: Object, name: &str) -> Option<Found> {
        if let Object::Morphs(id) = object {
            return self.morph_names(object).iter().position(|known| **known == *name).map(|at| Found::Morph(id, at));
        }
        let option = self.stage_of(object).and_then(|(id, stage)| {
            let (index, (_, kind)) = stage.options().enumerate().find(|(_, (known, _))| *known == name)?;
            Some(Found::Option(id, index, kind))
        });
        option.or_else(|| self.rows(object).find(|row| row.name == name).map(Found::Row))
    }

    /// Every property, hidden ones too, in the order that options are applied.
    fn each(&self, object: Object) -> impl Iterator<Item = (&str, Kind, Role)> {
        let options = self.stage_of(object).into_iter().flat_map(|(_, stage)| stage.options());
        options
            .map(|(name, kind)| (name, kind, Role::Stored))
            .chain(self.rows(object).map(|it| (it.name, it.kind, it.role)))
            .chain(self.morph_names(object).iter().map(|name| (&**name, Kind::NUMBER, Role::Derived)))
    }

    pub fn listing(&self, object: Object) -> Vec<(Text, Kind, Role)> {
        self.each(object).map(|(name, kind, role)| (name.into(), kind, role)).collect()
    }

    fn about(&self, object: Object, name: &str) -> Option<(Kind, Role)> {
        Some(match self.find(object, name)? {
            Found::Row(row) => (row.kind, row.role),
            Found::Option(.., kind) => (kind, Role::Stored),
            Found::Morph(..) => (Kind::NUMBER, Role::Derived),
        })
    }

    /// The name of the stored value that a property writes.
    pub fn stored_name(&self, object: Object, name: &Text) -> Text {
        if let Some(Found::Row(row)) = self.find(object, name) { row.stored.into() } else { name.clone() }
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
            (_, Some(Found::Row(Property { role: Role::Hidden, .. })) | None) => None,
            (_, Some(found)) => Some(self.without_dead(self.value_at(object, found))),
        })
    }

    fn value_at(&self, object: Object, found: Found) -> Value {
        match found {
            Found::Row(row) => (row.get)(self, object),
            Found::Morph(id, at) => self.meshes_with(id, at).first().map(|morph| self.scene.morph(*morph)).value(),
            Found::Option(id, index, _) => self.cameras.stage(id).map_or(Value::Nil, |it| it.get(index, &self.scene)),
        }
    }

    fn meshes_with(&self, model: NodeId, morph: usize) -> Vec<(NodeId, usize)> {
        self.scene.morphs_named(model, &self.morph_names(Object::Morphs(model))[morph])
    }

    fn require(&self, object: Object, name: &str) -> Result<Found> {
        self.find(object, name).ok_or_else(|| self.unknown_property(object, "property", name, std::iter::empty()))
    }

    /// Reads hidden properties too.
    pub fn get(&self, object: Object, name: &str) -> Result<Value> {
        self.require(object, name).map(|found| self.without_dead(self.value_at(object, found)))
    }

    /// The value as it is held, with any nodes in it that have been destroyed. None if there is no such property.
    pub fn held(&self, object: Object, name: &str) -> Option<Value> {
        self.find(object, name).map(|found| self.value_at(object, found))
    }

    /// Writes a property, hidden or not, and does nothing more.
    pub fn store(&mut self, object: Object, name: &str, value: &Value) -> Result<()> {
        let stored = self.require(object, name).and_then(|found| match found {
            Found::Row(row) => row.kind.coerce(value).and_then(|value| (row.set)(self, object, &value)),
            Found::Morph(id, at) => value
                .to()
                .map(|weight| self.meshes_with(id, at).into_iter().for_each(|it| self.scene.set_morph(it, weight))),
            Found::Option(id, index, _) => self.cameras.stage_mut(id).map_or(Ok(()), |stage| {
                self.mail.news.extend(stage.as_scripted().map(|_| News::Options(id)));
                stage.set(index, &self.scene, value)
            }),
        });
        stored.map_err(|error| error.within(name))
    }

    /// Writes a property, hidden or not. A follower or a clip goes on from what it now says.
    pub fn set(&mut self, object: Object, name: &str, value: &Value) -> Result<()> {
        self.store(object, name, value)?;
        if let Object::Action(id) = object {
            self.follow_edit(id);
        }
        Ok(())
    }

    /// The kind of a property that scripts may write.
    pub fn writable(&self, object: Object, name: &str) -> Result<Kind> {
        ensure!(!camera::is_shot_pose(self, object, name), "{name}: {SHOT_POSE}");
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
    pub fn check_linked(&self, object: Object, name: &str) -> Result<()> {
        if camera::LINKED.contains(&name) { camera::check(self, object) } else { Ok(()) }
    }

    pub fn check_options(&self, object: Object, options: &Value) -> Result<()> {
        for (name, _) in options.fields()? {
            ensure!(!camera::is_shot_pose(self, object, name), "{name}: {SHOT_POSE}");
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
        let writable = self.each(object).filter(|(.., role)| *role != Role::Fixed);
        let fields = options.fields()?;
        let given: Vec<_> = writable.filter_map(|(name, ..)| fields.iter().find(|field| *field.0 == *name)).collect();
        for (name, value) in given.into_iter().filter(|(_, value)| !value.is_nil()) {
            self.set(object, name, value)?;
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
    pub fn without_dead(&self, value: Value) -> Value {
        match value {
            value if self.all_alive(&value) => value,
            Value::List(items) => Value::List(items.into_iter().filter(|item| self.all_alive(item)).collect()),
            // A table of options outlasts what one of its lists holds.
            Value::Record(fields)
                if fields.iter().all(|(_, it)| matches!(it, Value::List(_)) || self.all_alive(it)) =>
            {
                Value::Record(fields.into_iter().map(|(name, it)| (name, self.without_dead(it))).collect())
            }
            _ => Value::Nil,
        }
    }
}
