//! A script being stepped through its input, and the ways to begin one part of the way through.

use std::cell::{Ref, RefCell};
use std::ops::Range;
use std::rc::Rc;

use super::hand_edits::HandEdits;
use super::shortcuts::{Begun, Shortcuts};
use super::{GameCasts, Inputs, Story};
use crate::engine::actions::Request;
use crate::engine::error::{Error, ensure};
use crate::engine::input::Answer;
use crate::engine::limits;
use crate::engine::mail::{Message, Sent};
use crate::engine::math::Time;
use crate::engine::script::{Fault, Launch, Mode, Runtime, Snapshot, SourceMap};
use crate::engine::value::Text;
use crate::engine::world::World;

/// The state that a save merged into a run's Lua state. From there on, the run has been a pure function of its input.
#[derive(Clone)]
pub struct Origin {
    snapshot: Snapshot,
    /// The next step to run.
    pub step: u64,
    /// Present if it stands in the middle of that step, at the start of a sequence.
    ///
    /// Up to this step, handlers and tasks may not start another sequence. Tasks begin afresh after an edit, so one
    /// that has played the sequence would play it again.
    shielded: Option<u64>,
}

/// Where the last sequence began.
#[derive(Clone)]
pub struct Checkpoint {
    pub sequence: Text,
    pub step: u64,
    snapshot: Snapshot,
    /// The version that took it, and where that run came from. None is time 0.
    launch: Launch,
    origin: Option<Origin>,
    /// The last step up to which no other sequence has been asked for.
    unbroken: u64,
}

impl Checkpoint {
    /// Whether the run that took it differs from `launch` in nothing but comments.
    pub(super) fn is_of(&self, launch: &Launch) -> bool {
        launch.has_same_code(&self.launch)
    }
}

/// A step is a tick as the outside counts them: a `skip` packs many of the world's ticks into one.
pub struct Run {
    pub(super) runtime: Runtime,
    pub(super) launch: Launch,
    pub(super) inputs: Rc<RefCell<Inputs>>,
    pub(super) casts: Rc<GameCasts>,
    /// Steps begun. The world shows the last of them.
    pub(super) done: u64,
    /// None for a run from time 0.
    pub(super) origin: Option<Origin>,
    pub(super) checkpoint: Option<Checkpoint>,
    /// Whether it stands in the middle of the next step, at its checkpoint.
    halfway: bool,
    /// What the present step has sent to the game, and the hits that the game gave it.
    pub sent: Vec<Sent>,
    pub(super) answers: Vec<Answer>,
    /// What the last sequence has sent.
    pub story: Story,
    /// Shared by all the runs of a playback that expects seeks or saves.
    pub(super) shortcuts: Option<Rc<RefCell<Shortcuts>>>,
    begun: Option<Begun>,
    pub(super) hand_edits: HandEdits,
}

impl Run {
    /// `casts` must be the launch's port.
    pub(super) fn of(runtime: Runtime, launch: Launch, inputs: Rc<RefCell<Inputs>>, casts: Rc<GameCasts>) -> Run {
        let (done, origin, checkpoint, halfway, sent, answers, story) = Default::default();
        let shortcuts = None;
        let begun = None;
        Run {
            runtime,
            launch,
            inputs,
            casts,
            done,
            origin,
            checkpoint,
            halfway,
            sent,
            answers,
            story,
            shortcuts,
            begun,
            hand_edits: HandEdits::default(),
        }
    }

    /// A new run on the same input, which has run its top level.
    pub(super) fn fresh(&self, launch: &Launch, mode: Mode) -> Result<Run, Fault> {
        let run = Run::of(Runtime::load(launch, mode)?, launch.clone(), self.inputs.clone(), self.casts.clone());
        Ok(Run { shortcuts: self.shortcuts.clone(), hand_edits: self.hand_edits.clone(), ..run })
    }

    /// Whether all the input since an origin is there. A game keeps only the playing sequence's.
    fn has_input_from(&self, origin: Option<&Origin>) -> bool {
        origin.map_or(0, |origin| origin.step) >= self.inputs.borrow().held_from
    }

    /// The origin of a run that goes on from this one's present state.
    pub(super) fn as_origin(&self) -> Result<Origin, Fault> {
        Ok(Origin { snapshot: self.runtime.snapshot()?, step: self.done, shielded: None })
    }

    /// The origin of a run that takes the present step again, for when an error has left that step half done.
    ///
    /// It needs a replay of the steps before. None if that would be long, or if a sequence was playing.
    pub(super) fn origin_before_present(&self) -> Option<Origin> {
        let step = self.present();
        let mut run = self.again_before(step.checked_sub(1)?).ok()?;
        if self.time_of(step) - self.time_of(run.done) > Time::from_seconds(limits::RETRY_SECONDS) {
            return None;
        }
        while run.done < step {
            run.step_toward(step - 1).ok()?;
        }
        let is_playing = run.world().actions.playing().is_some();
        run.as_origin().ok().filter(|_| !is_playing)
    }

    /// Takes a fresh run to an origin.
    pub(super) fn starting_at(mut self, origin: Option<Origin>) -> Result<Run, Fault> {
        ensure!(self.has_input_from(origin.as_ref()), "a game's input is held only for the sequence that is playing");
        if let Some(Origin { snapshot, step, shielded }) = &origin {
            self.runtime.absorb(snapshot)?;
            self.done = *step;
            self.halfway = shielded.is_some();
        }
        Ok(Run { origin, ..self })
    }

    /// Takes a fresh run of edited code to a checkpoint, by the rule for a save. It keeps that checkpoint, so that
    /// undoing the edit undoes all of its effect.
    pub(super) fn merged_at(self, checkpoint: &Checkpoint) -> Result<Run, Fault> {
        let shielded = Some(checkpoint.unbroken);
        let origin = Origin { snapshot: checkpoint.snapshot.clone(), step: checkpoint.step, shielded };
        Ok(Run { checkpoint: Some(checkpoint.clone()), ..self.starting_at(Some(origin))? })
    }

    /// A copy of the run that took a checkpoint, as it was then, if its state can be copied. The code must be the same.
    pub(super) fn copy_at(&self, checkpoint: &Checkpoint, launch: &Launch, mode: Mode) -> Result<Option<Run>, Fault> {
        let mut run = self.fresh(launch, mode)?;
        let done = checkpoint.step;
        let origin = checkpoint.origin.clone();
        let is_whole = run.runtime.copy(&checkpoint.snapshot)?;
        Ok(is_whole.then(|| Run { done, origin, checkpoint: Some(checkpoint.clone()), halfway: true, ..run }))
    }

    /// A new run that will reach a checkpoint in the very state that it was taken in. The code must be the same.
    ///
    /// That is a copy if one can be made. If not, it is the long way: all over again from where that run came from.
    /// A game does not hold the input for that, so there a merge has to do.
    pub(super) fn repeating(&self, checkpoint: &Checkpoint, launch: &Launch, mut mode: Mode) -> Result<Run, Fault> {
        let launch = Launch { loads: checkpoint.launch.loads.clone(), ..launch.clone() };
        // A sequence that plays from time 0 is simply run cold.
        if checkpoint.step > 0 && checkpoint.snapshot.may_be_copied() {
            match self.copy_at(checkpoint, &launch, mode)? {
                Some(run) => return Ok(run),
                // Its top level has printed already.
                None => mode = Mode::Replay,
            }
        }
        let run = self.fresh(&launch, mode)?;
        match self.has_input_from(checkpoint.origin.as_ref()) {
            true => run.starting_at(checkpoint.origin.clone()),
            false => run.merged_at(checkpoint),
        }
    }

    /// A silent run of the same version that has yet to pass `step`, begun as close to it as is exact.
    pub(super) fn again_before(&self, step: u64) -> Result<Run, Fault> {
        let origin = self.origin.as_ref().filter(|it| it.step <= step + u64::from(it.shielded.is_none()));
        let fresh = || self.fresh(&self.launch, Mode::Replay);
        match (self.checkpoint.as_ref().filter(|checkpoint| checkpoint.step <= step), origin) {
            (Some(checkpoint), _)
                if origin.is_none_or(|it| it.step <= checkpoint.step) && checkpoint.is_of(&self.launch) =>
            {
                self.repeating(checkpoint, &self.launch, Mode::Replay)
            }
            (Some(checkpoint), Some(origin)) => {
                Ok(Run { checkpoint: Some(checkpoint.clone()), ..fresh()?.starting_at(Some(origin.clone()))? })
            }
            (Some(checkpoint), None) if checkpoint.step > 0 => fresh()?.merged_at(checkpoint),
            (_, origin) => fresh()?.starting_at(origin.cloned()),
        }
    }

    /// A silent run whose next step is the one in which the last sequence began. With none, or in a playtest, it is the first.
    ///
    /// It only looks ahead, so it never takes the long way: where a copy cannot be made, a merge will do.
    pub fn rehearsal(&self) -> Result<Run, Fault> {
        let fresh = || self.fresh(&self.launch, Mode::Replay);
        let Some(checkpoint) = self.checkpoint.as_ref().filter(|it| it.step > 0 && self.playtest_end().is_none())
        else {
            return fresh();
        };
        let may_copy = checkpoint.snapshot.may_be_copied() && checkpoint.is_of(&self.launch);
        match may_copy.then(|| self.copy_at(checkpoint, &self.launch, Mode::Replay)).transpose()?.flatten() {
            Some(run) => Ok(run),
            None => fresh()?.merged_at(&Checkpoint { unbroken: u64::MAX, ..checkpoint.clone() }),
        }
    }

    pub fn world(&self) -> Ref<'_, World> {
        self.runtime.world()
    }

    pub fn ledger(&self) -> Option<Ref<'_, SourceMap>> {
        self.runtime.ledger()
    }

    /// The first absent file that it went on without, if there has been one.
    pub fn missing_file(&self) -> Option<Error> {
        self.runtime.missing_file().cloned()
    }

    /// The step that the world shows.
    pub fn present(&self) -> u64 {
        self.done.saturating_sub(1)
    }

    pub fn next(&self) -> u64 {
        self.done
    }

    pub fn time_of(&self, step: u64) -> Time {
        self.inputs.borrow().schedule.time_of(step)
    }

    /// The first step at or after a moment.
    pub fn step_at(&self, time: Time) -> u64 {
        self.inputs.borrow().schedule.step_at(time)
    }

    /// The present step's time, as the outside counts it.
    pub fn time(&self) -> Time {
        self.time_of(self.present())
    }

    /// From the present step's time to the next one's.
    pub fn span(&self) -> Range<Time> {
        self.time()..self.time_of(self.present() + 1)
    }

    /// Where its input ends, if that is a playtest which a game has recorded.
    pub fn playtest_end(&self) -> Option<Time> {
        self.inputs.borrow().playtest_end
    }

    pub(super) fn is_halfway(&self) -> bool {
        self.halfway
    }

    pub fn checkpoint(&self) -> Option<&Checkpoint> {
        self.checkpoint.as_ref()
    }

    pub fn step(&mut self) -> Result<(), Fault> {
        let step = self.done;
        let resumes = std::mem::take(&mut self.halfway);
        self.done += 1;
        let shielded = self.origin.as_ref().and_then(|origin| origin.shielded);
        self.runtime.shield_sequence(self.launch.shields_sequence || shielded.is_some_and(|last| step <= last));
        let (mut tick, answers) = self.inputs.borrow().at(step)?;
        let has_events = !tick.events.is_empty();
        tick.events.retain(|event| !self.hand_edits.is_overruled(event, step));
        self.casts.replace_answers(answers);
        let stepped = if resumes { self.runtime.finish_step(tick.is_hosted) } else { self.runtime.step(&tick) };
        let stepped = stepped.and_then(|()| self.stop_at_new_error());
        self.answers = self.casts.replace_answers(Vec::new());
        self.sent = self.runtime.take_sent();
        self.sent.iter().for_each(|sent| self.story.add(sent));
        let has_own = resumes && self.checkpoint.is_some();
        if let Some(snapshot) = self.runtime.checkpoint.take().filter(|_| !has_own)
            && let Some(Request::Play(sequence)) = snapshot.world().actions.sequence.request.clone()
        {
            let launch = self.launch.clone();
            let origin = self.origin.clone();
            self.checkpoint = Some(Checkpoint { sequence, step, snapshot, launch, origin, unbroken: step });
        }
        if stepped.is_ok() && self.world().actions.sequence.request.is_none() {
            self.note_unbroken();
        }
        if let Some(shortcuts) = &self.shortcuts {
            let is_plain = stepped.is_ok() && !has_events && self.inputs.borrow().schedule.end().is_none();
            let is_idle = !self.runtime.take_lua_ran() && is_plain && !resumes && self.sent.is_empty();
            if is_idle && self.runtime.world().actions.playing().is_some() {
                shortcuts.borrow_mut().note(&mut self.begun, &self.runtime, self.done);
            } else {
                self.begun = None;
                let sequence = &self.runtime.world().actions.sequence;
                let is_over = sequence.playing.is_none() && sequence.request.is_none();
                let has_ended = is_over && self.sent.iter().any(|it| it.message == Message::End);
                shortcuts.borrow_mut().forget(step..=if has_ended { u64::MAX } else { step });
            }
        }
        stepped
    }

    fn note_unbroken(&mut self) {
        self.checkpoint.iter_mut().for_each(|it| it.unbroken = it.unbroken.max(self.done - 1));
    }

    /// Runs a step, or passes over several that are known already, but none after `goal`.
    pub(super) fn step_toward(&mut self, goal: u64) -> Result<(), Fault> {
        let is_open = |steps: Range<u64>| steps.end <= goal && self.inputs.borrow().has_none_in(steps);
        let shortcuts = self.shortcuts.as_ref().filter(|_| !self.halfway);
        match shortcuts.and_then(|it| it.borrow_mut().take((&mut self.runtime, &mut self.begun), self.done, is_open)) {
            Some(next) => self.done = next,
            None => return self.step(),
        }
        self.note_unbroken();
        Ok(())
    }

    /// New input makes a new future, in which anything may happen.
    pub(super) fn reopen_from(&mut self, step: u64) {
        let shielded = self.origin.as_mut().and_then(|origin| origin.shielded.as_mut());
        for last in shielded.into_iter().chain(self.checkpoint.as_mut().map(|it| &mut it.unbroken)) {
            *last = step.saturating_sub(1).min(*last);
        }
    }

    /// If a sequence ended in the present step, the moment of that as the outside counts time.
    pub fn sequence_end(&self) -> Option<Time> {
        let world = self.world();
        let (_, end) = world.actions.sequence.ended.as_ref().filter(|(_, end)| world.clock.has_just_passed(*end))?;
        Some(self.time() - (world.clock.now() - *end))
    }

    /// Whether the playing sequence waits on a function, with no input still to come.
    pub fn may_await_input(&self) -> bool {
        self.runtime.awaits_condition() && !self.inputs.borrow().has_any_from(self.done)
    }

    /// The names of the sequences that the script has defined.
    pub fn sequences(&self) -> Vec<Text> {
        self.runtime.sequences()
    }

    /// The error for a sequence that has been waited on for too long.
    pub fn endless(&self) -> Fault {
        self.runtime.endless()
    }
}
