//! Gives the surface shader one view's lighting: its lights, shadows, ambient light, fog and exposure.

use glam::{DVec3, DVec4};

use super::camera::ViewCamera;
use super::gl::{Shader, ShaderOption};
use super::light::{Light, ViewLights};
use super::shadow::{ShadowMaps, SunShadow, ViewShadows};
use super::tone_mapping::ToneMapping;
use crate::engine::assets::{Lamp, LightKind};
use crate::engine::math::portable;
use crate::engine::scene::{Ambient, Environment};

/// The default ambient light is brightest along this axis. It is off the vertical, so that two walls in the shade
/// still differ. It is about 0.5 long, because the shader adds its dot product with a normal to 0.5.
const AMBIENT_AXIS: DVec3 = DVec3::new(0.1, 0.48, 0.17);

/// The values of the shader option `FOG`.
#[derive(Clone, Copy, PartialEq)]
pub enum FogMode {
    None = 0,
    Linear = 1,
    Exponential = 2,
}

pub struct Lighting<'a> {
    pub environment: &'a Environment,
    pub tone_mapping: ToneMapping,
    /// In linear light.
    pub fog_color: DVec3,
    pub lights: ViewLights<'a>,
    pub shadows: ViewShadows,
    pub shadow_maps: &'a ShadowMaps,
}

impl Lighting<'_> {
    /// The shader options of a lit surface.
    pub fn options(&self) -> [ShaderOption; 4] {
        let shadowed = &self.lights.lamps[..self.shadows.lamps.len()];
        [
            ("CASCADES", self.shadows.sun.as_ref().map_or(0, SunShadow::shader_slots)),
            ("LAMPS", self.lights.lamps.len()),
            ("SHADOWED_LAMPS", shadowed.len()),
            ("SHADOWED_POINTS", shadowed.iter().filter(|light| light.is_point()).count()),
        ]
    }

    pub fn fog_mode(&self) -> FogMode {
        match self.environment.fog {
            None => FogMode::None,
            Some(fog) if fog.density.is_some() => FogMode::Exponential,
            Some(_) => FogMode::Linear,
        }
    }

    pub fn set_uniforms(&self, shader: &Shader, camera: &ViewCamera) {
        shader.set("exposure", self.tone_mapping.exposure);
        if let Some(fog) = self.environment.fog {
            shader.set("fog_color", self.fog_color);
            shader.set("fog_start", fog.near);
            shader.set("fog_rate", fog.density.unwrap_or(1.0 / (fog.far - fog.near)));
        }

        let ambient = &self.environment.ambient;
        let [below, above] = ambient.below_and_above();
        shader.set("ambient_above", above);
        shader.set("ambient_below", below);
        shader.set("ambient_axis", if matches!(ambient, Ambient::Strength(_)) { AMBIENT_AXIS } else { DVec3::ZERO });

        let sun = self.lights.key_sun;
        shader.set("sun_color", sun.map_or(DVec3::ZERO, Light::color));
        shader.set("to_sun", sun.map_or(DVec3::Y, |sun| -sun.direction));

        let lamps = &self.lights.lamps;
        shader.set_array("lamp_position", lamps.iter().map(|light| position_uniform(light, camera.state.position)));
        shader.set_array("lamp_color", lamps.iter().map(|light| color_uniform(light)));
        shader.set_array("lamp_cone", lamps.iter().map(|light| cone_uniform(light)));

        self.shadows.set_uniforms(shader, camera);
        self.shadow_maps.bind(shader);
    }
}

/// The lamp's position relative to the camera, with a W of 1. For a sun, the direction to it, with a W of 0.
fn position_uniform(light: &Light, camera_position: DVec3) -> DVec4 {
    if light.is_sun() { (-light.direction).extend(0.0) } else { (light.position - camera_position).extend(1.0) }
}

/// The lamp's light. W is one over its range squared, or 0 if it has no range.
fn color_uniform(light: &Light) -> DVec4 {
    if light.is_sun() {
        return light.color().extend(0.0);
    }
    let inverse_square_range = light.lamp.range.map_or(0.0, |range| range.max(1e-4).powi(-2));
    (light.color() * Lamp::FALLOFF_SCALE).extend(inverse_square_range)
}

/// A vector whose dot product with `(direction, 1)` is 0 at the edge of a spot's cone, and 1 where its fade begins.
/// For any other light the product is always 1.
fn cone_uniform(light: &Light) -> DVec4 {
    if light.lamp.kind != LightKind::Spot {
        return DVec4::W;
    }
    let half_angle = light.lamp.angle.to_radians() / 2.0;
    let outer_cosine = portable::cos(half_angle);
    let inner_cosine = portable::cos(half_angle * (1.0 - light.lamp.softness));
    light.direction.extend(-outer_cosine) / (inner_cosine - outer_cosine).max(1e-5)
}
