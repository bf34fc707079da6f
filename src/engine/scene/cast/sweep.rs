//! A ray or a sphere on its way, and where it meets one box, ball, shape or triangle.

use glam::{DAffine3, DVec3};
use parry3d_f64::math::Pose;
use parry3d_f64::query::details::cast_shapes_support_map_support_map;
use parry3d_f64::query::{PointQuery, Ray, RayCast, ShapeCastOptions, ShapeCastStatus};
use parry3d_f64::shape::{Ball, SupportMap, Triangle};

use crate::engine::scene::convex::Convex;

/// A box on its way from `from` to `from + motion`.
#[derive(Clone, Copy)]
pub struct Sweep {
    pub from: DVec3,
    pub motion: DVec3,
    half: DVec3,
    pace: DVec3,
}

impl Sweep {
    pub fn new(from: DVec3, motion: DVec3, half: DVec3) -> Sweep {
        Sweep { from, motion, half: half + 1e-9, pace: motion.recip() }
    }

    #[inline]
    pub fn meets(&self, min: DVec3, max: DVec3) -> bool {
        let a = (min - self.half - self.from) * self.pace;
        let b = (max + self.half - self.from) * self.pace;
        a.min(b).max_element().max(0.0) <= a.max(b).min_element().min(1.0)
    }

    pub fn moved_by(self, by: &DAffine3) -> Sweep {
        Sweep::new(by.transform_point3(self.from), by.transform_vector3(self.motion), by.matrix3.abs() * self.half)
    }
}

/// A sphere, or with no radius a ray. Its hits are the distance that it has travelled, and the surface's normal.
pub struct Probe {
    from: DVec3,
    pub direction: DVec3,
    reach: f64,
    pub radius: f64,
}

impl Probe {
    pub fn new(from: DVec3, to: DVec3, radius: f64) -> Probe {
        Probe { from, direction: (to - from).normalize_or(DVec3::NEG_Z), reach: from.distance(to), radius }
    }

    pub fn sweep(&self) -> Sweep {
        Sweep::new(self.from, self.direction * self.reach, DVec3::splat(self.radius))
    }

    /// The distance at which it first touches a ball, or a little less.
    #[inline]
    pub fn entry(&self, centre: DVec3, radius: f64) -> Option<f64> {
        let gap = centre - self.from;
        let width = radius + self.radius + 1e-7;
        let along = gap.dot(self.direction);
        let room = width * width - (gap - self.direction * along).length_squared();
        let half = (room >= 0.0).then(|| room.sqrt())?;
        (along + half >= 0.0 && along - half <= self.reach).then(|| (along - half).max(0.0))
    }

    pub fn against(&self, shape: &Convex) -> Option<(f64, DVec3)> {
        if self.radius > 0.0 {
            self.sphere_against(shape)
        } else {
            shape.cast_ray(self.from, self.direction, self.reach)
        }
    }

    fn sphere_against(&self, solid: &impl SupportMap) -> Option<(f64, DVec3)> {
        let start = Pose::from_translation(self.from);
        let options = ShapeCastOptions::with_max_time_of_impact(self.reach);
        let hit = cast_shapes_support_map_support_map(&start, self.direction, solid, &Ball::new(self.radius), options)?;
        let is_touching = hit.status == ShapeCastStatus::PenetratingOrWithinTargetDist;
        self.touch(hit.time_of_impact, hit.normal1, is_touching)
    }

    /// A sphere that starts in touch hits only if it moves further in.
    fn touch(&self, distance: f64, normal: DVec3, is_touching: bool) -> Option<(f64, DVec3)> {
        let normal = normal.normalize_or(-self.direction);
        (!(is_touching || distance < 1e-9) || normal.dot(self.direction) < -1e-4).then_some((distance, normal))
    }

    /// parry sweeps a sphere against a triangle by iterating, as for any two shapes. That takes fifty times as long.
    ///
    /// A hit at `limit` or beyond may be left out.
    pub fn against_triangle(&self, face: &Triangle, limit: f64) -> Option<(f64, DVec3)> {
        let &Probe { from, direction, radius, .. } = self;
        let reach = self.reach.min(limit);
        if radius <= 0.0 {
            let hit = face.cast_local_ray_and_get_normal(&Ray::new(from, direction), reach, false);
            return hit.map(|hit| (hit.time_of_impact, hit.normal));
        }
        let across = face.scaled_normal();
        let edges = [(face.a, face.b), (face.b, face.c), (face.c, face.a)];
        let normal = across * across.length_recip().copysign((from - face.a).dot(across));
        let height = (from - face.a).dot(normal);
        if height > radius {
            let distance = Some((height - radius) / -direction.dot(normal)).filter(|it| (0.0..=reach).contains(it))?;
            let centre = from + direction * distance;
            if edges.iter().all(|(a, b)| (*b - *a).cross(centre - *a).dot(across) >= 0.0) {
                return self.touch(distance, normal, false);
            }
        } else if let away = from - face.project_local_point(from, true).point
            && away.length_squared() <= radius * radius
        {
            return self.touch(0.0, away, true);
        }
        // When the centre comes within the radius of a point. For a line, both are taken square to it.
        let arrival = |gap: DVec3, way: DVec3| {
            let closing = gap.dot(way);
            let spare = gap.length_squared() - radius * radius;
            let room = closing * closing - way.length_squared() * spare;
            (closing > 0.0 && room >= 0.0 && spare >= 0.0).then(|| spare / (closing + room.sqrt()))
        };
        let mut first = None::<(f64, DVec3)>;
        for (a, b) in edges {
            let edge = b - a;
            let gap = a - from;
            let share = edge / edge.length_squared();
            let on_edge = arrival(gap - edge * gap.dot(share), direction - edge * direction.dot(share))
                .map(|distance| (distance, (direction * distance - gap).dot(share)))
                .and_then(|(distance, along)| (0.0..=1.0).contains(&along).then(|| (distance, a + edge * along)));
            for met in [on_edge, arrival(gap, direction).map(|distance| (distance, a))].into_iter().flatten() {
                first = first.filter(|first| first.0 <= met.0).or(Some(met));
            }
        }
        let (distance, contact) = first.filter(|(distance, _)| *distance <= reach)?;
        self.touch(distance, from + direction * distance - contact, false)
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
                        (ours.0 - usual.0).abs() < 1e-3 && ours.1.dot(usual.1) > 0.999,
                        "{round}: {ours:?} {usual:?}"
                    );
                    let gap = face.distance_to_local_point(probe.from + probe.direction * ours.0, true);
                    assert!((gap - probe.radius).abs() < 1e-9, "{round}");
                    hits += 1;
                }
                (ours, usual) => assert_eq!(ours, usual, "{round}"),
            }
        }
        assert!(hits > 500, "{hits}");
    }
}
