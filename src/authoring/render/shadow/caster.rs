//! Chooses the instances that cast shadows.

use crate::authoring::render::cache::hash_with_numbers;
use crate::authoring::render::camera::ViewCamera;
use crate::authoring::render::draw_list::{DrawList, Instance};
use crate::authoring::render::light::Light;
use crate::authoring::render::material::GpuMaterial;
use crate::engine::assets::{Alpha, Topology};
use crate::engine::scene::Stencil;

/// A transparent surface casts a shadow where it is at least this opaque. It is just over half, so that an opacity of
/// 0.5 casts none.
const TRANSPARENT_CUTOFF: f32 = 0.51;
/// An instance is level if its height is at most this share of its shorter side.
const LEVEL_THICKNESS: f64 = 0.005;
/// Metres. A level surface that is this far above another is a roof or a deck, and not ground.
const STEP_HEIGHT: f64 = 0.1;

#[derive(Clone, Copy)]
pub struct Caster<'a> {
    pub instance: &'a Instance,
    pub material: &'a GpuMaterial,
    /// The opacity below which a part of it lets light through. None if its opacity is the same all over.
    pub alpha_cutoff: Option<f32>,
    /// A hash of all that its shadow depends on.
    pub hash: u64,
}

impl<'a> Caster<'a> {
    /// Glass casts no shadow. Nor does an unlit surface, such as a bulb round its lamp, or one that shows only
    /// through a stencil.
    fn of(instance: &'a Instance, material: &'a GpuMaterial) -> Option<Caster<'a>> {
        let cutoff = match material.source.alpha {
            Alpha::Opaque => None,
            Alpha::Mask(cutoff) => Some(cutoff),
            Alpha::Blend => Some(TRANSPARENT_CUTOFF),
        };
        let opacity = instance.color.w;
        let casts = instance.mesh.topology() == Topology::Triangles
            && !material.source.unlit
            && !matches!(material.stencil, Some(Stencil::Equal(_)))
            && cutoff.is_none_or(|cutoff| opacity >= cutoff);
        if !casts {
            return None;
        }
        let texture = material.color_texture();
        let opacity_varies = texture.is_some() || instance.mesh.has_colors();
        let alpha_cutoff = if opacity_varies { cutoff } else { None };
        let holes = alpha_cutoff.map(|_| (texture.map(|texture| texture.serial), opacity.to_bits()));
        let hash = hash_with_numbers((instance.mesh.serial, holes), instance.transform.to_cols_array());
        Some(Caster { instance, material, alpha_cutoff, hash })
    }
}

/// The casters on the layers that a view sees, whether or not they are in its frustum.
pub fn collect(list: &DrawList, layers: u32) -> Vec<Caster<'_>> {
    let instances = list.instances.iter().filter(|instance| instance.is_on(layers));
    instances.filter_map(|instance| Caster::of(instance, list.material_of(instance))).collect()
}

/// Leaves out level ground with nothing under it. It would shade nothing, and stretch the sun's maps over its width.
pub fn without_ground<'a>(
    casters: &[Caster<'a>],
    list: &DrawList,
    sun: &Light,
    camera: &ViewCamera,
) -> Vec<Caster<'a>> {
    // Ground lies below the camera and below the top of everything that stands, and within a step of the lowest level.
    let mut ground_below = camera.state.position.y;
    for instance in &list.instances {
        if instance.is_on(camera.state.layers) && !is_level(instance) {
            ground_below = ground_below.min(instance.bounds.max.y);
        }
    }
    for caster in casters {
        if is_level(caster.instance) {
            ground_below = ground_below.min(caster.instance.bounds.max.y + STEP_HEIGHT);
        }
    }
    let shines_down = sun.direction.y < 0.0;
    let is_ground = |instance: &Instance| shines_down && is_level(instance) && instance.bounds.max.y < ground_below;
    casters.iter().filter(|caster| !is_ground(caster.instance)).copied().collect()
}

fn is_level(instance: &Instance) -> bool {
    let size = instance.bounds.size();
    size.y <= LEVEL_THICKNESS * size.x.min(size.z)
}
