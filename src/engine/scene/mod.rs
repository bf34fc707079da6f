//! The nodes: their tree, names and places, their geometry, and casts against it.

mod actor;
mod arena;
mod bones;
mod cast;
mod convex;
mod environment;
mod geometry;
mod layers;
mod measure;
mod merge;
mod motion;
mod node;
mod path;
mod shape;
mod transform;
mod triangles;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Index;
use std::rc::Rc;

use crate::engine::assets::{Assets, Lamp};
use crate::engine::error::{Error, Result, ensure};
use crate::engine::limits;
use crate::engine::value::{NodeId, Target, Text};
use crate::engine::work::WorkCounter;
pub use arena::Arena;
pub use cast::{Casts, Filter, Hit, OwnScene};
pub use environment::{Ambient, Environment, Sky, ToneMap};
pub use layers::Layers;
pub use measure::Measure;
pub use node::{AimTrail, Body, Camera, ChanPlayer, Focus, Front, ModelBody, Node, Part, Recipe, Reframing};
pub use path::{PathBody, PathSource, Waypoint};
pub use shape::{Picture, Shape, ShapeKind, Stencil};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Scene {
    nodes: Arena<Node>,
    /// Shared, since most checkpoints never change it.
    names: Rc<BTreeMap<Text, BTreeSet<NodeId>>>,
    /// Sorted lists, so that a tick visits only the nodes that need it.
    cameras: Vec<NodeId>,
    aiming: Vec<NodeId>,
    paths: Vec<NodeId>,
    /// Stamps each move, so that a frame can lie between this tick and the last. 0 until the first tick.
    epoch: u64,
    /// The last epoch in which any node jumped.
    jumped: u64,
    /// Empty between ticks.
    known_poses: Vec<motion::KnownPose>,
    casts: Cache<cast::Index>,
    /// How many unnamed things of each kind the top level made, and how many were made later.
    unnamed: BTreeMap<(&'static str, bool), u64>,
    pub layers: Layers,
    pub environment: Environment,
    pub work: WorkCounter,
}

/// What is worked out when it is needed. It is no part of a scene's state, so a copy begins without it.
struct Cache<T>(RefCell<Option<T>>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Cache(RefCell::new(None))
    }
}

impl<T> Clone for Cache<T> {
    fn clone(&self) -> Self {
        Cache::default()
    }
}

impl<T> PartialEq for Cache<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> std::fmt::Debug for Cache<T> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("Cache")
    }
}

/// For ids known to be alive: the door from Lua refuses the others.
impl Index<NodeId> for Scene {
    type Output = Node;

    #[inline]
    fn index(&self, id: NodeId) -> &Node {
        self.get(id).expect("the node is alive")
    }
}

fn enlist(list: &mut Vec<NodeId>, id: NodeId, belongs: bool) {
    match list.binary_search(&id) {
        Err(at) if belongs => list.insert(at, id),
        Ok(at) if !belongs => drop(list.remove(at)),
        _ => {}
    }
}

impl Scene {
    #[inline]
    pub fn get(&self, id: NodeId) -> Option<&Node> {
        self.nodes.get(id.0)
    }

    /// For any change. Casts take it that the node's geometry may have changed.
    #[inline]
    pub fn edit(&mut self, id: NodeId) -> &mut Node {
        let node = self.nodes.get_mut(id.0).expect("the node is alive");
        if node.has_surface() || node.part.is_some() || !node.children.is_empty() {
            self.casts.touch(id);
        }
        node
    }

    pub fn iter(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        self.nodes.iter().map(|(key, node)| (NodeId(key), node))
    }

    /// Whether the node is untouched in both of two copies of a scene.
    pub fn shares(&self, other: &Scene, id: NodeId) -> bool {
        self.nodes.shares(&other.nodes, id.0)
    }

    pub fn bytes_beyond(&self, other: &Scene) -> usize {
        self.nodes.bytes_beyond(&other.nodes)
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

    pub fn aiming(&self) -> &[NodeId] {
        &self.aiming
    }

    pub fn camera(&self, id: NodeId) -> Option<&Camera> {
        self.get(id)?.camera()
    }

    pub fn camera_mut(&mut self, id: NodeId) -> Option<&mut Camera> {
        self.nodes.get_mut(id.0)?.camera_mut()
    }

    /// Adds a node at the top of the tree.
    pub fn add(&mut self, mut node: Node) -> Result<NodeId> {
        ensure!(self.len() < limits::NODES, "the scene is over the limit of {} nodes", limits::NODES);
        node.parent = None;
        node.children = Vec::new();
        node.motion.arrive(self.epoch);
        let id = NodeId(self.nodes.push(node));
        self.register(id, true);
        Ok(id)
    }

    /// Adds a model's node, with a node under it for each of the file's.
    pub fn add_model(&mut self, name: Text, recipe: Recipe, assets: &Assets) -> Result<NodeId> {
        let asset = assets.model_with(&recipe.file, &recipe.clip_files)?;
        ensure!(
            self.len() + asset.nodes.len() < limits::NODES,
            "the scene is over the limit of {} nodes",
            limits::NODES
        );
        let front = if asset.faces_back { Front::MinusZ } else { Front::PlusZ };
        let (gaze, parts) = Default::default();
        let body = ModelBody { recipe, asset: asset.clone(), solid: true, front, gaze, gaze_limit: 70.0, parts };
        let light_scale = body.light_scale();
        let model = self.add(Node::new(name, Body::Model(Box::new(body))))?;
        let mut parts = Vec::new();
        for (index, source) in asset.nodes.iter().enumerate() {
            let body = match (&source.lens, &source.lamp) {
                (Some(lens), _) => {
                    Body::Camera(Box::new(Camera { lens: lens.clone(), enabled: false, ..Camera::default() }))
                }
                (_, Some(lamp)) => Body::Light(Box::new(Lamp {
                    intensity: (lamp.intensity * light_scale).min(limits::MAGNITUDE),
                    ..lamp.clone()
                })),
                _ => Body::Empty,
            };
            let part = Some(Part { model, asset: asset.clone(), index, weights: source.weights.clone() });
            let id = self.add(Node {
                local: source.pose,
                part,
                visible: !source.is_hidden,
                ..Node::new(source.name.clone(), body)
            })?;
            self.link(id, Some(source.parent.map_or(model, |parent| parts[parent])));
            parts.push(id);
        }
        if let Some(body) = self.edit(model).model_mut() {
            body.parts = parts.into();
        }
        Ok(model)
    }

    /// Puts the node in, or takes it out of, each index that it belongs in.
    fn register(&mut self, id: NodeId, present: bool) {
        let Some(node) = self.nodes.get(id.0) else { return };
        enlist(&mut self.cameras, id, present && node.camera().is_some());
        enlist(&mut self.aiming, id, present && node.aim.target.is_some());
        enlist(&mut self.paths, id, present && node.path().is_some());
        let names = Rc::make_mut(&mut self.names);
        if present {
            names.entry(node.name.clone()).or_default().insert(id);
        } else if names.get_mut(&node.name).is_some_and(|ids| ids.remove(&id) && ids.is_empty()) {
            names.remove(&node.name);
        }
        // A joint that goes leaves its model's meshes bent another way.
        let model = node.part.as_ref().map(|part| part.model);
        model.into_iter().chain([id]).for_each(|id| self.casts.touch(id));
    }

    /// Removes a node and all below it, and returns what was removed.
    pub fn destroy(&mut self, id: NodeId) -> Vec<(NodeId, Rc<Node>)> {
        if self.get(id).is_none() {
            return Vec::new();
        }
        self.link(id, None);
        let doomed: Vec<NodeId> = self.subtree(id).collect();
        let each = doomed.into_iter().filter_map(|id| {
            self.register(id, false);
            Some((id, self.nodes.remove(id.0)?))
        });
        each.collect()
    }

    /// The next of `box1`, `box2`... After the top level that is `box+1`, `box+2`...
    pub fn next_name(&mut self, kind: &'static str) -> Text {
        let later = self.epoch > 0;
        let count = self.unnamed.entry((kind, later)).or_default();
        *count += 1;
        format!("{kind}{}{count}", if later { "+" } else { "" }).into()
    }

    pub fn rename(&mut self, id: NodeId, name: Text) {
        self.register(id, false);
        self.edit(id).name = name;
        self.register(id, true);
    }

    pub fn set_aim(&mut self, id: NodeId, target: Option<Target>) {
        self.edit(id).aim.target = target;
        enlist(&mut self.aiming, id, target.is_some());
    }

    /// Moves a node in the tree. Its local pose stays, so in the world it jumps.
    pub fn set_parent(&mut self, id: NodeId, parent: Option<NodeId>) -> Result<()> {
        if self[id].parent == parent {
            return Ok(());
        }
        if let Some(parent) = parent {
            let child = &self[id].name;
            let name = &self[parent].name;
            ensure!(
                !self.is_within(parent, id),
                "'{name}' cannot be the parent of '{child}': that would make a circle"
            );
            let depth = self.lineage(parent).count() + self.depth_below(id);
            ensure!(depth <= limits::NODE_DEPTH, "nodes cannot be nested more than {} deep", limits::NODE_DEPTH);
        }
        self.link(id, parent);
        Ok(())
    }

    fn depth_below(&self, id: NodeId) -> usize {
        1 + self[id].children.iter().map(|child| self.depth_below(*child)).max().unwrap_or(0)
    }

    fn link(&mut self, id: NodeId, parent: Option<NodeId>) {
        let epoch = self.epoch;
        let node = self.edit(id);
        node.motion.arrive(epoch);
        for (holder, belongs) in [(std::mem::replace(&mut node.parent, parent), false), (parent, true)] {
            if let Some(holder) = holder.and_then(|holder| self.nodes.get_mut(holder.0)) {
                enlist(&mut holder.children, id, belongs);
            }
        }
    }

    /// The node and its ancestors, upward.
    pub fn lineage(&self, id: NodeId) -> impl Iterator<Item = &Node> {
        std::iter::successors(self.get(id), |node| self.get(node.parent?))
    }

    /// Whether `id` is `ancestor` or lies below it.
    pub fn is_within(&self, id: NodeId, ancestor: NodeId) -> bool {
        id == ancestor || self.lineage(id).any(|node| node.parent == Some(ancestor))
    }

    /// The node and all below it, each before its children.
    pub fn subtree(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        let mut next = Some(id);
        let mut stack = Vec::new();
        std::iter::from_fn(move || {
            let id = next.take().or_else(|| stack.pop())?;
            self.work.charge_budget(4);
            stack.extend(self.get(id)?.children.iter().rev());
            Some(id)
        })
    }

    /// The first node of that name. One that the script made comes before one inside a model.
    pub fn find(&self, name: &str) -> Option<NodeId> {
        let ids = self.names.get(name)?;
        ids.iter().find(|id| self[**id].part.is_none()).or(ids.first()).copied()
    }

    /// The node of that name, or an error with the nearest name.
    pub fn require(&self, name: &str) -> Result<NodeId> {
        self.find(name).ok_or_else(|| Error::unknown("node", name, self.names.keys()))
    }

    pub fn require_camera(&self, id: NodeId) -> Result<NodeId> {
        let node = &self[id];
        ensure!(node.camera().is_some(), "'{}' is a {}, not a camera", node.name(), node.kind());
        Ok(id)
    }

    pub fn find_below(&self, id: NodeId, name: &str) -> Option<NodeId> {
        self.names.get(name)?;
        self.subtree(id).skip(1).find(|below| *self[*below].name == *name)
    }

    pub fn is_visible(&self, id: NodeId) -> bool {
        self.lineage(id).all(|node| node.visible)
    }

    pub fn layer(&self, id: NodeId) -> u8 {
        self.lineage(id).find_map(|node| node.layer).unwrap_or(Layers::DEFAULT)
    }

    /// Makes the present state of the nodes from `first` on the one that they are reset to.
    pub fn settle(&mut self, first: NodeId) {
        self.nodes.settle(first.0);
    }

    /// The node as it was settled.
    pub fn initial(&self, id: NodeId) -> Option<&Node> {
        self.nodes.initial(id.0)
    }

    /// Puts one node back as it was settled. What is below it stays below it.
    pub fn reset(&mut self, id: NodeId) {
        let Some(initial) = self.initial(id).cloned() else { return };
        let parent = initial.parent.filter(|parent| self.get(*parent).is_some());
        self.register(id, false);
        let node = self.edit(id);
        let children = std::mem::take(&mut node.children);
        *node = Node { parent: node.parent, children, motion: node.motion, ..initial };
        self.register(id, true);
        if self.set_parent(id, parent).is_err() {
            // Its first parent has since been put below it.
            self.link(id, None);
        }
        self.mark_teleport(id);
    }
}
