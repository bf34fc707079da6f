//! `check --fix`: for each finding, the smallest change of a camera's options that a replay shows to be rid of it.
//!
//! It works in rounds, and each round takes on all the faulty shots at once, so the number of replays does not grow
//! with theirs. `changes.rs` lists the changes to try, and `stills.rs` rules most of them out at some moments of the
//! shot. `trials.rs` keeps the best few for each camera, `excerpts.rs` tries those on their own shots, and
//! `replay.rs` plays the whole script with one of each.

mod changes;
mod excerpts;
mod replay;
mod stills;
#[cfg(test)]
mod tests;
mod trials;

use std::collections::{BTreeMap, BTreeSet};

use crate::authoring::check::{CheckedPlay, Extent, Finding, PlayPlan, ScriptReview};
use crate::authoring::writeback::Writer;
use crate::engine::math::Time;
use crate::engine::script::{Fault, Launch};
use crate::engine::views::Rule;
use excerpts::{Playbacks, refused_by_excerpts};
use replay::{PatchedScript, Refusal, replay};
use trials::{Attempt, RefusedChanges, Trial, propose_trials};

pub struct Mender {
    /// Every play that a change must make no worse, with what it shows now.
    plays: Vec<CheckedPlay>,
    /// How many of those, from the first, have findings that are to be mended.
    asked_count: usize,
    /// By the indices of a play and of a shot in it, the findings that no change of that shot's camera has mended.
    given_up: BTreeMap<(usize, usize), Vec<Finding>>,
    refused: RefusedChanges,
    playbacks: Playbacks,
}

impl Mender {
    /// It mends a review's findings. If that was of a part of the script, it guards all of every sequence too.
    ///
    /// The review's launch must have kept a source map.
    pub fn of(review: ScriptReview) -> Result<Mender, Fault> {
        let asked_count = review.checked.len();
        let mut plays = review.checked;
        plays.extend(review.passed_over);
        let first = &mut plays[0].plan;
        first.launch = first.launch.silent();
        if first.extent != Extent::Chain || first.from > Time::ZERO {
            let launch = Launch { sequence: None, ..first.launch.clone() };
            let whole = PlayPlan::without_input(launch);
            let mut playback = whole.start()?;
            let everything = ScriptReview::of(whole, &mut playback, true)?;
            plays.extend(everything.checked);
            plays.extend(everything.passed_over);
        }
        Ok(Mender {
            plays,
            asked_count,
            given_up: BTreeMap::new(),
            refused: RefusedChanges::default(),
            playbacks: Playbacks::default(),
        })
    }

    /// Writes each change that helps, and tells of it.
    pub fn mend(mut self, mut tell: impl FnMut(String)) -> Result<(), Fault> {
        loop {
            let attempts = self.open_attempts();
            if attempts.is_empty() {
                break;
            }
            let mut writer = Writer::new(&self.plays[0].plan.launch.assets);
            let (mut trials, hopeless) =
                propose_trials(&self.plays, &attempts, &self.refused, &mut self.playbacks, &mut writer)?;
            self.give_up(hopeless);
            if let Some(patched) = self.replay_until_passed(&mut trials, &mut writer) {
                for patch in &patched.patches {
                    patch.write()?;
                }
                for trial in &trials {
                    tell(patched.describe(trial));
                }
                self.adopt(patched, &trials);
            }
        }
        if self.plays[..self.asked_count].iter().any(|play| !play.report.findings.is_empty()) {
            tell("no change of a camera's options mends what is left:".into());
        }
        Ok(())
    }

    /// An attempt at each finding that has not been given up on, in order of play and shot.
    fn open_attempts(&self) -> Vec<Attempt> {
        let mut attempts = Vec::new();
        for (play, CheckedPlay { report, .. }) in self.plays[..self.asked_count].iter().enumerate() {
            for finding in &report.findings {
                let is_open = |shot: &usize| {
                    let mut given_up = self.given_up.get(&(play, *shot)).into_iter().flatten();
                    !given_up.any(|other| other.is_same_fault(finding))
                };
                if let Some(shot) =
                    shots_to_change(finding.rule, report.shot_at(finding.from)).into_iter().find(is_open)
                {
                    attempts.push(Attempt { play, shot, finding: finding.clone() });
                }
            }
        }
        attempts.sort_by_key(|attempt| (attempt.play, attempt.shot));
        attempts
    }

    fn give_up(&mut self, attempts: Vec<Attempt>) {
        for Attempt { play, shot, finding } in attempts {
            self.given_up.entry((play, shot)).or_default().push(finding);
        }
    }

    /// Tries the first change of each trial, in excerpts and then in a whole replay, until all of those pass together.
    ///
    /// It leaves the trials that have passed. None if there are none.
    fn replay_until_passed(&mut self, trials: &mut Vec<Trial>, writer: &mut Writer) -> Option<PatchedScript> {
        let mut untried: BTreeSet<usize> = (0..trials.len()).collect();
        while !trials.is_empty() {
            let at_fault = if untried.is_empty() {
                match replay(&self.plays, trials, writer) {
                    Ok(patched) => return Some(patched),
                    Err(Refusal::Of(at_fault)) => at_fault,
                    Err(Refusal::OfAny) if trials.len() == 1 => [0].into(),
                    Err(Refusal::OfAny) => {
                        // The other half waits for a later round.
                        trials.truncate(trials.len() / 2);
                        continue;
                    }
                }
            } else {
                refused_by_excerpts(&self.plays, trials, &untried, &mut self.playbacks, writer).unwrap_or_default()
            };
            untried = self.refuse(trials, &at_fault);
        }
        None
    }

    /// Moves some trials on to their next changes, and drops those that have none. Returns where the rest of them are.
    fn refuse(&mut self, trials: &mut Vec<Trial>, at_fault: &BTreeSet<usize>) -> BTreeSet<usize> {
        let mut moved_on = BTreeSet::new();
        for (index, mut trial) in std::mem::take(trials).into_iter().enumerate() {
            if at_fault.contains(&index) {
                trial.refuse_change(&mut self.refused);
                if trial.is_spent() {
                    self.give_up(trial.attempts);
                    continue;
                }
                moved_on.insert(trials.len());
            }
            trials.push(trial);
        }
        moved_on
    }

    /// Goes on with the patched script.
    fn adopt(&mut self, patched: PatchedScript, trials: &[Trial]) {
        for (play, report) in self.plays.iter_mut().zip(patched.reports) {
            play.plan.launch.assets = patched.assets.clone();
            play.report = report;
        }
        // A shot next to a mended one may have had no way out only because of it, so it is tried again.
        for attempt in trials.iter().flat_map(|trial| &trial.attempts) {
            for shot in attempt.shot.saturating_sub(1)..=attempt.shot + 1 {
                self.given_up.remove(&(attempt.play, shot));
            }
        }
    }
}

/// The shots whose cameras could mend a rule that a shot breaks, in the order that they are tried.
fn shots_to_change(rule: Rule, shot: usize) -> Vec<usize> {
    match rule {
        // A bad cut can be mended from either side.
        Rule::JumpCut | Rule::CrossedLine => vec![shot, shot.saturating_sub(1)],
        Rule::SubjectHidden | Rule::SubjectOffScreen | Rule::InsideGeometry | Rule::CroppedHead => vec![shot],
        _ => Vec::new(),
    }
}
