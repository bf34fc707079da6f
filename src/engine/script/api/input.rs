//! `input`.

use super::{Api, Call};
use crate::engine::error::Result;
use crate::engine::input::{Button, Input, Key};

pub fn install(api: &Api) -> Result<()> {
    let keys: [fn(&Input, Key) -> bool; 3] = [Input::down, Input::pressed, Input::released];
    let buttons: [fn(&Input, Button) -> bool; 3] = [Input::down, Input::pressed, Input::released];
    for ((name, of_key), of_button) in ["down", "pressed", "released"].into_iter().zip(keys).zip(buttons) {
        api.function(&format!("input.{name}"), move |call| {
            call.value(0)?.to().map(|key| of_key(&call.world().input, key))
        })?;
        api.function(&format!("input.mouse_{name}"), move |call| {
            call.get(0, "button").map(|it| of_button(&call.world().input, it))
        })?;
    }
    let gamepad = |call: &Call| call.get(1, "player").map(|player| call.host.world().input.gamepad(player));
    api.function("input.axis", move |call| Ok(gamepad(call)?.axis(call.get(0, "axis")?).extend(0.0)))?;
    api.function("input.pad", move |call| Ok(gamepad(call)?.down(call.get(0, "button")?)))?;
    api.function("input.pad_pressed", move |call| Ok(gamepad(call)?.pressed(call.get(0, "button")?)))?;
    api.function("input.pad_released", move |call| Ok(gamepad(call)?.released(call.get(0, "button")?)))?;
    let heard = |input: &Input| f64::from(!input.muted);
    api.function("input.mouse_delta", move |call| {
        Ok((call.host.world().input.delta * heard(&call.host.world().input) + 0.0).extend(0.0))
    })?;
    api.function("input.scroll", move |call| {
        Ok(call.host.world().input.scroll * heard(&call.host.world().input) + 0.0)
    })?;
    api.function("input.mouse_position", |call| Ok(call.world().input.pointer.extend(0.0)))?;
    api.function("input.grab", |call| call.get(0, "on").map(|on| call.world().input.grab = on))?;
    api.seal("input", "input").map(drop)
}
