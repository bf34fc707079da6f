//! Replacing a set of files together, or not at all.

use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::{Checksum, Draft, FolderLock, Written, cannot_write};
use crate::engine::error::Result;

/// An output, and the files that come with it though no command line named them. Dropping it leaves no trace.
#[derive(Default)]
pub struct Delivery {
    unnamed: Vec<Change>,
}

/// A path, and its new file or none. The file is closed, since there may be thousands.
struct Change {
    path: PathBuf,
    new: Option<TempPath>,
}

impl Change {
    fn of(draft: Draft) -> Change {
        draft.take_permissions();
        Change { path: draft.destination, new: Some(draft.temporary.into_temp_path()) }
    }
}

impl Delivery {
    /// Adds a file that may replace only one of shotcaller's own.
    pub fn add_unnamed(&mut self, draft: Draft) {
        self.unnamed.push(Change::of(draft));
    }

    /// Has a file deleted, if it is shotcaller's own.
    pub fn remove_unnamed(&mut self, path: PathBuf) {
        self.unnamed.push(Change { path, new: None });
    }

    /// Puts them all in place, with `output` last. `written` is the record of the unnamed files' folder.
    pub fn commit(self, output: Draft, mut written: Written) -> Result<()> {
        let _lock = FolderLock::take(written.folder())?;
        written.refresh();
        let mut changes = Vec::new();
        for change in self.unnamed {
            if let Some(new) = &change.new {
                written.check_replaceable(&change.path)?;
                let checksum = Checksum::of_file(new).map_err(|cause| cannot_write(&change.path, cause))?;
                written.insert(&change.path, checksum);
                changes.push(change);
            } else if written.is_unchanged(&change.path) {
                written.remove(&change.path);
                changes.push(change);
            }
        }
        changes.push(Change::of(written.draft()?));

        let mut set_aside = Vec::new();
        let placed = place(changes, &mut set_aside).and_then(|()| output.commit());
        if placed.is_err() {
            for (path, old) in set_aside.into_iter().rev() {
                put_back(&path, old);
            }
        }
        placed
    }
}

/// Makes the changes. Each old file is kept in `set_aside`, until that is dropped.
fn place(changes: Vec<Change>, set_aside: &mut Vec<(PathBuf, Option<TempPath>)>) -> Result<()> {
    for Change { path, new } in changes {
        let mut old = None;
        if path.symlink_metadata().is_ok() {
            let aside = Draft::create(&path)?.temporary.into_temp_path();
            std::fs::rename(&path, &aside).map_err(|cause| cannot_write(&path, cause))?;
            old = Some(aside);
        }
        set_aside.push((path.clone(), old));
        if let Some(new) = new {
            new.persist(&path).map_err(|cause| cannot_write(&path, cause.error))?;
        }
    }
    Ok(())
}

fn put_back(path: &Path, old: Option<TempPath>) {
    match old {
        // One that cannot go back is at least kept.
        Some(old) => drop(old.persist(path).map_err(|failure| failure.path.keep())),
        None => drop(std::fs::remove_file(path)),
    }
}
