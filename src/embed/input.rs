//! What a program gives a script.

use glam::{DQuat, DVec3, UVec2};
use serde_json::Value as Json;

use super::reply::Pose;
use crate::engine::error::{Result, ensure};
use crate::engine::input::{Axis, Button, Event, Key, Pad, StandIn};
use crate::engine::limits::PICTURE_SIDE;
use crate::engine::value::{Kind, Plain, Range, Text, Value};

/// Something that the player, or the program, did.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Input<'a> {
    /// A key by the name that scripts use, such as `"w"` or `"space"`, and whether it went down.
    Key(&'a str, bool),
    /// `"left"`, `"right"` or `"middle"`, and whether it went down.
    Button(&'a str, bool),
    /// Pixels moved, to the right and downward.
    Mouse(f64, f64),
    /// Notches, away from the user.
    Scroll(f64),
    /// A click on the GUI button with this label or id.
    Click(&'a str),
    /// The picture's new width and height.
    Resize(u32, u32),
    /// Where the pointer is: x and y from 0 to 1, from the bottom left.
    Pointer(f64, f64),
    /// A stick (`"move"`, `"look"` or `"zoom"`), its tilt from -1 to 1 with +y up, and the player from 1 to 4.
    Axis(&'a str, [f64; 2], u8),
    /// A gamepad's button such as `"south"`, whether it went down, and the player from 1 to 4.
    Pad(&'a str, bool, u8),
    /// Where a node is in the world at the end of the step. A part that is left out stays as it is.
    Place {
        /// The node's name.
        node: &'a str,
        /// x, y and z.
        position: Option<[f64; 3]>,
        /// A quaternion: x, y, z and w.
        rotation: Option<[f64; 4]>,
    },
    /// Moves a node to a position, with no rig trailing it.
    Teleport(&'a str, [f64; 3]),
    /// Sets a value for `game.get`. Null takes it away.
    Game(&'a str, &'a Json),
    /// Calls the `game.on` handlers of this name with a value.
    Event(&'a str, &'a Json),
    /// Plays a sequence, which is given an object, a list or null.
    Play(&'a str, &'a Json),
    /// Runs the playing sequence to its end at once.
    Skip,
    /// Stops the playing sequence where it is.
    Stop,
    /// Makes a stand-in for one of the game's actors.
    Spawn {
        /// A name that no node has.
        name: &'a str,
        /// For `scene.tagged`.
        tag: Option<&'a str>,
        /// Its width, height and depth.
        size: [f64; 3],
        /// Where its feet are.
        position: [f64; 3],
    },
    /// Destroys a node.
    Despawn(&'a str),
}

/// Checks a value as it would be checked coming from a script.
fn checked<T: Plain>(given: impl Plain) -> Result<T> {
    given.value().to()
}

fn checked_name(given: &str) -> Result<Text> {
    Value::Text(given.into()).to()
}

/// Checks a picture's width and height.
pub(super) fn checked_size(sides: [u32; 2]) -> Result<UVec2> {
    let is_allowed = |side: &u32| (1..=PICTURE_SIDE).contains(side);
    ensure!(sides.iter().all(is_allowed), "each side must be from 1 to {PICTURE_SIDE} pixels");
    Ok(sides.into())
}

impl<'a> Input<'a> {
    /// A [`Input::Place`] of both parts.
    pub fn place(node: &'a str, pose: Pose) -> Input<'a> {
        Input::Place { node, position: Some(pose.position), rotation: Some(pose.rotation) }
    }

    /// Checks it, and gives it the form that the engine takes.
    pub(super) fn event(self) -> Result<Event> {
        Ok(match self {
            Input::Key(name, down) => Event::Key(Key::named(name)?, down),
            Input::Button(name, down) => Event::Button(Button::named(name)?, down),
            Input::Mouse(x, y) => Event::Mouse(checked([x, y])?),
            Input::Pointer(x, y) => Event::Pointer(checked([x, y])?),
            Input::Scroll(notches) => Event::Scroll(checked(notches)?),
            Input::Click(name) => Event::Ui(name.into(), Value::Nil),
            Input::Resize(width, height) => Event::Size(checked_size([width, height])?),
            Input::Axis(axis, tilt, player) => Event::Axis(Axis::named(axis)?, checked(tilt)?, checked(player)?),
            Input::Pad(button, down, player) => Event::Pad(Pad::named(button)?, down, checked(player)?),
            Input::Place { node, position, rotation } => {
                ensure!(position.is_some() || rotation.is_some(), "a placement needs a position or a rotation");
                let position = position.map(DVec3::from);
                let rotation = rotation.map(DQuat::from_array);
                Event::Place(node.into(), checked(position)?, checked(rotation)?)
            }
            Input::Teleport(node, position) => Event::Teleport(node.into(), checked(position)?),
            Input::Game(key, value) => Event::Game(checked_name(key)?, Value::from_json(value)?),
            Input::Event(event, value) => Event::Call(checked_name(event)?, Value::from_json(value)?),
            Input::Play(sequence, value) => Event::play(checked_name(sequence)?, Value::from_json(value)?)?,
            Input::Skip => Event::Skip,
            Input::Stop => Event::Stop,
            Input::Spawn { name, tag, size, position } => Event::Spawn(Box::new(StandIn {
                name: checked_name(name)?,
                tag: tag.map(checked_name).transpose()?,
                size: Kind::Axes(Range::NOT_NEGATIVE).coerce(&size.value())?.to()?,
                position: checked(position)?,
                optional: false,
            })),
            Input::Despawn(node) => Event::Despawn(node.into()),
        })
    }
}
