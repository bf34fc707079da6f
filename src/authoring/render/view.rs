//! Drawing one view into its rectangle: background, shadows, surfaces, depth of field and dissolve.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::UVec2;
use three_d::core::{Blend, RenderStates};

use super::backdrop::{self, Skies};
use super::cache::Recent;
use super::eye::{Eye, Pane};
use super::gl::{COVER, Gpu, Source, Target, Texture};
use super::lighting::{Choice, Development, Lighting};
use super::set::{Set, Store};
use super::shadow::Shadows;
use super::surfaces::Surfaces;
use super::{focus, path_line};
use crate::engine::error::Result;
use crate::engine::scene::Picture;
use crate::engine::screen::{Canvas, Clear, Frame, FrameView};
use crate::engine::value::TextureId;

const DISSOLVE: Source = Source {
    name: "dissolve",
    vertex: include_str!("glsl/cover.vert"),
    fragment: &["uniform sampler2D outgoing; uniform float opacity; out vec4 pixel;
        void main() { pixel = vec4(texelFetch(outgoing, ivec2(gl_FragCoord.xy), 0).rgb, opacity); }"],
};

/// The target textures as one view sees them.
pub struct Feeds<'a> {
    /// The textures drawn so far in this frame, except the one that this view draws into.
    pub drawn: &'a BTreeMap<TextureId, Rc<Target>>,
    pub black: &'a Texture,
}

impl Feeds<'_> {
    pub fn get(&self, id: TextureId) -> &Texture {
        self.drawn.get(&id).map_or(self.black, |target| &target.color)
    }
}

/// All that drawing views keeps from one frame to the next.
pub struct Studio {
    pub store: Store,
    skies: Skies,
    shadows: Shadows,
    focus: focus::Sheets,
    /// For the outgoing picture of a dissolve, by size and by whether it is multisampled.
    spares: Recent<(UVec2, bool), Result<Rc<Target>>>,
}

impl Studio {
    pub fn new(gpu: &Gpu) -> Studio {
        let (store, skies, focus, spares) = Default::default();
        Studio { store, skies, shadows: Shadows::new(gpu), focus, spares }
    }

    /// Lets go of what the last frame did not use, and of what belongs to assets that are gone.
    pub fn begin_frame(&mut self) {
        self.store.sweep();
        self.skies.sweep();
        self.focus.sweep();
        self.spares.sweep();
        self.shadows.begin_frame();
    }
}

pub struct ViewPass<'a> {
    pub gpu: &'a Gpu,
    pub studio: &'a mut Studio,
    pub frame: &'a Frame<'a>,
    pub set: &'a Set,
    pub feeds: Feeds<'a>,
}

impl ViewPass<'_> {
    pub fn draw(&mut self, view: &FrameView, target: &Target) -> Result<()> {
        let gpu = self.gpu;
        let canvas = &view.canvas;
        let Some(pane) = Pane::new(canvas.rect, target.size()) else { return Ok(()) };
        let Some((outgoing, share)) = &view.dissolve else {
            return self.expose(canvas, &Eye::new(&view.state, pane), target);
        };
        let kind = (target.size(), target.is_multisampled());
        let spare = self.studio.spares.get(kind, || Target::new(&gpu.context, kind.0, kind.1).map(Rc::new))?;
        if !canvas.covers() {
            target.copy_to(&spare, pane.area);
        }
        self.expose(canvas, &Eye::new(outgoing, pane), &spare)?;
        spare.resolve(pane.area);
        self.expose(canvas, &Eye::new(&view.state, pane), target)?;

        let shader = gpu.shader(&DISSOLVE, &[])?;
        shader.sample("outgoing", 0, &spare.color);
        shader.set("opacity", 1.0 - share);
        target.bind();
        gpu.cover(&shader, pane.area, RenderStates { blend: Blend::TRANSPARENCY, ..COVER });
        Ok(())
    }

    /// One camera's picture.
    fn expose(&mut self, canvas: &Canvas, eye: &Eye, target: &Target) -> Result<()> {
        let gpu = self.gpu;
        let set = self.set;
        let studio = &mut *self.studio;
        let scene = self.frame.scene;
        let environment = &scene.environment;
        let layers = eye.state.layers;
        let seen = set.props.iter().filter(|prop| prop.layer & layers != 0 && eye.frustum.touches(&prop.bounds));
        let seen: Vec<_> = seen.collect();
        let lights = Choice::new(&set.lights, eye.state.position);
        let (sun_shadow, lamp_shadows) = studio.shadows.cast(gpu, (set, &seen), eye, &lights)?;

        target.bind();
        if canvas.clear != Clear::None {
            let color = canvas.covers().then(|| canvas.color.0.truncate());
            target.clear(eye.pane.area, color, canvas.clear_depth, canvas.clear_stencil);
        }
        // Drawing the sky last saves shading hidden pixels. That works only if depth is cleared to the far plane.
        let sky_is_last = canvas.clear_depth >= 1.0;
        match (canvas.clear, &canvas.image) {
            (Clear::Sky, _) if !sky_is_last => studio.skies.draw((gpu, &mut studio.store), environment, eye, false)?,
            (Clear::Image, Some(Picture::Drawn(id))) => backdrop::draw_image(gpu, eye, self.feeds.get(*id), false)?,
            (Clear::Image, Some(Picture::File(_, image))) => {
                backdrop::draw_image(gpu, eye, &*studio.store.image(&gpu.context, image)?, true)?;
            }
            _ => {}
        }

        let lighting = Lighting {
            environment,
            development: Development::new(environment, eye.state.stops),
            fog_color: studio.skies.fog_color(environment)?,
            lights,
            shadows: &studio.shadows,
            sun_shadow,
            lamp_shadows,
        };
        let mut surfaces = Surfaces { gpu, set, eye, lighting: &lighting, feeds: &self.feeds, prepared: Vec::new() };
        surfaces.draw_opaque(&seen)?;
        for curve in set.paths.iter().filter(|(_, layer)| layer & layers != 0).filter_map(|(id, _)| scene.curve(*id)) {
            path_line::draw(gpu, eye, &curve)?;
        }
        if canvas.clear == Clear::Sky && sky_is_last {
            studio.skies.draw((gpu, &mut studio.store), environment, eye, true)?;
        }
        surfaces.draw_transparent(&seen)?;
        focus::blur(gpu, &mut studio.focus, target, eye)
    }
}

impl Canvas {
    /// Whether it hides all that was in its rectangle.
    pub(super) fn covers(&self) -> bool {
        !matches!(self.clear, Clear::Depth | Clear::None)
    }
}
