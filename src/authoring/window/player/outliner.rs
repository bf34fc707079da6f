//! Finds all that the last sequence holds, or a whole playtest, by running ahead of the clock in slices.

use std::time::{Duration, Instant};

use crate::authoring::check::{Checker, Finding, PATIENCE};
use crate::engine::limits;
use crate::engine::math::{Rate, Time};
use crate::engine::playback::{Playback, Run, Timeline};
use crate::engine::script::{Fault, Timing};
use crate::engine::value::Text;

/// The least rest between two surveys that input has called for, so that a moving mouse does not cost a core.
const REST: Duration = Duration::from_millis(400);

pub struct Outline {
    pub name: Text,
    pub start: Time,
    /// As far as is known.
    pub end: Time,
    /// The time of the step before that.
    last: Time,
    pub ending: Ending,
    pub timeline: Timeline,
    pub findings: Vec<Finding>,
    /// The waits and actions of a sequence that has been run to its end, in their order.
    pub timings: Vec<Timing>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Ending {
    /// The run ahead is still under way.
    Unknown,
    Ends,
    AwaitsInput,
    TooLong,
    Fails(Fault),
}

impl Outline {
    /// The last tick in which the sequence plays.
    pub fn last_tick(&self) -> Time {
        self.last.max(self.start)
    }

    pub fn last_frame(&self, rate: Rate) -> Time {
        self.start + rate.time_at(rate.frame_at(self.last_tick() - self.start))
    }
}

#[derive(Default)]
pub struct Survey {
    /// The sequence that it is of, and the step in which that began.
    of: Option<(Text, u64)>,
    /// The last one found stays on show until the next is whole.
    outline: Option<Outline>,
    scout: Option<Scout>,
    /// Whether input has come that the outline may not allow for.
    doubted: bool,
    rested: Option<Instant>,
}

struct Scout {
    run: Run,
    checker: Checker,
    next: u64,
    /// The step since which the sequence has waited on a function.
    waiting: Option<u64>,
    spent: Duration,
}

impl Survey {
    pub fn outline(&self) -> Option<&Outline> {
        self.outline.as_ref()
    }

    pub fn is_running(&self) -> bool {
        self.scout.is_some()
    }

    pub fn is_sure(&self) -> bool {
        !self.doubted && self.scout.is_none()
    }

    pub fn doubt(&mut self) {
        self.doubted = true;
    }

    /// For a new version of the script.
    pub fn redo(&mut self) {
        self.scout = None;
        self.doubted = true;
        self.rested = None;
    }

    /// Returns whether the outline has changed.
    pub fn work(&mut self, playback: &Playback, deadline: Instant) -> bool {
        let began = Instant::now();
        let had = self.outline.is_some();
        let run = playback.run();
        let sequence = run.checkpoint().map(|checkpoint| (checkpoint.sequence.clone(), checkpoint.step));
        let last = run.playtest_end().map(|_| ("playtest".into(), 0)).or(sequence);
        if last != self.of {
            *self = Survey { of: last, doubted: true, ..Survey::default() };
        }
        let Some((name, first)) = self.of.clone() else { return had };
        let outline = |checker: &Checker, end: Time, ending: Ending| Outline {
            name,
            start: run.time_of(first),
            end,
            last: run.time_of(run.step_at(end).saturating_sub(1)),
            timeline: checker.timeline.clone(),
            findings: checker.findings(ending == Ending::Ends),
            timings: Vec::new(),
            ending,
        };
        if self.scout.is_none() && self.doubted && self.rested.is_none_or(|rested| began >= rested) {
            self.doubted = false;
            let checker = Checker::default();
            match playback.rehearsal() {
                Ok(run) => self.scout = Some(Scout { run, checker, next: first, waiting: None, spent: Duration::ZERO }),
                Err(fault) => {
                    self.outline = Some(outline(&checker, run.time_of(first), Ending::Fails(fault)));
                    return true;
                }
            }
        }
        let Some(scout) = &mut self.scout else { return false };
        let found = scout.go(first, deadline);
        scout.spent += began.elapsed();
        match found {
            Some((end, ending)) => {
                let timings = scout.run.ledger().map(|it| it.timed.clone()).unwrap_or_default();
                self.outline = Some(Outline { timings, ..outline(&scout.checker, end, ending) });
                self.rested = Some(Instant::now() + REST.max(4 * scout.spent));
                self.scout = None;
            }
            None if self.outline.as_ref().is_some_and(|outline| outline.ending != Ending::Unknown) => return false,
            None => self.outline = Some(outline(&scout.checker, run.time_of(scout.next), Ending::Unknown)),
        }
        true
    }
}

impl Scout {
    /// Steps on until the deadline, or until it can tell how the sequence that began in step `first` ends.
    fn go(&mut self, first: u64, deadline: Instant) -> Option<(Time, Ending)> {
        loop {
            let time = self.run.time_of(self.next);
            if let Err(fault) = self.run.step() {
                return Some((time, Ending::Fails(fault)));
            }
            let has_ended = || {
                self.run.world().actions.playing().is_none() || self.run.checkpoint().is_none_or(|it| it.step != first)
            };
            match self.run.playtest_end() {
                Some(end) if time >= end => return Some((end, Ending::Ends)),
                None if has_ended() => {
                    self.checker.miss(&self.run.world().edits.missed);
                    return Some((self.run.sequence_end().unwrap_or(time), Ending::Ends));
                }
                _ => {}
            }
            self.checker.observe(&self.run);
            self.waiting = self.run.may_await_input().then(|| self.waiting.unwrap_or(self.next));
            self.next += 1;
            if let Some(since) =
                self.waiting.map(|step| self.run.time_of(step)).filter(|since| (time - *since).seconds() > PATIENCE)
            {
                return Some((since, Ending::AwaitsInput));
            }
            if (time - self.run.time_of(first)).seconds() > limits::SEARCH_SECONDS as f64
                && self.run.playtest_end().is_none()
            {
                return Some((time, Ending::TooLong));
            }
            if self.next.is_multiple_of(8) && Instant::now() >= deadline {
                return None;
            }
        }
    }
}
