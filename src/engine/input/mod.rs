//! The keys, the mouse, the gamepads, the GUI and the game's own values, as one tick sees them.

mod buttons;
mod event;
mod json;
mod pad;

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::DVec2;

use crate::engine::error::{Error, Result, ensure};
use crate::engine::value::{Plain, Text, Value, choice};
use buttons::Switches;
pub use event::{Answer, Event, Owner, StandIn, Tick};
pub use json::Timed;
pub use pad::{Axis, Gamepad, Pad, Player};

/// The keys by their places on a US keyboard. The F keys are the host's.
const KEYS: [&str; 81] = [
    "a",
    "b",
    "c",
    "d",
    "e",
    "f",
    "g",
    "h",
    "i",
    "j",
    "k",
    "l",
    "m",
    "n",
    "o",
    "p",
    "q",
    "r",
    "s",
    "t",
    "u",
    "v",
    "w",
    "x",
    "y",
    "z",
    "0",
    "1",
    "2",
    "3",
    "4",
    "5",
    "6",
    "7",
    "8",
    "9",
    "-",
    "=",
    "[",
    "]",
    "\\",
    ";",
    "'",
    ",",
    ".",
    "/",
    "`",
    "space",
    "enter",
    "escape",
    "tab",
    "backspace",
    "delete",
    "insert",
    "home",
    "end",
    "page_up",
    "page_down",
    "up",
    "down",
    "left",
    "right",
    "shift",
    "ctrl",
    "alt",
    "super",
    "caps_lock",
    "numpad_0",
    "numpad_1",
    "numpad_2",
    "numpad_3",
    "numpad_4",
    "numpad_5",
    "numpad_6",
    "numpad_7",
    "numpad_8",
    "numpad_9",
    "numpad_add",
    "numpad_subtract",
    "numpad_multiply",
    "numpad_divide",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(u8);

impl Key {
    pub fn named(name: &str) -> Result<Key> {
        let is_function_key = name.strip_prefix(['f', 'F']).is_some_and(|number| number.parse::<u8>().is_ok());
        ensure!(!is_function_key, "'{name}' is no key for a script: the F keys belong to the window");
        let found = KEYS.iter().position(|known| known.eq_ignore_ascii_case(name));
        found.map(|index| Key(index as u8)).ok_or_else(|| Error::unknown("key", name, KEYS))
    }
}

impl Plain for Key {
    fn value(&self) -> Value {
        Value::Text(KEYS[usize::from(self.0)].into())
    }

    fn parse(value: &Value) -> Result<Key> {
        Key::named(&value.to::<Text>()?)
    }
}

choice!(Button { Left = "left", Right = "right", Middle = "middle" });

/// A bit for each key, then for each mouse button.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Switch(u128);

impl From<Key> for Switch {
    fn from(key: Key) -> Switch {
        Switch(1 << key.0)
    }
}

impl From<Button> for Switch {
    fn from(button: Button) -> Switch {
        Switch(1 << (KEYS.len() + button as usize))
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Input {
    switches: Switches,
    pub delta: DVec2,
    pub pointer: DVec2,
    pub scroll: f64,
    /// Widgets' keys, each with nil for a click or else its new value.
    pub widgets: Vec<(Text, Value)>,
    pub pads: [Gamepad; 4],
    /// What `game.get` reads. Shared, since a checkpoint copies it.
    pub game: Rc<BTreeMap<Text, Value>>,
    pub grab: bool,
    /// Set while the rig of a camera that is not live runs.
    pub muted: bool,
}

impl Default for Input {
    fn default() -> Input {
        let (switches, delta, scroll, widgets, pads, game, grab, muted) = Default::default();
        Input { switches, delta, pointer: DVec2::splat(0.5), scroll, widgets, pads, game, grab, muted }
    }
}

impl Input {
    pub fn begin_tick(&mut self) {
        (self.delta, self.scroll) = Default::default();
        self.switches.begin_tick();
        self.widgets.clear();
        self.pads.iter_mut().for_each(Gamepad::begin_tick);
    }

    /// What is held stays held across a save. Only `grab` is the script's to edit.
    pub fn merge(&mut self, old: &Input, running: &Input) {
        let Input { switches, delta, pointer, scroll, widgets, pads, game, grab, muted: _ } = running.clone();
        let grab = if old.grab == self.grab { grab } else { self.grab };
        *self = Input { switches, delta, pointer, scroll, widgets, pads, game, grab, muted: false };
    }

    fn set(&mut self, Switch(bit): Switch, down: bool) {
        self.switches.set(bit, down);
    }

    /// Whether the mouse or its wheel has moved in this tick.
    pub fn is_steered(&self) -> bool {
        self.delta != DVec2::ZERO || self.scroll != 0.0
    }

    /// Whether any player holds a stick that steers a camera.
    pub fn is_tilted(&self) -> bool {
        self.pads.iter().any(|pad| pad.axis(Axis::Look) != DVec2::ZERO || pad.axis(Axis::Zoom) != DVec2::ZERO)
    }

    pub fn down(&self, switch: impl Into<Switch>) -> bool {
        !self.muted && self.switches.down(switch.into().0)
    }

    pub fn pressed(&self, switch: impl Into<Switch>) -> bool {
        !self.muted && self.switches.pressed(switch.into().0)
    }

    pub fn released(&self, switch: impl Into<Switch>) -> bool {
        !self.muted && self.switches.released(switch.into().0)
    }

    /// A rig hears no gamepad while its camera is not live.
    pub fn gamepad(&self, player: Player) -> Gamepad {
        if self.muted { Gamepad::default() } else { self.pads[player.index()] }
    }

    pub fn held_keys(&self) -> impl Iterator<Item = Key> {
        (0..KEYS.len() as u8).map(Key).filter(|key| self.switches.held(Switch::from(*key).0))
    }

    pub fn held_buttons(&self) -> impl Iterator<Item = Button> {
        [Button::Left, Button::Right, Button::Middle]
            .into_iter()
            .filter(|button| self.switches.held(Switch::from(*button).0))
    }
}
