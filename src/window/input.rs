//! Decides who gets each key and each move of the mouse: the host, the GUI, the outside view or the script.

use std::collections::BTreeSet;

use egui::{Order, Pos2};
use glam::DVec2;
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::CursorGrabMode;

use super::app::App;
use super::keys;
use crate::director::Event;

/// Points of a touchpad's scroll that count as one notch of a wheel.
const NOTCH: f64 = 40.0;

#[derive(Default)]
pub struct Devices {
    /// The keys that are down, other than those typed into a field.
    held: BTreeSet<KeyCode>,
    /// In points, while it is over the window.
    pointer: Option<Pos2>,
    unfocused: bool,
    grabbed: bool,
    /// Whether the user has taken the pointer back from a script that wants it.
    freed: bool,
    /// The last motion, while its repeat is still to come.
    echo: Option<DVec2>,
}

impl Devices {
    fn holds(&self, codes: [KeyCode; 2]) -> bool {
        codes.iter().any(|code| self.held.contains(code))
    }

    pub fn holds_shift(&self) -> bool {
        self.holds([KeyCode::ShiftLeft, KeyCode::ShiftRight])
    }
}

impl App {
    pub fn window_input(&mut self, event: &WindowEvent) {
        let typing = self.screen.egui.text_edit_focused();
        let for_gui = match event {
            // Tab and Space are the script's, and must not move or press egui's focus.
            WindowEvent::KeyboardInput { event, .. } => typing || !event.state.is_pressed(),
            WindowEvent::CursorMoved { .. } | WindowEvent::MouseWheel { .. } => !self.devices.grabbed,
            WindowEvent::MouseInput { state, .. } => !self.devices.grabbed || !state.is_pressed(),
            _ => true,
        };
        if for_gui && self.screen.bridge.on_window_event(&self.screen.window, event).repaint {
            self.repaint();
        }
        match event {
            WindowEvent::KeyboardInput { event, is_synthetic, .. } if !(*is_synthetic && event.state.is_pressed()) => {
                self.key(event, typing);
            }
            WindowEvent::MouseInput { state, button, .. } => self.button(*button, state.is_pressed()),
            WindowEvent::CursorMoved { position, .. } => {
                let at = position.to_logical::<f32>(self.screen.window.scale_factor());
                self.pointer_moved(Pos2::new(at.x, at.y));
            }
            WindowEvent::CursorLeft { .. } => self.devices.pointer = None,
            WindowEvent::MouseWheel { delta, .. } if self.is_on_picture() => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => f64::from(*lines),
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y / self.screen.window.scale_factor() / NOTCH,
                };
                match &mut self.picture.outside {
                    _ if notches == 0.0 => {}
                    Some(outside) => outside.zoom(notches),
                    None => self.player.input(Event::Scroll(notches)),
                }
            }
            WindowEvent::Focused(focused) => {
                self.devices.unfocused = !focused;
                if !focused {
                    self.devices.held.clear();
                    self.devices.freed |= self.devices.grabbed;
                    self.player.release_all();
                    self.picture.outside.iter_mut().for_each(|outside| outside.steer(false));
                    self.settle_grab();
                }
            }
            _ => {}
        }
    }

    fn key(&mut self, event: &KeyEvent, typing: bool) {
        let (PhysicalKey::Code(code), down) = (event.physical_key, event.state.is_pressed()) else { return };
        let Some(key) = keys::key(code) else {
            // Holding a key steps through frames; nothing else repeats.
            if down && (!event.repeat || matches!(code, KeyCode::F7 | KeyCode::F8)) {
                self.command(code);
            }
            return;
        };
        if event.repeat || (down && typing) {
            return;
        }
        let _ = if down { self.devices.held.insert(code) } else { self.devices.held.remove(&code) };
        if down && code == KeyCode::Escape {
            (self.devices.freed, self.panels.help) = (true, false);
            self.repaint();
        } else if down && !self.player.playback.world().input.grab {
            // This may be the key with which the script takes the pointer.
            self.devices.freed = false;
        }
        let taken = self.picture.outside.as_mut().is_some_and(|outside| outside.takes_key(code, down));
        // Of two Shifts, the last to be let go counts.
        let twin_held = !down && self.devices.held.iter().any(|other| keys::key(*other) == Some(key));
        if taken {
            self.repaint();
        } else if !twin_held {
            self.player.input(Event::Key(key, down));
        }
    }

    fn command(&mut self, code: KeyCode) {
        match code {
            KeyCode::F1 => self.panels.help ^= true,
            KeyCode::F2 => self.panels.inspector.open ^= true,
            KeyCode::F3 => self.picture.gizmos ^= true,
            KeyCode::F4 => self.picture.toggle_outside(&self.player.playback.world()),
            KeyCode::F5 => {
                self.player.restart();
                self.panels.inspector.forget_edits();
            }
            KeyCode::F6 => self.player.toggle_pause(),
            KeyCode::F7 | KeyCode::F8 if self.devices.holds_shift() => self.player.step_shot(code == KeyCode::F8),
            KeyCode::F7 | KeyCode::F8 => self.player.step_frame(code == KeyCode::F8),
            KeyCode::F9 => self.panels.timeline.folded ^= true,
            KeyCode::F10 => self.player.toggle_loop(),
            KeyCode::F11 => self.screen.toggle_fullscreen(),
            KeyCode::F12 => match self.picture.screenshot(&mut self.screen, &self.player) {
                Ok(path) => self.player.notices.note(format!("saved {}", path.display())),
                Err(error) => self.player.notices.error(error),
            },
            _ => return,
        }
        self.devices.freed |= code == KeyCode::F2 && self.panels.inspector.open;
        self.repaint();
    }

    fn button(&mut self, button: MouseButton, down: bool) {
        if down && !self.is_on_picture() {
            return;
        }
        if let Some(outside) = self.picture.outside.as_mut().filter(|_| button == MouseButton::Right) {
            outside.steer(down);
            if down {
                return;
            }
        }
        self.devices.freed &= !down;
        if let Some(button) = keys::button(button) {
            self.player.input(Event::Button(button, down));
        }
    }

    fn pointer_moved(&mut self, at: Pos2) {
        self.devices.pointer = Some(at);
        let place = self.panels.picture;
        if !self.devices.grabbed && !self.is_steering() && self.has_mouse() && place.area() > 0.0 {
            let share = (at - place.min) / place.size();
            // Five places tell any two pixels apart, and keep a recording short.
            let point = DVec2::new(share.x.into(), 1.0 - f64::from(share.y));
            self.player.input(Event::Pointer((point * 1e5).round() / 1e5));
        }
    }

    /// Motion straight from the device, which goes on at the edge of the display.
    pub fn mouse_moved(&mut self, delta: DVec2) {
        if self.devices.unfocused || !delta.is_finite() {
            return;
        }
        // Under a grab, an X server sends each motion twice: once for the grab, and once as it always does.
        if self.devices.grabbed && self.screen.is_x11() {
            self.devices.echo = Some(delta).filter(|delta| self.devices.echo != Some(*delta));
            if self.devices.echo.is_none() {
                return;
            }
        }
        let on_way_to_gui = self.devices.freed && self.player.playback.world().input.grab;
        if let Some(outside) = self.picture.outside.as_mut().filter(|outside| outside.is_steered()) {
            outside.turn(delta);
            self.repaint();
        } else if self.has_mouse() && !on_way_to_gui {
            self.player.input(Event::Mouse(delta));
        }
    }

    fn is_steering(&self) -> bool {
        self.picture.outside.as_ref().is_some_and(|outside| outside.is_steered())
    }

    /// Whether the mouse is the script's: a drag belongs to whatever it began on.
    fn has_mouse(&self) -> bool {
        self.player.holds_a_button() || (self.is_on_picture() && !self.screen.egui.egui_is_using_pointer())
    }

    fn is_on_picture(&self) -> bool {
        let is_bare = |at: Pos2| self.screen.egui.layer_id_at(at).is_none_or(|layer| layer.order == Order::Background);
        self.devices.grabbed || self.devices.pointer.is_some_and(|at| self.panels.stage.contains(at) && is_bare(at))
    }

    /// Holds the pointer for a script that asks, but only while that script is running and the user agrees.
    pub fn settle_grab(&mut self) {
        let Devices { unfocused, freed, grabbed, .. } = self.devices;
        let wanted = self.player.playback.world().input.grab && self.player.is_running() && !unfocused && !freed;
        if wanted == grabbed {
            return;
        }
        let window = &self.screen.window;
        // X11 cannot lock it, and macOS cannot confine it.
        let modes: &[_] =
            if wanted { &[CursorGrabMode::Locked, CursorGrabMode::Confined] } else { &[CursorGrabMode::None] };
        self.devices.grabbed = modes.iter().any(|mode| window.set_cursor_grab(*mode).is_ok()) && wanted;
        window.set_cursor_visible(!self.devices.grabbed);
        if self.devices.grabbed {
            self.screen.bridge.egui_input_mut().events.push(egui::Event::PointerGone);
            self.player.notices.show("Esc frees the pointer");
        }
    }
}
