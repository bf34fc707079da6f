//! A script being stepped through its input.

use std::cell::{Ref, RefCell};
use std::rc::Rc;

use super::Inputs;
use crate::director::{Request, World};
use crate::math::Time;
use crate::script::{Fault, Launch, Mode, Runtime, Snapshot};
use crate::value::Text;

/// Where the last sequence began.
#[derive(Clone)]
pub struct Checkpoint {
    pub sequence: Text,
    pub step: u64,
    /// None for one that began at time 0, which replays as a cold run.
    snapshot: Option<Snapshot>,
    /// The last step up to which nothing broke in on the sequence. A replay forgets plain variables, such as a
    /// trigger's "already fired", so it must not let anything break in on those steps either.
    unbroken: u64,
}

/// A step is a tick as the outside counts them: a `skip` packs many of the world's ticks into one.
pub struct Run {
    pub(super) runtime: Runtime,
    inputs: Rc<RefCell<Inputs>>,
    /// Steps begun. The world shows the last of them.
    pub(super) done: u64,
    pub(super) checkpoint: Option<Checkpoint>,
    /// Whether it stands in the middle of the next step, at its checkpoint.
    halfway: bool,
}

impl Run {
    pub(super) fn new(runtime: Runtime, inputs: &Rc<RefCell<Inputs>>) -> Run {
        Run { runtime, inputs: inputs.clone(), done: 0, checkpoint: None, halfway: false }
    }

    /// A new run whose next step is the checkpoint's, or with none the very first.
    pub(super) fn from(
        launch: &Launch,
        mode: Mode,
        inputs: &Rc<RefCell<Inputs>>,
        checkpoint: Option<&Checkpoint>,
    ) -> Result<Run, Fault> {
        Run::new(Runtime::load(launch, mode)?, inputs).going_to(checkpoint)
    }

    /// Takes a run that has not stepped to a checkpoint.
    pub(super) fn going_to(mut self, checkpoint: Option<&Checkpoint>) -> Result<Run, Fault> {
        if let Some(checkpoint @ Checkpoint { snapshot: Some(snapshot), step, .. }) = checkpoint {
            self.runtime.absorb(snapshot)?;
            (self.done, self.halfway, self.checkpoint) = (*step, true, Some(checkpoint.clone()));
        }
        Ok(self)
    }

    pub fn world(&self) -> Ref<'_, World> {
        self.runtime.world()
    }

    /// The step that the world shows.
    pub fn present(&self) -> u64 {
        self.done.saturating_sub(1)
    }

    pub fn checkpoint(&self) -> Option<&Checkpoint> {
        self.checkpoint.as_ref()
    }

    pub fn step(&mut self) -> Result<(), Fault> {
        let (step, resumes) = (self.done, std::mem::take(&mut self.halfway));
        self.done += 1;
        let shielded = self.checkpoint.as_ref().is_some_and(|it| it.snapshot.is_some() && step <= it.unbroken);
        self.runtime.shield_sequence(shielded);
        let stepped =
            if resumes { self.runtime.finish_step() } else { self.runtime.step(self.inputs.borrow().at(step)) };
        // A replay keeps the checkpoint that it came from, so that undoing an edit undoes all of its effect.
        if let Some(snapshot) = self.runtime.checkpoint.take().filter(|_| !resumes)
            && let Some(Request::Play(sequence)) = snapshot.world().sequence.request.clone()
        {
            self.checkpoint =
                Some(Checkpoint { sequence, step, snapshot: (step > 0).then_some(snapshot), unbroken: step });
        }
        if stepped.is_ok() && self.world().sequence.request.is_none() {
            self.shield_until(step);
        }
        stepped
    }

    pub(super) fn shield_until(&mut self, step: u64) {
        self.checkpoint.iter_mut().for_each(|it| it.unbroken = it.unbroken.max(step));
    }

    /// New input makes a new future, in which anything may happen.
    pub(super) fn reopen_from(&mut self, step: u64) {
        self.checkpoint.iter_mut().for_each(|it| it.unbroken = it.unbroken.min(step.saturating_sub(1)));
    }

    /// If a sequence ended in the present step, the moment of that as the outside counts time.
    pub fn sequence_end(&self) -> Option<Time> {
        let world = self.world();
        let (_, end) = world.sequence.ended.as_ref().filter(|(_, end)| end.tick() == world.tick)?;
        Some(Time::of_tick(self.present()) - (world.now() - *end))
    }

    /// Whether the playing sequence waits on a function, with no input still to come.
    pub fn may_await_input(&self) -> bool {
        self.runtime.awaits_condition() && !self.inputs.borrow().has_any_from(self.done)
    }

    /// The error for a sequence that has been waited on for too long.
    pub fn endless(&self) -> Fault {
        self.runtime.endless()
    }
}
