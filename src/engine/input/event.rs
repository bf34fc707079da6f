//! All that reaches a run from outside, and what it does to the world.

use std::rc::Rc;

use glam::{DQuat, DVec2, DVec3, UVec2};

use super::{Axis, Button, Key, Pad, Player};
use crate::engine::actions::Request;
use crate::engine::error::{Error, Result, ensure, invalid};
use crate::engine::limits;
use crate::engine::math::{Time, rotation};
use crate::engine::value::{NodeId, Object, Plain, Text, Value};
use crate::engine::world::World;

#[derive(Debug, Clone, PartialEq)]
pub enum Event {
    Key(Key, bool),
    Button(Button, bool),
    /// Pixels moved.
    Mouse(DVec2),
    /// A screen point.
    Pointer(DVec2),
    Scroll(f64),
    /// A widget's key, and nil for a click or else its new value.
    Ui(Text, Value),
    Size(UVec2),
    /// An edit by the inspector or an embedding program.
    Set {
        owner: Owner,
        property: Text,
        value: Value,
    },
    Teleport(Text, DVec3),
    /// A node's position and rotation in the world. In a game's step, it has them by the step's end.
    Place(Text, Option<DVec3>, Option<DQuat>),
    Axis(Axis, DVec2, Player),
    Pad(Pad, bool, Player),
    /// A value for `game.get`.
    Game(Text, Value),
    /// A call of the `game.on` handlers.
    Call(Text, Value),
    Play(Text, Value),
    Skip,
    Stop,
    Spawn(Box<StandIn>),
    Despawn(Text),
    /// The end of a game's step of this length. These and the next are found only in recordings.
    Step(Time),
    Answer(Box<Answer>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct StandIn {
    pub name: Text,
    pub tag: Option<Text>,
    pub size: DVec3,
    pub position: DVec3,
    /// Whether a node of that name that is there already will do instead.
    pub optional: bool,
}

/// A cast that met something in the game.
#[derive(Debug, Clone, PartialEq)]
pub struct Answer {
    pub from: DVec3,
    pub to: DVec3,
    pub radius: f64,
    pub layers: u32,
    pub ignore: Vec<Text>,
    pub distance: f64,
    pub normal: DVec3,
}

/// All that one tick is given.
#[derive(Debug)]
pub struct Tick {
    pub length: Time,
    /// The placements from the earlier ticks of a game's step, which are still on their way.
    pub gliding: Vec<Event>,
    pub events: Vec<Event>,
    /// The share of what is left of the game's step that this tick takes.
    pub share: f64,
    /// Whether it is part of a game's step, in which an error stops only the code that made it.
    pub is_hosted: bool,
    /// Whether that is the game's first step, before which the script could only guess where things are.
    pub is_opening: bool,
}

impl Default for Tick {
    fn default() -> Tick {
        Tick {
            length: Time::TICK,
            gliding: Vec::new(),
            events: Vec::new(),
            share: 1.0,
            is_hosted: false,
            is_opening: false,
        }
    }
}

/// A node or a view by name, or a stage by its camera's name and its place in the rig, from 1.
#[derive(Debug, Clone, PartialEq)]
pub enum Owner {
    Node(Text),
    View(Text),
    Stage(Text, u8),
}

impl World {
    /// Does the world's part of an event. A placed node goes its share of the way. Returns a node that was spawned.
    pub fn receive(&mut self, event: &Event, &Tick { share, is_opening, .. }: &Tick) -> Result<Option<NodeId>> {
        /// Metres a second. What seems to go faster than this in a game's first step was there all along.
        const FASTEST: f64 = 30.0;
        match event {
            Event::Key(key, down) => self.input.set((*key).into(), *down),
            Event::Button(button, down) => self.input.set((*button).into(), *down),
            Event::Mouse(delta) => self.input.delta += *delta,
            Event::Pointer(point) => self.input.pointer = *point,
            Event::Scroll(notches) => self.input.scroll += notches,
            Event::Axis(axis, value, player) => self.input.pads[player.index()].tilt(*axis, *value),
            Event::Pad(button, down, player) => self.input.pads[player.index()].set(*button, *down),
            Event::Ui(key, value) => self.input.widgets.push((key.clone(), value.clone())),
            Event::Size(size) => self.screen.size = *size,
            Event::Set { owner, property, value } => self.assign(self.owner(owner)?, property, value)?,
            Event::Teleport(name, position) => self.teleport(self.scene.require(name)?, *position),
            Event::Place(name, position, turn) => {
                let id = self.scene.require(name)?;
                if let Some(goal) = *position {
                    let position = if share == 1.0 { goal } else { self.scene.position(id).lerp(goal, share) };
                    if is_opening && position.distance(self.scene.position(id)) > FASTEST * self.clock.dt() {
                        self.scene.mark_teleport(id);
                    }
                    self.scene.set_position(id, position);
                }
                if let Some(goal) = *turn {
                    self.scene.set_rotation(id, rotation::slerp(self.scene.rotation(id), goal, share));
                }
            }
            Event::Game(name, Value::Nil) => drop(Rc::make_mut(&mut self.input.game).remove(name)),
            Event::Game(name, value) => {
                let values = Rc::make_mut(&mut self.input.game);
                let limit = limits::GAME_VALUES;
                ensure!(values.len() < limit || values.contains_key(name), "over the limit of {limit} game values");
                values.insert(name.clone(), value.clone());
            }
            Event::Skip => self.actions.sequence.wants_skip = true,
            Event::Stop => self.actions.sequence.request = Some(Request::Stop),
            Event::Spawn(stand_in) => return self.spawn(stand_in),
            // `script/` and `playback/` see to these.
            Event::Call(..) | Event::Play(..) | Event::Despawn(_) | Event::Step(_) | Event::Answer(_) => {}
        }
        Ok(None)
    }

    /// A stand-in is a node at the actor's feet, with a body above it that shows at the desk and that casts ignore.
    fn spawn(&mut self, StandIn { name, tag, size, position, optional }: &StandIn) -> Result<Option<NodeId>> {
        if self.scene.find(name).is_some_and(|id| self.scene[id].part.is_none()) {
            ensure!(*optional, "there is a node named '{name}' already");
            return Ok(None);
        }
        let feet = Value::record([("name", name.value()), ("tag", tag.value()), ("position", position.value())]);
        let id = self.add_node("empty", &feet)?;
        let body = Value::record([
            ("name", Text::from(format!("{name} body")).value()),
            ("parent", id.value()),
            ("position", (DVec3::Y * size.y / 2.0).value()),
            ("size", size.value()),
            ("solid", false.value()),
        ]);
        self.add_node("capsule", &body).inspect_err(|_| self.destroy(id))?;
        self.scene.edit(id).is_spawned = true;
        self.scene.settle(id);
        Ok(Some(id))
    }

    /// Tells of GUI events that no widget has taken in this tick.
    pub fn note_unheard_widgets(&mut self) {
        for (name, _) in self.input.widgets.drain(..) {
            let error = Error::unknown("widget", &name, self.screen.gui.keys());
            self.mail.note(format!("an event in the input was passed over: {error}"));
        }
    }

    pub fn owner(&self, owner: &Owner) -> Result<Object> {
        match owner {
            Owner::Node(name) => self.scene.require(name).map(Object::Node),
            Owner::Stage(name, place) => {
                let rig = self.scene.camera(self.scene.require(name)?).map_or(&[][..], |camera| &camera.rig);
                let stage = usize::from(*place).checked_sub(1).and_then(|index| rig.get(index));
                stage.map(|id| Object::Stage(*id)).ok_or_else(|| invalid!("'{name}' has no rig stage {place}"))
            }
            Owner::View(name) => self.views.named(name).map(Object::View),
        }
    }
}
