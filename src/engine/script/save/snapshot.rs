//! Takes a run's state: its world, its Lua heap, and what the host knows of that heap.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use mlua::{Lua, Value as LuaValue};

use super::{Makers, Origins};
use crate::engine::error::Result;
use crate::engine::rig::Scripted;
use crate::engine::script::handlers::Cause;
use crate::engine::script::heap::{Heap, Originals, Root, StagePart};
use crate::engine::script::host::Host;
use crate::engine::script::sources::Sources;
use crate::engine::script::storage::Unwritten;
use crate::engine::script::{Fault, Runtime};
use crate::engine::source_line::SourceLine;
use crate::engine::value::{ActionId, Text, Value};
use crate::engine::world::World;

pub struct State {
    pub(super) world: World,
    pub(super) heap: Heap,
    pub(super) sources: Sources,
    /// Empty but for the top level's state.
    pub(super) origins: Origins,
    pub(super) makers: Makers,
    /// The handlers, the tasks and the tweens of tables that have not ended. A tween has the keys taken from it.
    pub(super) handlers: BTreeMap<ActionId, Cause>,
    pub(super) tasks: BTreeSet<ActionId>,
    pub(super) tweens: BTreeMap<ActionId, Vec<Value>>,
    pub(super) failed_tasks: BTreeSet<ActionId>,
    /// The `file:line` that defined each sequence.
    pub(super) sequences: BTreeMap<Text, SourceLine>,
    pub(super) definitions: BTreeMap<Text, Scripted>,
    pub(super) unchecked_kept: BTreeSet<Text>,
    pub(super) unwritten: Unwritten,
}

/// A running state, with the top level's that it grew from.
#[derive(Clone)]
pub struct Snapshot {
    pub(super) base: Rc<State>,
    pub(super) running: Rc<State>,
}

impl Snapshot {
    pub fn world(&self) -> &World {
        &self.running.world
    }

    /// Whether [`Runtime::copy`] stands a chance with it. Lua cannot copy a task or a coroutine.
    pub fn may_be_copied(&self) -> bool {
        self.running.tasks.is_empty() && !self.running.heap.has_coroutine()
    }
}

impl Host {
    /// The pattern names every part of the host, so a new one does not compile until it has its place in a snapshot.
    fn state(&self, heap: Heap) -> State {
        // The budget, the bridge, `idle`, `memory` and `names` hold nothing that a run depends on.
        #[rustfmt::skip]
        let Host {
            budget: _, bridge: _, idle: _, memory: _, names: _,
            world, handlers: _, tasks, stages, kept, sources, origins, makers, outside,
        } = self;
        let world = world.borrow().clone();
        let tasks = tasks.borrow();
        let is_under_way = |id: &ActionId| !world.actions.is_done(*id);
        let tweens = tasks.tweened.iter().filter(|(id, _)| is_under_way(id));
        State {
            heap,
            sources: sources.borrow().clone(),
            origins: origins.take(),
            makers: makers.borrow().clone(),
            handlers: self.listeners().into_iter().map(|(cause, id)| (id, cause)).collect(),
            tasks: tasks.bodies().map(|(id, _)| id).filter(is_under_way).collect(),
            tweens: tweens.map(|(id, (_, taken))| (*id, taken.clone())).collect(),
            failed_tasks: tasks.failed.clone(),
            sequences: tasks.sequences.iter().map(|(name, (_, source))| (name.clone(), source.clone())).collect(),
            definitions: stages.borrow().definitions.iter().map(|(name, it)| (name.clone(), it.0.clone())).collect(),
            unchecked_kept: kept.borrow().unchecked.clone(),
            unwritten: outside.store.borrow().unwritten.clone(),
            world,
        }
    }

    /// All that the host holds of the script's, from which each of its variables can be reached.
    fn roots(&self, lua: &Lua) -> Result<Vec<(Root, LuaValue)>> {
        let mut tables = vec![(Root::Globals, lua.globals()), (Root::Modules, self.bridge.glue.raw_get("modules")?)];
        let mut functions: Vec<_> =
            self.handler_functions().into_iter().map(|(id, function)| (Root::Script(id), function)).collect();

        let tasks = self.tasks.borrow();
        let is_under_way = |id: ActionId| !self.world().actions.is_done(id);
        for (id, body) in tasks.bodies().filter(|(id, _)| is_under_way(*id)) {
            functions.push((Root::Script(id), body.clone()));
        }
        for (id, (table, _)) in tasks.tweened.iter().filter(|(id, _)| is_under_way(**id)) {
            tables.push((Root::Tweened(*id), table.clone()));
        }
        for (name, (body, _)) in &tasks.sequences {
            functions.push((Root::Sequence(name.clone()), body.clone()));
        }
        tables.extend(tasks.arguments.clone().map(|arguments| (Root::Arguments, arguments)));

        let kept = self.kept.borrow();
        tables.extend(kept.tables.iter().map(|(name, table)| (Root::Kept(name.clone()), table.clone())));
        tables.extend(kept.later_defaults.iter().map(|(name, it)| (Root::KeptDefaults(name.clone()), it.clone())));

        let stages = self.stages.borrow();
        tables.extend(stages.definitions.iter().map(|(name, it)| (Root::Definition(name.clone()), it.1.clone())));
        for (id, stage) in &stages.bound {
            functions.push((Root::Stage(*id, StagePart::Update), stage.update.clone()));
            if let Some(own) = &stage.tables {
                tables.push((Root::Stage(*id, StagePart::Handle), own.handle.clone()));
                tables.push((Root::Stage(*id, StagePart::Options), own.options.clone()));
                tables.push((Root::Stage(*id, StagePart::State), own.state.clone()));
                tables.push((Root::Stage(*id, StagePart::Initial), own.initial.clone()));
            }
        }
        let tables = tables.into_iter().map(|(root, table)| (root, LuaValue::Table(table)));
        Ok(functions.into_iter().map(|(root, function)| (root, LuaValue::Function(function))).chain(tables).collect())
    }

    /// Ends the top level. Returns the state that it has left, and the things of its heap.
    pub fn settle(&self, lua: &Lua) -> Result<(State, Originals)> {
        self.budget.refill();
        self.settle_stages()?;
        let (heap, originals) = Heap::capture(self, lua, self.roots(lua)?, None)?;
        Ok((self.state(heap), originals))
    }
}

impl Runtime {
    pub fn snapshot(&self) -> Result<Snapshot, Fault> {
        let top_level = Some((&self.base.heap, &self.originals));
        let (heap, _) = Heap::capture(&self.host, &self.lua, self.host.roots(&self.lua)?, top_level)?;
        Ok(Snapshot { base: self.base.clone(), running: Rc::new(self.host.state(heap)) })
    }

    pub fn top_level_world(&self) -> &World {
        &self.base.world
    }

    /// Whether the two top levels ask for the same sequence, or both for none.
    pub fn plays_as(&self, other: &Runtime) -> bool {
        self.base.world.actions.sequence.request == other.base.world.actions.sequence.request
    }
}
