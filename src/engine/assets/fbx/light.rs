//! Reads an FBX light.

use std::f64::consts::PI;

use super::load::is_from_blender;
use super::values::{vector, within_or};
use crate::engine::assets::{Lamp, LightKind};
use crate::engine::error::Result;
use crate::engine::value::{Color, Range};

pub fn read_lamp(scene: &ufbx::Scene, light: &ufbx::Light) -> Result<Lamp> {
    let kind = match light.type_ {
        ufbx::LightType::Directional => LightKind::Sun,
        ufbx::LightType::Spot => LightKind::Spot,
        _ => LightKind::Point,
    };
    let is_sun = kind == LightKind::Sun;
    // From Blender, ufbx gives watts, which are made to light as they do through its glTF. From others, 1 is white.
    let intensity_unit = if !is_from_blender(scene) {
        1.0
    } else if is_sun {
        1.0 / PI
    } else {
        1.0 / (4.0 * PI) / (PI * Lamp::FALLOFF_SCALE)
    };
    let default = Lamp::default();
    let angle = Range::FOV.clamp(within_or(light.outer_angle, Range::POSITIVE, default.angle));
    Ok(Lamp {
        kind,
        color: Color::from_linear(vector(light.color)?),
        intensity: within_or(light.intensity * intensity_unit, Range::NOT_NEGATIVE, 0.0),
        shadows: is_sun,
        angle,
        softness: within_or(1.0 - light.inner_angle / angle, Range::SHARE, default.softness),
        range: None,
    })
}
