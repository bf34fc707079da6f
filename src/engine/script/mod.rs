//! Runs a script: the Lua state, its sandbox and its API, and the tick that advances both the script and the world.

mod align;
mod api;
mod budget;
mod convert;
mod diagnose;
mod events;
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
mod memory;
mod modules;
mod names;
mod outside;
mod pattern;
mod run_rigs;
mod sandbox;
mod save;
mod sequences;
mod source_map;
mod sources;
mod stack;
#[cfg(test)]
mod stack_tests;
mod stage_definitions;
mod stage_sweep;
mod stages;
mod storage;
mod tasks;
mod text_cache;
mod tick;
mod wait;

use std::cell::{Ref, RefMut};
use std::rc::Rc;

use crate::engine::error::Error;
use crate::engine::messages::GameMessage;
use crate::engine::source_line::SourceLine;
use crate::engine::value::{NodeId, Text};
use crate::engine::world::World;
pub use fault::Fault;
pub use heap::HeapDigest;
use host::Host;
pub use idle::{LuaActivity, RestingCallees, WakeConditions};
pub use launch::Launch;
use memory::MeteredLua;
pub use outside::Mode;
use save::RunState;
pub use save::Snapshot;
pub use source_map::{ConstructorCall, SourceMap, Timing};
use sources::Source;
pub use storage::{Loads, Stored};

/// One version of a script, running.
pub struct Runtime {
    host: Rc<Host>,
    /// The state that the top level left.
    base: Rc<RunState>,
    /// The Lua tables and functions that `base` describes.
    originals: heap::Originals,
    /// The state in which a sequence began. It is set in the tick that begins one, for the caller to take.
    pub checkpoint: Option<Snapshot>,
    /// The cameras whose rigs run in this tick. It is a field only so that its memory is used again.
    running_cameras: Vec<NodeId>,
    /// This field is last, so that the Lua state closes after all that refers to it.
    lua: MeteredLua,
}

impl Runtime {
    /// Reads the main script, and runs its top level.
    pub fn load(launch: &Launch, mode: Mode) -> Result<Runtime, Fault> {
        let text = launch
            .assets
            .text_if_present(&launch.main)?
            .ok_or_else(|| launch.assets.missing_file_error(&launch.main))?;
        Runtime::from_text(launch, mode, &text)
    }

    /// A run of an empty script, which stands in for a script that has never yet loaded.
    pub fn empty(launch: &Launch) -> Result<Runtime, Fault> {
        let launch = Launch { sequence: None, last_module: None, ..launch.clone() };
        Runtime::from_text(&launch, Mode::Live, "")
    }

    fn from_text(launch: &Launch, mode: Mode, text: &str) -> Result<Runtime, Fault> {
        let lua = sandbox::open()?;
        let host = Rc::new(Host::new(&lua, launch, mode)?);
        let api = api::Api { lua: &lua, host: &host };
        api::install(&api)?;
        names::install(&api)?;
        modules::install(&api)?;
        sandbox::install(&api)?;
        lua.memory.number_library(&lua.globals())?;

        run_top_level(&lua, &host, launch, text)?;
        let (base, originals) = host.capture_top_level(&lua)?;
        Ok(Runtime { host, base: Rc::new(base), originals, checkpoint: None, running_cameras: Vec::new(), lua })
    }

    pub fn world(&self) -> Ref<'_, World> {
        self.host.world()
    }

    /// Which line made each thing. None unless the launch asked for that.
    pub fn source_map(&self) -> Option<Ref<'_, SourceMap>> {
        Some(self.host.outside.source_map.as_ref()?.borrow())
    }

    fn world_mut(&mut self) -> RefMut<'_, World> {
        self.host.world_mut()
    }

    /// The names of the script's sequences, sorted.
    pub fn sequences(&self) -> Vec<Text> {
        self.host.tasks.borrow().sequences.keys().cloned().collect()
    }

    pub fn has_sequence(&self, name: &str) -> bool {
        self.host.tasks.borrow().sequences.contains_key(name)
    }

    pub fn mode(&self) -> Mode {
        self.host.outside.mode.get()
    }

    pub fn set_mode(&mut self, mode: Mode) {
        self.host.outside.mode.set(mode);
    }

    /// Whether the run has printed, noted anything or used the storage since the last call, or would have if it were live.
    pub fn take_outside_use(&self) -> bool {
        self.host.outside.has_been_used.take()
    }

    /// Whether the cameras that go live from here on may be left unfilmed.
    pub fn allow_unfilmed(&mut self, is_allowed: bool) {
        self.world_mut().may_leave_unfilmed = is_allowed;
    }

    /// Keeps `update` and `gui` handlers, and tasks, from starting a sequence over the one that plays.
    pub fn shield_sequence(&mut self, shielded: bool) {
        self.host.tasks.borrow_mut().is_shielded = shielded;
    }

    /// The errors in a game's steps that the run has gone on after, since the last call.
    pub fn take_faults(&mut self) -> Vec<Fault> {
        self.host.outside.take_faults()
    }

    /// What the run has sent to the game since the last call.
    pub fn take_sent(&mut self) -> Vec<GameMessage> {
        std::mem::take(&mut self.world_mut().messages.for_game)
    }

    /// The notes for the user since the last call. A note is no error.
    pub fn take_notes(&mut self) -> Vec<String> {
        self.host.outside.take_notes()
    }

    /// Adds a note for the user, unless this is a replay.
    pub fn note(&self, note: String) {
        self.host.outside.note(note);
    }

    /// The first missing file that the run went on without, if there has been one.
    pub fn missing_file(&self) -> Option<&Error> {
        self.host.outside.missing_file()
    }
}

fn run_top_level(lua: &mlua::Lua, host: &Host, launch: &Launch, text: &str) -> Result<(), Fault> {
    let main = launch.main.as_str();
    host.sources.borrow_mut().add(main.into(), Source { text: text.into(), module: None });
    // The script may replace the global, so it is read first.
    let require: mlua::Function = lua.globals().raw_get("require").map_err(Error::from)?;
    let chunk = sandbox::compile(lua, &format!("@{main}"), text).map_err(|error| host.fault(lua, None, &error))?;
    host.call::<()>(lua, (chunk,))?;
    if let Some(module) = &launch.last_module {
        host.call::<()>(lua, (require, module.as_str()))?;
    }
    if let Some(name) = &launch.sequence {
        host.request_play(name.as_str().into(), None, SourceLine::whole_file(main));
    }
    host.check_sequence_names()?;
    host.note_unused_callbacks(lua)?;
    host.world_mut().end_top_level();
    Ok(())
}
