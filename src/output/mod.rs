//! What the commands write.

#[cfg(feature = "graphics")]
pub mod film;
pub mod trace;
