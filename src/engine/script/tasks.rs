//! Tasks: coroutines that each keep an exact clock of their own, and go on whenever their `wait` is over.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use mlua::{Function, Lua, Table, Thread, Value as LuaValue};

use super::Fault;
use super::host::Host;
use super::wait::{ScriptFunction, Wait, WaitSummary};
use crate::engine::actions::ActionKind;
use crate::engine::error::Result;
use crate::engine::math::Time;
use crate::engine::source_line::SourceLine;
use crate::engine::value::{ActionId, Text, Value};
use crate::engine::world::World;

/// What making a task costs, in Lua instructions.
const SPAWN_COST: i64 = 500;

#[derive(Default)]
pub struct Tasks {
    /// The body of each sequence, by its name.
    pub sequences: BTreeMap<Text, ScriptFunction>,
    /// The arguments for the sequence that has been asked for.
    pub arguments: Option<Table>,
    /// The line that asked for that sequence.
    pub request_source: SourceLine,
    /// Whether only the playing sequence, and the handlers of its events, may start another.
    pub is_shielded: bool,
    /// The task that runs the playing sequence's body.
    pub sequence_task: Option<ActionId>,
    /// By their actions, and so oldest first.
    all: BTreeMap<ActionId, Task>,
    /// The top level's tasks that an error has ended, in a game.
    pub failed: BTreeSet<ActionId>,
    /// What the running task has just asked to wait for.
    pub requested_wait: Option<Wait>,
    /// Whether a function has ended a wait in this tick.
    has_met_condition: bool,
    /// The tweens of plain tables, by their actions.
    pub tweened: BTreeMap<ActionId, TableTween>,
}

pub struct TableTween {
    pub table: Table,
    /// The keys that later tweens of the same table have taken over.
    pub taken_keys: Vec<Value>,
}

struct Task {
    body: Function,
    thread: Thread,
    /// What the body is given when it first runs.
    argument: Option<LuaValue>,
    wait: Wait,
    is_top_level: bool,
}

/// [`Tasks`] without its functions and tables, which is as much of it as two runs can compare.
#[derive(PartialEq)]
pub struct TaskSummary {
    waits: Vec<(ActionId, WaitSummary)>,
    sequence_task: Option<ActionId>,
    table_tweens: Vec<ActionId>,
}

impl Tasks {
    pub fn summary(&self, world: &World) -> TaskSummary {
        let alive = self.all.iter().filter(|(id, _)| !world.actions.is_done(**id));
        TaskSummary {
            waits: alive.map(|(id, task)| (*id, task.wait.summary())).collect(),
            sequence_task: self.sequence_task,
            table_tweens: self.tweened.keys().copied().collect(),
        }
    }

    /// The first moment at which a wait, or a part of one, will be over if nothing changes.
    pub fn next_due(&self, world: &World) -> Option<Time> {
        let running = self.all.iter().filter(|(id, _)| world.actions.is_running(**id));
        running.filter_map(|(_, task)| task.wait.next_due(world)).min()
    }

    /// The function that each task runs.
    pub fn bodies(&self) -> impl Iterator<Item = (ActionId, &Function)> {
        self.all.iter().map(|(id, task)| (*id, &task.body))
    }

    pub fn sequence_thread(&self) -> Option<Thread> {
        Some(self.all.get(&self.sequence_task?)?.thread.clone())
    }

    pub fn sequence_awaits_condition(&self) -> bool {
        let task = self.sequence_task.and_then(|id| self.all.get(&id));
        task.is_some_and(|task| !task.wait.conditions.is_empty())
    }

    /// Adds a tween of a table, which takes its keys over from earlier tweens of that table.
    pub fn add_table_tween(&mut self, id: ActionId, table: &Table, keys: &[Value]) {
        for earlier in self.tweened.values_mut().filter(|earlier| earlier.table == *table) {
            earlier.taken_keys.extend_from_slice(keys);
        }
        self.tweened.insert(id, TableTween { table: table.clone(), taken_keys: Vec::new() });
    }

    /// The table that a tween writes a key of, unless a later tween has taken that key.
    pub fn tweened_table(&self, id: ActionId, key: &Value) -> Option<Table> {
        let tween = self.tweened.get(&id)?;
        if tween.taken_keys.contains(key) { None } else { Some(tween.table.clone()) }
    }

    /// After a save, every task starts at the moment of the save.
    pub fn restart_at(&mut self, now: Time) {
        for task in self.all.values_mut() {
            task.wait.until = now;
        }
    }

    /// The oldest task that is newer than `id`.
    fn after(&self, id: ActionId) -> Option<ActionId> {
        self.all.range((Bound::Excluded(id), Bound::Unbounded)).next().map(|(id, _)| *id)
    }
}

impl Host {
    /// Makes a new task, which first runs in the next sequences phase, or in this one if that is under way.
    pub fn spawn(&self, body: Function, argument: Option<LuaValue>) -> Result<ActionId> {
        self.charge(SPAWN_COST)?;
        let id = self.world_mut().start(ActionKind::Script, None)?;
        self.start_task(id, body, argument)?;
        Ok(id)
    }

    /// Makes a function the task of an action that has been started.
    pub fn start_task(&self, id: ActionId, body: Function, argument: Option<LuaValue>) -> Result<()> {
        let thread = self.bridge.glue_function("task")?.call(&body)?;
        let wait = Wait { until: self.world().clock.caller.moment, ..Wait::default() };
        let is_top_level = !self.world().started();
        self.tasks.borrow_mut().all.insert(id, Task { body, thread, argument, wait, is_top_level });
        Ok(())
    }

    /// Runs the tasks in rounds until none can go on, since one task may end what an older one waits for.
    pub fn run_tasks(&self, lua: &Lua) -> Result<(), Fault> {
        self.tasks.borrow_mut().has_met_condition = false;
        let mut is_first_round = true;
        while self.run_round(lua, is_first_round)? {
            is_first_round = false;
        }
        Ok(())
    }

    /// Gives each task its turn, oldest first, also those that are made meanwhile. Returns whether any ran.
    fn run_round(&self, lua: &Lua, is_first_round: bool) -> Result<bool, Fault> {
        let mut has_any_run = false;
        let mut next = self.tasks.borrow().after(ActionId(0));
        while let Some(id) = next {
            match self.run_task(lua, id, is_first_round) {
                Ok(has_run) => has_any_run |= has_run,
                Err(fault) => self.fail_task(id, fault)?,
            }
            next = self.tasks.borrow().after(id);
        }
        self.world_mut().clock.leave_task();
        Ok(has_any_run)
    }

    fn fail_task(&self, id: ActionId, fault: Fault) -> Result<(), Fault> {
        let mut tasks = self.tasks.borrow_mut();
        if tasks.all.get(&id).is_some_and(|task| task.is_top_level) {
            tasks.failed.insert(id);
        }
        // A sequence cannot go on without its body.
        let is_sequence = tasks.sequence_task == Some(id);
        drop(tasks);
        self.recover_by(Err(fault), |world| if is_sequence { world.stop_sequence() } else { world.cancel(id) })
    }

    /// Resumes a task for as long as its waits are over. Returns whether it ran.
    fn run_task(&self, lua: &Lua, id: ActionId, is_first_round: bool) -> Result<bool, Fault> {
        let mut has_run = false;
        // The wait is taken out of the task while it is polled, since its conditions may use the list of tasks.
        while let Some(mut wait) = self.take_wait_to_poll(id, is_first_round && !has_run) {
            // A wait's conditions are tested once a tick: in the first round, or as the wait begins.
            let is_over = self.poll(lua, &mut wait, is_first_round || has_run)?;
            let clock = if wait.is_for_tick { self.world().clock.now() } else { wait.until };

            let mut tasks = self.tasks.borrow_mut();
            let Some(task) = tasks.all.get_mut(&id) else { break };
            task.wait = wait;
            if !is_over {
                break;
            }
            let thread = task.thread.clone();
            let argument = task.argument.take();
            drop(tasks);

            has_run = true;
            self.resume(lua, id, &thread, clock, argument)?;
        }
        Ok(has_run)
    }

    /// None if the task cannot go on in this tick. It also forgets a task that has ended, and delays a paused one.
    fn take_wait_to_poll(&self, id: ActionId, is_first_turn_in_tick: bool) -> Option<Wait> {
        let world = self.world();
        let mut tasks = self.tasks.borrow_mut();
        if world.actions.is_done(id) {
            tasks.all.remove(&id);
            return None;
        }
        let wait = &mut tasks.all.get_mut(&id)?.wait;
        let now = world.clock.now();
        if !world.actions.is_running(id) {
            if is_first_turn_in_tick {
                wait.until += now - world.clock.before();
            }
            return None;
        }
        if wait.until > now && wait.is_only_for_time() {
            return None;
        }
        Some(std::mem::take(wait))
    }

    /// Removes from a wait the actions and the conditions that are over. Returns whether the whole wait is.
    fn poll(&self, lua: &Lua, wait: &mut Wait, tests_conditions: bool) -> Result<bool, Fault> {
        wait.remove_ended_actions(&mut self.world_mut())?;
        self.catch_up(lua)?;
        if wait.defers_conditions {
            wait.defers_conditions = false;
            wait.was_blocked = true;
        } else if tests_conditions && !wait.conditions.is_empty() {
            self.test_conditions(lua, wait)?;
        }
        Ok(wait.is_over(self.world().clock.now()))
    }

    fn test_conditions(&self, lua: &Lua, wait: &mut Wait) -> Result<(), Fault> {
        self.world_mut().clock.leave_task();
        for condition in std::mem::take(&mut wait.conditions) {
            let called = self.call::<bool>(lua, (&condition.function,));
            let is_met = called.map_err(|fault| self.blame(fault, &condition.source))?;
            if !is_met {
                wait.conditions.push(condition);
            } else if wait.was_blocked {
                wait.until = wait.until.max(self.world().clock.now());
            }
        }
        wait.was_blocked = true;
        self.tasks.borrow_mut().has_met_condition |= wait.conditions.is_empty();
        Ok(())
    }

    /// Runs a task up to its next `wait` or its end. What it starts counts from `clock`.
    fn resume(
        &self,
        lua: &Lua,
        id: ActionId,
        thread: &Thread,
        clock: Time,
        argument: Option<LuaValue>,
    ) -> Result<(), Fault> {
        let mut world = self.world_mut();
        world.clock.caller.moment = clock;
        world.clock.caller.in_sequence = belongs_to_sequence(&world, id);
        drop(world);
        self.budget.work.clear();
        self.idle.mark_lua_ran();
        self.tasks.borrow_mut().requested_wait = None;

        self.bridge.glue.raw_set("in_task", true)?;
        self.makers.borrow_mut().enter_task(id, &self.world());
        let resumed = thread.resume::<()>(argument);
        self.makers.borrow_mut().leave_task();
        self.bridge.glue.raw_set("in_task", false)?;
        if let Err(error) = resumed {
            let fault = self.fault(lua, Some(thread), &error);
            return Err(self.blame(fault, &self.world().actions.source_of(id)));
        }

        let tasks = &mut *self.tasks.borrow_mut();
        if let Some(mut wait) = tasks.requested_wait.take()
            && let Some(task) = tasks.all.get_mut(&id)
            && thread.is_resumable()
        {
            // What has ended one wait, such as a key press, holds for the whole tick and must not end the next as well.
            wait.defers_conditions = tasks.has_met_condition && !wait.conditions.is_empty();
            task.wait = wait;
        } else {
            end_task(tasks, &mut self.world_mut(), id);
        }
        Ok(())
    }
}

fn belongs_to_sequence(world: &World, task: ActionId) -> bool {
    world.actions.action(task).is_some_and(|action| action.in_sequence)
}

/// Ends a task whose function has returned. A sequence's body takes the sequence's other tasks with it.
fn end_task(tasks: &Tasks, world: &mut World, id: ActionId) {
    world.end_script(id);
    if tasks.sequence_task != Some(id) {
        return;
    }
    let others: Vec<ActionId> = tasks.all.keys().copied().filter(|task| belongs_to_sequence(world, *task)).collect();
    for task in others {
        world.end_script(task);
    }
    if let Some(playing) = &mut world.actions.sequence.playing {
        playing.returned = Some(world.clock.caller.moment);
    }
}
