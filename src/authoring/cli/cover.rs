//! `shotcaller cover`, which works out an edit and writes it as a Lua module.

use std::path::{Path, PathBuf};

use glam::UVec2;

use super::console::{print_message, print_note};
use super::options::parse_size;
use super::stop::Stop;
use crate::authoring::cover::{CoverOptions, CoverResult, cover};
use crate::authoring::writeback::changed_since_read;
use crate::engine::assets::decode_utf8;
use crate::engine::error::Error;
use crate::engine::files::{Draft, FolderLock, folder_of, real_path, write_backup};
use crate::engine::playback::Playback;
use crate::engine::script::{Fault, Launch};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  shotcaller cover main.lua -o cuts.lua
  shotcaller cover main.lua -o tall.lua --sequence gate --size 1080x1920 --pace 2.5 --seed 2")]
pub struct CoverCommand {
    script: PathBuf,
    /// The Lua module to write, for the script to require at its end
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The sequence to cut [default: the one that plays at time 0]
    #[arg(long, value_name = "NAME")]
    sequence: Option<String>,
    /// The mean length of a shot to aim at
    #[arg(long, value_name = "SECONDS", default_value = "3.5", value_parser = parse_pace)]
    pace: f64,
    /// Chooses among good edits
    #[arg(long, value_name = "N", default_value_t = 0, allow_negative_numbers = true)]
    seed: i64,
    /// The picture's size in pixels, whose shape the shots are framed for
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = parse_size)]
    size: UVec2,
}

fn parse_pace(text: &str) -> Result<f64, &'static str> {
    match text.trim().parse() {
        Ok(seconds) if (1.0..=60.0).contains(&seconds) => Ok(seconds),
        _ => Err("expected seconds, from 1 to 60"),
    }
}

impl CoverCommand {
    pub fn run(self) -> Result<(), Stop> {
        let launch =
            Launch { size: self.size, sequence: self.sequence.clone(), ..Launch::of(&self.script)?.never_drawn() };
        let file = self.module_file(&launch)?;
        let path = real_path(&self.output);
        let old = self.read(&path)?;
        let old_text = decode_utf8(&self.output.to_string_lossy(), old.as_deref().unwrap_or_default())?.to_owned();
        let options = CoverOptions { file, old_text, pace: self.pace, seed: self.seed as u64 };
        let result = cover(&launch, &options)?;

        self.replace(&path, old.as_deref(), result.text.as_bytes())?;
        self.print_summary(&result);
        if !is_loaded(&launch, &path)? {
            print_message(format_args!("to use it, end {} with: require({:?})", launch.main, options.module_name()));
        }
        Ok(())
    }

    /// The output's name as the script would give it, such as `cuts/gate.lua`.
    fn module_file(&self, launch: &Launch) -> Result<String, Stop> {
        let absolute = std::path::absolute(&self.output).map_err(|cause| Error::file(self.output.display(), cause))?;
        // Links are followed in the folder, but the file keeps the name that it was given.
        let path = real_path(absolute.parent().unwrap_or(&absolute)).join(absolute.file_name().unwrap_or_default());
        let script_folder = real_path(&launch.assets.files().resolve(""));
        // A module that is written elsewhere is tried as if it lay beside the script.
        let relative = path.strip_prefix(&script_folder).ok().or(path.file_name().map(Path::new)).unwrap_or(&path);
        let name = relative.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");

        if name == launch.main || real_path(&self.output) == real_path(&script_folder.join(&launch.main)) {
            return Err(Stop::usage("the output has the script's own name; try -o cuts.lua"));
        }
        // `require` takes a dot for a folder's separator.
        let can_be_required = name.strip_suffix(".lua").is_some_and(|stem| !stem.is_empty() && !stem.contains('.'));
        if !can_be_required {
            return Err(Stop::usage("the output is a Lua module, whose name has one dot; try -o cuts.lua"));
        }
        Ok(name)
    }

    /// The output's bytes, if it exists. `path` is its real path.
    fn read(&self, path: &Path) -> Result<Option<Vec<u8>>, Error> {
        if !path.exists() {
            return Ok(None);
        }
        std::fs::read(path).map(Some).map_err(|cause| Error::file(self.output.display(), cause))
    }

    /// Writes the output if it still holds `old`, and keeps a numbered copy of that.
    fn replace(&self, path: &Path, old: Option<&[u8]>, new: &[u8]) -> Result<(), Error> {
        let draft = Draft::holding(path, new)?;
        let _lock = FolderLock::take(folder_of(path))?;
        if self.read(path)?.as_deref() != old {
            return Err(changed_since_read(self.output.display()));
        }
        if let Some(old) = old
            && old != new
        {
            let copy = write_backup(&self.output, old)?;
            print_message(format_args!("kept the old edit as {}", copy.display()));
        }
        draft.commit()
    }

    fn print_summary(&self, result: &CoverResult) {
        for note in &result.notes {
            print_note(note);
        }
        print_message(format_args!(
            "{}: {} shots from {} set-ups, {:.1} s each; the speaker's face shows for {:.0}% of the speech",
            self.output.display(),
            result.shots,
            result.set_ups,
            result.seconds / result.shots as f64,
            100.0 * result.face_share,
        ));
    }
}

/// Whether the script's top level, as it is on disk, loads the file with this real path.
fn is_loaded(launch: &Launch, path: &Path) -> Result<bool, Fault> {
    let playback = Playback::start(Launch { assets: launch.assets.refreshed(), ..launch.silent() }, Vec::new())?;
    Ok(playback.files().keys().any(|loaded| real_path(loaded) == path))
}
