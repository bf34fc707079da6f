//! Views: which camera each one shows, and the cuts and blends between cameras.

mod cut_frames;
mod detour;
mod holds;
mod picture;
mod shown;
pub mod sides;
mod slates;
mod transition;
pub mod view;
pub mod witness;

pub use transition::{Blends, Transition};
pub use view::{Entrance, Rule, View};
pub use witness::{OffAirSpan, Witnesses};
