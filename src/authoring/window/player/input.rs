//! Passes the user's input to the script, or holds it back while the clock is stopped.

use glam::UVec2;

use super::state::Player;
use crate::engine::input::{Event, Gamepad};

impl Player {
    /// Takes a key, a button or the mouse. While the clock is stopped, only releases reach the script.
    pub fn device_input(&mut self, event: Event) {
        if !self.held.update(&event) {
            return;
        }
        // A playtest makes its own input.
        if self.playback.is_in_playtest() {
            self.held.may_differ_from_world = true;
            return;
        }
        match event {
            Event::Key(_, true) | Event::Button(_, true) if !self.is_running() => {
                self.held.may_differ_from_world = true;
            }
            Event::Mouse(_) | Event::Pointer(_) | Event::Scroll(_) if !self.is_running() => {}
            event => self.send(event),
        }
    }

    /// Takes the present state of all gamepads.
    pub fn set_gamepads(&mut self, pads: [Gamepad; 4]) {
        let changes = Gamepad::changes(&self.held.pads, &pads);
        self.held.pads = pads;
        if self.is_running() && !self.playback.is_in_playtest() {
            for event in changes {
                self.send(event);
            }
        } else if !changes.is_empty() {
            self.held.may_differ_from_world = true;
        }
    }

    pub fn has_button_down(&self) -> bool {
        self.held.has_button_down()
    }

    /// Lets go of every key and mouse button.
    pub fn release_all(&mut self) {
        for event in self.held.releases() {
            self.device_input(event);
        }
    }

    /// Takes the window's size, which the script gets with the next live step.
    pub fn resize(&mut self, size: UVec2) {
        if self.held.window_size.is_some() || size != self.playback.launch().size {
            self.held.window_size = Some(size);
        }
    }

    /// Takes a use of the script's GUI, or a change in the inspector. It shows at once, even while paused.
    pub fn gui_input(&mut self, event: Event) {
        if self.playback.stuck().is_some() {
            return;
        }
        self.playback.note_hand_edit(&event);
        // In a paused sequence, the same frame is replayed with the change.
        if !self.is_running() && matches!(event, Event::Set { .. }) && self.playback.can_amend() {
            self.outliner.mark_stale();
            if let Err(fault) = self.playback.amend(event) {
                self.report_failed_save(fault);
            }
            return;
        }
        self.send(event);
        if !self.is_running() && !self.is_replaying() {
            self.step_live();
            self.after_world_changed();
        }
    }

    /// Plays one step with the user's input, and moves the clock to it.
    pub(super) fn step_live(&mut self) {
        self.send_corrections();
        if self.playback.advance(self.world_step() + 1).is_ok() {
            self.audio.observe(&self.playback);
        }
        self.time = self.playback.run().time();
    }

    /// Tells the world what the user is really holding, unless earlier input is still being played back.
    fn send_corrections(&mut self) {
        let step_after_next = self.world_step() + 2;
        if self.playback.inputs().has_any_from(step_after_next) {
            return;
        }
        let corrections = self.held.take_corrections(&self.playback.world());
        for event in corrections {
            self.send(event);
        }
    }

    fn send(&mut self, event: Event) {
        if matches!(event, Event::Key(_, true) | Event::Button(_, true) | Event::Pad(_, true, _) | Event::Ui(..)) {
            self.playback.launch().loads.take_over();
        }
        let has_replaced_later_input = self.playback.send(event);
        if has_replaced_later_input || self.playback.world().actions.playing().is_some() {
            self.outliner.mark_stale();
        }
    }
}
