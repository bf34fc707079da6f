//! Where `storage` keeps its JSON: in the script's own folder, and nowhere else.

use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use crate::engine::assets::Files;
use crate::engine::error::{Result, ensure};
use crate::engine::files::{
    Checksum, Draft, FolderLock, WrittenFiles, backups_of, cannot_write, folder_of, real_path, write_backup,
};

/// The backups that a file keeps: its version from before the latest run, and nine older ones.
const BACKUPS: usize = 10;

pub trait Storage {
    /// The one path for a name, or the reason why a script may not use that name.
    fn locate(&self, name: &str) -> Result<PathBuf>;

    /// None if there is no such file.
    fn read(&self, path: &Path) -> std::io::Result<Option<Vec<u8>>>;

    /// Whether [`Storage::write`] may be called. If not, what a script saves lasts only as long as the run.
    fn writes(&self) -> bool;

    /// Returns whether it changed the file. It keeps a backup of the file as it was, unless that is what this run last
    /// wrote, whose checksum is `last_written`.
    fn write(&self, path: &Path, text: &str, last_written: Option<Checksum>) -> Result<bool>;
}

pub struct FileStorage {
    pub files: Rc<dyn Files>,
    pub writes: bool,
}

impl Storage for FileStorage {
    fn locate(&self, name: &str) -> Result<PathBuf> {
        let relative = Path::new(name);
        let goes_down = relative.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        ensure!(goes_down && relative.file_name().is_some(), "'{name}' is not a file inside the script's folder");
        ensure!(!cfg!(windows) || is_plain_on_windows(name), "'{name}' is no name for a file on Windows");
        let path = self.files.resolve(name);
        if let Some(folder) = self.files.folder() {
            ensure!(is_really_inside(&path, folder), "'{name}' leads through a link to outside the script's folder");
        }
        Ok(path)
    }

    fn read(&self, path: &Path) -> std::io::Result<Option<Vec<u8>>> {
        self.files.read(path)
    }

    fn writes(&self) -> bool {
        self.writes && self.files.folder().is_some()
    }

    fn write(&self, path: &Path, text: &str, last_written: Option<Checksum>) -> Result<bool> {
        let _lock = FolderLock::take(folder_of(path))?;
        let before = self.read(path).map_err(|cause| cannot_write(path, cause))?;
        if before.as_deref() == Some(text.as_bytes()) {
            return Ok(false);
        }
        let draft = Draft::holding(path, text.as_bytes())?;
        if let Some(before) = before
            && Some(Checksum::of(&before)) != last_written
        {
            let backup = write_backup(path, &before)?;
            // If the script's folder cannot be written, the backups are in no record, and so all of them stay.
            if let Some(folder) = self.files.folder() {
                prune_backups(folder, path, &backup, Checksum::of(&before)).ok();
            }
        }
        draft.commit()?;
        Ok(true)
    }
}

/// Whether as much of a path as exists lies inside a folder, once links are followed.
fn is_really_inside(path: &Path, folder: &Path) -> bool {
    let Some(existing) = path.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok()) else { return false };
    match (existing.canonicalize(), folder.canonicalize()) {
        (Ok(existing), Ok(folder)) => existing.starts_with(folder),
        _ => false,
    }
}

/// Adds a file's latest backup to the record of the files that shotcaller has written in the script's folder, and
/// deletes the oldest backups in that record. The caller holds the lock of the file's own folder.
fn prune_backups(script_folder: &Path, path: &Path, latest: &Path, checksum: Checksum) -> Result<()> {
    let is_locked = real_path(script_folder) == real_path(folder_of(path));
    let _lock = if is_locked { None } else { Some(FolderLock::take(script_folder)?) };
    let mut written = WrittenFiles::of(script_folder);
    written.insert(latest, checksum);
    let mut backups: Vec<PathBuf> = backups_of(path).into_iter().map(|(_, backup)| backup).collect();
    backups.retain(|backup| written.is_unchanged(backup));
    for backup in backups.iter().rev().skip(BACKUPS) {
        if std::fs::remove_file(backup).is_ok() {
            written.remove(backup);
        }
    }
    written.draft()?.commit()
}

/// Whether a path is a Lua file's on any system. Windows drops dots and spaces from a name's end, and takes what
/// follows a colon for a stream within the file.
pub fn is_lua(path: &Path) -> bool {
    let has_lua_extension = |name: &str| name.trim_end_matches(['.', ' ']).ends_with(".lua");
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let before_colon = name.split(':').next().unwrap_or_default();
    has_lua_extension(&name) || has_lua_extension(before_colon)
}

/// Whether Windows takes each part of a name as it is written, and none for a device.
fn is_plain_on_windows(name: &str) -> bool {
    let is_altered = |part: &str| part.contains(':') || part.ends_with(['.', ' ']);
    name.split(['/', '\\']).all(|part| part == "." || !(is_altered(part) || is_windows_device(part)))
}

/// A device's name counts with any extension.
fn is_windows_device(part: &str) -> bool {
    let stem = part.split('.').next().unwrap_or_default().trim_end().to_ascii_lowercase();
    let is_port = matches!(stem.as_bytes(), [b'c', b'o', b'm', b'1'..=b'9'] | [b'l', b'p', b't', b'1'..=b'9']);
    is_port || ["con", "prn", "aux", "nul"].contains(&&*stem)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lua_file_is_known_under_each_name_that_windows_has_for_it() {
        for name in ["main.lua", "MAIN.LUA", "main.lua.", "main.lua . ", "main.lua::$DATA", "a/main.lua:x.json"] {
            assert!(is_lua(Path::new(name)), "{name}");
        }
        for name in ["main.lua.json", "lua", "main.lua/take.json", "12:30.json"] {
            assert!(!is_lua(Path::new(name)), "{name}");
        }
    }

    #[test]
    fn names_that_windows_reads_as_something_else_are_told_apart() {
        for name in ["a.json.", "a /b.json", ".. /a.json", "a.json:b", "NUL", "takes\\con.json", "com1 .json"] {
            assert!(!is_plain_on_windows(name), "{name}");
        }
        for name in ["a.json", "./takes/a.b.json", "console.json", "com10.json"] {
            assert!(is_plain_on_windows(name), "{name}");
        }
    }
}
