//! A ray or a moving sphere, and exactly where it meets one shape or one triangle.

use glam::DVec3;
use parry3d_f64::math::Pose;
use parry3d_f64::query::details::cast_shapes_support_map_support_map;
use parry3d_f64::query::{PointQuery, Ray, RayCast, ShapeCastOptions, ShapeCastStatus};
use parry3d_f64::shape::{Ball, SupportMap, Triangle};

use super::sweep::Sweep;
use crate::engine::scene::convex::{Contact, Convex};

/// Metres added to the radius in a quick test, so that rounding never loses a triangle that the sphere only touches.
const QUICK_TEST_MARGIN: f64 = 1e-7;
/// A contact within this many metres of the start counts as touching from the start.
const TOUCHING_DISTANCE: f64 = 1e-9;
/// The least sine of the angle at which a sphere that starts in touch must move into a surface to hit it.
const MIN_INWARD_SINE: f64 = 1e-4;

/// A sphere that moves in a straight line, or a ray if its radius is 0.
pub struct Probe {
    from: DVec3,
    /// Of length 1.
    pub direction: DVec3,
    /// The metres that it travels.
    pub reach: f64,
    pub radius: f64,
}

/// Where a sphere meets a triangle's edge or corner.
#[derive(Clone, Copy)]
struct RimContact {
    distance: f64,
    point: DVec3,
}

impl Probe {
    pub fn new(from: DVec3, to: DVec3, radius: f64) -> Probe {
        Probe { from, direction: (to - from).normalize_or(DVec3::NEG_Z), reach: from.distance(to), radius }
    }

    #[inline]
    pub fn sweep(&self) -> Sweep {
        Sweep::new(self.from, self.direction, DVec3::splat(self.radius), self.radius)
    }

    pub fn against_shape(&self, shape: &Convex) -> Option<Contact> {
        if self.radius > 0.0 {
            self.sphere_against(shape)
        } else {
            shape.cast_ray(self.from, self.direction, self.reach)
        }
    }

    fn sphere_against(&self, solid: &impl SupportMap) -> Option<Contact> {
        let start = Pose::from_translation(self.from);
        let options = ShapeCastOptions::with_max_time_of_impact(self.reach);
        let hit = cast_shapes_support_map_support_map(&start, self.direction, solid, &Ball::new(self.radius), options)?;
        let starts_in_touch = hit.status == ShapeCastStatus::PenetratingOrWithinTargetDist;
        self.sphere_contact(hit.time_of_impact, hit.normal1, starts_in_touch)
    }

    /// A sphere that starts in touch with a surface hits it only if it moves further in.
    fn sphere_contact(&self, distance: f64, normal: DVec3, starts_in_touch: bool) -> Option<Contact> {
        let normal = normal.normalize_or(-self.direction);
        let is_touching = starts_in_touch || distance < TOUCHING_DISTANCE;
        let is_hit = !is_touching || normal.dot(self.direction) < -MIN_INWARD_SINE;
        is_hit.then_some(Contact { distance, normal })
    }

    /// A contact at `limit` metres or beyond may be left out.
    pub fn against_triangle(&self, face: &Triangle, limit: f64) -> Option<Contact> {
        let reach = self.reach.min(limit);
        if self.radius <= 0.0 {
            let hit = face.cast_local_ray_and_get_normal(&Ray::new(self.from, self.direction), reach, false)?;
            return Some(Contact { distance: hit.time_of_impact, normal: hit.normal });
        }
        if self.surely_misses(face, reach) { None } else { self.sphere_against_triangle(face, reach) }
    }

    /// A quick test that spares most small triangles the exact one. From the point of its way that is nearest to the
    /// triangle's middle, all three corners must lie more than the radius away in the direction of that middle.
    #[inline]
    fn surely_misses(&self, face: &Triangle, reach: f64) -> bool {
        let [a, b, c] = face.vertices().map(|corner| corner - self.from);
        let middle = (a + b + c) * (1.0 / 3.0);
        let nearest = self.direction * middle.dot(self.direction).max(0.0).min(reach);
        let away = middle - nearest;
        // In metres, times the length of `away`.
        let gap = DVec3::new(a.dot(away), b.dot(away), c.dot(away)).min_element() - nearest.dot(away);
        let radius = self.radius + QUICK_TEST_MARGIN;
        gap * gap.abs() > radius * radius * away.length_squared()
    }

    /// This is solved in closed form. parry iterates, as it does for any two shapes, which takes fifty times as long.
    fn sphere_against_triangle(&self, face: &Triangle, reach: f64) -> Option<Contact> {
        let &Probe { from, direction, radius, .. } = self;
        let edges = [(face.a, face.b), (face.b, face.c), (face.c, face.a)];
        let scaled_normal = face.scaled_normal();
        // The unit normal on the side that the sphere starts on.
        let normal = scaled_normal * scaled_normal.length_recip().copysign((from - face.a).dot(scaled_normal));
        let height = (from - face.a).dot(normal);
        if height > radius {
            // The sphere starts clear of the triangle's plane, and can hit nothing before it reaches that plane.
            let distance = (height - radius) / -direction.dot(normal);
            if !(0.0..=reach).contains(&distance) {
                return None;
            }
            let centre = from + direction * distance;
            let is_over_face = edges.iter().all(|&(a, b)| (b - a).cross(centre - a).dot(scaled_normal) >= 0.0);
            if is_over_face {
                return self.sphere_contact(distance, normal, false);
            }
        } else if !self.surely_misses(face, 0.0) {
            let from_nearest_point = from - face.project_local_point(from, true).point;
            if from_nearest_point.length_squared() <= radius * radius {
                return self.sphere_contact(0.0, from_nearest_point, true);
            }
        }

        // It misses the face itself, so it can only meet an edge or a corner.
        let mut first: Option<RimContact> = None;
        for (a, b) in edges {
            for contact in [self.against_edge(a, b), self.against_corner(a)].into_iter().flatten() {
                let is_later = first.is_some_and(|first| first.distance <= contact.distance);
                if !is_later {
                    first = Some(contact);
                }
            }
        }
        let first = first.filter(|first| first.distance <= reach)?;
        self.sphere_contact(first.distance, from + direction * first.distance - first.point, false)
    }

    #[inline]
    fn against_corner(&self, corner: DVec3) -> Option<RimContact> {
        let distance = self.time_to_touch(corner - self.from, self.direction)?;
        Some(RimContact { distance, point: corner })
    }

    /// Seen along the edge, the edge is a point, so this is the case of a corner with the part along the edge removed.
    #[inline]
    fn against_edge(&self, start: DVec3, end: DVec3) -> Option<RimContact> {
        let edge = end - start;
        let to_start = start - self.from;
        // The dot product of a vector with this is the share of the edge that the vector covers.
        let per_edge = edge / edge.length_squared();
        let across_edge = |vector: DVec3| vector - edge * vector.dot(per_edge);
        let distance = self.time_to_touch(across_edge(to_start), across_edge(self.direction))?;
        let share = (self.direction * distance - to_start).dot(per_edge);
        (0.0..=1.0).contains(&share).then(|| RimContact { distance, point: start + edge * share })
    }

    /// When the sphere, moving at `velocity`, first touches a point that is `to_point` from its centre.
    #[inline]
    fn time_to_touch(&self, to_point: DVec3, velocity: DVec3) -> Option<f64> {
        let approach = to_point.dot(velocity);
        let clearance = to_point.length_squared() - self.radius * self.radius;
        let discriminant = approach * approach - velocity.length_squared() * clearance;
        let touches = approach > 0.0 && discriminant >= 0.0 && clearance >= 0.0;
        // The smaller root of the quadratic, in the form that stays precise when the velocity is small.
        touches.then(|| clearance / (approach + discriminant.sqrt()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sphere_meets_a_triangle_where_parry_says() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut hits = 0;
        let mut point = || DVec3::new(random.f64(), random.f64(), random.f64()) * 2.0 - 1.0;
        for round in 0..5000 {
            let face = Triangle::new(point(), point(), point());
            let probe = Probe::new(point() * 2.0, point(), 0.3);
            match (probe.against_triangle(&face, f64::INFINITY), probe.sphere_against(&face)) {
                // Where they overlap at the start, parry's normal is rough.
                _ if face.distance_to_local_point(probe.from, true) <= probe.radius => {}
                (Some(ours), Some(usual)) => {
                    assert!(
                        (ours.distance - usual.distance).abs() < 1e-3 && ours.normal.dot(usual.normal) > 0.999,
                        "{round}: {ours:?} {usual:?}"
                    );
                    let gap = face.distance_to_local_point(probe.from + probe.direction * ours.distance, true);
                    assert!((gap - probe.radius).abs() < 1e-9, "{round}");
                    hits += 1;
                }
                (ours, usual) => assert_eq!(ours, usual, "{round}"),
            }
        }
        assert!(hits > 500, "{hits}");
    }
}
