//! The Tools menu in the picture's corner.

use egui::{Align2, Button, Rect, vec2};

use super::style::floating_area;
use crate::authoring::window::shortcuts::Shortcut;

/// Each item's title, its keys and what it does.
const ITEMS: [(&str, &str, Shortcut); 11] = [
    ("Pilot the camera", "Shift+F4", Shortcut::Pilot),
    ("Outside view", "F4", Shortcut::OutsideView),
    ("Inspector", "F2", Shortcut::Inspector),
    ("Gizmos", "F3", Shortcut::Gizmos),
    ("Undo", "Ctrl+Z", Shortcut::Undo),
    ("Redo", "Ctrl+Y", Shortcut::Redo),
    ("Pause, and play", "F6", Shortcut::Pause),
    ("Restart", "F5", Shortcut::Restart),
    ("Full screen", "F11", Shortcut::FullScreen),
    ("Screenshot", "F12", Shortcut::Screenshot),
    ("Keys and gestures", "F1", Shortcut::Help),
];

/// Returns the item that was clicked.
pub fn show_menu(egui: &egui::Context, viewport: Rect) -> Option<Shortcut> {
    let mut clicked = None;
    let area = floating_area("menu").pivot(Align2::RIGHT_BOTTOM).fixed_pos(viewport.right_bottom() - vec2(8.0, 8.0));
    area.show(egui, |ui| {
        ui.menu_button("Tools", |ui| {
            for (title, keys, shortcut) in ITEMS {
                if ui.add(Button::new(title).shortcut_text(keys)).clicked() {
                    clicked = Some(shortcut);
                }
            }
        });
    });
    clicked
}
