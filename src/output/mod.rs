//! What the commands write.

pub mod export;
#[cfg(feature = "graphics")]
pub mod film;
pub mod trace;
