//! The menu in the picture's corner, and the bar that a pilot keeps or drops a framing with.

use egui::{Align2, Button, Rect, RichText, vec2};

use super::card;
use crate::authoring::render::theme;
use crate::authoring::window::commands::Command;

const MENU: [(&str, &str, Command); 11] = [
    ("Pilot the camera", "Shift+F4", Command::Pilot),
    ("Outside view", "F4", Command::Outside),
    ("Inspector", "F2", Command::Inspector),
    ("Gizmos", "F3", Command::Gizmos),
    ("Undo", "Ctrl+Z", Command::Undo),
    ("Redo", "Ctrl+Y", Command::Redo),
    ("Pause, and play", "F6", Command::Pause),
    ("Restart", "F5", Command::Restart),
    ("Full screen", "F11", Command::FullScreen),
    ("Screenshot", "F12", Command::Screenshot),
    ("Keys and gestures", "F1", Command::Help),
];

pub fn menu(egui: &egui::Context, stage: Rect) -> Option<Command> {
    let area = card("menu").0;
    let mut chosen = None;
    area.pivot(Align2::RIGHT_BOTTOM).fixed_pos(stage.right_bottom() - vec2(8.0, 8.0)).show(egui, |ui| {
        ui.menu_button("Tools", |ui| {
            for (title, key, command) in MENU {
                if ui.add(Button::new(title).shortcut_text(key)).clicked() {
                    chosen = Some(command);
                }
            }
        });
    });
    chosen
}

pub fn pilot_bar(egui: &egui::Context, stage: Rect, camera: &str) -> Option<Command> {
    let (area, frame) = card("pilot");
    let mut chosen = None;
    area.pivot(Align2::LEFT_TOP).fixed_pos(stage.left_top() + vec2(8.0, 8.0)).show(egui, |ui| {
        frame.inner_margin(8).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.label(RichText::new(format!("Piloting {camera}")).size(14.0).color(theme::ACCENT));
                for (title, command) in [("Keep (Enter)", Command::Keep), ("Drop (Esc)", Command::Drop)] {
                    chosen = chosen.or(ui.button(title).clicked().then_some(command));
                }
            });
            ui.weak("Drag places the subject, right drag orbits,\nthe wheel zooms, and W A S D Q E fly.");
        });
    });
    chosen
}
