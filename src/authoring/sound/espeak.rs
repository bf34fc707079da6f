//! Runs espeak-ng, the speech synthesiser, and chooses its voice for an actor.

use std::fs::File;
use std::io::{ErrorKind, Seek, Write};
use std::path::Path;
use std::process::{Command, Output};

use crate::engine::error::{Error, Result, how_to_install, invalid};
use crate::engine::files::{Draft, cannot_write};
use crate::engine::math::hash_of;

/// Samples a second in espeak-ng's WAV files.
pub const RATE: u32 = 22_050;
const WAV_HEADER_BYTES: usize = 44;
/// The most by which two runs for one line differ, as a share of their energy. A voice's breath is random noise, and
/// the variants f2 and f3 have shown up to 0.008.
const BREATH_ENERGY: f64 = 0.05;
const WORDS_PER_MINUTE: &str = "165";

/// An actor's name picks one of each of these, and a pitch.
const ACCENTS: [&str; 3] = ["en-gb", "en-us", "en-gb-x-rp"];
const VARIANTS: [&str; 8] = ["m1", "f2", "m3", "f3", "m2", "f4", "m7", "f1"];
/// On espeak-ng's scale of 0 to 99. An actor's pitch is within `PITCH_SPREAD` of the default.
const DEFAULT_PITCH: u32 = 50;
const PITCH_SPREAD: u32 = 15;

/// How espeak-ng is to speak.
pub struct Voice {
    /// A language, or the name of a language's file.
    language: String,
    variant: String,
    pitch: u32,
}

impl Voice {
    /// The voice depends on the actor's name alone, so adding another actor does not change it.
    ///
    /// `chosen` is one of espeak-ng's voices. If it names no variant, as with `fr`, the actor's own variant is added.
    pub fn for_actor(actor: &str, chosen: Option<&str>) -> Voice {
        let hash = hash_of(actor) as usize;
        let name = chosen.unwrap_or(ACCENTS[(hash >> 8) % ACCENTS.len()]);
        if let Some((language, variant)) = name.split_once('+') {
            return Voice { language: language.into(), variant: variant.into(), pitch: DEFAULT_PITCH };
        }
        let variant = VARIANTS[(hash >> 4) % VARIANTS.len()];
        let pitch = DEFAULT_PITCH - PITCH_SPREAD + (hash >> 16) as u32 % (2 * PITCH_SPREAD + 1);
        Voice { language: name.into(), variant: variant.into(), pitch }
    }

    /// Checks the variant, and replaces the language with the name of its file.
    ///
    /// espeak-ng silently ignores a variant that it does not have. It also ignores any variant that follows a language
    /// which is not a file's name, such as `en-gb` or `fr-fr`.
    pub fn resolved(self) -> Result<Voice> {
        // A number stands for one of m1 to m8, or of f1 to f5.
        let is_known = VARIANTS.contains(&&*self.variant) || self.variant.parse::<u8>().is_ok();
        if !is_known {
            require_variant(&self.variant)?;
        }
        // The voices in mb/ need another program.
        let file = voice_files(&self.language)?.into_iter().find(|file| !file.starts_with("mb/"));
        Ok(Voice { language: file.unwrap_or(self.language), ..self })
    }

    /// Speaks the text into a WAV file that is ready to take the place of `path`.
    pub fn speak(&self, text: &str, path: &Path) -> Result<Draft> {
        let input = input_file(text).map_err(|cause| cannot_write(path, cause))?;
        let draft = Draft::create(path)?;
        let voice = format!("{}+{}", self.language, self.variant);

        let mut command = Command::new("espeak-ng");
        // `-b 1` says that the text is UTF-8.
        command.args(["-b", "1", "-s", WORDS_PER_MINUTE, "-p", &self.pitch.to_string(), "-v", &voice]);
        command.args(["--stdin", "-w"]).arg(draft.path());
        let output = run(command.stdin(input))?;

        let has_samples = draft.path().metadata().is_ok_and(|file| file.len() > WAV_HEADER_BYTES as u64);
        if !output.status.success() || !has_samples {
            let complaint = String::from_utf8_lossy(&output.stderr);
            let message = format!("espeak-ng spoke nothing in the voice {voice}. {}", complaint.trim());
            return Err(Error::file(path.display(), message));
        }
        Ok(draft)
    }
}

/// A temporary file that holds the text, made safe for espeak-ng.
fn input_file(text: &str) -> std::io::Result<File> {
    // espeak-ng reads what is in double brackets as phonemes, and a control character as the start of a command.
    let plain = text.replace(|letter: char| letter.is_control() || "[]".contains(letter), " ");
    let mut file = tempfile::tempfile()?;
    file.write_all(plain.as_bytes())?;
    file.rewind()?;
    Ok(file)
}

fn require_variant(variant: &str) -> Result<()> {
    let files = voice_files("variant")?;
    let known: Vec<&str> = files.iter().filter_map(|file| file.strip_prefix("!v/")).collect();
    // `voice_files` cuts a name off at its first space.
    let first_word = variant.split(' ').next().unwrap_or_default();
    if !known.contains(&first_word) {
        return Err(Error::unknown("variant", variant, known).within("--voice"));
    }
    Ok(())
}

/// The files of the voices that speak a language, the best first.
fn voice_files(language: &str) -> Result<Vec<String>> {
    /// The listing's columns are a priority, a language, an age and gender, a name and a file.
    const FILE_COLUMN: usize = 4;
    let output = run(Command::new("espeak-ng").arg(format!("--voices={language}")))?;
    let listing = String::from_utf8_lossy(&output.stdout);
    let rows = listing.lines().skip(1);
    Ok(rows.filter_map(|row| row.split_whitespace().nth(FILE_COLUMN)).map(str::to_owned).collect())
}

fn run(command: &mut Command) -> Result<Output> {
    command.output().map_err(|cause| match cause.kind() {
        ErrorKind::NotFound => invalid!(
            "scratch voices need espeak-ng, and there is none on the PATH; {}",
            how_to_install("espeak-ng", "eSpeak-NG.eSpeak-NG")
        ),
        _ => invalid!("cannot start espeak-ng: {cause}"),
    })
}

/// Whether a stored WAV file is the same as one that was just spoken, but for the noise of the voice's breath.
pub fn is_same_speech(stored: &[u8], spoken: &[u8]) -> bool {
    if stored.len() != spoken.len() || stored[..WAV_HEADER_BYTES] != spoken[..WAV_HEADER_BYTES] {
        return false;
    }
    let mut energy = 0.0;
    let mut energy_of_difference = 0.0;
    for (stored, spoken) in samples_of(stored).zip(samples_of(spoken)) {
        energy += spoken * spoken;
        energy_of_difference += (stored - spoken) * (stored - spoken);
    }
    energy_of_difference <= BREATH_ENERGY * energy
}

fn samples_of(wav: &[u8]) -> impl Iterator<Item = f64> {
    let (samples, _) = wav[WAV_HEADER_BYTES..].as_chunks();
    samples.iter().map(|bytes| f64::from(i16::from_le_bytes(*bytes)))
}
