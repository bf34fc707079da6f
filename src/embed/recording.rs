//! The file of `--record-input`. It is kept up to date as the run goes, so that even a kill loses little.
//!
//! A run writes only to the file that it made, which it keeps open. A later run renames that file and makes its own,
//! so two runs never share one.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::engine::assets::decode_utf8;
use crate::engine::error::{Result, ensure};
use crate::engine::files::{FolderLock, cannot_write, folder_of, move_to_backup, real_path, refuse_to_replace};
use crate::engine::limits;
use crate::engine::playback::{ContextLine, GameError, InputLine, Playback, RecordingHeader};
use crate::engine::script::Fault;

/// How often [`Recording::write_if_due`] writes.
const WRITE_PERIOD: Duration = Duration::from_millis(500);
/// How many errors are remembered, so that one which comes in every step is written once.
const KNOWN_ERRORS: usize = 10 * limits::FAULTS;

pub struct Recording {
    path: PathBuf,
    file: File,
    /// What the file held after each write. After a seek or a failed write, it is cut back to one of these.
    extents: Vec<Extent>,
    /// Whether the file may hold more than the last of those says.
    needs_truncating: bool,
    known_errors: BTreeSet<GameError>,
    unwritten_errors: Vec<GameError>,
    next_write: Instant,
    /// Whether the user has been told that it cannot be written.
    is_failing: bool,
}

/// How much the file holds.
#[derive(Clone, Copy, Default)]
struct Extent {
    bytes: u64,
    live_events: usize,
    stored_files: usize,
}

/// Appends lines to the file, and counts the file's bytes.
struct LineWriter<'a> {
    out: BufWriter<&'a File>,
    /// For errors.
    path: &'a Path,
    bytes: u64,
}

impl LineWriter<'_> {
    fn write(&mut self, line: &str) -> Result<()> {
        self.bytes += line.len() as u64 + 1;
        writeln!(self.out, "{line}").map_err(|cause| cannot_write(self.path, cause))
    }

    fn write_context(&mut self, context: ContextLine) -> Result<()> {
        self.write(&context.line()?)
    }

    /// Writes the header, and all that the run's own input file has.
    fn write_beginning(&mut self, playback: &Playback) -> Result<()> {
        let launch = playback.launch();
        self.write_context(ContextLine::Header(RecordingHeader::new(
            launch.seed,
            launch.sequence.clone(),
            launch.size,
        )))?;
        let input_file = &playback.inputs().file;
        for error in input_file.errors() {
            self.write_context(ContextLine::Error(error.clone()))?;
        }
        input_file.visit_all(|timed| self.write(&timed.line()?))
    }
}

impl Recording {
    /// Makes the file, with all the input so far. Also returns where an earlier recording of that name has gone.
    pub fn begin(path: &Path, playback: &Playback) -> Result<(Recording, Option<PathBuf>)> {
        ensure!(playback.inputs().is_held_from(0), "a recording must begin before the first step");
        let real = real_path(path);
        let _lock = FolderLock::take(folder_of(&real))?;
        let mut earlier = None;
        if real.exists() {
            if !real.is_file() || !is_input_file(&real) {
                return Err(refuse_to_replace(path, "this file is not a recording of input"));
            }
            // An empty file is no other run's, since a run writes its header before it frees the lock.
            if real.metadata().is_ok_and(|metadata| metadata.len() > 0) {
                earlier = Some(move_to_backup(&real)?);
            }
        }
        let mut recording = Recording {
            path: path.to_owned(),
            file: File::create(&real).map_err(|cause| cannot_write(path, cause))?,
            extents: Vec::new(),
            needs_truncating: false,
            known_errors: BTreeSet::new(),
            unwritten_errors: Vec::new(),
            next_write: Instant::now(),
            is_failing: false,
        };
        recording.write(playback)?;
        Ok((recording, earlier))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Adds an error that the game has gone on after to the next write.
    pub fn add_error(&mut self, fault: &Fault) {
        if self.known_errors.len() >= KNOWN_ERRORS {
            self.known_errors.clear();
        }
        let error = GameError::of(fault);
        if self.known_errors.insert(error.clone()) {
            self.unwritten_errors.push(error);
        }
    }

    /// Writes, if the last write was long enough ago. Of several failures in a row, it returns only the first.
    pub fn write_if_due(&mut self, playback: &Playback) -> Result<()> {
        if Instant::now() < self.next_write {
            return Ok(());
        }
        let written = self.write(playback);
        self.next_write = Instant::now() + WRITE_PERIOD;
        let was_failing = self.is_failing;
        self.is_failing = written.is_err();
        if was_failing { Ok(()) } else { written }
    }

    /// Adds what is new, after cutting off any input that has changed since it was written.
    pub fn write(&mut self, playback: &Playback) -> Result<()> {
        let unchanged_events = playback.inputs().take_unchanged_count();
        while self.extents.pop_if(|extent| extent.live_events > unchanged_events).is_some() {
            self.needs_truncating = true;
        }
        let valid = self.extents.last().copied().unwrap_or_default();
        if self.needs_truncating {
            self.truncate(valid.bytes).map_err(|cause| cannot_write(&self.path, cause))?;
        }
        // A write that fails may leave a part of a line.
        self.needs_truncating = true;
        let extent = self.append(playback, valid)?;
        self.needs_truncating = false;
        self.unwritten_errors.clear();

        // Input that has been forgotten cannot change, so the file is never cut back into it.
        let forgotten_events = playback.inputs().forgotten_count();
        let obsolete = self.extents.partition_point(|earlier| earlier.live_events < forgotten_events);
        self.extents.drain(..obsolete);
        self.extents.pop_if(|last| last.live_events == extent.live_events);
        self.extents.push(extent);
        Ok(())
    }

    fn truncate(&mut self, bytes: u64) -> std::io::Result<()> {
        self.file.set_len(bytes)?;
        self.file.seek(SeekFrom::Start(bytes))?;
        Ok(())
    }

    /// Writes all that follows what the file holds, and returns what it then holds.
    fn append(&self, playback: &Playback, held: Extent) -> Result<Extent> {
        let mut writer = LineWriter { out: BufWriter::new(&self.file), path: &self.path, bytes: held.bytes };
        if self.extents.is_empty() {
            writer.write_beginning(playback)?;
        }
        // Storage and errors go before the step that they belong to, so that a file which is cut short has them too.
        let mut stored_files = held.stored_files;
        for stored in playback.launch().loads.began_with(held.stored_files) {
            writer.write_context(ContextLine::Stored(stored))?;
            stored_files += 1;
        }
        for error in &self.unwritten_errors {
            writer.write_context(ContextLine::Error(error.clone()))?;
        }
        let inputs = playback.inputs();
        inputs.visit_live_from(held.live_events, |timed| writer.write(&timed.line()?))?;
        writer.out.flush().map_err(|cause| cannot_write(&self.path, cause))?;
        Ok(Extent { bytes: writer.bytes, live_events: inputs.live_count(), stored_files })
    }
}

/// Whether a file is blank, or begins with a line of an input file.
fn is_input_file(path: &Path) -> bool {
    let Ok(file) = File::open(path) else { return false };
    for bytes in BufReader::new(file.take(limits::FILE_BYTES)).split(b'\n') {
        let Ok(bytes) = bytes else { return false };
        match decode_utf8("", &bytes).and_then(|text| InputLine::parse("", 1, text)) {
            Ok(InputLine::Blank) => {}
            Ok(_) => return true,
            Err(_) => return false,
        }
    }
    true
}

/// What the user is told of an earlier recording that has been renamed.
pub fn earlier_recording_note(earlier: &Path) -> String {
    format!("the earlier recording is kept as {}", earlier.file_name().unwrap_or_default().display())
}
