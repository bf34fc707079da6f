//! A model as it is held once read, whatever its file's format.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use glam::{Affine2, DAffine3, DMat3, DVec3, Vec2, Vec3, Vec4};
use parry3d_f64::bounding_volume::Aabb;
use parry3d_f64::partitioning::{Bvh, BvhBuildStrategy};

use super::anatomy::Anatomy;
use super::limbs::{Limbs, Posture};
use super::retarget::Lent;
use super::{Clip, Image};
use crate::engine::lens::Lens;
use crate::engine::math::{Bounds, Pose};
use crate::engine::value::{Color, Text, choice};

#[derive(Debug, Default)]
pub struct Model {
    /// Each comes after its parent.
    pub nodes: Vec<ModelNode>,
    pub skins: Vec<Skin>,
    pub clips: Vec<Clip>,
    /// What the user should know of the file that is no error.
    pub notes: Vec<String>,
    /// What its lights are multiplied by unless the script says otherwise, if not 1.
    pub light_scale: Option<f64>,
    /// What a VRM avatar says of itself: its head, and that it faces -Z.
    pub declared_head: Option<usize>,
    pub faces_back: bool,
    /// Itself with other files' clips, by those files' names.
    pub(super) lent: RefCell<BTreeMap<String, Lent>>,
    rest_bounds: OnceCell<Bounds>,
    rest_boxes: OnceCell<Vec<(usize, Bounds)>>,
    anatomy: OnceCell<Anatomy>,
}

#[derive(Debug, Clone, Default)]
pub struct ModelNode {
    pub name: Text,
    pub parent: Option<usize>,
    pub pose: Pose,
    pub mesh: Rc<[Rc<Primitive>]>,
    pub skin: Option<usize>,
    /// How much of each morph applies at rest, and each one's name.
    pub weights: Vec<f64>,
    pub morphs: Rc<[Text]>,
    pub lens: Option<Lens>,
    pub lamp: Option<Lamp>,
    pub is_hidden: bool,
    /// Whether it is a group in an OBJ, and so part of one object with its parent, or else with the other loose groups.
    pub is_group: bool,
}

#[derive(Debug, Clone)]
pub struct Skin {
    /// Each joint's node, and the way from the mesh into that joint's space.
    pub joints: Vec<(usize, DAffine3)>,
}

choice!(LightKind { Sun = "sun", Point = "point", Spot = "spot" });

/// A light, which shines along its node's -Z.
#[derive(Debug, Clone, PartialEq)]
pub struct Lamp {
    pub kind: LightKind,
    pub color: Color,
    /// At 1, a white surface that faces a sun, or a lamp 3 m away, is lit to white.
    pub intensity: f64,
    pub shadows: bool,
    /// The full width of a spot's cone, in degrees.
    pub angle: f64,
    /// The share of the cone over which it fades.
    pub softness: f64,
    /// The metres at which a lamp has faded to nothing.
    pub range: Option<f64>,
}

impl Lamp {
    /// A lamp's light at d metres is its intensity × this / (1 + d²).
    pub const REACH: f64 = 10.0;

    /// For a scene with no light: a sun over the left shoulder of a camera that looks down -Z, and the way that it shines.
    pub fn daylight() -> (Lamp, DVec3) {
        (Lamp { intensity: 0.9, shadows: true, ..Lamp::default() }, DVec3::new(0.4, -0.75, -0.62))
    }
}

impl Default for Lamp {
    fn default() -> Lamp {
        let (kind, shadows, range) = Default::default();
        Lamp { kind, color: Color::WHITE, intensity: 1.0, shadows, angle: 45.0, softness: 0.25, range }
    }
}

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
    /// From the image's top left.
    pub uvs: [Vec<Vec2>; 2],
    /// Linear.
    pub colors: Vec<Vec4>,
    /// Sets of four joints and their weights.
    pub influences: Vec<Vec<([u16; 4], Vec4)>>,
    pub morphs: Vec<Morph>,
    pub material: Rc<Material>,
    pub(super) bounds: OnceCell<Bounds>,
    /// How far each morph moves any vertex.
    pub(super) reaches: OnceCell<Vec<f64>>,
    pub(super) tree: OnceCell<Bvh>,
    pub(super) limbs: OnceCell<Limbs>,
}

#[derive(Debug, Default)]
pub struct Morph {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Alpha {
    Opaque,
    /// Whole where the opacity reaches this, and absent elsewhere.
    Mask(f32),
    Blend,
}

#[derive(Debug, Clone)]
pub struct Material {
    /// Linear, with opacity.
    pub color: Vec4,
    pub emissive: Vec3,
    pub metallic: f32,
    pub roughness: f32,
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    pub alpha: Alpha,
    pub unlit: bool,
    pub double_sided: bool,
    /// Colour, emission, metallic and roughness, normal, occlusion.
    pub maps: [Option<Map>; 5],
}

impl Default for Material {
    fn default() -> Material {
        Material {
            color: Vec4::ONE,
            emissive: Vec3::ZERO,
            metallic: 0.0,
            roughness: 1.0,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            alpha: Alpha::Opaque,
            unlit: false,
            double_sided: false,
            maps: Default::default(),
        }
    }
}

impl Material {
    /// Sets how solid it is, from 0 to 1.
    pub(super) fn set_opacity(&mut self, opacity: f32) {
        self.color.w = opacity.clamp(0.0, 1.0);
        self.alpha = if self.color.w < 1.0 { Alpha::Blend } else { Alpha::Opaque };
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    #[default]
    Repeat,
    Clamp,
    Mirror,
}

/// An image, and how it lies on a surface.
#[derive(Debug, Clone)]
pub struct Map {
    pub image: Rc<Image>,
    pub wrap: [Wrap; 2],
    pub pixelated: bool,
    pub second_uvs: bool,
    pub transform: Affine2,
}

impl Map {
    pub fn plain(image: Rc<Image>) -> Map {
        Map { image, wrap: Default::default(), pixelated: false, second_uvs: false, transform: Affine2::IDENTITY }
    }
}

impl Model {
    pub fn new(nodes: Vec<ModelNode>, skins: Vec<Skin>, clips: Vec<Clip>) -> Model {
        Model { nodes, skins, clips, ..Model::default() }
    }

    /// The same body with other clips.
    pub(super) fn with_clips(&self, clips: Vec<Clip>) -> Model {
        let Model { light_scale, declared_head, faces_back, .. } = *self;
        Model { light_scale, declared_head, faces_back, ..Model::new(self.nodes.clone(), self.skins.clone(), clips) }
    }

    pub fn anatomy(&self) -> &Anatomy {
        self.anatomy.get_or_init(|| Anatomy::of(self))
    }

    /// Each node's place in the model, with no clip playing.
    pub fn rest_places(&self) -> Vec<DAffine3> {
        self.places_with(self.nodes.iter().map(|node| node.pose))
    }

    /// The same, with these poses for its nodes.
    pub(super) fn places_with(&self, poses: impl IntoIterator<Item = Pose>) -> Vec<DAffine3> {
        let mut places: Vec<DAffine3> = Vec::with_capacity(self.nodes.len());
        for (node, pose) in self.nodes.iter().zip(poses) {
            places.push(node.parent.map_or(pose.affine(), |parent| places[parent] * pose.affine()));
        }
        places
    }

    pub fn rest_bounds(&self) -> Bounds {
        *self.rest_bounds.get_or_init(|| self.rest_boxes().iter().map(|it| it.1).fold(Bounds::EMPTY, Bounds::union))
    }

    /// Each node that has a mesh, and the box round that mesh in the model with no clip playing.
    pub fn rest_boxes(&self) -> &[(usize, Bounds)] {
        self.rest_boxes.get_or_init(|| {
            let places = self.rest_places();
            let meshes = self.nodes.iter().enumerate().filter(|(_, node)| !node.mesh.is_empty());
            let each = meshes.map(|(index, node)| {
                let joints = self.joint_matrices(node, |joint| places[joint]);
                let boxes = node.mesh.iter().map(|it| it.posed_bounds(&places[index], &joints, &node.weights));
                (index, boxes.fold(Bounds::EMPTY, Bounds::union))
            });
            each.collect()
        })
    }

    /// For each joint of the node's skin, the way from the mesh to wherever `place` puts that joint.
    pub fn joint_matrices(&self, node: &ModelNode, mut place: impl FnMut(usize) -> DAffine3) -> Vec<DAffine3> {
        let joints = node.skin.iter().flat_map(|skin| &self.skins[*skin].joints);
        joints.map(|(joint, bind)| place(*joint) * *bind).collect()
    }
}

impl Primitive {
    /// Plain triangles, for the built-in shapes.
    pub fn of_triangles(indices: Vec<u32>, positions: Vec<Vec3>, normals: Vec<Vec3>, uvs: Vec<Vec2>) -> Primitive {
        Primitive { indices, positions, normals, uvs: [uvs, Vec::new()], ..Primitive::default() }
    }

    pub fn bounds(&self) -> Bounds {
        *self.bounds.get_or_init(|| Bounds::around(self.positions.iter().map(|position| position.as_dvec3())))
    }

    /// A box that holds it with these weights of its morphs.
    pub fn morphed_bounds(&self, weights: &[f64]) -> Bounds {
        self.bounds().grown(self.reach(weights))
    }

    /// The farthest that these weights of its morphs can move a vertex.
    pub fn reach(&self, weights: &[f64]) -> f64 {
        let farthest = |morph: &Morph| morph.positions.iter().map(|it| f64::from(it.length())).fold(0.0, f64::max);
        let reaches = self.reaches.get_or_init(|| self.morphs.iter().map(farthest).collect());
        reaches.iter().zip(weights).map(|(reach, weight)| reach * weight.abs() * 1.001).sum()
    }

    pub fn triangles(&self) -> &[[u32; 3]] {
        if self.topology == Topology::Triangles { self.indices.as_chunks().0 } else { &[] }
    }

    /// A search tree over [`Primitive::triangles`] as they lie in the file.
    pub fn tree(&self) -> &Bvh {
        self.tree.get_or_init(|| {
            let boxes = self.triangles().iter().map(|corners| {
                let bounds = Bounds::around(corners.map(|corner| self.positions[corner as usize].as_dvec3()));
                Aabb::new(bounds.min, bounds.max)
            });
            Bvh::from_iter(BvhBuildStrategy::Binned, boxes.enumerate())
        })
    }

    /// The same for when it is bent.
    pub fn limbs(&self) -> &Limbs {
        self.limbs.get_or_init(|| Limbs::of(self))
    }

    /// The joints that have a say in a vertex, and their shares.
    pub(super) fn pulls(&self, vertex: usize) -> impl Iterator<Item = (usize, f64)> {
        let sets = self.influences.iter().map(move |set| set[vertex]);
        let all = sets.flat_map(|(joints, shares)| (0..4).map(move |n| (joints[n].into(), shares[n].into())));
        all.filter(|(_, share)| *share > 0.0)
    }

    /// Whether its vertices are anywhere but where its node's place puts them.
    pub fn deforms(&self, joints: &[DAffine3], weights: &[f64]) -> bool {
        (!joints.is_empty() && !self.influences.is_empty())
            || self.morphs.iter().zip(weights).any(|(_, weight)| *weight != 0.0)
    }

    /// Each vertex's position and normal, morphed and then placed: by its joints if it has any, else by `place`.
    pub fn posed<'a>(
        &'a self,
        place: &'a DAffine3,
        joints: &'a [DAffine3],
        weights: &'a [f64],
    ) -> impl Iterator<Item = (DVec3, DVec3)> + 'a {
        let turn = place.matrix3.inverse().transpose();
        (0..self.positions.len()).map(move |vertex| self.vertex(vertex, (place, &turn), joints, weights))
    }

    /// One of those positions.
    pub fn posed_position(&self, vertex: u32, posture: &Posture, weights: &[f64]) -> DVec3 {
        self.vertex(vertex as usize, (&posture.place, &DMat3::ZERO), &posture.joints, weights).0
    }

    /// Always inlined, so that a normal which nobody wants is never worked out.
    #[inline(always)]
    fn vertex(
        &self,
        vertex: usize,
        (place, turn): (&DAffine3, &DMat3),
        joints: &[DAffine3],
        weights: &[f64],
    ) -> (DVec3, DVec3) {
        let at = |list: &[Vec3]| list.get(vertex).map_or(DVec3::ZERO, |v| v.as_dvec3());
        let mut position = at(&self.positions);
        let mut normal = at(&self.normals);
        for (morph, weight) in self.morphs.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
            position += at(&morph.positions) * *weight;
            normal += at(&morph.normals) * *weight;
        }
        let mut moved = DVec3::ZERO;
        let mut turned = DVec3::ZERO;
        let mut total = 0.0;
        for (indices, shares) in self.influences.iter().map(|set| set[vertex]) {
            for (index, share) in indices.into_iter().zip(shares.as_dvec4().to_array()) {
                if let Some(joint) = joints.get(usize::from(index)).filter(|_| share > 0.0) {
                    moved += joint.transform_point3(position) * share;
                    turned += joint.transform_vector3(normal) * share;
                    total += share;
                }
            }
        }
        if total > 0.0 { (moved / total, turned) } else { (place.transform_point3(position), *turn * normal) }
    }

    pub fn posed_bounds(&self, place: &DAffine3, joints: &[DAffine3], weights: &[f64]) -> Bounds {
        Bounds::around(self.posed(place, joints, weights).map(|(position, _)| position))
    }
}
