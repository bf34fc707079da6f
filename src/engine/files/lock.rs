//! Makes shotcaller's processes take turns where they read a file and then replace it.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use same_file::Handle;

use super::cannot_write;
use crate::engine::error::{Error, Result};

const LOCK_FILE: &str = ".shotcaller-lock";
/// How long another process is waited for. One that holds the lock for longer has been suspended.
const LONGEST_WAIT: Duration = Duration::from_secs(30);
const RETRY_PERIOD: Duration = Duration::from_millis(2);

/// The sole right to change the files of a folder, until it is dropped.
///
/// It is the system's lock on a hidden file, so it ends with its process. A lock on the file that is being changed
/// would not do, since a write puts another file in its place.
pub struct FolderLock {
    path: PathBuf,
    _file: Handle,
}

impl FolderLock {
    /// Waits until the folder is free. Makes the folder if need be.
    pub fn take(folder: &Path) -> Result<FolderLock> {
        let path = folder.join(LOCK_FILE);
        let deadline = Instant::now() + LONGEST_WAIT;
        std::fs::create_dir_all(folder).map_err(|cause| cannot_write(folder, cause))?;
        while Instant::now() < deadline {
            if let Some(file) = try_lock(&path).map_err(|cause| cannot_write(folder, cause))? {
                return Ok(FolderLock { path, _file: file });
            }
            std::thread::sleep(RETRY_PERIOD);
        }
        Err(Error::file(folder.display(), "another shotcaller is writing here, and has not finished"))
    }
}

/// None if another process has the lock.
fn try_lock(path: &Path) -> std::io::Result<Option<Handle>> {
    let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
    // Any other error is from a file system with no locks, which is no reason to refuse a write.
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        return Ok(None);
    }
    // The last holder may have removed the file between the opening and the locking.
    let file = Handle::from_file(file)?;
    let is_current = Handle::from_path(path).is_ok_and(|named| named == file);
    Ok(is_current.then_some(file))
}

impl Drop for FolderLock {
    fn drop(&mut self) {
        std::fs::remove_file(&self.path).ok();
    }
}
