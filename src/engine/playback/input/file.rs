//! The file of `--input`: events that were written by hand, or a recording of any length.

use std::fs::File;
use std::path::Path;
use std::rc::Rc;

use super::chunks::ChunkedFile;
use super::interval::Interval;
use super::line::{GameError, RecordingHeader};
use super::scan::{Scan, Summary};
use super::schedule::Schedule;
use crate::engine::assets::{Assets, Files, Folder};
use crate::engine::error::{Error, Result};
use crate::engine::input::TimedEvent;
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::script::{Fault, Loads};

/// The largest file whose events stay in memory. Of a larger one only an index does.
const IN_MEMORY_BYTES: u64 = 4 << 20;

/// Clones share its contents. The default has no events.
#[derive(Debug, Clone, Default)]
pub struct InputFile {
    summary: Rc<Summary>,
    events: Rc<Events>,
}

/// In order of time.
#[derive(Debug)]
enum Events {
    InMemory(Vec<TimedEvent>),
    OnDisk(ChunkedFile),
}

impl Default for Events {
    fn default() -> Events {
        Events::InMemory(Vec::new())
    }
}

impl From<Vec<TimedEvent>> for InputFile {
    fn from(events: Vec<TimedEvent>) -> InputFile {
        let mut summary = Summary::default();
        for timed in &events {
            summary.add_event(timed);
        }
        InputFile { summary: Rc::new(summary), events: Rc::new(Events::InMemory(events)) }
    }
}

impl InputFile {
    pub fn open(path: &Path) -> Result<InputFile> {
        let name = &*path.to_string_lossy();
        let unreadable = |cause: std::io::Error| Error::file(name, cause);
        let folder = Folder(".".into());
        if folder.stream(path).map_err(unreadable)?.is_none() {
            return Err(Assets::new(Rc::new(folder)).missing_file_error(name));
        }
        let file = File::open(path).map_err(unreadable)?;
        let length = file.metadata().map_err(unreadable)?.len();
        let mut scan = Scan::of(name, &file, length <= IN_MEMORY_BYTES)?;
        // Events can be sorted only in memory.
        if scan.is_out_of_order && !scan.keeps_events {
            if length > limits::FILE_BYTES {
                let limit = limits::FILE_BYTES >> 20;
                return Err(Error::file(name, format!("a file of over {limit} MiB needs its events in order of time")));
            }
            scan = Scan::of(name, &file, true)?;
        }
        scan.summary.game_steps.sort_by_key(|step| step.end);
        let events = if scan.keeps_events {
            scan.events.sort_by_key(|timed| timed.time);
            Events::InMemory(scan.events)
        } else {
            Events::OnDisk(ChunkedFile::new(name, file, scan.chunks))
        };
        Ok(InputFile { summary: Rc::new(scan.summary), events: Rc::new(events) })
    }

    /// How the recorded run was begun.
    pub fn header(&self) -> Option<&RecordingHeader> {
        self.summary.header.as_ref()
    }

    /// The number of a last line that was cut short, and is left out.
    pub fn cut_line(&self) -> Option<usize> {
        self.summary.cut_line
    }

    /// Whether an event gives the picture's size.
    pub fn sets_size(&self) -> bool {
        self.summary.sets_size
    }

    /// For a recording, the storage that its replay reads.
    pub fn loads(&self) -> Option<Loads> {
        self.summary.is_recording.then(|| Loads::of_recording(&self.summary.stored))
    }

    /// The errors that the recorded game went on after.
    pub fn errors(&self) -> impl Iterator<Item = &GameError> {
        self.summary.errors.iter()
    }

    /// Whether the recorded game had this error. An edit may have moved its line or changed that line, but not both.
    pub fn has_error(&self, fault: &Fault) -> bool {
        // A file with no header lists no errors. An error in no line of the script comes from the game's own events, so
        // the game had it too.
        if self.summary.header.is_none() && fault.place().is_none() {
            return true;
        }
        let error = GameError::of(fault);
        let first_of_cause = GameError { cause: error.cause.clone(), source: None, code: None };
        let from_cause = self.summary.errors.range(first_of_cause..);
        let mut same_cause = from_cause.take_while(|recorded| recorded.cause == error.cause);
        same_cause
            .any(|recorded| recorded.source.is_none() || recorded.source == error.source || recorded.code == error.code)
    }

    pub(super) fn last_time(&self) -> Option<Time> {
        self.summary.last_time
    }

    pub(super) fn schedule(&self) -> Schedule {
        let mut schedule = Schedule::default();
        for step in &self.summary.game_steps {
            schedule.add_recorded(step.end, step.length);
        }
        schedule
    }

    pub(super) fn visit(&self, interval: Interval, mut visit: impl FnMut(&TimedEvent)) -> Result<()> {
        match &*self.events {
            Events::InMemory(events) => {
                for timed in interval.select(events) {
                    visit(timed);
                }
                Ok(())
            }
            Events::OnDisk(file) => file.visit(interval, visit),
        }
    }

    pub fn visit_all(&self, mut visit: impl FnMut(&TimedEvent) -> Result<()>) -> Result<()> {
        match &*self.events {
            Events::InMemory(events) => events.iter().try_for_each(visit),
            Events::OnDisk(file) => {
                for index in 0..file.chunks().len() {
                    file.events_of(index)?.iter().try_for_each(&mut visit)?;
                }
                Ok(())
            }
        }
    }
}
