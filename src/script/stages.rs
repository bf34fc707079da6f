//! The Lua side of the stages that are written in Lua, and the freeing of all stages that nothing can reach.

use std::collections::{BTreeMap, BTreeSet};

use mlua::{Function, Lua, Table, Value as LuaValue};

use super::convert::{Handle, serial};
use super::data::Data;
use super::host::{Host, weak_table};
use crate::error::Result;
use crate::rig::{Scripted, Stage};
use crate::value::{Key, Object, StageId, Text, Value};

/// The fewest new stages that are worth a collection.
const SWEEP: usize = 256;

#[derive(Default)]
pub struct Stages {
    /// The latest `rigs.define` of each name.
    pub definitions: BTreeMap<Text, (Scripted, Table)>,
    pub bound: BTreeMap<StageId, LuaStage>,
    /// The top level's last stage. Those up to it are never freed, since a save compares them.
    pub last_at_top: Option<StageId>,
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
    handle: Table,
    /// A copy of the options that the world holds, so that reading one never leaves Lua.
    pub options: Table,
    pub state: Table,
    /// The state that `reset` goes back to.
    pub initial: Data,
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
        let mut tables = StageTables { handle: handle.clone(), options, state, initial: Data::default() };
        self.stages.borrow_mut().bound.insert(id, LuaStage { update: update.clone(), tables: Some(tables.clone()) });
        self.copy_options(lua, id)?;
        definition.raw_get::<Option<Function>>("init")?.map_or(Ok(()), |init| init.call((&handle, given)))?;
        tables.initial = Data::capture(self, &tables.state)?;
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

    pub fn reset_stage(&self, lua: &Lua, id: StageId) -> Result<()> {
        let tables = self.stages.borrow().tables_of(id);
        tables.map_or(Ok(()), |tables| tables.initial.restore(self, lua, &tables.state, None).map(drop))
    }

    /// Frees the stages that are in no rig and that the script no longer holds, once there may be many.
    ///
    /// A destroyed camera's stages cannot simply go with it, since the script may put them in another rig.
    #[inline]
    pub fn free_stages(&self, lua: &Lua) -> Result<()> {
        let (count, survivors) = (self.world().cameras.stage_count(), self.stages.borrow().survivors);
        // A collection costs as much as the heap is large, so a large heap waits for more.
        let is_due = count > survivors + SWEEP
            && count
                > (survivors + survivors.max(lua.used_memory() >> 13)).min(survivors.midpoint(crate::limits::STAGES));
        if is_due { self.sweep_stages(lua) } else { Ok(()) }
    }

    fn sweep_stages(&self, lua: &Lua) -> Result<()> {
        self.budget.refill();
        self.idle.stir();
        let loose = self.loose_stages();
        // The host lets go of each loose Lua stage, and takes it back if the collector finds that the script holds it.
        let (held, mut initials) = (weak_table(lua, "k")?, BTreeMap::new());
        for id in &loose {
            let Some(handle) = self.stages.borrow().handle_of(*id) else { continue };
            let Some(LuaStage { update, tables }) = self.stages.borrow_mut().bound.remove(id) else { continue };
            let parts = lua.create_table()?;
            parts.raw_set("key", id.0.0).and_then(|()| parts.raw_set("update", update))?;
            if let Some(StageTables { options, state, initial, handle: _ }) = tables {
                parts.raw_set("options", options).and_then(|()| parts.raw_set("state", state))?;
                initials.insert(*id, initial);
            }
            held.raw_set(handle, parts)?;
        }
        lua.gc_collect()?;
        for pair in held.pairs::<LuaValue, Table>() {
            let (handle, parts) = pair?;
            let id = StageId(Key(parts.raw_get("key")?));
            let tables = match (handle, initials.remove(&id)) {
                (LuaValue::Table(handle), Some(initial)) => Some(StageTables {
                    handle,
                    options: parts.raw_get("options")?,
                    state: parts.raw_get("state")?,
                    initial,
                }),
                _ => None,
            };
            self.stages.borrow_mut().bound.insert(id, LuaStage { update: parts.raw_get("update")?, tables });
        }
        let mut stages = self.stages.borrow_mut();
        let in_initials = stages.bound.values().flat_map(|stage| &stage.tables).flat_map(|it| it.initial.objects());
        let in_initials: BTreeSet<Object> = in_initials.collect();
        for id in loose.into_iter().filter(|id| !stages.bound.contains_key(id)) {
            let object = Object::Stage(id);
            if !in_initials.contains(&object) && !self.bridge.handles.contains_key(serial(object))? {
                self.world_mut().cameras.remove_stage(id);
            }
        }
        stages.survivors = self.world().cameras.stage_count();
        Ok(())
    }

    /// The stages from after the top level that no camera has, or would get back from `reset`, and no data names.
    fn loose_stages(&self) -> Vec<StageId> {
        let (world, last_at_top) = (self.world(), self.stages.borrow().last_at_top);
        let cameras = world.scene.cameras().iter().flat_map(|id| [world.scene.get(*id), world.scene.initial(*id)]);
        let rigged = cameras.filter_map(|node| node?.camera()).flat_map(|camera| camera.stages()).map(Object::Stage);
        let (tasks, kept) = (self.tasks.borrow(), self.kept.borrow());
        let used: BTreeSet<Object> = rigged.chain(tasks.arguments.objects()).chain(kept.dormant_objects()).collect();
        let ids = world.cameras.stages().map(|(id, _)| id);
        ids.filter(|id| Some(*id) > last_at_top && !used.contains(&Object::Stage(*id))).collect()
    }
}
