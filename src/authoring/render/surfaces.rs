//! Drawing the props of one view: in what order, in which batches, and with which shader.

use std::collections::HashMap;
use std::rc::Rc;

use glam::{DAffine3, DMat3, DVec3, DVec4};
use three_d::core::{Blend, Cull, DepthTest, RenderStates, WriteMask};

use super::Quality;
use super::eye::Eye;
use super::gl::{Gpu, HasContext, Shader, Source, Texture, raw};
use super::lighting::{Development, Lighting};
use super::set::{Look, Prop, Set};
use super::view::Feeds;
use crate::engine::assets::{Alpha, Topology, Wrap};
use crate::engine::error::Result;
use crate::engine::scene::Stencil;

const SHADER: Source = Source {
    name: "surface",
    vertex: concat!(include_str!("glsl/sun.glsl"), include_str!("glsl/surface.vert")),
    fragment: &[
        include_str!("glsl/develop.glsl"),
        include_str!("glsl/sun.glsl"),
        include_str!("glsl/lighting.glsl"),
        include_str!("glsl/surface.frag"),
    ],
};

/// For each of a material's maps: the shader's option, its sampler, and its transform.
const MAPS: [(&str, &str, &str); 5] = [
    ("COLOR_MAP", "color_map", "color_uv"),
    ("EMISSION_MAP", "emission_map", "emission_uv"),
    ("METAL_MAP", "metal_map", "metal_uv"),
    ("NORMAL_MAP", "normal_map", "normal_uv"),
    ("OCCLUSION_MAP", "occlusion_map", "occlusion_uv"),
];

pub struct Surfaces<'a> {
    pub gpu: &'a Gpu,
    pub set: &'a Set,
    pub eye: &'a Eye<'a>,
    pub lighting: &'a Lighting<'a>,
    pub feeds: &'a Feeds<'a>,
    /// The shaders that have been given this view's uniforms.
    pub prepared: Vec<Rc<Shader>>,
}

/// Props with the same key can be drawn in one call.
fn batch(prop: &Prop) -> (u64, usize, bool) {
    (prop.mesh.serial, prop.look, prop.mirrored)
}

impl Surfaces<'_> {
    fn blends(&self, prop: &Prop) -> bool {
        self.set.looks[prop.look].material.alpha == Alpha::Blend
    }

    /// Near things first, since what they hide is then never shaded. Marks in the stencil are made after the plain
    /// surfaces that may hide them, see-through ones included, and before the surfaces that test them.
    pub fn draw_opaque(&mut self, seen: &[&Prop]) -> Result<()> {
        let stage = |prop: &Prop| match (self.set.looks[prop.look].stencil, self.blends(prop)) {
            (None, false) => Some(0),
            (Some(Stencil::Write(_)), false) => Some(1),
            (Some(Stencil::Write(_)), true) => Some(2),
            (Some(Stencil::Equal(_)), false) => Some(3),
            (_, true) => None,
        };
        let staged = seen.iter().filter_map(|prop| Some((stage(prop)?, self.eye.depths(&prop.bounds).1, *prop)));
        let mut props: Vec<_> = staged.collect();
        props.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        // In order of first appearance: an order by key would depend on which frames had come before.
        let mut batches = Vec::<Vec<&Prop>>::new();
        let mut places = HashMap::new();
        for (_, _, prop) in props {
            let place = *places.entry(batch(prop)).or_insert(batches.len());
            batches.resize_with(batches.len().max(place + 1), Vec::new);
            batches[place].push(prop);
        }
        batches.iter().try_for_each(|copies| {
            let writes = if self.blends(copies[0]) { WriteMask::NONE } else { WriteMask::COLOR_AND_DEPTH };
            self.draw(copies, writes, Blend::Disabled)
        })
    }

    /// Back to front, tested against depth but not writing it.
    pub fn draw_transparent(&mut self, seen: &[&Prop]) -> Result<()> {
        let mut props: Vec<_> = seen.iter().copied().filter(|prop| self.blends(prop) && prop.color.w > 0.0).collect();
        let depth = |prop: &Prop| self.eye.state.forward().dot(prop.bounds.centre() - self.eye.state.position);
        props.sort_by(|a, b| depth(b).total_cmp(&depth(a)));
        let mut batches = props.chunk_by(|a, b| batch(a) == batch(b));
        batches.try_for_each(|copies| self.draw(copies, WriteMask::COLOR, Blend::TRANSPARENCY))
    }

    fn draw(&mut self, copies: &[&Prop], write_mask: WriteMask, blend: Blend) -> Result<()> {
        let gl = &self.gpu.context;
        let eye = self.eye;
        let first = copies[0];
        let look = &self.set.looks[first.look];
        let material = &look.material;
        let feed = look.feed.map(|id| self.feeds.get(id));
        let shader = self.gpu.shader(&SHADER, &self.options(first))?;
        if !self.prepared.iter().any(|prepared| Rc::ptr_eq(prepared, &shader)) {
            shader.set("clip", eye.clip);
            shader.set("viewer", eye.viewer());
            shader.set("forward", eye.state.forward());
            shader.set("handedness", if eye.is_mirrored() { -1.0 } else { 1.0 });
            shader.set("point_size", (eye.pane.size.y / 240.0).clamp(2.0, 32.0));
            self.lighting.apply(&shader, eye);
            self.prepared.push(shader.clone());
        }
        let finish = [material.metallic, material.roughness, material.normal_scale, material.occlusion_strength];
        shader.set("finish", DVec4::from_array(finish.map(f64::from)));
        shader.set("emission", material.emissive.as_dvec3());
        if let Alpha::Mask(cutoff) = material.alpha {
            shader.set("cutoff", f64::from(cutoff));
        }
        apply_maps(&shader, look, feed);

        unsafe {
            gl.front_face(if first.mirrored == eye.is_mirrored() { raw::CCW } else { raw::CW });
            if let Some(stencil) = look.stencil {
                let (test, mark, on_pass) = match stencil {
                    Stencil::Write(mark) => (raw::ALWAYS, mark, raw::REPLACE),
                    Stencil::Equal(mark) => (raw::EQUAL, mark, raw::KEEP),
                };
                gl.enable(raw::STENCIL_TEST);
                gl.stencil_func(test, mark.into(), 0xff);
                gl.stencil_op(raw::KEEP, raw::KEEP, on_pass);
            }
        }
        let cull = if material.double_sided { Cull::None } else { Cull::Back };
        let states = RenderStates { write_mask, depth_test: DepthTest::LessOrEqual, blend, cull };
        let placed = |place: DAffine3| DAffine3 { translation: place.translation - eye.state.position, ..place };
        first.mesh.draw(gl, &shader, (states, eye.pane.area), copies.iter().map(|it| (placed(it.place), it.color)));
        unsafe {
            gl.disable(raw::STENCIL_TEST);
            gl.front_face(raw::CCW);
        }
        Ok(())
    }

    /// Each option that is off spares a software rasteriser work in every pixel.
    fn options(&self, prop: &Prop) -> Vec<(&'static str, usize)> {
        let look = &self.set.looks[prop.look];
        let lighting = self.lighting;
        let material = &look.material;
        let lit = self.set.is_lit(prop);
        let full = self.gpu.quality == Quality::Final;
        let glossy = material.metallic > 0.0 || material.roughness < 0.9 || look.textures[2].is_some();
        // A texture that a view drew has been exposed and tone mapped already.
        let development = if look.feed.is_some() && !lit { Development::PLAIN } else { lighting.development };
        let graded = lighting.fog_mode() > 0 || (lit && !lighting.lights.lamps.is_empty());
        let switches = [
            ("LIT", lit),
            ("FINAL", full),
            ("GLOSSY", lit && full && glossy),
            ("GLOWS", lit && material.emissive.max_element() > 0.0),
            ("NORMALS", lit && prop.mesh.has_normals()),
            ("COLORS", prop.mesh.has_colors()),
            ("TWO_SIDED", lit && material.double_sided),
            ("CUT", matches!(material.alpha, Alpha::Mask(_))),
            ("POINTS", prop.mesh.topology() == Topology::Points),
            ("DITHER", full && graded),
        ];
        let mut options: Vec<_> = switches.into_iter().map(|(name, on)| (name, usize::from(on))).collect();
        options.extend([("DEVELOP", development.mode), ("FOG", lighting.fog_mode())]);
        options.extend(lighting.options().map(|(name, value)| (name, if lit { value } else { 0 })));
        let wanted = [true, lit, lit && full, lit && full, lit && full];
        for (((name, ..), texture), wanted) in MAPS.into_iter().zip(&look.textures).zip(wanted) {
            // 1 for bytes, which in a map of colours are sRGB, and 2 for linear light.
            let kind = texture.as_ref().filter(|_| wanted).map_or(0, |texture| 1 + usize::from(texture.linear));
            options.push((name, if name == "COLOR_MAP" && look.feed.is_some() { 1 } else { kind }));
        }
        options
    }
}

/// Binds a look's textures, with `feed` in place of its colour map.
pub fn apply_maps(shader: &Shader, look: &Look, feed: Option<&Texture>) {
    for (unit, ((_, sampler, transform), texture)) in (0..).zip(MAPS.into_iter().zip(&look.textures)) {
        if let (Some(texture), Some(map)) = (texture, &look.material.maps[unit as usize]) {
            shader.sample(sampler, unit, texture);
            texture.read_as(map.wrap, map.pixelated);
            let axes = map.transform.matrix2.as_dmat2();
            let shift = map.transform.translation.as_dvec2();
            // The corner that a 2D transform leaves free says which of the two sets of coordinates to read.
            let set = shift.extend(u8::from(map.second_uvs).into());
            shader.set(transform, DMat3::from_cols(axes.x_axis.extend(0.0), axes.y_axis.extend(0.0), set));
        }
    }
    if let Some(feed) = feed {
        let (_, sampler, transform) = MAPS[0];
        shader.sample(sampler, 0, feed);
        feed.read_as([Wrap::Clamp; 2], false);
        // A texture that a view drew starts with its bottom row, so it is flipped.
        shader.set(transform, DMat3::from_cols(DVec3::X, DVec3::NEG_Y, DVec3::Y));
    }
}
