//! Paints the notices, from the top of the picture downward. They are only painted, so the pointer goes through them.

use std::time::{Duration, Instant};

use egui::{Align2, FontId, Id, LayerId, Order, Rect, Stroke, StrokeKind, vec2};

use super::style;
use crate::authoring::render::theme;
use crate::authoring::window::notices::{Notices, Severity};

const FADE_OUT: Duration = Duration::from_millis(300);

pub fn paint(egui: &egui::Context, viewport: Rect, notices: &Notices) {
    let now = Instant::now();
    let wrap_width = (viewport.width() - 80.0).clamp(60.0, 560.0);
    let mut top_centre = viewport.center_top() + vec2(0.0, 14.0);
    for notice in notices.showing_at(now) {
        let time_left = notice.expires - now;
        egui.request_repaint_after(time_left.saturating_sub(FADE_OUT));
        let mut painter = egui.layer_painter(LayerId::new(Order::Tooltip, Id::new("notices")));
        painter.set_opacity(time_left.div_duration_f32(FADE_OUT).min(1.0));

        let dot_color = match notice.severity {
            Severity::Confirmation => style::SUCCESS,
            Severity::Note => theme::ACCENT,
            Severity::Error => style::ERROR,
        };
        let text = painter.layout(notice.text.clone(), FontId::proportional(14.0), theme::TEXT, wrap_width);
        let background = Align2::CENTER_TOP.anchor_size(top_centre, text.size() + vec2(42.0, 14.0));
        painter.rect(background, 15, theme::PANEL, Stroke::new(1.0, theme::EDGE), StrokeKind::Inside);
        painter.circle_filled(background.min + vec2(16.0, 15.0), 4.0, dot_color);
        painter.galley(background.min + vec2(28.0, 7.0), text, theme::TEXT);
        top_centre.y = background.bottom() + 6.0;
    }
}
