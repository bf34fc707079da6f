//! Finds what the pointer is on in the outside view. Cameras, lights and paths have no surface, so they get markers.

use egui::{Color32, Painter, Pos2, Stroke};

use crate::authoring::render::theme;
use crate::authoring::window::model::outside::shown_position;
use crate::authoring::window::model::path_points;
use crate::authoring::window::panels::projection::Projection;
use crate::engine::scene::{Body, Filter};
use crate::engine::value::NodeId;
use crate::engine::world::World;

/// How many points the pointer may be from a line, and from a dot, to pick it.
pub const PICK_RADIUS: f32 = 8.0;
pub const POINT_PICK_RADIUS: f32 = 10.0;
/// In points. A path counts as further from the pointer than it is, and a dot as nearer, so a camera on a path wins.
const PATH_PENALTY: f32 = 2.0;
const DOT_BONUS: f32 = 3.0;
const MAX_MARKERS: usize = 200;
/// How far away a surface can be picked.
const MAX_PICK_METRES: f64 = 1e4;

const LIGHT_COLOR: Color32 = Color32::from_rgb(255, 240, 150);
const MARKER_COLOR: Color32 = Color32::from_rgb(127, 212, 255);

/// The nearest marker, or else the surface under the pointer. A part of a model gives the whole model.
pub fn node_at(world: &World, projection: &Projection, at: Pos2) -> Option<NodeId> {
    let mut nearest_marker = None;
    let mut nearest_distance = PICK_RADIUS;
    for id in marked_nodes(world) {
        let distance = match path_line(world, projection, id) {
            Some(line) => distance_to_line(&line, at) + PATH_PENALTY,
            None => projection.distance_to(shown_position(world, id), at) - DOT_BONUS,
        };
        if distance < nearest_distance {
            nearest_marker = Some(id);
            nearest_distance = distance;
        }
    }
    if nearest_marker.is_some() {
        return nearest_marker;
    }
    let (origin, direction) = projection.ray(at);
    let everything = Filter { layers: u32::MAX, ignore: &[] };
    let hit = world.scene.cast(origin, origin + direction * MAX_PICK_METRES, 0.0, everything)?.node?;
    Some(world.scene[hit].part.as_ref().map_or(hit, |part| part.model))
}

/// The index of the path's point under the pointer.
pub fn path_point_at(world: &World, projection: &Projection, path: NodeId, at: Pos2) -> Option<usize> {
    let positions = path_points::positions(world, path);
    positions.into_iter().position(|position| projection.distance_to(position, at) < POINT_PICK_RADIUS)
}

/// The distance from a point to the nearest piece of a polyline.
pub fn distance_to_line(line: &[Pos2], at: Pos2) -> f32 {
    let mut nearest = f32::MAX;
    for piece in line.windows(2) {
        let start = piece[0];
        let along = piece[1] - start;
        // The lower limit keeps a piece of no length from dividing by zero.
        let fraction = (at - start).dot(along) / along.length_sq().max(1e-6);
        nearest = nearest.min(at.distance(start + along * fraction.clamp(0.0, 1.0)));
    }
    nearest
}

pub fn paint_markers(painter: &Painter, projection: &Projection, world: &World, selected: Option<NodeId>) {
    for id in marked_nodes(world) {
        let color = match &world.scene[id].body {
            _ if selected == Some(id) => theme::ACCENT,
            Body::Light(_) => LIGHT_COLOR,
            _ => MARKER_COLOR,
        };
        if let Some(line) = path_line(world, projection, id) {
            painter.line(line, Stroke::new(2.5, color));
        } else if let Some(at) = projection.project(shown_position(world, id)) {
            paint_dot(painter, at, color);
        }
    }
}

pub fn paint_dot(painter: &Painter, at: Pos2, color: Color32) {
    painter.circle(at, 5.0, color, Stroke::new(1.5, Color32::BLACK));
}

fn marked_nodes(world: &World) -> impl Iterator<Item = NodeId> {
    let needs_marker = |body: &Body| matches!(body, Body::Camera(_) | Body::Light(_) | Body::Path(_));
    world.scene.iter().filter(move |(_, node)| needs_marker(&node.body)).map(|(id, _)| id).take(MAX_MARKERS)
}

/// A path as it shows in the window. Returns None for any other node.
fn path_line(world: &World, projection: &Projection, id: NodeId) -> Option<Vec<Pos2>> {
    let samples = path_points::samples(world, id)?;
    Some(samples.iter().filter_map(|sample| projection.project(sample.position)).collect())
}
