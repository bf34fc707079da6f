//! Replaces a set of files together, or not at all.

use std::path::PathBuf;

use tempfile::TempPath;

use crate::engine::error::Result;
use crate::engine::files::{Checksum, ClosedDraft, Draft, FolderLock, WrittenFiles, cannot_write};

/// The files that come with an output, though no command line named them. Dropping it changes no file.
#[derive(Default)]
pub struct Delivery {
    unnamed: Vec<Change>,
}

enum Change {
    Write(ClosedDraft),
    Remove(PathBuf),
}

/// What a path held before a change. Dropping it deletes the old file.
struct Undo {
    path: PathBuf,
    old_file: Option<TempPath>,
}

impl Delivery {
    /// Adds a file that may replace only one of shotcaller's own.
    pub fn add_unnamed(&mut self, draft: Draft) {
        self.unnamed.push(Change::Write(draft.close()));
    }

    /// Has a file deleted, if it is shotcaller's own.
    pub fn remove_unnamed(&mut self, path: PathBuf) {
        self.unnamed.push(Change::Remove(path));
    }

    /// Puts them all in place, with `output` last. `written` is the record of the unnamed files' folder.
    pub fn commit(self, output: Draft, mut written: WrittenFiles) -> Result<()> {
        let _lock = FolderLock::take(written.folder())?;
        written.refresh();
        let mut changes = Vec::new();
        for change in self.unnamed {
            match &change {
                Change::Write(ClosedDraft { temporary, destination }) => {
                    written.check_replaceable(destination)?;
                    let checksum = Checksum::of_file(temporary).map_err(|cause| cannot_write(destination, cause))?;
                    written.insert(destination, checksum);
                }
                Change::Remove(path) if written.is_unchanged(path) => written.remove(path),
                Change::Remove(_) => continue,
            }
            changes.push(change);
        }
        changes.push(Change::Write(written.draft()?.close()));

        let mut undos = Vec::new();
        let result = make_changes(changes, &mut undos).and_then(|()| output.commit());
        if result.is_err() {
            for undo in undos.into_iter().rev() {
                undo.restore();
            }
        }
        result
    }
}

fn make_changes(changes: Vec<Change>, undos: &mut Vec<Undo>) -> Result<()> {
    for change in changes {
        match change {
            Change::Write(ClosedDraft { temporary, destination }) => {
                undos.push(Undo::set_aside(destination.clone())?);
                temporary.persist(&destination).map_err(|cause| cannot_write(&destination, cause.error))?;
            }
            Change::Remove(path) => undos.push(Undo::set_aside(path)?),
        }
    }
    Ok(())
}

impl Undo {
    /// Moves whatever is at a path to a temporary name beside it.
    fn set_aside(path: PathBuf) -> Result<Undo> {
        if path.symlink_metadata().is_err() {
            return Ok(Undo { path, old_file: None });
        }
        let aside = Draft::create(&path)?.into_temp_path();
        std::fs::rename(&path, &aside).map_err(|cause| cannot_write(&path, cause))?;
        Ok(Undo { path, old_file: Some(aside) })
    }

    fn restore(self) {
        let Some(old_file) = self.old_file else {
            std::fs::remove_file(&self.path).ok();
            return;
        };
        // A file that cannot go back is at least kept, under its temporary name.
        if let Err(failure) = old_file.persist(&self.path) {
            failure.path.keep().ok();
        }
    }
}
