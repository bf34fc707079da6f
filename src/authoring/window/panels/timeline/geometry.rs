//! Where things are on the timeline: the x of each moment, and the y of each track. All lengths are in points.

use std::ops::Range;

use egui::{Rangef, Rect};

use crate::authoring::timeline::TimelineShot;
use crate::authoring::window::player::{Outline, Player};
use crate::engine::math::Time;

pub const RULER_HEIGHT: f32 = 20.0;
/// Each track's top and bottom, counted down from the ruler.
pub const SHOT_TRACK: Rangef = Rangef { min: 0.0, max: 30.0 };
pub const FINDING_TRACK: Rangef = Rangef { min: 31.0, max: 37.0 };
pub const SUBTITLE_TRACK: Rangef = Rangef { min: 39.0, max: 61.0 };
/// Where the lanes of sounds begin, and the height of each.
pub const SOUNDS_TOP: f32 = 62.0;
pub const SOUND_LANE_HEIGHT: f32 = 22.0;

const CAMERA_BUTTON_WIDTH: f32 = 14.0;
const CAMERA_BUTTON_MARGIN: f32 = 6.0;

/// The latest moment on the timeline. One with an open end grows with the clock.
pub fn latest_time(player: &Player, outline: &Outline) -> Time {
    let grows = outline.is_open_ended() && player.playback.world().actions.playing().is_some();
    let end = if grows { outline.end.max(player.time()) } else { outline.end };
    end.max(outline.start)
}

pub struct Geometry {
    pub ruler: Rect,
    /// All the tracks together, below the ruler.
    pub tracks: Rect,
    /// The part of their width that shows time. To its right, a sequence that does not simply end says why.
    pub x_range: Rangef,
    /// The whole timeline, of which a zoom shows only a part.
    pub whole: Range<Time>,
    pub shown_start: Time,
    pub shown_seconds: f64,
}

impl Geometry {
    pub fn x_of(&self, time: Time) -> f32 {
        // What is far out of sight is brought to within one width, so that its shape stays small.
        let fraction = ((time - self.shown_start).seconds() / self.shown_seconds).clamp(-1.0, 2.0);
        self.x_range.min + self.x_range.span() * fraction as f32
    }

    pub fn time_at(&self, x: f32) -> Time {
        let fraction = (x - self.x_range.min) / self.x_range.span();
        self.shown_start + Time::from_seconds(f64::from(fraction) * self.shown_seconds)
    }

    /// A track's top and bottom in the window.
    pub fn y_range_of(&self, track: Rangef) -> Rangef {
        Rangef::new(self.tracks.top() + track.min, self.tracks.top() + track.max)
    }

    /// The range that loops while the loop is on.
    pub fn loop_range(&self, player: &Player) -> Range<Time> {
        player.loop_range.clone().unwrap_or(self.whole.clone())
    }

    /// The bar of a span on a track. Returns None if it is out of sight.
    pub fn bar(&self, span: Range<Time>, track: Rangef) -> Option<Rect> {
        let left = self.x_of(span.start);
        // A bar leaves a gap of one point before the next, and is at least that wide itself.
        let right = (self.x_of(span.end) - 1.0).max(left + 1.0);
        let x_range = Rangef::new(left, right);
        x_range.intersects(self.x_range).then(|| Rect::from_x_y_ranges(x_range, self.y_range_of(track)))
    }

    /// The button that chooses another camera for a shot. Only a shot of an edit has one, and only if it has room.
    pub fn camera_button(&self, shot: &TimelineShot) -> Option<Rect> {
        let right = self.x_of(shot.to).min(self.x_range.max) - CAMERA_BUTTON_MARGIN;
        let left = right - CAMERA_BUTTON_WIDTH;
        let has_room = left > self.x_of(shot.from).max(self.x_range.min) + CAMERA_BUTTON_MARGIN;
        (shot.entry.is_some() && has_room).then(|| Rect::from_x_y_ranges(left..=right, self.y_range_of(SHOT_TRACK)))
    }
}
