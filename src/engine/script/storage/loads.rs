//! Remembers what `storage.load` gave, so that a replay is given the same though the files have changed since.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::engine::files::Checksum;
use crate::engine::value::Value;

/// A file as it was before a run changed it. A recording holds these.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Stored {
    #[serde(rename = "storage")]
    pub(super) name: String,
    /// None if there was no such file. That is written as null, and may not be left out.
    #[serde(deserialize_with = "Option::deserialize")]
    pub(super) text: Option<String>,
}

/// What each load gave. Clones share it.
#[derive(Clone, Default)]
pub struct Loads {
    pub(super) top_level: Rc<LoadLog>,
    pub(super) ticks: Rc<LoadLog>,
    pub(super) history: Rc<FileHistory>,
}

impl Loads {
    /// For the replay of a recording, which reads `stored` in place of the files, and writes no file.
    pub fn of_recording(stored: &[Stored]) -> Loads {
        let history = FileHistory { is_recorded: true, ..FileHistory::default() };
        for file in stored {
            history.add_original(file.clone());
        }
        Loads { history: Rc::new(history), ..Loads::default() }
    }

    /// Lets saves reach the disk, though a recording is being replayed.
    pub fn take_over(&self) {
        self.history.is_taken_over.set(true);
    }

    /// Each file that has been used so far, as it first was, but for the first `skipped` of them.
    pub fn began_with(&self, skipped: usize) -> Vec<Stored> {
        self.history.originals.borrow()[skipped..].to_vec()
    }

    /// For a new version of the script, whose top level reads the files as they now are.
    pub fn with_new_top_level(&self) -> Loads {
        Loads { top_level: Rc::default(), ..self.clone() }
    }
}

/// The values that loads gave, by file and epoch. A load that gave the same as the one before it is left out.
#[derive(Default)]
pub(super) struct LoadLog {
    values: RefCell<BTreeMap<(PathBuf, u64), Value>>,
}

impl LoadLog {
    /// What the last load of a file gave, in or before an epoch.
    pub fn latest(&self, path: &Path, epoch: u64) -> Option<Value> {
        let so_far = (path.to_owned(), 0)..=(path.to_owned(), epoch);
        self.values.borrow().range(so_far).next_back().map(|(_, value)| value.clone())
    }

    pub fn add(&self, path: PathBuf, epoch: u64, value: &Value) {
        if self.latest(&path, epoch).as_ref() != Some(value) {
            self.values.borrow_mut().insert((path, epoch), value.clone());
        }
    }
}

/// What is known of the files, through all the seeks and the saves of the script since it was started.
#[derive(Default)]
pub(super) struct FileHistory {
    /// Each file as it was when it was first used, in the order of those uses.
    originals: RefCell<Vec<Stored>>,
    /// The index in `originals` of each name.
    indices: RefCell<BTreeMap<String, usize>>,
    /// Of the text last written to each file.
    pub last_written: RefCell<BTreeMap<PathBuf, Checksum>>,
    /// Whether `originals` are from a recording, and stand for the files.
    pub is_recorded: bool,
    /// Whether the user has taken over from that recording, so that saves are theirs and reach the disk.
    pub is_taken_over: Cell<bool>,
}

impl FileHistory {
    /// Only the first of each name is kept.
    pub fn add_original(&self, file: Stored) {
        let mut indices = self.indices.borrow_mut();
        if !indices.contains_key(&file.name) {
            let mut originals = self.originals.borrow_mut();
            indices.insert(file.name.clone(), originals.len());
            originals.push(file);
        }
    }

    pub fn original(&self, name: &str) -> Option<Stored> {
        let index = *self.indices.borrow().get(name)?;
        Some(self.originals.borrow()[index].clone())
    }
}
