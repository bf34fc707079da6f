//! Shows the script's GUI. It is laid out from the widgets alone, so a rendered picture and a window show the same.

mod controls;
mod flow;
mod layout;

use egui::{Align, Area, Id, LayerId, Order, Painter, Rect, Sense, Stroke, StrokeKind, Ui, vec2};

use super::theme;
use crate::engine::screen::{Control, Widget};
use crate::engine::value::{Text, Value};
use layout::TopLevel;

/// In points.
const SCROLLBAR_WIDTH: f32 = 3.0;
const SCROLLBAR_INSET: f32 = 4.0;

/// Every text that the widgets show, for [`Fonts::prepare`](super::Fonts::prepare).
pub fn texts(widgets: &[Widget]) -> Vec<&str> {
    let mut all = Vec::<&str>::new();
    for widget in widgets {
        all.push(&widget.label);
        if let Control::Choice { chosen, choices } = &widget.control {
            all.extend(choices.iter().map(|choice| &**choice));
            all.push(chosen);
        }
        all.extend(texts(&widget.children));
    }
    all
}

/// Shows the widgets over `picture`, where the pointer can use them. Returns the key and the new value of each that
/// was used. A button's value is nil.
///
/// None of them takes the keyboard. `Context::is_pointer_over_egui` is true over a panel or a control.
pub fn show(egui: &egui::Context, picture: Rect, widgets: &[Widget]) -> Vec<(Text, Value)> {
    let mut used = Vec::new();
    let for_measuring = Painter::new(egui.clone(), LayerId::background(), picture);
    for top in layout::lay_out(&for_measuring, picture, widgets) {
        // A label on its own lets the pointer through.
        let takes_pointer = top.widget.control != Control::Label;
        let area = Area::new(Id::new(("script", &*top.widget.key)))
            .order(Order::Middle)
            .fade_in(false)
            .fixed_pos(top.rect.min)
            .constrain(false)
            .sense(Sense::CLICK)
            .interactable(takes_pointer);
        area.show(egui, |ui| {
            ui.advance_cursor_after_rect(top.rect);
            ui.set_clip_rect(picture);
            let scroll = update_scroll(ui, &top);
            let painter = paint_panel(ui.painter(), &top, scroll);
            ui.set_clip_rect(painter.clip_rect());
            used.extend(show_controls(&painter, Some(ui), &top, scroll));
        });
    }
    used
}

/// Paints the widgets as they look with no pointer near.
pub(super) fn paint(painter: &Painter, picture: Rect, widgets: &[Widget]) {
    for top in layout::lay_out(painter, picture, widgets) {
        let painter = paint_panel(painter, &top, 0.0);
        show_controls(&painter, None, &top, 0.0);
    }
}

/// Applies the mouse wheel to a panel that is too short for its widgets, and returns how far it is scrolled.
fn update_scroll(ui: &Ui, top: &TopLevel) -> f32 {
    let wheel = if ui.rect_contains_pointer(top.rect) { ui.input(|input| input.smooth_scroll_delta.y) } else { 0.0 };
    ui.data_mut(|data| {
        let scroll = data.get_temp_mut_or_default::<f32>(ui.id());
        *scroll = (*scroll - wheel).clamp(0.0, top.overflow);
        scroll.round()
    })
}

/// Paints a panel's background, title and scrollbar. Returns a painter that clips its controls to its body.
/// For a widget in no panel there is nothing to paint or to clip.
fn paint_panel(painter: &Painter, top: &TopLevel, scroll: f32) -> Painter {
    if !top.is_panel() {
        return painter.clone();
    }
    let TopLevel { widget, rect, body, overflow, .. } = *top;
    let edge = Stroke::new(1.0, theme::EDGE);
    painter.add(theme::SHADOW.as_shape(rect, theme::PANEL_RADIUS));
    painter.rect(rect, theme::PANEL_RADIUS, theme::PANEL, edge, StrokeKind::Inside);
    if !widget.label.is_empty() {
        let title = rect.with_max_y(body.top()).shrink2(vec2(layout::MARGIN, 0.0));
        controls::paint_line(painter, title, Align::Min, &widget.label, theme::ACCENT);
        painter.hline(rect.x_range().shrink(edge.width), body.top() - edge.width / 2.0, edge);
    }
    if overflow > 0.0 {
        let track = body.shrink(SCROLLBAR_INSET);
        let content_height = body.height() + overflow;
        let corner = track.right_top() + vec2(-SCROLLBAR_WIDTH, track.height() * scroll / content_height);
        let size = vec2(SCROLLBAR_WIDTH, track.height() * body.height() / content_height);
        painter.rect_filled(Rect::from_min_size(corner, size), SCROLLBAR_WIDTH / 2.0, theme::HOVERED);
    }
    painter.with_clip_rect(body.shrink(edge.width))
}

/// Returns the key and the new value of each control that was used. With no `ui` there is no pointer.
fn show_controls(painter: &Painter, ui: Option<&Ui>, top: &TopLevel, scroll: f32) -> Vec<(Text, Value)> {
    let mut used = Vec::new();
    for control in &top.controls {
        let rect = control.rect.translate(vec2(0.0, -scroll));
        if !rect.intersects(painter.clip_rect()) {
            continue;
        }
        if !top.is_panel() {
            controls::paint_backing(painter, control.widget, rect);
        }
        if let Some(value) = controls::show(painter, ui, control.widget, rect) {
            used.push((control.widget.key.clone(), value));
        }
    }
    used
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

    fn laid_out(widgets: &[Widget]) -> Vec<TopLevel<'_>> {
        let egui = egui::Context::default();
        pass(&egui, widgets, Vec::new());
        layout::lay_out(&egui.debug_painter(), PICTURE, widgets)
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
            let rects = laid_out(&widgets).into_iter().flat_map(|top| top.controls).map(|control| control.rect);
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
            let tops = laid_out(&panels);
            let first = tops[0].rect;
            let second = tops[1].rect;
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
