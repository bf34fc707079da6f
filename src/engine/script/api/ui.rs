//! `ui`. Each widget is written down for whoever draws it, and returns what this tick's input did to it.

use glam::DVec2;
use mlua::Value as LuaValue;

use super::{Api, Call};
use crate::engine::error::{Result, ensure};
use crate::engine::screen::{Control, Widget};
use crate::engine::value::{Kind, Plain, Range, Text, Value};

const PIXELS: Range = Range::new(-1e5, 1e5, "pixels");

/// An argument that is shown as text. A number will do.
pub fn text(call: &Call, index: usize, name: &str) -> Result<Text> {
    shown(&call.value(index)?).map_err(|error| error.within(name))
}

fn shown(value: &Value) -> Result<Text> {
    if value.as_number().is_some() { Ok(value.to_string().into()) } else { value.to() }
}

fn pixels<T: Plain>(options: &Value, name: &str, kind: Kind) -> Result<Option<T>> {
    let given = Some(options.field(name)).filter(|value| !value.is_nil());
    given.map(|value| kind.coerce(value)?.to()).transpose().map_err(|error| error.within(name))
}

/// A widget with its place and its `id` or else its label, and with no control yet.
fn widget(call: &Call, label: Text, options: &Value) -> Result<Widget> {
    ensure!(call.host.handlers.in_gui.get(), "widgets belong in a handler: director.on(\"gui\", function() ... end)");
    let rect = pixels(options, "rect", Kind::List(&Kind::Number(PIXELS)))?;
    let height = pixels(options, "height", Kind::Number(PIXELS))?;
    let key = Some(options.field("id"))
        .filter(|id| !id.is_nil())
        .map_or(Ok(label.clone()), shown)
        .map_err(|error| error.within("id"))?;
    Ok(Widget { key, label, rect, height, control: Control::Label, children: Vec::new() })
}

/// Adds what cannot be clicked. Its key is set apart, so that it never takes the name of what can.
fn passive(call: &Call, label: Text, options: &Value, control: Control) -> Result<()> {
    let widget = widget(call, label, options)?;
    let gui = &mut call.world().screen.gui;
    let key = gui.key(format!("({})", widget.key).into());
    gui.add(Widget { key, control, ..widget })
}

/// Adds a control. `respond` gets what the user last did to it, and gives how it shows and the call's result.
fn active<R>(
    call: &Call,
    label: Text,
    options: &Value,
    respond: impl FnOnce(Option<Value>) -> Result<(Control, R)>,
) -> Result<R> {
    let widget = widget(call, label, options)?;
    let world = &mut *call.world();
    let key = world.screen.gui.key(widget.key.clone());
    let events = world.input.widgets.extract_if(.., |(named, _)| *named == key || *named == widget.label);
    let (control, result) = respond(events.last().map(|(_, value)| value))?;
    world.screen.gui.add(Widget { key, control, ..widget }).map(|()| result)
}

fn options(call: &Call, index: usize, own: &[&str]) -> Result<Value> {
    let options = call.value(index)?;
    options.only(&[&["rect", "height", "id"], own].concat()).map(|()| options)
}

pub fn install(api: &Api) -> Result<()> {
    api.function("glue.open_panel", |call| {
        let open = || {
            let options = if call.raw(0).is_string() {
                Value::record([("title", call.value(0)?)])
            } else {
                options(call, 0, &["title", "at", "size", "anchor"])?
            };
            call.function(1, "body")?;
            let at = pixels::<DVec2>(&options, "at", Kind::Pair(PIXELS))?;
            let size = pixels(&options, "size", Kind::Pair(PIXELS))?;
            let control = Control::Panel { anchor: options.option("anchor")?.unwrap_or_default(), at, size };
            passive(call, options.option("title")?.unwrap_or_default(), &options, control)
        };
        open().map_err(|error| error.within("ui.panel"))
    })?;
    api.function("glue.open_row", |call| {
        let open = || {
            call.function(1, "body").and_then(|_| passive(call, Text::default(), &options(call, 0, &[])?, Control::Row))
        };
        open().map_err(|error| error.within("ui.row"))
    })?;
    api.function("glue.close_widget", |call| {
        call.world().screen.gui.close();
        Ok(())
    })?;
    api.function("ui.label", |call| passive(call, text(call, 0, "text")?, &options(call, 1, &[])?, Control::Label))?;
    api.function("ui.button", |call| {
        active(call, text(call, 0, "label")?, &options(call, 1, &[])?, |event| Ok((Control::Button, event.is_some())))
    })?;
    api.function("ui.checkbox", |call| {
        let checked: bool = call.get(1, "value")?;
        active(call, text(call, 0, "label")?, &options(call, 2, &[])?, |event| {
            let checked = event.map_or(Ok(checked), |value| {
                from_input::<Option<bool>>(&value).map(|given| given.unwrap_or(!checked))
            })?;
            Ok((Control::Checkbox(checked), checked))
        })
    })?;
    api.function("ui.slider", |call| {
        let given = call.value(1)?;
        let min = call.get::<f64>(2, "min")?;
        let max = call.get::<f64>(3, "max")?;
        let value: f64 = call.get(1, "value")?;
        ensure!(min <= max, "min ({min}) cannot be above max ({max})");
        active(call, text(call, 0, "label")?, &options(call, 4, &[])?, |event| {
            let moved = event.map(|value| from_input::<f64>(&value)).transpose()?.map(|value| value.clamp(min, max));
            Ok((Control::Slider { value: moved.unwrap_or(value), min, max }, moved.map_or(given, Value::Number)))
        })
    })?;
    api.raw("ui.choice", choice)?;
    api.function("ui.font", |call| {
        let name = call.get::<Text>(0, "file")?;
        let mut world = call.world();
        let font = world.assets.font(&name)?;
        world.screen.add_font(font);
        Ok(())
    })?;
    api.seal("ui", "ui").map(drop)
}

fn from_input<T: Plain>(value: &Value) -> Result<T> {
    value.to().map_err(|error| error.within("the input's value"))
}

fn choice(call: &Call) -> Result<LuaValue> {
    let present = call.value(1)?;
    let values = call.get::<Vec<Value>>(2, "choices")?;
    let name = |value: &Value| match value {
        Value::Object(object) => call.host.world().get(*object, "name")?.to(),
        other => shown(other),
    };
    let choices = values.iter().map(name).collect::<Result<Vec<Text>>>().map_err(|error| error.within("choices"))?;
    let chosen =
        if present.is_nil() { Text::default() } else { name(&present).map_err(|error| error.within("value"))? };
    let picked = active(call, text(call, 0, "label")?, &options(call, 3, &[])?, |event| {
        let find = |wanted: Text| {
            choices
                .iter()
                .position(|it| *it == wanted)
                .ok_or_else(|| crate::engine::error::Error::unknown("choice", &wanted, &choices))
        };
        let picked = event
            .map(|value| shown(&value).and_then(find).map_err(|error| error.within("the input's value")))
            .transpose()?;
        Ok((
            Control::Choice { chosen: picked.map_or(chosen, |at| choices[at].clone()), choices: choices.clone() },
            picked,
        ))
    })?;
    call.give(picked.map_or(present, |at| values[at].clone()))
}
