//! Turns egui's raw events into presses, drags and releases, in their order.
//!
//! egui's own responses have one pointer position for each frame, but one slow frame can hold a whole drag.

use egui::{Event, Order, PointerButton, Pos2, Rect, Ui};

/// A second press makes a double click if it comes within this time and distance of the first.
const DOUBLE_CLICK_SECONDS: f64 = 0.5;
const DOUBLE_CLICK_POINTS: f32 = 4.0;
/// A hand shakes a little in a click, so a drag begins only past this distance.
const DRAG_THRESHOLD_POINTS: f32 = 3.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum PointerEvent {
    Press { button: PointerButton, at: Pos2, is_double: bool },
    Drag { button: PointerButton, from: Pos2, to: Pos2 },
    Release,
}

/// Follows one button at a time. An owner that skips a frame must start a new tracker, since it may miss a release.
#[derive(Default)]
pub struct PointerTracker {
    held: Option<HeldButton>,
    /// The last press, unless it has become a drag or was the second of a double click.
    last_click: Option<Click>,
}

#[derive(Clone, Copy)]
struct HeldButton {
    button: PointerButton,
    /// Where the press or the last drag event left the pointer.
    at: Pos2,
}

#[derive(Clone, Copy)]
struct Click {
    /// In seconds, on egui's clock.
    time: f64,
    at: Pos2,
}

/// Whether a point is within `area`, with no floating panel over it.
pub fn is_uncovered(egui: &egui::Context, area: Rect, at: Pos2) -> bool {
    area.contains(at) && egui.layer_id_at(at).is_none_or(|layer| layer.order == Order::Background)
}

/// Whether Ctrl is held, or Command on a Mac.
pub fn is_ctrl_held(ui: &Ui) -> bool {
    ui.input(|input| input.modifiers.command)
}

impl PointerTracker {
    /// This frame's events, of the presses that land on an uncovered part of `area`.
    pub fn events(&mut self, ui: &Ui, area: Rect) -> Vec<PointerEvent> {
        let raw_events = ui.input(|input| input.events.clone());
        let now = ui.input(|input| input.time);
        let translate = |event: Event| match event {
            Event::PointerButton { pos, button, pressed: true, .. } if self.held.is_none() => {
                if !is_uncovered(ui.ctx(), area, pos) {
                    self.last_click = None;
                    return None;
                }
                Some(self.press(button, Click { time: now, at: pos }))
            }
            Event::PointerButton { button, pressed: false, .. } => self.release(button),
            Event::PointerMoved(to) => self.drag(to),
            _ => None,
        };
        raw_events.into_iter().filter_map(translate).collect()
    }

    fn press(&mut self, button: PointerButton, click: Click) -> PointerEvent {
        let is_double = self.last_click.is_some_and(|last| {
            click.time - last.time < DOUBLE_CLICK_SECONDS && last.at.distance(click.at) < DOUBLE_CLICK_POINTS
        });
        self.last_click = if is_double { None } else { Some(click) };
        self.held = Some(HeldButton { button, at: click.at });
        PointerEvent::Press { button, at: click.at, is_double }
    }

    fn drag(&mut self, to: Pos2) -> Option<PointerEvent> {
        let held = self.held.as_mut()?;
        if self.last_click.is_some_and(|click| click.at.distance(to) <= DRAG_THRESHOLD_POINTS) {
            return None;
        }
        self.last_click = None;
        let from = std::mem::replace(&mut held.at, to);
        Some(PointerEvent::Drag { button: held.button, from, to })
    }

    fn release(&mut self, button: PointerButton) -> Option<PointerEvent> {
        if self.held?.button != button {
            return None;
        }
        self.held = None;
        Some(PointerEvent::Release)
    }
}
