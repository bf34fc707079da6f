//! The picture as a whole: its size, the textures that views draw into, and all that lies over the views.

mod frame;
mod gui;
mod overlays;
mod subtitles;

use std::rc::Rc;

use glam::{DVec2, UVec2};

use crate::engine::assets::Font;
use crate::engine::error::{Result, ensure};
use crate::engine::limits;
use crate::engine::value::{Kind, Range, Text, TextureId, Value};
pub use frame::{Canvas, Clear, Frame, FrameOverlays, FrameView, Gizmo, Texture};
pub use gui::{Anchor, Control, Widget};
pub use overlays::{Bars, CaptionKind, Overlay, Overlays};
use subtitles::Subtitle;

#[derive(Debug, Clone, PartialEq)]
pub struct Screen {
    /// In pixels.
    pub size: UVec2,
    pub gui: gui::Gui,
    pub overlays: Overlays,
    textures: Vec<Texture>,
    gizmos: Vec<Gizmo>,
    fonts: Vec<Rc<Font>>,
}

impl Screen {
    pub fn new(size: UVec2) -> Screen {
        let (gui, overlays, textures, gizmos, fonts) = Default::default();
        Screen { size, gui, overlays, textures, gizmos, fonts }
    }

    pub fn begin_tick(&mut self, is_first: bool) {
        if !is_first {
            self.gizmos.clear();
        }
        self.gui.clear();
        self.overlays.before = self.frame_overlays();
    }

    /// `old` is the running screen as its top level left it.
    pub fn merge(&mut self, old: &Screen, running: &Screen) {
        // A texture has nothing that can change.
        let Screen { size, gui, overlays, textures: _, gizmos, fonts } = running;
        self.size = *size;
        self.gui = gui.clone();
        self.gizmos = gizmos.clone();
        self.overlays.merge(&old.overlays, overlays);
        fonts.iter().skip(old.fonts.len()).for_each(|font| self.add_font(font.clone()));
    }

    /// In pixels.
    pub fn size_of(&self, Canvas { rect, target, .. }: &Canvas) -> DVec2 {
        target.map_or(self.size, |texture| self.textures[texture.index()].size).as_dvec2()
            * DVec2::new(rect[2], rect[3])
    }

    pub fn gizmos(&self) -> &[Gizmo] {
        &self.gizmos
    }

    pub fn draw(&mut self, gizmo: Gizmo) -> Result<()> {
        let limit = limits::DRAWN_PER_TICK;
        ensure!(self.gizmos.len() < limit, "over the limit of {limit} gizmos in a tick");
        self.gizmos.push(gizmo);
        Ok(())
    }

    pub fn fonts(&self) -> &[Rc<Font>] {
        &self.fonts
    }

    pub fn add_font(&mut self, font: Rc<Font>) {
        if !self.fonts.iter().any(|known| Rc::ptr_eq(known, &font)) {
            self.fonts.push(font);
        }
    }

    /// Indexed by [`TextureId`].
    pub fn textures(&self) -> &[Texture] {
        &self.textures
    }

    /// A texture's `size` option: one side, or two.
    pub fn texture_size(given: &Value) -> Result<UVec2> {
        const SIDE: Kind = Kind::Integer(Range::new(1.0, limits::PICTURE_SIDE as f64, "pixels, from 1 to 8192"));
        let sides = match given {
            Value::Nil => Ok([512; 2]),
            list @ Value::List(_) => Kind::List(&SIDE).coerce(list).and_then(|sides| sides.to::<[i64; 2]>()),
            side => SIDE.coerce(side).and_then(|side| side.to()).map(|side| [side; 2]),
        };
        Ok(UVec2::from_array(sides.map_err(|error| error.within("size"))?.map(|side| side as u32)))
    }

    pub fn add_texture(&mut self, name: Text, size: UVec2) -> Result<TextureId> {
        let pixels: u64 = self.textures.iter().map(|t| t.size).chain([size]).map(|s| u64::from(s.x * s.y)).sum();
        ensure!(self.textures.len() < limits::TEXTURES, "over the limit of {} textures", limits::TEXTURES);
        ensure!(
            pixels <= limits::TEXTURE_PIXELS,
            "textures are over the limit of {} pixels in all",
            limits::TEXTURE_PIXELS
        );
        self.textures.push(Texture { name, size });
        Ok(TextureId(self.textures.len() as u32 - 1))
    }
}
