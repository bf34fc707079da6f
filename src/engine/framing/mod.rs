//! The one measure of a shot, and the one search for a clear framing.

pub mod avoid;
pub mod cost;
mod measure;
mod viewpoint;

pub use measure::ShotMeasure;
pub use viewpoint::{Subject, Viewpoint};
