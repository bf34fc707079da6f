//! The properties of the two objects that every world has one of: the environment and `time`.

use super::table::{Holder, Table, field, holder, read_only, stored};
use crate::engine::clock::Clock;
use crate::engine::error::Result;
use crate::engine::scene::{Environment, Sky, ToneMap};
use crate::engine::value::{Kind, Object, Plain, Range, Value};
use crate::engine::world::World;

holder!(Environment, |world, _object| Some(&world.scene.environment), Some(&mut world.scene.environment));
holder!(Clock, |world, _object| Some(&world.clock), Some(&mut world.clock));

pub static ENVIRONMENT: Table = &[
    stored("sky", Kind::Other, |world, _| world.scene.environment.sky.value(), set_sky),
    field!(Environment, "ambient", Kind::Other, ambient),
    stored("fog", Kind::Other, |world, _| world.scene.environment.fog.value(), set_fog),
    field!(Environment, "hdr", Kind::Bool, hdr),
    field!(Environment, "tone_map", Kind::Choice(ToneMap::NAMES), tone_map),
];

fn set_sky(world: &mut World, _: Object, value: &Value) -> Result<()> {
    world.scene.environment.sky = Sky::load(value, &world.assets)?;
    Ok(())
}

/// False turns the fog off, since a table of options cannot hold nil.
fn set_fog(world: &mut World, _: Object, value: &Value) -> Result<()> {
    world.scene.environment.fog = if *value == Value::Bool(false) { None } else { value.to()? };
    Ok(())
}

pub static TIME: Table = &[
    read_only("now", |world, _| world.clock.now().value()),
    read_only("dt", |world, _| world.clock.dt().value()),
    read_only("world", |world, _| world.clock.world().value()),
    field!(Clock, "scale", Kind::Number(Range::new(0.0, 1000.0, "a speed from 0 to 1000")), scale),
];
