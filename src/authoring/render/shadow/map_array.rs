//! A stack of shadow maps that remembers what each one holds, and redraws only the part that has changed.
//!
//! The nearest depth wins whatever the order of drawing, so a mended map equals one drawn afresh.

use std::collections::HashMap;

use glam::{DAffine3, DMat4, DVec2, DVec3, IVec2, UVec2};
use three_d::core::{DepthTest, RenderStates, WriteMask};

use super::Caster;
use crate::authoring::render::gl::{Area, Framebuffer, Gpu, HasContext, Source, Texture, raw};
use crate::authoring::render::set::Set;
use crate::authoring::render::surfaces::apply_maps;
use crate::engine::error::Result;
use crate::engine::math::Bounds;
use crate::engine::math::Frustum;

const SHADER: Source = Source {
    name: "shadow",
    vertex: include_str!("../glsl/shadow.vert"),
    fragment: &[include_str!("../glsl/shadow.frag")],
};

/// Maps kept for the views of one frame. Past this, views take turns with them.
const KEPT: usize = 12;

/// The light's view of the scene for one map.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Projector {
    pub origin: DVec3,
    /// Takes points relative to `origin` to the map's clip space.
    pub clip: DMat4,
}

impl Projector {
    /// Whether the rays are parallel. Casters in front of the near plane are then clamped to it, not clipped.
    fn is_parallel(&self) -> bool {
        self.clip.row(3).truncate() == DVec3::ZERO
    }

    /// The texels that a box may cover, as their least and greatest corners.
    fn footprint(&self, bounds: &Bounds, side: u32) -> [IVec2; 2] {
        let mut low = DVec2::INFINITY;
        let mut high = DVec2::NEG_INFINITY;
        for corner in bounds.corners() {
            let clip = self.clip * (corner - self.origin).extend(1.0);
            if clip.w <= 0.0 {
                return [IVec2::ZERO, IVec2::splat(side as i32)];
            }
            let texel = (DVec2::new(clip.x, clip.y) / clip.w + 1.0) / 2.0 * f64::from(side);
            low = low.min(texel);
            high = high.max(texel);
        }
        [low - 2.0, high + 3.0].map(|corner| corner.as_ivec2().clamp(IVec2::ZERO, IVec2::splat(side as i32)))
    }
}

#[derive(Default)]
struct Layer {
    /// The projector and the mask of the scene's layers that it was drawn for.
    key: Option<(Projector, u32)>,
    /// The texels that each caster covers, keyed by the caster's hash.
    holds: HashMap<u64, [IVec2; 2]>,
    /// The turn in which it was last used.
    used: u64,
}

pub struct Maps {
    pub side: u32,
    format: u32,
    stack: Option<(Texture, Framebuffer)>,
    layers: Vec<Layer>,
    /// `turn` counts the calls of `update`, and `frame_began` is its value at the start of this frame.
    turn: u64,
    frame_began: u64,
}

impl Maps {
    pub fn new(side: u32, format: u32) -> Maps {
        Maps { side, format, stack: None, layers: Vec::new(), turn: 0, frame_began: 0 }
    }

    pub fn texture(&self) -> Option<&Texture> {
        self.stack.as_ref().map(|(texture, _)| texture)
    }

    pub fn begin_frame(&mut self) {
        self.frame_began = self.turn;
    }

    /// Makes a map of the casters for each projector, and returns the layers that hold them.
    pub fn update(
        &mut self,
        gpu: &Gpu,
        (set, casters): (&Set, &[Caster]),
        projectors: &[Projector],
        mask: u32,
    ) -> Result<Vec<usize>> {
        self.turn += 1;
        let asked = |layer: &Layer| layer.key.is_some_and(|key| key.1 == mask && projectors.contains(&key.0));
        let others = self.layers.iter().filter(|layer| layer.used > self.frame_began && !asked(layer)).count();
        let wanted = (others + projectors.len()).min(KEPT).max(projectors.len());
        if wanted > self.layers.len() {
            self.stack = None;
            self.layers = Vec::new();
            let texture = Texture::shadows(&gpu.context, self.side, wanted, self.format)?;
            self.stack = Some((texture, Framebuffer::new(&gpu.context)?));
            self.layers.resize_with(wanted, Layer::default);
        }
        self.layers.iter_mut().filter(|layer| asked(layer)).for_each(|layer| layer.used = self.turn);

        let each = projectors.iter().map(|projector| {
            let key = Some((*projector, mask));
            let best = (0..self.layers.len()).min_by_key(|n| (self.layers[*n].key != key, self.layers[*n].used));
            let index = best.expect("there is a layer for each projector");
            // If drawing fails, the layer is left marked as holding nothing.
            let before = std::mem::take(&mut self.layers[index]);
            let holds =
                self.draw(gpu, (set, casters), projector, index, (before.key == key).then_some(before.holds))?;
            self.layers[index] = Layer { key, holds, used: self.turn };
            Ok(index)
        });
        each.collect()
    }

    fn draw(
        &self,
        gpu: &Gpu,
        (set, casters): (&Set, &[Caster]),
        projector: &Projector,
        layer: usize,
        held: Option<HashMap<u64, [IVec2; 2]>>,
    ) -> Result<HashMap<u64, [IVec2; 2]>> {
        let frustum = Frustum::new(&projector.clip, projector.origin).without_near();
        let footprint = |caster: &Caster| {
            let known = held.as_ref().and_then(|held| held.get(&caster.print).copied());
            known.unwrap_or_else(|| projector.footprint(&caster.prop.bounds, self.side))
        };
        let within: Vec<_> = casters.iter().filter(|caster| frustum.touches(&caster.prop.bounds)).collect();
        let holds: HashMap<_, _> = within.iter().map(|caster| (caster.print, footprint(caster))).collect();

        let whole = Area::whole(UVec2::splat(self.side));
        let stale = match &held {
            None => Some([whole.min, whole.max()]),
            Some(held) => {
                let gone = held.iter().filter(|(print, _)| !holds.contains_key(print));
                let changed = gone.chain(holds.iter().filter(|(print, _)| !held.contains_key(print)));
                changed.map(|(_, corners)| *corners).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
            }
        };
        let (Some([min, max]), Some((texture, framebuffer))) = (stale, &self.stack) else { return Ok(holds) };
        let overlaps = |[low, high]: [IVec2; 2]| low.cmplt(max).all() && high.cmpgt(min).all();
        let mut drawn: Vec<_> = within.into_iter().filter(|caster| overlaps(holds[&caster.print])).collect();
        drawn.sort_by_key(|caster| batch(caster));

        let gl = &gpu.context;
        framebuffer.bind();
        gl.set_write_mask(WriteMask::DEPTH);
        unsafe {
            gl.framebuffer_texture_layer(raw::FRAMEBUFFER, raw::DEPTH_ATTACHMENT, Some(texture.id), 0, layer as i32);
            gl.draw_buffer(raw::NONE);
            gl.read_buffer(raw::NONE);
            gl.clear_depth(1.0);
        }
        framebuffer.check(whole.size)?;
        let redraw = || {
            unsafe { gl.clear(raw::DEPTH_BUFFER_BIT) };
            draw_casters(gpu, set, &drawn, projector, whole)
        };
        let stale = Area { min, size: (max - min).as_uvec2() };
        if stale == whole { redraw() } else { stale.confine(gl, redraw) }?;
        Ok(holds)
    }
}

/// Casters with the same key are drawn in one call.
fn batch(caster: &Caster) -> (u64, Option<usize>) {
    (caster.prop.mesh.serial, caster.cutoff.map(|_| caster.prop.look))
}

fn draw_casters(gpu: &Gpu, set: &Set, casters: &[&Caster], projector: &Projector, area: Area) -> Result<()> {
    let gl = &gpu.context;
    let states = RenderStates { write_mask: WriteMask::DEPTH, depth_test: DepthTest::Less, ..RenderStates::default() };
    unsafe {
        // A surface that slants from the light is moved back by what it deepens across a texel.
        gl.enable(raw::POLYGON_OFFSET_FILL);
        gl.polygon_offset(1.25, 2.0);
        if projector.is_parallel() {
            gl.enable(raw::DEPTH_CLAMP);
        }
    }
    let drawn = casters.chunk_by(|a, b| batch(a) == batch(b)).try_for_each(|copies| {
        let first = copies[0].prop;
        let cutoff = copies[0].cutoff;
        let look = &set.looks[first.look];
        let options = [
            ("CUT", cutoff.is_some()),
            ("COLOR_MAP", cutoff.is_some() && look.textures[0].is_some()),
            ("COLORS", cutoff.is_some() && first.mesh.has_colors()),
        ];
        let shader = gpu.shader(&SHADER, &options.map(|(name, on)| (name, on.into())))?;
        shader.set("clip", projector.clip);
        if let Some(cutoff) = cutoff {
            shader.set("cutoff", f64::from(cutoff));
            apply_maps(&shader, look, None);
        }
        let placed = |place: DAffine3| DAffine3 { translation: place.translation - projector.origin, ..place };
        first.mesh.draw(gl, &shader, (states, area), copies.iter().map(|it| (placed(it.prop.place), it.prop.color)));
        Ok(())
    });
    unsafe {
        gl.disable(raw::POLYGON_OFFSET_FILL);
        gl.disable(raw::DEPTH_CLAMP);
    }
    drawn
}
