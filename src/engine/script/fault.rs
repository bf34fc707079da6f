//! An error as the user sees it: a file, a line, a cause, and the calls that led there.

use mlua::{Lua, Value as LuaValue};

use crate::engine::error::Error;
use crate::engine::limits;
use crate::engine::source_line::SourceLine;

/// Built-in modules are compiled under names that begin with this. The user's files have names that begin with `@`.
/// Lua leaves the first character out of its messages.
pub const BUILT_IN: &str = "=[built-in] ";
/// The most characters that are kept of a script's own message.
const MAX_MESSAGE_CHARS: usize = 2000;

/// A fault in a script or in one of its files. Its text is `file:line: cause`.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Fault {
    pub(super) message: String,
    place: Option<SourceLine>,
    pub(super) excerpt: Option<String>,
    pub(super) traceback: Vec<String>,
}

impl Fault {
    /// The file at fault, relative to the main script's folder, and the line in it.
    pub fn place(&self) -> Option<(&str, usize)> {
        let place = self.place.as_ref()?;
        Some((&place.file, place.line?))
    }

    /// What went wrong, without the place.
    pub fn cause(&self) -> &str {
        match self.message.split_once(": ") {
            Some((_, cause)) if self.place.is_some() => cause,
            _ => &self.message,
        }
    }

    /// The text of the line at fault.
    pub fn excerpt(&self) -> Option<&str> {
        self.excerpt.as_deref()
    }

    /// The calls that led there, innermost first.
    pub fn traceback(&self) -> &[String] {
        &self.traceback
    }

    /// The message, the line's text and the traceback, for a terminal.
    pub(crate) fn report(&self) -> String {
        let mut lines = vec![self.message.clone()];
        if let Some((_, line)) = self.place()
            && let Some(excerpt) = &self.excerpt
        {
            lines.push(format!("{line:>6} | {excerpt}"));
        }
        // A traceback of one call would only repeat the place.
        if self.traceback.len() > 1 {
            lines.extend(self.traceback.iter().map(|call| format!("    at {call}")));
        }
        lines.join("\n")
    }

    pub(super) fn new(message: String) -> Fault {
        Fault { place: leading_place(&message), message, excerpt: None, traceback: Vec::new() }
    }
}

/// The `file:line` that a message begins with. Lua gives the place of its own errors in no other way.
pub fn leading_place(message: &str) -> Option<SourceLine> {
    let (place, _) = message.split_once(": ")?;
    let (file, line) = place.rsplit_once(':')?;
    Some(SourceLine::new(file, line.parse().ok()?))
}

impl From<Error> for Fault {
    fn from(error: Error) -> Fault {
        Fault::new(error.to_string())
    }
}

impl From<mlua::Error> for Fault {
    fn from(error: mlua::Error) -> Fault {
        Fault::new(message_of(&error))
    }
}

impl From<mlua::Error> for Error {
    fn from(error: mlua::Error) -> Error {
        Error::Invalid(message_of(&error))
    }
}

/// The error for a value that has been raised in Lua and not caught.
pub fn error_from_value(lua: &Lua, value: LuaValue) -> mlua::Error {
    if let LuaValue::Error(error) = value {
        return *error;
    }
    let text = match lua.coerce_string(value.clone()) {
        Ok(Some(string)) => Ok(string.to_string_lossy()),
        _ => value.to_string(),
    };
    text.map_or_else(|error| error, mlua::Error::RuntimeError)
}

/// An error's own message, without what mlua wraps it in.
pub fn message_of(error: &mlua::Error) -> String {
    match error {
        mlua::Error::CallbackError { cause, .. } => message_of(cause),
        mlua::Error::MemoryError(_) => {
            format!("the script is over its limit of {} MiB of memory", limits::LUA_BYTES >> 20)
        }
        // The budget's hook needs a little stack, so it is the hook that fails when the stack is full.
        mlua::Error::RuntimeError(text) if text.starts_with("error in error handling") => {
            "stack overflow; does a function call itself without end?".into()
        }
        mlua::Error::RuntimeError(text) if text.starts_with("table: 0x") => {
            "error was called with a table, and nothing caught it".into()
        }
        mlua::Error::RuntimeError(text) | mlua::Error::SyntaxError { message: text, .. } => {
            let without_traceback = text.split("\nstack traceback:").next().unwrap_or_default();
            without_traceback.chars().take(MAX_MESSAGE_CHARS).collect()
        }
        other => other.to_string(),
    }
}
