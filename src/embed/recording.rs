//! The file of `--record-input`. It is kept up to date as the run goes, so that even a kill loses little.
//!
//! A run writes only to the file that it made, which it keeps open. A later run renames that file and makes its own,
//! so two runs never share one.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::engine::error::{Result, ensure};
use crate::engine::files::{FolderLock, cannot_write, folder_of, move_to_backup, real_path, refuse_to_replace};
use crate::engine::limits;
use crate::engine::playback::{Context, GameError, Header, Line, Playback};
use crate::engine::script::Fault;

const PERIOD: Duration = Duration::from_millis(500);
/// Errors that are remembered, so that one which comes in every step is written once.
const KNOWN_ERRORS: usize = 10 * limits::FAULTS;

pub struct Recording {
    path: PathBuf,
    file: File,
    /// The file's state after each write. After a seek or a failed write, it is cut back to one of these.
    marks: Vec<Mark>,
    /// Whether the file ends at the last of those.
    ends_at_mark: bool,
    known_errors: BTreeSet<GameError>,
    unwritten_errors: Vec<GameError>,
    due: Instant,
    /// Whether the user has been told that it cannot be written.
    failing: bool,
}

/// How much the file holds.
#[derive(Clone, Copy, Default)]
struct Mark {
    bytes: u64,
    live_events: usize,
    stored_files: usize,
}

/// Whether a file is empty, or begins with a line of an input file.
fn is_input_file(path: &Path) -> bool {
    let Ok(file) = File::open(path) else { return false };
    for line in BufReader::new(file.take(limits::FILE_BYTES)).lines() {
        match line.map(|line| Line::parse("", 1, line.trim_start_matches('\u{feff}'))) {
            Ok(Ok(Line::Blank)) => {}
            Ok(Ok(_)) => return true,
            _ => return false,
        }
    }
    true
}

impl Recording {
    /// Makes the file, with all the input so far. Also returns where an earlier recording of that name has gone.
    pub fn begin(path: &Path, playback: &Playback) -> Result<(Recording, Option<PathBuf>)> {
        ensure!(playback.inputs().is_held_from_start(), "a recording must begin before the first step");
        let real = real_path(path);
        let _lock = FolderLock::take(folder_of(&real))?;
        let mut earlier = None;
        if real.exists() {
            if !real.is_file() || !is_input_file(&real) {
                return Err(refuse_to_replace(path, "this file is not a recording of input"));
            }
            // A recording is never empty once its lock is free.
            if real.metadata().is_ok_and(|about| about.len() > 0) {
                earlier = Some(move_to_backup(&real)?);
            }
        }
        let mut recording = Recording {
            path: path.to_owned(),
            file: File::create(&real).map_err(|cause| cannot_write(path, cause))?,
            marks: Vec::new(),
            ends_at_mark: true,
            known_errors: BTreeSet::new(),
            unwritten_errors: Vec::new(),
            due: Instant::now(),
            failing: false,
        };
        recording.write(playback)?;
        Ok((recording, earlier))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Has the next write hold an error that the game has gone on after.
    pub fn add_error(&mut self, fault: &Fault) {
        if self.known_errors.len() >= KNOWN_ERRORS {
            self.known_errors.clear();
        }
        let error = GameError::of(fault);
        if self.known_errors.insert(error.clone()) {
            self.unwritten_errors.push(error);
        }
    }

    /// Writes now and then. A failure is tried again each time, and returned only the first.
    pub fn keep_up(&mut self, playback: &Playback) -> Result<()> {
        if Instant::now() < self.due {
            return Ok(());
        }
        let written = self.write(playback);
        self.due = Instant::now() + PERIOD;
        if std::mem::replace(&mut self.failing, written.is_err()) { Ok(()) } else { written }
    }

    /// Adds what is new, after cutting off any input that has changed since it was written.
    pub fn write(&mut self, playback: &Playback) -> Result<()> {
        let inputs = playback.inputs();
        let unchanged = inputs.take_unchanged();
        while self.marks.pop_if(|mark| mark.live_events > unchanged).is_some() {
            self.ends_at_mark = false;
        }
        let from = self.marks.last().copied().unwrap_or_default();
        let failed = |cause: std::io::Error| cannot_write(&self.path, cause);
        if !std::mem::take(&mut self.ends_at_mark) {
            self.file.set_len(from.bytes).map_err(failed)?;
            self.file.seek(SeekFrom::Start(from.bytes)).map_err(failed)?;
        }

        let mut mark = Mark { live_events: inputs.live_count(), ..from };
        let mut out = BufWriter::new(&self.file);
        let mut write_line = |line: String| {
            mark.bytes += line.len() as u64 + 1;
            writeln!(out, "{line}").map_err(failed)
        };
        let launch = playback.launch();
        if self.marks.is_empty() {
            write_line(Context::Header(Header::new(launch.seed, launch.sequence.clone(), launch.size)).line()?)?;
            inputs.file.errors().try_for_each(|error| write_line(Context::Error(error.clone()).line()?))?;
            inputs.file.each(|timed| write_line(timed.line()?))?;
        }
        // These go before the step that they belong to, so that a file which is cut short has them with it.
        for stored in launch.loads.began_with(from.stored_files) {
            write_line(Context::Stored(stored).line()?)?;
            mark.stored_files += 1;
        }
        for error in &self.unwritten_errors {
            write_line(Context::Error(error.clone()).line()?)?;
        }
        inputs.each_live_from(from.live_events, |timed| write_line(timed.line()?))?;
        out.flush().map_err(failed)?;

        self.unwritten_errors.clear();
        self.ends_at_mark = true;
        // Input that has been forgotten cannot change, and a mark is of no use beside a later one of the same input.
        let forgotten = self.marks.partition_point(|earlier| earlier.live_events < inputs.forgotten());
        self.marks.drain(..forgotten);
        self.marks.pop_if(|last| last.live_events == mark.live_events);
        self.marks.push(mark);
        Ok(())
    }
}

/// What the user is told of a recording that has made way.
pub fn kept_as(earlier: &Path) -> String {
    format!("the earlier recording is kept as {}", earlier.file_name().unwrap_or_default().display())
}
