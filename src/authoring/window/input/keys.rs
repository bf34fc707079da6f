//! The names that scripts know the keyboard's keys and the mouse's buttons by.

use winit::event::MouseButton;
use winit::keyboard::KeyCode;

use crate::engine::input::{Button, Key};

/// Returns None for a key that scripts have no name for, such as an F key.
pub fn script_key(code: KeyCode) -> Option<Key> {
    use KeyCode::*;
    let w3c_name = format!("{code:?}");
    let name = match code {
        Minus => "-",
        Equal => "=",
        BracketLeft => "[",
        BracketRight => "]",
        Backslash => "\\",
        Semicolon => ";",
        Quote => "'",
        Comma => ",",
        Period => ".",
        Slash => "/",
        Backquote => "`",
        NumpadEnter => "enter",
        PageUp => "page_up",
        PageDown => "page_down",
        CapsLock => "caps_lock",
        ShiftLeft | ShiftRight => "shift",
        ControlLeft | ControlRight => "ctrl",
        AltLeft | AltRight => "alt",
        SuperLeft | SuperRight => "super",
        // The rest go by their names in the W3C's list: `KeyA`, `Digit1`, `ArrowUp`, `Numpad0`, `Space`.
        _ => ["Key", "Digit", "Arrow"].iter().find_map(|prefix| w3c_name.strip_prefix(prefix)).unwrap_or(&w3c_name),
    };
    Key::named(&name.replace("Numpad", "numpad_")).ok()
}

pub fn script_button(button: MouseButton) -> Option<Button> {
    match button {
        MouseButton::Left => Some(Button::Left),
        MouseButton::Right => Some(Button::Right),
        MouseButton::Middle => Some(Button::Middle),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_have_the_names_that_scripts_use() {
        use KeyCode::*;
        let codes = [KeyW, Digit0, ArrowLeft, Numpad7, NumpadAdd, ShiftRight, Space, Escape, BracketLeft];
        let names = ["w", "0", "left", "numpad_7", "numpad_add", "shift", "space", "escape", "["];
        assert_eq!(codes.map(script_key), names.map(|name| Some(Key::named(name).unwrap())));
        assert_eq!([F1, F12, NumpadEqual].map(script_key), [None; 3]);
    }
}
