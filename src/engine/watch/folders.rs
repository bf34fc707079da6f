//! Asks the system for the events of the folders that the files are in.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::time::Instant;

use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use super::FileEvent;
use crate::engine::assets::Stamps;
use crate::engine::error::{Error, Result, invalid};

/// Folders are watched, and not files, since many editors save by putting a new file in the old one's place.
pub struct FolderWatches {
    watcher: notify::Result<RecommendedWatcher>,
    folders: BTreeSet<PathBuf>,
}

impl FolderWatches {
    pub(super) fn new(events: Sender<FileEvent>) -> FolderWatches {
        let watcher = notify::recommended_watcher(move |event| {
            events.send(FileEvent { time: Instant::now(), event }).ok();
        });
        FolderWatches { watcher, folders: BTreeSet::new() }
    }

    /// Every watch will fail with this cause.
    pub fn refused(cause: notify::Error) -> FolderWatches {
        FolderWatches { watcher: Err(cause), folders: BTreeSet::new() }
    }

    /// Watches each file's folder, and for a link its target's too. Returns the first refusal, after trying them all.
    pub fn watch_folders_of(&mut self, files: &Stamps) -> Result<()> {
        let watcher = self.watcher.as_mut().map_err(|cause| refusal("any folder", cause))?;
        let links = files.keys().filter(|file| file.is_symlink());
        let targets: Vec<PathBuf> = links.filter_map(|link| link.canonicalize().ok()).collect();
        let parents: BTreeSet<&Path> = files.keys().chain(&targets).filter_map(|file| file.parent()).collect();
        let folders: BTreeSet<PathBuf> = parents.into_iter().filter_map(nearest_existing_folder).collect();
        for unwanted in self.folders.difference(&folders) {
            watcher.unwatch(unwanted).ok();
        }
        self.folders = folders;

        let mut first_refusal = None;
        for folder in &self.folders {
            // Watching again is harmless, and a folder that was deleted and made anew needs it. If a folder has just
            // vanished, its parent is watched on the next event.
            if let Err(cause) = watcher.watch(folder, RecursiveMode::NonRecursive)
                && !is_missing(&cause)
            {
                first_refusal.get_or_insert_with(|| refusal(folder.display(), &cause));
            }
        }
        first_refusal.map_or(Ok(()), Err)
    }
}

fn nearest_existing_folder(folder: &Path) -> Option<PathBuf> {
    folder.ancestors().filter(|folder| folder.is_dir()).find_map(|folder| folder.canonicalize().ok())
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
