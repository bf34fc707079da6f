//! [`Value`]: the closed set of values that pass between the world and Lua, input files, tweens and reloads.

mod choice;
mod color;
mod display;
mod ids;
mod json;
mod kind;
mod names;
mod plain;
mod target;

use std::rc::Rc;

use glam::{DMat4, DQuat, DVec3};

use crate::engine::error::{Error, Result, shorten};
use crate::engine::limits;
use crate::engine::math::{lerp, rotation};
pub(crate) use choice::choice;
pub use color::Color;
pub use ids::{ActionId, Key, NodeId, Object, StageId, TextureId, ViewId};
pub use kind::{Kind, Range};
pub use names::{checked_id, first_free_name};
pub use plain::Plain;
pub use target::Target;

/// A string that is cheap to clone.
pub type Text = Rc<str>;

#[derive(Debug, Clone, Default, PartialEq)]
// With a tag as wide as a number it is no larger, and is copied in aligned pieces, which is quicker.
#[repr(u64)]
pub enum Value {
    #[default]
    Nil,
    Bool(bool),
    Integer(i64),
    Number(f64),
    Text(Text),
    Vec3(DVec3),
    Quat(DQuat),
    Mat4(Rc<DMat4>),
    Object(Object),
    List(Vec<Value>),
    /// A table of named fields, sorted by name.
    Record(Vec<(Text, Value)>),
    /// A value that cannot leave Lua, such as a function. Only the name of its type is kept.
    Opaque(&'static str),
}

impl Value {
    /// A record of these fields, which may be in any order.
    pub fn record<const N: usize>(fields: [(&str, Value); N]) -> Value {
        let mut fields: Vec<_> = fields.into_iter().map(|(name, value)| (Text::from(name), value)).collect();
        fields.sort_by(|(a, _), (b, _)| a.cmp(b));
        Value::Record(fields)
    }

    pub fn is_nil(&self) -> bool {
        matches!(self, Value::Nil)
    }

    /// Whether it is all data, with no [`Value::Opaque`] anywhere in it.
    pub fn is_plain(&self) -> bool {
        match self {
            Value::Opaque(_) => false,
            Value::List(items) => items.iter().all(Value::is_plain),
            Value::Record(fields) => fields.iter().all(|(_, value)| value.is_plain()),
            _ => true,
        }
    }

    /// Converts it to a Rust type.
    #[inline(always)]
    pub fn to<T: Plain>(&self) -> Result<T> {
        T::parse(self)
    }

    #[inline]
    pub fn as_number(&self) -> Option<f64> {
        match *self {
            Value::Number(number) => Some(number),
            Value::Integer(integer) => Some(integer as f64),
            _ => None,
        }
    }

    /// The error for having been given this value where something else was `expected`.
    #[cold]
    pub fn mismatch(&self, expected: impl Into<String>) -> Error {
        Error::Mismatch { expected: expected.into(), got: shorten(&self.to_string()) }
    }

    /// The items of a list.
    pub fn items(&self) -> Result<&[Value]> {
        match self {
            Value::List(items) => Ok(items),
            other => Err(other.mismatch("a list")),
        }
    }

    /// Converts each item of a list. An error names the item, counted from 1.
    fn convert_items<T>(&self, convert: impl Fn(&Value) -> Result<T>) -> Result<Vec<T>> {
        let items = self.items()?;
        let mut converted = Vec::with_capacity(items.len());
        for (index, item) in items.iter().enumerate() {
            converted.push(convert(item).map_err(|error| error.within(format_args!("item {}", index + 1)))?);
        }
        Ok(converted)
    }

    /// The fields of a table of options. Nil and `{}` have none.
    pub fn fields(&self) -> Result<&[(Text, Value)]> {
        match self {
            Value::Record(fields) => Ok(fields),
            Value::Nil => Ok(&[]),
            Value::List(items) if items.is_empty() => Ok(&[]),
            other => Err(other.mismatch("a table of named options")),
        }
    }

    /// The field `name`. It is nil if there is no such field, or if this is no record.
    #[inline]
    pub fn field(&self, name: &str) -> &Value {
        if let Value::Record(fields) = self
            && let Some((_, value)) = fields.iter().find(|(key, _)| **key == *name)
        {
            return value;
        }
        const { &Value::Nil }
    }

    /// The field `name` as a `T`, or None if it is nil. An error names the field.
    pub fn option<T: Plain>(&self, name: &str) -> Result<Option<T>> {
        self.field(name).to().map_err(|error| error.within(name))
    }

    /// Like [`Value::option`], for a field that must also be of a `kind`, such as a number within a range.
    #[inline]
    pub fn option_of<T: Plain>(&self, name: &str, kind: Kind) -> Result<Option<T>> {
        match self.field(name) {
            Value::Nil => Ok(None),
            given => kind.coerce(given).and_then(|value| value.to()).map_err(|error| error.within(name)),
        }
    }

    /// Refuses a table that has any option but the `known` ones.
    pub fn check_option_names(&self, known: &[&str]) -> Result<()> {
        for (name, _) in self.fields()? {
            if !known.contains(&&**name) {
                return Err(Error::unknown("option", name, known));
            }
        }
        Ok(())
    }

    /// A copy with each object replaced, or None if one of them has no replacement.
    pub fn map_objects(&self, replace: &mut impl FnMut(Object) -> Option<Object>) -> Option<Value> {
        match self {
            Value::Object(object) => replace(*object).map(Value::Object),
            Value::List(items) => {
                let replaced = items.iter().map(|item| item.map_objects(replace));
                Some(Value::List(replaced.collect::<Option<_>>()?))
            }
            Value::Record(fields) => {
                let replaced = fields.iter().map(|(name, value)| Some((name.clone(), value.map_objects(replace)?)));
                Some(Value::Record(replaced.collect::<Option<_>>()?))
            }
            other => Some(other.clone()),
        }
    }

    /// Interpolates from this value, at a `share` of 0, to `other` at 1. None if the two cannot be interpolated.
    pub fn mix(&self, other: &Value, share: f64) -> Option<Value> {
        match (self, other) {
            (Value::Vec3(a), Value::Vec3(b)) => Some(Value::Vec3(a.lerp(*b, share))),
            (Value::Quat(a), Value::Quat(b)) => Some(Value::Quat(rotation::slerp(*a, *b, share))),
            (Value::Mat4(a), Value::Mat4(b)) => Some(Value::Mat4(Rc::new(**a * (1.0 - share) + **b * share))),
            (Value::List(a), Value::List(b)) => mix_lists(a, b, share),
            (Value::Record(a), Value::Record(b)) => mix_records(a, b, share),
            _ => Some(Value::Number(lerp(self.as_number()?, other.as_number()?, share))),
        }
    }
}

fn mix_lists(from: &[Value], to: &[Value], share: f64) -> Option<Value> {
    if from.len() != to.len() {
        return None;
    }
    let mixed = from.iter().zip(to).map(|(a, b)| a.mix(b, share));
    Some(Value::List(mixed.collect::<Option<_>>()?))
}

/// The two must have the same field names. A field that is equal in both may be of any type.
fn mix_records(from: &[(Text, Value)], to: &[(Text, Value)], share: f64) -> Option<Value> {
    if from.len() != to.len() {
        return None;
    }
    let mut mixed = Vec::with_capacity(from.len());
    for ((name, a), (other_name, b)) in from.iter().zip(to) {
        if name != other_name {
            return None;
        }
        let value = if a == b { a.clone() } else { a.mix(b, share)? };
        mixed.push((name.clone(), value));
    }
    Some(Value::Record(mixed))
}

/// Refuses NaN, infinity and numbers so large that arithmetic on them would overflow.
#[inline]
pub fn finite(number: f64) -> Result<f64> {
    if number.abs() <= limits::MAGNITUDE { Ok(number) } else { Err(not_finite(number)) }
}

#[cold]
fn not_finite(number: f64) -> Error {
    let expected = if number.is_finite() { "a number within ±1e12" } else { "a finite number" };
    Value::Number(number).mismatch(expected)
}
