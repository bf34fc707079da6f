//! Paints the fade, the letterbox, the title and the subtitle.

use std::f32::consts::TAU;

use egui::{Color32, Mesh, Painter, Pos2, Rect, Shadow, Vec2, pos2, vec2};

use super::text::{TextImage, TextLayout, Typesetter};
use super::to_color32;
use crate::engine::screen::{FrameOverlays, OverlayText};

/// Font sizes, as shares of the picture's height. A narrow picture counts as only [`MAX_HEIGHT_PER_WIDTH`] high.
const SUBTITLE_FONT_SIZE: f32 = 0.044;
const TITLE_FONT_SIZE: f32 = 0.1;
const MAX_HEIGHT_PER_WIDTH: f32 = 1.1;
/// In pixels. Smaller text cannot be read, and larger text would take too much memory.
const MIN_FONT_SIZE: f32 = 8.0;
const MAX_FONT_SIZE: f32 = 480.0;
/// The most room that each may take, as shares of the picture's width and height.
const SUBTITLE_ROOM: Vec2 = vec2(0.84, 0.24);
const TITLE_ROOM: Vec2 = vec2(0.84, 0.4);
/// Shares of the picture's height: a subtitle over the picture keeps this clear of the bottom, and below this line.
const SUBTITLE_BOTTOM_MARGIN: f32 = 0.07;
const SUBTITLE_HIGHEST: f32 = 0.69;
/// In font sizes.
const SUBTITLE_PADDING: Vec2 = vec2(0.45, 0.15);
const SUBTITLE_CORNER_RADIUS: f32 = 0.2;
const SUBTITLE_BACKGROUND: Color32 = Color32::from_black_alpha(165);
const TITLE_SHADOW: Color32 = Color32::from_black_alpha(70);

pub fn is_blank(overlays: &FrameOverlays) -> bool {
    let FrameOverlays { fade, safe, subtitle, title } = overlays;
    fade.0.w <= 0.0 && safe.min_element() >= 1.0 && subtitle.is_none() && title.is_none()
}

pub fn paint(painter: &Painter, typesetter: &mut Typesetter, picture: Rect, overlays: &FrameOverlays) {
    let covered = (1.0 - overlays.safe).as_vec2().clamp(glam::Vec2::ZERO, glam::Vec2::ONE);
    let inside_bars = picture.shrink2((picture.size() * vec2(covered.x, covered.y) / 2.0).round());

    // These go in a plain mesh, because egui would soften the edges of its own rectangles.
    let mut mesh = Mesh::default();
    if overlays.fade.0.w > 0.0 {
        mesh.add_colored_rect(picture, to_color32(overlays.fade));
    }
    mesh.add_colored_rect(picture.with_max_y(inside_bars.top()), Color32::BLACK);
    mesh.add_colored_rect(picture.with_min_y(inside_bars.bottom()), Color32::BLACK);
    mesh.add_colored_rect(picture.with_max_x(inside_bars.left()), Color32::BLACK);
    mesh.add_colored_rect(picture.with_min_x(inside_bars.right()), Color32::BLACK);
    painter.add(mesh);

    let height = picture.height().min(picture.width() * MAX_HEIGHT_PER_WIDTH);
    if let Some(OverlayText { text, opacity }) = &overlays.title
        && !text.trim().is_empty()
    {
        let title = fit_text(typesetter, text, picture.size() * TITLE_ROOM, height * TITLE_FONT_SIZE);
        paint_title(&with_opacity(painter, *opacity), typesetter, title, picture);
    }
    if let Some(OverlayText { text, opacity }) = &overlays.subtitle
        && !text.trim().is_empty()
    {
        let subtitle = fit_text(typesetter, text, picture.size() * SUBTITLE_ROOM, height * SUBTITLE_FONT_SIZE);
        paint_subtitle(&with_opacity(painter, *opacity), typesetter, subtitle, picture, inside_bars);
    }
}

fn with_opacity(painter: &Painter, opacity: f64) -> Painter {
    let mut painter = painter.clone();
    painter.set_opacity(opacity as f32);
    painter
}

struct FittedText {
    layout: TextLayout,
    font_size: f32,
}

/// Centres the text in `room`, at the font size that is wanted or as much smaller as it takes to fit.
fn fit_text(typesetter: &mut Typesetter, text: &str, room: Vec2, wanted_size: f32) -> FittedText {
    /// A character takes at least this share of its font size squared. That gives a size to start from, so that a very
    /// long text is never laid out large.
    const CHARACTER_AREA: f32 = 0.3;
    const SHRINK: f32 = 0.88;

    let largest_that_could_fit = (room.x * room.y / (CHARACTER_AREA * text.chars().count() as f32)).sqrt().floor();
    let mut font_size = wanted_size.min(MAX_FONT_SIZE).round().min(largest_that_could_fit).max(MIN_FONT_SIZE);
    let mut layout = typesetter.centred(text, font_size, room.x);
    while layout.size.y > room.y && font_size > MIN_FONT_SIZE {
        font_size = (font_size * SHRINK).floor().max(MIN_FONT_SIZE);
        layout = typesetter.centred(text, font_size, room.x);
    }

    // Text that wraps is made as narrow as the same count of rows allows, so that no word is left alone on the last.
    if layout.rows > text.lines().count() {
        for sixteenths in 1..8 {
            let narrower = typesetter.centred(text, font_size, room.x * (1.0 - sixteenths as f32 / 16.0));
            if narrower.rows != layout.rows {
                break;
            }
            layout = narrower;
        }
    }
    FittedText { layout, font_size }
}

fn paint_subtitle(painter: &Painter, typesetter: &mut Typesetter, text: FittedText, picture: Rect, inside_bars: Rect) {
    let FittedText { layout, font_size } = text;
    let top = subtitle_top(layout.size.y, font_size, picture, inside_bars);
    let corner = pos2(picture.center().x - layout.size.x / 2.0, top).round();
    let background = Rect::from_min_size(corner, layout.size).expand2(font_size * SUBTITLE_PADDING);
    painter.rect_filled(background, font_size * SUBTITLE_CORNER_RADIUS, SUBTITLE_BACKGROUND);
    paint_bold(painter, &typesetter.rasterise(painter, layout), corner, font_size);
}

/// A subtitle goes on the letterbox's bottom bar if that has room, and otherwise just above it.
fn subtitle_top(height: f32, font_size: f32, picture: Rect, inside_bars: Rect) -> f32 {
    let bar_height = picture.bottom() - inside_bars.bottom();
    if bar_height >= height + font_size * 0.3 {
        // It is centred on the bar, but no more than one font size from the picture.
        return inside_bars.bottom() + (bar_height - height).min(font_size * 2.0) / 2.0;
    }
    let above_bar = inside_bars.bottom() - font_size * 0.6;
    let above_margin = picture.bottom() - picture.height() * SUBTITLE_BOTTOM_MARGIN;
    let top = above_bar.min(above_margin) - height;
    top.max(picture.height() * SUBTITLE_HIGHEST).min(picture.bottom() - height)
}

/// A title is in the middle. A soft shadow and a dark outline keep it legible on white.
fn paint_title(painter: &Painter, typesetter: &mut Typesetter, text: FittedText, picture: Rect) {
    let FittedText { layout, font_size } = text;
    let corner = (picture.center() - layout.size / 2.0).round();
    let shadow = Shadow { blur: (font_size * 2.0).min(255.0) as u8, color: TITLE_SHADOW, ..Shadow::NONE };
    painter.add(shadow.as_shape(Rect::from_min_size(corner, layout.size).expand(font_size * 0.5), font_size));

    let image = typesetter.rasterise(painter, layout);
    // The outline is centred on the bold text, and drops a little. It is a wide faint ring and a narrow darker one.
    let outline_corner = corner + vec2(bold_offset(font_size) / 2.0, font_size * 0.015);
    paint_ring(painter, &image, outline_corner, font_size * 0.07, Color32::from_black_alpha(14));
    paint_ring(painter, &image, outline_corner, font_size * 0.035, Color32::from_black_alpha(50));
    paint_bold(painter, &image, corner, font_size);
}

/// Paints copies of the text round a circle.
fn paint_ring(painter: &Painter, image: &TextImage, corner: Pos2, radius: f32, color: Color32) {
    const COPIES: u32 = 12;
    for copy in 0..COPIES {
        let offset = Vec2::angled(copy as f32 / COPIES as f32 * TAU) * radius.max(1.0);
        image.paint(painter, corner + offset, color);
    }
}

/// Paints white text heavier than its font is, as copies that lie a pixel apart.
fn paint_bold(painter: &Painter, image: &TextImage, corner: Pos2, font_size: f32) {
    for offset in 0..=bold_offset(font_size) as u32 {
        image.paint(painter, corner + vec2(offset as f32, 0.0), Color32::WHITE);
    }
}

/// The whole pixels by which bold strokes are widened.
fn bold_offset(font_size: f32) -> f32 {
    (font_size / 40.0).round()
}
