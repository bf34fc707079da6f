//! The error panel: what failed, on which line, and how the script got there.

use egui::{Align, Align2, Frame, Layout, PointerButton, Rect, RichText, ScrollArea, Stroke, Ui, vec2};

use super::style::{self, floating_area, floating_frame};
use crate::authoring::render::theme;
use crate::authoring::window::model::{Command, Model};
use crate::authoring::window::player::Player;
use crate::engine::script::Fault;
use crate::engine::source_line::SourceLine;

/// Shows the error of a failed save, or else the one that has stopped the clock.
pub fn show(egui: &egui::Context, viewport: Rect, model: &Model) -> Vec<Command> {
    let player = &model.player;
    let stopping_fault = player.playback.stuck();
    let failed_save = if player.is_failed_save_hidden { None } else { player.failed_save.as_ref() };
    let Some(fault) = failed_save.or(stopping_fault) else { return Vec::new() };

    let mut commands = Vec::new();
    let bottom_centre = viewport.center_bottom() - vec2(0.0, 16.0);
    let area = floating_area("error").pivot(Align2::CENTER_BOTTOM).fixed_pos(bottom_centre);
    let panel = area.show(egui, |ui| {
        floating_frame().stroke(Stroke::new(1.5, style::ERROR)).show(ui, |ui| {
            ui.set_width((viewport.width() - 64.0).clamp(120.0, 720.0));
            // The panel cannot be hidden while the clock is stopped, since nothing else would say why it is.
            let can_be_hidden = stopping_fault.is_none();
            ui.horizontal(|ui| show_heading(ui, fault, can_be_hidden, &mut commands));
            let height = (viewport.height() * 0.5 - 60.0).max(40.0);
            ScrollArea::vertical()
                .max_height(height)
                .min_scrolled_height(height)
                .show(ui, |ui| show_details(ui, fault));
            ui.label(RichText::new(consequence(player)).color(theme::DIM_TEXT));
        });
    });

    let is_double_clicked = panel.response.contains_pointer()
        && egui.input(|input| input.pointer.button_double_clicked(PointerButton::Primary));
    if is_double_clicked && let Some((file, line)) = fault.place() {
        commands.push(Command::OpenInEditor(SourceLine::new(file, line)));
    }
    commands
}

/// What the error means for the run.
fn consequence(player: &Player) -> String {
    if player.playback.stuck().is_none() {
        "The last good version plays on.".to_owned()
    } else if player.playback.world().started() {
        format!("The clock stands at {} until a save mends it.", player.time().clock())
    } else {
        "The script starts when a save mends it.".to_owned()
    }
}

fn show_heading(ui: &mut Ui, fault: &Fault, can_be_hidden: bool, commands: &mut Vec<Command>) {
    let title = match fault.place() {
        Some((file, line)) => format!("{file}, line {line}"),
        None => "Error".to_owned(),
    };
    ui.label(RichText::new(title).size(16.0).color(style::ERROR));
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        if can_be_hidden && ui.button("Hide").clicked() {
            commands.push(Command::HideFailedSave);
        }
        if ui.button("Copy").clicked() {
            ui.copy_text(fault.report());
        }
    });
}

/// Shows the message, the line of source and the traceback.
fn show_details(ui: &mut Ui, fault: &Fault) {
    let message = fault.to_string();
    let place = fault.place();
    // The heading has the place already.
    let without_place = place.and_then(|(file, line)| message.strip_prefix(&format!("{file}:{line}: ")));
    ui.label(RichText::new(without_place.unwrap_or(&message)).size(15.0));
    if let Some((_, line)) = place
        && let Some(source) = fault.excerpt()
    {
        Frame::new().fill(theme::FIELD_BACKGROUND).corner_radius(theme::CONTROL_RADIUS).inner_margin(8).show(
            ui,
            |ui| {
                ui.set_width(ui.available_width());
                ui.horizontal_wrapped(|ui| {
                    ui.label(RichText::new(format!("{line} ")).monospace().size(13.0).color(theme::DIM_TEXT));
                    ui.label(RichText::new(source).monospace().size(13.0));
                });
            },
        );
    }
    // A traceback of one call would only repeat the line shown above.
    if fault.traceback().len() > 1 {
        let calls: Vec<String> = fault.traceback().iter().map(|call| format!("at {call}")).collect();
        ui.label(RichText::new(calls.join("\n")).monospace().color(theme::DIM_TEXT));
    }
}
