//! Ray casts, sphere casts and overlap tests against whatever is solid and visible.

mod index;
mod overlap;
mod posed_part;
mod probe;
mod sweep;

use glam::DVec3;
use parry3d_f64::shape::Triangle;

use super::convex::{Contact, Convex};
use super::{Node, Scene};
use crate::engine::assets::{PosedMesh, Sphere};
use crate::engine::value::NodeId;
pub(super) use index::CastIndex;
use probe::Probe;
use sweep::Sweep;

/// What testing one node, and one triangle, costs the script's budget, in Lua instructions.
const NODE_COST: usize = 100;
const TRIANGLE_COST: usize = 20;

/// Which nodes a cast can hit.
#[derive(Debug, Clone, Copy)]
pub struct Filter<'a> {
    /// The mask of the layers that count.
    pub layers: u32,
    /// The cast passes through these nodes and all below them.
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

/// The interface through which a script and its rigs ask what is in the way.
pub trait Casts {
    /// The first thing met on the way from `from` to `to` by a sphere, or by a ray if `radius` is 0.
    fn cast(&self, scene: &Scene, from: DVec3, to: DVec3, radius: f64, filter: Filter) -> Option<Hit>;

    /// A cheap test that can spare several casts. It may say no when the way is clear, but never yes when it is not.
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
        if let Some(shape) = node.shape() {
            return shape.solid;
        }
        let model = node.part.as_ref().and_then(|part| self.model_of(part));
        model.is_none_or(|model| model.solid)
    }

    /// The solids whose boxes the sweep meets, in order of creation.
    fn candidates(&self, sweep: Sweep, filter: Filter) -> Vec<NodeId> {
        if !(sweep.from + sweep.motion).is_finite() {
            return Vec::new();
        }
        let mut found = self.nodes_near(sweep);
        found.retain(|id| {
            !filter.ignore.iter().any(|ignored| self.is_within(*id, *ignored))
                && self.is_solid(&self[*id])
                && self.is_visible(*id)
                && filter.layers & 1 << self.layer(*id) != 0
                && !self.is_waypoint(*id)
        });
        found.sort();
        self.work.charge_budget(NODE_COST * found.len());
        found
    }

    /// Visits the triangles of a model's part that the probe may meet within `limit` metres, as posed in the world.
    ///
    /// `visit` returns the limit from then on, and 0 ends the search. A deformed mesh is searched through its bounding
    /// spheres, and those that `is_sphere_wanted` refuses are skipped.
    fn visit_triangles(
        &self,
        id: NodeId,
        probe: &Probe,
        is_sphere_wanted: impl Fn(Sphere) -> bool,
        mut limit: f64,
        mut visit: impl FnMut(Triangle) -> f64,
    ) {
        let Some(part) = &self[id].part else { return };
        if limit <= 0.0 || limit.is_nan() {
            return;
        }
        let mut visit_corners = |[a, b, c]: [DVec3; 3], limit: &mut f64| {
            self.work.charge_budget(TRIANGLE_COST);
            if *limit > 0.0 && has_area(a, b, c) {
                *limit = visit(Triangle::new(a, b, c));
            }
        };
        let posed = self.posed_part(id);
        let posture = &posed.posture;
        let local_sweep = posed.to_local.map(|to_local| probe.sweep().transformed(&to_local));
        for (mesh, spheres) in part.source().mesh.iter().zip(&posed.bounding_spheres) {
            if let Some(spheres) = spheres {
                let distance_to = |sphere: Sphere| {
                    let distance = probe.distance_to_sphere(sphere)?;
                    is_sphere_wanted(sphere).then_some(distance)
                };
                let first_limit = limit;
                let pose_and_visit = |corners: [u32; 3]| {
                    visit_corners(
                        corners.map(|corner| mesh.posed_position(corner, posture, &part.weights)),
                        &mut limit,
                    );
                    limit
                };
                let posed_mesh = PosedMesh {
                    pose: posture,
                    morph_displacement: mesh.morph_displacement(&part.weights),
                    root_spheres: spheres,
                };
                mesh.sphere_tree().visit_triangles(&posed_mesh, first_limit, distance_to, pose_and_visit);
            } else if let Some(local_sweep) = local_sweep {
                let in_world = |corner: u32| posture.place.transform_point3(mesh.positions[corner as usize].into());
                for triangle in mesh.bvh().leaves(|node| local_sweep.meets(node.mins(), node.maxs())) {
                    visit_corners(mesh.triangles()[triangle as usize].map(in_world), &mut limit);
                }
            }
        }
    }

    /// The first thing met on the way from `from` to `to` by a sphere, or by a ray if `radius` is 0.
    pub fn cast(&self, from: DVec3, to: DVec3, radius: f64, filter: Filter) -> Option<Hit> {
        let probe = Probe::new(from, to, radius);
        let mut nearest: Option<Hit> = None;
        for id in self.candidates(probe.sweep(), filter) {
            // Keeps a contact if it is the nearest so far, and returns the distance that a later one must beat.
            let mut keep_if_nearer = |contact: Option<Contact>| {
                if let Some(Contact { distance, normal }) = contact
                    && nearest.is_none_or(|nearest| distance < nearest.distance)
                {
                    let position = from + probe.direction * distance - normal * radius;
                    nearest = Some(Hit { node: Some(id), position, normal, distance });
                }
                nearest.map_or(f64::INFINITY, |nearest| nearest.distance)
            };
            let on_shape =
                self[id].shape().and_then(|shape| probe.against_shape(&Convex::new(shape, self.world_matrix(id))));
            let mut limit = keep_if_nearer(on_shape);
            self.visit_triangles(id, &probe, any_sphere, limit, |triangle| {
                limit = keep_if_nearer(probe.against_triangle(&triangle, limit));
                limit
            });
        }
        nearest
    }
}

/// For a [`Scene::visit_triangles`] that skips nothing.
fn any_sphere(_: Sphere) -> bool {
    true
}

#[inline]
fn has_area(a: DVec3, b: DVec3, c: DVec3) -> bool {
    (b - a).cross(c - a).length_squared().is_normal()
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::*;
    use crate::engine::assets::{Assets, Embedded};
    use crate::engine::math::rotation;
    use crate::engine::scene::{Body, ModelSource};

    #[test]
    fn a_cast_at_a_bent_model_finds_what_a_look_at_every_triangle_does() {
        let mut random = fastrand::Rng::with_seed(5);
        let mut scene = Scene::default();
        let mut hits = 0;
        let recipe = ModelSource { file: "explorer.glb".into(), clip_files: Default::default(), light_scale: None };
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
                    scene.pose_mut(part).rotation = rotation::from_euler(spread() * 50.0);
                    scene.pose_mut(part).scale = scale;
                }
                _ => {
                    for weight in &mut scene.node_mut(part).part.as_mut().unwrap().weights {
                        *weight = spread().x;
                    }
                }
            }
            let from = spread() * 1.5 + DVec3::Y;
            let to = spread() * 0.5 + DVec3::Y;
            let probe = Probe::new(from, to, spread().x.max(0.0) * 0.3);
            let mut nearest = f64::INFINITY;
            for (id, part) in scene.iter().filter_map(|(id, node)| Some((id, node.part.as_ref()?))) {
                let place = scene.world_matrix(id);
                let joints = scene.joints(part, |joint| scene.world_matrix(joint));
                for mesh in part.source().mesh.iter() {
                    let positions: Vec<DVec3> =
                        mesh.posed_vertices(&place, &joints, &part.weights).map(|vertex| vertex.position).collect();
                    let face_of = |corners: &[u32; 3]| Triangle::from(corners.map(|corner| positions[corner as usize]));
                    let faces = mesh.triangles().iter().map(face_of);
                    nearest = faces
                        .filter_map(|face| probe.against_triangle(&face, f64::INFINITY))
                        .fold(nearest, |nearest, contact| nearest.min(contact.distance));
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
