//! What can go wrong below the script. `script/` adds the line of Lua that led to it.

use std::fmt::Display;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Invalid(String),
    #[error("expected {expected}, got {got}")]
    Mismatch { expected: String, got: String },
    #[error("unknown {what} '{name}'{}", nearest.as_ref().map(|n| format!("; did you mean '{n}'?")).unwrap_or_default())]
    Unknown { what: String, name: String, nearest: Option<String> },
    #[error("{file}{}: {cause}", line.map(|n| format!(":{n}")).unwrap_or_default())]
    File { file: String, line: Option<usize>, cause: String },
    #[error("{place}: {cause}")]
    Within { place: String, cause: Box<Error> },
}

impl Error {
    /// A name that is not among `known`, with the nearest one that is.
    pub fn unknown<S: AsRef<str>>(what: impl Display, name: &str, known: impl IntoIterator<Item = S>) -> Self {
        let name = shorten(name);
        let typed = name.to_lowercase();
        let likeness = |candidate: &S| {
            let candidate = candidate.as_ref().to_lowercase();
            strsim::normalized_damerau_levenshtein(&typed, &candidate) + strsim::jaro_winkler(&typed, &candidate)
        };
        let scored = known.into_iter().map(|candidate| (likeness(&candidate), candidate));
        let nearest = scored.reduce(|best, next| if next.0 > best.0 { next } else { best });
        Error::Unknown { what: what.to_string(), name, nearest: nearest.map(|(_, n)| n.as_ref().to_owned()) }
    }

    pub fn file(file: impl Display, cause: impl Display) -> Self {
        Error::File { file: file.to_string(), line: None, cause: cause.to_string() }
    }

    pub fn line(file: impl Display, line: usize, cause: impl Display) -> Self {
        Error::File { file: file.to_string(), line: Some(line), cause: cause.to_string() }
    }

    /// A JSON fault in `file`, whose text began at `first_line`.
    pub fn json(file: impl Display, first_line: usize, error: &serde_json::Error) -> Self {
        let said = error.to_string();
        let cause = said.rsplit_once(" at line ").map_or(&*said, |(cause, _)| cause);
        let syntax =
            if error.is_data() { "".into() } else { format!("this is not valid JSON at column {}: ", error.column()) };
        Error::line(file, first_line + error.line().saturating_sub(1), syntax + cause)
    }

    /// Names the property, option or argument at fault.
    pub fn within(self, place: impl Display) -> Self {
        Error::Within { place: place.to_string(), cause: Box::new(self) }
    }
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
    match text.char_indices().nth(60) {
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
