//! Brief messages over the top of the picture, and the lines on standard error.

use std::fmt::Display;
use std::io::Write;
use std::time::{Duration, Instant};

use egui::{Align2, Color32, FontId, Id, LayerId, Order, Rect, Stroke, StrokeKind, vec2};

use super::panels::{BAD, GOOD};
use crate::authoring::render::theme;

const MOST: usize = 4;
const FADE: Duration = Duration::from_millis(300);

/// Writes a line to standard error. If that is closed, there is nobody to tell.
pub fn say(line: impl Display) {
    std::io::stderr().write_all(format!("{line}\n").as_bytes()).ok();
}

#[derive(Default)]
pub struct Notices(Vec<(String, Color32, Instant)>);

impl Notices {
    /// Confirms what the user has just done.
    pub fn show(&mut self, text: impl Display) {
        self.add(text.to_string(), GOOD);
    }

    pub fn note(&mut self, text: String) {
        say(format_args!("note: {text}"));
        self.add(text, theme::ACCENT);
    }

    pub fn error(&mut self, error: impl Display) {
        say(format_args!("error: {error}"));
        self.add(error.to_string(), BAD);
    }

    pub fn withdraw(&mut self, text: &str) {
        self.0.retain(|(known, ..)| known != text);
    }

    fn add(&mut self, text: String, color: Color32) {
        // A longer text stays longer, so that it can be read.
        let until = Instant::now() + Duration::from_millis(1200 + 60 * text.len().min(120) as u64);
        self.withdraw(&text);
        self.0.push((text, color, until));
        self.0.drain(..self.0.len().saturating_sub(MOST));
    }

    /// They are only painted, so the pointer goes through them.
    pub fn paint(&mut self, egui: &egui::Context, stage: Rect) {
        let now = Instant::now();
        let mut top = stage.center_top() + vec2(0.0, 14.0);
        self.0.retain(|(.., until)| *until > now);
        for (text, color, until) in &self.0 {
            let mut painter = egui.layer_painter(LayerId::new(Order::Tooltip, Id::new("notices")));
            painter.set_opacity((*until - now).div_duration_f32(FADE).min(1.0));
            egui.request_repaint_after((*until - now).saturating_sub(FADE));
            let width = (stage.width() - 80.0).clamp(60.0, 560.0);
            let letters = painter.layout(text.clone(), FontId::proportional(14.0), theme::TEXT, width);
            let plate = Align2::CENTER_TOP.anchor_size(top, letters.size() + vec2(42.0, 14.0));
            painter.rect(plate, 15, theme::PANEL, Stroke::new(1.0, theme::EDGE), StrokeKind::Inside);
            painter.circle_filled(plate.min + vec2(16.0, 15.0), 4.0, *color);
            painter.galley(plate.min + vec2(28.0, 7.0), letters, theme::TEXT);
            top.y = plate.bottom() + 6.0;
        }
    }
}
