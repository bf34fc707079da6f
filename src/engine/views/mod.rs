//! Views: which camera each one shows, and the cuts and blends between cameras.

mod compose;
mod cut_frames;
mod detour;
mod frame;
mod holds;
pub mod off_air;
pub mod sides;
mod slates;
mod transition;
pub mod view;

pub use off_air::{OffAirSpan, Witnesses};
pub use transition::{Blends, Transition};
pub use view::{Entrance, Rule, View};
