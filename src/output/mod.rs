//! What the commands write.

pub mod editorial;
pub mod export;
#[cfg(feature = "graphics")]
pub mod film;
pub mod guard;
#[cfg(feature = "graphics")]
pub mod mix;
pub mod recording;
pub mod reels;
pub mod reply;
pub mod shots;
pub mod voice;
