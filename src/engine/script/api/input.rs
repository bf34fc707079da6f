//! `input`: the keyboard, the mouse and the gamepads.

use super::{Api, Call};
use crate::engine::error::Result;
use crate::engine::input::{Button, Input, Key};

pub fn install(api: &Api) -> Result<()> {
    api.function("input.down", |call| ask_about_key(call, Input::down))?;
    api.function("input.pressed", |call| ask_about_key(call, Input::pressed))?;
    api.function("input.released", |call| ask_about_key(call, Input::released))?;

    api.function("input.mouse_down", |call| ask_about_button(call, Input::down))?;
    api.function("input.mouse_pressed", |call| ask_about_button(call, Input::pressed))?;
    api.function("input.mouse_released", |call| ask_about_button(call, Input::released))?;
    // Adding zero turns -0 into 0.
    api.function("input.mouse_delta", |call| {
        let input = &call.host.world().input;
        Ok((input.delta * gain(input) + 0.0).extend(0.0))
    })?;
    api.function("input.scroll", |call| {
        let input = &call.host.world().input;
        Ok(input.scroll * gain(input) + 0.0)
    })?;
    api.function("input.mouse_position", |call| Ok(call.world().input.pointer.extend(0.0)))?;
    api.function("input.grab", |call| {
        let is_on = call.get(0, "on")?;
        call.world().input.grab = is_on;
        Ok(())
    })?;

    let gamepad = |call: &Call| call.get(1, "player").map(|player| call.host.world().input.gamepad(player));
    api.function("input.axis", move |call| Ok(gamepad(call)?.axis(call.get(0, "axis")?).extend(0.0)))?;
    api.function("input.pad", move |call| Ok(gamepad(call)?.down(call.get(0, "button")?)))?;
    api.function("input.pad_pressed", move |call| Ok(gamepad(call)?.pressed(call.get(0, "button")?)))?;
    api.function("input.pad_released", move |call| Ok(gamepad(call)?.released(call.get(0, "button")?)))?;
    api.seal("input")?;
    Ok(())
}

fn ask_about_key(call: &Call, question: fn(&Input, Key) -> bool) -> Result<bool> {
    let key = call.parse(0)?;
    Ok(question(&call.host.world().input, key))
}

fn ask_about_button(call: &Call, question: fn(&Input, Button) -> bool) -> Result<bool> {
    let button = call.get(0, "button")?;
    Ok(question(&call.host.world().input, button))
}

/// What the mouse's motion is multiplied by: 0 within the rig of a camera that is not live, and otherwise 1.
fn gain(input: &Input) -> f64 {
    if input.muted { 0.0 } else { 1.0 }
}
