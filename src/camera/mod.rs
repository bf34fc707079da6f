//! A camera apart from any scene: its lens and exposure, and the one value that says what it shows.

mod blend;
mod exposure;
mod lens;
mod optics;
mod state;

pub use blend::{Arc, Turns, blend};
pub use exposure::Exposure;
pub use lens::{FovAxis, Lens, SensorFit, Zoom};
pub use optics::Optics;
pub use state::{CameraState, Correction};
