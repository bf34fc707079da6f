//! Shader programs, compiled once for each set of options, that take glam's types.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use glam::{DMat3, DMat4, DVec2, DVec3, DVec4};
use three_d::core::{Mat3, Mat4, Program, UniformDataType, Vec2, Vec3, Vec4};

use super::{Gpu, HasContext, Texture, fault, raw};
use crate::engine::error::Result;

pub struct Source {
    pub name: &'static str,
    pub vertex: &'static str,
    /// The parts of the fragment shader, which are joined in this order.
    pub fragment: &'static [&'static str],
}

/// Preprocessor names and their values.
type Options = Vec<(&'static str, usize)>;
pub type Variants = RefCell<HashMap<(&'static str, Options), Rc<Shader>>>;

impl Gpu {
    pub fn shader(&self, source: &Source, options: &[(&'static str, usize)]) -> Result<Rc<Shader>> {
        let key = (source.name, options.to_vec());
        if let Some(shader) = self.shaders.borrow().get(&key) {
            return Ok(shader.clone());
        }
        let defines: String = options.iter().map(|(name, value)| format!("#define {name} {value}\n")).collect();
        let vertex = defines.clone() + source.vertex;
        let fragment = defines + &source.fragment.concat();
        let shader =
            Rc::new(Shader { program: Program::from_source(&self.context, &vertex, &fragment).map_err(fault)? });
        self.shaders.borrow_mut().insert(key, shader.clone());
        Ok(shader)
    }
}

pub struct Shader {
    pub program: Program,
}

impl Shader {
    /// Sets a uniform. Like the two methods below, it ignores a name that this variant does not use.
    pub fn set(&self, name: &str, value: impl Uniform) {
        self.program.use_uniform_if_required(name, value.narrowed());
    }

    pub fn set_all<T: Uniform>(&self, name: &str, values: impl IntoIterator<Item = T>) {
        if self.program.requires_uniform(name) {
            self.program.use_uniform_array(name, &values.into_iter().map(T::narrowed).collect::<Vec<_>>());
        }
    }

    /// Leaves the texture bound to `unit`, and that unit active.
    pub fn sample(&self, name: &str, unit: u32, texture: &Texture) {
        self.program.use_uniform_if_required(name, unit as i32);
        unsafe { texture.context.active_texture(raw::TEXTURE0 + unit) };
        texture.bind();
    }
}

/// A double-precision value that a shader takes in single precision.
pub trait Uniform {
    type Narrow: UniformDataType;
    fn narrowed(self) -> Self::Narrow;
}

macro_rules! uniforms {
    ($($wide:ty => $narrow:ty, |$it:ident| $convert:expr;)*) => {$(
        impl Uniform for $wide {
            type Narrow = $narrow;
            fn narrowed(self) -> $narrow {
                let $it = self;
                $convert
            }
        }
    )*};
}

uniforms! {
    f64 => f32, |it| it as f32;
    DVec2 => Vec2, |it| it.as_vec2().to_array().into();
    DVec3 => Vec3, |it| it.as_vec3().to_array().into();
    DVec4 => Vec4, |it| it.as_vec4().to_array().into();
    DMat3 => Mat3, |it| it.as_mat3().to_cols_array_2d().into();
    DMat4 => Mat4, |it| it.as_mat4().to_cols_array_2d().into();
}
