//! A run's state as plain data, and the two ways for it into a fresh Lua state: a copy, and the merge that a save makes.

mod adopt;
mod task_creations;
mod unnamed;
mod resume;
mod snapshot;

pub use task_creations::Makers;
pub use unnamed::Origins;
pub use snapshot::{Snapshot, State};
