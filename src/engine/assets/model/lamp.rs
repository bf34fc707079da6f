//! A light, as a model's file or a script describes it.

use glam::DVec3;

use crate::engine::value::{Color, choice};

choice!(LightKind { Sun = "sun", Point = "point", Spot = "spot" });

/// A light, which shines along its node's -Z.
#[derive(Debug, Clone, PartialEq)]
pub struct Lamp {
    pub kind: LightKind,
    pub color: Color,
    /// At 1, a white surface that faces a sun, or a lamp 3 m away, is lit to white.
    pub intensity: f64,
    pub shadows: bool,
    /// The full width of a spot's cone, in degrees.
    pub angle: f64,
    /// The share of the cone over which it fades.
    pub softness: f64,
    /// The metres at which a lamp has faded to nothing.
    pub range: Option<f64>,
}

impl Lamp {
    /// The light of a point or a spot at d metres is its intensity × this / (1 + d²).
    pub const FALLOFF_SCALE: f64 = 10.0;

    /// For a scene with no light: a sun over the left shoulder of a camera that looks down -Z, and its direction.
    pub fn daylight() -> (Lamp, DVec3) {
        let sun = Lamp { intensity: 0.9, shadows: true, ..Lamp::default() };
        (sun, DVec3::new(0.4, -0.75, -0.62))
    }
}

impl Default for Lamp {
    fn default() -> Lamp {
        Lamp {
            kind: LightKind::default(),
            color: Color::WHITE,
            intensity: 1.0,
            shadows: false,
            angle: 45.0,
            softness: 0.25,
            range: None,
        }
    }
}
