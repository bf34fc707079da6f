//! What a caller chooses about a picture, beyond the frame that it shows.

use crate::engine::screen::Gizmo;
use crate::engine::value::choice;

choice!(
    /// A draft has matte surfaces, coarser shadows and no multisampling.
    Quality { Final = "final", Draft = "draft" }
);

/// The overlays that are drawn only when they are asked for.
#[derive(Debug, Clone, Copy, Default)]
pub struct OptionalOverlays<'a> {
    pub gizmos: &'a [Gizmo],
    /// Whether the script's widgets are part of the picture. A window shows them itself, so that they can be used.
    pub gui: bool,
    pub burn_in: Option<&'a BurnIn>,
}

/// The texts along a picture's top edge that a reviewer quotes, such as the shot's id and the timecode.
///
/// Each text is laid out by itself, so that right-to-left text in one never reorders another.
#[derive(Debug, Clone, Default)]
pub struct BurnIn {
    pub left: Vec<String>,
    /// The last is at the right edge.
    pub right: Vec<String>,
}
