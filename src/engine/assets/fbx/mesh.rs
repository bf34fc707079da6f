//! FBX meshes, with their skins and their morphs.

use std::collections::HashMap;
use std::rc::Rc;

use glam::{Vec2, Vec3, Vec4};

use super::material::Materials;
use super::{affine, slot, vector};
use crate::engine::assets::{Assets, ModelNode, Morph, Primitive, Skin};
use crate::engine::error::{Result, ensure};
use crate::engine::limits;
use crate::engine::math::linear_from_srgb;
use crate::engine::value::finite;

pub struct Reader<'a> {
    pub materials: Materials<'a>,
    pub skins: Vec<Skin>,
    /// By the numbers of a mesh and of the materials that a node gives it.
    made: HashMap<Vec<u32>, Rc<[Rc<Primitive>]>>,
    /// Vertices so far, counted once more for each morph.
    vertices: usize,
}

/// A mesh's morphs, in the order of its weights.
pub fn channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    mesh.blend_deformers.iter().flat_map(|deformer| deformer.channels.iter()).map(|channel| &**channel)
}

/// A morph's name, without that of its deformer.
pub fn morph_name(channel: &ufbx::BlendChannel) -> &str {
    channel.element.name.rsplit('.').next().unwrap_or_default()
}

impl<'a> Reader<'a> {
    pub fn new(assets: &'a Assets, file: &'a str) -> Reader<'a> {
        Reader { materials: Materials::new(assets, file), skins: Vec::new(), made: HashMap::new(), vertices: 0 }
    }

    /// Gives a node the mesh that the file's has, if any.
    pub fn dress(&mut self, node: &mut ModelNode, given: &ufbx::Node) -> Result<()> {
        let Some(mesh) = given.mesh.as_ref().filter(|mesh| mesh.vertex_position.exists) else { return Ok(()) };
        let key: Vec<u32> =
            given.materials.iter().map(|it| it.element.typed_id).chain([mesh.element.typed_id]).collect();
        if !self.made.contains_key(&key) {
            let parts = mesh.material_parts.iter().filter(|part| part.num_triangles > 0);
            let primitives = parts.map(|part| self.primitive(mesh, part, given).map(Rc::new)).collect::<Result<_>>()?;
            self.made.insert(key.clone(), primitives);
        }
        node.mesh = self.made[&key].clone();
        node.morphs = channels(mesh).map(|it| morph_name(it).into()).collect();
        node.weights = channels(mesh).map(|channel| finite(channel.weight)).collect::<Result<_>>()?;
        if let Some(skin) = mesh.skin_deformers.iter().next() {
            let joint = |cluster: &ufbx::SkinCluster| {
                Ok((
                    cluster.bone_node.as_ref().and_then(|it| slot(it)).or(slot(given)).unwrap_or(0),
                    affine(&cluster.geometry_to_bone)?,
                ))
            };
            node.skin = Some(self.skins.len());
            self.skins.push(Skin { joints: skin.clusters.iter().map(|it| joint(it)).collect::<Result<_>>()? });
        }
        Ok(())
    }

    fn primitive(&mut self, mesh: &ufbx::Mesh, part: &ufbx::MeshPart, node: &ufbx::Node) -> Result<Primitive> {
        let material = self.materials.get(node.materials.as_ref().get(part.index as usize).map(|it| &**it))?;
        let mut primitive = Primitive { material, ..Primitive::default() };
        let mut known = HashMap::new();
        // For each of our vertices, the file's.
        let mut sources = Vec::new();
        let mut corners = Vec::new();
        for face in part.face_indices.iter().map(|face| mesh.faces[*face as usize]).filter(|face| face.num_indices >= 3)
        {
            ensure!(
                face.num_indices as usize <= limits::CONCAVE_CORNERS,
                "a face is over the limit of {} corners",
                limits::CONCAVE_CORNERS
            );
            let triangles = ufbx::triangulate_face_vec(&mut corners, mesh, face) as usize;
            for corner in corners[..3 * triangles].iter().map(|corner| *corner as usize) {
                let normal =
                    mesh.vertex_normal.exists.then(|| vector(mesh.vertex_normal[corner]).unwrap_or_default().as_vec3());
                let uv = mesh
                    .vertex_uv
                    .exists
                    .then(|| mesh.vertex_uv[corner])
                    .map(|uv| Vec2::new(uv.x as f32, 1.0 - uv.y as f32));
                let color = mesh.vertex_color.exists.then(|| mesh.vertex_color[corner]);
                let color = color
                    .map(|it| Vec3::from([it.x, it.y, it.z].map(|it| linear_from_srgb(it.clamp(0.0, 1.0)) as f32)));
                let looks = [normal, uv.map(|uv| uv.extend(0.0)), color]
                    .map(|it| it.unwrap_or_default().to_array().map(f32::to_bits));
                let source = mesh.vertex_indices[corner];
                let next = sources.len() as u32;
                let index = *known.entry((source, looks)).or_insert(next);
                primitive.indices.push(index);
                if index == next {
                    sources.push(source as usize);
                    primitive.positions.push(vector(mesh.vertex_position[corner])?.as_vec3());
                    primitive.normals.extend(normal);
                    primitive.uvs[0].extend(uv);
                    // Most files' colours are masks for a game's shader, which a textured material must not show.
                    primitive
                        .colors
                        .extend(color.filter(|_| primitive.material.maps[0].is_none()).map(|rgb| rgb.extend(1.0)));
                }
            }
        }
        self.vertices += sources.len() * (1 + channels(mesh).count());
        ensure!(
            self.vertices <= 4 * limits::VERTICES,
            "with their morphs, its vertices are over the limit of {}",
            4 * limits::VERTICES
        );
        for channel in channels(mesh) {
            let shape =
                channel.target_shape.iter().flat_map(|shape| sources.iter().map(move |source| (shape, *source)));
            let moves =
                shape.map(|(shape, source)| Ok(vector(ufbx::get_blend_shape_vertex_offset(shape, source))?.as_vec3()));
            primitive.morphs.push(Morph { positions: moves.collect::<Result<_>>()?, normals: Vec::new() });
        }
        if let Some(skin) = mesh.skin_deformers.iter().next() {
            let sets = 0..skin.max_weights_per_vertex.div_ceil(4).min(2);
            primitive.influences =
                sets.map(|set| sources.iter().map(|source| influences(skin, *source, set)).collect()).collect();
        }
        Ok(primitive)
    }
}

/// One set of four of a vertex's joints. ufbx lists the strongest first.
fn influences(skin: &ufbx::SkinDeformer, vertex: usize, set: usize) -> ([u16; 4], Vec4) {
    let mut joints = [0; 4];
    let mut weights = Vec4::ZERO;
    let own = skin
        .vertices
        .get(vertex)
        .map_or(&[][..], |it| &skin.weights.as_ref()[it.weight_begin as usize..][..it.num_weights as usize]);
    for (at, weight) in own.iter().skip(4 * set).take(4).enumerate().filter(|(_, it)| it.weight.is_finite()) {
        joints[at] = weight.cluster_index as u16;
        weights[at] = weight.weight.clamp(0.0, 1.0) as f32;
    }
    (joints, weights)
}
