mod assets;
mod camera;
mod director;
mod error;
mod files;
mod limits;
mod math;
mod output;
mod path;
#[cfg(feature = "graphics")]
mod render;
mod rig;
mod scene;
mod value;
