//! The scene's picture in the window, drawn again only when it would differ; and its screenshots.

use std::io::Cursor;
use std::path::PathBuf;

use egui::epaint::ImageDelta;
use egui::{ColorImage, Rect, TextureId, TextureOptions};
use glam::{IVec2, UVec2, Vec2};

use super::outside::Outside;
use super::player::Player;
use super::screen::Screen;
use crate::director::World;
use crate::error::{Error, Result, invalid};
use crate::files::write_numbered;
use crate::limits;
use crate::render::{Extras, Renderer};

/// The script's own picture while the outside view is on, and its size as a share of the whole.
pub const INSET: TextureId = TextureId::User(0);
pub const INSET_SHARE: f32 = 0.3;

#[derive(Default)]
pub struct Picture {
    pub gizmos: bool,
    pub outside: Option<Outside>,
    /// Why the last one could not be drawn.
    failure: Option<Error>,
    drawn: Option<Drawn>,
}

/// All that a picture depends on.
#[derive(PartialEq)]
struct Drawn {
    revision: u64,
    size: UVec2,
    gizmos: bool,
    outside: Option<Outside>,
}

fn drawable(pixels: Vec2) -> UVec2 {
    pixels.round().as_uvec2().clamp(UVec2::ONE, UVec2::splat(limits::PICTURE_SIDE))
}

impl Picture {
    pub fn toggle_outside(&mut self, world: &World) {
        self.outside = self.outside.is_none().then(|| Outside::new(world));
    }

    /// Puts it at `place`, which is in points.
    pub fn show(&mut self, screen: &mut Screen, player: &mut Player, place: Rect) {
        let place = place * screen.window.scale_factor() as f32;
        let size = drawable(Vec2::new(place.width(), place.height()));
        // On the way to a step the world is at none that was asked for, so the last picture stays.
        let revision = self.drawn.as_ref().filter(|_| player.is_busy()).map_or(player.revision, |drawn| drawn.revision);
        let wanted = Some(Drawn { revision, size, gizmos: self.gizmos, outside: self.outside.clone() });
        if wanted != self.drawn {
            let drawn =
                self.draw_inset(screen, player, size).and_then(|()| self.draw(&mut screen.renderer, player, size));
            let failure = drawn.err();
            failure.iter().filter(|_| failure != self.failure).for_each(|error| player.notices.error(error));
            (self.drawn, self.failure) = (wanted, failure);
        }
        let bottom = screen.pixels().y as i32 - place.top().round() as i32 - size.y as i32;
        screen.renderer.present(IVec2::new(place.left().round() as i32, bottom));
    }

    fn draw(&self, renderer: &mut Renderer, player: &Player, size: UVec2) -> Result<()> {
        let (world, outside) = (player.playback.world(), self.outside.as_ref());
        let is_guided = (self.gizmos || outside.is_some()) && world.started();
        let gizmos = if is_guided { world.guides(outside.is_some()) } else { Vec::new() };
        let (frame, aspect) = (world.frame(player.early()), f64::from(size.x) / f64::from(size.y));
        let seen = outside.map(|outside| outside.see(&frame, aspect));
        renderer.draw(seen.as_ref().unwrap_or(&frame), size, &Extras { gizmos: &gizmos, gui: false })
    }

    fn draw_inset(&self, screen: &mut Screen, player: &Player, size: UVec2) -> Result<()> {
        let is_current =
            |drawn: &Drawn| drawn.outside.is_some() && (drawn.revision, drawn.size) == (player.revision, size);
        if self.outside.is_none() || self.drawn.as_ref().is_some_and(is_current) {
            return Ok(());
        }
        let (world, size) = (player.playback.world(), drawable(size.as_vec2() * INSET_SHARE));
        let small = screen.renderer.thumbnail(&world.frame(player.early()), size)?;
        let image = ColorImage::from_rgb([small.width() as usize, small.height() as usize], &small);
        screen.painter.set_texture(INSET, &ImageDelta::full(image, TextureOptions::LINEAR));
        Ok(())
    }

    /// Saves the picture without any panel, as large as it would be with none, to a new file in the working folder.
    pub fn screenshot(&mut self, screen: &mut Screen, player: &Player) -> Result<PathBuf> {
        let size = drawable(player.playback.world().size.as_vec2() * screen.window.scale_factor() as f32);
        self.drawn = None;
        self.draw(&mut screen.renderer, player, size)?;
        let mut png = Cursor::new(Vec::new());
        let encoded = screen.renderer.read().write_to(&mut png, image::ImageFormat::Png);
        encoded.map_err(|cause| invalid!("cannot make a screenshot: {cause}"))?;
        write_numbered(|number| format!("screenshot_{number:04}.png").into(), png.get_ref())
    }
}
