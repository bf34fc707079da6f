//! glTF materials and their images.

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

use super::data::Uri;
use super::{File, get, valid};
use crate::engine::assets::{Alpha, Image, Map, Material, Wrap};
use crate::engine::error::{Error, Result, ensure, invalid};
use crate::engine::limits;

pub struct Read {
    pub material: Rc<Material>,
    /// The set of texture points that its maps use beside the first. A primitive holds only those two.
    pub second_set: u32,
}

pub fn read_all(file: &File) -> Result<Vec<Read>> {
    let mut reader = Reader { file, images: HashMap::new(), pixels: 0, second_set: 1 };
    let each = file.root.materials.iter().enumerate().map(|(index, given)| {
        let material = reader.material(given, &file.json["materials"][index]);
        let material = Rc::new(material.map_err(|error| error.within(format_args!("material {index}")))?);
        Ok(Read { material, second_set: std::mem::replace(&mut reader.second_set, 1) })
    });
    each.collect()
}

struct Reader<'a> {
    file: &'a File<'a>,
    images: HashMap<usize, Rc<Image>>,
    pixels: u64,
    second_set: u32,
}

fn number(json: &Json, usual: f32) -> f32 {
    json.as_f64().map_or(usual, |number| (number as f32).clamp(0.0, 1.0))
}

impl Reader<'_> {
    fn material(&mut self, given: &json::Material, json: &Json) -> Result<Material> {
        let mut material = self.core(given, json)?;
        if let Some(glossy) = json["extensions"].get("KHR_materials_pbrSpecularGlossiness") {
            material.color = Vec4::from([0, 1, 2, 3].map(|at| number(&glossy["diffuseFactor"][at], 1.0)));
            (material.maps[0], material.maps[2]) = (self.map(&glossy["diffuseTexture"])?, None);
            // With a map, the factor is only the most that it can be.
            let share = if glossy["specularGlossinessTexture"].is_null() { 1.0 } else { 0.4 };
            material.metallic = 0.0;
            material.roughness = 1.0 - share * number(&glossy["glossinessFactor"], 1.0);
        }
        // Glass is drawn as a thin film, which is thicker the more it is tinted, and bends no light.
        let metal = if material.maps[2].is_some() { 0.0 } else { material.metallic };
        let clear =
            number(&json["extensions"]["KHR_materials_transmission"]["transmissionFactor"], 0.0) * (1.0 - metal);
        if clear > 0.0 {
            let tint = 1.0 - material.color.truncate().min_element().clamp(0.0, 1.0);
            material.color.w *= 1.0 - clear * (0.85 - 0.45 * tint);
            material.alpha = Alpha::Blend;
        }
        Ok(material)
    }

    fn core(&mut self, given: &json::Material, json: &Json) -> Result<Material> {
        let pbr = &given.pbr_metallic_roughness;
        let extensions = given.extensions.as_ref();
        let strength = extensions.and_then(|e| e.emissive_strength.as_ref()).map_or(1.0, |e| e.emissive_strength.0);
        let maps = [
            self.map(&json["pbrMetallicRoughness"]["baseColorTexture"])?,
            self.map(&json["emissiveTexture"])?,
            self.map(&json["pbrMetallicRoughness"]["metallicRoughnessTexture"])?,
            self.map(&json["normalTexture"])?,
            self.map(&json["occlusionTexture"])?,
        ];
        Ok(Material {
            color: Vec4::from(pbr.base_color_factor.0),
            emissive: Vec3::from(given.emissive_factor.0) * strength,
            metallic: pbr.metallic_factor.0,
            roughness: pbr.roughness_factor.0,
            normal_scale: given.normal_texture.as_ref().map_or(1.0, |info| info.scale),
            occlusion_strength: given.occlusion_texture.as_ref().map_or(1.0, |info| info.strength.0),
            alpha: match valid(&given.alpha_mode, "alpha mode")? {
                AlphaMode::Opaque => Alpha::Opaque,
                AlphaMode::Mask => Alpha::Mask(given.alpha_cutoff.map_or(0.5, |cutoff| cutoff.0)),
                AlphaMode::Blend => Alpha::Blend,
            },
            unlit: extensions.is_some_and(|e| e.unlit.is_some()),
            double_sided: given.double_sided,
            maps,
        })
    }

    fn map(&mut self, info: &Json) -> Result<Option<Map>> {
        let (root, Some(index)) = (self.file.root, info["index"].as_u64().map(|index| index as usize)) else {
            return Ok(None);
        };
        let texture = get(&root.textures, index, "texture")?;
        let json = &self.file.json["textures"][index];
        let sources = [json, &json["extensions"]["EXT_texture_webp"], &json["extensions"]["KHR_texture_basisu"]];
        let Some(source) = sources.into_iter().find_map(|holder| holder["source"].as_u64()) else { return Ok(None) };
        let mut map = Map::plain(self.image(source as usize)?);
        let moved = TextureTransform::deserialize(&info["extensions"]["KHR_texture_transform"]).ok();
        if let Some(sampler) = texture.sampler {
            let sampler = get(&root.samplers, sampler.value(), "sampler")?;
            map.pixelated = sampler.mag_filter == Some(Checked::Valid(MagFilter::Nearest));
            map.wrap = [&sampler.wrap_s, &sampler.wrap_t].map(|mode| match mode {
                Checked::Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
                Checked::Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
                _ => Wrap::Repeat,
            });
        }
        let set =
            moved.as_ref().and_then(|moved| moved.tex_coord).unwrap_or(info["texCoord"].as_u64().unwrap_or(0) as u32);
        map.second_uvs = set > 0;
        self.second_set = if set > 0 { set } else { self.second_set };
        if let Some(moved) = moved {
            let scale = Vec2::from(moved.scale.0);
            let offset = Vec2::from(moved.offset.0);
            map.transform = Affine2::from_scale_angle_translation(scale, -moved.rotation.0, offset);
        }
        Ok(Some(map))
    }

    fn image(&mut self, index: usize) -> Result<Rc<Image>> {
        if let Some(image) = self.images.get(&index) {
            return Ok(image.clone());
        }
        let given = get(&self.file.root.images, index, "image")?;
        let decode = |bytes: &[u8]| Image::decode("", bytes).map(Rc::new).map_err(Error::Invalid);
        let image = match (given.buffer_view, given.uri.as_deref().map(|uri| self.file.uri(uri)).transpose()?) {
            (Some(view), _) => decode(self.file.view(view)?),
            (_, Some(Uri::Bytes(bytes))) => decode(&bytes),
            (_, Some(Uri::File(name))) => self.file.assets.image(&name),
            _ => Err(invalid!("it has no data")),
        };
        let image = image.map_err(|error| error.within(format_args!("image {index}")))?;
        self.pixels += u64::from(image.width) * u64::from(image.height);
        ensure!(
            self.pixels <= limits::MODEL_PIXELS,
            "the model's images are over the limit of {} pixels",
            limits::MODEL_PIXELS
        );
        self.images.insert(index, image.clone());
        Ok(image)
    }
}
