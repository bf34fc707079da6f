//! Reads FBX materials and their textures, whether those are in the file or beside it.

use std::collections::HashMap;
use std::rc::Rc;

use glam::{Affine2, Vec2, Vec3};

use crate::engine::assets::reference::file_name_of;
use crate::engine::assets::textures::Textures;
use crate::engine::assets::{Assets, Image, Map, Material, Wrap};
use crate::engine::error::{Error, Result};

/// For a material that gives no colour. It is FBX's own default.
const DEFAULT_COLOR: Vec3 = Vec3::splat(0.8);
/// No material of an FBX is drawn glossier than this.
const MIN_ROUGHNESS: f32 = 0.3;
/// The most that a colour or a factor may be. Only emission uses more than 1.
const LARGEST_VALUE: f32 = 1e4;

pub struct MaterialReader<'a> {
    pub textures: Textures<'a>,
    file: &'a str,
    /// By ufbx's ids. None is for faces that have no material.
    materials: HashMap<Option<u32>, Rc<Material>>,
    /// By ufbx's indices of their files. None is for one that could not be loaded.
    images: HashMap<u32, Option<Rc<Image>>>,
}

impl<'a> MaterialReader<'a> {
    pub fn new(assets: &'a Assets, file: &'a str) -> MaterialReader<'a> {
        MaterialReader { textures: Textures::new(assets), file, materials: HashMap::new(), images: HashMap::new() }
    }

    pub fn material(&mut self, source: Option<&ufbx::Material>) -> Result<Rc<Material>> {
        let id = source.map(|source| source.element.typed_id);
        if let Some(material) = self.materials.get(&id) {
            return Ok(material.clone());
        }
        let material = Rc::new(match source {
            Some(source) => self.read(source)?,
            None => Material::two_sided(),
        });
        self.materials.insert(id, material.clone());
        Ok(material)
    }

    fn read(&mut self, source: &ufbx::Material) -> Result<Material> {
        let pbr = &source.pbr;
        let color_map = self.read_map(&pbr.base_color)?;
        let emission_map = self.read_map(&pbr.emission_color)?;
        let normal_map = self.read_map(&pbr.normal_map)?;

        // A map takes the place of the colour that it is plugged into.
        let color = if color_map.is_some() { Vec3::ONE } else { value_of(&pbr.base_color).unwrap_or(DEFAULT_COLOR) };
        let emission =
            if emission_map.is_some() { Vec3::ONE } else { value_of(&pbr.emission_color).unwrap_or(Vec3::ZERO) };

        let mut material = Material::two_sided();
        material.color = color.min(Vec3::ONE).extend(1.0);
        material.emissive = emission * value_of(&pbr.emission_factor).unwrap_or(Vec3::ONE);
        material.maps[Material::COLOR_MAP] = color_map;
        material.maps[Material::EMISSION_MAP] = emission_map;
        material.maps[Material::NORMAL_MAP] = normal_map;
        // A map of metalness is not read, and the value beside one means nothing.
        if pbr.metalness.texture.is_none()
            && let Some(metalness) = value_of(&pbr.metalness)
        {
            material.metallic = metalness.x.min(1.0);
        }
        if let Some(roughness) = value_of(&pbr.roughness) {
            material.roughness = roughness.x.clamp(MIN_ROUGHNESS, 1.0);
        }
        self.read_opacity(source, &mut material)?;
        Ok(material)
    }

    fn read_opacity(&mut self, source: &ufbx::Material, material: &mut Material) -> Result<()> {
        let slots = [&source.pbr.opacity, &source.fbx.transparency_color, &source.fbx.transparency_factor];
        if let Some(slot) = slots.into_iter().find(|slot| slot.texture.is_some()) {
            if let Some(map) = self.read_map(slot)? {
                self.textures.apply_opacity_map(material, map)?;
            }
        } else {
            // Exporters disagree on what `TransparencyFactor` means, and agree on `Opacity`.
            let opacity = ufbx::find_prop(&source.element.props, "Opacity");
            material.set_opacity(opacity.map_or(1.0, |opacity| opacity.value_vec4.x as f32));
        }
        Ok(())
    }

    fn read_map(&mut self, slot: &ufbx::MaterialMap) -> Result<Option<Map>> {
        let Some(layers) = &slot.texture else { return Ok(None) };
        // A layered texture shows its first file.
        let Some(texture) = layers.file_textures.iter().next() else { return Ok(None) };
        if !self.images.contains_key(&texture.file_index) {
            let image = self.load_image(texture)?;
            self.images.insert(texture.file_index, image);
        }
        let Some(image) = self.images[&texture.file_index].clone() else { return Ok(None) };
        let wrap = [wrap_of(texture.wrap_u), wrap_of(texture.wrap_v)];
        Ok(Some(Map { wrap, transform: uv_transform(texture), ..Map::plain(image) }))
    }

    fn load_image(&mut self, texture: &ufbx::Texture) -> Result<Option<Rc<Image>>> {
        let name: &str =
            if texture.relative_filename.is_empty() { &texture.filename } else { &texture.relative_filename };
        if texture.content.is_empty() {
            // An artist's path may well be on their studio's share, which is refused. Its last part is then tried
            // alone.
            return self.textures.load(self.file, name).or_else(|_| self.textures.load(self.file, file_name_of(name)));
        }
        let embedded = self.textures.assets.decode_image(name, &texture.content);
        self.textures.add_decoded(embedded.map(Rc::new).map_err(|cause| Error::file(name, cause)))
    }
}

/// A slot's colour, or its one number three times, if the file gives it.
fn value_of(slot: &ufbx::MaterialMap) -> Option<Vec3> {
    let ufbx::Vec4 { x, y, z, .. } = slot.value_vec4;
    let value =
        if slot.value_components >= 3 { Vec3::new(x as f32, y as f32, z as f32) } else { Vec3::splat(x as f32) };
    (slot.has_value && value.is_finite()).then(|| value.clamp(Vec3::ZERO, Vec3::splat(LARGEST_VALUE)))
}

fn wrap_of(mode: ufbx::WrapMode) -> Wrap {
    if mode == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat }
}

fn uv_transform(texture: &ufbx::Texture) -> Affine2 {
    let m = &texture.uv_to_texture;
    let stated = Affine2::from_cols_array(&[m.m00, m.m10, m.m01, m.m11, m.m03, m.m13].map(|number| number as f32));
    if !texture.has_uv_transform || !stated.is_finite() {
        return Affine2::IDENTITY;
    }
    // The file's texture coordinates count from the bottom, and ours from the top.
    let flip = Affine2::from_scale_angle_translation(Vec2::new(1.0, -1.0), 0.0, Vec2::Y);
    flip * stated * flip
}
