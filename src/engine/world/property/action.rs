//! The properties that every action has, and those of clips, sounds and lines.

use super::table::{Holder, Role, Table, WRONG_KIND_MESSAGE, field, hidden_field, holder, read_only, set_at_creation};
use crate::engine::actions::{ActionKind, ClipPlay, Follower, Line, SoundPlay};
use crate::engine::value::{ActionId, Kind, Object, Plain, Range, Value};
use crate::engine::world::World;

pub fn action_id(object: Object) -> ActionId {
    let Object::Action(id) = object else { unreachable!("{WRONG_KIND_MESSAGE}") };
    id
}

/// Implements [`Holder`] for what one variant of an action's kind holds, boxed or not.
///
/// A *retired* action has ended and been removed, but a script may still read it.
macro_rules! action_holder {
    ($type:ty, $variant:ident) => {
        holder!(
            $type,
            |world, object| match world.actions.action_or_retired(action_id(object)).map(|action| &action.kind) {
                Some(ActionKind::$variant(held)) => Some::<&$type>(held),
                _ => None,
            },
            match world.actions.action_or_retired_mut(action_id(object)).map(|action| &mut action.kind) {
                Some(ActionKind::$variant(held)) => Some::<&mut $type>(held),
                _ => None,
            }
        );
    };
}
// A follower's table is in `follower.rs`.
action_holder!(Follower, Follow);
action_holder!(ClipPlay, Clip);
action_holder!(SoundPlay, Sound);
action_holder!(Line, Line);

pub static ACTION: Table =
    &[read_only("done", |world, object| world.actions.is_done(action_id(object)).value()), read_only("paused", paused)];

fn paused(world: &World, object: Object) -> Value {
    world.actions.action(action_id(object)).is_some_and(|action| action.paused).value()
}

pub static CLIP: Table = &[
    read_only("node", |world, object| ClipPlay::of(world, object).model.value()),
    set_at_creation("clip", |world, object| {
        ClipPlay::of(world, object).only_clip().map_or(Value::Nil, |clip| clip.name.value())
    }),
    read_only("duration", |world, object| ClipPlay::of(world, object).duration().value()),
    field!(ClipPlay, "loop", Kind::Bool, looped),
    field!(ClipPlay, "speed", Kind::NUMBER, speed),
    field!(ClipPlay, "fade", Kind::SECONDS, fade),
    field!(ClipPlay, "weight", Kind::SHARE, weight),
    set_at_creation("mask", |world, object| ClipPlay::of(world, object).mask.value()),
    set_at_creation("file", |world, object| ClipPlay::of(world, object).file.value()),
    set_at_creation("root_motion", |world, object| ClipPlay::of(world, object).root_motion.value()),
    // Scripts see "time", which runs on by itself. A save compares and carries its hidden copy, "position".
    field!(ClipPlay, "time", Kind::NUMBER, time).with_role(Role::Derived).writing("position"),
    hidden_field!(ClipPlay, "position", time),
];

pub static SOUND: Table = &[
    read_only("file", |world, object| SoundPlay::of(world, object).file.value()),
    read_only("duration", length),
    set_at_creation("loop", |world, object| SoundPlay::of(world, object).looped.value()),
    set_at_creation("from", |world, object| SoundPlay::of(world, object).from.value()),
    field!(SoundPlay, "volume", Kind::Number(Range::new(0.0, 1000.0, "a gain from 0 to 1000")), volume),
    field!(SoundPlay, "fade_in", Kind::SECONDS, fade_in),
    field!(SoundPlay, "fade_out", Kind::SECONDS, fade_out),
    field!(SoundPlay, "at", Kind::MAYBE_TARGET, at),
];

pub static LINE: Table = &[
    read_only("actor", |world, object| Line::of(world, object).actor.value()),
    read_only("text", |world, object| Line::of(world, object).text.value()),
    read_only("id", |world, object| Line::of(world, object).id.value()),
    read_only("voice", voice_file),
    read_only("duration", length),
];

fn voice_file(world: &World, object: Object) -> Value {
    Line::of(world, object).voice.as_ref().map_or(Value::Nil, |voice| voice.file.value())
}

fn length(world: &World, object: Object) -> Value {
    world.actions.action_or_retired(action_id(object)).and_then(|action| action.length).value()
}
