//! Wavefront OBJ and MTL.
//!
//! Read here rather than by a crate because paths need polylines and the file's own vertex order, and errors need lines.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use glam::{DVec3, Vec2, Vec3};

use super::{Alpha, Assets, Map, Material, Model, ModelNode, Primitive, Topology};
use super::{beside, decode_text, numbers, worded_lines};
use crate::error::{Error, Result, ensure, invalid, shorten};
use crate::limits;
use crate::math::linear_from_srgb;

/// Indices of a position, and perhaps of a texture point and a normal.
type Corner = (usize, Option<usize>, Option<usize>);

#[derive(Default)]
struct Reader {
    positions: Vec<Vec3>,
    colors: Vec<Option<Vec3>>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    materials: HashMap<String, Rc<Material>>,
    material: String,
    objects: Vec<(String, Batches)>,
}

/// An object's corners, by material and by whether they make lines.
type Batches = BTreeMap<(String, bool), Vec<Corner>>;

pub fn read(assets: &Assets, name: &str, bytes: &[u8]) -> Result<Model> {
    let mut reader = Reader { objects: vec![("object".into(), BTreeMap::new())], ..Reader::default() };
    for (line, words) in worded_lines(decode_text(name, bytes)?) {
        let rest = &words[1..];
        let taken = match &*words[0].to_ascii_lowercase() {
            "mtllib" => read_materials(assets, &beside(name, &rest.join(" ")), &mut reader.materials),
            keyword => reader.take(keyword, rest),
        };
        taken.map_err(|cause| Error::line(name, line, cause))?;
    }
    let filled = reader.objects.iter().filter(|(_, groups)| !groups.is_empty());
    let nodes: Vec<_> = filled
        .map(|(name, groups)| {
            let mesh = groups.iter().map(|((material, lines), corners)| reader.primitive(material, *lines, corners));
            ModelNode { name: name.as_str().into(), mesh: mesh.map(Rc::new).collect(), ..ModelNode::default() }
        })
        .collect();
    if nodes.is_empty() {
        return Err(Error::file(name, "the file has no faces and no lines"));
    }
    Ok(Model::new(nodes, Vec::new(), Vec::new()))
}

fn triple(words: &[&str]) -> Result<Vec3> {
    ensure!(words.len() >= 3, "expected three numbers, got {}", words.len());
    Ok(DVec3::from_slice(&numbers(&words[..3])?).as_vec3())
}

impl Reader {
    fn take(&mut self, keyword: &str, words: &[&str]) -> Result<()> {
        match keyword {
            "v" => {
                ensure!(self.positions.len() < limits::VERTICES, "over the limit of {} vertices", limits::VERTICES);
                self.positions.push(triple(words)?);
                let color = words.get(3..6).map(triple).transpose()?;
                self.colors.push(color.map(|srgb| srgb.as_dvec3().map(linear_from_srgb).as_vec3()));
            }
            "vn" => self.normals.push(triple(words)?),
            "vt" => {
                let uv = numbers(words)?;
                ensure!(!uv.is_empty(), "expected one to three numbers");
                self.uvs.push(Vec2::new(uv[0] as f32, 1.0 - *uv.get(1).unwrap_or(&0.0) as f32));
            }
            "o" | "g" if keyword == "o" || self.objects.len() == 1 && !words.is_empty() => {
                self.objects.push((words.join(" "), BTreeMap::new()));
            }
            "usemtl" => self.material = words.join(" "),
            "f" | "l" => {
                let corners = words.iter().map(|word| self.corner(word)).collect::<Result<Vec<_>>>()?;
                let lines = keyword == "l";
                ensure!(corners.len() >= if lines { 2 } else { 3 }, "too few vertices after '{keyword}'");
                let object = self.objects.len() - 1;
                let list = self.objects[object].1.entry((self.material.clone(), lines)).or_default();
                if lines {
                    list.extend(corners.windows(2).flatten());
                } else {
                    list.extend(corners[1..].windows(2).flat_map(|pair| [corners[0], pair[0], pair[1]]));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn corner(&self, word: &str) -> Result<Corner> {
        let mut parts = word.split('/');
        let mut index = |count: usize, what: &str| -> Result<Option<usize>> {
            let Some(part) = parts.next().filter(|part| !part.is_empty()) else { return Ok(None) };
            let number: i64 = part.parse().map_err(|_| invalid!("'{}' is not a {what}'s number", shorten(part)))?;
            let index = if number < 0 { count as i64 + number } else { number - 1 };
            ensure!((0..count as i64).contains(&index), "there is no {what} {number}; {count} come before this line");
            Ok(Some(index as usize))
        };
        let position =
            index(self.positions.len(), "vertex")?.ok_or_else(|| invalid!("a vertex's number is missing"))?;
        Ok((position, index(self.uvs.len(), "texture point")?, index(self.normals.len(), "normal")?))
    }

    fn primitive(&self, material: &str, lines: bool, corners: &[Corner]) -> Primitive {
        // Sorted, so that vertices keep the file's order: a ribbon starts at its first one.
        let vertices: Vec<Corner> = corners.iter().copied().collect::<BTreeSet<_>>().into_iter().collect();
        let each = || vertices.iter();
        let uvs = each().map(|corner| Some(self.uvs[corner.1?])).collect::<Option<_>>();
        let plain = || Rc::new(Material { double_sided: true, ..Material::default() });
        Primitive {
            topology: if lines { Topology::Lines } else { Topology::Triangles },
            indices: corners.iter().map(|corner| vertices.partition_point(|v| v < corner) as u32).collect(),
            positions: each().map(|corner| self.positions[corner.0]).collect(),
            normals: each().map(|corner| Some(self.normals[corner.2?])).collect::<Option<_>>().unwrap_or_default(),
            uvs: [uvs.unwrap_or_default(), Vec::new()],
            colors: each().map(|c| Some(self.colors[c.0]?.extend(1.0))).collect::<Option<_>>().unwrap_or_default(),
            material: self.materials.get(material).cloned().unwrap_or_else(plain),
            ..Primitive::default()
        }
    }
}

/// OBJ files often travel without their MTL, so a missing one leaves the model white.
fn read_materials(assets: &Assets, name: &str, materials: &mut HashMap<String, Rc<Material>>) -> Result<()> {
    let Some(bytes) = assets.bytes_if_present(name)? else { return Ok(()) };
    let mut read: Vec<(String, Material)> = Vec::new();
    for (line, words) in worded_lines(decode_text(name, &bytes)?) {
        let (keyword, rest) = (words[0].to_ascii_lowercase(), &words[1..]);
        if keyword == "newmtl" {
            read.push((rest.join(" "), Material { double_sided: true, ..Material::default() }));
        } else if let Some((_, material)) = read.last_mut() {
            take_material(assets, name, material, &keyword, rest).map_err(|cause| Error::line(name, line, cause))?;
        }
    }
    materials.extend(read.into_iter().map(|(name, material)| (name, Rc::new(material))));
    Ok(())
}

fn take_material(assets: &Assets, name: &str, material: &mut Material, keyword: &str, words: &[&str]) -> Result<()> {
    match (keyword, words) {
        ("kd", _) if material.maps[0].is_none() => material.color = triple(words)?.extend(material.color.w),
        ("ke", _) => material.emissive = triple(words)?,
        ("d", [.., opacity]) => {
            material.color.w = numbers(&[opacity])?[0].clamp(0.0, 1.0) as f32;
            material.alpha = if material.color.w < 1.0 { Alpha::Blend } else { Alpha::Opaque };
        }
        ("map_kd", [first, ..]) => {
            // After options such as `-s 1 1 1`, only the last word can be told to be the name.
            let file = if first.starts_with('-') { words[words.len() - 1].to_owned() } else { words.join(" ") };
            material.maps[0] = Some(Map::plain(assets.image(&beside(name, &file))?));
            material.color = Vec3::ONE.extend(material.color.w);
        }
        _ => {}
    }
    Ok(())
}
