//! The list of keys.

use egui::{Align, Align2, Grid, Layout, RichText, ScrollArea, Vec2, vec2};

use super::card;
use crate::render::theme;

const SECTIONS: [(&str, &[(&str, &str)]); 3] = [
    (
        "Window",
        &[
            ("F1", "This list"),
            ("F2", "Inspector: change values live, and copy them as Lua"),
            ("F3", "Gizmos: cameras, thirds and safe areas"),
            ("F4", "Outside view"),
            ("F11", "Full screen"),
            ("F12", "Screenshot"),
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
        ],
    ),
    (
        "Outside view",
        &[
            ("Right drag", "Swing round the scene"),
            ("+ W A S D Q E", "Fly, faster with Shift"),
            ("Wheel", "Nearer, and farther"),
        ],
    ),
];

/// Returns whether it stays open.
pub fn show(egui: &egui::Context) -> bool {
    let ((area, frame), mut open) = (card("help"), true);
    area.anchor(Align2::CENTER_CENTER, Vec2::ZERO).show(egui, |ui| {
        frame.inner_margin(20).show(ui, |ui| {
            let width = (egui.content_rect().width() - 60.0).clamp(200.0, 460.0);
            ui.set_width(width);
            ui.horizontal(|ui| {
                ui.label(RichText::new("shotcaller").size(20.0));
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| open = !ui.button("Close").clicked());
            });
            ui.label(RichText::new("Save the script, and the change shows here. Other keys are the script's.").weak());
            let height = (egui.content_rect().height() - 130.0).max(40.0);
            ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
                for (title, rows) in SECTIONS {
                    ui.add_space(8.0);
                    ui.label(RichText::new(title).size(14.0).color(theme::ACCENT));
                    Grid::new(title).min_col_width(110.0).max_col_width(width - 122.0).spacing(vec2(12.0, 3.0)).show(
                        ui,
                        |ui| {
                            for (keys, effect) in rows {
                                ui.label(RichText::new(*keys).monospace().color(theme::DIM_TEXT));
                                ui.label(*effect);
                                ui.end_row();
                            }
                        },
                    );
                }
            });
        });
    });
    open
}
