//! What a game ships: the simulation, its scripts and its playback. It needs no window, GPU or sound device.

pub mod acting;
pub mod actions;
pub mod assets;
pub mod cameras;
pub mod clock;
pub mod coverage;
pub mod edit;
pub mod error;
pub mod files;
pub mod framing;
pub mod input;
pub mod lens;
pub mod lexer;
pub mod limits;
pub mod mail;
pub mod math;
pub mod path;
pub mod playback;
pub mod rig;
pub mod scene;
pub mod screen;
pub mod script;
pub mod value;
pub mod views;
pub mod watch;
pub mod world;
