//! Behaviour through the command line and the library. One binary, so that it is linked once.

mod docs;
#[cfg(feature = "graphics")]
mod films;
mod harness;
mod layout;
#[cfg(feature = "graphics")]
mod pictures;
mod reference;
