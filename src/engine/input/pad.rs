//! One player's sticks and buttons.

use glam::DVec2;

use super::{Event, Switches};
use crate::engine::error::Result;
use crate::engine::value::{Plain, Value, choice};

/// The tilt within which a stick counts as at rest.
const DEAD_ZONE: f64 = 0.15;

choice!(Axis { Move = "move", Look = "look", Zoom = "zoom" });

choice!(Pad {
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
});

impl Pad {
    fn bit(self) -> u128 {
        1 << self as u8
    }
}

/// Counted from 0 here, and from 1 by users. Nil is the first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Player(u8);

impl Player {
    pub fn index(self) -> usize {
        self.0.into()
    }
}

impl Plain for Player {
    fn value(&self) -> Value {
        (self.0 + 1).value()
    }

    fn parse(value: &Value) -> Result<Player> {
        let number = value.to::<Option<u8>>().ok().map(|number| number.unwrap_or(1));
        number
            .filter(|it| (1..=4).contains(it))
            .map(|it| Player(it - 1))
            .ok_or_else(|| value.mismatch("a player from 1 to 4"))
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Gamepad {
    sticks: [DVec2; 3],
    buttons: Switches,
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

    /// The events that lead from one standing of the four to another. A stick within its dead zone has not moved.
    pub fn changes(from: &[Gamepad; 4], to: &[Gamepad; 4]) -> Vec<Event> {
        (0..).zip(from.iter().zip(to)).flat_map(|(index, (from, to))| from.changes_to(to, Player(index))).collect()
    }

    fn changes_to(&self, other: &Gamepad, player: Player) -> Vec<Event> {
        let axes = [Axis::Move, Axis::Look, Axis::Zoom].into_iter().filter(|it| self.axis(*it) != other.axis(*it));
        let buttons = Pad::NAMES.iter().filter_map(|name| Pad::named(name).ok());
        let flipped = buttons.filter(|it| self.buttons.held(it.bit()) != other.buttons.held(it.bit()));
        let tilts = axes.map(|axis| Event::Axis(axis, other.sticks[axis as usize], player));
        tilts.chain(flipped.map(|it| Event::Pad(it, other.buttons.held(it.bit()), player))).collect()
    }

    /// The dead zone is round, and the tilt rises from 0 at its edge to 1 at the stick's.
    pub fn axis(&self, axis: Axis) -> DVec2 {
        let stick = self.sticks[axis as usize];
        stick.normalize_or_zero() * ((stick.length() - DEAD_ZONE) / (1.0 - DEAD_ZONE)).clamp(0.0, 1.0) + 0.0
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
