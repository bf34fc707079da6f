//! The timeline's sounds: which lane each lies in, and its waveform.

use egui::{Color32, Painter, Rect, Stroke};

use super::geometry::Geometry;
use crate::authoring::timeline::SoundSegment;
use crate::authoring::window::player::Outline;
use crate::engine::math::Time;

/// Any further sounds at the same time share the last lane.
const MAX_LANES: usize = 3;
/// How often a waveform that is still being measured is asked for again.
const RETRY_SECONDS: f32 = 0.25;

pub struct LanedSound<'a> {
    pub lane: usize,
    pub segment: &'a SoundSegment,
}

/// Each sound that is no voice, in the first lane that is free when it begins.
pub fn in_lanes(outline: &Outline) -> impl Iterator<Item = LanedSound<'_>> {
    let mut free_from = [Time::ZERO; MAX_LANES];
    let shown =
        outline.timeline.soundtrack.segments.iter().filter(|segment| !segment.is_voice && segment.to > segment.from);
    shown.map(move |segment| {
        let lane = free_from.iter().position(|free| *free <= segment.from).unwrap_or(MAX_LANES - 1);
        free_from[lane] = free_from[lane].max(segment.end());
        LanedSound { lane, segment }
    })
}

/// Paints a sound's loudness about the middle of its bar, as one line for each column of points.
pub fn paint_waveform(painter: &Painter, geometry: &Geometry, bar: Rect, segment: &SoundSegment, color: Color32) {
    let Some(levels) = segment.sound.levels_if_ready() else {
        return painter.ctx().request_repaint_after_secs(RETRY_SECONDS);
    };
    let visible = bar.intersect(painter.clip_rect());
    let middle = bar.center().y;
    for column in visible.left().ceil() as i32..visible.right() as i32 {
        // These are times within the sound's file.
        let from = geometry.time_at(column as f32) - segment.origin;
        let to = geometry.time_at((column + 1) as f32) - segment.origin;
        let start = if segment.looped { from % segment.sound.length() } else { from };
        let peak = levels.peak(start.seconds()..start.seconds() + (to - from).seconds());
        let half_height = peak * (bar.height() / 2.0 - 1.0);
        painter.vline(column as f32 + 0.5, middle - half_height..=middle + half_height, Stroke::new(1.0, color));
    }
}
