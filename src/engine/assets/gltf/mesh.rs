//! Reads glTF meshes. A primitive keeps only the vertices that it uses, and its strips, fans and loops become lists.

use std::collections::HashMap;
use std::rc::Rc;

use glam::{Vec3, Vec4};
use gltf::json::mesh::{Mode, Primitive as FilePrimitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{Accessor, Index, Root};
use serde_json::Value as Json;

use super::draco::Draco;
use super::elements::Elements;
use super::file::File;
use super::lookup::{get, items, to_index, valid};
use super::material::{self, FileMaterial};
use crate::engine::assets::{Influence, Morph, Primitive, Topology};
use crate::engine::error::{Result, ensure, invalid};
use crate::engine::limits;

/// The most sets of four joints that are read for a vertex.
const MAX_JOINT_SETS: u32 = 4;
/// A Draco encoder may split or merge a few vertices, so it may make more points and faces than the file claims. The
/// decoder is allowed twice the points, one and a half times the faces, and this many more of each.
const DRACO_SPARE: u64 = 64;
/// A closed surface has about two triangles for each vertex.
const INDICES_PER_VERTEX: u64 = 6;

fn attribute(primitive: &FilePrimitive, semantic: Semantic) -> Option<Index<Accessor>> {
    primitive.attributes.get(&Checked::Valid(semantic)).copied()
}

fn claimed_count(root: &Root, accessor: Option<Index<Accessor>>) -> Option<u64> {
    Some(root.accessors.get(accessor?.value())?.count.0)
}

/// The most vertices that a primitive can use, by the counts that it claims.
pub fn claimed_size(root: &Root, primitive: &FilePrimitive) -> u64 {
    let vertices = claimed_count(root, attribute(primitive, Semantic::Positions));
    let indices = claimed_count(root, primitive.indices);
    vertices.into_iter().chain(indices).min().unwrap_or(0)
}

/// The primitives of each of the file's meshes.
pub fn read_all(file: &File) -> Result<Vec<Rc<[Rc<Primitive>]>>> {
    let mut reader = MeshReader {
        file,
        materials: material::read_all(file)?,
        fallback_material: FileMaterial::fallback(),
        recent: HashMap::new(),
    };
    let mut meshes = Vec::new();
    for index in 0..file.root.meshes.len() {
        meshes.push(reader.read_mesh(index).map_err(|error| error.within(format_args!("mesh {index}")))?);
    }
    Ok(meshes)
}

struct MeshReader<'a> {
    file: &'a File<'a>,
    materials: Vec<FileMaterial>,
    fallback_material: FileMaterial,
    /// The accessors that were read for the last primitive, by their indices. The next often shares its vertices.
    recent: HashMap<usize, Rc<Elements>>,
}

/// Which of its accessors' vertices a primitive uses.
struct UsedVertices {
    /// In rising order.
    indices: Vec<u32>,
    /// How many the accessors have.
    total: usize,
}

impl UsedVertices {
    fn new(indices: &[u32], total: usize) -> Result<UsedVertices> {
        ensure!(indices.iter().all(|index| (*index as usize) < total), "an index points past its {total} vertices");
        let mut indices = indices.to_vec();
        indices.sort_unstable();
        indices.dedup();
        Ok(UsedVertices { indices, total })
    }

    /// A vertex's index among those that are used.
    fn renumber(&self, index: u32) -> u32 {
        let uses_all = self.indices.len() == self.total;
        if uses_all { index } else { self.indices.partition_point(|used| *used < index) as u32 }
    }
}

impl MeshReader<'_> {
    fn read_mesh(&mut self, index: usize) -> Result<Rc<[Rc<Primitive>]>> {
        let sources = &self.file.root.meshes[index].primitives;
        let mut primitives = Vec::new();
        for (source, json) in sources.iter().zip(items(&self.file.json["meshes"][index]["primitives"])) {
            if let Some(primitive) = self.read_primitive(source, json)? {
                primitives.push(Rc::new(primitive));
            }
        }
        Ok(primitives.into())
    }

    /// None for a primitive with nothing to draw.
    fn read_primitive(&mut self, source: &FilePrimitive, json: &Json) -> Result<Option<Primitive>> {
        let Some(positions) = attribute(source, Semantic::Positions) else { return Ok(None) };
        if !self.recent.contains_key(&positions.value()) {
            self.recent.clear();
        }
        let listed = self.read_indices(source, json)?;
        let total = self.elements(positions)?.count();
        let listed = listed.unwrap_or_else(|| (0..total as u32).collect());
        let used = UsedVertices::new(&listed, total)?;
        let mode = valid(&source.mode, "primitive mode")?;
        let indices = as_list(mode, listed.into_iter().map(|index| used.renumber(index)).collect());

        let colors = self.read_colors(source, &used)?;
        let influences = self.read_influences(source, &used)?;
        let mut morphs = Vec::new();
        for target in source.targets.iter().flatten() {
            let positions = self.read_attribute(target.positions, &used)?;
            let normals = self.read_attribute(target.normals, &used)?;
            morphs.push(Morph { positions, normals });
        }
        let FileMaterial { material, second_uv_set } = match source.material {
            Some(index) => get(&self.materials, index.value(), "material")?.clone(),
            None => self.fallback_material.clone(),
        };
        let first_uvs = self.read_attribute(attribute(source, Semantic::TexCoords(0)), &used);
        let second_uvs = self.read_attribute(attribute(source, Semantic::TexCoords(second_uv_set)), &used);
        let primitive = Primitive {
            topology: topology_of(mode),
            indices,
            positions: self.read_attribute(Some(positions), &used)?,
            normals: self.read_attribute(attribute(source, Semantic::Normals), &used)?,
            uvs: [first_uvs?, second_uvs?],
            colors,
            influences,
            morphs,
            material,
            ..Primitive::default()
        };
        Ok(if primitive.indices.is_empty() { None } else { Some(primitive) })
    }

    /// None for a primitive that uses its vertices in order.
    fn read_indices(&mut self, source: &FilePrimitive, json: &Json) -> Result<Option<Vec<u32>>> {
        let draco_extension = &json["extensions"]["KHR_draco_mesh_compression"];
        if draco_extension.is_object() {
            return self.decode_draco(source, json, draco_extension).map(Some);
        }
        let Some(accessor) = source.indices else { return Ok(None) };
        Ok(Some(self.file.elements(accessor)?.numbers.into_iter().map(|index| index as u32).collect()))
    }

    /// Returns a Draco primitive's indices. Its attributes go into `recent`, as if their accessors had been read.
    fn decode_draco(&mut self, source: &FilePrimitive, json: &Json, extension: &Json) -> Result<Vec<u32>> {
        let root = self.file.root;
        let claimed_points = claimed_count(root, attribute(source, Semantic::Positions)).unwrap_or(0);
        let points = claimed_points.min(limits::VERTICES as u64);
        let indices = claimed_count(root, source.indices).unwrap_or(INDICES_PER_VERTEX * points);
        self.file.count_numbers(indices)?;

        let bytes = self.file.view_bytes(to_index(extension["bufferView"].as_u64().unwrap_or(u64::MAX)))?;
        let draco = Draco::decode(bytes, 2 * points + DRACO_SPARE, indices / 2 + DRACO_SPARE)?;
        for (name, id) in extension["attributes"].as_object().into_iter().flatten() {
            let Some(accessor) = json["attributes"][name].as_u64() else { continue };
            let normalized = get(&root.accessors, accessor as usize, "accessor")?.normalized;
            let elements = id.as_u64().and_then(|id| draco.attribute(id, normalized)).filter(Elements::are_usable);
            let elements = elements.ok_or_else(|| invalid!("its Draco data has no usable {name}"))?;
            self.recent.insert(accessor as usize, Rc::new(elements));
        }
        Ok(draco.indices())
    }

    /// A file's colours may have alpha or not.
    fn read_colors(&mut self, source: &FilePrimitive, used: &UsedVertices) -> Result<Vec<Vec4>> {
        let accessor = attribute(source, Semantic::Colors(0));
        match self.read_attribute::<3, Vec3>(accessor, used) {
            Ok(colors) => Ok(colors.into_iter().map(|rgb| rgb.extend(1.0)).collect()),
            Err(_) => self.read_attribute::<4, Vec4>(accessor, used),
        }
    }

    fn read_influences(&mut self, source: &FilePrimitive, used: &UsedVertices) -> Result<Vec<Vec<Influence>>> {
        let mut sets = Vec::new();
        for set in 0..MAX_JOINT_SETS {
            let Some(joints) = attribute(source, Semantic::Joints(set)) else { break };
            let Some(weights) = attribute(source, Semantic::Weights(set)) else { break };
            let joints = self.read_attribute::<4, Vec4>(Some(joints), used)?;
            let weights = self.read_attribute::<4, Vec4>(Some(weights), used)?;
            let influences = joints
                .into_iter()
                .zip(weights)
                .map(|(joints, weights)| Influence { joints: joints.to_array().map(|joint| joint as u16), weights });
            sets.push(influences.collect());
        }
        Ok(sets)
    }

    /// An accessor's element for each vertex that is used. Empty if there is no accessor.
    fn read_attribute<const N: usize, T: From<[f32; N]>>(
        &mut self,
        accessor: Option<Index<Accessor>>,
        used: &UsedVertices,
    ) -> Result<Vec<T>> {
        let Some(accessor) = accessor else { return Ok(Vec::new()) };
        let was_read_before = self.recent.contains_key(&accessor.value());
        let elements = self.elements(accessor)?;
        let elements = elements.as_arrays::<N>(accessor)?;
        let total = used.total;
        ensure!(elements.len() == total, "accessor {accessor} has {} elements for {total} vertices", elements.len());
        // A first reading has counted its numbers itself.
        if was_read_before {
            self.file.count_numbers((N * used.indices.len()) as u64)?;
        }
        Ok(used.indices.iter().map(|index| T::from(elements[*index as usize].map(|number| number as f32))).collect())
    }

    fn elements(&mut self, accessor: Index<Accessor>) -> Result<Rc<Elements>> {
        if let Some(elements) = self.recent.get(&accessor.value()) {
            return Ok(elements.clone());
        }
        let elements = Rc::new(self.file.elements(accessor)?);
        self.recent.insert(accessor.value(), elements.clone());
        Ok(elements)
    }
}

fn topology_of(mode: Mode) -> Topology {
    match mode {
        Mode::Points => Topology::Points,
        Mode::Lines | Mode::LineStrip | Mode::LineLoop => Topology::Lines,
        Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan => Topology::Triangles,
    }
}

/// The indices as a plain list, with one for each point, two for each line or three for each triangle.
fn as_list(mode: Mode, mut indices: Vec<u32>) -> Vec<u32> {
    match mode {
        Mode::Points => indices,
        Mode::Lines => indices.chunks_exact(2).flatten().copied().collect(),
        Mode::LineStrip | Mode::LineLoop => {
            if mode == Mode::LineLoop && !indices.is_empty() {
                indices.push(indices[0]);
            }
            indices.windows(2).flatten().copied().collect()
        }
        Mode::Triangles => {
            indices.truncate(indices.len() / 3 * 3);
            indices
        }
        Mode::TriangleStrip => {
            let mut list = Vec::new();
            for (number, &[a, b, c]) in indices.array_windows().enumerate() {
                // Every second triangle of a strip winds the other way.
                list.extend(if number % 2 == 0 { [a, b, c] } else { [a, c, b] });
            }
            list
        }
        Mode::TriangleFan => indices.array_windows().flat_map(|&[_, b, c]| [b, c, indices[0]]).collect(),
    }
}
