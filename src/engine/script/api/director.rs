//! `director.on`, the fields of `director`, and what a script tells `check`. Other files add its other functions.

use super::{Api, Call};
use crate::engine::error::{Error, Result, invalid};
use crate::engine::script::budget::SEARCH_COST;
use crate::engine::script::convert::{key_text, sorted_names};
use crate::engine::script::handlers::Topic;
use crate::engine::script::stack::{Item, Pushed};
use crate::engine::value::{Plain, Target, ViewId};
use crate::engine::views::Rule;

pub fn install(api: &Api) -> Result<()> {
    api.function("director.on", |call| {
        let topic: Topic = call.get(0, "event")?;
        let function = call.function(1, "handler")?;
        call.host.charge(SEARCH_COST)?;
        Ok(call.note_source_of(call.host.add_handler(topic.into(), function)?))
    })?;
    api.function("director.allow", |call| {
        let rule: Rule = call.get(0, "rule")?;
        call.world().views[ViewId::MAIN].allow(rule);
        Ok(())
    })?;
    api.function("director.line", |call| {
        let ends = match call.get::<Option<Target>>(0, "a")? {
            Some(a) => Some([a, call.get(1, "b")?]),
            None => None,
        };
        call.world().keep_awake(&ends.value());
        call.world().cameras.line = ends;
        Ok(())
    })?;
    // A save finds this table again by its path from the globals, so it is a real field.
    api.table("director")?.raw_set("REST", &api.host.bridge.rest)?;

    let metatable = api.seal("director")?;
    metatable.raw_set("__index", api.closure("", read_field)?)?;
    metatable.raw_set("__newindex", api.closure("director", refuse_write)?)?;
    Ok(())
}

fn read_field(call: &Call) -> Result<Pushed> {
    match call.item(1) {
        Item::String(b"main") => call.reply(ViewId::MAIN),
        Item::String(b"playing") => {
            let playing = call.host.world().actions.playing().cloned();
            call.reply(playing)
        }
        _ => {
            let mut known = sorted_names(&call.table(0, "")?);
            known.extend(["main".into(), "playing".into()]);
            Err(Error::unknown("name in director", &key_text(call.raw(1)), known))
        }
    }
}

fn refuse_write(call: &Call) -> Result<()> {
    Err(invalid!("{} cannot be set; a view's properties are on director.main", key_text(call.raw(1))))
}
