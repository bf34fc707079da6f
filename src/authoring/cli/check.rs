//! `shotcaller check`, which reports the shots that break a rule.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;

use serde_json::json;

use super::console::{print_message, print_note};
use super::options::PlayOptions;
use super::playing::check_not_stuck;
use super::stop::Stop;
use crate::authoring::check::{CheckedPlay, Extent, Finding, Mender, PlayPlan, ScriptReview};
use crate::engine::math::Time;
use crate::engine::playback::Playback;
use crate::engine::script::Launch;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  shotcaller check main.lua
  shotcaller check main.lua --fix
  shotcaller check main.lua --sequence arrival --size 1080x1920 --format json")]
pub struct CheckCommand {
    script: PathBuf,
    #[arg(long, default_value = "text")]
    format: ReportFormat,
    /// End with status 3 for notes too, such as a missing texture
    #[arg(long)]
    strict: bool,
    /// First mend what can be, by changing cameras' options in the source
    #[arg(long)]
    fix: bool,
    #[command(flatten)]
    options: PlayOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ReportFormat {
    Text,
    Json,
}

impl CheckCommand {
    pub fn run(self) -> Result<(), Stop> {
        let launch = self.launch()?;
        // The first playback lives to the end, so that no model is read twice.
        let (mut review, _first_playback) = self.review(Launch { keeps_source_map: self.fix, ..launch.clone() })?;
        if self.fix && review.faults.is_empty() {
            Mender::of(review)?.mend(print_message)?;
            (review, _) = self.review(Launch { assets: launch.assets.refreshed(), ..self.launch()? })?;
        }
        let has_script_notes = print_notes_once(&review);
        for gap in &review.gaps {
            print_message(gap);
        }
        Stop::if_any(review.faults.clone())?;

        let findings = findings_to_report(&review);
        let report = match self.format {
            ReportFormat::Json => json!({ "findings": findings.iter().map(as_json).collect::<Vec<_>>() }).to_string(),
            ReportFormat::Text => findings.iter().map(as_text).collect::<String>() + &summary(&review, findings.len()),
        };
        // The status for findings holds even if the report cannot be written.
        let written = writeln!(std::io::stdout(), "{report}");
        let has_notes = has_script_notes || self.options.input()?.cut_line().is_some();
        if !findings.is_empty() || (self.strict && has_notes) {
            return Err(Stop::Findings);
        }
        Ok(written?)
    }

    fn launch(&self) -> Result<Launch, Stop> {
        Ok(self.options.apply(Launch::of(&self.script)?.never_drawn())?)
    }

    /// Checks the script. Also returns the playback of its first play.
    fn review(&self, launch: Launch) -> Result<(ScriptReview, Playback), Stop> {
        let input = self.options.input()?;
        let mut playback = Playback::start(launch.clone(), input.clone())?;
        check_not_stuck(&playback)?;
        let first = PlayPlan { launch, input, from: self.options.start_time(), extent: self.extent(&playback)? };
        Ok((ScriptReview::of(first, &mut playback, !self.is_one_sequence())?, playback))
    }

    /// Whether `--sequence` was given. A recording that names its sequence does not count.
    fn is_one_sequence(&self) -> bool {
        self.options.launch.sequence.is_some()
    }

    fn extent(&self, playback: &Playback) -> Result<Extent, Stop> {
        let has_range = self.options.end_time().is_some();
        Ok(match playback.run().playtest_end() {
            Some(end) if !has_range => Extent::Playtest(end),
            // If there is neither a range nor a sequence, `frames` asks the user for one.
            _ if has_range || playback.run().sequences().is_empty() => {
                Extent::Until(self.options.frames(playback)?.end)
            }
            _ if self.is_one_sequence() => Extent::Sequence,
            _ => Extent::Chain,
        })
    }
}

/// Prints each distinct note. Returns whether there were any.
fn print_notes_once(review: &ScriptReview) -> bool {
    let mut printed = BTreeSet::new();
    for note in review.checked.iter().flat_map(|play| &play.report.notes) {
        if printed.insert(note) {
            print_note(note);
        }
    }
    !printed.is_empty()
}

/// The findings of all the plays. Unless a play is of a range, their times count from their sequence's start.
fn findings_to_report(review: &ScriptReview) -> Vec<Finding> {
    let mut findings = Vec::<Finding>::new();
    for CheckedPlay { plan, report } in &review.checked {
        let is_range = matches!(plan.extent, Extent::Until(_) | Extent::Playtest(_));
        let earlier_count = findings.len();
        for finding in &report.findings {
            // A sequence that two others lead to is in two plays, and is reported once.
            if findings[..earlier_count].iter().any(|earlier| is_same_rule_in_same_shot(earlier, finding)) {
                continue;
            }
            let start = if is_range { Time::ZERO } else { report.sequence_start(finding.from) };
            findings.push(Finding { from: finding.from - start, to: finding.to - start, ..finding.clone() });
        }
    }
    findings
}

fn is_same_rule_in_same_shot(a: &Finding, b: &Finding) -> bool {
    a.rule == b.rule && a.sequence == b.sequence && a.shot == b.shot && a.source == b.source
}

/// Such as `1 finding in 12 shots of 2 sequences`.
fn summary(review: &ScriptReview, finding_count: usize) -> String {
    let mut shot_count = 0;
    let mut sequences = BTreeSet::new();
    for CheckedPlay { plan, report } in &review.checked {
        shot_count += report.shots.iter().filter(|shot| shot.to > plan.from).count();
        sequences.extend(report.begun.iter().map(|start| &start.name));
    }
    let mut summary = format!("{} in {}", counted(finding_count, "finding"), counted(shot_count, "shot"));
    if sequences.len() > 1 {
        summary += &format!(" of {} sequences", sequences.len());
    }
    summary
}

fn counted(count: usize, noun: &str) -> String {
    if count == 1 { format!("1 {noun}") } else { format!("{count} {noun}s") }
}

fn as_json(finding: &Finding) -> serde_json::Value {
    let Finding { rule, from, to, camera, sequence, shot, source, message } = finding;
    json!({
        "rule": rule.name(),
        "from": from.seconds(),
        "to": to.seconds(),
        "camera": camera.as_deref(),
        "sequence": sequence.as_deref(),
        "shot": shot.as_deref(),
        "source": source.to_string(),
        "message": message,
    })
}

fn as_text(finding: &Finding) -> String {
    let Finding { rule, from, to, camera, sequence, shot, source, message } = finding;
    let when = if *to - *from <= Time::TICK {
        format!("at {:.2} s", from.seconds())
    } else {
        format!("from {:.2} to {:.2} s", from.seconds(), to.seconds())
    };
    let place = match (shot, sequence) {
        (Some(shot), Some(sequence)) => format!(" in shot {shot} of '{sequence}'"),
        (None, Some(sequence)) => format!(" in '{sequence}'"),
        (Some(shot), None) => format!(" in shot {shot}"),
        (None, None) => String::new(),
    };
    let camera = camera.as_deref().unwrap_or_default();
    format!("{source}: {} {when}, on camera '{camera}'{place}\n    {message}\n", rule.name())
}
