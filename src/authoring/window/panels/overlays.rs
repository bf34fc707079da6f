//! What is painted on and around the picture and takes no input: its margins, the outside view's inset, and hints.

use egui::{Align2, Color32, FontId, Pos2, Rect, Stroke, StrokeKind, TextureId, Ui, vec2};

use super::style::WHOLE_TEXTURE;
use crate::authoring::render::theme;
use crate::authoring::window::model::Model;
use crate::engine::value::ViewId;

/// The inset shows the script's own picture while the outside view is on.
pub const INSET_TEXTURE: TextureId = TextureId::User(0);
/// The inset's size, as a fraction of the picture's.
pub const INSET_SCALE: f32 = 0.3;

/// Fills the parts of the viewport that the picture leaves bare.
pub fn paint_margins(ui: &Ui, viewport: Rect, picture: Rect) {
    let margins = [
        viewport.with_max_x(picture.left()),
        viewport.with_min_x(picture.right()),
        viewport.with_max_y(picture.top()),
        viewport.with_min_y(picture.bottom()),
    ];
    for margin in margins {
        if margin.size().min_elem() >= 1.0 {
            ui.painter().rect_filled(margin, 0, theme::FIELD_BACKGROUND);
        }
    }
}

/// Paints the inset with the live camera's name, and the outside view's hint.
pub fn paint_inset(ui: &Ui, model: &Model, picture: Rect) {
    let inset = Align2::RIGHT_TOP.align_size_within_rect(picture.size() * INSET_SCALE, picture.shrink(12.0));
    let painter = ui.painter();
    painter.add(theme::SHADOW.as_shape(inset, 0));
    painter.image(INSET_TEXTURE, inset, WHOLE_TEXTURE, Color32::WHITE);
    painter.rect_stroke(inset, 2, Stroke::new(2.0, theme::ACCENT), StrokeKind::Outside);

    let world = model.player.playback.world();
    let camera = world.live_camera(ViewId::MAIN).map_or("no camera", |id| world.scene[id].name());
    paint_label(ui, inset.left_top() + vec2(5.0, 5.0), Align2::LEFT_TOP, camera);
    let hint = "Outside view  ·  click chooses, right drag turns  ·  F4 returns";
    paint_label(ui, picture.left_bottom() + vec2(12.0, -12.0), Align2::LEFT_BOTTOM, hint);
}

/// Says that the clock is paused, where there is no timeline to show it.
pub fn paint_pause_hint(ui: &Ui, model: &Model, picture: Rect) {
    let player = &model.player;
    if player.is_paused() && player.outline().is_none() && model.outside.is_none() {
        let hint = format!("Paused at {}  ·  F6 plays", player.time().clock());
        paint_label(ui, picture.center_bottom() - vec2(0.0, 16.0), Align2::CENTER_BOTTOM, &hint);
    }
}

/// Paints a few words on a dark background.
fn paint_label(ui: &Ui, at: Pos2, anchor: Align2, text: &str) {
    let padding = vec2(7.0, 3.0);
    let painter = ui.painter();
    let text = painter.layout_no_wrap(text.to_owned(), FontId::proportional(12.5), theme::TEXT);
    let background = anchor.anchor_size(at, text.size() + 2.0 * padding);
    painter.rect_filled(background, theme::CONTROL_RADIUS, Color32::from_black_alpha(170));
    painter.galley(background.min + padding, text, theme::TEXT);
}
