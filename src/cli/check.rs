//! `shotcaller check`.

use std::io::Write;
use std::path::PathBuf;

use serde_json::json;

use super::Stop;
use super::options::{Shared, reach};
use crate::check::{Checker, Finding};
use crate::math::Time;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  shotcaller check main.lua
  shotcaller check main.lua --sequence arrival --size 1080x1920 --format json")]
pub struct Check {
    script: PathBuf,
    #[arg(long, default_value = "text")]
    format: Format,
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
        let mut playback = self.shared.start(&self.script, false)?;
        let (frames, mut checker) = (self.shared.frames(&playback)?, Checker::default());
        // It watches from time 0 even for a later range, since a cut is judged by the shot before it.
        for time in (0..frames.end.tick()).map(Time::of_tick) {
            reach(&mut playback, time)?;
            checker.observe(&playback.world(), time);
        }
        let from = self.shared.at.or(self.shared.from).unwrap_or_default();
        let mut findings = checker.findings(self.shared.at.or(self.shared.to).is_none());
        findings.retain(|finding| finding.to > from || finding.from >= from);

        let report = match self.format {
            Format::Json => json!({ "findings": findings.iter().map(as_json).collect::<Vec<_>>() }).to_string(),
            Format::Text => {
                let count = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
                let shots = checker.timeline.shots.iter().filter(|shot| shot.to > from).count();
                let summary = format!("{} in {}", count(findings.len(), "finding"), count(shots, "shot"));
                findings.iter().map(as_text).chain([summary]).collect::<Vec<_>>().join("\n")
            }
        };
        let written = writeln!(std::io::stdout(), "{report}");
        if findings.is_empty() { Ok(written?) } else { Err(Stop::Findings) }
    }
}

fn as_json(Finding { rule, from, to, camera, source, message }: &Finding) -> serde_json::Value {
    json!({ "rule": rule.name(), "from": from.seconds(), "to": to.seconds(), "camera": camera.as_deref(), "source": &**source, "message": message })
}

fn as_text(Finding { rule, from, to, camera, source, message }: &Finding) -> String {
    let when = if (*to - *from) <= Time::TICK {
        format!("at {:.2} s", from.seconds())
    } else {
        format!("from {:.2} to {:.2} s", from.seconds(), to.seconds())
    };
    format!("{source}: {} {when}, on camera '{}'\n    {message}", rule.name(), camera.as_deref().unwrap_or_default())
}
