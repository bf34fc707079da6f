//! The tools for making scenes: the commands, the window, the renderer and the exporters. A game builds none of them.

pub mod check;
pub mod cli;
pub mod cover;
pub mod export;
pub mod film;
pub mod guides;
pub mod preview;
pub mod render;
pub mod shot_list;
pub mod sound;
pub mod storyboard;
pub mod timeline;
pub mod window;
pub mod writeback;
