//! Real gamepads. Each that is plugged in becomes the first player who has none.

use gilrs::{Button, EventType, Gilrs, GilrsBuilder};
use glam::DVec2;

use crate::engine::input::{Axis, Gamepad, Pad};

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

/// What one device reports.
#[derive(Debug, Clone, Copy)]
enum Report {
    Plugged,
    Unplugged,
    Axis(gilrs::Axis, f32),
    Pressed(Button, bool),
    /// How far a trigger is pulled.
    Pulled(Button, f32),
}

#[derive(Default)]
struct Seat {
    device: Option<usize>,
    sticks: [DVec2; 2],
    triggers: [f64; 2],
}

#[derive(Default)]
struct Seats {
    seats: [Seat; 4],
    pads: [Gamepad; 4],
}

impl Seats {
    /// Returns a note for the user, if a player has come or gone.
    fn take(&mut self, device: usize, report: Report) -> Option<String> {
        let known = self.seats.iter().position(|seat| seat.device == Some(device));
        let index = known.or_else(|| self.seats.iter().position(|seat| seat.device.is_none()))?;
        let seat = &mut self.seats[index];
        let pad = &mut self.pads[index];
        // Three places are finer than a hand, and keep a recording short.
        let rounded = |value: f32| (f64::from(value) * 1e3).round() / 1e3;
        match report {
            Report::Unplugged => {
                (*seat, *pad) = Default::default();
                return known.map(|_| format!("Player {} has lost their gamepad", index + 1));
            }
            Report::Axis(gilrs::Axis::LeftStickX, value) => seat.sticks[0].x = rounded(value),
            Report::Axis(gilrs::Axis::LeftStickY, value) => seat.sticks[0].y = rounded(value),
            Report::Axis(gilrs::Axis::RightStickX, value) => seat.sticks[1].x = rounded(value),
            Report::Axis(gilrs::Axis::RightStickY, value) => seat.sticks[1].y = rounded(value),
            Report::Pulled(Button::LeftTrigger2, value) => seat.triggers[0] = rounded(value),
            Report::Pulled(Button::RightTrigger2, value) => seat.triggers[1] = rounded(value),
            Report::Pressed(button, down) => {
                BUTTONS.iter().filter(|it| it.0 == button).for_each(|it| pad.set(it.1, down))
            }
            Report::Plugged | Report::Axis(..) | Report::Pulled(..) => {}
        }
        seat.device = Some(device);
        pad.tilt(Axis::Move, seat.sticks[0]);
        pad.tilt(Axis::Look, seat.sticks[1]);
        pad.tilt(Axis::Zoom, DVec2::X * (seat.triggers[1] - seat.triggers[0]));
        known.is_none().then(|| format!("Player {} has a gamepad", index + 1))
    }
}

pub struct Gamepads {
    /// None on a system where gamepads cannot be looked for.
    system: Option<Gilrs>,
    seats: Seats,
}

impl Default for Gamepads {
    fn default() -> Gamepads {
        // The library's own dead zone would come on top of ours.
        let system = GilrsBuilder::new().with_default_filters(false).set_update_state(false).build().ok();
        let mut seats = Seats::default();
        system.iter().flat_map(Gilrs::gamepads).for_each(|(id, _)| drop(seats.take(id.into(), Report::Plugged)));
        Gamepads { system, seats }
    }
}

impl Gamepads {
    /// Takes the next report, if there is one. Gives how all four then stand, and any note for the user.
    pub fn poll(&mut self) -> Option<([Gamepad; 4], Option<String>)> {
        use gilrs::ev::filter::{Filter, axis_dpad_to_button};
        let system = self.system.as_mut()?;
        let event = system.next_event().filter_ev(&axis_dpad_to_button, system)?;
        let report = match event.event {
            EventType::Connected => Some(Report::Plugged),
            EventType::Disconnected => Some(Report::Unplugged),
            EventType::AxisChanged(axis, value, _) => Some(Report::Axis(axis, value)),
            EventType::ButtonPressed(button, _) => Some(Report::Pressed(button, true)),
            EventType::ButtonReleased(button, _) => Some(Report::Pressed(button, false)),
            EventType::ButtonChanged(button, value, _) => Some(Report::Pulled(button, value)),
            _ => None,
        };
        // The filter reads the library's own record of the directions that are held.
        system.update(&event);
        let note = report.and_then(|report| self.seats.take(event.id.into(), report));
        Some((self.seats.pads, note))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sticks_triggers_and_buttons_have_their_meanings() {
        let mut seats = Seats::default();
        seats.take(7, Report::Axis(gilrs::Axis::LeftStickY, 1.0));
        seats.take(7, Report::Axis(gilrs::Axis::RightStickX, -1.0));
        seats.take(7, Report::Pulled(Button::LeftTrigger2, 1.0));
        seats.take(7, Report::Pressed(Button::RightTrigger, true));
        let pad = seats.pads[0];
        assert_eq!([Axis::Move, Axis::Look, Axis::Zoom].map(|it| pad.axis(it)), [DVec2::Y, -DVec2::X, -DVec2::X]);
        assert!(pad.down(Pad::RightBumper) && !pad.down(Pad::RightTrigger));
    }

    #[test]
    fn a_new_gamepad_takes_the_first_free_seat_and_one_that_leaves_lets_go() {
        let mut seats = Seats::default();
        let notes = [3, 9, 4, 5, 6].map(|device| seats.take(device, Report::Pressed(Button::South, true)));
        assert_eq!((notes[1].as_deref(), notes[4].as_deref()), (Some("Player 2 has a gamepad"), None));
        seats.take(9, Report::Unplugged);
        assert_eq!(seats.pads.map(|pad| pad.down(Pad::South)), [true, false, true, true]);
        assert_eq!(seats.take(6, Report::Plugged).as_deref(), Some("Player 2 has a gamepad"));
    }
}
