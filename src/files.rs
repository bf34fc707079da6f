//! Writing a file so that it is either whole and new, or as it was.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::error::{Error, Result};

/// A file being written beside its destination. Dropping it leaves no trace.
pub struct Draft {
    temporary: NamedTempFile,
    destination: PathBuf,
}

impl Draft {
    /// Makes the destination's folders too.
    pub fn create(destination: &Path) -> Result<Draft> {
        let folder = destination.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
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

    /// Puts it in the destination's place.
    pub fn commit(self) -> Result<()> {
        self.temporary
            .persist(&self.destination)
            .map(drop)
            .map_err(|cause| cannot_write(&self.destination, cause.error))
    }

    /// A draft that holds `bytes`, on the disk itself.
    pub fn holding(destination: &Path, bytes: &[u8]) -> Result<Draft> {
        let draft = Draft::create(destination)?;
        let written = draft.file().write_all(bytes).and_then(|()| draft.file().sync_data());
        written.map(|()| draft).map_err(|cause| cannot_write(destination, cause))
    }
}

/// Writes to the first of `numbered(1)`, `numbered(2)`... that does not exist, and never over a file.
pub fn write_numbered(numbered: impl Fn(u64) -> PathBuf, bytes: &[u8]) -> Result<PathBuf> {
    let mut number = 1;
    loop {
        let path = numbered(number);
        match File::create_new(&path) {
            Err(cause) if cause.kind() == std::io::ErrorKind::AlreadyExists => number += 1,
            Err(cause) => return Err(cannot_write(&path, cause)),
            // The empty file has claimed the name.
            Ok(_) => {
                let written = Draft::holding(&path, bytes).and_then(Draft::commit);
                return written.inspect_err(|_| drop(std::fs::remove_file(&path))).map(|()| path);
            }
        }
    }
}

pub fn cannot_write(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::file(path.display(), format!("cannot write: {cause}"))
}
