//! Opens standard Lua, less whatever reaches outside, never ends, or differs from run to run.
//!
//! The files in `lua/` do most of that. This gives them the Rust functions that they need, and runs them.

use std::rc::Rc;

use mlua::chunk::ChunkMode;
use mlua::{Function, Lua, LuaOptions, StdLib, Value as LuaValue};

use super::api::{Api, Call};
use super::budget::{self, HOOK_INTERVAL, charge_budget};
use super::diagnose::raise;
use super::fault::{BUILT_IN, message_of};
use super::key_order::sorted_keys;
use super::memory::MeteredLua;
use super::pattern::{self, Extent};
use super::stack::Item;
use crate::engine::error::Result;
use crate::engine::lexer::without_shebang;
use crate::engine::limits;

/// The files in `lua/`, in the order that they run. Each sees the standard functions that those before it replaced.
const LUA_FILES: [(&str, &str); 8] = [
    ("glue", include_str!("lua/glue.lua")),
    ("coroutines", include_str!("lua/coroutines.lua")),
    ("require", include_str!("lua/require.lua")),
    ("stages", include_str!("lua/stages.lua")),
    ("order", include_str!("lua/order.lua")),
    ("guards", include_str!("lua/guards.lua")),
    ("state", include_str!("lua/state.lua")),
    ("names", include_str!("lua/names.lua")),
];

/// What compiling costs in Lua instructions, beside one for each byte.
const COMPILE_COST: usize = 2000;
/// What `print` costs, beside one instruction for each byte.
const PRINT_COST: i64 = 500;
/// The bytes of heap that a collection goes through for the cost of one instruction.
const COLLECTED_BYTES_PER_INSTRUCTION: i64 = 16;
/// The bytes that a search with no pattern compares for the cost of one instruction.
const COMPARED_BYTES_PER_INSTRUCTION: usize = 32;

pub fn open() -> Result<MeteredLua> {
    let libraries = StdLib::COROUTINE | StdLib::TABLE | StdLib::STRING | StdLib::UTF8 | StdLib::MATH | StdLib::DEBUG;
    // SAFETY: mlua counts the debug library as unsafe because it can tamper with userdata. `lua/glue.lua` hides it
    // before any script runs.
    let lua = unsafe { Lua::unsafe_new_with(libraries, LuaOptions::default()) };
    Ok(MeteredLua::new(lua)?)
}

/// Compiles source text, and never bytecode.
pub fn compile(lua: &Lua, name: &str, text: &str) -> mlua::Result<Function> {
    charge_budget(lua, COMPILE_COST + text.len());
    lua.load(without_shebang(text)).set_name(name).set_mode(ChunkMode::Text).into_function()
}

/// The API must be installed already, since the Lua files build on it.
pub fn install(api: &Api) -> Result<()> {
    let host = Rc::clone(api.host);
    let hook = api.lua.create_function(move |lua, ()| {
        host.memory.collect_if_due(lua)?;
        host.charge(HOOK_INTERVAL.into()).map_err(|error| raise(lua, error))
    })?;
    budget::set_hook(api.lua, hook)?;

    api.raw("glue.charge", charge)?;
    api.raw("glue.charge_heap", |call| {
        call.host.charge(call.host.memory.used() as i64 / COLLECTED_BYTES_PER_INSTRUCTION)
    })?;
    api.raw("glue.charge_pattern", charge_pattern)?;
    api.raw("glue.host_error_message", |call| match call.raw(0) {
        LuaValue::Error(error) => Ok(Some(message_of(error))),
        _ => Ok(None),
    })?;
    api.raw("glue.sorted_keys", sorted_keys)?;
    api.raw("glue.print", print)?;

    let glue = &api.host.bridge.glue;
    glue.raw_set("built_in", BUILT_IN)?;
    for (name, text) in LUA_FILES {
        compile(api.lua, &format!("{BUILT_IN}{name}"), text)?.call::<()>(glue)?;
    }
    Ok(())
}

/// Takes a number of instructions.
fn charge(call: &Call) -> Result<()> {
    let instructions = match call.item(0) {
        Item::Integer(integer) => integer,
        Item::Number(number) => number as i64,
        _ => 0,
    };
    call.host.charge(instructions)
}

fn print(call: &Call) -> Result<()> {
    let line = call.raw(0).as_string().map(|line| line.as_bytes().to_vec()).unwrap_or_default();
    call.host.charge(PRINT_COST + line.len() as i64)?;
    call.host.outside.print(&line);
    Ok(())
}

/// Takes the name of a string function that searches, and then its arguments: the text, the pattern, and so on.
fn charge_pattern(call: &Call) -> Result<()> {
    let (LuaValue::String(function), LuaValue::String(text), LuaValue::String(pattern)) =
        (call.raw(0), call.raw(1), call.raw(2))
    else {
        return Ok(());
    };
    let text = text.as_bytes();
    let pattern = pattern.as_bytes();

    let is_plain_search = function == "find" && !matches!(call.raw(4), LuaValue::Nil | LuaValue::Boolean(false));
    if is_plain_search {
        let compared = text.len() * (1 + pattern.len() / COMPARED_BYTES_PER_INSTRUCTION);
        return call.host.charge((compared / COMPARED_BYTES_PER_INSTRUCTION) as i64);
    }

    // Lua counts from 1, or from the end if the position is negative. The third argument of `gsub` is no position.
    let position = if function == "gsub" { 1 } else { call.raw(3).as_integer().unwrap_or(1) };
    let start = if position < 0 {
        text.len().saturating_sub(position.unsigned_abs() as usize)
    } else {
        (position.max(1) - 1) as usize
    };
    let mut pattern = pattern.to_vec();
    // In `gmatch` a leading ^ is an ordinary character.
    if function == "gmatch" && pattern.starts_with(b"^") {
        pattern.insert(0, b'%');
    }
    let extent = if function == "gsub" || function == "gmatch" { Extent::AllMatches } else { Extent::FirstMatch };
    let steps = pattern::count_steps(&text, &pattern, start, extent, limits::INSTRUCTIONS as u64);
    call.host.charge(steps as i64)
}
