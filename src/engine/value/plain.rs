//! Conversions between Rust's types and [`Value`], with every spelling that a script may use for each type.

use std::rc::Rc;

use glam::{DMat4, DQuat, DVec2, DVec3};

use super::{ActionId, NodeId, Object, StageId, Text, TextureId, Value, ViewId, finite};
use crate::engine::error::{Result, ensure};
use crate::engine::limits;
use crate::engine::math::{Ease, Time, rotation};

/// Just under 2^53, beyond which an `f64` cannot hold every whole number.
const MAX_EXACT_INTEGER: f64 = 9e15;
/// A quaternion whose squared length is no more than this has no direction to normalise.
const MIN_SQUARED_LENGTH: f64 = 1e-24;
/// A quaternion whose squared length is this near to 1 counts as normalised.
const UNIT_TOLERANCE: f64 = 1e-12;

/// A type of plain data, which converts to a [`Value`] and back.
pub trait Plain: Sized {
    fn value(&self) -> Value;
    fn parse(value: &Value) -> Result<Self>;
}

impl Plain for Value {
    fn value(&self) -> Value {
        self.clone()
    }

    fn parse(value: &Value) -> Result<Self> {
        Ok(value.clone())
    }
}

impl Plain for () {
    #[inline]
    fn value(&self) -> Value {
        Value::Nil
    }

    fn parse(_: &Value) -> Result<Self> {
        Ok(())
    }
}

impl Plain for bool {
    #[inline]
    fn value(&self) -> Value {
        Value::Bool(*self)
    }

    #[inline(always)]
    fn parse(value: &Value) -> Result<Self> {
        match value {
            Value::Bool(flag) => Ok(*flag),
            other => Err(other.mismatch("true or false")),
        }
    }
}

impl Plain for f64 {
    #[inline]
    fn value(&self) -> Value {
        Value::Number(*self)
    }

    #[inline(always)]
    fn parse(value: &Value) -> Result<Self> {
        let number = value.as_number().ok_or_else(|| value.mismatch("a number"))?;
        finite(number)
    }
}

impl Plain for i64 {
    #[inline]
    fn value(&self) -> Value {
        Value::Integer(*self)
    }

    fn parse(value: &Value) -> Result<Self> {
        match *value {
            Value::Integer(integer) => Ok(integer),
            Value::Number(number) if number.fract() == 0.0 && number.abs() < MAX_EXACT_INTEGER => Ok(number as i64),
            _ => Err(value.mismatch("a whole number")),
        }
    }
}

impl Plain for u8 {
    fn value(&self) -> Value {
        Value::Integer(i64::from(*self))
    }

    fn parse(value: &Value) -> Result<Self> {
        u8::try_from(value.to::<i64>()?).map_err(|_| value.mismatch("a whole number from 0 to 255"))
    }
}

impl Plain for Text {
    #[inline]
    fn value(&self) -> Value {
        Value::Text(self.clone())
    }

    fn parse(value: &Value) -> Result<Self> {
        match value {
            Value::Text(text) if text.len() <= limits::TEXT_BYTES => Ok(text.clone()),
            Value::Text(_) => Err(value.mismatch(format!("text of at most {} bytes", limits::TEXT_BYTES))),
            other => Err(other.mismatch("text")),
        }
    }
}

impl Plain for Time {
    fn value(&self) -> Value {
        Value::Number(self.seconds())
    }

    fn parse(value: &Value) -> Result<Self> {
        let seconds: f64 = value.to()?;
        if !(0.0..=limits::SECONDS).contains(&seconds) {
            return Err(value.mismatch("seconds, from 0 to 1e8"));
        }
        Ok(Time::from_seconds(seconds))
    }
}

impl Plain for DVec2 {
    fn value(&self) -> Value {
        self.to_array().value()
    }

    fn parse(value: &Value) -> Result<Self> {
        match value {
            // `to_screen` and `mouse_position` give screen points as vec3s.
            Value::Vec3(point) => Ok(point.truncate()),
            other => other.to().map(DVec2::from_array),
        }
    }
}

impl Plain for DVec3 {
    #[inline]
    fn value(&self) -> Value {
        Value::Vec3(*self)
    }

    #[inline(always)]
    fn parse(value: &Value) -> Result<Self> {
        match value {
            Value::Vec3(vector) => {
                for component in vector.to_array() {
                    finite(component)?;
                }
                Ok(*vector)
            }
            other => vec3_from_table(other),
        }
    }
}

#[inline(never)]
fn vec3_from_table(value: &Value) -> Result<DVec3> {
    match value {
        Value::List(items) if items.len() == 3 => value.to().map(DVec3::from_array),
        Value::Record(fields) if fields.iter().map(|(name, _)| &**name).eq(["x", "y", "z"]) => {
            Ok(DVec3::new(value.field("x").to()?, value.field("y").to()?, value.field("z").to()?))
        }
        other => Err(other.mismatch("a vec3 or { x, y, z }")),
    }
}

impl Plain for DQuat {
    #[inline]
    fn value(&self) -> Value {
        Value::Quat(*self)
    }

    fn parse(value: &Value) -> Result<Self> {
        let quat = match value {
            Value::Quat(quat) => *quat,
            Value::List(items) if items.len() == 4 => DQuat::from_array(value.to()?),
            Value::Vec3(_) => rotation::from_euler(value.to()?),
            Value::List(items) if items.len() == 3 => rotation::from_euler(value.to()?),
            other => return Err(other.mismatch("a quat or { pitch, yaw, roll }")),
        };
        let squared_length = quat.length_squared();
        ensure!(squared_length > MIN_SQUARED_LENGTH && squared_length.is_finite(), "{value} is no rotation");
        // One that is normalised already is left alone, so that a reload carries it over bit for bit.
        let is_normalised = (squared_length - 1.0).abs() < UNIT_TOLERANCE;
        Ok(if is_normalised { quat } else { quat.normalize() })
    }
}

impl Plain for DMat4 {
    fn value(&self) -> Value {
        Value::Mat4(Rc::new(*self))
    }

    fn parse(value: &Value) -> Result<Self> {
        match value {
            Value::Mat4(matrix) => {
                for entry in matrix.to_cols_array() {
                    finite(entry)?;
                }
                Ok(**matrix)
            }
            Value::List(rows) if rows.len() == 4 => Ok(DMat4::from_cols_array_2d(&value.to()?).transpose()),
            other => Err(other.mismatch("a mat4, or four rows of four numbers")),
        }
    }
}

/// Implements [`Plain`] for an id, given its variant of [`Object`] and how an error message describes it.
macro_rules! plain_id {
    ($id:ty, $variant:ident, $description:literal) => {
        impl Plain for $id {
            fn value(&self) -> Value {
                Value::Object(Object::$variant(*self))
            }

            fn parse(value: &Value) -> Result<Self> {
                match value {
                    Value::Object(Object::$variant(id)) => Ok(*id),
                    other => Err(other.mismatch($description)),
                }
            }
        }
    };
}

plain_id!(NodeId, Node, "a node");
plain_id!(ViewId, View, "a view");
plain_id!(StageId, Stage, "a rig stage");
plain_id!(TextureId, Texture, "a texture");
plain_id!(ActionId, Action, "an action");

impl<T: Plain> Plain for Option<T> {
    fn value(&self) -> Value {
        self.as_ref().map_or(Value::Nil, T::value)
    }

    fn parse(value: &Value) -> Result<Self> {
        if value.is_nil() { Ok(None) } else { T::parse(value).map(Some) }
    }
}

impl<T: Plain> Plain for Vec<T> {
    fn value(&self) -> Value {
        Value::List(self.iter().map(T::value).collect())
    }

    fn parse(value: &Value) -> Result<Self> {
        value.convert_items(T::parse)
    }
}

impl<T: Plain, const N: usize> Plain for [T; N] {
    fn value(&self) -> Value {
        Value::List(self.iter().map(T::value).collect())
    }

    fn parse(value: &Value) -> Result<Self> {
        let mismatch = || value.mismatch(format!("a list of {N}"));
        if !matches!(value, Value::List(_)) {
            return Err(mismatch());
        }
        Vec::<T>::parse(value)?.try_into().map_err(|_| mismatch())
    }
}

impl Ease {
    /// Reads an ease from its name or its Bézier handles. Nil gives the default ease.
    pub fn parse(value: &Value) -> Result<Ease> {
        match value {
            Value::Nil => Ok(Ease::default()),
            Value::Text(name) => Ease::named(name),
            Value::List(_) => {
                let handles: [f64; 4] = value.to()?;
                let [x1, _, x2, _] = handles;
                ensure!(
                    (0.0..=1.0).contains(&x1) && (0.0..=1.0).contains(&x2),
                    "the first and third of a Bézier ease's numbers must be from 0 to 1"
                );
                Ok(Ease::Bezier(handles))
            }
            other => Err(other.mismatch("an ease: a name, four Bézier numbers or a function")),
        }
    }
}
