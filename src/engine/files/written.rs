//! Tells the files that shotcaller wrote from the user's own.
//!
//! Some files are written though no command line named them: a scene's script, a timeline's videos, backups. A hidden
//! file in their folder has a checksum of each. Only a file that still has its checksum is replaced or deleted.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::draft::Draft;
use crate::engine::error::{Error, Result};

const RECORD_FILE: &str = ".shotcaller-written.json";
const BUFFER_BYTES: usize = 1 << 16;

/// Enough about some bytes to tell that they have been changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Checksum {
    bytes: u64,
    crc32: u32,
}

/// The list of scratch voices holds checksums in this form.
impl std::fmt::Display for Checksum {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}-{:08x}", self.bytes, self.crc32)
    }
}

impl Checksum {
    pub fn of(bytes: &[u8]) -> Checksum {
        Checksum { bytes: bytes.len() as u64, crc32: crc32fast::hash(bytes) }
    }

    pub fn of_file(path: &Path) -> io::Result<Checksum> {
        let mut file = BufReader::with_capacity(BUFFER_BYTES, std::fs::File::open(path)?);
        let mut hasher = crc32fast::Hasher::new();
        let mut bytes = 0;
        loop {
            let piece = file.fill_buf()?;
            let length = piece.len();
            if length == 0 {
                return Ok(Checksum { bytes, crc32: hasher.finalize() });
            }
            hasher.update(piece);
            bytes += length as u64;
            file.consume(length);
        }
    }
}

/// The record of the files that shotcaller wrote, in a folder and below it.
pub struct WrittenFiles {
    folder: PathBuf,
    /// By path within the folder.
    checksums: BTreeMap<String, Checksum>,
}

impl WrittenFiles {
    /// A record that is absent or damaged is empty, so that every file counts as the user's.
    pub fn of(folder: &Path) -> WrittenFiles {
        let text = std::fs::read(folder.join(RECORD_FILE)).unwrap_or_default();
        WrittenFiles { folder: folder.to_owned(), checksums: serde_json::from_slice(&text).unwrap_or_default() }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Adds what another process has recorded since this was read.
    pub fn refresh(&mut self) {
        self.checksums.append(&mut WrittenFiles::of(&self.folder).checksums);
    }

    /// A key is the same on every system. It is in lower case, since some file systems ignore case.
    fn key(&self, path: &Path) -> String {
        let within = path.strip_prefix(&self.folder).unwrap_or(path);
        within.to_string_lossy().replace('\\', "/").to_lowercase()
    }

    fn has(&self, path: &Path) -> bool {
        self.checksums.contains_key(&self.key(path))
    }

    /// Whether shotcaller wrote a file, and it has not changed since.
    pub fn is_unchanged(&self, path: &Path) -> bool {
        let is_plain_file = path.symlink_metadata().is_ok_and(|metadata| metadata.is_file());
        let recorded = self.checksums.get(&self.key(path));
        is_plain_file && recorded.is_some_and(|recorded| Checksum::of_file(path).is_ok_and(|now| now == *recorded))
    }

    /// Refuses a path that holds something of the user's.
    pub fn check_replaceable(&self, path: &Path) -> Result<()> {
        if path.symlink_metadata().is_err() || self.is_unchanged(path) {
            return Ok(());
        }
        let reason = if path.is_symlink() {
            "this is a link, which the command line does not name"
        } else if self.has(path) {
            "this has changed since shotcaller wrote it"
        } else {
            "shotcaller has no record of writing this"
        };
        let remedy = "move it or delete it, or give the output another name";
        Err(Error::file(path.display(), format!("{reason}, so it is not replaced; {remedy}")))
    }

    /// Records a file that has no entry as shotcaller's own, as it now is. The caller must have other proof of that.
    ///
    /// The first release kept no record, and a copy of a folder may lack it.
    pub fn adopt(&mut self, path: &Path) {
        if !self.has(path)
            && let Ok(checksum) = Checksum::of_file(path)
        {
            self.insert(path, checksum);
        }
    }

    pub fn insert(&mut self, path: &Path, checksum: Checksum) {
        self.checksums.insert(self.key(path), checksum);
    }

    pub fn remove(&mut self, path: &Path) {
        self.checksums.remove(&self.key(path));
    }

    /// A draft of the record's own file. Hold the folder's lock from when the record is read until this is committed.
    pub fn draft(&self) -> Result<Draft> {
        let text = format!("{:#}\n", serde_json::json!(self.checksums));
        Draft::holding(&self.folder.join(RECORD_FILE), text.as_bytes())
    }
}
