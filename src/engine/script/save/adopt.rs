//! Writes a snapshot's heap into a run, and hands the host what that run had given it during play.

use mlua::{Function, Table};

use super::{Snapshot, State};
use crate::engine::error::Result;
use crate::engine::lexer::is_same_code;
use crate::engine::script::Runtime;
use crate::engine::script::heap::{Carry, NewCode, Root, StagePart, Transfer, Written};
use crate::engine::script::sources::Source;
use crate::engine::script::stages::{LuaStage, StageTables};
use crate::engine::value::{ActionId, StageId, Text};

impl Runtime {
    /// The world must be in its place already. Returns whether nothing had to be left behind.
    pub(super) fn take_lua_side(&self, snapshot: &Snapshot, carry: Carry) -> Result<bool> {
        let host = &*self.host;
        let Snapshot { base: old, running } = snapshot;
        host.budget.refill();
        host.outside.store.borrow_mut().unwritten.extend(running.unwritten.clone());
        host.makers.replace(running.makers.carried(carry));
        let stale_modules = self.read_later_modules(running)?;
        let moved_kept = self.kept_moved_to_top_level(running)?;

        let sources = host.sources.borrow().clone();
        let transfer = Transfer::new(&old.heap, &running.heap, &self.base.heap, carry);
        let new_code = NewCode::new(&self.lua, &running.sources, &sources);
        let written = transfer.write(host, &self.lua, &self.originals, new_code)?;

        for (name, table, defaults) in moved_kept {
            host.take_edited_defaults(&table, written.root(&Root::KeptDefaults(name))?, &defaults)?;
        }
        let modules: Table = host.bridge.glue.raw_get("modules")?;
        for module in stale_modules {
            modules.raw_remove(&*module)?;
        }
        // A request of the new top level's own comes with its own arguments.
        if running.world.actions.sequence.request.is_some() {
            host.tasks.borrow_mut().arguments = written.root(&Root::Arguments)?;
        }
        for root in running.heap.roots() {
            let is_from_play = !running.heap.has_same_root(&old.heap, root);
            match (root, root.carried(carry)) {
                (Root::Tweened(id), Some(Root::Tweened(to))) => {
                    self.adopt_tween(&transfer, &written, running, *id, to)?
                }
                (_, Some(to)) if is_from_play => self.adopt(&written, snapshot, root, to)?,
                _ => {}
            }
        }
        host.budget.refill();
        Ok(transfer.has_all_twins() && written.is_whole())
    }

    /// Reads the files that the run required after its top level.
    ///
    /// If one has been edited, returns all their modules, which `require` must then run again.
    fn read_later_modules(&self, running: &State) -> Result<Vec<Text>> {
        let mut modules = Vec::new();
        let mut is_edited = false;
        for (file, source) in running.sources.iter().filter(|(file, _)| self.base.sources.text(file).is_none()) {
            let text = self.host.world().assets.text_if_present(file)?;
            is_edited |= !text.as_ref().is_some_and(|text| is_same_code(text, &source.text));
            modules.extend(source.module.clone());
            if let Some(text) = text {
                self.host.sources.borrow_mut().add(file.clone(), Source { text, module: source.module.clone() });
            }
        }
        Ok(if is_edited { modules } else { Vec::new() })
    }

    /// Each table that a handler first kept and that the top level now keeps, with a copy of it as it begins.
    fn kept_moved_to_top_level(&self, running: &State) -> Result<Vec<(Text, Table, Table)>> {
        let mut moved = Vec::new();
        for root in running.heap.roots() {
            let Root::KeptDefaults(name) = root else { continue };
            let Some(table) = self.host.kept.borrow().tables.get(name).cloned() else { continue };
            moved.push((name.clone(), table.clone(), self.host.deep_copy(&table)?));
        }
        Ok(moved)
    }

    /// Takes a root that the run gained after its top level. `to` is that root in the present world's ids.
    fn adopt(&self, written: &Written, snapshot: &Snapshot, from: &Root, to: Root) -> Result<()> {
        let host = &*self.host;
        let running = &*snapshot.running;
        // What the edit has added to the top level comes before what the run made under the same name.
        if self.base.heap.has_root(&to) && !snapshot.base.heap.has_root(from) {
            return Ok(());
        }
        match (from, to) {
            (Root::Script(id), Root::Script(to)) => match (written.root::<Function>(from)?, running.handlers.get(id)) {
                (Some(function), Some(cause)) => host.listen(to, cause.clone(), function),
                (Some(function), None) => host.start_task(to, function, None)?,
                (None, _) => host.world_mut().cancel(to),
            },
            (Root::Sequence(name), _) => {
                if let Some(body) = written.root(from)? {
                    host.tasks.borrow_mut().sequences.insert(name.clone(), (body, running.sequences[name].clone()));
                }
            }
            (Root::Definition(name), _) => {
                if let Some(definition) = written.root(from)? {
                    // It fails if the edit has deleted its `update`.
                    host.define_stage(name, &definition).ok();
                }
            }
            (Root::KeptDefaults(name), _) if !self.base.heap.has_root(&Root::Kept(name.clone())) => {
                if let (Some(table), Some(defaults)) = (written.root(&Root::Kept(name.clone()))?, written.root(from)?) {
                    let mut kept = host.kept.borrow_mut();
                    kept.tables.insert(name.clone(), table);
                    kept.later_defaults.insert(name.clone(), defaults);
                    kept.unchecked.insert(name.clone());
                }
            }
            (Root::Stage(id, StagePart::Update), Root::Stage(to, _)) => self.adopt_stage(written, *id, to)?,
            _ => {}
        }
        Ok(())
    }

    fn adopt_stage(&self, written: &Written, from: StageId, to: StageId) -> Result<()> {
        let Some(update) = written.root(&Root::Stage(from, StagePart::Update))? else { return Ok(()) };
        let table = |part| written.root::<Table>(&Root::Stage(from, part));
        let parts = [table(StagePart::Handle)?, table(StagePart::Options)?];
        let tables = match (parts, table(StagePart::State)?, table(StagePart::Initial)?) {
            ([Some(handle), Some(options)], Some(state), Some(initial)) => {
                Some(StageTables { handle, options, state, initial })
            }
            _ => None,
        };
        self.host.adopt_stage(to, LuaStage { update, tables })
    }

    /// A tween of a table goes on, but not with a field that the edit has changed.
    fn adopt_tween(
        &self,
        transfer: &Transfer,
        written: &Written,
        running: &State,
        from: ActionId,
        to: ActionId,
    ) -> Result<()> {
        let root = Root::Tweened(from);
        let mut taken = running.tweens[&from].clone();
        let own = self.host.tasks.borrow().tweened.get(&to).map(|(table, _)| table.clone());
        if own.is_none() {
            let keys = running.world.actions.tweened_keys(from);
            taken.extend(keys.into_iter().filter(|key| transfer.is_field_edited(&root, key)));
        }
        if let Some(table) = own.or(written.root(&root)?) {
            self.host.tasks.borrow_mut().tweened.insert(to, (table, taken));
        }
        Ok(())
    }
}
