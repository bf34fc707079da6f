//! Exports the set, the lights and the animated actors as glTF, with a script that sets the scene up in Blender.
//!
//! Each node that a script makes is a root of the glTF scene, placed in the world, so that a change of parent needs no
//! key of its own. A model's parts keep the tree of their file, which their skins need.

mod bake;
mod baked_node;
mod blender;
mod changes;
mod materials;
mod meshes;
mod track;
mod unique;
mod writer;

pub use bake::SceneBake;
pub use blender::is_blender_script;
