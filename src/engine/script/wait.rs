//! What a task waits for: a time, actions and functions, all of which must be over before it goes on.

use mlua::Function;

use crate::engine::error::Result;
use crate::engine::math::Time;
use crate::engine::source_line::SourceLine;
use crate::engine::value::ActionId;
use crate::engine::world::World;

/// A function that the script has handed over, to be called later.
#[derive(Clone)]
pub struct ScriptFunction {
    pub function: Function,
    /// The line that handed it over. An error is blamed on this line if the function is not the user's own.
    pub source: SourceLine,
}

#[derive(Default)]
pub struct Wait {
    /// The earliest that the wait can end. The task's own clock goes on from here, so that waits never drift.
    pub until: Time,
    /// The actions that have yet to end.
    pub actions: Vec<ActionId>,
    /// The functions that have yet to return true.
    pub conditions: Vec<ScriptFunction>,
    /// Whether it is a plain `wait()`, which ends with the next tick, however long that turns out to be.
    pub is_for_tick: bool,
    /// Whether its conditions are first tested in the next tick.
    pub defers_conditions: bool,
    /// Whether its conditions have held the task up. A condition that is met at once takes no time.
    pub was_blocked: bool,
}

/// A [`Wait`] without its functions, which is as much of it as two runs can compare.
#[derive(PartialEq)]
pub struct WaitSummary {
    until: Time,
    actions: Vec<ActionId>,
    condition_count: usize,
    is_for_tick: bool,
    defers_conditions: bool,
    was_blocked: bool,
}

impl Wait {
    pub fn is_over(&self, now: Time) -> bool {
        self.until <= now && self.is_only_for_time()
    }

    pub fn is_only_for_time(&self) -> bool {
        self.actions.is_empty() && self.conditions.is_empty()
    }

    pub fn summary(&self) -> WaitSummary {
        let Wait { until, ref actions, ref conditions, is_for_tick, defers_conditions, was_blocked } = *self;
        let actions = actions.clone();
        WaitSummary { until, actions, condition_count: conditions.len(), is_for_tick, defers_conditions, was_blocked }
    }

    /// The first moment at which the wait, or one of its actions, will be over if nothing changes.
    pub fn next_due(&self, world: &World) -> Option<Time> {
        if self.actions.is_empty() {
            return Some(self.until);
        }
        self.actions.iter().filter_map(|id| world.actions.action(*id)?.end(&world.scene, &world.clock)).min()
    }

    /// Removes the actions that end by the end of this tick.
    pub fn remove_ended_actions(&mut self, world: &mut World) -> Result<()> {
        let now = world.clock.now();
        let mut index = 0;
        while let Some(&id) = self.actions.get(index) {
            let end = match world.actions.action(id) {
                Some(action) => action.end(&world.scene, &world.clock),
                None => Some(now),
            };
            match end {
                Some(end) if end <= now => {
                    // Actions run after tasks. This one is finished early, so that the task finds it done.
                    world.advance(id, end)?;
                    self.until = self.until.max(end);
                    self.actions.swap_remove(index);
                }
                _ => index += 1,
            }
        }
        Ok(())
    }
}
