//! Draws the surfaces of one view: in what order, in which batches, and with which shader.

use std::collections::HashMap;
use std::rc::Rc;

use glam::Vec4;
use three_d::core::{Blend, Context, Cull, DepthTest, RenderStates, WriteMask};

use super::camera::ViewCamera;
use super::draw_list::{DrawList, Instance};
use super::gl::{Gpu, HasContext, Shader, ShaderOption, ShaderSource, raw};
use super::lighting::{FogMode, Lighting};
use super::material::{GpuMaterial, bind_render_texture};
use super::render_textures::RenderTextures;
use super::tone_mapping::ToneCurve;
use crate::engine::assets::{Alpha, Topology};
use crate::engine::error::Result;
use crate::engine::scene::Stencil;

const SHADER: ShaderSource = ShaderSource {
    name: "surface",
    vertex: concat!(include_str!("glsl/sun.glsl"), include_str!("glsl/surface.vert")),
    fragment: &[
        include_str!("glsl/tone_mapping.glsl"),
        include_str!("glsl/sun.glsl"),
        include_str!("glsl/lighting.glsl"),
        include_str!("glsl/surface.frag"),
    ],
};

/// A point of a point cloud is this many times smaller than the view's height, within these limits in pixels.
const POINTS_PER_HEIGHT: f64 = 240.0;
const MIN_POINT_SIZE: f64 = 2.0;
const MAX_POINT_SIZE: f64 = 32.0;

/// The phases of the opaque pass, in their order. The stencil is written after the plain surfaces that may hide the
/// writer, and before the surfaces that test it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    Plain,
    WritesStencil,
    /// A transparent surface writes only the stencil here. Its colour comes in the transparent pass.
    TransparentWritesStencil,
    TestsStencil,
}

impl Phase {
    /// None for a material that has no part in the opaque pass.
    fn of(material: &GpuMaterial) -> Option<Phase> {
        match material.stencil {
            Some(Stencil::Write(_)) if material.is_transparent() => Some(Phase::TransparentWritesStencil),
            _ if material.is_transparent() => None,
            Some(Stencil::Write(_)) => Some(Phase::WritesStencil),
            Some(Stencil::Equal(_)) => Some(Phase::TestsStencil),
            None => Some(Phase::Plain),
        }
    }
}

/// Instances with the same key can be drawn in one call.
#[derive(PartialEq, Eq, Hash)]
struct BatchKey {
    mesh: u64,
    material: usize,
    is_mirrored: bool,
}

impl BatchKey {
    fn of(instance: &Instance) -> BatchKey {
        BatchKey { mesh: instance.mesh.serial, material: instance.material, is_mirrored: instance.is_mirrored }
    }
}

pub struct SurfacePass<'a> {
    pub gpu: &'a Gpu,
    pub list: &'a DrawList,
    pub camera: &'a ViewCamera<'a>,
    pub lighting: &'a Lighting<'a>,
    pub render_textures: RenderTextures<'a>,
    /// The shaders that have been given this view's uniforms. It starts empty.
    pub prepared_shaders: Vec<Rc<Shader>>,
}

impl SurfacePass<'_> {
    /// Draws from near to far within each phase, since what a near surface hides is then never shaded.
    pub fn draw_opaque(&mut self, visible: &[&Instance]) -> Result<()> {
        struct Queued<'a> {
            phase: Phase,
            depth: f64,
            instance: &'a Instance,
        }
        let mut queue = Vec::new();
        for instance in visible {
            if let Some(phase) = Phase::of(self.list.material_of(instance)) {
                queue.push(Queued { phase, depth: self.camera.farthest_depth(&instance.bounds), instance });
            }
        }
        queue.sort_by(|a, b| a.phase.cmp(&b.phase).then(a.depth.total_cmp(&b.depth)));

        for batch in into_batches(queue.iter().map(|queued| queued.instance)) {
            let is_transparent = self.list.material_of(batch[0]).is_transparent();
            let write_mask = if is_transparent { WriteMask::NONE } else { WriteMask::COLOR_AND_DEPTH };
            self.draw_batch(&batch, write_mask, Blend::Disabled)?;
        }
        Ok(())
    }

    /// Draws from far to near, testing depth but not writing it.
    pub fn draw_transparent(&mut self, visible: &[&Instance]) -> Result<()> {
        let shows = |instance: &&Instance| self.list.material_of(instance).is_transparent() && instance.color.w > 0.0;
        let mut queue: Vec<&Instance> = visible.iter().copied().filter(shows).collect();
        let depth = |instance: &Instance| self.camera.depth_of(instance.bounds.centre());
        queue.sort_by(|a, b| depth(b).total_cmp(&depth(a)));

        for batch in queue.chunk_by(|a, b| BatchKey::of(a) == BatchKey::of(b)) {
            self.draw_batch(batch, WriteMask::COLOR, Blend::TRANSPARENCY)?;
        }
        Ok(())
    }

    fn draw_batch(&mut self, batch: &[&Instance], write_mask: WriteMask, blend: Blend) -> Result<()> {
        let gl = &self.gpu.context;
        let camera = self.camera;
        let first = batch[0];
        let material = self.list.material_of(first);

        let shader = self.gpu.shader(&SHADER, &self.shader_options(first))?;
        if !self.prepared_shaders.iter().any(|prepared| Rc::ptr_eq(prepared, &shader)) {
            self.set_view_uniforms(&shader);
            self.prepared_shaders.push(shader.clone());
        }
        self.set_material_uniforms(&shader, material);

        let winding = if first.is_mirrored == camera.is_mirrored() { raw::CCW } else { raw::CW };
        unsafe { gl.front_face(winding) };
        if let Some(stencil) = material.stencil {
            enable_stencil(gl, stencil);
        }
        let cull = if material.source.double_sided { Cull::None } else { Cull::Back };
        let states = RenderStates { write_mask, depth_test: DepthTest::LessOrEqual, blend, cull };
        let instances = batch.iter().map(|instance| instance.relative_to(camera.state.position));
        first.mesh.draw(gl, &shader, states, camera.viewport.rect, instances);
        unsafe {
            gl.disable(raw::STENCIL_TEST);
            gl.front_face(raw::CCW);
        }
        Ok(())
    }

    fn set_view_uniforms(&self, shader: &Shader) {
        let camera = self.camera;
        let point_size = camera.viewport.view_size.y / POINTS_PER_HEIGHT;
        shader.set("view_projection", camera.view_projection);
        shader.set("viewer", camera.viewer());
        shader.set("forward", camera.state.forward());
        shader.set("handedness", if camera.is_mirrored() { -1.0 } else { 1.0 });
        shader.set("point_size", point_size.clamp(MIN_POINT_SIZE, MAX_POINT_SIZE));
        self.lighting.set_uniforms(shader, camera);
    }

    fn set_material_uniforms(&self, shader: &Shader, material: &GpuMaterial) {
        let source = &material.source;
        let factors = Vec4::new(source.metallic, source.roughness, source.normal_scale, source.occlusion_strength);
        shader.set("factors", factors.as_dvec4());
        shader.set("emission", source.emissive.as_dvec3());
        if let Alpha::Mask(cutoff) = source.alpha {
            shader.set("alpha_cutoff", f64::from(cutoff));
        }
        material.bind_maps(shader);
        if let Some(id) = material.render_texture {
            bind_render_texture(shader, self.render_textures.get(id));
        }
    }

    /// Each option that is off spares a software rasteriser work in every pixel.
    fn shader_options(&self, instance: &Instance) -> Vec<ShaderOption> {
        let lighting = self.lighting;
        let material = self.list.material_of(instance);
        let source = &material.source;
        let is_lit = self.list.is_lit(instance);
        let is_final = self.gpu.is_final();
        // A texture that a view drew has been exposed and tone mapped already.
        let is_tone_mapped = material.render_texture.is_some() && !is_lit;
        let tone_curve = if is_tone_mapped { ToneCurve::None } else { lighting.tone_mapping.curve };
        // Fog and lamplight make slow gradients, which would show bands.
        let has_gradients = lighting.fog_mode() != FogMode::None || (is_lit && !lighting.lights.lamps.is_empty());

        let mut options = vec![
            ("LIT", is_lit.into()),
            ("FINAL", is_final.into()),
            ("GLOSSY", (is_lit && is_final && material.is_glossy()).into()),
            ("EMISSIVE", (is_lit && source.emissive.max_element() > 0.0).into()),
            ("NORMALS", (is_lit && instance.mesh.has_normals()).into()),
            ("VERTEX_COLORS", instance.mesh.has_colors().into()),
            ("TWO_SIDED", (is_lit && source.double_sided).into()),
            ("ALPHA_TEST", matches!(source.alpha, Alpha::Mask(_)).into()),
            ("POINTS", (instance.mesh.topology() == Topology::Points).into()),
            ("DITHER", (is_final && has_gradients).into()),
            ("TONE_MAPPING", tone_curve as usize),
            ("FOG", lighting.fog_mode() as usize),
        ];
        options.extend(lighting.options().map(|(name, count)| (name, if is_lit { count } else { 0 })));
        options.extend(material.map_options(is_lit, is_final));
        options
    }
}

/// Groups the instances by their key, in order of first appearance. An order by key would depend on which frames had
/// been drawn before, since a mesh's serial does.
fn into_batches<'a>(instances: impl Iterator<Item = &'a Instance>) -> Vec<Vec<&'a Instance>> {
    let mut batches = Vec::new();
    let mut batch_of_key = HashMap::new();
    for instance in instances {
        let index = *batch_of_key.entry(BatchKey::of(instance)).or_insert(batches.len());
        if index == batches.len() {
            batches.push(Vec::new());
        }
        batches[index].push(instance);
    }
    batches
}

fn enable_stencil(gl: &Context, stencil: Stencil) {
    let (test, value, on_pass) = match stencil {
        Stencil::Write(value) => (raw::ALWAYS, value, raw::REPLACE),
        Stencil::Equal(value) => (raw::EQUAL, value, raw::KEEP),
    };
    unsafe {
        gl.enable(raw::STENCIL_TEST);
        gl.stencil_func(test, value.into(), 0xff);
        gl.stencil_op(raw::KEEP, raw::KEEP, on_pass);
    }
}
