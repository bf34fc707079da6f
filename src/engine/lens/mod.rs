//! The geometry of a camera, apart from any scene: its lens, its exposure, its state, and the blend of two states.
//!
//! In camera space the camera is at the origin and looks along -Z. A *depth* is a distance along that axis, in metres.
//! A *screen point* runs from (0, 0) at the picture's bottom left to (1, 1) at its top right.

mod blend;
mod exposure;
mod optics;
mod settings;
mod state;

pub use blend::{Arc, BlendMemory, blend, blend_position};
pub use exposure::Exposure;
pub use optics::Optics;
pub use settings::{FovAxis, Lens, SensorFit, Zoom};
pub use state::{CameraState, Correction};
