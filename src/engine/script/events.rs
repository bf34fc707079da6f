//! Gives a tick's events, from the player, a game or an input file, to the world and to the script's handlers.

use super::handlers::Cause;
use super::{Fault, Runtime};
use crate::engine::error::{Error, Result};
use crate::engine::input::{Event, TickInput};
use crate::engine::source_line::SourceLine;
use crate::engine::value::{Plain, Text, Value};

impl Runtime {
    /// Refuses an event that names a node or a sequence that is not there.
    pub fn check_event(&self, event: &Event) -> Result<()> {
        match event {
            Event::Place(name, ..) | Event::Teleport(name, _) | Event::Despawn(name) => {
                self.world().scene.require(name)?;
            }
            Event::Set { owner, .. } => {
                self.world().owner(owner)?;
            }
            Event::Play(name, _) => {
                self.host.sequence(name)?;
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn receive_events(&self, tick: &TickInput) -> Result<(), Fault> {
        // These move a node through all the ticks of a game's step. The step's first tick has reported any failure.
        for event in &tick.unfinished_placements {
            self.host.world_mut().receive(event, tick).ok();
        }
        for event in &tick.events {
            self.receive(event, tick)?;
        }
        Ok(())
    }

    /// Fails only if one of the script's handlers does.
    fn receive(&self, event: &Event, tick: &TickInput) -> Result<(), Fault> {
        self.host.idle.mark_lua_ran();
        match event {
            Event::Call(name, value) => self.call_game_handlers(name, value)?,
            Event::Play(name, arguments) => {
                if let Err(error) = self.request_sequence(name, arguments) {
                    self.pass_over(error, tick);
                }
            }
            Event::Despawn(name) => {
                let found = self.world().scene.require(name);
                match found {
                    Ok(node) => {
                        // The handlers get the node while it is still there, and one of them may destroy it.
                        self.call_game_handlers(&"despawn".into(), &node.value())?;
                        self.host.world_mut().destroy(node);
                    }
                    Err(error) => self.pass_over(error, tick),
                }
            }
            _ => {
                let spawned = self.host.world_mut().receive(event, tick);
                match spawned {
                    Ok(Some(node)) => self.call_game_handlers(&"spawn".into(), &node.value())?,
                    Ok(None) => {}
                    Err(error) => self.pass_over(error, tick),
                }
            }
        }
        Ok(())
    }

    /// An event that does not fit the script stops nothing, so that a game goes on and an old input file still plays.
    fn pass_over(&self, error: Error, tick: &TickInput) {
        if tick.is_hosted {
            self.host.outside.report(error.into());
        } else {
            self.host.outside.note(format!("an edit in the input was passed over: {error}"));
        }
    }

    /// Calls the `game.on` handlers of an event.
    fn call_game_handlers(&self, event: &Text, value: &Value) -> Result<(), Fault> {
        let host = &*self.host;
        let lua = &self.lua;
        let call_all = || {
            host.catch_up(lua)?;
            let argument = host.lua_value(lua, value)?;
            host.call_handlers(lua, &Cause::Game(event.clone()), |handler| (handler, argument.clone()))
        };
        host.recover(call_all())
    }

    fn request_sequence(&self, name: &Text, arguments: &Value) -> Result<()> {
        self.host.sequence(name)?;
        let arguments = self.host.lua_value(&self.lua, arguments)?.as_table().cloned();
        self.host.request_play(name.clone(), arguments, SourceLine::default());
        Ok(())
    }
}
