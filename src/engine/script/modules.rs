//! Finds the module that `require` names: in the script's folder, or else in the built-in library.

use mlua::Function;

use super::api::{Api, Call};
use super::fault::{BUILT_IN, message_of};
use super::sandbox::compile;
use super::sources::Source;
use crate::engine::assets::{Assets, embedded_folder, embedded_text};
use crate::engine::error::{Error, Result, ensure};
use crate::engine::value::Text;

/// A built-in module is offered for a missing one if their names differ by no more than this many letters.
const MAX_TYPOS: usize = 2;

pub fn install(api: &Api) -> Result<()> {
    api.raw("glue.compile_module", compile_module)
}

/// Returns to Lua the module's chunk, or nil and its syntax error.
fn compile_module(call: &Call) -> Result<(Option<Function>, Option<String>)> {
    let name: Text = call.get(0, "module")?;
    ensure!(!name.ends_with(".lua"), "write require(\"{}\"), without .lua", name.trim_end_matches(".lua"));
    let file = format!("{}.lua", name.replace('.', "/").trim_start_matches('/'));
    let assets = call.host.world().assets.clone();

    let compiled = if let Some(text) = assets.text_if_present(&file)? {
        let source = Source { text: text.clone(), module: Some(name) };
        call.host.sources.borrow_mut().add(file.as_str().into(), source);
        compile(call.lua, &format!("@{file}"), &text)
    } else if let Some(text) = embedded_text(&format!("scripts/lib/{file}")) {
        compile(call.lua, &format!("{BUILT_IN}{file}"), text)
    } else {
        return Err(missing_module(&assets, &name, &file));
    };
    match compiled {
        Ok(chunk) => Ok((Some(chunk), None)),
        Err(error) => Ok((None, Some(message_of(&error)))),
    }
}

fn missing_module(assets: &Assets, name: &str, file: &str) -> Error {
    let built_in = embedded_folder("lib").filter_map(|(file, _)| file.strip_suffix(".lua"));
    let similar: Vec<&str> = built_in.filter(|known| strsim::damerau_levenshtein(known, name) <= MAX_TYPOS).collect();
    if similar.is_empty() { assets.missing_file_error(file) } else { Error::unknown("module", name, similar) }
}
