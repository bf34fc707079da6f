//! Carries out commands. This is the one place where a panel or a shortcut changes the player or the script's source.

use super::command::Command;
use super::outside::OutsideCamera;
use super::pilot::{Gesture, Pilot};
use super::source::{OptionChange, TimelineChange};
use super::state::Model;
use super::{path_points, text_editor};
use crate::authoring::writeback::Change;
use crate::engine::error::Result;
use crate::engine::input::Owner;
use crate::engine::source_line::SourceLine;
use crate::engine::value::NodeId;

impl Model {
    pub fn apply_all(&mut self, commands: impl IntoIterator<Item = Command>) {
        for command in commands {
            self.apply(command);
        }
    }

    pub fn apply(&mut self, command: Command) {
        let player = &mut self.player;
        match command {
            Command::Pause => player.pause(),
            Command::TogglePause => player.toggle_pause(),
            Command::Seek(time) => player.seek(time),
            Command::StepFrame(direction) => player.step_frame(direction),
            Command::StepShot(direction) => player.step_shot(direction),
            Command::SetSpeed(speed) => player.speed = speed,
            Command::SetScrubbing(is_scrubbing) => player.is_scrubbing = is_scrubbing,
            Command::ToggleLoop => player.toggle_loop(),
            Command::LoopOver(range) => {
                player.loop_range = Some(range);
                player.is_looping = true;
            }
            Command::ClearLoopRange => player.loop_range = None,
            Command::Restart => player.restart(),
            Command::SendToScript(event) => player.gui_input(event),

            Command::Select(selection) => self.selection = Some(selection),
            Command::ToggleGizmos => self.shows_gizmos = !self.shows_gizmos,
            Command::ToggleOutsideView => self.toggle_outside_view(),
            Command::FrameSelection => self.frame_selection(),

            Command::StartPiloting(camera) => self.start_piloting(camera),
            Command::Pilot(gesture) => self.pilot(gesture),
            Command::KeepPiloted => {
                if self.pilot.take().is_some() {
                    self.write_draft();
                }
            }
            Command::DropPiloted => self.drop_piloted(),

            Command::SetDraft(value) => self.draft.set(value),
            Command::WriteDraft => self.write_draft(),
            Command::WriteDraftPoint { path, index } => self.write_draft_point(path, index),
            Command::DropDraft => self.draft.clear(),
            Command::WriteOption(option) => self.write_option(option),
            Command::WriteTimelineChange(change) => self.write_timeline_change(&change),
            Command::Undo => {
                let undone = self.source.undo(player);
                self.show_any_error(undone);
            }
            Command::Redo => {
                let redone = self.source.redo(player);
                self.show_any_error(redone);
            }
            Command::OpenInEditor(line) => self.open_in_editor(&line),

            Command::ShowConfirmation(text) => player.notices.confirm(text),
            Command::ShowError(error) => player.notices.error(error),
            Command::HideFailedSave => player.is_failed_save_hidden = true,
        }
    }

    /// Brings the draft's preview up to date. It copies the world, so it is not done after each command.
    pub fn refresh_preview(&mut self) {
        self.draft.refresh_preview(&self.player);
    }

    fn toggle_outside_view(&mut self) {
        self.drop_piloted();
        self.outside = match self.outside {
            Some(_) => None,
            None => Some(OutsideCamera::new(&self.player.playback.world())),
        };
    }

    fn frame_selection(&mut self) {
        if let Some(node) = self.selected_node()
            && let Some(outside) = &mut self.outside
        {
            outside.frame_node(&self.player.playback.world().with_awake([node]), node);
        }
    }

    fn start_piloting(&mut self, camera: NodeId) {
        let Some(pilot) = Pilot::new(&self.player.playback.world().with_awake([camera]), camera) else { return };
        self.draft.clear();
        self.draft.look_through(pilot.camera.clone());
        self.pilot = Some(pilot);
        self.outside = None;
        self.player.pause();
    }

    /// Puts the values that a gesture comes to into the draft, if all of them can be written.
    fn pilot(&mut self, gesture: Gesture) {
        // Each gesture starts from the result of the one before.
        self.refresh_preview();
        let Some(pilot) = &self.pilot else { return };
        let values = pilot.values_after(gesture, &self.draft, &self.player);
        let checked = values.iter().try_for_each(|value| self.check_draggable(&value.owner, &value.property));
        if let Err(error) = checked {
            if self.pilot.as_mut().is_some_and(|pilot| pilot.is_new_error(&error)) {
                self.player.notices.error(error);
            }
            return;
        }
        for value in values {
            self.draft.set(value);
        }
    }

    fn drop_piloted(&mut self) {
        if self.pilot.take().is_some() {
            self.draft.clear();
        }
    }

    fn write_draft(&mut self) {
        let Some(owner) = self.draft.unwritten_owner().cloned() else { return self.draft.clear() };
        let changes = self.draft.to_changes(&owner, &self.player.playback.world());
        match changes {
            Ok(changes) => self.write_options(&owner, &changes),
            Err(error) => {
                self.player.notices.error(error);
                self.draft.clear();
            }
        }
    }

    fn write_draft_point(&mut self, path: NodeId, index: usize) {
        self.refresh_preview();
        match self.draft.preview().and_then(|preview| path_points::move_change(&self.player, preview, path, index)) {
            Some(option) => self.write_option(option),
            None => self.draft.clear(),
        }
    }

    fn write_option(&mut self, option: OptionChange) {
        self.write_options(&option.owner, &[(option.path, option.change)]);
    }

    /// Writes options of one constructor. If that changes the file, any draft stays on show until the reload has come.
    fn write_options(&mut self, owner: &Owner, changes: &[(String, Change)]) {
        let has_changed_file = self.source.write_options(&mut self.player, owner, changes);
        if has_changed_file == Ok(true) {
            self.draft.mark_written();
        } else {
            self.draft.clear();
        }
        self.show_any_error(has_changed_file);
    }

    /// The draft is left alone, so that a pilot's framing outlasts a change on the timeline.
    fn write_timeline_change(&mut self, change: &TimelineChange) {
        let written = self.source.write_timeline_change(&mut self.player, change);
        self.show_any_error(written);
    }

    fn open_in_editor(&mut self, line: &SourceLine) {
        match text_editor::open(&self.player.playback.launch().assets, line) {
            Ok(()) => self.player.notices.confirm(format_args!("Opening {line}")),
            Err(error) => self.player.notices.error(error),
        }
    }

    fn show_any_error<T>(&mut self, result: Result<T>) {
        if let Err(error) = result {
            self.player.notices.error(error);
        }
    }
}
