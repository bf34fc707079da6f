//! How a surface looks, in the terms of glTF's metallic-roughness material.

use std::rc::Rc;

use glam::{Affine2, Vec3, Vec4};

use crate::engine::assets::image::Image;

#[derive(Debug, Clone)]
pub struct Material {
    /// Linear, with opacity.
    pub color: Vec4,
    pub emissive: Vec3,
    pub metallic: f32,
    pub roughness: f32,
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    pub alpha: Alpha,
    pub unlit: bool,
    pub double_sided: bool,
    /// Indexed by [`Material::COLOR_MAP`] and the constants after it. The renderer binds them in this order.
    pub maps: [Option<Map>; 5],
}

impl Material {
    pub const COLOR_MAP: usize = 0;
    pub const EMISSION_MAP: usize = 1;
    pub const METALLIC_ROUGHNESS_MAP: usize = 2;
    pub const NORMAL_MAP: usize = 3;
    pub const OCCLUSION_MAP: usize = 4;

    /// What a material of an OBJ or an FBX starts as. Those formats do not say which side of a face shows.
    pub fn two_sided() -> Material {
        Material { double_sided: true, ..Material::default() }
    }

    /// Sets how solid it is, from 0 to 1.
    pub fn set_opacity(&mut self, opacity: f32) {
        self.color.w = opacity.clamp(0.0, 1.0);
        self.alpha = if self.color.w < 1.0 { Alpha::Blend } else { Alpha::Opaque };
    }
}

impl Default for Material {
    fn default() -> Material {
        Material {
            color: Vec4::ONE,
            emissive: Vec3::ZERO,
            metallic: 0.0,
            roughness: 1.0,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            alpha: Alpha::Opaque,
            unlit: false,
            double_sided: false,
            maps: Default::default(),
        }
    }
}

/// What a surface's opacity does.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Alpha {
    Opaque,
    /// Solid where the opacity reaches this, and absent elsewhere.
    Mask(f32),
    Blend,
}

/// An image, and how it lies on a surface.
#[derive(Debug, Clone)]
pub struct Map {
    pub image: Rc<Image>,
    /// Across, and down.
    pub wrap: [Wrap; 2],
    pub pixelated: bool,
    /// Whether it uses the primitive's second set of texture coordinates.
    pub second_uvs: bool,
    /// Applied to the texture coordinates.
    pub transform: Affine2,
}

impl Map {
    pub fn plain(image: Rc<Image>) -> Map {
        Map { image, wrap: [Wrap::Repeat; 2], pixelated: false, second_uvs: false, transform: Affine2::IDENTITY }
    }
}

/// What shows beyond an image's edge.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    #[default]
    Repeat,
    Clamp,
    Mirror,
}
