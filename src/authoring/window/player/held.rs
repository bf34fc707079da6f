//! What the user is really holding down. After a seek or a pause, the world may believe otherwise.

use std::collections::BTreeSet;

use glam::UVec2;

use crate::engine::input::{Button, Event, Gamepad, Key};
use crate::engine::world::World;

#[derive(Default)]
pub struct HeldInput {
    keys: BTreeSet<Key>,
    buttons: BTreeSet<Button>,
    pub pads: [Gamepad; 4],
    /// Whether the world may have missed a press or a release.
    pub may_differ_from_world: bool,
    /// The window's size, once it has been other than the one asked for.
    pub window_size: Option<UVec2>,
}

/// Returns whether the set has changed.
fn set_held<T: Ord>(held: &mut BTreeSet<T>, item: T, is_down: bool) -> bool {
    if is_down { held.insert(item) } else { held.remove(&item) }
}

impl HeldInput {
    /// Notes an event. Returns false for a press of what is already down, and for a release of what is already up.
    pub fn update(&mut self, event: &Event) -> bool {
        match *event {
            Event::Key(key, is_down) => set_held(&mut self.keys, key, is_down),
            Event::Button(button, is_down) => set_held(&mut self.buttons, button, is_down),
            _ => true,
        }
    }

    pub fn has_button_down(&self) -> bool {
        !self.buttons.is_empty()
    }

    /// The events that let go of every key and mouse button.
    pub fn releases(&self) -> Vec<Event> {
        let keys = self.keys.iter().map(|key| Event::Key(*key, false));
        let buttons = self.buttons.iter().map(|button| Event::Button(*button, false));
        keys.chain(buttons).collect()
    }

    /// The events that make a world agree with this.
    pub fn take_corrections(&mut self, world: &World) -> Vec<Event> {
        let mut events = Vec::new();
        if let Some(size) = self.window_size
            && size != world.screen.size
        {
            events.push(Event::Size(size));
        }
        if !std::mem::take(&mut self.may_differ_from_world) {
            return events;
        }
        let keys_in_world = world.input.held_keys().collect();
        for key in self.keys.symmetric_difference(&keys_in_world) {
            events.push(Event::Key(*key, self.keys.contains(key)));
        }
        let buttons_in_world = world.input.held_buttons().collect();
        for button in self.buttons.symmetric_difference(&buttons_in_world) {
            events.push(Event::Button(*button, self.buttons.contains(button)));
        }
        events.extend(Gamepad::changes(&world.input.pads, &self.pads));
        events
    }
}
