//! The module `game.native`: the values and events that pass between a script and the game that hosts it.

use super::Api;
use crate::engine::error::{Result, ensure};
use crate::engine::limits::SENT_PER_STEP;
use crate::engine::messages::Message;
use crate::engine::script::budget::SEARCH_COST;
use crate::engine::script::handlers::Cause;
use crate::engine::value::Text;

pub fn install(api: &Api) -> Result<()> {
    api.raw("glue.native.game.get", |call| {
        let name: Text = call.get(0, "name")?;
        let value = call.host.world().input.game.get(&name).cloned();
        match value {
            Some(value) => call.to_lua(value),
            None => Ok(call.arguments.slot(1).to_lua()),
        }
    })?;
    api.function("glue.native.game.on", |call| {
        let name = call.get(0, "event")?;
        let function = call.function(1, "handler")?;
        call.host.charge(SEARCH_COST)?;
        Ok(call.note_source_of(call.host.add_handler(Cause::Game(name), function)?))
    })?;
    api.function("glue.native.game.emit", |call| {
        let name = call.get(0, "name")?;
        let value = call.value(1).and_then(|value| value.to_json());
        let message = Message::Emit(value.map_err(|error| error.within("value"))?);
        let world = &mut *call.world();
        let is_sent = world.messages.send(name, message, world.clock.caller.in_sequence);
        ensure!(is_sent, "over the limit of {SENT_PER_STEP} events in a step");
        Ok(())
    })?;
    api.publish_native_module("game")
}
