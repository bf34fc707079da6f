//! Records one node of the scene through the frames.
//!
//! glTF has no switch for visibility, so a node that is hidden, or does not exist, is given a scale of zero.

use glam::{DAffine3, DVec3, Quat};

use super::meshes::is_skinned;
use super::track::Track;
use crate::authoring::export::losses::Losses;
use crate::engine::math::Pose;
use crate::engine::scene::{Node, Scene};
use crate::engine::screen::Frame;
use crate::engine::value::NodeId;

/// A transform counts as sheared if its nearest pose is off by more than this share of its scale.
const SHEAR_TOLERANCE: f64 = 1e-3;

/// One frame of the scene, as the main view shows it.
pub struct SceneFrame<'a> {
    pub scene: &'a Scene,
    /// How far the frame lies from one tick to the next.
    share: f64,
    /// The mask of the layers that the main view sees.
    pub layers: u32,
    /// Counted from the first frame that is exported.
    pub number: u32,
    pub seconds: f64,
}

impl<'a> SceneFrame<'a> {
    pub fn new(frame: &Frame<'a>, number: u32, seconds: f64) -> SceneFrame<'a> {
        let layers = frame.main().map_or(u32::MAX, |main| main.state.layers);
        SceneFrame { scene: frame.scene, share: frame.share, layers, number, seconds }
    }

    fn shows(&self, id: NodeId) -> bool {
        let scene = self.scene;
        scene.is_visible(id) && (!scene[id].has_surface() || self.layers & (1 << scene.layer(id)) != 0)
    }

    /// The node whose scale is set to zero to hide this one: the highest hidden ancestor that can be, or else itself.
    fn node_that_hides(&self, id: NodeId) -> Option<NodeId> {
        if let Some(parent) = parent_in_file(self.scene, &self.scene[id])
            && !self.scene.is_visible(parent)
            && let Some(ancestor) = self.node_that_hides(parent)
        {
            return Some(ancestor);
        }
        self.can_scale_to_zero(id).then_some(id)
    }

    /// A skinned mesh ignores its node's scale, and scaling a bone to zero would distort a skinned mesh that shows.
    fn can_scale_to_zero(&self, id: NodeId) -> bool {
        let scene = self.scene;
        let Some(part) = &scene[id].part else { return true };
        if is_skinned(part) {
            return false;
        }
        let is_bone = |id: NodeId| scene[id].part.as_ref().is_some_and(|part| part.asset.anatomy().is_bone[part.index]);
        let is_shown_skin = |id: NodeId| scene[id].part.as_ref().is_some_and(is_skinned) && self.shows(id);
        !(scene.subtree(id).any(is_bone) && scene.subtree(part.model).any(is_shown_skin))
    }
}

/// For a model's part, the part or the model that it hangs from in the model's file.
fn parent_in_file(scene: &Scene, node: &Node) -> Option<NodeId> {
    let part = node.part.as_ref()?;
    let parent_part = part.source().parent.and_then(|index| scene.part(part.model, index));
    let parent = parent_part.unwrap_or(part.model);
    scene.get(parent).map(|_| parent)
}

pub struct BakedNode {
    /// The node as it was when it first showed. Until then, as it was when it first existed.
    pub node: Node,
    /// Its parent in the exported file.
    pub parent: Option<NodeId>,
    pub has_shown: bool,
    pub translation: Track,
    pub rotation: Track,
    pub scale: Track,
    pub morph_weights: Track,
    /// For a light: its linear red, green and blue, and its intensity.
    pub light: Track,
    /// For a skinned mesh: 1 while it is hidden in a model that shows, and otherwise 0.
    pub skin_hidden: Track,
}

impl BakedNode {
    pub fn new(scene: &Scene, node: &Node) -> BakedNode {
        BakedNode {
            node: node.clone(),
            parent: parent_in_file(scene, node),
            has_shown: false,
            translation: Track::default(),
            rotation: Track::default(),
            scale: Track::default(),
            morph_weights: Track::default(),
            light: Track::default(),
            skin_hidden: Track::default(),
        }
    }

    pub fn is_skin_ever_hidden(&self) -> bool {
        self.skin_hidden.keys().any(|key| key.value[0] == 1.0)
    }

    /// Records a frame in which the node does not exist.
    pub fn add_absence(&mut self, frame: u32) {
        self.scale.add(frame, &[0.0; 3]);
        if self.node.light().is_some() {
            self.light.add(frame, &[0.0; 4]);
        }
    }

    /// Records a frame in which the node exists, as `id`.
    pub fn add_frame(&mut self, frame: &SceneFrame, id: NodeId, losses: &mut Losses) {
        let node = &frame.scene[id];
        let is_shown = frame.shows(id);
        if is_shown && !self.has_shown {
            self.has_shown = true;
            self.node = node.clone();
        }
        let is_new = self.scale.is_empty();
        if is_new && frame.number > 0 {
            self.add_absence(0);
        }

        let NearestPose { mut pose, is_sheared } = self.local_pose(frame, id);
        if let Some(shape) = node.shape() {
            pose.scale *= shape.mesh_scale();
        }
        if !is_shown && frame.node_that_hides(id) == Some(id) {
            pose.scale = DVec3::ZERO;
        }
        self.add_pose(frame.number, pose);

        if let Some(part) = &node.part {
            if !part.weights.is_empty() {
                self.morph_weights.add(frame.number, &part.weights);
            }
            if is_skinned(part) {
                let is_hidden_alone = !is_shown && frame.scene.is_visible(part.model);
                self.skin_hidden.add(frame.number, &[f64::from(is_hidden_alone)]);
            }
        }
        if let Some(lamp) = node.light() {
            let intensity = if is_shown { lamp.intensity } else { 0.0 };
            self.light.add(frame.number, &lamp.color.linear().with_w(intensity).to_array());
        }

        if self.has_shown && self.is_skin_ever_hidden() {
            losses.record(frame.seconds, "the hiding of a skinned mesh; only Blender's script has that");
        }
        if is_shown && is_sheared {
            losses.record(frame.seconds, "a shear, from a parent that is stretched");
        }
        if is_shown {
            self.record_surface_losses(node, frame.seconds, losses);
        }
    }

    /// The node's pose relative to its parent in the exported file.
    fn local_pose(&self, frame: &SceneFrame, id: NodeId) -> NearestPose {
        let scene = frame.scene;
        let node = &scene[id];
        if self.parent == node.parent() {
            return NearestPose::exact(scene.local_between(node, frame.share));
        }
        if self.parent.is_none() && node.light().is_some() {
            // A light takes no scale from its parent in the scene.
            let position = scene.world_matrix_between(id, frame.share).translation;
            let rotation = scene.rotation_between(id, frame.share);
            return NearestPose::exact(Pose { position, rotation, scale: DVec3::ONE });
        }
        let parent = self.parent.map_or(DAffine3::IDENTITY, |parent| scene.world_matrix_between(parent, frame.share));
        NearestPose::to(parent.inverse() * scene.world_matrix_between(id, frame.share))
    }

    fn add_pose(&mut self, frame: u32, pose: Pose) {
        // The quaternion takes the sign that is nearer to the last key, so that a reader interpolates the short way.
        let last_rotation = self.rotation.last_value().map(Quat::from_slice).unwrap_or_default();
        let rotation = pose.rotation.normalize() * pose.rotation.dot(last_rotation.as_dquat()).signum();
        self.translation.add(frame, &pose.position.to_array());
        self.rotation.add(frame, &rotation.to_array());
        self.scale.add(frame, &pose.scale.to_array());
    }

    fn record_surface_losses(&self, node: &Node, seconds: f64, losses: &mut Losses) {
        let appearance = |node: &Node| {
            let shape = node.shape()?;
            Some((shape.color(), shape.opacity, shape.texture.as_ref().map(|texture| texture.value())))
        };
        if appearance(node) != appearance(&self.node) {
            losses.record(seconds, "a change of colour, opacity or texture");
        }
        let Some(shape) = node.shape() else { return };
        if shape.stencil.is_some() {
            losses.record(seconds, "a stencil");
        }
        if shape.texture.as_ref().is_some_and(|texture| texture.drawn().is_some()) {
            losses.record(seconds, "a texture that a view draws");
        }
    }
}

/// A transform as a translation, a rotation and a scale, which is all that glTF can animate.
struct NearestPose {
    pose: Pose,
    /// Whether the transform had a shear, which the pose leaves out.
    is_sheared: bool,
}

impl NearestPose {
    fn exact(pose: Pose) -> NearestPose {
        NearestPose { pose, is_sheared: false }
    }

    fn to(transform: DAffine3) -> NearestPose {
        let (scale, rotation, position) = transform.to_scale_rotation_translation();
        if !position.is_finite() || !scale.is_finite() {
            return NearestPose::exact(Pose { scale: DVec3::ZERO, ..Pose::default() });
        }
        let rotation = rotation.normalize();
        let pose = Pose { position, rotation: if rotation.is_finite() { rotation } else { Default::default() }, scale };
        let is_sheared = !pose.affine().abs_diff_eq(transform, SHEAR_TOLERANCE * scale.abs().max_element());
        NearestPose { pose, is_sheared }
    }
}
