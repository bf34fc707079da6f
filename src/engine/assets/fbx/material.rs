//! FBX materials, and their textures, whether those are in the file or beside it.

use std::collections::HashMap;
use std::rc::Rc;

use glam::{Affine2, Vec2, Vec3};

use crate::engine::assets::textures::Textures;
use crate::engine::assets::{Assets, Image, Map, Material, Wrap};
use crate::engine::error::{Error, Result};

pub struct Materials<'a> {
    pub textures: Textures<'a>,
    file: &'a str,
    /// By the file's own numbers for them.
    made: HashMap<Option<u32>, Rc<Material>>,
    images: HashMap<u32, Option<Rc<Image>>>,
}

/// A setting, if the file gives it.
fn given(map: &ufbx::MaterialMap) -> Option<Vec3> {
    let ufbx::Vec4 { x, y, z, .. } = map.value_vec4;
    let value = if map.value_components >= 3 { Vec3::new(x as f32, y as f32, z as f32) } else { Vec3::splat(x as f32) };
    (map.has_value && value.is_finite()).then(|| value.clamp(Vec3::ZERO, Vec3::splat(1e4)))
}

impl<'a> Materials<'a> {
    pub fn new(assets: &'a Assets, file: &'a str) -> Materials<'a> {
        Materials { textures: Textures::new(assets), file, made: HashMap::new(), images: HashMap::new() }
    }

    pub fn get(&mut self, material: Option<&ufbx::Material>) -> Result<Rc<Material>> {
        let id = material.map(|material| material.element.typed_id);
        if !self.made.contains_key(&id) {
            let plain = Material { double_sided: true, ..Material::default() };
            let made = material.map_or(Ok(plain.clone()), |material| self.make(material, plain))?;
            self.made.insert(id, Rc::new(made));
        }
        Ok(self.made[&id].clone())
    }

    fn make(&mut self, source: &ufbx::Material, mut material: Material) -> Result<Material> {
        let ufbx::Material { pbr, fbx, element, .. } = source;
        material.maps =
            [self.map(&pbr.base_color)?, self.map(&pbr.emission_color)?, None, self.map(&pbr.normal_map)?, None];
        // A map takes the place of the colour that it is plugged into.
        let color =
            |at: usize, map, usual| if material.maps[at].is_some() { Vec3::ONE } else { given(map).unwrap_or(usual) };
        let emissive = color(1, &pbr.emission_color, Vec3::ZERO) * given(&pbr.emission_factor).unwrap_or(Vec3::ONE);
        material.color = color(0, &pbr.base_color, Vec3::splat(0.8)).min(Vec3::ONE).extend(1.0);
        material.emissive = emissive;
        material.metallic =
            given(&pbr.metalness).filter(|_| pbr.metalness.texture.is_none()).map_or(0.0, |it| it.x.min(1.0));
        material.roughness = given(&pbr.roughness).map_or(1.0, |it| it.x.clamp(0.3, 1.0));
        let masks = [&pbr.opacity, &fbx.transparency_color, &fbx.transparency_factor];
        match masks.into_iter().find(|map| map.texture.is_some()) {
            Some(mask) => drop(self.map(mask)?.map(|mask| self.textures.mask(&mut material, mask)).transpose()?),
            // Exporters disagree on what `TransparencyFactor` means, and agree on this.
            None => material
                .set_opacity(ufbx::find_prop(&element.props, "Opacity").map_or(1.0, |it| it.value_vec4.x as f32)),
        }
        Ok(material)
    }

    fn map(&mut self, map: &ufbx::MaterialMap) -> Result<Option<Map>> {
        // A layered texture shows its first file.
        let Some(texture) = map.texture.as_ref().and_then(|it| it.file_textures.iter().next()) else { return Ok(None) };
        if !self.images.contains_key(&texture.file_index) {
            let name = [&texture.relative_filename, &texture.filename].into_iter().find(|name| !name.is_empty());
            let name = name.map_or("", |name| name);
            let image = match &*texture.content {
                // An artist's path may well be on their studio's share, which is never looked at.
                [] => self
                    .textures
                    .load(self.file, name)
                    .or_else(|_| self.textures.load(self.file, name.rsplit(['/', '\\']).next().unwrap_or_default()))?,
                bytes => {
                    self.textures.take(Image::decode(name, bytes).map(Rc::new).map_err(|it| Error::file(name, it)))?
                }
            };
            self.images.insert(texture.file_index, image);
        }
        let wrap = [texture.wrap_u, texture.wrap_v]
            .map(|mode| if mode == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat });
        // The file's texture points count from the bottom, and ours from the top.
        let m = &texture.uv_to_texture;
        let flip = Affine2::from_scale_angle_translation(Vec2::new(1.0, -1.0), 0.0, Vec2::Y);
        let own = Affine2::from_cols_array(&[m.m00, m.m10, m.m01, m.m11, m.m03, m.m13].map(|entry| entry as f32));
        let transform = if texture.has_uv_transform && own.is_finite() { flip * own * flip } else { Affine2::IDENTITY };
        Ok(self.images[&texture.file_index].clone().map(|image| Map { wrap, transform, ..Map::plain(image) }))
    }
}
