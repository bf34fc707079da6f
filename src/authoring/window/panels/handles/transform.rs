//! The transform handle on the selected node: its arrows and rings, which of them the pointer is on, and what a drag
//! of one does.
//!
//! `transform-gizmo-egui` 0.9 has the precision, the projections and the level plane that this needs. It is not used,
//! because:
//!
//! - It snaps the distance dragged, and not the position. A node at 0.13 would never reach 0.25.
//! - Its rings lie about three axes at right angles, all the world's or all the node's. A camera needs the world's Y
//!   together with its own X, and the world's axes for the arrows.
//! - Its egui layer reads the pointer once in a frame, so it misses a drag that fits between two slow frames.
//! - It would bring a second version of glam, and two procedural macros, in place of this one file.

use egui::{Color32, Painter, Pos2, Stroke};
use glam::{DQuat, DVec3};

use super::picking::{PICK_RADIUS, POINT_PICK_RADIUS, distance_to_line};
use crate::authoring::render::theme;
use crate::authoring::window::panels::projection::Projection;
use crate::authoring::window::panels::style::fill_polygon;
use crate::engine::math::portable;

/// In points of the window, so that the handle has one size at any distance.
const ARROW_START: f64 = 12.0;
const ARROW_END: f64 = 78.0;
const ARROWHEAD_HALF_WIDTH: f32 = 6.0;
const RING_RADIUS: f64 = 54.0;
const CENTRE_RADIUS: f32 = 6.0;
/// A ring is drawn as this many straight pieces.
const RING_PIECES: u8 = 48;

const SNAP_METRES: f64 = 0.25;
const SNAP_DEGREES: f64 = 15.0;

const RED: Color32 = Color32::from_rgb(255, 96, 96);
const GREEN: Color32 = Color32::from_rgb(120, 226, 110);
const BLUE: Color32 = Color32::from_rgb(96, 160, 255);

/// A part of the handle that can be dragged.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Part {
    /// Moves the node over the level plane.
    Centre,
    /// Moves it along this axis.
    Arrow(DVec3),
    /// Turns it about this axis.
    Ring(DVec3),
}

pub struct TransformHandle {
    pub position: DVec3,
    pub ring_axes: Vec<DVec3>,
}

/// What a drag has done so far, in the world's axes.
pub struct Dragged {
    pub position: DVec3,
    pub turn: DQuat,
}

/// An arrow or a ring as it shows in the window.
struct PartLine {
    part: Part,
    points: Vec<Pos2>,
    color: Color32,
}

impl TransformHandle {
    /// The part under the pointer. The centre comes first, then the arrows, then the rings.
    pub fn part_at(&self, projection: &Projection, at: Pos2) -> Option<Part> {
        if projection.distance_to(self.position, at) < POINT_PICK_RADIUS {
            return Some(Part::Centre);
        }
        let line = self.lines(projection).into_iter().find(|line| distance_to_line(&line.points, at) < PICK_RADIUS)?;
        Some(line.part)
    }

    pub fn paint(&self, painter: &Painter, projection: &Projection, highlighted: Option<Part>) {
        let color_of = |part: Part, color: Color32| if highlighted == Some(part) { Color32::WHITE } else { color };
        // They are painted in reverse, so that the part that is picked first lies on top.
        for line in self.lines(projection).into_iter().rev() {
            let color = color_of(line.part, line.color);
            let width = if matches!(line.part, Part::Ring(_)) { 2.0 } else { 3.0 };
            let outline = Stroke::new(width + 2.0, Color32::from_black_alpha(110));
            painter.line(line.points.clone(), outline);
            if let [start, end] = line.points[..] {
                let along = (end - start).normalized() * ARROWHEAD_HALF_WIDTH;
                fill_polygon(painter, end, &[along * 2.0, along.rot90(), -along.rot90()], color);
            }
            painter.line(line.points, Stroke::new(width, color));
        }
        if let Some(centre) = projection.project(self.position) {
            let color = color_of(Part::Centre, theme::ACCENT);
            painter.circle(centre, CENTRE_RADIUS, color, Stroke::new(1.5, Color32::BLACK));
        }
    }

    /// What a drag of a part between two points does. Returns None while the pointer is off that part's plane.
    pub fn drag(&self, projection: &Projection, part: Part, from: Pos2, to: Pos2, snaps: bool) -> Option<Dragged> {
        let plane_normal = match part {
            Part::Centre => DVec3::Y,
            // Of the planes that hold the axis, this one faces the camera most.
            Part::Arrow(axis) => (projection.camera.position - self.position).reject_from(axis).try_normalize()?,
            Part::Ring(axis) => axis,
        };
        let start = projection.hit_plane(from, self.position, plane_normal)? - self.position;
        let end = projection.hit_plane(to, self.position, plane_normal)? - self.position;
        let snap = |number: f64, step: f64| if snaps { (number / step).round() * step } else { number };
        let moved_along = |axes: DVec3| {
            let moved = (self.position + end - start).map(|metres| snap(metres, SNAP_METRES));
            Dragged { position: DVec3::select(axes.cmpgt(DVec3::ZERO), moved, self.position), turn: DQuat::IDENTITY }
        };
        Some(match part {
            Part::Centre => moved_along(DVec3::X + DVec3::Z),
            Part::Arrow(axis) => moved_along(axis),
            Part::Ring(axis) => {
                let degrees = portable::atan2(start.cross(end).dot(axis), start.dot(end)).to_degrees();
                let turn = DQuat::from_axis_angle(axis, snap(degrees, SNAP_DEGREES).to_radians());
                Dragged { position: self.position, turn }
            }
        })
    }

    /// The three arrows, and then the rings.
    fn lines(&self, projection: &Projection) -> Vec<PartLine> {
        let metres_per_point = projection.metres_per_point(self.position);
        let project = |offset: DVec3| projection.project(self.position + offset * metres_per_point);
        let mut lines = Vec::new();
        for (axis, color) in [(DVec3::X, RED), (DVec3::Y, GREEN), (DVec3::Z, BLUE)] {
            let points = [axis * ARROW_START, axis * ARROW_END].into_iter().filter_map(project).collect();
            lines.push(PartLine { part: Part::Arrow(axis), points, color });
        }
        for &axis in &self.ring_axes {
            let points = (0..=RING_PIECES).map(|piece| ring_offset(axis, piece)).filter_map(project).collect();
            let color = if axis == DVec3::Y { GREEN } else { RED };
            lines.push(PartLine { part: Part::Ring(axis), points, color });
        }
        lines
    }
}

/// Where one piece of a ring begins, in points from the centre.
fn ring_offset(axis: DVec3, piece: u8) -> DVec3 {
    let degrees = f64::from(piece) * 360.0 / f64::from(RING_PIECES);
    DQuat::from_axis_angle(axis, degrees.to_radians()) * axis.any_orthonormal_vector() * RING_RADIUS
}
