//! Converts values to and from JSON.
//!
//! Reading stops at the limits on tables, before a huge file has filled the memory.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error as _, MapAccess, SeqAccess, Visitor};

use super::{Text, Value};
use crate::engine::error::{Error, Result, ensure};
use crate::engine::limits::{TABLE_DEPTH, TABLE_ENTRIES};

/// How far the reader may go past the limits on tables.
#[derive(Clone, Copy)]
struct Margin {
    entries: usize,
    depth: usize,
}

const NO_MARGIN: Margin = Margin { entries: 0, depth: 0 };
/// A list that is still being read may turn out to be a matrix, which does not count: 4 rows and 16 numbers, 2 deep.
const MATRIX_MARGIN: Margin = Margin { entries: 20, depth: 2 };

impl Value {
    /// Reads the JSON in `text`. Errors count its lines from `first_line` of `file`.
    pub fn parse_json(file: &str, first_line: usize, text: &str) -> Result<Value> {
        let located = |error: serde_json::Error| Error::json(file, first_line, &error);
        let mut json = serde_json::Deserializer::from_str(text);
        let value = Reader { entries: &mut 0, depth: 1 }.deserialize(&mut json).map_err(located)?;
        json.end().map_err(located)?;
        Ok(value)
    }

    pub fn from_json(json: &serde_json::Value) -> Result<Value> {
        Reader { entries: &mut 0, depth: 1 }.deserialize(json).map_err(|error| Error::Invalid(error.to_string()))
    }

    /// Vectors and quaternions become lists of numbers, which every property of those types accepts.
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
            Value::Vec3(vector) => vector.to_array().as_slice().into(),
            Value::Quat(quat) => quat.to_array().as_slice().into(),
            Value::Mat4(matrix) => matrix.transpose().to_cols_array_2d().iter().map(|row| row.to_vec()).collect(),
            Value::List(items) => items.iter().map(Value::to_json).collect::<Result<_>>()?,
            Value::Record(fields) => {
                let mut object = serde_json::Map::new();
                for (name, value) in fields {
                    let json = value.to_json().map_err(|error| error.within(name))?;
                    object.insert(name.to_string(), json);
                }
                serde_json::Value::Object(object)
            }
            other => return Err(other.mismatch("numbers, text, booleans and tables of them")),
        })
    }
}

/// Whether a list could be a vector, a quaternion or a matrix.
///
/// Those were not tables when they were stored, so they do not count against the limits on tables.
fn could_be_vector_or_matrix(list: &Value) -> bool {
    let Value::List(rows) = list else { return false };
    could_be_vector(list) || (rows.len() == 4 && rows.iter().all(could_be_vector))
}

fn could_be_vector(list: &Value) -> bool {
    let Value::List(items) = list else { return false };
    matches!(items.len(), 3 | 4) && items.iter().all(|item| item.as_number().is_some())
}

/// Builds a [`Value`] from serde's events, and counts it against the limits on tables.
struct Reader<'a> {
    /// The entries read so far, in all the tables of the document.
    entries: &'a mut usize,
    /// 1 for the outermost value.
    depth: usize,
}

impl Reader<'_> {
    /// A reader for a value within this one.
    fn inner(&mut self) -> Reader<'_> {
        Reader { entries: self.entries, depth: self.depth + 1 }
    }

    fn check_limits<E: serde::de::Error>(&self, margin: Margin) -> Result<(), E> {
        if *self.entries > TABLE_ENTRIES + margin.entries {
            Err(E::custom(format!("the table is over the limit of {TABLE_ENTRIES} entries")))
        } else if self.depth > TABLE_DEPTH + margin.depth {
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
        let entries_before = *self.entries;
        let mut items = Vec::new();
        loop {
            self.check_limits(MATRIX_MARGIN)?;
            let Some(item) = json.next_element_seed(self.inner())? else { break };
            *self.entries += 1;
            items.push(item);
        }
        let list = Value::List(items);
        if could_be_vector_or_matrix(&list) {
            *self.entries = entries_before;
        } else {
            self.check_limits(NO_MARGIN)?;
        }
        Ok(list)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut json: A) -> Result<Value, A::Error> {
        let mut fields = Vec::<(Text, Value)>::new();
        loop {
            self.check_limits(NO_MARGIN)?;
            let Some(key) = json.next_key_seed(self.inner())? else { break };
            let Value::Text(name) = key else { return Err(A::Error::custom("a key must be text")) };
            fields.push((name, json.next_value_seed(self.inner())?));
            *self.entries += 1;
        }
        // Of two fields with one name, the later counts. The sort is stable, and `dedup_by` keeps the first.
        fields.reverse();
        fields.sort_by(|(a, _), (b, _)| a.cmp(b));
        fields.dedup_by(|(a, _), (b, _)| a == b);
        Ok(Value::Record(fields))
    }
}
