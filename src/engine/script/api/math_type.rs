//! What `vec3`, `quat` and `mat4` share: each is an immutable userdata with components, methods and operators.

use std::rc::Rc;

use mlua::{Lua, Table, UserDataFields, UserDataMethods, Value as LuaValue};

use super::{Api, Call};
use crate::engine::error::{Error, Result};
use crate::engine::script::budget::CALL_COST;
use crate::engine::script::convert::{key_text, simple, sorted_names};
use crate::engine::script::diagnose::raise;
use crate::engine::script::host::Host;
use crate::engine::value::{Plain, Value};

const COMPONENT_NAMES: [&str; 4] = ["x", "y", "z", "w"];

pub struct MathType<T> {
    /// The name of the type, and of the global that makes one. Its methods are those under `glue.methods.NAME`.
    pub name: &'static str,
    /// The component at an index from 0, if the type has one there.
    pub component: fn(&T, usize) -> Option<f64>,
    pub operators: &'static [Operator],
    /// What a call of the global does. The arguments begin at 1.
    pub construct: fn(&Call) -> Result<T>,
    /// A line of Lua, for the error that a write to a component gets.
    pub how_to_change: &'static str,
}

#[derive(Clone, Copy)]
pub struct Operator {
    /// Such as `__add`.
    pub metamethod: &'static str,
    pub apply: fn(&Value, &Value) -> Result<Value>,
}

impl<T: Plain + PartialEq + 'static> MathType<T> {
    pub fn install(self, api: &Api) -> Result<()> {
        let MathType { name, component, operators, construct, how_to_change } = self;
        let methods = api.table(&format!("glue.methods.{name}"))?;
        api.lua.register_userdata_type::<T>(|data| {
            data.add_meta_field("__name", name);
            data.add_meta_method("__index", move |lua, this, key: LuaValue| {
                if let Some(number) = component_index(&key).and_then(|index| component(this, index)) {
                    return Ok(LuaValue::Number(number));
                }
                let method: LuaValue = methods.raw_get(&key)?;
                // A number beyond the last component gives nil, so that `ipairs` ends.
                if method.is_nil() && key.is_string() {
                    let count = (0..).take_while(|index| component(this, *index).is_some()).count();
                    return Err(raise(lua, unknown_field(name, &key, &COMPONENT_NAMES[..count], &methods)));
                }
                Ok(method)
            });
            data.add_meta_function("__newindex", move |lua, ()| -> mlua::Result<()> {
                Err(raise(lua, format_args!("a {name} cannot be changed; assign a new one, as in {how_to_change}")))
            });
            data.add_meta_method("__tostring", |_, this, ()| Ok(this.value().to_string()));
            data.add_meta_function("__eq", |_, (a, b): (LuaValue, LuaValue)| Ok(simple(&a) == simple(&b)));
            data.add_meta_function("__concat", |lua, (a, b): (LuaValue, LuaValue)| {
                lua.create_string(a.to_string().unwrap_or_default() + &b.to_string().unwrap_or_default())
            });
            for operator in operators {
                let host = Rc::clone(api.host);
                data.add_meta_function(operator.metamethod, move |lua, (a, b): (LuaValue, LuaValue)| {
                    operator.run(lua, &host, &a, &b).map_err(|error| raise(lua, error))
                });
            }
        })?;
        let constructor = api.closure(name, move |call| call.to_lua(construct(call)?))?;
        Ok(api.seal(name)?.raw_set("__call", constructor)?)
    }
}

impl Operator {
    #[inline]
    fn run(&self, lua: &Lua, host: &Host, a: &LuaValue, b: &LuaValue) -> Result<LuaValue> {
        host.charge(CALL_COST)?;
        let result = (self.apply)(&host.value(a)?, &host.value(b)?)?;
        host.lua_value(lua, &result)
    }
}

/// A component goes by its letter, or by its number from 1.
#[inline]
fn component_index(key: &LuaValue) -> Option<usize> {
    match key {
        LuaValue::String(key) => {
            let key = key.as_bytes();
            COMPONENT_NAMES.iter().position(|name| name.as_bytes() == &*key)
        }
        other => other.as_usize()?.checked_sub(1),
    }
}

fn unknown_field(type_name: &str, key: &LuaValue, components: &[&str], methods: &Table) -> Error {
    let known = components.iter().map(|name| name.to_string()).chain(sorted_names(methods));
    Error::unknown(format_args!("field of a {type_name}"), &key_text(key), known)
}
