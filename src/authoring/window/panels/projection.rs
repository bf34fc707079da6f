//! Converts between points of the window and positions in the world, for a camera whose picture fills a rectangle.

use egui::{Pos2, Rect, vec2};
use glam::{DVec2, DVec3};

use crate::engine::lens::CameraState;

/// The sine of the flattest angle at which a plane can be dragged on. Flatter, one point would be a great distance.
const MIN_PLANE_SINE: f64 = 0.03;

/// A point of the window as a script knows it: in 0..1 from the picture's bottom left.
pub fn screen_point(picture: Rect, at: Pos2) -> DVec2 {
    let from_top_left = (at - picture.min) / picture.size();
    DVec2::new(from_top_left.x.into(), 1.0 - f64::from(from_top_left.y))
}

pub struct Projection {
    pub camera: CameraState,
    pub rect: Rect,
}

impl Projection {
    /// Where a position shows in the window. Returns None for what is behind the camera.
    pub fn project(&self, position: DVec3) -> Option<Pos2> {
        let screen = self.camera.to_screen(position);
        let is_ahead = screen.z > self.camera.optics.near;
        is_ahead.then(|| self.rect.lerp_inside(vec2(screen.x as f32, 1.0 - screen.y as f32)))
    }

    /// How many points from `at` a position shows. What is behind the camera counts as the farthest of all.
    pub fn distance_to(&self, position: DVec3, at: Pos2) -> f32 {
        self.project(position).map_or(f32::MAX, |shown| shown.distance(at))
    }

    /// The origin and the direction of the line of sight through a point.
    pub fn ray(&self, at: Pos2) -> (DVec3, DVec3) {
        self.camera.ray(screen_point(self.rect, at))
    }

    /// Where that line meets a plane. Returns None if it sees the plane nearly edge on, or points away from it.
    pub fn hit_plane(&self, at: Pos2, plane_point: DVec3, normal: DVec3) -> Option<DVec3> {
        let (origin, direction) = self.ray(at);
        let sine = direction.dot(normal);
        let distance = (plane_point - origin).dot(normal) / sine;
        (sine.abs() > MIN_PLANE_SINE && distance > 0.0).then(|| origin + direction * distance)
    }

    /// How many metres one point of the window spans, at a position's depth.
    pub fn metres_per_point(&self, position: DVec3) -> f64 {
        let depth = -self.camera.to_camera_space(position).z;
        2.0 * self.camera.optics.half_height(depth) / f64::from(self.rect.height())
    }
}
