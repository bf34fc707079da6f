//! The closed set of values that cross between the world and Lua, input files, tweens and reloads.

mod ids;
mod json;
mod kind;
mod plain;

use std::fmt;
use std::rc::Rc;

use glam::{DMat4, DQuat, DVec3};

use crate::engine::error::{Error, Result, shorten};
use crate::engine::limits;
use crate::engine::math::{lerp, rotation};
pub use ids::{ActionId, Key, NodeId, Object, StageId, TextureId, ViewId, checked_id};
pub use kind::{Kind, Range};
pub(crate) use plain::choice;
pub use plain::{Color, Plain, Target};

pub type Text = Rc<str>;

/// The first of `name`, `name 2`, `name 3`... that is free, with that gap before the number.
pub fn numbered(name: &str, gap: &str, mut is_free: impl FnMut(&str) -> bool) -> String {
    let others = (2..).map(|number| format!("{name}{gap}{number}"));
    [name.to_owned()].into_iter().chain(others).find(|it| is_free(it)).unwrap_or_default()
}

#[derive(Debug, Clone, Default, PartialEq)]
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
    /// Sorted by key.
    Record(Vec<(Text, Value)>),
    /// Something that cannot leave Lua, by its type's name.
    Opaque(&'static str),
}

impl Value {
    pub fn record<const N: usize>(fields: [(&str, Value); N]) -> Value {
        let mut fields: Vec<_> = fields.into_iter().map(|(key, value)| (Text::from(key), value)).collect();
        fields.sort_by(|a, b| a.0.cmp(&b.0));
        Value::Record(fields)
    }

    pub fn is_nil(&self) -> bool {
        matches!(self, Value::Nil)
    }

    pub fn to<T: Plain>(&self) -> Result<T> {
        T::parse(self)
    }

    pub fn mismatch(&self, expected: impl Into<String>) -> Error {
        Error::Mismatch { expected: expected.into(), got: shorten(&self.to_string()) }
    }

    pub fn items(&self) -> Result<&[Value]> {
        match self {
            Value::List(items) => Ok(items),
            other => Err(other.mismatch("a list")),
        }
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

    pub fn field(&self, name: &str) -> &Value {
        let found = self.fields().ok().and_then(|fields| fields.iter().find(|(key, _)| **key == *name));
        found.map_or(const { &Value::Nil }, |(_, value)| value)
    }

    /// The field `name` as a `T`, with its name in any error.
    pub fn option<T: Plain>(&self, name: &str) -> Result<Option<T>> {
        self.field(name).to().map_err(|error| error.within(name))
    }

    /// The same for a field that must also be of a kind, such as a number within a range.
    pub fn option_of<T: Plain>(&self, name: &str, kind: Kind) -> Result<Option<T>> {
        match self.field(name) {
            Value::Nil => Ok(None),
            given => kind.coerce(given).and_then(|value| value.to()).map_err(|error| error.within(name)),
        }
    }

    /// Refuses any option but those `known`.
    pub fn only(&self, known: &[&str]) -> Result<()> {
        match self.fields()?.iter().find(|(key, _)| !known.contains(&&**key)) {
            Some((key, _)) => Err(Error::unknown("option", key, known)),
            None => Ok(()),
        }
    }

    /// A copy with each object replaced, or None if one of them has no replacement.
    pub fn map_objects(&self, map: &mut impl FnMut(Object) -> Option<Object>) -> Option<Value> {
        Some(match self {
            Value::Object(object) => Value::Object(map(*object)?),
            Value::List(items) => Value::List(items.iter().map(|item| item.map_objects(map)).collect::<Option<_>>()?),
            Value::Record(fields) => {
                let mapped = fields.iter().map(|(key, value)| Some((key.clone(), value.map_objects(map)?)));
                Value::Record(mapped.collect::<Option<_>>()?)
            }
            other => other.clone(),
        })
    }

    /// The value `u` of the way to `other`, or None if there is nothing between the two.
    pub fn mix(&self, other: &Value, u: f64) -> Option<Value> {
        Some(match (self, other) {
            (Value::Vec3(a), Value::Vec3(b)) => Value::Vec3(a.lerp(*b, u)),
            (Value::Quat(a), Value::Quat(b)) => Value::Quat(rotation::slerp(*a, *b, u)),
            (Value::Mat4(a), Value::Mat4(b)) => Value::Mat4(Rc::new(**a * (1.0 - u) + **b * u)),
            (Value::List(a), Value::List(b)) if a.len() == b.len() => {
                Value::List(a.iter().zip(b).map(|(a, b)| a.mix(b, u)).collect::<Option<_>>()?)
            }
            (Value::Record(a), Value::Record(b)) if a.iter().map(|it| &it.0).eq(b.iter().map(|it| &it.0)) => {
                let field = |((name, a), (_, b)): (&(Text, Value), &(Text, Value))| {
                    Some((name.clone(), if a == b { a.clone() } else { a.mix(b, u)? }))
                };
                Value::Record(a.iter().zip(b).map(field).collect::<Option<_>>()?)
            }
            _ => Value::Number(lerp(self.as_number()?, other.as_number()?, u)),
        })
    }

    /// Whether it is all data, with nothing in it that had to stay in Lua.
    pub fn is_plain(&self) -> bool {
        match self {
            Value::Opaque(_) => false,
            Value::List(items) => items.iter().all(Value::is_plain),
            Value::Record(fields) => fields.iter().all(|(_, field)| field.is_plain()),
            _ => true,
        }
    }

    pub fn as_number(&self) -> Option<f64> {
        match *self {
            Value::Number(number) => Some(number),
            Value::Integer(integer) => Some(integer as f64),
            _ => None,
        }
    }
}

/// Refuses NaN, infinity and numbers so large that arithmetic on them would overflow.
pub fn finite(number: f64) -> Result<f64> {
    if number.abs() <= limits::MAGNITUDE {
        return Ok(number);
    }
    Err(Value::Number(number).mismatch(if number.is_finite() { "a number within ±1e12" } else { "a finite number" }))
}

/// As Lua source, as far as that is possible.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let table =
            |parts: Vec<String>| if parts.is_empty() { "{}".into() } else { format!("{{ {} }}", parts.join(", ")) };
        let numbers = |numbers: &[f64]| numbers.iter().map(|it| it.value().to_string()).collect::<Vec<_>>().join(", ");
        match self {
            Value::Nil => write!(out, "nil"),
            Value::Bool(flag) => write!(out, "{flag}"),
            Value::Integer(integer) => write!(out, "{integer}"),
            // To 14 digits, as Lua shows its own.
            Value::Number(number) => match format!("{number:.13e}").parse().unwrap_or(*number) + 0.0 {
                plain if plain == 0.0 || (1e-4..1e15).contains(&plain.abs()) => write!(out, "{plain}"),
                extreme => write!(out, "{extreme:e}"),
            },
            Value::Text(text) => write!(out, "{text:?}"),
            Value::Vec3(v) => write!(out, "vec3({})", numbers(&v.to_array())),
            Value::Quat(q) => write!(out, "quat({})", numbers(&q.to_array())),
            Value::Mat4(m) => {
                let rows = (0..4).map(|row| m.row(row).to_array().value().to_string());
                write!(out, "mat4 {}", table(rows.collect()))
            }
            Value::Object(object) => write!(out, "{}", object.described()),
            Value::List(items) => write!(out, "{}", table(items.iter().map(Value::to_string).collect())),
            Value::Record(fields) => {
                write!(out, "{}", table(fields.iter().map(|(key, value)| format!("{key} = {value}")).collect()))
            }
            Value::Opaque(name) => write!(out, "a {name}"),
        }
    }
}
