//! Tells when a script's files have been saved, however the editor does it.
//!
//! Events only prompt a look. A save is a file whose stamp differs from the one that was read and has stopped changing,
//! so renaming over a file, or deleting and writing it anew, is one save. The system sends no events for some network and
//! virtual-machine folders, nor when a folder above a file is swapped. So a thread also looks a few times a second.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::engine::assets::Stamp;
use crate::engine::error::{Error, Result, invalid};

type Stamps = BTreeMap<PathBuf, Stamp>;
/// An event, and the time at which it came, which may be a whole picture before the next poll.
type Prompt = (Instant, notify::Result<notify::Event>);

/// How long files must stay the same to count as saved.
const SETTLE: Duration = Duration::from_millis(12);
/// The same, when one of them is empty, absent or still open for writing.
const SETTLE_UNFINISHED: Duration = Duration::from_millis(700);
/// How long the thread rests between two looks, at the least. Where looking is slow, it rests this many times as long.
const REST: Duration = Duration::from_millis(200);
const REST_PER_LOOK: u32 = 20;
/// How long it waits after it has seen a change, since nothing tells it whether the writer has finished.
const SETTLE_UNREPORTED: Duration = Duration::from_millis(50);

pub struct Watcher {
    watcher: notify::Result<RecommendedWatcher>,
    /// Whether the last watch was refused.
    is_refused: bool,
    events: Receiver<Prompt>,
    files: BTreeSet<PathBuf>,
    /// The same files, for the thread, which ends when this is dropped.
    looked_at: Arc<Mutex<Vec<PathBuf>>>,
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
    pub fn new() -> Watcher {
        let (sender, events) = mpsc::channel();
        let looked_at = Arc::default();
        let files = Arc::downgrade(&looked_at);
        let prompts = sender.clone();
        let thread = std::thread::Builder::new().name("saves".into()).spawn(move || keep_looking(&files, &prompts));
        let watcher = thread
            .map_err(notify::Error::io)
            .and_then(|_| notify::recommended_watcher(move |event| drop(sender.send((Instant::now(), event)))));
        Watcher {
            watcher,
            is_refused: false,
            events,
            files: BTreeSet::new(),
            looked_at,
            folders: BTreeSet::new(),
            open: BTreeSet::new(),
            changed: None,
            stirred: None,
            reported: Stamps::new(),
        }
    }

    /// Whether there has been a save of any of these files, which are given as they were when read. It never blocks.
    ///
    /// A watch that the system refuses is an error once. Later calls go on finding saves, a little more slowly.
    pub fn poll(&mut self, read: &Stamps) -> Result<bool> {
        let mut prompted = self.take_events();
        if !read.keys().eq(&self.files) {
            self.files = read.keys().cloned().collect();
            *self.looked_at.lock().unwrap_or_else(PoisonError::into_inner) = read.keys().cloned().collect();
            prompted = Some(Instant::now());
        }
        if prompted.is_some() {
            let watched = self.watch_folders();
            if !std::mem::replace(&mut self.is_refused, watched.is_err()) {
                watched?;
            }
        }
        Ok((prompted.is_some() || self.changed.is_some()) && self.look(read, prompted))
    }

    /// Notes which files are open for writing. Returns the time of the last event that calls for a look.
    fn take_events(&mut self) -> Option<Instant> {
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
        prompted
    }

    /// Whether the files differ from those that were read, and have stopped changing.
    fn look(&mut self, read: &Stamps, prompted: Option<Instant>) -> bool {
        let now = read.iter().map(|(path, stamp)| (path, stamp, Stamp::of(path)));
        let differing: Stamps =
            now.filter(|(_, read, now)| *read != now).map(|(path, _, now)| (path.clone(), now)).collect();
        if differing == self.reported
            || (differing.is_empty()
                && self.reported.keys().all(|path| read.get(path).is_none_or(|read| *read == self.reported[path])))
        {
            self.changed = None;
            self.reported = differing;
            return false;
        }
        if self.changed.is_none() {
            self.stirred = Some(Instant::now());
        }
        let Some((_, since)) = self.changed.as_ref().filter(|(known, _)| *known == differing) else {
            // Even an old change waits for one more look, since the event of a further write may be on its way.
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
        self.changed = None;
        self.reported = differing;
        true
    }

    /// Whether a file has changed so lately that [`Watcher::poll`] may be about to tell of it.
    pub fn is_settling(&self) -> bool {
        // A file that never stops changing is no reason to wait.
        self.changed.is_some() && self.stirred.is_some_and(|stirred| stirred.elapsed() < 2 * SETTLE)
    }

    /// Watches each file's folder, or the nearest that exists; and for a link, its target's too.
    fn watch_folders(&mut self) -> Result<()> {
        let places = self.files.iter().flat_map(|path| [Some(path.clone()), path.canonicalize().ok()]).flatten();
        let existing = |path: PathBuf| {
            path.ancestors().skip(1).filter(|it| it.is_dir()).find_map(|it| Path::canonicalize(it).ok())
        };
        let folders: BTreeSet<PathBuf> = places.filter_map(existing).collect();
        let watcher = self.watcher.as_mut().map_err(|cause| refusal("any folder", cause))?;
        self.folders.difference(&folders).for_each(|folder| drop(watcher.unwatch(folder)));
        self.folders = folders;
        let mut watched = Ok(());
        for folder in &self.folders {
            // Watching again is harmless, and a folder that was deleted and made anew needs it.
            match watcher.watch(folder, RecursiveMode::NonRecursive) {
                // A folder may vanish between the look and the call. Its parent is watched on the next event.
                Err(cause) if !is_missing(&cause) => watched = watched.and(Err(refusal(folder.display(), &cause))),
                _ => {}
            }
        }
        watched
    }
}

/// Prompts a look whenever the files differ from the time before. It has a thread of its own, since a network folder
/// may take longer than a frame to answer.
fn keep_looking(files: &Weak<Mutex<Vec<PathBuf>>>, prompts: &Sender<Prompt>) {
    let mut known = Vec::new();
    let mut rest = REST;
    loop {
        std::thread::sleep(rest);
        let Some(shared) = files.upgrade() else { return };
        let paths = shared.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let began = Instant::now();
        let stamps: Vec<Stamp> = paths.iter().map(|path| fresh_stamp(path)).collect();
        rest = REST.max(began.elapsed() * REST_PER_LOOK);
        if stamps != known {
            known = stamps;
            std::thread::sleep(SETTLE_UNREPORTED);
            prompts.send((Instant::now(), Ok(notify::Event::new(EventKind::Any)))).ok();
        }
    }
}

/// NFS may answer from its cache for up to a minute, but asks its server when a file is opened.
fn fresh_stamp(path: &Path) -> Stamp {
    if cfg!(unix) && path.is_file() {
        std::fs::File::open(path).ok();
    }
    Stamp::of(path)
}

fn is_missing(error: &notify::Error) -> bool {
    match &error.kind {
        notify::ErrorKind::Io(cause) => cause.kind() == std::io::ErrorKind::NotFound,
        kind => matches!(kind, notify::ErrorKind::PathNotFound),
    }
}

fn refusal(place: impl std::fmt::Display, cause: &notify::Error) -> Error {
    // notify's own words end with a list of paths, which would name the folder twice.
    let cause = cause.to_string();
    let cause = cause.split(" about [").next().unwrap_or_default().trim_end_matches('.');
    invalid!("cannot watch {place} for saves: {cause}. Looking for them a few times a second instead")
}
