//! Framebuffers, and the render target with colour, depth and stencil that views draw into.

use glam::{DVec3, IVec2, UVec2};
use image::RgbImage;
use three_d::core::{Context, WriteMask};

use super::rect::PixelRect;
use super::texture::Texture;
use super::{HasContext, gl_error, raw};
use crate::engine::error::{Result, ensure};

const SAMPLES_PER_PIXEL: i32 = 4;

pub struct Framebuffer {
    context: Context,
    id: raw::Framebuffer,
    /// The attachments that it owns.
    renderbuffers: Vec<raw::Renderbuffer>,
}

impl Framebuffer {
    /// Makes a framebuffer with no attachments, and leaves it bound.
    pub fn new(gl: &Context) -> Result<Framebuffer> {
        let id = unsafe { gl.create_framebuffer() }.map_err(gl_error)?;
        let framebuffer = Framebuffer { context: gl.clone(), id, renderbuffers: Vec::new() };
        framebuffer.bind();
        Ok(framebuffer)
    }

    fn multisampled(gl: &Context, size: UVec2) -> Result<Framebuffer> {
        let mut framebuffer = Framebuffer::new(gl)?;
        framebuffer.attach_multisampled(raw::COLOR_ATTACHMENT0, raw::RGBA8, size)?;
        framebuffer.attach_multisampled(raw::DEPTH_STENCIL_ATTACHMENT, raw::DEPTH24_STENCIL8, size)?;
        framebuffer.check_complete(size)?;
        Ok(framebuffer)
    }

    pub fn bind(&self) {
        unsafe { self.context.bind_framebuffer(raw::FRAMEBUFFER, Some(self.id)) };
    }

    /// The framebuffer must be bound.
    fn attach_multisampled(&mut self, attachment: u32, format: u32, size: UVec2) -> Result<()> {
        let gl = &self.context;
        let size = size.as_ivec2();
        let renderbuffer = unsafe { gl.create_renderbuffer() }.map_err(gl_error)?;
        self.renderbuffers.push(renderbuffer);
        unsafe {
            gl.bind_renderbuffer(raw::RENDERBUFFER, Some(renderbuffer));
            gl.renderbuffer_storage_multisample(raw::RENDERBUFFER, SAMPLES_PER_PIXEL, format, size.x, size.y);
            gl.framebuffer_renderbuffer(raw::FRAMEBUFFER, attachment, raw::RENDERBUFFER, Some(renderbuffer));
        }
        Ok(())
    }

    /// The framebuffer must be bound. None detaches what is there.
    fn attach_texture(&self, attachment: u32, texture: Option<&Texture>) {
        let id = texture.map(|texture| texture.id);
        unsafe { self.context.framebuffer_texture_2d(raw::FRAMEBUFFER, attachment, raw::TEXTURE_2D, id, 0) };
    }

    /// Fails if the driver found no room for what is attached. The framebuffer must be bound.
    pub fn check_complete(&self, size: UVec2) -> Result<()> {
        let error = unsafe { self.context.get_error() };
        let status = unsafe { self.context.check_framebuffer_status(raw::FRAMEBUFFER) };
        ensure!(
            error != raw::OUT_OF_MEMORY && status == raw::FRAMEBUFFER_COMPLETE,
            "the OpenGL driver has no room for a picture of {}x{} pixels",
            size.x,
            size.y
        );
        Ok(())
    }

    /// Copies a rectangle of the `buffers`, moved by `offset`. With no `destination` it copies to the window.
    fn blit(&self, rect: PixelRect, destination: Option<&Framebuffer>, offset: IVec2, buffers: u32) {
        let gl = &self.context;
        let [x0, y0] = rect.min.to_array();
        let [x1, y1] = rect.max().to_array();
        let [dx, dy] = offset.to_array();
        unsafe {
            gl.bind_framebuffer(raw::READ_FRAMEBUFFER, Some(self.id));
            gl.bind_framebuffer(raw::DRAW_FRAMEBUFFER, destination.map(|destination| destination.id));
            gl.blit_framebuffer(x0, y0, x1, y1, x0 + dx, y0 + dy, x1 + dx, y1 + dy, buffers, raw::NEAREST);
        }
    }
}

impl Drop for Framebuffer {
    fn drop(&mut self) {
        unsafe { self.context.delete_framebuffer(self.id) };
        for renderbuffer in &self.renderbuffers {
            unsafe { self.context.delete_renderbuffer(*renderbuffer) };
        }
    }
}

/// A picture of sRGB bytes with its bottom row first, and its depth and stencil.
///
/// A multisampled target is drawn in buffers of its own, and its two textures are up to date only once resolved.
pub struct RenderTarget {
    pub color: Texture,
    pub depth: Texture,
    /// The framebuffer of the two textures.
    resolved: Framebuffer,
    multisampled: Option<Framebuffer>,
}

impl RenderTarget {
    pub fn new(gl: &Context, size: UVec2, is_multisampled: bool) -> Result<RenderTarget> {
        let color = Texture::color_buffer(gl, size)?;
        let depth = Texture::depth_stencil_buffer(gl, size)?;
        let resolved = Framebuffer::new(gl)?;
        resolved.attach_texture(raw::COLOR_ATTACHMENT0, Some(&color));
        resolved.attach_texture(raw::DEPTH_STENCIL_ATTACHMENT, Some(&depth));
        resolved.check_complete(size)?;
        let multisampled = if is_multisampled { Some(Framebuffer::multisampled(gl, size)?) } else { None };
        Ok(RenderTarget { color, depth, resolved, multisampled })
    }

    /// The target in `slot`, which is replaced unless it has this size and this sampling.
    pub fn reuse<'a>(
        slot: &'a mut Option<RenderTarget>,
        gl: &Context,
        size: UVec2,
        is_multisampled: bool,
    ) -> Result<&'a RenderTarget> {
        let fitting = slot.take().filter(|target| target.size() == size && target.is_multisampled() == is_multisampled);
        let target = match fitting {
            Some(target) => target,
            None => RenderTarget::new(gl, size, is_multisampled)?,
        };
        Ok(slot.insert(target))
    }

    pub fn size(&self) -> UVec2 {
        self.color.size
    }

    pub fn is_multisampled(&self) -> bool {
        self.multisampled.is_some()
    }

    fn draw_buffer(&self) -> &Framebuffer {
        self.multisampled.as_ref().unwrap_or(&self.resolved)
    }

    pub fn bind(&self) {
        self.draw_buffer().bind();
    }

    /// Binds the resolved picture, so that overlays can be drawn on it.
    pub fn bind_resolved(&self) {
        self.resolved.bind();
    }

    /// Binds the target for `draw`. Meanwhile the depth texture is detached, so that `draw` may sample it.
    pub fn with_depth_detached(&self, draw: impl FnOnce()) {
        self.resolved.bind();
        self.resolved.attach_texture(raw::DEPTH_STENCIL_ATTACHMENT, None);
        self.bind();
        draw();
        self.resolved.bind();
        self.resolved.attach_texture(raw::DEPTH_STENCIL_ATTACHMENT, Some(&self.depth));
    }

    /// Binds the target and clears all of it to a colour, with the farthest depth.
    pub fn fill(&self, color: DVec3) {
        self.clear(PixelRect::whole(self.size()), Some(color), 1.0, 0);
    }

    /// Binds the target and clears a rectangle's depth and stencil, and its colour if one is given.
    pub fn clear(&self, rect: PixelRect, color: Option<DVec3>, depth: f64, stencil: u8) {
        let gl = &self.resolved.context;
        self.bind();
        gl.set_write_mask(WriteMask::COLOR_AND_DEPTH);
        let mut buffers = raw::DEPTH_BUFFER_BIT | raw::STENCIL_BUFFER_BIT;
        if let Some(color) = color {
            let color = color.as_vec3();
            unsafe { gl.clear_color(color.x, color.y, color.z, 1.0) };
            buffers |= raw::COLOR_BUFFER_BIT;
        }
        unsafe {
            gl.clear_depth(depth);
            gl.clear_stencil(stencil.into());
        }
        let clear = || unsafe { gl.clear(buffers) };
        if rect.size == self.size() { clear() } else { rect.scissor(gl, clear) }
    }

    /// Brings the colour texture up to date within a rectangle.
    pub fn resolve_color(&self, rect: PixelRect) {
        self.resolve(rect, raw::COLOR_BUFFER_BIT);
    }

    /// Brings the depth texture up to date within a rectangle.
    pub fn resolve_depth(&self, rect: PixelRect) {
        self.resolve(rect, raw::DEPTH_BUFFER_BIT);
    }

    fn resolve(&self, rect: PixelRect, buffers: u32) {
        if let Some(multisampled) = &self.multisampled {
            multisampled.blit(rect, Some(&self.resolved), IVec2::ZERO, buffers);
        }
    }

    /// Copies colour, depth and stencil to a target of the same size and sampling.
    pub fn copy_to(&self, other: &RenderTarget, rect: PixelRect) {
        let buffers = raw::COLOR_BUFFER_BIT | raw::DEPTH_BUFFER_BIT | raw::STENCIL_BUFFER_BIT;
        self.draw_buffer().blit(rect, Some(other.draw_buffer()), IVec2::ZERO, buffers);
    }

    /// Copies the resolved picture to the window, with its bottom left at `corner`.
    pub fn copy_to_window(&self, corner: IVec2) {
        self.resolved.blit(PixelRect::whole(self.size()), None, corner, raw::COLOR_BUFFER_BIT);
    }

    /// The resolved picture, with its top row first.
    pub fn read(&self) -> RgbImage {
        let gl = &self.resolved.context;
        let UVec2 { x: width, y: height } = self.size();
        // RGBA is read, because drivers convert to RGB far more slowly than the loop below.
        let mut rgba = vec![0; width as usize * height as usize * 4];
        let destination = raw::PixelPackData::Slice(Some(&mut rgba));
        self.resolved.bind();
        unsafe { gl.read_pixels(0, 0, width as i32, height as i32, raw::RGBA, raw::UNSIGNED_BYTE, destination) };

        let mut picture = RgbImage::new(width, height);
        let rgb_rows = picture.chunks_exact_mut(width as usize * 3);
        let rgba_rows = rgba.rchunks_exact(width as usize * 4);
        for (rgb_row, rgba_row) in rgb_rows.zip(rgba_rows) {
            let (rgb_pixels, _) = rgb_row.as_chunks_mut();
            let (rgba_pixels, _) = rgba_row.as_chunks();
            for (pixel, [red, green, blue, _]) in rgb_pixels.iter_mut().zip(rgba_pixels) {
                *pixel = [*red, *green, *blue];
            }
        }
        picture
    }
}
