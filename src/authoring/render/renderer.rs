//! Draws whole frames on any OpenGL context: the views in their order, and then the overlays.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_void};
use std::rc::Rc;
use std::sync::Arc;

use glam::{DVec3, IVec2, UVec2};
use image::RgbImage;
use three_d::core::{Context, WriteMask};

use super::cache::FrameCache;
use super::camera::Viewport;
use super::draw_list::DrawList;
use super::gl::{Gpu, HasContext, PixelRect, RenderTarget, gl_error, raw};
use super::options::{OptionalOverlays, Quality};
use super::paint::{Caption, OverlayPainter};
use super::render_textures::RenderTextures;
use super::view::{ViewPass, ViewResources, hides_earlier_views};
use crate::engine::error::{Result, ensure};
use crate::engine::screen::{Frame, FrameView};
use crate::engine::value::{Color, TextureId};

/// Past these counts of pixels, the screen and a texture go without multisampling, which takes 32 more bytes a pixel.
const MAX_MULTISAMPLED_SCREEN: u32 = 7680 * 4320;
const MAX_MULTISAMPLED_TEXTURE: u32 = 2048 * 2048;
/// Words in the names of the drivers that draw on the processor.
const SOFTWARE_DRIVERS: [&str; 5] = ["llvmpipe", "softpipe", "swiftshader", "software", "basic render"];

pub struct Renderer {
    gpu: Gpu,
    resources: ViewResources,
    overlays: OverlayPainter,
    /// The last picture. None before the first.
    screen: Option<RenderTarget>,
    thumbnail: Option<RenderTarget>,
    /// The textures that views draw into.
    texture_targets: FrameCache<TextureKey, Result<Rc<RenderTarget>>>,
    /// Shown for a texture that no view has drawn yet in this frame.
    black: RenderTarget,
}

#[derive(PartialEq, Eq, Hash)]
struct TextureKey {
    id: TextureId,
    size: UVec2,
}

impl Renderer {
    /// # Safety
    ///
    /// `loader` must give the functions of an OpenGL context that is current on this thread whenever the renderer is
    /// used or dropped.
    pub unsafe fn new(loader: impl FnMut(&CStr) -> *const c_void, quality: Quality) -> Result<Renderer> {
        let gl = unsafe { raw::Context::from_loader_function_cstr(loader) };
        let major = gl.version().major;
        let minor = gl.version().minor;
        ensure!(
            (major, minor) >= (3, 3) && !gl.version().is_embedded,
            "drawing needs desktop OpenGL 3.3, and this driver gives {major}.{minor}"
        );
        let context = Context::from_gl_context(Arc::new(gl)).map_err(gl_error)?;
        let gpu = Gpu::new(context, quality);

        let black = RenderTarget::new(&gpu.context, UVec2::ONE, false)?;
        black.fill(DVec3::ZERO);
        black.color.make_mipmaps();
        Ok(Renderer {
            resources: ViewResources::new(&gpu),
            gpu,
            overlays: OverlayPainter::default(),
            screen: None,
            thumbnail: None,
            texture_targets: FrameCache::default(),
            black,
        })
    }

    /// The context, for `egui_glow`.
    pub fn gl(&self) -> Arc<raw::Context> {
        Arc::clone(&self.gpu.context)
    }

    /// Whether the driver draws on the processor, where a draft is the better choice for a window.
    pub fn is_software(&self) -> bool {
        let name = unsafe { self.gpu.context.get_parameter_string(raw::RENDERER) }.to_lowercase();
        SOFTWARE_DRIVERS.iter().any(|word| name.contains(word))
    }

    pub fn set_quality(&mut self, quality: Quality) {
        if quality != self.gpu.quality {
            self.gpu.quality = quality;
            self.resources = ViewResources::new(&self.gpu);
            self.texture_targets = FrameCache::default();
        }
    }

    /// Draws the frame off screen, `size` pixels large, for [`Renderer::present`] or [`Renderer::read`].
    pub fn draw(&mut self, frame: &Frame, size: UVec2, optional: &OptionalOverlays) -> Result<()> {
        let gpu = &self.gpu;
        let gl = &gpu.context;
        let size = size.max(UVec2::ONE);
        reset_shared_state(gl);
        self.resources.begin_frame();
        self.texture_targets.evict_unused();
        let list = DrawList::collect(gl, &mut self.resources.uploads, frame)?;

        let is_multisampled = should_multisample(gpu, size, MAX_MULTISAMPLED_SCREEN);
        let screen = RenderTarget::reuse(&mut self.screen, gl, size, is_multisampled)?;
        clear_unless_hidden(screen, frame.views.iter().find(|view| view.canvas.target.is_none()));

        let mut drawn_textures = BTreeMap::new();
        let mut draw_view = |view: &FrameView, target: &RenderTarget, drawn: &BTreeMap<_, _>| {
            let render_textures = RenderTextures { drawn, black: &self.black.color };
            let resources = &mut self.resources;
            ViewPass { gpu, resources, scene: frame.scene, list: &list, render_textures }.draw(view, target)
        };
        for view in &frame.views {
            let Some(id) = view.canvas.target else {
                draw_view(view, screen, &drawn_textures)?;
                continue;
            };
            // The texture is taken out of the map while it is drawn into, so that the view cannot sample it.
            let target = if let Some(target) = drawn_textures.remove(&id) {
                target
            } else if let Some(texture) = frame.textures.get(id.index()) {
                let size = texture.size.max(UVec2::ONE);
                let is_multisampled = should_multisample(gpu, size, MAX_MULTISAMPLED_TEXTURE);
                let make = || RenderTarget::new(gl, size, is_multisampled).map(Rc::new);
                let target = self.texture_targets.get_or_make(TextureKey { id, size }, make)?;
                clear_unless_hidden(&target, Some(view));
                target
            } else {
                continue;
            };
            draw_view(view, &target, &drawn_textures)?;
            target.resolve_color(PixelRect::whole(target.size()));
            target.color.make_mipmaps();
            drawn_textures.insert(id, target);
        }

        screen.resolve_color(PixelRect::whole(size));
        screen.bind_resolved();
        self.overlays.paint_overlays(gl, frame, size, optional)
    }

    /// Draws and returns a separate picture, and leaves the main one as it is.
    pub fn thumbnail(&mut self, frame: &Frame, size: UVec2) -> Result<RgbImage> {
        std::mem::swap(&mut self.screen, &mut self.thumbnail);
        let picture = self.draw(frame, size, &OptionalOverlays::default()).map(|()| self.read());
        std::mem::swap(&mut self.screen, &mut self.thumbnail);
        picture
    }

    /// Draws text on a plain background, in place of a frame.
    pub fn draw_captions(&mut self, size: UVec2, background: Color, captions: &[Caption]) -> Result<()> {
        let screen = RenderTarget::reuse(&mut self.screen, &self.gpu.context, size, false)?;
        screen.fill(background.0.truncate());
        self.overlays.paint_captions(&self.gpu.context, size, captions)
    }

    /// Clears the window to black, and shows the last picture in it with its bottom left at `corner`.
    ///
    /// The window's framebuffer must not be multisampled. It is left bound, ready for a GUI.
    pub fn present(&self, corner: IVec2) {
        let gl = &self.gpu.context;
        gl.set_write_mask(WriteMask::COLOR_AND_DEPTH);
        unsafe {
            gl.bind_framebuffer(raw::FRAMEBUFFER, None);
            gl.clear_color(0.0, 0.0, 0.0, 1.0);
            gl.clear(raw::COLOR_BUFFER_BIT);
        }
        if let Some(screen) = &self.screen {
            screen.copy_to_window(corner);
        }
        unsafe { gl.bind_framebuffer(raw::FRAMEBUFFER, None) };
    }

    /// The last picture. Before the first, it has no pixels.
    pub fn read(&self) -> RgbImage {
        self.screen.as_ref().map(RenderTarget::read).unwrap_or_default()
    }
}

/// Sets the state that another user of the context, such as egui, may have changed.
fn reset_shared_state(gl: &Context) {
    unsafe {
        gl.disable(raw::SCISSOR_TEST);
        gl.disable(raw::FRAMEBUFFER_SRGB);
        gl.disable(raw::DITHER);
        gl.enable(raw::PROGRAM_POINT_SIZE);
    }
}

fn should_multisample(gpu: &Gpu, size: UVec2, max_pixels: u32) -> bool {
    gpu.is_final() && size.x.saturating_mul(size.y) <= max_pixels
}

/// Makes a target black, unless the first view to draw in it will hide all of it.
fn clear_unless_hidden(target: &RenderTarget, first_view: Option<&FrameView>) {
    let whole = PixelRect::whole(target.size());
    let will_be_hidden = first_view.is_some_and(|view| {
        let fills_target = Viewport::new(view.canvas.rect, whole.size).is_some_and(|viewport| viewport.rect == whole);
        fills_target && hides_earlier_views(&view.canvas)
    });
    if !will_be_hidden {
        target.fill(DVec3::ZERO);
    }
}
