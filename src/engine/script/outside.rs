//! What a script sends out and stores, and how much of that a replay holds back.

use std::cell::{Cell, OnceCell, RefCell};
use std::io::Write;
use std::rc::Rc;

use super::storage::Store;
use super::{Fault, Launch, Runtime, SourceMap};
use crate::engine::error::Error;
use crate::engine::limits;

/// The port that `print` writes to.
pub trait Log {
    /// A line, with its end. Lua's strings need not be UTF-8.
    fn print(&self, line: &[u8]);
}

pub struct StandardError;

impl Log for StandardError {
    fn print(&self, line: &[u8]) {
        // If it is closed, there is nobody to tell.
        std::io::stderr().write_all(line).ok();
    }
}

/// Whether a stretch of a run is happening, or has happened before.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Live,
    /// It prints, as a saved script's top level does, but stores nothing and loads what the first run did.
    Rerun,
    /// It does not print either.
    Replay,
}

pub struct Outside {
    pub mode: Cell<Mode>,
    pub store: RefCell<Store>,
    /// Whether this tick is part of a game's step, and so goes on after an error.
    pub is_hosted: Cell<bool>,
    pub ledger: Option<RefCell<SourceMap>>,
    /// The errors that it has gone on after.
    faults: RefCell<Vec<Fault>>,
    log: Rc<dyn Log>,
    notes: RefCell<Vec<String>>,
    /// The first absent file that it went on without.
    missing_file: OnceCell<Error>,
}

impl Outside {
    pub fn new(launch: &Launch, mode: Mode) -> Outside {
        let store = RefCell::new(Store::new(launch));
        let log = launch.log.clone();
        let (is_hosted, faults, notes) = Default::default();
        Outside {
            mode: Cell::new(mode),
            store,
            is_hosted,
            ledger: launch.keeps_ledger.then(RefCell::default),
            faults,
            log,
            notes,
            missing_file: OnceCell::new(),
        }
    }

    pub fn print(&self, line: &[u8]) {
        if self.mode.get() != Mode::Replay {
            self.log.print(line);
        }
    }

    pub fn note(&self, note: String) {
        let mut notes = self.notes.borrow_mut();
        if self.mode.get() != Mode::Replay && !notes.contains(&note) && notes.len() < 100 {
            notes.push(note);
        }
    }

    pub fn miss_file(&self, error: Error) {
        self.note(error.to_string());
        self.missing_file.get_or_init(|| error);
    }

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

impl Runtime {
    /// Adds a note for the user, unless this is a replay.
    pub fn note(&self, note: String) {
        self.host.outside.note(note);
    }

    /// The first absent file that it went on without, if there has been one.
    pub fn missing_file(&self) -> Option<&Error> {
        self.host.outside.missing_file.get()
    }
}
