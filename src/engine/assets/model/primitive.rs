//! The part of a mesh that has one material, and where its morphs and its skin put its vertices.

use std::cell::OnceCell;
use std::rc::Rc;

use glam::{DAffine3, DMat3, DVec3, Vec2, Vec3, Vec4};

use super::material::Material;
use super::triangle_tree::{SkinTree, TriangleTree};
use crate::engine::math::Bounds;

/// A morph's displacement is measured in single precision, so this much of it is allowed for.
const DISPLACEMENT_MARGIN: f64 = 1.001;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topology {
    #[default]
    Triangles,
    Lines,
    Points,
}

/// Vertices with one material. Each list of attributes is empty or as long as `positions`, and indices are in range.
#[derive(Debug, Default)]
pub struct Primitive {
    pub topology: Topology,
    pub indices: Vec<u32>,
    pub positions: Vec<Vec3>,
    /// Without them, faces are shaded flat.
    pub normals: Vec<Vec3>,
    /// Two sets of texture coordinates, from the image's top left.
    pub uvs: [Vec<Vec2>; 2],
    /// Linear.
    pub colors: Vec<Vec4>,
    /// One list for each set of four joints that a vertex may have.
    pub influences: Vec<Vec<Influence>>,
    pub morphs: Vec<Morph>,
    pub material: Rc<Material>,
    pub cache: PrimitiveCache,
}

/// What is worked out from a primitive when it is first asked for.
#[derive(Debug, Default)]
pub struct PrimitiveCache {
    bounds: OnceCell<Bounds>,
    /// The farthest that each morph moves any vertex.
    displacements: OnceCell<Vec<f64>>,
    triangle_tree: OnceCell<TriangleTree>,
    skin_tree: OnceCell<SkinTree>,
}

/// Four of a skin's joints, and how much each moves one vertex.
#[derive(Debug, Clone, Copy, Default)]
pub struct Influence {
    pub joints: [u16; 4],
    pub weights: Vec4,
}

/// What a morph at full weight adds to each vertex. Either list may be empty.
#[derive(Debug, Default)]
pub struct Morph {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
}

pub struct PosedVertex {
    pub position: DVec3,
    /// Of any length.
    pub normal: DVec3,
}

impl Morph {
    fn displacement(&self) -> f64 {
        self.positions.iter().map(|offset| f64::from(offset.length())).fold(0.0, f64::max)
    }
}

// In these methods, `joints` are the skin's matrices, `weights` are the morphs', and `transform` is the node's.
impl Primitive {
    /// Plain triangles, for the built-in shapes.
    pub fn of_triangles(indices: Vec<u32>, positions: Vec<Vec3>, normals: Vec<Vec3>, uvs: Vec<Vec2>) -> Primitive {
        Primitive { indices, positions, normals, uvs: [uvs, Vec::new()], ..Primitive::default() }
    }

    pub fn bounds(&self) -> Bounds {
        *self.cache.bounds.get_or_init(|| Bounds::around(self.positions.iter().map(|position| position.as_dvec3())))
    }

    /// A box that holds it with these weights of its morphs.
    pub fn morphed_bounds(&self, weights: &[f64]) -> Bounds {
        self.bounds().grown(self.morph_displacement(weights))
    }

    /// The farthest that these weights of its morphs can move a vertex.
    pub fn morph_displacement(&self, weights: &[f64]) -> f64 {
        let at_full_weight =
            self.cache.displacements.get_or_init(|| self.morphs.iter().map(Morph::displacement).collect());
        at_full_weight.iter().zip(weights).map(|(distance, weight)| distance * weight.abs() * DISPLACEMENT_MARGIN).sum()
    }

    /// Empty for lines and points.
    pub fn triangles(&self) -> &[[u32; 3]] {
        let (triangles, _) = self.indices.as_chunks();
        if self.topology == Topology::Triangles { triangles } else { &[] }
    }

    /// A search tree over [`Primitive::triangles`] as they lie in the file.
    pub fn triangle_tree(&self) -> &TriangleTree {
        self.cache.triangle_tree.get_or_init(|| TriangleTree::new(self.triangles(), &self.positions))
    }

    /// A search tree over the same triangles, for when a skin or a morph deforms them.
    pub fn skin_tree(&self) -> &SkinTree {
        self.cache.skin_tree.get_or_init(|| {
            let joints_of = |vertex: u32| self.joint_weights(vertex as usize).filter(|(_, weight)| *weight > 0.0);
            SkinTree::new(self.triangles(), &self.positions, joints_of)
        })
    }

    /// Each joint that is listed for a vertex, and its weight, which may be 0.
    pub(super) fn joint_weights(&self, vertex: usize) -> impl Iterator<Item = (u16, f32)> {
        let influences = self.influences.iter().map(move |set| set[vertex]);
        influences.flat_map(|influence| influence.joints.into_iter().zip(influence.weights.to_array()))
    }

    /// Whether its vertices are anywhere but where its node's transform puts them.
    pub fn deforms(&self, joints: &[DAffine3], weights: &[f64]) -> bool {
        let is_skinned = !joints.is_empty() && !self.influences.is_empty();
        is_skinned || weights.iter().take(self.morphs.len()).any(|weight| *weight != 0.0)
    }

    /// Each vertex, morphed and then moved: by its joints if it has any, or else by `transform`.
    pub fn posed_vertices<'a>(
        &'a self,
        transform: &'a DAffine3,
        joints: &'a [DAffine3],
        weights: &'a [f64],
    ) -> impl Iterator<Item = PosedVertex> + 'a {
        let normal_matrix = transform.matrix3.inverse().transpose();
        (0..self.positions.len())
            .map(move |vertex| self.posed_vertex(vertex, transform, &normal_matrix, joints, weights))
    }

    /// The position of one of [`Primitive::posed_vertices`].
    pub fn posed_position(&self, vertex: u32, transform: &DAffine3, joints: &[DAffine3], weights: &[f64]) -> DVec3 {
        self.posed_vertex(vertex as usize, transform, &DMat3::ZERO, joints, weights).position
    }

    pub fn posed_bounds(&self, transform: &DAffine3, joints: &[DAffine3], weights: &[f64]) -> Bounds {
        Bounds::around(self.posed_vertices(transform, joints, weights).map(|vertex| vertex.position))
    }

    /// Always inlined, so that a normal which nobody wants is never worked out.
    #[inline(always)]
    fn posed_vertex(
        &self,
        vertex: usize,
        transform: &DAffine3,
        normal_matrix: &DMat3,
        joints: &[DAffine3],
        weights: &[f64],
    ) -> PosedVertex {
        let value_in = |attribute: &[Vec3]| attribute.get(vertex).map_or(DVec3::ZERO, |value| value.as_dvec3());
        let mut position = value_in(&self.positions);
        let mut normal = value_in(&self.normals);
        for (morph, weight) in self.morphs.iter().zip(weights) {
            if *weight != 0.0 {
                position += value_in(&morph.positions) * *weight;
                normal += value_in(&morph.normals) * *weight;
            }
        }

        let mut skinned_position = DVec3::ZERO;
        let mut skinned_normal = DVec3::ZERO;
        let mut total_weight = 0.0;
        for set in &self.influences {
            let influence = set[vertex];
            for (joint, weight) in influence.joints.into_iter().zip(influence.weights.as_dvec4().to_array()) {
                if weight > 0.0
                    && let Some(matrix) = joints.get(usize::from(joint))
                {
                    skinned_position += matrix.transform_point3(position) * weight;
                    skinned_normal += matrix.transform_vector3(normal) * weight;
                    total_weight += weight;
                }
            }
        }

        if total_weight > 0.0 {
            PosedVertex { position: skinned_position / total_weight, normal: skinned_normal }
        } else {
            PosedVertex { position: transform.transform_point3(position), normal: *normal_matrix * normal }
        }
    }
}
