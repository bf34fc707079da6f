//! A new file that is written beside its destination, and then takes that place in one rename.

use std::fs::File;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use super::target::OutputTarget;
use super::{cannot_write, folder_of};
use crate::engine::error::Result;

/// Dropping a draft deletes it, and leaves its destination as it was.
pub struct Draft {
    temporary: NamedTempFile,
    destination: PathBuf,
    /// Whether the destination is a stream, such as standard output.
    is_for_stream: bool,
}

/// A finished draft that holds no file open, so that there can be thousands.
pub struct ClosedDraft {
    pub temporary: TempPath,
    pub destination: PathBuf,
}

impl Draft {
    /// Makes the destination's folders too. If the destination is a link, the link itself will be replaced.
    pub fn create(destination: &Path) -> Result<Draft> {
        let failed = |cause| cannot_write(destination, cause);
        let folder = folder_of(destination);
        std::fs::create_dir_all(folder).map_err(failed)?;
        // It is opened as any other file is, since a temporary file's own permissions would keep everyone else out.
        let open = |path: &Path| File::options().read(true).write(true).create_new(true).open(path);
        let temporary = tempfile::Builder::new().make_in(folder, open).map_err(failed)?;
        Ok(Draft { temporary, destination: destination.to_owned(), is_for_stream: false })
    }

    /// A draft for a name that the user gave. If that is a link, the link stays, and the draft is for its target.
    pub fn for_output(name: &Path) -> Result<Draft> {
        match OutputTarget::of(name)? {
            OutputTarget::File(path) => Draft::create(&path),
            OutputTarget::Stream => {
                let temporary = NamedTempFile::new().map_err(|cause| cannot_write(name, cause))?;
                Ok(Draft { temporary, destination: name.to_owned(), is_for_stream: true })
            }
        }
    }

    /// A draft that holds `bytes`, flushed to the disk.
    pub fn holding(destination: &Path, bytes: &[u8]) -> Result<Draft> {
        Draft::create(destination)?.filled(bytes)
    }

    /// Writes `bytes` to it, and flushes them to the disk.
    pub fn filled(self, bytes: &[u8]) -> Result<Draft> {
        let failed = |cause| cannot_write(&self.destination, cause);
        self.file().write_all(bytes).map_err(failed)?;
        self.file().sync_data().map_err(failed)?;
        Ok(self)
    }

    /// Where the draft itself lies.
    pub fn path(&self) -> &Path {
        self.temporary.path()
    }

    pub fn file(&self) -> &File {
        self.temporary.as_file()
    }

    /// Puts it in the destination's place, with the permissions of the file that it replaces.
    pub fn commit(self) -> Result<()> {
        if self.is_for_stream {
            return self.copy_to_stream().map_err(|cause| cannot_write(&self.destination, cause));
        }
        self.copy_permissions();
        self.temporary.persist(&self.destination).map_err(|cause| cannot_write(&self.destination, cause.error))?;
        Ok(())
    }

    /// Puts it in the destination's place, unless a file is there already. Returns whether it did.
    pub fn commit_if_new(self) -> Result<bool> {
        match self.temporary.persist_noclobber(&self.destination) {
            Ok(_) => Ok(true),
            Err(cause) if cause.error.kind() == std::io::ErrorKind::AlreadyExists => Ok(false),
            Err(cause) => Err(cannot_write(&self.destination, cause.error)),
        }
    }

    /// Closes it, with the permissions of the file that it is to replace.
    pub fn close(self) -> ClosedDraft {
        self.copy_permissions();
        ClosedDraft { temporary: self.temporary.into_temp_path(), destination: self.destination }
    }

    /// Closes it, to use only its unique name.
    pub fn into_temp_path(self) -> TempPath {
        self.temporary.into_temp_path()
    }

    fn copy_permissions(&self) {
        if let Ok(replaced) = self.destination.metadata()
            && replaced.is_file()
        {
            // Some file systems have no permissions to set, which is no reason to lose the new file.
            self.file().set_permissions(replaced.permissions()).ok();
        }
    }

    fn copy_to_stream(&self) -> std::io::Result<()> {
        let mut stream = File::options().append(true).open(&self.destination)?;
        self.file().rewind()?;
        std::io::copy(&mut self.file(), &mut stream)?;
        Ok(())
    }
}
