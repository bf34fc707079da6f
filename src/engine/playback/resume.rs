//! Begins a new run part of the way through: for a seek, for a save, or to look ahead.
//!
//! [`Run::plan`] chooses the ways that may serve, and [`Run::try_way`] carries one out.

use super::checkpoint::{Checkpoint, Origin};
use super::run::Run;
use crate::engine::error::ensure;
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::script::{Fault, Launch, Mode};

/// What a new run is for.
pub enum Purpose<'a> {
    /// To show this step again, exactly as it was. The run begins as close before it as it can.
    Seek(u64),
    /// To look ahead from the last sequence's start. That must be quick, and need not be exact.
    RunAhead,
    Save(Save<'a>),
}

pub struct Save<'a> {
    /// The new version of the script.
    pub launch: &'a Launch,
    /// The step that the new run will be taken to.
    pub goal: u64,
    /// Whether an error has ended the present step early.
    pub is_stuck: bool,
}

/// How a run that has only run its top level gets to the state that it goes on from.
#[derive(Clone, Copy)]
enum Way<'a> {
    /// It stays at time 0.
    ColdStart,
    /// It becomes an exact copy of the run that took a checkpoint. The code must be the same.
    ///
    /// This does not work if that run held something that Lua cannot copy.
    CopyCheckpoint(&'a Checkpoint),
    /// It begins where an earlier run began, and will replay all the input since. An `origin` of None is time 0.
    ///
    /// It keeps `checkpoint`, for when a replay from there would not take that again.
    ReplayFrom { origin: Option<&'a Origin>, checkpoint: Option<&'a Checkpoint> },
    /// It merges a checkpoint. No other sequence may interrupt that one up to the step `shielded_until`.
    MergeCheckpoint { checkpoint: &'a Checkpoint, shielded_until: u64 },
    /// The same, for edited code. This does not work if the edit has removed the sequence, or if the new top level asks
    /// for another one, which must then play from now.
    MergeCheckpointIntoEdit(&'a Checkpoint),
    /// It merges the state from before the step that failed, and will run that step again, live.
    ///
    /// This does not work if that state would take too long to replay, or if a sequence was playing.
    RetryFailedStep,
    /// It merges the present state.
    MergePresent,
}

struct Plan<'a> {
    launch: Launch,
    top_level_mode: Mode,
    /// The mode of the steps that follow.
    step_mode: Mode,
    /// The best comes first. The last is one that always works.
    ways: Vec<Way<'a>>,
}

impl<'a> Plan<'a> {
    fn silent(launch: &Launch, ways: Vec<Way<'a>>) -> Plan<'a> {
        Plan { launch: launch.clone(), top_level_mode: Mode::Replay, step_mode: Mode::Replay, ways }
    }
}

impl<'a> Way<'a> {
    /// A merge after which the sequence is shielded for as long as it was known to play undisturbed.
    fn merge(checkpoint: &'a Checkpoint) -> Way<'a> {
        Way::MergeCheckpoint { checkpoint, shielded_until: checkpoint.uninterrupted_until }
    }
}

impl Run {
    /// A new run on the same input as this one.
    pub(super) fn resume(&self, purpose: Purpose) -> Result<Run, Fault> {
        let plan = self.plan(purpose);
        let mut run = self.fresh(&plan.launch, plan.top_level_mode)?;
        for way in plan.ways {
            if self.try_way(way, &mut run)? {
                let is_retry = matches!(way, Way::RetryFailedStep);
                run.runtime.set_mode(if is_retry { Mode::Live } else { plan.step_mode });
                break;
            }
        }
        Ok(run)
    }

    fn plan(&self, purpose: Purpose) -> Plan<'_> {
        match purpose {
            Purpose::Seek(step) => self.plan_seek(step),
            Purpose::RunAhead => self.plan_run_ahead(),
            Purpose::Save(save) => self.plan_save(save),
        }
    }

    fn plan_seek(&self, step: u64) -> Plan<'_> {
        let checkpoint = self.checkpoint().filter(|checkpoint| checkpoint.step <= step);
        let origin = self.origin.as_ref().filter(|origin| origin.can_step_to(step));
        if let Some(checkpoint) = checkpoint
            && origin.is_none_or(|origin| origin.step <= checkpoint.step)
            && checkpoint.has_code_of(&self.launch)
        {
            return self.plan_exact_repeat(checkpoint, &self.launch);
        }
        let way = match (origin, checkpoint) {
            (Some(_), _) => Way::ReplayFrom { origin, checkpoint },
            (None, Some(checkpoint)) if checkpoint.step > 0 => Way::merge(checkpoint),
            (None, _) => Way::ReplayFrom { origin: None, checkpoint: None },
        };
        Plan::silent(&self.launch, vec![way])
    }

    /// A playtest is looked at whole. Otherwise this never replays from the origin, since that could take minutes.
    fn plan_run_ahead(&self) -> Plan<'_> {
        let mut ways = Vec::new();
        match self.checkpoint() {
            Some(checkpoint) if checkpoint.step > 0 && self.playtest_end().is_none() => {
                if checkpoint.snapshot.may_be_copied() && checkpoint.has_code_of(&self.launch) {
                    ways.push(Way::CopyCheckpoint(checkpoint));
                }
                ways.push(Way::MergeCheckpoint { checkpoint, shielded_until: u64::MAX });
            }
            _ => ways.push(Way::ColdStart),
        }
        Plan::silent(&self.launch, ways)
    }

    fn plan_save(&self, Save { launch, goal, is_stuck }: Save) -> Plan<'_> {
        // If no step has succeeded yet, there is nothing to replay, and the first step is live.
        let starts_over = self.next() == 0 || (self.next() == 1 && is_stuck);
        let step_mode = if starts_over { Mode::Live } else { Mode::Replay };
        let replays_sequence = self.world().actions.playing().is_some() || goal < self.present();
        let checkpoint = if replays_sequence { self.checkpoint() } else { None };

        // A playtest is replayed from its start, like a sequence that plays from time 0.
        if self.is_in_playtest() || checkpoint.is_some_and(|checkpoint| checkpoint.step == 0) {
            return Plan { launch: launch.clone(), top_level_mode: Mode::Rerun, step_mode, ways: vec![Way::ColdStart] };
        }
        if let Some(checkpoint) = checkpoint
            && checkpoint.has_code_of(launch)
        {
            return Plan { top_level_mode: Mode::Rerun, step_mode, ..self.plan_exact_repeat(checkpoint, launch) };
        }

        let mut ways = Vec::new();
        if let Some(checkpoint) = checkpoint {
            ways.push(Way::MergeCheckpointIntoEdit(checkpoint));
        }
        if starts_over {
            ways.push(Way::ColdStart);
        } else {
            if is_stuck {
                ways.push(Way::RetryFailedStep);
            }
            ways.push(Way::MergePresent);
        }
        let launch = Launch { loads: launch.loads.with_new_top_level(), ..launch.clone() };
        Plan { launch, top_level_mode: Mode::Live, step_mode, ways }
    }

    /// Reaches a checkpoint in the very state that it was taken in. `launch` must have the checkpoint's code.
    fn plan_exact_repeat<'a>(&self, checkpoint: &'a Checkpoint, launch: &Launch) -> Plan<'a> {
        let mut ways = Vec::new();
        // A sequence that plays from time 0 needs no copy.
        if checkpoint.step > 0 && checkpoint.snapshot.may_be_copied() {
            ways.push(Way::CopyCheckpoint(checkpoint));
        }
        let origin = checkpoint.origin.as_ref();
        if self.has_input_from(origin) {
            ways.push(Way::ReplayFrom { origin, checkpoint: None });
        } else {
            // A game has dropped that input, so a merge has to do, though it is not exact.
            ways.push(Way::merge(checkpoint));
        }
        let launch = Launch { loads: checkpoint.launch.loads.clone(), ..launch.clone() };
        Plan::silent(&launch, ways)
    }

    /// Takes a `new` run, which has only run its top level, along one way.
    ///
    /// Returns false if that way does not work. The new run is then ready for the next way.
    fn try_way(&self, way: Way, new: &mut Run) -> Result<bool, Fault> {
        match way {
            Way::ColdStart => {}
            Way::CopyCheckpoint(checkpoint) => {
                if !new.runtime.copy_snapshot(&checkpoint.snapshot)? {
                    // The attempt has spoilt the run. Its top level has printed already, so this one is silent.
                    *new = self.fresh(&new.launch, Mode::Replay)?;
                    return Ok(false);
                }
                new.next_step = checkpoint.step;
                new.is_mid_step = true;
                new.origin.clone_from(&checkpoint.origin);
                new.checkpoint = Some(checkpoint.clone());
            }
            Way::ReplayFrom { origin, checkpoint } => {
                new.begin_at(origin.cloned())?;
                new.checkpoint = checkpoint.cloned();
            }
            Way::MergeCheckpoint { checkpoint, shielded_until } => {
                let snapshot = checkpoint.snapshot.clone();
                new.begin_at(Some(Origin { snapshot, step: checkpoint.step, shielded_until: Some(shielded_until) }))?;
                // The run keeps the checkpoint from before the edit, so that undoing the edit undoes all of its effect.
                new.checkpoint = Some(Checkpoint { uninterrupted_until: shielded_until, ..checkpoint.clone() });
            }
            Way::MergeCheckpointIntoEdit(checkpoint) => {
                let still_plays =
                    new.runtime.has_sequence(&checkpoint.sequence) && new.runtime.requests_same_sequence(&self.runtime);
                return Ok(still_plays && self.try_way(Way::merge(checkpoint), new)?);
            }
            Way::RetryFailedStep => {
                let Some(origin) = self.origin_before_present() else { return Ok(false) };
                self.hand_over(origin, new)?;
            }
            Way::MergePresent => self.hand_over(self.present_as_origin()?, new)?,
        }
        Ok(true)
    }

    /// Merges a state from outside any sequence into a new run, which keeps this run's checkpoint for later seeks.
    fn hand_over(&self, origin: Origin, new: &mut Run) -> Result<(), Fault> {
        let checkpoint = self.checkpoint().filter(|checkpoint| new.runtime.has_sequence(&checkpoint.sequence));
        new.begin_at(Some(origin))?;
        new.checkpoint = checkpoint.cloned();
        Ok(())
    }

    /// Merges an origin into a run that has only run its top level. None is time 0.
    fn begin_at(&mut self, origin: Option<Origin>) -> Result<(), Fault> {
        ensure!(self.has_input_from(origin.as_ref()), "a game's input is held only for the sequence that is playing");
        if let Some(origin) = &origin {
            self.runtime.merge_snapshot(&origin.snapshot)?;
            self.next_step = origin.step;
            self.is_mid_step = origin.is_mid_step();
        }
        self.origin = origin;
        Ok(())
    }

    /// Whether all the input since an origin is still held. A game holds only the playing sequence's.
    fn has_input_from(&self, origin: Option<&Origin>) -> bool {
        let first_step = origin.map_or(0, |origin| origin.step);
        self.inputs.borrow().is_held_from(first_step)
    }

    fn present_as_origin(&self) -> Result<Origin, Fault> {
        Ok(Origin { snapshot: self.runtime.snapshot()?, step: self.next(), shielded_until: None })
    }

    /// The state just before the present step, which it takes a replay to find.
    fn origin_before_present(&self) -> Option<Origin> {
        let step_before = self.present().checked_sub(1)?;
        let mut run = self.resume(Purpose::Seek(step_before)).ok()?;
        if self.time() - self.time_of(run.next()) > Time::from_seconds(limits::RETRY_SECONDS) {
            return None;
        }
        while run.next() <= step_before {
            run.step_toward(step_before).ok()?;
        }
        if run.world().actions.playing().is_some() {
            return None;
        }
        run.present_as_origin().ok()
    }
}
