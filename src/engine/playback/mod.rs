//! Plays a script against its input, and carries out saves and seeks.
//!
//! Both work in the same way. A new run is begun beside the live one, from the latest state that it can be given. It
//! is stepped through the recorded input, a slice at a time, and takes the live run's place once it has arrived.

mod casts;
#[cfg(test)]
mod generated;
mod hand_edits;
mod game;
mod input;
mod run;
mod run_ahead;
mod soundtrack;
mod shortcuts;
mod sent;
mod timeline;

use std::cell::{Ref, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Instant;

use crate::engine::assets::{Assets, Stamp};
use crate::engine::edit::MissedCue;
use crate::engine::input::Event;
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::script::{Fault, Launch, Mode, Runtime};
use crate::engine::world::World;
use casts::GameCasts;
pub use casts::{Cast, Hit, Physics};
pub use input::InputFile;
pub use input::Inputs;
pub use input::{Context, GameError, Header, Line};
use run::Checkpoint;
pub use run::Run;
pub use run_ahead::RunAhead;
pub use soundtrack::{SoundSegment, Soundtrack};
use sent::Story;
pub use sent::Teller;
pub use timeline::{Subtitle, Timeline, TimelineShot, key_for};

pub struct Playback {
    run: Run,
    /// The causes of the errors that a game has gone on after. A save is not refused for one of these.
    survived: BTreeSet<String>,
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
    /// Whether that run is of a new version.
    is_save: bool,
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
    pub fn start(launch: Launch, input: impl Into<InputFile>) -> Result<Playback, Fault> {
        let input = input.into();
        let loads = input.loads().unwrap_or(launch.loads);
        let inputs = Rc::new(RefCell::new(Inputs::new(input)));
        let casts = Rc::new(GameCasts::new(launch.casts.clone()));
        let launch = Launch { casts: casts.clone(), loads, ..launch };
        let (runtime, stuck) = match Runtime::load(&launch, Mode::Live) {
            Ok(runtime) => (runtime, None),
            Err(fault) => (Runtime::empty(&launch)?, Some(fault)),
        };
        let run = Run::of(runtime, launch, inputs, casts);
        Ok(Playback { run, survived: BTreeSet::new(), stuck, attempt: None, pending: None, reloads: 0 })
    }

    /// Has it keep, from now on, what will make later seeks and saves quicker.
    pub fn expect_replays(&mut self) {
        self.run.shortcuts.get_or_insert_default();
    }

    /// Starts from time 0, with the files as `assets` has them and with no memory of the storage.
    pub fn restarted(&self, assets: Assets, input: impl Into<InputFile>) -> Result<Playback, Fault> {
        let launch =
            Launch { assets, casts: self.run.casts.own.clone(), loads: Default::default(), ..self.launch().clone() };
        let mut playback = Playback::start(launch, input)?;
        playback.run.shortcuts.clone_from(&self.run.shortcuts);
        Ok(playback)
    }

    pub fn launch(&self) -> &Launch {
        &self.run.launch
    }

    pub fn run(&self) -> &Run {
        &self.run
    }

    pub fn world(&self) -> Ref<'_, World> {
        self.run.world()
    }

    pub fn inputs(&self) -> Ref<'_, Inputs> {
        self.run.inputs.borrow()
    }

    pub fn stuck(&self) -> Option<&Fault> {
        self.stuck.as_ref()
    }

    pub fn take_notes(&mut self) -> Vec<String> {
        self.run.runtime.take_notes()
    }

    /// The errors that a game's steps have gone on after, since the last call.
    pub fn take_faults(&mut self) -> Vec<Fault> {
        let faults = self.run.runtime.take_faults();
        for fault in &faults {
            if self.survived.len() >= limits::FAULTS {
                self.survived.pop_first();
            }
            self.survived.insert(fault.cause().to_owned());
        }
        faults
    }

    /// Every file whose change is a save, as it was when it was read.
    pub fn files(&self) -> BTreeMap<PathBuf, Stamp> {
        let saved = self.saving().map(|run| &run.launch.assets);
        self.attempt.iter().chain([&self.run.launch.assets]).chain(saved).flat_map(Assets::stamps).collect()
    }

    /// The run of a save that is still on its way.
    fn saving(&self) -> Option<&Run> {
        self.pending.as_ref().filter(|pending| pending.is_save)?.run.as_ref()
    }

    fn reopen_from(&mut self, step: u64) {
        let pending = self.pending.as_mut().and_then(|pending| pending.run.as_mut());
        pending.into_iter().chain([&mut self.run]).for_each(|run| run.reopen_from(step));
    }

    /// Gives an event to the next step. Returns whether that has changed what was recorded after it.
    pub fn send(&mut self, event: Event) -> bool {
        let step = self.pending.as_ref().map_or(self.run.done, |pending| pending.goal + 1);
        if input::is_deliberate(&event) {
            self.reopen_from(step);
        }
        self.run.inputs.borrow_mut().record(step, event)
    }

    /// Says that an event which is about to be sent is an edit by hand, which a later edit of the script overrules.
    pub fn note_hand_edit(&mut self, event: &Event) {
        let step = self.goal().unwrap_or(self.run.present());
        let pending = self.pending.as_mut().and_then(|pending| pending.run.as_mut());
        for run in pending.into_iter().chain([&mut self.run]) {
            run.hand_edits.add(event, step);
        }
    }

    /// Whether the present step can be run again with more input, which it can inside a sequence.
    pub fn can_amend(&self) -> bool {
        let step = self.goal().unwrap_or(self.run.present());
        // The step in which a later sequence began is replayed only from its middle, after the input.
        self.world().actions.playing().is_some()
            && self.run.checkpoint().is_some_and(|it| it.step < step || it.step == 0)
    }

    /// Gives an event to the present step, and begins to replay up to it, so that an edit shows while time stands.
    pub fn amend(&mut self, event: Event) -> Result<(), Fault> {
        let goal = self.goal().unwrap_or(self.run.present());
        self.run.inputs.borrow_mut().record(goal, event);
        self.reopen_from(goal);
        let is_save = self.saving().is_some();
        let run = self.saving().unwrap_or(&self.run).again_before(goal);
        self.pending = None;
        self.pending = Some(Pending { run: Some(run?), goal, is_save });
        Ok(())
    }

    /// Steps on until the world shows `step`.
    pub fn advance(&mut self, step: u64) -> Result<(), Fault> {
        while self.stuck.is_none() && self.run.done <= step {
            self.stuck = self.run.step_toward(step).err();
        }
        self.stuck.clone().map_or(Ok(()), Err)
    }

    /// Advances to a moment, and returns how much earlier than the world's tick it is, for [`World::frame`].
    pub fn reach(&mut self, time: Time) -> Result<Time, Fault> {
        let step = self.run.step_at(time);
        self.advance(step).map(|()| self.run.time_of(step) - time)
    }

    /// A silent run of its own, for looking ahead from the last sequence's start.
    pub fn rehearsal(&self) -> Result<Run, Fault> {
        self.run.rehearsal()
    }

    /// The end of a playtest, or of the sequence that plays at time 0, if there is either. If the script fails first, it is that moment.
    ///
    /// With it come the cues that its edit ends without.
    pub fn length(&self) -> Result<Option<(Time, Vec<MissedCue>)>, Fault> {
        self.stuck.clone().map_or(Ok(()), Err)?;
        if let Some(end) = self.run.playtest_end() {
            return Ok(Some((end, Vec::new())));
        }
        let mut run = self.run.fresh(self.launch(), Mode::Replay)?;
        while run.done <= Time::from_seconds(limits::SEARCH_SECONDS as f64).tick() {
            if run.step().is_err() {
                return Ok(Some((Time::of_tick(run.done) + Time::from_seconds(1000.0), Vec::new())));
            }
            if run.checkpoint().is_none() || run.sequence_end().is_some() {
                return Ok(run.sequence_end().map(|end| (end, run.world().edits.missed.clone())));
            }
        }
        Err(run.endless())
    }

    /// Whether the present step is one of those that a game has recorded.
    pub fn is_in_playtest(&self) -> bool {
        self.run.playtest_end() >= Some(self.run.time())
    }

    /// Begins to load the files as they now are. Any save or seek under way is dropped, but its goal is kept.
    pub fn begin_reload(&mut self) -> Result<(), Fault> {
        let goal = self.pending.take().map_or(self.run.present(), |pending| pending.goal);
        let launch = Launch { assets: self.launch().assets.refreshed(), ..self.launch().clone() };
        self.attempt = Some(launch.assets.clone());
        let starts_over = self.run.done == 0 || (self.run.done == 1 && self.stuck.is_some());
        let is_in_sequence = self.world().actions.playing().is_some() || goal < self.run.present();
        let mut is_live = starts_over;
        let mut run = match self.run.checkpoint().filter(|_| is_in_sequence) {
            // A playtest is one long take, which a save plays again from its start.
            _ if self.is_in_playtest() => self.run.fresh(&launch, Mode::Rerun)?,
            Some(checkpoint) if checkpoint.step == 0 => self.run.fresh(&launch, Mode::Rerun)?,
            Some(checkpoint) if checkpoint.is_of(&launch) => self.run.repeating(checkpoint, &launch, Mode::Rerun)?,
            checkpoint => {
                let run = self.run.fresh(&Launch { loads: launch.loads.with_new_top_level(), ..launch }, Mode::Live)?;
                let is_defined = |checkpoint: &&Checkpoint| run.runtime.has_sequence(&checkpoint.sequence);
                // If the new top level asks for another sequence, that one plays from now.
                match checkpoint.filter(|it| is_defined(it) && run.runtime.plays_as(&self.run.runtime)) {
                    Some(checkpoint) => run.merged_at(checkpoint)?,
                    None if starts_over => run,
                    None => {
                        let checkpoint = self.run.checkpoint().filter(is_defined).cloned();
                        let before_error = self.stuck.as_ref().and_then(|_| self.run.origin_before_present());
                        is_live = before_error.is_some();
                        let origin = before_error.map_or_else(|| self.run.as_origin(), Ok)?;
                        let mut run = run.starting_at(Some(origin))?;
                        run.checkpoint = checkpoint;
                        run
                    }
                }
            }
        };
        run.hand_edits.overrule(self.run.runtime.top_level_world(), run.runtime.top_level_world());
        run.runtime.set_mode(if is_live { Mode::Live } else { Mode::Replay });
        self.pending = Some(Pending { run: Some(run), goal, is_save: true });
        self.begin_seek(goal)
    }

    /// Begins to go to a step. Backward, that is a replay.
    pub fn begin_seek(&mut self, goal: u64) -> Result<(), Fault> {
        let (ahead, is_save) = self.pending.take().map_or((None, false), |pending| (pending.run, pending.is_save));
        let run = match ahead {
            Some(run) if run.done <= goal + u64::from(!run.is_halfway()) => Some(run),
            Some(run) if is_save => Some(run.again_before(goal)?),
            _ if self.run.done <= goal + u64::from(self.stuck.is_none()) => None,
            _ => Some(self.run.again_before(goal)?),
        };
        self.pending = Some(Pending { run, goal, is_save });
        Ok(())
    }

    /// The step that a save or a seek is on its way to.
    pub fn goal(&self) -> Option<u64> {
        self.pending.as_ref().map(|pending| pending.goal)
    }

    /// Works on a save or a seek, until it is over or the deadline has passed.
    pub fn work(&mut self, deadline: Option<Instant>) -> Option<Outcome> {
        let Pending { run, goal, .. } = self.pending.as_mut()?;
        let is_replay = run.is_some();
        let mut stuck = if is_replay { None } else { self.stuck.clone() };
        if !is_replay {
            self.run.runtime.set_mode(Mode::Replay);
        }
        let run = run.as_mut().unwrap_or(&mut self.run);
        while stuck.is_none() && run.done <= *goal {
            stuck = run.step_toward(*goal).err();
            if stuck.is_none() && run.done % 16 == 0 && deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                self.run.runtime.set_mode(Mode::Live);
                return None;
            }
        }
        let Pending { mut run, is_save, .. } = self.pending.take()?;
        // A game goes on after an error, but an error that a save has brought with it still fails that save.
        let mut faults = run.iter_mut().filter(|_| is_save).flat_map(|run| run.runtime.take_faults());
        let stuck = stuck.or_else(|| faults.find(|it| it.place().is_some() && !self.survived.contains(it.cause())));
        if let (Some(fault), true) = (&stuck, is_save) {
            return Some(Outcome::Refused(fault.clone()));
        }
        if let Some(run) = run {
            self.run = run;
        }
        self.run.runtime.set_mode(Mode::Live);
        self.stuck = stuck;
        if is_save {
            self.attempt = None;
            self.reloads = self.reloads + 1;
        }
        Some(if is_save { Outcome::Reloaded } else { Outcome::Sought })
    }

    /// A whole save.
    pub fn reload(&mut self) -> Result<(), Fault> {
        self.begin_reload()?;
        if let Some(Outcome::Refused(fault)) = self.work(None) { Err(fault) } else { Ok(()) }
    }
}
