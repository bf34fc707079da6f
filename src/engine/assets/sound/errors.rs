//! Says in a user's words why a sound file cannot be read.

use std::io::ErrorKind;

use symphonia::core::errors::Error as Cause;

use crate::engine::error::{Error, invalid};

const FORMATS: &str = if cfg!(feature = "decoders") {
    "WAV, AIFF, FLAC, MP3, Ogg, Opus or M4A"
} else {
    "WAV, AIFF, FLAC, MP3 or Ogg Vorbis"
};

/// For an error of symphonia's, or of reading the file.
pub fn explain(cause: impl Into<Cause>) -> Error {
    match cause.into() {
        cause if is_end_of_file(&cause) => invalid!("the file is cut short"),
        Cause::IoError(error) => invalid!("{error}"),
        Cause::Unsupported(_) => invalid!("this is not a {FORMATS} sound, or it is damaged"),
        Cause::ResetRequired => invalid!("it holds several sounds in a chain; save it as one"),
        other => damaged(other),
    }
}

pub fn damaged(cause: impl std::fmt::Display) -> Error {
    invalid!("the sound is damaged ({cause})")
}

pub fn is_end_of_file(cause: &Cause) -> bool {
    matches!(cause, Cause::IoError(error) if error.kind() == ErrorKind::UnexpectedEof)
}
