//! `shotcaller voices`, which gives each line that has no recording a scratch voice: a stand-in that espeak-ng speaks.

mod script_lines;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::PathBuf;

use super::console::print_message;
use super::options::LaunchOptions;
use super::stop::Stop;
use crate::authoring::sound::voice::Speech;
use crate::engine::assets::{Assets, EarlierId, orphaned_voice_error};
use crate::engine::error::Error;
use crate::engine::script::Launch;
use crate::engine::value::Text;
use script_lines::{ScriptLine, ScriptLines};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  shotcaller voices main.lua
  shotcaller voices main.lua --voice keeper=en-gb-scotland+m3 --voice fr")]
pub struct VoicesCommand {
    script: PathBuf,
    /// One of espeak-ng's voices, for one actor or for all; may be repeated
    #[arg(long = "voice", value_name = "[ACTOR=]VOICE")]
    voices: Vec<String>,
    #[command(flatten)]
    options: LaunchOptions,
}

impl VoicesCommand {
    pub fn run(self) -> Result<(), Stop> {
        let launch = self.options.apply(Launch::of(&self.script)?.never_drawn());
        let script = ScriptLines::of(&launch)?;
        let choices = VoiceChoices::parse(&self.voices, &script.actors)?;
        let mut has_spoken = false;
        let mut faults = Vec::new();
        for (id, line) in &script.by_id {
            // A scratch voice under the line's new id would hide its recording for good.
            if let Some(error) = stranded_recording(id, line, &launch.assets)? {
                faults.push(error.into());
            } else if let Some(path) = speak_if_needed(id, line, choices.for_actor(&line.actor), &launch.assets)? {
                writeln!(std::io::stdout(), "{}", path.display())?;
                has_spoken = true;
            }
        }
        Stop::if_any(faults)?;
        if !has_spoken {
            print_message("no line needs a voice");
        }
        Ok(())
    }
}

/// The `--voice` options.
#[derive(Default)]
struct VoiceChoices<'a> {
    by_actor: BTreeMap<&'a str, &'a str>,
    for_others: Option<&'a str>,
}

impl<'a> VoiceChoices<'a> {
    /// Refuses an actor who is not among the `speakers`.
    fn parse(options: &'a [String], speakers: &BTreeSet<Text>) -> Result<VoiceChoices<'a>, Stop> {
        let mut choices = VoiceChoices::default();
        for option in options {
            match option.rsplit_once('=') {
                Some((actor, voice)) => {
                    choices.by_actor.insert(actor, voice);
                }
                None => choices.for_others = Some(option),
            }
        }
        if let Some(unknown) = choices.by_actor.keys().find(|actor| !speakers.contains(**actor)) {
            return Err(Stop::usage(Error::unknown("speaker", unknown, speakers).within("--voice")));
        }
        Ok(choices)
    }

    fn for_actor(&self, actor: &str) -> Option<&'a str> {
        self.by_actor.get(actor).copied().or(self.for_others)
    }
}

/// If a line has no voice, but a recording may have been made for an earlier wording of it: the error that says so.
fn stranded_recording(id: &str, line: &ScriptLine, assets: &Assets) -> Result<Option<Error>, Error> {
    let EarlierId::Uncertain(earlier_ids) = &line.earlier_id else { return Ok(None) };
    if line.voice_file.is_some() {
        return Ok(None);
    }
    for earlier_id in earlier_ids {
        if let Some(voice) = assets.voice_file(earlier_id)?
            && assets.scratch_voice(&voice.file).is_none()
        {
            return Ok(Some(orphaned_voice_error(id, &line.texts[0], earlier_id, &voice.file)));
        }
    }
    Ok(None)
}

/// Speaks a line if it has no voice, or has a scratch voice with other words. Returns the file that it has written.
fn speak_if_needed(
    id: &str,
    line: &ScriptLine,
    voice: Option<&str>,
    assets: &Assets,
) -> Result<Option<PathBuf>, Error> {
    let file = scratch_file(id);
    let mut speech = Speech { file: &file, actor: &line.actor, text: &line.texts[0], voice };
    let playing = line.voice_file.as_deref();
    // The file from before a typo was mended, which the new one takes the place of.
    let outdated = playing.filter(|playing| *playing != file && is_from_before_typo(line, playing));
    if let Some(playing) = playing {
        let is_own_file = playing == file;
        // Any other file is one that the line's `voice` option names.
        if !is_own_file && outdated.is_none() {
            return Ok(None);
        }
        let Some(scratch) = assets.scratch_voice(playing) else {
            // It is a recording, or else a scratch voice from before those were listed.
            if is_own_file {
                speech.list_if_scratch(assets)?;
            }
            return Ok(None);
        };
        if is_own_file && line.texts.iter().any(|text| scratch.text == **text) {
            return Ok(None);
        }
        if voice.is_none() && scratch.actor == *line.actor {
            speech.voice = scratch.voice.as_deref();
        }
    }
    // A line such as "..." is a pause, and keeps its time for reading.
    if !speech.text.chars().any(char::is_alphanumeric) {
        remove_if_scratch(assets, playing)?;
        return Ok(None);
    }
    if !speech.write(assets)? {
        return Ok(None);
    }
    remove_if_scratch(assets, outdated)?;
    Ok(Some(assets.files().resolve(&file)))
}

fn scratch_file(id: &str) -> String {
    format!("voices/{id}.wav")
}

fn is_from_before_typo(line: &ScriptLine, file: &str) -> bool {
    matches!(&line.earlier_id, EarlierId::Mended { id, .. } if scratch_file(id) == file)
}

fn remove_if_scratch(assets: &Assets, file: Option<&str>) -> Result<(), Error> {
    if let Some(file) = file
        && assets.scratch_voice(file).is_some()
    {
        std::fs::remove_file(assets.files().resolve(file)).map_err(|cause| Error::file(file, cause))?;
    }
    Ok(())
}
