//! Draws one view into its rectangle: shadows, background, surfaces, depth of field and dissolve.

use std::rc::Rc;

use glam::UVec2;

use super::background::{self, FirstRow, SkyOrder, SkyRenderer};
use super::cache::FrameCache;
use super::camera::{ViewCamera, Viewport};
use super::depth_of_field::DepthOfField;
use super::draw_list::{DrawList, Instance};
use super::gl::{ALPHA_BLEND, FULLSCREEN_VERTEX, Gpu, RenderTarget, ShaderSource};
use super::light::ViewLights;
use super::lighting::Lighting;
use super::path_line;
use super::render_textures::RenderTextures;
use super::shadow::ShadowMaps;
use super::surfaces::SurfacePass;
use super::tone_mapping::ToneMapping;
use super::uploads::Uploads;
use crate::engine::error::Result;
use crate::engine::scene::{Picture, Scene};
use crate::engine::screen::{Canvas, Clear, Dissolve, FrameView};

const DISSOLVE_SHADER: ShaderSource =
    ShaderSource { name: "dissolve", vertex: FULLSCREEN_VERTEX, fragment: &[include_str!("glsl/dissolve.frag")] };

/// The GPU resources that drawing views keeps from one frame to the next.
pub struct ViewResources {
    pub uploads: Uploads,
    sky: SkyRenderer,
    shadow_maps: ShadowMaps,
    depth_of_field: DepthOfField,
    /// What the outgoing picture of a dissolve is drawn into.
    dissolve_targets: FrameCache<TargetKind, Result<Rc<RenderTarget>>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct TargetKind {
    size: UVec2,
    is_multisampled: bool,
}

impl ViewResources {
    pub fn new(gpu: &Gpu) -> ViewResources {
        ViewResources {
            uploads: Uploads::default(),
            sky: SkyRenderer::default(),
            shadow_maps: ShadowMaps::new(gpu),
            depth_of_field: DepthOfField::default(),
            dissolve_targets: FrameCache::default(),
        }
    }

    /// Drops what the last frame did not use, and what belongs to assets that are gone.
    pub fn begin_frame(&mut self) {
        self.uploads.evict_unused();
        self.sky.evict_unused();
        self.depth_of_field.evict_unused();
        self.dissolve_targets.evict_unused();
        self.shadow_maps.begin_frame();
    }
}

/// Whether a view hides all that was in its rectangle before it.
pub fn hides_earlier_views(canvas: &Canvas) -> bool {
    !matches!(canvas.clear, Clear::Depth | Clear::None)
}

pub struct ViewPass<'a> {
    pub gpu: &'a Gpu,
    pub resources: &'a mut ViewResources,
    pub scene: &'a Scene,
    pub list: &'a DrawList,
    pub render_textures: RenderTextures<'a>,
}

impl ViewPass<'_> {
    pub fn draw(&mut self, view: &FrameView, target: &RenderTarget) -> Result<()> {
        let canvas = &view.canvas;
        let Some(viewport) = Viewport::new(canvas.rect, target.size()) else { return Ok(()) };
        let camera = ViewCamera::new(&view.state, viewport);
        let Some(Dissolve { outgoing: outgoing_state, weight }) = &view.dissolve else {
            return self.draw_camera(canvas, &camera, target);
        };

        // In a dissolve, the outgoing camera is drawn into a second target, and then blended over the incoming one.
        let outgoing = self.dissolve_target(target)?;
        if !hides_earlier_views(canvas) {
            target.copy_to(&outgoing, viewport.rect);
        }
        self.draw_camera(canvas, &ViewCamera::new(outgoing_state, viewport), &outgoing)?;
        outgoing.resolve_color(viewport.rect);
        self.draw_camera(canvas, &camera, target)?;

        let shader = self.gpu.shader(&DISSOLVE_SHADER, &[])?;
        shader.bind_texture("outgoing", 0, &outgoing.color);
        shader.set("opacity", 1.0 - weight);
        target.bind();
        self.gpu.draw_fullscreen(&shader, viewport.rect, ALPHA_BLEND);
        Ok(())
    }

    fn dissolve_target(&mut self, like: &RenderTarget) -> Result<Rc<RenderTarget>> {
        let kind = TargetKind { size: like.size(), is_multisampled: like.is_multisampled() };
        let make = || RenderTarget::new(&self.gpu.context, kind.size, kind.is_multisampled).map(Rc::new);
        self.resources.dissolve_targets.get_or_make(kind, make)
    }

    fn draw_camera(&mut self, canvas: &Canvas, camera: &ViewCamera, target: &RenderTarget) -> Result<()> {
        let gpu = self.gpu;
        let list = self.list;
        let environment = &self.scene.environment;
        let layers = camera.state.layers;
        let is_visible = |instance: &&Instance| instance.is_on(layers) && camera.frustum.touches(&instance.bounds);
        let visible: Vec<&Instance> = list.instances.iter().filter(is_visible).collect();
        let lights = ViewLights::choose(&list.lights, camera.state.position);
        let shadows = self.resources.shadow_maps.update(gpu, list, &visible, camera, &lights)?;

        target.bind();
        self.draw_background(canvas, camera, target)?;

        let resources = &mut *self.resources;
        let lighting = Lighting {
            environment,
            tone_mapping: ToneMapping::new(environment, camera.state.stops),
            fog_color: resources.sky.fog_color(environment)?,
            lights,
            shadows,
            shadow_maps: &resources.shadow_maps,
        };
        let mut surfaces = SurfacePass {
            gpu,
            list,
            camera,
            lighting: &lighting,
            render_textures: self.render_textures,
            prepared_shaders: Vec::new(),
        };
        surfaces.draw_opaque(&visible)?;
        for path in list.paths.iter().filter(|path| path.layer_mask & layers != 0) {
            if let Some(curve) = self.scene.curve(path.node) {
                path_line::draw(gpu, camera, &curve)?;
            }
        }
        if sky_order(canvas) == Some(SkyOrder::AfterSurfaces) {
            resources.sky.draw(gpu, &mut resources.uploads, environment, camera, SkyOrder::AfterSurfaces)?;
        }
        surfaces.draw_transparent(&visible)?;
        resources.depth_of_field.apply(gpu, target, camera)
    }

    /// Clears the viewport, and draws whatever must come before the surfaces.
    fn draw_background(&mut self, canvas: &Canvas, camera: &ViewCamera, target: &RenderTarget) -> Result<()> {
        let gpu = self.gpu;
        let resources = &mut *self.resources;
        if canvas.clear != Clear::None {
            let color = hides_earlier_views(canvas).then(|| canvas.color.0.truncate());
            target.clear(camera.viewport.rect, color, canvas.clear_depth, canvas.clear_stencil);
        }
        if sky_order(canvas) == Some(SkyOrder::BeforeSurfaces) {
            let environment = &self.scene.environment;
            return resources.sky.draw(gpu, &mut resources.uploads, environment, camera, SkyOrder::BeforeSurfaces);
        }
        if canvas.clear != Clear::Image {
            return Ok(());
        }
        match &canvas.image {
            Some(Picture::Drawn(id)) => {
                background::draw_image(gpu, camera, self.render_textures.get(*id), FirstRow::Bottom)
            }
            Some(Picture::File(_, image)) => {
                let texture = resources.uploads.texture(&gpu.context, image)?;
                background::draw_image(gpu, camera, &texture, FirstRow::Top)
            }
            None => Ok(()),
        }
    }
}

/// None if the view shows no sky. Drawing the sky last saves shading the pixels that surfaces hide, but it works only
/// if depth is cleared to the far plane.
fn sky_order(canvas: &Canvas) -> Option<SkyOrder> {
    match canvas.clear {
        Clear::Sky if canvas.clear_depth >= 1.0 => Some(SkyOrder::AfterSurfaces),
        Clear::Sky => Some(SkyOrder::BeforeSurfaces),
        _ => None,
    }
}
