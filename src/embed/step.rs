//! A game's frame: a step goes in, and a reply comes out.

use std::collections::VecDeque;
use std::path::Path;

use super::recording::earlier_recording_note;
use super::reply::{FrameInfo, Reply, SinceLastFrame};
use super::stepper::Stride;
use super::{Director, Input};
use crate::engine::error::{Error, invalid};
use crate::engine::input::Event;
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::playback::{DeliveredMessages, Physics, Run};
use crate::engine::script::Fault;
use crate::engine::value::{Plain, Value};

/// One frame of a game.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Step<'a> {
    /// Seconds since the last step. With 0, the events wait for the next. A step of over a second counts as one.
    pub dt: f64,
    /// Nodes are placed by the step's end. The other events apply in order at its start.
    pub events: &'a [Input<'a>],
}

/// What the replies to come are made from, besides the world.
#[derive(Default)]
pub(super) struct ReplyState {
    steps_taken: u64,
    since_last_reply: SinceLastFrame,
    delivered: DeliveredMessages,
    /// Each reply takes one.
    waiting_faults: VecDeque<Fault>,
    /// The nodes whose poses each reply has, in its JSON.
    watched_nodes: Vec<String>,
}

impl ReplyState {
    /// Adds what a run's present step has done to the next reply.
    pub(super) fn observe(&mut self, run: &Run) {
        self.since_last_reply.add(run, |sent| self.delivered.admit(sent));
    }

    /// Adds the events that a save has moved into the past to the next reply.
    pub(super) fn observe_reload(&mut self, run: &Run) {
        // In a program that never steps, they would only pile up.
        if self.steps_taken > 0 {
            let missed = self.delivered.reconcile(&run.sequence_messages, run.world().actions.playing());
            self.since_last_reply.sent.extend(missed);
        }
    }
}

impl Director {
    /// Runs one frame of a game, and returns what to draw.
    ///
    /// The step is cut into equal ticks of at most 1/120 s, the last of which ends exactly on it. So the camera is
    /// worked out for the very poses that the game is about to draw, and cannot judder against them.
    ///
    /// It never fails. A fault turns off only the handler, task or stage that made it, and is in [`Reply::error`].
    pub fn step(&mut self, step: Step) -> Reply {
        self.answer_step(&step.dt.value(), step.events.iter().map(|input| input.event()), None)
    }

    /// The same, with each cast also asking the game's physics. The nearer hit counts.
    pub fn step_with(&mut self, step: Step, physics: &mut dyn Physics) -> Reply {
        self.answer_step(&step.dt.value(), step.events.iter().map(|input| input.event()), Some(physics))
    }

    /// Writes each step, with its events and the game's hits, to a file that any command can take as `--input`.
    ///
    /// Call it before the first step. An earlier recording of that name is kept as `NAME.1.jsonl`, `NAME.2.jsonl`
    /// and so on. Any other file of that name is an error.
    pub fn record(&mut self, file: impl AsRef<Path>) -> Result<(), Fault> {
        if let Some(earlier) = self.stepper.record(file.as_ref())? {
            self.print_note(&earlier_recording_note(&earlier));
        }
        Ok(())
    }

    fn print_note(&self, note: &str) {
        self.stepper.playback.launch().log.print(format!("note: {note}\n").as_bytes());
    }

    /// Adds these nodes to each reply's JSON.
    pub(crate) fn watch_nodes(&mut self, names: Vec<String>) {
        for name in names {
            if !self.replies.watched_nodes.contains(&name) {
                self.replies.watched_nodes.push(name);
            }
        }
    }

    /// Queues faults for the replies to come. One that is waiting already is not queued twice.
    pub(crate) fn report(&mut self, faults: impl IntoIterator<Item = Fault>) {
        let waiting = &mut self.replies.waiting_faults;
        for fault in faults {
            if waiting.len() < limits::FAULTS && !waiting.contains(&fault) {
                waiting.push_back(fault);
            }
        }
    }

    /// Runs a step whose `dt` has yet to be checked, and of whose events some may be bad.
    pub(super) fn answer_step(
        &mut self,
        dt: &Value,
        events: impl Iterator<Item = Result<Event, Error>>,
        physics: Option<&mut dyn Physics>,
    ) -> Reply {
        let Some(seconds) = dt.as_number().filter(|seconds| (0.0..f64::INFINITY).contains(seconds)) else {
            return self.refuse(dt.mismatch("seconds, 0 or more").within("dt"));
        };
        let length = Time::from_seconds(seconds.min(limits::SECONDS));
        let faults = if length == Time::ZERO {
            self.hold_events(events);
            self.stepper.run(Stride::EmptyGameStep)
        } else {
            let events = self.valid_events(events);
            // This shortens the lifetime within the `dyn`, to that of the observer.
            let physics = physics.map(|physics| physics as &mut dyn Physics);
            let observer = &mut |run: &Run| self.replies.observe(run);
            self.stepper.run(Stride::GameStep { length, events, physics, observer })
        };
        self.report(faults);
        for note in self.stepper.playback.take_notes() {
            self.print_note(&note);
        }

        self.replies.steps_taken += 1;
        let since = std::mem::take(&mut self.replies.since_last_reply);
        let error = self.replies.waiting_faults.pop_front();
        self.reply(since, error)
    }

    /// Reports the bad events, and returns the others.
    fn valid_events(&mut self, events: impl Iterator<Item = Result<Event, Error>>) -> Vec<Event> {
        let mut valid = Vec::new();
        for (number, event) in (1..).zip(events) {
            match event {
                Ok(event) => valid.push(event),
                Err(error) => self.report_bad_event(number, error),
            }
        }
        valid
    }

    /// Reports the bad events, and keeps the others for the next step that has a length.
    fn hold_events(&mut self, events: impl Iterator<Item = Result<Event, Error>>) {
        for (number, event) in (1..).zip(events) {
            if let Err(error) = event.and_then(|event| self.stepper.playback.hold_for_next_step(event)) {
                self.report_bad_event(number, error);
            }
        }
    }

    fn report_bad_event(&mut self, number: usize, error: Error) {
        self.report([invalid!("event {number}: {error}").into()]);
    }

    /// The reply to a request that is no step, which changes nothing.
    pub(super) fn refuse(&self, error: Error) -> Reply {
        self.reply(SinceLastFrame::default(), Some(error.into()))
    }

    fn reply(&self, since: SinceLastFrame, error: Option<Fault>) -> Reply {
        let playback = &self.stepper.playback;
        let info = FrameInfo {
            number: self.replies.steps_taken,
            seconds: self.time(),
            time_before_tick: self.stepper.time_before_tick(),
            reloads: playback.reloads,
        };
        let mut reply = Reply::of(&playback.world(), info, &self.replies.watched_nodes, since);
        reply.error = error;
        reply
    }
}
