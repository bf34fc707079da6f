//! All that is flat and lies over the views, painted through egui with no need of a display.

mod burn_in;
mod fonts;
mod gizmos;
mod lettering;
mod overlays;
pub mod theme;

use std::rc::Rc;

use egui::{Color32, LayerId, Painter, RawInput, Rect, TextureOptions};
use glam::{UVec2, Vec2};
use three_d::core::Context;

use super::gl::{HasContext, fault, raw};
use super::{Extras, widgets};
use crate::engine::assets::Font;
use crate::engine::error::Result;
use crate::engine::screen::{Frame, Gizmo};
use crate::engine::value::Color;
pub use burn_in::BurnIn;
pub use fonts::Fonts;
use lettering::Typesetter;

/// Some rows of text, cut short with an ellipsis if it is too long. Lengths are in pixels.
#[derive(Debug, Clone)]
pub struct Caption {
    pub text: String,
    /// Its top left corner, measured from the picture's top left.
    pub at: Vec2,
    pub width: f32,
    pub rows: usize,
    /// The size of its letters.
    pub size: f32,
    pub color: Color,
}

/// Nothing is set up until there is something to paint, so a plain frame pays nothing for it.
#[derive(Default)]
pub struct Easel(Option<Kit>);

struct Kit {
    egui: egui::Context,
    painter: egui_glow::Painter,
    fonts: Fonts,
    setter: Typesetter,
}

impl Drop for Kit {
    fn drop(&mut self) {
        self.painter.destroy();
    }
}

impl Easel {
    /// Paints on the bound framebuffer.
    pub fn overlay(&mut self, gl: &Context, frame: &Frame, size: UVec2, extras: &Extras) -> Result<()> {
        let shown = if extras.gui { frame.widgets } else { &[] };
        if overlays::is_blank(&frame.overlays)
            && extras.gizmos.is_empty()
            && shown.is_empty()
            && extras.burn_in.is_none()
        {
            return Ok(());
        }
        let mut texts = widgets::texts(shown);
        texts.extend([&frame.overlays.subtitle, &frame.overlays.title].into_iter().flatten().map(|(text, _)| &**text));
        texts.extend(
            extras.gizmos.iter().filter_map(|it| if let Gizmo::Label(_, text, _) = it { Some(&**text) } else { None }),
        );
        texts.extend(extras.burn_in.iter().flat_map(|it| it.left.iter().chain(&it.right)).map(String::as_str));
        self.paint(gl, size, (frame.fonts, texts), |painter, setter, picture| {
            overlays::paint(painter, setter, picture, &frame.overlays);
            if let Some(main) = frame.main().filter(|main| main.canvas.target.is_none()) {
                gizmos::paint(painter, size, main, extras.gizmos);
            }
            widgets::paint(painter, picture, shown);
            extras.burn_in.iter().for_each(|burn_in| burn_in::paint(painter, setter, picture, burn_in));
        })
    }

    pub fn captions(&mut self, gl: &Context, size: UVec2, captions: &[Caption]) -> Result<()> {
        self.paint(gl, size, (&[], captions.iter().map(|caption| &*caption.text).collect()), |painter, setter, _| {
            for Caption { text, at, width, rows, size, color } in captions {
                let block = setter.flush(text, *size, *width, *rows);
                setter.print(painter, block).paint(painter, at.to_array().into(), color32(*color));
            }
        })
    }

    fn paint(
        &mut self,
        gl: &Context,
        size: UVec2,
        (fonts, texts): (&[Rc<Font>], Vec<&str>),
        paint: impl FnOnce(&Painter, &mut Typesetter, Rect),
    ) -> Result<()> {
        let kit = match &mut self.0 {
            Some(kit) => kit,
            none => none.insert(Kit::new(gl)?),
        };
        kit.fonts.prepare(&kit.egui, fonts, texts).into_iter().for_each(|fonts| kit.setter = Typesetter::new(&fonts));
        let picture = Rect::from_min_size(Default::default(), size.as_vec2().to_array().into());
        let max_texture_side = Some(kit.painter.max_texture_side().min(4096));
        kit.egui.begin_pass(RawInput { screen_rect: Some(picture), max_texture_side, ..RawInput::default() });
        paint(&Painter::new(kit.egui.clone(), LayerId::background(), picture), &mut kit.setter, picture);
        kit.setter.end_pass(&kit.egui);
        let mut output = kit.egui.end_pass();
        // Where a letter lies in the atlas depends on earlier frames, and filtering would let that show.
        output.textures_delta.set.iter_mut().for_each(|(_, delta)| delta.options = TextureOptions::NEAREST);
        let meshes = kit.egui.tessellate(output.shapes, 1.0);
        unsafe { gl.active_texture(raw::TEXTURE0) };
        kit.painter.paint_and_update_textures(size.into(), 1.0, &meshes, &output.textures_delta);
        Ok(())
    }
}

impl Kit {
    fn new(gl: &Context) -> Result<Kit> {
        let egui = egui::Context::default();
        theme::apply(&egui);
        egui.tessellation_options_mut(|options| options.prerasterized_discs = false);
        let painter = egui_glow::Painter::new(std::sync::Arc::clone(gl), "", None, false).map_err(fault)?;
        Ok(Kit {
            egui,
            painter,
            fonts: Fonts::default(),
            setter: Typesetter::new(&fonts::proportional(&Default::default())),
        })
    }
}

fn color32(color: Color) -> Color32 {
    let [red, green, blue, alpha] = color.0.to_array().map(|channel| (channel * 255.0).round() as u8);
    Color32::from_rgba_unmultiplied(red, green, blue, alpha)
}
