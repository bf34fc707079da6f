//! Takes a run's state: its world, its Lua heap, and what the host knows of that heap.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use mlua::{Function, Lua, Table, Value as LuaValue};

use super::creation_sites::CreationSites;
use super::task_creations::TaskCreations;
use crate::engine::error::Result;
use crate::engine::rig::Scripted;
use crate::engine::script::handlers::Cause;
use crate::engine::script::heap::{Heap, Originals, Root, StagePart, TopLevel};
use crate::engine::script::host::Host;
use crate::engine::script::sources::Sources;
use crate::engine::script::storage::Unwritten;
use crate::engine::script::{Fault, Runtime};
use crate::engine::source_line::SourceLine;
use crate::engine::value::{ActionId, Text, Value};
use crate::engine::world::World;

/// A run at one moment, as plain data.
pub struct RunState {
    pub(super) world: World,
    pub(super) heap: Heap,
    pub(super) sources: Sources,
    /// Only the top level's state has any.
    pub(super) creation_sites: CreationSites,
    pub(super) task_creations: TaskCreations,
    /// The handlers that have not ended, with what each is called for.
    pub(super) handlers: BTreeMap<ActionId, Cause>,
    /// The tasks that have not ended.
    pub(super) tasks: BTreeSet<ActionId>,
    /// The tweens of tables that have not ended, each with the keys that later tweens have taken from it.
    pub(super) tweens: BTreeMap<ActionId, Vec<Value>>,
    pub(super) failed_tasks: BTreeSet<ActionId>,
    /// The line that defined each sequence.
    pub(super) sequences: BTreeMap<Text, SourceLine>,
    /// The stages that `rigs.define` has defined.
    pub(super) definitions: BTreeMap<Text, Scripted>,
    /// The kept tables whose defaults have yet to be compared with an edit's.
    pub(super) unchecked_kept: BTreeSet<Text>,
    /// What the run has saved to storage without writing it to the disk.
    pub(super) unwritten: Unwritten,
}

/// A run's state during play, with the state that its top level left.
#[derive(Clone)]
pub struct Snapshot {
    pub(super) top_level: Rc<RunState>,
    pub(super) running: Rc<RunState>,
}

impl Snapshot {
    pub fn world(&self) -> &World {
        &self.running.world
    }

    /// Whether [`Runtime::copy_snapshot`] may succeed with it. Lua cannot copy a task or a coroutine.
    pub fn may_be_copied(&self) -> bool {
        self.running.tasks.is_empty() && !self.running.heap.has_coroutine()
    }
}

/// The roots of a heap, as they are gathered. A capture numbers the functions first, and then the tables.
#[derive(Default)]
struct Roots {
    functions: Vec<(Root, LuaValue)>,
    tables: Vec<(Root, LuaValue)>,
}

impl Roots {
    fn add_function(&mut self, root: Root, function: &Function) {
        self.functions.push((root, LuaValue::Function(function.clone())));
    }

    fn add_table(&mut self, root: Root, table: &Table) {
        self.tables.push((root, LuaValue::Table(table.clone())));
    }
}

impl Host {
    /// Ends the top level. Returns the state that it has left, and the Lua values of that state's heap.
    pub fn capture_top_level(&self, lua: &Lua) -> Result<(RunState, Originals)> {
        self.budget.refill();
        self.settle_stages()?;
        let (heap, originals) = Heap::capture(self, lua, self.roots(lua)?, None)?;
        Ok((self.state(heap), originals))
    }

    /// The pattern names every part of the host, so a new one does not compile until it has its place in a snapshot.
    fn state(&self, heap: Heap) -> RunState {
        // The budget, the bridge, `idle`, `memory`, `names` and `texts` hold nothing that a run depends on.
        #[rustfmt::skip]
        let Host {
            budget: _, bridge: _, idle: _, memory: _, names: _, texts: _,
            world, handlers: _, tasks, stages, kept, sources, origins, makers, outside,
        } = self;
        let world = world.borrow().clone();
        let tasks = tasks.borrow();
        let is_under_way = |id: &ActionId| !world.actions.is_done(*id);
        let tweens = tasks.tweened.iter().filter(|(id, _)| is_under_way(id));
        let definitions = &stages.borrow().definitions;
        RunState {
            heap,
            sources: sources.borrow().clone(),
            creation_sites: origins.take(),
            task_creations: makers.borrow().clone(),
            handlers: self.listeners().into_iter().map(|listener| (listener.action, listener.cause)).collect(),
            tasks: tasks.bodies().map(|(id, _)| id).filter(is_under_way).collect(),
            tweens: tweens.map(|(id, tween)| (*id, tween.taken_keys.clone())).collect(),
            failed_tasks: tasks.failed.clone(),
            sequences: tasks.sequences.iter().map(|(name, body)| (name.clone(), body.source.clone())).collect(),
            definitions: definitions
                .iter()
                .map(|(name, definition)| (name.clone(), definition.blank.clone()))
                .collect(),
            unchecked_kept: kept.borrow().unchecked.clone(),
            unwritten: outside.store.borrow().unwritten.clone(),
            world,
        }
    }

    /// All that the host holds of the script's. Each of the script's variables can be reached from these.
    fn roots(&self, lua: &Lua) -> Result<Vec<(Root, LuaValue)>> {
        let mut roots = Roots::default();
        roots.add_table(Root::Globals, &lua.globals());
        roots.add_table(Root::Modules, &self.bridge.glue.raw_get("modules")?);
        for (id, function) in self.handler_functions() {
            roots.add_function(Root::Script(id), &function);
        }
        self.add_task_roots(&mut roots);
        self.add_kept_roots(&mut roots);
        self.add_stage_roots(&mut roots);
        Ok(roots.functions.into_iter().chain(roots.tables).collect())
    }

    fn add_task_roots(&self, roots: &mut Roots) {
        let tasks = self.tasks.borrow();
        let is_under_way = |id: ActionId| !self.world().actions.is_done(id);
        for (id, body) in tasks.bodies() {
            if is_under_way(id) {
                roots.add_function(Root::Script(id), body);
            }
        }
        for (id, tween) in &tasks.tweened {
            if is_under_way(*id) {
                roots.add_table(Root::Tweened(*id), &tween.table);
            }
        }
        for (name, body) in &tasks.sequences {
            roots.add_function(Root::Sequence(name.clone()), &body.function);
        }
        if let Some(arguments) = &tasks.arguments {
            roots.add_table(Root::Arguments, arguments);
        }
    }

    fn add_kept_roots(&self, roots: &mut Roots) {
        let kept = self.kept.borrow();
        for (name, table) in &kept.tables {
            roots.add_table(Root::Kept(name.clone()), table);
        }
        for (name, defaults) in &kept.defaults_from_play {
            roots.add_table(Root::KeptDefaults(name.clone()), defaults);
        }
    }

    fn add_stage_roots(&self, roots: &mut Roots) {
        let stages = self.stages.borrow();
        for (name, definition) in &stages.definitions {
            roots.add_table(Root::Definition(name.clone()), &definition.table);
        }
        for (id, stage) in &stages.bound {
            roots.add_function(Root::Stage(*id, StagePart::Update), &stage.update);
            if let Some(tables) = &stage.tables {
                roots.add_table(Root::Stage(*id, StagePart::Handle), &tables.handle);
                roots.add_table(Root::Stage(*id, StagePart::Options), &tables.options);
                roots.add_table(Root::Stage(*id, StagePart::State), &tables.state);
                roots.add_table(Root::Stage(*id, StagePart::Initial), &tables.initial);
            }
        }
    }
}

impl Runtime {
    pub fn snapshot(&self) -> Result<Snapshot, Fault> {
        Ok(Snapshot { top_level: self.base.clone(), running: Rc::new(self.host.state(self.capture_heap()?)) })
    }

    pub(in crate::engine::script) fn capture_heap(&self) -> Result<Heap> {
        let top_level = TopLevel { heap: &self.base.heap, originals: &self.originals };
        let (heap, _) = Heap::capture(&self.host, &self.lua, self.host.roots(&self.lua)?, Some(top_level))?;
        Ok(heap)
    }

    pub fn top_level_world(&self) -> &World {
        &self.base.world
    }

    /// Whether the two top levels ask for the same sequence, or both for none.
    pub fn requests_same_sequence(&self, other: &Runtime) -> bool {
        self.base.world.actions.sequence.request == other.base.world.actions.sequence.request
    }
}
