//! From a [`Frame`](crate::engine::screen::Frame) to pixels. The only place that names `three_d`.
//!
//! A picture is a pure function of its frame: whatever is kept between frames only saves work.

mod backdrop;
mod cache;
mod eye;
mod fingerprint;
mod focus;
mod gl;
mod headless;
mod lighting;
mod mesh;
mod paint;
mod path_line;
mod renderer;
mod set;
mod shadow;
mod surfaces;
mod view;
pub mod widgets;

use crate::engine::screen::Gizmo;
use crate::engine::value::choice;
pub use fingerprint::Fingerprints;
pub use headless::{Headless, core_context};
pub use paint::{BurnIn, Caption, Fonts, theme};
pub use renderer::Renderer;

choice!(
    /// A draft has matte surfaces, coarser shadows and no multisampling.
    Quality { Final = "final", Draft = "draft" }
);

impl Quality {
    fn pick<T>(self, draft: T, full: T) -> T {
        if self == Quality::Draft { draft } else { full }
    }
}

/// What is drawn only when it is asked for.
#[derive(Debug, Clone, Copy, Default)]
pub struct Extras<'a> {
    pub gizmos: &'a [Gizmo],
    /// Whether the script's widgets are part of the picture. A window shows them itself, so that they can be used.
    pub gui: bool,
    pub burn_in: Option<&'a BurnIn>,
}
