//! Framebuffers, and the picture with depth and stencil that views draw into.

use glam::{DVec3, IVec2, UVec2};
use image::RgbImage;
use three_d::core::{Context, WriteMask};

use super::{Area, HasContext, Texture, fault, raw};
use crate::engine::error::{Result, ensure};

const SAMPLES: i32 = 4;

pub struct Framebuffer {
    context: Context,
    id: raw::Framebuffer,
    storage: Vec<raw::Renderbuffer>,
}

impl Framebuffer {
    /// Makes an empty framebuffer, and leaves it bound.
    pub fn new(gl: &Context) -> Result<Framebuffer> {
        let id = unsafe { gl.create_framebuffer() }.map_err(fault)?;
        let framebuffer = Framebuffer { context: gl.clone(), id, storage: Vec::new() };
        framebuffer.bind();
        Ok(framebuffer)
    }

    fn multisampled(gl: &Context, size: UVec2) -> Result<Framebuffer> {
        let mut framebuffer = Framebuffer::new(gl)?;
        for (format, point) in [(raw::RGBA8, raw::COLOR_ATTACHMENT0), (raw::DEPTH24_STENCIL8, DEPTH_AND_STENCIL)] {
            unsafe {
                let storage = gl.create_renderbuffer().map_err(fault)?;
                framebuffer.storage.push(storage);
                gl.bind_renderbuffer(raw::RENDERBUFFER, Some(storage));
                gl.renderbuffer_storage_multisample(raw::RENDERBUFFER, SAMPLES, format, size.x as i32, size.y as i32);
                gl.framebuffer_renderbuffer(raw::FRAMEBUFFER, point, raw::RENDERBUFFER, Some(storage));
            }
        }
        framebuffer.check(size)?;
        Ok(framebuffer)
    }

    fn attach(&self, point: u32, texture: &Texture) {
        unsafe { self.context.framebuffer_texture_2d(raw::FRAMEBUFFER, point, raw::TEXTURE_2D, Some(texture.id), 0) };
    }

    /// Fails if the driver found no room for what is attached.
    pub fn check(&self, size: UVec2) -> Result<()> {
        let (error, status) =
            unsafe { (self.context.get_error(), self.context.check_framebuffer_status(raw::FRAMEBUFFER)) };
        ensure!(
            error != raw::OUT_OF_MEMORY && status == raw::FRAMEBUFFER_COMPLETE,
            "the OpenGL driver has no room for a picture of {}x{} pixels",
            size.x,
            size.y
        );
        Ok(())
    }

    pub fn bind(&self) {
        unsafe { self.context.bind_framebuffer(raw::FRAMEBUFFER, Some(self.id)) };
    }

    /// `to` is None for the window.
    fn blit(&self, area: Area, to: Option<&Framebuffer>, shift: IVec2, buffers: u32) {
        let gl = &self.context;
        let a = area.min;
        let b = area.max();
        let c = a + shift;
        let d = b + shift;
        unsafe {
            gl.bind_framebuffer(raw::READ_FRAMEBUFFER, Some(self.id));
            gl.bind_framebuffer(raw::DRAW_FRAMEBUFFER, to.map(|to| to.id));
            gl.blit_framebuffer(a.x, a.y, b.x, b.y, c.x, c.y, d.x, d.y, buffers, raw::NEAREST);
        }
    }
}

impl Drop for Framebuffer {
    fn drop(&mut self) {
        unsafe {
            self.context.delete_framebuffer(self.id);
            self.storage.iter().for_each(|storage| self.context.delete_renderbuffer(*storage));
        }
    }
}

const DEPTH_AND_STENCIL: u32 = raw::DEPTH_STENCIL_ATTACHMENT;

/// A picture of sRGB bytes, with its bottom row first.
pub struct Target {
    /// These two are up to date after [`Target::resolve`].
    pub color: Texture,
    pub depth: Texture,
    resolved: Framebuffer,
    samples: Option<Framebuffer>,
}

impl Target {
    pub fn new(gl: &Context, size: UVec2, multisampled: bool) -> Result<Target> {
        let color = Texture::blank(gl, size)?;
        let depth = Texture::depth_and_stencil(gl, size)?;
        let resolved = Framebuffer::new(gl)?;
        resolved.attach(raw::COLOR_ATTACHMENT0, &color);
        resolved.attach(DEPTH_AND_STENCIL, &depth);
        resolved.check(size)?;
        let samples = multisampled.then(|| Framebuffer::multisampled(gl, size)).transpose()?;
        Ok(Target { color, depth, resolved, samples })
    }

    /// The target in `slot`, made anew unless it is of this kind already.
    pub fn fit<'a>(slot: &'a mut Option<Target>, gl: &Context, size: UVec2, multisampled: bool) -> Result<&'a Target> {
        let kept = slot.take().filter(|target| target.size() == size && target.is_multisampled() == multisampled);
        Ok(slot.insert(kept.map_or_else(|| Target::new(gl, size, multisampled), Ok)?))
    }

    pub fn size(&self) -> UVec2 {
        self.color.size
    }

    pub fn is_multisampled(&self) -> bool {
        self.samples.is_some()
    }

    fn drawn(&self) -> &Framebuffer {
        self.samples.as_ref().unwrap_or(&self.resolved)
    }

    pub fn bind(&self) {
        self.drawn().bind();
    }

    /// Binds it for `draw`, which may read the depth texture, since that is not attached meanwhile.
    pub fn without_depth(&self, draw: impl FnOnce()) {
        let gl = &self.resolved.context;
        self.resolved.bind();
        unsafe { gl.framebuffer_texture_2d(raw::FRAMEBUFFER, DEPTH_AND_STENCIL, raw::TEXTURE_2D, None, 0) };
        self.bind();
        draw();
        self.resolved.bind();
        self.resolved.attach(DEPTH_AND_STENCIL, &self.depth);
    }

    /// Binds the resolved picture, so that overlays can be drawn on it.
    pub fn bind_resolved(&self) {
        self.resolved.bind();
    }

    /// Binds it and clears depth and stencil, and the colour if there is one.
    pub fn clear(&self, area: Area, color: Option<DVec3>, depth: f64, stencil: u8) {
        let gl = &self.resolved.context;
        self.bind();
        gl.set_write_mask(WriteMask::COLOR_AND_DEPTH);
        let clear = || unsafe {
            let [red, green, blue] = color.unwrap_or_default().as_vec3().to_array();
            gl.clear_color(red, green, blue, 1.0);
            gl.clear_depth(depth);
            gl.clear_stencil(stencil.into());
            gl.clear(raw::DEPTH_BUFFER_BIT | raw::STENCIL_BUFFER_BIT | color.map_or(0, |_| raw::COLOR_BUFFER_BIT));
        };
        if area.size == self.size() { clear() } else { area.confine(gl, clear) }
    }

    /// Brings the colour texture up to date within `area`.
    pub fn resolve(&self, area: Area) {
        if let Some(samples) = &self.samples {
            samples.blit(area, Some(&self.resolved), IVec2::ZERO, raw::COLOR_BUFFER_BIT);
        }
    }

    pub fn resolve_depth(&self, area: Area) {
        if let Some(samples) = &self.samples {
            samples.blit(area, Some(&self.resolved), IVec2::ZERO, raw::DEPTH_BUFFER_BIT);
        }
    }

    /// Copies colour, depth and stencil to a target of the same kind.
    pub fn copy_to(&self, other: &Target, area: Area) {
        let all = raw::COLOR_BUFFER_BIT | raw::DEPTH_BUFFER_BIT | raw::STENCIL_BUFFER_BIT;
        self.drawn().blit(area, Some(other.drawn()), IVec2::ZERO, all);
    }

    /// Copies the resolved picture to the window, with its bottom left at `corner`.
    pub fn present(&self, corner: IVec2) {
        self.resolved.blit(Area::whole(self.size()), None, corner, raw::COLOR_BUFFER_BIT);
    }

    /// The resolved picture.
    pub fn read(&self) -> RgbImage {
        let (width, height) = self.size().into();
        let mut rgba = vec![0; width as usize * height as usize * 4];
        self.resolved.bind();
        // Drivers convert to RGB far more slowly than the loop below.
        let gl = &self.resolved.context;
        let into = raw::PixelPackData::Slice(Some(&mut rgba));
        unsafe { gl.read_pixels(0, 0, width as i32, height as i32, raw::RGBA, raw::UNSIGNED_BYTE, into) };
        let mut picture = RgbImage::new(width, height);
        for (row, from) in picture.chunks_exact_mut(width as usize * 3).zip(rgba.rchunks_exact(width as usize * 4)) {
            for (pixel, [red, green, blue, _]) in row.as_chunks_mut().0.iter_mut().zip(from.as_chunks().0) {
                *pixel = [*red, *green, *blue];
            }
        }
        picture
    }
}
