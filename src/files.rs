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

pub fn cannot_write(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::file(path.display(), format!("cannot write: {cause}"))
}
