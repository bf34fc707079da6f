//! All that reaches a run from outside: from a window, an input file or a game.

use glam::{DQuat, DVec2, DVec3, UVec2};

use super::keys::{Button, Key};
use super::pad::{Axis, Gamepad, PLAYERS, Pad, Player};
use crate::engine::error::{Result, ensure};
use crate::engine::math::Time;
use crate::engine::value::{Text, Value};

/// Nodes and sequences go by their names. For a key or a button, true is down.
#[derive(Debug, Clone, PartialEq)]
pub enum Event {
    Key(Key, bool),
    Button(Button, bool),
    /// Pixels that the mouse has moved.
    Mouse(DVec2),
    /// The screen point that the pointer is at.
    Pointer(DVec2),
    /// Notches that the wheel has turned.
    Scroll(f64),
    /// A widget's key, and nil for a click or else its new value.
    Ui(Text, Value),
    /// The picture's new size, in pixels.
    Size(UVec2),
    /// A property that the inspector or a game writes.
    Set {
        owner: Owner,
        property: Text,
        value: Value,
    },
    Teleport(Text, DVec3),
    /// A node's position and rotation in the world. In a game's step, the node has them by the step's end.
    Place(Text, Option<DVec3>, Option<DQuat>),
    /// A stick's new tilt.
    Axis(Axis, DVec2, Player),
    Pad(Pad, bool, Player),
    /// A value for `game.get`.
    Game(Text, Value),
    /// A call of the `game.on` handlers.
    Call(Text, Value),
    /// A sequence to play, and its arguments.
    Play(Text, Value),
    Skip,
    Stop,
    Spawn(Box<StandIn>),
    Despawn(Text),
    /// The end of a game's step of this length. It is found only in recordings.
    Step(Time),
    /// This too is found only in recordings.
    Hit(Box<RecordedHit>),
}

/// A node that a game adds to the scene, to stand for one of its own actors.
#[derive(Debug, Clone, PartialEq)]
pub struct StandIn {
    pub name: Text,
    pub tag: Option<Text>,
    pub size: DVec3,
    /// Where its feet are.
    pub position: DVec3,
    /// Whether a node of that name that is there already will do instead.
    pub optional: bool,
}

/// A cast that hit something in a game's physics. A replay uses it in place of the game.
#[derive(Debug, Clone, PartialEq)]
pub struct RecordedHit {
    pub from: DVec3,
    pub to: DVec3,
    pub radius: f64,
    pub layers: u32,
    /// The names of the nodes that the cast passes through.
    pub ignore: Vec<Text>,
    /// Metres from `from` to the hit.
    pub distance: f64,
    pub normal: DVec3,
}

/// The object whose property an event writes.
#[derive(Debug, Clone, PartialEq)]
pub enum Owner {
    Node(Text),
    View(Text),
    /// A stage, by its camera's name and its place in the rig, from 1.
    Stage(Text, u8),
}

/// All that one tick is given.
#[derive(Debug)]
pub struct TickInput {
    pub length: Time,
    /// The `Place` events from the earlier ticks of a game's step, whose nodes are still on their way.
    pub unfinished_placements: Vec<Event>,
    pub events: Vec<Event>,
    /// The share of what is left of the game's step that this tick takes.
    pub share: f64,
    /// Whether the tick is part of a game's step, in which an error stops only the code that made it.
    pub is_hosted: bool,
    /// Whether that is the game's first step, before which the script could only guess where things are.
    pub is_first_step: bool,
}

impl Default for TickInput {
    fn default() -> TickInput {
        TickInput {
            length: Time::TICK,
            unfinished_placements: Vec::new(),
            events: Vec::new(),
            share: 1.0,
            is_hosted: false,
            is_first_step: false,
        }
    }
}

impl Event {
    /// An [`Event::Play`], if the arguments are of a kind that a sequence can take.
    pub fn play(sequence: Text, arguments: Value) -> Result<Event> {
        let is_table = matches!(arguments, Value::Nil | Value::List(_) | Value::Record(_));
        ensure!(is_table, "value: a sequence is given an object or a list");
        Ok(Event::Play(sequence, arguments))
    }
}

impl Gamepad {
    /// The events that lead from one state of the players' gamepads to another.
    ///
    /// A stick that stays within its dead zone has not moved.
    pub fn changes(from: &[Gamepad; PLAYERS], to: &[Gamepad; PLAYERS]) -> Vec<Event> {
        let mut events = Vec::new();
        for player in Player::all() {
            let old = &from[player.index()];
            let new = &to[player.index()];
            for axis in [Axis::Move, Axis::Look, Axis::Zoom] {
                if old.axis(axis) != new.axis(axis) {
                    events.push(Event::Axis(axis, new.raw_axis(axis), player));
                }
            }
            for button in Pad::all() {
                if old.held(button) != new.held(button) {
                    events.push(Event::Pad(button, new.held(button), player));
                }
            }
        }
        events
    }
}
