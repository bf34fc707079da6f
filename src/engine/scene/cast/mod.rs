//! Ray casts, sphere casts and overlap tests against whatever is solid and visible.

mod index;
mod sweep;

use glam::DVec3;
use parry3d_f64::math::Pose;
use parry3d_f64::query::details::intersection_test_support_map_support_map;
use parry3d_f64::query::{Ray, RayCast};
use parry3d_f64::shape::{SupportMap, Triangle};

use super::convex::Convex;
use super::{Node, Scene};
use crate::engine::math::Bounds;
use crate::engine::value::NodeId;
pub(super) use index::Index;
use sweep::{Probe, Sweep};

#[derive(Debug, Clone, Copy)]
pub struct Filter<'a> {
    pub layers: u32,
    /// These nodes and all below them.
    pub ignore: &'a [NodeId],
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hit {
    /// None for something that only the game knows.
    pub node: Option<NodeId>,
    /// The contact, on the node's surface.
    pub position: DVec3,
    pub normal: DVec3,
    /// How far the ray, or the sphere's centre, travelled.
    pub distance: f64,
}

/// The port through which a script and its rigs ask what is in the way.
pub trait Casts {
    /// The first thing met on the way from `from` to `to` by a sphere, or by a ray if `radius` is 0.
    fn cast(&self, scene: &Scene, from: DVec3, to: DVec3, radius: f64, filter: Filter) -> Option<Hit>;

    /// A cheap look that can spare several casts. It may say no when the way is clear, but never yes when it is not.
    fn is_surely_clear(&self, scene: &Scene, from: DVec3, to: DVec3, radius: f64, filter: Filter) -> bool;
}

/// Answers from the script's own scene.
pub struct OwnScene;

impl Casts for OwnScene {
    fn cast(&self, scene: &Scene, from: DVec3, to: DVec3, radius: f64, filter: Filter) -> Option<Hit> {
        scene.cast(from, to, radius, filter)
    }

    fn is_surely_clear(&self, scene: &Scene, from: DVec3, to: DVec3, radius: f64, filter: Filter) -> bool {
        scene.candidates(Probe::new(from, to, radius).sweep(), filter).is_empty()
    }
}

impl Scene {
    fn is_solid(&self, node: &Node) -> bool {
        let model = node.part.as_ref().and_then(|part| self.get(part.model)?.model());
        node.shape().map_or(model.is_none_or(|model| model.solid), |shape| shape.solid)
    }

    /// The solids whose boxes the sweep meets, in order of creation.
    fn candidates(&self, sweep: Sweep, filter: Filter) -> Vec<NodeId> {
        if !(sweep.from + sweep.motion).is_finite() {
            return Vec::new();
        }
        let mut found = self.near(sweep);
        found.retain(|id| {
            !filter.ignore.iter().any(|ignored| self.is_within(*id, *ignored))
                && self.is_solid(&self[*id])
                && self.is_visible(*id)
                && filter.layers & 1 << self.layer(*id) != 0
                && !self.is_waypoint(*id)
        });
        found.sort();
        self.work.charge_budget(100 * found.len());
        found
    }

    /// The triangles of a model's part that the probe may meet short of `limit`, in the world. `visit` returns the
    /// limit from then on. A ball that is not `wanted` need not be looked into.
    fn triangles_near(
        &self,
        id: NodeId,
        (probe, wanted): (&Probe, impl Fn(DVec3, f64) -> bool),
        mut limit: f64,
        mut visit: impl FnMut(Triangle) -> f64,
    ) {
        let Some(part) = self[id].part.as_ref().filter(|_| limit > 0.0) else { return };
        let mut visit = |[a, b, c]: [DVec3; 3], limit: &mut f64| {
            self.work.charge_budget(20);
            if *limit > 0.0 && (b - a).cross(c - a).length_squared().is_normal() {
                *limit = visit(Triangle::new(a, b, c));
            }
            *limit
        };
        let laid = self.laid(id);
        let posture = &laid.posture;
        let local = laid.inverse.map(|inverse| probe.sweep().moved_by(&inverse));
        for (mesh, outline) in part.source().mesh.iter().zip(&laid.outlines) {
            match (outline, local) {
                (Some(outline), _) => {
                    let posed = |corners: [u32; 3]| corners.map(|it| mesh.posed_position(it, posture, &part.weights));
                    let shape = (posture, mesh.reach(&part.weights), &outline[..]);
                    let from = limit;
                    let entry = |centre, radius| probe.entry(centre, radius).filter(|_| wanted(centre, radius));
                    mesh.limbs().search(shape, entry, (from, |corners| visit(posed(corners), &mut limit)));
                }
                (None, Some(local)) => {
                    for triangle in mesh.tree().leaves(|node| local.meets(node.mins(), node.maxs())) {
                        let place =
                            |corner: u32| posture.place.transform_point3(mesh.positions[corner as usize].into());
                        visit(mesh.triangles()[triangle as usize].map(place), &mut limit);
                    }
                }
                (None, None) => {}
            }
        }
    }

    /// The first thing met on the way from `from` to `to` by a sphere, or by a ray if `radius` is 0.
    pub fn cast(&self, from: DVec3, to: DVec3, radius: f64, filter: Filter) -> Option<Hit> {
        let probe = Probe::new(from, to, radius);
        let mut best = None::<Hit>;
        for node in self.candidates(probe.sweep(), filter) {
            let mut offer = |found: Option<(f64, DVec3)>| {
                if let Some((distance, normal)) = found.filter(|hit| best.is_none_or(|best| hit.0 < best.distance)) {
                    let position = from + probe.direction * distance - normal * radius;
                    best = Some(Hit { node: Some(node), position, normal, distance });
                }
                best.map_or(f64::INFINITY, |best| best.distance)
            };
            let mut limit = offer(self[node].shape().and_then(|it| probe.against(&Convex::new(it, self.place(node)))));
            self.triangles_near(node, (&probe, |_, _| true), limit, |triangle| {
                limit = offer(probe.against_triangle(&triangle, limit));
                limit
            });
        }
        best
    }

    /// The first solid that a flat four-sided sheet cuts or lies within.
    pub fn cut_by(&self, corners: [DVec3; 4], filter: Filter) -> Option<NodeId> {
        let bounds = Bounds::around(corners);
        let sweep = Sweep::new(bounds.centre(), DVec3::ZERO, bounds.size() / 2.0);
        let reach = corners.iter().map(|corner| corner.distance(bounds.centre())).fold(0.0, f64::max);
        let halves =
            [Triangle::new(corners[0], corners[1], corners[2]), Triangle::new(corners[0], corners[2], corners[3])];
        let cuts = |solid: &dyn SupportMap| {
            halves.iter().any(|half| intersection_test_support_map_support_map(&Pose::IDENTITY, solid, half))
        };
        let probe = Probe::new(bounds.centre(), bounds.centre(), reach);
        let normal = halves[0].scaled_normal().normalize_or_zero();
        let is_on_plane = |centre: DVec3, radius: f64| (centre - corners[0]).dot(normal).abs() <= radius + 1e-7;
        self.candidates(sweep, filter).into_iter().find(|id| {
            let mut cut = self[*id].shape().is_some_and(|shape| cuts(&Convex::new(shape, self.place(*id))));
            self.triangles_near(*id, (&probe, is_on_plane), 1.0, |face| {
                let sides = face.vertices().map(|it| (it - corners[0]).dot(normal));
                let own = face.local_aabb();
                let is_across = sides.iter().any(|it| *it <= 0.0) && sides.iter().any(|it| *it >= 0.0);
                cut = is_across && sweep.meets(own.mins, own.maxs) && cuts(&face);
                f64::from(!cut)
            });
            cut
        })
    }

    /// The first solid that holds a point. A mesh holds it if, along all six axes, the back of a face is met first.
    pub fn holding(&self, point: DVec3, filter: Filter) -> Option<NodeId> {
        self.candidates(Probe::new(point, point, 0.0).sweep(), filter).into_iter().find(|id| match self[*id].shape() {
            Some(shape) => Convex::new(shape, self.place(*id)).contains(point),
            None => DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).all(|axis| {
                let reach = self.laid(*id).bounds.size().length();
                let mut first = (f64::INFINITY, 0.0);
                self.triangles_near(
                    *id,
                    (&Probe::new(point, point + axis * reach, 0.0), |_, _| true),
                    first.0,
                    |face| {
                        if let Some(distance) =
                            face.cast_local_ray(&Ray::new(point, axis), reach, false).filter(|d| *d < first.0)
                        {
                            first = (distance, face.scaled_normal().dot(axis));
                        }
                        first.0
                    },
                );
                first.1 * self.place(*id).matrix3.determinant() > 0.0
            }),
        })
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::*;
    use crate::engine::assets::{Assets, Embedded};
    use crate::engine::math::rotation;
    use crate::engine::scene::{Body, Recipe};

    #[test]
    fn a_cast_at_a_bent_model_finds_what_a_look_at_every_triangle_does() {
        let mut random = fastrand::Rng::with_seed(5);
        let mut scene = Scene::default();
        let mut hits = 0;
        let recipe = Recipe { file: "explorer.glb".into(), clip_files: Default::default(), light_scale: None };
        let model = scene.add_model("a".into(), recipe, &Assets::new(Rc::new(Embedded("assets/models")))).unwrap();
        let parts = scene[model].model().unwrap().parts.clone();
        let holder = scene.add(Node::new("holder".into(), Body::Empty)).unwrap();
        scene.attach(scene.find("hand_R").unwrap(), Some(holder)).unwrap();
        let mut spread = || DVec3::new(random.f64(), random.f64(), random.f64()) * 2.0 - 1.0;
        for round in 0..400 {
            let part = parts[round * 7 % parts.len()];
            let scale = 1.0 + spread() * 0.2;
            match round % 3 {
                0 => scene.pose_mut(holder).position = spread() * 0.3,
                1 => {
                    (scene.pose_mut(part).rotation, scene.pose_mut(part).scale) =
                        (rotation::from_euler(spread() * 50.0), scale)
                }
                _ => scene.edit(part).part.iter_mut().flat_map(|it| &mut it.weights).for_each(|it| *it = spread().x),
            }
            let from = spread() * 1.5 + DVec3::Y;
            let to = spread() * 0.5 + DVec3::Y;
            let probe = Probe::new(from, to, spread().x.max(0.0) * 0.3);
            let mut nearest = f64::INFINITY;
            for (id, part) in scene.iter().filter_map(|(id, node)| Some((id, node.part.as_ref()?))) {
                let place = scene.place(id);
                let joints = scene.joints(part, |joint| scene.place(joint));
                for mesh in part.source().mesh.iter() {
                    let posed: Vec<_> = mesh.posed(&place, &joints, &part.weights).collect();
                    let faces = mesh.triangles().iter().map(|it| Triangle::from(it.map(|it| posed[it as usize].0)));
                    nearest = faces
                        .filter_map(|face| probe.against_triangle(&face, f64::INFINITY))
                        .fold(nearest, |a, b| a.min(b.0));
                }
            }
            let hit = scene.cast(from, to, probe.radius, Filter { layers: u32::MAX, ignore: &[] });
            let found = hit.map_or(f64::INFINITY, |hit| hit.distance);
            assert!(found == nearest || (found - nearest).abs() < 1e-9, "round {round}: {found}, not {nearest}");
            hits += usize::from(hit.is_some());
        }
        assert!(hits > 60, "{hits}");
    }
}
