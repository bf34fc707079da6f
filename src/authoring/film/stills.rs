//! Writes PNG files: one, or one for each frame.

use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder, RgbImage};

use super::encoder::Encoder;
use crate::authoring::sound::mix::Mix;
use crate::engine::error::{Result, ensure};
use crate::engine::files::{Draft, cannot_write, real_path};

/// The digits of the largest frame number that there can be.
const MAX_DIGITS: usize = 20;

pub struct Stills {
    path: PathBuf,
    /// None for a single file.
    numbering: Option<Numbering>,
}

/// A file's name, split at the frame's number.
struct Numbering {
    prefix: String,
    min_digits: usize,
    suffix: String,
}

impl Numbering {
    fn name(&self, frame: u64) -> String {
        let Numbering { prefix, min_digits, suffix } = self;
        format!("{prefix}{frame:0min_digits$}{suffix}")
    }

    /// The number that stands in its place in a name. The rest of the name is not compared.
    fn number_in(&self, name: &str) -> Option<u64> {
        let end = name.len().checked_sub(self.suffix.len())?;
        name.get(self.prefix.len()..end)?.parse().ok()
    }
}

impl Stills {
    /// In the file's name, `%d` or `%04d` stands for the frame's number, and `%%` for `%`. A folder's name is taken
    /// as written.
    pub fn new(path: &Path) -> Result<Stills> {
        let Some(mut rest) = path.file_name().and_then(|name| name.to_str()) else {
            return Ok(Stills { path: path.to_owned(), numbering: None });
        };
        let mut numbering = None;
        // The literal text since the start of the name, or since the number.
        let mut text = String::new();
        while let Some((literal, after_percent)) = rest.split_once('%') {
            text += literal;
            let digit_count = after_percent.bytes().take_while(u8::is_ascii_digit).count();
            let (digits, after_digits) = after_percent.split_at(digit_count);
            if let Some(after_number) = after_digits.strip_prefix('d') {
                let min_digits = if digits.is_empty() { 0 } else { digits.parse().unwrap_or(usize::MAX) };
                let name = path.display();
                ensure!(numbering.is_none(), "'{name}' has more than one place for the frame's number");
                ensure!(min_digits <= MAX_DIGITS, "a frame's number in '{name}' can have at most {MAX_DIGITS} digits");
                numbering = Some(Numbering { prefix: std::mem::take(&mut text), min_digits, suffix: String::new() });
                rest = after_number;
            } else {
                text.push('%');
                rest = after_percent.strip_prefix('%').unwrap_or(after_percent);
            }
        }
        text += rest;
        Ok(match numbering {
            Some(numbering) => {
                Stills { path: path.to_owned(), numbering: Some(Numbering { suffix: text, ..numbering }) }
            }
            None => Stills { path: path.with_file_name(text), numbering: None },
        })
    }

    pub fn is_numbered(&self) -> bool {
        self.numbering.is_some()
    }

    /// The files that these frames would replace, and perhaps some that do not exist.
    pub fn replaced_files(&self, frames: Range<u64>) -> Vec<PathBuf> {
        let Some(numbering) = &self.numbering else { return vec![self.path.clone()] };
        // The folder is listed, since a range may have far more frames than could be looked for one by one.
        let Ok(entries) = real_path(&self.path.with_file_name(".")).read_dir() else { return Vec::new() };
        let numbers = entries.flatten().filter_map(|entry| numbering.number_in(entry.file_name().to_str()?));
        numbers.filter(|frame| frames.contains(frame)).map(|frame| self.path_of(frame)).collect()
    }

    fn path_of(&self, frame: u64) -> PathBuf {
        match &self.numbering {
            Some(numbering) => self.path.with_file_name(numbering.name(frame)),
            None => self.path.clone(),
        }
    }
}

impl Encoder for Stills {
    fn add(&mut self, frame: u64, picture: &RgbImage) -> Result<()> {
        let path = self.path_of(frame);
        let mut bytes = Vec::new();
        PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Up)
            .write_image(picture, picture.width(), picture.height(), ExtendedColorType::Rgb8)
            .map_err(|cause| cannot_write(&path, cause))?;
        let draft = Draft::for_output(&path)?;
        draft.file().write_all(&bytes).map_err(|cause| cannot_write(&path, cause))?;
        draft.commit()
    }

    fn finish(self: Box<Self>, _mix: Option<Mix>) -> Result<Option<Draft>> {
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
            assert_eq!(Stills::new(Path::new(given)).unwrap().path_of(12), Path::new(written));
        }
        assert!(Stills::new(Path::new("%d_%d.png")).is_err() && Stills::new(Path::new("%0999999d.png")).is_err());
    }
}
