//! A material with its textures on the GPU, and the binding of those to a shader.

use std::rc::Rc;

use glam::{DMat3, DVec3};
use three_d::core::Context;

use super::gl::{Shader, ShaderOption, Texture};
use super::uploads::Uploads;
use crate::engine::assets::{Alpha, Map, Material, Wrap};
use crate::engine::error::Result;
use crate::engine::scene::Stencil;
use crate::engine::value::TextureId;

/// How the shaders name one of a material's maps.
struct MapSlot {
    option: &'static str,
    sampler: &'static str,
    transform: &'static str,
}

/// In the order of a material's maps. A map's place here is also its texture unit.
const SLOTS: [MapSlot; MAP_COUNT] = [
    MapSlot { option: "COLOR_MAP", sampler: "color_map", transform: "color_uv" },
    MapSlot { option: "EMISSION_MAP", sampler: "emission_map", transform: "emission_uv" },
    MapSlot { option: "METAL_MAP", sampler: "metal_map", transform: "metal_uv" },
    MapSlot { option: "NORMAL_MAP", sampler: "normal_map", transform: "normal_uv" },
    MapSlot { option: "OCCLUSION_MAP", sampler: "occlusion_map", transform: "occlusion_uv" },
];
pub const MAP_COUNT: usize = 5;

/// The values of a map's shader option.
enum MapKind {
    Absent = 0,
    /// The shader reads the texels as they are stored. If they are colours, it must decode their sRGB itself.
    Bytes = 1,
    Linear = 2,
}

/// A dielectric that is at least this rough is drawn as matte.
const MATTE_ROUGHNESS: f32 = 0.9;

/// All of a surface's appearance that its instances share.
pub struct GpuMaterial {
    pub source: Rc<Material>,
    /// One for each of the source's maps.
    textures: [Option<Rc<Texture>>; MAP_COUNT],
    /// A texture that a view draws, which takes the place of the colour map.
    pub render_texture: Option<TextureId>,
    pub stencil: Option<Stencil>,
}

impl GpuMaterial {
    pub fn new(gl: &Context, uploads: &mut Uploads, source: Rc<Material>) -> Result<GpuMaterial> {
        let mut textures: [Option<Rc<Texture>>; MAP_COUNT] = Default::default();
        for (slot, map) in source.maps.iter().enumerate() {
            let Some(map) = map else { continue };
            let texture = match slot {
                Material::COLOR_MAP | Material::EMISSION_MAP => uploads.srgb_texture(gl, &map.image)?,
                _ => uploads.texture(gl, &map.image)?,
            };
            textures[slot] = Some(texture);
        }
        Ok(GpuMaterial { source, textures, render_texture: None, stencil: None })
    }

    pub fn is_transparent(&self) -> bool {
        self.source.alpha == Alpha::Blend
    }

    pub fn is_glossy(&self) -> bool {
        self.source.metallic > 0.0
            || self.source.roughness < MATTE_ROUGHNESS
            || self.textures[Material::METALLIC_ROUGHNESS_MAP].is_some()
    }

    pub fn color_texture(&self) -> Option<&Texture> {
        self.textures[Material::COLOR_MAP].as_deref()
    }

    /// The shader's option for each map. An unlit surface uses only its colour map, and a draft adds only emission.
    pub fn map_options(&self, is_lit: bool, is_final: bool) -> [ShaderOption; MAP_COUNT] {
        std::array::from_fn(|slot| {
            let is_used = match slot {
                Material::COLOR_MAP => true,
                Material::EMISSION_MAP => is_lit,
                _ => is_lit && is_final,
            };
            let kind = match &self.textures[slot] {
                _ if slot == Material::COLOR_MAP && self.render_texture.is_some() => MapKind::Bytes,
                Some(texture) if is_used && texture.is_linear => MapKind::Linear,
                Some(_) if is_used => MapKind::Bytes,
                _ => MapKind::Absent,
            };
            (SLOTS[slot].option, kind as usize)
        })
    }

    pub fn bind_maps(&self, shader: &Shader) {
        for (slot, names) in SLOTS.iter().enumerate() {
            if let Some(texture) = &self.textures[slot]
                && let Some(map) = &self.source.maps[slot]
            {
                shader.bind_texture(names.sampler, slot as u32, texture);
                texture.set_sampling(map.wrap, map.pixelated);
                shader.set(names.transform, uv_transform(map));
            }
        }
    }
}

/// Binds a texture that a view has drawn as the colour map.
pub fn bind_render_texture(shader: &Shader, texture: &Texture) {
    let names = &SLOTS[Material::COLOR_MAP];
    shader.bind_texture(names.sampler, Material::COLOR_MAP as u32, texture);
    texture.set_sampling([Wrap::Clamp; 2], false);
    // Such a texture starts with its bottom row, so it is flipped.
    shader.set(names.transform, DMat3::from_cols(DVec3::X, DVec3::NEG_Y, DVec3::Y));
}

/// A map's 2D transform. Its last element, which such a transform does not need, is 1 if the map reads the second set
/// of texture coordinates, and otherwise 0.
fn uv_transform(map: &Map) -> DMat3 {
    let axes = map.transform.matrix2.as_dmat2();
    let translation = map.transform.translation.as_dvec2();
    DMat3::from_cols(axes.x_axis.extend(0.0), axes.y_axis.extend(0.0), translation.extend(f64::from(map.second_uvs)))
}
