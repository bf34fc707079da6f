//! What the window shows, apart from the panels' own view state, and the commands that change it.
//!
//! Panels read a [`Model`] and return [`Command`]s. `apply.rs` is the one place that carries those out.

mod apply;
mod command;
mod draft;
pub mod outside;
pub mod path_points;
mod pilot;
mod selection;
mod source;
mod state;
mod text_editor;

pub use command::Command;
pub use draft::PropertyValue;
pub use pilot::Gesture;
pub use selection::Selection;
pub use source::TimelineChange;
pub use state::Model;
