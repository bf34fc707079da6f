//! `shotcaller voices`.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::PathBuf;

use super::options::Start;
use super::{Stop, complain, say};
use crate::authoring::sound::voice::Speech;
use crate::engine::assets::{Assets, EarlierId, default_id, stranded_voice};
use crate::engine::error::Error;
use crate::engine::limits;
use crate::engine::mail::{Message, Sent};
use crate::engine::math::Time;
use crate::engine::playback::Playback;
use crate::engine::script::{Fault, Launch};
use crate::engine::value::Text;
use crate::engine::world::World;

/// Seconds for which a script is played, for the lines that its tasks say outside any sequence.
const LISTENING: f64 = 120.0;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  shotcaller voices main.lua
  shotcaller voices main.lua --voice keeper=en-gb-scotland+m3 --voice fr")]
pub struct Voices {
    script: PathBuf,
    /// One of espeak-ng's voices, for one actor or for all; may be repeated
    #[arg(long = "voice", value_name = "[ACTOR=]VOICE")]
    voices: Vec<String>,
    #[command(flatten)]
    start: Start,
}

/// What has come up in playing a script.
#[derive(Default)]
struct Heard {
    /// By id.
    lines: BTreeMap<Text, Line>,
    actors: BTreeSet<Text>,
    sequences: BTreeSet<Text>,
}

struct Line {
    actor: Text,
    /// More than one if several lines have its id.
    texts: Vec<Text>,
    /// The file that it plays.
    voice: Option<Text>,
    /// If it has a default id and no file under that, the id that it may have had.
    earlier: EarlierId,
}

impl Voices {
    pub fn run(self) -> Result<(), Stop> {
        let launch = self.start.launch(Some(&self.script), false)?;
        let mut heard = Heard::default();
        let all = listen(launch.clone(), &mut heard)?;
        for name in all.into_iter().filter(|_| launch.sequence.is_none()) {
            let alone = Launch { sequence: Some(name.to_string()), shields_sequence: true, ..launch.clone() };
            // One that needs arguments may not play by itself.
            if !heard.sequences.contains(&name)
                && let Err(fault) = listen(alone, &mut heard)
            {
                say(format_args!("note: sequence '{name}' was heard only up to this: {fault}"));
            }
        }

        let Heard { lines, actors, .. } = heard;
        let chosen: BTreeMap<Option<&str>, &str> = self
            .voices
            .iter()
            .map(|given| given.rsplit_once('=').map_or((None, &**given), |(actor, it)| (Some(actor), it)))
            .collect();
        if let Some(stranger) = chosen.keys().flatten().find(|actor| !actors.contains(**actor)) {
            return Err(Stop::usage(Error::unknown("speaker", stranger, &actors).within("--voice")));
        }
        let mut spoken = 0;
        let mut stranded = Vec::new();
        for (id, line) in &lines {
            let assets = &launch.assets;
            let voice = chosen.get(&Some(&*line.actor)).or(chosen.get(&None)).copied();
            // A scratch voice would hide the recording for good.
            if let Some(error) = line.stranded_recording(id, assets)? {
                stranded.push(error);
            } else if let Some(path) = line.speak_if_needed(id, voice, assets)? {
                writeln!(std::io::stdout(), "{}", path.display())?;
                spoken += 1;
            }
        }
        if let Some(last) = stranded.pop() {
            stranded.into_iter().for_each(|error| complain(&error.into()));
            return Err(last.into());
        }
        if spoken == 0 {
            say("no line needs a voice");
        }
        Ok(())
    }
}

impl Line {
    /// The error for a recording that may have been made for an earlier wording of it.
    fn stranded_recording(&self, id: &str, assets: &Assets) -> Result<Option<Error>, Error> {
        let (EarlierId::Uncertain(earlier_ids), None) = (&self.earlier, &self.voice) else { return Ok(None) };
        for earlier_id in earlier_ids {
            if let Some((file, _)) = assets.voice(earlier_id)?.filter(|(file, _)| assets.scratch(file).is_none()) {
                return Ok(Some(stranded_voice(id, &self.texts[0], earlier_id, &file)));
            }
        }
        Ok(None)
    }

    /// Speaks it if it has no voice, or a scratch voice with other words. Returns the file that it has written.
    fn speak_if_needed(&self, id: &str, voice: Option<&str>, assets: &Assets) -> Result<Option<PathBuf>, Error> {
        let file = format!("voices/{id}.wav");
        let mut speech = Speech { file: &file, actor: &self.actor, text: &self.texts[0], voice };
        // The scratch voice from before a typo was mended, which the new one takes the place of.
        let mut outdated = None;
        if let Some(playing) = self.voice.as_deref() {
            if playing != file {
                let EarlierId::Mended { id: earlier_id, .. } = &self.earlier else { return Ok(None) };
                // Any other file is one that its `voice` option names.
                if playing != format!("voices/{earlier_id}.wav") {
                    return Ok(None);
                }
                outdated = Some(playing);
            }
            let Some(scratch) = assets.scratch(playing) else {
                return outdated.map_or_else(|| speech.list_if_scratch(assets), |_| Ok(())).map(|()| None);
            };
            let is_same_actor = scratch.actor == *self.actor;
            if outdated.is_none() && self.texts.iter().any(|text| scratch.text == **text) {
                return Ok(None);
            }
            speech.voice = voice.or(scratch.voice.as_deref().filter(|_| is_same_actor));
        }
        // A line such as "..." is a pause, and keeps its time for reading.
        if !speech.text.chars().any(char::is_alphanumeric) {
            return remove_scratch(assets, self.voice.as_deref()).map(|()| None);
        }
        if !speech.write(assets)? {
            return Ok(None);
        }
        remove_scratch(assets, outdated)?;
        Ok(Some(assets.files().resolve(&file)))
    }
}

fn remove_scratch(assets: &Assets, file: Option<&str>) -> Result<(), Error> {
    let Some(file) = file.filter(|file| assets.scratch(file).is_some()) else { return Ok(()) };
    std::fs::remove_file(assets.files().resolve(file)).map_err(|cause| Error::file(file, cause))
}

/// Plays a script. Returns the sequences that it defines.
fn listen(launch: Launch, heard: &mut Heard) -> Result<Vec<Text>, Fault> {
    let least = Time::from_seconds(if launch.sequence.is_some() { 0.0 } else { LISTENING });
    let playback = Playback::start(launch, Vec::new())?;
    playback.stuck().cloned().map_or(Ok(()), Err)?;
    let mut run = playback.rehearsal()?;
    while run.next() <= least.tick() || run.world().actions.playing().is_some() {
        let stepped = run.step();
        for sent in &run.sent {
            heard.add(sent, &run.world());
        }
        stepped?;
        if run.time().seconds() > limits::SEARCH_SECONDS as f64 {
            say(format_args!("note: {}", run.endless()));
            break;
        }
    }
    Ok(run.sequences())
}

impl Heard {
    fn add(&mut self, sent: &Sent, world: &World) {
        if sent.message == Message::Begin {
            self.sequences.insert(sent.name.clone());
        }
        let Message::Say { actor, text, voice, .. } = &sent.message else { return };
        let id = &sent.name;
        self.actors.insert(actor.clone());
        let line = self.lines.entry(id.clone()).or_insert_with(|| {
            let may_have_moved = **id == default_id(actor, text) && !world.assets.voice_ids().contains(&**id);
            let earlier = if may_have_moved { world.earlier_voice_id(actor, text) } else { EarlierId::None };
            Line { actor: actor.clone(), texts: vec![text.clone()], voice: voice.clone(), earlier }
        });
        // One of the lines with this id may name a file, and another have none.
        if voice.is_none() {
            line.voice = None;
        }
        if !line.texts.contains(text) {
            let first = &line.texts[0];
            say(format_args!("note: two lines have the id '{id}', and so share a voice: {first:?} and {text:?}"));
            line.texts.push(text.clone());
        }
    }
}
