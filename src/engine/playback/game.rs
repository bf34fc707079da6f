//! Playback on a game's clock.

use super::{Physics, Playback, Run};
use crate::engine::error::Result;
use crate::engine::input::Event;
use crate::engine::math::Time;
use crate::engine::script::Fault;

impl Playback {
    /// Has a game be there from the very first step. A top level that has failed leaves an empty scene, which runs.
    pub fn host_from_start(&mut self) -> Option<Fault> {
        let mut inputs = self.run.inputs.borrow_mut();
        inputs.schedule.is_hosted_from_start = true;
        inputs.append(0, [Event::Step(Time::ZERO)]);
        self.stuck.take()
    }

    /// Puts the picture's size among the present step's input, where it changes nothing.
    pub fn note_size(&mut self) {
        let size = self.world().screen.size;
        self.run.inputs.borrow_mut().append(self.run.present(), [Event::Size(size)]);
    }

    /// Gives an event to a step of the game's that is yet to come, unless it is already plain that it would fail.
    pub fn hold(&mut self, event: Event) -> Result<()> {
        let checked = self.run.runtime.check_event(&event);
        checked.or_else(|error| self.inputs().waits_to_spawn(self.run.done).then_some(()).ok_or(error))?;
        self.send(event);
        Ok(())
    }

    /// Runs one of a game's steps, which must not be empty. `observe` sees the run after each of its ticks.
    pub fn host_step(
        &mut self,
        length: Time,
        events: Vec<Event>,
        physics: Option<&mut dyn Physics>,
        mut observe: impl FnMut(&Run),
    ) -> Result<(), Fault> {
        self.stuck.clone().map_or(Ok(()), Err)?;
        self.reopen_from(self.run.done);
        let span = self.run.inputs.borrow_mut().begin_span(self.run.done, length, events);
        self.run.casts.clone().asking(physics, || {
            for step in span.first..=span.last() {
                self.advance(step)?;
                observe(&self.run);
                let answers = self.run.answers.drain(..).map(|answer| Event::Answer(Box::new(answer)));
                let end = (step == span.last()).then_some(Event::Step(span.end - span.start));
                self.run.inputs.borrow_mut().append(step, answers.chain(end));
            }
            Ok(())
        })
    }

    /// Lets go of all input so far, unless a sequence is playing, which a save would replay.
    pub fn forget_input(&mut self) {
        if self.world().actions.playing().is_none() {
            self.run.inputs.borrow_mut().forget(self.run.done);
            (self.run.checkpoint, self.run.origin) = (None, None);
        }
    }
}

impl Run {
    /// The replay of a playtest goes on only after the errors that its game went on after.
    pub(super) fn stop_at_new_error(&mut self) -> Result<(), Fault> {
        if self.playtest_end().is_none() {
            return Ok(());
        }
        for fault in self.runtime.take_faults() {
            if !self.inputs.borrow().file.had(&fault) {
                return Err(fault);
            }
            self.runtime.note(format!("the game went on after this: {fault}"));
        }
        Ok(())
    }
}
