//! All that is drawn with egui. A panel reads the model and returns commands. It changes only its own view state, such
//! as what is being dragged.

pub mod error;
mod handles;
pub mod help;
mod inspector;
pub mod notices;
pub mod overlays;
pub mod pilot;
mod pointer;
mod projection;
pub mod script_gui;
mod style;
#[cfg(test)]
mod tests;
mod timeline;
pub mod tools;

pub use handles::Handles;
pub use inspector::Inspector;
pub use pilot::PilotInput;
pub use pointer::is_uncovered;
pub use projection::{Projection, screen_point};
pub use timeline::{CameraChooser, Timeline};
