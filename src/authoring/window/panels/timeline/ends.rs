//! The ends of shots, blends and lines, which a drag moves by changing the number that put them there.

use std::ops::Range;

use egui::{Align2, CursorIcon, FontId, Painter, PointerButton, Pos2, Rangef, Rect, Stroke as Pen, Ui, pos2, vec2};

use super::choices::Choices;
use super::ruler::Scale;
use super::tracks::{SHOTS, SUBTITLES, chip};
use crate::authoring::render::theme;
use crate::authoring::window::desk::Desk;
use crate::authoring::window::player::{Outline, Player};
use crate::authoring::window::pointer::{Pointer, Stroke};
use crate::authoring::writeback::{Patch, Writer};
use crate::engine::edit::{CutKey, FiredCut};
use crate::engine::error::{Result, invalid};
use crate::engine::math::Time;
use crate::engine::playback::{TimelineShot, key_for};
use crate::engine::script::Timing;
use crate::engine::source_line::SourceLine;

/// Points within which an end can be taken hold of, and within which a cut goes to a cue.
const GRIP: f32 = 5.0;

#[derive(Default)]
pub struct Ends {
    pointer: Pointer,
    held: Option<Held>,
    /// The version of the script that what is held is of.
    reloads: u64,
    pub choices: Option<Choices>,
}

/// What the primary button went down on.
enum Held {
    End(HeldEnd),
    /// A shot's button for another camera.
    Chip(TimelineShot),
    /// An end whose drag has been dropped. Nothing happens until the button comes up.
    Dropped,
}

struct HeldEnd {
    end: Result<End>,
    pressed: f32,
    /// The new length of its span, once the drag has begun.
    length: Option<Time>,
}

/// A stretch, and what in the source ends it.
struct End {
    span: Range<Time>,
    cause: Cause,
}

enum Cause {
    Length(Timing),
    /// An entry of an edit, which must stay before this moment.
    Cut(FiredCut, Time),
    Blend(FiredCut),
}

fn is_near(a: Time, b: Time) -> bool {
    (a - b).seconds().abs() <= Time::TICK.seconds() * 1.01
}

/// The end that the pointer is on.
fn end_at(outline: &Outline, scale: &Scale, body: Rect, at: Pos2) -> Option<Result<End>> {
    let is_on = |time: Time, [top, bottom]: [f32; 2]| {
        (scale.x(time) - at.x).abs() <= GRIP && Rangef::new(top, bottom).contains(at.y - body.top())
    };
    let ending =
        |end: Time| outline.timings.iter().filter(move |it| is_near(it.span.end, end) && it.span.start < it.span.end);
    let lasting = |from: Time, end: Time| ending(end).find(|it| it.action.is_some() && is_near(it.span.start, from));
    let found = |timing: Option<&Timing>, source: &SourceLine| {
        let end = timing.map(|it| End { span: it.span.clone(), cause: Cause::Length(it.clone()) });
        Some(end.ok_or_else(|| invalid!("{source}: no number in the script gives this its length")))
    };
    let shots = &outline.timeline.shots;
    for (index, shot) in shots.iter().enumerate() {
        // A blend ends at the tip of its wedge, in the upper half.
        let arrival = shot.from + shot.entrance.length;
        if arrival > shot.from && is_on(arrival, [SHOTS[0], SHOTS[1] / 2.0]) {
            let own = shot.entry.clone().map(|entry| Ok(End { span: shot.from..arrival, cause: Cause::Blend(entry) }));
            return own.or_else(|| found(lasting(shot.from, arrival), &shot.entrance.source));
        } else if is_on(shot.to, SHOTS) {
            let cut = shots.get(index + 1).and_then(|next| Some(Cause::Cut(next.entry.clone()?, next.to)));
            let own = cut.map(|cause| Ok(End { span: shot.from..shot.to, cause }));
            return own.or_else(|| found(ending(shot.to).rfind(|it| it.is_waited_for), &shot.entrance.source));
        }
    }
    let subtitle = outline.timeline.subtitles.iter().find(|it| is_on(it.span.end, SUBTITLES))?;
    found(lasting(subtitle.span.start, subtitle.span.end), &subtitle.source)
}

impl End {
    /// The length that a drag comes to. A cut moves in steps from its cue, and is drawn to any other.
    fn dragged(&self, outline: &Outline, scale: &Scale, by: Time, step: f64) -> Time {
        let stepped = |time: Time| Time::from_seconds((time.seconds() / step).round() * step);
        let Range { start, end } = self.span.clone();
        let least = Time::from_seconds(step);
        let Cause::Cut(entry, until) = &self.cause else { return stepped(end - start + by).max(least) };
        let wanted = end + by;
        let cues = outline.timeline.cues(outline.start);
        let near = cues.iter().map(|it| it.0).find(|cue| (scale.x(*cue) - scale.x(wanted)).abs() <= GRIP / 2.0);
        let offset = key(outline, entry, wanted).offset;
        (near.unwrap_or(wanted - offset + stepped(offset)).min(*until - least) - start).max(least)
    }

    fn plan(&self, writer: &mut Writer, outline: &Outline, length: Time) -> Result<Patch> {
        let seconds = crate::authoring::window::lua::number(length.seconds(), 2);
        match &self.cause {
            Cause::Length(timing) => writer.retime(&outline.timings, timing, &seconds),
            Cause::Cut(entry, _) => writer.recut(entry, &key(outline, entry, self.span.start + length)),
            Cause::Blend(entry) => writer.reblend(entry, &seconds),
        }
    }
}

/// The key that puts an entry at a moment. One that counts seconds goes on doing so, and one on a cue keeps to cues.
fn key(outline: &Outline, entry: &FiredCut, time: Time) -> CutKey {
    let cues = outline.timeline.cues(outline.start);
    let own = cues.iter().find(|(_, it)| (&it.cue, it.is_from_end) == (&entry.key.cue, entry.key.is_from_end));
    let nearest = key_for(&cues, time);
    match own.map(|(cue, key)| CutKey { offset: time - *cue, ..key.clone() }) {
        Some(own) if own.cue.is_none() || (own.cue == nearest.cue && nearest.offset != Time::ZERO) => own,
        _ => nearest,
    }
}

fn shot_at<'a>(outline: &'a Outline, scale: &Scale, at: Pos2) -> Option<&'a TimelineShot> {
    outline.timeline.shots.iter().rfind(|shot| scale.x(shot.from) <= at.x)
}

/// The line behind the subtitle, the finding or the shot that the pointer is on.
fn source_at(player: &Player, desk: &mut Desk, scale: &Scale, body: Rect, at: Pos2) -> Option<SourceLine> {
    let outline = player.outline()?;
    let time = scale.time(at.x);
    let subtitle =
        outline.timeline.subtitles.iter().find(|it| it.span.contains(&time) && at.y - body.top() >= SUBTITLES[0]);
    let shot = shot_at(outline, scale, at)?;
    let entry = shot.entry.as_ref().and_then(|entry| desk.writer(player).place_of(entry).ok());
    subtitle.map(|it| it.source.clone()).or(entry).or(Some(shot.entrance.source.clone()))
}

/// What a press takes hold of.
fn held_at(player: &Player, desk: &mut Desk, scale: &Scale, body: Rect, at: Pos2) -> Option<Held> {
    let outline = player.outline()?;
    if let Some(end) = end_at(outline, scale, body, at) {
        let end = end.and_then(|end| end.plan(desk.writer(player), outline, Time::TICK).map(|_| end));
        return Some(Held::End(HeldEnd { end, pressed: at.x, length: None }));
    }
    let shot = shot_at(outline, scale, at)?;
    chip(shot, scale, body)?.contains(at).then(|| Held::Chip(shot.clone()))
}

impl Ends {
    /// Returns whether it has the pointer, which then moves no playhead.
    pub fn handle(&mut self, ui: &Ui, body: Rect, scale: &Scale, player: &mut Player, desk: &mut Desk) -> bool {
        // After a save, another number may lie where the end's did.
        if self.reloads != player.playback.reloads {
            self.reloads = player.playback.reloads;
            self.drop_drag();
        }
        let mut has_pointer = self.held.is_some();
        for stroke in self.pointer.strokes(ui, body.expand2(vec2(GRIP, 0.0))) {
            let Some(outline) = player.outline() else { break };
            match (stroke, &mut self.held) {
                (Stroke::Press { button: PointerButton::Primary, at, is_double: true }, _) => {
                    let place = source_at(player, desk, scale, body, at);
                    place.into_iter().for_each(|place| crate::authoring::window::editor::open(player, &place));
                }
                (Stroke::Press { button: PointerButton::Primary, at, .. }, held) => {
                    *held = held_at(player, desk, scale, body, at);
                    has_pointer |= held.is_some();
                }
                (Stroke::Drag { to, .. }, Some(Held::End(HeldEnd { end: Ok(end), pressed, length }))) => {
                    let step = if ui.input(|it| it.modifiers.command) { 0.5 } else { 0.05 };
                    *length = Some(end.dragged(outline, scale, scale.time(to.x) - scale.time(*pressed), step));
                }
                // Such a drag moves the playhead.
                (Stroke::Drag { .. }, held @ Some(Held::End(_) | Held::Chip(_))) => {
                    if let Some(Held::End(HeldEnd { end: Err(error), .. })) = held.take() {
                        player.notices.error(error);
                    }
                    has_pointer = false;
                }
                (Stroke::Release(_), held) => match held.take() {
                    Some(Held::End(HeldEnd { end: Ok(end), length: Some(length), .. })) => {
                        let planned = end.plan(desk.writer(player), outline, length);
                        desk.submit(player, planned);
                    }
                    // A click on an end is a click on the timeline.
                    Some(Held::End(HeldEnd { pressed, .. })) => {
                        let time = scale.time(pressed).clamp(outline.start, outline.last_frame(player.rate));
                        player.seek(time);
                    }
                    Some(Held::Chip(shot)) => self.choices = Choices::open(player, &shot),
                    Some(Held::Dropped) | None => self.choices = None,
                },
                _ => {}
            }
        }
        let hovered = ui.input(|it| it.pointer.hover_pos()).zip(player.outline());
        let is_on_end = hovered.is_some_and(|(at, outline)| end_at(outline, scale, body, at).is_some());
        if is_on_end || matches!(self.held, Some(Held::End(_))) {
            ui.ctx().set_cursor_icon(CursorIcon::ResizeHorizontal);
        }
        has_pointer
    }

    fn drop_drag(&mut self) {
        self.held = self.held.take().map(|_| Held::Dropped);
    }

    /// Drops a drag, and closes the choice of cameras.
    pub fn cancel(&mut self) {
        self.drop_drag();
        self.choices = None;
    }

    /// For as long as the tracks are not shown, and so see no button come up.
    pub fn let_go(&mut self) {
        self.pointer = Pointer::default();
        self.held = None;
    }

    /// Shows the new length during a drag.
    pub fn paint(&self, painter: &Painter, body: Rect, scale: &Scale, outline: &Outline) {
        let Some(Held::End(HeldEnd { end: Ok(End { span, cause }), length: Some(length), .. })) = &self.held else {
            return;
        };
        let [from, to] = [span.start, span.start + *length].map(|it| scale.x(it));
        painter.rect_filled(Rect::from_x_y_ranges(from..=to, body.y_range()), 0, theme::ACCENT.gamma_multiply(0.25));
        painter.vline(to, body.y_range(), Pen::new(2.0, theme::ACCENT));
        let words = match cause {
            Cause::Cut(entry, _) => key(outline, entry, span.start + *length).to_string(),
            _ => format!("{:.2} s", length.seconds()),
        };
        let letters = painter.layout_no_wrap(words, FontId::proportional(13.0), theme::INK);
        let size = letters.size() + vec2(10.0, 4.0);
        let plate =
            Align2::RIGHT_TOP.anchor_size(pos2(to.min(body.right()).max(body.left() + size.x), body.top()), size);
        painter.rect_filled(plate, 3, theme::ACCENT);
        painter.galley(plate.min + vec2(5.0, 2.0), letters, theme::INK);
    }
}
