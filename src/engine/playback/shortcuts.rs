//! Stretches that one run has simulated, and that another need not.
//!
//! While no Lua runs and no input comes, the world's next state follows from its present one alone. So a run of any
//! version that has the same world, and the same [`Vigil`] over it, can go straight to where such a stretch ended.
//! Nothing is ever taken on trust: the two worlds are compared, field by field.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::engine::limits;
use crate::engine::script::{Runtime, WakeConditions};
use crate::engine::world::World;

/// The most steps in a stretch, until memory runs short. A seek simulates half as many, on average.
const SPACING: u64 = if cfg!(test) { 16 } else { 240 };
/// The fewest that are worth two copies of the world.
const SHORTEST: u64 = SPACING / 10;

pub struct Shortcuts {
    /// By the first step that they stand for.
    stretches: BTreeMap<u64, Stretch>,
    spacing: u64,
    bytes: usize,
    /// The steps that they have spared.
    pub spared: u64,
}

struct Stretch {
    from: Rc<World>,
    vigil: Rc<WakeConditions>,
    to: Rc<World>,
    /// The step after its last.
    end: u64,
    bytes: usize,
}

/// A stretch that a run is in the middle of.
pub struct Begun {
    first: u64,
    from: Rc<World>,
    vigil: Rc<WakeConditions>,
    end: u64,
    /// Whether `from` is where another ended.
    is_joined: bool,
}

impl Default for Shortcuts {
    fn default() -> Shortcuts {
        Shortcuts { stretches: BTreeMap::new(), spacing: SPACING, bytes: 0, spared: 0 }
    }
}

impl Shortcuts {
    /// Takes note of an idle step. `next` is the one after it.
    pub fn note(&mut self, begun: &mut Option<Begun>, runtime: &Runtime, next: u64) {
        if begun.as_ref().is_some_and(|it| next < it.end) {
            return;
        }
        let mut joint = None;
        if let Some(Begun { first, from, vigil, is_joined, .. }) =
            begun.take().filter(|it| *it.vigil == runtime.wake_conditions())
        {
            let to = joint.insert(Rc::new(runtime.world().clone())).clone();
            let bytes = to.bytes_beyond(&from) * if is_joined { 1 } else { 2 };
            self.forget(first..next);
            self.stretches.insert(first, Stretch { from, vigil, to, end: next, bytes });
            self.bytes += bytes;
            self.fit(limits::SHORTCUT_BYTES);
        }
        *begun = self.begin(runtime, next, joint);
    }

    /// A stretch ends before Lua is expected to run, since by the time that it has, the world has moved on.
    fn begin(&self, runtime: &Runtime, first: u64, joint: Option<Rc<World>>) -> Option<Begun> {
        let now = runtime.world().clock.now();
        let idle = runtime.next_call().map_or(u64::MAX, |due| (due.max(now) - now).tick().saturating_sub(1));
        let end = first.saturating_add(idle).min((first + 1).next_multiple_of(self.spacing));
        let is_joined = joint.is_some();
        let from = || joint.unwrap_or_else(|| Rc::new(runtime.world().clone()));
        (idle >= SHORTEST).then(|| Begun {
            first,
            from: from(),
            vigil: Rc::new(runtime.wake_conditions()),
            end,
            is_joined,
        })
    }

    /// Drops those that begin in these steps, which have turned out otherwise.
    pub fn forget(&mut self, steps: impl std::ops::RangeBounds<u64>) {
        self.stretches.extract_if(steps, |_, _| true).for_each(|(_, stretch)| self.bytes -= stretch.bytes);
    }

    /// Joins neighbours, and if that is not enough, gives up the last.
    fn fit(&mut self, room: usize) {
        if self.bytes > room && self.spacing < 32 * SPACING {
            self.spacing *= 2;
            for (first, stretch) in std::mem::take(&mut self.stretches) {
                let last = self.stretches.last_entry().map(|it| it.into_mut());
                match last.filter(|last| Rc::ptr_eq(&last.to, &stretch.from) && first % self.spacing != 0) {
                    Some(last) => {
                        self.bytes -= stretch.bytes.min(last.bytes);
                        last.to = stretch.to;
                        last.end = stretch.end;
                        last.bytes = stretch.bytes.max(last.bytes);
                    }
                    None => drop(self.stretches.insert(first, stretch)),
                }
            }
        }
        while self.bytes > room
            && let Some((_, last)) = self.stretches.pop_last()
        {
            self.bytes -= last.bytes;
        }
    }

    /// Takes a run whose next step is `first` as far as it can, and returns its next step from then on.
    ///
    /// `is_open` says whether the run may pass over the steps up to one.
    pub fn take(
        &mut self,
        (runtime, begun): (&mut Runtime, &mut Option<Begun>),
        first: u64,
        is_open: impl Fn(std::ops::Range<u64>) -> bool,
    ) -> Option<u64> {
        let at = |first: u64| self.stretches.get(&first).filter(|it| is_open(first..it.end));
        let own = at(first).filter(|it| *it.vigil == runtime.wake_conditions() && *it.from == *runtime.world())?;
        let joined =
            |last: &&Stretch| at(last.end).filter(|it| Rc::ptr_eq(&last.to, &it.from) && it.vigil == last.vigil);
        let Stretch { to, end, .. } = std::iter::successors(Some(own), joined).last()?;
        runtime.skip_to(to);
        *begun = self.begin(runtime, *end, Some(to.clone()));
        self.spared += end - first;
        Some(*end)
    }
}
