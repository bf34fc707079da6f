//! One call from Lua into Rust: reading its arguments, and noting which line of the script it came from.

use std::cell::RefMut;
use std::ops::Range;

use glam::DVec3;
use mlua::{Function, Lua, MultiValue, Table, Value as LuaValue};

use crate::engine::error::{Error, Result, invalid};
use crate::engine::math::Time;
use crate::engine::script::diagnose::caller_line;
use crate::engine::script::host::Host;
use crate::engine::script::{ConstructorCall, Timing};
use crate::engine::source_line::SourceLine;
use crate::engine::value::{ActionId, Kind, Object, Plain, Target, Text, Value};
use crate::engine::world::World;

/// Arguments count from 0. Where a method takes a `name`, that is the argument's name for any error.
pub struct Call<'a> {
    pub lua: &'a Lua,
    pub host: &'a Host,
    pub arguments: MultiValue,
}

impl Call<'_> {
    /// An argument as Lua gave it, or nil.
    pub fn raw(&self, index: usize) -> &LuaValue {
        self.arguments.get(index).unwrap_or(const { &LuaValue::Nil })
    }

    pub fn value(&self, index: usize) -> Result<Value> {
        self.host.value(self.raw(index))
    }

    pub fn get<T: Plain>(&self, index: usize, name: &str) -> Result<T> {
        self.value(index).and_then(|value| value.to()).map_err(|error| error.within(name))
    }

    /// An argument that must be of a kind, such as a number within a range.
    pub fn get_as<T: Plain>(&self, index: usize, name: &str, kind: Kind) -> Result<T> {
        kind.coerce(&self.value(index)?).and_then(|value| value.to()).map_err(|error| error.within(name))
    }

    /// The object that a method was called on.
    pub fn this<T: Plain>(&self) -> Result<T> {
        self.value(0)?.to().map_err(|error| invalid!("{error}; call a method with a colon, not a dot"))
    }

    /// Where in the world an argument that is a target is now.
    pub fn point(&self, index: usize, name: &str) -> Result<DVec3> {
        let target: Target = self.get(index, name)?;
        Ok(self.world().scene.locate(target))
    }

    /// An argument that is a vector, at length 1.
    pub fn direction(&self, index: usize, name: &str) -> Result<DVec3> {
        self.get::<DVec3>(index, name)?.try_normalize().ok_or_else(|| invalid!("{name} cannot be zero"))
    }

    /// An argument that is shown as text. A number will do.
    pub fn text(&self, index: usize, name: &str) -> Result<Text> {
        text_or_number(&self.value(index)?).map_err(|error| error.within(name))
    }

    pub fn function(&self, index: usize, name: &str) -> Result<Function> {
        self.raw(index).as_function().cloned().ok_or_else(|| self.mismatch(index, name, "a function"))
    }

    pub fn table(&self, index: usize, name: &str) -> Result<Table> {
        self.raw(index).as_table().cloned().ok_or_else(|| self.mismatch(index, name, "a table"))
    }

    pub fn optional_table(&self, index: usize, name: &str) -> Result<Option<Table>> {
        if self.raw(index).is_nil() { Ok(None) } else { Ok(Some(self.table(index, name)?)) }
    }

    fn mismatch(&self, index: usize, name: &str, expected: &str) -> Error {
        match self.value(index) {
            Ok(value) => value.mismatch(expected).within(name),
            Err(error) => error.within(name),
        }
    }

    /// Whether the call was written as `table:name()`.
    pub fn was_made_with_colon(&self) -> bool {
        self.raw(0).is_table()
            && self.lua.inspect_stack(0, |frame| frame.names().name_what == Some("method")) == Some(true)
    }

    pub fn to_lua(&self, value: impl Plain) -> Result<LuaValue> {
        self.host.lua_value(self.lua, &value.value())
    }

    /// Convert every argument before this is called: converting borrows the world too.
    pub fn world(&self) -> RefMut<'_, World> {
        self.host.world_mut()
    }

    /// The innermost line of the user's that led to the call.
    pub fn source(&self) -> SourceLine {
        caller_line(self.lua).unwrap_or_default()
    }

    /// Tells the world the caller's line, before a call that makes a camera or begins a shot.
    pub fn note_caller(&self) {
        self.world().clock.caller.source = self.source();
    }

    /// Gives an action the caller's line, which is blamed if the action fails later. Returns the action.
    pub fn note_source_of(&self, action: ActionId) -> ActionId {
        self.world().actions.set_source(action, self.source());
        action
    }

    /// Notes where the call's result came from, if that is an object: for saves, and in any source map.
    pub(super) fn note_result(&self, result: &Value) {
        let Value::Object(object) = *result else { return };
        self.note_creation_site(object);
        self.host.makers.borrow_mut().note(object, &self.host.world());
        if self.host.outside.source_map.is_none() {
            return;
        }
        match object {
            Object::Node(_) | Object::View(_) | Object::Stage(_) => self.note_constructor_call(object),
            Object::Action(id) => {
                let world = self.host.world();
                if let Some(end) = world.actions.action(id).and_then(|action| action.end(&world.scene, &world.clock)) {
                    self.note_timing(world.clock.caller.moment..end, Some(id));
                }
            }
            _ => {}
        }
    }

    /// A call counts as a constructor's if its first argument is a table of options.
    fn note_constructor_call(&self, object: Object) {
        let Some(source_map) = &self.host.outside.source_map else { return };
        if !self.raw(0).is_table() {
            return;
        }
        let Ok(options) = self.value(0) else { return };
        let name = match object {
            Object::Stage(_) => Text::default(),
            _ => self.host.world().get(object, "name").and_then(|name| name.to()).unwrap_or_default(),
        };
        source_map.borrow_mut().add_constructor_call(|| ConstructorCall {
            object,
            name,
            place: self.source(),
            options,
        });
    }

    /// Notes in any source map the time that a sequence's action takes, or with no action its plain wait.
    pub(super) fn note_timing(&self, span: Range<Time>, action: Option<ActionId>) {
        if let Some(source_map) = &self.host.outside.source_map
            && self.host.world().clock.caller.in_sequence
        {
            let is_waited_for = action.is_none();
            source_map.borrow_mut().add_timing(|| Timing { place: self.source(), span, action, is_waited_for });
        }
    }

    pub(super) fn note_wait_for(&self, action: ActionId) {
        if let Some(source_map) = &self.host.outside.source_map {
            source_map.borrow_mut().mark_waited_for(action);
        }
    }
}

/// A string, or a number written out.
pub fn text_or_number(value: &Value) -> Result<Text> {
    if value.as_number().is_some() { Ok(value.to_string().into()) } else { value.to() }
}
