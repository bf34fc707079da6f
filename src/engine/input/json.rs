//! An event as a JSON object: one line of an input file, or without its `t`, one entry of a game's step.
//!
//! Serde's derives do not fit this format. An event has no tag, but is known by which field it has, and for such an
//! untagged enum serde reports only that no variant matched. Here an error names the field, and suggests the nearest
//! one for a misspelling. Fields are also read as a script's options are, with the same spellings and ranges.

use glam::{DVec2, DVec3, UVec2};

use super::event::{Event, Owner, RecordedHit, StandIn};
use super::keys::Button;
use super::pad::Player;
use crate::engine::error::{Error, Result, ensure, invalid};
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::value::{Kind, Plain, Range, Text, Value};

/// The fields that say what kind an event is. An event has exactly one of them, or else places a node.
const KIND_FIELDS: [&str; 18] = [
    "key", "button", "mouse", "pointer", "scroll", "ui", "size", "set", "teleport", "axis", "pad", "game", "event",
    "play", "skip", "stop", "spawn", "despawn",
];
/// The fields that go with those.
const DETAIL_FIELDS: [&str; 10] =
    ["node", "position", "rotation", "value", "down", "view", "stage", "player", "tag", "optional"];
/// Metres: a stand-in with no `size` is as large as a person.
const DEFAULT_STAND_IN_SIZE: DVec3 = DVec3::new(0.6, 1.8, 0.6);

#[derive(Debug, Clone, PartialEq)]
pub struct TimedEvent {
    pub time: Time,
    pub event: Event,
}

impl TimedEvent {
    /// The events of a text that has no other lines, in order of time.
    #[cfg(test)]
    pub fn read_all(file: &str, text: &str) -> Result<Vec<TimedEvent>> {
        let mut events = Vec::new();
        for (number, line) in crate::engine::assets::numbered_lines(text) {
            if !line.trim().is_empty() {
                let object = Value::parse_json(file, number, line)?;
                events.push(TimedEvent::parse(&object).map_err(|cause| Error::line(file, number, cause))?);
            }
        }
        events.sort_by_key(|event| event.time);
        Ok(events)
    }

    /// A shortcut that reads only the time of a line, if the line is one that [`TimedEvent::line`] wrote for a node.
    pub fn time_of_placement(line: &str) -> Option<Time> {
        let (seconds, rest) = line.strip_prefix("{\"t\": ")?.split_once(',')?;
        if !rest.starts_with(" \"node\": ") {
            return None;
        }
        Value::Number(seconds.parse().ok()?).to().ok()
    }

    /// Reads a line of an input file. That may also be the end of a game's step, or a hit that the game reported.
    pub fn parse(line: &Value) -> Result<TimedEvent> {
        let event = if let Some(length) = line.option("dt")? {
            line.check_option_names(&["t", "dt"])?;
            Event::Step(length)
        } else if !line.field("cast").is_nil() {
            line.check_option_names(&["t", "cast", "hit"])?;
            Event::Hit(Box::new(parse_hit(line.field("cast"), line.field("hit"))?))
        } else {
            Event::parse(line, &["t"])?
        };
        Ok(TimedEvent { time: required(line, "t")?, event })
    }

    /// The event's line in an input file, without the line's end.
    pub fn line(&self) -> Result<String> {
        let mut parts = vec![format!("\"t\": {}", self.time.value().to_json()?)];
        for (name, value) in fields_of(&self.event) {
            if !value.is_nil() {
                parts.push(format!("\"{name}\": {}", value.to_json()?));
            }
        }
        Ok(format!("{{{}}}", parts.join(", ")))
    }
}

impl Event {
    /// `other_fields` are further fields that the object may have, and that the caller reads.
    pub fn parse(object: &Value, other_fields: &[&str]) -> Result<Event> {
        let has_pose = || !object.field("position").is_nil() || !object.field("rotation").is_nil();
        match kind_fields(object, other_fields)?[..] {
            [kind] => parse_kind(object, kind),
            [] if has_pose() => {
                Ok(Event::Place(required(object, "node")?, object.option("position")?, object.option("rotation")?))
            }
            _ => Err(invalid!(
                "an event has a position or a rotation, or else exactly one of {}",
                KIND_FIELDS.join(", ")
            )),
        }
    }

    /// An object's `size`, as the size of a picture.
    pub fn parse_size(object: &Value) -> Result<UVec2> {
        let [width, height]: [i64; 2] = required(object, "size")?;
        let allowed = 1..=i64::from(limits::PICTURE_SIDE);
        let fits = allowed.contains(&width) && allowed.contains(&height);
        ensure!(fits, "size: each side must be from 1 to {}", limits::PICTURE_SIDE);
        Ok(UVec2::new(width as u32, height as u32))
    }
}

fn required<T: Plain>(object: &Value, name: &str) -> Result<T> {
    object.option(name)?.ok_or_else(|| invalid!("the event needs \"{name}\""))
}

/// Which of [`KIND_FIELDS`] an object has. An unknown field is an error.
fn kind_fields<'a>(object: &'a Value, other_fields: &[&str]) -> Result<Vec<&'a str>> {
    let mut kinds = Vec::new();
    for (name, value) in object.fields()? {
        let name: &str = name;
        if DETAIL_FIELDS.contains(&name) || other_fields.contains(&name) {
            continue;
        }
        if !KIND_FIELDS.contains(&name) {
            return Err(Error::unknown("option", name, KIND_FIELDS.iter().chain(&DETAIL_FIELDS).chain(other_fields)));
        }
        let is_stand_ins_size = name == "size" && !object.field("spawn").is_nil();
        if !value.is_nil() && !is_stand_ins_size {
            kinds.push(name);
        }
    }
    Ok(kinds)
}

/// `kind` is one of [`KIND_FIELDS`].
fn parse_kind(object: &Value, kind: &str) -> Result<Event> {
    let value = object.field("value");
    Ok(match kind {
        "key" => Event::Key(required(object, kind)?, required(object, "down")?),
        "button" => {
            let name: Text = required(object, kind)?;
            let button = Button::named(&name.to_lowercase()).map_err(|error| error.within(kind))?;
            Event::Button(button, required(object, "down")?)
        }
        "mouse" => Event::Mouse(required(object, kind)?),
        "pointer" => Event::Pointer(required(object, kind)?),
        "scroll" => Event::Scroll(required(object, kind)?),
        "ui" => Event::Ui(required(object, kind)?, value.clone()),
        "size" => Event::Size(Event::parse_size(object)?),
        "set" => Event::Set { owner: parse_owner(object)?, property: required(object, kind)?, value: value.clone() },
        "teleport" => Event::Teleport(required(object, "node")?, required(object, kind)?),
        "axis" => {
            let axis = required(object, kind)?;
            let tilt = parse_tilt(value).map_err(|error| error.within("value"))?;
            Event::Axis(axis, tilt, parse_player(object)?)
        }
        "pad" => Event::Pad(required(object, kind)?, required(object, "down")?, parse_player(object)?),
        "game" => Event::Game(required(object, kind)?, value.clone()),
        "event" => Event::Call(required(object, kind)?, value.clone()),
        "play" => Event::play(required(object, kind)?, value.clone())?,
        "skip" | "stop" => {
            ensure!(required(object, kind)?, "{kind}: expected true");
            if kind == "skip" { Event::Skip } else { Event::Stop }
        }
        "spawn" => Event::Spawn(Box::new(parse_stand_in(object)?)),
        "despawn" => Event::Despawn(required(object, kind)?),
        other => unreachable!("'{other}' is not in KIND_FIELDS"),
    })
}

fn parse_player(object: &Value) -> Result<Player> {
    object.field("player").to().map_err(|error| error.within("player"))
}

/// Two numbers, or one for an axis that has only an x.
fn parse_tilt(value: &Value) -> Result<DVec2> {
    match value.items().unwrap_or(std::slice::from_ref(value)) {
        [x] if x.as_number().is_some() => Ok(DVec2::new(x.to()?, 0.0)),
        _ => value.to(),
    }
}

fn parse_owner(object: &Value) -> Result<Owner> {
    Ok(match (object.option("view")?, object.option("stage")?) {
        (Some(view), _) => Owner::View(view),
        (None, Some(stage)) => Owner::Stage(required(object, "node")?, stage),
        (None, None) => Owner::Node(required(object, "node")?),
    })
}

fn parse_stand_in(object: &Value) -> Result<StandIn> {
    Ok(StandIn {
        name: required(object, "spawn")?,
        tag: object.option("tag")?,
        size: object.option_of("size", Kind::Axes(Range::NOT_NEGATIVE))?.unwrap_or(DEFAULT_STAND_IN_SIZE),
        position: object.option("position")?.unwrap_or_default(),
        optional: object.option("optional")?.unwrap_or(false),
    })
}

fn parse_hit(cast: &Value, hit: &Value) -> Result<RecordedHit> {
    Ok(RecordedHit {
        layers: required::<i64>(cast, "layers")? as u32,
        from: required(cast, "from")?,
        to: required(cast, "to")?,
        radius: required(cast, "radius")?,
        ignore: cast.option("ignore")?.unwrap_or_default(),
        distance: required(hit, "distance")?,
        normal: required(hit, "normal")?,
    })
}

/// Names and values, in the order that they are written in. A nil one is left out of the line.
type Fields = Vec<(&'static str, Value)>;

fn fields_of(event: &Event) -> Fields {
    match event {
        Event::Key(key, down) => vec![("key", key.value()), ("down", down.value())],
        Event::Button(button, down) => vec![("button", button.value()), ("down", down.value())],
        Event::Mouse(delta) => vec![("mouse", delta.value())],
        Event::Pointer(point) => vec![("pointer", point.value())],
        Event::Scroll(notches) => vec![("scroll", notches.value())],
        Event::Ui(key, value) => vec![("ui", key.value()), ("value", value.clone())],
        Event::Size(size) => vec![("size", size.to_array().map(i64::from).value())],
        Event::Set { owner, property, value } => {
            let mut fields = owner_fields(owner);
            fields.push(("set", property.value()));
            fields.push(("value", value.clone()));
            fields
        }
        Event::Teleport(node, position) => vec![("node", node.value()), ("teleport", position.value())],
        Event::Place(node, position, rotation) => {
            vec![("node", node.value()), ("position", position.value()), ("rotation", rotation.value())]
        }
        Event::Axis(axis, tilt, player) => {
            vec![("axis", axis.value()), ("value", tilt.value()), ("player", player.value())]
        }
        Event::Pad(button, down, player) => {
            vec![("pad", button.value()), ("down", down.value()), ("player", player.value())]
        }
        Event::Game(name, value) => vec![("game", name.value()), ("value", value.clone())],
        Event::Call(name, value) => vec![("event", name.value()), ("value", value.clone())],
        Event::Play(name, value) => vec![("play", name.value()), ("value", value.clone())],
        Event::Skip => vec![("skip", true.value())],
        Event::Stop => vec![("stop", true.value())],
        Event::Spawn(stand_in) => stand_in_fields(stand_in),
        Event::Despawn(name) => vec![("despawn", name.value())],
        Event::Step(length) => vec![("dt", length.value())],
        Event::Hit(hit) => hit_fields(hit),
    }
}

fn owner_fields(owner: &Owner) -> Fields {
    match owner {
        Owner::Node(name) => vec![("node", name.value())],
        Owner::View(name) => vec![("view", name.value())],
        Owner::Stage(camera, place) => vec![("node", camera.value()), ("stage", place.value())],
    }
}

fn stand_in_fields(stand_in: &StandIn) -> Fields {
    vec![
        ("spawn", stand_in.name.value()),
        ("tag", stand_in.tag.value()),
        ("size", stand_in.size.value()),
        ("position", stand_in.position.value()),
        ("optional", if stand_in.optional { Value::Bool(true) } else { Value::Nil }),
    ]
}

fn hit_fields(recorded: &RecordedHit) -> Fields {
    let cast = Value::record([
        ("from", recorded.from.value()),
        ("to", recorded.to.value()),
        ("radius", recorded.radius.value()),
        ("layers", i64::from(recorded.layers).value()),
        ("ignore", recorded.ignore.value()),
    ]);
    let hit = Value::record([("distance", recorded.distance.value()), ("normal", recorded.normal.value())]);
    vec![("cast", cast), ("hit", hit)]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Result<TimedEvent> {
        TimedEvent::parse(&Value::parse_json("input.jsonl", 1, line)?)
    }

    #[test]
    fn each_kind_of_event_is_read_back_as_it_was_written() {
        let objects = [
            r#""key": "w", "down": true"#,
            r#""button": "left", "down": false"#,
            r#""mouse": [3, -4]"#,
            r#""pointer": [0.25, 0.5]"#,
            r#""scroll": -1"#,
            r#""ui": "speed", "value": 2.5"#,
            r#""size": [640, 360]"#,
            r#""node": "camera", "stage": 2, "set": "distance", "value": 4"#,
            r#""node": "hero", "teleport": [1, 2, 3]"#,
            r#""node": "hero", "position": [1, 2, 3], "rotation": [0, 0, 0, 1]"#,
            r#""axis": "zoom", "value": 0.5, "player": 2"#,
            r#""pad": "south", "down": true"#,
            r#""game": "health", "value": 7"#,
            r#""event": "hit""#,
            r#""play": "intro", "value": {"line": "Hello."}"#,
            r#""skip": true"#,
            r#""stop": true"#,
            r#""spawn": "foe", "size": [1, 2, 1], "optional": true"#,
            r#""despawn": "foe""#,
            r#""dt": 0.25"#,
        ];
        for fields in objects {
            let event = read(&format!(r#"{{"t": 1.5, {fields}}}"#)).unwrap();
            assert_eq!(read(&event.line().unwrap()).unwrap(), event, "{fields}");
        }
    }

    #[test]
    fn an_error_names_the_field_at_fault() {
        let error = |line: &str| read(line).unwrap_err().to_string();
        assert_eq!(error(r#"{"t": 0, "scrol": 1}"#), "unknown option 'scrol'; did you mean 'scroll'?");
        assert_eq!(error(r#"{"t": 0, "key": "w"}"#), "the event needs \"down\"");
        assert!(
            error(r#"{"t": 0, "pad": "south", "down": true, "player": 5}"#).starts_with("player: expected a player")
        );
    }
}
