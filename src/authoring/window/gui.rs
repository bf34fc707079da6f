//! The model, the panels and the picture together in one window. It draws a frame of them, and carries out shortcuts.

use std::time::{Duration, Instant};

use super::layout::Panels;
use super::model::{Command, Model};
use super::native::NativeWindow;
use super::picture::{self, Picture};
use super::shortcuts::Shortcut;
use crate::authoring::render::widgets;
use crate::engine::error::{Result, invalid};

pub struct Gui {
    pub model: Model,
    pub panels: Panels,
    picture: Picture,
    pub native: NativeWindow,
    /// When the next frame is wanted, if one is.
    pub frame_wanted_at: Option<Instant>,
    /// What the last frame took to render.
    pub draw_time: Duration,
    /// Whether the user has taken the pointer back from a script that grabs it.
    pub is_pointer_freed: bool,
}

impl Gui {
    pub fn new(model: Model, native: NativeWindow) -> Gui {
        Gui {
            model,
            panels: Panels::new(),
            picture: Picture::default(),
            native,
            frame_wanted_at: None,
            draw_time: Duration::ZERO,
            is_pointer_freed: false,
        }
    }

    pub fn request_frame(&mut self) {
        self.frame_wanted_at = Some(Instant::now());
    }

    pub fn resized(&mut self) {
        self.native.resized();
        if let Some(size) = self.native.size_in_points() {
            self.model.player.resize(size);
        }
        self.request_frame();
    }

    /// Runs the panels, and shows the picture with them over it. Simulation may go on until the deadline.
    pub fn draw_frame(&mut self, deadline: Instant) -> Result<()> {
        let revision_before = self.model.player.revision;
        let input = self.take_egui_input();
        let mut clicked_shortcut = None;
        // egui may run a second pass, to lay out what has just appeared.
        let output = self.native.egui.run_ui(input, |ui| {
            let clicked = self.panels.show(ui, &mut self.model);
            clicked_shortcut = clicked_shortcut.or(clicked);
        });

        // A short seek that the panels have just begun shows in this same frame.
        let player = &mut self.model.player;
        if Instant::now() < deadline {
            player.replay_until(deadline);
        }
        if player.is_scrubbing || player.is_paused() {
            player.update_sound();
        }

        let began = Instant::now();
        self.draw_pictures(deadline);
        let egui_delay = self.native.present(output).map_err(|cause| invalid!("cannot draw in the window: {cause}"))?;
        self.draw_time = began.elapsed();

        self.frame_wanted_at = if self.model.player.is_replaying() {
            // The end of the replay will ask for a frame.
            None
        } else if self.model.player.revision != revision_before {
            // The panels were laid out before the world changed.
            Some(Instant::now())
        } else {
            Instant::now().checked_add(egui_delay)
        };
        if let Some(shortcut) = clicked_shortcut {
            self.run_shortcut(shortcut);
        }
        Ok(())
    }

    fn take_egui_input(&mut self) -> egui::RawInput {
        let world = self.model.player.playback.world();
        self.native.take_egui_input(world.screen.fonts(), widgets::texts(&world.screen.gui.widgets))
    }

    fn draw_pictures(&mut self, deadline: Instant) {
        if let Some(chooser) = &mut self.panels.timeline.chooser {
            picture::draw_thumbnails(&mut self.native, &self.model.player, chooser, deadline);
        }
        if let Err(error) = self.picture.show(&mut self.native, &self.model, self.panels.picture_rect) {
            self.model.apply(Command::ShowError(error));
        }
    }

    pub fn run_shortcut(&mut self, shortcut: Shortcut) {
        let model = &mut self.model;
        let panels = &mut self.panels;
        // F and Delete are the window's only while the clock is paused, since the script gets no keys then.
        let is_editing_scene = model.outside.is_some() && model.player.is_paused();
        match shortcut {
            Shortcut::Help => panels.is_help_open = !panels.is_help_open,
            Shortcut::Inspector => {
                panels.inspector.is_open = !panels.inspector.is_open;
                self.is_pointer_freed |= panels.inspector.is_open;
            }
            Shortcut::Gizmos => model.apply(Command::ToggleGizmos),
            Shortcut::OutsideView => {
                model.apply_all(panels.handles.cancel());
                model.apply(Command::ToggleOutsideView);
            }
            Shortcut::Pilot if model.pilot.is_none() => self.start_piloting(),
            Shortcut::Pilot | Shortcut::Keep => model.apply(Command::KeepPiloted),
            Shortcut::Cancel => {
                panels.timeline.cancel();
                model.apply_all(panels.handles.cancel());
                model.apply(Command::DropPiloted);
            }
            Shortcut::FrameSelection if is_editing_scene => model.apply(Command::FrameSelection),
            Shortcut::DeletePoint if is_editing_scene => model.apply_all(panels.handles.delete_point(model)),
            Shortcut::FrameSelection | Shortcut::DeletePoint => {}
            Shortcut::Undo => model.apply(Command::Undo),
            Shortcut::Redo => model.apply(Command::Redo),
            Shortcut::Restart => {
                model.apply(Command::Restart);
                panels.inspector.forget_live_changes();
            }
            Shortcut::Pause => model.apply(Command::TogglePause),
            Shortcut::StepFrame(direction) => model.apply(Command::StepFrame(direction)),
            Shortcut::StepShot(direction) => model.apply(Command::StepShot(direction)),
            Shortcut::FoldTimeline => panels.timeline.is_folded = !panels.timeline.is_folded,
            Shortcut::Loop => model.apply(Command::ToggleLoop),
            Shortcut::FullScreen => self.native.toggle_fullscreen(),
            Shortcut::Screenshot => match self.picture.save_screenshot(&mut self.native, model) {
                Ok(path) => model.player.notices.note(format!("saved {}", path.display())),
                Err(error) => model.player.notices.error(error),
            },
        }
        self.request_frame();
    }

    fn start_piloting(&mut self) {
        let Some(camera) = self.model.camera_to_pilot(self.panels.inspector.is_open) else {
            return self.model.apply(Command::ShowError(invalid!("there is no camera to pilot")));
        };
        self.model.apply_all(self.panels.handles.cancel());
        self.panels.pilot.forget_button();
        self.model.apply(Command::StartPiloting(camera));
    }
}
