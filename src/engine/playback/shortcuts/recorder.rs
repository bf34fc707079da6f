//! Watches one run's steps, and adds each span of them that a later run could skip to the shortcuts.

use std::rc::Rc;

use super::{Boundary, Shortcuts, Span};
use crate::engine::script::{HeapDigest, LuaActivity, RestingCallees, Runtime, WakeConditions};
use crate::engine::world::World;

/// A span is worth its two copies of the world if it has at least one step for each this many of the usual length.
const SHORTEST_DIVISOR: u64 = 20;

#[derive(Default)]
pub struct SpanRecorder {
    open: Option<OpenSpan>,
    /// What Lua did in the present step.
    activity: LuaActivity,
    /// The same in the step before.
    last_activity: LuaActivity,
    digest_backoff: Backoff,
}

/// Reading the heap is costly, so each time in a row that it leads to no span, the wait for the next try doubles.
#[derive(Default)]
struct Backoff {
    next_step: u64,
    steps: u64,
}

impl Backoff {
    fn note_failure(&mut self, step: u64) {
        self.next_step = step + self.steps;
        self.steps = 2 * self.steps + 1;
    }
}

/// A span that the run is in the middle of.
struct OpenSpan {
    first: u64,
    /// The step in which it is to be closed.
    end: u64,
    from: Rc<World>,
    /// Whether `from` is shared with the span before, and so takes no more memory.
    follows_another: bool,
    wake_conditions: WakeConditions,
    resting: RestingCallees,
    /// What stages and handlers could reach as it began. Without this, none of them may run in it.
    digest: Option<HeapDigest>,
    has_lua_run: bool,
}

impl SpanRecorder {
    /// Drops the open span.
    pub fn break_off(&mut self) {
        self.open = None;
    }

    /// Drops the open span, since the run has skipped to a later step in which Lua did this.
    pub fn note_skip(&mut self, activity: LuaActivity) {
        self.open = None;
        self.activity = activity;
        self.last_activity = activity;
    }

    /// Takes what Lua has done since the middle of the last step, and closes the open span if that is due.
    pub fn note_step(
        &mut self,
        shortcuts: &mut Shortcuts,
        runtime: &Runtime,
        step: u64,
        activity: LuaActivity,
        here: &mut Boundary,
    ) {
        shortcuts.simulated_steps += 1;
        self.last_activity = std::mem::replace(&mut self.activity, activity);
        let Some(open) = &mut self.open else { return };
        let is_broken = match activity {
            LuaActivity::None => false,
            LuaActivity::TickCalls => open.digest.is_none(),
            LuaActivity::Effects => true,
        };
        if is_broken {
            if open.digest.is_some() {
                self.digest_backoff.note_failure(step);
            }
            self.open = None;
            return;
        }
        open.has_lua_run |= activity == LuaActivity::TickCalls;
        // Once all Lua rests, the steps that follow hold for any code, and so get a span of their own.
        let has_lua_stopped = open.has_lua_run && activity == LuaActivity::None;
        if (step >= open.end || has_lua_stopped)
            && let Some(open) = self.open.take()
        {
            let has_digest = open.digest.is_some();
            let is_kept = open.close(shortcuts, runtime, step, activity, here);
            if has_digest && is_kept {
                self.digest_backoff = Backoff::default();
            } else if has_digest {
                self.digest_backoff.note_failure(step);
            }
        }
    }

    /// Begins a span in the middle of this step, unless one is open or it would be too short.
    ///
    /// The span ends before a task is expected to run, since by the time that one has run, the world has moved on.
    ///
    /// `is_filming` says whether a shot that goes live in this step is filmed.
    pub fn open_if_due(
        &mut self,
        shortcuts: &Shortcuts,
        runtime: &Runtime,
        step: u64,
        is_filming: bool,
        mut here: Boundary,
    ) {
        if self.open.is_some() {
            return;
        }
        // While something happens in every step, a span waits for a step in which nothing does.
        if self.activity == LuaActivity::Effects && self.last_activity == LuaActivity::Effects {
            return;
        }
        let now = runtime.world().clock.now();
        let idle_steps = match runtime.next_task_time() {
            Some(due) => (due.max(now) - now).tick().saturating_sub(1),
            None => u64::MAX,
        };
        // What is left of a wait that has been cut into spans is always worth one more.
        let least_steps = if here.world.is_some() { 1 } else { shortest_span(shortcuts) };
        if idle_steps < least_steps {
            return;
        }
        let may_lua_run = self.activity != LuaActivity::None && runtime.has_tick_callees();
        // A task wakes all that rests, which mostly rests again after one call. Those steps are quicker to simulate
        // than the heap is to digest, unless a new shot searches for its framing in them.
        let has_just_woken = self.activity == LuaActivity::Effects || self.last_activity == LuaActivity::Effects;
        if may_lua_run && has_just_woken && !is_filming {
            return;
        }
        let mut digest = None;
        if may_lua_run && step >= self.digest_backoff.next_step {
            digest = here.digest(runtime);
            if digest.is_none() {
                self.digest_backoff.note_failure(step);
            }
        }
        // With no digest, the span would be broken at once.
        if may_lua_run && digest.is_none() {
            return;
        }
        self.open = Some(OpenSpan {
            first: step,
            end: step.saturating_add(idle_steps).min((step + 1).next_multiple_of(shortcuts.spacing)),
            follows_another: here.world.is_some(),
            from: here.world(runtime),
            wake_conditions: runtime.wake_conditions(),
            resting: runtime.resting_callees(),
            digest,
            has_lua_run: false,
        });
    }
}

fn shortest_span(shortcuts: &Shortcuts) -> u64 {
    (shortcuts.limits.span_steps / SHORTEST_DIVISOR).max(1)
}

impl OpenSpan {
    /// Adds it to the shortcuts, unless a task's wait or the Lua heap has changed on the way.
    ///
    /// Returns whether it was added.
    fn close(
        self,
        shortcuts: &mut Shortcuts,
        runtime: &Runtime,
        end: u64,
        activity: LuaActivity,
        here: &mut Boundary,
    ) -> bool {
        let is_heap_same = !self.has_lua_run || self.digest == here.digest(runtime);
        if !is_heap_same || self.wake_conditions != runtime.wake_conditions() {
            return false;
        }
        let to = here.world(runtime);
        let new_worlds = if self.follows_another { 1 } else { 2 };
        let span = Span {
            bytes: to.bytes_beyond(&self.from) * new_worlds,
            from: self.from,
            to,
            end,
            wake_conditions: self.wake_conditions,
            resting_before: self.resting,
            resting_after: runtime.resting_callees(),
            lua_contents: self.digest.filter(|_| self.has_lua_run).map(|digest| digest.contents),
            last_activity: activity,
        };
        shortcuts.insert(self.first, span);
        true
    }
}
