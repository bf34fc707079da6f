//! `director.sound` and `director.say`, and the methods that make an actor walk, turn, reach and carry.

use super::Api;
use crate::engine::error::Result;
use crate::engine::math::Time;
use crate::engine::script::budget::SEARCH_COST;

/// A line may look for its voice in four files.
const SAY_COST: i64 = 20 * SEARCH_COST;
const DEFAULT_REACH_SECONDS: f64 = 0.5;

pub fn install(api: &Api) -> Result<()> {
    api.function("director.sound", |call| {
        let file = call.get(0, "file")?;
        let options = call.value(1)?;
        call.host.charge(SEARCH_COST)?;
        call.world().play_sound(file, &options)
    })?;
    api.function("director.say", |call| {
        let actor = call.get(0, "actor")?;
        let text = call.text(1, "text")?;
        let options = call.value(2)?;
        call.host.charge(SAY_COST)?;
        let source = call.source();
        let line = call.world().say(actor, text, &options, &source)?;
        call.world().actions.set_source(line, source);
        Ok(line)
    })?;
    api.function("glue.methods.node.walk_to", |call| {
        let node = call.this()?;
        let target = call.get(1, "target")?;
        let options = call.value(2)?;
        call.host.charge(SEARCH_COST)?;
        call.world().walk_to(node, target, &options)
    })?;
    api.function("glue.methods.node.turn_to", |call| {
        let node = call.this()?;
        let target = call.get(1, "target")?;
        let length = call.get(2, "seconds")?;
        let action = call.world().turn_to(node, target, length)?;
        Ok(call.note_source_of(action))
    })?;
    api.function("glue.methods.node.reach", |call| {
        let node = call.this()?;
        let bone = call.get(1, "bone")?;
        let target = call.get(2, "target")?;
        let length = call.get::<Option<Time>>(3, "seconds")?.unwrap_or(Time::from_seconds(DEFAULT_REACH_SECONDS));
        call.host.charge(SEARCH_COST)?;
        call.world().reach(node, bone, target, length)
    })?;
    api.function("glue.methods.node.attach", |call| {
        let node = call.this()?;
        let parent = call.get(1, "parent")?;
        call.world().scene.attach(node, parent)
    })
}
