//! An animated model as one entry of the index. A part is posed only when a cast meets a box that holds it throughout
//! its clips.

use std::cell::OnceCell;
use std::rc::Rc;

use glam::{DAffine3, Vec4};

use super::solid::Solid;
use super::sweep::{LocalSpace, Sweep};
use crate::engine::math::Bounds;
use crate::engine::math::box_tree::{BoxTree, FourBoxes, spatial_order};
use crate::engine::scene::tree::VISIT_COST;
use crate::engine::scene::{ModelBody, Scene};
use crate::engine::value::NodeId;

/// It serves until the model moves or takes another pose.
pub struct AnimatedModel {
    pub id: NodeId,
    /// In the world.
    pub bounds: Bounds,
    /// Whether it is solid and visible. One that is not keeps its entry, since that is the cheapest to update.
    pub is_hittable: bool,
    /// That of the model's own node.
    layer: u8,
    /// The model's world matrix, and the way back, which a model that is scaled flat lacks.
    place: DAffine3,
    own_space: OnceCell<Option<LocalSpace>>,
    pub parts: Rc<ShownParts>,
    /// One for each of the tree's items, once a cast has met any.
    posed: OnceCell<Box<[OnceCell<Box<Solid>>]>>,
}

/// What stays the same from tick to tick: it serves until the clips or the parts change.
pub struct ShownParts {
    /// What [`Scene::clip_bounds`] gave.
    pub clip_bounds: Rc<[Bounds]>,
    /// The visible parts that have meshes, in the file's order.
    shown: Vec<ShownPart>,
    /// The tree over their boxes, the place in `shown` of each of its items, and the box round them all.
    tree: BoxTree,
    items: Vec<usize>,
    bounds: Bounds,
    /// The children of its parts that are not the model's own, such as a prop in a hand.
    pub carried: Vec<NodeId>,
}

#[derive(Clone, Copy, PartialEq)]
struct ShownPart {
    id: NodeId,
    /// None for the model's.
    layer: Option<u8>,
    /// In the model's own space.
    bounds: Bounds,
}

impl ShownParts {
    /// Returns `earlier` if nothing in it has changed.
    pub fn new(
        scene: &Scene,
        id: NodeId,
        model: &ModelBody,
        clip_bounds: Rc<[Bounds]>,
        earlier: Option<&Rc<ShownParts>>,
    ) -> Rc<ShownParts> {
        scene.work.charge_budget(VISIT_COST * model.parts.len());
        // None for a part that is hidden or gone. Each comes after its parent.
        let mut shown: Vec<Option<ShownPart>> = Vec::with_capacity(model.parts.len());
        let mut carried = Vec::new();
        for ((part, source), bounds) in model.parts.iter().zip(&model.asset.nodes).zip(clip_bounds.iter()) {
            let whole_model = ShownPart { id, layer: None, bounds: Bounds::EMPTY };
            let parent = source.parent.map_or(Some(whole_model), |parent| shown[parent]);
            let node = scene.get(*part);
            shown.push(node.filter(|node| node.visible).zip(parent).map(|(node, parent)| ShownPart {
                id: *part,
                layer: node.layer.or(parent.layer),
                bounds: *bounds,
            }));
            let children = node.map_or(&[][..], |node| node.children());
            carried.extend(children.iter().filter(|child| !scene.is_part_of(**child, id)));
        }
        let shown: Vec<ShownPart> = shown.into_iter().flatten().filter(|part| !part.bounds.is_empty()).collect();
        if let Some(earlier) = earlier
            && Rc::ptr_eq(&earlier.clip_bounds, &clip_bounds)
            && earlier.shown == shown
            && earlier.carried == carried
        {
            return earlier.clone();
        }
        let items = spatial_order(shown.iter().map(|part| part.bounds));
        let boxes: Vec<Bounds> = items.iter().map(|item| shown[*item].bounds).collect();
        let bounds = boxes.iter().copied().fold(Bounds::EMPTY, Bounds::union);
        Rc::new(ShownParts { clip_bounds, shown, tree: BoxTree::new(&boxes), items, bounds, carried })
    }
}

impl AnimatedModel {
    pub fn new(scene: &Scene, id: NodeId, is_hittable: bool, layer: u8, parts: Rc<ShownParts>) -> AnimatedModel {
        let place = scene.world_matrix(id);
        let bounds = parts.bounds.transformed(&place);
        AnimatedModel {
            id,
            bounds,
            is_hittable,
            layer,
            place,
            own_space: OnceCell::new(),
            parts,
            posed: OnceCell::new(),
        }
    }

    /// Visits the parts that the sweep may meet within `limit` metres. Those that `is_wanted` refuses, by their id and
    /// the mask of their layer, are not posed.
    pub fn visit_parts(
        &self,
        scene: &Scene,
        sweep: &Sweep,
        limit: &mut f64,
        is_wanted: impl Fn(NodeId, u32) -> bool,
        mut visit: impl FnMut(&Solid, &mut f64),
    ) {
        let ShownParts { shown, tree, items, .. } = &*self.parts;
        let own_space = self.own_space.get_or_init(|| LocalSpace::new(&self.place));
        let local_sweep = own_space.as_ref().map(|space| sweep.within(space).in_single_precision(tree.region()));
        let entries = |_, boxes: &FourBoxes, limit: f32| match &local_sweep {
            Some(local_sweep) => local_sweep.entries(boxes, limit),
            None => Vec4::ZERO,
        };
        let visit_item = |item: usize, limit: &mut f64| {
            let ShownPart { id, layer, .. } = shown[items[item]];
            let layer = layer.unwrap_or(self.layer);
            let Some(node) = scene.get(id).filter(|_| is_wanted(id, 1 << layer)) else { return };
            let posed = self.posed.get_or_init(|| items.iter().map(|_| OnceCell::new()).collect());
            let solid = posed[item].get_or_init(|| Box::new(Solid::new(scene, id, node, layer)));
            if !solid.bounds.is_empty() && sweep.meets(&solid.bounds, *limit) {
                visit(solid, limit);
            }
        };
        tree.search(limit, entries, visit_item);
    }
}

impl Scene {
    /// Whether a node came from the file of this model.
    pub(super) fn is_part_of(&self, id: NodeId, model: NodeId) -> bool {
        self[id].part.as_ref().is_some_and(|part| part.model == model)
    }
}
