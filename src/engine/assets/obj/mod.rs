//! Reads Wavefront OBJ.
//!
//! This is done here and not by a crate, for three reasons. A path needs the file's polylines, and its vertices in the
//! file's own order. An error needs its line. And a name or a comment need not be UTF-8.

mod material;
mod statement;
mod triangulate;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use glam::{DVec3, Vec2, Vec3};

use super::text::{parse_numbers, parse_vector, transcode_to_utf8};
use super::textures::Textures;
use super::{Assets, Material, Model, ModelNode, Primitive, Topology};
use crate::engine::error::{Error, Result, ensure, invalid, shorten};
use crate::engine::limits;
use crate::engine::math::{Pose, linear_from_srgb};
use material::{MaterialName, Materials};
use statement::{Statement, statements};
use triangulate::triangulate;

/// Metres from the origin beyond which single precision loses millimetres, so that vertices count from nearby instead.
const FAR: f64 = 1e4;
/// The part for faces that come before any object's name.
const UNNAMED_OBJECT: usize = 0;

pub fn read(assets: &Assets, name: &str, bytes: &[u8]) -> Result<Model> {
    let bytes = transcode_to_utf8(name, bytes)?;
    check_size(name, &bytes)?;
    let mut reader = ObjReader::default();
    let mut textures = Textures::new(assets);
    reader.add_part(b"object", None, false);
    for statement in statements(&bytes) {
        reader.apply(&mut textures, name, &statement).map_err(|cause| Error::line(name, statement.line, cause))?;
    }
    let nodes = reader.nodes();
    if nodes.is_empty() {
        return Err(Error::file(name, "the file has no faces, lines or points"));
    }
    let mut model = Model::new(nodes, Vec::new(), Vec::new());
    model.notes = textures.notes;
    Ok(model)
}

/// Refuses a file with too many positions, normals, texture coordinates or triangles, before any is stored.
fn check_size(name: &str, bytes: &[u8]) -> Result<()> {
    // Each takes at least two bytes, so most files need no counting.
    if bytes.len() <= 2 * limits::VERTICES {
        return Ok(());
    }
    let mut counts = BTreeMap::new();
    for statement in statements(bytes) {
        let what = match statement.keyword().as_slice() {
            b"v" => "positions",
            b"vn" => "normals",
            b"vt" => "texture points",
            b"f" | b"l" | b"p" => "triangles",
            _ => continue,
        };
        let count = counts.entry(what).or_insert(0);
        *count += if what == "triangles" { statement.values().split_whitespace().count().saturating_sub(2) } else { 1 };
        if *count > limits::VERTICES {
            let cause = format!("its {what} are over the limit of {}", limits::VERTICES);
            return Err(Error::line(name, statement.line, cause));
        }
    }
    Ok(())
}

/// A corner of a face, a line or a point, as indices into the file's lists.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Corner {
    position: usize,
    uv: Option<usize>,
    normal: Option<usize>,
}

/// What the corners of one primitive have in common.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct PrimitiveKey {
    material: MaterialName,
    topology: Topology,
    has_uvs: bool,
    has_normals: bool,
}

/// An object, or a group.
struct Part {
    node: ModelNode,
    primitives: BTreeMap<PrimitiveKey, Vec<Corner>>,
}

#[derive(Default)]
struct ObjReader {
    positions: Vec<DVec3>,
    /// One for each position.
    colors: Vec<Option<Vec3>>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    materials: Materials,
    parts: Vec<Part>,

    current_material: MaterialName,
    /// Indices in `parts`. The current part is the current object, or one of its groups.
    current_object: usize,
    current_part: usize,
    /// The current object's groups, by name.
    groups: HashMap<Vec<u8>, usize>,
}

impl ObjReader {
    fn apply(&mut self, textures: &mut Textures, file: &str, statement: &Statement) -> Result<()> {
        let values = statement.values();
        let words: Vec<&str> = values.split_whitespace().collect();
        match statement.keyword().as_slice() {
            b"v" => self.add_position(&words)?,
            b"vn" => self.normals.push(parse_vector(&words)?.as_vec3()),
            b"vt" => self.add_uv(&words)?,
            b"o" => self.begin_object(statement.name()),
            b"g" => self.begin_group(statement.name()),
            b"f" => self.add_element(Topology::Triangles, 3, &words)?,
            b"l" => self.add_element(Topology::Lines, 2, &words)?,
            b"p" => self.add_element(Topology::Points, 1, &words)?,
            b"usemtl" => self.current_material = MaterialName::of(statement),
            b"mtllib" => self.materials.read_libraries(textures, file, &String::from_utf8_lossy(&statement.name()))?,
            b"curv" | b"surf" => {
                textures.add_note("its free-form curves and surfaces are left out; export them as a mesh".into());
            }
            _ => {}
        }
        ensure!(self.parts.len() < limits::NODES, "its objects and groups are over the limit of {}", limits::NODES);
        Ok(())
    }

    /// Three more numbers after a position are its colour.
    fn add_position(&mut self, words: &[&str]) -> Result<()> {
        self.positions.push(parse_vector(words)?);
        let srgb = words.get(3..6).map(parse_vector).transpose()?;
        self.colors.push(srgb.map(|srgb| srgb.map(linear_from_srgb).as_vec3()));
        Ok(())
    }

    fn add_uv(&mut self, words: &[&str]) -> Result<()> {
        let numbers = parse_numbers(words)?;
        ensure!(!numbers.is_empty(), "expected one to three numbers");
        let from_left = numbers[0] as f32;
        let from_bottom = numbers.get(1).copied().unwrap_or(0.0) as f32;
        self.uvs.push(Vec2::new(from_left, 1.0 - from_bottom));
        Ok(())
    }

    fn begin_object(&mut self, name: Vec<u8>) {
        self.current_object = self.add_part(&name, None, false);
        self.current_part = self.current_object;
        // A group that has its object's name is the object itself.
        self.groups = HashMap::from([(name, self.current_object)]);
    }

    fn begin_group(&mut self, name: Vec<u8>) {
        let object = self.current_object;
        self.current_part = match self.groups.get(&name) {
            Some(group) => *group,
            None if name.is_empty() => object,
            None if object == UNNAMED_OBJECT => self.add_part(&name, None, true),
            None => self.add_part(&name, Some(object), true),
        };
        self.groups.insert(name, self.current_part);
    }

    fn add_part(&mut self, name: &[u8], parent: Option<usize>, is_group: bool) -> usize {
        let node = ModelNode { name: String::from_utf8_lossy(name).into(), parent, is_group, ..ModelNode::default() };
        self.parts.push(Part { node, primitives: BTreeMap::new() });
        self.parts.len() - 1
    }

    /// Adds a face, a polyline or some points to the current part.
    fn add_element(&mut self, topology: Topology, fewest_corners: usize, words: &[&str]) -> Result<()> {
        let corners = words.iter().map(|word| self.parse_corner(word)).collect::<Result<Vec<_>>>()?;
        ensure!(corners.len() >= fewest_corners, "too few vertices: it takes at least {fewest_corners}");
        let indices = match topology {
            Topology::Triangles => {
                let points: Vec<[f64; 3]> =
                    corners.iter().map(|corner| self.positions[corner.position].into()).collect();
                triangulate(&points)?
            }
            Topology::Lines => (1..corners.len()).flat_map(|end| [end - 1, end]).collect(),
            Topology::Points => (0..corners.len()).collect(),
        };
        let key = PrimitiveKey {
            material: self.current_material.clone(),
            topology,
            has_uvs: corners.iter().all(|corner| corner.uv.is_some()),
            has_normals: corners.iter().all(|corner| corner.normal.is_some()),
        };
        let primitive = self.parts[self.current_part].primitives.entry(key).or_default();
        primitive.extend(indices.into_iter().map(|index| corners[index]));
        Ok(())
    }

    /// A word such as `4`, `4/7`, `4//2` or `4/7/2`.
    fn parse_corner(&self, word: &str) -> Result<Corner> {
        let mut numbers = word.split('/');
        let position = parse_index(numbers.next(), self.positions.len(), "vertex")?;
        Ok(Corner {
            position: position.ok_or_else(|| invalid!("a vertex's number is missing"))?,
            uv: parse_index(numbers.next(), self.uvs.len(), "texture point")?,
            normal: parse_index(numbers.next(), self.normals.len(), "normal")?,
        })
    }

    /// A node for each part that has anything in it, itself or in its groups.
    fn nodes(&self) -> Vec<ModelNode> {
        let origin = match self.positions.first() {
            Some(first) if first.abs().max_element() > FAR => first.round(),
            _ => DVec3::ZERO,
        };
        let mut kept = BTreeSet::new();
        for (index, part) in self.parts.iter().enumerate() {
            if !part.primitives.is_empty() {
                kept.insert(index);
                kept.extend(part.node.parent);
            }
        }
        let kept = Vec::from_iter(kept);

        let fallback_material = Rc::new(Material::two_sided());
        let mut nodes = Vec::new();
        for index in &kept {
            let part = &self.parts[*index];
            let mut node = part.node.clone();
            match node.parent {
                Some(parent) => node.parent = Some(kept.partition_point(|index| *index < parent)),
                None => node.pose = Pose { position: origin, ..Pose::default() },
            }
            let primitives = part.primitives.iter().map(|(key, corners)| {
                let material = self.materials.get(&key.material).unwrap_or(&fallback_material);
                Rc::new(self.primitive(key.topology, corners, origin, material.clone()))
            });
            node.mesh = primitives.collect();
            nodes.push(node);
        }
        nodes
    }

    fn primitive(&self, topology: Topology, corners: &[Corner], origin: DVec3, material: Rc<Material>) -> Primitive {
        // Sorted, so that vertices keep the file's order: a path that follows a ribbon starts at its first vertex.
        let mut vertices = corners.to_vec();
        vertices.sort_unstable();
        vertices.dedup();

        // Each of these is kept only if every vertex has it.
        let normals: Option<_> = vertices.iter().map(|vertex| Some(self.normals[vertex.normal?])).collect();
        let uvs: Option<_> = vertices.iter().map(|vertex| Some(self.uvs[vertex.uv?])).collect();
        let colors: Option<_> = vertices.iter().map(|vertex| Some(self.colors[vertex.position]?.extend(1.0))).collect();
        Primitive {
            topology,
            indices: corners.iter().map(|corner| vertices.partition_point(|vertex| vertex < corner) as u32).collect(),
            positions: vertices.iter().map(|vertex| (self.positions[vertex.position] - origin).as_vec3()).collect(),
            normals: normals.unwrap_or_default(),
            uvs: [uvs.unwrap_or_default(), Vec::new()],
            colors: colors.unwrap_or_default(),
            material,
            ..Primitive::default()
        }
    }
}

/// An index into a list that has `count` items so far. The file counts from 1, or back from -1. None if it is left out.
fn parse_index(text: Option<&str>, count: usize, what: &str) -> Result<Option<usize>> {
    let text = text.unwrap_or_default();
    if text.is_empty() {
        return Ok(None);
    }
    let number: i64 = text.parse().map_err(|_| invalid!("'{}' is not a {what}'s number", shorten(text)))?;
    let index = if number < 0 { count as i64 + number } else { number - 1 };
    ensure!((0..count as i64).contains(&index), "there is no {what} {number}; {count} come before this line");
    Ok(Some(index as usize))
}
