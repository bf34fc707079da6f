//! The script's GUI. It is laid out from the widgets alone, so a picture and a window show the same.

mod controls;
mod layout;

use egui::{Area, Id, Order, Painter, Rect, Sense, Stroke, StrokeKind, Ui, vec2};

use super::theme;
use crate::director::{Control, Widget};
use crate::value::{Text, Value};
use layout::Sheet;

/// Every text that the widgets show, for [`Fonts::prepare`](super::Fonts::prepare).
pub fn texts(widgets: &[Widget]) -> Vec<&str> {
    let mut all = Vec::new();
    for widget in widgets {
        all.push(&*widget.label);
        if let Control::Choice { chosen, choices } = &widget.control {
            all.extend(choices.iter().chain([chosen]).map(|choice| &**choice));
        }
        all.extend(texts(&widget.children));
    }
    all
}

/// Shows the widgets over `picture`, and returns each one that was used with its new value, which is nil for a click.
///
/// None of them takes the keyboard. `Context::is_pointer_over_egui` is true over a panel or a control.
pub fn show(egui: &egui::Context, picture: Rect, widgets: &[Widget]) -> Vec<(Text, Value)> {
    let mut used = Vec::new();
    let measure = Painter::new(egui.clone(), egui::LayerId::background(), picture);
    for sheet in layout::sheets(&measure, picture, widgets) {
        // A label on its own lets the pointer through.
        let solid = !matches!(sheet.widget.control, Control::Label);
        let area = Area::new(Id::new(("script", &*sheet.widget.key))).order(Order::Middle).fade_in(false);
        area.fixed_pos(sheet.rect.min).constrain(false).sense(Sense::CLICK).interactable(solid).show(egui, |ui| {
            ui.advance_cursor_after_rect(sheet.rect);
            ui.set_clip_rect(picture);
            let (scroll, painter) = (scroll(ui, &sheet), ui.painter().clone());
            draw(&painter, Some(ui), &sheet, scroll, &mut used);
        });
    }
    used
}

/// Paints the widgets as they look with no pointer near.
pub(super) fn paint(painter: &Painter, picture: Rect, widgets: &[Widget]) {
    for sheet in layout::sheets(painter, picture, widgets) {
        draw(painter, None, &sheet, 0.0, &mut Vec::new());
    }
}

/// How far a panel that is too short for its widgets has been scrolled.
fn scroll(ui: &Ui, sheet: &Sheet) -> f32 {
    let wheel = if ui.rect_contains_pointer(sheet.rect) { ui.input(|input| input.smooth_scroll_delta.y) } else { 0.0 };
    ui.data_mut(|data| {
        let scroll = data.get_temp_mut_or_default::<f32>(ui.id());
        *scroll = (*scroll - wheel).clamp(0.0, sheet.overflow);
        scroll.round()
    })
}

fn draw(painter: &Painter, mut ui: Option<&mut Ui>, sheet: &Sheet, scroll: f32, used: &mut Vec<(Text, Value)>) {
    let Sheet { rect, body, overflow, .. } = *sheet;
    let is_panel = matches!(sheet.widget.control, Control::Panel { .. });
    if is_panel {
        painter.add(theme::SHADOW.as_shape(rect, theme::PANEL_RADIUS));
        painter.rect(rect, theme::PANEL_RADIUS, theme::PANEL, Stroke::new(1.0, theme::EDGE), StrokeKind::Inside);
    }
    if is_panel && !sheet.widget.label.is_empty() {
        let head = rect.with_max_y(body.top()).shrink2(vec2(layout::MARGIN, 0.0));
        controls::line(painter, head, egui::Align::Min, &sheet.widget.label, theme::ACCENT);
        painter.hline(rect.x_range().shrink(1.0), body.top() - 0.5, Stroke::new(1.0, theme::EDGE));
    }
    if overflow > 0.0 {
        let (track, content) = (body.shrink(4.0), body.height() + overflow);
        let corner = track.right_top() + vec2(-3.0, track.height() * scroll / content);
        let thumb = Rect::from_min_size(corner, vec2(3.0, track.height() * body.height() / content));
        painter.rect_filled(thumb, 1.5, theme::HOVERED);
    }
    let painter = if is_panel { painter.with_clip_rect(body.shrink(1.0)) } else { painter.clone() };
    if let Some(ui) = &mut ui {
        ui.set_clip_rect(painter.clip_rect());
    }
    for (widget, place) in &sheet.controls {
        let place = place.translate(vec2(0.0, -scroll));
        if place.intersects(painter.clip_rect()) {
            let value = controls::show(&painter, ui.as_deref(), widget, place, is_panel);
            used.extend(value.map(|value| (widget.key.clone(), value)));
        }
    }
}
