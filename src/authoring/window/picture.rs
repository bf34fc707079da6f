//! Renders the scene: the main picture, the outside view's inset, the camera chooser's thumbnails, and screenshots.

use std::io::Cursor;
use std::path::PathBuf;
use std::time::Instant;

use egui::Rect;
use glam::{IVec2, UVec2, Vec2};

use super::model::Model;
use super::model::outside::OutsideCamera;
use super::native::NativeWindow;
use super::panels::CameraChooser;
use super::panels::overlays::{INSET_SCALE, INSET_TEXTURE};
use super::player::Player;
use crate::authoring::guides::guides;
use crate::authoring::preview::preview;
use crate::authoring::render::{OptionalOverlays, Renderer};
use crate::engine::error::{Error, Result, invalid};
use crate::engine::files::write_numbered;
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::screen::{Frame, Gizmo};
use crate::engine::world::World;

/// The main picture. It is rendered again only when it would differ.
#[derive(Default)]
pub struct Picture {
    /// What the renderer's present picture was made from.
    rendered: Option<PictureInputs>,
    /// Why that picture failed, if it did.
    last_error: Option<Error>,
}

/// All that a picture depends on.
#[derive(PartialEq)]
struct PictureInputs {
    revisions: Revisions,
    size: UVec2,
    shows_gizmos: bool,
    outside: Option<OutsideCamera>,
}

#[derive(Clone, Copy, PartialEq)]
struct Revisions {
    player: u64,
    draft: u64,
}

impl Revisions {
    fn of(model: &Model) -> Revisions {
        Revisions { player: model.player.revision, draft: model.draft.revision() }
    }
}

impl Picture {
    /// Puts the picture at `rect`, which is in points. An error that the last picture had too is not returned again.
    pub fn show(&mut self, native: &mut NativeWindow, model: &Model, rect: Rect) -> Result<()> {
        let rect = rect * native.pixels_per_point();
        let size = renderable_size(Vec2::new(rect.width(), rect.height()));
        let revisions = match &self.rendered {
            // A replay passes steps that nobody asked to see, so the last picture stays.
            Some(rendered) if model.player.is_in_transit() => rendered.revisions,
            _ => Revisions::of(model),
        };
        let wanted =
            PictureInputs { revisions, size, shows_gizmos: model.shows_gizmos, outside: model.outside.clone() };

        let mut new_error = None;
        if self.rendered.as_ref() != Some(&wanted) {
            let error = self.render_with_inset(native, model, size).err();
            if error != self.last_error {
                new_error = error.clone();
            }
            self.rendered = Some(wanted);
            self.last_error = error;
        }
        // OpenGL counts rows from the bottom.
        let bottom = native.size_in_pixels().y as i32 - rect.top().round() as i32 - size.y as i32;
        native.renderer.present(IVec2::new(rect.left().round() as i32, bottom));
        new_error.map_or(Ok(()), Err)
    }

    fn render_with_inset(&self, native: &mut NativeWindow, model: &Model, size: UVec2) -> Result<()> {
        if model.outside.is_some() && !self.is_inset_current(model, size) {
            let live = model.player.playback.world();
            let inset_size = renderable_size(size.as_vec2() * INSET_SCALE);
            let inset = native.renderer.thumbnail(&shown_frame(model, &live), inset_size)?;
            native.set_texture(INSET_TEXTURE, &inset);
        }
        render(&mut native.renderer, model, size)
    }

    /// The inset is the script's own picture, so it stays the same while only the outside camera moves.
    fn is_inset_current(&self, model: &Model, size: UVec2) -> bool {
        self.rendered.as_ref().is_some_and(|rendered| {
            rendered.outside.is_some() && rendered.revisions == Revisions::of(model) && rendered.size == size
        })
    }

    /// Saves the picture without any panel, as large as it would be with none, to a new file in the working folder.
    pub fn save_screenshot(&mut self, native: &mut NativeWindow, model: &Model) -> Result<PathBuf> {
        let points = model.player.playback.world().screen.size;
        let size = renderable_size(points.as_vec2() * native.pixels_per_point());
        // This replaces the renderer's picture.
        self.rendered = None;
        render(&mut native.renderer, model, size)?;
        let mut png = Cursor::new(Vec::new());
        let encoded = native.renderer.read().write_to(&mut png, image::ImageFormat::Png);
        encoded.map_err(|cause| invalid!("cannot make a screenshot: {cause}"))?;
        write_numbered(|number| format!("screenshot_{number:04}.png").into(), png.get_ref())
    }
}

/// Renders the chooser's next missing thumbnail, and more of them while there is time.
pub fn draw_thumbnails(native: &mut NativeWindow, player: &Player, chooser: &mut CameraChooser, deadline: Instant) {
    let world = player.playback.world();
    let size = CameraChooser::thumbnail_size(player) * native.pixels_per_point();
    let size = renderable_size(Vec2::new(size.x, size.y));
    while !player.is_in_transit()
        && let Some(camera) = chooser.cameras.get(chooser.thumbnails_drawn)
    {
        let through_camera = preview(&world, &[], world.scene.find(camera));
        let mut frame = through_camera.frame(Time::ZERO);
        frame.overlays.subtitle = None;
        frame.overlays.title = None;
        // What fails here fails in the main picture too, which reports it.
        let thumbnail = native.renderer.thumbnail(&frame, size).unwrap_or_else(|_| image::RgbImage::new(1, 1));
        native.set_texture(CameraChooser::texture(chooser.thumbnails_drawn), &thumbnail);
        chooser.thumbnails_drawn += 1;
        if Instant::now() > deadline {
            break;
        }
    }
}

fn render(renderer: &mut Renderer, model: &Model, size: UVec2) -> Result<()> {
    let live = model.player.playback.world();
    let gizmos = shown_gizmos(model, model.draft.preview().unwrap_or(&live));
    let mut frame = shown_frame(model, &live);
    if let Some(outside) = &model.outside {
        frame = outside.view_of(&frame, f64::from(size.x) / f64::from(size.y));
    }
    renderer.draw(&frame, size, &OptionalOverlays { gizmos: &gizmos, ..OptionalOverlays::default() })
}

/// The frame of the draft's preview, or else of the live world at the clock's time.
fn shown_frame<'a>(model: &'a Model, live: &'a World) -> Frame<'a> {
    match model.draft.preview() {
        Some(preview) => preview.frame(Time::ZERO),
        None => live.frame(model.player.time_before_tick()),
    }
}

fn shown_gizmos(model: &Model, world: &World) -> Vec<Gizmo> {
    let is_outside = model.outside.is_some();
    let shows_all = model.shows_gizmos || is_outside;
    if !world.started() || !(shows_all || model.draft.has_camera()) {
        return Vec::new();
    }
    let mut gizmos = guides(world, is_outside);
    if !shows_all {
        // A pilot gets the thirds and the safe areas, without the other cameras.
        gizmos.retain(|gizmo| matches!(gizmo, Gizmo::Guide(..)));
    }
    gizmos
}

fn renderable_size(pixels: Vec2) -> UVec2 {
    pixels.round().as_uvec2().clamp(UVec2::ONE, UVec2::splat(limits::PICTURE_SIDE))
}
