//! The port that files are read through, and what fills it: a folder, the binary's own files, or a game's.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use include_dir::{Dir, include_dir};

use crate::engine::limits;

static EMBEDDED: [(&str, Dir); 5] = [
    ("scripts", include_dir!("$CARGO_MANIFEST_DIR/scripts")),
    ("assets/models", include_dir!("$CARGO_MANIFEST_DIR/assets/models")),
    ("assets/paths", include_dir!("$CARGO_MANIFEST_DIR/assets/paths")),
    ("assets/sky", include_dir!("$CARGO_MANIFEST_DIR/assets/sky")),
    ("assets/sounds", include_dir!("$CARGO_MANIFEST_DIR/assets/sounds")),
];

fn embedded(path: &Path) -> Option<&'static [u8]> {
    EMBEDDED.iter().find_map(|(folder, dir)| Some(dir.get_file(path.strip_prefix(folder).ok()?)?.contents()))
}

/// A text from the binary, by its path in the source tree.
pub fn embedded_text(path: &str) -> Option<&'static str> {
    str::from_utf8(embedded(Path::new(path))?).ok()
}

/// The names and texts of the files in a folder under scripts/.
pub fn embedded_folder(folder: &str) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
    let files = EMBEDDED[0].1.get_dir(folder).into_iter().flat_map(Dir::files);
    files.filter_map(|file| file.path().file_name()?.to_str().zip(file.contents_utf8()))
}

/// Enough about a file to tell that it has changed, or nothing if it is absent.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Stamp(Option<Version>);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Version {
    modified: Option<SystemTime>,
    length: u64,
    /// Tells it from another file of the same time and length, which a swapped folder may bring. 0 where there is none.
    inode: u64,
}

impl Stamp {
    pub fn of(path: &Path) -> Stamp {
        let Ok(about) = path.metadata() else { return Stamp(None) };
        #[cfg(unix)]
        let inode = std::os::unix::fs::MetadataExt::ino(&about);
        #[cfg(not(unix))]
        let inode = 0;
        Stamp(Some(Version { modified: about.modified().ok(), length: about.len(), inode }))
    }

    /// Whether the file is absent or empty, as it is in the middle of some editors' saves.
    pub fn is_hollow(&self) -> bool {
        self.0.is_none_or(|version| version.length == 0)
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

    /// The same, for a file that may be too long to read whole.
    fn stream(&self, path: &Path) -> io::Result<Option<Stream>> {
        Ok(self.read(path)?.map(|bytes| Stream::Bytes(bytes.into())))
    }

    /// Files that never change need not say.
    fn stamp(&self, _: &Path) -> Stamp {
        Stamp::default()
    }

    /// The names beside a path, for suggesting one when it is misspelt.
    fn neighbours(&self, _: &Path) -> Vec<String> {
        Vec::new()
    }

    /// The folder on the disk, if that is where they are.
    fn folder(&self) -> Option<&Path> {
        None
    }
}

/// A file's length, or None if there is no such file.
fn length_of(path: &Path) -> io::Result<Option<u64>> {
    match path.metadata() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        Err(error) => Err(error),
        // A pipe or a device might never end.
        Ok(about) if !about.is_file() => Err(io::Error::other("this is not a plain file")),
        Ok(about) => Ok(Some(about.len())),
    }
}

/// A folder on the disk.
pub struct Folder(pub PathBuf);

impl Files for Folder {
    fn resolve(&self, name: &str) -> PathBuf {
        self.0.join(name).components().collect()
    }

    fn read(&self, path: &Path) -> io::Result<Option<Vec<u8>>> {
        match length_of(path)? {
            Some(length) if length > limits::FILE_BYTES => {
                Err(io::Error::other(format!("the file is over the limit of {} MiB", limits::FILE_BYTES >> 20)))
            }
            length => length.map(|_| std::fs::read(path)).transpose(),
        }
    }

    fn stream(&self, path: &Path) -> io::Result<Option<Stream>> {
        Ok(length_of(path)?.map(|_| Stream::Disk(path.to_owned())))
    }

    fn stamp(&self, path: &Path) -> Stamp {
        Stamp::of(path)
    }

    fn neighbours(&self, path: &Path) -> Vec<String> {
        let entries = path.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
        entries.take(10_000).map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
    }

    fn folder(&self) -> Option<&Path> {
        Some(&self.0)
    }
}

/// A folder of the source tree, such as `scripts/examples`, as the binary holds it.
pub struct Embedded(pub &'static str);

impl Files for Embedded {
    fn resolve(&self, name: &str) -> PathBuf {
        without_dots(&Path::new(self.0).join(name))
    }

    fn read(&self, path: &Path) -> io::Result<Option<Vec<u8>>> {
        Ok(embedded(path).map(<[u8]>::to_vec))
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
        let path = |name: N| without_dots(Path::new(&name.as_ref().replace('\\', "/")));
        Memory {
            folder: folder.into(),
            files: files.into_iter().map(|(name, bytes)| (path(name), bytes.into())).collect(),
        }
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
        let below = self.files.keys().filter_map(|other| other.strip_prefix(folder).ok()?.iter().next());
        let mut names: Vec<String> = below.map(|name| name.to_string_lossy().into_owned()).collect();
        names.dedup();
        names
    }
}

/// The same path with no `.` or `..` in it, for files among which there are no links.
fn without_dots(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |path, part| match part {
        Component::CurDir => path,
        Component::ParentDir => path.parent().unwrap_or(&path).to_owned(),
        _ => path.join(part),
    })
}
