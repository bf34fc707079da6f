//! glTF materials and their images.

use std::collections::HashMap;
use std::rc::Rc;

use glam::{Affine2, Vec2, Vec3, Vec4};
use gltf::json::extensions::texture::TextureTransform;
use gltf::json::material::AlphaMode;
use gltf::json::texture::{MagFilter, WrappingMode};
use gltf::json::validation::Checked;
use gltf::json::{self, Index};

use super::data::Uri;
use super::{File, get, valid};
use crate::assets::{Alpha, Image, Map, Material, Wrap};
use crate::error::{Error, Result, ensure, invalid};

/// Decoded pixels in one model: sixteen 8K textures.
const PIXELS: u64 = 1 << 30;

pub fn read_all(file: &File) -> Result<Vec<Rc<Material>>> {
    let mut reader = Reader { file, images: HashMap::new(), pixels: 0 };
    let each = file.root.materials.iter().enumerate().map(|(index, material)| {
        reader.material(material).map(Rc::new).map_err(|error| error.within(format_args!("material {index}")))
    });
    each.collect()
}

struct Reader<'a> {
    file: &'a File<'a>,
    images: HashMap<usize, Rc<Image>>,
    pixels: u64,
}

impl Reader<'_> {
    fn material(&mut self, given: &json::Material) -> Result<Material> {
        let (pbr, extensions) = (&given.pbr_metallic_roughness, given.extensions.as_ref());
        let strength = extensions.and_then(|e| e.emissive_strength.as_ref()).map_or(1.0, |e| e.emissive_strength.0);
        let mut maps: [Option<Map>; 5] = Default::default();
        let infos = [&pbr.base_color_texture, &given.emissive_texture, &pbr.metallic_roughness_texture];
        for (map, info) in maps.iter_mut().zip(infos) {
            if let Some(info) = info {
                let transform = info.extensions.as_ref().and_then(|e| e.texture_transform.clone());
                *map = self.map(info.index, info.tex_coord, transform)?;
            }
        }
        // The crate types the transform on the three maps above only.
        let untyped =
            |others: &serde_json::Map<_, _>| serde_json::from_value(others.get("KHR_texture_transform").cloned()?).ok();
        if let Some(info) = &given.normal_texture {
            maps[3] =
                self.map(info.index, info.tex_coord, info.extensions.as_ref().and_then(|e| untyped(&e.others)))?;
        }
        if let Some(info) = &given.occlusion_texture {
            maps[4] =
                self.map(info.index, info.tex_coord, info.extensions.as_ref().and_then(|e| untyped(&e.others)))?;
        }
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

    fn map(&mut self, index: Index<json::Texture>, set: u32, moved: Option<TextureTransform>) -> Result<Option<Map>> {
        let root = self.file.root;
        let texture = get(&root.textures, index.value(), "texture")?;
        // The crate's mark for a texture whose image only an extension names.
        if texture.source.value() == u32::MAX as usize {
            return Ok(None);
        }
        let mut map = Map::plain(self.image(texture.source.value())?);
        if let Some(sampler) = texture.sampler {
            let sampler = get(&root.samplers, sampler.value(), "sampler")?;
            map.pixelated = sampler.mag_filter == Some(Checked::Valid(MagFilter::Nearest));
            map.wrap = [&sampler.wrap_s, &sampler.wrap_t].map(|mode| match mode {
                Checked::Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
                Checked::Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
                _ => Wrap::Repeat,
            });
        }
        map.second_uvs = moved.as_ref().and_then(|moved| moved.tex_coord).unwrap_or(set) == 1;
        if let Some(moved) = moved {
            let (scale, offset) = (Vec2::from(moved.scale.0), Vec2::from(moved.offset.0));
            map.transform = Affine2::from_scale_angle_translation(scale, -moved.rotation.0, offset);
        }
        Ok(Some(map))
    }

    fn image(&mut self, index: usize) -> Result<Rc<Image>> {
        if let Some(image) = self.images.get(&index) {
            return Ok(image.clone());
        }
        let given = get(&self.file.root.images, index, "image")?;
        let decode = |bytes: &[u8]| Image::decode(bytes).map(Rc::new).map_err(Error::Invalid);
        let image = match (given.buffer_view, given.uri.as_deref().map(|uri| self.file.uri(uri)).transpose()?) {
            (Some(view), _) => decode(self.file.view(view)?),
            (_, Some(Uri::Bytes(bytes))) => decode(&bytes),
            (_, Some(Uri::File(name))) => self.file.assets.image(&name),
            _ => Err(invalid!("it has no data")),
        };
        let image = image.map_err(|error| error.within(format_args!("image {index}")))?;
        self.pixels += u64::from(image.width) * u64::from(image.height);
        ensure!(self.pixels <= PIXELS, "the model's images are over the limit of {PIXELS} pixels");
        self.images.insert(index, image.clone());
        Ok(image)
    }
}
