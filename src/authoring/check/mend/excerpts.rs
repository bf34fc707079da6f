//! Plays only the shots that changes are meant to mend. That refuses most bad changes far sooner than a whole replay.

use std::collections::{BTreeMap, BTreeSet};

use super::replay::{patched_assets, was_there};
use super::trials::Trial;
use crate::authoring::check::{CheckedPlay, Checker, Finding, PlayPlan, PlayReport};
use crate::authoring::writeback::Writer;
use crate::engine::assets::Assets;
use crate::engine::playback::{Playback, RunAhead};
use crate::engine::script::Fault;

/// The last playback of each play. The next one skips the spans which that has played, and which no change affects.
#[derive(Default)]
pub struct Playbacks {
    by_play: BTreeMap<usize, Playback>,
}

impl Playbacks {
    /// A playback from time 0 of the play with an index and a plan, with these files.
    pub fn restart(&mut self, play: usize, plan: &PlayPlan, assets: &Assets) -> Result<&mut Playback, Fault> {
        let mut playback = match self.by_play.get(&play) {
            Some(last) => last.restarted(assets.clone(), plan.input.clone())?,
            None => plan.with_assets(assets).start()?,
        };
        playback.expect_replays();
        Ok(self.by_play.entry(play).insert_entry(playback).into_mut())
    }
}

/// Of the trials whose indices are `chosen`, those whose change mends none of its shots, or makes one of them worse.
///
/// None if the script cannot be patched, or fails. A whole replay must then tell why.
pub fn refused_by_excerpts(
    plays: &[CheckedPlay],
    trials: &[Trial],
    chosen: &BTreeSet<usize>,
    playbacks: &mut Playbacks,
    writer: &mut Writer,
) -> Option<BTreeSet<usize>> {
    let (_, assets) = patched_assets(plays, chosen.iter().map(|index| &trials[*index]), writer)?;
    // By play and shot, the trial that is for that shot.
    let mut shots = BTreeMap::<usize, BTreeMap<usize, usize>>::new();
    for &index in chosen {
        for attempt in &trials[index].attempts {
            shots.entry(attempt.play).or_default().insert(attempt.shot, index);
        }
    }

    let mut helpful = BTreeSet::new();
    let mut harmful = BTreeSet::new();
    for (play, trial_of_shot) in shots {
        let CheckedPlay { plan, report } = &plays[play];
        let playback = playbacks.restart(play, plan, &assets).ok()?;
        for (shot, index) in trial_of_shot {
            let findings = findings_in_shot(playback, report, shot).ok()?;
            let mut attempts = trials[index].attempts.iter().filter(|it| it.play == play && it.shot == shot);
            if attempts.any(|attempt| !findings.iter().any(|finding| finding.is_same_fault(&attempt.finding))) {
                helpful.insert(index);
            }
            if !findings.iter().all(|finding| was_there(finding, report)) {
                harmful.insert(index);
            }
        }
    }
    Some(chosen.iter().copied().filter(|index| harmful.contains(index) || !helpful.contains(index)).collect())
}

/// The findings that a camera could cause in the shot at `index` of an earlier report, and in the cuts at its two ends.
fn findings_in_shot(playback: &mut Playback, report: &PlayReport, index: usize) -> Result<Vec<Finding>, Fault> {
    let shot = &report.shots[index];
    let first_step = playback.run().step_at(shot.from) - u64::from(report.is_cut_to(index));
    let end_step = playback.run().step_at(shot.to) + u64::from(report.is_cut_to(index + 1));
    let mut checker = Checker::default();
    playback.advance(first_step)?;
    checker.observe(playback.run());
    playback.observe_before(end_step, |playback| checker.observe(playback.run()))?;

    let mut findings = checker.findings(false);
    findings.retain(|finding| {
        let is_in_shot =
            (shot.from..shot.to).contains(&finding.from) || (finding.from, finding.to) == (shot.to, shot.to);
        // The next shot may allow a rule only after its first step.
        let is_allowed = report.shots[report.shot_at(finding.from)].entrance.allowed.contains(&finding.rule);
        is_in_shot && !is_allowed && finding.is_about_picture()
    });
    Ok(findings)
}
