//! The scene's picture in the window, drawn again only when it would differ; and its screenshots.

use std::io::Cursor;
use std::path::PathBuf;
use std::time::Instant;

use egui::epaint::ImageDelta;
use egui::{ColorImage, Rect, TextureId, TextureOptions};
use glam::{IVec2, UVec2, Vec2};

use super::desk::Desk;
use super::outside::Outside;
use super::player::Player;
use super::screen::Screen;
use super::timeline::Choices;
use crate::authoring::guides::guides;
use crate::authoring::preview::preview;
use crate::authoring::render::{Extras, Renderer};
use crate::engine::error::{Error, Result, invalid};
use crate::engine::files::write_numbered;
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::screen::Gizmo;
use crate::engine::world::World;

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
    /// The player's, and the preview's.
    revision: (u64, u64),
    size: UVec2,
    gizmos: bool,
    outside: Option<Outside>,
}

fn drawable(pixels: Vec2) -> UVec2 {
    pixels.round().as_uvec2().clamp(UVec2::ONE, UVec2::splat(limits::PICTURE_SIDE))
}

fn put(screen: &mut Screen, texture: TextureId, picture: &image::RgbImage) {
    let image = ColorImage::from_rgb([picture.width() as usize, picture.height() as usize], picture);
    screen.painter.set_texture(texture, &ImageDelta::full(image, TextureOptions::LINEAR));
}

/// Draws the next of the cameras that are on offer, and more while there is time.
pub fn draw_choices(screen: &mut Screen, player: &Player, choices: &mut Choices, deadline: Instant) {
    let world = player.playback.world();
    let size = Choices::picture_size(player) * screen.window.scale_factor() as f32;
    while let Some(name) = choices.cameras.get(choices.drawn).filter(|_| !player.is_between()) {
        let through = preview(&world, &[], world.scene.find(name));
        let mut frame = through.frame(Time::ZERO);
        (frame.overlays.subtitle, frame.overlays.title) = (None, None);
        // What fails here fails in the main picture too, which says so.
        let picture = screen.renderer.thumbnail(&frame, drawable(Vec2::new(size.x, size.y)));
        put(screen, Choices::texture(choices.drawn), &picture.unwrap_or_else(|_| image::RgbImage::new(1, 1)));
        choices.drawn += 1;
        if Instant::now() > deadline {
            break;
        }
    }
}

impl Picture {
    pub fn toggle_outside(&mut self, world: &World) {
        self.outside = self.outside.is_none().then(|| Outside::new(world));
    }

    /// Puts it at `place`, which is in points.
    pub fn show(&mut self, screen: &mut Screen, player: &mut Player, desk: &Desk, place: Rect) {
        let place = place * screen.window.scale_factor() as f32;
        let size = drawable(Vec2::new(place.width(), place.height()));
        // During a seek or a replay the world passes steps that nobody asked to see, so the last picture stays.
        let held = self.drawn.as_ref().filter(|_| player.is_between());
        let revision = held.map_or((player.revision, desk.revision), |drawn| drawn.revision);
        let wanted = Some(Drawn { revision, size, gizmos: self.gizmos, outside: self.outside.clone() });
        if wanted != self.drawn {
            let drawn = self
                .draw_inset(screen, player, desk, size)
                .and_then(|()| self.draw(&mut screen.renderer, player, desk, size));
            let failure = drawn.err();
            failure.iter().filter(|_| failure != self.failure).for_each(|error| player.notices.error(error));
            self.drawn = wanted;
            self.failure = failure;
        }
        let bottom = screen.pixels().y as i32 - place.top().round() as i32 - size.y as i32;
        screen.renderer.present(IVec2::new(place.left().round() as i32, bottom));
    }

    fn draw(&self, renderer: &mut Renderer, player: &Player, desk: &Desk, size: UVec2) -> Result<()> {
        let live = player.playback.world();
        let outside = self.outside.as_ref();
        let (world, early) = desk.preview().map_or((&*live, player.early()), |world| (world, Time::ZERO));
        let is_guided = (self.gizmos || outside.is_some() || desk.through.is_some()) && world.started();
        let mut gizmos = if is_guided { guides(world, outside.is_some()) } else { Vec::new() };
        // A pilot gets the thirds and the safe areas, without the other cameras.
        gizmos.retain(|it| self.gizmos || outside.is_some() || matches!(it, Gizmo::Guide(..)));
        let frame = world.frame(early);
        let aspect = f64::from(size.x) / f64::from(size.y);
        let seen = outside.map(|outside| outside.see(&frame, aspect));
        renderer.draw(seen.as_ref().unwrap_or(&frame), size, &Extras { gizmos: &gizmos, ..Extras::default() })
    }

    fn draw_inset(&self, screen: &mut Screen, player: &Player, desk: &Desk, size: UVec2) -> Result<()> {
        let is_current = |drawn: &Drawn| {
            drawn.outside.is_some() && (drawn.revision, drawn.size) == ((player.revision, desk.revision), size)
        };
        if self.outside.is_none() || self.drawn.as_ref().is_some_and(is_current) {
            return Ok(());
        }
        let live = player.playback.world();
        let size = drawable(size.as_vec2() * INSET_SHARE);
        let (world, early) = desk.preview().map_or((&*live, player.early()), |world| (world, Time::ZERO));
        let small = screen.renderer.thumbnail(&world.frame(early), size)?;
        put(screen, INSET, &small);
        Ok(())
    }

    /// Saves the picture without any panel, as large as it would be with none, to a new file in the working folder.
    pub fn screenshot(&mut self, screen: &mut Screen, player: &Player, desk: &Desk) -> Result<PathBuf> {
        let size = drawable(player.playback.world().screen.size.as_vec2() * screen.window.scale_factor() as f32);
        self.drawn = None;
        self.draw(&mut screen.renderer, player, desk, size)?;
        let mut png = Cursor::new(Vec::new());
        let encoded = screen.renderer.read().write_to(&mut png, image::ImageFormat::Png);
        encoded.map_err(|cause| invalid!("cannot make a screenshot: {cause}"))?;
        write_numbered(|number| format!("screenshot_{number:04}.png").into(), png.get_ref())
    }
}
