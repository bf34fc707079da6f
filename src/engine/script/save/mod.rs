//! A run's state as plain data, and the two ways for it into a fresh Lua state: a copy, and the merge that a save makes.

mod adopt;
mod makers;
mod origins;
mod resume;
mod snapshot;

pub use makers::Makers;
pub use origins::Origins;
pub use snapshot::{Snapshot, State};
