//! A line of an input file. Besides events, a recording has all else that its run depended on, and its errors.

use glam::UVec2;
use serde::{Deserialize, Serialize};

use crate::engine::error::{Error, Result, ensure, invalid};
use crate::engine::input::{Event, TimedEvent};
use crate::engine::script::{Fault, Stored};
use crate::engine::value::{Text, Value};

/// The version of the format that this release writes and reads.
const FORMAT: i64 = 1;

pub enum InputLine {
    Blank,
    Event(TimedEvent),
    Context(ContextLine),
}

/// A line of a recording that is no event.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum ContextLine {
    Header(RecordingHeader),
    /// A storage file, as it was when the run began.
    Stored(Stored),
    Error(GameError),
}

/// How the run was begun. It is a recording's first line.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct RecordingHeader {
    format: i64,
    pub seed: i64,
    pub sequence: Option<String>,
    pub size: UVec2,
}

/// An error that a game went on after.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct GameError {
    #[serde(rename = "error")]
    pub cause: String,
    /// Its `file:line`.
    pub source: Option<String>,
    /// The text of that line.
    pub code: Option<String>,
}

impl InputLine {
    /// `text` is the line of that number in `file`.
    pub fn parse(file: &str, number: usize, text: &str) -> Result<InputLine> {
        if text.trim().is_empty() {
            return Ok(InputLine::Blank);
        }
        let value = Value::parse_json(file, number, text)?;
        InputLine::from_json(&value).map_err(|cause| Error::line(file, number, cause))
    }

    fn from_json(line: &Value) -> Result<InputLine> {
        let has = |field: &str| !line.field(field).is_nil();
        Ok(if has("format") {
            InputLine::Context(ContextLine::Header(RecordingHeader::parse(line)?))
        } else if has("storage") {
            InputLine::Context(ContextLine::Stored(deserialize(line)?))
        } else if has("error") {
            InputLine::Context(ContextLine::Error(deserialize(line)?))
        } else {
            InputLine::Event(TimedEvent::parse(line)?)
        })
    }
}

fn deserialize<T: serde::de::DeserializeOwned>(line: &Value) -> Result<T> {
    serde_json::from_value(line.to_json()?).map_err(|cause| invalid!("{cause}"))
}

impl GameError {
    /// A suggested name is left out, since any edit may change that.
    pub fn of(fault: &Fault) -> GameError {
        let cause = fault.cause().split("; did you mean").next().unwrap_or_default();
        GameError {
            cause: cause.to_owned(),
            source: fault.place().map(|(file, line)| format!("{file}:{line}")),
            code: fault.excerpt().map(str::to_owned),
        }
    }
}

impl RecordingHeader {
    pub fn new(seed: u64, sequence: Option<String>, size: UVec2) -> RecordingHeader {
        RecordingHeader { format: FORMAT, seed: seed as i64, sequence, size }
    }

    fn parse(line: &Value) -> Result<RecordingHeader> {
        let format: i64 = line.option("format")?.unwrap_or_default();
        ensure!(format == FORMAT, "this recording has format {format}, which needs a newer shotcaller");
        // An integer is taken as it is, since a float cannot hold every seed.
        let seed = match line.field("seed") {
            Value::Integer(seed) => *seed,
            _ => line.option("seed")?.unwrap_or_default(),
        };
        let sequence = line.option::<Text>("sequence")?.map(|name| name.to_string());
        Ok(RecordingHeader { format, seed, sequence, size: Event::parse_size(line)? })
    }
}

impl ContextLine {
    /// Its line in a recording, without the line's end.
    pub fn line(&self) -> Result<String> {
        serde_json::to_string(self).map_err(|cause| Error::Invalid(cause.to_string()))
    }
}
