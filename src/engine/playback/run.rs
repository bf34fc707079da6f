//! One version of a script, being stepped through the input.

use std::cell::{Ref, RefCell};
use std::ops::Range;
use std::rc::Rc;

use super::casts::GameCasts;
use super::checkpoint::{Checkpoint, Origin};
use super::hand_edits::HandEdits;
use super::input::Inputs;
use super::sent::SequenceMessages;
use super::shortcuts::{Boundary, Shortcuts, SpanRecorder};
use super::unfilmed::Guess;
use crate::engine::actions::Request;
use crate::engine::error::Error;
use crate::engine::input::RecordedHit;
use crate::engine::math::Time;
use crate::engine::messages::{GameMessage, Message};
use crate::engine::script::{Fault, Launch, LuaActivity, Mode, Runtime, SourceMap};
use crate::engine::value::Text;
use crate::engine::world::World;

/// A run counts steps, which are ticks as the outside sees them: a `skip` packs many of the world's ticks into one step.
pub struct Run {
    pub(super) runtime: Runtime,
    pub(super) launch: Launch,
    /// All the runs of a playback share the input and the casts.
    pub(super) inputs: Rc<RefCell<Inputs>>,
    pub(super) casts: Rc<GameCasts>,
    /// The world shows the step before this one.
    pub(super) next_step: u64,
    /// Whether the run stands at its checkpoint, so that the first part of the next step is done already.
    pub(super) is_mid_step: bool,
    /// None for a run from time 0.
    pub(super) origin: Option<Origin>,
    pub(super) checkpoint: Option<Checkpoint>,
    /// What the present step has sent to the game.
    pub sent: Vec<GameMessage>,
    /// What the last sequence has sent to the game.
    pub sequence_messages: SequenceMessages,
    /// The hits that the game's physics gave to the present step's casts.
    pub(super) answers: Vec<RecordedHit>,
    /// All the runs of a playback that expects seeks or saves share these.
    pub(super) shortcuts: Option<Rc<RefCell<Shortcuts>>>,
    recorder: SpanRecorder,
    pub(super) guess: Guess,
    /// Whether a sequence has begun while a camera was left unfilmed, so that its checkpoint could not be kept.
    pub(super) has_unfilmed_checkpoint: bool,
    pub(super) hand_edits: HandEdits,
}

impl Run {
    /// `casts` must be the same as the launch's.
    pub(super) fn new(runtime: Runtime, launch: Launch, inputs: Rc<RefCell<Inputs>>, casts: Rc<GameCasts>) -> Run {
        Run {
            runtime,
            launch,
            inputs,
            casts,
            next_step: 0,
            is_mid_step: false,
            origin: None,
            checkpoint: None,
            sent: Vec::new(),
            sequence_messages: SequenceMessages::default(),
            answers: Vec::new(),
            shortcuts: None,
            recorder: SpanRecorder::default(),
            guess: Guess::default(),
            has_unfilmed_checkpoint: false,
            hand_edits: HandEdits::default(),
        }
    }

    /// A new run on the same input, which has run its top level and nothing more.
    pub(super) fn fresh(&self, launch: &Launch, mode: Mode) -> Result<Run, Fault> {
        let runtime = Runtime::load(launch, mode)?;
        let run = Run::new(runtime, launch.clone(), self.inputs.clone(), self.casts.clone());
        Ok(Run { shortcuts: self.shortcuts.clone(), hand_edits: self.hand_edits.clone(), ..run })
    }

    pub fn world(&self) -> Ref<'_, World> {
        self.runtime.world()
    }

    /// None unless its launch asked for one.
    pub fn source_map(&self) -> Option<Ref<'_, SourceMap>> {
        self.runtime.source_map()
    }

    /// The error for the first absent file that the script went on without, if there has been one.
    pub fn missing_file(&self) -> Option<Error> {
        self.runtime.missing_file().cloned()
    }

    /// The step that the world shows.
    pub fn present(&self) -> u64 {
        self.next_step.saturating_sub(1)
    }

    /// The step that comes next.
    pub fn next(&self) -> u64 {
        self.next_step
    }

    /// Whether it can show `step` with no going back.
    pub(super) fn can_step_to(&self, step: u64) -> bool {
        if self.is_mid_step { self.next_step <= step } else { self.next_step <= step + 1 }
    }

    pub fn time_of(&self, step: u64) -> Time {
        self.inputs.borrow().schedule.time_of(step)
    }

    /// The first step at or after a moment.
    pub fn step_at(&self, time: Time) -> u64 {
        self.inputs.borrow().schedule.step_at(time)
    }

    /// The present step's time. After a skip, the world's own clock is ahead of this.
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

    pub(super) fn is_in_playtest(&self) -> bool {
        self.playtest_end().is_some_and(|end| self.time() <= end)
    }

    pub fn checkpoint(&self) -> Option<&Checkpoint> {
        self.checkpoint.as_ref()
    }

    /// The sequence that began at time 0, unless another has begun since.
    pub fn opening_sequence(&self) -> Option<Text> {
        self.checkpoint().filter(|checkpoint| checkpoint.step == 0).map(|checkpoint| checkpoint.sequence.clone())
    }

    /// If a sequence ended in the present step, the moment of that, counted as [`Run::time`] is.
    pub fn sequence_end(&self) -> Option<Time> {
        let world = self.world();
        let ended = world.actions.sequence.just_ended(&world.clock)?;
        Some(self.time() - (world.clock.now() - ended.moment))
    }

    /// Whether the playing sequence waits on a function, with no input still to come.
    pub fn may_await_input(&self) -> bool {
        self.runtime.awaits_condition() && !self.inputs.borrow().has_any_from(self.next_step)
    }

    /// The names of the sequences that the script has defined.
    pub fn sequences(&self) -> Vec<Text> {
        self.runtime.sequences()
    }

    /// The error for a sequence that has been waited on for too long.
    pub fn endless_sequence_fault(&self) -> Fault {
        self.runtime.endless_sequence_fault()
    }

    /// Runs the next step.
    pub fn step(&mut self) -> Result<(), Fault> {
        self.step_toward(self.next_step)
    }

    /// Runs the next step, and takes any shortcut from there over the steps before `goal`.
    pub(super) fn step_toward(&mut self, goal: u64) -> Result<(), Fault> {
        let step = self.next_step;
        let was_mid_step = std::mem::take(&mut self.is_mid_step);
        self.next_step += 1;
        self.runtime.shield_sequence(self.is_sequence_shielded_in(step));
        self.runtime.allow_unfilmed(step < self.guess.before_step);
        self.sent.clear();

        let input = self.inputs.borrow().at(step, |event| self.hand_edits.is_overruled(event, step))?;
        self.casts.replace_answers(input.answers);
        let mut stepped = if was_mid_step {
            self.runtime.resume_step(input.tick.is_hosted)
        } else {
            self.runtime.begin_step(&input.tick)
        };
        self.take_checkpoint(was_mid_step);
        let has_sent = self.collect_sent();
        if stepped.is_ok() {
            self.use_shortcuts(goal, was_mid_step || input.has_events || has_sent);
            stepped = self.runtime.finish_step().and_then(|()| self.stop_at_new_playtest_error());
            self.take_checkpoint(was_mid_step);
            if self.collect_sent() {
                self.recorder.break_off();
            }
        }
        self.answers = self.casts.replace_answers(Vec::new());

        if stepped.is_err() {
            self.recorder.break_off();
        } else if self.world().actions.sequence.request.is_none() {
            self.note_uninterrupted();
        }
        stepped
    }

    /// Adds to `sent` what the runtime has sent since the last call. Returns whether there was any.
    fn collect_sent(&mut self) -> bool {
        if self.world().messages.for_game.is_empty() {
            return false;
        }
        for sent in self.runtime.take_sent() {
            self.sequence_messages.add(&sent);
            self.sent.push(sent);
        }
        true
    }

    /// In the middle of a step, records the span that ends here, and skips those that begin here.
    ///
    /// `is_eventful` says that the step has had input, or has sent something.
    fn use_shortcuts(&mut self, goal: u64, is_eventful: bool) {
        let Some(shortcuts) = &self.shortcuts else { return };
        let mut shortcuts = shortcuts.borrow_mut();
        let step = self.present();
        let lua = self.runtime.take_lua_activity();
        let is_playing = self.world().actions.playing().is_some() && !self.world().actions.is_skipping();
        if !is_playing || self.inputs.borrow().schedule.has_game_steps() || self.has_guessed_wrong() {
            self.recorder.break_off();
            // Once the last sequence is over, no later span is of any use.
            shortcuts.forget(step..=if self.has_last_sequence_just_ended() { u64::MAX } else { step });
            return;
        }

        let activity = if is_eventful { LuaActivity::Effects } else { lua };
        let mut here = Boundary::default();
        self.recorder.note_step(&mut shortcuts, &self.runtime, step, activity, &mut here);

        // The goal itself is always simulated, so that the run has that step's messages and widgets.
        let may_skip_to = |end: u64, later: &World| {
            end < goal && self.guess.allows(later, end) && self.inputs.borrow().has_none_in(step + 1..end + 1)
        };
        if let Some(landing) = shortcuts.take(&mut self.runtime, step, may_skip_to, &mut here) {
            self.next_step = landing.step + 1;
            self.sent.clear();
            self.recorder.note_skip(landing.activity);
            self.runtime.allow_unfilmed(landing.step < self.guess.before_step);
        }
        let step = self.present();
        self.recorder.open_if_due(&shortcuts, &self.runtime, step, step >= self.guess.before_step, here);
    }

    fn is_sequence_shielded_in(&self, step: u64) -> bool {
        let shielded_until = self.origin.as_ref().and_then(|origin| origin.shielded_until);
        self.launch.shields_sequence || shielded_until.is_some_and(|last| step <= last)
    }

    /// The replay of a playtest goes on only after the errors that its game went on after.
    fn stop_at_new_playtest_error(&mut self) -> Result<(), Fault> {
        if self.playtest_end().is_none() {
            return Ok(());
        }
        for fault in self.runtime.take_faults() {
            if !self.inputs.borrow().file.has_error(&fault) {
                return Err(fault);
            }
            self.runtime.note(format!("the game went on after this: {fault}"));
        }
        Ok(())
    }

    /// Keeps the snapshot that the runtime has taken, if a sequence began in the present step.
    fn take_checkpoint(&mut self, was_mid_step: bool) {
        let Some(snapshot) = self.runtime.checkpoint.take() else { return };
        if snapshot.world().unfilmed_since().is_some() || self.world().has_read_unfilmed() {
            self.has_unfilmed_checkpoint = true;
            return;
        }
        // A run that was resumed at a checkpoint keeps that one.
        if was_mid_step && self.checkpoint.is_some() {
            return;
        }
        if let Some(Request::Play(sequence)) = snapshot.world().actions.sequence.request.clone() {
            self.checkpoint = Some(Checkpoint {
                sequence,
                step: self.present(),
                snapshot,
                launch: self.launch.clone(),
                origin: self.origin.clone(),
                uninterrupted_until: self.present(),
            });
        }
    }

    fn note_uninterrupted(&mut self) {
        let present = self.present();
        if let Some(checkpoint) = &mut self.checkpoint {
            checkpoint.uninterrupted_until = checkpoint.uninterrupted_until.max(present);
        }
    }

    fn has_last_sequence_just_ended(&self) -> bool {
        let sequence = &self.world().actions.sequence;
        let is_over = sequence.playing.is_none() && sequence.request.is_none();
        is_over && self.sent.iter().any(|sent| sent.message == Message::End)
    }

    /// After new input in `step`, the sequence is no longer known to go uninterrupted from there.
    pub(super) fn forget_future_from(&mut self, step: u64) {
        let last_known = step.saturating_sub(1);
        if let Some(Origin { shielded_until: Some(last), .. }) = &mut self.origin {
            *last = last_known.min(*last);
        }
        if let Some(checkpoint) = &mut self.checkpoint {
            checkpoint.uninterrupted_until = checkpoint.uninterrupted_until.min(last_known);
        }
    }
}
