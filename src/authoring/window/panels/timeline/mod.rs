//! The timeline, docked at the bottom once a sequence has played: a row of controls, a ruler, and the tracks.
//!
//! A pass has two halves. [`Timeline::show`] lays the panel out and reads the pointer. Once its commands have been
//! applied, [`Timeline::paint`] paints what they may have moved.

mod chooser;
mod controls;
mod ends;
mod geometry;
mod icons;
mod ruler;
mod ruler_input;
mod sounds;
mod track_input;
mod tracks;

use egui::{Frame, Margin, Painter, Panel, Rect, Response, Sense, Ui, vec2};

use super::style::BACKGROUND;
use crate::authoring::window::model::{Command, Model};
use crate::authoring::window::player::Outline;
pub use chooser::CameraChooser;
use controls::TimeCode;
use geometry::{Geometry, RULER_HEIGHT};
use ruler_input::RulerInput;
use track_input::TrackInput;

const MARGIN: Margin = Margin { left: 14, right: 14, top: 6, bottom: 6 };
/// The playhead's cap and the loop's grips stick out of the tracks by up to this many points.
const OVERHANG: f32 = 6.0;

#[derive(Default)]
pub struct Timeline {
    /// Whether only the row of controls shows.
    pub is_folded: bool,
    /// Some while another camera is being chosen for a shot.
    pub chooser: Option<CameraChooser>,
    ruler_input: RulerInput,
    track_input: TrackInput,
    /// What `show` has laid out and `paint` has yet to paint.
    unpainted_time_code: Option<TimeCode>,
    unpainted_tracks: Option<TrackArea>,
}

/// The ruler and the tracks, as laid out in one pass.
struct TrackArea {
    painter: Painter,
    response: Response,
    geometry: Geometry,
}

impl Timeline {
    pub fn show(&mut self, ui: &mut Ui, model: &Model) -> Vec<Command> {
        let mut commands = Vec::new();
        let Some(outline) = model.player.outline() else {
            self.forget_pointer();
            return commands;
        };
        // A click on the fold button takes effect in the next pass, since the height is fixed first.
        let is_folded = self.is_folded;
        let mut height = controls::HEIGHT + MARGIN.sum().y;
        if !is_folded {
            height += RULER_HEIGHT + tracks::height(outline) + ui.spacing().item_spacing.y;
        }
        let frame = Frame::new().fill(BACKGROUND).inner_margin(MARGIN);
        Panel::bottom("timeline").resizable(false).frame(frame).exact_size(height).show_inside(ui, |ui| {
            let time_code = controls::show(ui, &model.player, outline, &mut self.is_folded, &mut commands);
            self.unpainted_time_code = Some(time_code);
            self.unpainted_tracks = if is_folded { None } else { self.show_tracks(ui, model, outline, &mut commands) };
        });
        if self.unpainted_tracks.is_none() {
            self.forget_pointer();
        }
        commands
    }

    /// Lays out the ruler and the tracks, and reads the pointer on them. Returns None if there is no room.
    fn show_tracks(
        &mut self,
        ui: &mut Ui,
        model: &Model,
        outline: &Outline,
        commands: &mut Vec<Command>,
    ) -> Option<TrackArea> {
        let size = vec2(ui.available_width(), RULER_HEIGHT + tracks::height(outline));
        let (rect, response) = ui.allocate_exact_size(size, Sense::CLICK | Sense::DRAG);
        let geometry = self.ruler_input.lay_out(ui, &response, &model.player, outline)?;
        let tracks_have_pointer = self.track_input.read(ui, &geometry, model, outline, &mut self.chooser, commands);
        if !tracks_have_pointer {
            self.ruler_input.read(ui, &response, &geometry, &model.player, outline, commands);
        }
        Some(TrackArea { painter: ui.painter_at(rect.expand2(vec2(OVERHANG, 0.0))), response, geometry })
    }

    pub fn paint(&mut self, model: &Model) {
        let time_code = self.unpainted_time_code.take();
        let track_area = self.unpainted_tracks.take();
        let player = &model.player;
        let Some(outline) = player.outline() else { return };
        if let Some(time_code) = time_code {
            time_code.paint(player, outline);
        }
        let Some(TrackArea { painter, response, geometry }) = track_area else { return };

        let shows_tooltips = !response.is_pointer_button_down_on() && self.chooser.is_none();
        let pointer = if shows_tooltips { response.hover_pos() } else { None };
        ruler::paint_graduations(&painter, &geometry);
        let tooltips = tracks::paint(&painter, &geometry, outline, pointer);
        self.track_input.paint_drag(&painter, &geometry, outline);
        if player.is_looping {
            ruler::paint_loop(&painter, &geometry, geometry.loop_range(player));
        }
        ruler::paint_playhead(&painter, &geometry, player.time());
        if !tooltips.is_empty() {
            response.on_hover_ui_at_pointer(|ui| tracks::show_tooltips(ui, &tooltips));
        }
    }

    /// Shows the camera chooser, if it is open. It floats over the picture, so it is shown after that has been placed.
    pub fn show_chooser(&mut self, egui: &egui::Context, viewport: Rect, model: &Model) -> Vec<Command> {
        let mut commands = Vec::new();
        if let Some(chooser) = &mut self.chooser {
            let stays_open = chooser.show(egui, viewport, &model.player, &mut commands);
            if !stays_open {
                self.chooser = None;
            }
        }
        commands
    }

    /// Drops a drag that would write to the script, and closes the camera chooser.
    pub fn cancel(&mut self) {
        self.track_input.cancel_drag();
        self.chooser = None;
    }

    /// Ends any drag. While the tracks are not shown, they see no button come up.
    fn forget_pointer(&mut self) {
        self.ruler_input.forget_pointer();
        self.track_input.forget_pointer();
    }
}
