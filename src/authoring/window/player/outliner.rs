//! Finds the outline of the last sequence, or of a playtest, by running ahead of the clock in slices of real time.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::outline::{Ending, Outline};
use crate::authoring::check::{Checker, INPUT_WAIT_SECONDS};
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::playback::{Playback, Run, RunAhead};
use crate::engine::value::Text;

/// Input makes the outline stale. So that a moving mouse does not cost a core, the next scan waits at least this
/// long, and at least this many times as long as the last one took.
const MIN_REST: Duration = Duration::from_millis(400);
const REST_FACTOR: u32 = 4;
/// A partial outline is made again after this much scanning. Each one costs a frame, which the scan must wait for.
const PARTIAL_OUTLINE_PERIOD: Duration = Duration::from_millis(100);
/// The deadline is looked at only this often, since most steps are very short.
const STEPS_PER_DEADLINE_CHECK: u64 = 8;

#[derive(Default)]
pub struct Outliner {
    subject: Option<Subject>,
    /// The last outline stays on show until the next one is whole.
    outline: Option<Outline>,
    scan: Option<Scan>,
    /// Whether input or a save has come that the outline may not allow for.
    is_stale: bool,
    /// The next scan does not begin before this.
    rest_until: Option<Instant>,
}

/// The sequence or the playtest that is outlined.
#[derive(Clone, PartialEq)]
struct Subject {
    name: Text,
    first_step: u64,
}

/// One run ahead, from the subject's first step to its end.
struct Scan {
    run: Run,
    observer: Observer,
    time_spent: Duration,
    /// The `time_spent` from which the next partial outline is due.
    next_partial_outline: Duration,
}

/// What a scan has seen so far.
struct Observer {
    checker: Checker,
    first_step: u64,
    next_step: u64,
    /// The step since which the sequence has been waiting on a function, if it is.
    waiting_since: Option<u64>,
}

/// Where an outline stops, and why.
struct End {
    time: Time,
    ending: Ending,
}

impl Outliner {
    pub fn outline(&self) -> Option<&Outline> {
        self.outline.as_ref()
    }

    pub fn is_running(&self) -> bool {
        self.scan.is_some()
    }

    pub fn is_up_to_date(&self) -> bool {
        !self.is_stale && self.scan.is_none()
    }

    /// Asks for another scan, after any that is under way and a rest.
    pub fn mark_stale(&mut self) {
        self.is_stale = true;
    }

    /// Asks for another scan at once, for a new version of the script.
    pub fn start_over(&mut self) {
        self.scan = None;
        self.is_stale = true;
        self.rest_until = None;
    }

    /// Scans until the deadline, if a scan is due. Returns whether the outline has changed.
    pub fn work(&mut self, playback: &Playback, deadline: Instant) -> bool {
        let began = Instant::now();
        let live = playback.run();
        let had_outline = self.outline.is_some();
        let latest_subject = Subject::of(live);
        if latest_subject != self.subject {
            *self = Outliner { subject: latest_subject, is_stale: true, ..Outliner::default() };
        }
        let Some(subject) = &self.subject else { return had_outline };

        let has_rested = self.rest_until.is_none_or(|rest_until| began >= rest_until);
        if self.scan.is_none() && self.is_stale && has_rested {
            self.is_stale = false;
            match playback.silent_run() {
                Ok(run) => self.scan = Some(Scan::new(run, subject.first_step)),
                Err(fault) => {
                    let end = End { time: live.time_of(subject.first_step), ending: Ending::Fails(fault) };
                    self.outline = Some(subject.outline(live, &Checker::default(), end));
                    return true;
                }
            }
        }
        let Some(scan) = &mut self.scan else { return false };

        let end = scan.run_until(deadline);
        scan.time_spent += began.elapsed();
        if let Some(end) = end {
            let mut outline = subject.outline(live, &scan.observer.checker, end);
            outline.timings = scan.run.source_map().map(|source_map| source_map.timings.clone()).unwrap_or_default();
            self.outline = Some(outline);
            self.rest_until = Some(Instant::now() + MIN_REST.max(REST_FACTOR * scan.time_spent));
            self.scan = None;
            return true;
        }
        // A partial outline is shown only while there is no whole one.
        let has_whole_outline = self.outline.as_ref().is_some_and(|outline| outline.ending != Ending::Unknown);
        if has_whole_outline || scan.time_spent < scan.next_partial_outline {
            return false;
        }
        scan.next_partial_outline = scan.time_spent + PARTIAL_OUTLINE_PERIOD;
        let end = End { time: live.time_of(scan.observer.next_step), ending: Ending::Unknown };
        self.outline = Some(subject.outline(live, &scan.observer.checker, end));
        true
    }
}

impl Subject {
    /// The run's playtest, or else the last sequence to have begun in it.
    fn of(run: &Run) -> Option<Subject> {
        if run.playtest_end().is_some() {
            return Some(Subject { name: "playtest".into(), first_step: 0 });
        }
        let checkpoint = run.checkpoint()?;
        Some(Subject { name: checkpoint.sequence.clone(), first_step: checkpoint.step })
    }

    fn outline(&self, live: &Run, checker: &Checker, end: End) -> Outline {
        Outline {
            name: self.name.clone(),
            start: live.time_of(self.first_step),
            end: end.time,
            step_before_end: live.time_of(live.step_at(end.time).saturating_sub(1)),
            timeline: checker.timeline.clone(),
            findings: checker.findings(end.ending == Ending::Ends),
            timings: Vec::new(),
            ending: end.ending,
        }
    }
}

impl Scan {
    fn new(run: Run, first_step: u64) -> Scan {
        let observer = Observer { checker: Checker::default(), first_step, next_step: first_step, waiting_since: None };
        Scan { run, observer, time_spent: Duration::ZERO, next_partial_outline: Duration::ZERO }
    }

    /// Returns None if the deadline comes before the end is found.
    fn run_until(&mut self, deadline: Instant) -> Option<End> {
        let observer = &mut self.observer;
        let stopped = self.run.run_ahead(|run| {
            if let Some(end) = observer.observe(run) {
                return ControlFlow::Break(Some(end));
            }
            if observer.next_step.is_multiple_of(STEPS_PER_DEADLINE_CHECK) && Instant::now() >= deadline {
                return ControlFlow::Break(None);
            }
            ControlFlow::Continue(())
        });
        match stopped {
            Ok(end) => end,
            Err(fault) => Some(End { time: self.run.time_of(observer.next_step), ending: Ending::Fails(fault) }),
        }
    }
}

impl Observer {
    /// Takes in the step that has just been run. Returns the end, once that can be told.
    fn observe(&mut self, run: &Run) -> Option<End> {
        let time = run.time_of(self.next_step);
        let playtest_end = run.playtest_end();
        match playtest_end {
            Some(end) if time >= end => return Some(End { time: end, ending: Ending::Ends }),
            None if self.has_sequence_ended(run) => {
                self.checker.report_missed_cues(&run.world().edits.missed);
                return Some(End { time: run.sequence_end().unwrap_or(time), ending: Ending::Ends });
            }
            _ => {}
        }
        self.checker.observe(run);
        if run.may_await_input() {
            self.waiting_since.get_or_insert(self.next_step);
        } else {
            self.waiting_since = None;
        }
        self.next_step += 1;

        if let Some(since) = self.waiting_since.map(|step| run.time_of(step))
            && (time - since).seconds() > INPUT_WAIT_SECONDS
        {
            return Some(End { time: since, ending: Ending::AwaitsInput });
        }
        let seconds_played = (time - run.time_of(self.first_step)).seconds();
        if playtest_end.is_none() && seconds_played > limits::SEARCH_SECONDS as f64 {
            return Some(End { time, ending: Ending::TooLong });
        }
        None
    }

    /// A sequence also ends when another replaces it.
    fn has_sequence_ended(&self, run: &Run) -> bool {
        run.world().actions.playing().is_none()
            || run.checkpoint().is_none_or(|checkpoint| checkpoint.step != self.first_step)
    }
}
