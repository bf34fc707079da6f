//! Sounds, lines, and the methods that block an actor's moves.

use super::{Api, SEARCH_COST, ui};
use crate::engine::error::Result;
use crate::engine::math::Time;

pub fn install(api: &Api) -> Result<()> {
    api.function("director.sound", |call| {
        let file = call.get(0, "file")?;
        let options = call.value(1)?;
        call.host.charge(SEARCH_COST)?;
        call.world().play_sound(file, &options)
    })?;
    api.function("director.say", |call| {
        let actor = call.get(0, "actor")?;
        let text = ui::text(call, 1, "text")?;
        let options = call.value(2)?;
        // It may look for four files.
        call.host.charge(20 * SEARCH_COST)?;
        let source = call.source();
        let line = call.world().say(actor, text, &options, &source)?;
        call.world().actions.set_source(line, source);
        Ok(line)
    })?;
    api.function("glue.methods.node.walk_to", |call| {
        let id = call.this()?;
        let target = call.get(1, "target")?;
        let options = call.value(2)?;
        call.host.charge(SEARCH_COST)?;
        call.world().walk_to(id, target, &options)
    })?;
    api.function("glue.methods.node.turn_to", |call| {
        let id = call.this()?;
        let target = call.get(1, "target")?;
        let length = call.get(2, "seconds")?;
        let action = call.world().turn_to(id, target, length)?;
        Ok(call.signed(action))
    })?;
    api.function("glue.methods.node.reach", |call| {
        let id = call.this()?;
        let bone = call.get(1, "bone")?;
        let target = call.get(2, "target")?;
        let length = call.get::<Option<Time>>(3, "seconds")?.unwrap_or(Time::from_seconds(0.5));
        call.host.charge(SEARCH_COST)?;
        call.world().reach(id, bone, target, length)
    })?;
    api.function("glue.methods.node.attach", |call| {
        let id = call.this()?;
        let parent = call.get(1, "parent")?;
        call.world().scene.attach(id, parent)
    })
}
