//! Where bytes come from: the script's folder, or the copy of scripts/ and assets/ inside the binary.

use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use include_dir::{Dir, include_dir};

use crate::error::Error;
use crate::limits;

static EMBEDDED: [(&str, Dir); 4] = [
    ("scripts", include_dir!("$CARGO_MANIFEST_DIR/scripts")),
    ("assets/models", include_dir!("$CARGO_MANIFEST_DIR/assets/models")),
    ("assets/paths", include_dir!("$CARGO_MANIFEST_DIR/assets/paths")),
    ("assets/sky", include_dir!("$CARGO_MANIFEST_DIR/assets/sky")),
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

/// Enough about a file to tell that it has changed: its time and length, or nothing if it is absent.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Stamp(Option<(Option<SystemTime>, u64)>);

impl Stamp {
    pub fn of(path: &Path) -> Stamp {
        Stamp(path.metadata().ok().map(|about| (about.modified().ok(), about.len())))
    }

    /// Whether the file is absent or empty, as it is in the middle of some editors' saves.
    pub fn is_hollow(&self) -> bool {
        self.0.is_none_or(|(_, length)| length == 0)
    }
}

/// The folder that file names are relative to.
#[derive(Debug, Clone)]
pub enum Root {
    Folder(PathBuf),
    /// A folder of the source tree, such as `scripts/examples`.
    Embedded(&'static str),
}

impl Root {
    pub fn resolve(&self, name: &str) -> PathBuf {
        match self {
            Root::Folder(folder) => folder.join(name).components().collect(),
            Root::Embedded(folder) => Path::new(folder).join(name).components().fold(PathBuf::new(), |path, part| {
                if part == Component::ParentDir { path.parent().unwrap_or(&path).to_owned() } else { path.join(part) }
            }),
        }
    }

    pub(super) fn stamp(&self, path: &Path) -> Stamp {
        match self {
            Root::Folder(_) => Stamp::of(path),
            Root::Embedded(_) => Stamp::default(),
        }
    }

    /// The file's bytes, or None if there is no such file.
    pub fn read(&self, path: &Path) -> io::Result<Option<Vec<u8>>> {
        if let Root::Embedded(_) = self {
            return Ok(embedded(path).map(<[u8]>::to_vec));
        }
        match path.metadata() {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
            Err(error) => Err(error),
            // A pipe or a device might never end.
            Ok(about) if !about.is_file() => Err(io::Error::other("this is not a plain file")),
            Ok(about) if about.len() > limits::FILE_BYTES => {
                Err(io::Error::other(format!("the file is over the limit of {} MiB", limits::FILE_BYTES >> 20)))
            }
            Ok(_) => std::fs::read(path).map(Some),
        }
    }

    /// Says that a file is absent, and names a neighbour that differs only slightly.
    pub(super) fn explain_missing(&self, path: &Path) -> String {
        let wanted = path.file_name().unwrap_or_default().to_string_lossy();
        let neighbours = path.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
        let mut alike: Vec<String> = neighbours
            .take(10_000)
            .map(|entry| entry.file_name().to_string_lossy().into_owned())
            .filter(|name| strsim::damerau_levenshtein(&name.to_lowercase(), &wanted.to_lowercase()) <= 2)
            .collect();
        alike.sort();
        match Error::unknown("", &wanted, alike) {
            Error::Unknown { nearest: Some(name), .. } => format!("no such file; did you mean '{name}'?"),
            _ => "no such file".to_owned(),
        }
    }
}
