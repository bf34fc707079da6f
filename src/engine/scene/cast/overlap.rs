//! Tests for overlap with the solids: of a flat quad, such as a camera's near plane, and of a point.

use glam::DVec3;
use parry3d_f64::math::Pose;
use parry3d_f64::query::details::intersection_test_support_map_support_map;
use parry3d_f64::query::{Ray, RayCast};
use parry3d_f64::shape::{SupportMap, Triangle};

use super::probe::{Probe, SPHERE_MARGIN};
use super::sweep::Sweep;
use super::{Filter, any_sphere};
use crate::engine::assets::Sphere;
use crate::engine::math::Bounds;
use crate::engine::scene::Scene;
use crate::engine::scene::convex::{Convex, six_directions};
use crate::engine::value::NodeId;

/// The limits that make [`Scene::visit_triangles`] go on and stop, for a probe that does not move.
const GO_ON: f64 = 1.0;
const STOP: f64 = 0.0;

impl Scene {
    /// The first solid that a flat quad cuts or lies within.
    pub fn solid_cut_by(&self, corners: [DVec3; 4], filter: Filter) -> Option<NodeId> {
        let bounds = Bounds::around(corners);
        let centre = bounds.centre();
        let radius = corners.iter().map(|corner| corner.distance(centre)).fold(0.0, f64::max);
        let bounding_box = Sweep::new(centre, DVec3::ZERO, bounds.size() / 2.0);
        let bounding_sphere = Probe::new(centre, centre, radius);

        let [a, b, c, d] = corners;
        let halves = [Triangle::new(a, b, c), Triangle::new(a, c, d)];
        let normal = halves[0].scaled_normal().normalize_or_zero();
        let height_over_plane = |point: DVec3| (point - a).dot(normal);
        let touches_plane = |sphere: Sphere| height_over_plane(sphere.centre).abs() <= sphere.radius + SPHERE_MARGIN;
        let cuts = |solid: &dyn SupportMap| {
            halves.iter().any(|half| intersection_test_support_map_support_map(&Pose::IDENTITY, solid, half))
        };
        // Two cheap tests spare most triangles the exact one.
        let cuts_triangle = |face: &Triangle| {
            let heights = face.vertices().map(height_over_plane);
            let crosses_plane =
                heights.iter().any(|height| *height <= 0.0) && heights.iter().any(|height| *height >= 0.0);
            let face_box = face.local_aabb();
            crosses_plane && bounding_box.meets(face_box.mins, face_box.maxs) && cuts(face)
        };

        self.candidates(bounding_box, filter).into_iter().find(|&id| {
            let mut is_cut = self[id].shape().is_some_and(|shape| cuts(&Convex::new(shape, self.world_matrix(id))));
            self.visit_triangles(id, &bounding_sphere, touches_plane, GO_ON, |face| {
                is_cut = cuts_triangle(&face);
                if is_cut { STOP } else { GO_ON }
            });
            is_cut
        })
    }

    /// The first solid that a point is inside.
    pub fn solid_containing(&self, point: DVec3, filter: Filter) -> Option<NodeId> {
        let candidates = self.candidates(Probe::new(point, point, 0.0).sweep(), filter);
        candidates.into_iter().find(|&id| match self[id].shape() {
            Some(shape) => Convex::new(shape, self.world_matrix(id)).contains(point),
            // A mesh need not be closed, so one ray is not enough to tell.
            None => six_directions().all(|direction| self.meets_back_face_first(id, point, direction)),
        })
    }

    /// Whether the first triangle of a part that a ray meets faces away from the ray.
    fn meets_back_face_first(&self, id: NodeId, from: DVec3, direction: DVec3) -> bool {
        let reach = self.posed_part(id).bounds.size().length();
        let probe = Probe::new(from, from + direction * reach, 0.0);
        let mut nearest = f64::INFINITY;
        let mut normal_along_ray = 0.0;
        self.visit_triangles(id, &probe, any_sphere, nearest, |face| {
            if let Some(distance) = face.cast_local_ray(&Ray::new(from, direction), reach, false)
                && distance < nearest
            {
                nearest = distance;
                normal_along_ray = face.scaled_normal().dot(direction);
            }
            nearest
        });
        // A mirroring transform swaps the fronts and the backs.
        normal_along_ray * self.world_matrix(id).matrix3.determinant() > 0.0
    }
}
