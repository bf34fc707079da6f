//! The one measure of a shot, and the searches for a clear framing.
//!
//! `check`, `cover`, a shot's `avoid` and the switches all judge a picture by [`ShotMeasure`].

mod avoid;
mod clutter;
mod cost;
mod cuts;
mod forecast;
mod measure;
mod reframings;
mod search;
#[cfg(test)]
mod tests;
mod viewpoint;

use crate::engine::cameras::Cameras;
use crate::engine::scene::{Casts, Scene};
pub use avoid::ShotAvoidance;
pub use forecast::Forecast;
pub use measure::ShotMeasure;
pub use search::{Verdict, search};
pub use viewpoint::{Subject, Viewpoint, subjects_of};

/// The parts of the world that a shot is measured against.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub scene: &'a Scene,
    /// The scene's own solids, and a game's.
    pub casts: &'a dyn Casts,
    pub cameras: &'a Cameras,
}
