//! Loads images, and decodes no more of them than is needed.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hasher};
use std::rc::{Rc, Weak};

use super::{Assets, Image};
use crate::engine::error::{Error, Result};

/// The images that lie within models' files, by a hash of their bytes. Each model of a kit tends to hold the same one.
pub(super) type EmbeddedImages = HashMap<u64, Weak<Image>>;

impl Assets {
    /// The same files, for runs that are never drawn. Their images may have no pixels.
    pub fn without_pixels(&self) -> Assets {
        Assets { needs_pixels: false, ..Assets::new(self.files.clone()) }
    }

    pub fn image(&self, name: &str) -> Result<Rc<Image>> {
        self.cached_or_decoded(name, |bytes| self.decode_image(name, &bytes).map_err(|cause| Error::file(name, cause)))
    }

    /// An image within a model's file. It is shared with every model that holds the same bytes.
    pub(super) fn embedded_image(&self, bytes: &[u8]) -> Result<Rc<Image>, String> {
        let mut hasher = DefaultHasher::new();
        hasher.write(bytes);
        let hash = hasher.finish();
        let mut images = self.cache.embedded_images.borrow_mut();
        if let Some(image) = images.get(&hash).and_then(Weak::upgrade) {
            return Ok(image);
        }
        let image = Rc::new(self.decode_image("", bytes)?);
        images.insert(hash, Rc::downgrade(&image));
        Ok(image)
    }

    pub(super) fn decode_image(&self, name: &str, bytes: &[u8]) -> Result<Image, String> {
        if !self.needs_pixels
            && let Some(placeholder) = Image::placeholder_for(bytes)
        {
            return Ok(placeholder);
        }
        Image::decode(name, bytes)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use image::{ImageFormat, RgbImage};

    use super::*;
    use crate::engine::assets::Memory;

    fn assets() -> Assets {
        Assets::new(Rc::new(Memory::new("", [("main.lua", "")])))
    }

    fn encoded(format: ImageFormat, blue: u8) -> Vec<u8> {
        let mut bytes = Cursor::new(Vec::new());
        RgbImage::from_fn(40, 30, |x, y| [x as u8, y as u8, blue].into()).write_to(&mut bytes, format).unwrap();
        bytes.into_inner()
    }

    #[test]
    fn models_share_an_image_only_if_its_bytes_are_the_same() {
        let assets = assets();
        let load = |blue| assets.embedded_image(&encoded(ImageFormat::Png, blue)).unwrap();
        let first = load(1);
        assert!(Rc::ptr_eq(&first, &load(1)));
        assert!(!Rc::ptr_eq(&first, &load(2)));
    }

    #[test]
    fn a_run_that_is_never_drawn_counts_the_pixels_without_decoding_them() {
        for format in [ImageFormat::Png, ImageFormat::Jpeg] {
            let image = assets().without_pixels().refreshed().decode_image("", &encoded(format, 1)).unwrap();
            assert_eq!((image.width, image.pixel_count), (1, 1200));
        }
    }

    #[test]
    fn a_damaged_png_has_the_same_error_whether_or_not_it_is_drawn() {
        let mut random = fastrand::Rng::with_seed(1);
        let drawn = assets();
        let never_drawn = drawn.without_pixels();
        for _ in 0..300 {
            let mut bytes = encoded(ImageFormat::Png, 1);
            let offset = random.usize(..bytes.len());
            if random.bool() {
                bytes.truncate(offset);
            } else {
                bytes[offset] ^= random.u8(1..);
            }
            assert_eq!(drawn.decode_image("", &bytes).err(), never_drawn.decode_image("", &bytes).err());
        }
    }
}
