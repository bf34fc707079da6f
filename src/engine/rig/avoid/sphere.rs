//! The camera as a sphere that solids stop and push. It knows them only by casts, so a game's physics serves as well.

use glam::{DVec2, DVec3};

use super::request::near_plane_radius;
use crate::engine::math::Bounds;
use crate::engine::rig::StageContext;
use crate::engine::scene::{Casts, Filter, Hit, Scene};

/// The most surfaces that the sphere deals with at once: those of a corner.
const MAX_SURFACES: usize = 3;
/// Metres that it stops short of a surface, so that the next cast does not begin in touch.
const SKIN: f64 = 2e-4;
/// In metres.
const MIN_RADIUS: f64 = 0.01;

/// The smallest sphere that holds both the near plane and the `radius` round the eye.
pub struct EnclosingSphere {
    /// The metres by which its centre lies before the eye.
    pub lead: f64,
    pub radius: f64,
}

impl EnclosingSphere {
    pub fn new(context: &StageContext, eye_radius: f64, boom_length: f64) -> EnclosingSphere {
        let optics = context.optics();
        let has_perspective = optics.slope > 0.0;
        // A near plane that is very deep is taken to be a quarter of the way to the pivot.
        let near = if has_perspective { optics.near.min(boom_length / 4.0) } else { 0.0 };
        let true_corner = if has_perspective { near_plane_radius(&optics, context.aspect) } else { 0.0 };
        let corner = true_corner * near / optics.near;
        // At this lead, the near plane's corners and the back of the eye's sphere are equally far from the centre.
        let balanced = (corner * corner + near * near - eye_radius * eye_radius) / (2.0 * (eye_radius + near));
        let lead = balanced.max(0.0).min(near);
        let radius = (eye_radius + lead).max(DVec2::new(corner, near - lead).length()).max(MIN_RADIUS);
        EnclosingSphere { lead, radius }
    }
}

#[derive(Clone, Copy)]
pub struct CameraSphere<'a> {
    pub casts: &'a dyn Casts,
    pub scene: &'a Scene,
    pub solids: Filter<'a>,
    pub radius: f64,
    /// Wherever its centre is within this box, it is known to touch nothing.
    pub open_space: Bounds,
}

/// The end of a move.
#[derive(Clone, Copy)]
pub struct Slide {
    pub position: DVec3,
    /// Whether the sphere met anything on the way.
    pub is_blocked: bool,
}

impl CameraSphere<'_> {
    /// Tests the box round some points. If that is open, the moves between them will need no casts.
    pub fn look_for_open_space(&mut self, points: impl IntoIterator<Item = DVec3>) {
        let bounds = Bounds::around(points);
        if self.casts.is_box_surely_clear(self.scene, &bounds.grown(self.radius + SKIN), self.solids) {
            self.open_space = bounds;
        }
    }

    /// False for a move that is too short to have a direction, or that stays in open space.
    #[inline]
    fn needs_cast(&self, from: DVec3, to: DVec3) -> bool {
        let travelled = Bounds { min: from.min(to), max: from.max(to) };
        from.distance_squared(to) > 1e-12 && !self.open_space.contains(&travelled)
    }

    /// The first thing that the sphere meets between two points.
    pub fn sweep(&self, from: DVec3, to: DVec3) -> Option<Hit> {
        if self.needs_cast(from, to) { self.casts.cast(self.scene, from, to, self.radius, self.solids) } else { None }
    }

    /// Whether it meets anything between two points.
    pub fn is_blocked(&self, from: DVec3, to: DVec3) -> bool {
        self.needs_cast(from, to) && self.casts.is_blocked(self.scene, from, to, self.radius, self.solids)
    }

    /// Whether a solid hides one point from another.
    pub fn is_sight_blocked(&self, from: DVec3, to: DVec3) -> bool {
        self.casts.is_blocked(self.scene, from, to, 0.0, self.solids)
    }

    /// Moves toward a point, and slides along whatever it meets.
    pub fn slide(&self, mut from: DVec3, mut to: DVec3) -> Slide {
        let mut last_normal: Option<DVec3> = None;
        for _ in 0..MAX_SURFACES {
            let Some(hit) = self.sweep(from, to) else {
                return Slide { position: to, is_blocked: last_normal.is_some() };
            };
            from = stop_short(from, to, &hit);
            let mut rest = (to - from).reject_from_normalized(hit.normal);
            // Where sliding would lead back into the last surface, it can only follow the crease between the two.
            if let Some(last_normal) = last_normal
                && rest.dot(last_normal) < -SKIN
            {
                rest = rest.project_onto_normalized(last_normal.cross(hit.normal).normalize_or_zero());
            }
            last_normal = Some(hit.normal);
            to = from + rest + hit.normal * SKIN;
        }
        Slide { position: from, is_blocked: true }
    }

    /// The nearby place at which the sphere is out of what has come to overlap it.
    ///
    /// A cast reports an overlap only when it leads further in, so this tries both ways along `test_direction`.
    pub fn pushed_out(&self, mut position: DVec3, test_direction: DVec3) -> DVec3 {
        for _ in 0..MAX_SURFACES {
            let test = |direction: DVec3| self.sweep(position, position + direction * SKIN / 2.0);
            let Some(overlap) = test(test_direction).or_else(|| test(-test_direction)) else { break };
            // It goes well clear, and then comes back until it touches.
            let clear = self.slide(position, position + overlap.normal * self.radius).position;
            if let Some(hit) = self.sweep(clear, position) {
                position = stop_short(clear, position, &hit);
            }
        }
        position
    }
}

fn stop_short(from: DVec3, to: DVec3, hit: &Hit) -> DVec3 {
    from.move_towards(to, (hit.distance - SKIN).max(0.0))
}
