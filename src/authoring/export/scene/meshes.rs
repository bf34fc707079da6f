//! Writes meshes as glTF. A mesh that several nodes share is written once.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use glam::{Vec3, Vec4};
use gltf::json::accessor::{ComponentType, Type};
use gltf::json::buffer::Target;
use gltf::json::mesh::{Mode, MorphTarget, Primitive as GltfPrimitive, Semantic};
use gltf::json::validation::Checked::{self, Valid};
use gltf::json::{Accessor, Index};
use serde_json::{Value as Json, json};

use super::materials::Materials;
use super::unique::Unique;
use crate::authoring::export::document::{Document, Mesh};
use crate::engine::assets::{Influence, Material, Primitive, Topology};
use crate::engine::error::Result;
use crate::engine::scene::{Node, Part, Picture, Shape, ShapeKind};

const VERTICES: Option<Target> = Some(Target::ArrayBuffer);

type Attributes = BTreeMap<Checked<Semantic>, Index<Accessor>>;

#[derive(PartialEq, Eq, Hash)]
struct PartKey {
    /// The baked nodes outlive the map, so no address in it is used again.
    primitives: *const Rc<Primitive>,
    is_skinned: bool,
}

#[derive(PartialEq, Eq, Hash)]
struct ShapeKey {
    kind: ShapeKind,
    /// The bits of the size of a capsule's cap.
    cap: u32,
}

#[derive(Default)]
pub struct Meshes {
    part_meshes: HashMap<PartKey, Index<Mesh>>,
    shape_geometry: HashMap<ShapeKey, GltfPrimitive>,
    shape_meshes: Unique<Mesh>,
    materials: Materials,
}

pub fn is_skinned(part: &Part) -> bool {
    let source = part.source();
    source.skin.is_some() && source.mesh.iter().all(|primitive| !primitive.influences.is_empty())
}

impl Meshes {
    /// The node's mesh, which is added unless the document has it. None if the node has no surface.
    pub fn add(&mut self, document: &mut Document, node: &Node) -> Result<Option<Index<Mesh>>> {
        if let Some(shape) = node.shape() {
            return self.add_shape(document, shape).map(Some);
        }
        match &node.part {
            Some(part) if drawn_primitives(part).next().is_some() => {
                self.add_part(document, node.name(), part).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn add_shape(&mut self, document: &mut Document, shape: &Shape) -> Result<Index<Mesh>> {
        let kind = shape.kind;
        let cap = shape.mesh_cap();
        let geometry = self.shape_geometry.entry(ShapeKey { kind, cap: cap.to_bits() });
        let mut primitive = geometry.or_insert_with(|| add_geometry(document, &kind.triangles(cap), false, 0)).clone();

        let mut color = shape.color().linear().as_vec4();
        color.w *= shape.opacity as f32;
        let has_alpha_texture = matches!(&shape.texture, Some(Picture::File(_, image)) if image.has_alpha);
        let material = Material { color, ..shape.material(color.w < 1.0 || has_alpha_texture) };
        primitive.material = Some(self.materials.add(document, &material)?);

        let mesh = Mesh { name: kind.name().into(), primitives: vec![primitive], extras: Json::Null };
        Ok(self.shape_meshes.add(&mut document.meshes, mesh))
    }

    fn add_part(&mut self, document: &mut Document, name: &str, part: &Part) -> Result<Index<Mesh>> {
        let source = part.source();
        let key = PartKey { primitives: source.mesh.as_ptr(), is_skinned: is_skinned(part) };
        if let Some(index) = self.part_meshes.get(&key) {
            return Ok(*index);
        }
        let morph_count = part.weights.len();
        let mut mesh = Mesh { name: name.into(), primitives: Vec::new(), extras: Json::Null };
        for primitive in drawn_primitives(part) {
            let mut written = add_geometry(document, primitive, key.is_skinned, morph_count);
            written.material = Some(self.materials.add(document, &primitive.material)?);
            mesh.primitives.push(written);
        }
        if morph_count > 0 && source.morphs.len() == morph_count {
            let names: Vec<&str> = source.morphs.iter().map(|name| &**name).collect();
            mesh.extras = json!({ "targetNames": names });
        }
        let index = Index::push(&mut document.meshes, mesh);
        self.part_meshes.insert(key, index);
        Ok(index)
    }
}

fn drawn_primitives(part: &Part) -> impl Iterator<Item = &Rc<Primitive>> {
    part.source().mesh.iter().filter(|primitive| !primitive.indices.is_empty())
}

/// Adds a primitive's vertices and indices, and returns it with no material. `morph_count` is that of its whole mesh.
fn add_geometry(document: &mut Document, primitive: &Primitive, is_skinned: bool, morph_count: usize) -> GltfPrimitive {
    let mut attributes = add_surface_attributes(document, primitive);
    if is_skinned {
        add_skin_attributes(document, primitive, &mut attributes);
    }
    let index_bytes = primitive.indices.iter().flat_map(|index| index.to_le_bytes());
    let index_view = document.add_view(index_bytes, Some(Target::ElementArrayBuffer));
    let indices = document.add_accessor(index_view, Type::Scalar, ComponentType::U32, primitive.indices.len());
    let targets: Vec<_> = (0..morph_count).map(|morph| add_morph_target(document, primitive, morph)).collect();
    let mode = match primitive.topology {
        Topology::Points => Mode::Points,
        Topology::Lines => Mode::Lines,
        Topology::Triangles => Mode::Triangles,
    };
    GltfPrimitive {
        attributes,
        indices: Some(indices),
        mode: Valid(mode),
        targets: if targets.is_empty() { None } else { Some(targets) },
        material: None,
        extensions: None,
        extras: Default::default(),
    }
}

/// Positions, normals, texture coordinates and colours.
fn add_surface_attributes(document: &mut Document, primitive: &Primitive) -> Attributes {
    let mut attributes = Attributes::new();
    let positions: Vec<_> = primitive.positions.iter().map(Vec3::to_array).collect();
    attributes.insert(Valid(Semantic::Positions), document.add_bounded_floats(&positions, VERTICES));

    if !primitive.normals.is_empty() {
        let normals: Vec<_> = primitive.normals.iter().map(|normal| normal.normalize_or(Vec3::Y).to_array()).collect();
        attributes.insert(Valid(Semantic::Normals), document.add_floats(&normals, VERTICES));
    }
    for (set, uvs) in primitive.uvs.iter().enumerate() {
        // glTF requires the set that a map reads, and every set before that, even if the model lacks them.
        let is_required = primitive.material.maps.iter().flatten().any(|map| usize::from(map.second_uvs) >= set);
        if is_required || (set == 0 && !uvs.is_empty()) {
            let mut uvs: Vec<_> = uvs.iter().map(|uv| uv.to_array()).collect();
            uvs.resize(positions.len(), [0.0; 2]);
            attributes.insert(Valid(Semantic::TexCoords(set as u32)), document.add_floats(&uvs, VERTICES));
        }
    }
    if !primitive.colors.is_empty() {
        let colors: Vec<_> =
            primitive.colors.iter().map(|color| color.clamp(Vec4::ZERO, Vec4::ONE).to_array()).collect();
        attributes.insert(Valid(Semantic::Colors(0)), document.add_floats(&colors, VERTICES));
    }
    attributes
}

/// glTF requires a vertex's weights to add up to one, and a joint of 0 wherever the weight is 0.
fn add_skin_attributes(document: &mut Document, primitive: &Primitive, attributes: &mut Attributes) {
    let mut totals = vec![0.0; primitive.positions.len()];
    for set in &primitive.influences {
        for (total, influence) in totals.iter_mut().zip(set) {
            *total += influence.weights.element_sum();
        }
    }
    for (number, set) in (0..).zip(&primitive.influences) {
        // A vertex with no weight at all follows the first joint.
        let fallback = if number == 0 { Vec4::X } else { Vec4::ZERO };
        let mut joint_bytes = Vec::new();
        let mut normalised = Vec::new();
        for (Influence { joints, weights }, total) in set.iter().zip(&totals) {
            for (joint, weight) in joints.iter().zip(weights.to_array()) {
                joint_bytes.extend(if weight > 0.0 { joint.to_le_bytes() } else { [0; 2] });
            }
            let weights = if *total > 0.0 { *weights / *total } else { fallback };
            normalised.push(weights.to_array());
        }
        let joint_view = document.add_view(joint_bytes, VERTICES);
        let joints = document.add_accessor(joint_view, Type::Vec4, ComponentType::U16, set.len());
        attributes.insert(Valid(Semantic::Joints(number)), joints);
        attributes.insert(Valid(Semantic::Weights(number)), document.add_floats(&normalised, VERTICES));
    }
}

/// Every primitive of a mesh must have all its morphs, so one that this primitive lacks moves nothing.
fn add_morph_target(document: &mut Document, primitive: &Primitive, morph: usize) -> MorphTarget {
    let offsets = match primitive.morphs.get(morph) {
        Some(morph) if !morph.positions.is_empty() => morph.positions.iter().map(Vec3::to_array).collect(),
        _ => vec![[0.0; 3]; primitive.positions.len()],
    };
    MorphTarget { positions: Some(document.add_bounded_floats(&offsets, VERTICES)), normals: None, tangents: None }
}
