//! A run's input: the events of an input file, and those that have happened live.

mod chunks;
mod combiner;
mod file;
mod interval;
mod line;
mod log;
mod scan;
mod schedule;

use std::cell::Cell;
use std::ops::Range;

use crate::engine::error::{Result, ensure};
use crate::engine::input::{Event, RecordedHit, TickInput, TimedEvent};
use crate::engine::math::Time;
use combiner::Combiner;
pub use file::InputFile;
use interval::Interval;
pub use line::{ContextLine, GameError, InputLine, RecordingHeader};
use log::EventLog;
use schedule::{GameStep, Schedule};

#[derive(Debug, Default)]
pub struct Inputs {
    pub schedule: Schedule,
    pub file: InputFile,
    /// Where the game's steps in that file end, if it is a recorded playtest.
    pub playtest_end: Option<Time>,
    live: EventLog,
    /// It must be reset by whatever changes `live` without it.
    combiner: Combiner,
    /// The first step whose live input has not been forgotten.
    first_held_step: u64,
    /// How many live events came before those that are held.
    forgotten_count: usize,
    /// How many live events, from the very first, have not changed since [`Inputs::take_unchanged_count`] was called.
    unchanged_count: Cell<usize>,
}

/// All that one step is given.
pub struct StepInput {
    pub tick: TickInput,
    /// The game's hits for the step's casts.
    pub answers: Vec<RecordedHit>,
    /// Whether the step has any events, counting those that were left out of `tick`.
    pub has_events: bool,
}

/// Whether an event shows that the user means to act. A mouse that moves, or a key that is let go, does not.
pub(super) fn is_deliberate(event: &Event) -> bool {
    !matches!(event, Event::Mouse(_) | Event::Pointer(_) | Event::Key(_, false) | Event::Button(_, false))
}

impl Inputs {
    pub fn new(file: InputFile) -> Inputs {
        let schedule = file.schedule();
        Inputs { playtest_end: schedule.end(), schedule, file, ..Inputs::default() }
    }

    /// Visits the file's events, and then the live ones.
    fn visit(&self, interval: Interval, mut visit: impl FnMut(&Event)) -> Result<()> {
        self.file.visit(interval, |timed| visit(&timed.event))?;
        self.live.visit(interval, |timed| visit(&timed.event))
    }

    /// The input of a step, without the live events that `is_left_out` picks.
    pub(super) fn at(&self, step: u64, is_left_out: impl Fn(&Event) -> bool) -> Result<StepInput> {
        let until = self.schedule.time_of(step);
        let after = if step == 0 { until - Time::TICK } else { self.schedule.time_of(step - 1) };
        let interval = Interval { after, until };
        let mut input = StepInput { tick: self.tick_of(step, interval)?, answers: Vec::new(), has_events: false };
        let mut add = |event: &Event, is_live: bool| {
            if let Event::Hit(answer) = event {
                input.answers.push((**answer).clone());
                return;
            }
            input.has_events = true;
            if !(is_live && is_left_out(event)) {
                input.tick.events.push(event.clone());
            }
        };
        self.file.visit(interval, |timed| add(&timed.event, false))?;
        self.live.visit(interval, |timed| add(&timed.event, true))?;
        Ok(input)
    }

    /// The tick of the step that lasts for `interval`, as yet with no events.
    fn tick_of(&self, step: u64, interval: Interval) -> Result<TickInput> {
        let length = interval.until - interval.after;
        let Some(game_step) = self.schedule.game_step_of(step) else {
            let is_hosted = step == 0 && self.schedule.begins_in_game;
            return Ok(TickInput { length, is_hosted, ..TickInput::default() });
        };
        // A placement is complete only at the end of the game's step, so those of its earlier ticks still count.
        let mut unfinished_placements = Vec::new();
        self.visit(Interval { after: game_step.start, until: interval.after }, |event| {
            if matches!(event, Event::Place(..)) {
                unfinished_placements.push(event.clone());
            }
        })?;
        Ok(TickInput {
            length,
            unfinished_placements,
            events: Vec::new(),
            share: length.share_of(game_step.end - interval.after),
            is_hosted: true,
            is_first_step: game_step.start == Time::ZERO,
        })
    }

    /// Whether these steps are all regular ticks with no events. They must come after step 0.
    pub(super) fn has_none_in(&self, steps: Range<u64>) -> bool {
        if self.schedule.has_game_steps() {
            return false;
        }
        let interval = Interval { after: Time::of_tick(steps.start - 1), until: Time::of_tick(steps.end - 1) };
        let mut has_any = false;
        let is_read = self.visit(interval, |_| has_any = true).is_ok();
        is_read && !has_any
    }

    /// Whether any event is due in this step or after it.
    pub fn has_any_from(&self, step: u64) -> bool {
        let last_time = self.file.last_time().max(self.live.last_time());
        last_time.is_some_and(|time| self.schedule.step_at(time) >= step)
    }

    /// Whether a node is spawned by the events that have been recorded for a step which has yet to run.
    pub(super) fn spawns_in(&self, step: u64) -> bool {
        self.combiner.has_spawn_at(self.schedule.time_of(step))
    }

    /// Adds a live event to a step that has yet to run. Returns whether that has dropped later events.
    ///
    /// After a seek backward, a deliberate event replaces the recorded future. Any other event is ignored there.
    pub fn record(&mut self, step: u64, event: Event) -> bool {
        let time = self.schedule.time_of(step);
        let replaces_future = self.live.last_time() > Some(time);
        if replaces_future && !is_deliberate(&event) {
            return false;
        }
        let distance_from_end = self.combiner.add(self.live.truncate_after(time), TimedEvent { time, event });
        self.note_changed_from(self.live.len() - 1 - distance_from_end);
        replaces_future
    }

    /// Adds live events to the latest step, and combines none.
    pub(super) fn append(&mut self, step: u64, events: impl IntoIterator<Item = Event>) {
        let time = self.schedule.time_of(step);
        self.combiner = Combiner::default();
        self.live.truncate_after(time);
        self.note_changed_from(self.live.len());
        self.live.truncate_after(time).extend(events.into_iter().map(|event| TimedEvent { time, event }));
    }

    /// Begins a game's step with the step `first`. Its events go to its first tick, after any that were waiting.
    pub(super) fn begin_game_step(&mut self, first: u64, length: Time, mut events: Vec<Event>) -> GameStep {
        let start = self.schedule.time_of(first - 1);
        if self.live.last_time() > Some(start) {
            // The game's step is about to give `first` another time, so the waiting events are taken out and added anew.
            for event in events.drain(..) {
                self.record(first, event);
            }
            let latest = self.live.truncate_after(self.schedule.time_of(first));
            for TimedEvent { event, .. } in latest.drain(interval::count_until(latest, start)..) {
                // After a seek backward, these are left from the game's step that is being replaced.
                if !matches!(event, Event::Step(_) | Event::Hit(_)) {
                    events.push(event);
                }
            }
        }
        let game_step = self.schedule.add(first, length);
        self.append(first, events);
        game_step
    }

    /// Notes that the held events from this index on differ from any copy that has been written out.
    fn note_changed_from(&self, index: usize) {
        self.unchanged_count.set(self.unchanged_count.get().min(self.forgotten_count + index));
    }

    /// Drops all the live events. `next_step` is the next to run.
    pub(super) fn forget_before(&mut self, next_step: u64) {
        self.forgotten_count += self.live.len();
        self.live.clear();
        self.combiner = Combiner::default();
        self.schedule.forget_past();
        self.first_held_step = next_step;
    }

    /// Whether the input of this step, and of all later ones, is still held.
    pub fn is_held_from(&self, step: u64) -> bool {
        step >= self.first_held_step
    }

    /// The count of live events that are no longer held.
    pub fn forgotten_count(&self) -> usize {
        self.forgotten_count
    }

    /// The count of live events, held or not.
    pub fn live_count(&self) -> usize {
        self.forgotten_count + self.live.len()
    }

    /// How many live events, from the very first, are as they were at the last call.
    pub fn take_unchanged_count(&self) -> usize {
        self.unchanged_count.replace(self.live_count())
    }

    /// Visits all live events but the first `skipped`.
    pub fn visit_live_from(&self, skipped: usize, visit: impl FnMut(&TimedEvent) -> Result<()>) -> Result<()> {
        ensure!(
            skipped >= self.forgotten_count,
            "the recording cannot go on, since the input so far is no longer held"
        );
        self.live.visit_from(skipped - self.forgotten_count, visit)
    }
}
