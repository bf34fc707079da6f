//! Draws whole frames on any OpenGL context: the views in order, and then what lies over them.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_void};
use std::rc::Rc;
use std::sync::Arc;

use glam::{DVec3, IVec2, UVec2};
use image::RgbImage;
use three_d::core::Context;

use super::cache::Recent;
use super::eye::Pane;
use super::gl::{Area, Gpu, HasContext, Target, fault, raw};
use super::paint::{Caption, Easel};
use super::set::Set;
use super::view::{Feeds, Studio, ViewPass};
use super::{Extras, Quality};
use crate::engine::error::{Result, ensure};
use crate::engine::screen::{Frame, FrameView};
use crate::engine::value::{Color, TextureId};

/// Past these counts of pixels, the screen and a texture go without multisampling, which takes 32 more bytes a pixel.
const MULTISAMPLED_SCREEN: u32 = 7680 * 4320;
const MULTISAMPLED_TEXTURE: u32 = 2048 * 2048;

pub struct Renderer {
    gpu: Gpu,
    studio: Studio,
    easel: Easel,
    screen: Option<Target>,
    thumbnail: Option<Target>,
    textures: Recent<(TextureId, UVec2), Result<Rc<Target>>>,
    /// Shown for a texture that no view has drawn yet in this frame.
    black: Target,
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
        let gpu = Gpu::new(Context::from_gl_context(Arc::new(gl)).map_err(fault)?, quality);
        let black = Target::new(&gpu.context, UVec2::ONE, false)?;
        black.clear(Area::whole(UVec2::ONE), Some(DVec3::ZERO), 1.0, 0);
        black.color.make_mipmaps();
        let (screen, thumbnail, textures) = Default::default();
        Ok(Renderer { studio: Studio::new(&gpu), easel: Easel::default(), gpu, screen, thumbnail, textures, black })
    }

    /// The context, for `egui_glow`.
    pub fn gl(&self) -> Arc<raw::Context> {
        Arc::clone(&self.gpu.context)
    }

    /// Whether the driver draws on the processor, where a draft is the better choice for a window.
    pub fn is_software(&self) -> bool {
        let name = unsafe { self.gpu.context.get_parameter_string(raw::RENDERER) }.to_lowercase();
        ["llvmpipe", "softpipe", "swiftshader", "software", "basic render"].iter().any(|word| name.contains(word))
    }

    pub fn set_quality(&mut self, quality: Quality) {
        if quality != self.gpu.quality {
            self.gpu.quality = quality;
            self.studio = Studio::new(&self.gpu);
            self.textures = Recent::default();
        }
    }

    /// Draws the frame off screen, `size` pixels large, for [`Renderer::present`] or [`Renderer::read`].
    pub fn draw(&mut self, frame: &Frame, size: UVec2, extras: &Extras) -> Result<()> {
        let Renderer { gpu, studio, textures, .. } = self;
        let gl = &gpu.context;
        let size = size.max(UVec2::ONE);
        let multisampled =
            |size: UVec2, most: u32| gpu.quality == Quality::Final && size.x.saturating_mul(size.y) <= most;
        unsafe {
            // Whoever shares the context may have left these either way.
            gl.disable(raw::SCISSOR_TEST);
            gl.disable(raw::FRAMEBUFFER_SRGB);
            gl.disable(raw::DITHER);
            gl.enable(raw::PROGRAM_POINT_SIZE);
        }
        studio.begin_frame();
        textures.sweep();
        let set = Set::gather(gl, &mut studio.store, frame)?;
        let screen = Target::fit(&mut self.screen, gl, size, multisampled(size, MULTISAMPLED_SCREEN))?;
        start(screen, frame.views.iter().find(|view| view.canvas.target.is_none()));

        let mut drawn: BTreeMap<TextureId, Rc<Target>> = BTreeMap::new();
        for view in &frame.views {
            // Taken out while it is drawn into, so that the view cannot sample it.
            let texture = match view.canvas.target.map(|id| (id, drawn.remove(&id), frame.textures.get(id.index()))) {
                None => None,
                Some((id, Some(begun), _)) => Some((id, begun)),
                Some((id, None, Some(texture))) => {
                    let size = texture.size.max(UVec2::ONE);
                    let make = || Target::new(gl, size, multisampled(size, MULTISAMPLED_TEXTURE)).map(Rc::new);
                    let target = textures.get((id, size), make)?;
                    start(&target, Some(view));
                    Some((id, target))
                }
                Some((_, None, None)) => continue,
            };
            let feeds = Feeds { drawn: &drawn, black: &self.black.color };
            let target = texture.as_ref().map_or(screen, |(_, target)| target);
            ViewPass { gpu, studio, frame, set: &set, feeds }.draw(view, target)?;
            if let Some((id, target)) = texture {
                target.resolve(Area::whole(target.size()));
                target.color.make_mipmaps();
                drawn.insert(id, target);
            }
        }
        screen.resolve(Area::whole(size));
        screen.bind_resolved();
        self.easel.overlay(gl, frame, size, extras)
    }

    /// Draws and returns a separate picture, and leaves the main one as it is.
    pub fn thumbnail(&mut self, frame: &Frame, size: UVec2) -> Result<RgbImage> {
        std::mem::swap(&mut self.screen, &mut self.thumbnail);
        let picture = self.draw(frame, size, &Extras::default()).map(|()| self.read());
        std::mem::swap(&mut self.screen, &mut self.thumbnail);
        picture
    }

    /// Draws lettering on a plain ground, in place of a frame.
    pub fn draw_captions(&mut self, size: UVec2, ground: Color, captions: &[Caption]) -> Result<()> {
        let sheet = Target::fit(&mut self.screen, &self.gpu.context, size, false)?;
        sheet.clear(Area::whole(size), Some(ground.0.truncate()), 1.0, 0);
        self.easel.captions(&self.gpu.context, size, captions)
    }

    /// Clears the window to black, and shows the last picture in it with its bottom left at `corner`.
    ///
    /// The window's framebuffer must not be multisampled. It is left bound, ready for a GUI.
    pub fn present(&self, corner: IVec2) {
        let gl = &self.gpu.context;
        gl.set_write_mask(Default::default());
        unsafe {
            gl.bind_framebuffer(raw::FRAMEBUFFER, None);
            gl.clear_color(0.0, 0.0, 0.0, 1.0);
            gl.clear(raw::COLOR_BUFFER_BIT);
        }
        if let Some(screen) = &self.screen {
            screen.present(corner);
        }
        unsafe { gl.bind_framebuffer(raw::FRAMEBUFFER, None) };
    }

    /// The last picture. Before the first, it has no pixels.
    pub fn read(&self) -> RgbImage {
        self.screen.as_ref().map(Target::read).unwrap_or_default()
    }
}

/// Makes a target black, unless the first view to draw in it will hide all of that.
fn start(target: &Target, first: Option<&FrameView>) {
    let whole = Area::whole(target.size());
    let pane = first.filter(|view| view.canvas.covers()).and_then(|view| Pane::new(view.canvas.rect, whole.size));
    if pane.is_none_or(|pane| pane.area != whole) {
        target.clear(whole, Some(DVec3::ZERO), 1.0, 0);
    }
}
