//! The timeline's row of controls: the transport buttons, the time code, the sequence's state, the speed and the loop.

use egui::text::{LayoutJob, TextFormat};
use egui::{Align, Color32, ComboBox, FontId, Label, Layout, Painter, Pos2, RichText, Ui, vec2};

use super::geometry::latest_time;
use super::icons::{Icon, icon_button};
use super::tracks::FINDING_COLOR;
use crate::authoring::render::theme;
use crate::authoring::window::model::Command;
use crate::authoring::window::panels::style;
use crate::authoring::window::player::{Direction, Ending, Outline, Player};
use crate::engine::math::{Rate, Time};

/// In points.
pub const HEIGHT: f32 = 26.0;
/// The width that the row needs to show the speed, and to show the sequence's length and name as well.
const MIN_WIDTH_FOR_SPEED: f32 = 410.0;
const MIN_WIDTH_FOR_DETAILS: f32 = 560.0;
const TIME_CODE_FONT: FontId = FontId::monospace(15.0);
const SPEEDS: [f64; 7] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0];

/// The place of the playhead's time code. It is painted once this pass's seeks have been applied.
pub struct TimeCode {
    painter: Painter,
    top_left: Pos2,
}

impl TimeCode {
    fn allocate(ui: &mut Ui, player: &Player, outline: &Outline) -> TimeCode {
        let time = time_in_sequence(player, outline);
        let label = Label::new(RichText::new(time_code(time, player.rate)).font(TIME_CODE_FONT));
        let (top_left, _, response) = label.layout_in_ui(ui);
        response.on_hover_text(format!("Minutes, seconds and frames: frame {}", player.rate.frame_at(time)));
        TimeCode { painter: ui.painter().clone(), top_left }
    }

    pub fn paint(&self, player: &Player, outline: &Outline) {
        let text = time_code(time_in_sequence(player, outline), player.rate);
        // The letters are centred in their row, as a label's are.
        let format = TextFormat { valign: Align::Center, ..TextFormat::simple(TIME_CODE_FONT, theme::ACCENT) };
        let text = self.painter.layout_job(LayoutJob::single_section(text, format));
        self.painter.galley(self.top_left, text, theme::ACCENT);
    }
}

pub fn show(
    ui: &mut Ui,
    player: &Player,
    outline: &Outline,
    is_folded: &mut bool,
    commands: &mut Vec<Command>,
) -> TimeCode {
    let width = ui.available_width();
    let row = ui.allocate_ui_with_layout(vec2(width, HEIGHT), Layout::left_to_right(Align::Center), |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        show_transport(ui, player, commands);
        ui.spacing_mut().item_spacing.x = 8.0;
        ui.add_space(12.0);
        let time_code = TimeCode::allocate(ui, player, outline);
        if width >= MIN_WIDTH_FOR_DETAILS {
            show_length(ui, player, outline);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if icon_button(ui, Icon::Fold { points_up: *is_folded }, false, "Fold the timeline (F9)") {
                *is_folded = !*is_folded;
            }
            let loop_hint = "Loop (F10). A right drag on the timeline chooses the range.";
            if icon_button(ui, Icon::Loop, player.is_looping, loop_hint) {
                commands.push(Command::ToggleLoop);
            }
            if width >= MIN_WIDTH_FOR_SPEED {
                show_speed(ui, player, commands);
            }
            // This takes what the two ends have left between them.
            if width >= MIN_WIDTH_FOR_DETAILS {
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| show_status(ui, player, outline));
            }
        });
        time_code
    });
    row.inner
}

fn show_transport(ui: &mut Ui, player: &Player, commands: &mut Vec<Command>) {
    use Direction::{Backward, Forward};
    let mut button = |icon: Icon, hint: &str, command: Command| {
        if icon_button(ui, icon, false, hint) {
            commands.push(command);
        }
    };
    button(Icon::Shot(Backward), "Previous shot (Shift+F7)", Command::StepShot(Backward));
    button(Icon::Frame(Backward), "Previous frame (F7)", Command::StepFrame(Backward));
    if player.is_paused() {
        button(Icon::Play, "Play (F6)", Command::TogglePause);
    } else {
        button(Icon::Pause, "Pause (F6)", Command::TogglePause);
    }
    button(Icon::Frame(Forward), "Next frame (F8)", Command::StepFrame(Forward));
    button(Icon::Shot(Forward), "Next shot (Shift+F8)", Command::StepShot(Forward));
}

fn show_length(ui: &mut Ui, player: &Player, outline: &Outline) {
    let length = match outline.ending {
        Ending::Ends => time_code(outline.end - outline.start, player.rate),
        _ => "?".into(),
    };
    ui.label(RichText::new(format!("/ {length}")).monospace().color(theme::DIM_TEXT));
}

fn show_speed(ui: &mut Ui, player: &Player, commands: &mut Vec<Command>) {
    let mut chosen = player.speed;
    ComboBox::from_id_salt("speed").width(58.0).selected_text(format!("{chosen}×")).show_ui(ui, |ui| {
        for speed in SPEEDS {
            ui.selectable_value(&mut chosen, speed, format!("{speed}×"));
        }
    });
    if chosen != player.speed {
        commands.push(Command::SetSpeed(chosen));
    }
}

/// Shows the sequence's name, its count of findings and its state.
fn show_status(ui: &mut Ui, player: &Player, outline: &Outline) {
    ui.add_space(8.0);
    ui.add(Label::new(RichText::new(&*outline.name).size(14.0)).truncate());
    let mut label = |text: &str, color: Color32| {
        ui.add(Label::new(RichText::new(text).color(color)).truncate());
    };
    match outline.findings.len() {
        0 => {}
        1 => label("1 finding", FINDING_COLOR),
        count => label(&format!("{count} findings"), FINDING_COLOR),
    }
    match outline.ending {
        _ if player.is_replay_slow() => label("replaying…", theme::DIM_TEXT),
        Ending::Fails(_) => label("has an error", style::ERROR),
        Ending::Ends if !player.is_replaying() && player.time() >= outline.end => label("over", theme::DIM_TEXT),
        _ => {}
    }
}

fn time_in_sequence(player: &Player, outline: &Outline) -> Time {
    player.time().clamp(outline.start, latest_time(player, outline)) - outline.start
}

/// Minutes, seconds, and frames within the second.
fn time_code(time: Time, rate: Rate) -> String {
    let seconds = time.seconds().floor();
    let frames = rate.frame_at(time).saturating_sub(rate.frame_from(Time::from_seconds(seconds)));
    format!("{:02}:{:02}:{frames:02}", seconds as u64 / 60, seconds as u64 % 60)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_code_counts_frames_within_the_second() {
        let rate: Rate = "24".parse().unwrap();
        let codes = [0, 23, 24, 1475].map(|frame| time_code(rate.time_at(frame), rate));
        assert_eq!(codes, ["00:00:00", "00:00:23", "00:01:00", "01:01:11"]);
    }
}
