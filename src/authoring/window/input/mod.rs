//! Decides who gets each key and each move of the mouse: a shortcut, the panels, the outside view, the pilot or the
//! script.

mod gamepads;
mod keys;
mod mouse;

use std::collections::BTreeSet;

use egui::Pos2;
use glam::{DVec2, DVec3};
use winit::dpi::PhysicalPosition;
use winit::event::{DeviceEvent, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::CursorGrabMode;

use super::gui::Gui;
use super::model::{Command, Gesture, outside};
use super::panels::{is_uncovered, screen_point};
use super::shortcuts::{Modifiers, Shortcut};
use crate::engine::input::Event;
use gamepads::Gamepads;
use mouse::MouseFilter;

/// This many points of a touchpad's scroll count as one notch of a wheel.
const POINTS_PER_NOTCH: f64 = 40.0;
/// Within this many pixels of the window's edge, the pointer may have been stopped by it.
const EDGE_PIXELS: f64 = 2.0;
/// The pointer's place is rounded to five decimals. They tell any two pixels apart, and keep a recording short.
const POINTER_PRECISION: f64 = 1e5;

#[derive(Default)]
pub struct InputRouter {
    /// The keys that are down, other than those typed into a field.
    held_keys: BTreeSet<KeyCode>,
    /// In points, while it is over the window.
    pointer: Option<Pos2>,
    is_unfocused: bool,
    /// Whether the pointer is hidden and held in the window, for the script.
    is_grabbed: bool,
    mouse: MouseFilter,
    gamepads: Gamepads,
}

impl InputRouter {
    pub fn window_event(&mut self, gui: &mut Gui, event: &WindowEvent) {
        if matches!(event, WindowEvent::MouseWheel { .. }) && !self.mouse.accept_wheel_event() {
            return;
        }
        let is_typing = gui.native.egui.text_edit_focused();
        if self.is_for_egui(event, is_typing) {
            let response = gui.native.egui_winit.on_window_event(&gui.native.window, event);
            if response.repaint {
                gui.request_frame();
            }
        }
        match event {
            // winit makes up a press for each key that is down when the window gets the focus.
            WindowEvent::KeyboardInput { event, is_synthetic: true, .. } if event.state.is_pressed() => {}
            WindowEvent::KeyboardInput { event, .. } => self.key(gui, event, is_typing),
            WindowEvent::MouseInput { state, button, .. } => self.button(gui, *button, state.is_pressed()),
            WindowEvent::CursorMoved { position, .. } => self.pointer_moved(gui, *position),
            WindowEvent::CursorLeft { .. } => {
                self.pointer = None;
                self.mouse.pointer_left();
            }
            WindowEvent::MouseWheel { delta, .. } if self.is_on_picture(gui) => wheel(gui, delta),
            WindowEvent::Focused(true) => self.is_unfocused = false,
            WindowEvent::Focused(false) => self.lose_focus(gui),
            _ => {}
        }
    }

    /// Takes what comes straight from a device. Its motion goes on when the pointer is at the edge of the display.
    pub fn device_event(&mut self, gui: &mut Gui, event: &DeviceEvent) {
        let is_x11 = gui.native.is_x11();
        match *event {
            DeviceEvent::MouseMotion { delta } if DVec2::from(delta).is_finite() => {
                // Under a grab, an X server sends each motion twice: once for the grab, and once as it always does.
                let is_duplicated = self.is_grabbed && is_x11;
                let motion = self.mouse.device_reported(delta.into(), is_duplicated);
                self.mouse_moved(gui, motion);
            }
            DeviceEvent::Button { button, state } if is_x11 => self.mouse.x11_button(button, state.is_pressed()),
            _ => {}
        }
    }

    /// Reads the gamepads, and passes on any motion that the mouse filter has held back.
    pub fn poll(&mut self, gui: &mut Gui) {
        let motion = self.mouse.flush();
        self.mouse_moved(gui, motion);
        while let Some(update) = self.gamepads.poll() {
            gui.model.player.set_gamepads(update.pads);
            if let Some(notice) = update.notice {
                gui.model.player.notices.confirm(notice);
                gui.request_frame();
            }
        }
    }

    /// Grabs the pointer for a script that asks, but only while that script is running and the user agrees.
    pub fn update_grab(&mut self, gui: &mut Gui) {
        let wants_grab =
            script_wants_grab(gui) && gui.model.player.is_running() && !self.is_unfocused && !gui.is_pointer_freed;
        if wants_grab == self.is_grabbed {
            return;
        }
        let window = &gui.native.window;
        if wants_grab {
            // X11 cannot lock the pointer, and macOS cannot confine it, so both are tried. A device that reports
            // positions needs a pointer that moves.
            let modes = if self.mouse.reports_positions() {
                [CursorGrabMode::Confined, CursorGrabMode::Locked]
            } else {
                [CursorGrabMode::Locked, CursorGrabMode::Confined]
            };
            self.is_grabbed = modes.into_iter().any(|mode| window.set_cursor_grab(mode).is_ok());
        } else {
            window.set_cursor_grab(CursorGrabMode::None).ok();
            self.is_grabbed = false;
        }
        window.set_cursor_visible(!self.is_grabbed);
        if self.is_grabbed {
            gui.native.egui_winit.egui_input_mut().events.push(egui::Event::PointerGone);
            gui.model.player.notices.confirm("Esc frees the pointer");
        }
    }

    /// The direction in which the held keys fly a piloted camera.
    pub fn flight_direction(&self) -> DVec3 {
        outside::flight_direction(&self.held_keys)
    }

    pub fn is_shift_held(&self) -> bool {
        self.holds_either(KeyCode::ShiftLeft, KeyCode::ShiftRight)
    }

    fn holds_either(&self, left: KeyCode, right: KeyCode) -> bool {
        self.held_keys.contains(&left) || self.held_keys.contains(&right)
    }

    fn modifiers(&self) -> Modifiers {
        let holds_command = cfg!(target_os = "macos") && self.holds_either(KeyCode::SuperLeft, KeyCode::SuperRight);
        Modifiers {
            ctrl: self.holds_either(KeyCode::ControlLeft, KeyCode::ControlRight) || holds_command,
            alt: self.holds_either(KeyCode::AltLeft, KeyCode::AltRight),
            shift: self.is_shift_held(),
        }
    }

    /// egui always gets releases, so that nothing stays down for it.
    fn is_for_egui(&self, event: &WindowEvent, is_typing: bool) -> bool {
        match event {
            // Tab and Space are the script's, and must not move or press egui's focus.
            WindowEvent::KeyboardInput { event, .. } => is_typing || !event.state.is_pressed(),
            WindowEvent::CursorMoved { .. } | WindowEvent::MouseWheel { .. } => !self.is_grabbed,
            WindowEvent::MouseInput { state, .. } => !self.is_grabbed || !state.is_pressed(),
            _ => true,
        }
    }

    /// The script gets every key that it has a name for, even if that key is a shortcut too.
    fn key(&mut self, gui: &mut Gui, event: &KeyEvent, is_typing: bool) {
        let PhysicalKey::Code(code) = event.physical_key else { return };
        let is_down = event.state.is_pressed();
        let script_key = keys::script_key(code);
        // A text field takes the presses of those same keys, which leaves the F keys.
        if is_down && is_typing && script_key.is_some() {
            return;
        }
        if is_down
            && let Some(shortcut) = self.shortcut(event, code)
            && (!event.repeat || shortcut.repeats())
        {
            gui.run_shortcut(shortcut);
        }
        let Some(script_key) = script_key else { return };
        if event.repeat {
            return;
        }
        if is_down {
            self.held_keys.insert(code);
            key_pressed(gui, code);
        } else {
            self.held_keys.remove(&code);
        }

        let flies_outside_view = gui.model.outside.as_mut().is_some_and(|outside| outside.take_key(code, is_down));
        if flies_outside_view || (is_down && gui.model.pilot.is_some()) {
            return gui.request_frame();
        }
        // Both Shifts are one key to the script, which is up once the last of them is.
        let is_counterpart_held =
            !is_down && self.held_keys.iter().any(|held| keys::script_key(*held) == Some(script_key));
        if !is_counterpart_held {
            gui.model.player.device_input(Event::Key(script_key, is_down));
        }
    }

    fn shortcut(&self, event: &KeyEvent, code: KeyCode) -> Option<Shortcut> {
        let held = self.modifiers();
        let by_letter = event.logical_key.to_text().and_then(|letter| Shortcut::of_letter(letter, held));
        by_letter.or(Shortcut::of_key(code, held))
    }

    fn button(&mut self, gui: &mut Gui, button: MouseButton, is_down: bool) {
        if is_down && !self.is_on_picture(gui) {
            return;
        }
        if button == MouseButton::Right
            && let Some(outside) = &mut gui.model.outside
        {
            outside.set_steered(is_down);
            if is_down {
                return;
            }
        }
        // A click on the picture gives the pointer back to the script.
        if is_down {
            gui.is_pointer_freed = false;
        }
        if let Some(button) = keys::script_button(button) {
            gui.model.player.device_input(Event::Button(button, is_down));
        }
    }

    fn pointer_moved(&mut self, gui: &mut Gui, position: PhysicalPosition<f64>) {
        let logical = position.to_logical::<f32>(gui.native.window.scale_factor());
        let pointer = Pos2::new(logical.x, logical.y);
        self.pointer = Some(pointer);
        let picture = gui.panels.picture_rect;
        let is_steering = gui.model.outside.as_ref().is_some_and(|outside| outside.is_steered());
        if !self.is_grabbed && !is_steering && self.script_has_mouse(gui) && picture.area() > 0.0 {
            let rounded = (screen_point(picture, pointer) * POINTER_PRECISION).round() / POINTER_PRECISION;
            gui.model.player.device_input(Event::Pointer(rounded));
        }

        // The mouse filter compares the device's reports with the pointer's place on the whole display.
        let window = &gui.native.window;
        let in_window = DVec2::new(position.x, position.y);
        let window_corner = DVec2::from_array(window.inner_position().unwrap_or_default().into());
        let window_size = DVec2::from_array(window.inner_size().into());
        let is_at_edge = in_window.min(window_size - in_window).min_element() < EDGE_PIXELS;
        let motion = self.mouse.pointer_moved(in_window + window_corner, is_at_edge);
        self.mouse_moved(gui, motion);
    }

    fn mouse_moved(&self, gui: &mut Gui, pixels: DVec2) {
        if self.is_unfocused || pixels == DVec2::ZERO {
            return;
        }
        if let Some(outside) = &mut gui.model.outside
            && outside.is_steered()
        {
            outside.turn(pixels);
            return gui.request_frame();
        }
        // A pointer that was freed is on its way to a panel, and must not turn the script's camera.
        let is_freed_from_script = gui.is_pointer_freed && script_wants_grab(gui);
        if self.script_has_mouse(gui) && !is_freed_from_script {
            gui.model.player.device_input(Event::Mouse(pixels));
        }
    }

    /// Lets go of everything, since the releases will go to another window.
    fn lose_focus(&mut self, gui: &mut Gui) {
        self.is_unfocused = true;
        self.held_keys.clear();
        gui.is_pointer_freed |= self.is_grabbed;
        gui.model.player.release_all();
        if let Some(outside) = &mut gui.model.outside {
            outside.set_steered(false);
        }
        self.update_grab(gui);
    }

    /// A drag belongs to whatever it began on, be that the picture or a panel.
    fn script_has_mouse(&self, gui: &Gui) -> bool {
        gui.model.player.has_button_down() || (self.is_on_picture(gui) && !gui.native.egui.egui_is_using_pointer())
    }

    fn is_on_picture(&self, gui: &Gui) -> bool {
        self.is_grabbed || self.pointer.is_some_and(|at| is_uncovered(&gui.native.egui, gui.panels.viewport, at))
    }
}

fn script_wants_grab(gui: &Gui) -> bool {
    gui.model.player.playback.world().input.grab
}

/// What a press means for the grab and for the help.
fn key_pressed(gui: &mut Gui, code: KeyCode) {
    if code == KeyCode::Escape {
        gui.is_pointer_freed = true;
        gui.panels.is_help_open = false;
        gui.request_frame();
    } else if !script_wants_grab(gui) {
        // This may be the key with which the script takes the pointer.
        gui.is_pointer_freed = false;
    }
}

fn wheel(gui: &mut Gui, delta: &MouseScrollDelta) {
    let notches = match delta {
        MouseScrollDelta::LineDelta(_, lines) => f64::from(*lines),
        MouseScrollDelta::PixelDelta(pixels) => pixels.y / gui.native.window.scale_factor() / POINTS_PER_NOTCH,
    };
    if notches == 0.0 {
        return;
    }
    let model = &mut gui.model;
    if let Some(outside) = &mut model.outside {
        outside.zoom(notches);
    } else if model.pilot.is_some() {
        model.apply(Command::Pilot(Gesture::Zoom(notches)));
    } else {
        model.player.device_input(Event::Scroll(notches));
    }
}
