//! A run's effects outside its world: printed lines, notes, reported errors and storage. A replay repeats none.

use std::cell::{Cell, OnceCell, RefCell};
use std::io::Write;
use std::rc::Rc;

use super::storage::Store;
use super::{Fault, Launch, SourceMap};
use crate::engine::error::Error;
use crate::engine::limits;

/// The most notes that wait to be taken. Later ones are dropped.
const MAX_NOTES: usize = 100;

/// Where `print` writes to.
pub trait Log {
    /// Takes a line with its line break. Lua's strings need not be UTF-8.
    fn print(&self, line: &[u8]);
}

pub struct StandardError;

impl Log for StandardError {
    fn print(&self, line: &[u8]) {
        // If standard error is closed, there is nowhere to report that.
        std::io::stderr().write_all(line).ok();
    }
}

/// Drops what is printed.
pub struct NoLog;

impl Log for NoLog {
    fn print(&self, _: &[u8]) {}
}

/// Whether a part of a run is happening for the first time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// The first time.
    Live,
    /// As for a saved script's top level: the script prints, but stores nothing, and loads what the first run did.
    Rerun,
    /// Like `Rerun`, but the script does not print either.
    Replay,
}

pub struct Outside {
    pub mode: Cell<Mode>,
    pub store: RefCell<Store>,
    /// Whether this tick is part of a game's step, and so goes on after an error.
    pub is_hosted: Cell<bool>,
    /// Whether the script has printed or used the storage, or there has been a note, since this was last cleared.
    pub has_been_used: Cell<bool>,
    pub source_map: Option<RefCell<SourceMap>>,
    /// The errors that the run has gone on after.
    faults: RefCell<Vec<Fault>>,
    log: Rc<dyn Log>,
    notes: RefCell<Vec<String>>,
    /// The first missing file that the run went on without.
    missing_file: OnceCell<Error>,
}

impl Outside {
    pub fn new(launch: &Launch, mode: Mode) -> Outside {
        Outside {
            mode: Cell::new(mode),
            store: RefCell::new(Store::new(launch)),
            is_hosted: Cell::new(false),
            has_been_used: Cell::new(false),
            source_map: launch.keeps_source_map.then(RefCell::default),
            faults: RefCell::default(),
            log: launch.log.clone(),
            notes: RefCell::default(),
            missing_file: OnceCell::new(),
        }
    }

    pub fn print(&self, line: &[u8]) {
        self.has_been_used.set(true);
        if self.mode.get() != Mode::Replay {
            self.log.print(line);
        }
    }

    pub fn note(&self, note: String) {
        self.has_been_used.set(true);
        let mut notes = self.notes.borrow_mut();
        if self.mode.get() != Mode::Replay && !notes.contains(&note) && notes.len() < MAX_NOTES {
            notes.push(note);
        }
    }

    pub fn note_missing_file(&self, error: Error) {
        self.note(error.to_string());
        self.missing_file.get_or_init(|| error);
    }

    pub fn missing_file(&self) -> Option<&Error> {
        self.missing_file.get()
    }

    /// Keeps an error that the run goes on after, for the game to be told.
    pub fn report(&self, fault: Fault) {
        let mut faults = self.faults.borrow_mut();
        if faults.len() < limits::FAULTS && !faults.contains(&fault) {
            faults.push(fault);
        }
    }

    pub fn take_faults(&self) -> Vec<Fault> {
        self.faults.take()
    }

    pub fn take_notes(&self) -> Vec<String> {
        self.notes.take()
    }
}
