//! Frees the stages that are in no rig and that the script no longer holds.
//!
//! A destroyed camera's stages cannot simply go with it, since the script may put them in another rig. Only Lua's
//! collector knows whether the script still holds a stage.

use std::collections::BTreeSet;

use mlua::{Lua, Table, Value as LuaValue};

use super::convert::serial;
use super::host::{Host, weak_table};
use super::stages::{LuaStage, StageTables, stage_from_number, stage_number};
use crate::engine::error::Result;
use crate::engine::limits;
use crate::engine::value::{Object, StageId};

/// The fewest new stages that are worth a collection.
const MIN_NEW_STAGES: usize = 256;
/// A collection costs as much as the heap is large, so a sweep waits for one new stage for this many bytes of heap.
const HEAP_BYTES_PER_STAGE: usize = 8192;

impl Host {
    #[inline]
    pub fn sweep_stages_if_due(&self, lua: &Lua) -> Result<()> {
        if self.is_sweep_due() { self.sweep_stages(lua) } else { Ok(()) }
    }

    #[inline]
    fn is_sweep_due(&self) -> bool {
        let count = self.world().cameras.stage_count();
        let left = self.stages.borrow().count_after_sweep;
        if count <= left + MIN_NEW_STAGES {
            return false;
        }
        let worth_the_cost = left + left.max(self.memory.used() / HEAP_BYTES_PER_STAGE);
        let half_way_to_limit = left.midpoint(limits::STAGES);
        count > worth_the_cost.min(half_way_to_limit)
    }

    fn sweep_stages(&self, lua: &Lua) -> Result<()> {
        self.budget.refill();
        self.idle.mark_lua_ran();
        let unrigged = self.unrigged_stages();

        // The host lets go of each such Lua stage, and takes back those that the collector finds the script to hold.
        let by_handle = weak_table(lua, "k")?;
        for id in &unrigged {
            let Some(stage) = self.stages.borrow_mut().bound.remove(id) else { continue };
            by_handle.raw_set(stage.handle(), pack(lua, *id, stage)?)?;
        }
        lua.gc_collect()?;
        for entry in by_handle.pairs::<LuaValue, Table>() {
            let (handle, packed) = entry?;
            let id = stage_from_number(packed.raw_get("number")?);
            self.stages.borrow_mut().bound.insert(id, unpack(handle, &packed)?);
        }

        let mut stages = self.stages.borrow_mut();
        for id in unrigged {
            // The script holds a native stage by a handle, which the collection has removed if it was garbage.
            let is_held =
                stages.bound.contains_key(&id) || self.bridge.handles.table.contains_key(serial(Object::Stage(id)))?;
            if !is_held {
                self.world_mut().cameras.remove_stage(id);
            }
        }
        stages.count_after_sweep = self.world().cameras.stage_count();
        Ok(())
    }

    /// The stages from after the top level that no camera has, or would get back from `reset`.
    fn unrigged_stages(&self) -> Vec<StageId> {
        let world = self.world();
        let mut rigged = BTreeSet::new();
        for id in world.scene.cameras().iter() {
            for node in [world.scene.get(*id), world.scene.initial(*id)].into_iter().flatten() {
                if let Some(camera) = node.camera() {
                    rigged.extend(camera.stages());
                }
            }
        }
        let last_of_top_level = self.stages.borrow().last_of_top_level;
        let all = world.cameras.stages().map(|(id, _)| id);
        all.filter(|id| Some(*id) > last_of_top_level && !rigged.contains(id)).collect()
    }
}

/// Moves all of a stage but its handle into a Lua table.
fn pack(lua: &Lua, id: StageId, stage: LuaStage) -> mlua::Result<Table> {
    let packed = lua.create_table()?;
    packed.raw_set("number", stage_number(id))?;
    packed.raw_set("update", stage.update)?;
    if let Some(StageTables { handle: _, options, state, initial }) = stage.tables {
        packed.raw_set("options", options)?;
        packed.raw_set("state", state)?;
        packed.raw_set("initial", initial)?;
    }
    Ok(packed)
}

fn unpack(handle: LuaValue, packed: &Table) -> mlua::Result<LuaStage> {
    let tables = match handle {
        LuaValue::Table(handle) => Some(StageTables {
            handle,
            options: packed.raw_get("options")?,
            state: packed.raw_get("state")?,
            initial: packed.raw_get("initial")?,
        }),
        _ => None,
    };
    Ok(LuaStage { update: packed.raw_get("update")?, tables })
}
