//! The scene graph: the nodes, their tree, names and poses, their geometry, and casts against that geometry.

mod actor;
mod arena;
mod bent_parts;
mod bones;
mod cache;
mod camera;
mod cast;
mod clip_layer;
mod convex;
mod environment;
mod eyes;
mod geometry;
mod layers;
mod measure;
mod measure_cache;
mod merge;
mod model;
mod motion;
mod name_index;
mod names;
mod node;
mod path;
mod path_source;
mod posture;
mod shape;
mod transform;
mod tree;
mod triangles;
mod unread;

use std::ops::Index;
use std::rc::Rc;

use crate::engine::error::{Result, ensure};
use crate::engine::limits;
use crate::engine::source_line::MovedLines;
use crate::engine::value::{NodeId, Target};
use crate::engine::work::WorkCounter;
pub use arena::Arena;
pub use cache::Cache;
use cache::SharedCache;
pub use camera::{Camera, ChanPlayer, Focus, LastRigRun, Reframing, TickCorrection};
pub use cast::{Casts, Filter, Hit, OwnScene};
pub use clip_layer::ClipLayer;
pub use environment::{Ambient, Environment, Sky, ToneMap};
pub use layers::Layers;
pub use measure::{ActorMeasure, Proportions};
pub use model::{Front, ModelBody, ModelSource, Part};
pub use node::{AimTrail, Body, Node};
pub use path::PathBody;
pub use path_source::{PathSource, Waypoint};
pub use posture::{HeadTurn, Sight};
pub use shape::{Picture, Shape, ShapeKind, Stencil};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Scene {
    nodes: Arena<Node>,
    names: name_index::NameIndex,
    /// The cameras, the other nodes that have an `aim`, and the paths. Each list is sorted, and lets a tick visit only the
    /// nodes that need it.
    cameras: Rc<Vec<NodeId>>,
    aiming: Vec<NodeId>,
    paths: Vec<NodeId>,
    /// The models, likewise.
    models: Rc<Vec<NodeId>>,
    /// The count of ticks begun. Each move is stamped with it, so that a frame can lie between this tick and the last.
    epoch: u64,
    /// The last epoch in which any node jumped.
    last_jump_epoch: u64,
    has_any_ever_teleported: bool,
    /// Whether this tick has ended, and had a cut.
    has_cut: bool,
    bent_parts: bent_parts::BentParts,
    measures: SharedCache<measure_cache::MeasureCache>,
    /// Empty between ticks.
    known_poses: Vec<motion::KnownPose>,
    cast_index: Cache<cast::CastIndex>,
    default_names: names::DefaultNames,
    pub layers: Layers,
    pub environment: Environment,
    pub work: WorkCounter,
}

/// For ids that are known to be alive. The Lua API refuses the id of a destroyed node before it gets here.
impl Index<NodeId> for Scene {
    type Output = Node;

    #[inline]
    fn index(&self, id: NodeId) -> &Node {
        self.get(id).expect("the node is alive")
    }
}

/// Puts an id in a sorted list, or takes it out.
fn set_membership(list: &mut Vec<NodeId>, id: NodeId, is_member: bool) {
    match list.binary_search(&id) {
        Err(at) if is_member => list.insert(at, id),
        Ok(at) if !is_member => drop(list.remove(at)),
        _ => {}
    }
}

impl Scene {
    #[inline]
    pub fn get(&self, id: NodeId) -> Option<&Node> {
        self.nodes.get(id.0)
    }

    /// The node, for any change. The next cast assumes that its geometry has changed, and so does the next measure.
    #[inline]
    pub fn node_mut(&mut self, id: NodeId) -> &mut Node {
        self.forget_measures(id);
        self.node_mut_unmeasured(id)
    }

    /// The node, for a change that leaves every actor's size at rest as it is.
    #[inline]
    fn node_mut_unmeasured(&mut self, id: NodeId) -> &mut Node {
        let node = self.nodes.get_mut(id.0).expect("the node is alive");
        if node.has_surface() || node.part.is_some() || !node.children.is_empty() {
            self.cast_index.mark_dirty(id);
        }
        node
    }

    /// Moves the source line of each camera, and of the state that it is reset to.
    pub fn move_lines(&mut self, moved: &MovedLines) {
        for id in self.cameras.iter() {
            if let Some(camera) = self.nodes.get_mut(id.0).and_then(Node::camera_mut) {
                moved.apply(&mut camera.source);
            }
            if let Some(camera) = self.nodes.initial_mut(id.0).and_then(Node::camera_mut) {
                moved.apply(&mut camera.source);
            }
        }
    }

    /// All nodes, in order of creation.
    pub fn iter(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        self.nodes.iter().map(|(key, node)| (NodeId(key), node))
    }

    /// Whether neither of two copies of a scene has changed the node since the copy was made.
    pub fn shares(&self, other: &Scene, id: NodeId) -> bool {
        self.nodes.shares(&other.nodes, id.0)
    }

    /// About how many bytes the scene takes beyond what it shares with another copy.
    pub fn bytes_beyond(&self, other: &Scene) -> usize {
        let of_cameras = if Rc::ptr_eq(&self.cameras, &other.cameras) { 0 } else { size_of_val(&**self.cameras) };
        let unshared_models = self.nodes.unshared(&other.nodes).filter_map(|key| self.nodes.get(key)?.model());
        let of_poses: usize = unshared_models.map(|model| model.parts.len() * posture::CACHE_BYTES_PER_PART).sum();
        self.nodes.bytes_beyond(&other.nodes) + self.names.bytes_beyond(&other.names) + of_cameras + of_poses
    }

    pub fn len(&self) -> usize {
        self.nodes.alive()
    }

    /// Every id so far is below this, and no later one is.
    pub fn next_id(&self) -> NodeId {
        NodeId(self.nodes.end())
    }

    pub fn cameras(&self) -> &[NodeId] {
        &self.cameras
    }

    pub fn models(&self) -> &[NodeId] {
        &self.models
    }

    /// The nodes that have an `aim`, but for cameras.
    pub fn aiming(&self) -> &[NodeId] {
        &self.aiming
    }

    pub fn camera(&self, id: NodeId) -> Option<&Camera> {
        self.get(id)?.camera()
    }

    pub fn camera_mut(&mut self, id: NodeId) -> Option<&mut Camera> {
        self.nodes.get_mut(id.0)?.camera_mut()
    }

    /// Returns the id if the node is a camera, and otherwise an error that says what it is.
    pub fn require_camera(&self, id: NodeId) -> Result<NodeId> {
        let node = &self[id];
        ensure!(node.camera().is_some(), "'{}' is a {}, not a camera", node.name(), node.kind());
        Ok(id)
    }

    /// Adds a node at the top of the tree.
    pub fn add(&mut self, mut node: Node) -> Result<NodeId> {
        self.require_room_for(1)?;
        node.parent = None;
        node.children = Vec::new();
        node.motion.forget_previous_pose(self.epoch);
        let id = NodeId(self.nodes.push(node));
        self.set_listed(id, true);
        Ok(id)
    }

    fn require_room_for(&self, node_count: usize) -> Result<()> {
        ensure!(self.len() + node_count <= limits::NODES, "the scene is over the limit of {} nodes", limits::NODES);
        Ok(())
    }

    /// Puts the node in, or takes it out of, each list and index that it belongs in.
    fn set_listed(&mut self, id: NodeId, is_listed: bool) {
        let Some(node) = self.nodes.get(id.0) else { return };
        if node.camera().is_some() {
            set_membership(Rc::make_mut(&mut self.cameras), id, is_listed);
        } else {
            set_membership(&mut self.aiming, id, is_listed && node.aim.target.is_some());
        }
        set_membership(&mut self.paths, id, is_listed && node.path().is_some());
        if node.model().is_some() {
            set_membership(Rc::make_mut(&mut self.models), id, is_listed);
        }

        if is_listed {
            self.names.insert(&node.name, id);
        } else {
            self.names.remove(&node.name, id);
        }

        // Removing a joint changes how its model's meshes are skinned, and removing a head where its eyes are.
        if let Some(model) = node.part.as_ref().map(|part| part.model) {
            self.cast_index.mark_dirty(model);
            self.forget_measures(model);
        }
        self.cast_index.mark_dirty(id);
        self.forget_measures(id);
    }

    /// Removes a node and all below it, and returns what was removed.
    pub fn destroy(&mut self, id: NodeId) -> Vec<(NodeId, Rc<Node>)> {
        if self.get(id).is_none() {
            return Vec::new();
        }
        self.link(id, None);
        let subtree: Vec<NodeId> = self.subtree(id).collect();
        // A model may outlive some of its parts, and a part that is attached elsewhere may outlive its model.
        for &id in &subtree {
            self.store_pose(id);
            self.store_posture(id);
        }
        let mut removed = Vec::with_capacity(subtree.len());
        for id in subtree {
            self.set_listed(id, false);
            if let Some(node) = self.nodes.remove(id.0) {
                removed.push((id, node));
            }
        }
        removed
    }

    pub fn set_aim(&mut self, id: NodeId, target: Option<Target>) {
        self.node_mut(id).aim.target = target;
        let is_listed = target.is_some() && self.camera(id).is_none();
        set_membership(&mut self.aiming, id, is_listed);
    }

    pub fn set_aim_trail(&mut self, id: NodeId, trail: Option<AimTrail>) {
        self.node_mut_unmeasured(id).aim.trail = trail;
    }

    /// Records the present state of the nodes from `first` on as the state that [`Scene::reset`] restores.
    pub fn record_initial(&mut self, first: NodeId) {
        self.nodes.record_initial(first.0);
    }

    /// The node's recorded initial state.
    pub fn initial(&self, id: NodeId) -> Option<&Node> {
        self.nodes.initial(id.0)
    }

    /// Restores one node's initial state. It keeps its present children.
    pub fn reset(&mut self, id: NodeId) {
        let Some(initial) = self.initial(id).cloned() else { return };
        let initial_parent = initial.parent.filter(|parent| self.get(*parent).is_some());
        self.store_pose(id);
        self.store_posture(id);
        self.forget_bend(id);
        self.set_listed(id, false);
        let node = self.node_mut(id);
        let children = std::mem::take(&mut node.children);
        *node = Node { parent: node.parent, children, motion: node.motion, ..initial };
        self.set_listed(id, true);
        if self.set_parent(id, initial_parent).is_err() {
            // Its initial parent has since been put below it.
            self.link(id, None);
        }
        self.mark_teleport(id);
    }
}
