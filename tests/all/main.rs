//! Behaviour through the command line and the library. One binary, so that it is linked once.

mod cameras;
mod check;
#[cfg(all(feature = "graphics", target_os = "linux"))]
mod display;
mod docs;
mod exchange;
mod extremes;
mod faults;
mod files;
#[cfg(feature = "graphics")]
mod films;
mod harness;
mod language;
mod layout;
mod library;
mod paths;
#[cfg(feature = "graphics")]
mod pictures;
mod reference;
mod reload;
mod replay;
mod sequences;
mod watching;
#[cfg(all(feature = "graphics", target_os = "linux"))]
mod window;
