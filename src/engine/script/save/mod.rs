//! Takes a run's state as plain data, and brings it into a fresh Lua state: as an exact copy, or merged with an edit.

mod adopt;
mod creation_sites;
mod resume;
mod snapshot;
mod task_creations;
mod unnamed;

pub use creation_sites::CreationSites;
pub use snapshot::{RunState, Snapshot};
pub use task_creations::TaskCreations;
