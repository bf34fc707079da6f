//! The key sun's cascaded shadow maps: each cascade covers one slice of the view's depth, and is wider than the last.

use glam::{DAffine3, DMat3, DVec2, DVec3, DVec4};

use super::cascade::{Cascade, light_space};
use super::caster::Caster;
use super::map_array::MapArray;
use crate::authoring::render::camera::ViewCamera;
use crate::authoring::render::gl::{Gpu, Shader};
use crate::authoring::render::light::Light;
use crate::engine::error::Result;
use crate::engine::math::Bounds;

const MAX_CASCADES: usize = 5;
/// The width of the finest cascade, in metres.
const FINEST_WIDTH: f64 = 8.0;
/// How many times wider each cascade is than the last.
const FINAL_GROWTH: f64 = 3.0;
const DRAFT_GROWTH: f64 = 4.0;
/// The count of widths that are tried. Those whose slice would show no shadow take no cascade.
const WIDTHS_TRIED: i32 = 30;
/// The share of a cascade's width that its slice may span. The rest is for the step of its centre, and for the filter.
const USABLE_WIDTH: f64 = 0.92;
/// The share of a slice's far depth after which it fades into the next. `lighting.glsl` has the same number.
const FADE_FROM: f64 = 0.85;
/// What the shader is given for an infinite depth.
const VERY_FAR: f64 = 1e30;

/// A cascade, and the view's depth up to which it is used.
struct Slice {
    cascade: Cascade,
    /// Infinite if the cascade holds every caster.
    far_depth: f64,
}

pub struct SunShadow {
    light_space: DMat3,
    /// The nearest first. There is at least one.
    slices: Vec<Slice>,
    /// The place of each slice's map in the array.
    maps: Vec<usize>,
    /// Texels along each side of a map.
    map_side: u32,
}

impl SunShadow {
    /// Brings the sun's maps up to date. None if no shadow can show. `receivers` are the boxes of the lit instances.
    pub(super) fn update(
        gpu: &Gpu,
        array: &mut MapArray,
        casters: &[Caster],
        receivers: &[Bounds],
        sun: &Light,
        camera: &ViewCamera,
    ) -> Result<Option<SunShadow>> {
        let light_space = light_space(sun.direction);
        let to_light_space = DAffine3::from_mat3(light_space);
        let caster_boxes: Vec<_> =
            casters.iter().map(|caster| caster.instance.bounds.transformed(&to_light_space)).collect();
        let growth = if gpu.is_final() { FINAL_GROWTH } else { DRAFT_GROWTH };
        let slices = plan_slices(camera, light_space, &caster_boxes, receivers, growth);

        let views: Vec<_> = slices.iter().map(|slice| slice.cascade.light_view(light_space)).collect();
        let maps = array.update(gpu, casters, &views, camera.state.layers)?;
        if slices.is_empty() {
            return Ok(None);
        }
        Ok(Some(SunShadow { light_space, slices, maps, map_side: array.side }))
    }

    /// The length of the shader's arrays. It takes only two values, so that a moving camera needs few shaders.
    pub fn shader_slots(&self) -> usize {
        if self.slices[0].far_depth.is_infinite() { 1 } else { MAX_CASCADES + 1 }
    }

    /// `sun.glsl` says what each of these holds.
    pub fn set_uniforms(&self, shader: &Shader, camera: &ViewCamera) {
        let camera_in_light_space = self.light_space * camera.state.position;
        let mut scales = Vec::with_capacity(self.shader_slots());
        let mut offsets = Vec::with_capacity(self.shader_slots());
        for (Slice { cascade, far_depth }, map) in self.slices.iter().zip(&self.maps) {
            // Clip space is two units across, and a map's coordinates are one.
            let scale = cascade.clip_scale() / 2.0;
            let texel_width = cascade.width / f64::from(self.map_side);
            let camera_on_map = (camera_in_light_space - cascade.centre) * scale + 0.5;
            scales.push(DVec4::new(scale.x, scale.z, texel_width, *map as f64));
            offsets.push(camera_on_map.extend(far_depth.min(VERY_FAR)));
        }
        // In the slots past the last cascade, every point falls off the map, and so is lit.
        scales.resize(self.shader_slots(), DVec4::ZERO);
        offsets.resize(self.shader_slots(), DVec4::new(-1.0, -1.0, 0.0, VERY_FAR));
        shader.set("sun_space", self.light_space);
        shader.set_array("cascade_scale", scales);
        shader.set_array("cascade_offset", offsets);

        let pixel_size_at = |depth: f64| camera.height_at(depth) / camera.viewport.view_size.y;
        shader.set("pixel_size", DVec2::new(pixel_size_at(0.0), pixel_size_at(1.0) - pixel_size_at(0.0)));
    }
}

/// The slices in which a shadow can show. `casters` are boxes in light space, and `receivers` are boxes in the world.
fn plan_slices(
    camera: &ViewCamera,
    light_space: DMat3,
    casters: &[Bounds],
    receivers: &[Bounds],
    growth: f64,
) -> Vec<Slice> {
    let mut slices = Vec::new();
    let all_casters = casters.iter().copied().fold(Bounds::EMPTY, Bounds::union);
    if all_casters.is_empty() {
        return slices;
    }
    let last_depth = farthest_receiver(camera, receivers);
    let mut near_depth = 0.0;
    for step in 0..WIDTHS_TRIED {
        let width = FINEST_WIDTH * growth.powi(step);
        let Some(far_depth) = deepest_slice(camera, near_depth, width * USABLE_WIDTH) else { continue };

        let to_world = |corner: DVec3| camera.state.position + camera.state.rotation * corner;
        let corners = slice_corners(camera, near_depth, far_depth).map(to_world);
        let in_world = Bounds::around(corners);
        let in_light_space = Bounds::around(corners.map(|corner| light_space * corner));
        let has_shadow = casters.iter().any(|caster| overlap(&shadow_volume(caster), &in_light_space));
        if has_shadow && receivers.iter().any(|receiver| overlap(receiver, &in_world)) {
            // A cascade of up to twice the width is worth it if it holds everything, since it is then the last.
            let round_all = Cascade::around(&all_casters, width);
            if round_all.width <= width * 2.0 {
                slices.push(Slice { cascade: round_all, far_depth: f64::INFINITY });
                break;
            }
            slices.push(Slice { cascade: Cascade::near(in_light_space.centre(), width), far_depth });
        }

        near_depth = far_depth * FADE_FROM;
        if near_depth > last_depth || slices.len() == MAX_CASCADES {
            break;
        }
    }
    slices
}

/// The greatest depth at which the camera can see a receiver.
fn farthest_receiver(camera: &ViewCamera, receivers: &[Bounds]) -> f64 {
    let farthest = receivers.iter().map(|bounds| camera.farthest_depth(bounds)).fold(0.0, f64::max);
    let optics = &camera.state.optics;
    // A custom projection has a far plane of its own.
    if optics.custom.is_some() { farthest } else { farthest.min(optics.far) }
}

/// A caster's box in light space, extended away from the light without end.
fn shadow_volume(caster: &Bounds) -> Bounds {
    Bounds { min: caster.min.with_z(f64::NEG_INFINITY), ..*caster }
}

fn overlap(a: &Bounds, b: &Bounds) -> bool {
    a.min.cmple(b.max).all() && b.min.cmple(a.max).all()
}

/// The corners of what the view shows between two depths, in camera space. The last four are the far ones.
fn slice_corners(camera: &ViewCamera, near_depth: f64, far_depth: f64) -> [DVec3; 8] {
    let viewport_and_depths = Bounds { min: DVec3::new(0.0, 0.0, near_depth), max: DVec3::new(1.0, 1.0, far_depth) };
    let unproject =
        |corner: DVec3| camera.state.optics.unproject(camera.viewport.screen_point(corner.truncate()), corner.z);
    viewport_and_depths.corners().map(unproject)
}

/// The greatest far depth at which the slice from `near_depth` is nowhere more than `diameter` across. It then fits
/// however the camera turns. None if the next slice would begin no deeper than this one.
fn deepest_slice(camera: &ViewCamera, near_depth: f64, diameter: f64) -> Option<f64> {
    const BISECTIONS: usize = 16;
    let fits = |far_depth: f64| {
        let corners = slice_corners(camera, near_depth, far_depth);
        corners.iter().all(|corner| corners[4..].iter().all(|far_corner| corner.distance(*far_corner) <= diameter))
    };
    let mut fitting = near_depth;
    let mut too_deep = near_depth + diameter;
    for _ in 0..BISECTIONS {
        let middle = (fitting + too_deep) / 2.0;
        if fits(middle) {
            fitting = middle;
        } else {
            too_deep = middle;
        }
    }
    (fitting * FADE_FROM > near_depth).then_some(fitting)
}
