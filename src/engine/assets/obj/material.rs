//! MTL files.

use std::collections::HashMap;
use std::rc::Rc;

use glam::{Affine2, Vec2, Vec3};

use super::text::{Statement, statements};
use super::triple;
use crate::engine::assets::text::transcode_to_utf8;
use crate::engine::assets::textures::Textures;
use crate::engine::assets::{Map, Material, Wrap, numbers};
use crate::engine::error::{Error, Result};

/// By each name as it is written whole, and without what may be a comment.
pub type Materials = HashMap<Vec<u8>, Rc<Material>>;

pub fn plain() -> Material {
    Material { double_sided: true, ..Material::default() }
}

/// Reads the files that an `mtllib` names. OBJ files often travel without them, so a missing one is only a note.
pub fn read(textures: &mut Textures, from: &str, named: &str, materials: &mut Materials) -> Result<()> {
    // One on a network is never looked for.
    let locate = |name: &str| textures.locate(from, name).ok().flatten();
    let files: Vec<String> =
        locate(named).map_or_else(|| named.split(' ').filter_map(locate).collect(), |one| vec![one]);
    if files.is_empty() {
        textures.note(format!("its materials, '{named}', are missing"));
    }
    for file in files {
        let mut drafts: Vec<Draft> = Vec::new();
        for statement in statements(&transcode_to_utf8(&file, &textures.assets.bytes(&file)?)?) {
            if statement.keyword() == b"newmtl" {
                let names = [statement.whole_name(), statement.name()];
                drafts.push(Draft { names, material: plain(), has_opacity: false, mask: None });
            } else if let Some(draft) = drafts.last_mut() {
                draft.take(textures, &file, &statement).map_err(|cause| Error::line(&file, statement.line, cause))?;
            }
        }
        for Draft { names: [whole, short], mut material, mask, .. } in drafts {
            mask.map(|mask| textures.mask(&mut material, mask)).transpose()?;
            let material = Rc::new(material);
            materials.entry(short).or_insert(material.clone());
            materials.insert(whole, material);
        }
    }
    Ok(())
}

struct Draft {
    names: [Vec<u8>; 2],
    material: Material,
    /// Whether it has a `d`. Exporters disagree on which way `Tr` goes, so that counts only without one.
    has_opacity: bool,
    mask: Option<Map>,
}

impl Draft {
    fn take(&mut self, textures: &mut Textures, file: &str, statement: &Statement) -> Result<()> {
        let values = statement.values();
        let material = &mut self.material;
        let words: Vec<&str> = values.split_whitespace().collect();
        let color = || if let [grey] = words[..] { triple(&[grey; 3]) } else { triple(&words) }.map(|it| it.as_vec3());
        let number = |word: &str| numbers(&[word]).map(|it| it[0] as f32);
        let mut map = || self::map(textures, file, &String::from_utf8_lossy(&statement.name()));
        match (&statement.keyword()[..], &words[..]) {
            (b"kd" | b"ke", ["spectral" | "xyz", ..]) => {}
            (b"kd", _) if material.maps[0].is_none() => material.color = color()?.extend(material.color.w),
            (b"ke", _) if material.maps[1].is_none() => material.emissive = color()?,
            (b"d", [.., opacity]) => {
                self.has_opacity = number(opacity).map(|it| material.set_opacity(it)).map(|()| true)?
            }
            (b"tr", [clearness, ..]) if !self.has_opacity => material.set_opacity(1.0 - number(clearness)?),
            (b"map_kd", _) => {
                material.maps[0] = map()?.inspect(|_| material.color = Vec3::ONE.extend(material.color.w));
            }
            (b"map_ke", _) => material.maps[1] = map()?.inspect(|_| material.emissive = Vec3::ONE),
            (b"norm", _) => material.maps[3] = map()?,
            (b"map_d", _) => self.mask = map()?,
            _ => {}
        }
        Ok(())
    }
}

/// A map's options, and then its file's name.
fn map(textures: &mut Textures, from: &str, text: &str) -> Result<Option<Map>> {
    let mut words = text.split(' ').peekable();
    let mut scale = Vec2::ONE;
    let mut offset = Vec2::ZERO;
    let mut wrap = Wrap::Repeat;
    const OPTIONS: [&str; 13] = [
        "-s", "-o", "-t", "-mm", "-bm", "-boost", "-texres", "-clamp", "-blendu", "-blendv", "-cc", "-imfchan", "-type",
    ];
    while let Some(option) = words.next_if(|word| OPTIONS.contains(word)) {
        let first = words.next().unwrap_or_default();
        let more = std::iter::from_fn(|| words.next_if(|word| word.parse::<f32>().is_ok()));
        let values: Vec<f32> = [first]
            .into_iter()
            .chain(more)
            .filter_map(|it| it.parse().ok().filter(|it: &f32| it.is_finite()))
            .collect();
        let pair = |usual: f32| Vec2::from([0, 1].map(|at| values.get(at).copied().unwrap_or(usual)));
        match option {
            "-s" => scale = pair(1.0),
            "-o" => offset = pair(0.0),
            "-clamp" if first == "on" => wrap = Wrap::Clamp,
            _ => {}
        }
    }
    let name = words.collect::<Vec<_>>().join(" ");
    let image = if name.is_empty() { None } else { textures.load(from, name.trim_matches('"'))? };
    // The file's texture points count from the bottom, and ours from the top.
    let transform = Affine2::from_scale_angle_translation(scale, 0.0, Vec2::new(offset.x, 1.0 - scale.y - offset.y));
    Ok(image.map(|image| Map { wrap: [wrap; 2], transform, ..Map::plain(image) }))
}
