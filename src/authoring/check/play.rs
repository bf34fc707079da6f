//! One run of a script, watched by the rules.

use super::{Checker, Finding};
use crate::engine::actions::Request;
use crate::engine::limits;
use crate::engine::mail::Message;
use crate::engine::math::Time;
use crate::engine::playback::{InputFile, Playback, Run, TimelineShot};
use crate::engine::script::{Fault, Launch};
use crate::engine::value::Text;

/// Seconds for which a sequence may wait on a function before it is taken to be waiting for the user.
pub const PATIENCE: f64 = 60.0;

/// What to run, and how much of it to watch.
#[derive(Clone)]
pub struct Play {
    pub launch: Launch,
    pub input: InputFile,
    /// Findings that are over by this time are left out. It watches from 0, since a cut is judged by the shot before.
    pub from: Time,
    pub extent: Extent,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Until(Time),
    /// All of a playtest, which ends at this time.
    Playtest(Time),
    /// The sequence that plays at time 0.
    Sequence,
    /// That, and each other that follows at once, up to a wait for input in one of those.
    Chain,
    /// The same, but a wait for input in the first ends it too.
    ChainUpToInput,
}

/// What a play has shown. Its times are the run's.
#[derive(Default)]
pub struct Watched {
    pub shots: Vec<TimelineShot>,
    pub findings: Vec<Finding>,
    /// The sequences that began, and when.
    pub begun: Vec<(Text, Time)>,
    /// Those that the script had defined by the end.
    pub defined: Vec<Text>,
    pub notes: Vec<String>,
    pub ending: Ending,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Ending {
    #[default]
    Complete,
    /// The last sequence has waited on a function since this time.
    AwaitsInput(Time),
    Endless(Fault),
    /// In this step.
    Fails(Fault, u64),
}

impl Play {
    pub fn start(&self) -> Result<Playback, Fault> {
        Playback::start(self.launch.clone(), self.input.clone())
    }

    pub fn watch(&self) -> Result<Watched, Fault> {
        Ok(self.watch_started(&mut self.start()?))
    }

    /// The playback must be this play's, and not have advanced.
    pub fn watch_started(&self, playback: &mut Playback) -> Watched {
        let mut watched = Watched::default();
        let ending = match self.extent {
            Extent::Until(end) | Extent::Playtest(end) => self.watch_until(end, playback, &mut watched),
            Extent::Sequence | Extent::Chain | Extent::ChainUpToInput => self.watch_sequences(playback, &mut watched),
        };
        watched.ending = ending.unwrap_or_else(|fault| Ending::Fails(fault, playback.run().present()));
        watched.defined = playback.run().sequences();
        watched.findings.retain(|finding| finding.to > self.from || finding.from >= self.from);
        watched
    }

    fn watch_until(&self, end: Time, playback: &mut Playback, watched: &mut Watched) -> Result<Ending, Fault> {
        let mut checker = Checker::default();
        for _ in 0..playback.run().step_at(end) {
            watched.step(playback)?;
            checker.observe(playback.run());
        }
        let is_playtest = matches!(self.extent, Extent::Playtest(_));
        if is_playtest {
            // The game's last tick shows no picture within the range, but may have an error.
            watched.step(playback)?;
        }
        watched.add(checker, is_playtest);
        Ok(Ending::Complete)
    }

    /// Each sequence gets a checker of its own, so that its findings do not depend on what led to it.
    fn watch_sequences(&self, playback: &mut Playback, watched: &mut Watched) -> Result<Ending, Fault> {
        let mut checker = Checker::default();
        let mut waiting_since = None;
        loop {
            let begun_before = watched.begun.len();
            watched.step(playback)?;
            let run = playback.run();
            let is_playing = run.world().actions.playing().is_some();
            if !is_playing || watched.begun.len() > begun_before {
                checker.miss(&run.world().edits.missed);
                watched.add(std::mem::take(&mut checker), true);
                if !self.goes_on(run, watched) {
                    // One that has only just begun has not been watched.
                    if is_playing {
                        watched.begun.pop();
                    }
                    return Ok(Ending::Complete);
                }
            }
            let Some((_, began)) = watched.begun.last().filter(|_| is_playing) else { continue };
            checker.observe(run);

            let may_await_input =
                (self.extent == Extent::ChainUpToInput || watched.begun.len() > 1) && run.may_await_input();
            waiting_since = may_await_input.then(|| waiting_since.unwrap_or(run.time()));
            let ending = match waiting_since {
                Some(since) if (run.time() - since).seconds() > PATIENCE => Ending::AwaitsInput(since),
                _ if (run.time() - *began).seconds() > limits::SEARCH_SECONDS as f64 => Ending::Endless(run.endless()),
                _ => continue,
            };
            watched.add(checker, false);
            return Ok(ending);
        }
    }

    /// Whether there is more to watch, in a step in which a sequence has begun or none plays.
    fn goes_on(&self, run: &Run, watched: &Watched) -> bool {
        let world = run.world();
        let (next, earlier) = match (world.actions.playing(), &world.actions.sequence.request) {
            (Some(name), _) => (name, &watched.begun[..watched.begun.len() - 1]),
            (None, Some(Request::Play(name))) => (name, &watched.begun[..]),
            (None, _) => return false,
        };
        earlier.is_empty() || (self.extent != Extent::Sequence && earlier.iter().all(|(name, _)| name != next))
    }
}

impl Watched {
    fn step(&mut self, playback: &mut Playback) -> Result<(), Fault> {
        let stepped = playback.advance(playback.run().next());
        for note in playback.take_notes() {
            if self.notes.len() < limits::FAULTS && !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
        let run = playback.run();
        let beginnings = run.sent.iter().filter(|sent| sent.message == Message::Begin);
        self.begun.extend(beginnings.map(|sent| (sent.name.clone(), run.time())));
        stepped
    }

    /// `ended` says whether the checker's last shot is over, or merely cut off.
    fn add(&mut self, checker: Checker, ended: bool) {
        self.findings.extend(checker.findings(ended));
        self.shots.extend(checker.timeline.shots);
    }

    pub fn has_begun(&self, sequence: &str) -> bool {
        self.begun.iter().any(|(name, _)| **name == *sequence)
    }

    /// When the last sequence to begin by a moment did so.
    pub fn sequence_start(&self, time: Time) -> Time {
        self.begun.iter().map(|(_, start)| *start).take_while(|start| *start <= time).last().unwrap_or_default()
    }
}
