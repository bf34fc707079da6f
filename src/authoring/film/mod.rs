//! Turns a run into image and video files.
//!
//! A sampler plays the run to each frame and gives the moments that the frame shows. A writer takes the pictures that
//! are drawn from those, and encodes them as PNGs, a GIF or a video.

mod encoder;
mod format;
mod gif;
mod palette;
mod sampler;
mod shot_sampler;
mod stills;
mod video;
mod writer;

pub use format::{check_name, is_single_png, is_video, replaced_files};
pub use sampler::FrameSampler;
pub use shot_sampler::ShotSampler;
pub use video::relabelled;
pub use writer::FilmWriter;
