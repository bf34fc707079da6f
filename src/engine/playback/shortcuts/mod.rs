//! Spans of steps that one run has simulated, and that a later run can skip.
//!
//! A span runs from the middle of one step, where the script's half is over, to the middle of a later one. In between
//! no task runs and no input comes, so the world's next state follows from its present one, and from the stages and
//! handlers that run in every tick. A run of any version that has the same of all those can go straight to the end.
//!
//! The worlds are compared field by field. They may differ only in what the span never read: see `world/unread.rs`.

mod recorder;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::ops::RangeBounds;
use std::rc::Rc;

use crate::engine::limits;
use crate::engine::script::{HeapDigest, LuaActivity, RestingCallees, Runtime, WakeConditions};
use crate::engine::world::World;
pub use recorder::SpanRecorder;

/// When memory runs short, spans are joined until they are this many times as long as they began.
const MAX_GROWTH: u64 = 32;

#[derive(Clone, Copy)]
pub struct ShortcutLimits {
    /// The most steps in a span, until memory runs short. A seek simulates half as many, on average.
    pub span_steps: u64,
    /// Roughly the most memory that the spans' worlds may take.
    pub bytes: usize,
}

impl Default for ShortcutLimits {
    /// Spans of two seconds.
    fn default() -> ShortcutLimits {
        ShortcutLimits { span_steps: 240, bytes: limits::SHORTCUT_BYTES }
    }
}

pub struct Shortcuts {
    limits: ShortcutLimits,
    /// By their first steps.
    spans: BTreeMap<u64, Span>,
    /// No span reaches past a multiple of this. It doubles when memory runs short.
    spacing: u64,
    /// The sum of the spans' `bytes`.
    bytes: usize,
    /// How many steps have been skipped.
    pub skipped_steps: u64,
    /// How many steps of a sequence have been simulated.
    pub simulated_steps: u64,
}

struct Span {
    from: Rc<World>,
    to: Rc<World>,
    /// The step in which it ends.
    end: u64,
    wake_conditions: WakeConditions,
    resting_before: RestingCallees,
    resting_after: RestingCallees,
    /// If stages or handlers ran in it, the [`HeapDigest::contents`] of all that they can reach, which they left alone.
    lua_contents: Option<u64>,
    /// Whether Lua was still running in its last step.
    last_activity: LuaActivity,
    /// An estimate of the memory that its worlds take.
    bytes: usize,
}

impl Span {
    fn leads_into(&self, next: &Span) -> bool {
        Rc::ptr_eq(&self.to, &next.from)
            && self.wake_conditions == next.wake_conditions
            && self.resting_after == next.resting_before
    }
}

/// What is known of a run where it stands. Ending a span, skipping one and beginning one all need the same.
#[derive(Default)]
pub struct Boundary {
    world: Option<Rc<World>>,
    digest: Option<Option<HeapDigest>>,
}

impl Boundary {
    fn world(&mut self, runtime: &Runtime) -> Rc<World> {
        self.world.get_or_insert_with(|| Rc::new(runtime.world().clone())).clone()
    }

    fn digest(&mut self, runtime: &Runtime) -> Option<HeapDigest> {
        *self.digest.get_or_insert_with(|| runtime.digest_tick_callees())
    }
}

/// Where a shortcut has taken a run.
pub struct Landing {
    pub step: u64,
    /// What Lua did in that step.
    pub activity: LuaActivity,
}

impl Default for Shortcuts {
    fn default() -> Shortcuts {
        Shortcuts::new(ShortcutLimits::default())
    }
}

impl Shortcuts {
    pub fn new(limits: ShortcutLimits) -> Shortcuts {
        Shortcuts {
            limits,
            spans: BTreeMap::new(),
            spacing: limits.span_steps,
            bytes: 0,
            skipped_steps: 0,
            simulated_steps: 0,
        }
    }

    fn insert(&mut self, first: u64, span: Span) {
        self.forget(first..span.end);
        self.bytes += span.bytes;
        self.spans.insert(first, span);
        self.fit_in_memory();
    }

    /// Drops the spans that begin in these steps, which have turned out otherwise.
    pub fn forget(&mut self, steps: impl RangeBounds<u64>) {
        for (_, span) in self.spans.extract_if(steps, |_, _| true) {
            self.bytes -= span.bytes;
        }
    }

    /// Joins neighbours, and if that is not enough, drops the latest spans.
    fn fit_in_memory(&mut self) {
        if self.bytes > self.limits.bytes && self.spacing < MAX_GROWTH * self.limits.span_steps {
            self.spacing *= 2;
            self.join_neighbours();
        }
        while self.bytes > self.limits.bytes
            && let Some((_, latest)) = self.spans.pop_last()
        {
            self.bytes -= latest.bytes;
        }
    }

    /// Joins each span to the one that leads into it, unless they meet at a multiple of the spacing.
    fn join_neighbours(&mut self) {
        for (first, span) in std::mem::take(&mut self.spans) {
            match self.spans.values_mut().next_back() {
                Some(earlier)
                    if earlier.leads_into(&span)
                        && earlier.lua_contents == span.lua_contents
                        && !first.is_multiple_of(self.spacing) =>
                {
                    self.bytes -= span.bytes.min(earlier.bytes);
                    earlier.bytes = span.bytes.max(earlier.bytes);
                    earlier.to = span.to;
                    earlier.end = span.end;
                    earlier.resting_after = span.resting_after;
                    earlier.last_activity = span.last_activity;
                }
                _ => {
                    self.spans.insert(first, span);
                }
            }
        }
    }

    /// Takes a run that is in the middle of `step` over as many spans as it can.
    ///
    /// `may_skip_to` says whether the run may go on to a later step and its world. `here` becomes the boundary where it lands.
    pub fn take(
        &mut self,
        runtime: &mut Runtime,
        step: u64,
        may_skip_to: impl Fn(u64, &World) -> bool,
        here: &mut Boundary,
    ) -> Option<Landing> {
        let span_from = |step: u64| self.spans.get(&step).filter(|span| may_skip_to(span.end, &span.to));
        let first = span_from(step)?;
        if first.wake_conditions != runtime.wake_conditions() || first.resting_before != runtime.resting_callees() {
            return None;
        }
        let differences = first.from.differences_in(&runtime.world())?;
        let mut fits = |span: &Span| {
            differences.are_unread_between(&span.from, &span.to, span.lua_contents.is_some())
                && span
                    .lua_contents
                    .is_none_or(|contents| here.digest(runtime).is_some_and(|it| it.contents == contents))
        };
        if !fits(first) {
            return None;
        }
        let mut last = first;
        while let Some(next) = span_from(last.end)
            && last.leads_into(next)
            && fits(next)
        {
            last = next;
        }

        let later = if differences.is_empty() {
            last.to.clone()
        } else {
            Rc::new(differences.apply(&last.to, &runtime.world()))
        };
        runtime.skip_to(&later, last.resting_after.clone());
        here.world = Some(later);
        self.skipped_steps += last.end - step;
        Some(Landing { step: last.end, activity: last.last_activity })
    }
}
