//! Tells when a script's files have been saved, however the editor does it.
//!
//! The system's events only prompt a look at the files. A save is a file whose stamp differs from the one that was read,
//! and has stopped changing. So renaming over a file, or deleting it and writing it anew, is one save.

mod debounce;
mod folders;
mod polling;

use std::rc::Rc;
use std::sync::mpsc::{self, Receiver};
use std::time::Instant;

use crate::engine::assets::{Stamp, Stamps};
use crate::engine::error::Result;
use debounce::Debouncer;
use folders::FolderWatches;
use polling::PollingThread;

/// An event from the system or from the polling thread.
struct FileEvent {
    /// When it came, which may be a whole frame before it is read.
    time: Instant,
    event: notify::Result<notify::Event>,
}

pub struct Watcher {
    /// What the last poll was given.
    files: Rc<Stamps>,
    folders: FolderWatches,
    polling: PollingThread,
    events: Receiver<FileEvent>,
    debouncer: Debouncer,
    /// Whether the system refused the last watch.
    is_refused: bool,
}

impl Watcher {
    pub fn new() -> Watcher {
        let (sender, events) = mpsc::channel();
        let polling = PollingThread::default();
        let folders = match polling.start(sender.clone()) {
            Ok(()) => FolderWatches::new(sender),
            Err(cause) => FolderWatches::refused(notify::Error::io(cause)),
        };
        Watcher { files: Rc::default(), folders, polling, events, debouncer: Debouncer::default(), is_refused: false }
    }

    /// Whether any of these files has been saved. `read` has their stamps from when they were read. It never blocks.
    ///
    /// A watch that the system refuses is an error once. Later calls go on finding saves, a little more slowly.
    pub fn poll(&mut self, read: &Rc<Stamps>) -> Result<bool> {
        let mut last_event = self.take_events();
        let has_same_files = Rc::ptr_eq(read, &self.files) || read.keys().eq(self.files.keys());
        self.files = read.clone();
        if !has_same_files {
            self.polling.set_files(read.keys().cloned().collect());
            last_event = Some(Instant::now());
        }
        if last_event.is_some() {
            self.renew_watches()?;
        } else if !self.debouncer.is_waiting() {
            return Ok(false);
        }
        let changed = changed_files(read);
        Ok(self.debouncer.is_saved(read, changed, last_event, Instant::now()))
    }

    /// Whether a file has changed so lately that [`Watcher::poll`] may be about to report it.
    pub fn is_settling(&self) -> bool {
        self.debouncer.is_settling(Instant::now())
    }

    /// Returns the time of the last event that calls for a look at the files.
    fn take_events(&mut self) -> Option<Instant> {
        let mut last_event = None;
        for FileEvent { time, event } in self.events.try_iter() {
            if let Ok(event) = &event {
                self.debouncer.note_event(event);
            }
            // An error may stand for events that were lost.
            if !event.is_ok_and(|event| event.kind.is_access()) {
                last_event = Some(time);
            }
        }
        last_event
    }

    /// Of several refusals in a row, it returns only the first.
    fn renew_watches(&mut self) -> Result<()> {
        let watched = self.folders.watch_folders_of(&self.files);
        let was_refused = self.is_refused;
        self.is_refused = watched.is_err();
        if was_refused { Ok(()) } else { watched }
    }
}

/// The present stamps of those files that differ from when they were read.
fn changed_files(read: &Stamps) -> Stamps {
    let mut changed = Stamps::new();
    for (path, stamp_when_read) in read {
        let stamp = Stamp::of(path);
        if stamp != *stamp_when_read {
            changed.insert(path.clone(), stamp);
        }
    }
    changed
}
