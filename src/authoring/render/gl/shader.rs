//! A shader program that is compiled with options, and whose uniforms take glam's double-precision types.

use glam::{DMat3, DMat4, DVec2, DVec3, DVec4};
use three_d::core::{Context, Mat3, Mat4, Program, UniformDataType, Vec2, Vec3, Vec4};

use super::gl_error;
use super::texture::Texture;
use crate::engine::error::Result;

pub struct ShaderSource {
    /// It must differ from every other source's, since compiled shaders are cached by it.
    pub name: &'static str,
    pub vertex: &'static str,
    /// The parts of the fragment shader, which are joined in this order.
    pub fragment: &'static [&'static str],
}

/// A preprocessor name and its value. A switch is 0 or 1.
pub type ShaderOption = (&'static str, usize);

/// Its setters ignore a name that this variant of the shader does not use.
pub struct Shader {
    pub program: Program,
}

impl Shader {
    pub fn compile(gl: &Context, source: &ShaderSource, options: &[ShaderOption]) -> Result<Shader> {
        let defines: String = options.iter().map(|(name, value)| format!("#define {name} {value}\n")).collect();
        let vertex = defines.clone() + source.vertex;
        let fragment = defines + &source.fragment.concat();
        let program = Program::from_source(gl, &vertex, &fragment).map_err(gl_error)?;
        Ok(Shader { program })
    }

    pub fn set(&self, name: &str, value: impl Uniform) {
        self.program.use_uniform_if_required(name, value.to_single());
    }

    pub fn set_array<T: Uniform>(&self, name: &str, values: impl IntoIterator<Item = T>) {
        if self.program.requires_uniform(name) {
            let values: Vec<_> = values.into_iter().map(T::to_single).collect();
            self.program.use_uniform_array(name, &values);
        }
    }

    /// Gives a sampler its texture. The texture is left bound to `unit`, and that unit is left active.
    pub fn bind_texture(&self, sampler: &str, unit: u32, texture: &Texture) {
        self.program.use_uniform_if_required(sampler, unit as i32);
        texture.bind(unit);
    }
}

/// A double-precision value that a shader takes in single precision.
pub trait Uniform {
    type Single: UniformDataType;
    fn to_single(self) -> Self::Single;
}

impl Uniform for f64 {
    type Single = f32;
    fn to_single(self) -> f32 {
        self as f32
    }
}

impl Uniform for DVec2 {
    type Single = Vec2;
    fn to_single(self) -> Vec2 {
        self.as_vec2().to_array().into()
    }
}

impl Uniform for DVec3 {
    type Single = Vec3;
    fn to_single(self) -> Vec3 {
        self.as_vec3().to_array().into()
    }
}

impl Uniform for DVec4 {
    type Single = Vec4;
    fn to_single(self) -> Vec4 {
        self.as_vec4().to_array().into()
    }
}

impl Uniform for DMat3 {
    type Single = Mat3;
    fn to_single(self) -> Mat3 {
        self.as_mat3().to_cols_array_2d().into()
    }
}

impl Uniform for DMat4 {
    type Single = Mat4;
    fn to_single(self) -> Mat4 {
        self.as_mat4().to_cols_array_2d().into()
    }
}
