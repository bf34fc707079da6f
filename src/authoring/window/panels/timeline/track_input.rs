//! What the mouse does to the things on the tracks: it drags an end, opens the camera chooser, or opens a line of the
//! script. Any other press is left to the ruler.

use egui::{Align2, CursorIcon, FontId, Painter, PointerButton, Pos2, Rect, Stroke, Ui, pos2, vec2};

use super::chooser::CameraChooser;
use super::ends::{End, GRIP_RADIUS, end_at};
use super::geometry::{Geometry, SUBTITLE_TRACK};
use crate::authoring::render::theme;
use crate::authoring::timeline::TimelineShot;
use crate::authoring::window::model::{Command, Model};
use crate::authoring::window::panels::pointer::{PointerEvent, PointerTracker, is_ctrl_held};
use crate::authoring::window::player::Outline;
use crate::engine::error::Error;
use crate::engine::math::Time;
use crate::engine::source_line::SourceLine;

/// A dragged length changes in these steps. Ctrl gives the coarse one.
const FINE_STEP_SECONDS: f64 = 0.05;
const COARSE_STEP_SECONDS: f64 = 0.5;

#[derive(Default)]
pub struct TrackInput {
    pointer: PointerTracker,
    held: Option<Held>,
    /// The count of reloads in the last pass, by which a new version of the script is noticed.
    reloads: u64,
}

/// What the primary button went down on.
enum Held {
    /// `new_length` is that of the end's span, once a drag has begun.
    End {
        end: End,
        pressed_x: f32,
        new_length: Option<Time>,
    },
    /// An end that cannot be written. The reason is shown only if the user tries to drag it.
    FixedEnd {
        reason: Error,
        pressed_x: f32,
    },
    CameraButton(TimelineShot),
    /// The drag has been cancelled. Nothing happens until the button comes up.
    Cancelled,
}

impl TrackInput {
    /// Returns whether it has taken the pointer, which then moves no playhead.
    pub fn read(
        &mut self,
        ui: &Ui,
        geometry: &Geometry,
        model: &Model,
        outline: &Outline,
        chooser: &mut Option<CameraChooser>,
        commands: &mut Vec<Command>,
    ) -> bool {
        // After a save, another number may lie where the held end's did.
        if self.reloads != model.player.playback.reloads {
            self.reloads = model.player.playback.reloads;
            self.cancel_drag();
        }
        let mut has_pointer = self.held.is_some();
        for event in self.pointer.events(ui, geometry.tracks.expand2(vec2(GRIP_RADIUS, 0.0))) {
            match event {
                PointerEvent::Press { button: PointerButton::Primary, at, is_double: true } => {
                    if let Some(line) = source_line_at(model, outline, geometry, at) {
                        commands.push(Command::OpenInEditor(line));
                    }
                }
                PointerEvent::Press { button: PointerButton::Primary, at, is_double: false } => {
                    self.held = held_at(model, outline, geometry, at);
                    has_pointer |= self.held.is_some();
                }
                PointerEvent::Press { .. } => {}
                PointerEvent::Drag { to, .. } if self.held.is_some() => {
                    self.drag_to(ui, outline, geometry, to.x, commands);
                    has_pointer = self.held.is_some();
                }
                PointerEvent::Drag { .. } => {}
                PointerEvent::Release => self.release(model, outline, geometry, chooser, commands),
            }
        }
        let hovered = ui.input(|input| input.pointer.hover_pos());
        let is_on_end = hovered.is_some_and(|at| end_at(outline, geometry, at).is_some());
        if is_on_end || matches!(self.held, Some(Held::End { .. } | Held::FixedEnd { .. })) {
            ui.ctx().set_cursor_icon(CursorIcon::ResizeHorizontal);
        }
        has_pointer
    }

    /// Moves a held end. What cannot be dragged is let go, so that the drag moves the playhead instead.
    fn drag_to(&mut self, ui: &Ui, outline: &Outline, geometry: &Geometry, x: f32, commands: &mut Vec<Command>) {
        match &mut self.held {
            Some(Held::End { end, pressed_x, new_length }) => {
                let shift = geometry.time_at(x) - geometry.time_at(*pressed_x);
                let step = if is_ctrl_held(ui) { COARSE_STEP_SECONDS } else { FINE_STEP_SECONDS };
                *new_length = Some(end.dragged_length(outline, geometry, shift, step));
            }
            Some(Held::FixedEnd { reason, .. }) => {
                commands.push(Command::ShowError(reason.clone()));
                self.held = None;
            }
            Some(Held::CameraButton(_)) => self.held = None,
            Some(Held::Cancelled) | None => {}
        }
    }

    fn release(
        &mut self,
        model: &Model,
        outline: &Outline,
        geometry: &Geometry,
        chooser: &mut Option<CameraChooser>,
        commands: &mut Vec<Command>,
    ) {
        match self.held.take() {
            Some(Held::End { end, new_length: Some(length), .. }) => {
                commands.push(Command::WriteTimelineChange(end.change_for(outline, length)));
            }
            // A click on an end seeks, like any other click on the timeline.
            Some(Held::End { pressed_x, .. } | Held::FixedEnd { pressed_x, .. }) => {
                let time = geometry.time_at(pressed_x).clamp(outline.start, outline.last_frame(model.player.rate));
                commands.push(Command::Seek(time));
            }
            Some(Held::CameraButton(shot)) => *chooser = CameraChooser::open(&model.player, &shot, commands),
            Some(Held::Cancelled) | None => *chooser = None,
        }
    }

    pub fn cancel_drag(&mut self) {
        if self.held.is_some() {
            self.held = Some(Held::Cancelled);
        }
    }

    pub fn forget_pointer(&mut self) {
        self.pointer = PointerTracker::default();
        self.held = None;
    }

    /// While an end is dragged, highlights its span and labels it with what would be written.
    pub fn paint_drag(&self, painter: &Painter, geometry: &Geometry, outline: &Outline) {
        let Some(Held::End { end, new_length: Some(length), .. }) = &self.held else { return };
        let tracks = geometry.tracks;
        let left = geometry.x_of(end.span.start);
        let right = geometry.x_of(end.span.start + *length);
        let span = Rect::from_x_y_ranges(left..=right, tracks.y_range());
        painter.rect_filled(span, 0, theme::ACCENT.gamma_multiply(0.25));
        painter.vline(right, tracks.y_range(), Stroke::new(2.0, theme::ACCENT));

        let padding = vec2(5.0, 2.0);
        let text =
            painter.layout_no_wrap(end.label_for(outline, *length), FontId::proportional(13.0), theme::ON_ACCENT);
        let size = text.size() + 2.0 * padding;
        let label_right = right.min(tracks.right()).max(tracks.left() + size.x);
        let label = Align2::RIGHT_TOP.anchor_size(pos2(label_right, tracks.top()), size);
        painter.rect_filled(label, 3, theme::ACCENT);
        painter.galley(label.min + padding, text, theme::ON_ACCENT);
    }
}

/// What a press takes hold of.
fn held_at(model: &Model, outline: &Outline, geometry: &Geometry, at: Pos2) -> Option<Held> {
    if let Some(end) = end_at(outline, geometry, at) {
        // Planning a change to any length tells whether the source can take one.
        let writable_end = end.and_then(|end| {
            model.source.plan_timeline_change(&model.player, &end.change_for(outline, Time::TICK))?;
            Ok(end)
        });
        return Some(match writable_end {
            Ok(end) => Held::End { end, pressed_x: at.x, new_length: None },
            Err(reason) => Held::FixedEnd { reason, pressed_x: at.x },
        });
    }
    let shot = shot_at(outline, geometry, at.x)?;
    geometry.camera_button(shot)?.contains(at).then(|| Held::CameraButton(shot.clone()))
}

fn shot_at<'a>(outline: &'a Outline, geometry: &Geometry, x: f32) -> Option<&'a TimelineShot> {
    outline.timeline.shots.iter().rfind(|shot| geometry.x_of(shot.from) <= x)
}

/// The line of the subtitle under the pointer, or else of the shot at that moment. In an edit that is its entry's line.
fn source_line_at(model: &Model, outline: &Outline, geometry: &Geometry, at: Pos2) -> Option<SourceLine> {
    let shot = shot_at(outline, geometry, at.x)?;
    let time = geometry.time_at(at.x);
    if at.y >= geometry.y_range_of(SUBTITLE_TRACK).min
        && let Some(subtitle) = outline.timeline.subtitles.iter().find(|subtitle| subtitle.span.contains(&time))
    {
        return Some(subtitle.source.clone());
    }
    if let Some(entry) = &shot.entry
        && let Ok(line) = model.source.line_of_entry(&model.player, entry)
    {
        return Some(line);
    }
    Some(shot.entrance.source.clone())
}
