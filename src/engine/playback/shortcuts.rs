//! Idle spans that one run has simulated, and that a later run can skip.
//!
//! While no Lua runs and no input comes, the world's next state follows from its present one alone. So a run of any
//! version that has the same world, and the same [`WakeConditions`], can go straight to where such a span ended.
//! Nothing is taken on trust: the two worlds are compared, field by field. Only their source lines may differ.

use std::collections::BTreeMap;
use std::ops::{Range, RangeBounds};
use std::rc::Rc;

use crate::engine::limits;
use crate::engine::script::{Runtime, WakeConditions};
use crate::engine::world::World;

/// When memory runs short, spans are joined until they are this many times as long as they began.
const MAX_GROWTH: u64 = 32;
/// A span is worth its two copies of the world if it has at least one step for each this many of the usual length.
const SHORTEST_DIVISOR: u64 = 10;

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
    spans: BTreeMap<u64, IdleSpan>,
    /// No span reaches past a multiple of this. It doubles when memory runs short.
    spacing: u64,
    /// The sum of the spans' `bytes`.
    bytes: usize,
    /// How many steps have been skipped.
    pub skipped_steps: u64,
}

struct IdleSpan {
    /// The world before its first step.
    from: Rc<World>,
    /// The world after its last step.
    to: Rc<World>,
    wake_conditions: Rc<WakeConditions>,
    /// The step after its last.
    end: u64,
    /// An estimate of the memory that its worlds take.
    bytes: usize,
}

/// An idle span that a run is in the middle of.
pub struct OpenSpan {
    first: u64,
    /// The step before which it is to be closed.
    end: u64,
    from: Rc<World>,
    wake_conditions: Rc<WakeConditions>,
    /// Whether `from` is shared with the span before, and so takes no more memory.
    follows_another: bool,
}

impl IdleSpan {
    fn leads_into(&self, next: &IdleSpan) -> bool {
        Rc::ptr_eq(&self.to, &next.from)
    }
}

impl Default for Shortcuts {
    fn default() -> Shortcuts {
        Shortcuts::new(ShortcutLimits::default())
    }
}

impl Shortcuts {
    pub fn new(limits: ShortcutLimits) -> Shortcuts {
        Shortcuts { limits, spans: BTreeMap::new(), spacing: limits.span_steps, bytes: 0, skipped_steps: 0 }
    }

    /// Closes a run's open span if that is due, and opens the next.
    pub fn note_idle_step(&mut self, open: &mut Option<OpenSpan>, runtime: &Runtime, next_step: u64) {
        if open.as_ref().is_some_and(|open| next_step < open.end) {
            return;
        }
        let mut world_at_close = None;
        if let Some(span) = open.take()
            && *span.wake_conditions == runtime.wake_conditions()
        {
            let world = Rc::new(runtime.world().clone());
            self.close(span, world.clone(), next_step);
            world_at_close = Some(world);
        }
        *open = self.open(runtime, next_step, world_at_close);
    }

    /// `world` is the run's present world, if a span ends with that.
    ///
    /// The span ends before Lua is expected to run, since by the time that Lua has run, the world has moved on.
    fn open(&self, runtime: &Runtime, first: u64, world: Option<Rc<World>>) -> Option<OpenSpan> {
        let now = runtime.world().clock.now();
        let idle_steps = match runtime.next_task_time() {
            Some(due) => (due.max(now) - now).tick().saturating_sub(1),
            None => u64::MAX,
        };
        if idle_steps < self.limits.span_steps / SHORTEST_DIVISOR {
            return None;
        }
        let next_boundary = (first + 1).next_multiple_of(self.spacing);
        Some(OpenSpan {
            first,
            end: first.saturating_add(idle_steps).min(next_boundary),
            follows_another: world.is_some(),
            from: world.unwrap_or_else(|| Rc::new(runtime.world().clone())),
            wake_conditions: Rc::new(runtime.wake_conditions()),
        })
    }

    fn close(&mut self, span: OpenSpan, to: Rc<World>, end: u64) {
        let OpenSpan { first, from, wake_conditions, follows_another, .. } = span;
        let new_worlds = if follows_another { 1 } else { 2 };
        let bytes = to.bytes_beyond(&from) * new_worlds;
        self.forget(first..end);
        self.spans.insert(first, IdleSpan { from, to, wake_conditions, end, bytes });
        self.bytes += bytes;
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
                Some(earlier) if earlier.leads_into(&span) && !first.is_multiple_of(self.spacing) => {
                    self.bytes -= span.bytes.min(earlier.bytes);
                    earlier.bytes = span.bytes.max(earlier.bytes);
                    earlier.to = span.to;
                    earlier.end = span.end;
                }
                _ => {
                    self.spans.insert(first, span);
                }
            }
        }
    }

    /// Takes a run over as many spans as it can, from `next_step`. Returns its next step after that, if it has moved.
    ///
    /// `may_skip` says whether the run may pass over some steps.
    pub fn take(
        &mut self,
        runtime: &mut Runtime,
        open: &mut Option<OpenSpan>,
        next_step: u64,
        may_skip: impl Fn(Range<u64>) -> bool,
    ) -> Option<u64> {
        let span_from = |first: u64| self.spans.get(&first).filter(|span| may_skip(first..span.end));
        let mut span = span_from(next_step)?;
        if *span.wake_conditions != runtime.wake_conditions() {
            return None;
        }
        let is_same_world = *span.from == *runtime.world();
        let moved_lines = if is_same_world { None } else { Some(span.from.lines_moved_in(&runtime.world())?) };
        while let Some(next) = span_from(span.end)
            && span.leads_into(next)
            && next.wake_conditions == span.wake_conditions
        {
            span = next;
        }
        let later = match moved_lines {
            Some(moved) => Rc::new(span.to.with_moved_lines(&moved)),
            None => span.to.clone(),
        };
        runtime.skip_to(&later);
        *open = self.open(runtime, span.end, Some(later));
        self.skipped_steps += span.end - next_step;
        Some(span.end)
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::playback::test_script::EditedScript;

    const SCRIPT: &str = "local box = scene.box {}
        local camera = scene.camera { name = 'a', aim = box, position = { 0, 0, 5 } }
        local other = scene.camera { name = 'b' }
        director.sequence('s', function()
          director.cut(camera)
          wait(director.tween(box, { position = vec3(9, 0, 0) }, 20))
          director.subtitle('The end.', 9)
          wait(9)
        end)
        director.edit('s', { { at = 0, camera = camera }, { at = 10, camera = other } })
        director.play('s')";

    #[test]
    fn moved_lines_block_no_shortcut_and_none_is_stale_after_it() {
        let step = 25 * 120;
        let mut saved = EditedScript::new(SCRIPT, Vec::new());
        saved.playback.expect_replays();
        saved.playback.advance(step).unwrap();
        let moved = format!("\n\n{}", SCRIPT.replace("The end.", "Fin."));
        saved.save(&moved);
        let skipped = saved.playback.run.shortcuts.as_ref().unwrap().borrow().skipped_steps;
        assert!(skipped > 19 * 120, "only {skipped} steps were skipped");

        let mut cold = EditedScript::new(&moved, Vec::new());
        cold.playback.advance(step).unwrap();
        assert!(*saved.playback.world() == *cold.playback.world());
    }
}
