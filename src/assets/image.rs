//! Pictures from PNG, JPEG and Radiance HDR files.

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageError, ImageReader, Limits};

use crate::limits;

/// Rows from the top.
#[derive(Debug)]
pub struct Image {
    pub width: u32,
    pub height: u32,
    pub pixels: Pixels,
    /// Whether any pixel is see-through.
    pub has_alpha: bool,
}

#[derive(Debug)]
pub enum Pixels {
    Rgba(Vec<u8>),
    /// Linear light.
    RgbFloat(Vec<f32>),
}

impl Image {
    pub fn decode(bytes: &[u8]) -> Result<Image, String> {
        let read = || -> Result<DynamicImage, ImageError> {
            let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
            let mut bounds = Limits::default();
            (bounds.max_image_width, bounds.max_image_height) =
                (Some(limits::PICTURE_SIDE), Some(limits::PICTURE_SIDE));
            reader.limits(bounds);
            let mut decoder = reader.into_decoder()?;
            let orientation = decoder.orientation()?;
            let mut image = DynamicImage::from_decoder(decoder)?;
            image.apply_orientation(orientation);
            Ok(image)
        };
        let image = read().map_err(|error| match error {
            ImageError::Limits(_) => format!("the image is over the limit of {} pixels a side", limits::PICTURE_SIDE),
            ImageError::Unsupported(_) => "an image must be a PNG, JPEG or Radiance HDR file".to_owned(),
            other => other.to_string(),
        })?;
        let (width, height) = (image.width(), image.height());
        if width == 0 || height == 0 {
            return Err("the image has no pixels".to_owned());
        }
        let pixels = match image {
            DynamicImage::ImageRgb32F(floats) => Pixels::RgbFloat(floats.into_raw()),
            other => Pixels::Rgba(other.into_rgba8().into_raw()),
        };
        let has_alpha = matches!(&pixels, Pixels::Rgba(bytes) if bytes.chunks_exact(4).any(|pixel| pixel[3] < 255));
        Ok(Image { width, height, pixels, has_alpha })
    }
}
