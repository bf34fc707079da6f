//! Paints the timeline's ruler: its graduations, the loop range and the playhead.

use std::ops::Range;

use egui::{Align2, Color32, FontId, Painter, Rect, Stroke, Vec2, pos2, vec2};

use super::geometry::Geometry;
use crate::authoring::render::theme;
use crate::authoring::window::panels::style::fill_polygon;
use crate::engine::math::Time;

/// The seconds between two labelled graduations. Beyond the last, it is a multiple of that.
const LABEL_INTERVALS: [f64; 13] = [0.1, 0.25, 0.5, 1.0, 2.0, 5.0, 10.0, 15.0, 30.0, 60.0, 120.0, 300.0, 600.0];
const GRADUATIONS_PER_LABEL: u64 = 5;
/// In points.
const MIN_LABEL_SPACING: f64 = 64.0;
const LABEL_WIDTH: f32 = 36.0;
const CAP_HEIGHT: f32 = 10.0;
/// The playhead's cap, from the middle of its top edge.
const CAP: [Vec2; 5] = [vec2(-5.5, 0.0), vec2(5.5, 0.0), vec2(5.5, 4.0), vec2(0.0, CAP_HEIGHT), vec2(-5.5, 4.0)];

/// Marks the seconds since the start of the sequence, as finely as there is room for.
pub fn paint_graduations(painter: &Painter, geometry: &Geometry) {
    let ruler = geometry.ruler;
    let painter = painter.with_clip_rect(ruler.with_max_x(geometry.x_range.max + 1.0));
    let zero = geometry.whole.start;
    let interval = label_interval(geometry);
    let first_label = ((geometry.shown_start - zero).seconds() / interval) as u64;
    // The two more cover the parts of an interval at either edge.
    let end_label = first_label + (geometry.shown_seconds / interval) as u64 + 2;

    for graduation in first_label * GRADUATIONS_PER_LABEL..end_label * GRADUATIONS_PER_LABEL {
        let time = Time::from_seconds(graduation as f64 * interval / GRADUATIONS_PER_LABEL as f64);
        let x = geometry.x_of(zero + time);
        let bottom = ruler.bottom() - 2.0;
        if !graduation.is_multiple_of(GRADUATIONS_PER_LABEL) {
            painter.vline(x, bottom - 3.0..=bottom, Stroke::new(1.0, theme::EDGE));
            continue;
        }
        let top = bottom - 14.0;
        painter.vline(x, top..=bottom, Stroke::new(1.0, theme::HOVERED));
        if x + LABEL_WIDTH < geometry.x_range.max {
            let clock = time.clock();
            let text = if interval < 1.0 { &clock } else { clock.trim_end_matches(".00") };
            painter.text(pos2(x + 4.0, top - 2.0), Align2::LEFT_TOP, text, FontId::proportional(10.5), theme::DIM_TEXT);
        }
    }
}

fn label_interval(geometry: &Geometry) -> f64 {
    let least = geometry.shown_seconds * MIN_LABEL_SPACING / f64::from(geometry.x_range.span());
    let [.., longest] = LABEL_INTERVALS;
    LABEL_INTERVALS.into_iter().find(|interval| *interval >= least).unwrap_or((least / longest).ceil() * longest)
}

/// Dims the tracks outside the range, and puts a grip on each of its ends.
pub fn paint_loop(painter: &Painter, geometry: &Geometry, range: Range<Time>) {
    let Geometry { ruler, tracks, x_range, .. } = *geometry;
    let left = x_range.clamp(geometry.x_of(range.start));
    let right = x_range.clamp(geometry.x_of(range.end));
    let dim = Color32::from_black_alpha(140);
    painter.rect_filled(tracks.with_max_x(left), 0, dim);
    painter.rect_filled(tracks.with_min_x(right).with_max_x(x_range.max), 0, dim);
    painter.rect_filled(ruler.with_min_x(left).with_max_x(right), 0, theme::ACCENT.gamma_multiply(0.16));
    for x in [left, right] {
        painter.rect_filled(Rect::from_x_y_ranges(x - 2.0..=x + 2.0, ruler.y_range()), 2, theme::ACCENT);
    }
}

pub fn paint_playhead(painter: &Painter, geometry: &Geometry, time: Time) {
    let x = geometry.x_of(time.clamp(geometry.whole.start, geometry.whole.end));
    if geometry.x_range.expand(0.5).contains(x) {
        let top = geometry.ruler.bottom() - CAP_HEIGHT;
        painter.vline(x, top..=geometry.tracks.bottom(), Stroke::new(2.0, theme::TEXT));
        fill_polygon(painter, pos2(x, top), &CAP, theme::TEXT);
    }
}
