//! The keys, the mouse, the gamepads, the GUI and the game's own values, as one tick sees them.

mod buttons;
mod event;
mod json;
mod keys;
mod pad;

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::DVec2;

use crate::engine::error::{Result, ensure};
use crate::engine::limits;
use crate::engine::value::{Text, Value};
use buttons::ButtonStates;
pub use event::{Event, Owner, RecordedHit, StandIn, TickInput};
pub use json::TimedEvent;
use keys::KeyOrButton;
pub use keys::{Button, Key};
use pad::PLAYERS;
pub use pad::{Axis, Gamepad, Pad, Player};

#[derive(Debug, Clone, PartialEq)]
pub struct Input {
    /// The keys and the mouse's buttons.
    buttons: ButtonStates,
    /// Pixels that the mouse has moved in this tick.
    pub delta: DVec2,
    /// Where the pointer is, as a screen point.
    pub pointer: DVec2,
    /// Notches that the wheel has turned in this tick.
    pub scroll: f64,
    /// What the user has done to widgets in this tick.
    pub widgets: Vec<WidgetEvent>,
    pub pads: [Gamepad; PLAYERS],
    /// What `game.get` reads. It is shared, since each checkpoint copies it.
    pub game: Rc<BTreeMap<Text, Value>>,
    /// Whether the script wants the pointer hidden and held in the window.
    pub grab: bool,
    /// Set while the rig of a camera that is not live runs. That rig sees every control at rest.
    pub muted: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct WidgetEvent {
    /// The widget's key, or its label.
    pub key: Text,
    /// Nil for a click, or else the widget's new value.
    pub value: Value,
}

impl Default for Input {
    fn default() -> Input {
        Input {
            buttons: ButtonStates::default(),
            delta: DVec2::ZERO,
            pointer: DVec2::splat(0.5),
            scroll: 0.0,
            widgets: Vec::new(),
            pads: Default::default(),
            game: Rc::default(),
            grab: false,
            muted: false,
        }
    }
}

impl Input {
    pub fn begin_tick(&mut self) {
        self.delta = DVec2::ZERO;
        self.scroll = 0.0;
        self.buttons.begin_tick();
        self.widgets.clear();
        for pad in &mut self.pads {
            pad.begin_tick();
        }
    }

    /// What is held stays held across a save. Only `grab` is the script's to edit.
    pub fn merge(&mut self, old: &Input, running: &Input) {
        let Input { buttons, delta, pointer, scroll, widgets, pads, game, grab, muted: _ } = running.clone();
        let is_grab_edited = old.grab != self.grab;
        let grab = if is_grab_edited { self.grab } else { grab };
        *self = Input { buttons, delta, pointer, scroll, widgets, pads, game, grab, muted: false };
    }

    pub fn set(&mut self, button: impl KeyOrButton, down: bool) {
        self.buttons.set(button.bit(), down);
    }

    /// Sets what `game.get(name)` reads. Nil removes it.
    pub fn set_game_value(&mut self, name: &Text, value: &Value) -> Result<()> {
        let values = Rc::make_mut(&mut self.game);
        if value.is_nil() {
            values.remove(name);
            return Ok(());
        }
        let limit = limits::GAME_VALUES;
        ensure!(values.len() < limit || values.contains_key(name), "over the limit of {limit} game values");
        values.insert(name.clone(), value.clone());
        Ok(())
    }

    /// Whether the mouse or its wheel has moved in this tick.
    pub fn is_steered(&self) -> bool {
        self.delta != DVec2::ZERO || self.scroll != 0.0
    }

    /// Whether any player holds a stick that steers a camera.
    pub fn is_tilted(&self) -> bool {
        self.pads.iter().any(|pad| pad.axis(Axis::Look) != DVec2::ZERO || pad.axis(Axis::Zoom) != DVec2::ZERO)
    }

    pub fn down(&self, button: impl KeyOrButton) -> bool {
        !self.muted && self.buttons.down(button.bit())
    }

    pub fn pressed(&self, button: impl KeyOrButton) -> bool {
        !self.muted && self.buttons.pressed(button.bit())
    }

    pub fn released(&self, button: impl KeyOrButton) -> bool {
        !self.muted && self.buttons.released(button.bit())
    }

    pub fn gamepad(&self, player: Player) -> Gamepad {
        if self.muted { Gamepad::default() } else { self.pads[player.index()] }
    }

    pub fn held_keys(&self) -> impl Iterator<Item = Key> {
        Key::all().filter(|key| self.buttons.held(key.bit()))
    }

    pub fn held_buttons(&self) -> impl Iterator<Item = Button> {
        [Button::Left, Button::Right, Button::Middle].into_iter().filter(|button| self.buttons.held(button.bit()))
    }
}
