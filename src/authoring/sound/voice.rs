//! Scratch voices, spoken by espeak-ng.

use std::fs::File;
use std::io::{ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::process::{Command, Output};

use crate::engine::assets::{Assets, SCRATCH_LIST, Scratch};
use crate::engine::error::{Error, Result, invalid};
use crate::engine::files::{Draft, cannot_write};
use crate::engine::math::hash_of;

/// Samples a second.
const ESPEAK_RATE: u32 = 22_050;
/// The length of its WAV files' header.
const HEADER_BYTES: usize = 44;
/// The most by which two runs differ, as a share of their energy. The variants f2 and f3 have shown up to 0.008.
const BREATH_ENERGY: f64 = 0.05;
const ACCENTS: [&str; 3] = ["en-gb", "en-us", "en-gb-x-rp"];
const VARIANTS: [&str; 8] = ["m1", "f2", "m3", "f3", "m2", "f4", "m7", "f1"];

/// How espeak-ng is to speak.
struct Voice {
    /// A language, or the file of one.
    language: String,
    variant: String,
    pitch: u32,
}

impl Voice {
    /// It depends on the actor's name alone, so that other actors' coming leaves it be.
    ///
    /// `chosen` is one of espeak-ng's voices. If it names no variant, as `fr` does not, the actor's own is added.
    fn of(actor: &str, chosen: Option<&str>) -> Voice {
        let hash = hash_of(actor) as usize;
        let language = chosen.unwrap_or(ACCENTS[(hash >> 8) % ACCENTS.len()]);
        match language.split_once('+') {
            Some((language, variant)) => Voice { language: language.into(), variant: variant.into(), pitch: 50 },
            None => Voice {
                language: language.into(),
                variant: VARIANTS[(hash >> 4) % VARIANTS.len()].into(),
                pitch: 35 + (hash >> 16) as u32 % 31,
            },
        }
    }

    /// The same with its language's file. espeak-ng drops the variant in silence after a language that is not also a
    /// file's name, such as `en-gb` or `fr-fr`, and when it has no such variant.
    fn resolved(self) -> Result<Voice> {
        // Our own variants need no look at espeak-ng's list. A number stands for one of m1 to m8, or of f1 to f5.
        if !VARIANTS.contains(&&*self.variant) && self.variant.parse::<u8>().is_err() {
            require_variant(&self.variant)?;
        }
        // Those in mb/ need another program.
        let file = voice_files(&self.language)?.into_iter().find(|file| !file.starts_with("mb/"));
        Ok(Voice { language: file.unwrap_or(self.language), ..self })
    }
}

fn require_variant(variant: &str) -> Result<()> {
    let files = voice_files("variant")?;
    let known: Vec<&str> = files.iter().filter_map(|file| file.strip_prefix("!v/")).collect();
    // The listing's column ends at a space in a name.
    let first_word = variant.split(' ').next().unwrap_or_default();
    if known.contains(&first_word) { Ok(()) } else { Err(Error::unknown("variant", variant, known).within("--voice")) }
}

/// The files of the voices that speak a language, the best first.
fn voice_files(language: &str) -> Result<Vec<String>> {
    /// The listing's columns are a priority, a language, an age and gender, a name and a file.
    const FILE_COLUMN: usize = 4;
    let listing = espeak(Command::new("espeak-ng").arg(format!("--voices={language}")))?;
    let listing = String::from_utf8_lossy(&listing.stdout);
    Ok(listing.lines().skip(1).filter_map(|row| row.split_whitespace().nth(FILE_COLUMN)).map(str::to_owned).collect())
}

fn espeak(command: &mut Command) -> Result<Output> {
    command.output().map_err(|cause| match cause.kind() {
        ErrorKind::NotFound => invalid!(
            "scratch voices need espeak-ng, and there is none on the PATH; {}",
            crate::engine::error::how_to_install("espeak-ng", "eSpeak-NG.eSpeak-NG")
        ),
        _ => invalid!("cannot start espeak-ng: {cause}"),
    })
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
        let (draft, bytes) = self.spoken(assets, &self.voice().resolved()?)?;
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
        let Ok(stored) = std::fs::read(assets.files().resolve(self.file)) else { return Ok(()) };
        // Version 0.1 gave espeak-ng the language as it was. The line has its voice, so an absent espeak-ng is no error.
        let mut voices = self.voice().resolved().into_iter().chain([self.voice()]);
        if voices.any(|voice| self.spoken(assets, &voice).is_ok_and(|(_, spoken)| is_same_speech(&stored, &spoken))) {
            self.add_to_list(assets, &stored)?;
        }
        Ok(())
    }

    fn voice(&self) -> Voice {
        Voice::of(self.actor, self.voice)
    }

    fn spoken(&self, assets: &Assets, voice: &Voice) -> Result<(Draft, Vec<u8>)> {
        let path = assets.files().resolve(self.file);
        let draft = speak(self.text, voice, &path)?;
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
    let stored = samples(stored);
    let spoken = samples(spoken);
    let difference: f64 = stored.iter().zip(&spoken).map(|(a, b)| (a - b) * (a - b)).sum();
    difference <= BREATH_ENERGY * spoken.iter().map(|sample| sample * sample).sum::<f64>()
}

fn speak(text: &str, voice: &Voice, path: &Path) -> Result<Draft> {
    // espeak-ng reads what is in double brackets as phonemes, and a control character as the start of a command.
    let words: String = text.chars().map(|it| if it.is_control() || "[]".contains(it) { ' ' } else { it }).collect();
    let input =
        tempfile::tempfile().and_then(|mut file| file.write_all(words.as_bytes()).and(file.rewind()).map(|()| file));
    let input = input.map_err(|cause| cannot_write(path, cause))?;
    let draft = Draft::create(path)?;
    let pitch = voice.pitch.to_string();
    let voice = format!("{}+{}", voice.language, voice.variant);
    let mut command = Command::new("espeak-ng");
    command.args(["-b", "1", "-s", "165", "-p", &pitch, "-v", &voice, "--stdin", "-w"]).arg(draft.path());
    let output = espeak(command.stdin(input))?;
    if !output.status.success() || !draft.path().metadata().is_ok_and(|file| file.len() > HEADER_BYTES as u64) {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(Error::file(
            path.display(),
            format!("espeak-ng spoke nothing in the voice {voice}. {}", said.trim()),
        ));
    }
    Ok(draft)
}
