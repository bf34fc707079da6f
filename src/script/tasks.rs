//! Sequences and tasks: coroutines that each keep an exact clock, and what they wait for.

use std::collections::BTreeMap;

use mlua::{Function, Lua, Thread, Value as LuaValue};

use super::Fault;
use super::data::Data;
use super::host::Host;
use crate::director::{Request, Work};
use crate::error::{Error, Result};
use crate::math::Time;
use crate::value::{ActionId, Text};

/// A function, and the `file:line` that gave it, which is blamed if the function is not the user's own.
type Given = (Function, Text);

#[derive(Default)]
pub struct Tasks {
    pub sequences: BTreeMap<Text, Given>,
    /// For the sequence that has been asked for: its arguments, and the `file:line` that asked.
    pub arguments: Data,
    asker: Text,
    all: BTreeMap<ActionId, Task>,
    /// The task that runs the playing sequence's own function.
    main: Option<ActionId>,
    /// What the running task has just asked to wait for.
    pub asked: Option<Wait>,
}

struct Task {
    thread: Thread,
    /// Given when it first runs.
    argument: Option<LuaValue>,
    wait: Wait,
}

#[derive(Default)]
pub struct Wait {
    /// The task's clock will be this at least.
    pub until: Time,
    pub actions: Vec<ActionId>,
    pub conditions: Vec<Given>,
    /// Whether a tick has found it unmet.
    pub held: bool,
}

impl Tasks {
    /// Tasks that a new top level began start at the moment of the save.
    pub fn restart_at(&mut self, now: Time) {
        self.all.values_mut().for_each(|task| task.wait.until = now);
    }
}

impl Host {
    pub fn spawn(&self, function: Function, argument: Option<LuaValue>) -> Result<ActionId> {
        self.charge(500)?;
        let thread = self.glue.get::<Function>("task")?.call(function)?;
        let id = self.world_mut().start(Work::Script, None)?;
        let wait = Wait { until: self.world().caller.clock, ..Wait::default() };
        self.tasks.borrow_mut().all.insert(id, Task { thread, argument, wait });
        Ok(id)
    }

    pub fn request_play(&self, name: Text, arguments: Data, asker: Text) {
        if self.shielded.get() && self.world().playing().is_some() && !self.world().caller.in_sequence {
            return;
        }
        self.world_mut().sequence.request = Some(Request::Play(name));
        let mut tasks = self.tasks.borrow_mut();
        (tasks.arguments, tasks.asker) = (arguments, asker);
    }

    pub fn sequence(&self, name: &str) -> Result<Given> {
        let sequences = &self.tasks.borrow().sequences;
        sequences.get(name).cloned().ok_or_else(|| Error::unknown("sequence", name, sequences.keys()))
    }

    /// The top level may ask for a sequence before it defines it, so that is checked at its end.
    pub fn check_request(&self) -> Result<(), Fault> {
        let Some(Request::Play(name)) = self.world().sequence.request.clone() else { return Ok(()) };
        self.sequence(&name)
            .map(drop)
            .map_err(|error| self.with_excerpt(error.within(&self.tasks.borrow().asker).into()))
    }

    pub fn start_sequence(&self, lua: &Lua, name: Text) -> Result<()> {
        let ((function, source), arguments) =
            (self.sequence(&name)?, std::mem::take(&mut self.tasks.borrow_mut().arguments));
        let table = lua.create_table()?;
        arguments.restore(self, lua, &table, None)?;
        self.world_mut().begin_sequence(name);
        self.world_mut().caller.in_sequence = true;
        let main = self.spawn(function, Some(LuaValue::Table(table)).filter(|_| !arguments.is_nil()))?;
        self.world_mut().set_source(main, source);
        self.tasks.borrow_mut().main = Some(main);
        self.world_mut().leave_task();
        Ok(())
    }

    /// Runs each task for as long as its waits are over, oldest first, until none can go on.
    pub fn run_tasks(&self, lua: &Lua) -> Result<(), Fault> {
        let mut first_round = true;
        loop {
            let (mut last, mut moved) = (ActionId(0), false);
            loop {
                let next = self.tasks.borrow().all.range(ActionId(last.0 + 1)..).next().map(|(id, _)| *id);
                let Some(id) = next else { break };
                last = id;
                moved |= self.run_task(lua, id, first_round)?;
            }
            self.world_mut().leave_task();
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
                (world.now(), world.is_done(id), world.is_running(id))
            };
            let mut tasks = self.tasks.borrow_mut();
            let Some(task) = tasks.all.get_mut(&id).filter(|_| !done) else {
                tasks.all.remove(&id);
                return Ok(ran);
            };
            if !running && first_round && !ran {
                task.wait.until += Time::TICK;
            }
            if !running || (task.wait.until > now && task.wait.actions.is_empty() && task.wait.conditions.is_empty()) {
                return Ok(ran);
            }
            let (thread, mut wait) = (task.thread.clone(), std::mem::take(&mut task.wait));
            drop(tasks);
            let over = self.poll(lua, &mut wait, first_round || ran)?;
            let (clock, mut tasks) = (wait.until, self.tasks.borrow_mut());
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
        let now = self.world().now();
        let mut index = 0;
        while let Some(id) = wait.actions.get(index).copied() {
            let mut world = self.world_mut();
            match world.action(id).map_or(Some(now), |action| world.end_of(action)).filter(|end| *end <= now) {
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
        if asks_conditions && !wait.conditions.is_empty() {
            self.world_mut().leave_task();
            for condition in std::mem::take(&mut wait.conditions) {
                match self.call::<bool>(lua, (&condition.0,)).map_err(|fault| self.blame(fault, &condition.1))? {
                    true if wait.held => wait.until = wait.until.max(now),
                    true => {}
                    false => wait.conditions.push(condition),
                }
            }
            wait.held = true;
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
            (world.caller.clock, world.caller.in_sequence) =
                (clock, world.action(id).is_some_and(|action| action.in_sequence));
        }
        crate::limits::take_effort();
        self.glue.raw_set("in_task", true)?;
        let resumed = thread.resume::<()>(argument);
        self.glue.raw_set("in_task", false)?;
        let resumed = resumed.map_err(|error| self.fault(lua, Some(thread), &error));
        resumed.map_err(|fault| self.blame(fault, &self.world().source_of(id)))?;
        let (mut tasks, mut world) = (self.tasks.borrow_mut(), self.world_mut());
        match (tasks.asked.take(), tasks.all.get_mut(&id)) {
            (Some(wait), Some(task)) if thread.is_resumable() => task.wait = wait,
            _ => {
                world.end_script(id);
                if tasks.main == Some(id) {
                    let own: Vec<ActionId> = tasks
                        .all
                        .keys()
                        .copied()
                        .filter(|id| world.action(*id).is_some_and(|it| it.in_sequence))
                        .collect();
                    own.into_iter().for_each(|id| world.end_script(id));
                    let returned = world.caller.clock;
                    world.sequence.playing.iter_mut().for_each(|playing| playing.returned = Some(returned));
                }
            }
        }
        Ok(())
    }

    /// Says that the playing sequence has no end in sight, and at which `wait` it stands.
    pub fn endless(&self, lua: &Lua) -> Fault {
        let name = self.world().playing().cloned().unwrap_or_default();
        let minutes = crate::limits::SEARCH_SECONDS / 60;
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
