//! Reads and writes properties by name. Constructors, Lua, tweens, the merge and the inspector all come through here.
//!
//! Each property is declared once, as a row of a table in one of the files beside this one.

mod action;
mod camera;
mod environment;
mod follower;
mod lookup;
mod node;
mod path;
mod scenery;
mod table;
mod view;

use super::World;
use crate::engine::error::{Result, ensure, invalid};
use crate::engine::messages::HostMessage;
use crate::engine::value::{Kind, NodeId, Object, Plain, Value};
pub use camera::SHOT_POSE;
use lookup::Declaration;
pub use table::Role;

/// Pairs of options that say the same thing in two ways.
const EXCLUSIVE_OPTIONS: [[&str; 2]; 2] = [["fov", "focal_length"], ["duration", "speed"]];

/// Reading.
impl World {
    /// Reads a property for a script. None if there is no such property, or if it is hidden.
    pub fn read(&mut self, object: Object, name: &str) -> Result<Option<Value>> {
        let Some(found) = self.find_property(object, name) else { return Ok(None) };
        self.wake_for_property(object, name);
        // Reading an actor's eyes makes a node for them, if it has none.
        if let Object::Node(id) = object
            && name == "eyes"
        {
            return Ok(Some(self.scene.eyes(id)?.value()));
        }
        if found.role() == Role::Hidden {
            return Ok(None);
        }
        Ok(Some(self.without_dead(self.value_of(object, found))))
    }

    /// Reads any property, hidden or not.
    pub fn get(&self, object: Object, name: &str) -> Result<Value> {
        let found = self.require_property(object, name)?;
        Ok(self.without_dead(self.value_of(object, found)))
    }

    /// The same with any destroyed nodes left in the value. None if there is no such property.
    pub(super) fn get_raw(&self, object: Object, name: &str) -> Option<Value> {
        Some(self.value_of(object, self.find_property(object, name)?))
    }

    #[inline(always)]
    fn value_of(&self, object: Object, found: Declaration) -> Value {
        match found {
            Declaration::Row(row) => (row.get)(self, object),
            Declaration::StageOption { stage, index, .. } => {
                self.cameras.stage(stage).map_or(Value::Nil, |stage| stage.get(index, &self.scene))
            }
            Declaration::Morph { model, index } => {
                let name = &self.morph_names(Object::Morphs(model))[index];
                self.scene.find_morphs(model, name).first().map(|morph| self.scene.morph_weight(*morph)).value()
            }
        }
    }

    /// Whether nothing that a value refers to has been destroyed.
    pub(super) fn all_alive(&self, value: &Value) -> bool {
        match value {
            Value::Object(object) => self.is_alive(*object),
            Value::List(items) => items.iter().all(|item| self.all_alive(item)),
            Value::Record(fields) => fields.iter().all(|(_, field)| self.all_alive(field)),
            _ => true,
        }
    }

    /// What has been destroyed reads as nil, and drops out of lists.
    #[inline(always)]
    pub(super) fn without_dead(&self, value: Value) -> Value {
        if self.all_alive(&value) { value } else { self.living_part(value) }
    }

    #[cold]
    fn living_part(&self, value: Value) -> Value {
        // A table of options outlasts an item of one of its lists, but not one of its own fields.
        let lasts = |field: &Value| matches!(field, Value::List(_)) || self.all_alive(field);
        match value {
            Value::List(items) => Value::List(items.into_iter().filter(|item| self.all_alive(item)).collect()),
            Value::Record(fields) if fields.iter().all(|(_, field)| lasts(field)) => {
                Value::Record(fields.into_iter().map(|(name, field)| (name, self.without_dead(field))).collect())
            }
            _ => Value::Nil,
        }
    }
}

/// Writing. Each of `assign`, `set` and `store` does less than the one before.
impl World {
    /// Writes a property for a script, which may write only some. A value that clashes with another is taken back.
    pub fn assign(&mut self, object: Object, name: &str, value: &Value) -> Result<()> {
        let found = self.find_writable(object, name)?;
        if !camera::LINKED.contains(&name) {
            return self.set_found(object, name, found, value);
        }
        let before = self.get(object, name)?;
        self.set(object, name, value)?;
        let checked = camera::check(self, object);
        if checked.is_err() {
            self.set(object, name, &before).ok();
        }
        checked
    }

    /// Writes any property, hidden or not. A follower or a clip goes on from what it now says.
    pub fn set(&mut self, object: Object, name: &str, value: &Value) -> Result<()> {
        let found = self.require_property(object, name).map_err(|error| error.within(name))?;
        self.set_found(object, name, found, value)
    }

    fn set_found(&mut self, object: Object, name: &str, found: Declaration, value: &Value) -> Result<()> {
        if let Object::Node(id) = object {
            self.wake(id);
        }
        // A view only lists cameras. Anything else that is given one will read its pose.
        if !matches!(object, Object::View(_)) {
            self.keep_awake(value);
        }
        self.write(object, found, value).map_err(|error| error.within(name))?;
        if let Object::Action(id) = object {
            self.actions.resume_after_change(&mut self.scene, id, self.clock.caller.moment);
        }
        Ok(())
    }

    /// Writes any property, and does nothing more.
    pub fn store(&mut self, object: Object, name: &str, value: &Value) -> Result<()> {
        let stored = self.require_property(object, name).and_then(|found| self.write(object, found, value));
        stored.map_err(|error| error.within(name))
    }

    fn write(&mut self, object: Object, found: Declaration, value: &Value) -> Result<()> {
        match found {
            Declaration::Row(row) => (row.set)(self, object, &row.kind.coerce(value)?),
            Declaration::StageOption { stage: id, index, .. } => {
                let Some(stage) = self.cameras.stage_mut(id) else { return Ok(()) };
                if stage.as_scripted().is_some() {
                    self.messages.for_host.push(HostMessage::Options(id));
                }
                stage.set(index, &self.scene, value)
            }
            Declaration::Morph { model, index } => {
                let weight = value.to()?;
                let name = &self.morph_names(Object::Morphs(model))[index];
                for morph in self.scene.find_morphs(model, name) {
                    self.scene.set_morph_weight(morph, weight);
                }
                Ok(())
            }
        }
    }

    /// Applies a constructor's options in the tables' order, so that the result does not depend on Lua's order.
    pub fn configure(&mut self, object: Object, options: &Value) -> Result<()> {
        self.check_options(object, options)?;
        let fields = options.fields()?;
        // The constructor itself has read the fixed ones.
        let settable = self.each_property(object).filter(|property| property.role != Role::Fixed);
        let given: Vec<_> =
            settable.filter_map(|property| fields.iter().find(|(name, _)| **name == *property.name)).collect();
        for (name, value) in given {
            if !value.is_nil() {
                self.set(object, name, value)?;
            }
        }
        camera::check(self, object)?;
        path::check(self, object)
    }
}

/// Checking.
impl World {
    /// The kind of a property that scripts may write, or else the reason why they may not.
    pub fn writable(&self, object: Object, name: &str) -> Result<Kind> {
        self.find_writable(object, name).map(Declaration::kind)
    }

    #[inline]
    fn find_writable(&self, object: Object, name: &str) -> Result<Declaration> {
        camera::refuse_shot_pose(&self.scene, object, name)?;
        let found = self.require_property(object, name)?;
        match found.role() {
            Role::Stored | Role::Derived => Ok(found),
            Role::ReadOnly => Err(invalid!("{name} is read-only")),
            Role::Fixed => Err(invalid!("{name} is fixed at creation")),
            Role::Hidden => Err(self.unknown_name(object, "property", name)),
        }
    }

    /// Refuses to move or turn a shot, which places itself.
    pub fn require_movable(&self, id: NodeId) -> Result<NodeId> {
        ensure!(!camera::is_placed_by_shot(&self.scene, id), "{SHOT_POSE}");
        Ok(id)
    }

    /// Checks what must hold between a property that has been written and the object's others.
    pub(super) fn check_linked(&self, object: Object, name: &str) -> Result<()> {
        if camera::LINKED.contains(&name) { camera::check(self, object) } else { Ok(()) }
    }

    /// Checks the names of a constructor's options.
    pub(super) fn check_options(&self, object: Object, options: &Value) -> Result<()> {
        for (name, _) in options.fields()? {
            camera::refuse_shot_pose(&self.scene, object, name)?;
            match self.find_property(object, name).map(Declaration::role) {
                Some(Role::Stored | Role::Derived | Role::Fixed) => {}
                Some(Role::ReadOnly) => return Err(invalid!("{name} is read-only")),
                Some(Role::Hidden) | None => return Err(self.unknown_name(object, "option", name)),
            }
        }
        // A stage's options are its own, whatever they are called.
        if !matches!(object, Object::Stage(_)) {
            for [one, other] in EXCLUSIVE_OPTIONS {
                let has_both = !options.field(one).is_nil() && !options.field(other).is_nil();
                ensure!(!has_both, "give either {one} or {other}, not both");
            }
        }
        Ok(())
    }
}
