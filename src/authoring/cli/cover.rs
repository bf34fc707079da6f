//! `shotcaller cover`.

use std::path::{Path, PathBuf};

use glam::UVec2;

use super::{Stop, say};
use crate::authoring::cover::{Brief, cover};
use crate::engine::error::Error;
use crate::engine::files::{Draft, FolderLock, folder_of, real_path, write_backup};
use crate::engine::playback::Playback;
use crate::engine::script::Launch;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  shotcaller cover main.lua -o cuts.lua
  shotcaller cover main.lua -o tall.lua --sequence gate --size 1080x1920 --pace 2.5 --seed 2")]
pub struct Cover {
    script: PathBuf,
    /// The Lua module to write, for the script to require at its end
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The sequence to cut [default: the one that plays at time 0]
    #[arg(long, value_name = "NAME")]
    sequence: Option<String>,
    /// The mean length of a shot to aim at
    #[arg(long, value_name = "SECONDS", default_value = "3.5", value_parser = pace)]
    pace: f64,
    /// Chooses among good edits
    #[arg(long, value_name = "N", default_value_t = 0, allow_negative_numbers = true)]
    seed: i64,
    /// The picture's size in pixels, whose shape the shots are framed for
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = super::options::size)]
    size: UVec2,
}

fn pace(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().ok().filter(|it| (1.0..=60.0).contains(it)).ok_or("expected seconds, from 1 to 60")
}

/// The name by which the script would require the output.
fn name_within(launch: &Launch, output: &Path) -> Result<String, Stop> {
    let absolute = std::path::absolute(output).map_err(|cause| Error::file(output.display(), cause))?;
    let path = real_path(absolute.parent().unwrap_or(&absolute)).join(absolute.file_name().unwrap_or_default());
    let folder = real_path(&launch.assets.files().resolve(""));
    // One that is written elsewhere is tried as if it lay beside the script.
    let within = path.strip_prefix(&folder).ok().or(path.file_name().map(Path::new)).unwrap_or(&path);
    let name = within.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
    match name.strip_suffix(".lua").filter(|stem| !stem.is_empty() && !stem.contains('.')) {
        _ if name == launch.main || real_path(output) == real_path(&folder.join(&launch.main)) => {
            Err(Stop::usage("the output has the script's own name; try -o cuts.lua"))
        }
        Some(_) => Ok(name),
        None => Err(Stop::usage("the output is a Lua module, whose name has one dot; try -o cuts.lua")),
    }
}

impl Cover {
    pub fn run(self) -> Result<(), Stop> {
        let launch = Launch { size: self.size, sequence: self.sequence, ..Launch::of(&self.script)? };
        let file = name_within(&launch, &self.output)?;
        let path = real_path(&self.output);
        let read = || path.exists().then(|| std::fs::read_to_string(&path)).transpose();
        let read = || read().map_err(|cause| Error::file(self.output.display(), cause));
        let old = read()?;
        let text = old.as_deref().unwrap_or_default().trim_start_matches('\u{feff}').to_owned();
        let brief = Brief { file, old: text, pace: self.pace, seed: self.seed as u64 };
        let covered = cover(&launch, &brief)?;

        let draft = Draft::holding(&path, covered.text.as_bytes())?;
        let lock = FolderLock::take(folder_of(&path))?;
        if read()? != old {
            return Err(
                Error::file(self.output.display(), "it has changed since it was read, and is left as it is").into()
            );
        }
        if let Some(old) = old.filter(|old| *old != covered.text) {
            let copy = write_backup(&self.output, old.as_bytes())?;
            say(format_args!("kept the old edit as {}", copy.display()));
        }
        draft.commit()?;
        drop(lock);
        covered.notes.iter().for_each(|note| say(format_args!("note: {note}")));
        say(format_args!(
            "{}: {} shots from {} set-ups, {:.1} s each; the speaker's face shows for {:.0}% of the speech",
            self.output.display(),
            covered.shots,
            covered.set_ups,
            covered.seconds / covered.shots as f64,
            100.0 * covered.faced,
        ));
        let plain = Playback::start(Launch { assets: launch.assets.refreshed(), ..launch.silent() }, Vec::new())?;
        if !plain.files().keys().any(|loaded| real_path(loaded) == path) {
            say(format_args!("to use it, end {} with: require({:?})", launch.main, brief.module()));
        }
        Ok(())
    }
}
