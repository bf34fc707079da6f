//! Each kind of control: how large it is, how it looks, and what the pointer does to it.

use std::sync::Arc;

use egui::text::{LayoutJob, TextWrapping};
use egui::{Align, Align2, Color32, FontId, Galley, Painter, Rect, Response, Sense, Stroke, Ui, Vec2, pos2, vec2};

use super::layout::GAP;
use crate::authoring::render::theme::{self, CONTROL_RADIUS};
use crate::engine::math::portable;
use crate::engine::screen::{Control, Widget};
use crate::engine::value::{Text, Value};

const FONT: FontId = FontId::proportional(14.0);
const LINE: f32 = 18.0;
const BUTTON: f32 = 28.0;
/// The space on each side of a button's label.
const PADDING: f32 = 12.0;
const TICK_BOX: f32 = 18.0;
const KNOB: f32 = 7.0;
const SLIDER_WIDTH: f32 = 180.0;

pub fn text_width(painter: &Painter, text: &str) -> f32 {
    painter.layout_no_wrap(text.to_owned(), FONT, theme::TEXT).size().x.ceil()
}

fn wrapped(painter: &Painter, text: &str, width: f32) -> Arc<Galley> {
    painter.layout(text.to_owned(), FONT, theme::TEXT, width.max(1.0) + 1.0)
}

/// One line of text within `rect`, cut short if it must be.
pub fn line(painter: &Painter, rect: Rect, side: Align, text: &str, color: Color32) {
    let mut job = LayoutJob::simple_singleline(text.to_owned(), FONT, color);
    job.wrap = TextWrapping::truncate_at_width(rect.width().max(1.0) + 1.0);
    let letters = painter.layout_job(job);
    painter.galley(Align2([side, Align::Center]).align_size_within_rect(letters.size(), rect).min, letters, color);
}

fn widest_choice(painter: &Painter, choices: &[Text]) -> f32 {
    choices.iter().map(|choice| text_width(painter, choice)).fold(0.0, f32::max) + 2.0 * PADDING
}

/// The columns and rows of a choice's buttons.
fn grid(painter: &Painter, choices: &[Text], width: f32) -> (usize, usize) {
    let most = ((width + 0.5) / widest_choice(painter, choices)).max(1.0) as usize;
    let rows = choices.len().div_ceil(most).max(1);
    (choices.len().div_ceil(rows).max(1), rows)
}

/// The height of the label above a slider or a choice.
fn heading(widget: &Widget) -> f32 {
    if widget.label.is_empty() { 0.0 } else { LINE + 2.0 }
}

/// The width that it would like. It does not depend on the value, so nothing shifts under the pointer.
pub fn width(painter: &Painter, widget: &Widget) -> f32 {
    let label = text_width(painter, &widget.label);
    match &widget.control {
        Control::Button => label + 2.0 * PADDING,
        Control::Checkbox(_) => TICK_BOX + GAP + 2.0 + label,
        Control::Slider { .. } => SLIDER_WIDTH.max(label + 64.0),
        Control::Choice { choices, .. } => label.max(widest_choice(painter, choices) * choices.len() as f32),
        _ => label,
    }
}

pub fn height(painter: &Painter, widget: &Widget, width: f32) -> f32 {
    match &widget.control {
        Control::Button => BUTTON,
        Control::Checkbox(_) => TICK_BOX + 4.0,
        Control::Slider { .. } => 2.0 * LINE + 2.0,
        Control::Choice { choices, .. } => heading(widget) + BUTTON * grid(painter, choices, width).1 as f32,
        _ => wrapped(painter, &widget.label, width).size().y.ceil().max(LINE),
    }
}

/// Paints it, and returns its new value if it was used. With no `ui` there is no pointer.
pub fn show(painter: &Painter, ui: Option<&Ui>, widget: &Widget, rect: Rect, on_panel: bool) -> Option<Value> {
    if !on_panel && widget.control != Control::Button && !(widget.control == Control::Label && widget.label.is_empty())
    {
        painter.rect_filled(rect.expand2(vec2(6.0, 2.0)), CONTROL_RADIUS, theme::PANEL.gamma_multiply(0.85));
    }
    let sense = |part: usize, rect: Rect, sense: Sense| {
        ui.map(|ui| ui.interact(rect, ui.id().with((&*widget.key, part)), sense))
    };
    match &widget.control {
        Control::Button => {
            let response = sense(0, rect, Sense::CLICK);
            let pressed = response.as_ref().is_some_and(Response::is_pointer_button_down_on);
            button(painter, rect, &widget.label, pressed, response).then_some(Value::Nil)
        }
        Control::Checkbox(on) => checkbox(painter, rect, &widget.label, *on, sense(0, rect, Sense::CLICK)),
        Control::Slider { value, min, max } => slider(painter, rect, &widget.label, [*value, *min, *max], |track| {
            sense(0, track, Sense::CLICK | Sense::DRAG)
        }),
        Control::Choice { chosen, choices } => {
            let head = if rect.height() >= LINE + heading(widget) { heading(widget) } else { 0.0 };
            if head > 0.0 {
                line(painter, rect.with_max_y(rect.top() + LINE), Align::Min, &widget.label, theme::DIM_TEXT);
            }
            let well = rect.with_min_y(rect.top() + head);
            let (columns, rows) = grid(painter, choices, rect.width());
            let cell = well.size() / vec2(columns as f32, rows as f32);
            let each = choices.iter().enumerate().filter(|(n, choice)| {
                let corner = well.min + cell * vec2((n % columns) as f32, (n / columns) as f32);
                let place = Rect::from_min_size(corner, cell).shrink(1.0);
                button(painter, place, choice, *choice == chosen, sense(*n, place, Sense::CLICK))
            });
            each.fold(None, |_, (_, choice)| Some(Value::Text(choice.clone())))
        }
        _ => {
            let letters = wrapped(painter, &widget.label, rect.width());
            let spare = (rect.height() - letters.size().y).max(0.0);
            painter.galley(rect.min + vec2(0.0, spare / 2.0), letters, theme::TEXT);
            None
        }
    }
}

fn fill(response: Option<&Response>) -> Color32 {
    if response.is_some_and(Response::hovered) { theme::HOVERED } else { theme::CONTROL }
}

/// Returns whether it was clicked.
fn button(painter: &Painter, rect: Rect, label: &str, lit: bool, response: Option<Response>) -> bool {
    let (ground, ink) = if lit { (theme::ACCENT, theme::INK) } else { (fill(response.as_ref()), theme::TEXT) };
    painter.rect_filled(rect, CONTROL_RADIUS, ground);
    line(painter, rect.shrink2(vec2(3.0, 0.0)), Align::Center, label, ink);
    response.is_some_and(|response| response.clicked())
}

fn checkbox(painter: &Painter, rect: Rect, label: &str, on: bool, response: Option<Response>) -> Option<Value> {
    let square = Align2::LEFT_CENTER.align_size_within_rect(Vec2::splat(TICK_BOX), rect);
    painter.rect_filled(square, 4.0, if on { theme::ACCENT } else { fill(response.as_ref()) });
    if on {
        let tick = [vec2(0.24, 0.52), vec2(0.43, 0.72), vec2(0.77, 0.3)].map(|share| square.lerp_inside(share));
        painter.line(tick.to_vec(), Stroke::new(2.0, theme::INK));
    }
    line(painter, rect.with_min_x(square.right() + GAP + 2.0), Align::Min, label, theme::TEXT);
    response?.clicked().then_some(Value::Bool(!on))
}

fn slider(
    painter: &Painter,
    rect: Rect,
    label: &str,
    [value, min, max]: [f64; 3],
    sense: impl FnOnce(Rect) -> Option<Response>,
) -> Option<Value> {
    // A slider that is too low for two lines has its label on the left.
    let (words, grip) = if rect.height() >= 32.0 {
        rect.split_top_bottom_at_fraction(0.5)
    } else {
        rect.split_left_right_at_fraction(0.5)
    };
    let response = sense(grip);
    let track = grip.x_range().shrink(KNOB + 1.0);
    // Enough places for at least a hundred steps.
    let places = (2.0 - portable::log10((max - min).abs()).floor()).clamp(0.0, 9.0);
    let held = response.as_ref().filter(|response| response.is_pointer_button_down_on() || response.clicked());
    let moved = held.and_then(Response::interact_pointer_pos).map(|pointer| {
        let share = f64::from((pointer.x - track.min) / track.span().max(1.0));
        let unit = portable::powf(10f64, places);
        ((crate::engine::math::lerp(min, max, share) * unit).round() / unit).clamp(min.min(max), min.max(max))
    });
    let shown = moved.unwrap_or(value);

    let number = format!("{shown:.*}", places as usize);
    line(
        painter,
        words.with_max_x(words.right() - text_width(painter, &number) - GAP),
        Align::Min,
        label,
        theme::DIM_TEXT,
    );
    line(painter, words, Align::Max, &number, theme::TEXT);
    let share = if max == min { 0.0 } else { ((shown - min) / (max - min)).clamp(0.0, 1.0) as f32 };
    let knob = pos2(track.min + track.span() * share, grip.center().y);
    let bar = Rect::from_x_y_ranges(track.expand(2.0), knob.y - 2.0..=knob.y + 2.0);
    painter.rect_filled(bar, 2.0, fill(response.as_ref()));
    painter.rect_filled(bar.with_max_x(knob.x), 2.0, theme::ACCENT);
    painter.circle_filled(knob, KNOB, theme::TEXT);
    moved.filter(|moved| *moved != value).map(Value::Number)
}
