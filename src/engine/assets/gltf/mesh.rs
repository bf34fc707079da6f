//! glTF meshes, with strips, fans and loops spelled out as plain lists.

use std::collections::HashMap;
use std::rc::Rc;

use glam::{Vec2, Vec3, Vec4};
use gltf::json::mesh::{Mode, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{self, Index};
use serde_json::Value as Json;

use super::material::{self, Read};
use super::packed::Draco;
use super::{File, get, valid};
use crate::engine::assets::{Material, Morph, Primitive, Topology};
use crate::engine::error::{Result, ensure, invalid};
use crate::engine::limits;

type Accessor = Index<json::Accessor>;
/// An accessor's numbers, and how many make one element.
type Numbers = Rc<(Vec<f64>, usize)>;

fn attribute(primitive: &json::mesh::Primitive, semantic: Semantic) -> Option<Accessor> {
    primitive.attributes.get(&Checked::Valid(semantic)).copied()
}

/// How many vertices and how many indices a primitive claims.
fn claims(root: &json::Root, primitive: &json::mesh::Primitive) -> [Option<u64>; 2] {
    [attribute(primitive, Semantic::Positions), primitive.indices]
        .map(|it| Some(root.accessors.get(it?.value())?.count.0))
}

/// Refuses a model with too many vertices by the counts that it claims, before any is read.
///
/// `shown` is each mesh that a node shows, with its number of copies. One that none shows counts once, since it is read.
pub fn check_vertices(root: &json::Root, shown: impl Iterator<Item = (usize, u64)>) -> Result<()> {
    let mut uses = vec![0u64; root.meshes.len()];
    shown.for_each(|(mesh, copies)| {
        uses.get_mut(mesh).into_iter().for_each(|count| *count = count.saturating_add(copies))
    });
    let mut total = 0u64;
    for (mesh, uses) in root.meshes.iter().zip(uses) {
        for count in mesh.primitives.iter().filter_map(|primitive| claims(root, primitive).into_iter().flatten().min())
        {
            total = total.saturating_add(count.saturating_mul(uses.max(1)));
        }
    }
    ensure!(total <= limits::VERTICES as u64, "over the limit of {} vertices", limits::VERTICES);
    Ok(())
}

pub fn read_all(file: &File) -> Result<Vec<Rc<[Rc<Primitive>]>>> {
    // The format's own default is a rough metal.
    let plain = Rc::new(Material { metallic: 1.0, ..Material::default() });
    let mut reader =
        Reader { file, materials: material::read_all(file)?, plain, read: HashMap::new(), used: Vec::new(), count: 0 };
    let each = file.root.meshes.iter().enumerate().map(|(index, mesh)| {
        let given = mesh.primitives.iter().zip(super::items(&file.json["meshes"][index]["primitives"]));
        let primitives = given.filter_map(|(given, json)| reader.primitive(given, json).transpose());
        primitives.collect::<Result<_>>().map_err(|error| error.within(format_args!("mesh {index}")))
    });
    each.collect()
}

struct Reader<'a> {
    file: &'a File<'a>,
    materials: Vec<Read>,
    plain: Rc<Material>,
    /// The accessors that have been read for the last primitive, since the next often shares its vertices.
    read: HashMap<usize, Numbers>,
    /// Which of those vertices the present primitive uses, in order, and how many there are in all.
    used: Vec<u32>,
    count: usize,
}

impl Reader<'_> {
    /// None for a primitive with nothing to draw.
    fn primitive(&mut self, given: &json::mesh::Primitive, json: &Json) -> Result<Option<Rc<Primitive>>> {
        let Some(positions) = attribute(given, Semantic::Positions) else { return Ok(None) };
        if !self.read.contains_key(&positions.value()) {
            self.read.clear();
        }
        let listed = match (&json["extensions"]["KHR_draco_mesh_compression"], given.indices) {
            (about @ Json::Object(_), _) => Some(self.unpack(given, json, about)?),
            (_, indices) => indices.map(|it| self.file.numbers(it).map(|(numbers, _)| numbers)).transpose()?,
        };
        let (numbers, width) = &*self.numbers(positions)?;
        self.count = numbers.len() / (*width).max(1);
        let listed: Vec<u32> =
            listed.map_or_else(|| (0..self.count as u32).collect(), |it| it.into_iter().map(|it| it as u32).collect());
        ensure!(
            listed.iter().all(|index| (*index as usize) < self.count),
            "an index points past its {} vertices",
            self.count
        );
        self.used.clone_from(&listed);
        self.used.sort_unstable();
        self.used.dedup();
        let is_whole = self.used.len() == self.count;
        let place = |index: u32| if is_whole { index } else { self.used.partition_point(|it| *it < index) as u32 };
        let (topology, indices) =
            spell_out(valid(&given.mode, "primitive mode")?, listed.into_iter().map(place).collect());

        let colors = attribute(given, Semantic::Colors(0));
        let colors = match self.vertices::<3, Vec3>(colors) {
            Ok(colors) => colors.into_iter().map(|rgb| rgb.extend(1.0)).collect(),
            Err(_) => self.vertices::<4, Vec4>(colors)?,
        };
        let mut influences = Vec::new();
        for sets in (0..4)
            .map_while(|set| attribute(given, Semantic::Joints(set)).zip(attribute(given, Semantic::Weights(set))))
        {
            let joints = self.vertices::<4, [f32; 4]>(Some(sets.0))?;
            let weights = self.vertices::<4, Vec4>(Some(sets.1))?;
            influences.push(joints.into_iter().map(|four| four.map(|joint| joint as u16)).zip(weights).collect());
        }
        let mut morphs = Vec::new();
        for morph in given.targets.iter().flatten() {
            morphs.push(Morph { positions: self.vertices(morph.positions)?, normals: self.vertices(morph.normals)? });
        }
        let material = given.material.map(|index| get(&self.materials, index.value(), "material")).transpose()?;
        let (material, second_set) =
            material.map_or((self.plain.clone(), 1), |it| (it.material.clone(), it.second_set));
        let [first, second] =
            [0, second_set].map(|set| self.vertices::<2, Vec2>(attribute(given, Semantic::TexCoords(set))));
        let primitive = Primitive {
            topology,
            indices,
            positions: self.vertices(Some(positions))?,
            normals: self.vertices(attribute(given, Semantic::Normals))?,
            uvs: [first?, second?],
            colors,
            influences,
            morphs,
            material,
            ..Primitive::default()
        };
        Ok((!primitive.indices.is_empty()).then(|| Rc::new(primitive)))
    }

    /// Takes a Draco primitive's attributes as read, and returns its indices.
    fn unpack(&mut self, given: &json::mesh::Primitive, json: &Json, about: &Json) -> Result<Vec<f64>> {
        // An encoder may split or merge a few vertices, so a claim is not exact.
        let [points, indices] = claims(self.file.root, given);
        let points = points.unwrap_or(0).min(limits::VERTICES as u64);
        let indices = indices.unwrap_or(6 * points);
        self.file.spend(indices)?;
        let view = about["bufferView"].as_u64().and_then(|view| u32::try_from(view).ok()).unwrap_or(u32::MAX);
        let draco = Draco::decode(self.file.view(Index::new(view))?, 2 * points + 64, indices / 2 + 64)?;
        for (name, id) in about["attributes"].as_object().into_iter().flatten() {
            let Some(index) = json["attributes"][name].as_u64().map(|index| index as usize) else { continue };
            let normalized = get(&self.file.root.accessors, index, "accessor")?.normalized;
            let numbers = id.as_u64().and_then(|id| draco.attribute(id, normalized));
            let numbers = numbers.filter(|(numbers, _)| numbers.iter().all(|number| number.abs() <= limits::MAGNITUDE));
            self.read.insert(index, Rc::new(numbers.ok_or_else(|| invalid!("its Draco data has no usable {name}"))?));
        }
        Ok(draco.indices())
    }

    fn numbers(&mut self, accessor: Accessor) -> Result<Numbers> {
        let known = self.read.get(&accessor.value()).cloned();
        let numbers = known.map_or_else(|| self.file.numbers(accessor).map(Rc::new), Ok)?;
        self.read.insert(accessor.value(), numbers.clone());
        Ok(numbers)
    }

    /// An attribute of each vertex that is used.
    fn vertices<const N: usize, T: From<[f32; N]>>(&mut self, accessor: Option<Accessor>) -> Result<Vec<T>> {
        let Some(accessor) = accessor else { return Ok(Vec::new()) };
        let is_shared = self.read.contains_key(&accessor.value());
        let (numbers, width) = &*self.numbers(accessor)?;
        ensure!(*width == N, "accessor {accessor} has {width} numbers an element where {N} are needed");
        let elements = numbers.as_chunks::<N>().0;
        let count = self.count;
        ensure!(elements.len() == count, "accessor {accessor} has {} elements for {count} vertices", elements.len());
        self.file.spend(if is_shared { (N * self.used.len()) as u64 } else { 0 })?;
        Ok(self.used.iter().map(|at| T::from(elements[*at as usize].map(|number| number as f32))).collect())
    }
}

fn spell_out(mode: Mode, mut listed: Vec<u32>) -> (Topology, Vec<u32>) {
    match mode {
        Mode::Points => (Topology::Points, listed),
        Mode::Lines => (Topology::Lines, listed.as_chunks::<2>().0.concat()),
        Mode::LineStrip | Mode::LineLoop => {
            listed.extend(listed.first().copied().filter(|_| mode == Mode::LineLoop));
            (Topology::Lines, listed.windows(2).flatten().copied().collect())
        }
        Mode::Triangles => (Topology::Triangles, listed.as_chunks::<3>().0.concat()),
        Mode::TriangleStrip => {
            let each = listed.windows(3).enumerate();
            (Topology::Triangles, each.flat_map(|(n, w)| [w[0], w[1 + n % 2], w[2 - n % 2]]).collect())
        }
        Mode::TriangleFan => (Topology::Triangles, listed.windows(3).flat_map(|w| [w[1], w[2], listed[0]]).collect()),
    }
}
