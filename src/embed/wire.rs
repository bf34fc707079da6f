//! The step and the reply as JSON, for `serve` and for C.

use serde::Serialize;

use super::Director;
use super::reply::Reply;
use crate::engine::assets::decode_utf8;
use crate::engine::error::{Error, Result, ensure, invalid};
use crate::engine::input::Event;
use crate::engine::limits::REQUEST_BYTES;
use crate::engine::playback::{Hit, Physics};
use crate::engine::script::Fault;
use crate::engine::value::Value;

/// The JSON that `trace` prints for a frame, plus `error`.
#[derive(Serialize)]
struct JsonReply<'a> {
    #[serde(flatten)]
    reply: &'a Reply,
    error: Option<JsonFault<'a>>,
}

#[derive(Serialize)]
struct JsonFault<'a> {
    /// Its `file:line`.
    source: Option<String>,
    message: &'a str,
}

impl JsonFault<'_> {
    fn of(fault: &Fault) -> JsonFault<'_> {
        JsonFault { source: fault.place().map(|(file, line)| format!("{file}:{line}")), message: fault.cause() }
    }
}

/// Reads one line from a game, as an object that has no fields but these. The first is the one that it must have.
fn parse_object(line: &[u8], fields: &[&str]) -> Result<Value> {
    ensure!(line.len() <= REQUEST_BYTES, "the line is over the limit of {} MiB", REQUEST_BYTES >> 20);
    let text = decode_utf8("", line).map_err(|_| invalid!("the line is not UTF-8"))?;
    // The line is in no file, so an error names none.
    let no_file = "";
    let object = Value::parse_json(no_file, 1, text).map_err(|error| match error {
        Error::File { cause, .. } => Error::Invalid(cause),
        other => other,
    })?;
    ensure!(matches!(object, Value::Record(_)), "expected a JSON object with \"{}\"", fields[0]);
    object.check_option_names(fields)?;
    Ok(object)
}

fn parse_step(line: &[u8]) -> Result<Value> {
    let step = parse_object(line, &["dt", "events"])?;
    match step.field("events") {
        Value::Nil | Value::List(_) => Ok(step),
        other => Err(other.mismatch("a list").within("events")),
    }
}

/// Reads a game's answer to a cast.
pub fn parse_hit(line: &[u8]) -> Result<Option<Hit>> {
    let hit = parse_object(line, &["hit"]).and_then(|answer| hit_in(&answer));
    hit.map_err(|error| error.within("the answer to a cast"))
}

fn hit_in(answer: &Value) -> Result<Option<Hit>> {
    let Some(hit) = answer.option::<Value>("hit")? else { return Ok(None) };
    match (hit.option("distance")?, hit.option("normal")?) {
        (Some(distance), Some(normal)) => Ok(Some(Hit { distance, normal })),
        _ => Err(invalid!("a hit needs a distance and a normal")),
    }
}

impl Director {
    /// Runs the step in a line of JSON. A line that is not a valid step gets a reply with an error, and changes nothing.
    pub(crate) fn step_line(&mut self, line: &[u8], physics: Option<&mut dyn Physics>) -> Reply {
        let step = match parse_step(line) {
            Ok(step) => step,
            Err(error) => return self.refuse(error),
        };
        let events = step.field("events").items().unwrap_or_default();
        self.answer_step(step.field("dt"), events.iter().map(|event| Event::parse(event, &[])), physics)
    }
}

impl Reply {
    /// Appends it as one line of JSON, without the line's end.
    pub(crate) fn write_json(&self, out: &mut Vec<u8>) {
        let json = JsonReply { reply: self, error: self.error.as_ref().map(JsonFault::of) };
        serde_json::to_writer(out, &json).expect("a reply is plain data, and a Vec takes any bytes");
    }
}
