//! One call from Lua into Rust: reading its arguments, and noting which line of the script it came from.

use std::cell::{OnceCell, RefMut};
use std::ops::Range;

use glam::DVec3;
use mlua::{Function, Lua, Table, Value as LuaValue};

use crate::engine::error::{Error, Result, invalid};
use crate::engine::math::Time;
use crate::engine::script::diagnose::caller_line;
use crate::engine::script::host::Host;
use crate::engine::script::stack::{Arguments, Item, Pushed, RegisteredTable};
use crate::engine::script::{ConstructorCall, Timing};
use crate::engine::source_line::SourceLine;
use crate::engine::value::{ActionId, Kind, Object, Plain, Target, Text, Value};
use crate::engine::world::World;

/// Arguments count from 0. Where a method takes a `name`, that is the argument's name for any error.
pub struct Call<'a> {
    pub lua: &'a Lua,
    pub host: &'a Host,
    pub arguments: Arguments<'a>,
    /// The arguments as mlua holds values. Making those is slow, so it waits until one is asked for.
    held: OnceCell<Vec<LuaValue>>,
}

impl<'a> Call<'a> {
    #[inline(always)]
    pub fn new(host: &'a Host, arguments: Arguments<'a>) -> Call<'a> {
        Call { lua: arguments.stack.lua, host, arguments, held: OnceCell::new() }
    }

    /// An argument as Lua gave it, or nil. A function that scripts call in every tick should use [`Call::item`].
    pub fn raw(&self, index: usize) -> &LuaValue {
        self.all_raw().get(index).unwrap_or(const { &LuaValue::Nil })
    }

    pub fn all_raw(&self) -> &[LuaValue] {
        self.held.get_or_init(|| (0..self.arguments.count).map(|index| self.arguments.slot(index).to_lua()).collect())
    }

    /// An argument as it lies on the stack.
    #[inline(always)]
    pub fn item(&self, index: usize) -> Item<'a> {
        self.arguments.slot(index).read(&self.host.bridge.metatables)
    }

    #[inline]
    pub fn value(&self, index: usize) -> Result<Value> {
        self.host.slot_value(self.arguments.slot(index))
    }

    /// An argument as a `T`. An error does not name the argument.
    #[inline(always)]
    pub fn parse<T: Plain>(&self, index: usize) -> Result<T> {
        // The last arm would do for all. The others let the compiler leave out the `Value` for numbers and vectors.
        match self.item(index) {
            Item::Integer(integer) => Value::Integer(integer).to(),
            Item::Number(number) => Value::Number(number).to(),
            Item::Vec3(vector) => Value::Vec3(vector).to(),
            _ => self.value(index)?.to(),
        }
    }

    pub fn get<T: Plain>(&self, index: usize, name: &str) -> Result<T> {
        self.parse(index).map_err(|error| error.within(name))
    }

    /// An argument that must be of a kind, such as a number within a range.
    pub fn get_as<T: Plain>(&self, index: usize, name: &str, kind: Kind) -> Result<T> {
        kind.coerce(&self.value(index)?).and_then(|value| value.to()).map_err(|error| error.within(name))
    }

    /// The object that a method was called on.
    pub fn this<T: Plain>(&self) -> Result<T> {
        self.parse(0).or_else(|error| {
            // A destroyed node is no sign of a dot.
            self.value(0)?;
            Err(invalid!("{error}; call a method with a colon, not a dot"))
        })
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
        match self.arguments.slot(index).to_lua() {
            LuaValue::Function(function) => Ok(function),
            _ => Err(self.mismatch(index, name, "a function")),
        }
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

    /// Gives the call its one result.
    #[inline(always)]
    pub fn reply(&self, result: impl Plain) -> Result<Pushed> {
        self.reply_with(&result.value())
    }

    #[inline(always)]
    pub fn reply_with(&self, result: &Value) -> Result<Pushed> {
        self.arguments.stack.push(self.host, result)
    }

    /// Replies with what a table has under the key that is an argument, unless that is nil.
    #[inline(always)]
    pub fn reply_with_field(&self, table: &RegisteredTable, key_index: usize) -> Option<Pushed> {
        self.arguments.stack.push_field(table, self.arguments.slot(key_index))
    }

    /// A value for a call that has several results.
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
    #[inline(always)]
    pub(super) fn note_result(&self, result: &Value) {
        if let Value::Object(object) = *result {
            self.note_object(object);
        }
    }

    fn note_object(&self, object: Object) {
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
