//! The window itself, with its OpenGL context and the painting of egui on it.

use std::collections::BTreeSet;
use std::error::Error;
use std::num::NonZeroU32;
use std::rc::Rc;
use std::time::Duration;

use egui::{FullOutput, Shape, ViewportId};
use glam::UVec2;
use glutin::config::{Api, ConfigTemplateBuilder};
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

/// Fields are dropped in order, so whatever uses the context comes before it, and the window last.
pub struct Screen {
    pub renderer: Renderer,
    pub painter: egui_glow::Painter,
    pub egui: egui::Context,
    pub bridge: egui_winit::State,
    /// The window's size. It is kept here because asking X11 for it takes a round trip.
    pixels: UVec2,
    fonts: Fonts,
    /// Each letter beyond ASCII that has been shown. It only grows, so that a system font is read once.
    letters: BTreeSet<char>,
    surface: Surface<WindowSurface>,
    context: PossiblyCurrentContext,
    pub window: Window,
}

/// A window that is too large for the display is shrunk as a whole, before a window manager can change its shape.
fn fitted(events: &ActiveEventLoop, size: UVec2) -> UVec2 {
    let Some(monitor) = events.primary_monitor().or_else(|| events.available_monitors().next()) else { return size };
    let room = UVec2::from_array(monitor.size().into()).as_dvec2() / monitor.scale_factor();
    match (room / size.as_dvec2()).min_element() {
        // The rest is left for its frame and the desktop's bars.
        share if share > 0.0 && share < 1.0 => (size.as_dvec2() * share * 0.9).round().as_uvec2().max(UVec2::ONE),
        _ => size,
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        self.painter.destroy();
    }
}

impl Screen {
    /// `size` is in points, which are pixels on a display that is not scaled.
    pub fn open(
        events: &ActiveEventLoop,
        title: &str,
        size: UVec2,
        quality: Option<Quality>,
    ) -> Result<Screen, Box<dyn Error>> {
        let size = fitted(events, size);
        let attributes =
            Window::default_attributes().with_title(title).with_inner_size(LogicalSize::new(size.x, size.y));
        let template = ConfigTemplateBuilder::new().with_api(Api::OPENGL).with_depth_size(0).with_stencil_size(0);
        // The picture is copied to the window, which multisampling would forbid.
        let (window, config) =
            DisplayBuilder::new().with_window_attributes(Some(attributes)).build(events, template, |configs| {
                let plainest = configs.min_by_key(|it| (it.num_samples(), it.supports_transparency() == Some(true)));
                plainest.expect("glutin reports an error when no configuration matches")
            })?;
        let window = window.ok_or("no window was made")?;
        let display = config.display();
        let attributes = window.build_surface_attributes(Default::default())?;
        let surface = unsafe { display.create_window_surface(&config, &attributes) }?;
        let context = core_context(&config, Some(window.window_handle()?.as_raw()))?.make_current(&surface)?;
        // Where a driver cannot wait for the display, the loop's own pace holds.
        surface.set_swap_interval(&context, SwapInterval::Wait(NonZeroU32::MIN)).ok();

        let mut renderer = unsafe { Renderer::new(|name| display.get_proc_address(name), Quality::Final) }?;
        renderer.set_quality(quality.unwrap_or(if renderer.is_software() { Quality::Draft } else { Quality::Final }));
        let painter = egui_glow::Painter::new(renderer.gl(), "", None, false)?;
        let egui = egui::Context::default();
        theme::apply(&egui);
        egui.options_mut(|options| options.zoom_with_keyboard = false);
        egui.all_styles_mut(|style| {
            (style.interaction.selectable_labels, style.interaction.tooltip_delay) = (false, 0.2)
        });
        let scale = window.scale_factor() as f32;
        let side = painter.max_texture_side();
        let bridge = egui_winit::State::new(egui.clone(), ViewportId::ROOT, &window, Some(scale), None, Some(side));
        let (pixels, fonts, letters) = Default::default();
        Ok(Screen { renderer, painter, egui, bridge, pixels, fonts, letters, surface, context, window })
    }

    pub fn pixels(&self) -> UVec2 {
        self.pixels
    }

    /// The size that the script is told of. It is None while the window has no area.
    pub fn points(&self) -> Option<UVec2> {
        let points = (self.pixels().as_dvec2() / self.window.scale_factor()).round().as_uvec2();
        // Shrunk as a whole, so that a window past the limit keeps its shape.
        let excess = (f64::from(points.max_element()) / f64::from(limits::PICTURE_SIDE)).max(1.0);
        Some((points.as_dvec2() / excess).as_uvec2()).filter(|points| points.min_element() > 0)
    }

    pub fn is_x11(&self) -> bool {
        let handle = self.window.window_handle().map(|handle| handle.as_raw());
        matches!(handle, Ok(RawWindowHandle::Xlib(_) | RawWindowHandle::Xcb(_)))
    }

    pub fn resized(&mut self) {
        self.pixels = UVec2::from_array(self.window.inner_size().into());
        self.window.resize_surface(&self.surface, &self.context);
    }

    pub fn toggle_fullscreen(&self) {
        self.window.set_fullscreen(self.window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)));
    }

    /// The least time between pictures: a little under the display's own, so that the two never beat.
    pub fn period(&self) -> Duration {
        let millihertz = self.window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
        Duration::from_secs_f64(950.0 / f64::from(millihertz.filter(|rate| *rate >= 20_000).unwrap_or(60_000)))
    }

    /// Begins a pass that will show `texts`, among others.
    pub fn input<'a>(&mut self, own: &[Rc<Font>], texts: impl IntoIterator<Item = &'a str>) -> egui::RawInput {
        texts.into_iter().for_each(|text| self.meet(text));
        self.fonts.prepare(&self.egui, own, [String::from_iter(&self.letters).as_str()]);
        self.bridge.take_egui_input(&self.window)
    }

    fn meet(&mut self, text: &str) {
        self.letters.extend(text.chars().filter(|letter| !letter.is_ascii()));
    }

    /// Paints a pass over what is there, and shows the result. Returns how soon egui wants another.
    pub fn finish(&mut self, output: FullOutput) -> Result<Duration, glutin::error::Error> {
        let known = self.letters.len();
        for clipped in &output.shapes {
            if let Shape::Text(text) = &clipped.shape {
                self.meet(text.galley.text());
            }
        }
        self.bridge.handle_platform_output(&self.window, output.platform_output);
        let meshes = self.egui.tessellate(output.shapes, output.pixels_per_point);
        let size = self.pixels().into();
        self.painter.paint_and_update_textures(size, output.pixels_per_point, &meshes, &output.textures_delta);
        self.window.pre_present_notify();
        self.surface.swap_buffers(&self.context)?;
        let wanted = output.viewport_output.get(&ViewportId::ROOT).map_or(Duration::MAX, |it| it.repaint_delay);
        Ok(if self.letters.len() > known { Duration::ZERO } else { wanted })
    }
}
