//! PNG files: one, or one for each frame.

use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder, RgbImage};

use super::Encoder;
use crate::engine::error::{Result, ensure};
use crate::engine::files::{Draft, cannot_write, real_path};

/// A file's name, in which `%d` or `%04d` stands for the frame's number and `%%` for `%`. Folders are taken as written.
pub struct Pattern {
    path: PathBuf,
    /// The name before the number, its least count of digits, and the name after it.
    number: Option<(String, usize, String)>,
}

impl Pattern {
    pub fn new(path: &Path) -> Result<Pattern> {
        let Some(mut rest) = path.file_name().and_then(|name| name.to_str()) else {
            return Ok(Pattern { path: path.to_owned(), number: None });
        };
        let mut text = String::new();
        let mut before = None;
        while let Some((plain, after)) = rest.split_once('%') {
            text += plain;
            let (digits, tail) = after.split_at(after.bytes().take_while(u8::is_ascii_digit).count());
            if let Some(tail) = tail.strip_prefix('d') {
                let width = if digits.is_empty() { 0 } else { digits.parse().unwrap_or(usize::MAX) };
                ensure!(before.is_none(), "'{}' has more than one place for the frame's number", path.display());
                ensure!(width <= 20, "a frame's number in '{}' can have at most 20 digits", path.display());
                before = Some((std::mem::take(&mut text), width));
                rest = tail;
            } else {
                text.push('%');
                rest = after.strip_prefix('%').unwrap_or(after);
            }
        }
        text += rest;
        Ok(match before {
            Some((start, width)) => Pattern { path: path.to_owned(), number: Some((start, width, text)) },
            None => Pattern { path: path.with_file_name(text), number: None },
        })
    }

    pub fn is_single(&self) -> bool {
        self.number.is_none()
    }

    /// The files that these frames would replace, and perhaps some that do not exist.
    pub fn replaced(&self, frames: Range<u64>) -> Vec<PathBuf> {
        let Some((start, _, end)) = &self.number else { return vec![self.path.clone()] };
        // The folder is listed, since a range may have far more frames than could be looked for one by one.
        let Ok(entries) = real_path(&self.path.with_file_name(".")).read_dir() else { return Vec::new() };
        let number = |name: &str| name.get(start.len()..name.len().checked_sub(end.len())?)?.parse().ok();
        let numbers = entries.flatten().filter_map(|entry| number(entry.file_name().to_str()?));
        numbers.filter(|frame| frames.contains(frame)).map(|frame| self.path(frame)).collect()
    }

    fn path(&self, frame: u64) -> PathBuf {
        let Some((start, width, end)) = &self.number else { return self.path.clone() };
        self.path.with_file_name(format!("{start}{frame:0width$}{end}"))
    }
}

impl Encoder for Pattern {
    fn add(&mut self, frame: u64, picture: &RgbImage) -> Result<()> {
        let path = self.path(frame);
        let mut bytes = Vec::new();
        let encoder = PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Up);
        let encoded = encoder.write_image(picture, picture.width(), picture.height(), ExtendedColorType::Rgb8);
        encoded.map_err(|cause| cannot_write(&path, cause))?;
        let draft = Draft::for_output(&path)?;
        draft.file().write_all(&bytes).map_err(|cause| cannot_write(&path, cause))?;
        draft.commit()
    }

    fn finish(self: Box<Self>, _: Option<super::Mix>) -> Result<Option<Draft>> {
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_numbered_as_printf_would() {
        for (given, written) in [
            ("out/a_%04d.png", "out/a_0012.png"),
            ("%d.png", "12.png"),
            ("100%%_%d.png", "100%_12.png"),
            ("50%.png", "50%.png"),
            ("%%d.png", "%d.png"),
            ("a%20d/%01d.png", "a%20d/12.png"),
        ] {
            assert_eq!(Pattern::new(Path::new(given)).unwrap().path(12), Path::new(written));
        }
        assert!(Pattern::new(Path::new("%d_%d.png")).is_err() && Pattern::new(Path::new("%0999999d.png")).is_err());
    }
}
