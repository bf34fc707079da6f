//! What a reviewer quotes, on dark plates. It keeps to the top edge, since subtitles have the bottom.

use egui::{Color32, Painter, Rect, Vec2, pos2, vec2};

use super::lettering::Typesetter;

/// The size of its letters, as a share of the picture's shorter side, and the least in pixels.
const SIZE: (f32, f32) = (0.032, 9.0);

/// Each field has a plate of its own, so that text of one direction never reorders another.
#[derive(Debug, Clone, Default)]
pub struct BurnIn {
    pub left: Vec<String>,
    /// The last is at the edge.
    pub right: Vec<String>,
}

pub fn paint(painter: &Painter, setter: &mut Typesetter, picture: Rect, burn_in: &BurnIn) {
    let size = (picture.size().min_elem() * SIZE.0).max(SIZE.1).round();
    let padding = (size * vec2(0.4, 0.15)).round();
    let gap = (size * 0.25).round();
    let mut lay = |fields: &[String]| {
        let blocks =
            fields.iter().filter(|it| !it.is_empty()).map(|it| setter.flush(it, size, 0.45 * picture.width(), 1));
        blocks.map(|block| ((block.size + 2.0 * padding).ceil(), block)).collect::<Vec<_>>()
    };
    let left = lay(&burn_in.left);
    let right = lay(&burn_in.right);
    let span = |side: &[(Vec2, _)]| side.iter().map(|(plate, _)| plate.x + gap).sum::<f32>();
    let room = picture.shrink(2.0 * gap);
    let height = (size * 1.2 + 2.0 * padding.y).ceil();
    let has_room = span(&left) + span(&right) + size < room.width();
    let lower = pos2(room.left(), room.top() + height + gap);
    let starts = [room.min, if has_room { pos2(room.right() + gap - span(&right), room.top()) } else { lower }];
    for (mut at, side) in starts.into_iter().zip([left, right]) {
        for (plate, block) in side {
            painter.rect_filled(Rect::from_min_size(at, plate), size * 0.15, Color32::from_black_alpha(205));
            setter.print(painter, block).paint(painter, at + padding, Color32::WHITE);
            at.x += plate.x + gap;
        }
    }
}
