//! The OpenGL context, with what every pass shares: the quality, the compiled shaders and a fullscreen triangle.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use three_d::core::{Blend, Context, Cull, DepthTest, RenderStates, VertexBuffer, WriteMask};

use super::rect::PixelRect;
use super::shader::{Shader, ShaderOption, ShaderSource};
use crate::authoring::render::options::Quality;
use crate::engine::error::Result;

/// The vertex stage of every shader that is run with [`Gpu::draw_fullscreen`].
pub const FULLSCREEN_VERTEX: &str = include_str!("../glsl/fullscreen.vert");

/// Replaces the colour of every pixel, whatever its depth.
pub const OVERWRITE: RenderStates = RenderStates {
    write_mask: WriteMask::COLOR,
    depth_test: DepthTest::Always,
    blend: Blend::Disabled,
    cull: Cull::None,
};
/// The same, but mixes with what is there by the new colour's alpha.
pub const ALPHA_BLEND: RenderStates = RenderStates { blend: Blend::TRANSPARENCY, ..OVERWRITE };

#[derive(PartialEq, Eq, Hash)]
struct ShaderVariant {
    name: &'static str,
    options: Vec<ShaderOption>,
}

pub struct Gpu {
    pub context: Context,
    pub quality: Quality,
    shaders: RefCell<HashMap<ShaderVariant, Rc<Shader>>>,
    /// One triangle that covers the viewport.
    fullscreen_triangle: VertexBuffer<[f32; 2]>,
}

impl Gpu {
    pub fn new(context: Context, quality: Quality) -> Gpu {
        let fullscreen_triangle = VertexBuffer::new_with_data(&context, &[[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0]]);
        Gpu { context, quality, shaders: RefCell::default(), fullscreen_triangle }
    }

    pub fn is_final(&self) -> bool {
        self.quality == Quality::Final
    }

    /// The variant of a shader with these options. It is compiled when it is first asked for.
    pub fn shader(&self, source: &ShaderSource, options: &[ShaderOption]) -> Result<Rc<Shader>> {
        let variant = ShaderVariant { name: source.name, options: options.to_vec() };
        if let Some(shader) = self.shaders.borrow().get(&variant) {
            return Ok(shader.clone());
        }
        let shader = Rc::new(Shader::compile(&self.context, source, options)?);
        self.shaders.borrow_mut().insert(variant, shader.clone());
        Ok(shader)
    }

    /// Runs a shader over every pixel of the rectangle.
    pub fn draw_fullscreen(&self, shader: &Shader, rect: PixelRect, states: RenderStates) {
        shader.program.use_vertex_attribute("corner", &self.fullscreen_triangle);
        shader.program.draw_arrays(states, rect.into(), 3);
    }
}
