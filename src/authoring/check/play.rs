//! One run of a script under the rules: a plan of what to play, and a report of what that has shown.

use std::ops::ControlFlow;

use super::checker::Checker;
use super::finding::Finding;
use crate::authoring::timeline::TimelineShot;
use crate::engine::actions::Request;
use crate::engine::assets::Assets;
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::messages::Message;
use crate::engine::playback::{InputFile, Playback, Run, RunAhead};
use crate::engine::script::{Fault, Launch, SourceMap};
use crate::engine::value::{NodeId, Text};

/// A sequence that has waited on a function for this many seconds is taken to be waiting for the user.
pub const INPUT_WAIT_SECONDS: f64 = 60.0;

/// What to run, and how much of it to check.
#[derive(Clone)]
pub struct PlayPlan {
    pub launch: Launch,
    pub input: InputFile,
    /// Findings that are over by this time are left out. The rules still run from 0, since a cut is judged by the shot
    /// before it.
    pub from: Time,
    pub extent: Extent,
}

/// Where a play stops.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Until(Time),
    /// At the end of a playtest, which is at this time.
    Playtest(Time),
    /// At the end of the sequence that plays at time 0.
    Sequence,
    /// After that sequence, and each other that follows at once. One of those others may stop it by waiting for input.
    Chain,
    /// Like `Chain`, but the first sequence too may stop it by waiting for input.
    ChainUpToInput,
}

/// What a play has shown. Its times count from the run's start.
#[derive(Default)]
pub struct PlayReport {
    pub shots: Vec<TimelineShot>,
    /// The camera of each of those.
    pub shot_cameras: Vec<Option<NodeId>>,
    /// In order of their starts.
    pub findings: Vec<Finding>,
    /// Empty unless the launch asked for one.
    pub source_map: SourceMap,
    /// The sequences that began, in order.
    pub begun: Vec<SequenceStart>,
    /// The sequences that the script had defined by the end.
    pub defined: Vec<Text>,
    pub notes: Vec<String>,
    pub ending: PlayEnding,
}

pub struct SequenceStart {
    pub name: Text,
    pub time: Time,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum PlayEnding {
    #[default]
    Complete,
    /// The last sequence has waited on a function since this time.
    AwaitsInput(Time),
    /// The last sequence has gone on past the limit. The fault names the wait that holds it.
    Endless(Fault),
    /// The script has failed, in this step.
    Fails(Fault, u64),
}

impl PlayPlan {
    /// A play with no input, which goes on until the sequences end or wait for some.
    pub fn without_input(launch: Launch) -> PlayPlan {
        PlayPlan { launch, input: InputFile::default(), from: Time::ZERO, extent: Extent::ChainUpToInput }
    }

    /// The same play of another version of the script.
    pub fn with_assets(&self, assets: &Assets) -> PlayPlan {
        PlayPlan { launch: Launch { assets: assets.clone(), ..self.launch.clone() }, ..self.clone() }
    }

    pub fn start(&self) -> Result<Playback, Fault> {
        Playback::start(self.launch.clone(), self.input.clone())
    }

    pub fn check(&self) -> Result<PlayReport, Fault> {
        Ok(self.check_started(&mut self.start()?))
    }

    /// The playback must come from [`Self::start`], and must not have advanced.
    pub fn check_started(&self, playback: &mut Playback) -> PlayReport {
        let mut report = PlayReport::default();
        let ending = match self.extent {
            Extent::Until(end) | Extent::Playtest(end) => self.check_range(end, playback, &mut report),
            Extent::Sequence | Extent::Chain | Extent::ChainUpToInput => {
                let mut chain = ChainChecker::new(self.extent, &mut report);
                playback.run_ahead(|playback| chain.observe(playback))
            }
        };
        report.ending = ending.unwrap_or_else(|fault| {
            // The step that failed may have begun a sequence, or left notes.
            report.add_step(playback);
            PlayEnding::Fails(fault, playback.run().present())
        });
        report.defined = playback.run().sequences();
        report.source_map = playback.run().source_map().as_deref().cloned().unwrap_or_default();
        report.findings.retain(|finding| finding.to > self.from || finding.from >= self.from);
        report
    }

    fn check_range(&self, end: Time, playback: &mut Playback, report: &mut PlayReport) -> Result<PlayEnding, Fault> {
        let mut checker = Checker::default();
        playback.observe_before(playback.run().step_at(end), |playback| {
            report.add_step(playback);
            checker.observe(playback.run());
        })?;
        let is_playtest = matches!(self.extent, Extent::Playtest(_));
        if is_playtest {
            // The game's last tick shows no picture within the range, but may have an error.
            playback.step_once()?;
            report.add_step(playback);
        }
        report.add_results(checker, is_playtest);
        Ok(PlayEnding::Complete)
    }
}

/// Checks sequences that follow one another, until the extent is reached.
struct ChainChecker<'a> {
    extent: Extent,
    report: &'a mut PlayReport,
    /// Each sequence gets a new one, so that its findings do not depend on what led to it.
    checker: Checker,
    /// Since when the sequence may have been waiting for input.
    waiting_since: Option<Time>,
}

impl<'a> ChainChecker<'a> {
    fn new(extent: Extent, report: &'a mut PlayReport) -> ChainChecker<'a> {
        ChainChecker { extent, report, checker: Checker::default(), waiting_since: None }
    }

    fn observe(&mut self, playback: &mut Playback) -> ControlFlow<PlayEnding> {
        let begun_before = self.report.begun.len();
        self.report.add_step(playback);
        let run = playback.run();
        let is_playing = run.world().actions.playing().is_some();
        let has_begun_another = self.report.begun.len() > begun_before;
        if has_begun_another || !is_playing {
            self.checker.report_missed_cues(&run.world().edits.missed);
            self.finish_sequence(true);
            if !self.should_go_on(run) {
                if is_playing {
                    // This one has only just begun, and will not be checked.
                    self.report.begun.pop();
                }
                return ControlFlow::Break(PlayEnding::Complete);
            }
        }
        if is_playing && let Some(start) = self.report.begun.last().map(|start| start.time) {
            self.checker.observe(run);
            if let Some(ending) = self.reason_to_give_up(run, start) {
                self.finish_sequence(false);
                return ControlFlow::Break(ending);
            }
        }
        ControlFlow::Continue(())
    }

    fn finish_sequence(&mut self, has_ended: bool) {
        self.report.add_results(std::mem::take(&mut self.checker), has_ended);
    }

    /// In a step in which a sequence has begun or none plays: whether there is a next sequence to check.
    fn should_go_on(&self, run: &Run) -> bool {
        let world = run.world();
        let begun = &self.report.begun[..];
        let (next, earlier) = match (world.actions.playing(), &world.actions.sequence.request) {
            (Some(name), _) => (name, &begun[..begun.len() - 1]),
            (None, Some(Request::Play(name))) => (name, begun),
            (None, _) => return false,
        };
        let is_repeat = earlier.iter().any(|start| start.name == *next);
        earlier.is_empty() || (self.extent != Extent::Sequence && !is_repeat)
    }

    /// Why the playing sequence, which began at `start`, cannot be followed to its end.
    fn reason_to_give_up(&mut self, run: &Run, start: Time) -> Option<PlayEnding> {
        let stops_for_input = self.extent == Extent::ChainUpToInput || self.report.begun.len() > 1;
        if stops_for_input && run.may_await_input() {
            let since = *self.waiting_since.get_or_insert(run.time());
            if (run.time() - since).seconds() > INPUT_WAIT_SECONDS {
                return Some(PlayEnding::AwaitsInput(since));
            }
        } else {
            self.waiting_since = None;
        }
        let is_endless = (run.time() - start).seconds() > limits::SEARCH_SECONDS as f64;
        is_endless.then(|| PlayEnding::Endless(run.endless_sequence_fault()))
    }
}

impl PlayReport {
    /// Adds the notes of the present step, and any sequence that it has begun.
    fn add_step(&mut self, playback: &mut Playback) {
        for note in playback.take_notes() {
            if self.notes.len() < limits::FAULTS && !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
        let run = playback.run();
        for sent in run.sent.iter().filter(|sent| sent.message == Message::Begin) {
            self.begun.push(SequenceStart { name: sent.name.clone(), time: run.time() });
        }
    }

    /// `has_ended` says whether the checker's last shot is over, or is merely cut off.
    fn add_results(&mut self, checker: Checker, has_ended: bool) {
        self.findings.extend(checker.findings(has_ended));
        self.shots.extend(checker.timeline.shots);
        self.shot_cameras.extend(checker.shot_cameras);
    }

    /// The index of the last shot to have begun by a moment, or else 0.
    pub fn shot_at(&self, time: Time) -> usize {
        self.shots.partition_point(|shot| shot.from <= time).saturating_sub(1)
    }

    /// Whether a cut leads to the shot at `index`, from another shot of the same sequence.
    pub fn is_cut_to(&self, index: usize) -> bool {
        let Some(shot) = self.shots.get(index) else { return false };
        let follows_another = index > 0 && self.shots[index - 1].to == shot.from;
        follows_another && self.sequence_start(shot.from) != shot.from && shot.entrance.length == Time::ZERO
    }

    /// Its findings that are the same fault as one of another run of the same play.
    pub fn same_faults(&self, finding: &Finding) -> impl Iterator<Item = &Finding> {
        // A finding ends with its shot, so those of earlier shots need no look.
        let shot_start = self.shots.get(self.shot_at(finding.from)).map_or(Time::ZERO, |shot| shot.from);
        let first = self.findings.partition_point(|own| own.from < shot_start.min(finding.from));
        let near = self.findings[first..].iter().take_while(|own| own.from <= finding.to);
        near.filter(|own| own.is_same_fault(finding))
    }

    pub fn has_begun(&self, sequence: &str) -> bool {
        self.begun.iter().any(|start| *start.name == *sequence)
    }

    /// The start of the last sequence to have begun by a moment, or else 0.
    pub fn sequence_start(&self, time: Time) -> Time {
        let last = self.begun.iter().rfind(|start| start.time <= time);
        last.map_or(Time::ZERO, |start| start.time)
    }
}
