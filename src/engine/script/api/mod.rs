//! The Lua API, one file for each namespace. Each function converts its arguments, borrows the world, and lets go.

mod acting;
mod director;
mod game;
mod handles;
mod input;
mod math;
mod matrix;
mod rigs;
mod scene;
#[cfg(test)]
mod tests;
mod ui;
mod vector;

use std::cell::RefMut;
use std::rc::Rc;

use mlua::{Function, IntoLuaMulti, Lua, MultiValue, Table, Value as LuaValue};

use super::fault::{self, raise};
use super::host::Host;
use crate::engine::error::{Error, Result};
use crate::engine::source_line::SourceLine;
use crate::engine::value::{ActionId, Plain, Value};
use crate::engine::world::World;

/// What a call into Rust costs, in Lua instructions.
const CALL_COST: i64 = 40;
/// The same, for one that searches the scene.
pub(super) const SEARCH_COST: i64 = 1000;

pub fn install(lua: &Lua, host: &Rc<Host>) -> Result<()> {
    let api = Api { lua, host };
    let namespaces =
        [vector::install, matrix::install, math::install, scene::install, director::install, input::install];
    namespaces
        .into_iter()
        .chain([ui::install, game::install, acting::install, rigs::install, handles::install, super::sandbox::install])
        .try_for_each(|install| install(&api))
}

type Body<R> = Box<dyn Fn(&Call) -> Result<R>>;

pub struct Api<'a> {
    pub lua: &'a Lua,
    pub host: &'a Rc<Host>,
}

impl Api<'_> {
    /// The table at a dotted path, made if need be. A path that begins with `glue` is hidden from scripts.
    pub fn table(&self, path: &str) -> Result<Table> {
        path.split('.').filter(|name| !name.is_empty()).try_fold(self.lua.globals(), |holder, name| {
            if name == "glue" {
                return Ok(self.host.bridge.glue.clone());
            }
            let table = holder.raw_get::<Option<Table>>(name)?.map_or_else(|| self.lua.create_table(), Ok)?;
            holder.raw_set(name, &table)?;
            Ok(table)
        })
    }

    /// A function whose errors name it as `name`.
    pub fn closure<R: IntoLuaMulti + 'static>(
        &self,
        name: &str,
        body: impl Fn(&Call) -> Result<R> + 'static,
    ) -> Result<Function> {
        self.boxed(name, Box::new(body))
    }

    /// Boxed, so that mlua's plumbing is compiled once for each type of result rather than for each function.
    fn boxed<R: IntoLuaMulti + 'static>(&self, name: &str, body: Body<R>) -> Result<Function> {
        let host = Rc::clone(self.host);
        let name = name.to_owned();
        Ok(self.lua.create_function(move |lua, arguments: MultiValue| {
            let call = Call { lua, host: &host, arguments };
            let result = host.charge(CALL_COST).and_then(|()| body(&call));
            result.and_then(|result| host.catch_up(lua).map(|()| result)).map_err(|error| match &*name {
                "" => raise(lua, error),
                name if !name.contains(':') && call.has_table_as_self() => {
                    raise(lua, format_args!("{name}: call it with a dot, not a colon"))
                }
                name => raise(lua, error.within(name)),
            })
        })?)
    }

    /// Adds a function that returns Lua values.
    pub fn raw<R: IntoLuaMulti + 'static>(
        &self,
        path: &str,
        body: impl Fn(&Call) -> Result<R> + 'static,
    ) -> Result<()> {
        self.put(path, self.boxed(&shown_name(path), Box::new(body))?)
    }

    fn put(&self, path: &str, function: Function) -> Result<()> {
        let (holder, name) = path.rsplit_once('.').unwrap_or(("", path));
        Ok(self.table(holder)?.raw_set(name, function)?)
    }

    /// Adds a function that returns one of the world's values.
    pub fn function<R: Plain>(&self, path: &str, body: impl Fn(&Call) -> Result<R> + 'static) -> Result<()> {
        self.raw(path, move |call| {
            let result = body(call)?.value();
            call.enter(&result);
            call.host.lua_value(call.lua, &result)
        })
    }

    /// Makes a misspelt name in a namespace an error that offers the nearest one.
    pub fn seal(&self, path: &str, shown: &'static str) -> Result<Table> {
        let meta = self.lua.create_table()?;
        meta.raw_set(
            "__index",
            self.closure("", move |call| Err::<(), _>(unknown_in(&call.table(0, "")?, shown, call.raw(1))))?,
        )?;
        self.table(path)?.set_metatable(Some(meta.clone()))?;
        Ok(meta)
    }
}

/// The name by which scripts know the function at a path.
fn shown_name(path: &str) -> String {
    match path.split('.').collect::<Vec<_>>()[..] {
        ["glue", "methods", kind, name] => format!("{kind}:{name}"),
        ["glue", "native", module, name] => format!("{module}.{name}"),
        ["glue", ..] => String::new(),
        _ => path.to_owned(),
    }
}

fn names_in(table: &Table) -> Vec<String> {
    let mut names: Vec<String> = table.pairs::<String, LuaValue>().flatten().map(|(name, _)| name).collect();
    names.sort();
    names
}

fn unknown_in(table: &Table, shown: &str, key: &LuaValue) -> Error {
    Error::unknown(format_args!("name in {shown}"), &key_text(key), names_in(table))
}

/// A key, for a message.
fn key_text(key: &LuaValue) -> String {
    match super::convert::simple(key) {
        Some(Value::Text(text)) => text.to_string(),
        other => other.unwrap_or(Value::Opaque(key.type_name())).to_string(),
    }
}

/// One call from Lua. Arguments count from 0.
pub struct Call<'a> {
    pub lua: &'a Lua,
    pub host: &'a Host,
    pub arguments: MultiValue,
}

impl Call<'_> {
    pub fn raw(&self, index: usize) -> &LuaValue {
        self.arguments.get(index).unwrap_or(const { &LuaValue::Nil })
    }

    pub fn value(&self, index: usize) -> Result<Value> {
        self.host.value(self.raw(index))
    }

    /// An argument, with its name in any error.
    pub fn get<T: Plain>(&self, index: usize, name: &str) -> Result<T> {
        self.value(index).and_then(|value| value.to()).map_err(|error| error.within(name))
    }

    /// The object that a method was called on.
    pub fn this<T: Plain>(&self) -> Result<T> {
        self.value(0)?.to().map_err(|error| Error::Invalid(format!("{error}; call a method with a colon, not a dot")))
    }

    /// Whether it was written as `table:name()`.
    fn has_table_as_self(&self) -> bool {
        self.raw(0).is_table()
            && self.lua.inspect_stack(0, |frame| frame.names().name_what == Some("method")) == Some(true)
    }

    fn wrong(&self, index: usize, name: &str, expected: &str) -> Error {
        self.value(index).map_or_else(|error| error, |value| value.mismatch(expected)).within(name)
    }

    pub fn function(&self, index: usize, name: &str) -> Result<Function> {
        self.raw(index).as_function().cloned().ok_or_else(|| self.wrong(index, name, "a function"))
    }

    pub fn table(&self, index: usize, name: &str) -> Result<Table> {
        self.raw(index).as_table().cloned().ok_or_else(|| self.wrong(index, name, "a table"))
    }

    pub fn give(&self, value: impl Plain) -> Result<LuaValue> {
        self.host.lua_value(self.lua, &value.value())
    }

    /// Convert every argument before this is called: converting borrows the world too.
    pub fn world(&self) -> RefMut<'_, World> {
        self.host.world_mut()
    }

    pub fn source(&self) -> SourceLine {
        fault::caller(self.lua).unwrap_or_default()
    }

    /// Notes the caller's line, for a call that makes a camera or begins a shot.
    pub fn sign(&self) {
        self.world().clock.caller.source = self.source();
    }

    /// Notes the caller's line on an action that can fail later.
    pub fn signed(&self, id: ActionId) -> ActionId {
        self.world().actions.set_source(id, self.source());
        id
    }
}
