//! glTF meshes, with strips, fans and loops spelled out as plain lists.

use std::rc::Rc;

use glam::{Vec2, Vec3, Vec4};
use gltf::json::mesh::{Mode, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{self, Index};

use super::{File, get, material, valid};
use crate::assets::{Material, Morph, Primitive, Topology};
use crate::error::{Result, ensure};

pub fn read_all(file: &File) -> Result<Vec<Rc<[Rc<Primitive>]>>> {
    let materials = material::read_all(file)?;
    let each = file.root.meshes.iter().enumerate().map(|(index, mesh)| {
        let primitives = mesh.primitives.iter().filter_map(|given| primitive(file, given, &materials).transpose());
        primitives.collect::<Result<_>>().map_err(|error| error.within(format_args!("mesh {index}")))
    });
    each.collect()
}

/// None for a primitive with nothing to draw.
fn primitive(file: &File, given: &json::mesh::Primitive, materials: &[Rc<Material>]) -> Result<Option<Rc<Primitive>>> {
    let attribute = |semantic| given.attributes.get(&Checked::Valid(semantic)).copied();
    let Some(positions) = attribute(Semantic::Positions) else { return Ok(None) };
    let positions: Vec<Vec3> = file.floats(positions)?.into_iter().map(Vec3::from).collect();
    let count = positions.len();
    let vectors = |accessor| per_vertex::<3, Vec3>(file, accessor, count);
    let uvs = |set| per_vertex::<2, Vec2>(file, attribute(Semantic::TexCoords(set)), count);

    let colors = attribute(Semantic::Colors(0));
    let colors = match vectors(colors) {
        Ok(colors) => colors.into_iter().map(|rgb| rgb.extend(1.0)).collect(),
        Err(_) => per_vertex::<4, Vec4>(file, colors, count)?,
    };
    let mut influences = Vec::new();
    for sets in (0..4).map_while(|set| attribute(Semantic::Joints(set)).zip(attribute(Semantic::Weights(set)))) {
        let joints = per_vertex::<4, [f32; 4]>(file, Some(sets.0), count)?;
        let weights = per_vertex::<4, Vec4>(file, Some(sets.1), count)?;
        influences.push(joints.into_iter().map(|four| four.map(|joint| joint as u16)).zip(weights).collect());
    }
    let morphs = given.targets.iter().flatten();
    let morphs =
        morphs.map(|morph| Ok(Morph { positions: vectors(morph.positions)?, normals: vectors(morph.normals)? }));

    let listed: Vec<u32> = match given.indices {
        Some(accessor) => file.numbers(accessor)?.0.into_iter().map(|index| index as u32).collect(),
        None => (0..count as u32).collect(),
    };
    ensure!(listed.iter().all(|index| (*index as usize) < count), "an index points past its {count} vertices");
    let (topology, indices) = spell_out(valid(&given.mode, "primitive mode")?, listed);
    let material = given.material.map(|index| get(materials, index.value(), "material")).transpose()?;
    let primitive = Primitive {
        topology,
        indices,
        normals: vectors(attribute(Semantic::Normals))?,
        uvs: [uvs(0)?, uvs(1)?],
        colors,
        influences,
        morphs: morphs.collect::<Result<_>>()?,
        material: material.cloned().unwrap_or_default(),
        positions,
        ..Primitive::default()
    };
    Ok((!primitive.indices.is_empty()).then(|| Rc::new(primitive)))
}

fn per_vertex<const N: usize, T: From<[f32; N]>>(
    file: &File,
    accessor: Option<Index<json::Accessor>>,
    count: usize,
) -> Result<Vec<T>> {
    let Some(accessor) = accessor else { return Ok(Vec::new()) };
    let list = file.floats::<N>(accessor)?;
    ensure!(list.len() == count, "accessor {accessor} has {} elements for {count} vertices", list.len());
    Ok(list.into_iter().map(T::from).collect())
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
