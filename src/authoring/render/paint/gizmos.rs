//! Paints gizmos over the main view. Surfaces do not hide them.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Stroke, Vec2, pos2, vec2};
use glam::{DVec2, DVec3, DVec4, UVec2};

use super::to_color32;
use crate::authoring::render::camera::{ViewCamera, Viewport, clip_line};
use crate::engine::screen::{FrameView, Gizmo};

/// The lengths below are in pixels of a picture this high. They scale with the height, within these factors.
const REFERENCE_HEIGHT: f32 = 720.0;
const MIN_SCALE: f32 = 0.75;
const MAX_SCALE: f32 = 6.0;

const LINE_WIDTH: f32 = 2.0;
const POINT_RADIUS: f32 = 4.5;
const POINT_OUTLINE: Color32 = Color32::from_black_alpha(150);
const LABEL_FONT_SIZE: f32 = 14.0;
const LABEL_MAX_WIDTH: f32 = 400.0;
/// How far above its point a label sits.
const LABEL_RISE: f32 = 9.0;
const LABEL_PADDING: Vec2 = vec2(4.0, 1.0);
const LABEL_CORNER_RADIUS: f32 = 3.0;
const LABEL_BACKGROUND: Color32 = Color32::from_black_alpha(160);

pub fn paint(painter: &Painter, picture_size: UVec2, view: &FrameView, gizmos: &[Gizmo]) {
    let Some(viewport) = Viewport::new(view.canvas.rect, picture_size) else { return };
    // OpenGL counts rows from the bottom, and egui from the top.
    let height = picture_size.y as f32;
    let min = viewport.rect.min.as_vec2();
    let max = viewport.rect.max().as_vec2();
    let rect = Rect::from_min_max(pos2(min.x, height - max.y), pos2(max.x, height - min.y));
    let gizmo_painter = GizmoPainter {
        painter: painter.with_clip_rect(rect),
        camera: ViewCamera::new(&view.state, viewport),
        rect,
        scale: (height / REFERENCE_HEIGHT).clamp(MIN_SCALE, MAX_SCALE),
    };
    for gizmo in gizmos {
        match gizmo {
            Gizmo::Line(from, to, color) => gizmo_painter.world_line(*from, *to, to_color32(*color)),
            Gizmo::Guide(from, to, color) => gizmo_painter.screen_line(*from, *to, to_color32(*color)),
            Gizmo::Point(point, color) => gizmo_painter.point(*point, to_color32(*color)),
            Gizmo::Label(point, text, color) => gizmo_painter.label(*point, text, to_color32(*color)),
        }
    }
}

struct GizmoPainter<'a> {
    painter: Painter,
    camera: ViewCamera<'a>,
    /// The viewport, in egui's coordinates.
    rect: Rect,
    scale: f32,
}

/// A world point in clip space.
struct Projected {
    /// Its Z is zero, so that the far plane cuts no gizmo off.
    clip: DVec4,
    /// How far it is beyond the near plane, which still must.
    past_near: f64,
}

impl GizmoPainter<'_> {
    fn world_line(&self, from: DVec3, to: DVec3, color: Color32) {
        let from = self.project(from);
        let to = self.project(to);
        if from.past_near >= 0.0 || to.past_near >= 0.0 {
            let on_near_plane = || from.clip.lerp(to.clip, from.past_near / (from.past_near - to.past_near));
            let start = if from.past_near < 0.0 { on_near_plane() } else { from.clip };
            let end = if to.past_near < 0.0 { on_near_plane() } else { to.clip };
            self.clip_space_line(start, end, Stroke::new(LINE_WIDTH * self.scale, color));
        }
    }

    fn screen_line(&self, from: DVec2, to: DVec2, color: Color32) {
        let Viewport { screen_min, screen_max, .. } = self.camera.viewport;
        let to_clip_space = |screen: DVec2| {
            let uv = (screen - screen_min) / (screen_max - screen_min);
            (uv * 2.0 - 1.0).extend(0.0).extend(1.0)
        };
        self.clip_space_line(to_clip_space(from), to_clip_space(to), Stroke::new(self.scale.round(), color));
    }

    fn point(&self, point: DVec3, color: Color32) {
        let Some(centre) = self.pixel_if_visible(point) else { return };
        self.painter.circle(centre, POINT_RADIUS * self.scale, color, Stroke::new(self.scale, POINT_OUTLINE));
    }

    fn label(&self, point: DVec3, text: &str, color: Color32) {
        let Some(anchor) = self.pixel_if_visible(point) else { return };
        let font = FontId::proportional((LABEL_FONT_SIZE * self.scale).round());
        let galley = self.painter.layout(text.to_owned(), font, color, LABEL_MAX_WIDTH * self.scale);
        let text_rect = Align2::CENTER_BOTTOM.anchor_size(anchor - vec2(0.0, LABEL_RISE * self.scale), galley.size());
        let background = text_rect.expand2(LABEL_PADDING * self.scale);
        self.painter.rect_filled(background, LABEL_CORNER_RADIUS * self.scale, LABEL_BACKGROUND);
        self.painter.galley(text_rect.min, galley, Color32::WHITE);
    }

    fn clip_space_line(&self, from: DVec4, to: DVec4, stroke: Stroke) {
        if let Some([start, end]) = clip_line(from, to) {
            self.painter.line_segment([self.pixel_of(start), self.pixel_of(end)], stroke);
        }
    }

    fn project(&self, point: DVec3) -> Projected {
        let clip = self.camera.view_projection * (point - self.camera.state.position).extend(1.0);
        Projected { clip: clip.with_z(0.0), past_near: clip.z + clip.w }
    }

    fn pixel_if_visible(&self, point: DVec3) -> Option<Pos2> {
        let Projected { clip, past_near } = self.project(point);
        let is_visible = past_near >= 0.0 && clip_line(clip, clip).is_some();
        is_visible.then(|| self.pixel_of(clip))
    }

    fn pixel_of(&self, clip: DVec4) -> Pos2 {
        let from_centre = vec2((clip.x / clip.w) as f32, (-clip.y / clip.w) as f32);
        self.rect.center() + self.rect.size() / 2.0 * from_centre
    }
}
