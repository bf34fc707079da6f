//! Which nodes a cast comes near, and how their meshes lie. It narrows a search and never changes its answer.

use std::rc::Rc;

use glam::{DAffine3, DVec3};
use parry3d_f64::bounding_volume::Aabb;
use parry3d_f64::partitioning::{Bvh, BvhBuildStrategy};

use super::sweep::Sweep;
use crate::engine::assets::Posture;
use crate::engine::math::Bounds;
use crate::engine::scene::{Cache, Node, Part, Scene};
use crate::engine::value::NodeId;

/// It is brought up to date only when a cast needs it. It knows nodes by their slots in the arena, so it does not grow
/// as they come and go.
#[derive(Clone, Default)]
pub struct Index {
    /// Copies of the index share it, since it is only ever replaced.
    tree: Rc<Bvh>,
    /// The slot for each of the tree's leaves, which parry needs numbered without gaps.
    leaves: Rc<[usize]>,
    entries: Vec<Entry>,
    /// The nodes whose boxes have changed since the tree was built. They are searched one by one.
    strays: Vec<usize>,
    /// How many such looks there have been. Once they have cost as much as a new tree would, one is built.
    looks: usize,
    touched: Vec<usize>,
}

#[derive(Clone, Default)]
struct Entry {
    /// It has room to spare, so that most ticks leave a mover's alone.
    bounds: Option<Bounds>,
    laid: Option<Rc<Laid>>,
    is_stray: bool,
    is_touched: bool,
}

/// A part's meshes, as they lie in the world now.
pub struct Laid {
    pub posture: Posture,
    /// From the world to the part's own space, if any mesh is to be searched there.
    pub inverse: Option<DAffine3>,
    /// For each mesh that is not, the balls round its limbs.
    pub outlines: Vec<Option<Vec<(DVec3, f64)>>>,
    pub bounds: Bounds,
}

impl Cache<Index> {
    #[inline]
    pub fn touch(&mut self, id: NodeId) {
        self.0.get_mut().iter_mut().for_each(|index| index.touch(id.0.slot()));
    }
}

impl Index {
    #[inline]
    fn touch(&mut self, slot: usize) {
        if slot >= self.entries.len() {
            self.entries.resize(slot + 1, Entry::default());
        }
        if !std::mem::replace(&mut self.entries[slot].is_touched, true) {
            self.touched.push(slot);
        }
    }

    fn plant(&mut self) {
        let boxes = self.entries.iter().enumerate().filter_map(|(slot, it)| Some((slot, it.bounds?)));
        let (leaves, boxes): (Vec<usize>, Vec<Aabb>) =
            boxes.map(|(slot, it)| (slot, Aabb::new(it.min, it.max))).unzip();
        self.tree = Rc::new(Bvh::from_iter(BvhBuildStrategy::Binned, boxes.into_iter().enumerate()));
        self.leaves = leaves.into();
        self.strays.drain(..).for_each(|slot| self.entries[slot].is_stray = false);
        self.looks = 0;
    }
}

impl Scene {
    fn in_slot(&self, slot: usize) -> NodeId {
        NodeId(self.nodes.key_in(slot))
    }

    /// Takes over the index of a scene that this one may have much in common with.
    pub fn take_index(&mut self, other: &mut Scene) {
        if self.nodes.by_slot().len() >= other.nodes.by_slot().len() {
            self.casts = std::mem::take(&mut other.casts);
            self.nodes.unshared(&other.nodes).for_each(|key| self.casts.touch(NodeId(key)));
        }
    }

    /// The same, but the other scene keeps its index. That is far quicker than building one.
    pub fn copy_index(&mut self, other: &Scene) {
        if self.nodes.by_slot().len() >= other.nodes.by_slot().len() {
            self.casts.0.replace(other.casts.0.borrow().clone());
            self.nodes.unshared(&other.nodes).for_each(|key| self.casts.touch(NodeId(key)));
        }
    }

    /// The model that a part is in, if it still hangs where its file has it.
    fn home(&self, node: &Node) -> Option<NodeId> {
        let part = node.part.as_ref()?;
        let parts = &self.get(part.model)?.model()?.parts;
        (node.parent() == Some(part.source().parent.map_or(part.model, |it| parts[it]))).then_some(part.model)
    }

    /// Each joint of a part's skin. Going down the tree once is much quicker than going up it from each.
    fn joints_of(&self, part: &Part) -> Vec<DAffine3> {
        let Some(model) = part.source().skin.and_then(|_| self.get(part.model)?.model()) else { return Vec::new() };
        let root = self.place(part.model);
        let mut places = Vec::<DAffine3>::with_capacity(model.parts.len());
        for (id, source) in model.parts.iter().zip(&part.asset.nodes) {
            let (parent, above) = source.parent.map_or((part.model, &root), |it| (model.parts[it], &places[it]));
            let node = self.get(*id).filter(|node| node.parent() == Some(parent));
            places.push(node.map_or_else(|| self.place(*id), |node| *above * node.local().affine()));
        }
        part.asset.joint_matrices(part.source(), |joint| places[joint])
    }

    fn lay(&self, id: NodeId, part: &Part) -> Laid {
        let posture = Posture::new(self.joints_of(part), self.place(id));
        let meshes = &part.source().mesh;
        let is_rigid = |at: usize| !meshes[at].deforms(&posture.joints, &part.weights);
        let inverse = (0..meshes.len()).any(is_rigid).then(|| posture.place.inverse()).filter(|it| it.is_finite());
        let mut bounds = Bounds::EMPTY;
        let outlines = meshes.iter().enumerate().map(|(at, mesh)| {
            if inverse.is_some() && is_rigid(at) {
                bounds = bounds.union(mesh.bounds().transformed(&posture.place));
                return None;
            }
            let balls = mesh.limbs().outline(&posture, mesh.reach(&part.weights));
            bounds = balls.iter().fold(bounds, |all, (at, size)| all.union(Bounds { min: at - size, max: at + size }));
            Some(balls)
        });
        let outlines = outlines.collect();
        Laid { posture, inverse, outlines, bounds }
    }

    /// For a part that [`Scene::near`] has just given.
    pub(super) fn laid(&self, id: NodeId) -> Rc<Laid> {
        let laid = self.casts.0.borrow().as_ref().and_then(|index| index.entries[id.0.slot()].laid.clone());
        laid.expect("a part that is near has been laid")
    }

    fn enter(&self, index: &mut Index, id: NodeId, margin: f64) {
        let node = self.get(id).filter(|node| node.has_surface());
        let entry = &mut index.entries[id.0.slot()];
        entry.laid = node.and_then(|node| node.part.as_ref()).map(|part| Rc::new(self.lay(id, part)));
        let shape = || Some(node?.shape()?.bounds().transformed(&self.place(id)));
        let bounds = entry.laid.as_ref().map(|it| it.bounds).or_else(shape).filter(|it| !it.is_empty());
        if !entry.bounds.zip(bounds).map_or(entry.bounds == bounds, |(held, now)| held.contains(&now)) {
            entry.bounds = bounds.map(|it| it.grown(margin));
            index.strays.extend((!std::mem::replace(&mut entry.is_stray, true)).then_some(id.0.slot()));
        }
    }

    fn build_index(&self) -> Index {
        let mut index = Index { entries: vec![Entry::default(); self.nodes.by_slot().len()], ..Index::default() };
        self.iter().for_each(|(id, _)| self.enter(&mut index, id, 0.05));
        index.plant();
        index
    }

    fn update_index(&self, index: &mut Index) {
        // The list grows as it is walked. A joint moves meshes that are not below it, so a part stands for its model.
        let mut next = 0;
        while let Some(root) = index.touched.get(next).map(|slot| self.in_slot(*slot)) {
            next += 1;
            match self.get(root).map(|node| self.home(node)) {
                None => self.enter(index, root, 0.0),
                Some(Some(model)) => index.touch(model.0.slot()),
                Some(None) => self.update_below(index, root),
            }
        }
        index.touched.drain(..).for_each(|slot| index.entries[slot].is_touched = false);
        index.looks += index.strays.len().saturating_sub(16);
        if index.looks > 100 * index.entries.len() {
            index.plant();
        }
    }

    fn update_below(&self, index: &mut Index, id: NodeId) {
        let node = &self[id];
        // A slot that is used again may have held a surface.
        if node.has_surface() || index.entries[id.0.slot()].bounds.is_some() {
            self.enter(index, id, 0.5);
        }
        if let Some(part) = node.part.as_ref().filter(|it| self.get(it.model).is_some()) {
            index.touch(part.model.0.slot());
        }
        if let Some(model) = node.model() {
            for (part, source) in model.parts.iter().zip(&model.asset.nodes) {
                if self.get(*part).is_some_and(|it| it.parent() != Some(source.parent.map_or(id, |at| model.parts[at])))
                {
                    index.touch(part.0.slot());
                }
            }
        }
        self.work.charge_budget(4);
        node.children().iter().for_each(|child| self.update_below(index, *child));
    }

    /// The nodes whose boxes the sweep meets, in no order.
    pub(super) fn near(&self, sweep: Sweep) -> Vec<NodeId> {
        let mut cache = self.casts.0.borrow_mut();
        let index = cache.get_or_insert_with(|| self.build_index());
        self.update_index(index);
        self.work.charge_budget(index.strays.len());
        let meets = |bounds: Bounds| sweep.meets(bounds.min, bounds.max);
        let planted = index.tree.leaves(|node| sweep.meets(node.mins(), node.maxs()));
        let planted = planted.map(|leaf| index.leaves[leaf as usize]).filter(|slot| !index.entries[*slot].is_stray);
        let strays = index.strays.iter().copied().filter(|slot| index.entries[*slot].bounds.is_some_and(meets));
        planted.chain(strays).map(|slot| self.in_slot(slot)).collect()
    }
}
