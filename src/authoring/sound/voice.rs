//! Writes scratch voices, and keeps the list by which they are told from recordings.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::espeak::{self, Voice};
use crate::engine::assets::{Assets, SCRATCH_LIST, ScratchVoice};
use crate::engine::error::Result;
use crate::engine::files::{Checksum, Draft, cannot_write};

/// A line of dialogue for espeak-ng to speak.
pub struct Speech<'a> {
    /// The WAV file, as the script names it.
    pub file: &'a str,
    pub actor: &'a str,
    pub text: &'a str,
    /// One of espeak-ng's voices, if the user has chosen one.
    pub voice: Option<&'a str>,
}

/// A WAV file from espeak-ng that has yet to take its place.
struct Spoken {
    draft: Draft,
    bytes: Vec<u8>,
}

impl Speech<'_> {
    /// Writes the file, unless a recording is there. Returns whether it did.
    pub fn write(&self, assets: &Assets) -> Result<bool> {
        let spoken = self.speak(assets, &self.voice().resolved()?)?;
        // The entry comes first, so that an interrupted command leaves no scratch voice that passes for a recording.
        self.add_to_list(assets, &spoken.bytes)?;
        let replaces_scratch_voice = assets.scratch_voice(self.file).is_some();
        if replaces_scratch_voice {
            spoken.draft.commit()?;
            Ok(true)
        } else {
            spoken.draft.commit_if_new()
        }
    }

    /// Lists a file that has never been listed, if it is what espeak-ng makes of the line. Version 0.1 kept no list.
    pub fn list_if_scratch(&self, assets: &Assets) -> Result<()> {
        if !assets.scratch_entries(self.file).is_empty() || assets.sound(self.file)?.rate != espeak::RATE {
            return Ok(());
        }
        let Ok(stored) = std::fs::read(assets.files().resolve(self.file)) else { return Ok(()) };
        // The line already has a voice, so a missing espeak-ng is no error.
        let is_spoken_by = |voice: Voice| {
            self.speak(assets, &voice).is_ok_and(|spoken| espeak::is_same_speech(&stored, &spoken.bytes))
        };
        // Version 0.1 did not resolve the voice.
        if self.voice().resolved().is_ok_and(is_spoken_by) || is_spoken_by(self.voice()) {
            self.add_to_list(assets, &stored)?;
        }
        Ok(())
    }

    fn voice(&self) -> Voice {
        Voice::for_actor(self.actor, self.voice)
    }

    fn speak(&self, assets: &Assets, voice: &Voice) -> Result<Spoken> {
        let path = assets.files().resolve(self.file);
        let draft = voice.speak(self.text, &path)?;
        let bytes = std::fs::read(draft.path()).map_err(|cause| cannot_write(&path, cause))?;
        Ok(Spoken { draft, bytes })
    }

    fn add_to_list(&self, assets: &Assets, bytes: &[u8]) -> Result<()> {
        let entry = ScratchVoice {
            file: self.file.into(),
            actor: self.actor.into(),
            text: self.text.into(),
            voice: self.voice.map(Into::into),
            checksum: Checksum::of(bytes).to_string(),
        };
        let path = assets.files().resolve(SCRATCH_LIST);
        let line = serde_json::to_string(&entry).map_err(|cause| cannot_write(&path, cause))?;
        append_line(&path, &line).map_err(|cause| cannot_write(&path, cause))
    }
}

fn append_line(path: &Path, line: &str) -> std::io::Result<()> {
    let mut file = File::options().read(true).append(true).create(true).open(path)?;
    // A text editor may have dropped the last line's newline.
    let mut last_byte = *b"\n";
    if file.seek(SeekFrom::End(-1)).is_ok() {
        file.read_exact(&mut last_byte)?;
    }
    let separator = if last_byte == *b"\n" { "" } else { "\n" };
    file.write_all(format!("{separator}{line}\n").as_bytes())
}
