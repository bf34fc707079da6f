//! Ray casts, sphere casts and overlap tests against whatever is solid and visible.

use std::cell::RefCell;
use std::collections::BTreeSet;

use glam::{DAffine3, DVec3};
use parry3d_f64::bounding_volume::Aabb;
use parry3d_f64::math::Pose;
use parry3d_f64::partitioning::{Bvh, BvhBuildStrategy, BvhNode};
use parry3d_f64::query::details::{cast_shapes_support_map_support_map, intersection_test_support_map_support_map};
use parry3d_f64::query::{Ray, RayCast, ShapeCastOptions, ShapeCastStatus};
use parry3d_f64::shape::{Ball, SupportMap, Triangle};

use super::convex::Convex;
use super::{Node, Scene};
use crate::math::Bounds;
use crate::value::NodeId;

#[derive(Debug, Clone, Copy)]
pub struct Filter<'a> {
    pub layers: u32,
    /// These nodes and all below them.
    pub ignore: &'a [NodeId],
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hit {
    pub node: NodeId,
    /// The contact, on the node's surface.
    pub position: DVec3,
    pub normal: DVec3,
    /// How far the ray, or the sphere's centre, travelled.
    pub distance: f64,
}

/// The search tree, brought up to date only when a cast needs it. It narrows a search and never changes its answer.
#[derive(Default)]
pub(super) struct Cache(RefCell<Option<Index>>);

struct Index {
    tree: Bvh,
    /// The node for each of the tree's leaves, which parry needs numbered without gaps.
    leaves: Vec<NodeId>,
    /// A box that holds each node, with room to spare, so that most ticks leave a mover's alone.
    boxes: Vec<Bounds>,
    /// The nodes whose boxes have changed since the tree was built. They are searched one by one.
    strays: BTreeSet<NodeId>,
    /// How many such looks there have been. Once they have cost as much as a new tree would, one is built.
    looks: usize,
    touched: Vec<NodeId>,
    is_touched: Vec<bool>,
}

impl Clone for Cache {
    fn clone(&self) -> Cache {
        Cache::default()
    }
}

impl std::fmt::Debug for Cache {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("Cache")
    }
}

impl Cache {
    #[inline]
    pub fn touch(&mut self, id: NodeId) {
        let Some(index) = self.0.get_mut() else { return };
        if id.index() >= index.boxes.len() {
            index.boxes.resize(id.index() + 1, Bounds::EMPTY);
            index.is_touched.resize(id.index() + 1, false);
        }
        if !std::mem::replace(&mut index.is_touched[id.index()], true) {
            index.touched.push(id);
        }
    }
}

fn aabb(bounds: Bounds) -> Aabb {
    Aabb::new(bounds.min, bounds.max)
}

/// A line with a thickness, from `from` to `from + motion`.
#[derive(Clone, Copy)]
struct Sweep {
    from: DVec3,
    motion: DVec3,
    radius: DVec3,
}

impl Sweep {
    fn meets(&self, node: &BvhNode) -> bool {
        let margin = self.radius + 1e-9;
        let (a, b) =
            ((node.mins() - margin - self.from) / self.motion, (node.maxs() + margin - self.from) / self.motion);
        a.min(b).max_element().max(0.0) <= a.max(b).min_element().min(1.0)
    }

    fn into_space(self, place: &DAffine3) -> Sweep {
        let inverse = place.inverse();
        let (from, motion) = (inverse.transform_point3(self.from), inverse.transform_vector3(self.motion));
        Sweep { from, motion, radius: inverse.matrix3.abs() * self.radius }
    }
}

impl Scene {
    /// A box that surely holds the node's surface. A skinned mesh is not posed for this: its joints' reach will do.
    fn cast_bounds(&self, id: NodeId) -> Bounds {
        let Some(node) = self.get(id).filter(|node| node.has_surface()) else { return Bounds::EMPTY };
        match &node.part {
            Some(part) if part.source().skin.is_some() && part.weights.is_empty() => {
                let rest = part.source().mesh.iter().map(|mesh| mesh.bounds()).fold(Bounds::EMPTY, Bounds::union);
                let places = self.joints(part, |joint| self.place(joint)).into_iter().chain([self.place(id)]);
                places.map(|place| rest.transformed(&place)).fold(Bounds::EMPTY, Bounds::union)
            }
            _ => self.surface_bounds(id, true),
        }
    }

    fn build_index(&self) -> Index {
        let boxes: Vec<Bounds> = (0..self.nodes.end()).map(|id| self.cast_bounds(NodeId(id)).grown(0.05)).collect();
        let leaves: Vec<NodeId> =
            (0..self.nodes.end()).map(NodeId).filter(|id| !boxes[id.index()].is_empty()).collect();
        let tree =
            Bvh::from_iter(BvhBuildStrategy::Binned, leaves.iter().map(|id| aabb(boxes[id.index()])).enumerate());
        Index {
            tree,
            leaves,
            is_touched: vec![false; boxes.len()],
            boxes,
            strays: BTreeSet::new(),
            looks: 0,
            touched: Vec::new(),
        }
    }

    fn update_index(&self, index: &mut Index) {
        let mut touched = std::mem::take(&mut index.touched);
        // A joint moves meshes that are not below it, so a touched part stands for its whole model.
        let mut models: Vec<NodeId> =
            touched.iter().filter_map(|id| Some(self.get(*id)?.part.as_ref()?.model)).collect();
        models.sort();
        models.dedup();
        for id in touched.drain(..).chain(models) {
            index.is_touched[id.index()] = false;
            let node = self.get(id);
            if node.and_then(|node| node.part.as_ref()).is_some_and(|part| self.is_within(id, part.model)) {
                continue;
            }
            let below =
                node.filter(|node| !node.children().is_empty()).into_iter().flat_map(|_| self.subtree(id).skip(1));
            for id in std::iter::once(id).chain(below) {
                let (bounds, held) = (self.cast_bounds(id), &mut index.boxes[id.index()]);
                if if bounds.is_empty() { held.is_empty() } else { held.contains(&bounds) } {
                    continue;
                }
                *held = bounds.grown(0.5);
                index.strays.insert(id);
            }
        }
        index.touched = touched;
        index.looks += index.strays.len().saturating_sub(16);
        if index.looks > 100 * index.boxes.len() {
            *index = self.build_index();
        }
    }

    fn is_solid(&self, node: &Node) -> bool {
        let model = node.part.as_ref().and_then(|part| self.get(part.model)?.model());
        node.shape().map_or(model.is_none_or(|model| model.solid), |shape| shape.solid)
    }

    /// The solids whose boxes the sweep meets, in order of creation.
    fn candidates(&self, sweep: Sweep, filter: Filter) -> Vec<NodeId> {
        if !(sweep.from + sweep.motion).is_finite() {
            return Vec::new();
        }
        let mut cache = self.casts.0.borrow_mut();
        let index = cache.get_or_insert_with(|| self.build_index());
        self.update_index(index);
        let meets = |bounds: Bounds| !bounds.is_empty() && sweep.meets(&BvhNode::leaf(aabb(bounds), 0));
        let strays = index.strays.iter().copied().filter(|id| meets(index.boxes[id.index()]));
        let mut found: Vec<NodeId> = (index
            .tree
            .leaves(|node| sweep.meets(node))
            .map(|leaf| index.leaves[leaf as usize]))
        .filter(|id| !index.strays.contains(id))
        .chain(strays)
        .filter(|id| !filter.ignore.iter().any(|ignored| self.is_within(*id, *ignored)))
        .filter(|id| self.is_solid(&self[*id]) && self.is_visible(*id) && filter.layers & 1 << self.layer(*id) != 0)
        .filter(|id| !self.is_waypoint(*id))
        .collect();
        found.sort();
        crate::limits::exert(100 * found.len() + index.strays.len());
        found
    }

    /// The triangles of a model's part that may meet the sweep, in the world.
    fn triangles_near(&self, id: NodeId, sweep: Sweep, mut visit: impl FnMut(Triangle)) {
        let Some(part) = &self[id].part else { return };
        let (place, joints) = (self.place(id), self.joints(part, |joint| self.place(joint)));
        let mut visit = |[a, b, c]: [DVec3; 3]| {
            crate::limits::exert(20);
            if (b - a).cross(c - a).length_squared().is_normal() {
                visit(Triangle::new(a, b, c));
            }
        };
        for primitive in part.source().mesh.iter() {
            let local = sweep.into_space(&place);
            if primitive.deforms(&joints, &part.weights) || !local.from.is_finite() {
                let posed: Vec<DVec3> =
                    primitive.posed(&place, &joints, &part.weights).map(|vertex| vertex.0).collect();
                let corners = primitive.triangles().iter().map(|corners| corners.map(|corner| posed[corner as usize]));
                corners.filter(|c| sweep.meets(&BvhNode::leaf(aabb(Bounds::around(*c)), 0))).for_each(&mut visit);
            } else {
                for triangle in primitive.tree().leaves(|node| local.meets(node)) {
                    let corners = primitive.triangles()[triangle as usize];
                    visit(
                        corners.map(|corner| place.transform_point3(primitive.positions[corner as usize].as_dvec3())),
                    );
                }
            }
        }
    }

    /// The first thing met on the way from `from` to `to` by a sphere, or by a ray if `radius` is 0.
    pub fn cast(&self, from: DVec3, to: DVec3, radius: f64, filter: Filter) -> Option<Hit> {
        let (direction, reach) = ((to - from).normalize_or(DVec3::NEG_Z), from.distance(to));
        let sweep = Sweep { from, motion: to - from, radius: DVec3::splat(radius) };
        let mut best: Option<Hit> = None;
        for node in self.candidates(sweep, filter) {
            let mut offer = |found: Option<(f64, DVec3)>| {
                if let Some((distance, normal)) = found.filter(|hit| best.is_none_or(|best| hit.0 < best.distance)) {
                    best =
                        Some(Hit { node, position: from + direction * distance - normal * radius, normal, distance });
                }
            };
            if let Some(shape) = self[node].shape() {
                let convex = Convex::new(shape, self.place(node));
                offer(match radius > 0.0 {
                    true => sweep_sphere(&convex, from, direction, reach, radius),
                    false => convex.cast_ray(from, direction, reach),
                });
            }
            self.triangles_near(node, sweep, |triangle| {
                offer(if radius > 0.0 {
                    sweep_sphere(&triangle, from, direction, reach, radius)
                } else {
                    let hit = triangle.cast_local_ray_and_get_normal(&Ray::new(from, direction), reach, false);
                    hit.map(|hit| (hit.time_of_impact, hit.normal))
                });
            });
        }
        best
    }

    /// Whether the box of any solid lies within `radius` of a line.
    pub fn has_any_near(&self, from: DVec3, to: DVec3, radius: f64, filter: Filter) -> bool {
        !self.candidates(Sweep { from, motion: to - from, radius: DVec3::splat(radius) }, filter).is_empty()
    }

    /// The first solid that a flat four-sided sheet cuts or lies within.
    pub fn cut_by(&self, corners: [DVec3; 4], filter: Filter) -> Option<NodeId> {
        let bounds = Bounds::around(corners);
        let sweep = Sweep { from: bounds.centre(), motion: DVec3::ZERO, radius: bounds.size() / 2.0 };
        let halves =
            [Triangle::new(corners[0], corners[1], corners[2]), Triangle::new(corners[0], corners[2], corners[3])];
        let cuts = |solid: &dyn SupportMap| {
            halves.iter().any(|half| intersection_test_support_map_support_map(&Pose::IDENTITY, solid, half))
        };
        self.candidates(sweep, filter).into_iter().find(|id| {
            let mut cut = self[*id].shape().is_some_and(|shape| cuts(&Convex::new(shape, self.place(*id))));
            self.triangles_near(*id, sweep, |triangle| cut = cut || cuts(&triangle));
            cut
        })
    }

    /// The first solid that holds a point. A mesh holds it if, along all six axes, the back of a face is met first.
    pub fn holding(&self, point: DVec3, filter: Filter) -> Option<NodeId> {
        let sweep = Sweep { from: point, motion: DVec3::ZERO, radius: DVec3::ZERO };
        self.candidates(sweep, filter).into_iter().find(|id| match self[*id].shape() {
            Some(shape) => Convex::new(shape, self.place(*id)).contains(point),
            None => DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).all(|axis| {
                let (reach, mut first) = (self.cast_bounds(*id).size().length(), (f64::INFINITY, 0.0));
                self.triangles_near(*id, Sweep { motion: axis * reach, ..sweep }, |face| {
                    if let Some(distance) =
                        face.cast_local_ray(&Ray::new(point, axis), reach, false).filter(|d| *d < first.0)
                    {
                        first = (distance, face.scaled_normal().dot(axis));
                    }
                });
                first.1 * self.place(*id).matrix3.determinant() > 0.0
            }),
        })
    }
}

/// The distance and the normal at first touch. A sphere that starts in touch hits only if it moves further in.
fn sweep_sphere(
    solid: &impl SupportMap,
    from: DVec3,
    direction: DVec3,
    reach: f64,
    radius: f64,
) -> Option<(f64, DVec3)> {
    let options = ShapeCastOptions::with_max_time_of_impact(reach);
    let start = Pose::from_translation(from);
    let hit = cast_shapes_support_map_support_map(&start, direction, solid, &Ball::new(radius), options)?;
    let touching = hit.status == ShapeCastStatus::PenetratingOrWithinTargetDist || hit.time_of_impact < 1e-9;
    let normal = hit.normal1.normalize_or(-direction);
    (!touching || normal.dot(direction) < -1e-4).then_some((hit.time_of_impact, normal))
}
