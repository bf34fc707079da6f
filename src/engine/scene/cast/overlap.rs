//! Tests for overlap with the solids: of a flat quad, such as a camera's near plane, and of a point.

use glam::DVec3;
use parry3d_f64::math::Pose;
use parry3d_f64::query::details::intersection_test_support_map_support_map;
use parry3d_f64::query::{Ray, RayCast};
use parry3d_f64::shape::{SupportMap, Triangle};

use super::Filter;
use super::probe::Probe;
use super::solid::Solid;
use super::sweep::Sweep;
use crate::engine::math::Bounds;
use crate::engine::scene::Scene;
use crate::engine::scene::convex::{Contact, six_directions};
use crate::engine::value::NodeId;

impl Scene {
    /// The first solid that a flat quad cuts or lies within.
    pub fn solid_cut_by(&self, corners: [DVec3; 4], filter: Filter) -> Option<NodeId> {
        let bounds = Bounds::around(corners);
        let half_size = bounds.size() / 2.0;
        let still = Sweep::new(bounds.centre(), DVec3::X, half_size, half_size.length());

        let [a, b, c, d] = corners;
        let halves = [Triangle::new(a, b, c), Triangle::new(a, c, d)];
        let normal = halves[0].scaled_normal().normalize_or_zero();
        let height_over_plane = |point: DVec3| (point - a).dot(normal);
        let cuts = |solid: &dyn SupportMap| {
            halves.iter().any(|half| intersection_test_support_map_support_map(&Pose::IDENTITY, solid, half))
        };
        // Two cheap tests spare most triangles the exact one.
        let cuts_triangle = |face: &Triangle| {
            let heights = face.vertices().map(height_over_plane);
            let crosses_plane =
                heights.iter().any(|height| *height <= 0.0) && heights.iter().any(|height| *height >= 0.0);
            crosses_plane && still.meets(&Bounds::around(*face.vertices()), 0.0) && cuts(face)
        };

        self.first_solid_at(&still, filter, |solid| match solid.shape_near(self, &still, 0.0) {
            Some(shape) => cuts(&shape),
            None => solid.is_any_triangle(self, &still, 0.0, cuts_triangle),
        })
    }

    /// The first solid that a point is inside.
    pub fn solid_containing(&self, point: DVec3, filter: Filter) -> Option<NodeId> {
        let still = Probe::new(point, point, 0.0).sweep();
        self.first_solid_at(&still, filter, |solid| match solid.shape_near(self, &still, 0.0) {
            Some(shape) => shape.contains(point),
            // A mesh need not be closed, so one ray is not enough to tell.
            None => six_directions().all(|direction| self.meets_back_face_first(solid, point, direction)),
        })
    }

    /// Of the solids near a sweep's start that pass a test, the one that was made first.
    fn first_solid_at(&self, still: &Sweep, filter: Filter, passes: impl Fn(&Solid) -> bool) -> Option<NodeId> {
        let mut first = None;
        self.visit_solids(still, 0.0, filter, |solid, _| {
            if first.is_none_or(|first| solid.id < first) && still.meets(&solid.bounds, 0.0) && passes(solid) {
                first = Some(solid.id);
            }
        });
        first
    }

    /// Whether the first triangle of a part that a ray meets faces away from the ray.
    fn meets_back_face_first(&self, solid: &Solid, from: DVec3, direction: DVec3) -> bool {
        let ray = Ray::new(from, direction);
        let sweep = Sweep::new(from, direction, DVec3::ZERO, 0.0);
        let contact_with_front_normal = |face: &Triangle, limit: f64| {
            let distance = face.cast_local_ray(&ray, limit, false)?;
            Some(Contact { distance, normal: face.scaled_normal() })
        };
        let nearest = solid.nearest_triangle(self, &sweep, solid.bounds.size().length(), contact_with_front_normal);
        // A mirroring transform swaps the fronts and the backs.
        nearest.is_some_and(|contact| contact.normal.dot(direction) * solid.place.matrix3.determinant() > 0.0)
    }
}
