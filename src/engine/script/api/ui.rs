//! `ui`. Each call adds a widget to the list that is drawn later, and returns what this tick's input did to the widget.

use super::call::text_or_number;
use super::{Api, Call};
use crate::engine::error::{Error, Result, ensure};
use crate::engine::screen::{Control, Widget};
use crate::engine::script::stack::{Item, Pushed};
use crate::engine::value::{Kind, Range, Text, Value};

const PIXELS: Range = Range::new(-1e5, 1e5, "pixels");
/// The options that every widget takes.
const COMMON_OPTIONS: &[&str] = &["rect", "height", "id"];
/// Those, and a panel's own.
const PANEL_OPTIONS: &[&str] = &["rect", "height", "id", "title", "at", "size", "anchor"];
/// What an error names if the value in a widget's event is at fault.
const EVENT_VALUE: &str = "the input's value";

pub fn install(api: &Api) -> Result<()> {
    // `ui.panel` and `ui.row` call the script back, so they are in `lua/glue.lua`, which uses these three.
    api.function("glue.open_panel", |call| open_panel(call).map_err(|error| error.within("ui.panel")))?;
    api.function("glue.open_row", |call| open_row(call).map_err(|error| error.within("ui.row")))?;
    api.function("glue.close_widget", |call| {
        call.world().screen.gui.close();
        Ok(())
    })?;

    api.function("ui.label", |call| {
        let text = call.text(0, "text")?;
        add_static(call, text, &read_options(call, 1, COMMON_OPTIONS)?, Control::Label)
    })?;
    api.function("ui.button", button)?;
    api.function("ui.checkbox", checkbox)?;
    api.function("ui.slider", slider)?;
    api.raw("ui.choice", choice)?;
    api.function("ui.font", |call| {
        let file: Text = call.get(0, "file")?;
        let mut world = call.world();
        let font = world.assets.font(&file)?;
        world.screen.add_font(font);
        Ok(())
    })?;
    api.seal("ui")?;
    Ok(())
}

fn open_panel(call: &Call) -> Result<()> {
    // The title may stand in place of the options.
    let (options, plain_title) = match call.item(0) {
        Item::String(_) => (Value::Nil, Some(call.get(0, "title")?)),
        _ => (read_options(call, 0, PANEL_OPTIONS)?, None),
    };
    call.function(1, "body")?;
    let at = options.option_of("at", Kind::Pair(PIXELS))?;
    let size = options.option_of("size", Kind::Pair(PIXELS))?;
    let anchor = options.option("anchor")?.unwrap_or_default();
    let title = options.option("title")?.or(plain_title).unwrap_or_default();
    add_static(call, title, &options, Control::Panel { anchor, at, size })
}

fn open_row(call: &Call) -> Result<()> {
    call.function(1, "body")?;
    add_static(call, Text::default(), &read_options(call, 0, COMMON_OPTIONS)?, Control::Row)
}

fn button(call: &Call) -> Result<bool> {
    let mut is_clicked = false;
    add_interactive(call, 1, |event| {
        is_clicked = event.is_some();
        Ok(Control::Button)
    })?;
    Ok(is_clicked)
}

fn checkbox(call: &Call) -> Result<bool> {
    let mut is_checked: bool = call.get(1, "value")?;
    add_interactive(call, 2, |event| {
        if let Some(event) = event {
            // An event with no value is a click.
            is_checked = event.to::<Option<bool>>()?.unwrap_or(!is_checked);
        }
        Ok(Control::Checkbox(is_checked))
    })?;
    Ok(is_checked)
}

fn slider(call: &Call) -> Result<Value> {
    // A slider that has not moved returns the very value that it got, so a whole number stays whole.
    let mut result = call.value(1)?;
    let min: f64 = call.get(2, "min")?;
    let max: f64 = call.get(3, "max")?;
    let mut value: f64 = call.get(1, "value")?;
    ensure!(min <= max, "min ({min}) cannot be above max ({max})");
    add_interactive(call, 4, |event| {
        if let Some(event) = event {
            value = event.to::<f64>()?.clamp(min, max);
            result = Value::Number(value);
        }
        Ok(Control::Slider { value, min, max })
    })?;
    Ok(result)
}

fn choice(call: &Call) -> Result<Pushed> {
    let mut result = call.value(1)?;
    let values: Vec<Value> = call.get(2, "choices")?;
    let names: Result<Vec<Text>> = values.iter().map(|value| choice_name(call, value)).collect();
    let names = names.map_err(|error| error.within("choices"))?;
    let mut chosen = match &result {
        Value::Nil => Text::default(),
        value => choice_name(call, value).map_err(|error| error.within("value"))?,
    };
    add_interactive(call, 3, |event| {
        if let Some(event) = event {
            let index = find_choice(&names, event)?;
            chosen = names[index].clone();
            result = values[index].clone();
        }
        Ok(Control::Choice { chosen, choices: names })
    })?;
    call.reply(result)
}

fn choice_name(call: &Call, value: &Value) -> Result<Text> {
    match value {
        Value::Object(object) => call.host.world().get(*object, "name")?.to(),
        other => text_or_number(other),
    }
}

fn find_choice(names: &[Text], event: &Value) -> Result<usize> {
    let wanted = text_or_number(event)?;
    names.iter().position(|name| *name == wanted).ok_or_else(|| Error::unknown("choice", &wanted, names))
}

/// Adds a widget that the user can operate. Its label is the first argument.
///
/// `operate` gets the value of the last event that this tick has for the widget, and makes its control.
fn add_interactive(
    call: &Call,
    options_index: usize,
    operate: impl FnOnce(Option<&Value>) -> Result<Control>,
) -> Result<()> {
    let label = call.text(0, "label")?;
    let mut widget = new_widget(call, label, &read_options(call, options_index, COMMON_OPTIONS)?)?;
    let mut world = call.world();
    world.screen.gui.make_unique(&mut widget.key);
    let events = world.input.widgets.extract_if(.., |event| event.key == widget.key || event.key == widget.label);
    let event = events.last();
    widget.control = operate(event.as_ref().map(|event| &event.value)).map_err(|error| error.within(EVENT_VALUE))?;
    world.screen.gui.add(widget)
}

/// Adds a widget that cannot be operated.
fn add_static(call: &Call, label: Text, options: &Value, control: Control) -> Result<()> {
    let mut widget = new_widget(call, label, options)?;
    let gui = &mut call.world().screen.gui;
    widget.key = gui.bracketed(&widget.key);
    gui.make_unique(&mut widget.key);
    widget.control = control;
    gui.add(widget)
}

/// Its key is its `id`, or else its label. The caller makes that unique, and sets the control.
#[inline(always)]
fn new_widget(call: &Call, label: Text, options: &Value) -> Result<Widget> {
    ensure!(call.host.handlers.in_gui.get(), "widgets belong in a handler: director.on(\"gui\", function() ... end)");
    let rect = options.option_of("rect", Kind::List(&Kind::Number(PIXELS)))?;
    let height = options.option_of("height", Kind::Number(PIXELS))?;
    let key = match options.field("id") {
        Value::Nil => label.clone(),
        id => text_or_number(id).map_err(|error| error.within("id"))?,
    };
    Ok(Widget { key, label, rect, height, control: Control::Label, children: Vec::new() })
}

#[inline(always)]
fn read_options(call: &Call, index: usize, known: &[&str]) -> Result<Value> {
    if call.item(index) == Item::Nil {
        return Ok(Value::Nil);
    }
    let options = call.value(index)?;
    options.check_option_names(known)?;
    Ok(options)
}
