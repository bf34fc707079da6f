//! The list of keys and gestures.

use egui::{Align, Align2, Grid, Layout, RichText, ScrollArea, Vec2, vec2};

use super::card;
use crate::authoring::render::theme;

/// A column's width, in points.
const COLUMN: f32 = 490.0;

const SECTIONS: [(&str, &[(&str, &str)]); 5] = [
    (
        "Window",
        &[
            ("F1", "This list"),
            ("F2", "Inspector: change values, in the script where it can"),
            ("F3", "Gizmos: cameras, thirds and safe areas"),
            ("F4", "Outside view"),
            ("F11", "Full screen"),
            ("F12", "Screenshot"),
            ("Ctrl+Alt+1 …", "The number row stands for the F keys"),
            ("Ctrl+Z  Ctrl+Y", "Undo a write to the script, and redo it"),
            ("Double click", "Open the line of a shot, a finding, a node or an error"),
            ("Esc", "Take the pointer back from the script"),
        ],
    ),
    (
        "Time",
        &[
            ("F5", "Restart"),
            ("F6", "Pause, and play"),
            ("F7  F8", "A frame back, and on; with Shift, a shot"),
            ("F9", "Fold the timeline"),
            ("F10", "Loop; a right drag on the timeline chooses the range"),
            ("Drag an end", "Retime a shot, a blend or a line"),
            ("A shot's arrow", "In an edit, choose another camera for it"),
        ],
    ),
    (
        "Outside view",
        &[
            ("Right drag", "Swing round the scene"),
            ("+ W A S D Q E", "Fly, faster with Shift"),
            ("Wheel", "Nearer, and farther"),
            ("Click", "Choose a camera, a light, a path or a prop"),
            ("Drag a handle", "Move or turn it; with Ctrl it snaps"),
            ("F", "Frame it, while paused"),
        ],
    ),
    (
        "A chosen path",
        &[
            ("Drag a point", "Move it"),
            ("Double click", "Add a point there"),
            ("Delete", "Remove the point, while paused"),
        ],
    ),
    (
        "Pilot",
        &[
            ("Shift+F4", "Look through the chosen camera, or the live one"),
            ("Drag", "Place the subject in the picture"),
            ("Right drag", "Orbit"),
            ("Wheel", "Zoom"),
            ("W A S D Q E", "Fly; so does a middle drag"),
            ("Enter  Esc", "Keep it in the script, or drop it"),
        ],
    ),
];

fn section(ui: &mut egui::Ui, title: &str, rows: &[(&str, &str)], width: f32) {
    ui.add_space(8.0);
    ui.label(RichText::new(title).size(14.0).color(theme::ACCENT));
    Grid::new(title).min_col_width(118.0).max_col_width(width - 150.0).spacing(vec2(12.0, 3.0)).show(ui, |ui| {
        for (keys, effect) in rows {
            ui.label(RichText::new(*keys).monospace().color(theme::DIM_TEXT));
            ui.label(*effect);
            ui.end_row();
        }
    });
}

/// Returns whether it stays open.
pub fn show(egui: &egui::Context) -> bool {
    let (area, frame) = card("help");
    let mut open = true;
    area.anchor(Align2::CENTER_CENTER, Vec2::ZERO).show(egui, |ui| {
        frame.inner_margin(20).show(ui, |ui| {
            let room = egui.content_rect().width() - 60.0;
            let columns = if room >= 2.0 * COLUMN { 2 } else { 1 };
            let width = room.clamp(200.0, COLUMN);
            ui.set_width(width * columns as f32);
            ui.horizontal(|ui| {
                ui.label(RichText::new("shotcaller").size(20.0));
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| open = !ui.button("Close").clicked());
            });
            ui.label(RichText::new("Save the script, and the change shows here. Other keys are the script's.").weak());
            let height = (egui.content_rect().height() - 130.0).max(40.0);
            ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
                ui.columns(columns, |sides| {
                    for (place, (title, rows)) in SECTIONS.into_iter().enumerate() {
                        section(&mut sides[usize::from(place >= 2) % columns], title, rows, width);
                    }
                });
            });
        });
    });
    open
}
