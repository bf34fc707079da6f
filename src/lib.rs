//! A camera director for games, previs and cutscenes. Scripts are Lua, and every run repeats exactly.
//!
//! With `default-features = false` the crate needs no window and no OpenGL. A game loads a script, and in each frame
//! tells it where its own actors are and reads back the cameras:
//!
//! ```
//! use shotcaller::{Cast, Director, Hit, Input, Settings, Step};
//!
//! let source = r#"
//!     local hero = scene.empty { name = "hero" }
//!     scene.camera { rig = { require("rigs").third_person { target = hero, distance = 4, avoid = "instant" } } }
//! "#;
//! let mut director = Director::from_memory("main.lua", [("main.lua", source)], Settings::default())?;
//!
//! // The game's physics. Here that is one wall, at z = 3.
//! let mut physics = |cast: &Cast| {
//!     let (start, end) = (3.0 - cast.radius - cast.from[2], 3.0 - cast.radius - cast.to[2]);
//!     let length = cast.from.iter().zip(cast.to).map(|(from, to)| (from - to).powi(2)).sum::<f64>().sqrt();
//!     (end < 0.0).then(|| Hit { distance: length * start / (start - end), normal: [0.0, 0.0, -1.0] })
//! };
//! for frame in 1..=60 {
//!     let hero = Input::Place { node: "hero", position: Some([f64::from(frame) / 60.0, 0.0, 0.0]), rotation: None };
//!     let reply = director.step_with(Step { dt: 1.0 / 60.0, events: &[hero] }, &mut physics);
//!     assert_eq!(reply.error, None);
//!     assert!((reply.main().unwrap().pose.position[2] - 2.8).abs() < 1e-9);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]
// Without the commands, the renderer and the window, what only they read goes unread.
#![cfg_attr(not(feature = "graphics"), allow(dead_code, unused_imports))]

#[cfg(feature = "graphics")]
mod authoring;
mod embed;
mod engine;

#[cfg(feature = "graphics")]
#[doc(hidden)]
pub use authoring::cli::command_line;
pub use embed::reply::{Blend, Event, Overlays, Pose, Reply, Sound, View};
pub use embed::{Camera, Director, Input, Settings, Step};
pub use engine::playback::{Cast, Hit, Physics};
pub use engine::script::Fault;
/// The values that pass between a game and its script.
pub use serde_json::{Value as Json, json};

/// Says that this build has no commands, and gives the status for wrong usage.
///
/// Version 0.1 documented this function in every build, and a program that names it must still compile.
#[cfg(not(feature = "graphics"))]
#[doc(hidden)]
pub fn command_line() -> std::process::ExitCode {
    eprintln!("error: this build has no commands, since it lacks the `graphics` feature");
    std::process::ExitCode::from(2)
}
