//! `director.tween`, of an object's properties or of a plain table's fields.

use mlua::{Function, Table, Value as LuaValue};

use super::handles::morph_name;
use super::{Api, Call};
use crate::engine::actions::TableField;
use crate::engine::error::Result;
use crate::engine::math::{Ease, Time};
use crate::engine::script::convert::simple;
use crate::engine::script::key_order::key_order;
use crate::engine::value::{ActionId, Object, Value};

/// The intervals that an ease function is sampled in: one for each tick of a tween of 10 s.
const EASE_INTERVALS: u32 = 1200;

pub fn install(api: &Api) -> Result<()> {
    api.function("director.tween", |call| {
        let length = call.get(2, "seconds")?;
        let ease = read_ease(call, call.raw(3))?;
        let goals = call.table(1, "properties")?;
        match call.raw(0) {
            // `time` and a Lua stage are tables too, but convert to objects.
            LuaValue::Table(table) if simple(call.raw(0)).is_none() => tween_table(call, table, &goals, length, ease),
            _ => tween_object(call, &goals, length, ease),
        }
    })
}

/// A name, four Bézier numbers, or a function. A function is sampled once, which keeps the world plain data.
pub fn read_ease(call: &Call, given: &LuaValue) -> Result<Ease> {
    let ease = match given {
        LuaValue::Function(function) => sample_ease(call, function),
        other => Ease::parse(&call.host.value(other)?),
    };
    ease.map_err(|error| error.within("ease"))
}

fn sample_ease(call: &Call, function: &Function) -> Result<Ease> {
    let sample = |index: u32| {
        let eased = function.call(f64::from(index) / f64::from(EASE_INTERVALS))?;
        call.host.value(&eased)?.to::<f64>()
    };
    Ok(Ease::Sampled((0..=EASE_INTERVALS).map(sample).collect::<Result<_>>()?))
}

fn tween_object(call: &Call, goals: &Table, length: Time, ease: Ease) -> Result<ActionId> {
    let object = match call.value(0)? {
        Value::Object(object) => object,
        other => return Err(other.mismatch("something with properties, or a table")),
    };
    let goals_by_name = call.lua.create_table()?;
    for entry in goals.pairs::<LuaValue, LuaValue>() {
        match (object, entry?) {
            (Object::Morphs(_), (LuaValue::Integer(number), goal)) => {
                goals_by_name.raw_set(morph_name(call.host, object, number)?, goal)?;
            }
            (_, (key, goal)) => goals_by_name.raw_set(key, goal)?,
        }
    }
    let goals = call.host.value(&LuaValue::Table(goals_by_name))?;
    let tween = call.world().tween(object, &goals, length, ease)?;
    Ok(call.note_source_of(tween))
}

fn tween_table(call: &Call, table: &Table, goals: &Table, length: Time, ease: Ease) -> Result<ActionId> {
    let host = call.host;
    let mut fields = Vec::new();
    for entry in goals.pairs::<LuaValue, LuaValue>() {
        let (lua_key, goal) = entry?;
        let key = host.value(&lua_key)?;
        let present = host.value(&table.get(lua_key)?)?;
        fields.push(TableField { key, present, goal: host.value(&goal)? });
    }
    fields.sort_by(|a, b| key_order(&a.key, &b.key));
    let keys: Vec<Value> = fields.iter().map(|field| field.key.clone()).collect();
    let tween = call.world().tween_fields(fields, length, ease)?;

    let mut tasks = host.tasks.borrow_mut();
    host.charge(tasks.tweened.len() as i64)?;
    tasks.add_table_tween(tween, table, &keys);
    Ok(tween)
}
