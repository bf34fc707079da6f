//! Looks at the files a few times a second, for the changes that the system does not report.
//!
//! It reports none for some network and virtual-machine folders, nor when a folder above a file is swapped. The looking
//! has a thread of its own, since a network folder may take longer than a frame to answer.

use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};

use super::FileEvent;
use crate::engine::assets::Stamp;

/// The shortest pause between two looks.
const SHORTEST_PAUSE: Duration = Duration::from_millis(200);
/// Where a look is slow, the pause is this many times as long as the look.
const PAUSE_PER_LOOK: u32 = 20;
/// How long the thread waits after it has seen a change, since nothing tells it whether the writer has finished.
const WAIT_FOR_WRITER: Duration = Duration::from_millis(50);

/// The thread ends when this is dropped.
#[derive(Default)]
pub struct PollingThread {
    files: Arc<Mutex<Vec<PathBuf>>>,
}

impl PollingThread {
    pub(super) fn start(&self, events: Sender<FileEvent>) -> std::io::Result<()> {
        let files = Arc::downgrade(&self.files);
        std::thread::Builder::new().name("saves".into()).spawn(move || poll_until_dropped(&files, &events))?;
        Ok(())
    }

    pub fn set_files(&self, files: Vec<PathBuf>) {
        *self.files.lock().unwrap_or_else(PoisonError::into_inner) = files;
    }
}

/// Sends an event whenever the files differ from the look before.
fn poll_until_dropped(files: &Weak<Mutex<Vec<PathBuf>>>, events: &Sender<FileEvent>) {
    let mut last_stamps = Vec::new();
    let mut pause = SHORTEST_PAUSE;
    loop {
        std::thread::sleep(pause);
        let Some(shared) = files.upgrade() else { return };
        let paths = shared.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let began = Instant::now();
        let stamps: Vec<Stamp> = paths.iter().map(|path| uncached_stamp(path)).collect();
        pause = SHORTEST_PAUSE.max(began.elapsed() * PAUSE_PER_LOOK);
        if stamps != last_stamps {
            last_stamps = stamps;
            std::thread::sleep(WAIT_FOR_WRITER);
            let event = Ok(notify::Event::new(notify::EventKind::Any));
            events.send(FileEvent { time: Instant::now(), event }).ok();
        }
    }
}

/// NFS may answer from its cache for up to a minute, but asks its server when a file is opened.
fn uncached_stamp(path: &Path) -> Stamp {
    if cfg!(unix) && path.is_file() {
        std::fs::File::open(path).ok();
    }
    Stamp::of(path)
}
