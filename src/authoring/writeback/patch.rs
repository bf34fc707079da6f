//! A new text for a file, and its way onto the disk. It never lands on a text that it was not made from.

use std::io::Write;
use std::path::PathBuf;

use super::source::Source;
use super::splice::{self, Splice};
use crate::engine::assets::Assets;
use crate::engine::error::{Error, Result};
use crate::engine::files::{Draft, FolderLock, cannot_write, folder_of, real_path};

#[derive(Debug, Clone)]
pub struct Patch {
    /// As the script knows it, and the first line that changes.
    pub file: String,
    pub line: usize,
    path: PathBuf,
    /// Both without any BOM.
    before: String,
    pub after: String,
    /// Whether it only spells the same values in another way.
    pub(super) is_respelling: bool,
    /// Whether its line has more constructors that look alike than have run.
    pub(super) is_guess: bool,
}

impl Patch {
    pub(super) fn new(assets: &Assets, source: &Source, splices: Vec<Splice>) -> Patch {
        let line = source.line_of(splices.iter().map(|(span, _)| span.start).min().unwrap_or(0));
        let before = source.text.to_string();
        let after = splice::apply(&source.text, splices);
        let path = assets.files().resolve(&source.file);
        Patch { file: source.file.clone(), line, path, before, after, is_respelling: false, is_guess: false }
    }

    pub fn is_empty(&self) -> bool {
        self.before == self.after
    }

    pub fn reversed(&self) -> Patch {
        Patch { before: self.after.clone(), after: self.before.clone(), ..self.clone() }
    }

    /// The file's whole text now, and as it would be.
    fn texts(&self) -> Result<(String, String)> {
        let now = std::fs::read_to_string(&self.path).map_err(|cause| Error::file(&self.file, cause))?;
        let mark = now.strip_suffix(&self.before).filter(|mark| mark.trim_start_matches('\u{feff}').is_empty());
        let mark =
            mark.ok_or_else(|| Error::file(&self.file, "it has changed since it was read, and is left as it is"))?;
        let edited = format!("{mark}{}", self.after);
        Ok((now, edited))
    }

    pub fn diff(&self) -> Result<String> {
        let (now, edited) = self.texts()?;
        Ok(similar::TextDiff::from_lines(&now, &edited).unified_diff().header(&self.file, &self.file).to_string())
    }

    pub fn write(&self) -> Result<()> {
        let path = real_path(&self.path);
        let about = path.metadata().map_err(|cause| cannot_write(&path, cause))?;
        if about.permissions().readonly() {
            return Err(Error::file(&self.file, "it is read-only"));
        }
        let _lock = FolderLock::take(folder_of(&path))?;
        let (_, edited) = self.texts()?;
        let draft = Draft::holding(&path, edited.as_bytes())?;
        // Flushing the draft takes long enough for an editor to have saved meanwhile.
        self.texts()?;
        #[cfg(unix)]
        let has_twins = std::os::unix::fs::MetadataExt::nlink(&about) > 1;
        #[cfg(not(unix))]
        let has_twins = false;
        if !has_twins {
            return draft.commit();
        }
        // A rename would part it from its hard links. The draft has shown that there is room, and holds a copy meanwhile.
        let written = std::fs::File::options().write(true).open(&path).and_then(|mut file| {
            file.write_all(edited.as_bytes())
                .and_then(|()| file.set_len(edited.len() as u64))
                .and_then(|()| file.sync_data())
        });
        written.map_err(|cause| cannot_write(&path, cause))
    }
}
