//! What the encoders of PNGs, GIFs and videos have in common.

use image::RgbImage;

use crate::authoring::sound::mix::Mix;
use crate::engine::error::Result;
use crate::engine::files::Draft;

/// An encoder that is dropped before [`Encoder::finish`] leaves no unfinished file behind.
pub trait Encoder: Send {
    /// `frame` is the picture's number, counted from time 0.
    fn add(&mut self, frame: u64, picture: &RgbImage) -> Result<()>;

    /// Returns the file, which has yet to take its place. There is none for PNGs, which take theirs one by one.
    fn finish(self: Box<Self>, mix: Option<Mix>) -> Result<Option<Draft>>;
}
