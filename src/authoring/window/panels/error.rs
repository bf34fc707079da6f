//! The error panel: what failed, on which line, and how the script got there.

use egui::{Align, Align2, Frame, Layout, Rect, RichText, ScrollArea, Stroke, Ui, vec2};

use super::{BAD, card};
use crate::authoring::render::theme;
use crate::authoring::window::player::Player;
use crate::engine::script::Fault;
use crate::engine::source_line::SourceLine;

pub fn show(egui: &egui::Context, stage: Rect, player: &mut Player) {
    let stuck = player.playback.stuck();
    let has_run = player.playback.world().started();
    let refused = player.refused.as_ref().filter(|_| !player.dismissed);
    let Some(fault) = refused.or(stuck) else { return };
    let state = match stuck {
        None => "The last good version plays on.".to_owned(),
        Some(_) if has_run => format!("The clock stands at {} until a save mends it.", player.time().clock()),
        Some(_) => "The script starts when a save mends it.".to_owned(),
    };
    let (area, frame) = card("error");
    let area = area.pivot(Align2::CENTER_BOTTOM).fixed_pos(stage.center_bottom() - vec2(0.0, 16.0));
    let mut dismissed = false;
    let line = fault.place().map(|(file, line)| SourceLine::new(file, line));
    let shown = area.show(egui, |ui| {
        frame.stroke(Stroke::new(1.5, BAD)).show(ui, |ui| {
            ui.set_width((stage.width() - 64.0).clamp(120.0, 720.0));
            ui.horizontal(|ui| {
                let place = fault.place().map_or("Error".into(), |(file, line)| format!("{file}, line {line}"));
                ui.label(RichText::new(place).size(16.0).color(BAD));
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    dismissed = stuck.is_none() && ui.button("Hide").clicked();
                    if ui.button("Copy").clicked() {
                        ui.copy_text(fault.report());
                    }
                });
            });
            let height = (stage.height() * 0.5 - 60.0).max(40.0);
            ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| details(ui, fault));
            ui.label(RichText::new(state).color(theme::DIM_TEXT));
        });
    });
    player.dismissed |= dismissed;
    let is_asked = shown.response.contains_pointer()
        && egui.input(|it| it.pointer.button_double_clicked(egui::PointerButton::Primary));
    line.filter(|_| is_asked).into_iter().for_each(|line| crate::authoring::window::editor::open(player, &line));
}

fn details(ui: &mut Ui, fault: &Fault) {
    let message = fault.to_string();
    let place = fault.place();
    let cause = place.and_then(|(file, line)| message.strip_prefix(&format!("{file}:{line}: ")));
    ui.label(RichText::new(cause.unwrap_or(&message)).size(15.0));
    if let Some(((_, line), text)) = place.zip(fault.excerpt()) {
        Frame::new().fill(theme::WELL).corner_radius(theme::CONTROL_RADIUS).inner_margin(8).show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.horizontal_wrapped(|ui| {
                ui.label(RichText::new(format!("{line} ")).monospace().size(13.0).color(theme::DIM_TEXT));
                ui.label(RichText::new(text).monospace().size(13.0));
            });
        });
    }
    // A traceback of one call would only repeat the line shown above.
    if fault.traceback().len() > 1 {
        let calls: Vec<_> = fault.traceback().iter().map(|call| format!("at {call}")).collect();
        ui.label(RichText::new(calls.join("\n")).monospace().color(theme::DIM_TEXT));
    }
}
