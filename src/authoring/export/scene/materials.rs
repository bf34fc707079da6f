//! Writes materials, with their textures and images, as glTF. What several meshes share is written once.

use std::collections::HashMap;
use std::rc::Rc;

use glam::{Affine2, Vec4};
use gltf::json::extensions::material::{EmissiveStrength, EmissiveStrengthFactor, Unlit};
use gltf::json::material::{
    AlphaCutoff, AlphaMode, EmissiveFactor, NormalTexture, OcclusionTexture, PbrBaseColorFactor, StrengthFactor,
};
use gltf::json::texture::{Info, MagFilter, Sampler, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self as schema, Index, Texture, extensions};
use serde_json::{Value as Json, json};

use super::unique::Unique;
use crate::authoring::export::document::Document;
use crate::engine::assets::{Alpha, Image, Map, Material, Wrap};
use crate::engine::error::{Result, invalid};

const TRANSFORM_EXTENSION: &str = "KHR_texture_transform";

#[derive(Default)]
pub struct Materials {
    materials: Unique<schema::Material>,
    textures: Unique<Texture>,
    samplers: Unique<Sampler>,
    /// The baked nodes outlive this map, so no address in it is used again.
    images: HashMap<*const Image, Index<schema::Image>>,
}

impl Materials {
    pub fn add(&mut self, document: &mut Document, material: &Material) -> Result<Index<schema::Material>> {
        let mut written = without_maps(document, material);
        let [color, emission, metal, normal, occlusion] = &material.maps;
        if let Some(map) = color {
            written.pbr_metallic_roughness.base_color_texture = Some(self.add_map(document, map)?);
        }
        if let Some(map) = emission {
            written.emissive_texture = Some(self.add_map(document, map)?);
        }
        if let Some(map) = metal {
            written.pbr_metallic_roughness.metallic_roughness_texture = Some(self.add_map(document, map)?);
        }
        if let Some(map) = normal {
            let info = self.add_map(document, map)?;
            written.normal_texture = Some(NormalTexture {
                index: info.index,
                tex_coord: info.tex_coord,
                scale: material.normal_scale,
                extensions: info.extensions.map(|info| extensions::material::NormalTexture { others: info.others }),
                extras: Default::default(),
            });
        }
        if let Some(map) = occlusion {
            let info = self.add_map(document, map)?;
            written.occlusion_texture = Some(OcclusionTexture {
                index: info.index,
                tex_coord: info.tex_coord,
                strength: factor(material.occlusion_strength),
                extensions: info.extensions.map(|info| extensions::material::OcclusionTexture { others: info.others }),
                extras: Default::default(),
            });
        }
        Ok(self.materials.add(&mut document.root.materials, written))
    }

    fn add_map(&mut self, document: &mut Document, map: &Map) -> Result<Info> {
        let source = self.add_image(document, &map.image)?;
        let [wrap_s, wrap_t] = map.wrap;
        let sampler = Sampler {
            wrap_s: Valid(wrapping_mode(wrap_s)),
            wrap_t: Valid(wrapping_mode(wrap_t)),
            mag_filter: Some(Valid(if map.pixelated { MagFilter::Nearest } else { MagFilter::Linear })),
            ..Sampler::default()
        };
        let sampler = self.samplers.add(&mut document.root.samplers, sampler);
        let texture =
            Texture { source, sampler: Some(sampler), name: None, extensions: None, extras: Default::default() };
        let mut info = Info {
            index: self.textures.add(&mut document.root.textures, texture),
            tex_coord: map.second_uvs.into(),
            extensions: None,
            extras: Default::default(),
        };
        if let Some(transform) = texture_transform(map.transform) {
            document.use_extension(TRANSFORM_EXTENSION);
            info.extensions.get_or_insert_default().others.insert(TRANSFORM_EXTENSION.into(), transform);
        }
        Ok(info)
    }

    fn add_image(&mut self, document: &mut Document, image: &Rc<Image>) -> Result<Index<schema::Image>> {
        if let Some(index) = self.images.get(&Rc::as_ptr(image)) {
            return Ok(*index);
        }
        let png = image.png().map_err(|cause| invalid!("cannot write a texture: {cause}"))?;
        let view = document.add_view(png, None);
        let index = document.root.push(schema::Image {
            buffer_view: Some(view),
            mime_type: Some(schema::image::MimeType("image/png".into())),
            uri: None,
            name: None,
            extensions: None,
            extras: Default::default(),
        });
        self.images.insert(Rc::as_ptr(image), index);
        Ok(index)
    }
}

fn without_maps(document: &mut Document, material: &Material) -> schema::Material {
    let mut written = schema::Material { double_sided: material.double_sided, ..Default::default() };
    let pbr = &mut written.pbr_metallic_roughness;
    pbr.base_color_factor = PbrBaseColorFactor(material.color.clamp(Vec4::ZERO, Vec4::ONE).to_array());
    pbr.metallic_factor = factor(material.metallic);
    pbr.roughness_factor = factor(material.roughness);

    match material.alpha {
        Alpha::Opaque => written.alpha_mode = Valid(AlphaMode::Opaque),
        Alpha::Blend => written.alpha_mode = Valid(AlphaMode::Blend),
        Alpha::Mask(cutoff) => {
            written.alpha_mode = Valid(AlphaMode::Mask);
            written.alpha_cutoff = Some(AlphaCutoff(cutoff));
        }
    }

    // glTF's emissive factor is at most 1, and an extension multiplies it.
    let strength = material.emissive.max_element().max(1.0);
    written.emissive_factor = EmissiveFactor((material.emissive / strength).to_array());
    if material.unlit {
        document.use_extension("KHR_materials_unlit");
        written.extensions.get_or_insert_default().unlit = Some(Unlit {});
    } else if strength > 1.0 {
        document.use_extension("KHR_materials_emissive_strength");
        let extension = EmissiveStrength { emissive_strength: EmissiveStrengthFactor(strength) };
        written.extensions.get_or_insert_default().emissive_strength = Some(extension);
    }
    written
}

fn factor(number: f32) -> StrengthFactor {
    StrengthFactor(number.clamp(0.0, 1.0))
}

fn wrapping_mode(wrap: Wrap) -> WrappingMode {
    match wrap {
        Wrap::Repeat => WrappingMode::Repeat,
        Wrap::Clamp => WrappingMode::ClampToEdge,
        Wrap::Mirror => WrappingMode::MirroredRepeat,
    }
}

/// None if the transform changes nothing, or cannot be split into its parts.
///
/// `gltf::json` has a type for this, but that writes `"texCoord": null`, which is invalid, and normal and occlusion
/// maps cannot take it.
fn texture_transform(transform: Affine2) -> Option<Json> {
    if transform == Affine2::IDENTITY || transform.matrix2.determinant() == 0.0 {
        return None;
    }
    let (scale, angle, offset) = transform.to_scale_angle_translation();
    Some(json!({ "offset": offset, "rotation": -angle, "scale": scale }))
}
