//! The names of the keyboard's keys and the mouse's buttons.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::engine::error::{Error, Result, ensure};
use crate::engine::value::{Plain, Text, Value, choice};

/// The keys, named for their places on a US keyboard. The F keys are left out, since the window uses them.
#[rustfmt::skip]
const KEY_NAMES: [&str; 81] = [
    "a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", "m",
    "n", "o", "p", "q", "r", "s", "t", "u", "v", "w", "x", "y", "z",
    "0", "1", "2", "3", "4", "5", "6", "7", "8", "9",
    "-", "=", "[", "]", "\\", ";", "'", ",", ".", "/", "`",
    "space", "enter", "escape", "tab", "backspace", "delete", "insert", "home", "end", "page_up", "page_down",
    "up", "down", "left", "right",
    "shift", "ctrl", "alt", "super", "caps_lock",
    "numpad_0", "numpad_1", "numpad_2", "numpad_3", "numpad_4",
    "numpad_5", "numpad_6", "numpad_7", "numpad_8", "numpad_9",
    "numpad_add", "numpad_subtract", "numpad_multiply", "numpad_divide",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(u8);

impl Key {
    pub fn named(name: &str) -> Result<Key> {
        static BY_NAME: LazyLock<FxHashMap<&str, Key>> =
            LazyLock::new(|| KEY_NAMES.into_iter().zip(Key::all()).collect());
        if let Some(key) = BY_NAME.get(name).or_else(|| BY_NAME.get(&*name.to_ascii_lowercase())) {
            return Ok(*key);
        }
        let is_function_key = name.strip_prefix(['f', 'F']).is_some_and(|number| number.parse::<u8>().is_ok());
        ensure!(!is_function_key, "'{name}' is no key for a script: the F keys belong to the window");
        Err(Error::unknown("key", name, KEY_NAMES))
    }

    pub(super) fn all() -> impl Iterator<Item = Key> {
        (0..KEY_NAMES.len() as u8).map(Key)
    }
}

impl Plain for Key {
    fn value(&self) -> Value {
        Value::Text(KEY_NAMES[usize::from(self.0)].into())
    }

    fn parse(value: &Value) -> Result<Key> {
        Key::named(&value.to::<Text>()?)
    }
}

choice!(
    /// A button of the mouse.
    Button { Left = "left", Right = "right", Middle = "middle" }
);

/// Keys and mouse buttons share one set of bits, with the keys first.
pub trait KeyOrButton: Copy {
    fn bit(self) -> u128;
}

impl KeyOrButton for Key {
    fn bit(self) -> u128 {
        1 << self.0
    }
}

impl KeyOrButton for Button {
    fn bit(self) -> u128 {
        1 << (KEY_NAMES.len() + self as usize)
    }
}
