//! The control for each kind of value.

use egui::{Color32, ComboBox, DragValue, Label, RichText, Sense, TextEdit, Ui, vec2};
use glam::{DQuat, DVec3};

use crate::authoring::render::theme;
use crate::authoring::window::lua;
use crate::engine::error::shorten;
use crate::engine::math::rotation;
use crate::engine::value::{Color, Kind, NodeId, Object, Plain, Range, Value};
use crate::engine::world::World;

pub const HEIGHT: f32 = 21.0;

pub enum Use {
    Edit(Value),
    /// A click on a node that the value refers to.
    GoTo(NodeId),
}

pub fn show(ui: &mut Ui, world: &World, kind: Kind, value: &Value, writable: bool) -> Option<Use> {
    ui.spacing_mut().button_padding = vec2(4.0, 2.0);
    if let Value::Object(object @ Object::Node(id)) = value {
        let link = Label::new(RichText::new(&*lua::name(world, *object)).color(theme::ACCENT).underline());
        return ui.add(link.truncate().sense(Sense::CLICK)).clicked().then_some(Use::GoTo(*id));
    }
    let edited = if writable { edit(ui, kind.required(), value) } else { None };
    let Some(edited) = edited else {
        // A path may have a hundred thousand points.
        let text = match value {
            Value::List(items) if items.len() > 16 => format!("{} items", items.len()),
            _ => shorten(&lua::value(world, kind, value)),
        };
        ui.add(Label::new(RichText::new(text).color(theme::DIM_TEXT)).truncate());
        return None;
    };
    edited.filter(|value| kind.coerce(value).is_ok()).map(Use::Edit)
}

/// None if there is no control for it; else the new value, if it has been changed.
fn edit(ui: &mut Ui, kind: Kind, value: &Value) -> Option<Option<Value>> {
    let range = match kind {
        Kind::Number(range) | Kind::Integer(range) | Kind::Pair(range) | Kind::Axes(range) => range,
        Kind::List(Kind::Number(range)) => *range,
        Kind::Focus => Range::POSITIVE,
        _ => Range::ANY,
    };
    Some(match (kind, value) {
        (_, Value::Bool(flag)) => {
            let mut flag = *flag;
            ui.checkbox(&mut flag, "").changed().then_some(Value::Bool(flag))
        }
        (Kind::Choice(names), _) => {
            let mut picked = None;
            let shown = if let Value::Text(name) = value { name } else { "nil" };
            ComboBox::from_id_salt("choice").width(ui.available_width()).selected_text(shown).show_ui(ui, |ui| {
                for name in names {
                    if ui.selectable_label(*name == shown, *name).clicked() {
                        picked = Some(Value::Text((*name).into()));
                    }
                }
            });
            picked
        }
        (Kind::Color, _) => {
            let [red, green, blue, alpha] = lua::bytes(value.to().ok()?);
            let mut rgb = [red, green, blue];
            let changed = ui.color_edit_button_srgb(&mut rgb).changed();
            ui.label(RichText::new(Color32::from_rgb(red, green, blue).to_hex().split_at(7).0).monospace().weak());
            let channels = [rgb[0], rgb[1], rgb[2], alpha].map(|channel| f64::from(channel) / 255.0);
            changed.then(|| Color(channels.into()).value())
        }
        (Kind::Rotation, _) => {
            let angles = rotation::to_euler(value.to::<DQuat>().ok()?).to_array();
            numbers(ui, &angles, Range::ANY, Some(0.5)).map(|it| rotation::from_euler(DVec3::from_slice(&it)).value())
        }
        (Kind::Integer(_) | Kind::Other, Value::Integer(integer)) => {
            let mut integer = *integer;
            let field = DragValue::new(&mut integer).range(range.min..=range.max).update_while_editing(false);
            ui.add_sized([ui.available_width(), HEIGHT], field).changed().then_some(Value::Integer(integer))
        }
        (_, Value::Integer(_) | Value::Number(_)) => {
            numbers(ui, &[value.as_number()?], range, None).map(|it| it[0].value())
        }
        (_, Value::Vec3(vector)) => {
            numbers(ui, &vector.to_array(), range, None).map(|it| DVec3::from_slice(&it).value())
        }
        (_, Value::List(items)) if (1..=4).contains(&items.len()) => {
            numbers(ui, &value.to::<Vec<f64>>().ok()?, range, None).map(|it| it.value())
        }
        (_, Value::Text(text)) => words(ui, text).map(|text| Value::Text(text.into())),
        (Kind::Text, Value::Nil) => words(ui, "").map(|text| Value::Text(text.into())),
        _ => return None,
    })
}

/// Side by side. `speed` is a number's change for a point of drag; without it, that follows the number's size.
fn numbers(ui: &mut Ui, given: &[f64], range: Range, speed: Option<f64>) -> Option<Vec<f64>> {
    let mut numbers = given.to_vec();
    let gap = ui.spacing().item_spacing.x;
    let width = (ui.available_width() + gap) / given.len() as f32 - gap;
    for number in &mut numbers {
        let least = if range.max <= 1.0 || range == Range::POSITIVE { 0.002 } else { 0.02 };
        let speed = speed.unwrap_or((number.abs() * 0.004).max(least));
        let field = DragValue::new(number).speed(speed).range(range.min..=range.max).clamp_existing_to_range(false);
        let digits = if given.len() > 1 { 2 } else { 4 };
        let field = field.custom_formatter(move |number, _| lua::number(number, digits)).update_while_editing(false);
        ui.add_sized([width, HEIGHT], field);
    }
    (numbers != given && numbers.iter().all(|number| number.is_finite())).then_some(numbers)
}

/// The text is given only once it has been entered, since half of a name is no name.
fn words(ui: &mut Ui, given: &str) -> Option<String> {
    let id = ui.id().with("text");
    let typed = ui.data_mut(|data| data.remove_temp::<String>(id));
    let mut text = typed.unwrap_or_else(|| given.to_owned());
    let response = ui.add(TextEdit::singleline(&mut text).id(id).desired_width(ui.available_width()));
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text.clone()));
    }
    (response.lost_focus() && text != given).then_some(text)
}
