//! Draws pictures with no display, on an OpenGL context of its own.

use std::error::Error;

use glam::UVec2;
use glutin::config::{Api, Config, ConfigTemplateBuilder};
use glutin::context::{
    ContextApi, ContextAttributesBuilder, GlProfile, NotCurrentContext, PossiblyCurrentContext, Version,
};
use glutin::display::GetGlDisplay;
use glutin::prelude::{GlDisplay, NotCurrentGlContext};
use glutin::surface::{Surface, WindowSurface};
use glutin_winit::{DisplayBuilder, GlWindow};
use image::RgbImage;
use winit::event_loop::EventLoop;
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::Window;

use super::options::{OptionalOverlays, Quality};
use super::paint::Caption;
use super::renderer::Renderer;
use crate::engine::error::{Result, invalid};
use crate::engine::screen::Frame;
use crate::engine::value::Color;

/// glutin and winit have several types of error, of which only the text is used.
type AnyResult<T> = std::result::Result<T, Box<dyn Error>>;

const HOW_TO_GET_A_DRIVER: &str = if cfg!(target_os = "linux") {
    "Install Mesa, which needs neither a GPU nor a display:\n  \
     Debian, Ubuntu: apt install libegl1 libegl-mesa0 libgl1-mesa-dri\n  \
     Fedora: dnf install mesa-libEGL mesa-dri-drivers"
} else {
    "Install the driver of this computer's graphics card."
};

/// A renderer and its context. The context stays current on the thread that made it, so a thread can use only one of
/// these at a time.
pub struct Headless {
    /// Declared first, so that it is dropped while its context lives.
    renderer: Renderer,
    size: UVec2,
    _context: PossiblyCurrentContext,
    _window: Option<HiddenWindow>,
}

/// What keeps a context alive where there is no EGL. The fields are dropped in this order.
struct HiddenWindow {
    _surface: Surface<WindowSurface>,
    _window: Window,
    _events: EventLoop<()>,
}

impl Headless {
    /// `gpu` is the number of an EGL device, from 0.
    pub fn new(size: UVec2, quality: Quality, gpu: Option<usize>) -> Result<Headless> {
        let (context, window) = match egl_context(gpu) {
            Ok(context) => (context, None),
            Err(cause) => {
                if let Some(gpu) = gpu {
                    return Err(invalid!("--gpu {gpu}: {cause}"));
                }
                let no_driver = |_| invalid!("found no OpenGL 3.3 driver ({cause}). {HOW_TO_GET_A_DRIVER}");
                let (context, window) = hidden_window_context().map_err(no_driver)?;
                (context, Some(window))
            }
        };
        let display = context.display();
        let renderer = unsafe { Renderer::new(|name| display.get_proc_address(name), quality) }?;
        Ok(Headless { renderer, size, _context: context, _window: window })
    }

    /// Sets the size of the pictures that follow.
    pub fn resize(&mut self, size: UVec2) {
        self.size = size;
    }

    pub fn picture(&mut self, frame: &Frame, optional: &OptionalOverlays) -> Result<RgbImage> {
        self.renderer.draw(frame, self.size, optional)?;
        Ok(self.renderer.read())
    }

    /// A picture of text on a plain background.
    pub fn captions(&mut self, size: UVec2, background: Color, captions: &[Caption]) -> Result<RgbImage> {
        self.renderer.draw_captions(size, background, captions)?;
        Ok(self.renderer.read())
    }
}

/// Makes the kind of context that the renderer needs: OpenGL 3.3, with the core profile.
pub fn core_context(config: &Config, window: Option<RawWindowHandle>) -> glutin::error::Result<NotCurrentContext> {
    let api = ContextApi::OpenGl(Some(Version::new(3, 3)));
    let attributes = ContextAttributesBuilder::new().with_context_api(api).with_profile(GlProfile::Core).build(window);
    unsafe { config.display().create_context(config, &attributes) }
}

/// Makes a context with no surface, on the chosen EGL device, or else on the first that works. EGL lists graphics
/// cards before software.
#[cfg(not(target_vendor = "apple"))]
fn egl_context(chosen: Option<usize>) -> AnyResult<PossiblyCurrentContext> {
    use glutin::api::egl::device::Device;
    use glutin::api::egl::display::Display;
    use glutin::config::ConfigSurfaceTypes;

    fn open(device: &Device) -> AnyResult<PossiblyCurrentContext> {
        let display = unsafe { Display::with_device(device, None) }?;
        let template =
            ConfigTemplateBuilder::new().with_api(Api::OPENGL).with_surface_type(ConfigSurfaceTypes::empty());
        let config = unsafe { display.find_configs(template.build()) }?.next().ok_or("EGL offers no configuration")?;
        match core_context(&Config::Egl(config), None)? {
            NotCurrentContext::Egl(context) => Ok(PossiblyCurrentContext::Egl(context.make_current_surfaceless()?)),
            _ => Err("EGL made another kind of context".into()),
        }
    }

    fn name_of(device: &Device) -> &str {
        let is_software = device.extensions().contains("EGL_MESA_device_software");
        let name = device.name().or_else(|| device.drm_device_node_path()?.to_str());
        name.unwrap_or(if is_software { "software" } else { "unnamed" })
    }

    let mut listing = String::new();
    let mut last_error = None;
    for (number, device) in Device::query_devices()?.enumerate() {
        if chosen.is_none_or(|chosen| chosen == number) {
            match open(&device) {
                Ok(context) => return Ok(context),
                Err(error) => last_error = Some(error),
            }
        }
        listing += &format!("\n  {number}: {}", name_of(&device));
    }
    Err(match last_error {
        Some(error) => error,
        None if listing.is_empty() => "EGL lists no device".into(),
        None => format!("EGL lists only these:{listing}").into(),
    })
}

#[cfg(target_vendor = "apple")]
fn egl_context(_chosen: Option<usize>) -> AnyResult<PossiblyCurrentContext> {
    Err("there is no EGL on this system".into())
}

fn hidden_window_context() -> AnyResult<(PossiblyCurrentContext, HiddenWindow)> {
    let events = EventLoop::new()?;
    let builder = DisplayBuilder::new().with_window_attributes(Some(Window::default_attributes().with_visible(false)));
    let template = ConfigTemplateBuilder::new().with_api(Api::OPENGL);
    // When no configuration matches, glutin reports an error and does not call the closure.
    let (window, config) = builder.build(&events, template, |mut configs| configs.next().expect("there is one"))?;
    let window = window.ok_or("no window was made")?;
    let attributes = window.build_surface_attributes(Default::default())?;
    let surface = unsafe { config.display().create_window_surface(&config, &attributes) }?;
    let context = core_context(&config, Some(window.window_handle()?.as_raw()))?.make_current(&surface)?;
    Ok((context, HiddenWindow { _surface: surface, _window: window, _events: events }))
}
