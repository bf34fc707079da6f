//! Finds the line of the user's that an error is due to, and decides whether the run goes on after the error.

use std::fmt::Display;

use mlua::{Lua, Thread};

use super::budget::charge_budget;
use super::fault::{BUILT_IN, Fault, leading_place, message_of};
use super::host::Host;
use crate::engine::assets::embedded_text;
use crate::engine::lexer;
use crate::engine::source_line::SourceLine;
use crate::engine::world::World;

/// How many calls up the stack the user's own line is looked for.
const MAX_CALLER_DEPTH: usize = 200;
/// In Lua instructions. Wording an error is slow, and a script can catch one error after another.
const RAISE_COST: usize = 2000;
const MAX_EXCERPT_CHARS: usize = 200;

/// One call on a Lua stack.
struct StackFrame {
    /// The name that its file was compiled under, which begins with `@` for a file of the user's.
    chunk: String,
    line: String,
    /// Such as "in update", or nothing.
    function: String,
}

impl StackFrame {
    fn users_line(&self) -> Option<String> {
        Some(format!("{}:{}", self.chunk.strip_prefix('@')?, self.line))
    }

    fn describe(&self) -> String {
        format!("{}:{} {}", &self.chunk[1..], self.line, self.function).trim_end().to_owned()
    }
}

/// The line of the innermost running function that the user wrote.
pub fn caller_line(lua: &Lua) -> Option<SourceLine> {
    for level in 0..MAX_CALLER_DEPTH {
        let users_line = lua.inspect_stack(level, |frame| {
            Some(SourceLine::new(frame.source().source?.strip_prefix('@')?, frame.current_line()?))
        })?;
        if users_line.is_some() {
            return users_line;
        }
    }
    None
}

/// An error to raise in Lua, with the user's line that led to it in front.
pub fn raise(lua: &Lua, error: impl Display) -> mlua::Error {
    charge_budget(lua, RAISE_COST);
    let mut message = error.to_string();
    if let Some(line) = caller_line(lua) {
        // An error that has come through a call back into Lua has the line in it already.
        let prefix = format!("{line}: ");
        message = format!("{prefix}{}", message.replace(&prefix, ""));
    }
    mlua::Error::RuntimeError(message)
}

fn names_built_in_line(message: &str) -> bool {
    message.starts_with(&BUILT_IN[1..])
}

fn names_users_line(message: &str) -> bool {
    leading_place(message).is_some() && !names_built_in_line(message)
}

/// The message with `line` in front, instead of any line of a built-in module.
fn with_line(message: &str, line: impl Display) -> String {
    match message.split_once(": ") {
        Some((_, cause)) if names_built_in_line(message) => format!("{line}: {cause}"),
        _ => format!("{line}: {message}"),
    }
}

impl Host {
    /// Describes an error, from the stack of the thread that it stopped.
    pub fn fault(&self, lua: &Lua, thread: Option<&Thread>, error: &mlua::Error) -> Fault {
        // Reading the stack takes some budget and some memory, and either may be what ran out.
        self.budget.refill();
        let frames = thread.and_then(|thread| self.memory.without_limit(|| self.stack_of(thread).ok()));
        let frames = frames.unwrap_or_default();

        let mut message = message_of(error);
        if let Some(hint) = self.hint(lua, &message) {
            message = format!("{message}; {hint}");
        }
        // Lua shortens a long file name in its own messages.
        let has_shortened_name = message.starts_with("...");
        if (!names_users_line(&message) || has_shortened_name)
            && let Some(line) = frames.iter().find_map(StackFrame::users_line)
        {
            message = with_line(&message, line);
        }
        let mut fault = Fault::new(message);
        fault.traceback = frames.iter().map(StackFrame::describe).collect();
        fault.traceback.dedup();
        self.with_excerpt(fault)
    }

    fn stack_of(&self, thread: &Thread) -> mlua::Result<Vec<StackFrame>> {
        let frames: Vec<[String; 3]> = self.bridge.glue_function("frames")?.call(thread)?;
        Ok(frames.into_iter().map(|[chunk, line, function]| StackFrame { chunk, line, function }).collect())
    }

    /// The usual cause of one of Lua's own errors.
    fn hint(&self, lua: &Lua, message: &str) -> Option<String> {
        if message.contains("invalid escape sequence") {
            return Some("in a file's name, write / and not \\".into());
        }
        // In UTF-8, curly quotes and long dashes begin with the byte 226.
        if message.ends_with("near '<\\226>'") {
            return Some("is there a curly quote or a long dash, from a word processor?".into());
        }
        let (_, name) = message.strip_suffix("')")?.split_once("a nil value (global '")?;
        if embedded_text(&format!("scripts/lib/{name}.lua")).is_some() {
            return Some(format!("it needs local {name} = require(\"{name}\")"));
        }
        let similar = self.names_near(lua, name);
        let nearest = similar.into_iter().min_by_key(|known| strsim::damerau_levenshtein(known, name))?;
        Some(format!("did you mean '{nearest}'?"))
    }

    /// Puts `line` in front of a fault that arose in none of the user's own lines.
    pub fn blame(&self, fault: Fault, line: &SourceLine) -> Fault {
        if line.is_unknown() || names_users_line(&fault.message) {
            return fault;
        }
        let mut blamed = Fault::new(with_line(&fault.message, line));
        blamed.traceback = fault.traceback;
        self.with_excerpt(blamed)
    }

    /// Adds the text of the line at fault.
    pub fn with_excerpt(&self, mut fault: Fault) -> Fault {
        fault.excerpt = fault.place().and_then(|(file, line)| self.line_text(file, line));
        fault
    }

    fn line_text(&self, file: &str, line: usize) -> Option<String> {
        // Built-in modules, and chunks that `load` has compiled, have names in brackets.
        if file.starts_with('[') {
            return None;
        }
        let text = self.world().assets.text_if_present(file).ok()??;
        let line = lexer::lines(&text).nth(line.checked_sub(1)?)?;
        Some(line.trim().chars().take(MAX_EXCERPT_CHARS).collect())
    }

    /// In a game's step it reports an error and lets the tick go on. Anywhere else it passes the error on.
    #[inline]
    pub fn recover(&self, result: Result<(), impl Into<Fault>>) -> Result<(), Fault> {
        self.recover_by(result, |_| {})
    }

    /// Like [`Host::recover`]. If the tick goes on, `turn_off` stops the code that failed.
    #[inline]
    pub fn recover_by(
        &self,
        result: Result<(), impl Into<Fault>>,
        turn_off: impl FnOnce(&mut World),
    ) -> Result<(), Fault> {
        let Err(error) = result else { return Ok(()) };
        let fault = self.with_excerpt(error.into());
        if !self.outside.is_hosted.get() {
            return Err(fault);
        }
        self.outside.report(fault);
        self.budget.renew_by_half();
        turn_off(&mut self.world_mut());
        Ok(())
    }
}
