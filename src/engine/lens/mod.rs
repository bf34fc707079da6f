//! A camera apart from any scene: its lens and exposure, and the one value that says what it shows.

mod blend;
mod exposure;
mod optics;
mod settings;
mod state;

pub use blend::{Arc, Turns, blend};
pub use exposure::Exposure;
pub use optics::Optics;
pub use settings::{FovAxis, Lens, SensorFit, Zoom};
pub use state::{CameraState, Correction};
