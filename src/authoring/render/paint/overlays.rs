//! The fade, the letterbox, the subtitle and the title.

use egui::{Color32, Mesh, Painter, Pos2, Rect, Shadow, Vec2, pos2, vec2};

use super::color32;
use super::lettering::{Block, Print, Typesetter};
use crate::engine::screen::FrameOverlays;

/// The sizes of letters, as shares of the picture's height, or of the height that suits its width if it is narrow.
const SUBTITLE: f32 = 0.044;
const TITLE: f32 = 0.1;
/// Pixels. Letters any smaller cannot be read, and any larger would take too much memory.
const LETTER_SIZES: (f32, f32) = (8.0, 480.0);

pub fn is_blank(overlays: &FrameOverlays) -> bool {
    let FrameOverlays { fade, safe, subtitle, title } = overlays;
    fade.0.w <= 0.0 && safe.min_element() >= 1.0 && subtitle.is_none() && title.is_none()
}

pub fn paint(painter: &Painter, setter: &mut Typesetter, picture: Rect, overlays: &FrameOverlays) {
    // A plain mesh, because egui would soften a rectangle's edges.
    let mut flats = Mesh::default();
    if overlays.fade.0.w > 0.0 {
        flats.add_colored_rect(picture, color32(overlays.fade));
    }
    let covered = (1.0 - overlays.safe).as_vec2().clamp(glam::Vec2::ZERO, glam::Vec2::ONE);
    let safe = picture.shrink2((picture.size() * vec2(covered.x, covered.y) / 2.0).round());
    for bar in [
        picture.with_max_y(safe.top()),
        picture.with_min_y(safe.bottom()),
        picture.with_max_x(safe.left()),
        picture.with_min_x(safe.right()),
    ] {
        flats.add_colored_rect(bar, Color32::BLACK);
    }
    painter.add(flats);

    let scale = picture.height().min(picture.width() * 1.1);
    if let Some((text, opacity)) = &overlays.title {
        title(&faded(painter, *opacity), setter, picture, text, scale * TITLE);
    }
    if let Some((text, opacity)) = overlays.subtitle.as_ref().filter(|(text, _)| !text.trim().is_empty()) {
        subtitle(&faded(painter, *opacity), setter, (picture, safe), text, scale * SUBTITLE);
    }
}

fn faded(painter: &Painter, opacity: f64) -> Painter {
    let mut painter = painter.clone();
    painter.set_opacity(opacity as f32);
    painter
}

/// Centred lines of text that fit in `room`, in letters of `size` or as much smaller as that takes.
fn fitted(setter: &mut Typesetter, text: &str, room: Vec2, size: f32) -> (Block, f32) {
    let most = (room.x * room.y / (0.3 * text.chars().count() as f32)).sqrt().floor();
    let mut size = size.min(LETTER_SIZES.1).round().min(most).max(LETTER_SIZES.0);
    let mut lines = setter.centred(text, size, room.x);
    while lines.size.y > room.y && size > LETTER_SIZES.0 {
        size = (size * 0.88).floor().max(LETTER_SIZES.0);
        lines = setter.centred(text, size, room.x);
    }
    // As narrow as the same number of lines allows, so that no word is left alone on the last.
    let steps = if lines.rows > text.lines().count() { 1..8 } else { 0..0 };
    let narrower = steps.map(|step| setter.centred(text, size, room.x * (1.0 - step as f32 / 16.0)));
    (narrower.take_while(|narrower| narrower.rows == lines.rows).last().unwrap_or(lines), size)
}

/// White letters, made heavier than the font's own by being drawn side by side.
fn letters(painter: &Painter, corner: Pos2, lines: &Print, size: f32) {
    (0..=(size / 40.0).round() as u32)
        .for_each(|step| lines.paint(painter, corner + vec2(step as f32, 0.0), Color32::WHITE));
}

/// On the letterbox's bar if that has room, and otherwise on a dark plate above it.
fn subtitle(painter: &Painter, setter: &mut Typesetter, (picture, safe): (Rect, Rect), text: &str, size: f32) {
    let (lines, size) = fitted(setter, text, picture.size() * vec2(0.84, 0.24), size);
    let height = lines.size.y;
    let bar = picture.bottom() - safe.bottom();
    let top = if bar >= height + size * 0.3 {
        safe.bottom() + (bar - height).min(size * 2.0) / 2.0
    } else {
        let above_bar = (safe.bottom() - size * 0.6).min(picture.bottom() - picture.height() * 0.07) - height;
        above_bar.max(picture.height() * 0.69).min(picture.bottom() - height)
    };
    let corner = pos2(picture.center().x - lines.size.x / 2.0, top).round();
    let plate = Rect::from_min_size(corner, lines.size).expand2(size * vec2(0.45, 0.15));
    painter.rect_filled(plate, size * 0.2, Color32::from_black_alpha(165));
    letters(painter, corner, &setter.print(painter, lines), size);
}

/// In the middle, over a soft shade and with a dark edge, which keep it legible on white.
fn title(painter: &Painter, setter: &mut Typesetter, picture: Rect, text: &str, size: f32) {
    if text.trim().is_empty() {
        return;
    }
    let (lines, size) = fitted(setter, text, picture.size() * vec2(0.84, 0.4), size);
    let corner = (picture.center() - lines.size / 2.0).round();
    let shade = Shadow { blur: (size * 2.0).min(255.0) as u8, color: Color32::from_black_alpha(70), ..Shadow::NONE };
    painter.add(shade.as_shape(Rect::from_min_size(corner, lines.size).expand(size * 0.5), size));
    let lines = setter.print(painter, lines);
    for (reach, alpha) in [(0.07, 14), (0.035, 50)] {
        for step in 0..12 {
            let offset = Vec2::angled(step as f32 / 12.0 * std::f32::consts::TAU) * (size * reach).max(1.0);
            let centre = vec2((size / 40.0).round() / 2.0, size * 0.015);
            lines.paint(painter, corner + centre + offset, Color32::from_black_alpha(alpha));
        }
    }
    letters(painter, corner, &lines, size);
}
