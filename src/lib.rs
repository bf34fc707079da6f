mod assets;
mod camera;
mod cli;
mod director;
mod error;
mod files;
mod limits;
mod math;
mod output;
mod path;
mod playback;
#[cfg(feature = "graphics")]
mod render;
mod rig;
mod scene;
mod script;
mod value;
mod watch;

pub use cli::command_line;
