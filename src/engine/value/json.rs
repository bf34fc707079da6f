//! Values to and from JSON. Reading stops at the limits on tables, before a vast file has filled the memory.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error as _, MapAccess, SeqAccess, Visitor};

use super::{Text, Value};
use crate::engine::error::{Error, Result, ensure};
use crate::engine::limits::{TABLE_DEPTH, TABLE_ENTRIES};

impl Value {
    /// The JSON in `text`, which began at `first_line` of `file`.
    pub fn parse_json(file: &str, first_line: usize, text: &str) -> Result<Value> {
        let mut json = serde_json::Deserializer::from_str(text);
        let value = Reader { entries: &mut 0, depth: 1 }.deserialize(&mut json);
        value.and_then(|value| json.end().map(|()| value)).map_err(|error| Error::json(file, first_line, &error))
    }

    pub fn from_json(json: &serde_json::Value) -> Result<Value> {
        Reader { entries: &mut 0, depth: 1 }.deserialize(json).map_err(|error| Error::Invalid(error.to_string()))
    }

    /// Whether a vector, a quaternion or a matrix may have been written as this. Those were no tables when they were
    /// stored, so they do not count as tables against the limits.
    fn may_be_maths(&self) -> bool {
        let is_row = |list: &Value| {
            list.items().is_ok_and(|it| matches!(it.len(), 3 | 4) && it.iter().all(|n| n.as_number().is_some()))
        };
        is_row(self) || self.items().is_ok_and(|rows| rows.len() == 4 && rows.iter().all(is_row))
    }

    /// Vectors and quaternions become lists of numbers, which are taken wherever they are.
    pub fn to_json(&self) -> Result<serde_json::Value> {
        Ok(match self {
            Value::Nil => serde_json::Value::Null,
            Value::Bool(flag) => (*flag).into(),
            Value::Integer(integer) => (*integer).into(),
            Value::Number(number) => {
                ensure!(number.is_finite(), "JSON cannot hold {number}");
                (*number).into()
            }
            Value::Text(text) => (**text).into(),
            Value::Vec3(v) => v.to_array().as_slice().into(),
            Value::Quat(q) => q.to_array().as_slice().into(),
            Value::Mat4(m) => m.transpose().to_cols_array_2d().iter().map(|row| row.to_vec()).collect(),
            Value::List(items) => items.iter().map(Value::to_json).collect::<Result<_>>()?,
            Value::Record(fields) => {
                let each = fields.iter().map(|(key, v)| Ok((key.to_string(), v.to_json().map_err(|e| e.within(key))?)));
                serde_json::Value::Object(each.collect::<Result<_>>()?)
            }
            other => return Err(other.mismatch("numbers, text, booleans and tables of them")),
        })
    }
}

struct Reader<'a> {
    entries: &'a mut usize,
    depth: usize,
}

impl Reader<'_> {
    /// A matrix, while it is being read, goes this far past each limit.
    const SPARE: (usize, usize) = (20, 2);

    fn inner(&mut self) -> Reader<'_> {
        Reader { entries: self.entries, depth: self.depth + 1 }
    }

    fn check<E: serde::de::Error>(&self, (spare_entries, spare_depth): (usize, usize)) -> Result<(), E> {
        if *self.entries > TABLE_ENTRIES + spare_entries {
            Err(E::custom(format!("the table is over the limit of {TABLE_ENTRIES} entries")))
        } else if self.depth > TABLE_DEPTH + spare_depth {
            Err(E::custom(format!("tables are nested more than {TABLE_DEPTH} deep")))
        } else {
            Ok(())
        }
    }
}

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Value, D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Nil)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(Value::Bool(flag))
    }

    fn visit_i64<E>(self, integer: i64) -> Result<Value, E> {
        Ok(Value::Integer(integer))
    }

    fn visit_u64<E>(self, integer: u64) -> Result<Value, E> {
        Ok(i64::try_from(integer).map_or(Value::Number(integer as f64), Value::Integer))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(Value::Number(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(Value::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut json: A) -> Result<Value, A::Error> {
        let before = *self.entries;
        let mut items = Vec::new();
        while let Some(item) = self.check(Self::SPARE).and_then(|()| json.next_element_seed(self.inner()))? {
            *self.entries += 1;
            items.push(item);
        }
        let list = Value::List(items);
        if list.may_be_maths() {
            *self.entries = before;
            return Ok(list);
        }
        self.check((0, 0)).map(|()| list)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut json: A) -> Result<Value, A::Error> {
        let mut fields = Vec::<(Text, Value)>::new();
        while let Some(key) = self.check((0, 0)).and_then(|()| json.next_key_seed(self.inner()))? {
            let Value::Text(key) = key else { return Err(A::Error::custom("a key must be text")) };
            fields.push((key, json.next_value_seed(self.inner())?));
            *self.entries += 1;
        }
        // Of two fields with one name, the later counts.
        fields.reverse();
        fields.sort_by(|a, b| a.0.cmp(&b.0));
        fields.dedup_by(|a, b| a.0 == b.0);
        Ok(Value::Record(fields))
    }
}
