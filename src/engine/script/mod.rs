//! The Lua state: its sandbox, the one door between it and the world, and the tick that runs both.

mod align;
mod api;
mod budget;
mod convert;
mod fault;
#[cfg(test)]
mod fuzz;
mod handlers;
mod heap;
mod host;
mod idle;
mod kept;
mod key_order;
mod launch;
mod ledger;
mod memory;
mod names;
mod outside;
mod pattern;
mod sandbox;
mod save;
mod sources;
mod stages;
mod storage;
mod tasks;
mod tick;

use std::cell::{Ref, RefMut};
use std::rc::Rc;

use crate::engine::error::Error;
use crate::engine::mail::Sent;
use crate::engine::source_line::SourceLine;
use crate::engine::value::{NodeId, Text};
use crate::engine::world::World;
pub use fault::Fault;
use host::Host;
pub use idle::WakeConditions;
pub use launch::Launch;
pub use ledger::{Made, SourceMap, Timing};
use memory::MeteredLua;
pub use outside::Mode;
pub use save::Snapshot;
use save::State;
use sources::Source;
pub use storage::{Loads, Stored};

/// One version of a script, running.
pub struct Runtime {
    host: Rc<Host>,
    /// As its top level left it.
    base: Rc<State>,
    originals: heap::Originals,
    /// The state in which a sequence began, from the tick that began it until it is taken.
    pub checkpoint: Option<Snapshot>,
    cameras: Vec<NodeId>,
    /// Last, so that it closes after all that refers to it.
    lua: MeteredLua,
}

impl Runtime {
    /// Runs the top level.
    pub fn load(launch: &Launch, mode: Mode) -> Result<Runtime, Fault> {
        let text = launch.assets.text_if_present(&launch.main)?.ok_or_else(|| launch.assets.missing(&launch.main))?;
        Runtime::of(launch, mode, &text)
    }

    /// What stands in for a script that has never yet run.
    pub fn empty(launch: &Launch) -> Result<Runtime, Fault> {
        Runtime::of(&Launch { sequence: None, last_module: None, ..launch.clone() }, Mode::Live, "")
    }

    fn of(launch: &Launch, mode: Mode, text: &str) -> Result<Runtime, Fault> {
        let lua = sandbox::open()?;
        let host = Rc::new(Host::new(&lua, launch, mode)?);
        api::install(&lua, &host)?;
        lua.memory.number_library(&lua.globals())?;
        host.sources.borrow_mut().add(launch.main.as_str().into(), Source { text: text.into(), module: None });
        let require: mlua::Function = lua.globals().raw_get("require").map_err(Error::from)?;
        let chunk = sandbox::compile(&lua, &format!("@{}", launch.main), text)
            .map_err(|error| host.fault(&lua, None, &error))?;
        host.call::<()>(&lua, (chunk,))?;
        if let Some(module) = &launch.last_module {
            host.call::<()>(&lua, (require, module.as_str()))?;
        }
        if let Some(name) = &launch.sequence {
            host.request_play(name.as_str().into(), None, SourceLine::whole_file(launch.main.as_str()));
        }
        host.check_sequences()?;
        host.note_unused_callbacks(&lua)?;
        host.world_mut().end_top_level();
        let (base, originals) = host.settle(&lua)?;
        Ok(Runtime { host, base: Rc::new(base), originals, checkpoint: None, cameras: Vec::new(), lua })
    }

    pub fn world(&self) -> Ref<'_, World> {
        self.host.world()
    }

    /// None unless its launch asked for one.
    pub fn ledger(&self) -> Option<Ref<'_, SourceMap>> {
        self.host.outside.ledger.as_ref().map(std::cell::RefCell::borrow)
    }

    fn world_mut(&mut self) -> RefMut<'_, World> {
        self.host.world_mut()
    }

    pub fn sequences(&self) -> Vec<Text> {
        self.host.tasks.borrow().sequences.keys().cloned().collect()
    }

    pub fn has_sequence(&self, name: &str) -> bool {
        self.host.tasks.borrow().sequences.contains_key(name)
    }

    pub fn set_mode(&mut self, mode: Mode) {
        self.host.outside.mode.set(mode);
    }

    /// Keeps `update` and `gui` handlers, and tasks, from starting a sequence over the one that plays.
    pub fn shield_sequence(&mut self, shielded: bool) {
        self.host.tasks.borrow_mut().shielded = shielded;
    }

    /// The errors that it has gone on after, in a game's steps, since the last call.
    pub fn take_faults(&mut self) -> Vec<Fault> {
        self.host.outside.take_faults()
    }

    /// What it has sent to the game since the last call.
    pub fn take_sent(&mut self) -> Vec<Sent> {
        std::mem::take(&mut self.world_mut().mail.outbox)
    }

    /// What the user should know of that is no error, since the last call.
    pub fn take_notes(&mut self) -> Vec<String> {
        self.host.outside.take_notes()
    }
}
