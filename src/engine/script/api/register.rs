//! Adds Rust functions to the Lua state, each at a dotted path.
//!
//! | Path | Where a script finds it |
//! |---|---|
//! | `scene.box` | Among the globals |
//! | `glue.methods.node.find` | As a method: `node:find()` |
//! | `glue.native.rigs.arm` | In a module: `require("rigs.native").arm` |
//! | Any other under `glue` | Nowhere. Only the files in `lua/` see it |

use std::rc::Rc;

use mlua::{Function, IntoLuaMulti, Lua, Table};

use super::call::Call;
use crate::engine::error::{Error, Result};
use crate::engine::script::budget::CALL_COST;
use crate::engine::script::convert::{key_text, sorted_names};
use crate::engine::script::diagnose::raise;
use crate::engine::script::host::Host;
use crate::engine::script::stack::{RegisteredTable, create_callback};
use crate::engine::value::Plain;

/// The paths, or their beginnings, of the functions that change nothing but the world. None of them makes an object,
/// reads a file or notes a line of the script. A replay can skip a tick in which only these were called.
const WITHOUT_EFFECTS: [&str; 30] = [
    "gizmo.",
    "glue.charge",
    "glue.close_widget",
    "glue.methods.mat4.",
    "glue.methods.node.bounds",
    "glue.methods.node.correct",
    "glue.methods.node.find",
    "glue.methods.node.look_at",
    "glue.methods.node.to_screen",
    "glue.methods.quat.",
    "glue.methods.stage.run",
    "glue.methods.vec3.",
    "glue.methods.view.ray",
    "glue.methods.view.to_screen",
    "glue.native.switch.has_edit",
    "glue.open_",
    "glue.read_option",
    "glue.sorted_keys",
    "input.",
    "mat4.",
    "math.",
    "quat.",
    "scene.find",
    "scene.position_of",
    "scene.raycast",
    "ui.button",
    "ui.checkbox",
    "ui.choice",
    "ui.label",
    "ui.slider",
];

type Body<R> = Box<dyn Fn(&Call) -> Result<R>>;

pub struct Api<'a> {
    pub lua: &'a Lua,
    pub host: &'a Rc<Host>,
}

impl Api<'_> {
    /// Adds a function that returns one of the world's values.
    pub fn function<R: Plain>(&self, path: &str, body: impl Fn(&Call) -> Result<R> + 'static) -> Result<()> {
        self.raw(path, move |call| {
            let result = body(call)?.value();
            call.note_result(&result);
            call.reply_with(&result)
        })
    }

    /// Adds a function that returns Lua values.
    pub fn raw<R: IntoLuaMulti + 'static>(
        &self,
        path: &str,
        body: impl Fn(&Call) -> Result<R> + 'static,
    ) -> Result<()> {
        let has_effects = !WITHOUT_EFFECTS.iter().any(|start| path.starts_with(start));
        self.put(path, self.create_function(&name_in_errors(path), has_effects, Box::new(body))?)
    }

    /// Makes a function and adds it nowhere. Its errors begin with `name`, unless that is empty.
    ///
    /// If it has any effect that the world does not hold, it must note that itself.
    pub fn closure<R: IntoLuaMulti + 'static>(
        &self,
        name: &str,
        body: impl Fn(&Call) -> Result<R> + 'static,
    ) -> Result<Function> {
        self.create_function(name, false, Box::new(body))
    }

    /// Adds a function to a metatable. It is as quick as can be, and so must charge the budget itself.
    pub fn metamethod<R: IntoLuaMulti>(
        &self,
        metatable: &Table,
        name: &str,
        body: impl Fn(&Call) -> Result<R> + 'static,
    ) -> Result<()> {
        let host = Rc::clone(self.host);
        let function = create_callback(self.lua, move |arguments| {
            let call = Call::new(&host, arguments);
            body(&call).map_err(|error| raise(call.lua, error))
        })?;
        Ok(metatable.raw_set(name, function)?)
    }

    /// The table at a path, in the form that a call can reply from.
    pub fn registered_table(&self, path: &str) -> Result<RegisteredTable> {
        Ok(RegisteredTable::new(self.lua, self.table(path)?)?)
    }

    /// The table at a path. It makes any tables on the way that are missing.
    pub fn table(&self, path: &str) -> Result<Table> {
        let mut table = self.lua.globals();
        for name in path.split('.').filter(|name| !name.is_empty()) {
            table = if name == "glue" { self.host.bridge.glue.clone() } else { self.inner_table(&table, name)? };
        }
        Ok(table)
    }

    /// Makes it an error, which offers the nearest name, to read a name that a namespace lacks. Returns its metatable.
    pub fn seal(&self, path: &str) -> Result<Table> {
        let namespace = path.trim_start_matches("glue.native.").to_owned();
        let refuse = move |call: &Call| -> Result<()> {
            let known = sorted_names(&call.table(0, "")?);
            Err(Error::unknown(format_args!("name in {namespace}"), &key_text(call.raw(1)), known))
        };
        let metatable = self.lua.create_table()?;
        metatable.raw_set("__index", self.closure("", refuse)?)?;
        self.table(path)?.set_metatable(Some(metatable.clone()))?;
        Ok(metatable)
    }

    /// Makes `require("NAME.native")` give the functions under `glue.native.NAME`.
    pub fn publish_native_module(&self, name: &str) -> Result<()> {
        let path = format!("glue.native.{name}");
        self.seal(&path)?;
        Ok(self.table("glue.modules")?.raw_set(format!("{name}.native"), self.table(&path)?)?)
    }

    fn inner_table(&self, outer: &Table, name: &str) -> Result<Table> {
        if let Some(inner) = outer.raw_get(name)? {
            return Ok(inner);
        }
        let inner = self.lua.create_table()?;
        outer.raw_set(name, &inner)?;
        Ok(inner)
    }

    fn put(&self, path: &str, function: Function) -> Result<()> {
        let (table, name) = path.rsplit_once('.').unwrap_or(("", path));
        Ok(self.table(table)?.raw_set(name, function)?)
    }

    /// `body` is boxed, so that mlua's generic code is compiled once for each type of result and not for each function.
    fn create_function<R: IntoLuaMulti + 'static>(
        &self,
        name: &str,
        has_effects: bool,
        body: Body<R>,
    ) -> Result<Function> {
        let host = Rc::clone(self.host);
        let name = name.to_owned();
        Ok(create_callback(self.lua, move |arguments| {
            let call = Call::new(&host, arguments);
            if has_effects {
                host.idle.note_effect();
            }
            let run = || {
                host.charge(CALL_COST)?;
                let result = body(&call)?;
                host.catch_up(call.lua)?;
                Ok(result)
            };
            run().map_err(|error| raise_from(&call, &name, error))
        })?)
    }
}

/// The Lua error for a failed call of the function `name`.
fn raise_from(call: &Call, name: &str, error: Error) -> mlua::Error {
    let is_method = name.contains(':');
    if name.is_empty() {
        raise(call.lua, error)
    } else if !is_method && call.was_made_with_colon() {
        raise(call.lua, format_args!("{name}: call it with a dot, not a colon"))
    } else {
        raise(call.lua, error.within(name))
    }
}

/// The name by which scripts know the function at a path. It is empty for one that they never see.
fn name_in_errors(path: &str) -> String {
    match path.split('.').collect::<Vec<_>>()[..] {
        ["glue", "methods", kind, name] => format!("{kind}:{name}"),
        ["glue", "native", module, name] => format!("{module}.{name}"),
        ["glue", ..] => String::new(),
        _ => path.to_owned(),
    }
}
