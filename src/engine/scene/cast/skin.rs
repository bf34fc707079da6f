//! How a part that a skin or morphs deform is posed, in the form in which a cast searches its meshes.

use std::cell::{Cell, OnceCell};

use glam::{Affine3A, DAffine3, DVec3};

use crate::engine::assets::{Primitive, SkinTree};
use crate::engine::math::Bounds;
use crate::engine::math::box_tree::{FourBoxes, ROOT, Region, SINGLE_ROUNDING};
use crate::engine::scene::{Part, Scene};

/// What posing one joint costs the script's budget, in Lua instructions.
const JOINT_COST: usize = 10;
/// Making room to keep this many branches' boxes costs about as much as posing one branch.
const BRANCHES_KEPT_PER_POSED: usize = 8;

pub struct SkinPose {
    /// One for each joint of the skin. Those that move no vertex of this part are not worked out.
    pub joints: Vec<DAffine3>,
    /// The same and then the node's own, in single precision, relative to the origin of `region`.
    single_joints: Vec<Affine3A>,
    /// Its origin is the node's.
    pub region: Region,
    /// For each of the part's meshes. None for one that is searched as rigid.
    pub meshes: Vec<Option<PosedMesh>>,
}

/// The posed boxes of one mesh's tree, as far as they are known.
pub struct PosedMesh {
    /// The farthest that morphs move a vertex.
    displacement: f64,
    /// Every search begins with these, and they have the most joints.
    root: FourBoxes,
    /// How many branches searches have posed. Once that has cost as much as room to keep them all, they are kept.
    posed_count: Cell<usize>,
    kept: OnceCell<Box<[OnceCell<FourBoxes>]>>,
}

impl SkinPose {
    /// `place` is the part's world matrix.
    pub fn new(scene: &Scene, part: &Part, place: &DAffine3) -> SkinPose {
        let model = scene.model_of(part);
        let skin = if model.is_some() { part.asset.joints_of(part.source()) } else { &[] };
        let meshes = part.source().mesh.iter();
        let farthest_vertex =
            meshes.clone().map(|mesh| mesh.morphed_bounds(&part.weights)).fold(DVec3::ZERO, |far, bounds| {
                if bounds.is_empty() { far } else { far.max(bounds.min.abs()).max(bounds.max.abs()) }
            });
        let mut extent = 0.0;
        let mut relative_to_node = |matrix: &DAffine3| {
            let translation = matrix.translation - place.translation;
            extent = (matrix.matrix3.abs() * farthest_vertex + translation.abs()).max_element().max(extent);
            Affine3A { matrix3: matrix.matrix3.as_mat3().into(), translation: translation.as_vec3a() }
        };

        let mut joints = vec![DAffine3::ZERO; skin.len()];
        let mut single_joints = vec![relative_to_node(place); skin.len() + 1];
        if let Some(model) = model.filter(|_| !skin.is_empty()) {
            let skinned = meshes.filter(|mesh| !mesh.influences.is_empty());
            for index in skinned.flat_map(|mesh| mesh.skin_tree().joints()).filter(|index| *index < skin.len()) {
                let is_posed_already = joints[index] != DAffine3::ZERO;
                if !is_posed_already {
                    scene.work.charge_budget(JOINT_COST);
                    joints[index] = scene.world_matrix(model.parts[skin[index].node]) * skin[index].inverse_bind;
                    single_joints[index] = relative_to_node(&joints[index]);
                }
            }
        }
        SkinPose {
            joints,
            single_joints,
            region: Region { origin: place.translation, extent },
            meshes: part.source().mesh.iter().map(|_| None).collect(),
        }
    }

    /// Metres by which rounding may have made a posed box too small.
    pub fn rounding(&self) -> f64 {
        f64::from(SINGLE_ROUNDING) * self.region.extent
    }

    /// Boxes that hold the children of a branch of a mesh's tree, relative to the origin of `region`.
    #[inline]
    pub fn boxes_of(&self, mesh: &PosedMesh, tree: &SkinTree, branch: usize) -> FourBoxes {
        if branch == ROOT {
            return mesh.root;
        }
        let pose = || self.pose_branch(tree, branch, mesh.displacement);
        let branch_count = tree.at_rest.tree.branches().len();
        if mesh.posed_count.get() * BRANCHES_KEPT_PER_POSED < branch_count {
            mesh.posed_count.update(|count| count + 1);
            return pose();
        }
        let kept = mesh.kept.get_or_init(|| vec![OnceCell::new(); branch_count].into());
        *kept[branch].get_or_init(pose)
    }

    #[inline]
    fn pose_branch(&self, tree: &SkinTree, branch: usize, displacement: f64) -> FourBoxes {
        // A joint that the skin lacks is taken for the node.
        let matrix_of = |joint: usize| &self.single_joints[joint.min(self.joints.len())];
        tree.posed_boxes(branch, matrix_of, displacement as f32)
    }

    /// Readies the part's mesh of this number for searches, and returns a box in the world that holds its triangles.
    pub fn pose_root(&mut self, number: usize, mesh: &Primitive, weights: &[f64]) -> Bounds {
        let Some(root) = mesh.skin_tree().at_rest.tree.branches().get(ROOT) else { return Bounds::EMPTY };
        let displacement = mesh.morph_displacement(weights);
        let boxes = self.pose_branch(mesh.skin_tree(), ROOT, displacement);
        self.meshes[number] =
            Some(PosedMesh { displacement, root: boxes, posed_count: Cell::new(0), kept: OnceCell::new() });
        let mut bounds = Bounds::EMPTY;
        for lane in 0..root.children().len() {
            let centre = self.region.origin + DVec3::from(boxes.centres.map(|axis| f64::from(axis[lane])));
            let half_size = DVec3::from(boxes.half_sizes.map(|axis| f64::from(axis[lane])));
            bounds = bounds.union(Bounds { min: centre - half_size, max: centre + half_size });
        }
        bounds.grown(self.rounding())
    }
}
