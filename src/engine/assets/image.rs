//! Pictures from PNG, JPEG, TGA, BMP, WebP, KTX2 and Radiance HDR files.

use std::io::Cursor;
use std::ops::Range;

use glam::{DVec3, UVec2};
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits, RgbaImage};

use super::decoders;
use crate::engine::error::{Error, ensure};
use crate::engine::limits;
use crate::engine::math::{linear_from_srgb, srgb_from_linear};

const FORMATS: &str =
    if cfg!(feature = "decoders") { "PNG, JPEG, TGA, BMP, WebP, KTX2" } else { "PNG, JPEG, TGA, BMP" };
const KTX2_SIGNATURE: &[u8] = b"\xabKTX 20";
const PNG_SIGNATURE_BYTES: usize = 8;
/// The marker that ends a JPEG file.
const JPEG_END: &[u8] = b"\xff\xd9";
/// The values of alpha that are neither nearly solid nor nearly clear.
const PARTLY_CLEAR: Range<u8> = 32..224;

#[derive(Debug)]
pub struct Image {
    pub width: u32,
    pub height: u32,
    /// In rows from the top.
    pub pixels: Pixels,
    /// Whether any pixel is see-through.
    pub has_alpha: bool,
    /// The count of pixels in its file, which counts against a model's limit even if they were not decoded.
    pub(super) pixel_count: u64,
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
        if bytes.starts_with(KTX2_SIGNATURE) {
            return decoders::catch_panic(|| decode_ktx2(bytes)).map_err(|error| error.to_string());
        }
        let image = decode_upright(name, bytes).map_err(|error| match error {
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
        let has_alpha = match &pixels {
            Pixels::Rgba(bytes) => bytes.chunks_exact(4).any(|pixel| pixel[3] < 255),
            Pixels::RgbFloat(_) => false,
        };
        Image { width, height, pixels, has_alpha, pixel_count: u64::from(width) * u64::from(height) }
    }

    /// One white pixel in place of a PNG or a JPEG, for a run that is never drawn.
    ///
    /// None for other formats, and for a file that shows any sign of damage. Those must be decoded to find their errors.
    pub(super) fn placeholder_for(bytes: &[u8]) -> Option<Image> {
        let is_whole = match image::guess_format(bytes).ok()? {
            ImageFormat::Png => has_intact_png_chunks(bytes),
            ImageFormat::Jpeg => bytes.ends_with(JPEG_END),
            _ => false,
        };
        if !is_whole {
            return None;
        }
        let (width, height) = open_decoder("", bytes).ok()?.dimensions();
        let pixel_count = u64::from(width) * u64::from(height);
        (pixel_count > 0).then(|| Image { pixel_count, ..Image::new(1, 1, Pixels::Rgba(vec![255; 4])) })
    }

    /// `colors`, or plain white, with the alpha of `opacity`. If that has none, its green stands for its brightness.
    pub(super) fn with_opacity(colors: Option<&Image>, opacity: &Image) -> Image {
        let size = colors.map_or(opacity.size(), |colors| colors.size().max(opacity.size()));
        let opacity_channel = if opacity.has_alpha { 3 } else { 1 };
        let mut bytes = Vec::new();
        for y in 0..size.y {
            for x in 0..size.x {
                let mut pixel = colors.map_or([255; 4], |colors| colors.pixel_when_resized(x, y, size));
                pixel[3] = opacity.pixel_when_resized(x, y, size)[opacity_channel];
                bytes.extend(pixel);
            }
        }
        Image::new(size.x, size.y, Pixels::Rgba(bytes))
    }

    fn size(&self) -> UVec2 {
        UVec2::new(self.width, self.height)
    }

    /// In sRGB, with alpha.
    fn pixel(&self, x: u32, y: u32) -> [u8; 4] {
        let index = (y * self.width + x) as usize;
        match &self.pixels {
            Pixels::Rgba(bytes) => {
                let (pixels, _) = bytes.as_chunks();
                pixels[index]
            }
            Pixels::RgbFloat(floats) => {
                let (pixels, _) = floats.as_chunks();
                let [r, g, b] = pixels[index].map(|light: f32| (srgb_from_linear(light.into()) * 255.0) as u8);
                [r, g, b, 255]
            }
        }
    }

    /// The pixel that would be at `x` and `y` if the image were resized to `size`, with no filtering.
    fn pixel_when_resized(&self, x: u32, y: u32, size: UVec2) -> [u8; 4] {
        self.pixel(x * self.width / size.x, y * self.height / size.y)
    }

    /// The bytes of a PNG file.
    pub fn png(&self) -> Result<Vec<u8>, ImageError> {
        let pixels = RgbaImage::from_fn(self.width, self.height, |x, y| self.pixel(x, y).into());
        let mut png = Cursor::new(Vec::new());
        pixels.write_to(&mut png, ImageFormat::Png)?;
        Ok(png.into_inner())
    }

    /// The mean colour of a row, in linear light.
    pub fn mean_of_row(&self, row: u32) -> DVec3 {
        let mut sum = DVec3::ZERO;
        for x in 0..self.width {
            let [r, g, b, _] = self.pixel(x, row);
            sum += DVec3::from([r, g, b].map(|byte| linear_from_srgb(f64::from(byte) / 255.0)));
        }
        sum / f64::from(self.width)
    }

    /// Whether nine pixels in ten are either solid or clear, as in leaves or hair.
    pub(super) fn is_cut_out(&self) -> bool {
        let Pixels::Rgba(bytes) = &self.pixels else { return true };
        let partly_clear = bytes.chunks_exact(4).filter(|pixel| PARTLY_CLEAR.contains(&pixel[3])).count();
        partly_clear as u64 <= self.pixel_count / 10
    }
}

/// Refuses a model whose images have so many pixels between them.
pub fn check_model_pixels(pixels: u64) -> Result<(), Error> {
    ensure!(pixels <= limits::MODEL_PIXELS, "the model's images are over the limit of {} pixels", limits::MODEL_PIXELS);
    Ok(())
}

fn too_large() -> String {
    format!("the image is over the limit of {} pixels a side", limits::PICTURE_SIDE)
}

/// Whether each chunk of a PNG file has the right checksum, up to the one that ends it.
fn has_intact_png_chunks(bytes: &[u8]) -> bool {
    let mut rest = &bytes[PNG_SIGNATURE_BYTES..];
    // A chunk is a length, a name of four letters, that many bytes of data, and a checksum of the name and the data.
    while let Some((length, after_length)) = rest.split_first_chunk()
        && let name_and_data = (u32::from_be_bytes(*length) as usize).saturating_add(b"IEND".len())
        && let Some((chunk, after_chunk)) = after_length.split_at_checked(name_and_data)
        && let Some((checksum, after_checksum)) = after_chunk.split_first_chunk()
        && crc32fast::hash(chunk) == u32::from_be_bytes(*checksum)
    {
        if chunk == b"IEND" {
            return true;
        }
        rest = after_checksum;
    }
    false
}

/// Reads the header of any format but KTX2, and refuses an image that is too large.
fn open_decoder<'a>(name: &str, bytes: &'a [u8]) -> Result<impl ImageDecoder + use<'a>, ImageError> {
    let mut reader = ImageReader::new(Cursor::new(bytes));
    if let Ok(ImageFormat::Tga) = ImageFormat::from_path(name) {
        reader.set_format(ImageFormat::Tga);
    }
    let mut reader = reader.with_guessed_format()?;

    let mut size_limits = Limits::default();
    size_limits.max_image_width = Some(limits::PICTURE_SIDE);
    size_limits.max_image_height = Some(limits::PICTURE_SIDE);
    reader.limits(size_limits);
    reader.into_decoder()
}

/// Decodes any format but KTX2, and turns the picture as its Exif orientation says.
fn decode_upright(name: &str, bytes: &[u8]) -> Result<DynamicImage, ImageError> {
    let mut decoder = open_decoder(name, bytes)?;
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    Ok(image)
}

#[cfg(feature = "decoders")]
fn decode_ktx2(bytes: &[u8]) -> Result<Image, Error> {
    use crate::engine::error::invalid;

    // Where the header has the width, the height, and the first level's length in bytes when unpacked.
    const WIDTH_AT: usize = 20;
    const HEIGHT_AT: usize = 24;
    const UNPACKED_LENGTH_AT: usize = 96;

    // The header is checked here, before the decoder sets aside any room for the pixels.
    let u32_at = |offset: usize| {
        let field = bytes.get(offset..).and_then(|rest| rest.first_chunk());
        field.map_or(0, |field| u32::from_le_bytes(*field))
    };
    ensure!(u32_at(WIDTH_AT).max(u32_at(HEIGHT_AT)) <= limits::PICTURE_SIDE, "{}", too_large());
    let unpacked_length = u64::from(u32_at(UNPACKED_LENGTH_AT)) | u64::from(u32_at(UNPACKED_LENGTH_AT + 4)) << 32;
    ensure!(unpacked_length <= limits::FILE_BYTES, "the image is over the limit of {} MiB", limits::FILE_BYTES >> 20);

    let explain =
        |cause| invalid!("this is not a KTX2 image in a Basis Universal format, or it is damaged ({cause:?})");
    let texture = basisu::Transcoder::new(bytes).map_err(explain)?;
    let rgba = texture.transcode(0, basisu::TargetFormat::Rgba32, basisu::DecodeFlags::NONE).map_err(explain)?;
    let (width, height) = texture.base_dimensions();
    let expected_length = 4 * u64::from(width) * u64::from(height);
    ensure!(!rgba.is_empty() && rgba.len() as u64 == expected_length, "the image is damaged");
    Ok(Image::new(width, height, Pixels::Rgba(rgba)))
}

#[cfg(not(feature = "decoders"))]
fn decode_ktx2(_: &[u8]) -> Result<Image, Error> {
    Err(decoders::not_built("KTX2"))
}
