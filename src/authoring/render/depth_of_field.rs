//! Blurs a drawn view by its depths, as a thin lens would. `depth_of_field.frag` describes the four passes.

use std::rc::Rc;

use glam::{DVec4, UVec2};
use three_d::core::Context;

use super::cache::FrameCache;
use super::camera::ViewCamera;
use super::gl::{ALPHA_BLEND, FULLSCREEN_VERTEX, Gpu, OVERWRITE, PixelRect, RenderTarget, Shader, ShaderSource};
use super::tone_mapping::ToneCurve;
use crate::engine::error::Result;

const SHADER: ShaderSource = ShaderSource {
    name: "depth of field",
    vertex: FULLSCREEN_VERTEX,
    fragment: &[include_str!("glsl/tone_mapping.glsl"), include_str!("glsl/depth_of_field.frag")],
};

/// The radius of the widest blur, as a share of the view's shorter side.
const MAX_RADIUS: f64 = 0.035;
/// A tile's side, in pixels of the halved picture.
const TILE_SIDE: u32 = 8;

/// The values of the shader option `PASS`.
enum Pass {
    Halve = 0,
    Tiles = 1,
    Gather = 2,
    Composite = 3,
}

#[derive(Default)]
pub struct DepthOfField {
    /// By the size of the halved picture.
    buffers: FrameCache<UVec2, Result<Rc<Buffers>>>,
}

/// What the first three passes draw into.
struct Buffers {
    halved: RenderTarget,
    tiles: RenderTarget,
    blurred: RenderTarget,
}

impl Buffers {
    fn new(gl: &Context, half_size: UVec2) -> Result<Buffers> {
        Ok(Buffers {
            halved: RenderTarget::new(gl, half_size, false)?,
            tiles: RenderTarget::new(gl, (half_size + TILE_SIDE - 1) / TILE_SIDE, false)?,
            blurred: RenderTarget::new(gl, half_size, false)?,
        })
    }
}

impl DepthOfField {
    pub fn evict_unused(&mut self) {
        self.buffers.evict_unused();
    }

    /// Blurs the camera's part of the target, if the camera has depth of field.
    pub fn apply(&mut self, gpu: &Gpu, target: &RenderTarget, camera: &ViewCamera) -> Result<()> {
        let state = camera.state;
        let viewport = camera.viewport;
        let target_size = target.size().as_dvec2();
        // Radii are in pixels. Rays from infinitely far cross the plane of focus in a disc as wide as the aperture.
        let radius_at_infinity = state.aperture_diameter / 2.0 / camera.height_at(state.focus) * viewport.view_size.y;
        let max_radius = MAX_RADIUS * viewport.view_size.min(target_size).min_element();
        let can_blur = state.aperture_diameter > 0.0
            && radius_at_infinity.is_finite()
            && camera.projection.determinant().is_normal();
        if !can_blur {
            return Ok(());
        }

        let rect = viewport.rect;
        let half_size = (rect.size + 1) / 2;
        let buffers = self.buffers.get_or_make(half_size, || Buffers::new(&gpu.context, half_size).map(Rc::new))?;
        target.resolve_color(rect);
        target.resolve_depth(rect);

        let shader_for = |pass: Pass| -> Result<Rc<Shader>> {
            let options = [
                ("PASS", pass as usize),
                ("FINAL", gpu.is_final().into()),
                ("DITHER", 1),
                ("TONE_MAPPING", ToneCurve::None as usize),
                ("LIT", 0),
            ];
            let shader = gpu.shader(&SHADER, &options)?;
            let corner = rect.min.as_dvec2() / target_size;
            let size = rect.size.as_dvec2() / target_size;
            shader.set("view_rect", DVec4::new(corner.x, corner.y, size.x, size.y));
            shader.set("inverse_projection", camera.projection.inverse());
            shader.set("focus", state.focus);
            shader.set("blur_at_infinity", radius_at_infinity / max_radius);
            shader.set("max_radius", max_radius / 2.0);
            Ok(shader)
        };
        let draw_into = |buffer: &RenderTarget, shader: &Shader| {
            buffer.bind();
            gpu.draw_fullscreen(shader, PixelRect::whole(buffer.size()), OVERWRITE);
        };

        let shader = shader_for(Pass::Halve)?;
        shader.bind_texture("picture", 0, &target.color);
        shader.bind_texture("depths", 1, &target.depth);
        draw_into(&buffers.halved, &shader);

        let shader = shader_for(Pass::Tiles)?;
        shader.bind_texture("halved", 0, &buffers.halved.color);
        draw_into(&buffers.tiles, &shader);

        let shader = shader_for(Pass::Gather)?;
        shader.bind_texture("halved", 0, &buffers.halved.color);
        shader.bind_texture("tiles", 1, &buffers.tiles.color);
        draw_into(&buffers.blurred, &shader);

        let shader = shader_for(Pass::Composite)?;
        shader.bind_texture("blurred", 0, &buffers.blurred.color);
        shader.bind_texture("depths", 1, &target.depth);
        target.with_depth_detached(|| gpu.draw_fullscreen(&shader, rect, ALPHA_BLEND));
        Ok(())
    }
}
