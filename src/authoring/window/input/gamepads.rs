//! Reads real gamepads. Each one that is plugged in goes to the first player who has none.

use gilrs::ev::filter::{Filter, axis_dpad_to_button};
use gilrs::{Button, EventType, Gilrs, GilrsBuilder};
use glam::DVec2;

use crate::engine::input::{Axis, Gamepad, Pad};

/// Each button as gilrs names it, and as scripts do.
const BUTTONS: [(Button, Pad); 16] = [
    (Button::South, Pad::South),
    (Button::East, Pad::East),
    (Button::West, Pad::West),
    (Button::North, Pad::North),
    (Button::LeftTrigger, Pad::LeftBumper),
    (Button::RightTrigger, Pad::RightBumper),
    (Button::LeftTrigger2, Pad::LeftTrigger),
    (Button::RightTrigger2, Pad::RightTrigger),
    (Button::LeftThumb, Pad::LeftStick),
    (Button::RightThumb, Pad::RightStick),
    (Button::Select, Pad::Select),
    (Button::Start, Pad::Start),
    (Button::DPadUp, Pad::Up),
    (Button::DPadDown, Pad::Down),
    (Button::DPadLeft, Pad::Left),
    (Button::DPadRight, Pad::Right),
];

const PLAYERS: usize = 4;

/// What one device reports.
#[derive(Debug, Clone, Copy)]
enum Report {
    Connected,
    Disconnected,
    Axis(gilrs::Axis, f32),
    Pressed(Button, bool),
    /// How far a trigger is pulled.
    Pulled(Button, f32),
}

/// One player's device, and the last values of its sticks and triggers.
#[derive(Default)]
struct Slot {
    device: Option<usize>,
    left_stick: DVec2,
    right_stick: DVec2,
    left_trigger: f64,
    right_trigger: f64,
}

#[derive(Default)]
struct Players {
    slots: [Slot; PLAYERS],
    /// The gamepads as the script sees them.
    pads: [Gamepad; PLAYERS],
}

/// Three decimals are finer than a hand, and keep a recording short.
fn rounded(value: f32) -> f64 {
    (f64::from(value) * 1e3).round() / 1e3
}

impl Players {
    /// Takes a device's report. Returns a notice for the user, if a player has come or gone.
    fn update(&mut self, device: usize, report: Report) -> Option<String> {
        let own_slot = self.slots.iter().position(|slot| slot.device == Some(device));
        let index = own_slot.or_else(|| self.slots.iter().position(|slot| slot.device.is_none()))?;
        let slot = &mut self.slots[index];
        let pad = &mut self.pads[index];
        match report {
            Report::Disconnected => {
                *slot = Slot::default();
                *pad = Gamepad::default();
                return own_slot.is_some().then(|| format!("Player {} has lost their gamepad", index + 1));
            }
            Report::Axis(gilrs::Axis::LeftStickX, value) => slot.left_stick.x = rounded(value),
            Report::Axis(gilrs::Axis::LeftStickY, value) => slot.left_stick.y = rounded(value),
            Report::Axis(gilrs::Axis::RightStickX, value) => slot.right_stick.x = rounded(value),
            Report::Axis(gilrs::Axis::RightStickY, value) => slot.right_stick.y = rounded(value),
            Report::Pulled(Button::LeftTrigger2, value) => slot.left_trigger = rounded(value),
            Report::Pulled(Button::RightTrigger2, value) => slot.right_trigger = rounded(value),
            Report::Pressed(button, is_down) => {
                if let Some((_, script_button)) = BUTTONS.iter().find(|(known, _)| *known == button) {
                    pad.set(*script_button, is_down);
                }
            }
            Report::Connected | Report::Axis(..) | Report::Pulled(..) => {}
        }
        slot.device = Some(device);
        pad.tilt(Axis::Move, slot.left_stick);
        pad.tilt(Axis::Look, slot.right_stick);
        pad.tilt(Axis::Zoom, DVec2::X * (slot.right_trigger - slot.left_trigger));
        own_slot.is_none().then(|| format!("Player {} has a gamepad", index + 1))
    }
}

pub struct Gamepads {
    /// None on a system where gamepads cannot be looked for.
    gilrs: Option<Gilrs>,
    players: Players,
}

/// How all gamepads stand after one event.
pub struct GamepadUpdate {
    pub pads: [Gamepad; PLAYERS],
    /// Tells the user that a player has come or gone.
    pub notice: Option<String>,
}

impl Default for Gamepads {
    fn default() -> Gamepads {
        // The default filters are off, since their dead zone would come on top of the engine's.
        let gilrs = GilrsBuilder::new().with_default_filters(false).set_update_state(false).build().ok();
        let mut players = Players::default();
        for (id, _) in gilrs.iter().flat_map(Gilrs::gamepads) {
            players.update(id.into(), Report::Connected);
        }
        Gamepads { gilrs, players }
    }
}

impl Gamepads {
    /// Takes the next event, if there is one.
    pub fn poll(&mut self) -> Option<GamepadUpdate> {
        let gilrs = self.gilrs.as_mut()?;
        let event = gilrs.next_event().filter_ev(&axis_dpad_to_button, gilrs)?;
        let report = match event.event {
            EventType::Connected => Some(Report::Connected),
            EventType::Disconnected => Some(Report::Disconnected),
            EventType::AxisChanged(axis, value, _) => Some(Report::Axis(axis, value)),
            EventType::ButtonPressed(button, _) => Some(Report::Pressed(button, true)),
            EventType::ButtonReleased(button, _) => Some(Report::Pressed(button, false)),
            EventType::ButtonChanged(button, value, _) => Some(Report::Pulled(button, value)),
            _ => None,
        };
        // The d-pad filter reads gilrs's own record of the directions that are held.
        gilrs.update(&event);
        let notice = report.and_then(|report| self.players.update(event.id.into(), report));
        Some(GamepadUpdate { pads: self.players.pads, notice })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sticks_triggers_and_buttons_have_their_meanings() {
        let mut players = Players::default();
        players.update(7, Report::Axis(gilrs::Axis::LeftStickY, 1.0));
        players.update(7, Report::Axis(gilrs::Axis::RightStickX, -1.0));
        players.update(7, Report::Pulled(Button::LeftTrigger2, 1.0));
        players.update(7, Report::Pressed(Button::RightTrigger, true));
        let pad = players.pads[0];
        assert_eq!(pad.axis(Axis::Move), DVec2::Y);
        assert_eq!(pad.axis(Axis::Look), -DVec2::X);
        assert_eq!(pad.axis(Axis::Zoom), -DVec2::X);
        assert!(pad.down(Pad::RightBumper) && !pad.down(Pad::RightTrigger));
    }

    #[test]
    fn a_new_gamepad_takes_the_first_free_slot_and_one_that_leaves_lets_go() {
        let mut players = Players::default();
        let notices = [3, 9, 4, 5, 6].map(|device| players.update(device, Report::Pressed(Button::South, true)));
        assert_eq!(notices[1].as_deref(), Some("Player 2 has a gamepad"));
        assert_eq!(notices[4], None);
        players.update(9, Report::Disconnected);
        assert_eq!(players.pads.map(|pad| pad.down(Pad::South)), [true, false, true, true]);
        assert_eq!(players.update(6, Report::Connected).as_deref(), Some("Player 2 has a gamepad"));
    }
}
