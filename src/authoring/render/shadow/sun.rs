//! The key sun's shadow: a ladder of square maps, each covering a slice of the view's depth.
//!
//! Their sizes are fixed and their centres move in steps of many texels, so edges do not crawl as the camera moves,
//! and a map lasts for many frames.

use glam::{DAffine3, DMat3, DMat4, DVec2, DVec3, DVec4};

use super::Caster;
use super::maps::{Maps, Projector};
use crate::authoring::render::eye::Eye;
use crate::authoring::render::gl::{Gpu, Shader};
use crate::authoring::render::lighting::Light;
use crate::authoring::render::set::Set;
use crate::engine::error::Result;
use crate::engine::math::{Bounds, portable};

/// The width of the finest level, in metres.
const FINEST: f64 = 8.0;
const LEVELS: usize = 5;
/// The share of a level's depth after which it fades into the next. `lighting.glsl` has the same number.
const FADE_FROM: f64 = 0.85;

/// A box along the sun's own axes, in which Z points at the sun.
#[derive(Debug, Clone, Copy)]
pub struct Level {
    centre: DVec3,
    pub width: f64,
    depth: f64,
    /// The view's depth up to which it is used.
    until: f64,
}

impl Level {
    fn new(centre: DVec3, width: f64, depth: f64, until: f64) -> Level {
        let step = DVec3::new(width, width, depth) / 16.0;
        Level { centre: (centre / step).round() * step, width, depth, until }
    }

    /// A level that holds all of `casters`, and is at least `width` wide.
    pub fn around(casters: &Bounds, width: f64) -> Level {
        let stepped = |length: f64| portable::exp2((portable::log2(length * 1.1) * 4.0).ceil() / 4.0);
        let width = stepped(casters.size().truncate().max_element()).max(width);
        Level::new(casters.centre(), width, 2.0 * stepped(casters.size().z).max(width), f64::INFINITY)
    }

    pub fn at(centre: DVec3, width: f64, until: f64) -> Level {
        Level::new(centre, width, 2.0 * width, until)
    }

    /// The scale from the sun's axes to the map's clip space.
    fn scale(&self) -> DVec3 {
        2.0 / DVec3::new(self.width, self.width, -self.depth)
    }

    pub fn projector(&self, axes: DMat3) -> Projector {
        Projector {
            origin: axes.transpose() * self.centre,
            clip: DMat4::from_scale(self.scale()) * DMat4::from_mat3(axes),
        }
    }
}

/// From the world's axes to those of a light that shines along `direction`.
pub fn axes(direction: DVec3) -> DMat3 {
    let across = direction.cross(DVec3::Y).normalize_or(DVec3::X);
    DMat3::from_cols(across, across.cross(direction), -direction).transpose()
}

pub struct SunShadow {
    axes: DMat3,
    /// The levels, nearest first, each with its layer among the maps.
    levels: Vec<(Level, usize)>,
    side: u32,
}

impl SunShadow {
    pub(super) fn cast(
        gpu: &Gpu,
        maps: &mut Maps,
        (set, casters): (&Set, &[Caster]),
        receivers: &[Bounds],
        sun: &Light,
        eye: &Eye,
    ) -> Result<Option<SunShadow>> {
        let axes = axes(sun.direction);
        let turned = |caster: &Caster| caster.prop.bounds.transformed(&DAffine3::from_mat3(axes));
        let shades: Vec<_> = casters.iter().map(turned).collect();
        let levels = plan(eye, axes, &shades, receivers, gpu.quality.pick(4.0, 3.0));
        let projectors: Vec<_> = levels.iter().map(|level| level.projector(axes)).collect();
        let layers = maps.update(gpu, (set, casters), &projectors, eye.state.layers)?;
        Ok((!levels.is_empty()).then(|| SunShadow {
            axes,
            levels: levels.into_iter().zip(layers).collect(),
            side: maps.side,
        }))
    }

    /// The length of the shader's arrays. It takes only two values, so that a moving camera needs few shaders.
    pub fn slots(&self) -> usize {
        if self.levels[0].0.until.is_infinite() { 1 } else { LEVELS + 1 }
    }

    pub fn apply(&self, shader: &Shader, eye: &Eye) {
        let camera = self.axes * eye.state.position;
        let each = self.levels.iter().map(|(level, layer)| {
            let scale = level.scale() / 2.0;
            let shape = DVec4::new(scale.x, scale.z, level.width / f64::from(self.side), *layer as f64);
            (shape, ((camera - level.centre) * scale + 0.5).extend(level.until.min(1e30)))
        });
        // Past the last level every point falls off the map, and so is lit.
        let beyond = std::iter::repeat((DVec4::ZERO, DVec4::new(-1.0, -1.0, 0.0, 1e30)));
        let (shapes, places): (Vec<_>, Vec<_>) = each.chain(beyond).take(self.slots()).unzip();
        shader.set("sun_axes", self.axes);
        shader.set_all("level_shape", shapes);
        shader.set_all("level_place", places);
        let height = |depth: f64| {
            let edge = |y: f64| eye.state.optics.unproject(DVec2::new(0.5, y), depth);
            edge(0.0).distance(edge(1.0)) / eye.pane.size.y
        };
        shader.set("pixel_size", DVec2::new(height(0.0), height(1.0) - height(0.0)));
    }
}

/// The levels in which a shadow can show. `shades` are the casters' boxes along the sun's axes.
fn plan(eye: &Eye, axes: DMat3, shades: &[Bounds], receivers: &[Bounds], ratio: f64) -> Vec<Level> {
    let all = shades.iter().copied().fold(Bounds::EMPTY, Bounds::union);
    let farthest = receivers.iter().map(|bounds| eye.depths(bounds).1).fold(0.0, f64::max);
    let optics = &eye.state.optics;
    let farthest = if optics.custom.is_some() { farthest } else { farthest.min(optics.far) };
    let mut levels = Vec::new();
    let mut from = 0.0;
    for width in (0..30).map(|step| FINEST * ratio.powi(step)) {
        if all.is_empty() || levels.len() == LEVELS {
            break;
        }
        // The margin is for the step of the centre, and for the filter.
        let Some(until) = reach(eye, from, width * 0.46) else { continue };
        let corners = slice(eye, from, until).map(|corner| eye.state.position + eye.state.rotation * corner);
        let in_world = Bounds::around(corners);
        let in_light = Bounds::around(corners.map(|corner| axes * corner));
        let shaded = |shade: &Bounds| meet(&Bounds { min: shade.min.with_z(f64::NEG_INFINITY), ..*shade }, &in_light);
        if shades.iter().any(shaded) && receivers.iter().any(|bounds| meet(bounds, &in_world)) {
            let whole = Level::around(&all, width);
            if whole.width <= width * 2.0 {
                levels.push(whole);
                break;
            }
            levels.push(Level::at(in_light.centre(), width, until));
        }
        if until * FADE_FROM > farthest {
            break;
        }
        from = until * FADE_FROM;
    }
    levels
}

fn meet(a: &Bounds, b: &Bounds) -> bool {
    a.min.cmple(b.max).all() && b.min.cmple(a.max).all()
}

/// The corners of what the view shows between two depths, in the camera's own space.
fn slice(eye: &Eye, from: f64, until: f64) -> [DVec3; 8] {
    let shares = Bounds { min: DVec3::new(0.0, 0.0, from), max: DVec3::new(1.0, 1.0, until) }.corners();
    shares.map(|at| eye.state.optics.unproject(eye.pane.screen(at.truncate()), at.z))
}

/// The greatest depth for which the slice that begins at `from` is nowhere more than twice `radius` across, however
/// the camera is turned. None if that is no gain in depth.
fn reach(eye: &Eye, from: f64, radius: f64) -> Option<f64> {
    let fits = |until: f64| {
        let corners = slice(eye, from, until);
        corners.iter().all(|a| corners[4..].iter().all(|b| a.distance(*b) <= 2.0 * radius))
    };
    let mut low = from;
    let mut high = from + 2.0 * radius;
    for _ in 0..16 {
        let middle = (low + high) / 2.0;
        if fits(middle) { low = middle } else { high = middle }
    }
    (low * FADE_FROM > from).then_some(low)
}
