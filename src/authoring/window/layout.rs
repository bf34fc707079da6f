//! Lays out the window: the inspector and the timeline at its edges, the picture in what is left, and the floating
//! panels over that.
//!
//! Each panel's commands are applied before the next panel is shown. What follows the pointer is painted after its own
//! commands have been applied, so it never lags a frame behind.

use egui::{Rect, Ui};

use super::model::{Command, Model};
use super::panels::{Handles, Inspector, PilotInput, Projection, Timeline};
use super::panels::{error, help, notices, overlays, pilot, script_gui, tools};
use super::shortcuts::Shortcut;

pub struct Panels {
    pub is_help_open: bool,
    pub inspector: Inspector,
    pub timeline: Timeline,
    pub handles: Handles,
    pub pilot: PilotInput,
    /// The area that the docked panels leave free, in points.
    pub viewport: Rect,
    /// The picture's place in that area.
    pub picture_rect: Rect,
}

impl Panels {
    pub fn new() -> Panels {
        Panels {
            is_help_open: false,
            inspector: Inspector::default(),
            timeline: Timeline::default(),
            handles: Handles::default(),
            pilot: PilotInput::default(),
            viewport: Rect::ZERO,
            picture_rect: Rect::ZERO,
        }
    }

    /// Runs one pass of egui. Returns any shortcut whose button was clicked.
    pub fn show(&mut self, ui: &mut Ui, model: &mut Model) -> Option<Shortcut> {
        let egui = ui.ctx().clone();
        model.refresh_preview();
        model.apply_all(self.inspector.show(ui, model));

        // While the playhead is held, the timeline says so again in each pass.
        model.apply(Command::SetScrubbing(false));
        model.apply_all(self.timeline.show(ui, model));
        self.timeline.paint(model);

        let picture_scale = self.place_picture(ui, model);
        self.show_outside_view(ui, model);
        let mut clicked_shortcut = None;
        if let Some(piloted) = &model.pilot {
            clicked_shortcut = pilot::show_bar(&egui, self.viewport, &piloted.camera);
            model.apply_all(self.pilot.read(ui, self.picture_rect));
        }
        model.apply_all(script_gui::show(&egui, model, self.picture_rect, picture_scale));
        overlays::paint_pause_hint(ui, model, self.picture_rect);

        model.apply_all(self.timeline.show_chooser(&egui, self.viewport, model));
        model.apply_all(error::show(&egui, self.viewport, model));
        if self.is_help_open {
            self.is_help_open = help::show(&egui);
        }
        notices::paint(&egui, self.viewport, &model.player.notices);
        model.refresh_preview();

        if clicked_shortcut.is_none() && egui.input(|input| input.pointer.has_pointer()) {
            clicked_shortcut = tools::show_menu(&egui, self.viewport);
        }
        clicked_shortcut
    }

    /// Fits the picture into what the docked panels have left, and returns its scale. The picture's size is an input
    /// to the script, so a docked panel only scales it and never reshapes it.
    fn place_picture(&mut self, ui: &Ui, model: &Model) -> f32 {
        let size = model.player.playback.world().screen.size;
        let size = egui::vec2(size.x as f32, size.y as f32);
        self.viewport = ui.available_rect_before_wrap();
        let scale = (self.viewport.size() / size).min_elem().max(0.0);
        self.picture_rect = Rect::from_center_size(self.viewport.center(), size * scale);
        overlays::paint_margins(ui, self.viewport, self.picture_rect);
        scale
    }

    fn show_outside_view(&mut self, ui: &Ui, model: &mut Model) {
        let rect = self.picture_rect;
        if let Some(outside) = &model.outside
            && rect.area() > 0.0
        {
            let projection = Projection { camera: outside.state(rect.aspect_ratio().into()), rect };
            // One slow frame can hold a whole drag, and each event must find what the one before it has done.
            for event in self.handles.pointer_events(ui, rect) {
                model.apply_all(self.handles.handle(event, ui, &projection, model));
            }
            model.refresh_preview();
            self.handles.paint(ui, &projection, model);
            overlays::paint_inset(ui, model, rect);
        }
    }
}
