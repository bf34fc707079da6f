//! Pictures with no display: a renderer on an OpenGL context of its own.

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

use super::{Caption, Extras, Quality, Renderer};
use crate::engine::error::{Result, invalid};
use crate::engine::screen::Frame;
use crate::engine::value::Color;

type Attempt<T> = std::result::Result<T, Box<dyn Error>>;

const ADVICE: &str = if cfg!(target_os = "linux") {
    "Install Mesa, which needs neither a GPU nor a display:\n  \
     Debian, Ubuntu: apt install libegl1 libegl-mesa0 libgl1-mesa-dri\n  \
     Fedora: dnf install mesa-libEGL mesa-dri-drivers"
} else {
    "Install the driver of this computer's graphics card."
};

/// Its context stays current on the thread that made it, so a thread can use only one at a time.
pub struct Headless {
    /// Declared first, so that it is dropped while its context lives.
    renderer: Renderer,
    size: UVec2,
    _context: PossiblyCurrentContext,
    _window: Option<Hidden>,
}

type Hidden = (Surface<WindowSurface>, Window, EventLoop<()>);

impl Headless {
    /// `gpu` is the number of an EGL device, from 0.
    pub fn new(size: UVec2, quality: Quality, gpu: Option<usize>) -> Result<Headless> {
        let (context, window) = match (surfaceless(gpu), gpu) {
            (Ok(context), _) => (context, None),
            (Err(cause), Some(gpu)) => return Err(invalid!("--gpu {gpu}: {cause}")),
            (Err(first), None) => hidden_window()
                .map(|(context, window)| (context, Some(window)))
                .map_err(|_| invalid!("found no OpenGL 3.3 driver ({first}). {ADVICE}"))?,
        };
        let display = context.display();
        let renderer = unsafe { Renderer::new(|name| display.get_proc_address(name), quality) }?;
        Ok(Headless { renderer, size, _context: context, _window: window })
    }

    /// The size of the pictures from now on.
    pub fn resize(&mut self, size: UVec2) {
        self.size = size;
    }

    pub fn picture(&mut self, frame: &Frame, extras: &Extras) -> Result<RgbImage> {
        self.renderer.draw(frame, self.size, extras)?;
        Ok(self.renderer.read())
    }

    /// Lettering on a plain ground.
    pub fn captions(&mut self, size: UVec2, ground: Color, captions: &[Caption]) -> Result<RgbImage> {
        self.renderer.draw_captions(size, ground, captions)?;
        Ok(self.renderer.read())
    }
}

pub fn core_context(config: &Config, window: Option<RawWindowHandle>) -> glutin::error::Result<NotCurrentContext> {
    let api = ContextApi::OpenGl(Some(Version::new(3, 3)));
    let attributes = ContextAttributesBuilder::new().with_context_api(api).with_profile(GlProfile::Core).build(window);
    unsafe { config.display().create_context(config, &attributes) }
}

/// Makes a context on the chosen one of EGL's devices, or else on the first that works.
/// EGL lists graphics cards before software.
#[cfg(not(target_vendor = "apple"))]
fn surfaceless(chosen: Option<usize>) -> Attempt<PossiblyCurrentContext> {
    use glutin::api::egl::{device::Device, display::Display};

    let open = |device: Device| -> Attempt<_> {
        let display = unsafe { Display::with_device(&device, None) }?;
        let template = ConfigTemplateBuilder::new().with_api(Api::OPENGL);
        let template = template.with_surface_type(glutin::config::ConfigSurfaceTypes::empty()).build();
        let config = unsafe { display.find_configs(template) }?.next().ok_or("EGL offers no configuration")?;
        match core_context(&Config::Egl(config), None)? {
            NotCurrentContext::Egl(context) => Ok(PossiblyCurrentContext::Egl(context.make_current_surfaceless()?)),
            _ => Err("EGL made another kind of context".into()),
        }
    };
    let devices: Vec<Device> = Device::query_devices()?.collect();
    let describe = |(number, device): (usize, &Device)| {
        let is_software = device.extensions().contains("EGL_MESA_device_software");
        let name = device.name().or_else(|| device.drm_device_node_path()?.to_str());
        format!("\n  {number}: {}", name.unwrap_or(if is_software { "software" } else { "unnamed" }))
    };
    let known: String = devices.iter().enumerate().map(describe).collect();
    let none = if known.is_empty() { "EGL lists no device".into() } else { format!("EGL lists only these:{known}") };
    let wanted = devices.into_iter().enumerate().filter(|(number, _)| chosen.is_none_or(|it| it == *number));
    let mut opened = Err(none.into());
    for (_, device) in wanted {
        opened = opened.or_else(|_| open(device));
    }
    opened
}

#[cfg(target_vendor = "apple")]
fn surfaceless(_: Option<usize>) -> Attempt<PossiblyCurrentContext> {
    Err("there is no EGL on this system".into())
}

fn hidden_window() -> Attempt<(PossiblyCurrentContext, Hidden)> {
    let events = EventLoop::new()?;
    let builder = DisplayBuilder::new().with_window_attributes(Some(Window::default_attributes().with_visible(false)));
    let template = ConfigTemplateBuilder::new().with_api(Api::OPENGL);
    // glutin reports an error, and does not call this, when no configuration matches.
    let (window, config) = builder.build(&events, template, |mut configs| configs.next().expect("there is one"))?;
    let window = window.ok_or("no window was made")?;
    let attributes = window.build_surface_attributes(Default::default())?;
    let surface = unsafe { config.display().create_window_surface(&config, &attributes) }?;
    let context = core_context(&config, Some(window.window_handle()?.as_raw()))?.make_current(&surface)?;
    Ok((context, (surface, window, events)))
}
