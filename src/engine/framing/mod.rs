//! The one measure of a shot, and the one search for a clear framing.

pub mod cost;
mod look;
pub mod search;
mod sight;

pub use look::ShotMeasure;
pub use sight::{Subject, Viewpoint};
