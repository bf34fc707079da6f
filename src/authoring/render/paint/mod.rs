//! Paints the 2D overlays on a drawn frame: fades, text, gizmos and the script's GUI. It uses egui, with no display.

mod burn_in;
mod fonts;
mod gizmos;
mod overlays;
mod text;

use std::rc::Rc;
use std::sync::Arc;

use egui::{Color32, FontDefinitions, LayerId, Painter, Pos2, RawInput, Rect, TextureOptions, pos2, vec2};
use glam::{UVec2, Vec2};
use three_d::core::Context;

use super::gl::{HasContext, gl_error, raw};
use super::options::OptionalOverlays;
use super::{theme, widgets};
use crate::engine::assets::Font;
use crate::engine::error::Result;
use crate::engine::screen::{Frame, Gizmo, OverlayText, Widget};
use crate::engine::value::Color;
pub use fonts::Fonts;
use text::Typesetter;

/// The most texels along a side of egui's atlas of glyphs.
const MAX_ATLAS_SIDE: usize = 4096;

/// Some rows of left-aligned text, cut short with an ellipsis if it is too long. Lengths are in pixels.
#[derive(Debug, Clone)]
pub struct Caption {
    pub text: String,
    /// Its top left corner, measured from the picture's top left.
    pub at: Vec2,
    pub width: f32,
    pub rows: usize,
    pub font_size: f32,
    pub color: Color,
}

/// Paints on whichever framebuffer is bound.
#[derive(Default)]
pub struct OverlayPainter {
    /// Made when there is first something to paint, so that a plain frame pays nothing for it.
    backend: Option<Backend>,
}

impl OverlayPainter {
    pub fn paint_overlays(
        &mut self,
        gl: &Context,
        frame: &Frame,
        size: UVec2,
        optional: &OptionalOverlays,
    ) -> Result<()> {
        let widgets = if optional.gui { frame.widgets } else { &[] };
        let has_optional = !optional.gizmos.is_empty() || !widgets.is_empty() || optional.burn_in.is_some();
        if overlays::is_blank(&frame.overlays) && !has_optional {
            return Ok(());
        }
        let backend = self.backend(gl)?;
        backend.load_fonts(frame.fonts, all_texts(frame, widgets, optional));
        backend.paint(gl, size, |painter, typesetter, picture| {
            overlays::paint(painter, typesetter, picture, &frame.overlays);
            if let Some(main) = frame.main()
                && main.canvas.target.is_none()
            {
                gizmos::paint(painter, size, main, optional.gizmos);
            }
            widgets::paint(painter, picture, widgets);
            if let Some(burn_in) = optional.burn_in {
                burn_in::paint(painter, typesetter, picture, burn_in);
            }
        });
        Ok(())
    }

    pub fn paint_captions(&mut self, gl: &Context, size: UVec2, captions: &[Caption]) -> Result<()> {
        let backend = self.backend(gl)?;
        backend.load_fonts(&[], captions.iter().map(|caption| &*caption.text).collect());
        backend.paint(gl, size, |painter, typesetter, _| {
            for caption in captions {
                let layout = typesetter.left_aligned(&caption.text, caption.font_size, caption.width, caption.rows);
                let image = typesetter.rasterise(painter, layout);
                image.paint(painter, pos2(caption.at.x, caption.at.y), to_color32(caption.color));
            }
        });
        Ok(())
    }

    fn backend(&mut self, gl: &Context) -> Result<&mut Backend> {
        match &mut self.backend {
            Some(backend) => Ok(backend),
            empty => Ok(empty.insert(Backend::new(gl)?)),
        }
    }
}

/// Every text that will be painted, so that fonts can be found for its characters.
fn all_texts<'a>(frame: &'a Frame, widgets: &'a [Widget], optional: &'a OptionalOverlays) -> Vec<&'a str> {
    let mut texts = widgets::texts(widgets);
    if let Some(OverlayText { text, .. }) = &frame.overlays.subtitle {
        texts.push(text);
    }
    if let Some(OverlayText { text, .. }) = &frame.overlays.title {
        texts.push(text);
    }
    for gizmo in optional.gizmos {
        if let Gizmo::Label(_, text, _) = gizmo {
            texts.push(text);
        }
    }
    if let Some(burn_in) = optional.burn_in {
        texts.extend(burn_in.left.iter().chain(&burn_in.right).map(String::as_str));
    }
    texts
}

/// An egui context that draws with OpenGL, and its fonts.
struct Backend {
    egui: egui::Context,
    gl_painter: egui_glow::Painter,
    fonts: Fonts,
    typesetter: Typesetter,
}

impl Backend {
    fn new(gl: &Context) -> Result<Backend> {
        let egui = egui::Context::default();
        theme::apply(&egui);
        egui.tessellation_options_mut(|options| options.prerasterized_discs = false);
        Ok(Backend {
            egui,
            gl_painter: egui_glow::Painter::new(Arc::clone(gl), "", None, false).map_err(gl_error)?,
            fonts: Fonts::default(),
            typesetter: Typesetter::new(&fonts::proportional(&FontDefinitions::default())),
        })
    }

    fn load_fonts(&mut self, script_fonts: &[Rc<Font>], texts: Vec<&str>) {
        if let Some(fonts) = self.fonts.prepare(&self.egui, script_fonts, texts) {
            self.typesetter = Typesetter::new(&fonts);
        }
    }

    /// Runs one pass of egui, in which a point is a pixel. `add_shapes` is also given the whole picture's rectangle.
    fn paint(&mut self, gl: &Context, size: UVec2, add_shapes: impl FnOnce(&Painter, &mut Typesetter, Rect)) {
        let picture = Rect::from_min_size(Pos2::ZERO, vec2(size.x as f32, size.y as f32));
        let max_texture_side = Some(self.gl_painter.max_texture_side().min(MAX_ATLAS_SIDE));
        self.egui.begin_pass(RawInput { screen_rect: Some(picture), max_texture_side, ..RawInput::default() });
        let painter = Painter::new(self.egui.clone(), LayerId::background(), picture);
        add_shapes(&painter, &mut self.typesetter, picture);
        self.typesetter.end_pass(&self.egui);
        let mut output = self.egui.end_pass();

        // Where a glyph lies in the atlas depends on earlier frames, and filtering would let that show.
        for (_, delta) in &mut output.textures_delta.set {
            delta.options = TextureOptions::NEAREST;
        }
        let meshes = self.egui.tessellate(output.shapes, 1.0);
        unsafe { gl.active_texture(raw::TEXTURE0) };
        self.gl_painter.paint_and_update_textures(size.into(), 1.0, &meshes, &output.textures_delta);
    }
}

impl Drop for Backend {
    fn drop(&mut self) {
        self.gl_painter.destroy();
    }
}

fn to_color32(color: Color) -> Color32 {
    let [red, green, blue, alpha] = color.0.to_array().map(|channel| (channel * 255.0).round() as u8);
    Color32::from_rgba_unmultiplied(red, green, blue, alpha)
}
