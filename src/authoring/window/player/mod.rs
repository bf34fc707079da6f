//! Plays a script for a user: its clock, its saves, its errors and its input. It knows nothing of the display.
//!
//! `state` defines the [`Player`]. Its methods are in `start`, `saves`, `clock` and `input`, and each of those files
//! calls only the ones named after it. The other files are parts that the player owns.

mod bookmark;
mod clock;
mod held;
mod input;
mod outline;
mod outliner;
mod saves;
mod sound;
mod start;
mod state;

pub use clock::Direction;
pub use outline::{Ending, Outline};
pub use start::Settings;
pub use state::Player;
