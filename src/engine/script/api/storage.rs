//! What outlasts a save of the script, `keep`, and what outlasts a run, `storage`.

use super::Api;
use crate::engine::error::Result;
use crate::engine::value::Text;

/// In Lua instructions. They are high because both may use the disk.
const SAVE_COST: i64 = 200_000;
const LOAD_COST: i64 = 20_000;

pub fn install(api: &Api) -> Result<()> {
    api.raw("keep", |call| {
        let defaults = call.optional_table(1, "defaults")?;
        let name = call.get(0, "name")?;
        call.host.keep(call.lua, name, defaults)
    })?;
    api.function("storage.save", |call| {
        let file: Text = call.get(0, "file")?;
        call.table(1, "data")?;
        let data = call.value(1)?;
        call.host.charge(SAVE_COST)?;
        let outside = &call.host.outside;
        outside.has_been_used.set(true);
        outside.store.borrow_mut().save(&file, &data, outside.mode.get())
    })?;
    api.function("storage.load", |call| {
        let file: Text = call.get(0, "file")?;
        let epoch = call.host.world().scene.epoch();
        call.host.charge(LOAD_COST)?;
        let outside = &call.host.outside;
        outside.has_been_used.set(true);
        outside.store.borrow_mut().load(&file, outside.mode.get(), epoch)
    })?;
    api.seal("storage")?;
    Ok(())
}
