//! Reads an input file once, from its start to its end, to check it and to index it.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek};

use super::chunks::Chunk;
use super::line::{ContextLine, GameError, InputLine, RecordingHeader};
use crate::engine::assets::{decode_utf8, numbered_lines};
use crate::engine::error::{Error, Result};
use crate::engine::input::{Event, TimedEvent};
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::script::Stored;

/// A chunk has this many bytes, and the rest of its last line.
const CHUNK_BYTES: u64 = 128 << 10;

/// All that is known of an input file, apart from the events themselves.
#[derive(Debug, Default)]
pub struct Summary {
    /// The time of the last event.
    pub last_time: Option<Time>,
    pub game_steps: Vec<RecordedStep>,
    pub sets_size: bool,
    /// Whether shotcaller wrote the file. Its first release wrote no header.
    pub is_recording: bool,
    pub header: Option<RecordingHeader>,
    pub stored: Vec<Stored>,
    pub errors: BTreeSet<GameError>,
    /// The number of a last line that is cut short, and so is left out.
    pub cut_line: Option<usize>,
}

/// One of a game's steps, as a recording gives it.
#[derive(Debug)]
pub struct RecordedStep {
    pub end: Time,
    pub length: Time,
}

impl Summary {
    pub fn add_event(&mut self, TimedEvent { time, event }: &TimedEvent) {
        match event {
            Event::Step(length) => {
                self.game_steps.push(RecordedStep { end: *time, length: *length });
                self.is_recording = true;
            }
            Event::Size(_) => self.sets_size = true,
            _ => {}
        }
        self.last_time = self.last_time.max(Some(*time));
    }

    fn add_context(&mut self, context: ContextLine) {
        match context {
            ContextLine::Header(header) => self.header = Some(header),
            ContextLine::Stored(stored) => self.stored.push(stored),
            ContextLine::Error(error) => {
                self.errors.insert(error);
            }
        }
        self.is_recording = true;
    }
}

#[derive(Default)]
pub struct Scan {
    pub summary: Summary,
    pub keeps_events: bool,
    /// In the file's order. Empty unless `keeps_events`.
    pub events: Vec<TimedEvent>,
    pub chunks: Vec<Chunk>,
    /// Whether some event is earlier than one above it.
    pub is_out_of_order: bool,
    lines_read: usize,
}

impl Scan {
    /// `name` is the file's, for errors.
    pub fn of(name: &str, mut file: &File, keeps_events: bool) -> Result<Scan> {
        let unreadable = |cause: std::io::Error| Error::file(name, cause);
        file.rewind().map_err(unreadable)?;
        let mut reader = BufReader::new(file);
        let mut scan = Scan { keeps_events, ..Scan::default() };
        let mut bytes = Vec::new();
        loop {
            bytes.clear();
            reader.by_ref().take(CHUNK_BYTES).read_to_end(&mut bytes).map_err(unreadable)?;
            reader.by_ref().take(limits::FILE_BYTES).read_until(b'\n', &mut bytes).map_err(unreadable)?;
            // With no line's end, this was the end of the file, though a game may have added more since.
            let is_last = !bytes.ends_with(b"\n") || reader.fill_buf().map_err(unreadable)?.is_empty();
            if is_last {
                scan.add_last_chunk(name, &bytes)?;
                return Ok(scan);
            }
            scan.add_chunk(name, &bytes)?;
        }
    }

    /// A crash or a full disk may have cut a recording's last line short.
    fn add_last_chunk(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        let last_break = bytes.trim_ascii_end().iter().rposition(|byte| matches!(byte, b'\n' | b'\r'));
        let (earlier_lines, last_line) = bytes.split_at(last_break.map_or(0, |offset| offset + 1));
        self.add_chunk(name, earlier_lines)?;
        if self.summary.is_recording && is_cut_short(last_line) {
            self.summary.cut_line = Some(self.lines_read + 1);
            return Ok(());
        }
        self.add_chunk(name, last_line)
    }

    fn add_chunk(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        let first_line = self.lines_read + 1;
        // The decoder counts lines from the chunk's start.
        let text = decode_utf8(name, bytes).map_err(|error| match error {
            Error::File { file, line: Some(line), cause } => Error::line(file, self.lines_read + line, cause),
            other => other,
        })?;
        // A CR at the very end would count as one more line.
        for (_, line) in numbered_lines(text.strip_suffix('\r').unwrap_or(text)) {
            self.lines_read += 1;
            self.add_line(name, line)?;
        }
        let start = self.chunks.last().map_or(0, |previous| previous.bytes.end);
        let last_time = self.summary.last_time.unwrap_or_default();
        self.chunks.push(Chunk { bytes: start..start + bytes.len() as u64, first_line, last_time });
        Ok(())
    }

    fn add_line(&mut self, name: &str, line: &str) -> Result<()> {
        // Nearly all of a long playtest is placements. They are parsed only when the replay comes to them.
        if !self.keeps_events
            && let Some(time) = TimedEvent::time_of_placement(line)
        {
            self.note_time(time);
            return Ok(());
        }
        match InputLine::parse(name, self.lines_read, line)? {
            InputLine::Blank => {}
            InputLine::Context(context) => self.summary.add_context(context),
            InputLine::Event(timed) => {
                if self.lines_read == 1 && begins_recording_without_header(&timed, line)? {
                    self.summary.is_recording = true;
                }
                self.note_time(timed.time);
                self.summary.add_event(&timed);
                if self.keeps_events {
                    self.events.push(timed);
                }
            }
        }
        Ok(())
    }

    fn note_time(&mut self, time: Time) {
        self.is_out_of_order |= Some(time) < self.summary.last_time;
        self.summary.last_time = self.summary.last_time.max(Some(time));
    }
}

/// The first release's window began each recording with the picture's size, spelt exactly as shotcaller writes it.
fn begins_recording_without_header(timed: &TimedEvent, line: &str) -> Result<bool> {
    Ok(timed.time == Time::ZERO && matches!(timed.event, Event::Size(_)) && timed.line()? == line)
}

/// Whether a line is only the beginning of some JSON. After a loss of power, zeros may stand for the rest.
fn is_cut_short(line: &[u8]) -> bool {
    let text = String::from_utf8_lossy(line);
    let beginning = text.trim_end().trim_end_matches('\0');
    !text.trim().is_empty() && serde_json::from_str::<serde_json::Value>(beginning).is_err_and(|error| error.is_eof())
}
