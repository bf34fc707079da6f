//! The timeline's scale and what the mouse does on it: the playhead, the loop range, and zooming in.

use std::ops::Range;

use egui::{Align2, Color32, CursorIcon, FontId, Painter, PointerButton, Rangef, Rect, Response, Sense, Shape, Stroke};
use egui::{Ui, pos2, vec2};

use super::ends::Ends;
use super::tracks;
use crate::authoring::render::theme;
use crate::authoring::window::desk::Desk;
use crate::authoring::window::player::{Ending, Outline, Player};
use crate::engine::math::{Time, portable};

pub const HEIGHT: f32 = 20.0;
/// Points kept at the right, where a sequence that does not simply end says why.
const TAIL: f32 = 110.0;
/// Points within which the end of the loop range can be taken hold of.
const GRIP: f32 = 6.0;

/// Turns moments into places, and back.
pub struct Scale {
    pub across: Rangef,
    from: Time,
    seconds: f64,
}

impl Scale {
    pub fn x(&self, time: Time) -> f32 {
        let share = ((time - self.from).seconds() / self.seconds).clamp(-1.0, 2.0);
        self.across.min + self.across.span() * share as f32
    }

    pub fn time(&self, x: f32) -> Time {
        self.from + Time::from_seconds(f64::from((x - self.across.min) / self.across.span()) * self.seconds)
    }
}

/// The latest moment on the timeline. One with an open end grows with the clock.
pub fn reach(outline: &Outline, player: &Player) -> Time {
    let grows = !matches!(outline.ending, Ending::Ends | Ending::Fails(_))
        && player.playback.world().actions.playing().is_some();
    if grows { outline.end.max(player.time()) } else { outline.end }.max(outline.start)
}

#[derive(Default)]
pub struct Ruler {
    /// The stretch shown, if it is not the whole.
    zoom: Option<Range<Time>>,
    /// While the loop range is being dragged, the end of it that stays.
    anchor: Option<Time>,
    /// The latest moment when a drag began, so that the scale holds still during the drag.
    held: Option<Time>,
    pub ends: Ends,
}

impl Ruler {
    pub fn show(&mut self, ui: &mut Ui, player: &mut Player, desk: &mut Desk) {
        let size = vec2(ui.available_width(), HEIGHT + player.outline().map_or(0.0, tracks::height));
        let (rect, response) = ui.allocate_exact_size(size, Sense::CLICK | Sense::DRAG);
        let Some(outline) = player.outline().filter(|_| rect.width() > 2.0 * TAIL) else { return self.let_go() };
        let whole = outline.start..self.held.unwrap_or_else(|| reach(outline, player)).max(outline.start + Time::TICK);
        self.held = response.is_pointer_button_down_on().then_some(whole.end);
        let across = Rangef::new(rect.left(), rect.right() - if outline.ending == Ending::Ends { 0.0 } else { TAIL });
        let scale = self.scale(ui, &response, across, &whole, player);
        let (head, body) = rect.split_top_bottom_at_y(rect.top() + HEIGHT);
        if !self.ends.handle(ui, body, &scale, player, desk) {
            self.handle(ui, &response, &scale, &whole, player);
        }

        let Some(outline) = player.outline() else { return };
        let painter = ui.painter_at(rect.expand2(vec2(6.0, 0.0)));
        graduate(&painter.with_clip_rect(head.with_max_x(across.max + 1.0)), head, &scale, outline.start);
        let pointer = response.hover_pos().filter(|_| self.held.is_none() && self.ends.choices.is_none());
        let told = tracks::paint(&painter, (head, body), &scale, (outline, whole.end), pointer);
        self.ends.paint(&painter, body, &scale, outline);
        if player.looping {
            let range = player.range.clone().unwrap_or(whole.clone());
            let [left, right] = [range.start, range.end].map(|time| across.clamp(scale.x(time)));
            for outside in [body.with_max_x(left), body.with_min_x(right).with_max_x(across.max)] {
                painter.rect_filled(outside, 0, Color32::from_black_alpha(140));
            }
            painter.rect_filled(head.with_min_x(left).with_max_x(right), 0, theme::ACCENT.gamma_multiply(0.16));
            for x in [left, right] {
                painter.rect_filled(Rect::from_x_y_ranges(x - 2.0..=x + 2.0, head.y_range()), 2, theme::ACCENT);
            }
        }
        let x = scale.x(player.time().clamp(whole.start, whole.end));
        let top = head.bottom() - 10.0;
        if across.expand(0.5).contains(x) {
            painter.vline(x, top..=rect.bottom(), Stroke::new(2.0, theme::TEXT));
            let cap = [(-5.5, 0.0), (5.5, 0.0), (5.5, 4.0), (0.0, 10.0), (-5.5, 4.0)];
            painter.add(Shape::convex_polygon(
                cap.map(|(dx, dy)| pos2(x + dx, top + dy)).into(),
                theme::TEXT,
                Stroke::NONE,
            ));
        }
        if !told.is_empty() {
            response.on_hover_ui_at_pointer(|ui| tracks::tell(ui, &told));
        }
    }

    /// Ends any drag, for as long as the ruler is not shown.
    pub fn let_go(&mut self) {
        self.anchor = None;
        self.held = None;
        self.ends.let_go();
    }

    /// The wheel zooms about the pointer, and sideways it pans.
    fn scale(&mut self, ui: &Ui, response: &Response, across: Rangef, whole: &Range<Time>, player: &Player) -> Scale {
        let shown = self.zoom.take().filter(|zoom| zoom.start < whole.end && zoom.end > whole.start);
        let shown = shown.unwrap_or(whole.clone());
        let mut from = shown.start.seconds();
        let mut seconds = (shown.end - shown.start).seconds();
        let all = (whole.end - whole.start).seconds();
        if let Some(pointer) = response.hover_pos() {
            let wheel = ui.input(|input| input.smooth_scroll_delta);
            let share = (pointer.x - across.min) / across.span();
            let wanted = (seconds * portable::exp(f64::from(-wheel.y / 200.0))).clamp(all.min(0.5), all);
            from += (seconds - wanted) * f64::from(share) - wanted * f64::from(wheel.x / across.span());
            seconds = wanted;
        }
        if player.is_running() && !(from..from + seconds).contains(&player.time().seconds()) {
            from = player.time().seconds();
        }
        if seconds > all - 1e-6 {
            return Scale { across, from: whole.start, seconds: all };
        }
        let from = Time::from_seconds(from.min(whole.end.seconds() - seconds)).max(whole.start);
        self.zoom = Some(from..from + Time::from_seconds(seconds));
        Scale { across, from, seconds }
    }

    fn handle(&mut self, ui: &Ui, response: &Response, scale: &Scale, whole: &Range<Time>, player: &mut Player) {
        let rate = player.rate;
        let range = player.range.clone().unwrap_or(whole.clone());
        let nearest_frame = |x: f32| {
            let time = scale.time(scale.across.clamp(x)).clamp(whole.start, whole.end) - whole.start;
            whole.start + rate.time_at((time.seconds() * rate.per_second()).round() as u64)
        };
        // If the pointer is on one end of the range, this gives the other end.
        let other_end = |at: egui::Pos2| {
            let ends = [(range.start, range.end), (range.end, range.start)];
            let gripped = ends.into_iter().find(|(end, _)| (scale.x(*end) - at.x).abs() <= GRIP);
            gripped.map(|(_, other)| other).filter(|_| player.looping && at.y < response.rect.top() + HEIGHT)
        };
        if self.anchor.is_some() || response.hover_pos().and_then(other_end).is_some() {
            ui.ctx().set_cursor_icon(CursorIcon::ResizeHorizontal);
        }
        let Some(at) = response.interact_pointer_pos() else { return self.anchor = None };
        // Between two slow pictures, the pointer may have gone far from where its button went down or up.
        let place_of = |down: bool| {
            ui.input(|input| {
                input.events.iter().find_map(|event| match event {
                    egui::Event::PointerButton { pos, pressed, .. } if *pressed == down => Some(*pos),
                    _ => None,
                })
            })
        };
        let origin = place_of(true);
        let at = place_of(false).unwrap_or(at);
        let is_right =
            ui.input(|input| input.pointer.secondary_down()) || response.drag_stopped_by(PointerButton::Secondary);
        if response.secondary_clicked() {
            player.range = None;
            self.anchor = None;
            return;
        }
        if let Some(origin) = origin {
            self.anchor = if is_right { Some(nearest_frame(origin.x)) } else { other_end(origin) };
        }
        match (self.anchor, nearest_frame(at.x)) {
            (Some(anchor), time) if anchor != time && (response.dragged() || response.drag_stopped()) => {
                player.range = Some(anchor.min(time)..anchor.max(time));
                player.looping = true;
                if response.drag_stopped() && !(anchor.min(time)..anchor.max(time)).contains(&player.time()) {
                    player.seek(anchor.min(time));
                }
            }
            (Some(_), _) => {}
            (None, time) => {
                let last = player.outline().filter(|it| matches!(it.ending, Ending::Ends | Ending::Fails(_)));
                player.seek(last.map_or(time, |outline| time.min(outline.last_frame(rate))));
                player.scrubbing = response.is_pointer_button_down_on();
            }
        }
    }
}

/// Marks the seconds since `zero`, as finely as there is room for.
fn graduate(painter: &Painter, head: Rect, scale: &Scale, zero: Time) {
    let steps = [0.1, 0.25, 0.5, 1.0, 2.0, 5.0, 10.0, 15.0, 30.0, 60.0, 120.0, 300.0, 600.0];
    let least = scale.seconds * 64.0 / f64::from(scale.across.span());
    let step = steps.into_iter().find(|step| *step >= least).unwrap_or((least / 600.0).ceil() * 600.0);
    let first = ((scale.from - zero).seconds() / step) as u64;
    for fifth in first * 5..(first + (scale.seconds / step) as u64 + 2) * 5 {
        let seconds = fifth as f64 * step / 5.0;
        let x = scale.x(zero + Time::from_seconds(seconds));
        let is_whole = fifth % 5 == 0;
        let top = head.bottom() - if is_whole { 16.0 } else { 5.0 };
        painter.vline(
            x,
            top..=head.bottom() - 2.0,
            Stroke::new(1.0, if is_whole { theme::HOVERED } else { theme::EDGE }),
        );
        if is_whole && x + 36.0 < scale.across.max {
            let clock = Time::from_seconds(seconds).clock();
            let text = if step < 1.0 { &clock } else { clock.trim_end_matches(".00") };
            painter.text(pos2(x + 4.0, top - 2.0), Align2::LEFT_TOP, text, FontId::proportional(10.5), theme::DIM_TEXT);
        }
    }
}
