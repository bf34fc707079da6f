//! OpenGL textures: images, cube maps, the buffers of a render target, and shadow maps.

use std::borrow::Cow;

use glam::UVec2;
use three_d::core::Context;

use super::{HasContext, gl_error, next_serial, raw};
use crate::engine::assets::{Image, Pixels, Wrap};
use crate::engine::error::{Result, ensure};

/// The largest half float. A brighter texel would become infinite, and spread through the mipmaps.
const MAX_HALF_FLOAT: f32 = 65504.0;
/// No shader samples this unit, so a texture can be changed there without displacing one that is bound for drawing.
const SCRATCH_UNIT: u32 = 15;

/// OpenGL's three names for a kind of texel: as it is stored, and the channels and the type of the data that fills it.
struct TexelFormat {
    internal: u32,
    channels: u32,
    data_type: u32,
}

const RGBA8: TexelFormat = TexelFormat { internal: raw::RGBA8, channels: raw::RGBA, data_type: raw::UNSIGNED_BYTE };
const SRGBA8: TexelFormat = TexelFormat { internal: raw::SRGB8_ALPHA8, ..RGBA8 };
const HALF_FLOAT: TexelFormat = TexelFormat { internal: raw::RGBA16F, channels: raw::RGB, data_type: raw::FLOAT };
const DEPTH_STENCIL: TexelFormat =
    TexelFormat { internal: raw::DEPTH24_STENCIL8, channels: raw::DEPTH_STENCIL, data_type: raw::UNSIGNED_INT_24_8 };

/// What OpenGL does to an image's bytes before it filters them.
#[derive(Clone, Copy, PartialEq)]
pub enum Decoding {
    None,
    Srgb,
}

pub struct Texture {
    context: Context,
    pub id: raw::Texture,
    /// Such as `TEXTURE_2D`.
    kind: u32,
    pub size: UVec2,
    /// Whether sampling it gives linear light. Otherwise a shader decodes its sRGB, which is faster for a whole sky.
    pub is_linear: bool,
    pub serial: u64,
}

impl Texture {
    /// Makes a texture with no texels, and leaves it bound to the scratch unit.
    fn new(gl: &Context, kind: u32, size: UVec2, filter: u32) -> Result<Texture> {
        let largest = unsafe { gl.get_parameter_i32(raw::MAX_TEXTURE_SIZE) } as u32;
        ensure!(size.max_element() <= largest, "this OpenGL driver takes pictures of at most {largest} pixels a side");
        let id = unsafe { gl.create_texture() }.map_err(gl_error)?;
        let texture = Texture { context: gl.clone(), id, kind, size, is_linear: false, serial: next_serial() };
        texture.bind(SCRATCH_UNIT);
        texture.set_parameter(raw::TEXTURE_MIN_FILTER, filter);
        texture.set_parameter(raw::TEXTURE_MAG_FILTER, filter);
        texture.set_parameter(raw::TEXTURE_WRAP_S, raw::CLAMP_TO_EDGE);
        texture.set_parameter(raw::TEXTURE_WRAP_T, raw::CLAMP_TO_EDGE);
        Ok(texture)
    }

    pub fn color_buffer(gl: &Context, size: UVec2) -> Result<Texture> {
        let texture = Texture::new(gl, raw::TEXTURE_2D, size, raw::LINEAR)?;
        texture.allocate(raw::TEXTURE_2D, RGBA8, None);
        Ok(texture)
    }

    pub fn depth_stencil_buffer(gl: &Context, size: UVec2) -> Result<Texture> {
        let texture = Texture::new(gl, raw::TEXTURE_2D, size, raw::NEAREST)?;
        texture.allocate(raw::TEXTURE_2D, DEPTH_STENCIL, None);
        Ok(texture)
    }

    /// An array of square depth maps, for a `sampler2DArrayShadow`.
    pub fn shadow_maps(gl: &Context, side: u32, count: usize, depth_format: u32) -> Result<Texture> {
        let kind = raw::TEXTURE_2D_ARRAY;
        let texture = Texture::new(gl, kind, UVec2::splat(side), raw::LINEAR)?;
        texture.set_parameter(raw::TEXTURE_COMPARE_MODE, raw::COMPARE_REF_TO_TEXTURE);
        texture.set_parameter(raw::TEXTURE_COMPARE_FUNC, raw::LEQUAL);
        let side = side as i32;
        let no_data = raw::PixelUnpackData::Slice(None);
        unsafe {
            gl.tex_image_3d(
                kind,
                0,
                depth_format as i32,
                side,
                side,
                count as i32,
                0,
                raw::DEPTH_COMPONENT,
                raw::FLOAT,
                no_data,
            );
        }
        Ok(texture)
    }

    /// The texture's first row is the image's top one.
    pub fn of_image(gl: &Context, image: &Image, decoding: Decoding) -> Result<Texture> {
        let mut texture = Texture::new(gl, raw::TEXTURE_2D, UVec2::new(image.width, image.height), raw::LINEAR)?;
        texture.upload(raw::TEXTURE_2D, &image.pixels, decoding);
        texture.make_mipmaps();
        Ok(texture)
    }

    /// `faces` are six squares of one size and one kind of pixel, in OpenGL's order.
    pub fn cube_map(gl: &Context, side: u32, faces: impl Iterator<Item = Pixels>) -> Result<Texture> {
        let mut texture = Texture::new(gl, raw::TEXTURE_CUBE_MAP, UVec2::splat(side), raw::LINEAR)?;
        for (face, pixels) in (raw::TEXTURE_CUBE_MAP_POSITIVE_X..).zip(faces) {
            texture.upload(face, &pixels, Decoding::None);
        }
        texture.make_mipmaps();
        Ok(texture)
    }

    /// `face` is `TEXTURE_2D`, or one face of a cube map.
    fn upload(&mut self, face: u32, pixels: &Pixels, decoding: Decoding) {
        match pixels {
            Pixels::Rgba(bytes) => {
                self.is_linear = decoding == Decoding::Srgb;
                self.allocate(face, if self.is_linear { SRGBA8 } else { RGBA8 }, Some(bytes));
            }
            Pixels::RgbFloat(floats) => {
                self.is_linear = true;
                self.allocate(face, HALF_FLOAT, Some(bytemuck::cast_slice(&within_half_float(floats))));
            }
        }
    }

    fn allocate(&self, face: u32, format: TexelFormat, bytes: Option<&[u8]>) {
        let TexelFormat { internal, channels, data_type } = format;
        let size = self.size.as_ivec2();
        let data = raw::PixelUnpackData::Slice(bytes);
        unsafe { self.context.tex_image_2d(face, 0, internal as i32, size.x, size.y, 0, channels, data_type, data) };
    }

    pub fn make_mipmaps(&self) {
        self.bind(SCRATCH_UNIT);
        unsafe { self.context.generate_mipmap(self.kind) };
        self.set_parameter(raw::TEXTURE_MIN_FILTER, raw::LINEAR_MIPMAP_LINEAR);
    }

    /// Sets the wrapping across and down, and the filter for magnifying. The texture must be bound to the active unit,
    /// as `Shader::bind_texture` leaves it.
    pub fn set_sampling(&self, wrap: [Wrap; 2], is_pixelated: bool) {
        self.set_parameter(raw::TEXTURE_WRAP_S, wrap_mode(wrap[0]));
        self.set_parameter(raw::TEXTURE_WRAP_T, wrap_mode(wrap[1]));
        self.set_parameter(raw::TEXTURE_MAG_FILTER, if is_pixelated { raw::NEAREST } else { raw::LINEAR });
    }

    fn set_parameter(&self, name: u32, value: u32) {
        unsafe { self.context.tex_parameter_i32(self.kind, name, value as i32) };
    }

    /// Binds the texture to a unit, and leaves that unit active.
    pub(super) fn bind(&self, unit: u32) {
        unsafe {
            self.context.active_texture(raw::TEXTURE0 + unit);
            self.context.bind_texture(self.kind, Some(self.id));
        }
    }
}

impl Drop for Texture {
    fn drop(&mut self) {
        unsafe { self.context.delete_texture(self.id) };
    }
}

fn wrap_mode(wrap: Wrap) -> u32 {
    match wrap {
        Wrap::Repeat => raw::REPEAT,
        Wrap::Clamp => raw::CLAMP_TO_EDGE,
        Wrap::Mirror => raw::MIRRORED_REPEAT,
    }
}

/// The floats are copied only if one is too large.
fn within_half_float(floats: &[f32]) -> Cow<'_, [f32]> {
    if floats.iter().any(|value| *value > MAX_HALF_FLOAT) {
        floats.iter().map(|value| value.min(MAX_HALF_FLOAT)).collect()
    } else {
        Cow::Borrowed(floats)
    }
}
