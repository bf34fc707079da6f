//! Reads glTF materials and their images.

use std::collections::HashMap;
use std::rc::Rc;

use glam::{Affine2, Vec2, Vec3, Vec4};
use gltf::json;
use gltf::json::extensions::texture::TextureTransform;
use gltf::json::material::AlphaMode;
use gltf::json::texture::{MagFilter, WrappingMode};
use gltf::json::validation::Checked;
use serde::Deserialize;
use serde_json::Value as Json;

use super::file::{File, Resource};
use super::lookup::{get, valid};
use crate::engine::assets::image::check_model_pixels;
use crate::engine::assets::{Alpha, Image, Map, Material, Wrap};
use crate::engine::error::{Error, Result, invalid};

/// A map of glossiness is not read. Its material's factor is only the most that it can be, so this share of it is used.
const MAPPED_GLOSSINESS: f32 = 0.4;
/// The share of the light that untinted glass lets through, and how much less the deepest tint does.
const GLASS_CLEARNESS: f32 = 0.85;
const TINT_OPACITY: f32 = 0.45;

#[derive(Clone)]
pub struct FileMaterial {
    pub material: Rc<Material>,
    /// Which of the file's sets of texture coordinates its maps use beside set 0. A primitive holds only those two.
    pub second_uv_set: u32,
}

impl FileMaterial {
    /// For a primitive that names no material. The format's own default is a rough metal.
    pub fn fallback() -> FileMaterial {
        FileMaterial { material: Rc::new(Material { metallic: 1.0, ..Material::default() }), second_uv_set: 1 }
    }
}

pub fn read_all(file: &File) -> Result<Vec<FileMaterial>> {
    let mut reader = MaterialReader { file, images: HashMap::new(), pixels: 0, second_uv_set: 1 };
    let mut materials = Vec::new();
    for (index, source) in file.root.materials.iter().enumerate() {
        let material = reader.read(source, &file.json["materials"][index]);
        materials.push(material.map_err(|error| error.within(format_args!("material {index}")))?);
    }
    Ok(materials)
}

struct MaterialReader<'a> {
    file: &'a File<'a>,
    /// Those decoded so far, by their indices.
    images: HashMap<usize, Rc<Image>>,
    /// In all of those.
    pixels: u64,
    /// Of the material that is being read.
    second_uv_set: u32,
}

impl MaterialReader<'_> {
    fn read(&mut self, source: &json::Material, json: &Json) -> Result<FileMaterial> {
        self.second_uv_set = 1;
        let mut material = self.read_metallic_roughness(source, json)?;
        if let Some(extension) = json["extensions"].get("KHR_materials_pbrSpecularGlossiness") {
            self.approximate_specular_glossiness(&mut material, extension)?;
        }
        approximate_transmission(&mut material, &json["extensions"]["KHR_materials_transmission"]);
        Ok(FileMaterial { material: Rc::new(material), second_uv_set: self.second_uv_set })
    }

    fn read_metallic_roughness(&mut self, source: &json::Material, json: &Json) -> Result<Material> {
        let mut maps: [Option<Map>; 5] = Default::default();
        maps[Material::COLOR_MAP] = self.read_map(&json["pbrMetallicRoughness"]["baseColorTexture"])?;
        maps[Material::EMISSION_MAP] = self.read_map(&json["emissiveTexture"])?;
        maps[Material::METALLIC_ROUGHNESS_MAP] =
            self.read_map(&json["pbrMetallicRoughness"]["metallicRoughnessTexture"])?;
        maps[Material::NORMAL_MAP] = self.read_map(&json["normalTexture"])?;
        maps[Material::OCCLUSION_MAP] = self.read_map(&json["occlusionTexture"])?;

        let alpha = match valid(&source.alpha_mode, "alpha mode")? {
            AlphaMode::Opaque => Alpha::Opaque,
            AlphaMode::Mask => Alpha::Mask(source.alpha_cutoff.map_or(0.5, |cutoff| cutoff.0)),
            AlphaMode::Blend => Alpha::Blend,
        };
        let pbr = &source.pbr_metallic_roughness;
        let extensions = source.extensions.as_ref();
        let emission = extensions.and_then(|extensions| extensions.emissive_strength.as_ref());
        let emissive_strength = emission.map_or(1.0, |emission| emission.emissive_strength.0);
        Ok(Material {
            color: Vec4::from(pbr.base_color_factor.0),
            emissive: Vec3::from(source.emissive_factor.0) * emissive_strength,
            metallic: pbr.metallic_factor.0,
            roughness: pbr.roughness_factor.0,
            normal_scale: source.normal_texture.as_ref().map_or(1.0, |texture| texture.scale),
            occlusion_strength: source.occlusion_texture.as_ref().map_or(1.0, |texture| texture.strength.0),
            alpha,
            unlit: extensions.is_some_and(|extensions| extensions.unlit.is_some()),
            double_sided: source.double_sided,
            maps,
        })
    }

    /// Takes the diffuse colour, and a roughness from the glossiness.
    fn approximate_specular_glossiness(&mut self, material: &mut Material, extension: &Json) -> Result<()> {
        material.color = Vec4::from_array(std::array::from_fn(|index| factor(&extension["diffuseFactor"][index], 1.0)));
        material.maps[Material::COLOR_MAP] = self.read_map(&extension["diffuseTexture"])?;
        material.maps[Material::METALLIC_ROUGHNESS_MAP] = None;
        let share = if extension["specularGlossinessTexture"].is_null() { 1.0 } else { MAPPED_GLOSSINESS };
        material.metallic = 0.0;
        material.roughness = 1.0 - share * factor(&extension["glossinessFactor"], 1.0);
        Ok(())
    }

    /// `info` is a material's reference to a texture. None if there is no such reference, or the texture has no image.
    fn read_map(&mut self, info: &Json) -> Result<Option<Map>> {
        let Some(index) = info["index"].as_u64() else { return Ok(None) };
        let root = self.file.root;
        let texture = get(&root.textures, index as usize, "texture")?;
        let json = &self.file.json["textures"][index as usize];
        let holders = [json, &json["extensions"]["EXT_texture_webp"], &json["extensions"]["KHR_texture_basisu"]];
        let Some(image) = holders.into_iter().find_map(|holder| holder["source"].as_u64()) else { return Ok(None) };
        let mut map = Map::plain(self.image(image as usize)?);

        if let Some(sampler) = texture.sampler {
            let sampler = get(&root.samplers, sampler.value(), "sampler")?;
            map.pixelated = sampler.mag_filter == Some(Checked::Valid(MagFilter::Nearest));
            map.wrap = [wrap_of(&sampler.wrap_s), wrap_of(&sampler.wrap_t)];
        }

        let mut uv_set = info["texCoord"].as_u64().unwrap_or(0) as u32;
        if let Ok(transform) = TextureTransform::deserialize(&info["extensions"]["KHR_texture_transform"]) {
            uv_set = transform.tex_coord.unwrap_or(uv_set);
            let scale = Vec2::from(transform.scale.0);
            let offset = Vec2::from(transform.offset.0);
            map.transform = Affine2::from_scale_angle_translation(scale, -transform.rotation.0, offset);
        }
        if uv_set > 0 {
            map.second_uvs = true;
            self.second_uv_set = uv_set;
        }
        Ok(Some(map))
    }

    fn image(&mut self, index: usize) -> Result<Rc<Image>> {
        if let Some(image) = self.images.get(&index) {
            return Ok(image.clone());
        }
        let source = get(&self.file.root.images, index, "image")?;
        let resource = source.uri.as_deref().map(|uri| self.file.resolve_uri(uri)).transpose()?;
        let decode = |bytes: &[u8]| self.file.assets.embedded_image(bytes).map_err(Error::Invalid);
        let image = match (source.buffer_view, resource) {
            (Some(view), _) => decode(self.file.view_bytes(view)?),
            (None, Some(Resource::Bytes(bytes))) => decode(&bytes),
            (None, Some(Resource::File(name))) => self.file.assets.image(&name),
            (None, None) => Err(invalid!("it has no data")),
        };
        let image = image.map_err(|error| error.within(format_args!("image {index}")))?;
        self.pixels += image.pixel_count;
        check_model_pixels(self.pixels)?;
        self.images.insert(index, image.clone());
        Ok(image)
    }
}

/// Glass is drawn as a thin film that bends no light. The more it is tinted, the more opaque it is.
fn approximate_transmission(material: &mut Material, extension: &Json) {
    let has_metal_map = material.maps[Material::METALLIC_ROUGHNESS_MAP].is_some();
    let metallic = if has_metal_map { 0.0 } else { material.metallic };
    let transmission = factor(&extension["transmissionFactor"], 0.0) * (1.0 - metallic);
    if transmission > 0.0 {
        let tint = 1.0 - material.color.truncate().min_element().clamp(0.0, 1.0);
        material.color.w *= 1.0 - transmission * (GLASS_CLEARNESS - TINT_OPACITY * tint);
        material.alpha = Alpha::Blend;
    }
}

/// A number from 0 to 1.
fn factor(json: &Json, default: f32) -> f32 {
    json.as_f64().map_or(default, |number| (number as f32).clamp(0.0, 1.0))
}

fn wrap_of(mode: &Checked<WrappingMode>) -> Wrap {
    match mode {
        Checked::Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Checked::Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        _ => Wrap::Repeat,
    }
}
