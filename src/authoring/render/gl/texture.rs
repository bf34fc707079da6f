//! Textures: of images, of skies, to draw into, and of shadows.

use std::borrow::Cow;

use glam::UVec2;
use three_d::core::Context;

use super::{HasContext, fault, raw, serial};
use crate::engine::assets::{Image, Pixels, Wrap};
use crate::engine::error::{Result, ensure};

/// The largest half float. A brighter texel would become infinite, and spread through the mipmaps.
const BRIGHTEST: f32 = 65504.0;

pub struct Texture {
    pub(super) context: Context,
    pub id: raw::Texture,
    kind: u32,
    pub size: UVec2,
    /// Whether reading it gives linear light. Otherwise shaders decode its sRGB, which is faster for a whole sky.
    pub linear: bool,
    pub serial: u64,
}

impl Texture {
    fn new(gl: &Context, kind: u32, size: UVec2, filter: u32) -> Result<Texture> {
        let largest = unsafe { gl.get_parameter_i32(raw::MAX_TEXTURE_SIZE) } as u32;
        ensure!(size.max_element() <= largest, "this OpenGL driver takes pictures of at most {largest} pixels a side");
        let id = unsafe { gl.create_texture() }.map_err(fault)?;
        let texture = Texture { context: gl.clone(), id, kind, size, linear: false, serial: serial() };
        texture.bind_for_change();
        texture.set([(raw::TEXTURE_MIN_FILTER, filter), (raw::TEXTURE_MAG_FILTER, filter)]);
        texture.set([(raw::TEXTURE_WRAP_S, raw::CLAMP_TO_EDGE), (raw::TEXTURE_WRAP_T, raw::CLAMP_TO_EDGE)]);
        Ok(texture)
    }

    /// RGBA with 8 bits a channel, to draw into.
    pub fn blank(gl: &Context, size: UVec2) -> Result<Texture> {
        let texture = Texture::new(gl, raw::TEXTURE_2D, size, raw::LINEAR)?;
        texture.fill(raw::TEXTURE_2D, [raw::RGBA8, raw::RGBA, raw::UNSIGNED_BYTE], None);
        Ok(texture)
    }

    pub fn depth_and_stencil(gl: &Context, size: UVec2) -> Result<Texture> {
        let texture = Texture::new(gl, raw::TEXTURE_2D, size, raw::NEAREST)?;
        texture.fill(raw::TEXTURE_2D, [raw::DEPTH24_STENCIL8, raw::DEPTH_STENCIL, raw::UNSIGNED_INT_24_8], None);
        Ok(texture)
    }

    /// Layers of depth, for a `sampler2DArrayShadow`.
    pub fn shadows(gl: &Context, side: u32, layers: usize, format: u32) -> Result<Texture> {
        let texture = Texture::new(gl, raw::TEXTURE_2D_ARRAY, UVec2::splat(side), raw::LINEAR)?;
        texture
            .set([(raw::TEXTURE_COMPARE_MODE, raw::COMPARE_REF_TO_TEXTURE), (raw::TEXTURE_COMPARE_FUNC, raw::LEQUAL)]);
        let side = side as i32;
        let none = raw::PixelUnpackData::Slice(None);
        let kind = texture.kind;
        let format = format as i32;
        let layers = layers as i32;
        unsafe { gl.tex_image_3d(kind, 0, format, side, side, layers, 0, raw::DEPTH_COMPONENT, raw::FLOAT, none) };
        Ok(texture)
    }

    /// Its first row is the image's top one. With `is_srgb`, OpenGL decodes each texel before it filters them.
    pub fn of_image(gl: &Context, image: &Image, is_srgb: bool) -> Result<Texture> {
        let mut texture = Texture::new(gl, raw::TEXTURE_2D, UVec2::new(image.width, image.height), raw::LINEAR)?;
        texture.fill_with(raw::TEXTURE_2D, &image.pixels, is_srgb);
        texture.make_mipmaps();
        Ok(texture)
    }

    /// Six squares of one size and one kind of pixel, in OpenGL's order.
    pub fn cube(gl: &Context, side: u32, faces: impl Iterator<Item = Pixels>) -> Result<Texture> {
        let mut texture = Texture::new(gl, raw::TEXTURE_CUBE_MAP, UVec2::splat(side), raw::LINEAR)?;
        for (face, pixels) in (raw::TEXTURE_CUBE_MAP_POSITIVE_X..).zip(faces) {
            texture.fill_with(face, &pixels, false);
        }
        texture.make_mipmaps();
        Ok(texture)
    }

    fn fill_with(&mut self, face: u32, pixels: &Pixels, is_srgb: bool) {
        self.linear = is_srgb || matches!(pixels, Pixels::RgbFloat(_));
        let inner = if is_srgb { raw::SRGB8_ALPHA8 } else { raw::RGBA8 };
        match pixels {
            Pixels::Rgba(bytes) => self.fill(face, [inner, raw::RGBA, raw::UNSIGNED_BYTE], Some(bytes)),
            Pixels::RgbFloat(floats) => {
                let mut floats = Cow::from(floats);
                if floats.iter().any(|light| *light > BRIGHTEST) {
                    floats.to_mut().iter_mut().for_each(|light| *light = light.min(BRIGHTEST));
                }
                self.fill(face, [raw::RGBA16F, raw::RGB, raw::FLOAT], Some(bytemuck::cast_slice(&floats)));
            }
        }
    }

    fn fill(&self, face: u32, [inner, layout, number]: [u32; 3], bytes: Option<&[u8]>) {
        let size = self.size.as_ivec2();
        let bytes = raw::PixelUnpackData::Slice(bytes);
        unsafe { self.context.tex_image_2d(face, 0, inner as i32, size.x, size.y, 0, layout, number, bytes) };
    }

    pub fn make_mipmaps(&self) {
        self.bind_for_change();
        unsafe { self.context.generate_mipmap(self.kind) };
        self.set([(raw::TEXTURE_MIN_FILTER, raw::LINEAR_MIPMAP_LINEAR)]);
    }

    /// How it is read from now on. It must be bound, as [`Shader::sample`](super::Shader::sample) leaves it.
    pub fn read_as(&self, wrap: [Wrap; 2], pixelated: bool) {
        let [across, down] = wrap.map(|wrap| match wrap {
            Wrap::Repeat => raw::REPEAT,
            Wrap::Clamp => raw::CLAMP_TO_EDGE,
            Wrap::Mirror => raw::MIRRORED_REPEAT,
        });
        let filter = if pixelated { raw::NEAREST } else { raw::LINEAR };
        self.set([(raw::TEXTURE_WRAP_S, across), (raw::TEXTURE_WRAP_T, down), (raw::TEXTURE_MAG_FILTER, filter)]);
    }

    fn set<const N: usize>(&self, parameters: [(u32, u32); N]) {
        for (name, value) in parameters {
            unsafe { self.context.tex_parameter_i32(self.kind, name, value as i32) };
        }
    }

    pub(super) fn bind(&self) {
        unsafe { self.context.bind_texture(self.kind, Some(self.id)) };
    }

    /// Binds it on a unit that no shader reads, so that nothing bound for drawing is displaced.
    fn bind_for_change(&self) {
        unsafe { self.context.active_texture(raw::TEXTURE15) };
        self.bind();
    }
}

impl Drop for Texture {
    fn drop(&mut self) {
        unsafe { self.context.delete_texture(self.id) };
    }
}
