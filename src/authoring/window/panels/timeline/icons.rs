//! The timeline's buttons. Their icons are drawn, since no font can be counted on for them.

use egui::{Color32, Pos2, Rect, Sense, Shape, Stroke, Ui, vec2};

use crate::authoring::render::theme;

#[derive(Clone, Copy)]
pub enum Icon {
    Play,
    Pause,
    Frame { forward: bool },
    Shot { forward: bool },
    Loop,
    Fold { up: bool },
}

/// Returns whether it was clicked.
pub fn button(ui: &mut Ui, icon: Icon, lit: bool, hint: &str) -> bool {
    let is_main = matches!(icon, Icon::Play | Icon::Pause);
    let (rect, response) = ui.allocate_exact_size(vec2(if is_main { 36.0 } else { 28.0 }, 24.0), Sense::CLICK);
    let (ground, ink) = match (lit, response.hovered()) {
        (true, _) => (theme::ACCENT, theme::INK),
        (false, true) => (theme::HOVERED, theme::TEXT),
        (false, false) => (if is_main { theme::CONTROL } else { Color32::TRANSPARENT }, theme::TEXT),
    };
    ui.painter().rect_filled(rect, theme::CONTROL_RADIUS, ground);
    ui.painter().extend(shapes(icon, rect.center().round(), ink));
    response.on_hover_text(hint).clicked()
}

fn shapes(icon: Icon, centre: Pos2, ink: Color32) -> Vec<Shape> {
    let flip = match icon {
        Icon::Frame { forward: false } | Icon::Shot { forward: false } => vec2(-1.0, 1.0),
        Icon::Fold { up: true } => vec2(1.0, -1.0),
        _ => vec2(1.0, 1.0),
    };
    let at = |[x, y]: [f32; 2]| centre + vec2(x, y) * flip;
    let line = |points: &[[f32; 2]]| Shape::line(points.iter().copied().map(at).collect(), Stroke::new(1.6, ink));
    let bar = |from, to| Shape::rect_filled(Rect::from_two_pos(at(from), at(to)), 0.5, ink);
    let arrow = |base: f32, tip: f32, y: f32, half: f32| {
        let mut corners = [[base, y - half], [tip, y], [base, y + half]].map(at).to_vec();
        // egui smooths the edge of a polygon only if it runs clockwise.
        if corners[1].x < corners[0].x {
            corners.reverse();
        }
        Shape::convex_polygon(corners, ink, Stroke::NONE)
    };
    match icon {
        Icon::Play => vec![arrow(-4.0, 6.0, 0.0, 6.0)],
        Icon::Pause => vec![bar([-5.0, -6.0], [-2.0, 6.0]), bar([2.0, -6.0], [5.0, 6.0])],
        Icon::Frame { .. } => vec![line(&[[-2.0, -5.0], [3.0, 0.0], [-2.0, 5.0]])],
        Icon::Shot { .. } => vec![arrow(-5.0, 3.0, 0.0, 5.0), bar([3.0, -5.0], [5.0, 5.0])],
        Icon::Loop => vec![
            line(&[[-7.0, 1.0], [-7.0, -2.0], [-5.0, -4.0], [4.0, -4.0]]),
            arrow(3.0, 8.0, -4.0, 3.2),
            line(&[[7.0, -1.0], [7.0, 2.0], [5.0, 4.0], [-4.0, 4.0]]),
            arrow(-3.0, -8.0, 4.0, 3.2),
        ],
        Icon::Fold { .. } => vec![line(&[[-5.0, -2.0], [0.0, 3.0], [5.0, -2.0]])],
    }
}
