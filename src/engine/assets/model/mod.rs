//! A model as it is held once read, whatever its file's format. "At rest" means with no clip playing.

mod anatomy;
mod clip;
mod clip_set;
mod lamp;
mod locomotion;
mod material;
mod names;
mod pieces;
mod pose_range;
mod primitive;
mod skull;
mod triangle_tree;

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use glam::DAffine3;

use crate::engine::lens::Lens;
use crate::engine::math::{Bounds, Pose};
use crate::engine::value::Text;
use anatomy::Anatomy;
pub(super) use clip::unit_quaternion;
pub use clip::{Channel, Clip, Interpolation, Track};
use clip_set::ClipSets;
pub use clip_set::{ClipSet, PoseTracks, TrackSource};
pub use lamp::{Lamp, LightKind};
pub use locomotion::RootMotion;
pub use material::{Alpha, Map, Material, Wrap};
pub use names::ClipRole;
pub(super) use names::without_namespace;
pub use pieces::MeshPiece;
pub use pose_range::{PoseRange, RotationRange};
pub use primitive::{Influence, Morph, Primitive, Topology};
pub use triangle_tree::SkinTree;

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
    /// The node that a VRM avatar says is its head.
    pub declared_head: Option<usize>,
    /// Whether it faces -Z, as a VRM avatar of version 0 does.
    pub faces_back: bool,
    /// Copies of this model that have another file's clips, by that file's name.
    pub(super) retargeted: RefCell<BTreeMap<String, Retargeted>>,
    rest_bounds: OnceCell<Bounds>,
    mesh_bounds: OnceCell<Vec<MeshBounds>>,
    mesh_pieces: OnceCell<Vec<MeshPiece>>,
    anatomy: OnceCell<Anatomy>,
    clip_sets: OnceCell<ClipSets>,
}

#[derive(Debug, Clone, Default)]
pub struct ModelNode {
    pub name: Text,
    pub parent: Option<usize>,
    /// At rest, in its parent's space.
    pub pose: Pose,
    pub mesh: Rc<[Rc<Primitive>]>,
    pub skin: Option<usize>,
    /// How much of each morph applies at rest.
    pub weights: Vec<f64>,
    /// The name of each morph.
    pub morphs: Rc<[Text]>,
    pub lens: Option<Lens>,
    pub lamp: Option<Lamp>,
    pub is_hidden: bool,
    /// Whether it is a group in an OBJ. A group is part of one object with its parent or, if it has none, with the
    /// other groups that have none.
    pub is_group: bool,
}

#[derive(Debug, Clone)]
pub struct Skin {
    pub joints: Vec<Joint>,
}

#[derive(Debug, Clone, Copy)]
pub struct Joint {
    pub node: usize,
    /// From the mesh's space into the joint's, as they lay when the skin was bound.
    pub inverse_bind: DAffine3,
}

/// The box round one node's mesh at rest, in the model's space.
#[derive(Debug)]
pub struct MeshBounds {
    pub node: usize,
    pub bounds: Bounds,
}

/// A model with another file's clips in place of its own.
#[derive(Debug)]
pub(super) struct Retargeted {
    /// The model that the clips came from.
    pub source: Rc<Model>,
    pub result: Rc<Model>,
}

impl Model {
    pub fn new(nodes: Vec<ModelNode>, skins: Vec<Skin>, clips: Vec<Clip>) -> Model {
        Model { nodes, skins, clips, ..Model::default() }
    }

    /// The same body with other clips.
    pub(super) fn with_clips(&self, clips: Vec<Clip>) -> Model {
        Model {
            light_scale: self.light_scale,
            declared_head: self.declared_head,
            faces_back: self.faces_back,
            ..Model::new(self.nodes.clone(), self.skins.clone(), clips)
        }
    }

    pub fn anatomy(&self) -> &Anatomy {
        self.anatomy.get_or_init(|| Anatomy::of(self))
    }

    /// A node, then its parent, and so on up to the top.
    pub fn lineage(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |node| self.nodes[*node].parent)
    }

    /// Each node's transform at rest, in the model's space.
    pub fn rest_transforms(&self) -> Vec<DAffine3> {
        self.transforms_with(self.nodes.iter().map(|node| node.pose))
    }

    /// Each node's transform in the model's space, given each one's pose in its parent's.
    fn transforms_with(&self, poses: impl IntoIterator<Item = Pose>) -> Vec<DAffine3> {
        let mut transforms: Vec<DAffine3> = Vec::with_capacity(self.nodes.len());
        for (node, pose) in self.nodes.iter().zip(poses) {
            transforms.push(match node.parent {
                Some(parent) => transforms[parent] * pose.affine(),
                None => pose.affine(),
            });
        }
        transforms
    }

    pub fn rest_bounds(&self) -> Bounds {
        *self
            .rest_bounds
            .get_or_init(|| self.mesh_bounds().iter().fold(Bounds::EMPTY, |all, mesh| all.union(mesh.bounds)))
    }

    /// One for each node that has a mesh.
    pub fn mesh_bounds(&self) -> &[MeshBounds] {
        self.mesh_bounds.get_or_init(|| {
            let transforms = self.rest_transforms();
            let mut all = Vec::new();
            for (index, node) in self.nodes.iter().enumerate() {
                if node.mesh.is_empty() {
                    continue;
                }
                let joints = self.joint_matrices(node, |joint| transforms[joint]);
                let mut bounds = Bounds::EMPTY;
                for primitive in node.mesh.iter() {
                    bounds = bounds.union(primitive.posed_bounds(&transforms[index], &joints, &node.weights));
                }
                all.push(MeshBounds { node: index, bounds });
            }
            all
        })
    }

    /// The joints of the node's skin, if it has one.
    pub fn joints_of(&self, node: &ModelNode) -> &[Joint] {
        node.skin.map_or(&[], |skin| &self.skins[skin].joints)
    }

    /// For each joint of the node's skin, the matrix that moves a vertex with it. `transform_of` says where a joint's
    /// node is.
    pub fn joint_matrices(&self, node: &ModelNode, mut transform_of: impl FnMut(usize) -> DAffine3) -> Vec<DAffine3> {
        self.joints_of(node).iter().map(|joint| transform_of(joint.node) * joint.inverse_bind).collect()
    }
}
