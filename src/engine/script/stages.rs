//! The Lua side of the stages that are written in Lua. The world holds their options, and this their code and state.

use std::collections::BTreeMap;

use mlua::{Function, Lua, Table, Value as LuaValue};

use super::budget::SEARCH_COST;
use super::host::Host;
use super::stack;
use crate::engine::error::Result;
use crate::engine::rig::{Scripted, Stage};
use crate::engine::value::{Key, Object, StageId, Text, Value};

#[derive(Default)]
pub struct Stages {
    /// The latest `rigs.define` of each name.
    pub definitions: BTreeMap<Text, Definition>,
    /// The Lua side of each stage that has one.
    pub bound: BTreeMap<StageId, LuaStage>,
    /// The last stage that the top level made. The stages up to it are never freed, since a save compares them.
    pub last_of_top_level: Option<StageId>,
    /// How many stages the last sweep left.
    pub count_after_sweep: usize,
}

#[derive(Clone)]
pub struct Definition {
    /// A stage of this definition, with every option at its default.
    pub blank: Scripted,
    /// The table that `rigs.define` was given.
    pub table: Table,
}

#[derive(Clone)]
pub struct LuaStage {
    /// The function to call in each tick.
    pub update: Function,
    /// None for a stage that is a plain function.
    pub tables: Option<StageTables>,
}

/// The tables of a stage that a `rigs.define` constructor made.
#[derive(Clone)]
pub struct StageTables {
    /// What the script holds, and what `update` gets as `self`.
    pub handle: Table,
    /// A copy of the options that the world holds, so that reading one never leaves Lua.
    pub options: Table,
    pub state: Table,
    /// A copy of the state that `reset` goes back to.
    pub initial: Table,
}

impl LuaStage {
    /// The value by which a script holds the stage.
    pub fn handle(&self) -> LuaValue {
        match &self.tables {
            Some(tables) => LuaValue::Table(tables.handle.clone()),
            None => LuaValue::Function(self.update.clone()),
        }
    }
}

impl Stages {
    fn tables_of(&self, id: StageId) -> Option<&StageTables> {
        self.bound.get(&id)?.tables.as_ref()
    }
}

impl Host {
    /// The table or the function by which a script holds an object, if that is a stage that is written in Lua.
    #[inline]
    pub fn lua_stage_handle(&self, object: Object) -> Option<LuaValue> {
        let Object::Stage(id) = object else { return None };
        self.stages.borrow().bound.get(&id).map(LuaStage::handle)
    }

    /// Gives a stage that is in the world its Lua side, runs its `init`, and returns its handle.
    ///
    /// `given` is the table of options that its constructor got.
    pub fn bind_stage(&self, lua: &Lua, id: StageId, definition: &Table, given: Option<&Table>) -> Result<Table> {
        self.charge(SEARCH_COST)?;
        let world_handle = stack::make_value(lua, |stack| stack.push_new_handle(self, Object::Stage(id)))?;
        let (handle, options, state, update): (Table, Table, Table, Function) =
            self.bridge.glue_function("bind_stage")?.call((world_handle, definition, given))?;

        // `init` may use the stage, so it is bound before its initial state is known.
        let mut tables = StageTables { handle: handle.clone(), options, state, initial: lua.create_table()? };
        self.stages.borrow_mut().bound.insert(id, LuaStage { update: update.clone(), tables: Some(tables.clone()) });
        self.copy_options(lua, id)?;
        if let Some(init) = definition.raw_get::<Option<Function>>("init")? {
            init.call::<()>((&handle, given))?;
        }

        tables.initial = self.deep_copy(&tables.state)?;
        self.stages.borrow_mut().bound.insert(id, LuaStage { update, tables: Some(tables) });
        self.world_mut().cameras.record_initial_stage(id);
        Ok(handle)
    }

    /// The stage that runs a plain function. The same function always gives the same stage.
    pub fn function_stage(&self, function: &Function) -> Result<StageId> {
        let known = self.function_stages()?;
        if let Some(number) = known.raw_get(function)? {
            return Ok(stage_from_number(number));
        }
        let blank = Scripted::with_options(None, Vec::new(), None);
        let id = self.world_mut().add_stage(Stage::scripted(blank), &Value::Nil)?;
        known.raw_set(function, stage_number(id))?;
        self.stages.borrow_mut().bound.insert(id, LuaStage { update: function.clone(), tables: None });
        Ok(id)
    }

    /// A weak table from each plain function that is a stage to the stage's number.
    fn function_stages(&self) -> mlua::Result<Table> {
        self.bridge.glue.raw_get("function_stages")
    }

    /// Copies a stage's options from the world to its Lua side, and has its `changed` hook run before the next update.
    pub fn copy_options(&self, lua: &Lua, id: StageId) -> Result<()> {
        let Some(scripted) = self.world().cameras.stage(id).and_then(Stage::as_scripted).cloned() else {
            return Ok(());
        };
        let Some(options) = self.stages.borrow().tables_of(id).map(|tables| tables.options.clone()) else {
            return Ok(());
        };
        // This is `options[HAS_CHANGED] = true` in `lua/stages.lua`.
        options.raw_set(true, true)?;
        for (name, value) in scripted.values().filter(|(_, value)| value.is_plain()) {
            options.raw_set(&**name, self.lua_value(lua, value)?)?;
        }
        Ok(())
    }

    /// Gives every Lua stage the options that the world holds.
    pub fn refresh_stages(&self, lua: &Lua) -> Result<()> {
        let ids: Vec<StageId> = self.stages.borrow().bound.keys().copied().collect();
        ids.into_iter().try_for_each(|id| self.copy_options(lua, id))
    }

    /// Puts a stage's state back to its initial one.
    pub fn reset_stage(&self, id: StageId) -> Result<()> {
        let Some(tables) = self.stages.borrow().tables_of(id).cloned() else { return Ok(()) };
        Ok(self.bridge.glue_function("refill")?.call((tables.state, tables.initial))?)
    }

    /// At the end of the top level, makes each stage's present state the one that `reset` goes back to.
    pub fn settle_stages(&self) -> Result<()> {
        // Copying runs Lua, so the stages cannot stay borrowed.
        let mut bound = std::mem::take(&mut self.stages.borrow_mut().bound);
        for tables in bound.values_mut().filter_map(|stage| stage.tables.as_mut()) {
            tables.initial = self.deep_copy(&tables.state)?;
        }
        let mut stages = self.stages.borrow_mut();
        stages.bound = bound;
        stages.last_of_top_level = self.world().cameras.stages().last().map(|(id, _)| id);
        Ok(())
    }

    /// Takes the Lua side of a stage that an earlier version of the script made after its top level.
    pub fn adopt_stage(&self, id: StageId, stage: LuaStage) -> Result<()> {
        match &stage.tables {
            Some(tables) => {
                if let Some(definition) = self.latest_definition_of(id) {
                    let add_new_state = self.bridge.glue_function("add_new_state")?;
                    add_new_state.call::<()>((&tables.handle, &tables.state, &tables.initial, definition))?;
                }
            }
            None => self.function_stages()?.raw_set(&stage.update, stage_number(id))?,
        }
        self.stages.borrow_mut().bound.insert(id, stage);
        Ok(())
    }

    fn latest_definition_of(&self, id: StageId) -> Option<Table> {
        let name = self.world().cameras.stage(id)?.as_scripted()?.name.clone()?;
        Some(self.stages.borrow().definitions.get(&name)?.table.clone())
    }
}

/// A stage's id in a form that Lua can hold.
pub fn stage_number(StageId(Key(number)): StageId) -> u64 {
    number
}

pub fn stage_from_number(number: u64) -> StageId {
    StageId(Key(number))
}
