//! The Lua side of the stages that are written in Lua, and the freeing of all stages that nothing can reach.

use std::collections::{BTreeMap, BTreeSet};

use mlua::{Function, Lua, Table, Value as LuaValue};

use super::convert::{Handle, serial};
use super::host::{Host, weak_table};
use crate::engine::error::Result;
use crate::engine::rig::{Scripted, Stage};
use crate::engine::value::{Key, Object, StageId, Text, Value};

/// The fewest new stages that are worth a collection.
const SWEEP: usize = 256;

#[derive(Default)]
pub struct Stages {
    /// The latest `rigs.define` of each name.
    pub definitions: BTreeMap<Text, (Scripted, Table)>,
    pub bound: BTreeMap<StageId, LuaStage>,
    /// The top level's last stage. Those up to it are never freed, since a save compares them.
    last_at_top: Option<StageId>,
    /// How many stages the last sweep left.
    survivors: usize,
}

#[derive(Clone)]
pub struct LuaStage {
    pub update: Function,
    /// None for a plain function.
    pub tables: Option<StageTables>,
}

#[derive(Clone)]
pub struct StageTables {
    pub handle: Table,
    /// A copy of the options that the world holds, so that reading one never leaves Lua.
    pub options: Table,
    pub state: Table,
    /// A copy of the state that `reset` goes back to.
    pub initial: Table,
}

impl Stages {
    /// The function to call in each tick, and a defined stage's handle to give it.
    pub fn update_of(&self, id: StageId) -> Option<(Function, Option<Table>)> {
        self.bound.get(&id).map(|it| (it.update.clone(), it.tables.as_ref().map(|tables| tables.handle.clone())))
    }

    /// What a script holds a Lua stage by.
    pub fn handle_of(&self, id: StageId) -> Option<LuaValue> {
        self.update_of(id).map(|(update, handle)| handle.map_or(LuaValue::Function(update), LuaValue::Table))
    }

    pub fn tables_of(&self, id: StageId) -> Option<StageTables> {
        self.bound.get(&id)?.tables.clone()
    }
}

impl Host {
    /// Gives a stage that is in the world its Lua side, and returns its handle.
    pub fn bind_stage(&self, lua: &Lua, id: StageId, definition: &Table, given: Option<&Table>) -> Result<Table> {
        self.charge(super::api::SEARCH_COST)?;
        let own = lua.create_any_userdata(Handle(Object::Stage(id)))?;
        let (handle, options, state, update): (Table, Table, Table, Function) =
            self.bridge.glue.get::<Function>("bind_stage")?.call((own, definition, given))?;
        let mut tables = StageTables { handle: handle.clone(), options, state, initial: lua.create_table()? };
        self.stages.borrow_mut().bound.insert(id, LuaStage { update: update.clone(), tables: Some(tables.clone()) });
        self.copy_options(lua, id)?;
        definition.raw_get::<Option<Function>>("init")?.map_or(Ok(()), |init| init.call((&handle, given)))?;
        tables.initial = self.deep_copy(&tables.state)?;
        self.stages.borrow_mut().bound.insert(id, LuaStage { update, tables: Some(tables) });
        self.world_mut().cameras.settle_stage(id);
        Ok(handle)
    }

    /// The one stage that runs a plain function.
    pub fn function_stage(&self, function: &Function) -> Result<StageId> {
        let known: Table = self.bridge.glue.get("function_stages")?;
        if let Some(key) = known.raw_get::<Option<u64>>(function)? {
            return Ok(StageId(Key(key)));
        }
        let id = self.world_mut().add_stage(Stage::scripted(Scripted::new(None, Vec::new(), None)), &Value::Nil)?;
        known.raw_set(function, id.0.0)?;
        self.stages.borrow_mut().bound.insert(id, LuaStage { update: function.clone(), tables: None });
        Ok(id)
    }

    pub fn copy_options(&self, lua: &Lua, id: StageId) -> Result<()> {
        let scripted = self.world().cameras.stage(id).and_then(Stage::as_scripted).cloned();
        let options = self.stages.borrow().bound.get(&id).and_then(|it| Some(it.tables.as_ref()?.options.clone()));
        let Some((scripted, options)) = scripted.zip(options) else { return Ok(()) };
        options.raw_set(true, true)?;
        for (name, value) in scripted.values().filter(|(_, value)| value.is_plain()) {
            options.raw_set(&**name, self.lua_value(lua, value)?)?;
        }
        Ok(())
    }

    pub fn reset_stage(&self, id: StageId) -> Result<()> {
        let Some(tables) = self.stages.borrow().tables_of(id) else { return Ok(()) };
        Ok(self.bridge.glue.raw_get::<Function>("refill")?.call((tables.state, tables.initial))?)
    }

    /// Makes each stage's present state the one that `reset` goes back to, at the end of the top level.
    pub fn settle_stages(&self) -> Result<()> {
        let mut bound = std::mem::take(&mut self.stages.borrow_mut().bound);
        for tables in bound.values_mut().flat_map(|stage| &mut stage.tables) {
            tables.initial = self.deep_copy(&tables.state)?;
        }
        let mut stages = self.stages.borrow_mut();
        stages.bound = bound;
        stages.last_at_top = self.world().cameras.stages().last().map(|(id, _)| id);
        Ok(())
    }

    /// Takes the Lua side of a stage that an earlier run made in play.
    pub fn adopt_stage(&self, id: StageId, stage: LuaStage) -> Result<()> {
        let name = self.world().cameras.stage(id).and_then(|stage| stage.as_scripted()?.name.clone());
        let definition = name.and_then(|name| Some(self.stages.borrow().definitions.get(&name)?.1.clone()));
        match (&stage.tables, definition) {
            (Some(StageTables { handle, state, initial, .. }), Some(definition)) => {
                let add_new_state: Function = self.bridge.glue.raw_get("add_new_state")?;
                add_new_state.call::<()>((handle, state, initial, definition))?;
            }
            (Some(_), None) => {}
            (None, _) => self.bridge.glue.get::<Table>("function_stages")?.raw_set(&stage.update, id.0.0)?,
        }
        self.stages.borrow_mut().bound.insert(id, stage);
        Ok(())
    }

    /// Gives every Lua stage the options that the world holds.
    pub fn refresh_stages(&self, lua: &Lua) -> Result<()> {
        let ids: Vec<StageId> = self.stages.borrow().bound.keys().copied().collect();
        ids.into_iter().try_for_each(|id| self.copy_options(lua, id))
    }

    /// Frees the stages that are in no rig and that the script no longer holds, once there may be many.
    ///
    /// A destroyed camera's stages cannot simply go with it, since the script may put them in another rig.
    #[inline]
    pub fn free_stages(&self, lua: &Lua) -> Result<()> {
        let count = self.world().cameras.stage_count();
        let survivors = self.stages.borrow().survivors;
        // A collection costs as much as the heap is large, so a large heap waits for more.
        let is_due = count > survivors + SWEEP
            && count
                > (survivors + survivors.max(self.memory.used() >> 13))
                    .min(survivors.midpoint(crate::engine::limits::STAGES));
        if is_due { self.sweep_stages(lua) } else { Ok(()) }
    }

    fn sweep_stages(&self, lua: &Lua) -> Result<()> {
        self.budget.refill();
        self.idle.mark_lua_ran();
        let loose = self.loose_stages();
        // The host lets go of each loose Lua stage, and takes it back if the collector finds that the script holds it.
        let held = weak_table(lua, "k")?;
        for id in &loose {
            let Some(handle) = self.stages.borrow().handle_of(*id) else { continue };
            let Some(LuaStage { update, tables }) = self.stages.borrow_mut().bound.remove(id) else { continue };
            let parts = lua.create_table()?;
            parts.raw_set("key", id.0.0).and_then(|()| parts.raw_set("update", update))?;
            if let Some(StageTables { options, state, initial, handle: _ }) = tables {
                parts.raw_set("options", options).and_then(|()| parts.raw_set("state", state))?;
                parts.raw_set("initial", initial)?;
            }
            held.raw_set(handle, parts)?;
        }
        lua.gc_collect()?;
        for pair in held.pairs::<LuaValue, Table>() {
            let (handle, parts) = pair?;
            let id = StageId(Key(parts.raw_get("key")?));
            let tables = match handle {
                LuaValue::Table(handle) => Some(StageTables {
                    handle,
                    options: parts.raw_get("options")?,
                    state: parts.raw_get("state")?,
                    initial: parts.raw_get("initial")?,
                }),
                _ => None,
            };
            self.stages.borrow_mut().bound.insert(id, LuaStage { update: parts.raw_get("update")?, tables });
        }
        let mut stages = self.stages.borrow_mut();
        for id in loose.into_iter().filter(|id| !stages.bound.contains_key(id)) {
            if !self.bridge.handles.contains_key(serial(Object::Stage(id)))? {
                self.world_mut().cameras.remove_stage(id);
            }
        }
        stages.survivors = self.world().cameras.stage_count();
        Ok(())
    }

    /// The stages from after the top level that no camera has, or would get back from `reset`.
    fn loose_stages(&self) -> Vec<StageId> {
        let world = self.world();
        let last_at_top = self.stages.borrow().last_at_top;
        let cameras = world.scene.cameras().iter().flat_map(|id| [world.scene.get(*id), world.scene.initial(*id)]);
        let rigged = cameras.filter_map(|node| node?.camera()).flat_map(|camera| camera.stages()).map(Object::Stage);
        let used: BTreeSet<Object> = rigged.collect();
        let ids = world.cameras.stages().map(|(id, _)| id);
        ids.filter(|id| Some(*id) > last_at_top && !used.contains(&Object::Stage(*id))).collect()
    }
}
