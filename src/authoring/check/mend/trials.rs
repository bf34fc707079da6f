//! [`Trial`]: one camera, and the few changes of it that look good enough in the stills to be given a replay.

use std::collections::BTreeMap;

use super::changes::{NewOptions, changes_to_try};
use super::excerpts::Playbacks;
use super::stills::{ShotStills, StillTaker};
use crate::authoring::check::{CheckedPlay, Finding};
use crate::authoring::writeback::{Change, Literal, OptionsEdit, Writer};
use crate::engine::script::{ConstructorCall, Fault, SourceMap};
use crate::engine::source_line::SourceLine;
use crate::engine::value::{Object, Text};

/// How many changes of one camera may fail a replay. After that, the camera is left as it is.
const MAX_REFUSALS: usize = 6;

/// A finding, and the shot whose camera is to be changed for it. The play and the shot are indices.
#[derive(Clone)]
pub struct Attempt {
    pub play: usize,
    pub shot: usize,
    pub finding: Finding,
}

/// Ids differ between plays, so a camera is known by the line that made it, and by its name.
pub type CameraKey = (SourceLine, Text);

pub fn key_of(call: &ConstructorCall) -> CameraKey {
    (call.place.clone(), call.name.clone())
}

/// The changes of each camera that have failed a replay.
pub type RefusedChanges = BTreeMap<CameraKey, Vec<NewOptions>>;

pub struct Trial {
    pub camera: CameraKey,
    /// The index of a play, and of the call that made the camera in that play's source map.
    pub play: usize,
    pub call: usize,
    /// A change passes if it mends any of these. There is at least one.
    pub attempts: Vec<Attempt>,
    /// The best first.
    changes: Vec<ProposedChange>,
}

pub struct ProposedChange {
    pub options: NewOptions,
    /// The same, as changes of the source.
    in_source: Vec<(String, Change)>,
    /// The line of the source at which those begin.
    pub line: usize,
    /// How many better changes there are for the finding that it was proposed for.
    rank: usize,
}

impl Trial {
    /// The change that is being tried. The trial must not be spent.
    pub fn change(&self) -> &ProposedChange {
        &self.changes[0]
    }

    pub fn edit<'a>(&'a self, plays: &'a [CheckedPlay]) -> OptionsEdit<'a> {
        let source_map = &plays[self.play].report.source_map;
        OptionsEdit { source_map, made: &source_map.constructor_calls[self.call], changes: &self.change().in_source }
    }

    /// Moves on to the next change.
    pub fn refuse_change(&mut self, refused: &mut RefusedChanges) {
        refused.entry(self.camera.clone()).or_default().push(self.changes.remove(0).options);
    }

    pub fn is_spent(&self) -> bool {
        self.changes.is_empty()
    }

    /// Adds the changes for one more finding. The best for each finding come before the second best for any.
    fn add(&mut self, attempt: &Attempt, changes: Vec<ProposedChange>, max_changes: usize) {
        self.attempts.push(attempt.clone());
        for change in changes {
            if self.changes.iter().all(|known| known.options != change.options) {
                self.changes.push(change);
            }
        }
        self.changes.sort_by_key(|change| change.rank);
        self.changes.truncate(max_changes);
    }
}

/// Returns the trials, and the attempts for which no change looks good. The attempts must be in order of play and shot.
///
/// A change is judged against the shots beside it as they are. So a shot that follows one with a trial is left out of
/// both lists, for a later round.
pub fn propose_trials(
    plays: &[CheckedPlay],
    attempts: &[Attempt],
    refused: &RefusedChanges,
    playbacks: &mut Playbacks,
    writer: &mut Writer,
) -> Result<(Vec<Trial>, Vec<Attempt>), Fault> {
    let mut proposer =
        Proposer { refused, writer, trials: Vec::new(), trial_of: BTreeMap::new(), hopeless: Vec::new() };
    for of_play in attempts.chunk_by(|a, b| a.play == b.play) {
        let play = &plays[of_play[0].play];
        let calls = play.report.source_map.constructor_calls.iter().enumerate();
        let call_of: BTreeMap<Object, usize> = calls.map(|(index, call)| (call.object, index)).collect();
        let playback = playbacks.restart(of_play[0].play, &play.plan, &play.plan.launch.assets)?;
        let mut taker = StillTaker::new(&play.report, playback);
        let mut last_with_trial = None;
        for of_shot in of_play.chunk_by(|a, b| a.shot == b.shot) {
            let shot = of_shot[0].shot;
            if last_with_trial.is_some_and(|last| last + 1 == shot) {
                continue;
            }
            match play.report.shot_cameras[shot].and_then(|camera| call_of.get(&Object::Node(camera))) {
                Some(&call) if proposer.propose_for_shot(&play.report.source_map, call, of_shot, &mut taker)? => {
                    last_with_trial = Some(shot);
                }
                Some(_) => {}
                None => proposer.hopeless.extend_from_slice(of_shot),
            }
        }
    }
    Ok((proposer.trials, proposer.hopeless))
}

struct Proposer<'a> {
    refused: &'a RefusedChanges,
    writer: &'a mut Writer,
    trials: Vec<Trial>,
    /// The index of each camera's trial.
    trial_of: BTreeMap<CameraKey, usize>,
    hopeless: Vec<Attempt>,
}

impl Proposer<'_> {
    /// Takes on the attempts of one shot, whose camera that `call` made. Returns whether any of them has a trial.
    fn propose_for_shot(
        &mut self,
        source_map: &SourceMap,
        call: usize,
        attempts: &[Attempt],
        taker: &mut StillTaker,
    ) -> Result<bool, Fault> {
        let made = &source_map.constructor_calls[call];
        let camera = key_of(made);
        let max_changes = MAX_REFUSALS.saturating_sub(self.refused.get(&camera).map_or(0, Vec::len));
        let may_change = max_changes > 0 && self.writer.plan(source_map, made, &[]).is_ok();
        let stills = if may_change { taker.take(attempts)? } else { None };
        let Some(mut stills) = stills else {
            self.hopeless.extend_from_slice(attempts);
            return Ok(false);
        };

        let mut has_trial = false;
        for attempt in attempts {
            let changes = self.best_changes(source_map, made, &mut stills, &attempt.finding, max_changes);
            if changes.is_empty() {
                self.hopeless.push(attempt.clone());
                continue;
            }
            let index = *self.trial_of.entry(camera.clone()).or_insert(self.trials.len());
            if index == self.trials.len() {
                let play = attempt.play;
                self.trials.push(Trial { camera: camera.clone(), play, call, attempts: vec![], changes: vec![] });
            }
            self.trials[index].add(attempt, changes, max_changes);
            has_trial = true;
        }
        Ok(has_trial)
    }

    /// Up to `count` changes that look good in the stills, can be written, and have not been refused.
    fn best_changes(
        &mut self,
        source_map: &SourceMap,
        made: &ConstructorCall,
        stills: &mut ShotStills,
        finding: &Finding,
        count: usize,
    ) -> Vec<ProposedChange> {
        let refused = self.refused.get(&key_of(made));
        let mut untried = changes_to_try(stills.world_at_finding(finding), stills.camera, &made.options, finding.rule);
        untried.retain(|options| refused.is_none_or(|refused| !refused.contains(options)));
        let mut best = stills.best_changes(finding, untried, count, |options| {
            let in_source = as_changes(options)?;
            let patch = self.writer.plan(source_map, made, &in_source).ok().filter(|patch| !patch.is_empty())?;
            Some(ProposedChange { options: options.clone(), in_source, line: patch.line, rank: 0 })
        });
        for (rank, change) in best.iter_mut().enumerate() {
            change.rank = rank;
        }
        best
    }
}

/// New options as changes of the source.
fn as_changes(options: &NewOptions) -> Option<Vec<(String, Change)>> {
    let mut changes = Vec::new();
    for (name, value) in options {
        changes.push((name.to_string(), Change::Adjust(Literal::parse(&value.to_string()).ok()?)));
    }
    Some(changes)
}
