//! All that reaches a run from outside, and its form in an input file: one JSON object a line.

use glam::{DVec2, UVec2};

use super::{Button, Key, News, World};
use crate::error::{Error, Result, ensure, invalid};
use crate::limits;
use crate::math::Time;
use crate::value::{Object, Plain, Text, Value};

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
    Teleport(Text, glam::DVec3),
}

/// A node or a view by name, or a stage by its camera's name and its place in the rig, from 1.
#[derive(Debug, Clone, PartialEq)]
pub enum Owner {
    Node(Text),
    View(Text),
    Stage(Text, u8),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Timed {
    pub time: Time,
    pub event: Event,
}

const FIELDS: [&str; 15] = [
    "t", "key", "button", "down", "mouse", "pointer", "scroll", "ui", "value", "size", "node", "view", "stage", "set",
    "teleport",
];

impl Timed {
    /// An input file's events, in order of time.
    pub fn read_all(file: &str, text: &str) -> Result<Vec<Timed>> {
        let lines = crate::assets::numbered_lines(text).filter(|(_, line)| !line.trim().is_empty());
        let each = lines.map(|(number, line)| {
            Timed::parse(&Value::parse_json(file, number, line)?).map_err(|cause| Error::line(file, number, cause))
        });
        let mut events = each.collect::<Result<Vec<_>>>()?;
        events.sort_by_key(|event| event.time);
        Ok(events)
    }

    pub fn parse(line: &Value) -> Result<Timed> {
        line.only(&FIELDS)?;
        fn needed<T: Plain>(line: &Value, name: &str) -> Result<T> {
            line.option(name)?.ok_or_else(|| invalid!("the event needs \"{name}\""))
        }
        let time = needed(line, "t")?;
        let kinds = ["key", "button", "mouse", "pointer", "scroll", "ui", "size", "set", "teleport"];
        let mut given = kinds.into_iter().filter(|kind| !line.field(kind).is_nil());
        let (Some(kind), None) = (given.next(), given.next()) else {
            return Err(invalid!("an event has exactly one of {}", kinds.join(", ")));
        };
        let event = match kind {
            "key" => Event::Key(needed(line, kind)?, needed(line, "down")?),
            "button" => {
                let button =
                    Button::named(&needed::<Text>(line, kind)?.to_lowercase()).map_err(|error| error.within(kind))?;
                Event::Button(button, needed(line, "down")?)
            }
            "mouse" => Event::Mouse(needed(line, kind)?),
            "pointer" => Event::Pointer(needed(line, kind)?),
            "scroll" => Event::Scroll(needed(line, kind)?),
            "ui" => Event::Ui(needed(line, kind)?, line.field("value").clone()),
            "size" => {
                let sides: [i64; 2] = needed(line, kind)?;
                let fits = sides.iter().all(|side| (1..=limits::PICTURE_SIDE.into()).contains(side));
                ensure!(fits, "size: each side must be from 1 to {}", limits::PICTURE_SIDE);
                Event::Size(UVec2::from_array(sides.map(|side| side as u32)))
            }
            "teleport" => Event::Teleport(needed(line, "node")?, needed(line, kind)?),
            _ => {
                let owner = match (line.option("view")?, line.option("stage")?) {
                    (Some(view), _) => Owner::View(view),
                    (None, Some(stage)) => Owner::Stage(needed(line, "node")?, stage),
                    (None, None) => Owner::Node(needed(line, "node")?),
                };
                Event::Set { owner, property: needed(line, kind)?, value: line.field("value").clone() }
            }
        };
        Ok(Timed { time, event })
    }

    /// Its line in an input file, without the line's end.
    pub fn line(&self) -> Result<String> {
        let fields = match &self.event {
            Event::Key(key, down) => vec![("key", key.value()), ("down", down.value())],
            Event::Button(button, down) => vec![("button", button.value()), ("down", down.value())],
            Event::Mouse(delta) => vec![("mouse", delta.value())],
            Event::Pointer(point) => vec![("pointer", point.value())],
            Event::Scroll(notches) => vec![("scroll", notches.value())],
            Event::Ui(key, value) => vec![("ui", key.value()), ("value", value.clone())],
            Event::Size(size) => vec![("size", size.to_array().map(i64::from).value())],
            Event::Teleport(node, position) => vec![("node", node.value()), ("teleport", position.value())],
            Event::Set { owner, property, value } => {
                let owner = match owner {
                    Owner::Node(name) => vec![("node", name.value())],
                    Owner::View(name) => vec![("view", name.value())],
                    Owner::Stage(name, place) => vec![("node", name.value()), ("stage", i64::from(*place).value())],
                };
                [owner, vec![("set", property.value()), ("value", value.clone())]].concat()
            }
        };
        let each = [("t", self.time.value())].into_iter().chain(fields).filter(|(_, value)| !value.is_nil());
        let parts = each.map(|(name, value)| Ok(format!("\"{name}\": {}", value.to_json()?)));
        Ok(format!("{{{}}}", parts.collect::<Result<Vec<_>>>()?.join(", ")))
    }
}

impl World {
    /// An edit that the script no longer has a place for is passed over with a note, so that old input still plays.
    pub fn receive(&mut self, event: &Event) {
        let edited = match event {
            Event::Key(key, down) => return self.input.set((*key).into(), *down),
            Event::Button(button, down) => return self.input.set((*button).into(), *down),
            Event::Mouse(delta) => return self.input.delta += *delta,
            Event::Pointer(point) => return self.input.pointer = *point,
            Event::Scroll(notches) => return self.input.scroll += notches,
            Event::Ui(key, value) => return self.input.widgets.push((key.clone(), value.clone())),
            Event::Size(size) => return self.size = *size,
            Event::Teleport(name, position) => self.scene.require(name).map(|id| self.teleport(id, *position)),
            Event::Set { owner, property, value } => {
                self.owner(owner).and_then(|object| self.assign(object, property, value))
            }
        };
        self.news
            .extend(edited.err().map(|error| News::Note(format!("an edit in the input was passed over: {error}"))));
    }

    /// Tells of GUI events that no widget has taken in this tick.
    pub fn note_unheard_widgets(&mut self) {
        for (name, _) in self.input.widgets.drain(..) {
            let error = Error::unknown("widget", &name, self.gui.keys());
            self.news.push(News::Note(format!("an event in the input was passed over: {error}")));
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
            Owner::View(name) => (self.view_ids().find(|id| self.views[id.index()].name == *name).map(Object::View))
                .ok_or_else(|| Error::unknown("view", name, self.views.iter().map(|view| &view.name))),
        }
    }
}
