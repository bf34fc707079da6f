//! The one error type of everything below the script. `script/` adds the line of Lua that led to an error.

use std::fmt::Display;

/// The most characters of a user's text that a message quotes.
const MAX_QUOTED: usize = 60;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Invalid(String),
    #[error("expected {expected}, got {got}")]
    Mismatch { expected: String, got: String },
    /// A name that does not exist. `what` is its kind, such as "view".
    #[error("unknown {what} '{name}'{}", did_you_mean(nearest.as_deref()))]
    Unknown { what: String, name: String, nearest: Option<String> },
    #[error("{file}{}: {cause}", line.map(|line| format!(":{line}")).unwrap_or_default())]
    File { file: String, line: Option<usize>, cause: String },
    /// Another error, with the property, option or argument that it is about.
    #[error("{place}: {cause}")]
    Within { place: String, cause: Box<Error> },
}

impl Error {
    /// A name that is not among `known`, with the nearest one that is.
    pub fn unknown<S: AsRef<str>>(what: impl Display, name: &str, known: impl IntoIterator<Item = S>) -> Self {
        let name = shorten(name);
        let nearest = nearest_name(&name, known);
        Error::Unknown { what: what.to_string(), name, nearest }
    }

    pub fn file(file: impl Display, cause: impl Display) -> Self {
        Error::File { file: file.to_string(), line: None, cause: cause.to_string() }
    }

    pub fn line(file: impl Display, line: usize, cause: impl Display) -> Self {
        Error::File { file: file.to_string(), line: Some(line), cause: cause.to_string() }
    }

    /// An error in some JSON that begins at `first_line` of a file.
    pub fn json(file: impl Display, first_line: usize, error: &serde_json::Error) -> Self {
        let message = error.to_string();
        // serde_json ends its message with a place, which counts from the start of the JSON and not of the file.
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        let line = first_line + error.line().saturating_sub(1);
        if error.is_data() {
            Error::line(file, line, cause)
        } else {
            Error::line(file, line, format!("this is not valid JSON at column {}: {cause}", error.column()))
        }
    }

    /// Names the property, option or argument at fault.
    #[cold]
    pub fn within(self, place: impl Display) -> Self {
        Error::Within { place: place.to_string(), cause: Box::new(self) }
    }
}

/// The known name that is spelt most like a typed one. Of two that are equally like it, the first.
pub fn nearest_name<S: AsRef<str>>(typed: &str, known: impl IntoIterator<Item = S>) -> Option<String> {
    let typed = typed.to_lowercase();
    let mut nearest = None;
    let mut best_likeness = f64::NEG_INFINITY;
    for name in known {
        let lower = name.as_ref().to_lowercase();
        let likeness = strsim::normalized_damerau_levenshtein(&typed, &lower) + strsim::jaro_winkler(&typed, &lower);
        if likeness > best_likeness {
            best_likeness = likeness;
            nearest = Some(name);
        }
    }
    nearest.map(|name| name.as_ref().to_owned())
}

/// The end of a message that suggests a name, or nothing if there is none to suggest.
pub fn did_you_mean(name: Option<&str>) -> String {
    name.map(|name| format!("; did you mean '{name}'?")).unwrap_or_default()
}

/// How to install a program on this system, given its package's name there and on Windows.
pub fn how_to_install(package: &str, on_windows: &str) -> String {
    match std::env::consts::OS {
        "windows" => format!("to install it: winget install {on_windows}"),
        "macos" => format!("to install it: brew install {package}"),
        _ => format!("to install it on Debian or Ubuntu: apt install {package}"),
    }
}

/// A user's text, cut to a length that fits in a message.
pub fn shorten(text: &str) -> String {
    match text.char_indices().nth(MAX_QUOTED) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

/// Builds an [`Error::Invalid`] from a format string.
macro_rules! invalid {
    ($($words:tt)*) => { $crate::engine::error::Error::Invalid(format!($($words)*)) };
}

/// Returns an [`Error::Invalid`] unless the condition holds.
macro_rules! ensure {
    ($holds:expr, $($words:tt)*) => {
        let holds: bool = $holds;
        if !holds {
            return Err($crate::engine::error::invalid!($($words)*).into());
        }
    };
}

pub(crate) use {ensure, invalid};
