//! Behaviour through the command line and the library. One binary, so that it is linked once.

#[cfg(feature = "graphics")]
mod films;
mod harness;
#[cfg(feature = "graphics")]
mod pictures;
