//! Plays a script against its input, and carries out saves and seeks.
//!
//! Saves and seeks work in the same way. A new run begins beside the live one, from the latest state that it can be
//! given (`resume.rs`). It is stepped through the recorded input, a slice at a time, and takes the live run's place once
//! it has arrived (`replay.rs`).

mod casts;
mod checkpoint;
#[cfg(test)]
mod framing_review_tests;
mod game;
#[cfg(test)]
mod generated;
mod hand_edits;
mod input;
mod replay;
mod resume;
mod run;
mod run_ahead;
mod sent;
mod shortcuts;
#[cfg(test)]
mod sleep_tests;
#[cfg(test)]
pub(crate) mod test_script;
mod unfilmed;

use std::cell::{Ref, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use crate::engine::assets::{Assets, Stamps};
use crate::engine::input::Event;
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::script::{Fault, Launch, Mode, Runtime};
use crate::engine::world::World;
use casts::GameCasts;
pub use casts::{Cast, Hit, Physics};
pub use input::{ContextLine, GameError, InputFile, InputLine, Inputs, RecordingHeader};
use replay::Replay;
pub use replay::ReplayOutcome;
use resume::Purpose;
pub use run::Run;
pub use run_ahead::RunAhead;
pub use sent::DeliveredMessages;

/// The live run of a script, and the save or the seek that is about to replace it.
pub struct Playback {
    run: Run,
    /// The error that has stopped the clock, until a save mends it.
    stuck: Option<Fault>,
    /// The causes of the errors that a game has gone on after. A save is not refused for one of these.
    survived_causes: BTreeSet<String>,
    /// The files that the last save read, until that save has gone live.
    attempted_files: Option<Assets>,
    replay: Option<Replay>,
    /// See [`unfilmed::FILMED_STEPS`].
    filmed_steps: u64,
    /// How many saves have gone live.
    pub reloads: u64,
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
        Ok(Playback {
            run: Run::new(runtime, launch, inputs, casts),
            stuck,
            survived_causes: BTreeSet::new(),
            attempted_files: None,
            replay: None,
            filmed_steps: unfilmed::FILMED_STEPS,
            reloads: 0,
        })
    }

    /// From now on, records the shortcuts that make later seeks and saves quicker.
    pub fn expect_replays(&mut self) {
        self.run.shortcuts.get_or_insert_default();
    }

    /// A new playback from time 0, with the files as `assets` has them. It reads the storage afresh.
    pub fn restarted(&self, assets: Assets, input: impl Into<InputFile>) -> Result<Playback, Fault> {
        let casts = self.run.casts.own.clone();
        let launch = Launch { assets, casts, loads: Default::default(), ..self.launch().clone() };
        let mut playback = Playback::start(launch, input)?;
        playback.run.shortcuts.clone_from(&self.run.shortcuts);
        playback.filmed_steps = self.filmed_steps;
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

    /// The error that has stopped the clock.
    pub fn stuck(&self) -> Option<&Fault> {
        self.stuck.as_ref()
    }

    fn fail_if_stuck(&self) -> Result<(), Fault> {
        self.stuck.clone().map_or(Ok(()), Err)
    }

    /// What the user should know of that is no error, since the last call.
    pub fn take_notes(&mut self) -> Vec<String> {
        self.run.runtime.take_notes()
    }

    /// The errors that a game's steps have gone on after, since the last call.
    pub fn take_faults(&mut self) -> Vec<Fault> {
        let faults = self.run.runtime.take_faults();
        for fault in &faults {
            if self.survived_causes.len() >= limits::FAULTS {
                self.survived_causes.pop_first();
            }
            self.survived_causes.insert(fault.cause().to_owned());
        }
        faults
    }

    /// Every file whose change is a save, as it was when it was read.
    pub fn files(&self) -> Rc<Stamps> {
        let live = self.launch().assets.stamps();
        let Some(attempted) = &self.attempted_files else { return live };
        let mut files = Stamps::clone(&attempted.stamps());
        files.extend(Stamps::clone(&live));
        if let Some(saved) = self.run_of_save() {
            files.extend(Stamps::clone(&saved.launch.assets.stamps()));
        }
        Rc::new(files)
    }

    /// Whether the present step is one of those that a game has recorded.
    pub fn is_in_playtest(&self) -> bool {
        self.run.is_in_playtest()
    }

    /// Gives an event to the next step. Returns whether that has dropped input which was recorded after it.
    pub fn send(&mut self, event: Event) -> bool {
        let step = self.goal().map_or(self.run.next(), |goal| goal + 1);
        if input::is_deliberate(&event) {
            self.forget_future_from(step);
        }
        self.run.inputs.borrow_mut().record(step, event)
    }

    /// Says that an event which is about to be sent is an edit by hand, which a later edit of the script overrules.
    pub fn note_hand_edit(&mut self, event: &Event) {
        let step = self.goal_or_present();
        for run in self.runs_mut() {
            run.hand_edits.add(event, step);
        }
    }

    fn forget_future_from(&mut self, step: u64) {
        for run in self.runs_mut() {
            run.forget_future_from(step);
        }
    }

    /// Steps on until the world shows `step`.
    pub fn advance(&mut self, step: u64) -> Result<(), Fault> {
        if self.stuck.is_none() && self.run.next() == 0 && self.run.origin.is_none() {
            self.stuck = self.advance_unfilmed(step).err();
        }
        while self.stuck.is_none() && self.run.next() <= step {
            self.stuck = self.run.step_toward(step).err();
        }
        self.fail_if_stuck()
    }

    /// Advances to a moment, and returns how much earlier than the world's tick that is, for [`World::frame`].
    pub fn advance_to_time(&mut self, time: Time) -> Result<Time, Fault> {
        let step = self.run.step_at(time);
        self.advance(step)?;
        Ok(self.run.time_of(step) - time)
    }

    /// A separate, silent run for looking ahead. Its next step is the one in which the last sequence began.
    ///
    /// With no sequence, or in a playtest, it begins at time 0.
    pub fn silent_run(&self) -> Result<Run, Fault> {
        self.run.resume(Purpose::RunAhead)
    }
}
