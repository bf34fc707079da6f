//! `cover`: from a performance with no cameras, the Lua module of its edit.
//!
//! The performance is played once, and kept wherever its staging changes. Set-ups are proposed for each staging and
//! measured in all. The cheapest way through them is the edit, which a replay with `check` then has to confirm.

mod beats;
mod candidates;
mod lua;
mod performance;
mod planner;

use crate::authoring::check::{Checker, Finding};
use crate::authoring::writeback::KeptCode;
use crate::engine::error::{Error, invalid};
use crate::engine::math::Time;
use crate::engine::playback::Playback;
use crate::engine::script::{Fault, Launch};
use crate::engine::views::Rule;
use performance::Performance;
use planner::Search;

/// How often an edit is chosen again, without the shots that `check` has faulted.
const ROUNDS: usize = 6;

pub struct Brief {
    /// The module's file, as the script would name it.
    pub file: String,
    /// What it holds now.
    pub old: String,
    /// Seconds.
    pub pace: f64,
    pub seed: u64,
}

pub struct Covered {
    pub text: String,
    pub shots: usize,
    pub set_ups: usize,
    pub seconds: f64,
    /// The share of the speech for which the speaker's face is shown.
    pub faced: f64,
    pub notes: Vec<String>,
}

impl Brief {
    pub fn module(&self) -> String {
        self.file.trim_end_matches(".lua").replace('/', ".")
    }

    /// The script with this text for the module, whether or not it requires that yet.
    fn launch(&self, launch: &Launch, text: &str) -> Launch {
        Launch {
            assets: launch.assets.with_text(&self.file, text),
            last_module: Some(self.module()),
            ..launch.silent()
        }
    }
}

/// The sequence that is named, or that plays at time 0, or that is the only one.
fn sequence_of(launch: &Launch, brief: &Brief) -> Result<String, Fault> {
    let mut playback = Playback::start(brief.launch(launch, ""), Vec::new())?;
    playback.advance(0)?;
    let playing = playback.run().checkpoint().map(|it| it.sequence.clone());
    let all = playback.run().sequences();
    let name = playing.or(all.first().filter(|_| all.len() == 1).cloned()).ok_or_else(|| match all.len() {
        0 => Error::file(&launch.main, "it has no sequence to cover; put the scene in director.sequence"),
        _ => Error::file(&launch.main, format!("no sequence plays at time 0, so give --sequence with one of {all:?}")),
    });
    Ok(name?.to_string())
}

pub fn cover(launch: &Launch, brief: &Brief) -> Result<Covered, Fault> {
    let sequence = sequence_of(launch, brief)?;
    let launch = Launch { sequence: Some(sequence.clone()), ..launch.clone() };
    let kept = KeptCode::of(&brief.file, &brief.old, &sequence)?;
    let (performance, stagings) =
        Performance::of(brief.launch(&launch, &lua::locked_only(&sequence, &kept)), &brief.file)?;
    let shoot = candidates::Shoot::of(&performance, stagings);
    let mut search = Search::new(&performance, &shoot, brief);
    let mut round = 0;
    loop {
        let cut = search.best();
        let faced = search.faced(&cut);
        if faced == 0.0 {
            let (who, source) = performance.speaker_at(Time::ZERO);
            let advice = "is it hidden, inside something solid, or facing a wall?";
            return Err(invalid!("{source}: no camera has a clear view of '{who}'; {advice}").into());
        }
        let written = lua::write(&sequence, &performance, &shoot, &search.beats, &cut, &kept)?;
        let findings = review(&brief.launch(&launch, &written), &brief.file, performance.end)?;
        round += 1;
        let is_own = |it: &&Finding| !matches!(it.rule, Rule::SubtitleTooFast | Rule::MissingCue);
        let faulted = findings.iter().filter(is_own).filter(|it| round < ROUNDS && search.rule_out(&cut, it)).count();
        if faulted > 0 {
            continue;
        }
        let mut notes = performance.notes.clone();
        let told =
            |it: &Finding| format!("{}: {} at {:.2} s: {}", it.source, it.rule.name(), it.from.seconds(), it.message);
        notes.extend(findings.iter().map(told));
        notes.extend((faced < 0.7).then(|| "the speakers' faces could not be shown for 70% of their speech".into()));
        let set_ups = std::collections::BTreeSet::from_iter(cut.iter().map(|shot| shot.set_up)).len();
        return Ok(Covered {
            text: written,
            shots: cut.len(),
            set_ups,
            seconds: performance.end.seconds(),
            faced,
            notes,
        });
    }
}

/// What `check` would find.
fn review(launch: &Launch, file: &str, end: Time) -> Result<Vec<Finding>, Fault> {
    let mut playback = Playback::start(launch.clone(), Vec::new())?;
    let mut checker = Checker::default();
    for step in 0..playback.run().step_at(end) {
        playback.advance(step)?;
        checker.observe(playback.run());
    }
    let other = checker.timeline.shots.iter().flat_map(|it| &it.entry).find(|it| *it.source.file != *file);
    match other {
        Some(entry) => {
            Err(invalid!("{}: this edit takes the place of the one in {file}; take it out", entry.source).into())
        }
        None => Ok(checker.findings(true)),
    }
}
