//! `shotcaller check`.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;

use serde_json::json;

use super::options::Shared;
use super::{Stop, complain, say};
use crate::authoring::check::Mender;
use crate::authoring::check::{Extent, Finding, Play, Review};
use crate::engine::math::Time;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  shotcaller check main.lua
  shotcaller check main.lua --fix
  shotcaller check main.lua --sequence arrival --size 1080x1920 --format json")]
pub struct Check {
    script: PathBuf,
    #[arg(long, default_value = "text")]
    format: Format,
    /// End with status 3 for notes too, such as a missing texture
    #[arg(long)]
    strict: bool,
    /// First mend what can be, by changing cameras' options in the source
    #[arg(long)]
    fix: bool,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Check {
    pub fn run(self) -> Result<(), Stop> {
        let mut review = self.review()?;
        if self.fix && review.faults.is_empty() {
            Mender::of(review)?.mend(say)?;
            review = self.review()?;
        }
        let mut notes = BTreeSet::new();
        for note in review.checked.iter().flat_map(|(_, watched)| &watched.notes) {
            if notes.insert(note) {
                say(format_args!("note: {note}"));
            }
        }
        review.gaps.iter().for_each(say);
        if let Some((last, earlier)) = review.faults.split_last() {
            earlier.iter().for_each(complain);
            return Err(last.clone().into());
        }

        let findings = findings(&review);
        let report = match self.format {
            Format::Json => json!({ "findings": findings.iter().map(as_json).collect::<Vec<_>>() }).to_string(),
            Format::Text => {
                let lines: Vec<String> = findings.iter().map(as_text).collect();
                lines.concat() + &summary(&review, findings.len())
            }
        };
        let written = writeln!(std::io::stdout(), "{report}");
        let has_notes = !notes.is_empty() || self.shared.input()?.cut_line().is_some();
        let has_passed = findings.is_empty() && !(self.strict && has_notes);
        if has_passed { Ok(written?) } else { Err(Stop::Findings) }
    }

    fn review(&self) -> Result<Review, Stop> {
        let shared = &self.shared;
        let is_one_sequence = shared.start.launch(Some(&self.script), false)?.sequence.is_some();
        let mut first = Play {
            launch: shared.launch(&self.script, false)?,
            input: shared.input()?,
            from: shared.at.or(shared.from).unwrap_or_default(),
            extent: if is_one_sequence { Extent::Sequence } else { Extent::Chain },
        };
        let playback = first.start()?;
        playback.stuck().cloned().map_or(Ok(()), Err)?;
        if let Some(end) = playback.run().playtest_end().filter(|_| shared.at.or(shared.to).is_none()) {
            first.extent = Extent::Playtest(end);
        } else if shared.at.or(shared.to).is_some() || playback.run().sequences().is_empty() {
            // With neither a range nor a sequence, this asks for one.
            first.extent = Extent::Until(shared.frames(&playback)?.end);
        }
        Ok(Review::of(first, playback, !is_one_sequence)?)
    }
}

/// Those of a whole sequence count their times from its start. A sequence that two others lead to has its own once.
fn findings(review: &Review) -> Vec<Finding> {
    let mut all = Vec::new();
    let mut reported = BTreeSet::new();
    for (play, watched) in &review.checked {
        let is_range = matches!(play.extent, Extent::Until(_) | Extent::Playtest(_));
        let earlier = reported.clone();
        for finding in &watched.findings {
            let start = if is_range { Time::ZERO } else { watched.sequence_start(finding.from) };
            let key = (finding.sequence.clone(), finding.shot.clone(), finding.rule, finding.source.clone());
            if !earlier.contains(&key) {
                reported.insert(key);
                all.push(Finding { from: finding.from - start, to: finding.to - start, ..finding.clone() });
            }
        }
    }
    all
}

fn summary(review: &Review, findings: usize) -> String {
    let counted = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let mut shots = 0;
    let mut sequences = BTreeSet::new();
    for (play, watched) in &review.checked {
        shots += watched.shots.iter().filter(|shot| shot.to > play.from).count();
        sequences.extend(watched.begun.iter().map(|(name, _)| name));
    }
    let several = if sequences.len() > 1 { format!(" of {} sequences", sequences.len()) } else { String::new() };
    format!("{} in {}{several}", counted(findings, "finding"), counted(shots, "shot"))
}

fn as_json(Finding { rule, from, to, camera, sequence, shot, source, message }: &Finding) -> serde_json::Value {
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

fn as_text(Finding { rule, from, to, camera, sequence, shot, source, message }: &Finding) -> String {
    let when = if (*to - *from) <= Time::TICK {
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
