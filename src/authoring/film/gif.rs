//! Writes a looping GIF, with a palette for each frame.

use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use glam::UVec2;
use image::RgbImage;

use super::encoder::Encoder;
use super::palette::{Indexed, quantise};
use crate::authoring::sound::mix::Mix;
use crate::engine::error::{Result, ensure};
use crate::engine::files::{Draft, cannot_write};
use crate::engine::math::Rate;

/// In centiseconds, a GIF's unit of time. Browsers show a frame with a shorter delay for a tenth of a second.
const SHORTEST_DELAY: u64 = 2;

type GifEncoder = gif::Encoder<BufWriter<File>>;

pub struct Gif {
    encoder: GifEncoder,
    draft: Draft,
    path: PathBuf,
    rate: Rate,
    frames_added: u64,
    pending: Option<PendingFrame>,
}

/// The latest picture. It is written once the next one comes, which settles its delay.
struct PendingFrame {
    frame: gif::Frame<'static>,
    /// In centiseconds.
    start: u64,
}

impl Gif {
    pub fn create(path: &Path, size: UVec2, rate: Rate) -> Result<Gif> {
        ensure!(size.max_element() <= u16::MAX.into(), "a GIF can have at most {} pixels a side", u16::MAX);
        let draft = Draft::for_output(path)?;
        let encoder = write_header(draft.file(), size).map_err(|cause| cannot_write(path, cause))?;
        Ok(Gif { encoder, draft, path: path.to_owned(), rate, frames_added: 0, pending: None })
    }

    /// When the next frame begins. It is counted from the start, so that the rounded delays add up to the true length.
    fn elapsed_centiseconds(&self) -> u64 {
        (self.rate.seconds_at(self.frames_added) * 100.0).round() as u64
    }

    fn write_pending(&mut self, end: u64) -> Result<()> {
        let Some(PendingFrame { mut frame, start }) = self.pending.take() else { return Ok(()) };
        frame.delay = (end - start).clamp(SHORTEST_DELAY, u16::MAX.into()) as u16;
        self.encoder.write_frame(&frame).map_err(|cause| cannot_write(&self.path, cause))
    }
}

fn write_header(file: &File, size: UVec2) -> std::result::Result<GifEncoder, gif::EncodingError> {
    let writer = BufWriter::new(file.try_clone()?);
    let mut encoder = gif::Encoder::new(writer, size.x as u16, size.y as u16, &[])?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    Ok(encoder)
}

impl Encoder for Gif {
    fn add(&mut self, _frame: u64, picture: &RgbImage) -> Result<()> {
        let start = self.elapsed_centiseconds();
        self.frames_added += 1;
        // Above 50 frames a second some are left out, which keeps the pace.
        if self.pending.as_ref().is_some_and(|pending| start < pending.start + SHORTEST_DELAY) {
            return Ok(());
        }
        self.write_pending(start)?;
        let Indexed { palette, indices } = quantise(picture);
        let frame =
            gif::Frame::from_palette_pixels(picture.width() as u16, picture.height() as u16, indices, palette, None);
        self.pending = Some(PendingFrame { frame, start });
        Ok(())
    }

    fn finish(mut self: Box<Self>, _mix: Option<Mix>) -> Result<Option<Draft>> {
        self.write_pending(self.elapsed_centiseconds())?;
        let writer = self.encoder.into_inner().map_err(|cause| cannot_write(&self.path, cause))?;
        let file = writer.into_inner().map_err(|cause| cannot_write(&self.path, cause.into_error()))?;
        file.sync_data().map_err(|cause| cannot_write(&self.path, cause))?;
        Ok(Some(self.draft))
    }
}
