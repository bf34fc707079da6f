//! The clock, the input log, and the one mechanism behind saves and seeks: run the script again, up to the same step.

mod inputs;
mod run;
mod timeline;

use std::cell::{Ref, RefCell};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Instant;

use crate::assets::{Assets, Stamp};
use crate::director::{Event, Timed, World};
use crate::limits;
use crate::math::Time;
use crate::script::{Fault, Launch, Mode, Runtime};
pub use inputs::Inputs;
pub use run::Run;
pub use timeline::Timeline;

pub struct Playback {
    launch: Launch,
    inputs: Rc<RefCell<Inputs>>,
    run: Run,
    /// The error that has stopped the clock, until a save mends it.
    stuck: Option<Fault>,
    /// The files that the last save read, if it failed.
    attempt: Option<Assets>,
    pending: Option<Pending>,
    /// Saves that have gone live.
    pub reloads: u64,
}

/// A save or a seek that is on its way to its step.
struct Pending {
    /// None when the live run can simply go on.
    run: Option<Run>,
    goal: u64,
    /// The new version, if this is a save.
    saved: Option<Launch>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Outcome {
    Reloaded,
    /// The last good version plays on.
    Refused(Fault),
    Sought,
}

impl Playback {
    /// Runs the top level. A script that fails there is stuck on an empty scene.
    pub fn start(launch: Launch, events: Vec<Timed>) -> Result<Playback, Fault> {
        let inputs = Rc::new(RefCell::new(Inputs::new(events)));
        let (runtime, stuck) = match Runtime::load(&launch, Mode::Live) {
            Ok(runtime) => (runtime, None),
            Err(fault) => (Runtime::empty(&launch)?, Some(fault)),
        };
        Ok(Playback {
            run: Run::new(runtime, &inputs),
            launch,
            inputs,
            stuck,
            attempt: None,
            pending: None,
            reloads: 0,
        })
    }

    pub fn launch(&self) -> &Launch {
        &self.launch
    }

    pub fn run(&self) -> &Run {
        &self.run
    }

    pub fn world(&self) -> Ref<'_, World> {
        self.run.world()
    }

    pub fn inputs(&self) -> Ref<'_, Inputs> {
        self.inputs.borrow()
    }

    pub fn stuck(&self) -> Option<&Fault> {
        self.stuck.as_ref()
    }

    pub fn take_notes(&mut self) -> Vec<String> {
        self.run.runtime.take_notes()
    }

    /// Every file whose change is a save, as it was when it was read.
    pub fn files(&self) -> BTreeMap<PathBuf, Stamp> {
        let pending = self.pending.as_ref().and_then(|pending| pending.saved.as_ref()).map(|launch| &launch.assets);
        self.attempt.iter().chain([&self.launch.assets]).chain(pending).flat_map(Assets::stamps).collect()
    }

    /// Gives an event to the next step. Returns whether that has changed what was recorded after it.
    pub fn send(&mut self, event: Event) -> bool {
        let step = self.pending.as_ref().map_or(self.run.done, |pending| pending.goal + 1);
        if inputs::is_deliberate(&event) {
            let pending = self.pending.as_mut().and_then(|pending| pending.run.as_mut());
            pending.into_iter().chain([&mut self.run]).for_each(|run| run.reopen_from(step));
        }
        self.inputs.borrow_mut().record(step, event)
    }

    /// Whether the present step can be run again cheaply, which it can inside a sequence.
    pub fn can_amend(&self) -> bool {
        let step = self.goal().unwrap_or(self.run.present());
        // The step in which a later sequence began is replayed only from its middle, after the input.
        self.world().playing().is_some() && self.run.checkpoint().is_some_and(|it| it.step < step || it.step == 0)
    }

    /// Gives an event to the present step, and begins to replay up to it, so that an edit shows while time stands.
    pub fn amend(&mut self, event: Event) -> Result<(), Fault> {
        let (goal, saved) = self.pending.take().map_or((self.run.present(), None), |it| (it.goal, it.saved));
        self.inputs.borrow_mut().record(goal, event);
        self.run.reopen_from(goal);
        let run = Run::from(saved.as_ref().unwrap_or(&self.launch), Mode::Replay, &self.inputs, self.run.checkpoint())?;
        self.pending = Some(Pending { run: Some(run), goal, saved });
        Ok(())
    }

    /// Steps on until the world shows `step`.
    pub fn advance(&mut self, step: u64) -> Result<(), Fault> {
        while self.stuck.is_none() && self.run.done <= step {
            self.stuck = self.run.step().err();
        }
        self.stuck.clone().map_or(Ok(()), Err)
    }

    /// Advances to a moment, and returns how much earlier than the world's tick it is, for [`World::frame`].
    pub fn reach(&mut self, time: Time) -> Result<Time, Fault> {
        self.advance(time.tick()).map(|()| Time::of_tick(time.tick()) - time)
    }

    /// A silent run of its own, whose next step is the one in which the last sequence began, or else the first.
    pub fn rehearsal(&self) -> Result<Run, Fault> {
        let mut run = Run::from(&self.launch, Mode::Replay, &self.inputs, self.run.checkpoint())?;
        run.shield_until(u64::MAX);
        Ok(run)
    }

    /// The end of the sequence that plays at time 0, if one does. If the script fails first, it is that moment.
    pub fn length(&self) -> Result<Option<Time>, Fault> {
        self.stuck.clone().map_or(Ok(()), Err)?;
        let mut run = Run::from(&self.launch, Mode::Replay, &self.inputs, None)?;
        while run.done <= Time::from_seconds(limits::SEARCH_SECONDS as f64).tick() {
            if run.step().is_err() {
                return Ok(Some(Time::of_tick(run.done) + Time::from_seconds(1000.0)));
            }
            if run.checkpoint().is_none() || run.sequence_end().is_some() {
                return Ok(run.sequence_end());
            }
        }
        Err(run.endless())
    }

    /// Begins to load the files as they now are. Any save or seek under way is dropped, but its goal is kept.
    pub fn begin_reload(&mut self) -> Result<(), Fault> {
        let goal = self.pending.take().map_or(self.run.present(), |pending| pending.goal);
        let launch = Launch { assets: self.launch.assets.refreshed(), ..self.launch.clone() };
        self.attempt = Some(launch.assets.clone());
        let starts_over = self.run.done == 0 || (self.run.done == 1 && self.stuck.is_some());
        let checkpoint =
            self.run.checkpoint().filter(|_| self.run.world().playing().is_some() || goal < self.run.present());
        let is_cold = checkpoint.is_some_and(|checkpoint| checkpoint.step == 0);
        let runtime = Runtime::load(&launch, if is_cold { Mode::Rerun } else { Mode::Live })?;
        // If the new top level asks for another sequence, that one plays from now, unless the whole run began with one.
        let replays = checkpoint
            .filter(|it| is_cold || (runtime.has_sequence(&it.sequence) && runtime.plays_as(&self.run.runtime)));
        let mut run = Run::new(runtime, &self.inputs).going_to(replays)?;
        if replays.is_none() && !starts_over {
            run.runtime.absorb(&self.run.runtime.snapshot()?)?;
            run.done = self.run.done;
            run.checkpoint =
                self.run.checkpoint.clone().filter(|checkpoint| run.runtime.has_sequence(&checkpoint.sequence));
        }
        run.runtime.set_mode(if starts_over { Mode::Live } else { Mode::Replay });
        self.pending = Some(Pending { run: Some(run), goal, saved: Some(launch) });
        Ok(())
    }

    /// Begins to go to a step. Backward, that is a replay from the last sequence's start, or from the very start.
    pub fn begin_seek(&mut self, goal: u64) -> Result<(), Fault> {
        let (ahead, saved) = self.pending.take().map_or((None, None), |pending| (pending.run, pending.saved));
        let run = match ahead.filter(|run| run.done <= goal + 1) {
            None if saved.is_none() && self.run.done <= goal + u64::from(self.stuck.is_none()) => None,
            None => {
                let checkpoint = self.run.checkpoint().filter(|checkpoint| checkpoint.step <= goal);
                Some(Run::from(saved.as_ref().unwrap_or(&self.launch), Mode::Replay, &self.inputs, checkpoint)?)
            }
            ahead => ahead,
        };
        self.pending = Some(Pending { run, goal, saved });
        Ok(())
    }

    /// The step that a save or a seek is on its way to.
    pub fn goal(&self) -> Option<u64> {
        self.pending.as_ref().map(|pending| pending.goal)
    }

    /// Works on a save or a seek, until it is over or the deadline has passed.
    pub fn work(&mut self, deadline: Option<Instant>) -> Option<Outcome> {
        let Pending { run, goal, .. } = self.pending.as_mut()?;
        let mut stuck = if run.is_none() { self.stuck.clone() } else { None };
        if run.is_none() {
            self.run.runtime.set_mode(Mode::Replay);
        }
        let run = run.as_mut().unwrap_or(&mut self.run);
        while stuck.is_none() && run.done <= *goal {
            stuck = run.step().err();
            if stuck.is_none() && run.done % 16 == 0 && deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                self.run.runtime.set_mode(Mode::Live);
                return None;
            }
        }
        let Pending { run, saved, .. } = self.pending.take()?;
        if let (Some(fault), Some(_)) = (&stuck, &saved) {
            return Some(Outcome::Refused(fault.clone()));
        }
        if let Some(run) = run {
            self.run = run;
        }
        self.run.runtime.set_mode(Mode::Live);
        self.stuck = stuck;
        Some(saved.map_or(Outcome::Sought, |launch| {
            (self.launch, self.attempt, self.reloads) = (launch, None, self.reloads + 1);
            Outcome::Reloaded
        }))
    }

    /// A whole save.
    pub fn reload(&mut self) -> Result<(), Fault> {
        self.begin_reload()?;
        if let Some(Outcome::Refused(fault)) = self.work(None) { Err(fault) } else { Ok(()) }
    }
}
