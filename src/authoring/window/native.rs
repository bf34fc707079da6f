//! The operating system's window, with its OpenGL context and the painting of egui on it.

use std::collections::BTreeSet;
use std::error::Error;
use std::num::NonZeroU32;
use std::rc::Rc;
use std::time::Duration;

use egui::epaint::ImageDelta;
use egui::{ColorImage, FullOutput, Shape, TextureId, TextureOptions, ViewportId};
use glam::UVec2;
use glutin::config::{Api, Config, ConfigTemplateBuilder};
use glutin::context::PossiblyCurrentContext;
use glutin::display::GetGlDisplay;
use glutin::prelude::{GlConfig, GlDisplay, GlSurface, NotCurrentGlContext};
use glutin::surface::{Surface, SwapInterval, WindowSurface};
use glutin_winit::{DisplayBuilder, GlWindow};
use winit::dpi::LogicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::{Fullscreen, Window};

use crate::authoring::render::{Fonts, Quality, Renderer, core_context, theme};
use crate::engine::assets::Font;
use crate::engine::limits;

/// How much of the monitor a shrunk window takes. The rest is left for its frame and the desktop's bars.
const MONITOR_FRACTION: f64 = 0.9;
/// A monitor that reports no refresh rate, or one below the least, is taken to have the default.
const MIN_REFRESH_MILLIHERTZ: u32 = 20_000;
const DEFAULT_REFRESH_MILLIHERTZ: u32 = 60_000;
/// Frames are paced a little faster than the monitor, so that the two rates never beat.
const REFRESH_PERIOD_FRACTION: f64 = 0.95;
const TOOLTIP_DELAY_SECONDS: f32 = 0.2;

/// Fields are dropped in order, so whatever uses the context comes before it, and the window last.
pub struct NativeWindow {
    pub renderer: Renderer,
    egui_painter: egui_glow::Painter,
    pub egui: egui::Context,
    /// Turns winit's events into egui's input.
    pub egui_winit: egui_winit::State,
    /// It is kept here because asking X11 for it takes a round trip.
    size_in_pixels: UVec2,
    fonts: Fonts,
    /// Each letter beyond ASCII that has been shown. The set only grows, so that a system font is read once.
    letters_shown: BTreeSet<char>,
    surface: Surface<WindowSurface>,
    context: PossiblyCurrentContext,
    pub window: Window,
}

impl Drop for NativeWindow {
    fn drop(&mut self) {
        self.egui_painter.destroy();
    }
}

impl NativeWindow {
    /// `size` is in points, which are pixels on a display that is not scaled.
    pub fn open(
        event_loop: &ActiveEventLoop,
        title: &str,
        size: UVec2,
        quality: Option<Quality>,
    ) -> Result<NativeWindow, Box<dyn Error>> {
        let size = shrunk_to_monitor(event_loop, size);
        let attributes =
            Window::default_attributes().with_title(title).with_inner_size(LogicalSize::new(size.x, size.y));
        let template = ConfigTemplateBuilder::new().with_api(Api::OPENGL).with_depth_size(0).with_stencil_size(0);
        let builder = DisplayBuilder::new().with_window_attributes(Some(attributes));
        let (window, config) = builder.build(event_loop, template, plainest_config)?;
        let window = window.ok_or("no window was made")?;

        let display = config.display();
        let surface_attributes = window.build_surface_attributes(Default::default())?;
        let surface = unsafe { display.create_window_surface(&config, &surface_attributes) }?;
        let context = core_context(&config, Some(window.window_handle()?.as_raw()))?.make_current(&surface)?;
        // Where a driver cannot wait for the display, the frame period alone sets the pace.
        surface.set_swap_interval(&context, SwapInterval::Wait(NonZeroU32::MIN)).ok();

        let mut renderer = unsafe { Renderer::new(|name| display.get_proc_address(name), Quality::Final) }?;
        let default_quality = if renderer.is_software() { Quality::Draft } else { Quality::Final };
        renderer.set_quality(quality.unwrap_or(default_quality));

        let egui_painter = egui_glow::Painter::new(renderer.gl(), "", None, false)?;
        let egui = new_egui_context();
        let scale = Some(window.scale_factor() as f32);
        let max_texture_side = Some(egui_painter.max_texture_side());
        let egui_winit = egui_winit::State::new(egui.clone(), ViewportId::ROOT, &window, scale, None, max_texture_side);
        Ok(NativeWindow {
            renderer,
            egui_painter,
            egui,
            egui_winit,
            size_in_pixels: UVec2::ZERO,
            fonts: Fonts::default(),
            letters_shown: BTreeSet::new(),
            surface,
            context,
            window,
        })
    }

    pub fn size_in_pixels(&self) -> UVec2 {
        self.size_in_pixels
    }

    pub fn pixels_per_point(&self) -> f32 {
        self.window.scale_factor() as f32
    }

    /// The size that the script is told of. It is None while the window has no area.
    pub fn size_in_points(&self) -> Option<UVec2> {
        let points = (self.size_in_pixels.as_dvec2() / self.window.scale_factor()).round();
        // A window past the limit is scaled down as a whole, so that it keeps its shape.
        let excess = (points.max_element() / f64::from(limits::PICTURE_SIDE)).max(1.0);
        let size = (points / excess).as_uvec2();
        (size.min_element() > 0).then_some(size)
    }

    pub fn is_x11(&self) -> bool {
        let handle = self.window.window_handle().map(|handle| handle.as_raw());
        matches!(handle, Ok(RawWindowHandle::Xlib(_) | RawWindowHandle::Xcb(_)))
    }

    pub fn resized(&mut self) {
        self.size_in_pixels = UVec2::from_array(self.window.inner_size().into());
        self.window.resize_surface(&self.surface, &self.context);
    }

    pub fn toggle_fullscreen(&self) {
        match self.window.fullscreen() {
            Some(_) => self.window.set_fullscreen(None),
            None => self.window.set_fullscreen(Some(Fullscreen::Borderless(None))),
        }
    }

    /// The least time between two frames.
    pub fn frame_period(&self) -> Duration {
        let reported = self.window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
        let millihertz = reported.filter(|rate| *rate >= MIN_REFRESH_MILLIHERTZ).unwrap_or(DEFAULT_REFRESH_MILLIHERTZ);
        Duration::from_secs_f64(REFRESH_PERIOD_FRACTION * 1000.0 / f64::from(millihertz))
    }

    /// Gives egui a picture that panels can paint.
    pub fn set_texture(&mut self, texture: TextureId, picture: &image::RgbImage) {
        let image = ColorImage::from_rgb([picture.width() as usize, picture.height() as usize], picture);
        self.egui_painter.set_texture(texture, &ImageDelta::full(image, TextureOptions::LINEAR));
    }

    /// The input for egui's next pass. It also loads the fonts that the script's texts need.
    pub fn take_egui_input<'a>(
        &mut self,
        script_fonts: &[Rc<Font>],
        script_texts: impl IntoIterator<Item = &'a str>,
    ) -> egui::RawInput {
        for text in script_texts {
            self.note_letters(text);
        }
        let letters = String::from_iter(&self.letters_shown);
        self.fonts.prepare(&self.egui, script_fonts, [letters.as_str()]);
        self.egui_winit.take_egui_input(&self.window)
    }

    fn note_letters(&mut self, text: &str) {
        self.letters_shown.extend(text.chars().filter(|letter| !letter.is_ascii()));
    }

    /// Paints egui's output over the picture, and shows the result. Returns how soon egui wants another pass.
    pub fn present(&mut self, output: FullOutput) -> Result<Duration, glutin::error::Error> {
        let letters_before = self.letters_shown.len();
        for clipped in &output.shapes {
            if let Shape::Text(text) = &clipped.shape {
                self.note_letters(text.galley.text());
            }
        }
        self.egui_winit.handle_platform_output(&self.window, output.platform_output);
        let meshes = self.egui.tessellate(output.shapes, output.pixels_per_point);
        let size = self.size_in_pixels.into();
        self.egui_painter.paint_and_update_textures(size, output.pixels_per_point, &meshes, &output.textures_delta);
        self.window.pre_present_notify();
        self.surface.swap_buffers(&self.context)?;
        if self.letters_shown.len() > letters_before {
            // The new letters may need a font, which the next pass will have.
            return Ok(Duration::ZERO);
        }
        let viewport = output.viewport_output.get(&ViewportId::ROOT);
        Ok(viewport.map_or(Duration::MAX, |viewport| viewport.repaint_delay))
    }
}

/// A window that is too large for the monitor is shrunk as a whole, before a window manager can change its shape.
fn shrunk_to_monitor(event_loop: &ActiveEventLoop, size: UVec2) -> UVec2 {
    let monitor = event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next());
    let Some(monitor) = monitor else { return size };
    let monitor_size = UVec2::from_array(monitor.size().into()).as_dvec2() / monitor.scale_factor();
    let scale_to_fit = (monitor_size / size.as_dvec2()).min_element();
    if scale_to_fit > 0.0 && scale_to_fit < 1.0 {
        (size.as_dvec2() * scale_to_fit * MONITOR_FRACTION).round().as_uvec2().max(UVec2::ONE)
    } else {
        size
    }
}

/// Prefers no multisampling, which would forbid copying the picture to the window, and then no transparency.
fn plainest_config(configs: Box<dyn Iterator<Item = Config> + '_>) -> Config {
    let plainest = configs.min_by_key(|config| (config.num_samples(), config.supports_transparency() == Some(true)));
    plainest.expect("glutin reports an error when no configuration matches")
}

fn new_egui_context() -> egui::Context {
    let egui = egui::Context::default();
    theme::apply(&egui);
    egui.options_mut(|options| options.zoom_with_keyboard = false);
    egui.all_styles_mut(|style| {
        style.interaction.selectable_labels = false;
        style.interaction.tooltip_delay = TOOLTIP_DELAY_SECONDS;
    });
    egui
}
