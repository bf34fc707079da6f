//! Finds mistakes with global names, which Lua passes over: a misspelt name is nil, and a function may never be called.
//!
//! To read a name that nothing defines is no error, since portable Lua tests for globals that way. To give such a name
//! to the API is an error. `lua/names.lua` catches each such read, and asks this module where the value goes.

mod outline;

use std::collections::BTreeMap;
use std::rc::Rc;

use mlua::Lua;

use super::api::{Api, Call};
use super::host::Host;
use crate::engine::error::{Error, Result};
use crate::engine::value::Text;
use outline::Outline;

/// The functions that other engines call in each frame, each with the event that does the same here.
const CALLBACKS: [(&str, &str); 9] = [
    ("update", "update"),
    ("Update", "update"),
    ("LateUpdate", "update"),
    ("late_update", "update"),
    ("on_update", "update"),
    ("_update", "update"),
    ("_process", "update"),
    ("gui", "gui"),
    ("OnGUI", "gui"),
];
/// A name is suggested for another if no more than one letter in this many differs.
const LETTERS_PER_TYPO: usize = 3;

/// The outline of each of the script's files, made when it is first needed.
#[derive(Default)]
pub struct Names {
    outlines: BTreeMap<Text, Rc<Outline>>,
}

impl Host {
    /// Each of the script's files, with its outline.
    fn outlines(&self) -> Vec<(Text, Rc<Outline>)> {
        let cache = &mut self.names.borrow_mut().outlines;
        let mut outlines = Vec::new();
        for (file, source) in self.sources.borrow().iter() {
            let outline = cache.entry(file.clone()).or_insert_with(|| Rc::new(Outline::of(&source.text)));
            outlines.push((file.clone(), outline.clone()));
        }
        outlines
    }

    /// The globals, and the names in the script, that `name` may be a misspelling of.
    pub fn names_near(&self, lua: &Lua, name: &str) -> Vec<String> {
        let globals = lua.globals();
        let mut names: Vec<String> = globals.pairs::<String, mlua::Value>().flatten().map(|(key, _)| key).collect();
        for (_, outline) in self.outlines() {
            names.extend(outline.counts.keys().cloned());
        }
        names.retain(|other| {
            let typos = strsim::damerau_levenshtein(&other.to_lowercase(), &name.to_lowercase());
            other != name && typos <= name.len() / LETTERS_PER_TYPO
        });
        names.sort();
        names
    }

    /// Tells the user of each global function that has the name of another engine's callback, and that nothing uses.
    pub fn note_unused_callbacks(&self, lua: &Lua) -> Result<()> {
        for (name, event) in CALLBACKS {
            let mlua::Value::Function(function) = lua.globals().raw_get(name)? else { continue };
            let mentions: usize = self.outlines().iter().filter_map(|(_, outline)| outline.counts.get(name)).sum();
            let is_only_defined = mentions == 1;
            let info = function.info();
            if is_only_defined && let (Some(chunk_name), Some(line)) = (info.source, info.line_defined) {
                let file = chunk_name.trim_start_matches('@');
                let advice = format!("write director.on(\"{event}\", {name}) after it");
                self.outside.note(format!("{file}:{line}: nothing calls the function {name}; {advice}"));
            }
        }
        Ok(())
    }
}

pub fn install(api: &Api) -> Result<()> {
    api.raw("glue.receivers_of", receivers_of)?;
    api.raw("glue.refuse_name", refuse_name)
}

/// For a name that no file assigns, the path of what each line gives it to. The keys are such as `@main.lua:12`.
fn receivers_of(call: &Call) -> Result<BTreeMap<String, Vec<String>>> {
    let name: Text = call.get(0, "name")?;
    let outlines = call.host.outlines();
    let mut receivers = BTreeMap::new();
    if outlines.iter().any(|(_, outline)| outline.assigned.contains(&*name)) {
        return Ok(receivers);
    }
    for (file, outline) in outlines {
        let Some(by_line) = outline.receivers.get(&*name) else { continue };
        for (line, receiver) in by_line {
            if let Some(receiver) = receiver {
                receivers.insert(format!("@{file}:{line}"), receiver.path.clone());
            }
        }
    }
    Ok(receivers)
}

/// Raises the error for a name that nothing defines. Its second argument is the chunk that gave the name to the API.
fn refuse_name(call: &Call) -> Result<()> {
    let name: Text = call.get(0, "name")?;
    let chunk_name: Text = call.get(1, "chunk")?;
    let outlines = call.host.outlines();
    if let Some((_, outline)) = outlines.iter().find(|(file, _)| chunk_name.strip_prefix('@') == Some(file))
        && let Some(line) = outline.locals.get(&*name)
    {
        let cause = format!("'{name}' is not defined here; the local of that name on line {line} is out of scope");
        return Err(Error::Invalid(cause));
    }
    Err(Error::unknown("name", &name, call.host.names_near(call.lua, &name)))
}
