//! A camera director for games, previs and cutscenes. Scripts are Lua, and every run repeats exactly.
//!
//! With `default-features = false` the crate needs no window and no OpenGL. A game loads a script, tells it where its
//! own actors are, and reads back the camera:
//!
//! ```
//! use shotcaller::{Director, Pose, Settings};
//!
//! # let folder = tempfile::tempdir()?;
//! # let script = folder.path().join("main.lua");
//! let source = r#"
//!     local hero = scene.empty { name = "hero" }
//!     scene.camera { aim = hero, fov = 50, rig = { require("rigs").follow { target = hero, offset = { 0, 2, 5 } } } }
//! "#;
//! std::fs::write(&script, source)?;
//! let mut director = Director::load(&script, Settings::default())?;
//!
//! for frame in 1..=60 {
//!     let position = [f64::from(frame) / 10.0, 0.0, 0.0];
//!     director.place("hero", Pose { position, rotation: [0.0, 0.0, 0.0, 1.0] })?;
//!     director.advance(1.0 / 60.0)?;
//! }
//! assert_eq!(director.camera().pose.position, [6.0, 2.0, 5.0]);
//!
//! std::fs::write(&script, source.replace("fov = 50", "fov = 35.5"))?;
//! director.reload()?;
//! director.advance(1.0 / 60.0)?;
//! assert_eq!((director.camera().fov, director.camera().pose.position), (35.5, [6.0, 2.0, 5.0]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]
// Without the renderer and the window, what only they read goes unread.
#![cfg_attr(not(feature = "graphics"), allow(dead_code, unused_imports))]

mod assets;
mod camera;
mod check;
mod cli;
mod director;
mod embed;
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
#[cfg(feature = "graphics")]
mod window;

pub use cli::command_line;
pub use embed::{Camera, Director, Input, Pose, Settings};
pub use script::Fault;
