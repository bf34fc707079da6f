//! Writes a snapshot's heap into a run, and gives the host the handlers, tasks and stages that were made during play.

use mlua::{Function, Table};

use super::snapshot::{RunState, Snapshot};
use crate::engine::error::Result;
use crate::engine::lexer::is_same_code;
use crate::engine::script::Runtime;
use crate::engine::script::heap::{EditedCode, HeapMerge, IdMap, MergedHeap, Root, StagePart};
use crate::engine::script::host::Host;
use crate::engine::script::sources::Source;
use crate::engine::script::stages::{LuaStage, StageTables};
use crate::engine::script::tasks::TableTween;
use crate::engine::script::wait::ScriptFunction;
use crate::engine::value::{ActionId, StageId, Text};

/// A table that a handler first asked `keep` for, and that the new top level asks for.
struct MovedKeep {
    name: Text,
    table: Table,
    /// A copy of the table as the new top level left it.
    new_defaults: Table,
}

/// Gives the roots of a merged heap to their new host.
struct Adoption<'a> {
    host: &'a Host,
    old: &'a RunState,
    running: &'a RunState,
    new: &'a RunState,
    merge: &'a HeapMerge<'a>,
    heap: &'a MergedHeap<'a>,
}

impl Runtime {
    /// The snapshot's world must be in place already. Returns whether nothing had to be left behind.
    pub(super) fn adopt_lua_state(&self, snapshot: &Snapshot, id_map: IdMap) -> Result<bool> {
        let host = &*self.host;
        let old = &*snapshot.top_level;
        let running = &*snapshot.running;
        let new = &*self.base;
        host.budget.refill();
        host.outside.store.borrow_mut().unwritten.extend(running.unwritten.clone());
        host.makers.replace(running.task_creations.mapped(id_map));
        let stale_modules = self.read_modules_from_play(running)?;
        let moved_keeps = self.keeps_moved_to_top_level(running)?;

        let sources = host.sources.borrow().clone();
        let merge = HeapMerge::new(&old.heap, &running.heap, &new.heap, id_map);
        let edited_code = EditedCode::new(&self.lua, &running.sources, &sources);
        let heap = merge.write(host, &self.lua, &self.originals, edited_code)?;

        for MovedKeep { name, table, new_defaults } in moved_keeps {
            let old_defaults = heap.root(&Root::KeptDefaults(name))?;
            host.take_edited_defaults(&table, old_defaults, &new_defaults)?;
        }
        let modules: Table = host.bridge.glue.raw_get("modules")?;
        for module in stale_modules {
            modules.raw_remove(&*module)?;
        }
        // If the run had asked for no sequence, the arguments of the new top level's request stay.
        if running.world.actions.sequence.request.is_some() {
            host.tasks.borrow_mut().arguments = heap.root(&Root::Arguments)?;
        }
        let adoption = Adoption { host, old, running, new, merge: &merge, heap: &heap };
        for root in running.heap.roots() {
            if let Some(new_root) = root.mapped(id_map) {
                adoption.adopt_root(root, &new_root)?;
            }
        }
        host.budget.refill();
        Ok(merge.has_paired_all() && heap.is_complete())
    }

    /// Reads the files that the run required after its top level.
    ///
    /// If one has been edited, returns all their modules, which `require` must then run again.
    fn read_modules_from_play(&self, running: &RunState) -> Result<Vec<Text>> {
        let mut modules = Vec::new();
        let mut is_any_edited = false;
        for (file, source) in running.sources.iter() {
            if self.base.sources.text(file).is_some() {
                continue;
            }
            modules.extend(source.module.clone());
            let Some(text) = self.host.world().assets.text_if_present(file)? else {
                is_any_edited = true;
                continue;
            };
            is_any_edited |= !is_same_code(&text, &source.text);
            self.host.sources.borrow_mut().add(file.clone(), Source { text, module: source.module.clone() });
        }
        Ok(if is_any_edited { modules } else { Vec::new() })
    }

    fn keeps_moved_to_top_level(&self, running: &RunState) -> Result<Vec<MovedKeep>> {
        let mut moved = Vec::new();
        for root in running.heap.roots() {
            let Root::KeptDefaults(name) = root else { continue };
            let Some(table) = self.host.kept.borrow().tables.get(name).cloned() else { continue };
            let new_defaults = self.host.deep_copy(&table)?;
            moved.push(MovedKeep { name: name.clone(), table, new_defaults });
        }
        Ok(moved)
    }
}

impl Adoption<'_> {
    /// `new_root` is the running `root` in the new world's ids.
    fn adopt_root(&self, root: &Root, new_root: &Root) -> Result<()> {
        // The new top level has made the other roots itself.
        let is_from_play = !self.running.heap.has_same_root(&self.old.heap, root);
        // What the edit has added to the top level overrules what the run made under the same name.
        let is_overruled = self.new.heap.has_root(new_root) && !self.old.heap.has_root(root);
        match (root, new_root) {
            (Root::Tweened(id), Root::Tweened(new_id)) => self.adopt_tween(*id, *new_id),
            _ if !is_from_play || is_overruled => Ok(()),
            (Root::Script(id), Root::Script(new_id)) => self.adopt_handler_or_task(*id, *new_id),
            (Root::Stage(id, StagePart::Update), Root::Stage(new_id, _)) => self.adopt_stage(*id, *new_id),
            (Root::Sequence(name), _) => self.adopt_sequence(name),
            (Root::Definition(name), _) => self.adopt_definition(name),
            (Root::KeptDefaults(name), _) => self.adopt_kept_table(name),
            _ => Ok(()),
        }
    }

    fn adopt_handler_or_task(&self, id: ActionId, new_id: ActionId) -> Result<()> {
        let Some(function) = self.heap.root::<Function>(&Root::Script(id))? else {
            self.host.world_mut().cancel(new_id);
            return Ok(());
        };
        match self.running.handlers.get(&id) {
            Some(cause) => self.host.listen(new_id, cause.clone(), function),
            None => self.host.start_task(new_id, function, None)?,
        }
        Ok(())
    }

    fn adopt_sequence(&self, name: &Text) -> Result<()> {
        if let Some(body) = self.heap.root(&Root::Sequence(name.clone()))? {
            let source = self.running.sequences[name].clone();
            self.host.tasks.borrow_mut().sequences.insert(name.clone(), ScriptFunction { function: body, source });
        }
        Ok(())
    }

    fn adopt_definition(&self, name: &Text) -> Result<()> {
        if let Some(definition) = self.heap.root(&Root::Definition(name.clone()))? {
            // This fails if the edit has deleted the stage's `update`, and the stage is then gone.
            self.host.define_stage(name, &definition).ok();
        }
        Ok(())
    }

    fn adopt_kept_table(&self, name: &Text) -> Result<()> {
        let root = Root::Kept(name.clone());
        if self.new.heap.has_root(&root) {
            return Ok(());
        }
        let table = self.heap.root(&root)?;
        let defaults = self.heap.root(&Root::KeptDefaults(name.clone()))?;
        if let (Some(table), Some(defaults)) = (table, defaults) {
            let mut kept = self.host.kept.borrow_mut();
            kept.tables.insert(name.clone(), table);
            kept.defaults_from_play.insert(name.clone(), defaults);
            kept.unchecked.insert(name.clone());
        }
        Ok(())
    }

    fn adopt_stage(&self, id: StageId, new_id: StageId) -> Result<()> {
        let Some(update) = self.heap.root(&Root::Stage(id, StagePart::Update))? else { return Ok(()) };
        let tables = self.stage_tables(id)?;
        self.host.adopt_stage(new_id, LuaStage { update, tables })
    }

    /// None for a stage that is a bare function.
    fn stage_tables(&self, id: StageId) -> Result<Option<StageTables>> {
        let table = |part| self.heap.root::<Table>(&Root::Stage(id, part));
        let Some(handle) = table(StagePart::Handle)? else { return Ok(None) };
        let Some(options) = table(StagePart::Options)? else { return Ok(None) };
        let Some(state) = table(StagePart::State)? else { return Ok(None) };
        let Some(initial) = table(StagePart::Initial)? else { return Ok(None) };
        Ok(Some(StageTables { handle, options, state, initial }))
    }

    /// A tween of a table goes on, but leaves alone any field that the edit has changed.
    fn adopt_tween(&self, id: ActionId, new_id: ActionId) -> Result<()> {
        let root = Root::Tweened(id);
        let mut taken_keys = self.running.tweens[&id].clone();
        let from_new_top_level = self.host.tasks.borrow().tweened.get(&new_id).map(|tween| tween.table.clone());
        if from_new_top_level.is_none() {
            let keys = self.running.world.actions.tweened_keys(id);
            taken_keys.extend(keys.into_iter().filter(|key| self.merge.is_field_edited(&root, key)));
        }
        if let Some(table) = from_new_top_level.or(self.heap.root(&root)?) {
            self.host.tasks.borrow_mut().tweened.insert(new_id, TableTween { table, taken_keys });
        }
        Ok(())
    }
}
