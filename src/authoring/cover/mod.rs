//! `cover`: works out an edit for a scene of dialogue that has no cameras, and writes it as a Lua module.
//!
//! 1. `recorder.rs` plays the scene once. It keeps the world wherever the *staging*, which is where everyone and
//!    everything stands, has changed.
//! 2. `candidates.rs` proposes camera *set-ups* for each staging, and measures each of them in the stagings that it may serve.
//! 3. `beats.rs` divides the scene into *beats*: the spans between the moments at which a cut may come.
//! 4. `planner.rs` gives each camera a cost in each beat, and `solver/` finds the cheapest edit.
//! 5. `lua.rs` writes the module. It is replayed under `check`, and any shot that fails is ruled out for another round.

mod beats;
mod candidates;
mod cast;
mod cut_points;
mod lua;
mod performance;
mod planner;
mod recorder;
mod solver;

use std::collections::BTreeSet;

use crate::authoring::check::{Checker, Finding};
use crate::authoring::writeback::KeptCode;
use crate::engine::error::{Error, invalid};
use crate::engine::math::Time;
use crate::engine::playback::{Playback, RunAhead};
use crate::engine::script::{Fault, Launch};
use crate::engine::views::Rule;
use candidates::Candidates;
use lua::ModuleWriter;
use performance::Performance;
use planner::Planner;

/// The most times that an edit is chosen.
const MAX_ROUNDS: usize = 6;
/// An edit gets a note if it shows the speaker's face for less than this share of the speech.
const MIN_FACE_SHARE: f64 = 0.7;

pub struct CoverOptions {
    /// The module's file, as the script would name it.
    pub file: String,
    /// What that file holds now. It is empty if there is no such file.
    pub old_text: String,
    /// The mean length of a shot to aim at, in seconds.
    pub pace: f64,
    pub seed: u64,
}

/// The new module, and a summary of its edit.
pub struct CoverResult {
    pub text: String,
    pub shots: usize,
    pub set_ups: usize,
    pub seconds: f64,
    /// The share of the speech for which the speaker's face is shown.
    pub face_share: f64,
    pub notes: Vec<String>,
}

impl CoverOptions {
    /// The name by which the script requires the module.
    pub fn module_name(&self) -> String {
        self.file.trim_end_matches(".lua").replace('/', ".")
    }

    /// The script with this text for the module, whether or not the script requires that yet.
    fn launch_with(&self, launch: &Launch, module_text: &str) -> Launch {
        Launch {
            assets: launch.assets.with_text(&self.file, module_text),
            last_module: Some(self.module_name()),
            ..launch.silent()
        }
    }
}

pub fn cover(launch: &Launch, options: &CoverOptions) -> Result<CoverResult, Fault> {
    // This lives to the end, so that the other runs share its models.
    let mut first_run = Playback::start(options.launch_with(launch, ""), Vec::new())?;
    let sequence = choose_sequence(&mut first_run)?;
    let launch =
        Launch { sequence: Some(sequence.clone()), assets: first_run.launch().assets.clone(), ..launch.clone() };
    let kept = KeptCode::of(&options.file, &options.old_text, &sequence)?;
    let locked_only = options.launch_with(&launch, &lua::locked_only(&sequence, &kept));
    let recording = recorder::record(locked_only, &options.file)?;
    let performance = Performance::of(&recording, &launch.main)?;
    let candidates = Candidates::of(&performance, recording.stagings);
    let mut planner = Planner::new(&performance, &candidates, options.pace, options.seed);
    let writer = ModuleWriter { sequence: &sequence, performance: &performance, candidates: &candidates, kept: &kept };

    let mut round = 1;
    loop {
        let shots = planner.best_edit();
        let face_share = planner.face_share(&shots);
        if face_share == 0.0 {
            return Err(no_clear_view(&performance).into());
        }
        let text = writer.write(&planner.beats, &shots)?;
        let findings = check_module(options.launch_with(&launch, &text), &options.file, performance.end)?;
        let mut has_ruled_out = false;
        if round < MAX_ROUNDS {
            for finding in findings.iter().filter(|finding| depends_on_cameras(finding.rule)) {
                has_ruled_out |= planner.rule_out(&shots, finding);
            }
        }
        if !has_ruled_out {
            return Ok(CoverResult {
                text,
                shots: shots.len(),
                set_ups: shots.iter().map(|shot| shot.camera).collect::<BTreeSet<_>>().len(),
                seconds: performance.end.seconds(),
                face_share,
                notes: notes(&performance, &findings, face_share),
            });
        }
        round += 1;
    }
}

/// The sequence that the launch names, or the one that plays at time 0, or the only one.
fn choose_sequence(playback: &mut Playback) -> Result<String, Fault> {
    playback.step_once()?;
    if let Some(checkpoint) = playback.run().checkpoint() {
        return Ok(checkpoint.sequence.to_string());
    }
    let cause = match &playback.run().sequences()[..] {
        [only] => return Ok(only.to_string()),
        [] => "it has no sequence to cover; put the scene in director.sequence".into(),
        all => format!("no sequence plays at time 0, so give --sequence with one of {all:?}"),
    };
    Err(Error::file(&playback.launch().main, cause).into())
}

fn no_clear_view(performance: &Performance) -> Error {
    let line = &performance.lines[performance.line_at(Time::ZERO)];
    invalid!(
        "{}: no camera has a clear view of '{}'; is it hidden, inside something solid, or facing a wall?",
        performance.source_of(line),
        performance.name_of(line.actor)
    )
}

/// Plays the script with the new module up to `end`, and returns what `check` finds.
fn check_module(launch: Launch, file: &str, end: Time) -> Result<Vec<Finding>, Fault> {
    let mut playback = Playback::start(launch, Vec::new())?;
    let mut checker = Checker::default();
    playback.observe_before(playback.run().step_at(end), |playback| checker.observe(playback.run()))?;
    let mut entries = checker.timeline.shots.iter().filter_map(|shot| shot.entry.as_ref());
    if let Some(other) = entries.find(|entry| *entry.source.file != *file) {
        return Err(invalid!("{}: this edit takes the place of the one in {file}; take it out", other.source).into());
    }
    Ok(checker.findings(true))
}

/// Whether another choice of shots could keep a rule.
fn depends_on_cameras(rule: Rule) -> bool {
    !matches!(rule, Rule::SubtitleTooFast | Rule::MissingCue)
}

fn notes(performance: &Performance, findings: &[Finding], face_share: f64) -> Vec<String> {
    let mut notes = performance.notes.clone();
    for Finding { source, rule, from, message, .. } in findings {
        notes.push(format!("{source}: {} at {:.2} s: {message}", rule.name(), from.seconds()));
    }
    if face_share < MIN_FACE_SHARE {
        notes.push("the speakers' faces could not be shown for 70% of their speech".into());
    }
    notes
}
