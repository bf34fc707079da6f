//! Reads FBX meshes, with their skins and their morphs.

use std::collections::HashMap;
use std::rc::Rc;

use glam::{DVec3, Vec2, Vec3};

use super::material::MaterialReader;
use super::values::{affine, model_index, vector};
use crate::engine::assets::{Assets, Influence, Joint, Material, ModelNode, Morph, Primitive, Skin};
use crate::engine::error::{Result, ensure};
use crate::engine::limits;
use crate::engine::math::linear_from_srgb;
use crate::engine::value::finite;

/// In a whole model, where a vertex counts once more for each morph that it has.
const MAX_MORPHED_VERTICES: usize = 4 * limits::VERTICES;
/// The most sets of four joints that are read for a vertex.
const MAX_JOINT_SETS: usize = 2;

/// A mesh's morphs, in the order of its weights.
pub fn morphs(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    mesh.blend_deformers.iter().flat_map(|deformer| &deformer.channels)
}

/// A morph's name, without that of its deformer.
pub fn morph_name(morph: &ufbx::BlendChannel) -> &str {
    morph.element.name.rsplit('.').next().unwrap_or_default()
}

pub struct MeshReader<'a> {
    pub materials: MaterialReader<'a>,
    pub skins: Vec<Skin>,
    meshes: HashMap<MeshKey, Rc<[Rc<Primitive>]>>,
    /// Counted against `MAX_MORPHED_VERTICES`.
    vertex_count: usize,
}

/// ufbx's ids of a mesh, and of the materials that a node gives it. Nodes that agree in both share their primitives.
#[derive(PartialEq, Eq, Hash)]
struct MeshKey {
    mesh: u32,
    materials: Vec<u32>,
}

impl<'a> MeshReader<'a> {
    pub fn new(assets: &'a Assets, file: &'a str) -> MeshReader<'a> {
        let materials = MaterialReader::new(assets, file);
        MeshReader { materials, skins: Vec::new(), meshes: HashMap::new(), vertex_count: 0 }
    }

    /// Gives a node the mesh that the file's node has, if any, with its morphs and its first skin.
    pub fn attach_mesh(&mut self, node: &mut ModelNode, source: &ufbx::Node) -> Result<()> {
        let Some(mesh) = source.mesh.as_ref().filter(|mesh| mesh.vertex_position.exists) else { return Ok(()) };
        node.mesh = self.primitives(mesh, source)?;
        node.morphs = morphs(mesh).map(|morph| morph_name(morph).into()).collect();
        node.weights = morphs(mesh).map(|morph| finite(morph.weight)).collect::<Result<_>>()?;
        if let Some(skin) = mesh.skin_deformers.iter().next() {
            node.skin = Some(self.skins.len());
            self.skins.push(read_skin(skin, source)?);
        }
        Ok(())
    }

    fn primitives(&mut self, mesh: &ufbx::Mesh, node: &ufbx::Node) -> Result<Rc<[Rc<Primitive>]>> {
        let materials = node.materials.iter().map(|material| material.element.typed_id).collect();
        let key = MeshKey { mesh: mesh.element.typed_id, materials };
        if let Some(primitives) = self.meshes.get(&key) {
            return Ok(primitives.clone());
        }
        let parts = mesh.material_parts.iter().filter(|part| part.num_triangles > 0);
        let primitives: Rc<[_]> =
            parts.map(|part| self.read_primitive(mesh, part, node).map(Rc::new)).collect::<Result<_>>()?;
        self.meshes.insert(key, primitives.clone());
        Ok(primitives)
    }

    /// The faces of a mesh that have one material.
    fn read_primitive(&mut self, mesh: &ufbx::Mesh, part: &ufbx::MeshPart, node: &ufbx::Node) -> Result<Primitive> {
        let source_material = node.materials.as_ref().get(part.index as usize).map(|material| &**material);
        let mut builder = PrimitiveBuilder::new(mesh, self.materials.material(source_material)?);
        for face in &part.face_indices {
            builder.add_face(mesh.faces[*face as usize])?;
        }
        let PrimitiveBuilder { mut primitive, file_vertices, .. } = builder;

        self.vertex_count += file_vertices.len() * (1 + morphs(mesh).count());
        ensure!(
            self.vertex_count <= MAX_MORPHED_VERTICES,
            "with their morphs, its vertices are over the limit of {MAX_MORPHED_VERTICES}"
        );
        for morph in morphs(mesh) {
            primitive.morphs.push(read_morph(morph, &file_vertices)?);
        }
        if let Some(skin) = mesh.skin_deformers.iter().next() {
            for set in 0..skin.max_weights_per_vertex.div_ceil(4).min(MAX_JOINT_SETS) {
                primitive
                    .influences
                    .push(file_vertices.iter().map(|vertex| read_influence(skin, *vertex, set)).collect());
            }
        }
        Ok(primitive)
    }
}

/// The file has a normal, a texture coordinate and a colour for each corner of each face. This makes one vertex of the
/// corners that agree in all of those, and in the file's vertex.
struct PrimitiveBuilder<'a> {
    mesh: &'a ufbx::Mesh,
    primitive: Primitive,
    /// For each of our vertices, the file's.
    file_vertices: Vec<usize>,
    vertex_indices: HashMap<VertexKey, u32>,
    /// Room for the corners of one face's triangles.
    corners: Vec<u32>,
}

/// The numbers are held as their bits, so that they can be hashed.
#[derive(PartialEq, Eq, Hash)]
struct VertexKey {
    file_vertex: u32,
    normal: [u32; 3],
    uv: [u32; 2],
    color: [u32; 3],
}

impl<'a> PrimitiveBuilder<'a> {
    fn new(mesh: &'a ufbx::Mesh, material: Rc<Material>) -> Self {
        let primitive = Primitive { material, ..Primitive::default() };
        Self { mesh, primitive, file_vertices: Vec::new(), vertex_indices: HashMap::new(), corners: Vec::new() }
    }

    /// Lines and points are left out.
    fn add_face(&mut self, face: ufbx::Face) -> Result<()> {
        if face.num_indices < 3 {
            return Ok(());
        }
        ensure!(
            face.num_indices as usize <= limits::CONCAVE_CORNERS,
            "a face is over the limit of {} corners",
            limits::CONCAVE_CORNERS
        );
        let triangles = ufbx::triangulate_face_vec(&mut self.corners, self.mesh, face) as usize;
        for index in 0..3 * triangles {
            self.add_corner(self.corners[index] as usize)?;
        }
        Ok(())
    }

    fn add_corner(&mut self, corner: usize) -> Result<()> {
        let mesh = self.mesh;
        let normal =
            mesh.vertex_normal.exists.then(|| vector(mesh.vertex_normal[corner]).unwrap_or_default().as_vec3());
        let uv = mesh.vertex_uv.exists.then(|| uv_from_top(mesh.vertex_uv[corner]));
        let color = mesh.vertex_color.exists.then(|| linear_color(mesh.vertex_color[corner]));
        let file_vertex = mesh.vertex_indices[corner];
        let key = VertexKey {
            file_vertex,
            normal: normal.unwrap_or_default().to_array().map(f32::to_bits),
            uv: uv.unwrap_or_default().to_array().map(f32::to_bits),
            color: color.unwrap_or_default().to_array().map(f32::to_bits),
        };

        let primitive = &mut self.primitive;
        let new_index = self.file_vertices.len() as u32;
        let index = *self.vertex_indices.entry(key).or_insert(new_index);
        primitive.indices.push(index);
        if index != new_index {
            return Ok(());
        }
        self.file_vertices.push(file_vertex as usize);
        primitive.positions.push(vector(mesh.vertex_position[corner])?.as_vec3());
        primitive.normals.extend(normal);
        primitive.uvs[0].extend(uv);
        // Most files' colours are masks for a game's shader, which a textured material must not show.
        if let Some(color) = color
            && primitive.material.maps[Material::COLOR_MAP].is_none()
        {
            primitive.colors.push(color.extend(1.0));
        }
        Ok(())
    }
}

fn uv_from_top(uv: ufbx::Vec2) -> Vec2 {
    Vec2::new(uv.x as f32, 1.0 - uv.y as f32)
}

fn linear_color(srgb: ufbx::Vec4) -> Vec3 {
    DVec3::new(srgb.x, srgb.y, srgb.z).map(|channel| linear_from_srgb(channel.clamp(0.0, 1.0))).as_vec3()
}

fn read_morph(morph: &ufbx::BlendChannel, file_vertices: &[usize]) -> Result<Morph> {
    let mut positions = Vec::new();
    if let Some(shape) = &morph.target_shape {
        for vertex in file_vertices {
            positions.push(vector(ufbx::get_blend_shape_vertex_offset(shape, *vertex))?.as_vec3());
        }
    }
    Ok(Morph { positions, normals: Vec::new() })
}

/// A joint that has lost its bone follows the mesh's own node.
fn read_skin(skin: &ufbx::SkinDeformer, mesh_node: &ufbx::Node) -> Result<Skin> {
    let mut joints = Vec::new();
    for cluster in &skin.clusters {
        let bone = cluster.bone_node.as_deref().and_then(model_index);
        let node = bone.or(model_index(mesh_node)).unwrap_or(0);
        joints.push(Joint { node, inverse_bind: affine(&cluster.geometry_to_bone)? });
    }
    Ok(Skin { joints })
}

/// One set of four of a vertex's joints. ufbx lists the strongest first.
fn read_influence(skin: &ufbx::SkinDeformer, file_vertex: usize, set: usize) -> Influence {
    let mut influence = Influence::default();
    let Some(vertex) = skin.vertices.get(file_vertex) else { return influence };
    let weights = &skin.weights.as_ref()[vertex.weight_begin as usize..][..vertex.num_weights as usize];
    for (index, weight) in weights.iter().skip(4 * set).take(4).enumerate() {
        if weight.weight.is_finite() {
            influence.joints[index] = weight.cluster_index as u16;
            influence.weights[index] = weight.weight.clamp(0.0, 1.0) as f32;
        }
    }
    influence
}
