//! Where a run's files come from: the `Files` trait, a folder on the disk, and files that a game holds in memory.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use crate::engine::limits;

/// The most names that are listed from one folder on the disk.
const MAX_NEIGHBOURS: usize = 10_000;

/// Enough about a file to tell that it has changed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Stamp {
    /// None if the file is absent.
    version: Option<Version>,
}

pub type Stamps = BTreeMap<PathBuf, Stamp>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Version {
    modified: Option<SystemTime>,
    length: u64,
    /// Tells it from another file of the same time and length, which a swapped folder may bring. 0 where there is none.
    inode: u64,
}

impl Stamp {
    pub fn of(path: &Path) -> Stamp {
        let Ok(metadata) = path.metadata() else { return Stamp { version: None } };
        #[cfg(unix)]
        let inode = std::os::unix::fs::MetadataExt::ino(&metadata);
        #[cfg(not(unix))]
        let inode = 0;
        Stamp { version: Some(Version { modified: metadata.modified().ok(), length: metadata.len(), inode }) }
    }

    /// A file is so in the middle of some editors' saves.
    pub fn is_absent_or_empty(&self) -> bool {
        self.version.is_none_or(|version| version.length == 0)
    }
}

/// A file that any thread can read a piece at a time.
#[derive(Clone)]
pub enum Stream {
    Disk(PathBuf),
    Bytes(Arc<[u8]>),
}

/// Where a run's files come from.
pub trait Files {
    /// The one path for a name that is relative to the main script.
    fn resolve(&self, name: &str) -> PathBuf;

    /// The file's bytes, or None if there is no such file.
    fn read(&self, path: &Path) -> io::Result<Option<Vec<u8>>>;

    /// As `read`, for a file that may be too long to read whole.
    fn stream(&self, path: &Path) -> io::Result<Option<Stream>> {
        Ok(self.read(path)?.map(|bytes| Stream::Bytes(bytes.into())))
    }

    /// The file's present version. The default suits files that never change.
    fn stamp(&self, _: &Path) -> Stamp {
        Stamp::default()
    }

    /// The names of the files and folders that are in the same folder as a path, which itself need not exist.
    fn neighbours(&self, _: &Path) -> Vec<String> {
        Vec::new()
    }

    /// The main script's folder, if the files are on the disk.
    fn folder(&self) -> Option<&Path> {
        None
    }
}

/// A folder on the disk.
pub struct Folder(pub PathBuf);

impl Files for Folder {
    fn resolve(&self, name: &str) -> PathBuf {
        let Folder(folder) = self;
        folder.join(name).components().collect()
    }

    fn read(&self, path: &Path) -> io::Result<Option<Vec<u8>>> {
        let Some(length) = length_of(path)? else { return Ok(None) };
        if length > limits::FILE_BYTES {
            return Err(io::Error::other(format!("the file is over the limit of {} MiB", limits::FILE_BYTES >> 20)));
        }
        std::fs::read(path).map(Some)
    }

    fn stream(&self, path: &Path) -> io::Result<Option<Stream>> {
        let exists = length_of(path)?.is_some();
        Ok(exists.then(|| Stream::Disk(path.to_owned())))
    }

    fn stamp(&self, path: &Path) -> Stamp {
        Stamp::of(path)
    }

    fn neighbours(&self, path: &Path) -> Vec<String> {
        let Some(Ok(entries)) = path.parent().map(Path::read_dir) else { return Vec::new() };
        let readable = entries.flatten().take(MAX_NEIGHBOURS);
        readable.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
    }

    fn folder(&self) -> Option<&Path> {
        let Folder(folder) = self;
        Some(folder)
    }
}

/// A file's length, or None if there is no such file.
fn length_of(path: &Path) -> io::Result<Option<u64>> {
    match path.metadata() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        Err(error) => Err(error),
        // A pipe or a device might never end.
        Ok(metadata) if !metadata.is_file() => Err(io::Error::other("this is not a plain file")),
        Ok(metadata) => Ok(Some(metadata.len())),
    }
}

/// Files that a game has handed over. Their names may have either kind of slash.
pub struct Memory {
    /// Where the main script is, among them.
    folder: PathBuf,
    files: BTreeMap<PathBuf, Vec<u8>>,
}

impl Memory {
    pub fn new<N: AsRef<str>, B: Into<Vec<u8>>>(folder: &str, files: impl IntoIterator<Item = (N, B)>) -> Memory {
        let mut memory = Memory { folder: folder.into(), files: BTreeMap::new() };
        for (name, bytes) in files {
            let name = name.as_ref().replace('\\', "/");
            memory.files.insert(without_dots(Path::new(&name)), bytes.into());
        }
        memory
    }
}

impl Files for Memory {
    fn resolve(&self, name: &str) -> PathBuf {
        without_dots(&self.folder.join(name))
    }

    fn read(&self, path: &Path) -> io::Result<Option<Vec<u8>>> {
        Ok(self.files.get(path).cloned())
    }

    fn neighbours(&self, path: &Path) -> Vec<String> {
        let folder = path.parent().unwrap_or(Path::new(""));
        let paths_within = self.files.keys().filter_map(|other| other.strip_prefix(folder).ok());
        let first_parts = paths_within.filter_map(|within| within.iter().next());
        let mut names: Vec<String> = first_parts.map(|name| name.to_string_lossy().into_owned()).collect();
        names.dedup();
        names
    }
}

/// The same path with no `.` or `..` in it, for files among which there are no links.
pub fn without_dots(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => {
                result.pop();
            }
            _ => result.push(part),
        }
    }
    result
}
