//! Plays the script with one change of each of several cameras, and puts whatever goes wrong down to one of them.

use std::collections::{BTreeMap, BTreeSet};

use super::trials::{CameraKey, Trial, key_of};
use crate::authoring::check::{CheckedPlay, Finding, PlayEnding, PlayReport};
use crate::authoring::writeback::{Patch, Writer};
use crate::engine::assets::Assets;
use crate::engine::math::Time;
use crate::engine::script::ConstructorCall;
use crate::engine::value::Object;

/// Seconds by which a finding's ends may move, and it still be no worse. Some rules look only 30 times a second.
const SLACK: f64 = 0.1;

/// The script with changes that have passed their replay.
pub struct PatchedScript {
    /// One for each file that changes.
    pub patches: Vec<Patch>,
    pub assets: Assets,
    /// What each play shows.
    pub reports: Vec<PlayReport>,
}

/// Why a replay has not passed.
pub enum Refusal {
    /// The changes of the trials with these indices mend nothing, or do harm.
    Of(BTreeSet<usize>),
    /// Some change does harm, and there is no telling which.
    OfAny,
}

/// Passes if each trial's change mends one of its findings, and no play is the worse.
pub fn replay(plays: &[CheckedPlay], trials: &[Trial], writer: &mut Writer) -> Result<PatchedScript, Refusal> {
    let (patches, assets) = patched_assets(plays, trials.iter(), writer).ok_or(Refusal::OfAny)?;
    let trial_of = trials.iter().enumerate().map(|(index, trial)| (&trial.camera, index)).collect();
    let mut blame = Blame { trials, trial_of, at_fault: BTreeSet::new(), is_any_at_fault: false };
    let mut reports = Vec::new();
    for CheckedPlay { plan, report: before } in plays {
        let now =
            plan.with_assets(&assets).check().ok().filter(|now| has_same_ending(now, before)).ok_or(Refusal::OfAny)?;
        blame.add_harm(&now, before);
        reports.push(now);
    }
    for (index, trial) in trials.iter().enumerate() {
        if mended_finding(trial, &reports).is_none() {
            blame.at_fault.insert(index);
        }
    }

    let has_gained = faulty_time(&reports) < faulty_time(plays.iter().map(|play| &play.report));
    if !blame.at_fault.is_empty() {
        Err(Refusal::Of(blame.at_fault))
    } else if blame.is_any_at_fault || !has_gained {
        Err(Refusal::OfAny)
    } else {
        Ok(PatchedScript { patches, assets, reports })
    }
}

/// The patches for the present change of each trial, and the files with those. None if two of them clash.
pub fn patched_assets<'a>(
    plays: &'a [CheckedPlay],
    trials: impl Iterator<Item = &'a Trial>,
    writer: &mut Writer,
) -> Option<(Vec<Patch>, Assets)> {
    let patches = writer.plan_together(trials.map(|trial| trial.edit(plays))).ok()?;
    let mut assets = plays[0].plan.launch.assets.clone();
    for patch in &patches {
        assets = assets.with_text(&patch.file, &patch.after);
    }
    Some((patches, assets))
}

impl PatchedScript {
    /// Tells the user what a trial's change does.
    pub fn describe(&self, trial: &Trial) -> String {
        let (old_place, name) = &trial.camera;
        let change = trial.change();
        // Other changes may have added lines above it.
        let call = self.reports[trial.play].source_map.constructor_calls.get(trial.call);
        let added = call.and_then(|call| call.place.line?.checked_sub(old_place.line?));
        let line = change.line + added.unwrap_or_default();
        let options: Vec<String> = change.options.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        let finding = mended_finding(trial, &self.reports).unwrap_or(&trial.attempts[0].finding);
        format!("{}:{line}: gave '{name}' {}, for {}", old_place.file, options.join(", "), finding.rule.name())
    }
}

/// Works out which trials have done harm.
struct Blame<'a> {
    trials: &'a [Trial],
    /// The index of each camera's trial.
    trial_of: BTreeMap<&'a CameraKey, usize>,
    at_fault: BTreeSet<usize>,
    /// Whether there is harm that can be put down to no one trial.
    is_any_at_fault: bool,
}

impl Blame<'_> {
    /// A finding that is new or longer is put down to the camera of its shot, or else to that of the shot before.
    fn add_harm(&mut self, now: &PlayReport, before: &PlayReport) {
        let changed = self.changed_cameras(now, before);
        let trial_in_shot = |shot: usize| changed.get(&Object::Node((*now.shot_cameras.get(shot)?)?)).copied();
        for finding in now.findings.iter().filter(|finding| !was_there(finding, before)) {
            let shot = now.shot_at(finding.from);
            self.add(trial_in_shot(shot).or_else(|| trial_in_shot(shot.checked_sub(1)?)));
        }
    }

    /// The trial of each camera that a play has made with other options. Any other change of options is harm.
    fn changed_cameras(&mut self, now: &PlayReport, before: &PlayReport) -> BTreeMap<Object, usize> {
        let mut changed = BTreeMap::new();
        let mut trials_seen = BTreeSet::new();
        let calls = before.source_map.constructor_calls.iter().zip(&now.source_map.constructor_calls);
        for (old, new) in calls.filter(|(old, new)| old.options != new.options) {
            match self.trial_of.get(&key_of(old)).copied() {
                Some(index) if !trials_seen.insert(index) => self.add(Some(index)),
                Some(index) if changes_only_its_options(&self.trials[index], old, new) => {
                    changed.insert(new.object, index);
                }
                _ => self.add(None),
            }
        }
        changed
    }

    fn add(&mut self, trial: Option<usize>) {
        self.at_fault.extend(trial);
        self.is_any_at_fault |= trial.is_none();
    }
}

/// Two constructors may share a value in the source, so that the change of one reaches the other.
fn changes_only_its_options(trial: &Trial, old: &ConstructorCall, new: &ConstructorCall) -> bool {
    let is_meant = |name: &str| trial.change().options.iter().any(|(option, _)| *option == name);
    let fields = new.options.fields().unwrap_or_default();
    fields.iter().all(|(name, value)| is_meant(name) || old.options.field(name) == value)
}

/// The first of a trial's findings that the plays lack.
fn mended_finding<'a>(trial: &'a Trial, reports: &[PlayReport]) -> Option<&'a Finding> {
    let mended = trial.attempts.iter().find(|it| reports[it.play].same_faults(&it.finding).next().is_none())?;
    Some(&mended.finding)
}

/// Whether an earlier play had a finding already, and for as long.
pub fn was_there(finding: &Finding, before: &PlayReport) -> bool {
    let slack = Time::from_seconds(SLACK);
    before.same_faults(finding).any(|old| old.from <= finding.from + slack && finding.to <= old.to + slack)
}

fn has_same_ending(now: &PlayReport, before: &PlayReport) -> bool {
    match (&now.ending, &before.ending) {
        (PlayEnding::Fails(new, _), PlayEnding::Fails(old, _)) => new.cause() == old.cause(),
        (new, old) => std::mem::discriminant(new) == std::mem::discriminant(old),
    }
}

/// The total length of the findings, each counted as at least a tick. Every round lowers it, so the mending ends.
fn faulty_time<'a>(reports: impl IntoIterator<Item = &'a PlayReport>) -> Time {
    let findings = reports.into_iter().flat_map(|report| &report.findings);
    findings.fold(Time::ZERO, |sum, finding| sum + (finding.to - finding.from).max(Time::TICK))
}
