//! Numbered files. The backups of `take.json` are `take.1.json`, `take.2.json` and so on, the highest being the latest.

use std::ffi::OsStr;
use std::fs::File;
use std::path::{Path, PathBuf};

use super::draft::Draft;
use super::{cannot_write, folder_of};
use crate::engine::error::Result;

/// Writes to the first of `path_of(1)`, `path_of(2)`... that does not exist, and never over a file.
pub fn write_numbered(path_of: impl Fn(u64) -> PathBuf, bytes: &[u8]) -> Result<PathBuf> {
    fill_first_free(path_of, |path| Draft::holding(path, bytes)?.commit())
}

/// Keeps `bytes`, which a file held, as that file's latest backup.
pub fn write_backup(path: &Path, bytes: &[u8]) -> Result<PathBuf> {
    write_numbered(paths_after_latest_backup(path), bytes)
}

/// Renames a file to be its own latest backup. A process that has it open goes on writing to it there.
pub fn move_to_backup(path: &Path) -> Result<PathBuf> {
    let rename = |backup: &Path| std::fs::rename(path, backup).map_err(|cause| cannot_write(path, cause));
    fill_first_free(paths_after_latest_backup(path), rename)
}

/// The files that are named like a file's backups, with their numbers, from the oldest.
pub fn backups_of(path: &Path) -> Vec<(u64, PathBuf)> {
    let Ok(entries) = folder_of(path).read_dir() else { return Vec::new() };
    let mut numbers: Vec<u64> = entries.flatten().filter_map(|entry| backup_number(path, &entry.file_name())).collect();
    numbers.sort_unstable();
    numbers.into_iter().map(|number| (number, backup_path(path, number))).collect()
}

/// The number in a file's name, if that is exactly the name of a backup of `original`.
fn backup_number(original: &Path, name: &OsStr) -> Option<u64> {
    let stem = original.file_stem().unwrap_or_default().to_string_lossy();
    let after_stem = name.to_str()?.strip_prefix(&*stem)?.strip_prefix('.')?;
    // With 32 bits, counting on from any number cannot overflow.
    let number = u64::from(after_stem.split('.').next()?.parse::<u32>().ok()?);
    (backup_path(original, number).file_name() == Some(name)).then_some(number)
}

fn backup_path(path: &Path, number: u64) -> PathBuf {
    match path.extension() {
        Some(extension) => path.with_extension(format!("{number}.{}", extension.display())),
        None => path.with_extension(number.to_string()),
    }
}

/// Gives the name that lies a count of numbers after the latest backup's.
fn paths_after_latest_backup(path: &Path) -> impl Fn(u64) -> PathBuf {
    let latest = backups_of(path).last().map_or(0, |(number, _)| *number);
    move |count| backup_path(path, latest + count)
}

/// Claims the first free name with an empty file, so that no other process can take it. `fill` replaces that file.
fn fill_first_free(path_of: impl Fn(u64) -> PathBuf, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let mut number = 1;
    let path = loop {
        let path = path_of(number);
        match File::create_new(&path) {
            Ok(_) => break path,
            Err(cause) if cause.kind() == std::io::ErrorKind::AlreadyExists => number += 1,
            Err(cause) => return Err(cannot_write(&path, cause)),
        }
    };
    if let Err(error) = fill(&path) {
        std::fs::remove_file(&path).ok();
        return Err(error);
    }
    Ok(path)
}
