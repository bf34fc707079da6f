//! What the commands write.

#[cfg(feature = "graphics")]
pub mod film;
