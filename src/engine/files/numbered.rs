//! Numbered files. The backups of `take.json` are `take.1.json`, `take.2.json` and so on, the highest being the latest.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::{Draft, cannot_write, folder_of};
use crate::engine::error::Result;

/// Writes to the first of `numbered(1)`, `numbered(2)`... that does not exist, and never over a file.
pub fn write_numbered(numbered: impl Fn(u64) -> PathBuf, bytes: &[u8]) -> Result<PathBuf> {
    fill_first_free(numbered, |path| Draft::holding(path, bytes)?.commit())
}

/// Keeps `bytes`, which a file held, as that file's latest backup.
pub fn write_backup(path: &Path, bytes: &[u8]) -> Result<PathBuf> {
    write_numbered(next_backups(path), bytes)
}

/// Renames a file to be its own latest backup. A process that has it open goes on writing to it there.
pub fn move_to_backup(path: &Path) -> Result<PathBuf> {
    fill_first_free(next_backups(path), |backup| {
        std::fs::rename(path, backup).map_err(|cause| cannot_write(path, cause))
    })
}

/// The files that are named like a file's backups, with their numbers, from the oldest.
pub fn backups_of(path: &Path) -> Vec<(u64, PathBuf)> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let backup = |entry: std::fs::DirEntry| {
        let name = entry.file_name();
        let after_stem = name.to_str()?.strip_prefix(&*stem)?.strip_prefix('.')?;
        let number: u32 = after_stem.split('.').next()?.parse().ok()?;
        let backup = backup_path(path, number.into());
        (backup.file_name() == Some(&name)).then_some((number.into(), backup))
    };
    let entries = folder_of(path).read_dir().into_iter().flatten().flatten();
    let mut backups: Vec<(u64, PathBuf)> = entries.filter_map(backup).collect();
    backups.sort();
    backups
}

fn backup_path(path: &Path, number: u64) -> PathBuf {
    match path.extension() {
        Some(extension) => path.with_extension(format!("{number}.{}", extension.display())),
        None => path.with_extension(number.to_string()),
    }
}

/// The names that follow the latest backup, counted from 1.
fn next_backups(path: &Path) -> impl Fn(u64) -> PathBuf {
    let latest = backups_of(path).last().map_or(0, |(number, _)| *number);
    move |count| backup_path(path, latest + count)
}

/// Claims a name with an empty file, which `fill` replaces.
fn fill_first_free(numbered: impl Fn(u64) -> PathBuf, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let mut number = 1;
    let path = loop {
        let path = numbered(number);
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
