//! Gizmos, drawn over the main view whatever lies in front of them.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Stroke, pos2, vec2};
use glam::{DVec2, DVec3, DVec4, UVec2};

use super::color32;
use crate::authoring::render::eye::{Eye, Pane, clip_line};
use crate::engine::screen::{FrameView, Gizmo};

pub fn paint(painter: &Painter, size: UVec2, view: &FrameView, gizmos: &[Gizmo]) {
    let Some(pane) = Pane::new(view.canvas.rect, size) else { return };
    let eye = Eye::new(&view.state, pane);
    let low = pane.area.min.as_vec2();
    let high = pane.area.max().as_vec2();
    let height = size.y as f32;
    let area = Rect::from_min_max(pos2(low.x, height - high.y), pos2(high.x, height - low.y));
    let painter = painter.with_clip_rect(area);
    let scale = (height / 720.0).clamp(0.75, 6.0);

    // With a depth of zero in clip space, the far plane cuts nothing off; the near one still must.
    let clip = |point: DVec3| {
        let clip = eye.clip * (point - view.state.position).extend(1.0);
        (clip.with_z(0.0), clip.z + clip.w)
    };
    let pixel =
        |clip: DVec4| area.center() + area.size() / 2.0 * vec2((clip.x / clip.w) as f32, (-clip.y / clip.w) as f32);
    let spot = |point: DVec3| -> Option<Pos2> {
        let (at, ahead) = clip(point);
        clip_line(at, at).filter(|_| ahead >= 0.0).map(|_| pixel(at))
    };
    let line = |a: DVec4, b: DVec4, stroke: Stroke| {
        if let Some((a, b)) = clip_line(a, b) {
            painter.line_segment([pixel(a), pixel(b)], stroke);
        }
    };
    for gizmo in gizmos {
        match gizmo {
            Gizmo::Line(from, to, color) => {
                let (a, a_ahead) = clip(*from);
                let (b, b_ahead) = clip(*to);
                let on_near = || a.lerp(b, a_ahead / (a_ahead - b_ahead));
                if a_ahead >= 0.0 || b_ahead >= 0.0 {
                    let [a, b] =
                        [(a, a_ahead), (b, b_ahead)].map(|(end, ahead)| if ahead < 0.0 { on_near() } else { end });
                    line(a, b, Stroke::new(2.0 * scale, color32(*color)));
                }
            }
            Gizmo::Guide(from, to, color) => {
                let [low, high] = pane.corners;
                let clip = |screen: DVec2| ((screen - low) / (high - low) * 2.0 - 1.0).extend(0.0).extend(1.0);
                line(clip(*from), clip(*to), Stroke::new(scale.round(), color32(*color)));
            }
            Gizmo::Point(point, color) => {
                if let Some(at) = spot(*point) {
                    painter.circle(
                        at,
                        4.5 * scale,
                        color32(*color),
                        Stroke::new(scale, Color32::from_black_alpha(150)),
                    );
                }
            }
            Gizmo::Label(point, text, color) => {
                if let Some(at) = spot(*point) {
                    let font = FontId::proportional((14.0 * scale).round());
                    let letters = painter.layout(text.to_string(), font, color32(*color), 400.0 * scale);
                    let place = Align2::CENTER_BOTTOM.anchor_size(at - vec2(0.0, 9.0 * scale), letters.size());
                    let plate = place.expand2(vec2(4.0, 1.0) * scale);
                    painter.rect_filled(plate, 3.0 * scale, Color32::from_black_alpha(160));
                    painter.galley(place.min, letters, Color32::WHITE);
                }
            }
        }
    }
}
