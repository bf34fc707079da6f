//! What three-d's core lacks: stencil and multisampled framebuffers, shadow samplers, and shader variants.
//!
//! The `unsafe` blocks of the renderer are OpenGL calls. They rely on the context being current on this thread, which
//! is the condition of [`Renderer::new`](super::Renderer::new), and pass only slices of the size that they state.

mod shader;
mod target;
mod texture;

use std::sync::atomic::{AtomicU64, Ordering};

use glam::{IVec2, UVec2};
pub use three_d::context::{self as raw, HasContext};
use three_d::core::{Blend, Context, Cull, DepthTest, RenderStates, VertexBuffer, Viewport, WriteMask};

use super::Quality;
use crate::engine::error::{Error, invalid};
pub use shader::{Shader, Source};
pub use target::{Framebuffer, Target};
pub use texture::Texture;

/// Replaces colours, whatever the depth.
pub const COVER: RenderStates = RenderStates {
    write_mask: WriteMask::COLOR,
    depth_test: DepthTest::Always,
    blend: Blend::Disabled,
    cull: Cull::None,
};

/// The context, and what every pass shares.
pub struct Gpu {
    pub context: Context,
    pub quality: Quality,
    shaders: shader::Variants,
    /// One triangle that covers the viewport.
    corners: VertexBuffer<[f32; 2]>,
}

impl Gpu {
    pub fn new(context: Context, quality: Quality) -> Gpu {
        let corners = VertexBuffer::new_with_data(&context, &[[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0]]);
        Gpu { context, quality, shaders: Default::default(), corners }
    }

    /// Runs a shader whose vertex stage is `cover.vert` over all of `area`.
    pub fn cover(&self, shader: &Shader, area: Area, states: RenderStates) {
        shader.program.use_vertex_attribute("corner", &self.corners);
        shader.program.draw_arrays(states, area.viewport(), 3);
    }
}

/// A rectangle of pixels, from the bottom left.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Area {
    pub min: IVec2,
    pub size: UVec2,
}

impl Area {
    pub fn whole(size: UVec2) -> Area {
        Area { min: IVec2::ZERO, size }
    }

    pub fn max(self) -> IVec2 {
        self.min + self.size.as_ivec2()
    }

    pub fn viewport(self) -> Viewport {
        Viewport { x: self.min.x, y: self.min.y, width: self.size.x, height: self.size.y }
    }

    /// Confines drawing and clearing to this area while `draw` runs.
    pub fn confine<T>(self, gl: &Context, draw: impl FnOnce() -> T) -> T {
        unsafe {
            gl.enable(raw::SCISSOR_TEST);
            gl.scissor(self.min.x, self.min.y, self.size.x as i32, self.size.y as i32);
        }
        let drawn = draw();
        unsafe { gl.disable(raw::SCISSOR_TEST) };
        drawn
    }
}

/// A number for a mesh or a texture that, unlike its address or its OpenGL name, is never used again.
pub fn serial() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

pub fn fault(cause: impl std::fmt::Display) -> Error {
    invalid!("OpenGL failed: {cause}")
}
