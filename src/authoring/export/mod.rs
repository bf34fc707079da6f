//! Writes a run as files for other programs: the camera, the whole scene, or the cut.
//!
//! To *bake* is to record a value in every frame, so that the file needs none of the logic that produced it.

mod camera_bake;
mod camera_key;
mod chan;
mod document;
pub mod editorial;
mod gltf_camera;
mod losses;
mod scene;
mod usd;

pub use camera_bake::{CameraBake, Format};
pub use scene::{SceneBake, is_blender_script};
