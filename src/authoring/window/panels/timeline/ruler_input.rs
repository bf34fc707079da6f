//! What the mouse does to time itself, on the ruler or the tracks: it seeks, sets the loop range, and zooms.

use std::ops::Range;

use egui::{CursorIcon, Event, PointerButton, Pos2, Rangef, Response, Ui};

use super::geometry::{Geometry, RULER_HEIGHT, latest_time};
use crate::authoring::window::model::Command;
use crate::authoring::window::player::{Ending, Outline, Player};
use crate::engine::math::{Rate, Time, portable};

/// The points that are kept at the right, where a sequence that does not simply end says why.
const ENDING_WIDTH: f32 = 110.0;
/// How many points the pointer may be from an end of the loop range, to drag it.
const GRIP_RADIUS: f32 = 6.0;
/// This many points of scroll zoom by a factor of e.
const ZOOM_SCROLL_POINTS: f32 = 200.0;
const MIN_SHOWN_SECONDS: f64 = 0.5;
/// A zoom this near to the whole is the whole. The gap is only rounding.
const ZOOM_TOLERANCE_SECONDS: f64 = 1e-6;

#[derive(Default)]
pub struct RulerInput {
    /// The span that is shown, if it is not the whole.
    zoom: Option<Range<Time>>,
    /// While the loop range is being dragged, the end of it that stays.
    loop_anchor: Option<Time>,
    /// The timeline's end when a button went down. One that is growing holds still during a drag.
    frozen_end: Option<Time>,
}

impl RulerInput {
    /// Applies the wheel to the zoom, and returns where everything is. Returns None if the timeline is too narrow.
    pub fn lay_out(&mut self, ui: &Ui, response: &Response, player: &Player, outline: &Outline) -> Option<Geometry> {
        let rect = response.rect;
        if rect.width() <= 2.0 * ENDING_WIDTH {
            return None;
        }
        let end = self.frozen_end.unwrap_or_else(|| latest_time(player, outline)).max(outline.start + Time::TICK);
        self.frozen_end = response.is_pointer_button_down_on().then_some(end);
        let right = if outline.ending == Ending::Ends { rect.right() } else { rect.right() - ENDING_WIDTH };
        let (ruler, tracks) = rect.split_top_bottom_at_y(rect.top() + RULER_HEIGHT);
        let mut geometry = Geometry {
            ruler,
            tracks,
            x_range: Rangef::new(rect.left(), right),
            whole: outline.start..end,
            shown_start: outline.start,
            shown_seconds: (end - outline.start).seconds(),
        };
        self.apply_zoom(ui, response, player, &mut geometry);
        Some(geometry)
    }

    /// Narrows a geometry that shows the whole timeline. The wheel zooms about the pointer, and sideways it pans.
    fn apply_zoom(&mut self, ui: &Ui, response: &Response, player: &Player, geometry: &mut Geometry) {
        let whole = geometry.whole.clone();
        let whole_seconds = geometry.shown_seconds;
        let shown = match self.zoom.take() {
            Some(zoom) if zoom.start < whole.end && zoom.end > whole.start => zoom,
            _ => whole.clone(),
        };
        let mut start = shown.start.seconds();
        let mut seconds = (shown.end - shown.start).seconds();
        if let Some(pointer) = response.hover_pos() {
            let scroll = ui.input(|input| input.smooth_scroll_delta);
            let width = geometry.x_range.span();
            let pointer_fraction = f64::from((pointer.x - geometry.x_range.min) / width);
            let factor = portable::exp(f64::from(-scroll.y / ZOOM_SCROLL_POINTS));
            let new_seconds = (seconds * factor).clamp(whole_seconds.min(MIN_SHOWN_SECONDS), whole_seconds);
            start += (seconds - new_seconds) * pointer_fraction - new_seconds * f64::from(scroll.x / width);
            seconds = new_seconds;
        }
        // When the running playhead leaves the shown span, the span jumps to it.
        if player.is_running() && !(start..start + seconds).contains(&player.time().seconds()) {
            start = player.time().seconds();
        }
        if seconds > whole_seconds - ZOOM_TOLERANCE_SECONDS {
            return;
        }
        let start = Time::from_seconds(start.min(whole.end.seconds() - seconds)).max(whole.start);
        self.zoom = Some(start..start + Time::from_seconds(seconds));
        geometry.shown_start = start;
        geometry.shown_seconds = seconds;
    }

    /// The left button moves the playhead, or an end of the loop range. The right button drags out a new range.
    pub fn read(
        &mut self,
        ui: &Ui,
        response: &Response,
        geometry: &Geometry,
        player: &Player,
        outline: &Outline,
        commands: &mut Vec<Command>,
    ) {
        let is_on_loop_grip = response.hover_pos().is_some_and(|at| opposite_loop_end(geometry, player, at).is_some());
        if is_on_loop_grip || self.loop_anchor.is_some() {
            ui.ctx().set_cursor_icon(CursorIcon::ResizeHorizontal);
        }
        let Some(pointer) = response.interact_pointer_pos() else {
            self.loop_anchor = None;
            return;
        };
        if response.secondary_clicked() {
            self.loop_anchor = None;
            return commands.push(Command::ClearLoopRange);
        }
        if let Some(pressed_at) = button_event_position(ui, true) {
            let is_right_button =
                ui.input(|input| input.pointer.secondary_down()) || response.drag_stopped_by(PointerButton::Secondary);
            self.loop_anchor = if is_right_button {
                Some(nearest_frame(geometry, player.rate, pressed_at.x))
            } else {
                opposite_loop_end(geometry, player, pressed_at)
            };
        }
        let pointer = button_event_position(ui, false).unwrap_or(pointer);
        let time = nearest_frame(geometry, player.rate, pointer.x);

        let Some(anchor) = self.loop_anchor else {
            let time = if outline.is_open_ended() { time } else { time.min(outline.last_frame(player.rate)) };
            commands.push(Command::Seek(time));
            return commands.push(Command::SetScrubbing(response.is_pointer_button_down_on()));
        };
        if anchor != time && (response.dragged() || response.drag_stopped()) {
            let range = anchor.min(time)..anchor.max(time);
            commands.push(Command::LoopOver(range.clone()));
            if response.drag_stopped() && !range.contains(&player.time()) {
                commands.push(Command::Seek(range.start));
            }
        }
    }

    pub fn forget_pointer(&mut self) {
        self.loop_anchor = None;
        self.frozen_end = None;
    }
}

/// Frames count from the start of the timeline.
fn nearest_frame(geometry: &Geometry, rate: Rate, x: f32) -> Time {
    let Range { start, end } = geometry.whole;
    let since_start = geometry.time_at(geometry.x_range.clamp(x)).clamp(start, end) - start;
    start + rate.time_at((since_start.seconds() * rate.per_second()).round() as u64)
}

/// If the pointer is on the grip at one end of the loop range, returns the other end.
fn opposite_loop_end(geometry: &Geometry, player: &Player, at: Pos2) -> Option<Time> {
    if !player.is_looping || at.y >= geometry.ruler.bottom() {
        return None;
    }
    let range = geometry.loop_range(player);
    let is_on = |end: Time| (geometry.x_of(end) - at.x).abs() <= GRIP_RADIUS;
    if is_on(range.start) {
        Some(range.end)
    } else if is_on(range.end) {
        Some(range.start)
    } else {
        None
    }
}

/// Where a button went down, or came up, in this frame. In a slow frame the pointer may have gone far from there.
fn button_event_position(ui: &Ui, is_press: bool) -> Option<Pos2> {
    ui.input(|input| {
        input.events.iter().find_map(|event| match event {
            Event::PointerButton { pos, pressed, .. } if *pressed == is_press => Some(*pos),
            _ => None,
        })
    })
}
