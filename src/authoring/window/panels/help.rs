//! The help panel, which lists the keys and the gestures.

use egui::{Align, Align2, Grid, Layout, RichText, ScrollArea, Ui, Vec2, vec2};

use super::style::{floating_area, floating_frame};
use crate::authoring::render::theme;

/// In points. The panel has two columns if the window has room for them.
const COLUMN_WIDTH: f32 = 490.0;
/// In points: what the panel leaves free of the window's width, and what its frame and heading take of the height.
const SIDE_MARGINS: f32 = 60.0;
const FRAME_AND_HEADING: f32 = 130.0;
/// In points: the least width of the keys, and what the descriptions leave of a column for them and the gaps.
const KEYS_WIDTH: f32 = 118.0;
const KEYS_AND_GAPS: f32 = 150.0;
const SECTIONS_IN_LEFT_COLUMN: usize = 2;

struct Section {
    title: &'static str,
    /// Each key or gesture, and what it does.
    rows: &'static [(&'static str, &'static str)],
}

const SECTIONS: [Section; 5] = [
    Section {
        title: "Window",
        rows: &[
            ("F1", "This list"),
            ("F2", "Inspector: change values, and write them to the script"),
            ("F3", "Gizmos: cameras, thirds and safe areas"),
            ("F4", "Outside view"),
            ("F11", "Full screen"),
            ("F12", "Screenshot"),
            ("Ctrl+Alt+1 …", "The same as F1, F2 and so on"),
            ("Ctrl+Z  Ctrl+Y", "Undo a write to the script, and redo it"),
            ("Double click", "Open the line of a shot, a finding, a node or an error"),
            ("Esc", "Take the pointer back from the script"),
        ],
    },
    Section {
        title: "Time",
        rows: &[
            ("F5", "Restart"),
            ("F6", "Pause, and play"),
            ("F7  F8", "The previous and the next frame; with Shift, shot"),
            ("F9", "Fold the timeline"),
            ("F10", "Loop; a right drag on the timeline chooses the range"),
            ("Drag an end", "Retime a shot, a blend or a line"),
            ("A shot's arrow", "In an edit, choose another camera for it"),
        ],
    },
    Section {
        title: "Outside view",
        rows: &[
            ("Right drag", "Swing round the scene"),
            ("+ W A S D Q E", "During that drag, fly; faster with Shift"),
            ("Wheel", "Nearer, and farther"),
            ("Click", "Choose a camera, a light, a path or a prop"),
            ("Drag a handle", "Move or turn it; with Ctrl it snaps"),
            ("F", "Frame it, while paused"),
        ],
    },
    Section {
        title: "A chosen path",
        rows: &[
            ("Drag a point", "Move it"),
            ("Double click", "Add a point there"),
            ("Delete", "Remove the point, while paused"),
        ],
    },
    Section {
        title: "Pilot",
        rows: &[
            ("Shift+F4", "Look through the chosen camera, or the live one"),
            ("Drag", "Place the subject in the picture"),
            ("Right drag", "Orbit"),
            ("Wheel", "Zoom"),
            ("W A S D Q E", "Fly; so does a middle drag"),
            ("Enter  Esc", "Keep it in the script, or drop it"),
        ],
    },
];

/// Returns whether the panel stays open.
pub fn show(egui: &egui::Context) -> bool {
    let available_width = egui.content_rect().width() - SIDE_MARGINS;
    let column_count = if available_width >= 2.0 * COLUMN_WIDTH { 2 } else { 1 };
    let column_width = available_width.clamp(200.0, COLUMN_WIDTH);
    let list_height = (egui.content_rect().height() - FRAME_AND_HEADING).max(40.0);
    let mut stays_open = true;
    floating_area("help").anchor(Align2::CENTER_CENTER, Vec2::ZERO).show(egui, |ui| {
        floating_frame().inner_margin(20).show(ui, |ui| {
            ui.set_width(column_width * column_count as f32);
            ui.horizontal(|ui| {
                ui.label(RichText::new("shotcaller").size(20.0));
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| stays_open = !ui.button("Close").clicked());
            });
            ui.label(RichText::new("Save the script, and the change shows here. Other keys are the script's.").weak());
            ScrollArea::vertical().max_height(list_height).min_scrolled_height(list_height).show(ui, |ui| {
                ui.columns(column_count, |columns| {
                    for (index, section) in SECTIONS.iter().enumerate() {
                        let column = if index < SECTIONS_IN_LEFT_COLUMN { 0 } else { column_count - 1 };
                        show_section(&mut columns[column], section, column_width);
                    }
                });
            });
        });
    });
    stays_open
}

fn show_section(ui: &mut Ui, section: &Section, width: f32) {
    ui.add_space(8.0);
    ui.label(RichText::new(section.title).size(14.0).color(theme::ACCENT));
    let grid = Grid::new(section.title)
        .min_col_width(KEYS_WIDTH)
        .max_col_width(width - KEYS_AND_GAPS)
        .spacing(vec2(12.0, 3.0));
    grid.show(ui, |ui| {
        for (keys, effect) in section.rows {
            ui.label(RichText::new(*keys).monospace().color(theme::DIM_TEXT));
            ui.label(*effect);
            ui.end_row();
        }
    });
}
