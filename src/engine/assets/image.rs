//! Pictures from PNG, JPEG, TGA, BMP, WebP, KTX2 and Radiance HDR files.

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};

use crate::engine::limits;

const FORMATS: &str =
    if cfg!(feature = "decoders") { "PNG, JPEG, TGA, BMP, WebP, KTX2" } else { "PNG, JPEG, TGA, BMP" };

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
    /// The bytes tell the format, except TGA, which has no signature and is known by its file's `name`.
    pub fn decode(name: &str, bytes: &[u8]) -> Result<Image, String> {
        if bytes.starts_with(b"\xabKTX 20") {
            return super::guarded(|| Image::of_ktx2(bytes)).map_err(|error| error.to_string());
        }
        let read = || -> Result<DynamicImage, ImageError> {
            let mut reader = ImageReader::new(Cursor::new(bytes));
            if ImageFormat::from_path(name).ok() == Some(ImageFormat::Tga) {
                reader.set_format(ImageFormat::Tga);
            }
            let mut reader = reader.with_guessed_format()?;
            let mut bounds = Limits::default();
            bounds.max_image_width = Some(limits::PICTURE_SIDE);
            bounds.max_image_height = Some(limits::PICTURE_SIDE);
            reader.limits(bounds);
            let mut decoder = reader.into_decoder()?;
            let orientation = decoder.orientation()?;
            let mut image = DynamicImage::from_decoder(decoder)?;
            image.apply_orientation(orientation);
            Ok(image)
        };
        let image = read().map_err(|error| match error {
            ImageError::Limits(_) => too_large(),
            ImageError::Unsupported(_) => format!("an image must be a {FORMATS} or Radiance HDR file"),
            other => other.to_string(),
        })?;
        let width = image.width();
        let height = image.height();
        if width == 0 || height == 0 {
            return Err("the image has no pixels".to_owned());
        }
        let pixels = match image {
            DynamicImage::ImageRgb32F(floats) => Pixels::RgbFloat(floats.into_raw()),
            other => Pixels::Rgba(other.into_rgba8().into_raw()),
        };
        Ok(Image::new(width, height, pixels))
    }

    fn new(width: u32, height: u32, pixels: Pixels) -> Image {
        let has_alpha = matches!(&pixels, Pixels::Rgba(bytes) if bytes.chunks_exact(4).any(|pixel| pixel[3] < 255));
        Image { width, height, pixels, has_alpha }
    }

    #[cfg(feature = "decoders")]
    fn of_ktx2(bytes: &[u8]) -> crate::engine::error::Result<Image> {
        use crate::engine::error::{ensure, invalid};
        let failed =
            |cause| invalid!("this is not a KTX2 image in a Basis Universal format, or it is damaged ({cause:?})");
        // Its header is checked here, before the decoder sets aside any room for it.
        let word = |at: usize| {
            bytes.get(at..at + 4).map_or(0, |word| word.iter().rfold(0, |sum, byte| sum << 8 | u32::from(*byte)))
        };
        ensure!(word(20).max(word(24)) <= limits::PICTURE_SIDE, "{}", too_large());
        let unpacked = u64::from(word(96)) | u64::from(word(100)) << 32;
        ensure!(unpacked <= limits::FILE_BYTES, "the image is over the limit of {} MiB", limits::FILE_BYTES >> 20);
        let texture = basisu::Transcoder::new(bytes).map_err(failed)?;
        let rgba = texture.transcode(0, basisu::TargetFormat::Rgba32, basisu::DecodeFlags::NONE).map_err(failed)?;
        let (width, height) = texture.base_dimensions();
        ensure!(
            !rgba.is_empty() && rgba.len() as u64 == 4 * u64::from(width) * u64::from(height),
            "the image is damaged"
        );
        Ok(Image::new(width, height, Pixels::Rgba(rgba)))
    }

    #[cfg(not(feature = "decoders"))]
    fn of_ktx2(_: &[u8]) -> crate::engine::error::Result<Image> {
        Err(super::left_out("KTX2"))
    }

    /// The nearest pixel to one of a picture that has another size.
    fn stretched(&self, [x, y]: [u32; 2], [width, height]: [u32; 2]) -> [u8; 4] {
        let at = (y * self.height / height * self.width + x * self.width / width) as usize;
        match &self.pixels {
            Pixels::Rgba(bytes) => bytes.as_chunks().0[at],
            Pixels::RgbFloat(floats) => {
                let [r, g, b] = floats.as_chunks().0[at]
                    .map(|it: f32| (crate::engine::math::srgb_from_linear(it.into()) * 255.0) as u8);
                [r, g, b, 255]
            }
        }
    }

    /// A map of colours, or plain white, with this one's opacity or, if it has none, its brightness.
    pub fn masking(&self, colors: Option<&Image>) -> Image {
        let size =
            colors.map_or([self.width, self.height], |it| [it.width.max(self.width), it.height.max(self.height)]);
        let pixels = (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| [x, y])).flat_map(|at| {
            let [r, g, b, _] = colors.map_or([255; 4], |colors| colors.stretched(at, size));
            [r, g, b, self.stretched(at, size)[if self.has_alpha { 3 } else { 1 }]]
        });
        Image::new(size[0], size[1], Pixels::Rgba(pixels.collect()))
    }

    pub fn png(&self) -> Result<Vec<u8>, ImageError> {
        let size = [self.width, self.height];
        let mut png = Cursor::new(Vec::new());
        let pixels = image::RgbaImage::from_fn(self.width, self.height, |x, y| self.stretched([x, y], size).into());
        pixels.write_to(&mut png, ImageFormat::Png).map(|()| png.into_inner())
    }

    /// In linear light.
    pub fn mean_of_row(&self, row: u32) -> glam::DVec3 {
        let bytes = (0..self.width).map(|x| self.stretched([x, row], [self.width, self.height]));
        let light = bytes.map(|[r, g, b, _]| {
            glam::DVec3::from([r, g, b].map(|it| crate::engine::math::linear_from_srgb(f64::from(it) / 255.0)))
        });
        light.sum::<glam::DVec3>() / f64::from(self.width)
    }

    /// Whether nearly every pixel is either solid or clear, as in leaves or hair.
    pub fn is_cut_out(&self) -> bool {
        let Pixels::Rgba(bytes) = &self.pixels else { return true };
        bytes.chunks_exact(4).filter(|pixel| (32..224).contains(&pixel[3])).count() <= bytes.len() / 40
    }
}

fn too_large() -> String {
    format!("the image is over the limit of {} pixels a side", limits::PICTURE_SIDE)
}
