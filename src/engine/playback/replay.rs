//! Saves and seeks that are under way. Each is begun at once, and then worked on a slice at a time.

use std::time::Instant;

use super::Playback;
use super::resume::{Purpose, Save};
use super::run::Run;
use super::unfilmed::Guess;
use crate::engine::input::Event;
use crate::engine::script::{Fault, Launch, Mode};

/// The wall clock is read only once in this many steps, to keep that cost out of a long replay.
const STEPS_PER_CLOCK_READING: u64 = 16;

/// A save or a seek that is on its way to a step.
pub(super) struct Replay {
    /// The run that will replace the live one. None for a seek forward, in which the live run simply goes on.
    run: Option<Run>,
    goal: u64,
    /// Whether that run is of a new version of the script.
    is_save: bool,
}

/// How a save or a seek has ended.
#[derive(Debug, Clone, PartialEq)]
pub enum ReplayOutcome {
    Reloaded,
    /// The save has failed, and the last good version plays on.
    Refused(Fault),
    Sought,
}

impl Playback {
    /// The step that a save or a seek is on its way to.
    pub fn goal(&self) -> Option<u64> {
        self.replay.as_ref().map(|replay| replay.goal)
    }

    pub(super) fn goal_or_present(&self) -> u64 {
        self.goal().unwrap_or(self.run.present())
    }

    /// The run of a save that is still on its way.
    pub(super) fn run_of_save(&self) -> Option<&Run> {
        self.replay.as_ref().filter(|replay| replay.is_save)?.run.as_ref()
    }

    /// The run of a save or a seek, if there is one, and the live run.
    pub(super) fn runs_mut(&mut self) -> impl Iterator<Item = &mut Run> {
        let replaying = self.replay.as_mut().and_then(|replay| replay.run.as_mut());
        replaying.into_iter().chain([&mut self.run])
    }

    /// Begins to load the files as they now are. Any save or seek under way is dropped, but its goal is kept.
    pub fn begin_reload(&mut self) -> Result<(), Fault> {
        let goal = self.goal_or_present();
        self.replay = None;
        let launch = Launch { assets: self.launch().assets.refreshed(), ..self.launch().clone() };
        self.attempted_files = Some(launch.assets.clone());

        let save = Save { launch: &launch, goal, is_stuck: self.stuck.is_some() };
        let mut run = self.run.resume(Purpose::Save(save))?;
        run.hand_edits.overrule(self.run.runtime.top_level_world(), run.runtime.top_level_world());
        self.replay = Some(Replay { run: Some(run), goal, is_save: true });
        self.begin_seek(goal)
    }

    /// A whole save.
    pub fn reload(&mut self) -> Result<(), Fault> {
        self.begin_reload()?;
        match self.work_on_replay(None) {
            Some(ReplayOutcome::Refused(fault)) => Err(fault),
            _ => Ok(()),
        }
    }

    /// Begins to go to a step. A save that is under way goes on, toward this step.
    pub fn begin_seek(&mut self, goal: u64) -> Result<(), Fault> {
        let is_save = self.replay.as_ref().is_some_and(|replay| replay.is_save);
        let under_way = self.replay.take().and_then(|replay| replay.run);
        // A step that has failed does not count as reached, so a seek to it runs it again.
        let last_reachable = if self.stuck.is_some() { goal } else { goal + 1 };
        let mut run = match under_way {
            Some(run) if run.can_step_to(goal) => Some(run),
            Some(run) if is_save => Some(run.resume(Purpose::Seek(goal))?),
            _ if self.run.next() <= last_reachable => None,
            _ => Some(self.run.resume(Purpose::Seek(goal))?),
        };
        if let Some(run) = &mut run {
            run.guess_for(goal, self.filmed_steps);
        }
        self.replay = Some(Replay { run, goal, is_save });
        Ok(())
    }

    /// Whether the present step can be run again with more input, which it can inside a sequence.
    pub fn can_amend(&self) -> bool {
        let step = self.goal_or_present();
        // The step in which a later sequence began is replayed only from its middle, after the input.
        let replays_input =
            self.run.checkpoint().is_some_and(|checkpoint| checkpoint.step < step || checkpoint.step == 0);
        self.world().actions.playing().is_some() && replays_input
    }

    /// Gives an event to the present step, and begins to replay up to it, so that an edit shows while time stands.
    pub fn amend(&mut self, event: Event) -> Result<(), Fault> {
        let goal = self.goal_or_present();
        self.run.inputs.borrow_mut().record(goal, event);
        self.forget_future_from(goal);
        let is_save = self.run_of_save().is_some();
        let resumed = self.run_of_save().unwrap_or(&self.run).resume(Purpose::Seek(goal));
        // The earlier replay lacks the event, so it is dropped even if no new one can begin.
        self.replay = None;
        let mut run = resumed?;
        run.guess_for(goal, self.filmed_steps);
        self.replay = Some(Replay { run: Some(run), goal, is_save });
        Ok(())
    }

    /// Works on a save or a seek. Returns None if there is none, or if the deadline passes before it is over.
    pub fn work_on_replay(&mut self, deadline: Option<Instant>) -> Option<ReplayOutcome> {
        let replay = self.replay.as_mut()?;
        let progress = match (&mut replay.run, &self.stuck) {
            (Some(run), _) => step_to_exactly(run, replay.goal, deadline),
            (None, Some(fault)) => Progress::Failed(fault.clone()),
            (None, None) => {
                self.run.runtime.set_mode(Mode::Replay);
                let progress = step_to(&mut self.run, replay.goal, deadline);
                self.run.runtime.set_mode(Mode::Live);
                progress
            }
        };
        let fault = match progress {
            Progress::OutOfTime => return None,
            Progress::Arrived => None,
            Progress::Failed(fault) => Some(fault),
        };
        let replay = self.replay.take()?;
        if replay.is_save {
            return Some(self.finish_save(replay, fault));
        }
        self.go_live(replay, fault);
        Some(ReplayOutcome::Sought)
    }

    fn finish_save(&mut self, mut replay: Replay, fault: Option<Fault>) -> ReplayOutcome {
        if let Some(fault) = fault.or_else(|| self.take_new_error(replay.run.as_mut()?)) {
            return ReplayOutcome::Refused(fault);
        }
        self.go_live(replay, None);
        self.attempted_files = None;
        self.reloads += 1;
        ReplayOutcome::Reloaded
    }

    /// A game goes on after an error, but an error in the script that a save has brought with it still fails that save.
    fn take_new_error(&self, saved: &mut Run) -> Option<Fault> {
        let is_new = |fault: &Fault| fault.place().is_some() && !self.survived_causes.contains(fault.cause());
        saved.runtime.take_faults().into_iter().find(is_new)
    }

    fn go_live(&mut self, replay: Replay, stuck: Option<Fault>) {
        if let Some(run) = replay.run {
            self.run = run;
            self.run.guess = Guess::default();
        }
        self.run.runtime.set_mode(Mode::Live);
        self.stuck = stuck;
    }
}

enum Progress {
    Arrived,
    OutOfTime,
    Failed(Fault),
}

/// Steps a run that may leave shots unfilmed. If it turns out to need one, another run takes its place and starts over.
fn step_to_exactly(run: &mut Run, goal: u64, deadline: Option<Instant>) -> Progress {
    loop {
        let progress = step_to(run, goal, deadline);
        if matches!(progress, Progress::OutOfTime) {
            return progress;
        }
        let Some(guess) = run.better_guess() else { return progress };
        match run.resume(Purpose::Seek(goal)) {
            Ok(again) => *run = again,
            Err(fault) => return Progress::Failed(fault),
        }
        run.guess = guess;
    }
}

/// It also stops early, as if it had arrived, once the run has guessed wrong.
fn step_to(run: &mut Run, goal: u64, deadline: Option<Instant>) -> Progress {
    while run.next() <= goal && !run.has_guessed_wrong() {
        if let Err(fault) = run.step_toward(goal) {
            return Progress::Failed(fault);
        }
        if run.next().is_multiple_of(STEPS_PER_CLOCK_READING) && deadline.is_some_and(|end| Instant::now() >= end) {
            return Progress::OutOfTime;
        }
    }
    Progress::Arrived
}
