//! Shadow maps: what casts, where the maps lie, and drawing only what has changed in them.

mod cascade;
mod caster;
mod lamp;
mod map_array;
mod sun;

use super::camera::ViewCamera;
use super::draw_list::{DrawList, Instance};
use super::gl::{Gpu, Shader, raw};
use super::light::ViewLights;
use super::material::MAP_COUNT;
use crate::engine::error::Result;
use crate::engine::math::Bounds;
use lamp::LampShadow;
use map_array::MapArray;
pub use sun::SunShadow;

/// The texture units before these hold a material's maps.
const SUN_UNIT: u32 = MAP_COUNT as u32;
const LAMP_UNIT: u32 = SUN_UNIT + 1;

/// The shadow maps of all views, which are kept from frame to frame.
pub struct ShadowMaps {
    sun: MapArray,
    lamps: MapArray,
}

/// Where one view's shadows are among the maps.
#[derive(Default)]
pub struct ViewShadows {
    pub sun: Option<SunShadow>,
    /// One for each of the view's shadowed lamps, or none if nothing in view receives a shadow.
    pub lamps: Vec<LampShadow>,
}

impl ShadowMaps {
    pub fn new(gpu: &Gpu) -> ShadowMaps {
        let sun_side = if gpu.is_final() { 2048 } else { 1024 };
        let lamp_side = if gpu.is_final() { 1024 } else { 512 };
        ShadowMaps {
            // A cascade is about as deep as it is wide, so 16 bits resolve a small part of a texel.
            sun: MapArray::new(sun_side, raw::DEPTH_COMPONENT16),
            lamps: MapArray::new(lamp_side, raw::DEPTH_COMPONENT32F),
        }
    }

    pub fn begin_frame(&mut self) {
        self.sun.begin_frame();
        self.lamps.begin_frame();
    }

    /// Brings up to date the maps that a view needs for its visible instances. It may leave any framebuffer bound.
    pub fn update(
        &mut self,
        gpu: &Gpu,
        list: &DrawList,
        visible: &[&Instance],
        camera: &ViewCamera,
        lights: &ViewLights,
    ) -> Result<ViewShadows> {
        let sun = lights.key_sun.filter(|sun| sun.lamp.shadows);
        let lit = visible.iter().filter(|instance| list.is_lit(instance));
        let receivers: Vec<Bounds> = lit.map(|instance| instance.bounds).collect();
        let mut shadows = ViewShadows::default();
        if receivers.is_empty() || (sun.is_none() && lights.shadowed_lamps().is_empty()) {
            return Ok(shadows);
        }
        let casters = caster::collect(list, camera.state.layers);
        if let Some(sun) = sun {
            let casters = caster::without_ground(&casters, list, sun, camera);
            shadows.sun = SunShadow::update(gpu, &mut self.sun, &casters, &receivers, sun, camera)?;
        }
        shadows.lamps = lamp::update(gpu, &mut self.lamps, &casters, lights.shadowed_lamps(), camera)?;
        Ok(shadows)
    }

    pub fn bind(&self, shader: &Shader) {
        if let Some(texture) = self.sun.texture() {
            shader.bind_texture("sun_maps", SUN_UNIT, texture);
        }
        if let Some(texture) = self.lamps.texture() {
            shader.bind_texture("lamp_maps", LAMP_UNIT, texture);
        }
    }
}

impl ViewShadows {
    pub fn set_uniforms(&self, shader: &Shader, camera: &ViewCamera) {
        if let Some(sun) = &self.sun {
            sun.set_uniforms(shader, camera);
        }
        lamp::set_uniforms(shader, &self.lamps, camera);
    }
}
