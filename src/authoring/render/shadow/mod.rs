//! Shadow maps: what casts, where the maps lie, and drawing only what has changed in them.

mod lamp;
mod maps;
mod sun;

use super::eye::Eye;
use super::gl::{Gpu, Shader, raw};
use super::lighting::{Choice, Light};
use super::set::{Prop, Set, fingerprint};
use crate::engine::assets::{Alpha, Topology};
use crate::engine::error::Result;
use crate::engine::scene::Stencil;
pub use lamp::LampShadow;
use maps::Maps;
pub use sun::SunShadow;

/// A prop that casts a shadow.
#[derive(Clone, Copy)]
struct Caster<'a> {
    prop: &'a Prop,
    /// The opacity below which a part of it lets light through, if it varies.
    cutoff: Option<f32>,
    /// Changes whenever its shadow might.
    print: u64,
}

pub struct Shadows {
    sun: Maps,
    lamps: Maps,
}

impl Shadows {
    pub fn new(gpu: &Gpu) -> Shadows {
        Shadows {
            // A level is about as deep as it is wide, so 16 bits resolve a small part of a texel.
            sun: Maps::new(gpu.quality.pick(1024, 2048), raw::DEPTH_COMPONENT16),
            lamps: Maps::new(gpu.quality.pick(512, 1024), raw::DEPTH_COMPONENT32F),
        }
    }

    pub fn begin_frame(&mut self) {
        self.sun.begin_frame();
        self.lamps.begin_frame();
    }

    /// Brings up to date the maps that a view needs for the props in `seen`. It leaves another framebuffer bound.
    pub fn cast(
        &mut self,
        gpu: &Gpu,
        (set, seen): (&Set, &[&Prop]),
        eye: &Eye,
        lights: &Choice,
    ) -> Result<(Option<SunShadow>, Vec<LampShadow>)> {
        let sun = lights.sun.filter(|sun| sun.lamp.shadows);
        let receivers: Vec<_> = seen.iter().filter(|prop| set.is_lit(prop)).map(|prop| prop.bounds).collect();
        if receivers.is_empty() || (sun.is_none() && lights.shadowed == 0) {
            return Ok((None, Vec::new()));
        }
        let layers = eye.state.layers;
        let casters = casters(set, layers);
        let sun = match sun {
            Some(sun) => {
                let casters = without_floor(&casters, set, sun, eye);
                SunShadow::cast(gpu, &mut self.sun, (set, &casters), &receivers, sun, eye)?
            }
            None => None,
        };
        let lamps = lamp::cast(gpu, &mut self.lamps, (set, &casters), &lights.lamps[..lights.shadowed], eye)?;
        Ok((sun, lamps))
    }

    pub fn bind(&self, shader: &Shader) {
        // The units before these hold a material's maps.
        for (name, unit, maps) in [("sun_maps", 5, &self.sun), ("lamp_maps", 6, &self.lamps)] {
            if let Some(texture) = maps.texture() {
                shader.sample(name, unit, texture);
            }
        }
    }
}

/// Glass casts no shadow, nor does what is unlit, such as a bulb round its lamp, or what shows only through a stencil.
fn casters(set: &Set, layers: u32) -> Vec<Caster<'_>> {
    let each = set.props.iter().filter(|prop| prop.layer & layers != 0).filter_map(|prop| {
        let look = &set.looks[prop.look];
        let cutoff = match look.material.alpha {
            Alpha::Opaque => None,
            Alpha::Mask(cutoff) => Some(cutoff),
            Alpha::Blend => Some(0.51),
        };
        let casts = prop.mesh.topology() == Topology::Triangles
            && !look.material.unlit
            && !matches!(look.stencil, Some(Stencil::Equal(_)))
            && cutoff.is_none_or(|cutoff| prop.color.w >= cutoff);
        let cutoff = cutoff.filter(|_| look.textures[0].is_some() || prop.mesh.has_colors());
        let holes = cutoff.map(|_| (look.textures[0].as_ref().map(|texture| texture.serial), prop.color.w.to_bits()));
        casts.then(|| Caster {
            prop,
            cutoff,
            print: fingerprint((prop.mesh.serial, holes), prop.place.to_cols_array()),
        })
    });
    each.collect()
}

/// Leaves out level ground with nothing under it. It would shade nothing, and stretch the maps over all its width.
fn without_floor<'a>(casters: &[Caster<'a>], set: &Set, sun: &Light, eye: &Eye) -> Vec<Caster<'a>> {
    let is_level = |prop: &Prop| prop.bounds.size().y <= 0.005 * prop.bounds.size().x.min(prop.bounds.size().z);
    let standing = set.props.iter().filter(|prop| prop.layer & eye.state.layers != 0 && !is_level(prop));
    let lowest_top = standing.map(|prop| prop.bounds.max.y).fold(eye.state.position.y, f64::min);
    // Another level surface more than a step below makes this one a roof or a deck.
    let levels = casters.iter().filter(|caster| is_level(caster.prop));
    let ground = levels.map(|caster| caster.prop.bounds.max.y + 0.1).fold(lowest_top, f64::min);
    let from_above = sun.direction.y < 0.0;
    let is_floor = |prop: &Prop| from_above && is_level(prop) && prop.bounds.max.y < ground;
    casters.iter().filter(|caster| !is_floor(caster.prop)).copied().collect()
}
