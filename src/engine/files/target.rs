//! Where the bytes go that are written to a name, which may be a link.

use std::path::{Component, Path, PathBuf};

use super::{cannot_write, folder_of};
use crate::engine::error::Result;

/// The most links that are followed in a row, as on Linux.
const MOST_LINKS: usize = 40;

pub enum Target {
    /// A file that is replaced, or made.
    File(PathBuf),
    /// A device or a pipe, such as standard output. It is written to, and never replaced.
    Stream,
}

impl Target {
    /// Refuses a name that cannot be written.
    pub fn of(name: &Path) -> Result<Target> {
        let is_link = name.is_symlink();
        let path = if is_link { real_path(name) } else { name.to_owned() };
        match name.metadata() {
            Ok(about) if about.is_dir() => Err(cannot_write(name, "it is a folder")),
            // Standard output may be a file that has been deleted, and so has no path.
            Ok(about) if !about.is_file() || !path.is_file() => Ok(Target::Stream),
            Ok(about) if about.permissions().readonly() => Err(cannot_write(name, "it is read-only")),
            // The links go round in a circle, or lead to a folder that is not there, such as an unplugged drive.
            Err(cause) if is_link && (path.is_symlink() || !folder_of(&path).is_dir()) => {
                Err(cannot_write(name, format_args!("it is a link to {}: {cause}", path.display())))
            }
            _ => Ok(Target::File(path)),
        }
    }
}

/// One spelling for each file: absolute, with its links followed.
///
/// Unlike [`Path::canonicalize`] it takes what does not exist. Writing makes it, so `new/../a.png` is `a.png`, and a
/// link to no file is the file that it would make.
pub fn real_path(path: &Path) -> PathBuf {
    let mut real = as_far_as_it_exists(path);
    for _ in 0..MOST_LINKS {
        let Ok(target) = real.read_link() else { break };
        real = as_far_as_it_exists(&folder_of(&real).join(target));
    }
    real
}

fn as_far_as_it_exists(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| {
        let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        absolute.components().fold(PathBuf::new(), |mut real, part| {
            if part == Component::ParentDir {
                real.pop();
            } else {
                real.push(part);
            }
            real.canonicalize().unwrap_or(real)
        })
    })
}
