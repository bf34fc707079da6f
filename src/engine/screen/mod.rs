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
pub use frame::{BlendProgress, Canvas, Clear, Dissolve, Frame, FrameOverlays, FrameView, Gizmo, OverlayText, Texture};
pub use gui::{Anchor, Control, Widget};
pub use overlays::{Bars, CaptionKind, Overlay, Overlays};
pub use subtitles::Subtitle;

/// Pixels along each side of a texture that is given no `size`.
const DEFAULT_TEXTURE_SIDE: u32 = 512;

#[derive(Debug, Clone, PartialEq)]
pub struct Screen {
    /// In pixels.
    pub size: UVec2,
    pub gui: gui::Gui,
    pub overlays: Overlays,
    textures: Vec<Texture>,
    /// Those that the script has drawn in this tick.
    gizmos: Vec<Gizmo>,
    /// Those that the script has added.
    fonts: Vec<Rc<Font>>,
}

impl Screen {
    pub fn new(size: UVec2) -> Screen {
        Screen {
            size,
            gui: gui::Gui::default(),
            overlays: Overlays::default(),
            textures: Vec::new(),
            gizmos: Vec::new(),
            fonts: Vec::new(),
        }
    }

    /// What the top level drew shows in the first tick.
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
        // The fonts that were added after the top level stay.
        for font in fonts.iter().skip(old.fonts.len()) {
            self.add_font(font.clone());
        }
    }

    /// The size of a view's canvas, in pixels.
    pub fn size_of(&self, canvas: &Canvas) -> DVec2 {
        let whole = match canvas.target {
            Some(texture) => self.textures[texture.index()].size,
            None => self.size,
        };
        let [_, _, width, height] = canvas.rect;
        whole.as_dvec2() * DVec2::new(width, height)
    }

    /// The safe area: the share of the picture's width and height that the letterbox leaves.
    pub fn safe(&self) -> DVec2 {
        self.overlays.bars.safe_area(f64::from(self.size.x) / f64::from(self.size.y))
    }

    /// The overlays as a frame shows them in the present tick.
    pub fn frame_overlays(&self) -> FrameOverlays {
        FrameOverlays {
            fade: self.overlays.fade,
            safe: self.safe(),
            subtitle: self.overlays.shown_subtitle(),
            title: self.overlays.caption(CaptionKind::Title).cloned(),
        }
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

    pub fn add_texture(&mut self, name: Text, size: UVec2) -> Result<TextureId> {
        ensure!(self.textures.len() < limits::TEXTURES, "over the limit of {} textures", limits::TEXTURES);
        let pixels_in = |size: UVec2| u64::from(size.x * size.y);
        let used: u64 = self.textures.iter().map(|texture| pixels_in(texture.size)).sum();
        let limit = limits::TEXTURE_PIXELS;
        ensure!(used + pixels_in(size) <= limit, "textures are over the limit of {limit} pixels in all");
        let id = TextureId(self.textures.len() as u32);
        self.textures.push(Texture { name, size });
        Ok(id)
    }
}

/// Reads a texture's `size` option: one side, or two.
pub fn parse_texture_size(size: &Value) -> Result<UVec2> {
    const SIDE: Kind = Kind::Integer(Range::new(1.0, limits::PICTURE_SIDE as f64, "pixels, from 1 to 8192"));
    Ok(match size {
        Value::Nil => UVec2::splat(DEFAULT_TEXTURE_SIDE),
        Value::List(_) => {
            let [width, height]: [i64; 2] = Kind::List(&SIDE).coerce(size)?.to()?;
            UVec2::new(width as u32, height as u32)
        }
        side => UVec2::splat(SIDE.coerce(side)?.to::<i64>()? as u32),
    })
}
