//! The timeline's buttons. Their icons are drawn, since no font can be counted on to have them.

use egui::{Color32, Painter, Pos2, Rect, Sense, Shape, Stroke, Ui, Vec2, vec2};

use crate::authoring::render::theme;
use crate::authoring::window::player::Direction;

#[derive(Clone, Copy)]
pub enum Icon {
    Play,
    Pause,
    Frame(Direction),
    Shot(Direction),
    Loop,
    Fold { points_up: bool },
}

/// `is_on` highlights a toggle. Returns whether the button was clicked.
pub fn icon_button(ui: &mut Ui, icon: Icon, is_on: bool, hint: &str) -> bool {
    let is_main_button = matches!(icon, Icon::Play | Icon::Pause);
    let width = if is_main_button { 36.0 } else { 28.0 };
    let (rect, response) = ui.allocate_exact_size(vec2(width, 24.0), Sense::CLICK);
    let background = if is_on {
        theme::ACCENT
    } else if response.hovered() {
        theme::HOVERED
    } else if is_main_button {
        theme::CONTROL
    } else {
        Color32::TRANSPARENT
    };
    ui.painter().rect_filled(rect, theme::CONTROL_RADIUS, background);
    paint_icon(ui.painter(), icon, rect.center().round(), if is_on { theme::ON_ACCENT } else { theme::TEXT });
    response.on_hover_text(hint).clicked()
}

fn paint_icon(painter: &Painter, icon: Icon, centre: Pos2, color: Color32) {
    let mirror = match icon {
        Icon::Frame(Direction::Backward) | Icon::Shot(Direction::Backward) => vec2(-1.0, 1.0),
        Icon::Fold { points_up: true } => vec2(1.0, -1.0),
        _ => vec2(1.0, 1.0),
    };
    let pen = Pen { painter, centre, mirror, color };
    match icon {
        Icon::Play => pen.arrowhead([-4.0, 0.0], 6.0, 6.0),
        Icon::Pause => {
            pen.rect([-5.0, -6.0], [-2.0, 6.0]);
            pen.rect([2.0, -6.0], [5.0, 6.0]);
        }
        Icon::Frame(_) => pen.line(&[[-2.0, -5.0], [3.0, 0.0], [-2.0, 5.0]]),
        Icon::Shot(_) => {
            pen.arrowhead([-5.0, 0.0], 3.0, 5.0);
            pen.rect([3.0, -5.0], [5.0, 5.0]);
        }
        Icon::Loop => {
            pen.line(&[[-7.0, 1.0], [-7.0, -2.0], [-5.0, -4.0], [4.0, -4.0]]);
            pen.arrowhead([3.0, -4.0], 8.0, 3.2);
            pen.line(&[[7.0, -1.0], [7.0, 2.0], [5.0, 4.0], [-4.0, 4.0]]);
            pen.arrowhead([-3.0, 4.0], -8.0, 3.2);
        }
        Icon::Fold { .. } => pen.line(&[[-5.0, -2.0], [0.0, 3.0], [5.0, -2.0]]),
    }
}

/// Draws shapes whose corners are given as `[x, y]`, in points from an icon's centre.
struct Pen<'a> {
    painter: &'a Painter,
    centre: Pos2,
    /// Each corner is multiplied by this.
    mirror: Vec2,
    color: Color32,
}

impl Pen<'_> {
    fn place(&self, corner: [f32; 2]) -> Pos2 {
        self.centre + Vec2::from(corner) * self.mirror
    }

    fn line(&self, corners: &[[f32; 2]]) {
        self.painter.line(corners.iter().map(|corner| self.place(*corner)).collect(), Stroke::new(1.6, self.color));
    }

    fn rect(&self, corner: [f32; 2], opposite: [f32; 2]) {
        self.painter.rect_filled(Rect::from_two_pos(self.place(corner), self.place(opposite)), 0.5, self.color);
    }

    /// A triangle that points left or right, from the middle of its base to `tip_x`.
    fn arrowhead(&self, base: [f32; 2], tip_x: f32, half_height: f32) {
        let [x, y] = base;
        let top = self.place([x, y - half_height]);
        let tip = self.place([tip_x, y]);
        let bottom = self.place([x, y + half_height]);
        // egui smooths the edge of a polygon only if it runs clockwise.
        let corners = if tip.x < top.x { vec![bottom, tip, top] } else { vec![top, tip, bottom] };
        self.painter.add(Shape::convex_polygon(corners, self.color, Stroke::NONE));
    }
}
