//! Patches of how long a sequence's waits and actions last, such as the 2 in `wait(2)`.

use super::patch::Patch;
use super::source::{Source, line_number};
use super::splice::{self, Splice};
use super::syntax::{Call, Expr, Form};
use super::writer::Writer;
use crate::engine::error::{Error, Result};
use crate::engine::script::Timing;

/// A number in the source matches a length within this many seconds, since a `Time` is rounded.
const TOLERANCE_SECONDS: f64 = 1e-6;

/// Where in the source a length of time comes from.
#[derive(Clone, Copy)]
enum Length<'a> {
    Number(&'a Expr),
    /// A call of `say` with no `seconds`. The line lasts as long as its voice, or its time for reading.
    Implied(&'a Call),
}

impl Writer {
    /// Gives one wait or action another length. `all` are the timings of its whole sequence.
    pub fn set_length(&mut self, all: &[Timing], timing: &Timing, seconds: &str) -> Result<Patch> {
        let source = self.source_of(&timing.place)?;
        let splices = match find_length(&source, all, timing)? {
            Length::Number(number) => vec![Splice::replace(number.span.clone(), seconds)],
            Length::Implied(say) => {
                let entry = format!("seconds = {seconds}");
                match say.arguments.get(2) {
                    Some(options) => splice::append(&source.text, options, &[entry]),
                    None => vec![Splice::insert(say.arguments[1].span.end, format!(", {{ {entry} }}"))],
                }
            }
        };
        Ok(self.patch(&source, splices))
    }
}

/// If several calls on the line match, the first timing has the first call, and so on.
fn find_length<'a>(source: &'a Source, all: &[Timing], timing: &Timing) -> Result<Length<'a>> {
    let line = line_number(&timing.place)?;
    let mut candidates = Vec::new();
    for call in source.calls_on(line).filter(|call| (call.name == "wait") == is_wait(timing)) {
        if let Some(number) = matching_number(source, call, timing) {
            candidates.push(Length::Number(number));
        } else if is_say_without_seconds(call) {
            candidates.push(Length::Implied(call));
        }
    }
    if candidates.is_empty() {
        return Err(Error::line(&source.file, line, "its length is computed or passed in"));
    }

    // A line with no `seconds` may have any length.
    let matches_any_length = candidates.iter().any(|length| matches!(length, Length::Implied(_)));
    let is_alike = |other: &&Timing| {
        other.place == timing.place
            && is_wait(other) == is_wait(timing)
            && (matches_any_length || lasts(timing, seconds_of(other)))
    };
    let alike: Vec<&Timing> = all.iter().filter(is_alike).collect();
    match alike.iter().position(|other| *other == timing) {
        Some(index) if alike.len() <= candidates.len() => Ok(candidates[index]),
        _ => {
            let cause = format!("this line runs {} times, and an edit would change all", alike.len());
            Err(Error::line(&source.file, line, cause))
        }
    }
}

/// The argument of a call, or else its `duration` or `seconds` option, that equals a timing's length.
fn matching_number<'a>(source: &'a Source, call: &'a Call, timing: &Timing) -> Option<&'a Expr> {
    let mut values: Vec<&Expr> = call.arguments.iter().collect();
    for argument in &call.arguments {
        values.extend(argument.value_of("duration"));
        values.extend(argument.value_of("seconds"));
    }
    // The last match counts, because a fade's opacity comes before its seconds.
    let mut resolved = values.into_iter().filter_map(|value| source.resolve(value, "").ok());
    resolved.rfind(|value| matches!(value.form, Form::Number(Some(seconds)) if lasts(timing, seconds)))
}

fn is_say_without_seconds(call: &Call) -> bool {
    let lacks_seconds = |options: &Expr| options.is_table() && options.field("seconds").is_none();
    call.name == "say" && call.arguments.len() >= 2 && call.arguments.get(2).is_none_or(lacks_seconds)
}

fn is_wait(timing: &Timing) -> bool {
    timing.action.is_none()
}

fn seconds_of(timing: &Timing) -> f64 {
    (timing.span.end - timing.span.start).seconds()
}

fn lasts(timing: &Timing, seconds: f64) -> bool {
    (seconds - seconds_of(timing)).abs() < TOLERANCE_SECONDS
}
