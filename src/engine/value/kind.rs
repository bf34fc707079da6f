//! [`Kind`]: which values a property accepts, and the one form in which it stores them.

use glam::{DMat4, DQuat, DVec2, DVec3};

use super::{Color, NodeId, Plain, Target, Text, Value};
use crate::engine::error::{Error, Result};
use crate::engine::limits::{self, MAGNITUDE};

/// The numbers that are allowed, both ends included.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Range {
    pub min: f64,
    pub max: f64,
    /// What an error message says was expected.
    pub description: &'static str,
}

impl Range {
    pub const ANY: Range = Range::new(-MAGNITUDE, MAGNITUDE, "a number");
    pub const POSITIVE: Range = Range::new(1e-9, MAGNITUDE, "a number above 0");
    pub const NOT_NEGATIVE: Range = Range::new(0.0, MAGNITUDE, "0 or more");
    pub const SHARE: Range = Range::new(0.0, 1.0, "a number from 0 to 1");
    pub const SECONDS: Range = Range::new(0.0, limits::SECONDS, "seconds, from 0 to 1e8");
    pub const FOV: Range = Range::new(1e-4, 179.99, "degrees, above 0 and below 180");
    pub const ELEVATION: Range = Range::new(-90.0, 90.0, "degrees, from -90 to 90");

    pub const fn new(min: f64, max: f64, description: &'static str) -> Range {
        Range { min, max, description }
    }

    /// Returns the number, or an error if it is outside the range.
    pub fn check(&self, number: f64) -> Result<f64> {
        if (self.min..=self.max).contains(&number) {
            Ok(number)
        } else {
            Err(Value::Number(number).mismatch(self.description))
        }
    }

    fn check_all(&self, numbers: &[f64]) -> Result<()> {
        for number in numbers {
            self.check(*number)?;
        }
        Ok(())
    }

    pub fn clamp(&self, number: f64) -> f64 {
        number.clamp(self.min, self.max)
    }
}

/// The type of a property or an option.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Bool,
    Number(Range),
    Integer(Range),
    Text,
    /// One of these words.
    Choice(&'static [&'static str]),
    /// Two numbers.
    Pair(Range),
    Vec3,
    /// A vec3, or one number for all three axes.
    Axes(Range),
    Rotation,
    Color,
    Matrix,
    Node,
    /// A node or a point.
    Target,
    /// A distance or a target.
    Focus,
    /// That kind, or nil.
    Optional(&'static Kind),
    List(&'static Kind),
    /// Any value. The property's setter checks it.
    Other,
}

impl Kind {
    pub const NUMBER: Kind = Kind::Number(Range::ANY);
    pub const POSITIVE: Kind = Kind::Number(Range::POSITIVE);
    pub const NOT_NEGATIVE: Kind = Kind::Number(Range::NOT_NEGATIVE);
    pub const SHARE: Kind = Kind::Number(Range::SHARE);
    pub const SECONDS: Kind = Kind::Number(Range::SECONDS);
    pub const DAMPING: Kind = Kind::Axes(Range::SECONDS);
    pub const MAYBE_TARGET: Kind = Kind::Optional(&Kind::Target);

    /// Checks a value in any of its spellings, and returns it in the form that is stored.
    pub fn coerce(&self, value: &Value) -> Result<Value> {
        Ok(match self {
            Kind::Bool => value.to::<bool>()?.value(),
            Kind::Number(range) => range.check(value.to()?)?.value(),
            Kind::Integer(range) => {
                let integer: i64 = value.to()?;
                range.check(integer as f64)?;
                integer.value()
            }
            Kind::Text => value.to::<Text>()?.value(),
            Kind::Choice(names) => match value {
                Value::Text(name) if names.contains(&&**name) => value.clone(),
                Value::Text(name) => return Err(Error::unknown("choice", name, *names)),
                other => return Err(other.mismatch(format!("one of {names:?}"))),
            },
            Kind::Pair(range) => {
                let pair = value.to::<DVec2>()?.to_array();
                range.check_all(&pair)?;
                pair.value()
            }
            Kind::Vec3 => value.to::<DVec3>()?.value(),
            Kind::Axes(range) => {
                let axes = match value {
                    Value::Integer(_) | Value::Number(_) => DVec3::splat(value.to()?),
                    Value::Vec3(_) | Value::List(_) | Value::Record(_) => value.to()?,
                    other => return Err(other.mismatch("a number or a vec3")),
                };
                range.check_all(&axes.to_array())?;
                axes.value()
            }
            Kind::Rotation => value.to::<DQuat>()?.value(),
            Kind::Color => value.to::<Color>()?.value(),
            Kind::Matrix => value.to::<DMat4>()?.value(),
            Kind::Node => value.to::<NodeId>()?.value(),
            Kind::Focus if value.as_number().is_some() => Kind::POSITIVE.coerce(value)?,
            Kind::Target | Kind::Focus => value.to::<Target>()?.value(),
            Kind::Optional(_) if value.is_nil() => Value::Nil,
            Kind::Optional(inner) => inner.coerce(value)?,
            Kind::List(inner) => Value::List(value.convert_items(|item| inner.coerce(item))?),
            Kind::Other => value.clone(),
        })
    }

    /// The nearest value that is allowed. A tween needs this when its ease overshoots.
    pub fn clamp(&self, value: Value) -> Value {
        match (self, value) {
            (Kind::Optional(inner), value) => inner.clamp(value),
            (Kind::Number(range), Value::Number(number)) => range.clamp(number).value(),
            (Kind::Integer(range), Value::Number(number)) => (range.clamp(number).round() as i64).value(),
            (Kind::Focus, Value::Number(number)) => Range::POSITIVE.clamp(number).value(),
            (Kind::Axes(range), Value::Vec3(axes)) => axes.map(|axis| range.clamp(axis)).value(),
            (Kind::Pair(range), list) => Kind::Number(*range).clamp_each(list),
            (Kind::Color, list) => Kind::SHARE.clamp_each(list),
            (Kind::List(inner), list) => inner.clamp_each(list),
            (_, value) => value,
        }
    }

    fn clamp_each(&self, list: Value) -> Value {
        match list {
            Value::List(items) => Value::List(items.into_iter().map(|item| self.clamp(item)).collect()),
            other => other,
        }
    }

    /// The kind without its [`Kind::Optional`], if it has one.
    pub fn required(self) -> Kind {
        match self {
            Kind::Optional(inner) => *inner,
            other => other,
        }
    }
}
