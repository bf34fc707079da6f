//! The text that is part of a picture: shaped, joined and set in its own direction, which egui's own text is not.

use std::sync::Arc;

use cosmic_text::fontdb::{self, Database, FaceInfo};
use cosmic_text::{
    Align, Attrs, Buffer, Ellipsize, EllipsizeHeightLimit, Family, FontSystem, Metrics, Shaping, SwashCache,
};
use egui::{Color32, ColorImage, FontData, Painter, Pos2, Rect, TextureId, TextureOptions, Vec2, pos2, vec2};

use crate::engine::limits;

/// A line's height, in sizes of its letters.
const LEADING: f32 = 1.18;
/// Drawn letters that are kept, before all are forgotten.
const LETTERS: usize = 4000;

pub struct Typesetter {
    system: FontSystem,
    letters: SwashCache,
    /// Those of this pass.
    printed: Vec<TextureId>,
}

/// Text that has been laid out.
pub struct Block {
    buffer: Buffer,
    /// Of its lines, and where the widest begins within the width that it was given.
    pub size: Vec2,
    left: f32,
    pub rows: usize,
}

/// A block as a white picture, with a margin for the strokes that stand out of its lines.
pub struct Print {
    texture: TextureId,
    rect: Rect,
}

impl Typesetter {
    /// A letter comes from the first of the fonts that has it.
    pub fn new(fonts: &[Arc<FontData>]) -> Typesetter {
        let mut database = Database::new();
        // They are all declared alike, so that only their order counts.
        for (place, font) in fonts.iter().enumerate() {
            database.push_face_info(FaceInfo {
                id: fontdb::ID::dummy(),
                source: fontdb::Source::Binary(font.clone()),
                index: font.index,
                families: vec![(place.to_string(), fontdb::Language::English_UnitedStates)],
                post_script_name: place.to_string(),
                style: Default::default(),
                weight: Default::default(),
                stretch: Default::default(),
                monospaced: false,
            });
        }
        let system = FontSystem::new_with_locale_and_db("en".into(), database);
        Typesetter { system, letters: SwashCache::new(), printed: Vec::new() }
    }

    pub fn centred(&mut self, text: &str, size: f32, width: f32) -> Block {
        self.lay(text, (size, width), Align::Center, Ellipsize::None)
    }

    /// From the left, and cut short with an ellipsis after some rows.
    pub fn flush(&mut self, text: &str, size: f32, width: f32, rows: usize) -> Block {
        let text: String = text.chars().map(|it| if it.is_control() { ' ' } else { it }).collect();
        // A row that may be cut short keeps the space before it, so that is not asked for unless it is needed.
        match self.lay(&text, (size, width), Align::Left, Ellipsize::None) {
            whole if whole.rows <= rows => whole,
            _ => self.lay(&text, (size, width), Align::Left, Ellipsize::End(EllipsizeHeightLimit::Lines(rows))),
        }
    }

    fn lay(&mut self, text: &str, (size, width): (f32, f32), align: Align, ending: Ellipsize) -> Block {
        let mut buffer = Buffer::new_empty(Metrics::new(size, (size * LEADING).round().max(1.0)));
        buffer.set_size(Some(width), None);
        buffer.set_ellipsize(ending);
        // Unicode's other ends of paragraphs are taken for spaces.
        let text = text.replace(['\u{1c}', '\u{1d}', '\u{1e}', '\u{85}', '\u{2029}'], " ");
        buffer.set_text(&text, &Attrs::new().family(Family::Name("0")), Shaping::Advanced, Some(align));
        buffer.shape_until_scroll(&mut self.system, false);
        let glyphs = buffer.layout_runs().flat_map(|row| row.glyphs);
        let (left, right) = glyphs.fold((width, 0.0f32), |(left, right), it| (left.min(it.x), right.max(it.x + it.w)));
        let rows = buffer.layout_runs().count();
        Block { size: vec2((right - left).max(0.0), rows as f32 * buffer.metrics().line_height), left, rows, buffer }
    }

    pub fn print(&mut self, painter: &Painter, mut block: Block) -> Print {
        let margin = (block.buffer.metrics().font_size / 2.0).ceil();
        let size = (block.size + Vec2::splat(2.0 * margin)).ceil().min(Vec2::splat(limits::PICTURE_SIDE as f32));
        let [width, height] = [size.x, size.y].map(|side| side as usize);
        let mut image = ColorImage::filled([width, height], Color32::TRANSPARENT);
        let from = [(block.left - margin).round() as i32, -margin as i32];
        block.buffer.draw(
            &mut self.system,
            &mut self.letters,
            cosmic_text::Color::rgb(255, 255, 255),
            |x, y, _, _, ink| {
                let [x, y] = [x - from[0], y - from[1]].map(|it| usize::try_from(it).unwrap_or(usize::MAX));
                if x < width && y < height {
                    // Light letters on a dark ground look thin unless their edges are strengthened.
                    let clear = 255 - u32::from(ink.a());
                    let pixel = &mut image.pixels[y * width + x];
                    let alpha = 255 - (clear * clear / 255) as u8;
                    *pixel = Color32::from_white_alpha(alpha.max(pixel.a()));
                }
            },
        );
        let texture = painter.ctx().tex_manager().write().alloc("text".into(), image.into(), TextureOptions::NEAREST);
        self.printed.push(texture);
        Print { texture, rect: Rect::from_min_size(pos2(-margin, -margin), size) }
    }

    /// Lets go of this pass's pictures, once they have been painted.
    pub fn end_pass(&mut self, egui: &egui::Context) {
        self.printed.drain(..).for_each(|texture| egui.tex_manager().write().free(texture));
        if self.letters.image_cache.len() > LETTERS {
            self.letters = SwashCache::new();
        }
    }
}

impl Print {
    /// `corner` is the top left of its lines.
    pub fn paint(&self, painter: &Painter, corner: Pos2, color: Color32) {
        let whole = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
        painter.image(self.texture, self.rect.translate(corner.round().to_vec2()), whole, color);
    }
}
