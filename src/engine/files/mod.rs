//! Writing a file, or a set of them, so that it is either whole and new, or as it was, and no one's work is lost.

mod delivery;
mod lock;
mod numbered;
mod target;
mod written;

use std::fs::File;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::engine::error::{Error, Result};
pub use delivery::Delivery;
pub use lock::FolderLock;
pub use numbered::{backups_of, move_to_backup, write_backup, write_numbered};
pub use target::{Target, real_path};
pub use written::{Checksum, Written};

/// A file being written beside its destination. Dropping it leaves no trace.
pub struct Draft {
    temporary: NamedTempFile,
    destination: PathBuf,
    /// Whether the destination is a [`Target::Stream`].
    is_for_stream: bool,
}

impl Draft {
    /// Makes the destination's folders too. A link there would itself be replaced, and its target left alone.
    pub fn create(destination: &Path) -> Result<Draft> {
        let folder = folder_of(destination);
        // Opened as any other file is, since a temporary's own permissions would keep everyone else out.
        let open = |path: &Path| File::options().read(true).write(true).create_new(true).open(path);
        let made = std::fs::create_dir_all(folder).and_then(|()| tempfile::Builder::new().make_in(folder, open));
        let temporary = made.map_err(|cause| cannot_write(destination, cause))?;
        Ok(Draft { temporary, destination: destination.to_owned(), is_for_stream: false })
    }

    /// The same for a name that the user gave. A link stays, and the draft is for its target.
    pub fn for_output(name: &Path) -> Result<Draft> {
        match Target::of(name)? {
            Target::File(path) => Draft::create(&path),
            Target::Stream => {
                let temporary = NamedTempFile::new().map_err(|cause| cannot_write(name, cause))?;
                Ok(Draft { temporary, destination: name.to_owned(), is_for_stream: true })
            }
        }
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
        if self.is_for_stream {
            return self.copy_to_stream().map_err(|cause| cannot_write(&self.destination, cause));
        }
        self.take_permissions();
        self.temporary
            .persist(&self.destination)
            .map(drop)
            .map_err(|cause| cannot_write(&self.destination, cause.error))
    }

    fn copy_to_stream(&self) -> std::io::Result<()> {
        let mut stream = File::options().append(true).open(&self.destination)?;
        self.file().rewind()?;
        std::io::copy(&mut self.file(), &mut stream).map(drop)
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
        Draft::create(destination)?.filled(bytes)
    }

    /// Writes `bytes` to it, and flushes them to the disk.
    pub fn filled(self, bytes: &[u8]) -> Result<Draft> {
        let written = self.file().write_all(bytes).and_then(|()| self.file().sync_data());
        written.map_err(|cause| cannot_write(&self.destination, cause))?;
        Ok(self)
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

pub fn cannot_write(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::file(path.display(), format!("cannot write: {cause}"))
}

/// The error for an output that would destroy a file which is still needed.
pub fn refuse_to_replace(output: &Path, reason: &str) -> Error {
    Error::file(output.display(), format!("{reason}, so it is not replaced; give the output another name"))
}
