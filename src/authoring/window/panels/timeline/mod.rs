//! The timeline, docked at the bottom once a sequence has played: its row of controls, and its tracks.

mod choices;
mod ends;
mod icons;
mod ruler;
mod sounds;
mod tracks;

use egui::{Align, ComboBox, Frame, Label, Layout, Margin, Panel, RichText, Ui};

use super::desk::Desk;
use super::panels::{BAD, DOCK};
use super::player::{Ending, Outline, Player};
use crate::authoring::render::theme;
use crate::engine::math::{Rate, Time};
pub use choices::Choices;
use icons::{Icon, button};

const CONTROLS: f32 = 26.0;
const MARGIN: Margin = Margin { left: 14, right: 14, top: 6, bottom: 6 };
/// The points that the row of controls needs to show the speed, and the sequence's length and name as well.
const WIDTHS: [f32; 2] = [410.0, 560.0];
const SPEEDS: [f64; 7] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0];

#[derive(Default)]
pub struct Timeline {
    /// Whether only the row of controls shows.
    pub folded: bool,
    ruler: ruler::Ruler,
}

impl Timeline {
    /// The cameras that are on offer for a shot, while they are.
    pub fn choices(&mut self) -> &mut Option<Choices> {
        &mut self.ruler.ends.choices
    }

    /// Drops a drag that would write, and closes the choice of cameras.
    pub fn cancel(&mut self) {
        self.ruler.ends.cancel();
    }

    pub fn show(&mut self, ui: &mut Ui, player: &mut Player, desk: &mut Desk) {
        player.scrubbing = false;
        let Some(height) = player.outline().map(tracks::height) else { return self.ruler.let_go() };
        let folded = self.folded;
        let frame = Frame::new().fill(DOCK).inner_margin(MARGIN);
        let tracks = if folded { 0.0 } else { ruler::HEIGHT + height + ui.spacing().item_spacing.y };
        let panel = Panel::bottom("timeline").resizable(false).frame(frame);
        panel.exact_size(CONTROLS + tracks + MARGIN.sum().y).show_inside(ui, |ui| {
            let row = egui::vec2(ui.available_width(), CONTROLS);
            ui.allocate_ui_with_layout(row, Layout::left_to_right(Align::Center), |ui| self.controls(ui, player));
            if folded {
                self.ruler.let_go();
            } else {
                self.ruler.show(ui, player, desk);
            }
        });
    }

    fn controls(&mut self, ui: &mut Ui, player: &mut Player) {
        let [has_speed, is_wide] = WIDTHS.map(|least| ui.available_width() >= least);
        ui.spacing_mut().item_spacing.x = 2.0;
        let (icon, verb) = if player.is_paused() { (Icon::Play, "Play (F6)") } else { (Icon::Pause, "Pause (F6)") };
        let buttons: [(_, _, fn(&mut Player)); 5] = [
            (Icon::Shot { forward: false }, "Previous shot (Shift+F7)", |player| player.step_shot(false)),
            (Icon::Frame { forward: false }, "Previous frame (F7)", |player| player.step_frame(false)),
            (icon, verb, Player::toggle_pause),
            (Icon::Frame { forward: true }, "Next frame (F8)", |player| player.step_frame(true)),
            (Icon::Shot { forward: true }, "Next shot (Shift+F8)", |player| player.step_shot(true)),
        ];
        for (icon, hint, act) in buttons {
            if button(ui, icon, false, hint) {
                act(player);
            }
        }
        ui.spacing_mut().item_spacing.x = 8.0;
        ui.add_space(12.0);
        let Some(outline) = player.outline() else { return };
        let time = player.time().clamp(outline.start, ruler::reach(outline, player)) - outline.start;
        ui.label(RichText::new(time_code(time, player.rate)).monospace().size(15.0).color(theme::ACCENT))
            .on_hover_text(format!("Minutes, seconds and frames: frame {}", player.rate.frame_at(time)));
        let length = match outline.ending {
            Ending::Ends => time_code(outline.end - outline.start, player.rate),
            _ => "?".into(),
        };
        if is_wide {
            ui.label(RichText::new(format!("/ {length}")).monospace().color(theme::DIM_TEXT));
        }

        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            self.folded ^= button(ui, Icon::Fold { up: self.folded }, false, "Fold the timeline (F9)");
            if button(ui, Icon::Loop, player.looping, "Loop (F10). A right drag on the timeline chooses the range.") {
                player.toggle_loop();
            }
            if has_speed {
                ComboBox::from_id_salt("speed").width(58.0).selected_text(format!("{}×", player.speed)).show_ui(
                    ui,
                    |ui| {
                        for speed in SPEEDS {
                            ui.selectable_value(&mut player.speed, speed, format!("{speed}×"));
                        }
                    },
                );
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                player.outline().filter(|_| is_wide).inspect(|outline| status(ui, outline, player));
            });
        });
    }
}

fn status(ui: &mut Ui, outline: &Outline, player: &Player) {
    ui.add_space(8.0);
    ui.add(Label::new(RichText::new(&*outline.name).size(14.0)).truncate());
    let state = match &outline.ending {
        _ if player.is_slow() => Some(("replaying…", theme::DIM_TEXT)),
        Ending::Fails(_) => Some(("has an error", BAD)),
        Ending::Ends if !player.is_busy() && player.time() >= outline.end => Some(("over", theme::DIM_TEXT)),
        _ => None,
    };
    let count = outline.findings.len();
    let findings = format!("{count} finding{}", if count == 1 { "" } else { "s" });
    for (words, color) in (count > 0).then_some((&*findings, tracks::FINDING)).into_iter().chain(state) {
        ui.add(Label::new(RichText::new(words).color(color)).truncate());
    }
}

/// Minutes, seconds, and frames within the second.
fn time_code(time: Time, rate: Rate) -> String {
    let frame = rate.frame_at(time);
    let seconds = time.seconds().floor();
    let within = frame.saturating_sub(rate.frame_from(Time::from_seconds(seconds)));
    format!("{:02}:{:02}:{within:02}", seconds as u64 / 60, seconds as u64 % 60)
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
