//! The light in one view: which lamps count, their shadows, the ambient light, the fog and the exposure.

use glam::{DVec3, DVec4};

use super::eye::Eye;
use super::gl::Shader;
use super::shadow::{LampShadow, Shadows, SunShadow};
use crate::engine::assets::{Lamp, LightKind};
use crate::engine::math::portable;
use crate::engine::scene::{Ambient, Environment, ToneMap};

/// Lights in one view beside the key sun, and how many of them may cast shadows. `lighting.glsl` unrolls as many.
const LAMPS: usize = 16;
const SHADOWED_LAMPS: usize = 4;

/// A lamp, placed in the world.
#[derive(Debug, Clone)]
pub struct Light {
    pub lamp: Lamp,
    pub position: DVec3,
    /// The way that it shines.
    pub direction: DVec3,
}

impl Light {
    pub fn new(lamp: &Lamp, position: DVec3, direction: DVec3) -> Light {
        Light { lamp: lamp.clone(), position, direction: direction.normalize_or(DVec3::NEG_Y) }
    }

    pub fn daylight() -> Light {
        let (lamp, way) = Lamp::daylight();
        Light::new(&lamp, DVec3::ZERO, way)
    }

    fn color(&self) -> DVec3 {
        self.lamp.color.linear().truncate() * self.lamp.intensity
    }

    /// Roughly how much it adds to what a camera at `viewer` sees.
    fn importance(&self, viewer: DVec3) -> f64 {
        let distance = if self.lamp.kind == LightKind::Sun { 0.0 } else { self.position.distance(viewer) };
        self.color().element_sum() / (1.0 + distance * distance)
    }

    /// The spot's cone. Its dot product with `(direction, 1)` is 0 at the cone's edge and 1 where the fade begins.
    fn cone(&self) -> DVec4 {
        if self.lamp.kind != LightKind::Spot {
            return DVec4::W;
        }
        let half = self.lamp.angle.to_radians() / 2.0;
        let outer = portable::cos(half);
        let inner = portable::cos(half * (1.0 - self.lamp.softness));
        self.direction.extend(-outer) / (inner - outer).max(1e-5)
    }
}

/// The lights that one view is drawn with.
pub struct Choice<'a> {
    /// The brightest sun that casts shadows, or else the brightest.
    pub sun: Option<&'a Light>,
    /// The first `shadowed` of them cast shadows.
    pub lamps: Vec<&'a Light>,
    pub shadowed: usize,
}

impl<'a> Choice<'a> {
    pub fn new(lights: &'a [Light], viewer: DVec3) -> Choice<'a> {
        let mut lamps: Vec<_> = lights.iter().filter(|light| light.importance(viewer) > 0.0).collect();
        lamps.sort_by(|a, b| b.importance(viewer).total_cmp(&a.importance(viewer)));
        let suns = lamps.iter().enumerate().filter(|(_, light)| light.lamp.kind == LightKind::Sun);
        let key = suns.min_by_key(|(_, light)| !light.lamp.shadows).map(|(index, _)| index);
        let sun = key.map(|index| lamps.remove(index));
        lamps.truncate(LAMPS);
        lamps.sort_by_key(|light| !light.lamp.shadows);
        let shadowed = lamps.iter().take(SHADOWED_LAMPS).filter(|light| light.lamp.shadows).count();
        // Lamps are sorted by kind, so that the camera can move past them without a new shader being compiled.
        lamps[..shadowed].sort_by_key(|light| light.lamp.kind != LightKind::Point);
        Choice { sun, lamps, shadowed }
    }
}

/// How linear light becomes the picture's colours.
#[derive(Debug, Clone, Copy)]
pub struct Development {
    /// As `develop.glsl` numbers them: plain, exposed, and exposed with ACES.
    pub mode: usize,
    pub exposure: f64,
}

impl Development {
    pub const PLAIN: Development = Development { mode: 0, exposure: 1.0 };

    pub fn new(environment: &Environment, stops: f64) -> Development {
        if !environment.hdr {
            return Development::PLAIN;
        }
        let mode = if environment.tone_map == ToneMap::Aces { 2 } else { 1 };
        Development { mode, exposure: portable::exp2(stops.clamp(-40.0, 40.0)) }
    }
}

pub struct Lighting<'a> {
    pub environment: &'a Environment,
    pub development: Development,
    /// The fog's colour, as linear light.
    pub fog_color: DVec3,
    pub lights: Choice<'a>,
    pub shadows: &'a Shadows,
    pub sun_shadow: Option<SunShadow>,
    /// The shadow of each lamp that casts one.
    pub lamp_shadows: Vec<LampShadow>,
}

impl Lighting<'_> {
    /// The options of a lit surface's shader.
    pub fn options(&self) -> [(&'static str, usize); 4] {
        let shadowed = &self.lights.lamps[..self.lamp_shadows.len()];
        [
            ("LEVELS", self.sun_shadow.as_ref().map_or(0, SunShadow::slots)),
            ("LAMPS", self.lights.lamps.len()),
            ("SHADOWED_LAMPS", shadowed.len()),
            ("SHADOWED_POINTS", shadowed.iter().filter(|light| light.lamp.kind == LightKind::Point).count()),
        ]
    }

    /// The kind of fog as `surface.frag` numbers it: 0 for none, 1 for linear and 2 for exponential.
    pub fn fog_mode(&self) -> usize {
        self.environment.fog.map_or(0, |fog| if fog.density.is_some() { 2 } else { 1 })
    }

    pub fn apply(&self, shader: &Shader, eye: &Eye) {
        let camera = eye.state.position;
        shader.set("exposure", self.development.exposure);
        if let Some(fog) = self.environment.fog {
            shader.set("fog_color", self.fog_color);
            shader.set("fog_start", fog.near);
            shader.set("fog_rate", fog.density.unwrap_or(1.0 / (fog.far - fog.near)));
        }
        let [below, above] = self.environment.ambient.halves();
        let lean =
            if let Ambient::Strength(_) = self.environment.ambient { DVec3::new(0.1, 0.48, 0.17) } else { DVec3::ZERO };
        shader.set("ambient_above", above);
        shader.set("ambient_below", below);
        // Off the vertical, so that two walls in the shade still differ.
        shader.set("ambient_axis", lean);

        let Choice { sun, lamps, .. } = &self.lights;
        shader.set("sun_color", sun.map_or(DVec3::ZERO, Light::color));
        shader.set("to_sun", sun.map_or(DVec3::Y, |sun| -sun.direction));
        if let Some(shadow) = &self.sun_shadow {
            shadow.apply(shader, eye);
        }
        let is_sun = |light: &Light| light.lamp.kind == LightKind::Sun;
        let place = |light: &&Light| match is_sun(light) {
            true => (-light.direction).extend(0.0),
            false => (light.position - camera).extend(1.0),
        };
        shader.set_all("lamp_place", lamps.iter().map(place));
        let color = |light: &&Light| match is_sun(light) {
            true => light.color().extend(0.0),
            false => {
                (light.color() * Lamp::REACH).extend(light.lamp.range.map_or(0.0, |range| range.max(1e-4).powi(-2)))
            }
        };
        shader.set_all("lamp_color", lamps.iter().map(color));
        shader.set_all("lamp_cone", lamps.iter().map(|light| light.cone()));

        let shadows = &self.lamp_shadows;
        shader.set_all("lamp_projection", shadows.iter().map(|shadow| shadow.matrix(camera)));
        shader.set_all("lamp_layers", shadows.iter().flat_map(|shadow| shadow.layers));
        shader.set_all("lamp_texel", shadows.iter().map(|shadow| shadow.texel));
        self.shadows.bind(shader);
    }
}
