//! Finds what an output's name leads to: a file, perhaps through links, or a stream.

use std::path::{Component, Path, PathBuf};

use super::{cannot_write, folder_of};
use crate::engine::error::Result;

/// The most links that are followed in a row, as on Linux.
const MAX_LINKS: usize = 40;

pub enum OutputTarget {
    /// A file that is replaced, or made.
    File(PathBuf),
    /// A device or a pipe, such as standard output. It is written to, and never replaced.
    Stream,
}

impl OutputTarget {
    /// Refuses a name that cannot be written.
    pub fn of(name: &Path) -> Result<OutputTarget> {
        let is_link = name.is_symlink();
        let path = if is_link { real_path(name) } else { name.to_owned() };
        match name.metadata() {
            Ok(metadata) if metadata.is_dir() => Err(cannot_write(name, "it is a folder")),
            // Standard output may be a file that has been deleted, and so has no path.
            Ok(metadata) if !metadata.is_file() || !path.is_file() => Ok(OutputTarget::Stream),
            Ok(metadata) if metadata.permissions().readonly() => Err(cannot_write(name, "it is read-only")),
            // The links go round in a circle, or lead to a folder that is not there, such as an unplugged drive.
            Err(cause) if is_link && (path.is_symlink() || !folder_of(&path).is_dir()) => {
                Err(cannot_write(name, format_args!("it is a link to {}: {cause}", path.display())))
            }
            _ => Ok(OutputTarget::File(path)),
        }
    }
}

/// One spelling for each file: absolute, with its links followed.
///
/// Unlike [`Path::canonicalize`], it accepts a path that does not exist yet. So `new/../a.png` is `a.png`, and a link
/// to no file is the file that a write would make.
pub fn real_path(path: &Path) -> PathBuf {
    let mut real = resolve_existing_part(path);
    for _ in 0..MAX_LINKS {
        let Ok(target) = real.read_link() else { break };
        real = resolve_existing_part(&folder_of(&real).join(target));
    }
    real
}

/// Makes a path absolute, and follows the links in as much of it as exists.
fn resolve_existing_part(path: &Path) -> PathBuf {
    if let Ok(real) = path.canonicalize() {
        return real;
    }
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let mut real = PathBuf::new();
    for part in absolute.components() {
        if part == Component::ParentDir {
            real.pop();
        } else {
            real.push(part);
        }
        real = real.canonicalize().unwrap_or(real);
    }
    real
}
