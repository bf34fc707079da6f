//! Lays out and rasterises the text that is part of a picture. Lengths are in pixels.
//!
//! It uses cosmic-text, because egui's own text is not shaped and does not run from right to left.

use std::sync::Arc;

use cosmic_text::fontdb::{self, Database, FaceInfo};
use cosmic_text::{
    Align, Attrs, Buffer, Ellipsize, EllipsizeHeightLimit, Family, FontSystem, Metrics, Shaping, SwashCache,
};
use egui::{Color32, ColorImage, FontData, Painter, Pos2, Rect, TextureId, TextureOptions, Vec2, pos2, vec2};

use crate::engine::limits;

/// In font sizes.
const LINE_HEIGHT: f32 = 1.18;
/// The cache of rasterised glyphs is emptied once it holds more than this.
const MAX_CACHED_GLYPHS: usize = 4000;
/// Unicode's ends of paragraphs other than the newline. They are taken for spaces.
const PARAGRAPH_SEPARATORS: [char; 5] = ['\u{1c}', '\u{1d}', '\u{1e}', '\u{85}', '\u{2029}'];

pub struct Typesetter {
    fonts: FontSystem,
    glyphs: SwashCache,
    /// The textures of this pass's images.
    textures: Vec<TextureId>,
}

/// Text that has been shaped and broken into rows.
pub struct TextLayout {
    buffer: Buffer,
    /// The size of the rectangle round its rows.
    pub size: Vec2,
    /// Where that rectangle begins, within the width that the text was given.
    left: f32,
    pub rows: usize,
}

/// Text as a white image, which can be painted in any colour until the end of the pass.
pub struct TextImage {
    texture: TextureId,
    /// Measured from the top left of the rows. It has a margin for the strokes that stand out of those.
    rect: Rect,
}

impl Typesetter {
    /// A glyph comes from the first of the fonts that has it.
    pub fn new(fonts: &[Arc<FontData>]) -> Typesetter {
        let mut database = Database::new();
        // Each is named by its number, and all are declared alike, so that only their order counts.
        for (number, font) in fonts.iter().enumerate() {
            database.push_face_info(FaceInfo {
                id: fontdb::ID::dummy(),
                source: fontdb::Source::Binary(font.clone()),
                index: font.index,
                families: vec![(number.to_string(), fontdb::Language::English_UnitedStates)],
                post_script_name: number.to_string(),
                style: Default::default(),
                weight: Default::default(),
                stretch: Default::default(),
                monospaced: false,
            });
        }
        let fonts = FontSystem::new_with_locale_and_db("en".into(), database);
        Typesetter { fonts, glyphs: SwashCache::new(), textures: Vec::new() }
    }

    pub fn centred(&mut self, text: &str, font_size: f32, width: f32) -> TextLayout {
        self.lay_out(text, font_size, width, Align::Center, Ellipsize::None)
    }

    /// One paragraph, which is cut short with an ellipsis after `max_rows`.
    pub fn left_aligned(&mut self, text: &str, font_size: f32, width: f32, max_rows: usize) -> TextLayout {
        let text = text.replace(char::is_control, " ");
        // With an ellipsis allowed, cosmic-text keeps the space before the last row. So it is first tried without.
        let whole = self.lay_out(&text, font_size, width, Align::Left, Ellipsize::None);
        if whole.rows <= max_rows {
            return whole;
        }
        self.lay_out(&text, font_size, width, Align::Left, Ellipsize::End(EllipsizeHeightLimit::Lines(max_rows)))
    }

    fn lay_out(&mut self, text: &str, font_size: f32, width: f32, align: Align, ellipsize: Ellipsize) -> TextLayout {
        let line_height = (font_size * LINE_HEIGHT).round().max(1.0);
        let mut buffer = Buffer::new_empty(Metrics::new(font_size, line_height));
        buffer.set_size(Some(width), None);
        buffer.set_ellipsize(ellipsize);
        let first_font = Attrs::new().family(Family::Name("0"));
        buffer.set_text(&text.replace(PARAGRAPH_SEPARATORS, " "), &first_font, Shaping::Advanced, Some(align));
        buffer.shape_until_scroll(&mut self.fonts, false);

        let mut left = width;
        let mut right = 0.0_f32;
        for glyph in buffer.layout_runs().flat_map(|row| row.glyphs) {
            left = left.min(glyph.x);
            right = right.max(glyph.x + glyph.w);
        }
        let rows = buffer.layout_runs().count();
        let size = vec2((right - left).max(0.0), rows as f32 * line_height);
        TextLayout { buffer, size, left, rows }
    }

    pub fn rasterise(&mut self, painter: &Painter, mut layout: TextLayout) -> TextImage {
        let margin = (layout.buffer.metrics().font_size / 2.0).ceil();
        let size = (layout.size + Vec2::splat(2.0 * margin)).ceil().min(Vec2::splat(limits::PICTURE_SIDE as f32));
        let width = size.x as usize;
        let height = size.y as usize;
        let image_left = (layout.left - margin).round() as i32;
        let image_top = -margin as i32;

        let mut image = ColorImage::filled([width, height], Color32::TRANSPARENT);
        let white = cosmic_text::Color::rgb(255, 255, 255);
        layout.buffer.draw(&mut self.fonts, &mut self.glyphs, white, |x, y, _, _, color| {
            if let Ok(column) = usize::try_from(x - image_left)
                && let Ok(row) = usize::try_from(y - image_top)
                && column < width
                && row < height
            {
                let pixel = &mut image.pixels[row * width + column];
                *pixel = Color32::from_white_alpha(strengthened(color.a()).max(pixel.a()));
            }
        });

        let texture = painter.ctx().tex_manager().write().alloc("text".into(), image.into(), TextureOptions::NEAREST);
        self.textures.push(texture);
        TextImage { texture, rect: Rect::from_min_size(pos2(-margin, -margin), size) }
    }

    /// Frees this pass's images. egui keeps each until it has been painted.
    pub fn end_pass(&mut self, egui: &egui::Context) {
        for texture in self.textures.drain(..) {
            egui.tex_manager().write().free(texture);
        }
        if self.glyphs.image_cache.len() > MAX_CACHED_GLYPHS {
            self.glyphs = SwashCache::new();
        }
    }
}

/// Raises the coverage at a glyph's edge, since light text on a dark background would otherwise look thin.
fn strengthened(coverage: u8) -> u8 {
    let uncovered = 255 - u32::from(coverage);
    255 - (uncovered * uncovered / 255) as u8
}

impl TextImage {
    /// `corner` is the top left of the rows.
    pub fn paint(&self, painter: &Painter, corner: Pos2, color: Color32) {
        let whole_texture = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
        painter.image(self.texture, self.rect.translate(corner.round().to_vec2()), whole_texture, color);
    }
}
