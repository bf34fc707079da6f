//! What `vec3`, `quat` and `mat4` share: each is an immutable userdata with components, methods and operators.

use mlua::{Table, Value as LuaValue};

use super::{Api, Call};
use crate::engine::error::{Error, Result, invalid};
use crate::engine::script::budget::CALL_COST;
use crate::engine::script::convert::{key_text, simple, sorted_names};
use crate::engine::script::stack::{Item, Metatables, Pushed, RegisteredTable};
use crate::engine::value::{Plain, Value};

const COMPONENT_NAMES: [&str; 4] = ["x", "y", "z", "w"];

pub struct MathType {
    /// The name of the type, and of the global that makes one. Its methods are those under `glue.methods.NAME`.
    pub name: &'static str,
    pub metatable: fn(&Metatables) -> &RegisteredTable,
    /// A line of Lua, for the error that a write to a component gets.
    pub how_to_change: &'static str,
}

impl MathType {
    /// `construct` is what a call of the global does. Its arguments begin at 1.
    pub fn install<T: Plain>(&self, api: &Api, construct: impl Fn(&Call) -> Result<T> + 'static) -> Result<()> {
        let MathType { name, how_to_change, .. } = *self;
        let metatable = self.metatable(api);
        let methods = api.registered_table(&format!("glue.methods.{name}"))?;
        api.metamethod(metatable, "__index", move |call| read_member(call, name, &methods))?;
        api.metamethod(metatable, "__newindex", move |_| -> Result<()> {
            Err(invalid!("a {name} cannot be changed; assign a new one, as in {how_to_change}"))
        })?;
        api.metamethod(metatable, "__tostring", |call| Ok(call.value(0)?.to_string()))?;
        api.metamethod(metatable, "__eq", |call| match (call.item(0), call.item(1)) {
            (Item::Value(a), Item::Value(b)) => Ok(a == b),
            _ => Ok(false),
        })?;
        api.metamethod(metatable, "__concat", |call| {
            let text = |index| call.raw(index).to_string().unwrap_or_default();
            Ok(call.lua.create_string(text(0) + &text(1))?)
        })?;

        let constructor = api.closure(name, move |call| call.reply(construct(call)?))?;
        Ok(api.seal(name)?.raw_set("__call", constructor)?)
    }

    /// Adds an operator, by its metamethod's name, such as `__add`.
    pub fn operator<R: Plain>(
        &self,
        api: &Api,
        metamethod: &str,
        apply: impl Fn(&Value, &Value) -> Result<R> + 'static,
    ) -> Result<()> {
        api.metamethod(self.metatable(api), metamethod, move |call| {
            call.host.charge(CALL_COST)?;
            call.reply(apply(&call.value(0)?, &call.value(1)?)?)
        })
    }

    fn metatable<'a>(&self, api: &'a Api) -> &'a Table {
        &(self.metatable)(&api.host.bridge.metatables).table
    }
}

/// Takes a value and a key. Returns a component or a method.
#[inline]
fn read_member(call: &Call, type_name: &str, methods: &RegisteredTable) -> Result<Pushed> {
    if let Some(index) = component_index(call.item(1))
        && let Item::Value(this) = call.item(0)
        && let Some(number) = component(&this, index)
    {
        return call.reply(number);
    }
    if let Some(method) = call.reply_with_field(methods, 1) {
        return Ok(method);
    }
    match call.raw(1) {
        LuaValue::String(_) => Err(unknown_field(call, type_name, &methods.table)),
        // A number beyond the last component gives nil, so that `ipairs` ends.
        _ => call.reply(()),
    }
}

/// A component goes by its letter, or by its number from 1. This gives its index from 0.
#[inline]
fn component_index(key: Item) -> Option<usize> {
    match key {
        Item::String(key) => COMPONENT_NAMES.iter().position(|name| name.as_bytes() == key),
        Item::Value(Value::Integer(number)) => usize::try_from(number).ok()?.checked_sub(1),
        _ => None,
    }
}

#[inline]
fn component(value: &Value, index: usize) -> Option<f64> {
    match value {
        Value::Vec3(vector) => vector.to_array().get(index).copied(),
        Value::Quat(quat) => quat.to_array().get(index).copied(),
        _ => None,
    }
}

#[cold]
fn unknown_field(call: &Call, type_name: &str, methods: &Table) -> Error {
    let this = simple(call.raw(0)).unwrap_or_default();
    let count = (0..).take_while(|index| component(&this, *index).is_some()).count();
    let known = COMPONENT_NAMES[..count].iter().map(|name| name.to_string()).chain(sorted_names(methods));
    Error::unknown(format_args!("field of a {type_name}"), &key_text(call.raw(1)), known)
}
