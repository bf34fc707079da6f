//! The fixed order of a table's keys, which `pairs` and `next` go by.

use std::cmp::Ordering;

use mlua::{Table, Value as LuaValue};

use super::api::Call;
use super::convert::{serial, simple};
use crate::engine::error::Result;
use crate::engine::value::Value;

/// What sorting costs for each key, in Lua instructions.
const INTEGER_KEY_COST: i64 = 30;
const OTHER_KEY_COST: i64 = 120;

/// Numbers come first, then strings, booleans and handles. Any other values come last, and are equal.
pub fn key_order(a: &Value, b: &Value) -> Ordering {
    match (a, b) {
        (Value::Integer(a), Value::Integer(b)) => a.cmp(b),
        (Value::Text(a), Value::Text(b)) => a.cmp(b),
        (Value::Bool(a), Value::Bool(b)) => a.cmp(b),
        (Value::Object(a), Value::Object(b)) => serial(*a).cmp(&serial(*b)),
        _ => match (a.as_number(), b.as_number()) {
            (Some(a), Some(b)) => a.total_cmp(&b),
            _ => type_order(a).cmp(&type_order(b)),
        },
    }
}

fn type_order(value: &Value) -> u8 {
    match value {
        Value::Integer(_) | Value::Number(_) => 0,
        Value::Text(_) => 1,
        Value::Bool(_) => 2,
        Value::Object(_) => 3,
        _ => 4,
    }
}

/// What a Lua value is sorted by.
struct Rank {
    /// Nil for a table, a function or a coroutine.
    plain: Value,
    /// 0 for any other value.
    creation_number: u64,
}

impl Rank {
    fn of(call: &Call, value: &LuaValue) -> Rank {
        let plain = match value {
            LuaValue::String(string) => {
                // A string need not be UTF-8, so each byte becomes one letter.
                let letters: String = string.as_bytes().iter().map(|byte| char::from(*byte)).collect();
                Some(Value::Text(letters.into()))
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

    /// After the handles come vectors, rotations and matrices, by their numbers; and then the rest, oldest first.
    fn order(&self, other: &Rank) -> Ordering {
        key_order(&self.plain, &other.plain)
            .then(self.creation_number.cmp(&other.creation_number))
            .then_with(|| order_of_lists(&self.components(), &other.components()))
    }
}

/// The shorter list comes first. Lists of one length go by the first number in which they differ.
fn order_of_lists(a: &[f64], b: &[f64]) -> Ordering {
    let first_difference = a.iter().zip(b).map(|(a, b)| a.total_cmp(b)).find(|order| order.is_ne());
    a.len().cmp(&b.len()).then(first_difference.unwrap_or(Ordering::Equal))
}

struct RankedKey {
    rank: Rank,
    /// Two equal vectors, rotations or matrices can be different keys. Those go by what is stored under them.
    value_rank: Option<Box<Rank>>,
    /// The key's place in Lua's own order, from 1.
    place: usize,
}

impl RankedKey {
    fn order(&self, other: &RankedKey) -> Ordering {
        self.rank.order(&other.rank).then_with(|| match (&self.value_rank, &other.value_rank) {
            (Some(value), Some(other_value)) => value.order(other_value),
            _ => Ordering::Equal,
        })
    }
}

/// Takes a table, and returns a list of its keys in their fixed order.
///
/// A second argument is listed even if the table lacks it, since `next` may go on from a key that was just removed.
pub fn sorted_keys(call: &Call) -> Result<Table> {
    let table = call.table(0, "table")?;
    // The keys stay in a Lua table while they are sorted, since Rust can hold only so many Lua values at once.
    let unsorted = call.lua.create_table()?;
    let mut keys = Vec::new();
    let mut add = |key: LuaValue, value: &LuaValue| -> Result<()> {
        call.host.charge(if key.is_integer() { INTEGER_KEY_COST } else { OTHER_KEY_COST })?;
        let rank = Rank::of(call, &key);
        let can_have_equals = matches!(rank.plain, Value::Vec3(_) | Value::Quat(_) | Value::Mat4(_));
        let value_rank = can_have_equals.then(|| Box::new(Rank::of(call, value)));
        let place = keys.len() + 1;
        keys.push(RankedKey { rank, value_rank, place });
        Ok(unsorted.raw_seti(place, key)?)
    };
    for entry in table.pairs::<LuaValue, LuaValue>() {
        let (key, value) = entry?;
        add(key, &value)?;
    }
    let extra_key = call.raw(1);
    if !extra_key.is_nil() && matches!(table.raw_get(extra_key), Ok(LuaValue::Nil)) {
        add(extra_key.clone(), &LuaValue::Nil)?;
    }

    if keys.is_sorted_by(|a, b| a.order(b).is_le()) {
        return Ok(unsorted);
    }
    keys.sort_by(RankedKey::order);
    let sorted = call.lua.create_table_with_capacity(keys.len(), 0)?;
    for (place, key) in (1..).zip(keys) {
        sorted.raw_seti(place, unsorted.raw_get::<LuaValue>(key.place)?)?;
    }
    Ok(sorted)
}
