//! Lights placed in the world, and the choice of those that one view is drawn with.
//!
//! A view has one *key sun*, which gets the best shadows. Every other light is a *lamp*, even a second sun.

use glam::DVec3;

use crate::engine::assets::{Lamp, LightKind};
use crate::engine::scene::Scene;
use crate::engine::value::NodeId;

/// The most lamps in one view, and the most of those with shadows. `lighting.glsl` unrolls as many lamps.
const MAX_LAMPS: usize = 16;
const MAX_SHADOWED_LAMPS: usize = 4;

#[derive(Debug, Clone)]
pub struct Light {
    pub lamp: Lamp,
    pub position: DVec3,
    /// The unit direction in which it shines.
    pub direction: DVec3,
}

impl Light {
    fn new(lamp: &Lamp, position: DVec3, direction: DVec3) -> Light {
        Light { lamp: lamp.clone(), position, direction: direction.normalize_or(DVec3::NEG_Y) }
    }

    /// A node's lamp, `share` of the way from the last tick to this one.
    pub fn of_node(scene: &Scene, id: NodeId, lamp: &Lamp, share: f64) -> Light {
        let position = scene.world_matrix_between(id, share).translation;
        Light::new(lamp, position, scene.rotation_between(id, share) * DVec3::NEG_Z)
    }

    /// The sun of a scene that has no light.
    pub fn daylight() -> Light {
        let (lamp, direction) = Lamp::daylight();
        Light::new(&lamp, DVec3::ZERO, direction)
    }

    pub fn is_sun(&self) -> bool {
        self.lamp.kind == LightKind::Sun
    }

    pub fn is_point(&self) -> bool {
        self.lamp.kind == LightKind::Point
    }

    /// Its linear colour, times its intensity.
    pub fn color(&self) -> DVec3 {
        self.lamp.color.linear().truncate() * self.lamp.intensity
    }

    /// Roughly how much it adds to what a camera at `viewer` sees.
    fn importance(&self, viewer: DVec3) -> f64 {
        let distance = if self.is_sun() { 0.0 } else { self.position.distance(viewer) };
        self.color().element_sum() / (1.0 + distance * distance)
    }
}

pub struct ViewLights<'a> {
    /// The brightest sun that casts shadows, or else the brightest sun.
    pub key_sun: Option<&'a Light>,
    /// Those with shadows come first, and among those the point lights come first.
    pub lamps: Vec<&'a Light>,
    shadowed_count: usize,
}

impl<'a> ViewLights<'a> {
    /// Takes the lights that matter most to a camera at `viewer`.
    pub fn choose(lights: &'a [Light], viewer: DVec3) -> ViewLights<'a> {
        let mut lamps: Vec<_> = lights.iter().filter(|light| light.importance(viewer) > 0.0).collect();
        lamps.sort_by(|a, b| b.importance(viewer).total_cmp(&a.importance(viewer)));

        let shadowed_sun = lamps.iter().position(|light| light.is_sun() && light.lamp.shadows);
        let key_index = shadowed_sun.or_else(|| lamps.iter().position(|light| light.is_sun()));
        let key_sun = key_index.map(|index| lamps.remove(index));

        lamps.truncate(MAX_LAMPS);
        lamps.sort_by_key(|light| !light.lamp.shadows);
        let shadowed_count = lamps.iter().take(MAX_SHADOWED_LAMPS).filter(|light| light.lamp.shadows).count();
        // Sorted by kind, the lamps need no new shader when the camera's movement changes their order of importance.
        lamps[..shadowed_count].sort_by_key(|light| !light.is_point());
        ViewLights { key_sun, lamps, shadowed_count }
    }

    /// The lamps that get a shadow map.
    pub fn shadowed_lamps(&self) -> &[&'a Light] {
        &self.lamps[..self.shadowed_count]
    }
}
