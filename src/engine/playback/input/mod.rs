//! A run's input: what a file scripted, and what has happened live.

mod chunks;
mod file;
mod line;
mod log;
mod schedule;

use std::cell::Cell;

pub use file::InputFile;
pub use line::{Context, GameError, Header, Line};
use log::Log;
use schedule::{Schedule, Span};
use crate::engine::error::{Result, ensure};
use crate::engine::input::{Answer, Event, Tick, Timed};
use crate::engine::math::Time;

#[derive(Debug, Default)]
pub struct Inputs {
    pub schedule: Schedule,
    pub file: InputFile,
    /// Where the game's steps in that file end, if they are a recorded playtest.
    pub playtest_end: Option<Time>,
    recorded: Log,
    /// The first step whose input has not been forgotten.
    pub(super) held_from: u64,
    /// How many live events came before those that are held.
    forgotten: usize,
    /// How many live events, from the very first, are as they were when that was last asked.
    unchanged: Cell<usize>,
}

pub(super) fn is_deliberate(event: &Event) -> bool {
    !matches!(event, Event::Mouse(_) | Event::Pointer(_) | Event::Key(_, false) | Event::Button(_, false))
}

/// Folds an event into an earlier one of the same step, if one can stand for both.
fn fold(earlier: &mut Event, event: &Event) -> bool {
    match (&mut *earlier, event) {
        (Event::Mouse(sum), Event::Mouse(more)) => *sum += *more,
        (Event::Pointer(_), Event::Pointer(_)) | (Event::Size(_), Event::Size(_)) => *earlier = event.clone(),
        (Event::Axis(axis, tilt, player), Event::Axis(same, newer, whose)) if (*axis, *player) == (*same, *whose) => {
            *tilt = *newer
        }
        (Event::Game(name, value), Event::Game(same, newer)) if name == same => value.clone_from(newer),
        (Event::Place(node, position, rotation), Event::Place(same, at, turn)) if node == same => {
            *position = at.or(*position);
            *rotation = turn.or(*rotation);
        }
        (Event::Set { owner, property, value }, Event::Set { owner: of, property: named, value: newer })
            if (&*owner, &*property) == (of, named) =>
        {
            value.clone_from(newer);
        }
        _ => return false,
    }
    true
}

/// Whether `event` may be folded into something that comes before `between`, without changing what either does.
fn may_pass(event: &Event, between: &Event) -> bool {
    let acts = |event: &Event| {
        matches!(event, Event::Set { .. } | Event::Teleport(..) | Event::Call(..) | Event::Spawn(_) | Event::Despawn(_))
    };
    matches!(event, Event::Mouse(_) | Event::Pointer(_) | Event::Size(_)) || !(acts(event) || acts(between))
}

impl Inputs {
    pub fn new(file: InputFile) -> Inputs {
        let schedule = file.schedule();
        Inputs { playtest_end: schedule.end(), schedule, file, ..Inputs::default() }
    }

    fn between(&self, times: [Time; 2], mut visit: impl FnMut(&Event)) -> Result<()> {
        self.file.between(times, |timed| visit(&timed.event))?;
        self.recorded.between(times, |timed| visit(&timed.event))
    }

    /// All that a step is given, and the game's answers to its casts.
    pub fn at(&self, step: u64) -> Result<(Tick, Vec<Answer>)> {
        let now = self.schedule.time_of(step);
        let before = step.checked_sub(1).map_or(now - Time::TICK, |last| self.schedule.time_of(last));
        let is_hosted = step == 0 && self.schedule.is_hosted_from_start;
        let mut tick = Tick { length: now - before, is_hosted, ..Tick::default() };
        let mut answers = Vec::new();
        if let Some(Span { start, end, .. }) = self.schedule.span_of(step) {
            tick.is_hosted = true;
            tick.share = tick.length.share_of(end - before);
            tick.is_opening = start == Time::ZERO;
            self.between([start, before], |it| {
                tick.gliding.extend(matches!(it, Event::Place(..)).then(|| it.clone()))
            })?;
        }
        self.between([before, now], |event| match event {
            Event::Answer(answer) => answers.push((**answer).clone()),
            event => tick.events.push(event.clone()),
        })?;
        Ok((tick, answers))
    }

    /// Whether these steps, which come after the first, are all plain ticks with no events.
    pub(super) fn has_none_in(&self, steps: std::ops::Range<u64>) -> bool {
        let mut found = false;
        let times = [steps.start, steps.end].map(|step| Time::of_tick(step - 1));
        self.schedule.end().is_none() && self.between(times, |_| found = true).is_ok() && !found
    }

    /// Whether anything is due in this step or after it.
    pub fn has_any_from(&self, step: u64) -> bool {
        let last = self.file.last().max(self.recorded.last());
        last.is_some_and(|last| self.schedule.step_at(last) >= step)
    }

    /// Adds a live event to a step that has yet to run. Returns whether that replaced a recorded future.
    ///
    /// After a seek backward, a deliberate act starts a new future; a mouse that merely moves does not.
    pub fn record(&mut self, step: u64, event: Event) -> bool {
        let time = self.schedule.time_of(step);
        let replaces = self.recorded.last() > Some(time);
        if replaces && !is_deliberate(&event) {
            return false;
        }
        let latest = self.recorded.end_at(time);
        let mut folded = None;
        // A fast mouse, or a long pause, must not swell one step's events.
        for (age, earlier) in latest.iter_mut().rev().take_while(|timed| timed.time == time).enumerate() {
            folded = fold(&mut earlier.event, &event).then_some(age);
            if folded.is_some() || !may_pass(&event, &earlier.event) {
                break;
            }
        }
        if folded.is_none() {
            latest.push(Timed { time, event });
        }
        self.change_from(self.recorded.len() - 1 - folded.unwrap_or(0));
        replaces
    }

    /// Notes that the recorded events from this index on are not as they may have been written out.
    fn change_from(&self, index: usize) {
        self.unchanged.set(self.unchanged.get().min(self.forgotten + index));
    }

    /// Whether a step that has yet to run spawns a node, which a later event may name.
    pub(super) fn waits_to_spawn(&self, step: u64) -> bool {
        let mut found = false;
        let time = self.schedule.time_of(step);
        self.between([time - Time::INSTANT, time], |event| found |= matches!(event, Event::Spawn(_))).ok();
        found
    }

    /// Begins a game's step with the step `first`. Its events, after any that were waiting, go to its first tick.
    pub(super) fn begin_span(&mut self, first: u64, length: Time, mut events: Vec<Event>) -> Span {
        let [before, due] = [first - 1, first].map(|step| self.schedule.time_of(step));
        if self.recorded.last() > Some(before) {
            for event in events.drain(..) {
                self.record(first, event);
            }
            let latest = self.recorded.end_at(due);
            let waiting = latest.drain(latest.partition_point(|timed| timed.time <= before)..).map(|timed| timed.event);
            events.extend(waiting.filter(|event| !matches!(event, Event::Step(_) | Event::Answer(_))));
        }
        let span = self.schedule.add(first, length);
        self.append(first, events);
        span
    }

    /// Adds events to the latest step, as they are.
    pub(super) fn append(&mut self, step: u64, events: impl IntoIterator<Item = Event>) {
        let time = self.schedule.time_of(step);
        self.recorded.end_at(time);
        self.change_from(self.recorded.len());
        self.recorded.end_at(time).extend(events.into_iter().map(|event| Timed { time, event }));
    }

    /// Drops all that has been recorded. `step` is the next to run.
    pub(super) fn forget(&mut self, step: u64) {
        self.forgotten += self.recorded.len();
        self.recorded.clear();
        self.schedule.forget();
        self.held_from = step;
    }

    pub fn is_held_from_start(&self) -> bool {
        self.held_from == 0
    }

    /// The count of live events that are no longer held.
    pub fn forgotten(&self) -> usize {
        self.forgotten
    }

    /// The count of live events, held or not.
    pub fn live_count(&self) -> usize {
        self.forgotten + self.recorded.len()
    }

    /// How many live events, from the very first, are as they were at the last call.
    pub fn take_unchanged(&self) -> usize {
        self.unchanged.replace(self.live_count())
    }

    /// Visits all live events but the first `skipped`.
    pub fn each_live_from(&self, skipped: usize, visit: impl FnMut(&Timed) -> Result<()>) -> Result<()> {
        ensure!(skipped >= self.forgotten, "the recording cannot go on, since the input so far is no longer held");
        self.recorded.each(skipped - self.forgotten, visit)
    }
}
