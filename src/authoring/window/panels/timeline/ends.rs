//! The ends of shots, blends and subtitles that can be dragged: which one the pointer is on, what in the script put
//! it there, and what change moves it.

use std::ops::Range;

use egui::{Pos2, Rangef};

use super::geometry::{Geometry, SHOT_TRACK, SUBTITLE_TRACK};
use crate::authoring::timeline::{TimelineShot, cut_key_at};
use crate::authoring::window::model::TimelineChange;
use crate::authoring::window::player::Outline;
use crate::engine::edit::{CutKey, FiredCut};
use crate::engine::error::{Result, invalid};
use crate::engine::math::Time;
use crate::engine::script::Timing;
use crate::engine::source_line::SourceLine;

/// How many points the pointer may be from an end, to drag it.
pub const GRIP_RADIUS: f32 = 5.0;
/// A dragged cut snaps to a cue within this many points.
const CUE_SNAP_RADIUS: f32 = 2.5;
/// A blend ends at the tip of its wedge, which is in the upper half of the shot's bar.
const BLEND_TRACK: Rangef = Rangef { min: SHOT_TRACK.min, max: SHOT_TRACK.max / 2.0 };

/// The end of a span on the timeline.
pub struct End {
    pub span: Range<Time>,
    cause: Cause,
}

/// What in the script puts an end where it is.
enum Cause {
    /// The length of a wait or of an action.
    Length(Timing),
    /// The entry of an edit that begins the next shot. It must stay before `limit`, where that shot ends.
    Cut { entry: FiredCut, limit: Time },
    /// The blend of an entry of an edit.
    Blend(FiredCut),
}

/// The end under the pointer. The error is for an end that no number in the script gives.
pub fn end_at(outline: &Outline, geometry: &Geometry, at: Pos2) -> Option<Result<End>> {
    let is_on = |time: Time, track: Rangef| {
        (geometry.x_of(time) - at.x).abs() <= GRIP_RADIUS && geometry.y_range_of(track).contains(at.y)
    };
    let shots = &outline.timeline.shots;
    for (index, shot) in shots.iter().enumerate() {
        let blend = shot.from..shot.from + shot.entrance.length;
        if !blend.is_empty() && is_on(blend.end, BLEND_TRACK) {
            return Some(match &shot.entry {
                Some(entry) => Ok(End { span: blend, cause: Cause::Blend(entry.clone()) }),
                None => end_of_action(outline, &blend, &shot.entrance.source),
            });
        }
        if is_on(shot.to, SHOT_TRACK) {
            return Some(end_of_shot(outline, shot, shots.get(index + 1)));
        }
    }
    let subtitle = outline.timeline.subtitles.iter().find(|subtitle| is_on(subtitle.span.end, SUBTITLE_TRACK))?;
    Some(end_of_action(outline, &subtitle.span, &subtitle.source))
}

/// In an edit, the next entry ends a shot. Otherwise the last thing that the sequence waited for does.
fn end_of_shot(outline: &Outline, shot: &TimelineShot, next_shot: Option<&TimelineShot>) -> Result<End> {
    if let Some(next_shot) = next_shot
        && let Some(entry) = &next_shot.entry
    {
        return Ok(End { span: shot.from..shot.to, cause: Cause::Cut { entry: entry.clone(), limit: next_shot.to } });
    }
    let last_wait = timings_ending_at(outline, shot.to).rfind(|timing| timing.is_waited_for);
    end_of_timing(last_wait, &shot.entrance.source)
}

/// The end of the action that lasts for this span.
fn end_of_action(outline: &Outline, span: &Range<Time>, source: &SourceLine) -> Result<End> {
    let action = timings_ending_at(outline, span.end)
        .find(|timing| timing.action.is_some() && is_within_a_tick(timing.span.start, span.start));
    end_of_timing(action, source)
}

fn end_of_timing(timing: Option<&Timing>, source: &SourceLine) -> Result<End> {
    let timing = timing.ok_or_else(|| invalid!("{source}: no number in the script gives this its length"))?;
    Ok(End { span: timing.span.clone(), cause: Cause::Length(timing.clone()) })
}

fn timings_ending_at(outline: &Outline, end: Time) -> impl DoubleEndedIterator<Item = &Timing> {
    outline.timings.iter().filter(move |timing| is_within_a_tick(timing.span.end, end) && !timing.span.is_empty())
}

/// The timeline sees whole ticks, while a timing is exact. The extra hundredth allows for rounding.
fn is_within_a_tick(a: Time, b: Time) -> bool {
    (a - b).seconds().abs() <= Time::TICK.seconds() * 1.01
}

impl End {
    /// The span's length once its end is dragged by `shift`, in steps of `step_seconds`. A cut counts its steps from
    /// its cue, and snaps to any cue that it comes near.
    pub fn dragged_length(&self, outline: &Outline, geometry: &Geometry, shift: Time, step_seconds: f64) -> Time {
        let in_steps = |time: Time| Time::from_seconds((time.seconds() / step_seconds).round() * step_seconds);
        let one_step = Time::from_seconds(step_seconds);
        let Cause::Cut { entry, limit } = &self.cause else {
            return in_steps(self.span.end - self.span.start + shift).max(one_step);
        };
        let wanted = self.span.end + shift;
        let mut cue_times = outline.timeline.cues(outline.start).into_iter().map(|(time, _)| time);
        let near_cue = cue_times.find(|cue| (geometry.x_of(*cue) - geometry.x_of(wanted)).abs() <= CUE_SNAP_RADIUS);
        let cut = near_cue.unwrap_or_else(|| {
            let offset = moved_cut_key(outline, entry, wanted).offset;
            wanted - offset + in_steps(offset)
        });
        (cut.min(*limit - one_step) - self.span.start).max(one_step)
    }

    /// The change to the script that gives the span this length.
    pub fn change_for(&self, outline: &Outline, length: Time) -> TimelineChange {
        match &self.cause {
            Cause::Length(timing) => TimelineChange::Length { timing: timing.clone(), length },
            Cause::Cut { entry, .. } => TimelineChange::Cut {
                entry: entry.clone(),
                key: moved_cut_key(outline, entry, self.span.start + length),
            },
            Cause::Blend(entry) => TimelineChange::Blend { entry: entry.clone(), length },
        }
    }

    /// What that change would write, as it is shown during the drag.
    pub fn label_for(&self, outline: &Outline, length: Time) -> String {
        match self.change_for(outline, length) {
            TimelineChange::Cut { key, .. } => key.to_string(),
            _ => format!("{:.2} s", length.seconds()),
        }
    }
}

/// The key that puts an entry's cut at `time`.
///
/// An entry that counts seconds goes on doing so. One on a cue moves to the nearest cue. While that is still its own,
/// it keeps counting from the same end of it, unless the cut lands right on the other end.
fn moved_cut_key(outline: &Outline, entry: &FiredCut, time: Time) -> CutKey {
    let cues = outline.timeline.cues(outline.start);
    let nearest = cut_key_at(&cues, time);
    let own_cue = cues.iter().find(|(_, key)| key.cue == entry.key.cue && key.is_from_end == entry.key.is_from_end);
    let Some((own_time, own_key)) = own_cue else { return nearest };
    let counts_seconds = own_key.cue.is_none();
    let stays_on_own_cue = own_key.cue == nearest.cue && nearest.offset != Time::ZERO;
    if counts_seconds || stays_on_own_cue { CutKey { offset: time - *own_time, ..own_key.clone() } } else { nearest }
}
