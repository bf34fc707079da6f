//! Tells an output's format from its name.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::stills::Stills;
use super::video::Container;
use crate::engine::error::{Result, invalid};

pub enum Format {
    Stills(Stills),
    Gif,
    Video(Container),
}

impl Format {
    pub fn of(path: &Path) -> Result<Format> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        match extension.as_str() {
            "png" => Stills::new(path).map(Format::Stills),
            "gif" => Ok(Format::Gif),
            "mp4" => Ok(Format::Video(Container::Mp4)),
            "webm" => Ok(Format::Video(Container::WebM)),
            "mov" => Ok(Format::Video(Container::Mov)),
            _ => Err(invalid!(
                "'{}' must end in .png, .gif, .mp4, .webm, .mov, .otio or .wav; other files come from `export`",
                path.display()
            )),
        }
    }
}

/// Refuses a name that gives no format. A command reports that as wrong usage, unlike a failure to write.
pub fn check_name(path: &Path) -> Result<()> {
    Format::of(path).map(drop)
}

/// Whether the name is that of one PNG, with no place for a frame's number.
pub fn is_single_png(path: &Path) -> bool {
    matches!(Format::of(path), Ok(Format::Stills(stills)) if !stills.is_numbered())
}

/// Whether the name is that of a video, which can have sound.
pub fn is_video(path: &Path) -> bool {
    matches!(Format::of(path), Ok(Format::Video(_)))
}

/// The files that writing these frames would replace, and perhaps some that do not exist.
pub fn replaced_files(path: &Path, frames: Range<u64>) -> Vec<PathBuf> {
    match Format::of(path) {
        Ok(Format::Stills(stills)) => stills.replaced_files(frames),
        _ => vec![path.to_owned()],
    }
}
