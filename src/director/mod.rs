//! The world.

mod frame;
mod gui;

pub use frame::{Canvas, Clear, Frame, FrameOverlays, FrameView, Gizmo, Texture};
pub use gui::{Anchor, Control, Gui, Widget};
