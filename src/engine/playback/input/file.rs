//! The file of `--input`: events written by hand, or a recording of any length.
//!
//! Opening it reads it once. The events of a small file stay in memory. Of a large one only an index does.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek};
use std::path::Path;
use std::rc::Rc;

use super::chunks::{Chunk, Chunks, within};
use super::line::{Context, GameError, Header, Line};
use super::schedule::Schedule;
use crate::engine::assets::{Assets, Files, Folder, decode_text, numbered_lines};
use crate::engine::error::{Error, Result};
use crate::engine::input::{Event, Timed};
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::script::{Fault, Loads, Stored};

/// The largest file whose events stay in memory.
const SMALL_BYTES: u64 = 4 << 20;
/// A chunk has this many bytes, and the rest of its last line.
const CHUNK_BYTES: u64 = 128 << 10;

/// Clones share it. The default has no events.
#[derive(Debug, Clone, Default)]
pub struct InputFile(Rc<Contents>);

#[derive(Debug, Default)]
struct Contents {
    /// The events in order of time, unless `on_disk` has them.
    events: Vec<Timed>,
    on_disk: Option<Chunks>,
    /// The time of the last event.
    last: Option<Time>,
    /// The end and the length of each of a game's steps.
    steps: Vec<(Time, Time)>,
    sets_size: bool,
    /// Whether shotcaller wrote it. Its first release wrote no header.
    is_recording: bool,
    header: Option<Header>,
    stored: Vec<Stored>,
    errors: BTreeSet<GameError>,
    /// The number of a last line that is cut short, and so is left out.
    cut_line: Option<usize>,
}

impl From<Vec<Timed>> for InputFile {
    fn from(events: Vec<Timed>) -> InputFile {
        let mut contents = Contents::default();
        events.iter().for_each(|timed| contents.note_event(timed));
        InputFile(Rc::new(Contents { events, ..contents }))
    }
}

impl Contents {
    fn note_event(&mut self, Timed { time, event }: &Timed) {
        match event {
            Event::Step(length) => {
                self.steps.push((*time, *length));
                self.is_recording = true;
            }
            Event::Size(_) => self.sets_size = true,
            _ => {}
        }
        self.last = self.last.max(Some(*time));
    }

    fn note_context(&mut self, context: Context) {
        match context {
            Context::Header(header) => self.header = Some(header),
            Context::Stored(stored) => self.stored.push(stored),
            Context::Error(error) => drop(self.errors.insert(error)),
        }
        self.is_recording = true;
    }
}

/// One reading of the file, from its start to its end.
#[derive(Default)]
struct Scan {
    keeps_events: bool,
    contents: Contents,
    chunks: Vec<Chunk>,
    is_out_of_order: bool,
    /// The lines that have been read.
    lines: usize,
}

impl Scan {
    fn of(name: &str, mut file: &File, keeps_events: bool) -> Result<Scan> {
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
            if bytes.ends_with(b"\n") && !reader.fill_buf().map_err(unreadable)?.is_empty() {
                scan.add_chunk(name, &bytes)?;
            } else {
                scan.add_last_chunk(name, &bytes)?;
                return Ok(scan);
            }
        }
    }

    /// A crash or a full disk may have cut a recording's last line short.
    fn add_last_chunk(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        let last_break = bytes.trim_ascii_end().iter().rposition(|byte| b"\n\r".contains(byte));
        let (whole, last) = bytes.split_at(last_break.map_or(0, |at| at + 1));
        self.add_chunk(name, whole)?;
        if self.contents.is_recording && is_cut_short(last) {
            self.contents.cut_line = Some(self.lines + 1);
            return Ok(());
        }
        self.add_chunk(name, last)
    }

    fn add_chunk(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        let first_line = self.lines + 1;
        let text = decode_text(name, bytes).map_err(|error| match error {
            Error::File { file, line: Some(line), cause } => Error::line(file, self.lines + line, cause),
            other => other,
        })?;
        // A CR at the very end would count as one more line.
        for (_, line) in numbered_lines(text.strip_suffix('\r').unwrap_or(text)) {
            self.lines += 1;
            self.add_line(name, line)?;
        }
        let start = self.chunks.last().map_or(0, |before| before.bytes.end);
        let last = self.contents.last.unwrap_or_default();
        self.chunks.push(Chunk { bytes: start..start + bytes.len() as u64, first_line, last });
        Ok(())
    }

    fn add_line(&mut self, name: &str, line: &str) -> Result<()> {
        // Nearly all of a long playtest is placements, which are checked when the replay comes to them.
        if let Some(time) = Timed::time_of_placement(line).filter(|_| !self.keeps_events) {
            self.is_out_of_order |= Some(time) < self.contents.last;
            self.contents.last = self.contents.last.max(Some(time));
            return Ok(());
        }
        match Line::parse(name, self.lines, line)? {
            Line::Blank => {}
            Line::Context(context) => self.contents.note_context(context),
            Line::Event(timed) => {
                // This is how the window began a recording with no header.
                let opens_with_size =
                    self.lines == 1 && timed.time == Time::ZERO && matches!(timed.event, Event::Size(_));
                self.contents.is_recording |= opens_with_size && timed.line()? == line;
                self.is_out_of_order |= Some(timed.time) < self.contents.last;
                self.contents.note_event(&timed);
                if self.keeps_events {
                    self.contents.events.push(timed);
                }
            }
        }
        Ok(())
    }
}

/// Whether a line is the beginning of some JSON. After a loss of power, zeros may stand for the rest.
fn is_cut_short(line: &[u8]) -> bool {
    let text = String::from_utf8_lossy(line);
    let beginning = text.trim_end().trim_end_matches('\0');
    !text.trim().is_empty() && serde_json::from_str::<serde_json::Value>(beginning).is_err_and(|it| it.is_eof())
}

impl InputFile {
    pub fn open(path: &Path) -> Result<InputFile> {
        let name = &*path.to_string_lossy();
        let unreadable = |cause: std::io::Error| Error::file(name, cause);
        let folder = Folder(".".into());
        if folder.stream(path).map_err(unreadable)?.is_none() {
            return Err(Assets::new(Rc::new(folder)).missing(name));
        }
        let file = File::open(path).map_err(unreadable)?;
        let length = file.metadata().map_err(unreadable)?.len();
        let mut scan = Scan::of(name, &file, length <= SMALL_BYTES)?;
        if scan.is_out_of_order && !scan.keeps_events {
            if length > limits::FILE_BYTES {
                let limit = limits::FILE_BYTES >> 20;
                return Err(Error::file(name, format!("a file of over {limit} MiB needs its events in order of time")));
            }
            scan = Scan::of(name, &file, true)?;
        }
        let mut contents = scan.contents;
        contents.events.sort_by_key(|timed| timed.time);
        contents.steps.sort_by_key(|(end, _)| *end);
        contents.on_disk = (!scan.keeps_events).then(|| Chunks::new(name, file, scan.chunks));
        Ok(InputFile(Rc::new(contents)))
    }

    /// How the recorded run was begun.
    pub fn header(&self) -> Option<&Header> {
        self.0.header.as_ref()
    }

    /// The number of a last line that was cut short, and is left out.
    pub fn cut_line(&self) -> Option<usize> {
        self.0.cut_line
    }

    /// Whether an event gives the picture's size.
    pub fn sets_size(&self) -> bool {
        self.0.sets_size
    }

    /// For a recording, the storage that its replay reads.
    pub fn loads(&self) -> Option<Loads> {
        self.0.is_recording.then(|| Loads::of_recording(&self.0.stored))
    }

    pub fn errors(&self) -> impl Iterator<Item = &GameError> {
        self.0.errors.iter()
    }

    /// Whether the recorded game had this error. An edit may have moved its line or changed it, but not both.
    pub fn had(&self, fault: &Fault) -> bool {
        // With no header it has no errors either. One that is in no line of the script is of the game's own events.
        if self.0.header.is_none() && fault.place().is_none() {
            return true;
        }
        let now = GameError::of(fault);
        let least = GameError { cause: now.cause.clone(), source: None, code: None };
        let mut same_cause = self.0.errors.range(least..).take_while(|then| then.cause == now.cause);
        same_cause.any(|then| then.source.is_none() || then.source == now.source || then.code == now.code)
    }

    pub(super) fn last(&self) -> Option<Time> {
        self.0.last
    }

    pub(super) fn schedule(&self) -> Schedule {
        let mut schedule = Schedule::default();
        for (end, length) in &self.0.steps {
            schedule.add_recorded(*end, *length);
        }
        schedule
    }

    /// Visits the events [`within`] two moments.
    pub(super) fn between(&self, times: [Time; 2], mut visit: impl FnMut(&Timed)) -> Result<()> {
        within(&self.0.events, times).iter().for_each(&mut visit);
        self.0.on_disk.as_ref().map_or(Ok(()), |chunks| chunks.between(times, visit))
    }

    /// Visits every event.
    pub fn each(&self, mut visit: impl FnMut(&Timed) -> Result<()>) -> Result<()> {
        let Some(chunks) = &self.0.on_disk else { return self.0.events.iter().try_for_each(visit) };
        (0..chunks.list().len()).try_for_each(|index| chunks.read(index)?.iter().try_for_each(&mut visit))
    }
}
