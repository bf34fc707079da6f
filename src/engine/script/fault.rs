//! An error as the user sees it: a file, a line, a cause, and how the script got there.

use mlua::{Function, Lua, Thread};

use super::host::Host;
use crate::engine::error::Error;
use crate::engine::limits;
use crate::engine::source_line::SourceLine;
use crate::engine::world::World;

/// Built-in modules are compiled under names that begin with this.
pub const BUILT_IN: &str = "=[built-in] ";

/// A fault in a script or in one of its files. Its text is `file:line: cause`.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Fault {
    message: String,
    place: Option<SourceLine>,
    excerpt: Option<String>,
    traceback: Vec<String>,
}

impl Fault {
    /// The file at fault, relative to the main script's folder, and the line in it.
    pub fn place(&self) -> Option<(&str, usize)> {
        let place = self.place.as_ref()?;
        Some((&place.file, place.line?))
    }

    /// What went wrong, without the place.
    pub fn cause(&self) -> &str {
        self.message.split_once(": ").filter(|_| self.place.is_some()).map_or(&self.message, |(_, cause)| cause)
    }

    /// The text of that line.
    pub fn excerpt(&self) -> Option<&str> {
        self.excerpt.as_deref()
    }

    /// The calls that led there, innermost first.
    pub fn traceback(&self) -> &[String] {
        &self.traceback
    }

    /// The message, the line's text and the traceback, for a terminal.
    pub(crate) fn report(&self) -> String {
        let excerpt =
            self.place().into_iter().zip(&self.excerpt).map(|((_, line), text)| format!("{line:>6} | {text}"));
        let calls = self.traceback.iter().filter(|_| self.traceback.len() > 1).map(|call| format!("    at {call}"));
        [self.message.clone()].into_iter().chain(excerpt).chain(calls).collect::<Vec<_>>().join("\n")
    }

    fn new(message: String) -> Fault {
        Fault { place: leading_place(&message), message, excerpt: None, traceback: Vec::new() }
    }
}

/// The `file:line` that a message begins with. Lua gives the place of its own errors in no other way.
fn leading_place(message: &str) -> Option<SourceLine> {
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
        Fault::new(words(&error))
    }
}

impl From<mlua::Error> for Error {
    fn from(error: mlua::Error) -> Error {
        Error::Invalid(words(&error))
    }
}

/// An error's own words, without what mlua wraps them in.
pub fn words(error: &mlua::Error) -> String {
    match error {
        mlua::Error::CallbackError { cause, .. } => words(cause),
        mlua::Error::MemoryError(_) => {
            format!("the script is over its limit of {} MiB of memory", limits::LUA_BYTES >> 20)
        }
        // The budget's hook needs a little stack, and so is what meets the end of it.
        mlua::Error::RuntimeError(text) if text.starts_with("error in error handling") => {
            "stack overflow; does a function call itself without end?".into()
        }
        mlua::Error::RuntimeError(text) if text.starts_with("table: 0x") => {
            "error was called with a table, and nothing caught it".into()
        }
        mlua::Error::RuntimeError(text) | mlua::Error::SyntaxError { message: text, .. } => {
            text.split("\nstack traceback:").next().unwrap_or_default().chars().take(2000).collect()
        }
        other => other.to_string(),
    }
}

/// The `file:line` of the innermost running function that the user wrote.
pub fn caller(lua: &Lua) -> Option<SourceLine> {
    let frames = (0..200).map_while(|level| {
        lua.inspect_stack(level, |frame| {
            Some(SourceLine::new(frame.source().source?.strip_prefix('@')?, frame.current_line()?))
        })
    });
    frames.flatten().next()
}

/// Raises an error in Lua, with the line that led to it.
pub fn raise(lua: &Lua, error: impl std::fmt::Display) -> mlua::Error {
    // Wording an error is slow, and a script can catch it.
    super::budget::charge_budget(lua, 2000);
    mlua::Error::RuntimeError(caller(lua).map_or_else(
        || error.to_string(),
        |place| {
            // An error that has come through a call back into Lua has the place in it already.
            format!("{place}: {}", error.to_string().replace(&format!("{place}: "), ""))
        },
    ))
}

fn names_users_line(message: &str) -> bool {
    leading_place(message).is_some() && !message.starts_with(&BUILT_IN[1..])
}

/// The message with `place` in front, instead of any line of a built-in module.
fn placed(message: &str, place: impl std::fmt::Display) -> String {
    let in_library = message.split_once(": ").filter(|_| message.starts_with(&BUILT_IN[1..]));
    format!("{place}: {}", in_library.map_or(message, |(_, cause)| cause))
}

/// The usual cause of one of Lua's own errors.
fn hint(host: &Host, lua: &Lua, said: &str) -> Option<String> {
    if said.contains("invalid escape sequence") {
        return Some("in a file's name, write / and not \\".into());
    } else if said.ends_with("near '<\\226>'") {
        return Some("is there a curly quote or a long dash, from a word processor?".into());
    }
    let name = said.strip_suffix("')")?.split_once("a nil value (global '")?.1;
    if crate::engine::assets::embedded_text(&format!("scripts/lib/{name}.lua")).is_some() {
        return Some(format!("it needs local {name} = require(\"{name}\")"));
    }
    let near = host.names_near(lua, name).into_iter().min_by_key(|known| strsim::damerau_levenshtein(known, name))?;
    Some(format!("did you mean '{near}'?"))
}

impl Host {
    /// Describes an error, from the stack of the thread that it stopped.
    pub fn fault(&self, lua: &Lua, thread: Option<&Thread>, error: &mlua::Error) -> Fault {
        // Looking at the stack takes a little of both, and either may be what ran out.
        self.budget.refill();
        let frames = |thread: &Thread| self.bridge.glue.get::<Function>("frames")?.call::<Vec<[String; 3]>>(thread);
        let frames = self.memory.without_limit(|| thread.and_then(|thread| frames(thread).ok())).unwrap_or_default();

        let own = frames.iter().find_map(|[source, line, _]| Some(format!("{}:{line}", source.strip_prefix('@')?)));
        let mut said = words(error);
        said.extend(hint(self, lua, &said).map(|hint| format!("; {hint}")));
        let mut fault = Fault::new(match own {
            // Lua shortens a long file name in its own messages.
            Some(own) if !names_users_line(&said) || said.starts_with("...") => placed(&said, &own),
            _ => said,
        });
        fault.traceback = frames
            .iter()
            .map(|[source, line, name]| format!("{}:{line} {name}", &source[1..]).trim_end().to_owned())
            .collect();
        fault.traceback.dedup();
        self.with_excerpt(fault)
    }

    /// Gives a fault that arose in none of the user's own lines the `file:line` that led to it.
    pub fn blame(&self, fault: Fault, source: &SourceLine) -> Fault {
        if source.is_unknown() || names_users_line(&fault.message) {
            return fault;
        }
        self.with_excerpt(Fault { traceback: fault.traceback, ..Fault::new(placed(&fault.message, source)) })
    }

    /// Passes an error on. In a game's step it is reported instead, and `turn_off` stops the code that made it.
    #[inline]
    pub fn survive(
        &self,
        result: Result<(), impl Into<Fault>>,
        turn_off: impl FnOnce(&mut World),
    ) -> Result<(), Fault> {
        let Err(fault) = result else { return Ok(()) };
        let fault = self.with_excerpt(fault.into());
        if !self.outside.is_hosted.get() {
            return Err(fault);
        }
        self.outside.report(fault);
        self.budget.renew_by_half();
        turn_off(&mut self.world_mut());
        Ok(())
    }

    pub fn with_excerpt(&self, mut fault: Fault) -> Fault {
        fault.excerpt = fault.place().filter(|(file, _)| !file.starts_with('[')).and_then(|(file, line)| {
            let text = self.world().assets.text_if_present(file).ok()??;
            Some(crate::engine::lexer::lines(&text).nth(line.checked_sub(1)?)?.trim().chars().take(200).collect())
        });
        fault
    }
}
