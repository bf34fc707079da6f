//! Tells when a script's files have been saved, however the editor does it.
//!
//! Events only prompt a look. A save is a file whose stamp differs from the one that was read and has stopped changing,
//! so renaming over a file, or deleting and writing it anew, is one save.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::assets::Stamp;
use crate::error::{Result, invalid};

type Stamps = BTreeMap<PathBuf, Stamp>;

/// How long files must stay the same; and how long when one is empty, absent or still open for writing.
const SETTLE: Duration = Duration::from_millis(12);
const SETTLE_UNFINISHED: Duration = Duration::from_millis(700);

pub struct Watcher {
    watcher: RecommendedWatcher,
    /// Each with when it came, which may be a whole picture before the next poll.
    events: Receiver<(Instant, notify::Result<notify::Event>)>,
    files: BTreeSet<PathBuf>,
    folders: BTreeSet<PathBuf>,
    /// The names of files that have been written to and not yet closed.
    open: BTreeSet<std::ffi::OsString>,
    /// The files that differ, and since when they have been as they are.
    changed: Option<(Stamps, Instant)>,
    /// When they began to differ.
    stirred: Option<Instant>,
    /// The difference last reported. A save that failed goes on differing, and must not be tried again and again.
    reported: Stamps,
}

impl Watcher {
    pub fn new() -> Result<Watcher> {
        let (sender, events) = mpsc::channel();
        let watcher = notify::recommended_watcher(move |event| drop(sender.send((Instant::now(), event))))
            .map_err(|cause| invalid!("cannot watch for saves: {cause}"))?;
        let (files, folders, open, changed, stirred, reported) = Default::default();
        Ok(Watcher { watcher, events, files, folders, open, changed, stirred, reported })
    }

    /// Whether there has been a save of any of these files, which are given as they were when read. It never blocks.
    pub fn poll(&mut self, read: &Stamps) -> bool {
        let mut prompted = None;
        for (when, event) in self.events.try_iter() {
            let Ok(notify::Event { kind, paths, .. }) = event else {
                prompted = Some(when);
                continue;
            };
            for name in paths.iter().filter_map(|path| path.file_name()) {
                let is_closed =
                    matches!(kind, EventKind::Access(AccessKind::Close(AccessMode::Write)) | EventKind::Remove(_));
                if is_closed {
                    self.open.remove(name);
                } else if matches!(kind, EventKind::Modify(ModifyKind::Data(_))) && cfg!(target_os = "linux") {
                    // Only Linux tells of the close.
                    self.open.insert(name.into());
                }
            }
            if !kind.is_access() {
                prompted = Some(when);
            }
        }
        if !read.keys().eq(&self.files) {
            prompted = Some(Instant::now());
        }
        if prompted.is_some() {
            self.watch_folders(read);
        } else if self.changed.is_none() {
            return false;
        }
        let now = read.iter().map(|(path, stamp)| (path, stamp, Stamp::of(path)));
        let differing: Stamps =
            now.filter(|(_, read, now)| *read != now).map(|(path, _, now)| (path.clone(), now)).collect();
        if differing == self.reported
            || (differing.is_empty()
                && self.reported.keys().all(|path| read.get(path).is_none_or(|read| *read == self.reported[path])))
        {
            (self.changed, self.reported) = (None, differing);
            return false;
        }
        if self.changed.is_none() {
            self.stirred = Some(Instant::now());
        }
        let Some((_, since)) = self.changed.as_ref().filter(|(known, _)| *known == differing) else {
            // It is looked at once more however old it is, since word of a further write may be on its way.
            self.changed = Some((differing, prompted.unwrap_or_else(Instant::now)));
            return false;
        };
        let unfinished = differing
            .iter()
            .any(|(path, stamp)| stamp.is_hollow() || path.file_name().is_some_and(|it| self.open.contains(it)));
        if since.elapsed() < if unfinished { SETTLE_UNFINISHED } else { SETTLE } {
            return false;
        }
        self.open.clear();
        (self.changed, self.reported) = (None, differing);
        true
    }

    /// Whether a file has changed so lately that [`Watcher::poll`] may be about to tell of it.
    pub fn is_settling(&self) -> bool {
        // A file that never stops changing is no reason to wait.
        self.changed.is_some() && self.stirred.is_some_and(|stirred| stirred.elapsed() < 2 * SETTLE)
    }

    /// Watches each file's folder, or the nearest that exists; and for a link, its target's too.
    fn watch_folders(&mut self, read: &Stamps) {
        self.files = read.keys().cloned().collect();
        let places = self.files.iter().flat_map(|path| [Some(path.clone()), path.canonicalize().ok()]).flatten();
        let existing = |path: PathBuf| {
            path.ancestors().skip(1).filter(|it| it.is_dir()).find_map(|it| Path::canonicalize(it).ok())
        };
        let folders: BTreeSet<PathBuf> = places.filter_map(existing).collect();
        // A folder may vanish between the look and the call; its parent is watched on the next event.
        self.folders.difference(&folders).for_each(|folder| drop(self.watcher.unwatch(folder)));
        // Watching again is harmless, and a folder that was deleted and made anew needs it.
        folders.iter().for_each(|folder| drop(self.watcher.watch(folder, RecursiveMode::NonRecursive)));
        self.folders = folders;
    }
}
