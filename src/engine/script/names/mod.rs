//! Mistakes with global names, which Lua passes over: a misspelt one is nil, and a function may never be called.
//!
//! Reading a name that nothing defines is no error, since portable Lua probes for globals. Giving one to the API is.

mod outline;

use std::collections::BTreeMap;
use std::rc::Rc;

use mlua::Lua;

use super::api::{Api, Call};
use super::host::Host;
use super::sources::Source;
use crate::engine::error::{Error, Result};
use crate::engine::value::Text;
use outline::Outline;

/// What other engines call in each frame, with the event that does that here.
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
/// A name is offered for another if no more than one letter in this many differs.
const LETTERS_PER_TYPO: usize = 3;

/// The outline of each of the script's files, made when it is first needed.
#[derive(Default)]
pub struct Names(BTreeMap<Text, Rc<Outline>>);

impl Host {
    fn outlines(&self) -> Vec<(Text, Rc<Outline>)> {
        let mut names = self.names.borrow_mut();
        let outline = |(file, source): (&Text, &Source)| {
            let outline = names.0.entry(file.clone()).or_insert_with(|| Rc::new(Outline::of(&source.text)));
            (file.clone(), outline.clone())
        };
        self.sources.borrow().iter().map(outline).collect()
    }

    /// The names in the script, and the globals, that a name may be a misspelling of.
    pub fn names_near(&self, lua: &Lua, name: &str) -> Vec<String> {
        let mut known: Vec<String> = lua.globals().pairs::<String, mlua::Value>().flatten().map(|it| it.0).collect();
        for (_, outline) in self.outlines() {
            known.extend(outline.counts.keys().cloned());
        }
        known.retain(|other| {
            let typos = strsim::damerau_levenshtein(&other.to_lowercase(), &name.to_lowercase());
            other != name && typos <= name.len() / LETTERS_PER_TYPO
        });
        known.sort();
        known
    }

    /// Notes each global function that has the name of another engine's callback, and that nothing uses.
    pub fn note_unused_callbacks(&self, lua: &Lua) -> Result<()> {
        for (name, event) in CALLBACKS {
            let mlua::Value::Function(function) = lua.globals().raw_get(name)? else { continue };
            let uses: usize = self.outlines().iter().filter_map(|(_, outline)| outline.counts.get(name)).sum();
            let about = function.info();
            if uses == 1
                && let (Some(source), Some(line)) = (about.source, about.line_defined)
            {
                let file = source.trim_start_matches('@');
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

/// For a name that no file assigns, the path of what it is given to at each place. A place is as in `@main.lua:12`.
fn receivers_of(call: &Call) -> Result<BTreeMap<String, Vec<String>>> {
    let name: Text = call.get(0, "name")?;
    let outlines = call.host.outlines();
    let mut receivers = BTreeMap::new();
    if outlines.iter().all(|(_, outline)| !outline.assigned.contains(&*name)) {
        for (file, outline) in outlines {
            for (line, receiver) in outline.given.get(&*name).into_iter().flatten() {
                receivers.extend(receiver.clone().map(|receiver| (format!("@{file}:{line}"), receiver.path)));
            }
        }
    }
    Ok(receivers)
}

/// Takes a name that nothing defines, and the chunk that has given it to the API.
fn refuse_name(call: &Call) -> Result<()> {
    let name: Text = call.get(0, "name")?;
    let chunk: Text = call.get(1, "chunk")?;
    let outlines = call.host.outlines();
    let own = outlines.iter().find(|(file, _)| chunk.strip_prefix('@') == Some(file)).map(|(_, outline)| outline);
    if let Some(line) = own.and_then(|outline| outline.locals.get(&*name)) {
        let cause = format!("'{name}' is not defined here; the local of that name on line {line} is out of scope");
        return Err(Error::Invalid(cause));
    }
    Err(Error::unknown("name", &name, call.host.names_near(call.lua, &name)))
}
