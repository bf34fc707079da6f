//! The timeline's sounds: which lane each lies in, and its waveform.

use egui::{Color32, Painter, Rect, Stroke};

use super::ruler::Scale;
use crate::engine::math::Time;
use crate::engine::playback::SoundSegment;

/// Further sounds at once share the last lane.
const LANES: usize = 3;

/// Each sound that is no voice, with the first lane that is free when it begins.
pub fn in_lanes(cues: &[SoundSegment]) -> impl Iterator<Item = (usize, &SoundSegment)> {
    let mut free = [Time::ZERO; LANES];
    cues.iter().filter(|cue| !cue.is_voice && cue.to > cue.from).map(move |cue| {
        let lane = free.iter().position(|from| *from <= cue.from).unwrap_or(LANES - 1);
        free[lane] = free[lane].max(cue.end());
        (lane, cue)
    })
}

/// Draws a cue's loudness about the middle of its bar.
pub fn waveform(painter: &Painter, bar: Rect, scale: &Scale, cue: &SoundSegment, color: Color32) {
    let Some(levels) = cue.sound.levels_if_ready() else {
        return painter.ctx().request_repaint_after_secs(0.25);
    };
    let shown = bar.intersect(painter.clip_rect());
    for column in shown.left().ceil() as i32..shown.right() as i32 {
        let [from, to] = [column, column + 1].map(|x| scale.time(x as f32) - cue.origin);
        let start = if cue.looped { from % cue.sound.length() } else { from }.seconds();
        let half = levels.most(start..start + (to - from).seconds()) * (bar.height() / 2.0 - 1.0);
        painter.vline(column as f32 + 0.5, bar.center().y - half..=bar.center().y + half, Stroke::new(1.0, color));
    }
}
