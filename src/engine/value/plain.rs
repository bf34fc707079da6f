//! How typed fields become [`Value`]s, and every spelling that is taken for each type.

use std::rc::Rc;

use glam::{DMat4, DQuat, DVec2, DVec3, DVec4};

use super::{ActionId, NodeId, Object, StageId, Text, TextureId, Value, ViewId, finite};
use crate::engine::error::{Error, Result, ensure};
use crate::engine::limits;
use crate::engine::math::{Ease, Time, linear_from_srgb, rotation, srgb_from_linear};

pub trait Plain: Sized {
    fn value(&self) -> Value;
    fn parse(value: &Value) -> Result<Self>;
}

/// Implements [`Plain`] from two expressions.
macro_rules! plain {
    ($type:ty, |$this:ident| $value:expr, |$given:ident| $parse:expr) => {
        impl Plain for $type {
            fn value(&self) -> Value {
                let $this = self;
                $value
            }
            fn parse($given: &Value) -> Result<Self> {
                $parse
            }
        }
    };
}

plain!(Value, |it| it.clone(), |value| Ok(value.clone()));
plain!((), |_it| Value::Nil, |_value| Ok(()));

plain!(bool, |it| Value::Bool(*it), |value| match value {
    Value::Bool(flag) => Ok(*flag),
    other => Err(other.mismatch("true or false")),
});

plain!(f64, |it| Value::Number(*it), |value| finite(value.as_number().ok_or_else(|| value.mismatch("a number"))?));

plain!(i64, |it| Value::Integer(*it), |value| match *value {
    Value::Integer(integer) => Ok(integer),
    Value::Number(number) if number.fract() == 0.0 && number.abs() < 9e15 => Ok(number as i64),
    _ => Err(value.mismatch("a whole number")),
});

plain!(u8, |it| Value::Integer((*it).into()), |value| {
    u8::try_from(value.to::<i64>()?).map_err(|_| value.mismatch("a whole number from 0 to 255"))
});

plain!(Text, |it| Value::Text(it.clone()), |value| match value {
    Value::Text(text) if text.len() <= limits::TEXT_BYTES => Ok(text.clone()),
    Value::Text(_) => Err(value.mismatch(format!("text of at most {} bytes", limits::TEXT_BYTES))),
    other => Err(other.mismatch("text")),
});

plain!(Time, |it| Value::Number(it.seconds()), |value| match value.to::<f64>()? {
    seconds if (0.0..=limits::SECONDS).contains(&seconds) => Ok(Time::from_seconds(seconds)),
    _ => Err(value.mismatch("seconds, from 0 to 1e8")),
});

plain!(DVec2, |it| it.to_array().value(), |value| match value {
    // `to_screen` and `mouse_position` give screen points as vec3s.
    Value::Vec3(point) => Ok(point.truncate()),
    other => other.to().map(DVec2::from_array),
});

plain!(DVec3, |it| Value::Vec3(*it), |value| match value {
    Value::Vec3(v) => Ok(DVec3::new(finite(v.x)?, finite(v.y)?, finite(v.z)?)),
    Value::List(items) if items.len() == 3 => value.to().map(DVec3::from_array),
    Value::Record(fields) if fields.iter().map(|field| &*field.0).eq(["x", "y", "z"]) => {
        Ok(DVec3::new(fields[0].1.to()?, fields[1].1.to()?, fields[2].1.to()?))
    }
    other => Err(other.mismatch("a vec3 or { x, y, z }")),
});

plain!(DQuat, |it| Value::Quat(*it), |value| {
    let quat = match value {
        Value::Quat(quat) => *quat,
        Value::List(items) if items.len() == 4 => DQuat::from_array(value.to()?),
        Value::Vec3(_) => rotation::from_euler(value.to()?),
        Value::List(items) if items.len() == 3 => rotation::from_euler(value.to()?),
        other => return Err(other.mismatch("a quat or { pitch, yaw, roll }")),
    };
    let squared = quat.length_squared();
    ensure!(squared > 1e-24 && squared.is_finite(), "{value} is no rotation");
    // One that is of unit length already is left alone, so that a reload carries it over bit for bit.
    Ok(if (squared - 1.0).abs() < 1e-12 { quat } else { quat.normalize() })
});

plain!(DMat4, |it| Value::Mat4(Rc::new(*it)), |value| match value {
    Value::Mat4(matrix) =>
        matrix.to_cols_array().into_iter().try_for_each(|entry| finite(entry).map(drop)).map(|()| **matrix),
    Value::List(rows) if rows.len() == 4 => Ok(DMat4::from_cols_array_2d(&value.to()?).transpose()),
    other => Err(other.mismatch("a mat4, or four rows of four numbers")),
});

impl Ease {
    /// An ease by name or by its Bézier handles. Nil is the default one.
    pub fn parse(value: &Value) -> Result<Ease> {
        match value {
            Value::Nil => Ok(Ease::default()),
            Value::Text(name) => Ease::named(name),
            Value::List(_) => {
                let handles: [f64; 4] = value.to()?;
                let within = [handles[0], handles[2]].iter().all(|x| (0.0..=1.0).contains(x));
                ensure!(within, "the first and third of a Bézier ease's numbers must be from 0 to 1");
                Ok(Ease::Bezier(handles))
            }
            other => Err(other.mismatch("an ease: a name, four Bézier numbers or a function")),
        }
    }
}

macro_rules! handles {
    ($($id:ty => $variant:ident $words:literal),*) => {$(
        plain!($id, |it| Value::Object(Object::$variant(*it)), |value| match value {
            Value::Object(Object::$variant(id)) => Ok(*id),
            other => Err(other.mismatch($words)),
        });
    )*};
}

handles! {
    NodeId => Node "a node", ViewId => View "a view", StageId => Stage "a rig stage",
    TextureId => Texture "a texture", ActionId => Action "an action"
}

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
        let each = value.items()?.iter().zip(1..);
        each.map(|(item, n)| T::parse(item).map_err(|error| error.within(format_args!("item {n}")))).collect()
    }
}

impl<T: Plain, const N: usize> Plain for [T; N] {
    fn value(&self) -> Value {
        Value::List(self.iter().map(T::value).collect())
    }
    fn parse(value: &Value) -> Result<Self> {
        let wrong = || value.mismatch(format!("a list of {N}"));
        value.items().map_err(|_| wrong())?;
        Vec::<T>::parse(value)?.try_into().map_err(|_| wrong())
    }
}

/// A node, wherever it goes, or a point in the world.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Target {
    Node(NodeId),
    Point(DVec3),
}

impl Target {
    pub fn node(self) -> Option<NodeId> {
        match self {
            Target::Node(id) => Some(id),
            Target::Point(_) => None,
        }
    }
}

plain!(
    Target,
    |it| match it {
        Target::Node(id) => id.value(),
        Target::Point(point) => point.value(),
    },
    |value| match value {
        Value::Object(Object::Node(id)) => Ok(Target::Node(*id)),
        Value::Vec3(_) | Value::List(_) | Value::Record(_) => value.to().map(Target::Point),
        other => Err(other.mismatch("a node or a point")),
    }
);

/// Red, green and blue in sRGB, and opacity, each within 0..1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Color(pub DVec4);

impl Color {
    pub const WHITE: Color = Color(DVec4::ONE);
    pub const BLACK: Color = Color(DVec4::W);

    pub fn hex(rgb: u32) -> Color {
        Color::bytes((rgb << 8 | 0xff).to_be_bytes())
    }

    fn bytes(rgba: [u8; 4]) -> Color {
        Color(DVec4::from_array(rgba.map(|byte| f64::from(byte) / 255.0)))
    }

    /// Opaque, and no brighter than white.
    pub(crate) fn from_linear(light: DVec3) -> Color {
        Color(light.map(|linear| srgb_from_linear(linear).clamp(0.0, 1.0)).extend(1.0))
    }

    pub fn linear(self) -> DVec4 {
        self.0.truncate().map(linear_from_srgb).extend(self.0.w)
    }
}

plain!(Color, |it| it.0.to_array().value(), |value| {
    let color = match value {
        Value::Text(text) => {
            let digits = text.strip_prefix('#').filter(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()));
            digits.and_then(|digits| match (digits.len(), u32::from_str_radix(digits, 16).ok()?) {
                (6, rgb) => Some(Color::hex(rgb)),
                (8, rgba) => Some(Color::bytes(rgba.to_be_bytes())),
                _ => None,
            })
        }
        Value::List(items) if items.len() == 4 => Some(Color(DVec4::from_array(value.to()?))),
        other => other.to::<DVec3>().ok().map(|rgb| Color(rgb.extend(1.0))),
    };
    color
        .filter(|color| color.0.min_element() >= 0.0 && color.0.max_element() <= 1.0)
        .ok_or_else(|| -> Error { value.mismatch(r##"a colour: "#rrggbb", "#rrggbbaa" or { r, g, b, a } in 0..1"##) })
});

/// Declares an enum whose variants scripts choose by name. The first is the default.
macro_rules! choice {
    ($(#[$doc:meta])* $name:ident { $first:ident = $first_word:literal $(, $variant:ident = $word:literal)* $(,)? }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name {
            #[default]
            $first,
            $($variant),*
        }

        impl $name {
            pub const NAMES: &[&str] = &[$first_word $(, $word)*];

            pub fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }

            pub fn named(name: &str) -> $crate::engine::error::Result<Self> {
                match name {
                    $first_word => Ok(Self::$first),
                    $($word => Ok(Self::$variant),)*
                    other => Err($crate::engine::error::Error::unknown("choice", other, Self::NAMES)),
                }
            }
        }

        impl $crate::engine::value::Plain for $name {
            fn value(&self) -> $crate::engine::value::Value {
                $crate::engine::value::Value::Text(self.name().into())
            }
            fn parse(value: &$crate::engine::value::Value) -> $crate::engine::error::Result<Self> {
                match value {
                    $crate::engine::value::Value::Text(name) => Self::named(name),
                    other => Err(other.mismatch(format!("one of {:?}", Self::NAMES))),
                }
            }
        }
    };
}

pub(crate) use choice;
