//! Writes files so that each is either whole and new, or as it was, and no one's work is lost.

mod draft;
mod lock;
mod numbered;
mod target;
mod written;

use std::path::Path;

use crate::engine::error::Error;
pub use draft::{ClosedDraft, Draft};
pub use lock::FolderLock;
pub use numbered::{backups_of, move_to_backup, write_backup, write_numbered};
pub use target::{OutputTarget, real_path};
pub use written::{Checksum, WrittenFiles};

/// When a file was last written.
pub fn modified_time(path: &Path) -> Option<std::time::SystemTime> {
    path.metadata().and_then(|metadata| metadata.modified()).ok()
}

/// The folder that a file is in. For a bare name, that is `.`.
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
