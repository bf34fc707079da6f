//! Standard Lua, less whatever reaches outside, never ends, or differs from run to run.

use std::rc::Rc;

use mlua::chunk::ChunkMode;
use mlua::{Function, Lua, LuaOptions, StdLib, Value as LuaValue};

use super::api::{Api, Call};
use super::budget;
use super::fault::{self, BUILT_IN};
use super::key_order::sorted_keys;
use super::memory::MeteredLua;
use super::sources::Source;
use crate::engine::assets::embedded_text;
use crate::engine::error::{Error, Result, ensure};
use crate::engine::limits;
use crate::engine::value::Text;

pub fn open() -> Result<MeteredLua> {
    let libraries = StdLib::COROUTINE | StdLib::TABLE | StdLib::STRING | StdLib::UTF8 | StdLib::MATH | StdLib::DEBUG;
    // SAFETY: mlua counts the debug library as unsafe because it can tamper with userdata. `lua/glue.lua` takes what
    // it needs of it, and hides it before any script runs.
    let lua = unsafe { Lua::unsafe_new_with(libraries, LuaOptions::default()) };
    Ok(MeteredLua::new(lua)?)
}

pub fn compile(lua: &Lua, name: &str, text: &str) -> mlua::Result<Function> {
    super::budget::charge_budget(lua, 2000 + text.len());
    lua.load(crate::engine::lexer::without_shebang(text)).set_name(name).set_mode(ChunkMode::Text).into_function()
}

/// Gives the Lua half of the sandbox what it needs from Rust, and runs it.
pub fn install(api: &Api) -> Result<()> {
    let lua = api.lua;
    let host = Rc::clone(api.host);
    let look = move |lua: &Lua, ()| {
        host.memory.collect_if_due(lua)?;
        host.charge(budget::STRIDE.into()).map_err(|error| fault::raise(lua, error))
    };
    budget::watch(lua, lua.create_function(look)?)?;
    api.raw("glue.charge", |call| {
        call.host.charge(call.raw(0).as_number().or(call.raw(0).as_integer().map(|n| n as f64)).unwrap_or(0.0) as i64)
    })?;
    api.raw("glue.charge_heap", |call| call.host.charge(call.host.memory.used() as i64 / 16))?;
    api.raw("glue.charge_pattern", charge_pattern)?;
    api.raw("glue.words", |call| {
        Ok(if let LuaValue::Error(error) = call.raw(0) { Some(fault::words(error)) } else { None })
    })?;
    api.host.bridge.glue.raw_set("built_in", BUILT_IN)?;
    api.raw("glue.sorted_keys", sorted_keys)?;
    api.raw("glue.module", module)?;
    super::names::install(api)?;
    api.raw("glue.print", |call| {
        let line = call.raw(0).as_string().map(|line| line.as_bytes().to_vec()).unwrap_or_default();
        call.host.charge(500 + line.len() as i64)?;
        call.host.outside.print(&line);
        Ok(())
    })?;
    let parts = [
        ("glue", include_str!("lua/glue.lua")),
        ("order", include_str!("lua/order.lua")),
        ("guards", include_str!("lua/guards.lua")),
        ("state", include_str!("lua/state.lua")),
        ("names", include_str!("lua/names.lua")),
    ];
    parts
        .into_iter()
        .try_for_each(|(name, text)| Ok(compile(lua, &format!("{BUILT_IN}{name}"), text)?.call(&api.host.bridge.glue)?))
}

/// Takes the name of a string function that searches, and then its arguments.
fn charge_pattern(call: &Call) -> Result<()> {
    let (Some(name), Some(text), Some(pattern)) =
        (call.raw(0).as_string(), call.raw(1).as_string(), call.raw(2).as_string())
    else {
        return Ok(());
    };
    let text = text.as_bytes();
    let pattern = pattern.as_bytes();
    if name == "find" && !matches!(call.raw(4), LuaValue::Nil | LuaValue::Boolean(false)) {
        return call.host.charge((text.len() * (1 + pattern.len() / 32) / 32) as i64);
    }
    let start = call.raw(3).as_integer().filter(|_| name != "gsub").unwrap_or(1);
    let start =
        if start < 0 { text.len().saturating_sub(start.unsigned_abs() as usize) } else { (start.max(1) - 1) as usize };
    // In `gmatch` a leading ^ is an ordinary character.
    let pattern =
        if name == "gmatch" && pattern.starts_with(b"^") { [b"%", &*pattern].concat() } else { pattern.to_vec() };
    call.host.charge(super::pattern::steps(
        &text,
        &pattern,
        start,
        name == "gsub" || name == "gmatch",
        limits::INSTRUCTIONS as u64,
    ) as i64)
}

/// A module's chunk, from the script's folder or else the built-in library; or nil and its syntax error.
fn module(call: &Call) -> Result<(Option<Function>, Option<String>)> {
    let name: Text = call.get(0, "module")?;
    ensure!(!name.ends_with(".lua"), "write require(\"{}\"), without .lua", name.trim_end_matches(".lua"));
    let path = name.replace('.', "/").trim_start_matches('/').to_owned();
    let assets = call.host.world().assets.clone();
    let file = format!("{path}.lua");
    let compiled = match (assets.text_if_present(&file)?, embedded_text(&format!("scripts/lib/{file}"))) {
        (Some(text), _) => {
            let source = Source { text: text.clone(), module: Some(name.clone()) };
            call.host.sources.borrow_mut().add(file.as_str().into(), source);
            compile(call.lua, &format!("@{file}"), &text)
        }
        (None, Some(text)) => compile(call.lua, &format!("{BUILT_IN}{file}"), text),
        (None, None) => {
            let library =
                crate::engine::assets::embedded_folder("lib").filter_map(|(file, _)| file.strip_suffix(".lua"));
            let alike = library.filter(|known| strsim::damerau_levenshtein(known, &name) <= 2);
            return Err(match Error::unknown("module", &name, alike) {
                Error::Unknown { nearest: None, .. } => assets.missing(&file),
                unknown => unknown,
            });
        }
    };
    Ok(compiled.map_or_else(|error| (None, Some(fault::words(&error))), |chunk| (Some(chunk), None)))
}
