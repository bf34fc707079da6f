//! Writing a file, or a set of them, so that it is either whole and new, or as it was, and no one's work is lost.

mod delivery;
mod lock;
mod numbered;
mod written;

use std::fs::File;
use std::io::Write;
use std::path::{Component, Path, PathBuf};

use tempfile::NamedTempFile;

use crate::error::{Error, Result};
pub use delivery::Delivery;
pub use lock::FolderLock;
pub use numbered::{backups_of, move_to_backup, write_backup, write_numbered};
pub use written::{Checksum, Written};

/// A file being written beside its destination. Dropping it leaves no trace.
pub struct Draft {
    temporary: NamedTempFile,
    destination: PathBuf,
}

impl Draft {
    /// Makes the destination's folders too.
    pub fn create(destination: &Path) -> Result<Draft> {
        let folder = folder_of(destination);
        // Opened as any other file is, since a temporary's own permissions would keep everyone else out.
        let open = |path: &Path| File::options().read(true).write(true).create_new(true).open(path);
        let made = std::fs::create_dir_all(folder).and_then(|()| tempfile::Builder::new().make_in(folder, open));
        let temporary = made.map_err(|cause| cannot_write(destination, cause))?;
        Ok(Draft { temporary, destination: destination.to_owned() })
    }

    pub fn path(&self) -> &Path {
        self.temporary.path()
    }

    pub fn file(&self) -> &File {
        self.temporary.as_file()
    }

    fn take_permissions(&self) {
        if let Some(replaced) = self.destination.metadata().ok().filter(|about| about.is_file()) {
            // Some file systems have no permissions to set, which is no reason to lose the new file.
            self.file().set_permissions(replaced.permissions()).ok();
        }
    }

    /// Puts it in the destination's place, with the permissions of the file that it replaces.
    pub fn commit(self) -> Result<()> {
        self.take_permissions();
        self.temporary
            .persist(&self.destination)
            .map(drop)
            .map_err(|cause| cannot_write(&self.destination, cause.error))
    }

    /// Puts it in the destination's place, unless a file is there already. Returns whether it did.
    pub fn commit_if_new(self) -> Result<bool> {
        match self.temporary.persist_noclobber(&self.destination) {
            Ok(_) => Ok(true),
            Err(cause) if cause.error.kind() == std::io::ErrorKind::AlreadyExists => Ok(false),
            Err(cause) => Err(cannot_write(&self.destination, cause.error)),
        }
    }

    /// A draft that holds `bytes`, flushed to the disk.
    pub fn holding(destination: &Path, bytes: &[u8]) -> Result<Draft> {
        let draft = Draft::create(destination)?;
        let written = draft.file().write_all(bytes).and_then(|()| draft.file().sync_data());
        written.map(|()| draft).map_err(|cause| cannot_write(destination, cause))
    }
}

/// When a file was last written.
pub fn modified(path: &Path) -> Option<std::time::SystemTime> {
    path.metadata().and_then(|about| about.modified()).ok()
}

/// The folder that a file is in.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// One spelling for each file: absolute, with its links followed.
///
/// Unlike [`Path::canonicalize`] it takes folders that do not exist. Writing makes them, so `new/../a.png` is `a.png`.
pub fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| {
        let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        absolute.components().fold(PathBuf::new(), |mut real, part| {
            if part == Component::ParentDir {
                real.pop();
            } else {
                real.push(part);
            }
            real.canonicalize().unwrap_or(real)
        })
    })
}

pub fn cannot_write(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::file(path.display(), format!("cannot write: {cause}"))
}
