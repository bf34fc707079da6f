//! Works out the poses of a model's parts from its posture, and keeps them until that changes.

use std::cell::RefMut;

use glam::{DAffine3, DMat3, DVec3};

use super::KEPT_POSTURES;
use super::clip_bounds::KnownBounds;
use super::head_turn::TurnedBones;
use crate::engine::math::Pose;
use crate::engine::scene::cache::SparseList;
use crate::engine::scene::clip_layer::mixed_pose;
use crate::engine::scene::{ModelBody, Node, Part, Scene};
use crate::engine::value::NodeId;

/// About what the cache takes once a frame has been drawn: two poses and two matrices.
pub const CACHE_BYTES_PER_PART: usize = 2 * (size_of::<Pose>() + size_of::<DAffine3>());

/// What has been worked out so far. Parts are known by their indices.
#[derive(Default)]
pub(super) struct PoseCache {
    /// For each kept posture, the poses that its layers give.
    clip_poses: [SparseList<Pose>; KEPT_POSTURES],
    /// For each kept posture.
    pub turned_bones: [Option<TurnedBones>; KEPT_POSTURES],
    /// From each part's space to the model's, in the present posture.
    matrices: SparseList<DAffine3>,
    /// The same at one moment between two ticks, for the frame that lies there.
    matrices_between: SparseList<DAffine3>,
    moment: Option<Moment>,
    displacement: Option<Displacement>,
    pub clip_bounds: Option<KnownBounds>,
}

/// All from outside a model that decides where its parts are between two ticks.
#[derive(Clone, Copy, PartialEq)]
struct Moment {
    epoch: u64,
    share: f64,
    has_cut: bool,
    has_any_jumped: bool,
}

/// How far a body is from its rest pose in the world, while its model has these axes there.
#[derive(Clone, Copy)]
struct Displacement {
    axes: DMat3,
    vector: DVec3,
}

impl PoseCache {
    /// Forgets what depends on the poses of several parts.
    #[inline]
    pub fn forget_chains(&mut self) {
        self.turned_bones.fill(None);
        self.matrices.clear();
        self.moment = None;
        self.displacement = None;
    }

    #[inline]
    pub fn forget_poses(&mut self) {
        self.forget_chains();
        for poses in &mut self.clip_poses {
            poses.clear();
        }
    }
}

/// A model, with its cache borrowed. While one lives, the scene must be asked for no pose of that model's parts.
///
/// In its methods, `place` says which of the kept postures is meant, and `index` which part.
pub(super) struct PosedModel<'a> {
    scene: &'a Scene,
    id: NodeId,
    pub body: &'a ModelBody,
    pub cache: RefMut<'a, PoseCache>,
}

impl<'a> PosedModel<'a> {
    /// None unless the node is a model.
    #[inline]
    pub fn of(scene: &'a Scene, id: NodeId) -> Option<PosedModel<'a>> {
        let body = scene.get(id)?.model()?;
        let cache = RefMut::map(body.postures.cache.borrow_mut(), |cache| &mut **cache.get_or_insert_default());
        Some(PosedModel { scene, id, body, cache })
    }

    /// None if the part has been destroyed.
    #[inline]
    fn node(&self, index: usize) -> Option<&'a Node> {
        self.scene.get(self.body.parts[index])
    }

    /// A part's pose before the head is turned.
    pub fn unturned_pose(&mut self, place: usize, index: usize) -> Pose {
        let posture = &self.body.postures.newest_first[place];
        let is_stored = posture.layers.is_empty() || posture.stored_parts.binary_search(&index).is_ok();
        if !is_stored && let Some(pose) = self.cache.clip_poses[place].get(index) {
            return *pose;
        }
        let stored = self.node(index).map_or(&self.body.asset.nodes[index].pose, |node| &node.local);
        if is_stored {
            return *stored;
        }
        let pose = mixed_pose(&posture.layers, index, stored);
        self.cache.clip_poses[place].insert(index, self.body.parts.len(), pose);
        pose
    }

    /// A part's pose in its parent's space.
    #[inline]
    pub fn pose(&mut self, place: usize, index: usize) -> Pose {
        let mut pose = self.unturned_pose(place, index);
        if let Some(rotation) = self.turned_rotation(place, index) {
            pose.rotation = rotation;
        }
        pose
    }

    /// From a part's space to the model's. None if it, or a part above it, is gone or has been given another parent.
    #[inline]
    fn matrix(&mut self, index: usize) -> Option<&DAffine3> {
        if self.cache.matrices.get(index).is_none() {
            self.add_matrix(index)?;
        }
        self.cache.matrices.get(index)
    }

    fn add_matrix(&mut self, index: usize) -> Option<()> {
        let parent = self.parent_as_in_file(index)?;
        let mut matrix = self.pose(0, index).affine();
        if let Some(parent) = parent {
            matrix = *self.matrix(parent)? * matrix;
        }
        self.cache.matrices.insert(index, self.body.parts.len(), matrix);
        Some(())
    }

    /// The index of a part's parent, if that is another part. The outer None is for a part that is not where its file
    /// has it in the tree.
    #[inline]
    fn parent_as_in_file(&self, index: usize) -> Option<Option<usize>> {
        let source = &self.body.asset.nodes[index];
        let is_in_place = self.node(index)?.parent == Some(self.body.parent_in_file(self.id, source));
        is_in_place.then_some(source.parent)
    }
}

impl Scene {
    /// A part's pose in its parent's space, at the end of the tick that was `ticks_ago`, as its model's posture tells
    /// it. That is so only if nothing has been stored in the part's node since.
    pub(in crate::engine::scene) fn pose_by_posture(&self, node: &Node, part: &Part, ticks_ago: usize) -> Pose {
        let Some(postures) = self.postures(part.model) else { return node.local };
        let place = postures.place_of(self.epoch, ticks_ago);
        let posture = &postures.newest_first[place];
        if posture.layers.is_empty() && posture.head_turn.is_none() {
            return node.local;
        }
        PosedModel::of(self, part.model).map_or(node.local, |mut model| model.pose(place, part.index))
    }

    /// Whether the posture of a part's model has changed in this tick.
    pub(in crate::engine::scene) fn has_new_posture(&self, part: &Part) -> bool {
        self.postures(part.model).is_some_and(|postures| postures.epoch == self.epoch)
    }

    /// From a part's space to its model's. None if the tree between the two is not as their file has it.
    #[inline]
    pub(in crate::engine::scene) fn matrix_in_model(&self, part: &Part) -> Option<DAffine3> {
        PosedModel::of(self, part.model)?.matrix(part.index).copied()
    }

    /// The same, `share` of the way from the last tick to this one. A part that is still gets the same bits.
    pub(in crate::engine::scene) fn matrix_in_model_between(&self, node: &Node, share: f64) -> Option<DAffine3> {
        let part = node.part.as_ref()?;
        let moment = Moment { epoch: self.epoch, share, has_cut: self.has_cut, has_any_jumped: self.has_any_jumped() };
        let mut posed = PosedModel::of(self, part.model)?;
        if posed.cache.moment.replace(moment) != Some(moment) {
            posed.cache.matrices_between.clear();
        }
        if let Some(matrix) = posed.cache.matrices_between.get(part.index) {
            return Some(*matrix);
        }
        let parts = &posed.body.parts;
        let parent = posed.parent_as_in_file(part.index)?;
        drop(posed);

        let mut matrix = self.local_between(node, share).affine();
        if let Some(parent) = parent {
            matrix = self.matrix_in_model_between(&self[parts[parent]], share)? * matrix;
        }
        PosedModel::of(self, part.model)?.cache.matrices_between.insert(part.index, parts.len(), matrix);
        Some(matrix)
    }

    /// How far a model's body is from its rest pose, in the world. `axes` are the model's own there.
    ///
    /// It is the median over some landmarks, so that a swinging limb, or one moving boat in a model of a harbour,
    /// counts for nothing. Nor does a landmark that has been attached elsewhere.
    pub(in crate::engine::scene) fn body_displacement(&self, model: NodeId, axes: DMat3) -> DVec3 {
        let Some(mut posed) = PosedModel::of(self, model) else { return DVec3::ZERO };
        if let Some(known) = posed.cache.displacement.filter(|known| known.axes == axes) {
            return known.vector;
        }
        let anatomy = posed.body.asset.anatomy();
        let mut displacements = Vec::with_capacity(anatomy.landmarks.len());
        for &index in &anatomy.landmarks {
            if let Some(matrix) = posed.matrix(index) {
                displacements.push(axes * (matrix.translation - anatomy.rest_transforms[index].translation));
            }
        }
        let vector = median(&mut displacements);
        posed.cache.displacement = Some(Displacement { axes, vector });
        vector
    }
}

/// The median along each axis, or zero for no vectors. It reorders them.
fn median(vectors: &mut [DVec3]) -> DVec3 {
    let mut median = DVec3::ZERO;
    if vectors.is_empty() {
        return median;
    }
    for axis in 0..3 {
        let (_, middle, _) = vectors.select_nth_unstable_by(vectors.len() / 2, |a, b| a[axis].total_cmp(&b[axis]));
        median[axis] = middle[axis];
    }
    median
}
