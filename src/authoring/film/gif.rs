//! GIF, with a palette for each frame.

use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use glam::UVec2;
use image::RgbImage;

use super::Encoder;
use crate::engine::error::{Result, ensure};
use crate::engine::files::{Draft, cannot_write};
use crate::engine::math::Rate;

/// Hundredths of a second. Browsers show a frame with a shorter delay for a tenth of a second.
const SHORTEST_DELAY: u64 = 2;

pub struct Gif {
    encoder: gif::Encoder<BufWriter<File>>,
    draft: Draft,
    path: PathBuf,
    rate: Rate,
    frames: u64,
    /// The last picture, which is written once its delay is known, and the hundredth at which it begins.
    waiting: Option<(gif::Frame<'static>, u64)>,
}

impl Gif {
    pub fn create(path: &Path, size: UVec2, rate: Rate) -> Result<Gif> {
        ensure!(size.max_element() <= u16::MAX.into(), "a GIF can have at most {} pixels a side", u16::MAX);
        let draft = Draft::for_output(path)?;
        let start = || -> std::result::Result<_, gif::EncodingError> {
            let file = BufWriter::new(draft.file().try_clone()?);
            let mut encoder = gif::Encoder::new(file, size.x as u16, size.y as u16, &[])?;
            encoder.set_repeat(gif::Repeat::Infinite)?;
            Ok(encoder)
        };
        let encoder = start().map_err(|cause| cannot_write(path, cause))?;
        Ok(Gif { encoder, draft, path: path.to_owned(), rate, frames: 0, waiting: None })
    }

    /// Counted from the start, so that rounded delays add up to the true length.
    fn hundredth(&self, frame: u64) -> u64 {
        (self.rate.seconds_at(frame) * 100.0).round() as u64
    }

    fn write_waiting(&mut self, until: u64) -> Result<()> {
        let Some((mut frame, since)) = self.waiting.take() else { return Ok(()) };
        frame.delay = (until - since).clamp(SHORTEST_DELAY, u16::MAX.into()) as u16;
        self.encoder.write_frame(&frame).map_err(|cause| cannot_write(&self.path, cause))
    }
}

impl Encoder for Gif {
    fn add(&mut self, _: u64, picture: &RgbImage) -> Result<()> {
        let now = self.hundredth(self.frames);
        self.frames += 1;
        // Above 50 frames a second some are left out, which keeps the pace.
        if self.waiting.as_ref().is_none_or(|(_, since)| now >= since + SHORTEST_DELAY) {
            self.write_waiting(now)?;
            let (palette, indices) = super::palette::reduce(picture);
            let width = picture.width() as u16;
            let height = picture.height() as u16;
            self.waiting = Some((gif::Frame::from_palette_pixels(width, height, indices, palette, None), now));
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>, _: Option<super::Mix>) -> Result<Option<Draft>> {
        self.write_waiting(self.hundredth(self.frames))?;
        let buffer = self.encoder.into_inner().map_err(|cause| cannot_write(&self.path, cause))?;
        let written = buffer.into_inner().map_err(|cause| cause.into_error()).and_then(|file| file.sync_data());
        written.map_err(|cause| cannot_write(&self.path, cause))?;
        Ok(Some(self.draft))
    }
}
