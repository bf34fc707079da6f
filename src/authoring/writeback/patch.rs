//! [`Patch`]: a new text for one file. It is written only if the file still has the text that it was made from.

use std::fs::{File, Metadata};
use std::io::Write;
use std::path::{Path, PathBuf};

use super::source::Source;
use super::splice::{self, Splice};
use crate::engine::assets::decode_utf8;
use crate::engine::error::{Error, Result};
use crate::engine::files::{Draft, FolderLock, cannot_write, folder_of, real_path};

#[derive(Debug, Clone)]
pub struct Patch {
    /// The file's name, as the script knows it.
    pub file: String,
    /// The first line that changes.
    pub line: usize,
    path: PathBuf,
    /// The file's whole text, without any byte order mark, before the patch and after it.
    before: String,
    pub after: String,
    /// Whether it only spells the same values in another way, and so should have no effect.
    pub(super) is_respelling: bool,
    /// Whether its line has more matching constructors than have run, so that it may change the wrong one.
    pub(super) is_guess: bool,
}

/// The error for a file that another program has written since this one read it.
pub fn changed_since_read(file: impl std::fmt::Display) -> Error {
    Error::file(file, "it has changed since it was read, and is left as it is")
}

impl Patch {
    pub(super) fn new(path: PathBuf, source: &Source, splices: Vec<Splice>) -> Patch {
        let first_offset = splices.iter().map(|splice| splice.span.start).min().unwrap_or(0);
        Patch {
            file: source.file.clone(),
            line: source.line_of(first_offset),
            path,
            before: source.text.to_string(),
            after: splice::apply(&source.text, splices),
            is_respelling: false,
            is_guess: false,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.before == self.after
    }

    /// The patch that undoes this one.
    pub fn reversed(&self) -> Patch {
        Patch { before: self.after.clone(), after: self.before.clone(), ..self.clone() }
    }

    /// The patch as a unified diff.
    pub fn diff(&self) -> Result<String> {
        let mark = self.check_file()?;
        let old = format!("{mark}{}", self.before);
        let new = format!("{mark}{}", self.after);
        Ok(similar::TextDiff::from_lines(&old, &new).unified_diff().header(&self.file, &self.file).to_string())
    }

    /// Replaces the file. It keeps its byte order mark and its hard links.
    pub fn write(&self) -> Result<()> {
        let path = real_path(&self.path);
        let metadata = path.metadata().map_err(|cause| cannot_write(&path, cause))?;
        if metadata.permissions().readonly() {
            return Err(Error::file(&self.file, "it is read-only"));
        }
        let _lock = FolderLock::take(folder_of(&path))?;
        let mark = self.check_file()?;
        let new = format!("{mark}{}", self.after);
        let draft = Draft::holding(&path, new.as_bytes())?;
        // Flushing the draft takes long enough for an editor to have saved meanwhile.
        self.check_file()?;
        if has_hard_links(&metadata) {
            // A rename would separate the file from its other names. The draft has shown that the disk has room, and
            // holds a copy until this is done.
            overwrite(&path, new.as_bytes()).map_err(|cause| cannot_write(&path, cause))
        } else {
            draft.commit()
        }
    }

    /// Checks that the file still has the text `before`, in UTF-8. Returns its byte order mark, which may be empty.
    fn check_file(&self) -> Result<String> {
        let bytes = std::fs::read(&self.path).map_err(|cause| Error::file(&self.file, cause))?;
        let text = decode_utf8(&self.file, &bytes)?;
        if text != self.before {
            return Err(changed_since_read(&self.file));
        }
        let mark = &bytes[..bytes.len() - text.len()];
        Ok(String::from_utf8_lossy(mark).into_owned())
    }
}

#[cfg(unix)]
fn has_hard_links(metadata: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(metadata) > 1
}

#[cfg(not(unix))]
fn has_hard_links(_: &Metadata) -> bool {
    false
}

fn overwrite(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let mut file = File::options().write(true).open(path)?;
    file.write_all(bytes)?;
    file.set_len(bytes.len() as u64)?;
    file.sync_data()
}
