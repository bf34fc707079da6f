//! What three-d's core lacks: stencil and multisampled framebuffers, shadow samplers, and shader variants.
//!
//! The `unsafe` blocks of the renderer are OpenGL calls. They rely on the context being current on this thread, which
//! is the condition of [`Renderer::new`](super::Renderer::new), and pass only slices of the size that they state.

mod gpu;
mod rect;
mod shader;
mod target;
mod texture;

use std::sync::atomic::{AtomicU64, Ordering};

pub use three_d::context::{self as raw, HasContext};

use crate::engine::error::{Error, invalid};
pub use gpu::{ALPHA_BLEND, FULLSCREEN_VERTEX, Gpu, OVERWRITE};
pub use rect::PixelRect;
pub use shader::{Shader, ShaderOption, ShaderSource};
pub use target::{Framebuffer, RenderTarget};
pub use texture::{Decoding, Texture};

/// A number for a mesh or a texture that, unlike its address or its OpenGL name, is never used again.
pub fn next_serial() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

pub fn gl_error(cause: impl std::fmt::Display) -> Error {
    invalid!("OpenGL failed: {cause}")
}
