//! What `vec3`, `quat` and `mat4` share: each is an immutable userdata with components, methods and operators.

use mlua::{Table, Value as LuaValue};

use super::{Api, Call};
use crate::engine::error::{Error, Result, invalid};
use crate::engine::script::budget::CALL_COST;
use crate::engine::script::convert::{key_text, sorted_names};
use crate::engine::script::stack::{Item, Metatables, Pushed, RegisteredTable};
use crate::engine::value::Plain;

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
        api.metamethod(metatable, "__eq", |call| Ok(call.item(0) == call.item(1)))?;
        api.metamethod(metatable, "__concat", |call| Ok(joined_text(call, 0)? + &joined_text(call, 1)?))?;

        let constructor = api.closure(name, move |call| call.reply(construct(call)?))?;
        Ok(api.seal(name)?.raw_set("__call", constructor)?)
    }

    /// Adds an operator, by its metamethod's name, such as `__add`.
    pub fn operator<A: Plain, B: Plain, R: Plain>(
        &self,
        api: &Api,
        metamethod: &str,
        apply: impl Fn(A, B) -> Result<R> + 'static,
    ) -> Result<()> {
        api.metamethod(self.metatable(api), metamethod, move |call| {
            call.host.charge(CALL_COST)?;
            call.reply(apply(call.parse(0)?, call.parse(1)?)?)
        })
    }

    fn metatable<'a>(&self, api: &'a Api) -> &'a Table {
        &(self.metatable)(&api.host.bridge.metatables).table
    }
}

/// An operand of `..` as text.
fn joined_text(call: &Call, index: usize) -> Result<String> {
    match call.raw(index) {
        // The sandbox's `tostring` shows no address, which would differ from run to run.
        value @ (LuaValue::Table(_) | LuaValue::Function(_) | LuaValue::Thread(_)) => {
            Ok(call.host.bridge.glue_function("tostring")?.call(value)?)
        }
        other => Ok(other.to_string().unwrap_or_default()),
    }
}

/// Takes a value and a key. Returns a component or a method.
#[inline(always)]
fn read_member(call: &Call, type_name: &str, methods: &RegisteredTable) -> Result<Pushed> {
    if let Some(index) = component_index(call.item(1))
        && let Some(number) = component(call.item(0), index)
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
        Item::Integer(number) => usize::try_from(number).ok()?.checked_sub(1),
        _ => None,
    }
}

#[inline]
fn component(item: Item, index: usize) -> Option<f64> {
    match item {
        Item::Vec3(vector) => vector.to_array().get(index).copied(),
        Item::Quat(quat) => quat.to_array().get(index).copied(),
        _ => None,
    }
}

#[cold]
fn unknown_field(call: &Call, type_name: &str, methods: &Table) -> Error {
    let count = (0..).take_while(|index| component(call.item(0), *index).is_some()).count();
    let known = COMPONENT_NAMES[..count].iter().map(|name| name.to_string()).chain(sorted_names(methods));
    Error::unknown(format_args!("field of a {type_name}"), &key_text(call.raw(1)), known)
}
