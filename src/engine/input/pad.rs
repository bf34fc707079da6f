//! One player's gamepad: its sticks and its buttons.

use glam::DVec2;

use super::buttons::ButtonStates;
use crate::engine::error::Result;
use crate::engine::value::{Plain, Value, choice};

pub const PLAYERS: usize = 4;
/// The tilt, from 0 to 1, within which a stick counts as at rest.
const DEAD_ZONE: f64 = 0.15;

choice!(
    /// A stick, by what it is used for. `Zoom` has only an x.
    Axis { Move = "move", Look = "look", Zoom = "zoom" }
);

choice!(
    /// A button of a gamepad. The four face buttons are named for their places.
    Pad {
        South = "south",
        East = "east",
        West = "west",
        North = "north",
        LeftBumper = "left_bumper",
        RightBumper = "right_bumper",
        LeftTrigger = "left_trigger",
        RightTrigger = "right_trigger",
        LeftStick = "left_stick",
        RightStick = "right_stick",
        Select = "select",
        Start = "start",
        Up = "up",
        Down = "down",
        Left = "left",
        Right = "right",
    }
);

impl Pad {
    pub(super) fn all() -> impl Iterator<Item = Pad> {
        Pad::NAMES.iter().filter_map(|name| Pad::named(name).ok())
    }

    fn bit(self) -> u128 {
        1 << self as u8
    }
}

/// Players are counted from 0 here, and from 1 by users.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Player(u8);

impl Player {
    pub(super) fn all() -> impl Iterator<Item = Player> {
        (0..PLAYERS as u8).map(Player)
    }

    pub fn index(self) -> usize {
        self.0.into()
    }
}

impl Plain for Player {
    fn value(&self) -> Value {
        (self.0 + 1).value()
    }

    /// Nil is the first player.
    fn parse(value: &Value) -> Result<Player> {
        match value.to::<Option<u8>>() {
            Ok(None) => Ok(Player(0)),
            Ok(Some(number)) if (1..=PLAYERS).contains(&number.into()) => Ok(Player(number - 1)),
            _ => Err(value.mismatch(format!("a player from 1 to {PLAYERS}"))),
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Gamepad {
    /// Indexed by [`Axis`].
    sticks: [DVec2; 3],
    buttons: ButtonStates,
}

impl Gamepad {
    pub fn begin_tick(&mut self) {
        self.buttons.begin_tick();
    }

    pub fn tilt(&mut self, axis: Axis, value: DVec2) {
        self.sticks[axis as usize] = if axis == Axis::Zoom { value.with_y(0.0) } else { value };
    }

    pub fn set(&mut self, button: Pad, down: bool) {
        self.buttons.set(button.bit(), down);
    }

    /// A stick's tilt as the device gave it, with no dead zone.
    pub(super) fn raw_axis(&self, axis: Axis) -> DVec2 {
        self.sticks[axis as usize]
    }

    /// A stick's tilt. The dead zone is round, and the tilt rises from 0 at its edge to 1 at the stick's limit.
    pub fn axis(&self, axis: Axis) -> DVec2 {
        let stick = self.raw_axis(axis);
        if stick == DVec2::ZERO {
            return DVec2::ZERO;
        }
        let strength = ((stick.length() - DEAD_ZONE) / (1.0 - DEAD_ZONE)).clamp(0.0, 1.0);
        // Adding zero turns -0 into 0.
        stick.normalize_or_zero() * strength + 0.0
    }

    pub(super) fn held(&self, button: Pad) -> bool {
        self.buttons.held(button.bit())
    }

    pub fn down(&self, button: Pad) -> bool {
        self.buttons.down(button.bit())
    }

    pub fn pressed(&self, button: Pad) -> bool {
        self.buttons.pressed(button.bit())
    }

    pub fn released(&self, button: Pad) -> bool {
        self.buttons.released(button.bit())
    }
}
