//! The arrows and the rings round a chosen thing: how they look, which one the pointer is on, and what a drag of it means.

use egui::{Color32, Painter, Pos2, Shape, Stroke};
use glam::{DQuat, DVec3};

use crate::authoring::window::pointer::Pane;
use crate::engine::math::portable;

/// In points: an arrow's length, a ring's radius, and how near the pointer must be to take hold.
const ARROW: f64 = 78.0;
const RING: f64 = 54.0;
pub const GRIP: f32 = 8.0;
/// Metres and degrees.
const SNAP: (f64, f64) = (0.25, 15.0);
const COLORS: [Color32; 3] =
    [Color32::from_rgb(255, 96, 96), Color32::from_rgb(120, 226, 110), Color32::from_rgb(96, 160, 255)];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Grip {
    /// Over the level.
    Middle,
    Arrow(DVec3),
    /// About this axis.
    Ring(DVec3),
}

pub struct Cross {
    pub at: DVec3,
    /// The axes that it can be turned about.
    pub rings: Vec<DVec3>,
}

/// Points from a place to a line through some others.
pub fn distance(line: &[Pos2], at: Pos2) -> f32 {
    let to_piece = |ends: &[Pos2]| {
        let way = ends[1] - ends[0];
        at.distance(ends[0] + way * ((at - ends[0]).dot(way) / way.length_sq().max(1e-6)).clamp(0.0, 1.0))
    };
    line.windows(2).map(to_piece).fold(f32::MAX, f32::min)
}

impl Cross {
    fn lines(&self, pane: &Pane) -> Vec<(Grip, Vec<Pos2>, Color32)> {
        let metres = pane.metres(self.at);
        let shown = |points: Vec<DVec3>| points.into_iter().filter_map(|it| pane.show(self.at + it * metres)).collect();
        let arrows = DVec3::AXES
            .into_iter()
            .zip(COLORS)
            .map(|(axis, color)| (Grip::Arrow(axis), shown(vec![axis * 12.0, axis * ARROW]), color));
        let ring = |axis: &DVec3| {
            let around = |step: u8| {
                DQuat::from_axis_angle(*axis, (f64::from(step) * 7.5).to_radians())
                    * axis.any_orthonormal_vector()
                    * RING
            };
            (
                Grip::Ring(*axis),
                shown((0..=48).map(around).collect()),
                if *axis == DVec3::Y { COLORS[1] } else { COLORS[0] },
            )
        };
        arrows.chain(self.rings.iter().map(ring)).collect()
    }

    pub fn grip(&self, pane: &Pane, at: Pos2) -> Option<Grip> {
        let middle = pane.show(self.at).filter(|it| it.distance(at) < GRIP + 2.0).map(|_| Grip::Middle);
        middle.or_else(|| self.lines(pane).into_iter().find(|(_, line, _)| distance(line, at) < GRIP).map(|it| it.0))
    }

    pub fn paint(&self, painter: &Painter, pane: &Pane, lit: Option<Grip>) {
        let tint = |grip: Grip, color: Color32| if lit == Some(grip) { Color32::WHITE } else { color };
        for (grip, line, color) in self.lines(pane).into_iter().rev() {
            let color = tint(grip, color);
            let width = if matches!(grip, Grip::Ring(_)) { 2.0 } else { 3.0 };
            painter.line(line.clone(), Stroke::new(width + 2.0, Color32::from_black_alpha(110)));
            if let [from, to] = line[..] {
                let way = (to - from).normalized() * 6.0;
                painter.add(Shape::convex_polygon(
                    vec![to + way * 2.0, to + way.rot90(), to - way.rot90()],
                    color,
                    Stroke::NONE,
                ));
            }
            painter.line(line, Stroke::new(width, color));
        }
        if let Some(at) = pane.show(self.at) {
            painter.circle(
                at,
                6.0,
                tint(Grip::Middle, crate::authoring::render::theme::ACCENT),
                Stroke::new(1.5, Color32::BLACK),
            );
        }
    }

    /// Where a drag takes it, and by what it turns it.
    pub fn dragged(&self, pane: &Pane, grip: Grip, [from, to]: [Pos2; 2], snaps: bool) -> Option<(DVec3, DQuat)> {
        let snapped = |number: f64, step: f64| if snaps { (number / step).round() * step } else { number };
        let normal = match grip {
            Grip::Middle => DVec3::Y,
            Grip::Arrow(axis) => (pane.state.position - self.at).reject_from(axis).try_normalize()?,
            Grip::Ring(axis) => axis,
        };
        let [from, to] =
            [pane.on_plane(from, self.at, normal)? - self.at, pane.on_plane(to, self.at, normal)? - self.at];
        let axes = match grip {
            Grip::Middle => DVec3::X + DVec3::Z,
            Grip::Arrow(axis) => axis,
            Grip::Ring(axis) => {
                let degrees = portable::atan2(from.cross(to).dot(axis), from.dot(to)).to_degrees();
                return Some((self.at, DQuat::from_axis_angle(axis, snapped(degrees, SNAP.1).to_radians())));
            }
        };
        let moved = (self.at + to - from).map(|it| snapped(it, SNAP.0));
        Some((DVec3::select(axes.cmpgt(DVec3::ZERO), moved, self.at), DQuat::IDENTITY))
    }
}
