//! Decides who gets each key and each move of the mouse: the host, the GUI, the outside view or the script.

use std::collections::BTreeSet;

use egui::{Order, Pos2};
use glam::{DVec2, DVec3};
use winit::event::{DeviceEvent, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::CursorGrabMode;

use super::app::App;
use super::commands::Command;
use super::gamepads::Gamepads;
use super::keys;
use super::mouse::Mouse;
use super::pilot::Gesture;
use crate::engine::input::Event;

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
    mouse: Mouse,
    gamepads: Gamepads,
}

impl Devices {
    fn holds(&self, codes: [KeyCode; 2]) -> bool {
        codes.iter().any(|code| self.held.contains(code))
    }

    /// Whether Ctrl or its like on a Mac, Alt and Shift are held.
    fn modifiers(&self) -> [bool; 3] {
        let ctrl = self.holds([KeyCode::ControlLeft, KeyCode::ControlRight]);
        let command = cfg!(target_os = "macos") && self.holds([KeyCode::SuperLeft, KeyCode::SuperRight]);
        [ctrl || command, self.holds([KeyCode::AltLeft, KeyCode::AltRight]), self.holds_shift()]
    }

    pub fn flight(&self) -> DVec3 {
        super::outside::flight(&self.held)
    }

    /// Takes the pointer back from the script.
    pub fn free(&mut self) {
        self.freed = true;
    }

    pub fn holds_shift(&self) -> bool {
        self.holds([KeyCode::ShiftLeft, KeyCode::ShiftRight])
    }
}

impl App {
    pub fn window_input(&mut self, event: &WindowEvent) {
        if matches!(event, WindowEvent::MouseWheel { .. }) && !self.devices.mouse.counts_notch() {
            return;
        }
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
                let window = &self.screen.window;
                let at = DVec2::new(position.x, position.y);
                let corner = window.inner_position().unwrap_or_default();
                let size = window.inner_size();
                let is_at_edge = at.min(DVec2::new(size.width.into(), size.height.into()) - at).min_element() < 2.0;
                let moved = self.devices.mouse.pointed(at + DVec2::new(corner.x.into(), corner.y.into()), is_at_edge);
                self.mouse_moved(moved);
            }
            WindowEvent::CursorLeft { .. } => {
                self.devices.pointer = None;
                self.devices.mouse.left();
            }
            WindowEvent::MouseWheel { delta, .. } if self.is_on_picture() => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => f64::from(*lines),
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y / self.screen.window.scale_factor() / NOTCH,
                };
                match (&mut self.picture.outside, &mut self.panels.pilot) {
                    _ if notches == 0.0 => {}
                    (Some(outside), _) => outside.zoom(notches),
                    (_, Some(pilot)) => pilot.take(Gesture::Zoom(notches), &mut self.player, &mut self.panels.desk),
                    _ => self.player.input(Event::Scroll(notches)),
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
        let held = self.devices.modifiers();
        let is_named = keys::key(code).is_some();
        let command =
            event.logical_key.to_text().and_then(|it| Command::of_letter(it, held)).or(Command::of_key(code, held));
        // Holding a key steps through frames; nothing else repeats.
        let is_due =
            |it: &Command| down && !(typing && is_named) && (!event.repeat || matches!(it, Command::Step { .. }));
        command.filter(is_due).into_iter().for_each(|command| self.command(command));
        let Some(key) = keys::key(code) else { return };
        if event.repeat || (down && typing) {
            return;
        }
        let _ = if down { self.devices.held.insert(code) } else { self.devices.held.remove(&code) };
        if down && code == KeyCode::Escape {
            self.devices.freed = true;
            self.panels.help = false;
            self.repaint();
        } else if down && !self.player.playback.world().input.grab {
            // This may be the key with which the script takes the pointer.
            self.devices.freed = false;
        }
        let taken = self.picture.outside.as_mut().is_some_and(|outside| outside.takes_key(code, down));
        // Of two Shifts, the last to be let go counts.
        let twin_held = !down && self.devices.held.iter().any(|other| keys::key(*other) == Some(key));
        if taken || (down && self.panels.pilot.is_some()) {
            self.repaint();
        } else if !twin_held {
            self.player.input(Event::Key(key, down));
        }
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

    /// Takes what comes straight from a device. Its motion goes on at the edge of the display.
    pub fn device_input(&mut self, event: &DeviceEvent) {
        let is_x11 = self.screen.is_x11();
        let mouse = &mut self.devices.mouse;
        match *event {
            DeviceEvent::MouseMotion { delta } if DVec2::from(delta).is_finite() => {
                // Under a grab, an X server sends each motion twice: once for the grab, and once as it always does.
                let moved = mouse.reported(delta.into(), self.devices.grabbed && is_x11);
                self.mouse_moved(moved);
            }
            DeviceEvent::Button { button, state } if is_x11 => mouse.x11_button(button, state.is_pressed()),
            _ => {}
        }
    }

    /// Takes in the gamepads, and whatever the mouse has left in doubt.
    pub fn poll_devices(&mut self) {
        let moved = self.devices.mouse.settled();
        self.mouse_moved(moved);
        while let Some((pads, note)) = self.devices.gamepads.poll() {
            self.player.hold_pads(pads);
            if let Some(note) = note {
                self.player.notices.show(&note);
                self.repaint();
            }
        }
    }

    fn mouse_moved(&mut self, delta: DVec2) {
        if self.devices.unfocused || delta == DVec2::ZERO {
            return;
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
        // X11 cannot lock it, and macOS cannot confine it. A device that gives positions needs a pointer that moves.
        let modes: &[_] = match wanted {
            true if self.devices.mouse.gives_positions => &[CursorGrabMode::Confined, CursorGrabMode::Locked],
            true => &[CursorGrabMode::Locked, CursorGrabMode::Confined],
            false => &[CursorGrabMode::None],
        };
        self.devices.grabbed = modes.iter().any(|mode| window.set_cursor_grab(*mode).is_ok()) && wanted;
        window.set_cursor_visible(!self.devices.grabbed);
        if self.devices.grabbed {
            self.screen.bridge.egui_input_mut().events.push(egui::Event::PointerGone);
            self.player.notices.show("Esc frees the pointer");
        }
    }
}
