//! Each kind of control: how large it is, how it looks, and what the pointer does to it. Lengths are in egui's points.

use std::sync::Arc;

use egui::text::{LayoutJob, TextWrapping};
use egui::{Align, Align2, Color32, FontId, Galley, Painter, Rect, Response, Sense, Stroke, Ui, Vec2, pos2, vec2};

use crate::authoring::render::theme::{self, CONTROL_RADIUS};
use crate::engine::math::{lerp, portable};
use crate::engine::screen::{Control, Widget};
use crate::engine::value::{Text, Value};

/// The space between two controls.
pub const GAP: f32 = 6.0;
const FONT: FontId = FontId::proportional(14.0);
const LINE_HEIGHT: f32 = 18.0;
/// The height of the label above a slider or a choice.
const HEADING_HEIGHT: f32 = LINE_HEIGHT + 2.0;

const BUTTON_HEIGHT: f32 = 28.0;
/// The space on each side of a button's label, and what that shrinks to before the label is cut short.
const BUTTON_PADDING: f32 = 12.0;
const MIN_BUTTON_PADDING: f32 = 3.0;

const CHECKBOX_SIDE: f32 = 18.0;
const CHECKBOX_HEIGHT: f32 = 22.0;
const CHECKBOX_RADIUS: f32 = 4.0;
const CHECKBOX_LABEL_GAP: f32 = 8.0;
/// The three points of the check mark, as shares of the box.
const CHECK_MARK: [Vec2; 3] = [vec2(0.24, 0.52), vec2(0.43, 0.72), vec2(0.77, 0.3)];

const SLIDER_WIDTH: f32 = 180.0;
/// The room that a slider asks for beside its label, for its number.
const SLIDER_NUMBER_WIDTH: f32 = 64.0;
/// A slider that is lower than this has its label on the left, not above.
const TWO_LINE_SLIDER_HEIGHT: f32 = 32.0;
const KNOB_RADIUS: f32 = 7.0;
const BAR_RADIUS: f32 = 2.0;

pub fn text_width(painter: &Painter, text: &str) -> f32 {
    painter.layout_no_wrap(text.to_owned(), FONT, theme::TEXT).size().x.ceil()
}

/// The width at which text breaks. The spare point keeps rounding from breaking a text that just fits.
fn wrap_width(width: f32) -> f32 {
    width.max(1.0) + 1.0
}

fn wrapped_text(painter: &Painter, text: &str, width: f32) -> Arc<Galley> {
    painter.layout(text.to_owned(), FONT, theme::TEXT, wrap_width(width))
}

/// Paints one line of text within `rect`, cut short if it must be.
pub fn paint_line(painter: &Painter, rect: Rect, side: Align, text: &str, color: Color32) {
    let mut job = LayoutJob::simple_singleline(text.to_owned(), FONT, color);
    job.wrap = TextWrapping::truncate_at_width(wrap_width(rect.width()));
    let galley = painter.layout_job(job);
    let corner = Align2([side, Align::Center]).align_size_within_rect(galley.size(), rect).min;
    painter.galley(corner, galley, color);
}

/// The width that a control would like. It does not depend on the value, so nothing shifts under the pointer.
pub fn natural_width(painter: &Painter, widget: &Widget) -> f32 {
    let label = text_width(painter, &widget.label);
    match &widget.control {
        Control::Button => label + 2.0 * BUTTON_PADDING,
        Control::Checkbox(_) => CHECKBOX_SIDE + CHECKBOX_LABEL_GAP + label,
        Control::Slider { .. } => SLIDER_WIDTH.max(label + SLIDER_NUMBER_WIDTH),
        Control::Choice { choices, .. } => label.max(choice_button_width(painter, choices) * choices.len() as f32),
        _ => label,
    }
}

/// The height that a control would like, at this width.
pub fn natural_height(painter: &Painter, widget: &Widget, width: f32) -> f32 {
    match &widget.control {
        Control::Button => BUTTON_HEIGHT,
        Control::Checkbox(_) => CHECKBOX_HEIGHT,
        Control::Slider { .. } => HEADING_HEIGHT + LINE_HEIGHT,
        Control::Choice { choices, .. } => {
            let heading = if widget.label.is_empty() { 0.0 } else { HEADING_HEIGHT };
            heading + BUTTON_HEIGHT * ChoiceGrid::new(painter, choices, width).rows as f32
        }
        _ => wrapped_text(painter, &widget.label, width).size().y.ceil().max(LINE_HEIGHT),
    }
}

/// All of a choice's buttons are as wide as the widest.
fn choice_button_width(painter: &Painter, choices: &[Text]) -> f32 {
    choices.iter().map(|choice| text_width(painter, choice)).fold(0.0, f32::max) + 2.0 * BUTTON_PADDING
}

/// A choice's buttons take as few rows as they fit in, and are spread evenly over those.
struct ChoiceGrid {
    columns: usize,
    rows: usize,
}

impl ChoiceGrid {
    fn new(painter: &Painter, choices: &[Text], width: f32) -> ChoiceGrid {
        let max_columns = ((width + 0.5) / choice_button_width(painter, choices)).max(1.0) as usize;
        let rows = choices.len().div_ceil(max_columns).max(1);
        ChoiceGrid { columns: choices.len().div_ceil(rows).max(1), rows }
    }
}

/// Paints the dark box that keeps a control legible when it is in no panel. A button and an empty label need none.
pub fn paint_backing(painter: &Painter, widget: &Widget, rect: Rect) {
    let is_empty_label = widget.control == Control::Label && widget.label.is_empty();
    if widget.control != Control::Button && !is_empty_label {
        painter.rect_filled(rect.expand2(vec2(6.0, 2.0)), CONTROL_RADIUS, theme::PANEL.gamma_multiply(0.85));
    }
}

/// Paints a control, and returns its new value if it was used. With no `ui` there is no pointer.
pub fn show(painter: &Painter, ui: Option<&Ui>, widget: &Widget, rect: Rect) -> Option<Value> {
    let view = ControlView { painter, ui, key: &widget.key, label: &widget.label, rect };
    match &widget.control {
        Control::Button => view.button(),
        Control::Checkbox(is_on) => view.checkbox(*is_on),
        Control::Slider { value, min, max } => view.slider(*value, *min, *max),
        Control::Choice { chosen, choices } => view.choice(chosen, choices),
        _ => {
            view.plain_label();
            None
        }
    }
}

/// One control while it is being shown.
struct ControlView<'a> {
    painter: &'a Painter,
    ui: Option<&'a Ui>,
    key: &'a str,
    label: &'a str,
    rect: Rect,
}

impl ControlView<'_> {
    /// What the pointer is doing to one of the control's parts, which are numbered from 0.
    fn interact(&self, part: usize, rect: Rect, sense: Sense) -> Option<Response> {
        self.ui.map(|ui| ui.interact(rect, ui.id().with((self.key, part)), sense))
    }

    fn plain_label(&self) {
        let galley = wrapped_text(self.painter, self.label, self.rect.width());
        let spare_height = (self.rect.height() - galley.size().y).max(0.0);
        self.painter.galley(self.rect.min + vec2(0.0, spare_height / 2.0), galley, theme::TEXT);
    }

    fn button(&self) -> Option<Value> {
        let response = self.interact(0, self.rect, Sense::CLICK);
        let is_pressed = response.as_ref().is_some_and(Response::is_pointer_button_down_on);
        self.paint_button(self.rect, self.label, is_pressed, &response);
        response?.clicked().then_some(Value::Nil)
    }

    fn paint_button(&self, rect: Rect, label: &str, is_highlighted: bool, response: &Option<Response>) {
        let fill = if is_highlighted { theme::ACCENT } else { fill_color(response) };
        let text_color = if is_highlighted { theme::ON_ACCENT } else { theme::TEXT };
        self.painter.rect_filled(rect, CONTROL_RADIUS, fill);
        paint_line(self.painter, rect.shrink2(vec2(MIN_BUTTON_PADDING, 0.0)), Align::Center, label, text_color);
    }

    fn checkbox(&self, is_on: bool) -> Option<Value> {
        let response = self.interact(0, self.rect, Sense::CLICK);
        let square = Align2::LEFT_CENTER.align_size_within_rect(Vec2::splat(CHECKBOX_SIDE), self.rect);
        self.painter.rect_filled(square, CHECKBOX_RADIUS, if is_on { theme::ACCENT } else { fill_color(&response) });
        if is_on {
            let points = CHECK_MARK.map(|share| square.lerp_inside(share));
            self.painter.line(points.to_vec(), Stroke::new(2.0, theme::ON_ACCENT));
        }
        let label_rect = self.rect.with_min_x(square.right() + CHECKBOX_LABEL_GAP);
        paint_line(self.painter, label_rect, Align::Min, self.label, theme::TEXT);
        response?.clicked().then_some(Value::Bool(!is_on))
    }

    fn choice(&self, chosen: &Text, choices: &[Text]) -> Option<Value> {
        let mut buttons = self.rect;
        let has_room_for_heading = self.rect.height() >= HEADING_HEIGHT + LINE_HEIGHT;
        if !self.label.is_empty() && has_room_for_heading {
            let heading = self.rect.with_max_y(self.rect.top() + LINE_HEIGHT);
            paint_line(self.painter, heading, Align::Min, self.label, theme::DIM_TEXT);
            buttons.min.y += HEADING_HEIGHT;
        }
        let grid = ChoiceGrid::new(self.painter, choices, self.rect.width());
        let cell_size = buttons.size() / vec2(grid.columns as f32, grid.rows as f32);
        let mut clicked = None;
        for (index, choice) in choices.iter().enumerate() {
            let cell = vec2((index % grid.columns) as f32, (index / grid.columns) as f32);
            let rect = Rect::from_min_size(buttons.min + cell_size * cell, cell_size).shrink(1.0);
            let response = self.interact(index, rect, Sense::CLICK);
            self.paint_button(rect, choice, choice == chosen, &response);
            if response.is_some_and(|response| response.clicked()) {
                clicked = Some(Value::Text(choice.clone()));
            }
        }
        clicked
    }

    /// `min` is the value at the left end, and may be greater than `max`.
    fn slider(&self, value: f64, min: f64, max: f64) -> Option<Value> {
        let painter = self.painter;
        let (text_rect, track_rect) = if self.rect.height() >= TWO_LINE_SLIDER_HEIGHT {
            self.rect.split_top_bottom_at_fraction(0.5)
        } else {
            self.rect.split_left_right_at_fraction(0.5)
        };
        let response = self.interact(0, track_rect, Sense::CLICK | Sense::DRAG);
        let knob_range = track_rect.x_range().shrink(KNOB_RADIUS + 1.0);
        // These are enough for at least a hundred steps.
        let decimals = (2.0 - portable::log10((max - min).abs()).floor()).clamp(0.0, 9.0);

        let mut shown = value;
        if let Some(response) = &response
            && (response.is_pointer_button_down_on() || response.clicked())
            && let Some(pointer) = response.interact_pointer_pos()
        {
            let share = f64::from((pointer.x - knob_range.min) / knob_range.span().max(1.0));
            let steps_per_unit = portable::powf(10f64, decimals);
            let rounded = (lerp(min, max, share) * steps_per_unit).round() / steps_per_unit;
            shown = rounded.clamp(min.min(max), min.max(max));
        }

        let number = format!("{shown:.*}", decimals as usize);
        let label_rect = text_rect.with_max_x(text_rect.right() - text_width(painter, &number) - GAP);
        paint_line(painter, label_rect, Align::Min, self.label, theme::DIM_TEXT);
        paint_line(painter, text_rect, Align::Max, &number, theme::TEXT);

        let share = if max == min { 0.0 } else { ((shown - min) / (max - min)).clamp(0.0, 1.0) as f32 };
        let knob = pos2(knob_range.min + knob_range.span() * share, track_rect.center().y);
        let bar = Rect::from_x_y_ranges(knob_range.expand(BAR_RADIUS), knob.y - BAR_RADIUS..=knob.y + BAR_RADIUS);
        painter.rect_filled(bar, BAR_RADIUS, fill_color(&response));
        painter.rect_filled(bar.with_max_x(knob.x), BAR_RADIUS, theme::ACCENT);
        painter.circle_filled(knob, KNOB_RADIUS, theme::TEXT);
        (shown != value).then_some(Value::Number(shown))
    }
}

fn fill_color(response: &Option<Response>) -> Color32 {
    if response.as_ref().is_some_and(Response::hovered) { theme::HOVERED } else { theme::CONTROL }
}
