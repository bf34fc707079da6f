//! A line of dialogue: its id, its voice and its length.

use std::ops::Range;

use super::{SoundPlay, Work};
use crate::engine::assets::{EarlierId, Scratch, default_id, stranded_voice};
use crate::engine::error::Result;
use crate::engine::mail::{Announcement, Message};
use crate::engine::math::Time;
use crate::engine::source_line::SourceLine;
use crate::engine::value::{ActionId, NodeId, Text, Value, checked_id};
use crate::engine::world::World;

/// Characters that are read in a second.
const READING: f64 = 15.0;

#[derive(Debug, Clone, PartialEq)]
pub struct Line {
    pub actor: Option<NodeId>,
    pub speaker: Text,
    pub id: Text,
    pub text: Text,
    pub voice: Option<SoundPlay>,
}

/// The beginning of a line, as a timeline needs it.
#[derive(Debug, Clone, PartialEq)]
pub struct Said {
    pub action: ActionId,
    pub actor: NodeId,
    pub speaker: Text,
    pub id: Text,
    pub text: Text,
    pub span: Range<Time>,
}

impl World {
    /// `source` is the caller's `file:line`.
    pub fn say(&mut self, actor: NodeId, text: Text, options: &Value, source: &SourceLine) -> Result<ActionId> {
        options.only(&["id", "voice", "seconds"])?;
        let speaker = self.scene[actor].name().clone();
        let given_id = options.option("id")?.map(checked_id).transpose()?;
        let has_default_id = given_id.is_none();
        let id = given_id.unwrap_or_else(|| default_id(&speaker, &text).into());
        let mut line = Line { actor: Some(actor), speaker, id, text, voice: None };

        if let Some(file) = options.option::<Text>("voice")? {
            line.voice = Some(SoundPlay::new(file.clone(), self.assets.sound(&file)?));
        } else if let Some(voice) = self.stored_voice(&line.id)? {
            self.note_other_words(&line, &voice.file, source);
            line.voice = Some(voice);
        } else if has_default_id {
            line.voice = self.earlier_voice(&line, source)?;
        }
        let reading = || Time::from_seconds((0.5 + line.text.chars().count() as f64 / READING).max(1.0));
        let voice_length = line.voice.as_ref().map(|voice| voice.sound.length());
        let length = options.option("seconds")?.or(voice_length).unwrap_or_else(reading);
        let earlier_cue = if has_default_id { self.earlier_cue(&line, source) } else { None };

        let action = self.start(Work::Line(Box::new(line.clone())), Some(length))?;
        let Line { speaker, id, text, voice, .. } = line;
        let span = self.clock.caller.clock..self.clock.caller.clock + length;
        if let Some(cutting) = &mut self.edits.player {
            for cue in earlier_cue.iter().chain([&id]) {
                cutting.note_cue(cue, span.clone(), Some(action));
            }
        }
        let said = Said { action, actor, speaker: speaker.clone(), id: id.clone(), text: text.clone(), span };
        self.actions.sequence.said.push(said);
        self.mail.announcements.push(Announcement::Line(action));
        let skipped = self.actions.is_skipping();
        let message = Message::Say { actor: speaker, text, voice: voice.map(|voice| voice.file), length, skipped };
        self.mail.send(id, message, self.clock.caller.in_sequence);
        self.acting.gather_round(&self.scene, actor);
        self.choose_clip(actor).map(|()| action)
    }

    fn stored_voice(&self, id: &str) -> Result<Option<SoundPlay>> {
        Ok(self.assets.voice(id)?.map(|(file, sound)| SoundPlay::new(file.into(), sound)))
    }

    /// Tells the user if the file under a line's id is known to be for another text.
    fn note_other_words(&mut self, line: &Line, file: &str, source: &SourceLine) {
        let Line { id, text, .. } = line;
        let is_stale = |scratch: &&Scratch| scratch.text != **text;
        let may_be_stale = self.assets.scratch_entries(file).last().filter(is_stale).is_some();
        if let Some(other) = self.assets.other_text_with_id(id, text) {
            self.mail.note(format!("{source}: {text:?} has the id '{id}', and so shares a voice with {other:?}"));
        } else if may_be_stale && let Some(Scratch { text: words, .. }) = self.assets.scratch(file).filter(is_stale) {
            self.mail.note(format!("{source}: the scratch voice {file} says {words:?}; run `shotcaller voices` again"));
        }
    }

    /// The id in `voices/` that a line may have had, given that it has no file under its default one.
    pub fn earlier_voice_id(&self, speaker: &str, text: &str) -> EarlierId {
        self.assets.earlier_id(speaker, text, self.assets.voice_ids().iter().map(String::as_str), || self.node_names())
    }

    fn node_names(&self) -> Vec<&str> {
        self.scene.iter().map(|(_, node)| &**node.name()).collect()
    }

    /// The voice that a line had before a typo was mended. A voice that only may have been its own is reported.
    fn earlier_voice(&mut self, line: &Line, source: &SourceLine) -> Result<Option<SoundPlay>> {
        let Line { id: new_id, text: new_text, .. } = line;
        match self.earlier_voice_id(&line.speaker, new_text) {
            EarlierId::None => {}
            EarlierId::Mended { id, text } => {
                let Some(voice) = self.stored_voice(&id)? else { return Ok(None) };
                let file = &voice.file;
                self.mail.note(format!(
                    "{source}: {new_text:?} keeps the voice of {text:?}, {file}; to settle that, give it id = \"{id}\""
                ));
                return Ok(Some(voice));
            }
            EarlierId::Uncertain(ids) => {
                for id in ids {
                    let Some(SoundPlay { file, .. }) = self.stored_voice(&id)? else { continue };
                    self.mail.miss_file(stranded_voice(new_id, new_text, &id, &file).within(source));
                }
            }
        }
        Ok(None)
    }

    /// The cue that the playing sequence's edit has for a line from before a typo was mended.
    fn earlier_cue(&mut self, line: &Line, source: &SourceLine) -> Option<Text> {
        let edit =
            self.edits.by_sequence.get(self.actions.playing()?).filter(|edit| !edit.cued.contains_key(&line.id))?;
        let cues = edit.cued.keys().map(|cue| &**cue);
        let earlier = self.assets.earlier_id(&line.speaker, &line.text, cues, || self.node_names());
        let EarlierId::Mended { id, text } = earlier else { return None };
        self.mail.note(format!(
            "{source}: {:?} keeps the cuts of {text:?}, at '{id}'; to settle that, give it id = \"{id}\"",
            line.text
        ));
        Some(id.into())
    }
}
