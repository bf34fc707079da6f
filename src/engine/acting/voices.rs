//! Finds what is stored under a line's id: its voice, and its cuts in an edit.
//!
//! A line's default id comes from its speaker and its words, so mending a typo changes it. Such a line keeps what it
//! had under its earlier id, and the user is told.

use crate::engine::actions::{Line, SoundPlay};
use crate::engine::assets::{Assets, EarlierId, VoiceFile, orphaned_voice_error};
use crate::engine::error::Result;
use crate::engine::messages::Messages;
use crate::engine::scene::Scene;
use crate::engine::source_line::SourceLine;
use crate::engine::value::Text;

/// The look-ups for one line that is about to be said.
pub struct LineLookup<'a> {
    pub assets: &'a Assets,
    pub scene: &'a Scene,
    /// Where the notes for the user go.
    pub messages: &'a mut Messages,
    /// Where the script says the line.
    pub source: &'a SourceLine,
}

impl<'a> LineLookup<'a> {
    /// The line's voice in `voices/`. Only a line that `has_default_id` can have had another id.
    pub fn voice(&mut self, line: &Line, has_default_id: bool) -> Result<Option<SoundPlay>> {
        if let Some(voice) = self.voice_with_id(&line.id)? {
            self.warn_of_other_words(line, &voice.file);
            return Ok(Some(voice));
        }
        if has_default_id { self.earlier_voice(line) } else { Ok(None) }
    }

    fn voice_with_id(&self, id: &str) -> Result<Option<SoundPlay>> {
        let Some(VoiceFile { file, sound }) = self.assets.voice_file(id)? else { return Ok(None) };
        Ok(Some(SoundPlay::new(file.into(), sound)))
    }

    /// Tells the user if the file under a line's id is known to be for another text.
    fn warn_of_other_words(&mut self, line: &Line, file: &str) {
        let Line { id, text, .. } = line;
        let source = self.source;
        // The list of scratch voices is asked first, since `scratch` reads the whole file.
        let is_listed_with_other_words =
            self.assets.scratch_entries(file).last().is_some_and(|last| last.text != **text);
        if let Some(other) = self.assets.other_text_with_id(id, text) {
            self.messages.note(format!("{source}: {text:?} has the id '{id}', and so shares a voice with {other:?}"));
        } else if is_listed_with_other_words
            && let Some(scratch) = self.assets.scratch_voice(file)
            && scratch.text != **text
        {
            let words = &scratch.text;
            let note = format!("{source}: the scratch voice {file} says {words:?}; run `shotcaller voices` again");
            self.messages.note(note);
        }
    }

    /// The voice that a line had before a typo was mended. A voice that only may have been its own is reported.
    fn earlier_voice(&mut self, line: &Line) -> Result<Option<SoundPlay>> {
        let source = self.source;
        match earlier_voice_id(self.assets, self.scene, &line.speaker, &line.text) {
            EarlierId::None => Ok(None),
            EarlierId::Mended { id, text } => {
                let Some(voice) = self.voice_with_id(&id)? else { return Ok(None) };
                self.messages.note(format!(
                    "{source}: {:?} keeps the voice of {text:?}, {}; to settle that, give it id = \"{id}\"",
                    line.text, voice.file
                ));
                Ok(Some(voice))
            }
            EarlierId::Uncertain(ids) => {
                for id in ids {
                    if let Some(voice) = self.voice_with_id(&id)? {
                        let error = orphaned_voice_error(&line.id, &line.text, &id, &voice.file);
                        self.messages.report_missing_file(error.within(source));
                    }
                }
                Ok(None)
            }
        }
    }

    /// Which of an edit's cues was the line's id before a typo was mended.
    pub fn cue_before_typo_fix(&mut self, line: &Line, cues: impl Iterator<Item = &'a str> + Clone) -> Option<Text> {
        let earlier = self.assets.earlier_id(&line.speaker, &line.text, cues, || node_names(self.scene));
        let EarlierId::Mended { id, text } = earlier else { return None };
        self.messages.note(format!(
            "{}: {:?} keeps the cuts of {text:?}, at '{id}'; to settle that, give it id = \"{id}\"",
            self.source, line.text
        ));
        Some(id.into())
    }
}

/// The id in `voices/` that a line may have had, given that it has no file under its default one.
pub fn earlier_voice_id(assets: &Assets, scene: &Scene, speaker: &str, text: &str) -> EarlierId {
    assets.earlier_id(speaker, text, assets.voice_ids().iter().map(String::as_str), || node_names(scene))
}

/// The names of all who might speak.
fn node_names(scene: &Scene) -> Vec<&str> {
    scene.iter().map(|(_, node)| &**node.name()).collect()
}
