//! The pilot's controls: drags on the picture, and the bar that keeps or drops the framing.

use egui::{Align2, PointerButton, Rect, RichText, Ui, vec2};
use glam::DVec2;

use super::pointer::{PointerEvent, PointerTracker};
use super::style::{floating_area, floating_frame};
use crate::authoring::render::theme;
use crate::authoring::window::model::{Command, Gesture};
use crate::authoring::window::shortcuts::Shortcut;

const ORBIT_DEGREES_PER_POINT: f64 = 0.3;

#[derive(Default)]
pub struct PilotInput {
    pointer: PointerTracker,
}

impl PilotInput {
    /// Turns this frame's drags on the picture into gestures.
    pub fn read(&mut self, ui: &Ui, picture: Rect) -> Vec<Command> {
        let picture_size = DVec2::new(picture.width().into(), picture.height().into());
        let mut commands = Vec::new();
        for event in self.pointer.events(ui, picture) {
            let PointerEvent::Drag { button, from, to } = event else { continue };
            // A gesture's y points up. The scene follows the pointer, so the camera goes the other way.
            let moved = DVec2::new((to.x - from.x).into(), (from.y - to.y).into());
            let gesture = match button {
                PointerButton::Primary => Gesture::Slide(moved / picture_size),
                PointerButton::Secondary => Gesture::Orbit(-moved * ORBIT_DEGREES_PER_POINT),
                _ => Gesture::Fly((-moved / picture_size.y).extend(0.0)),
            };
            commands.push(Command::Pilot(gesture));
        }
        commands
    }

    /// Forgets a button that was down when piloting last ended. Its release was not seen.
    pub fn forget_button(&mut self) {
        self.pointer = PointerTracker::default();
    }
}

/// Returns the shortcut whose button was clicked.
pub fn show_bar(egui: &egui::Context, viewport: Rect, camera: &str) -> Option<Shortcut> {
    let mut clicked = None;
    let area = floating_area("pilot").pivot(Align2::LEFT_TOP).fixed_pos(viewport.left_top() + vec2(8.0, 8.0));
    area.show(egui, |ui| {
        floating_frame().inner_margin(8).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.label(RichText::new(format!("Piloting {camera}")).size(14.0).color(theme::ACCENT));
                if ui.button("Keep (Enter)").clicked() {
                    clicked = Some(Shortcut::Keep);
                }
                if ui.button("Drop (Esc)").clicked() {
                    clicked = Some(Shortcut::Cancel);
                }
            });
            ui.weak("Drag places the subject, right drag orbits,\nthe wheel zooms, and W A S D Q E fly.");
        });
    });
    clicked
}
