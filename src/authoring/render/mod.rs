//! Draws a [`Frame`](crate::engine::screen::Frame) as pixels.
//!
//! This is our own forward renderer for OpenGL 3.3. From three-d it takes only the `core` module: the context, shader
//! programs, buffers and render states. Cameras, materials, lights, shadows, textures and render targets are ours, and
//! no other folder names `three_d`.
//!
//! `renderer.rs` draws a frame. It collects the scene into a `draw_list.rs`, has `view.rs` draw each view from that,
//! and then has `paint/` add the 2D overlays.
//!
//! A picture is a pure function of its frame: whatever is kept between frames only saves work. Positions are in double
//! precision, and reach the shaders relative to the camera.

mod background;
mod cache;
mod camera;
mod depth_of_field;
mod draw_list;
mod fingerprint;
mod gl;
mod headless;
mod light;
mod lighting;
mod material;
mod mesh;
mod options;
mod paint;
mod path_line;
mod render_textures;
mod renderer;
mod shadow;
mod surfaces;
pub mod theme;
mod tone_mapping;
mod uploads;
mod view;
pub mod widgets;

pub use fingerprint::Fingerprints;
pub use headless::{Headless, core_context};
pub use options::{BurnIn, OptionalOverlays, Quality};
pub use paint::{Caption, Fonts};
pub use renderer::Renderer;
