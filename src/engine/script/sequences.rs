//! Asking for a sequence, and starting it. A sequence's body runs as a task.

use mlua::{Lua, Table, Value as LuaValue};

use super::Fault;
use super::host::Host;
use super::wait::ScriptFunction;
use crate::engine::actions::Request;
use crate::engine::error::{Error, Result};
use crate::engine::limits;
use crate::engine::source_line::SourceLine;
use crate::engine::value::Text;

impl Host {
    /// The body of a sequence, or an error that offers the nearest name.
    pub fn sequence(&self, name: &str) -> Result<ScriptFunction> {
        let sequences = &self.tasks.borrow().sequences;
        sequences.get(name).cloned().ok_or_else(|| Error::unknown("sequence", name, sequences.keys()))
    }

    /// Asks for a sequence to start in the next sequences phase. `source` is the line that asks.
    pub fn request_play(&self, name: Text, arguments: Option<Table>, source: SourceLine) {
        let mut tasks = self.tasks.borrow_mut();
        let mut world = self.world_mut();
        let would_interrupt = world.actions.playing().is_some() && !world.clock.caller.in_sequence;
        if tasks.is_shielded && would_interrupt {
            return;
        }
        world.actions.sequence.request = Some(Request::Play(name));
        tasks.arguments = arguments;
        tasks.request_source = source;
    }

    /// The top level may name a sequence in `play` or `edit` before it defines it, so the names are checked at its end.
    pub fn check_sequence_names(&self) -> Result<(), Fault> {
        let check = |name: &str, source: &SourceLine| match self.sequence(name) {
            Ok(_) => Ok(()),
            Err(error) => Err(self.with_excerpt(error.within(source).into())),
        };
        let world = self.world();
        if let Some(Request::Play(name)) = &world.actions.sequence.request {
            check(name, &self.tasks.borrow().request_source)?;
        }
        for (name, edit) in world.edits.by_sequence.iter() {
            check(name, &edit.source)?;
        }
        Ok(())
    }

    pub fn start_sequence(&self, name: Text) -> Result<()> {
        let body = self.sequence(&name)?;
        let arguments = self.tasks.borrow_mut().arguments.take();
        self.world_mut().begin_sequence(name);
        self.world_mut().clock.caller.in_sequence = true;
        let task = self.spawn(body.function, arguments.map(LuaValue::Table))?;
        self.world_mut().actions.set_source(task, body.source);
        self.tasks.borrow_mut().sequence_task = Some(task);
        self.world_mut().clock.leave_task();
        Ok(())
    }

    /// Says that the playing sequence has not ended in the time allowed, and at which `wait` it stands.
    pub fn endless_sequence_fault(&self, lua: &Lua) -> Fault {
        let name = self.world().actions.playing().cloned().unwrap_or_default();
        let minutes = limits::SEARCH_SECONDS / 60;
        let message =
            format!("sequence '{name}' has not ended after {minutes} simulated minutes; it is held by this wait");
        let thread = self.tasks.borrow().sequence_thread();
        self.fault(lua, thread.as_ref(), &mlua::Error::RuntimeError(message))
    }
}
