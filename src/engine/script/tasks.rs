//! Sequences and tasks: coroutines that each keep an exact clock, and what they wait for.

use std::collections::{BTreeMap, BTreeSet};

use mlua::{Function, Lua, Table, Thread, Value as LuaValue};

use super::Fault;
use super::host::Host;
use crate::engine::actions::{Request, Work};
use crate::engine::error::{Error, Result};
use crate::engine::math::Time;
use crate::engine::source_line::SourceLine;
use crate::engine::value::{ActionId, Text, Value};
use crate::engine::world::World;

/// A function, and the `file:line` that gave it, which is blamed if the function is not the user's own.
type Given = (Function, SourceLine);

#[derive(Default)]
pub struct Tasks {
    pub sequences: BTreeMap<Text, Given>,
    /// For the sequence that has been asked for: its arguments, and the `file:line` that asked.
    pub arguments: Option<Table>,
    asker: SourceLine,
    all: BTreeMap<ActionId, Task>,
    /// The top level's tasks that an error has ended, in a game.
    pub failed: BTreeSet<ActionId>,
    /// The task that runs the playing sequence's own function.
    main: Option<ActionId>,
    /// What the running task has just asked to wait for.
    pub asked: Option<Wait>,
    /// Whether a function has ended a wait in this tick.
    has_met_condition: bool,
    /// Whether only the playing sequence and its events may start another.
    pub shielded: bool,
    /// Each tween of a plain table, with the keys that later tweens have taken from it.
    pub tweened: BTreeMap<ActionId, (Table, Vec<Value>)>,
}

struct Task {
    body: Function,
    thread: Thread,
    /// Given when it first runs.
    argument: Option<LuaValue>,
    wait: Wait,
    is_top_level: bool,
}

#[derive(Default, PartialEq)]
pub struct Wait<Conditions = Vec<Given>> {
    /// The task's clock will be this at least.
    pub until: Time,
    pub actions: Vec<ActionId>,
    pub conditions: Conditions,
    /// Whether it is a wait for the next tick, whose length is not known yet.
    pub is_for_tick: bool,
    /// Whether its functions are first asked in the next tick.
    pub is_put_off: bool,
    /// Whether a tick has found it unmet.
    pub held: bool,
}

/// What the tasks wait for, and which tweens write to tables, without the functions and the tables.
#[derive(PartialEq)]
pub struct Waiting {
    waits: Vec<(ActionId, Wait<usize>)>,
    main: Option<ActionId>,
    tweened: Vec<ActionId>,
}

impl Tasks {
    pub fn waiting(&self, world: &World) -> Waiting {
        let waits = self.all.iter().filter(|(id, _)| !world.actions.is_done(**id)).map(|(id, task)| {
            let Wait { until, ref actions, ref conditions, is_for_tick, is_put_off, held } = task.wait;
            (*id, Wait { until, actions: actions.clone(), conditions: conditions.len(), is_for_tick, is_put_off, held })
        });
        Waiting { waits: waits.collect(), main: self.main, tweened: self.tweened.keys().copied().collect() }
    }

    /// The first moment at which a wait, or a part of one, will be over if nothing changes.
    pub fn next_due(&self, world: &World) -> Option<Time> {
        let running = self.all.iter().filter(|(id, _)| world.actions.is_running(**id)).map(|(_, task)| &task.wait);
        let end = |id: &ActionId| world.actions.action(*id)?.end(&world.scene, &world.clock);
        running
            .flat_map(|wait| wait.actions.iter().filter_map(end).chain(wait.actions.is_empty().then_some(wait.until)))
            .min()
    }

    pub fn bodies(&self) -> impl Iterator<Item = (ActionId, &Function)> {
        self.all.iter().map(|(id, task)| (*id, &task.body))
    }

    /// The table that a tween writes a key of, unless a later tween has taken that key.
    pub fn tweened_table(&self, id: ActionId, key: &Value) -> Option<Table> {
        self.tweened.get(&id).filter(|(_, taken)| !taken.contains(key)).map(|(table, _)| table.clone())
    }

    /// After a save, every task starts at the moment of the save.
    pub fn restart_at(&mut self, now: Time) {
        self.all.values_mut().for_each(|task| task.wait.until = now);
    }
}

impl Host {
    pub fn spawn(&self, function: Function, argument: Option<LuaValue>) -> Result<ActionId> {
        self.charge(500)?;
        let id = self.world_mut().start(Work::Script, None)?;
        self.start_task(id, function, argument)?;
        Ok(id)
    }

    /// Makes a function the task of an action that has been started.
    pub fn start_task(&self, id: ActionId, function: Function, argument: Option<LuaValue>) -> Result<()> {
        let thread = self.bridge.glue.get::<Function>("task")?.call(&function)?;
        let wait = Wait { until: self.world().clock.caller.clock, ..Wait::default() };
        let is_top_level = !self.world().started();
        self.tasks.borrow_mut().all.insert(id, Task { body: function, thread, argument, wait, is_top_level });
        Ok(())
    }

    pub fn request_play(&self, name: Text, arguments: Option<Table>, asker: SourceLine) {
        if self.tasks.borrow().shielded
            && self.world().actions.playing().is_some()
            && !self.world().clock.caller.in_sequence
        {
            return;
        }
        self.world_mut().actions.sequence.request = Some(Request::Play(name));
        let mut tasks = self.tasks.borrow_mut();
        tasks.arguments = arguments;
        tasks.asker = asker;
    }

    pub fn sequence(&self, name: &str) -> Result<Given> {
        let sequences = &self.tasks.borrow().sequences;
        sequences.get(name).cloned().ok_or_else(|| Error::unknown("sequence", name, sequences.keys()))
    }

    /// The top level may name a sequence before it defines it, so that is checked at its end.
    pub fn check_sequences(&self) -> Result<(), Fault> {
        let edits = self.world().edits.by_sequence.clone().into_iter().map(|(name, edit)| (name, edit.source.clone()));
        let asked = match self.world().actions.sequence.request.clone() {
            Some(Request::Play(name)) => Some((name, self.tasks.borrow().asker.clone())),
            _ => None,
        };
        asked.into_iter().chain(edits).try_for_each(|(name, source)| {
            self.sequence(&name).map(drop).map_err(|error| self.with_excerpt(error.within(source).into()))
        })
    }

    pub fn start_sequence(&self, name: Text) -> Result<()> {
        let (function, source) = self.sequence(&name)?;
        let arguments = self.tasks.borrow_mut().arguments.take();
        self.world_mut().begin_sequence(name);
        self.world_mut().clock.caller.in_sequence = true;
        let main = self.spawn(function, arguments.map(LuaValue::Table))?;
        self.world_mut().actions.set_source(main, source);
        self.tasks.borrow_mut().main = Some(main);
        self.world_mut().clock.leave_task();
        Ok(())
    }

    /// Runs each task for as long as its waits are over, oldest first, until none can go on.
    pub fn run_tasks(&self, lua: &Lua) -> Result<(), Fault> {
        self.tasks.borrow_mut().has_met_condition = false;
        let mut first_round = true;
        loop {
            let mut last = ActionId(0);
            let mut moved = false;
            loop {
                let next = self.tasks.borrow().all.range(ActionId(last.0 + 1)..).next().map(|(id, _)| *id);
                let Some(id) = next else { break };
                last = id;
                let ran = self.run_task(lua, id, first_round).map(|ran| moved |= ran);
                if ran.is_err() && self.tasks.borrow().all.get(&id).is_some_and(|task| task.is_top_level) {
                    self.tasks.borrow_mut().failed.insert(id);
                }
                // A sequence cannot go on without its own function.
                let is_main = self.tasks.borrow().main == Some(id);
                self.survive(ran, |world| if is_main { world.stop_sequence() } else { world.cancel(id) })?;
            }
            self.world_mut().clock.leave_task();
            if !moved {
                return Ok(());
            }
            first_round = false;
        }
    }

    /// Returns whether it ran.
    fn run_task(&self, lua: &Lua, id: ActionId, first_round: bool) -> Result<bool, Fault> {
        let mut ran = false;
        loop {
            let (now, done, running) = {
                let world = self.world();
                (world.clock.now(), world.actions.is_done(id), world.actions.is_running(id))
            };
            let mut tasks = self.tasks.borrow_mut();
            let Some(task) = tasks.all.get_mut(&id).filter(|_| !done) else {
                tasks.all.remove(&id);
                return Ok(ran);
            };
            if !running && first_round && !ran {
                task.wait.until += now - self.world().clock.before();
            }
            if !running || (task.wait.until > now && task.wait.actions.is_empty() && task.wait.conditions.is_empty()) {
                return Ok(ran);
            }
            let thread = task.thread.clone();
            let mut wait = std::mem::take(&mut task.wait);
            drop(tasks);
            let over = self.poll(lua, &mut wait, first_round || ran)?;
            let clock = if wait.is_for_tick { now } else { wait.until };
            let mut tasks = self.tasks.borrow_mut();
            let Some(task) = tasks.all.get_mut(&id) else { return Ok(ran) };
            task.wait = wait;
            if !over {
                return Ok(ran);
            }
            let argument = task.argument.take();
            drop(tasks);
            ran = true;
            self.resume(lua, id, &thread, clock, argument)?;
        }
    }

    /// Strikes off what has come to pass, and returns whether that is everything.
    fn poll(&self, lua: &Lua, wait: &mut Wait, asks_conditions: bool) -> Result<bool, Fault> {
        let now = self.world().clock.now();
        let mut index = 0;
        while let Some(id) = wait.actions.get(index).copied() {
            let mut world = self.world_mut();
            match world
                .actions
                .action(id)
                .map_or(Some(now), |action| action.end(&world.scene, &world.clock))
                .filter(|end| *end <= now)
            {
                Some(end) => {
                    // It ends now, ahead of its phase, so that the task finds it done.
                    world.advance(id, end)?;
                    wait.until = wait.until.max(end);
                    wait.actions.swap_remove(index);
                }
                None => index += 1,
            }
        }
        self.catch_up(lua)?;
        if std::mem::take(&mut wait.is_put_off) {
            wait.held = true;
        } else if asks_conditions && !wait.conditions.is_empty() {
            self.world_mut().clock.leave_task();
            for condition in std::mem::take(&mut wait.conditions) {
                match self.call::<bool>(lua, (&condition.0,)).map_err(|fault| self.blame(fault, &condition.1))? {
                    true if wait.held => wait.until = wait.until.max(now),
                    true => {}
                    false => wait.conditions.push(condition),
                }
            }
            wait.held = true;
            self.tasks.borrow_mut().has_met_condition |= wait.conditions.is_empty();
        }
        Ok(wait.until <= now && wait.actions.is_empty() && wait.conditions.is_empty())
    }

    fn resume(
        &self,
        lua: &Lua,
        id: ActionId,
        thread: &Thread,
        clock: Time,
        argument: Option<LuaValue>,
    ) -> Result<(), Fault> {
        {
            let mut world = self.world_mut();
            (world.clock.caller.clock, world.clock.caller.in_sequence) =
                (clock, world.actions.action(id).is_some_and(|action| action.in_sequence));
        }
        self.budget.work.clear();
        self.idle.mark_lua_ran();
        self.tasks.borrow_mut().asked = None;
        self.bridge.glue.raw_set("in_task", true)?;
        self.makers.borrow_mut().enter_task(id, &self.world());
        let resumed = thread.resume::<()>(argument);
        self.makers.borrow_mut().leave_task();
        self.bridge.glue.raw_set("in_task", false)?;
        let resumed = resumed.map_err(|error| self.fault(lua, Some(thread), &error));
        resumed.map_err(|fault| self.blame(fault, &self.world().actions.source_of(id)))?;
        let mut tasks = self.tasks.borrow_mut();
        let mut world = self.world_mut();
        let has_met_condition = tasks.has_met_condition;
        match (tasks.asked.take(), tasks.all.get_mut(&id)) {
            // What has ended one wait, such as a key press, holds for the whole tick and must not end the next as well.
            (Some(wait), Some(task)) if thread.is_resumable() => {
                task.wait = Wait { is_put_off: has_met_condition && !wait.conditions.is_empty(), ..wait }
            }
            _ => {
                world.end_script(id);
                if tasks.main == Some(id) {
                    let own: Vec<ActionId> = tasks
                        .all
                        .keys()
                        .copied()
                        .filter(|id| world.actions.action(*id).is_some_and(|it| it.in_sequence))
                        .collect();
                    own.into_iter().for_each(|id| world.end_script(id));
                    let returned = world.clock.caller.clock;
                    world.actions.sequence.playing.iter_mut().for_each(|playing| playing.returned = Some(returned));
                }
            }
        }
        Ok(())
    }

    /// Says that the playing sequence has no end in sight, and at which `wait` it stands.
    pub fn endless(&self, lua: &Lua) -> Fault {
        let name = self.world().actions.playing().cloned().unwrap_or_default();
        let minutes = crate::engine::limits::SEARCH_SECONDS / 60;
        let said =
            format!("sequence '{name}' has not ended after {minutes} simulated minutes; it is held by this wait");
        let thread = self.tasks.borrow().main.and_then(|main| Some(self.tasks.borrow().all.get(&main)?.thread.clone()));
        self.fault(lua, thread.as_ref(), &mlua::Error::RuntimeError(said))
    }

    /// Whether the playing sequence waits on a function, which may well be waiting on input.
    pub fn awaits_condition(&self) -> bool {
        let tasks = self.tasks.borrow();
        tasks.main.and_then(|main| tasks.all.get(&main)).is_some_and(|task| !task.wait.conditions.is_empty())
    }
}
