//! The inspector's control for each kind of value.

use egui::{Color32, ComboBox, DragValue, Label, RichText, Sense, TextEdit, Ui, vec2};
use glam::{DQuat, DVec3};

use crate::authoring::render::theme;
use crate::authoring::window::lua;
use crate::engine::error::shorten;
use crate::engine::math::rotation;
use crate::engine::value::{Color, Kind, NodeId, Object, Plain, Range, Value};
use crate::engine::world::World;

/// In points.
pub const HEIGHT: f32 = 21.0;
/// A longer list shows only its length. A path may have a hundred thousand points.
const MAX_LISTED_ITEMS: usize = 16;
/// The most numbers that fit side by side.
const MAX_NUMBERS_IN_ROW: usize = 4;

/// What one point of drag changes an angle by, in degrees.
const ANGLE_SPEED: f64 = 0.5;
/// What it changes any other number by, as a fraction of that number.
const RELATIVE_SPEED: f64 = 0.004;
/// The least speeds, so that a drag can leave zero. The finer one is for fractions, and for what must stay positive.
const MIN_SPEED: f64 = 0.02;
const MIN_FINE_SPEED: f64 = 0.002;

pub enum FieldUse {
    Changed(Value),
    /// A click on the name of the node that is the value.
    FollowedLink(NodeId),
}

/// What came of trying to show a control.
enum Control {
    /// There is none for such a value, and nothing was shown.
    Missing,
    Unchanged,
    Changed(Value),
}

impl From<Option<Value>> for Control {
    fn from(new_value: Option<Value>) -> Control {
        new_value.map_or(Control::Unchanged, Control::Changed)
    }
}

/// Shows a value: a node as a link, what can be edited as its control, and anything else as text.
pub fn show(ui: &mut Ui, world: &World, kind: Kind, value: &Value, is_editable: bool) -> Option<FieldUse> {
    ui.spacing_mut().button_padding = vec2(4.0, 2.0);
    if let Value::Object(object @ Object::Node(id)) = value {
        let link = Label::new(RichText::new(&*lua::name_of(world, *object)).color(theme::ACCENT).underline());
        return ui.add(link.truncate().sense(Sense::CLICK)).clicked().then_some(FieldUse::FollowedLink(*id));
    }
    let control = if is_editable { show_control(ui, kind.required(), value) } else { Control::Missing };
    match control {
        Control::Changed(new) if kind.coerce(&new).is_ok() => Some(FieldUse::Changed(new)),
        Control::Changed(_) | Control::Unchanged => None,
        Control::Missing => {
            let text = match value {
                Value::List(items) if items.len() > MAX_LISTED_ITEMS => format!("{} items", items.len()),
                _ => shorten(&lua::expression(world, kind, value)),
            };
            ui.add(Label::new(RichText::new(text).color(theme::DIM_TEXT)).truncate());
            None
        }
    }
}

fn show_control(ui: &mut Ui, kind: Kind, value: &Value) -> Control {
    let range = range_of(kind);
    let new_value = match (kind, value) {
        (_, Value::Bool(flag)) => checkbox(ui, *flag),
        (Kind::Choice(names), _) => choice(ui, names, value),
        (Kind::Color, _) => {
            let Ok(color) = value.to::<Color>() else { return Control::Missing };
            color_picker(ui, color)
        }
        (Kind::Rotation, _) => {
            let Ok(quat) = value.to::<DQuat>() else { return Control::Missing };
            let angles = numbers(ui, &rotation::to_euler(quat).to_array(), Range::ANY, Some(ANGLE_SPEED));
            angles.map(|angles| rotation::from_euler(DVec3::from_slice(&angles)).value())
        }
        (Kind::Integer(_) | Kind::Other, Value::Integer(integer)) => whole_number(ui, *integer, range),
        (_, Value::Integer(integer)) => numbers(ui, &[*integer as f64], range, None).map(|new| new[0].value()),
        (_, Value::Number(number)) => numbers(ui, &[*number], range, None).map(|new| new[0].value()),
        (_, Value::Vec3(vector)) => {
            numbers(ui, &vector.to_array(), range, None).map(|new| DVec3::from_slice(&new).value())
        }
        (_, Value::List(items)) if (1..=MAX_NUMBERS_IN_ROW).contains(&items.len()) => {
            let Ok(list) = value.to::<Vec<f64>>() else { return Control::Missing };
            numbers(ui, &list, range, None).map(|new| new.value())
        }
        (_, Value::Text(text)) => text_field(ui, text),
        (Kind::Text, Value::Nil) => text_field(ui, ""),
        _ => return Control::Missing,
    };
    new_value.into()
}

/// The range of each number in a value of this kind.
fn range_of(kind: Kind) -> Range {
    match kind {
        Kind::Number(range) | Kind::Integer(range) | Kind::Pair(range) | Kind::Axes(range) => range,
        Kind::List(Kind::Number(range)) => *range,
        Kind::Focus => Range::POSITIVE,
        _ => Range::ANY,
    }
}

// Each control below returns the new value, if the user has changed it.

fn checkbox(ui: &mut Ui, mut flag: bool) -> Option<Value> {
    ui.checkbox(&mut flag, "").changed().then_some(Value::Bool(flag))
}

fn choice(ui: &mut Ui, names: &[&str], value: &Value) -> Option<Value> {
    let current = if let Value::Text(name) = value { name } else { "nil" };
    let mut picked = None;
    ComboBox::from_id_salt("choice").width(ui.available_width()).selected_text(current).show_ui(ui, |ui| {
        for name in names {
            if ui.selectable_label(*name == current, *name).clicked() {
                picked = Some(Value::Text((*name).into()));
            }
        }
    });
    picked
}

/// The alpha stays as it is.
fn color_picker(ui: &mut Ui, color: Color) -> Option<Value> {
    let [red, green, blue, alpha] = lua::color_bytes(color);
    let mut rgb = [red, green, blue];
    let response = ui.color_edit_button_srgb(&mut rgb);
    let hex = Color32::from_rgb(red, green, blue).to_hex();
    ui.label(RichText::new(&hex[.."#rrggbb".len()]).monospace().weak());
    if !response.changed() {
        return None;
    }
    let channels = [rgb[0], rgb[1], rgb[2], alpha].map(|channel| f64::from(channel) / 255.0);
    Some(Color(channels.into()).value())
}

fn whole_number(ui: &mut Ui, mut integer: i64, range: Range) -> Option<Value> {
    let field = DragValue::new(&mut integer).range(range.min..=range.max).update_while_editing(false);
    ui.add_sized([ui.available_width(), HEIGHT], field).changed().then_some(Value::Integer(integer))
}

/// Numbers side by side. `speed` is the change for one point of drag. Without it, that follows the number's size.
fn numbers(ui: &mut Ui, old: &[f64], range: Range, speed: Option<f64>) -> Option<Vec<f64>> {
    let gap = ui.spacing().item_spacing.x;
    let width = (ui.available_width() + gap) / old.len() as f32 - gap;
    let decimals = if old.len() > 1 { 2 } else { 4 };
    let min_speed = if range.max <= 1.0 || range == Range::POSITIVE { MIN_FINE_SPEED } else { MIN_SPEED };
    let mut new = old.to_vec();
    for number in &mut new {
        let speed = speed.unwrap_or((number.abs() * RELATIVE_SPEED).max(min_speed));
        let field = DragValue::new(number)
            .speed(speed)
            .range(range.min..=range.max)
            .clamp_existing_to_range(false)
            .custom_formatter(move |number, _| lua::number(number, decimals))
            .update_while_editing(false);
        ui.add_sized([width, HEIGHT], field);
    }
    (new != old && new.iter().all(|number| number.is_finite())).then_some(new)
}

/// The text counts only once it has been entered, since half of a name is no name. Until then egui's memory holds it.
fn text_field(ui: &mut Ui, old: &str) -> Option<Value> {
    let id = ui.id().with("text");
    let half_typed = ui.data_mut(|data| data.remove_temp::<String>(id));
    let mut text = half_typed.unwrap_or_else(|| old.to_owned());
    let response = ui.add(TextEdit::singleline(&mut text).id(id).desired_width(ui.available_width()));
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text.clone()));
    }
    (response.lost_focus() && text != old).then(|| Value::Text(text.into()))
}
