//! Paints the burn-in, each text on a dark box. It keeps to the top edge, since subtitles have the bottom.

use egui::{Color32, Painter, Pos2, Rect, Vec2, pos2, vec2};

use super::text::{TextLayout, Typesetter};
use crate::authoring::render::options::BurnIn;

/// The font size, as a share of the picture's shorter side, and its least in pixels.
const FONT_SIZE: f32 = 0.032;
const MIN_FONT_SIZE: f32 = 9.0;
/// A text that is wider than this share of the picture is cut short.
const MAX_TEXT_WIDTH: f32 = 0.45;
/// These four are in font sizes.
const PADDING: Vec2 = vec2(0.4, 0.15);
const GAP: f32 = 0.25;
const CORNER_RADIUS: f32 = 0.15;
const ROW_HEIGHT: f32 = 1.2;
const BOX_COLOR: Color32 = Color32::from_black_alpha(205);

pub fn paint(painter: &Painter, typesetter: &mut Typesetter, picture: Rect, burn_in: &BurnIn) {
    let style = Style::for_picture(picture);
    let left = style.lay_out(typesetter, &burn_in.left);
    let right = style.lay_out(typesetter, &burn_in.right);

    let area = picture.shrink(2.0 * style.gap);
    let fits_in_one_row = style.width_of(&left) + style.width_of(&right) + style.font_size < area.width();
    let right_start = if fits_in_one_row {
        pos2(area.right() + style.gap - style.width_of(&right), area.top())
    } else {
        let row_height = (style.font_size * ROW_HEIGHT + 2.0 * style.padding.y).ceil();
        pos2(area.left(), area.top() + row_height + style.gap)
    };
    style.paint_row(painter, typesetter, left, area.min);
    style.paint_row(painter, typesetter, right, right_start);
}

/// The lengths for one size of picture, in pixels.
struct Style {
    font_size: f32,
    max_text_width: f32,
    padding: Vec2,
    gap: f32,
}

impl Style {
    fn for_picture(picture: Rect) -> Style {
        let font_size = (picture.size().min_elem() * FONT_SIZE).max(MIN_FONT_SIZE).round();
        Style {
            font_size,
            max_text_width: MAX_TEXT_WIDTH * picture.width(),
            padding: (font_size * PADDING).round(),
            gap: (font_size * GAP).round(),
        }
    }

    fn lay_out(&self, typesetter: &mut Typesetter, texts: &[String]) -> Vec<TextLayout> {
        let texts = texts.iter().filter(|text| !text.is_empty());
        texts.map(|text| typesetter.left_aligned(text, self.font_size, self.max_text_width, 1)).collect()
    }

    fn box_size(&self, text: &TextLayout) -> Vec2 {
        (text.size + 2.0 * self.padding).ceil()
    }

    /// The width of a row of boxes, with a gap after each.
    fn width_of(&self, row: &[TextLayout]) -> f32 {
        row.iter().map(|text| self.box_size(text).x + self.gap).sum()
    }

    fn paint_row(&self, painter: &Painter, typesetter: &mut Typesetter, row: Vec<TextLayout>, mut corner: Pos2) {
        for text in row {
            let box_size = self.box_size(&text);
            painter.rect_filled(Rect::from_min_size(corner, box_size), self.font_size * CORNER_RADIUS, BOX_COLOR);
            typesetter.rasterise(painter, text).paint(painter, corner + self.padding, Color32::WHITE);
            corner.x += box_size.x + self.gap;
        }
    }
}
