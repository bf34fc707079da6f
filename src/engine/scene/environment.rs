//! The sky, the ambient light, the fog, and how light becomes colour.

use std::rc::Rc;

use crate::engine::assets::{Assets, Image};
use crate::engine::error::{Result, ensure};
use crate::engine::value::{Color, Kind, Plain, Text, Value, choice};

choice!(ToneMap { Aces = "aces", None = "none" });

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Environment {
    pub sky: Sky,
    pub ambient: Ambient,
    pub fog: Option<Fog>,
    pub hdr: bool,
    pub tone_map: ToneMap,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Sky {
    Gradient {
        top: Color,
        horizon: Color,
        bottom: Color,
    },
    Panorama(Text, Rc<Image>),
    /// +X, -X, +Y, -Y, +Z, -Z.
    Faces(Vec<(Text, Rc<Image>)>),
}

const GRADIENT: [(&str, u32); 3] = [("top", 0x4a86d0), ("horizon", 0xcfe3f2), ("bottom", 0x8d99a3)];

impl Default for Sky {
    fn default() -> Sky {
        let [top, horizon, bottom] = GRADIENT.map(|(_, rgb)| Color::hex(rgb));
        Sky::Gradient { top, horizon, bottom }
    }
}

impl Sky {
    pub fn value(&self) -> Value {
        match self {
            Sky::Gradient { top, horizon, bottom } => {
                Value::record([("top", top.value()), ("horizon", horizon.value()), ("bottom", bottom.value())])
            }
            Sky::Panorama(name, _) => name.value(),
            Sky::Faces(faces) => Value::List(faces.iter().map(|(name, _)| name.value()).collect()),
        }
    }

    pub fn load(value: &Value, assets: &Assets) -> Result<Sky> {
        match value {
            Value::Text(name) if &**name == "gradient" => Ok(Sky::default()),
            Value::Text(name) => Ok(Sky::Panorama(name.clone(), assets.image(name)?)),
            Value::List(faces) if !faces.is_empty() => {
                ensure!(faces.len() == 6, "expected six faces (+X, -X, +Y, -Y, +Z, -Z), got {}", faces.len());
                let each = value.to::<Vec<Text>>()?.into_iter().map(|name| Ok((name.clone(), assets.image(&name)?)));
                each.collect::<Result<_>>().map(Sky::Faces)
            }
            Value::Nil | Value::List(_) | Value::Record(_) => {
                value.only(&GRADIENT.map(|(name, _)| name))?;
                let [top, horizon, bottom] =
                    GRADIENT.map(|(name, rgb)| value.option(name).map(|given| given.unwrap_or(Color::hex(rgb))));
                Ok(Sky::Gradient { top: top?, horizon: horizon?, bottom: bottom? })
            }
            other => Err(other.mismatch("a panorama's file, six faces' files, or { top, horizon, bottom }")),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ambient {
    /// Slightly blue from above, and dimmer and warmer from below.
    Strength(f64),
    /// The same from all sides.
    Color(Color),
}

impl Default for Ambient {
    fn default() -> Ambient {
        Ambient::Strength(0.35)
    }
}

impl Ambient {
    /// Its linear light from below, and from above.
    pub fn halves(self) -> [glam::DVec3; 2] {
        match self {
            Ambient::Strength(strength) => {
                [[0.72, 0.62, 0.52], [0.92, 1.1, 1.42]].map(|it| glam::DVec3::from(it) * strength)
            }
            Ambient::Color(color) => [color.linear().truncate(); 2],
        }
    }
}

impl Plain for Ambient {
    fn value(&self) -> Value {
        match self {
            Ambient::Strength(strength) => strength.value(),
            Ambient::Color(color) => color.value(),
        }
    }

    fn parse(value: &Value) -> Result<Ambient> {
        match value {
            Value::Integer(_) | Value::Number(_) => Kind::NOT_NEGATIVE.coerce(value)?.to().map(Ambient::Strength),
            other => other.to().map(Ambient::Color),
        }
    }
}

/// Haze that thickens evenly from `near` to `far`, or exponentially with `density`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Fog {
    /// None for the sky's horizon.
    pub color: Option<Color>,
    pub near: f64,
    pub far: f64,
    pub density: Option<f64>,
}

impl Plain for Fog {
    fn value(&self) -> Value {
        let color = self.color.value();
        let density = self.density.value();
        Value::record([("color", color), ("near", self.near.value()), ("far", self.far.value()), ("density", density)])
    }

    fn parse(value: &Value) -> Result<Fog> {
        value.only(&["color", "near", "far", "density"])?;
        let near = value.option("near")?.unwrap_or(0.0);
        let far = value.option("far")?;
        let fog = Fog {
            color: value.option("color")?,
            near,
            far: far.unwrap_or(near + 200.0),
            density: value.option("density")?,
        };
        ensure!(fog.far > fog.near, "far must be beyond near");
        ensure!(fog.density.is_none_or(|density| density >= 0.0), "density cannot be negative");
        Ok(fog)
    }
}
