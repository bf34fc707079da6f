//! Reads the MTL files that hold an OBJ's materials.

use std::collections::HashMap;
use std::rc::Rc;

use glam::{Affine2, Vec2, Vec3};

use super::statement::{Statement, statements};
use crate::engine::assets::text::{parse_number, parse_vector, transcode_to_utf8};
use crate::engine::assets::textures::Textures;
use crate::engine::assets::{Map, Material, Wrap};
use crate::engine::error::{Error, Result};

/// The options that may come before a map's file. Only `-s`, `-o` and `-clamp` have any effect here.
const MAP_OPTIONS: [&str; 13] =
    ["-s", "-o", "-t", "-mm", "-bm", "-boost", "-texres", "-clamp", "-blendu", "-blendv", "-cc", "-imfchan", "-type"];

/// A material's name. A `#` in it may start a comment or not, so it is tried both ways.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct MaterialName {
    with_comment: Rc<[u8]>,
    without_comment: Rc<[u8]>,
}

impl MaterialName {
    /// From a `newmtl` or a `usemtl`.
    pub fn of(statement: &Statement) -> MaterialName {
        MaterialName { with_comment: statement.name_with_comment().into(), without_comment: statement.name().into() }
    }
}

#[derive(Default)]
pub struct Materials {
    /// Each is here under both forms of its name.
    by_name: HashMap<Rc<[u8]>, Rc<Material>>,
}

impl Materials {
    pub fn get(&self, name: &MaterialName) -> Option<&Rc<Material>> {
        self.by_name.get(&name.with_comment).or_else(|| self.by_name.get(&name.without_comment))
    }

    /// Reads what an `mtllib` in the file `from` names: one file, whose name may have spaces, or else several.
    ///
    /// OBJ files often travel without them, so a missing one is only a note.
    pub fn read_libraries(&mut self, textures: &mut Textures, from: &str, names: &str) -> Result<()> {
        // A file on a network is never looked for, and counts as missing.
        let locate = |name: &str| textures.locate(from, name).ok().flatten();
        let files: Vec<String> = match locate(names) {
            Some(file) => vec![file],
            None => names.split(' ').filter_map(locate).collect(),
        };
        if files.is_empty() {
            textures.add_note(format!("its materials, '{names}', are missing"));
        }
        for file in files {
            self.read_library(textures, &file)?;
        }
        Ok(())
    }

    fn read_library(&mut self, textures: &mut Textures, file: &str) -> Result<()> {
        let bytes = textures.assets.bytes(file)?;
        let mut builders: Vec<MaterialBuilder> = Vec::new();
        for statement in statements(&transcode_to_utf8(file, &bytes)?) {
            if statement.keyword() == b"newmtl" {
                builders.push(MaterialBuilder::new(MaterialName::of(&statement)));
            } else if let Some(builder) = builders.last_mut() {
                builder.apply(textures, file, &statement).map_err(|cause| Error::line(file, statement.line, cause))?;
            }
        }
        for MaterialBuilder { name, mut material, opacity_map, .. } in builders {
            if let Some(opacity_map) = opacity_map {
                textures.apply_opacity_map(&mut material, opacity_map)?;
            }
            let material = Rc::new(material);
            self.by_name.entry(name.without_comment).or_insert(material.clone());
            self.by_name.insert(name.with_comment, material);
        }
        Ok(())
    }
}

struct MaterialBuilder {
    name: MaterialName,
    material: Material,
    /// Whether it has a `d`. Exporters disagree on which way `Tr` goes, so that counts only without one.
    has_opacity: bool,
    opacity_map: Option<Map>,
}

impl MaterialBuilder {
    fn new(name: MaterialName) -> MaterialBuilder {
        MaterialBuilder { name, material: Material::two_sided(), has_opacity: false, opacity_map: None }
    }

    /// A map takes the place of its colour, whichever of the two comes first.
    fn apply(&mut self, textures: &mut Textures, file: &str, statement: &Statement) -> Result<()> {
        let values = statement.values();
        let words: Vec<&str> = values.split_whitespace().collect();
        let material = &mut self.material;
        match (statement.keyword().as_slice(), words.as_slice()) {
            (b"kd" | b"ke", ["spectral" | "xyz", ..]) => {}
            (b"kd", _) if material.maps[Material::COLOR_MAP].is_none() => {
                material.color = parse_color(&words)?.extend(material.color.w);
            }
            (b"ke", _) if material.maps[Material::EMISSION_MAP].is_none() => material.emissive = parse_color(&words)?,
            (b"d", [.., opacity]) => {
                material.set_opacity(parse_number(opacity)? as f32);
                self.has_opacity = true;
            }
            (b"tr", [transparency, ..]) if !self.has_opacity => {
                material.set_opacity(1.0 - parse_number(transparency)? as f32);
            }
            (b"map_kd", _) => {
                let map = read_map(textures, file, statement)?;
                if map.is_some() {
                    material.color = Vec3::ONE.extend(material.color.w);
                }
                material.maps[Material::COLOR_MAP] = map;
            }
            (b"map_ke", _) => {
                let map = read_map(textures, file, statement)?;
                if map.is_some() {
                    material.emissive = Vec3::ONE;
                }
                material.maps[Material::EMISSION_MAP] = map;
            }
            (b"norm", _) => material.maps[Material::NORMAL_MAP] = read_map(textures, file, statement)?,
            (b"map_d", _) => self.opacity_map = read_map(textures, file, statement)?,
            _ => {}
        }
        Ok(())
    }
}

/// Three numbers, or one for a grey.
fn parse_color(words: &[&str]) -> Result<Vec3> {
    let color = match words {
        [grey] => parse_vector(&[*grey; 3])?,
        _ => parse_vector(words)?,
    };
    Ok(color.as_vec3())
}

/// A map's statement has its options, and then its file's name.
fn read_map(textures: &mut Textures, from: &str, statement: &Statement) -> Result<Option<Map>> {
    let text = String::from_utf8_lossy(&statement.name()).into_owned();
    let mut words = text.split(' ').peekable();
    let mut scale = Vec2::ONE;
    let mut offset = Vec2::ZERO;
    let mut wrap = Wrap::Repeat;
    while let Some(option) = words.next_if(|word| MAP_OPTIONS.contains(word)) {
        // An option takes one word, and any numbers that follow that.
        let mut arguments = vec![words.next().unwrap_or_default()];
        while let Some(number) = words.next_if(|word| word.parse::<f32>().is_ok()) {
            arguments.push(number);
        }
        match option {
            "-s" => scale = first_two_numbers(&arguments, 1.0),
            "-o" => offset = first_two_numbers(&arguments, 0.0),
            "-clamp" if arguments[0] == "on" => wrap = Wrap::Clamp,
            _ => {}
        }
    }

    let name = words.collect::<Vec<_>>().join(" ");
    if name.is_empty() {
        return Ok(None);
    }
    let Some(image) = textures.load(from, name.trim_matches('"'))? else { return Ok(None) };
    // The file's texture coordinates count from the bottom, and ours from the top.
    let offset_from_top = Vec2::new(offset.x, 1.0 - scale.y - offset.y);
    let transform = Affine2::from_scale_angle_translation(scale, 0.0, offset_from_top);
    Ok(Some(Map { wrap: [wrap; 2], transform, ..Map::plain(image) }))
}

fn first_two_numbers(words: &[&str], default: f32) -> Vec2 {
    let mut numbers = words.iter().filter_map(|word| word.parse::<f32>().ok()).filter(|number| number.is_finite());
    let x = numbers.next().unwrap_or(default);
    let y = numbers.next().unwrap_or(default);
    Vec2::new(x, y)
}
