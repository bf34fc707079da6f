//! The script's GUI. It is laid out from the widgets alone, so a picture and a window show the same.

mod controls;
mod layout;

use egui::{Area, Id, Order, Painter, Rect, Sense, Stroke, StrokeKind, Ui, vec2};

use super::theme;
use crate::engine::screen::{Control, Widget};
use crate::engine::value::{Text, Value};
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
            let scroll = scroll(ui, &sheet);
            let painter = ui.painter().clone();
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
        let track = body.shrink(4.0);
        let content = body.height() + overflow;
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

#[cfg(test)]
mod tests {
    use egui::{Event, Key, Modifiers, PointerButton, Pos2, RawInput, pos2};

    use super::*;
    use crate::engine::screen::Anchor;

    const PICTURE: Rect = Rect { min: Pos2::ZERO, max: pos2(800.0, 600.0) };

    fn widget(label: &str, control: Control, children: Vec<Widget>) -> Widget {
        Widget { key: label.into(), label: label.into(), rect: None, height: None, control, children }
    }

    fn panel(title: &str, anchor: Anchor, children: Vec<Widget>) -> Widget {
        widget(title, Control::Panel { anchor, at: None, size: None }, children)
    }

    fn pass(egui: &egui::Context, widgets: &[Widget], events: Vec<Event>) -> Vec<(Text, Value)> {
        let mut used = Vec::new();
        let input = RawInput { screen_rect: Some(PICTURE), events, ..RawInput::default() };
        let _ = egui.run_ui(input, |ui| used.extend(show(ui.ctx(), PICTURE, widgets)));
        used
    }

    /// The place of each sheet, and of each control in it.
    fn places(widgets: &[Widget]) -> Vec<(Rect, Vec<Rect>)> {
        let egui = egui::Context::default();
        pass(&egui, widgets, Vec::new());
        let sheets = layout::sheets(&egui.debug_painter(), PICTURE, widgets);
        sheets.iter().map(|sheet| (sheet.rect, sheet.controls.iter().map(|(_, rect)| *rect).collect())).collect()
    }

    fn click(widgets: &[Widget], pos: Pos2) -> Vec<(Text, Value)> {
        let egui = egui::Context::default();
        let modifiers = Modifiers::NONE;
        let button = |pressed| Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers };
        let key = |key| Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers };
        let moved = Event::PointerMoved(pos);
        let events = [moved.clone(), moved, button(true), button(false), key(Key::Tab), key(Key::Space)];
        let mut used: Vec<_> = events.into_iter().flat_map(|event| pass(&egui, widgets, vec![event])).collect();
        assert_eq!(egui.memory(|memory| memory.focused()), None);
        used.dedup();
        used
    }

    #[test]
    fn each_control_answers_a_click_and_none_takes_the_keyboard() {
        let controls = vec![
            widget("Go", Control::Button, Vec::new()),
            widget("On", Control::Checkbox(false), Vec::new()),
            widget("Zoom", Control::Slider { value: 20.0, min: 10.0, max: 90.0 }, Vec::new()),
            widget("Mode", Control::Choice { chosen: "a".into(), choices: vec!["a".into(), "b".into()] }, Vec::new()),
        ];
        let answers = [Value::Nil, Value::Bool(true), Value::Number(90.0), Value::Text("b".into())];
        for widgets in [vec![panel("Panel", Anchor::BottomRight, controls.clone())], controls.clone()] {
            let rects = places(&widgets).into_iter().flat_map(|(_, controls)| controls);
            for ((rect, control), answer) in rects.zip(&controls).zip(&answers) {
                let used = click(&widgets, rect.right_bottom() - vec2(4.0, 6.0));
                assert_eq!(used, [(control.key.clone(), answer.clone())]);
            }
        }
    }

    #[test]
    fn panels_with_one_anchor_stack_within_the_picture() {
        for anchor in Anchor::NAMES.iter().map(|name| Anchor::named(name).unwrap()) {
            let panels = ["One", ""].map(|title| panel(title, anchor, vec![widget("Go", Control::Button, Vec::new())]));
            let [(first, _), (second, _)] = places(&panels)[..] else { panic!("there are two") };
            assert!(!first.intersects(second) && PICTURE.contains_rect(first.union(second)), "{anchor:?}");
            assert!(second.height() < first.height(), "a panel with no title has no room for one");
        }
    }

    #[test]
    fn no_size_is_too_odd() {
        for size in [-1e12, -1.0, 0.0, 1.0, 1e12] {
            let slider = Control::Slider { value: size, min: size, max: -size };
            let controls = [Control::Button, Control::Label, Control::Row, Control::Checkbox(true), slider];
            let mut widgets: Vec<_> = controls.map(|control| widget("x", control, Vec::new())).into();
            widgets.push(widget("x", Control::Choice { chosen: "".into(), choices: Vec::new() }, Vec::new()));
            widgets.push(panel("Panel", Anchor::Center, widgets.clone()));
            for (rect, height) in [(Some([size; 4]), None), (Some([9.0, 9.0, size, size]), None), (None, Some(size))] {
                let odd = |widget: &Widget| Widget { rect, height, ..widget.clone() };
                let all: Vec<_> = widgets.iter().map(odd).collect();
                click(&[all.clone(), vec![panel("Holder", Anchor::Top, all)]].concat(), pos2(20.0, 20.0));
            }
        }
    }
}
