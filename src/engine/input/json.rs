//! An event as a JSON object: one line of an input file, or without its `t`, one entry of a game's step.

use glam::{DVec2, DVec3, UVec2};

use super::{Answer, Axis, Button, Event, Owner, StandIn};
use crate::engine::error::{Error, Result, ensure, invalid};
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::value::{Kind, Plain, Range, Text, Value};

#[derive(Debug, Clone, PartialEq)]
pub struct Timed {
    pub time: Time,
    pub event: Event,
}

/// An event has exactly one of these fields, or else places a node.
const KINDS: [&str; 18] = [
    "key", "button", "mouse", "pointer", "scroll", "ui", "size", "set", "teleport", "axis", "pad", "game", "event",
    "play", "skip", "stop", "spawn", "despawn",
];
const DETAILS: [&str; 10] =
    ["node", "position", "rotation", "value", "down", "view", "stage", "player", "tag", "optional"];

fn needed<T: Plain>(line: &Value, name: &str) -> Result<T> {
    line.option(name)?.ok_or_else(|| invalid!("the event needs \"{name}\""))
}

impl Timed {
    /// The events of a text that has no other lines, in order of time.
    #[cfg(test)]
    pub fn read_all(file: &str, text: &str) -> Result<Vec<Timed>> {
        let lines = crate::engine::assets::numbered_lines(text).filter(|(_, line)| !line.trim().is_empty());
        let each = lines.map(|(number, line)| {
            Timed::parse(&Value::parse_json(file, number, line)?).map_err(|cause| Error::line(file, number, cause))
        });
        let mut events = each.collect::<Result<Vec<_>>>()?;
        events.sort_by_key(|event| event.time);
        Ok(events)
    }

    /// The time of a placement that is spelt as [`Timed::line`] spells it, without reading the rest. None for any
    /// other line.
    pub fn time_of_placement(line: &str) -> Option<Time> {
        let (seconds, rest) = line.strip_prefix("{\"t\": ")?.split_once(',')?;
        rest.starts_with(" \"node\": ").then(|| Value::Number(seconds.parse().ok()?).to().ok())?
    }

    pub fn parse(line: &Value) -> Result<Timed> {
        let event = match (line.option("dt")?, line.field("cast")) {
            (Some(length), _) => line.only(&["t", "dt"]).map(|()| Event::Step(length))?,
            (None, Value::Nil) => Event::parse(line, &["t"])?,
            (None, cast) => {
                line.only(&["t", "cast", "hit"])?;
                let hit = line.field("hit");
                let layers = needed::<i64>(cast, "layers")? as u32;
                let from = needed(cast, "from")?;
                let to = needed(cast, "to")?;
                let radius = needed(cast, "radius")?;
                let ignore = cast.option("ignore")?.unwrap_or_default();
                let distance = needed(hit, "distance")?;
                let normal = needed(hit, "normal")?;
                Event::Answer(Box::new(Answer { from, to, radius, layers, ignore, distance, normal }))
            }
        };
        Ok(Timed { time: needed(line, "t")?, event })
    }

    /// Its line in an input file, without the line's end.
    pub fn line(&self) -> Result<String> {
        let each =
            [("t", self.time.value())].into_iter().chain(self.event.fields()).filter(|(_, value)| !value.is_nil());
        let parts = each.map(|(name, value)| Ok(format!("\"{name}\": {}", value.to_json()?)));
        Ok(format!("{{{}}}", parts.collect::<Result<Vec<_>>>()?.join(", ")))
    }
}

impl Event {
    /// `others` are further fields that the object may have.
    pub fn parse(line: &Value, others: &[&str]) -> Result<Event> {
        let mut kinds = Vec::new();
        for (name, value) in
            line.fields()?.iter().filter(|(name, _)| !DETAILS.contains(&&**name) && !others.contains(&&**name))
        {
            if !KINDS.contains(&&**name) {
                return Err(Error::unknown("option", name, KINDS.iter().chain(&DETAILS).chain(others)));
            }
            // A stand-in has a size too.
            kinds.extend((!value.is_nil() && (&**name != "size" || line.field("spawn").is_nil())).then_some(&**name));
        }
        let kind = match kinds[..] {
            [kind] => kind,
            [] if ["position", "rotation"].iter().any(|part| !line.field(part).is_nil()) => {
                return Ok(Event::Place(needed(line, "node")?, line.option("position")?, line.option("rotation")?));
            }
            _ => {
                return Err(invalid!(
                    "an event has a position or a rotation, or else exactly one of {}",
                    KINDS.join(", ")
                ));
            }
        };
        let value = line.field("value");
        let player = || line.field("player").to().map_err(|error| error.within("player"));
        Ok(match kind {
            "key" => Event::Key(needed(line, kind)?, needed(line, "down")?),
            "button" => {
                let button = Button::named(&needed::<Text>(line, kind)?.to_lowercase());
                Event::Button(button.map_err(|error| error.within(kind))?, needed(line, "down")?)
            }
            "mouse" => Event::Mouse(needed(line, kind)?),
            "pointer" => Event::Pointer(needed(line, kind)?),
            "scroll" => Event::Scroll(needed(line, kind)?),
            "ui" => Event::Ui(needed(line, kind)?, value.clone()),
            "size" => Event::Size(Event::parse_size(line)?),
            "teleport" => Event::Teleport(needed(line, "node")?, needed(line, kind)?),
            "axis" => {
                Event::Axis(needed::<Axis>(line, kind)?, stick(value).map_err(|it| it.within("value"))?, player()?)
            }
            "pad" => Event::Pad(needed(line, kind)?, needed(line, "down")?, player()?),
            "game" => Event::Game(needed(line, kind)?, value.clone()),
            "event" => Event::Call(needed(line, kind)?, value.clone()),
            "play" => Event::play(needed(line, kind)?, value.clone())?,
            "skip" | "stop" => {
                ensure!(needed(line, kind)?, "{kind}: expected true");
                if kind == "skip" { Event::Skip } else { Event::Stop }
            }
            "spawn" => Event::Spawn(Box::new(StandIn {
                name: needed(line, kind)?,
                tag: line.option("tag")?,
                size: line.option_of("size", Kind::Axes(Range::NOT_NEGATIVE))?.unwrap_or(DVec3::new(0.6, 1.8, 0.6)),
                position: line.option("position")?.unwrap_or_default(),
                optional: line.option("optional")?.unwrap_or(false),
            })),
            "despawn" => Event::Despawn(needed(line, kind)?),
            _ => {
                let owner = match (line.option("view")?, line.option("stage")?) {
                    (Some(view), _) => Owner::View(view),
                    (None, Some(stage)) => Owner::Stage(needed(line, "node")?, stage),
                    (None, None) => Owner::Node(needed(line, "node")?),
                };
                Event::Set { owner, property: needed(line, kind)?, value: value.clone() }
            }
        })
    }

    /// A line's `size`, as that of a picture.
    pub fn parse_size(line: &Value) -> Result<UVec2> {
        let sides: [i64; 2] = needed(line, "size")?;
        let fits = sides.iter().all(|side| (1..=limits::PICTURE_SIDE.into()).contains(side));
        ensure!(fits, "size: each side must be from 1 to {}", limits::PICTURE_SIDE);
        Ok(UVec2::from_array(sides.map(|side| side as u32)))
    }

    pub fn play(sequence: Text, value: Value) -> Result<Event> {
        let is_table = matches!(value, Value::Nil | Value::List(_) | Value::Record(_));
        ensure!(is_table, "value: a sequence is given an object or a list");
        Ok(Event::Play(sequence, value))
    }

    fn fields(&self) -> Vec<(&'static str, Value)> {
        match self {
            Event::Key(key, down) => vec![("key", key.value()), ("down", down.value())],
            Event::Button(button, down) => vec![("button", button.value()), ("down", down.value())],
            Event::Mouse(delta) => vec![("mouse", delta.value())],
            Event::Pointer(point) => vec![("pointer", point.value())],
            Event::Scroll(notches) => vec![("scroll", notches.value())],
            Event::Ui(key, value) => vec![("ui", key.value()), ("value", value.clone())],
            Event::Size(size) => vec![("size", size.to_array().map(i64::from).value())],
            Event::Teleport(node, position) => vec![("node", node.value()), ("teleport", position.value())],
            Event::Place(node, at, turn) => {
                vec![("node", node.value()), ("position", at.value()), ("rotation", turn.value())]
            }
            Event::Axis(axis, tilt, player) => {
                vec![("axis", axis.value()), ("value", tilt.value()), ("player", player.value())]
            }
            Event::Pad(pad, down, player) => {
                vec![("pad", pad.value()), ("down", down.value()), ("player", player.value())]
            }
            Event::Game(name, value) => vec![("game", name.value()), ("value", value.clone())],
            Event::Call(name, value) => vec![("event", name.value()), ("value", value.clone())],
            Event::Play(name, value) => vec![("play", name.value()), ("value", value.clone())],
            Event::Skip => vec![("skip", true.value())],
            Event::Stop => vec![("stop", true.value())],
            Event::Spawn(it) => vec![
                ("spawn", it.name.value()),
                ("tag", it.tag.value()),
                ("size", it.size.value()),
                ("position", it.position.value()),
                ("optional", it.optional.then_some(true).value()),
            ],
            Event::Despawn(name) => vec![("despawn", name.value())],
            Event::Step(length) => vec![("dt", length.value())],
            Event::Answer(it) => {
                let radius = it.radius.value();
                let layers = i64::from(it.layers).value();
                let cast = Value::record([
                    ("from", it.from.value()),
                    ("to", it.to.value()),
                    ("radius", radius),
                    ("layers", layers),
                    ("ignore", it.ignore.value()),
                ]);
                vec![
                    ("cast", cast),
                    ("hit", Value::record([("distance", it.distance.value()), ("normal", it.normal.value())])),
                ]
            }
            Event::Set { owner, property, value } => {
                let owner = match owner {
                    Owner::Node(name) => vec![("node", name.value())],
                    Owner::View(name) => vec![("view", name.value())],
                    Owner::Stage(name, place) => vec![("node", name.value()), ("stage", i64::from(*place).value())],
                };
                [owner, vec![("set", property.value()), ("value", value.clone())]].concat()
            }
        }
    }
}

/// Two numbers, or one for an axis that has only an x.
fn stick(value: &Value) -> Result<DVec2> {
    match value.items().unwrap_or(std::slice::from_ref(value)) {
        [x] if x.as_number().is_some() => Ok(DVec2::new(x.to()?, 0.0)),
        _ => value.to(),
    }
}
