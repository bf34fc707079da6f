//! A game's frame: a step goes in, and a reply comes out.

use std::collections::VecDeque;
use std::path::Path;

use crate::embed::recording::{Recording, kept_as};
use crate::embed::reply::{Reply, Since};
use crate::embed::{Director, Input};
use crate::engine::error::{Error, invalid};
use crate::engine::input::Event;
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::playback::{Physics, Run, Teller};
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

/// What lasts from one step to the next, outside the run.
#[derive(Default)]
pub(super) struct Session {
    steps: u64,
    since: Since,
    teller: Teller,
    /// Each reply takes one.
    faults: VecDeque<Fault>,
    recording: Option<Recording>,
    /// The nodes whose poses each reply has, in its JSON.
    nodes: Vec<String>,
}

impl Session {
    pub(super) fn observe(&mut self, run: &Run) {
        self.since.add(run, |sent| self.teller.is_news(sent));
    }

    /// A save that replays a sequence may move the sequence's events into the past.
    pub(super) fn take_up_save(&mut self, run: &Run) {
        // A program that never steps never takes these away.
        if self.steps > 0 {
            self.since.sent.extend(self.teller.catch_up(&run.story, run.world().actions.playing()));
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
        self.run_step(&step.dt.value(), step.events.iter().map(|input| input.event()), None)
    }

    /// The same, with each cast also asking the game's physics. The nearer hit counts.
    pub fn step_with(&mut self, step: Step, physics: &mut dyn Physics) -> Reply {
        self.run_step(&step.dt.value(), step.events.iter().map(|input| input.event()), Some(physics))
    }

    /// Writes each step, with its events and the game's hits, to a file that any command can take as `--input`.
    ///
    /// Call it before the first step. An earlier recording of that name is kept as `NAME.1.jsonl`, `NAME.2.jsonl`
    /// and so on. Any other file of that name is an error.
    pub fn record(&mut self, file: impl AsRef<Path>) -> Result<(), Fault> {
        // So that it replays in its own shape, whatever `--size` the pictures are given.
        self.playback.note_size();
        let (recording, earlier) = Recording::begin(file.as_ref(), &self.playback)?;
        self.session.recording = Some(recording);
        if let Some(earlier) = earlier {
            self.tell(&kept_as(&earlier));
        }
        Ok(())
    }

    /// Brings the recording up to date, if there is one.
    pub(super) fn write_recording(&mut self) -> Result<(), Error> {
        let Some(recording) = &mut self.session.recording else { return Ok(()) };
        // A step's input is about to be forgotten, so a recording that has missed some cannot go on.
        recording.write(&self.playback).inspect_err(|_| self.session.recording = None)
    }

    fn tell(&self, note: &str) {
        self.playback.launch().log.print(format!("note: {note}\n").as_bytes());
    }

    /// Adds these nodes to each reply's JSON.
    pub(crate) fn watch_nodes(&mut self, names: Vec<String>) {
        for name in names {
            if !self.session.nodes.contains(&name) {
                self.session.nodes.push(name);
            }
        }
    }

    /// Queues faults for the replies to come. One that is waiting already is not queued twice.
    pub(crate) fn report(&mut self, faults: impl IntoIterator<Item = Fault>) {
        for fault in faults {
            if self.session.faults.len() < limits::FAULTS && !self.session.faults.contains(&fault) {
                self.session.faults.push_back(fault);
            }
        }
    }

    pub(super) fn run_step(
        &mut self,
        dt: &Value,
        events: impl Iterator<Item = Result<Event, Error>>,
        physics: Option<&mut dyn Physics>,
    ) -> Reply {
        let Some(seconds) = dt.as_number().filter(|seconds| (0.0..f64::INFINITY).contains(seconds)) else {
            return self.refuse(dt.mismatch("seconds, 0 or more").within("dt"));
        };
        let length = Time::from_seconds(seconds.min(limits::SECONDS));
        let mut good = Vec::new();
        for (number, event) in (1..).zip(events) {
            let taken = match length {
                Time::ZERO => event.and_then(|event| self.playback.hold(event)),
                _ => event.map(|event| good.push(event)),
            };
            self.report(taken.err().map(|error| invalid!("event {number}: {error}").into()));
        }
        if length > Time::ZERO {
            let stepped = self.playback.host_step(length, good, physics, |run| self.session.observe(run));
            self.report(stepped.err());
        }
        let faults = self.playback.take_faults();
        if let Some(recording) = &mut self.session.recording {
            faults.iter().for_each(|fault| recording.add_error(fault));
        }
        if length > Time::ZERO {
            let written = self.write_recording();
            self.report(written.err().map(Fault::from));
            self.playback.forget_input();
        }
        self.session.steps += 1;
        self.time = self.playback.run().time();
        self.report(faults);
        for note in self.playback.take_notes() {
            self.tell(&note);
        }
        let since = std::mem::take(&mut self.session.since);
        let error = self.session.faults.pop_front();
        self.reply(since, error)
    }

    /// The reply to a request that is no step, which changes nothing.
    pub(super) fn refuse(&self, error: Error) -> Reply {
        self.reply(Since::default(), Some(error.into()))
    }

    fn reply(&self, since: Since, error: Option<Fault>) -> Reply {
        let world = self.playback.world();
        let Session { steps, nodes, .. } = &self.session;
        let mut reply = Reply::new((&world, self.early()), (*steps, self.time()), self.playback.reloads, nodes, since);
        reply.error = error;
        reply
    }
}
