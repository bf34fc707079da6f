//! Scratch voices, spoken by espeak-ng.

use std::fs::File;
use std::io::{ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::assets::{Assets, SCRATCH_LIST, Scratch};
use crate::error::{Error, Result, invalid};
use crate::files::{Draft, cannot_write};
use crate::math::hash_of;

/// Samples a second.
const ESPEAK_RATE: u32 = 22_050;
/// The length of its WAV files' header.
const HEADER_BYTES: usize = 44;
/// The most by which two runs differ, as a share of their energy. The variants f2 and f3 have shown up to 0.008.
const BREATH_ENERGY: f64 = 0.05;
const ACCENTS: [&str; 3] = ["en-gb", "en-us", "en-gb-x-rp"];
const VARIANTS: [&str; 8] = ["m1", "f2", "m3", "f3", "m2", "f4", "m7", "f1"];

/// The voice and the pitch for an actor. They depend on its name alone, so that other actors' coming leaves them be.
///
/// `chosen` is one of espeak-ng's voices. If it names no variant, as `fr` does not, the actor's own is added.
fn voice_of(actor: &str, chosen: Option<&str>) -> (String, u32) {
    let hash = hash_of(actor) as usize;
    let (accent, variant) =
        (chosen.unwrap_or(ACCENTS[(hash >> 8) % ACCENTS.len()]), VARIANTS[(hash >> 4) % VARIANTS.len()]);
    if accent.contains('+') {
        (accent.into(), 50)
    } else {
        (format!("{accent}+{variant}"), 35 + (hash >> 16) as u32 % 31)
    }
}

/// A line for espeak-ng to speak.
pub struct Speech<'a> {
    /// The WAV file, as the script names it.
    pub file: &'a str,
    pub actor: &'a str,
    pub text: &'a str,
    /// One of espeak-ng's voices, if the user has chosen one.
    pub voice: Option<&'a str>,
}

impl Speech<'_> {
    /// Writes the file, unless a recording is there. Returns whether it did.
    pub fn write(&self, assets: &Assets) -> Result<bool> {
        let (draft, bytes) = self.spoken(assets)?;
        // The entry comes first, so that a command which is stopped leaves no scratch voice that passes for a recording.
        self.add_to_list(assets, &bytes)?;
        match assets.scratch(self.file) {
            Some(_) => draft.commit().map(|()| true),
            None => draft.commit_if_new(),
        }
    }

    /// Lists a file that has never been listed, if it is what espeak-ng makes of the line.
    pub fn list_if_scratch(&self, assets: &Assets) -> Result<()> {
        if !assets.scratch_entries(self.file).is_empty() || assets.sound(self.file)?.rate != ESPEAK_RATE {
            return Ok(());
        }
        match (std::fs::read(assets.files().resolve(self.file)), self.spoken(assets)) {
            (Ok(stored), Ok((_, spoken))) if is_same_speech(&stored, &spoken) => self.add_to_list(assets, &stored),
            // The line has its voice, so it is no error if espeak-ng is absent.
            _ => Ok(()),
        }
    }

    fn spoken(&self, assets: &Assets) -> Result<(Draft, Vec<u8>)> {
        let path = assets.files().resolve(self.file);
        let draft = speak(self.actor, self.text, self.voice, &path)?;
        let bytes = std::fs::read(draft.path()).map_err(|cause| cannot_write(&path, cause))?;
        Ok((draft, bytes))
    }

    fn add_to_list(&self, assets: &Assets, bytes: &[u8]) -> Result<()> {
        let entry = Scratch {
            file: self.file.into(),
            actor: self.actor.into(),
            text: self.text.into(),
            voice: self.voice.map(Into::into),
            checksum: Scratch::checksum_of(bytes),
        };
        let path = assets.files().resolve(SCRATCH_LIST);
        let line = serde_json::to_string(&entry).map_err(|cause| cannot_write(&path, cause))? + "\n";
        let append = || {
            let mut list = File::options().read(true).append(true).create(true).open(&path)?;
            // An editor may have dropped the last line's end.
            let mut last = *b"\n";
            if list.seek(SeekFrom::End(-1)).is_ok() {
                list.read_exact(&mut last)?;
            }
            list.write_all(if last == *b"\n" { line } else { format!("\n{line}") }.as_bytes())
        };
        append().map_err(|cause| cannot_write(&path, cause))
    }
}

/// Whether a file is another run of espeak-ng's for the same line. Two runs can differ in a voice's breath, which is noise.
fn is_same_speech(stored: &[u8], spoken: &[u8]) -> bool {
    if stored.len() != spoken.len() || stored[..HEADER_BYTES] != spoken[..HEADER_BYTES] {
        return false;
    }
    let samples = |wav: &[u8]| -> Vec<f64> {
        wav[HEADER_BYTES..].as_chunks().0.iter().map(|bytes| f64::from(i16::from_le_bytes(*bytes))).collect()
    };
    let (stored, spoken) = (samples(stored), samples(spoken));
    let difference: f64 = stored.iter().zip(&spoken).map(|(a, b)| (a - b) * (a - b)).sum();
    difference <= BREATH_ENERGY * spoken.iter().map(|sample| sample * sample).sum::<f64>()
}

fn speak(actor: &str, text: &str, chosen: Option<&str>, path: &Path) -> Result<Draft> {
    // espeak-ng reads what is in double brackets as phonemes, and a control character as the start of a command.
    let words: String = text.chars().map(|it| if it.is_control() || "[]".contains(it) { ' ' } else { it }).collect();
    let input =
        tempfile::tempfile().and_then(|mut file| file.write_all(words.as_bytes()).and(file.rewind()).map(|()| file));
    let (input, draft) = (input.map_err(|cause| cannot_write(path, cause))?, Draft::create(path)?);
    let (voice, pitch) = voice_of(actor, chosen);
    let mut command = Command::new("espeak-ng");
    command.args(["-b", "1", "-s", "165", "-p", &pitch.to_string(), "-v", &voice, "--stdin", "-w"]).arg(draft.path());
    let output = command.stdin(input).stdout(Stdio::null()).output().map_err(|cause| match cause.kind() {
        ErrorKind::NotFound => invalid!(
            "scratch voices need espeak-ng, and there is none on the PATH; {}",
            crate::error::how_to_install("espeak-ng", "eSpeak-NG.eSpeak-NG")
        ),
        _ => invalid!("cannot start espeak-ng: {cause}"),
    })?;
    if !output.status.success() || !draft.path().metadata().is_ok_and(|file| file.len() > HEADER_BYTES as u64) {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(Error::file(
            path.display(),
            format!("espeak-ng spoke nothing in the voice {voice}. {}", said.trim()),
        ));
    }
    Ok(draft)
}
