//! The sky, the ambient light, the fog, and how light becomes colour.

use std::rc::Rc;

use glam::DVec3;

use crate::engine::assets::{Assets, Image};
use crate::engine::error::{Result, ensure};
use crate::engine::value::{Color, Kind, Plain, Text, Value, choice};

/// The sRGB colours of the default sky.
const DEFAULT_TOP: u32 = 0x4a86d0;
const DEFAULT_HORIZON: u32 = 0xcfe3f2;
const DEFAULT_BOTTOM: u32 = 0x8d99a3;

/// The linear colours of an ambient light of strength 1.
const AMBIENT_FROM_BELOW: DVec3 = DVec3::new(0.72, 0.62, 0.52);
const AMBIENT_FROM_ABOVE: DVec3 = DVec3::new(0.92, 1.1, 1.42);

/// Metres from a fog's `near` to its default `far`.
const DEFAULT_FOG_DEPTH: f64 = 200.0;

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
    /// The file's name and its image.
    Panorama(Text, Rc<Image>),
    /// The same for each face of a cube, in the order +X, -X, +Y, -Y, +Z, -Z.
    Faces(Vec<(Text, Rc<Image>)>),
}

impl Default for Sky {
    fn default() -> Sky {
        Sky::Gradient {
            top: Color::hex(DEFAULT_TOP),
            horizon: Color::hex(DEFAULT_HORIZON),
            bottom: Color::hex(DEFAULT_BOTTOM),
        }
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

    /// The sky that a script's value describes, with its images loaded.
    pub fn load(value: &Value, assets: &Assets) -> Result<Sky> {
        match value {
            Value::Text(name) if &**name == "gradient" => Ok(Sky::default()),
            Value::Text(name) => Ok(Sky::Panorama(name.clone(), assets.image(name)?)),
            Value::List(faces) if !faces.is_empty() => {
                ensure!(faces.len() == 6, "expected six faces (+X, -X, +Y, -Y, +Z, -Z), got {}", faces.len());
                let mut loaded = Vec::new();
                for name in value.to::<Vec<Text>>()? {
                    let image = assets.image(&name)?;
                    loaded.push((name, image));
                }
                Ok(Sky::Faces(loaded))
            }
            Value::Nil | Value::List(_) | Value::Record(_) => {
                value.check_option_names(&["top", "horizon", "bottom"])?;
                Ok(Sky::Gradient {
                    top: value.option("top")?.unwrap_or(Color::hex(DEFAULT_TOP)),
                    horizon: value.option("horizon")?.unwrap_or(Color::hex(DEFAULT_HORIZON)),
                    bottom: value.option("bottom")?.unwrap_or(Color::hex(DEFAULT_BOTTOM)),
                })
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
    pub fn below_and_above(self) -> [DVec3; 2] {
        match self {
            Ambient::Strength(strength) => [AMBIENT_FROM_BELOW * strength, AMBIENT_FROM_ABOVE * strength],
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
        value.check_option_names(&["color", "near", "far", "density"])?;
        let near = value.option("near")?.unwrap_or(0.0);
        let far = value.option("far")?;
        let fog = Fog {
            color: value.option("color")?,
            near,
            far: far.unwrap_or(near + DEFAULT_FOG_DEPTH),
            density: value.option("density")?,
        };
        ensure!(fog.far > fog.near, "far must be beyond near");
        ensure!(fog.density.is_none_or(|density| density >= 0.0), "density cannot be negative");
        Ok(fog)
    }
}
