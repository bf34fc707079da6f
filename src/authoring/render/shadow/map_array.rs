//! An array of shadow maps that remembers what each map holds, and redraws only the part that has changed.
//!
//! The nearest depth wins whatever the order of drawing, so a map that is partly redrawn equals one drawn afresh.

use std::collections::HashMap;

use glam::{DMat4, DVec2, DVec3, IVec2, UVec2};
use three_d::core::{DepthTest, RenderStates, WriteMask};

use super::caster::Caster;
use crate::authoring::render::gl::{Framebuffer, Gpu, HasContext, PixelRect, ShaderSource, Texture, raw};
use crate::engine::error::Result;
use crate::engine::math::{Bounds, Frustum};

const SHADER: ShaderSource = ShaderSource {
    name: "shadow",
    vertex: include_str!("../glsl/shadow.vert"),
    fragment: &[include_str!("../glsl/shadow.frag")],
};

/// The most maps that are kept for the views of one frame. Past this, views take turns with them.
const MAX_KEPT_MAPS: usize = 12;
/// Texels by which a caster's footprint is grown, so that rounding never leaves a part of it out.
const FOOTPRINT_MARGIN: f64 = 2.0;
/// The arguments of `glPolygonOffset`. A surface that slants from the light is moved back by a little more than the
/// depth that it gains across a texel, so that it does not shade itself.
const SLOPE_BIAS: f32 = 1.25;
const CONSTANT_BIAS: f32 = 2.0;

/// The light's view of the scene for one map.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LightView {
    pub origin: DVec3,
    /// Takes points that are relative to `origin` to the map's clip space.
    pub view_projection: DMat4,
}

impl LightView {
    fn is_orthographic(&self) -> bool {
        self.view_projection.row(3).truncate() == DVec3::ZERO
    }

    /// The texels that a box may cover, on a map that has `side` of them each way.
    fn footprint(&self, bounds: &Bounds, side: u32) -> PixelRect {
        let mut min = DVec2::INFINITY;
        let mut max = DVec2::NEG_INFINITY;
        for corner in bounds.corners() {
            let clip = self.view_projection * (corner - self.origin).extend(1.0);
            if clip.w <= 0.0 {
                // The box reaches behind the light.
                return PixelRect::whole(UVec2::splat(side));
            }
            let texel = (DVec2::new(clip.x, clip.y) / clip.w + 1.0) / 2.0 * f64::from(side);
            min = min.min(texel);
            max = max.max(texel);
        }
        let on_map = |texel: DVec2| texel.as_ivec2().clamp(IVec2::ZERO, IVec2::splat(side as i32));
        PixelRect::from_corners(on_map(min - FOOTPRINT_MARGIN), on_map(max + (FOOTPRINT_MARGIN + 1.0)))
    }
}

/// What a map was drawn for.
#[derive(Clone, Copy, PartialEq)]
struct MapKey {
    view: LightView,
    /// The mask of the scene's layers.
    layers: u32,
}

/// The texels that each caster in a map covers, by the caster's hash.
type Footprints = HashMap<u64, PixelRect>;

#[derive(Default)]
struct MapState {
    /// None if it holds nothing.
    key: Option<MapKey>,
    footprints: Footprints,
    last_update: u64,
}

struct Storage {
    texture: Texture,
    framebuffer: Framebuffer,
}

pub struct MapArray {
    /// Texels along each side of a map.
    pub side: u32,
    depth_format: u32,
    /// None until a map is needed.
    storage: Option<Storage>,
    maps: Vec<MapState>,
    /// The count of calls to `update`, and that count at the start of this frame.
    updates: u64,
    updates_before_frame: u64,
}

impl MapArray {
    pub fn new(side: u32, depth_format: u32) -> MapArray {
        MapArray { side, depth_format, storage: None, maps: Vec::new(), updates: 0, updates_before_frame: 0 }
    }

    pub fn texture(&self) -> Option<&Texture> {
        self.storage.as_ref().map(|storage| &storage.texture)
    }

    pub fn begin_frame(&mut self) {
        self.updates_before_frame = self.updates;
    }

    /// Brings a map of the casters up to date for each view, and returns those maps' places in the array.
    /// `layers` is the mask that the casters were chosen by.
    pub fn update(&mut self, gpu: &Gpu, casters: &[Caster], views: &[LightView], layers: u32) -> Result<Vec<usize>> {
        self.updates += 1;
        let is_wanted = |map: &MapState| map.key.is_some_and(|key| key.layers == layers && views.contains(&key.view));
        // The maps of this frame's earlier views are kept too, as far as there is room, for the next frame to reuse.
        let is_earlier_views = |map: &&MapState| map.last_update > self.updates_before_frame && !is_wanted(map);
        let earlier_count = self.maps.iter().filter(is_earlier_views).count();
        let needed = (earlier_count + views.len()).min(MAX_KEPT_MAPS).max(views.len());
        if needed > self.maps.len() {
            self.reallocate(gpu, needed)?;
        }
        // Marking these first keeps one of them from being taken for another view below.
        for map in self.maps.iter_mut().filter(|map| is_wanted(map)) {
            map.last_update = self.updates;
        }
        views.iter().map(|view| self.update_map(gpu, casters, MapKey { view: *view, layers })).collect()
    }

    /// Replaces the array with one of `count` empty maps. The old one is freed first, to leave room.
    fn reallocate(&mut self, gpu: &Gpu, count: usize) -> Result<()> {
        self.storage = None;
        self.maps.clear();
        let texture = Texture::shadow_maps(&gpu.context, self.side, count, self.depth_format)?;
        self.storage = Some(Storage { texture, framebuffer: Framebuffer::new(&gpu.context)? });
        self.maps.resize_with(count, MapState::default);
        Ok(())
    }

    /// Updates the map that has this key, or else the one that was least recently used. Returns its place.
    fn update_map(&mut self, gpu: &Gpu, casters: &[Caster], key: MapKey) -> Result<usize> {
        let index = (0..self.maps.len())
            .min_by_key(|index| (self.maps[*index].key != Some(key), self.maps[*index].last_update))
            .expect("there is a map for each view");
        // If drawing fails, the map is left marked as holding nothing.
        let old = std::mem::take(&mut self.maps[index]);
        let old_footprints = if old.key == Some(key) { Some(&old.footprints) } else { None };

        let frustum = Frustum::new(&key.view.view_projection, key.view.origin).without_near();
        let mut in_view: Vec<&Caster> =
            casters.iter().filter(|caster| frustum.touches(&caster.instance.bounds)).collect();
        let footprint_of = |caster: &Caster| match old_footprints.and_then(|old| old.get(&caster.hash)) {
            Some(known) => *known,
            None => key.view.footprint(&caster.instance.bounds, self.side),
        };
        let footprints: Footprints = in_view.iter().map(|caster| (caster.hash, footprint_of(caster))).collect();

        let stale = match old_footprints {
            Some(old) => changed_rect(old, &footprints),
            None => Some(self.whole_map()),
        };
        if let Some(stale) = stale {
            in_view.retain(|caster| footprints[&caster.hash].overlaps(stale));
            in_view.sort_by_key(|caster| BatchKey::of(caster));
            self.redraw(gpu, index, stale, &in_view, &key.view)?;
        }
        self.maps[index] = MapState { key: Some(key), footprints, last_update: self.updates };
        Ok(index)
    }

    fn whole_map(&self) -> PixelRect {
        PixelRect::whole(UVec2::splat(self.side))
    }

    /// Clears a rectangle of one map, and draws the casters in it.
    fn redraw(&self, gpu: &Gpu, index: usize, rect: PixelRect, casters: &[&Caster], view: &LightView) -> Result<()> {
        let Some(Storage { texture, framebuffer }) = &self.storage else { return Ok(()) };
        let gl = &gpu.context;
        let whole = self.whole_map();
        framebuffer.bind();
        gl.set_write_mask(WriteMask::DEPTH);
        unsafe {
            gl.framebuffer_texture_layer(raw::FRAMEBUFFER, raw::DEPTH_ATTACHMENT, Some(texture.id), 0, index as i32);
            gl.draw_buffer(raw::NONE);
            gl.read_buffer(raw::NONE);
            gl.clear_depth(1.0);
        }
        framebuffer.check_complete(whole.size)?;
        let clear_and_draw = || {
            unsafe { gl.clear(raw::DEPTH_BUFFER_BIT) };
            draw_casters(gpu, casters, view, whole)
        };
        if rect == whole { clear_and_draw() } else { rect.scissor(gl, clear_and_draw) }
    }
}

/// The rectangle round every caster that has come or gone. One that has moved has a new hash, and so has done both.
fn changed_rect(old: &Footprints, new: &Footprints) -> Option<PixelRect> {
    let gone = old.iter().filter(|(hash, _)| !new.contains_key(hash));
    let come = new.iter().filter(|(hash, _)| !old.contains_key(hash));
    gone.chain(come).map(|(_, rect)| *rect).reduce(PixelRect::union)
}

/// Casters with the same key are drawn in one call.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct BatchKey {
    mesh: u64,
    /// The material matters only if it has holes.
    material: Option<usize>,
}

impl BatchKey {
    fn of(caster: &Caster) -> BatchKey {
        let material = caster.alpha_cutoff.map(|_| caster.instance.material);
        BatchKey { mesh: caster.instance.mesh.serial, material }
    }
}

/// The casters must be sorted by their [`BatchKey`].
fn draw_casters(gpu: &Gpu, casters: &[&Caster], view: &LightView, viewport: PixelRect) -> Result<()> {
    let gl = &gpu.context;
    unsafe {
        gl.enable(raw::POLYGON_OFFSET_FILL);
        gl.polygon_offset(SLOPE_BIAS, CONSTANT_BIAS);
        // What lies between a sun and its map's near plane still casts, so it is clamped to that plane, not clipped.
        if view.is_orthographic() {
            gl.enable(raw::DEPTH_CLAMP);
        }
    }
    let mut batches = casters.chunk_by(|a, b| BatchKey::of(a) == BatchKey::of(b));
    let result = batches.try_for_each(|batch| draw_batch(gpu, batch, view, viewport));
    unsafe {
        gl.disable(raw::POLYGON_OFFSET_FILL);
        gl.disable(raw::DEPTH_CLAMP);
    }
    result
}

fn draw_batch(gpu: &Gpu, batch: &[&Caster], view: &LightView, viewport: PixelRect) -> Result<()> {
    let first = batch[0];
    let mesh = &first.instance.mesh;
    let has_holes = first.alpha_cutoff.is_some();
    let options = [
        ("ALPHA_TEST", has_holes.into()),
        ("COLOR_MAP", (has_holes && first.material.color_texture().is_some()).into()),
        ("VERTEX_COLORS", (has_holes && mesh.has_colors()).into()),
    ];
    let shader = gpu.shader(&SHADER, &options)?;
    shader.set("view_projection", view.view_projection);
    if let Some(cutoff) = first.alpha_cutoff {
        shader.set("alpha_cutoff", f64::from(cutoff));
        first.material.bind_maps(&shader);
    }
    let states = RenderStates { write_mask: WriteMask::DEPTH, depth_test: DepthTest::Less, ..RenderStates::default() };
    let instances = batch.iter().map(|caster| caster.instance.relative_to(view.origin));
    mesh.draw(&gpu.context, &shader, states, viewport, instances);
    Ok(())
}
