//! The step and the reply as JSON, for `serve` and for C.

use serde::Serialize;

use crate::embed::Director;
use crate::embed::reply::Reply;
use crate::engine::assets::decode_text;
use crate::engine::error::{Error, Result, ensure, invalid};
use crate::engine::input::Event;
use crate::engine::limits::REQUEST_BYTES;
use crate::engine::playback::{Hit, Physics};
use crate::engine::script::Fault;
use crate::engine::value::Value;

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    reply: &'a Reply,
    error: Option<Problem<'a>>,
}

#[derive(Serialize)]
struct Problem<'a> {
    source: Option<String>,
    message: &'a str,
}

/// One line from a game, as an object that has no fields but these.
fn parse(line: &[u8], fields: &[&str]) -> Result<Value> {
    ensure!(line.len() <= REQUEST_BYTES, "the line is over the limit of {} MiB", REQUEST_BYTES >> 20);
    let value = decode_text("", line)
        .map_err(|_| invalid!("the line is not UTF-8"))
        .and_then(|text| Value::parse_json("", 1, text));
    let value =
        value.map_err(|error| if let Error::File { cause, .. } = error { Error::Invalid(cause) } else { error })?;
    ensure!(matches!(value, Value::Record(_)), "expected a JSON object with \"{}\"", fields[0]);
    value.only(fields).map(|()| value)
}

/// A game's answer to a cast.
pub fn parse_hit(line: &[u8]) -> Result<Option<Hit>> {
    let hit = |answer: Value| {
        let Some(hit) = answer.option::<Value>("hit")? else { return Ok(None) };
        let (distance, normal) = hit
            .option("distance")?
            .zip(hit.option("normal")?)
            .ok_or_else(|| invalid!("a hit needs a distance and a normal"))?;
        Ok(Some(Hit { distance, normal }))
    };
    parse(line, &["hit"]).and_then(hit).map_err(|error| error.within("the answer to a cast"))
}

impl Director {
    /// Runs the step in a line of JSON. A line that is no step gets a reply with an error, and changes nothing.
    pub(crate) fn step_line(&mut self, line: &[u8], physics: Option<&mut dyn Physics>) -> Reply {
        let step = parse(line, &["dt", "events"]).and_then(|step| match step.field("events") {
            Value::Nil | Value::List(_) => Ok(step),
            other => Err(other.mismatch("a list").within("events")),
        });
        match step {
            Ok(step) => {
                let events = step.field("events").items().unwrap_or_default();
                self.run_step(step.field("dt"), events.iter().map(|event| Event::parse(event, &[])), physics)
            }
            Err(error) => self.refuse(error),
        }
    }

    /// Reloads if a file has been saved. If that fails, a reply says so.
    pub(crate) fn take_save(&mut self) {
        let fault = self.reload_if_saved().err();
        self.report(fault);
    }
}

impl Reply {
    /// Appends it as one line of JSON, without the line's end.
    pub(crate) fn write_json(&self, out: &mut Vec<u8>) {
        fn problem(fault: &Fault) -> Problem<'_> {
            Problem { source: fault.place().map(|(file, line)| format!("{file}:{line}")), message: fault.cause() }
        }
        let line = Line { reply: self, error: self.error.as_ref().map(problem) };
        serde_json::to_writer(out, &line).expect("a reply is plain data, and memory takes it");
    }
}
