//! The colours, frames and small pieces of drawing that several panels share.

use std::sync::Arc;

use egui::text::{LayoutJob, TextWrapping};
use egui::{Area, Color32, FontId, Frame, Galley, Id, Order, Painter, Pos2, Rect, Sense, Shape, Stroke, Vec2, pos2};

use crate::authoring::render::theme;

pub const SUCCESS: Color32 = Color32::from_rgb(110, 207, 134);
pub const ERROR: Color32 = Color32::from_rgb(255, 112, 102);
/// The background of the window's own panels.
pub const BACKGROUND: Color32 = Color32::from_rgb(24, 26, 33);
/// The texture coordinates of a whole image.
pub const WHOLE_TEXTURE: Rect = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));

/// The area of one of the window's own floating panels. These lie over the script's panels.
pub fn floating_area(name: &str) -> Area {
    Area::new(Id::new(name)).order(Order::Foreground).sense(Sense::CLICK).fade_in(false)
}

pub fn floating_frame() -> Frame {
    Frame::new()
        .fill(BACKGROUND)
        .stroke(Stroke::new(1.0, theme::EDGE))
        .shadow(theme::SHADOW)
        .corner_radius(theme::PANEL_RADIUS)
        .inner_margin(16)
}

/// One line of text, cut short with an ellipsis if it is wider than `max_width`.
pub fn truncated_line(painter: &Painter, text: String, font_size: f32, max_width: f32) -> Arc<Galley> {
    let mut job = LayoutJob::simple_singleline(text, FontId::proportional(font_size), theme::TEXT);
    job.wrap = TextWrapping::truncate_at_width(max_width);
    painter.layout_job(job)
}

/// Fills a convex polygon whose corners are given from `origin`.
pub fn fill_polygon(painter: &Painter, origin: Pos2, corners: &[Vec2], color: Color32) {
    let corners = corners.iter().map(|corner| origin + *corner).collect();
    painter.add(Shape::convex_polygon(corners, color, Stroke::NONE));
}
