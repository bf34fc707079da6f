//! The fixed order of a table's keys, which `pairs` and `next` go by.

use std::cmp::Ordering;

use mlua::{Table, Value as LuaValue};

use super::api::Call;
use super::convert::{serial, simple};
use crate::engine::error::Result;
use crate::engine::value::Value;

/// Numbers, strings, booleans, and then handles. Any other values are equal.
pub fn key_order(a: &Value, b: &Value) -> Ordering {
    let rank = |value: &Value| match value {
        Value::Integer(_) | Value::Number(_) => 0,
        Value::Text(_) => 1,
        Value::Bool(_) => 2,
        Value::Object(_) => 3,
        _ => 4,
    };
    match (a, b) {
        (Value::Integer(a), Value::Integer(b)) => a.cmp(b),
        (Value::Text(a), Value::Text(b)) => a.cmp(b),
        (Value::Bool(a), Value::Bool(b)) => a.cmp(b),
        (Value::Object(a), Value::Object(b)) => serial(*a).cmp(&serial(*b)),
        _ => a.as_number().zip(b.as_number()).map_or(rank(a).cmp(&rank(b)), |(a, b)| a.total_cmp(&b)),
    }
}

/// What a Lua value is sorted by.
struct Rank {
    /// Nil for a table, a function or a coroutine.
    plain: Value,
    creation_number: u64,
}

impl Rank {
    fn of(call: &Call, value: &LuaValue) -> Rank {
        let plain = match value {
            // One letter for each byte, since it need not be UTF-8.
            LuaValue::String(bytes) => {
                Some(Value::Text(bytes.as_bytes().iter().map(|byte| char::from(*byte)).collect::<String>().into()))
            }
            other => simple(other),
        };
        let creation_number = if plain.is_none() { call.host.memory.creation_number(value) } else { 0 };
        Rank { plain: plain.unwrap_or_default(), creation_number }
    }

    /// The numbers of a vector, a rotation or a matrix.
    fn components(&self) -> Vec<f64> {
        match &self.plain {
            Value::Vec3(vector) => vector.to_array().into(),
            Value::Quat(quat) => quat.to_array().into(),
            Value::Mat4(matrix) => matrix.to_cols_array().into(),
            _ => Vec::new(),
        }
    }

    /// After the handles come maths values, by their numbers; and then the rest, oldest first.
    fn order(&self, other: &Rank) -> Ordering {
        key_order(&self.plain, &other.plain).then(self.creation_number.cmp(&other.creation_number)).then_with(|| {
            let [own, others] = [self, other].map(Rank::components);
            let mut differences = own.iter().zip(&others).map(|(a, b)| a.total_cmp(b));
            own.len().cmp(&others.len()).then(differences.find(|order| order.is_ne()).unwrap_or(Ordering::Equal))
        })
    }
}

struct Key {
    rank: Rank,
    /// Equal vectors can be different keys. Those go by what is stored under them.
    value_rank: Option<Box<Rank>>,
    /// Its place in Lua's own order.
    place: usize,
}

impl Key {
    fn order(&self, other: &Key) -> Ordering {
        let by_values = || self.value_rank.as_ref().zip(other.value_rank.as_ref()).map(|(a, b)| a.order(b));
        self.rank.order(&other.rank).then_with(|| by_values().unwrap_or(Ordering::Equal))
    }
}

/// A table's keys in their fixed order, with the second argument among them.
pub fn sorted_keys(call: &Call) -> Result<Table> {
    let table = call.table(0, "table")?;
    let is_absent = |key: &&LuaValue| !key.is_nil() && table.raw_get(*key).is_ok_and(|value: LuaValue| value.is_nil());
    let extra = Some(call.raw(1)).filter(is_absent).map(|key| Ok((key.clone(), LuaValue::Nil)));
    // The keys stay in a Lua table while they are sorted, since Rust can hold only so many Lua values at once.
    let found = call.lua.create_table()?;
    let mut keys = Vec::new();
    for pair in table.pairs::<LuaValue, LuaValue>().chain(extra) {
        let (key, value) = pair?;
        call.host.charge(if key.is_integer() { 30 } else { 120 })?;
        let rank = Rank::of(call, &key);
        let is_maths = matches!(rank.plain, Value::Vec3(_) | Value::Quat(_) | Value::Mat4(_));
        keys.push(Key { rank, value_rank: is_maths.then(|| Box::new(Rank::of(call, &value))), place: keys.len() + 1 });
        found.raw_seti(keys.len(), key)?;
    }
    if keys.is_sorted_by(|a, b| a.order(b).is_le()) {
        return Ok(found);
    }
    keys.sort_by(Key::order);
    let sorted = call.lua.create_table_with_capacity(keys.len(), 0)?;
    for (place, key) in (1..).zip(keys) {
        sorted.raw_seti(place, found.raw_get::<LuaValue>(key.place)?)?;
    }
    Ok(sorted)
}
