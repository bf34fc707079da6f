//! Plays one channel of a take: a smooth curve through its entries, with care at the seam of a closed path.
//!
//! A *take* is a camera move that was steered by hand along a path. Its *channels* are the rotation and the field of
//! view, and each has an entry for each point of the path. A path may gain or lose points after its take is loaded, so
//! the code here does not rely on the two counts being equal.
//!
//! A recorded lap passes its first point twice, and seldom has the same view both times. That point is the *seam*.

use std::ops::{Add, Mul, Sub};

use glam::DVec3;

use crate::engine::math::{catmull_rom, smoothstep, wrap_angle};
use crate::engine::path::Curve;

/// Where playback continues past the seam, the view is eased back to the one that the lap began with. That takes the
/// lap's last quarter, but no more points than this.
const MAX_CLOSING_POINTS: usize = 8;
/// A change between two entries is a leap if it is over this many times the next change, plus these degrees.
const LEAP_RATIO: f64 = 2.0;
const LEAP_DEGREES: f64 = 1.0;

/// The part of a path that a take is played over. Its points count from 0.
#[derive(Debug, Clone, Copy)]
pub struct Pass {
    /// The number of the path's segments, which is also the index of its last point.
    pub(super) segments: f64,
    pub(super) closed: bool,
    low: f64,
    /// Above `segments` if the pass runs on past a closed path's first point.
    high: f64,
    /// Whether it runs from `high` to `low`.
    reverse: bool,
    looping: bool,
    /// Whether the follower is in the half that is nearer to `high`. This tells apart the two ends of a lap.
    is_near_high: bool,
}

impl Pass {
    /// `is_near_end` is whether the follower is in the half that leads to `to`.
    pub fn new(curve: &Curve, from: f64, to: f64, looping: bool, is_near_end: bool) -> Pass {
        let reverse = to < from;
        Pass {
            segments: curve.segments(),
            closed: curve.closed,
            low: from.min(to),
            high: from.max(to),
            reverse,
            looping,
            is_near_high: if reverse { !is_near_end } else { is_near_end },
        }
    }

    fn is_whole_lap(&self) -> bool {
        self.high - self.low == self.segments
    }

    /// Whether it runs through a point of a closed path, and does not just begin or end there.
    fn runs_through(&self, point: f64) -> bool {
        // Within half a segment of an end, a pass counts as beginning or ending at the point.
        let inside = self.low + 0.5..self.high - 0.5;
        inside.contains(&point) || inside.contains(&(point + self.segments))
    }
}

/// What a channel is a list of: a field of view, or three Euler angles.
pub trait Entry: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<f64, Output = Self> {
    /// The shortest change to `other`.
    fn change_to(self, other: Self) -> Self;

    /// The size of a change.
    fn degrees(self) -> f64;
}

impl Entry for f64 {
    fn change_to(self, other: f64) -> f64 {
        other - self
    }

    fn degrees(self) -> f64 {
        self.abs()
    }
}

impl Entry for DVec3 {
    fn change_to(self, other: DVec3) -> DVec3 {
        (other - self).map(wrap_angle)
    }

    fn degrees(self) -> f64 {
        self.length()
    }
}

/// A smooth curve through `count` entries, at a fractional index. Each entry is reached the short way from the one
/// before.
pub fn interpolate<T: Entry>(count: usize, at: f64, closed: bool, entry: impl Fn(usize) -> T) -> T {
    let index = at as usize % count;
    let base = entry(index);
    let next = base + base.change_to(entry((index + 1) % count));
    catmull_rom(count, at, closed, |other| {
        // The entry after next is reached from the next one. With three entries or fewer, it is also an earlier one.
        let is_after_next = other == (index + 2) % count && count > 3;
        let neighbour = if is_after_next { next } else { base };
        neighbour + neighbour.change_to(entry(other))
    })
}

/// A channel on a closed path, cut open at its seam. It runs from `leaving` there, once round, to `arriving`.
pub struct Lap<'a, T> {
    pub entries: &'a [T],
    /// The index of the seam's entry.
    pub seam: usize,
    pub leaving: T,
    pub arriving: T,
}

impl<'a, T: Entry> Lap<'a, T> {
    /// Finds the seam of a channel that has no record of it. None if there seems to be none.
    ///
    /// A change beside the pass's end that is far larger than the next one inward was not performed. It lies between the
    /// end of a recording and its start.
    pub fn inferred(entries: &'a [T], pass: &Pass) -> Option<Self> {
        const BEFORE: isize = -1;
        const AFTER: isize = 1;
        let count = entries.len();
        let seam = (pass.low / pass.segments * count as f64).round() as usize % count;
        let entry = |offset: isize| entries[(seam as isize + offset).rem_euclid(count as isize) as usize];
        let change_size = |from: isize, to: isize| entry(from).change_to(entry(to)).degrees();
        let has_leap = |side: isize| change_size(0, side) > LEAP_RATIO * change_size(side, 2 * side) + LEAP_DEGREES;
        // A whole lap may have been recorded in either direction. The one that it is played in is the likelier.
        let sides: &[isize] = match (pass.is_whole_lap(), pass.reverse) {
            (true, true) => &[AFTER, BEFORE],
            (true, false) => &[BEFORE, AFTER],
            (false, _) => &[BEFORE],
        };
        let side = sides.iter().copied().find(|side| has_leap(*side))?;
        if side == AFTER {
            Some(Lap { entries, seam, leaving: entry(AFTER), arriving: entry(0) })
        } else {
            Some(Lap { entries, seam, leaving: entry(0), arriving: entry(BEFORE) })
        }
    }

    fn entry(&self, past_seam: usize) -> T {
        match past_seam {
            0 => self.leaving,
            _ if past_seam == self.entries.len() => self.arriving,
            _ => self.entries[(self.seam + past_seam) % self.entries.len()],
        }
    }

    /// The value as it was performed, at a fractional number of entries past the seam.
    pub fn as_performed(&self, past_seam: f64) -> T {
        interpolate(self.entries.len() + 1, past_seam, false, |index| self.entry(index))
    }

    /// The same, but with the gap between the lap's two ends shared among the last points that are passed.
    fn with_gap_closed(&self, past_seam: f64, reverse: bool) -> T {
        let count = self.entries.len();
        let gap = if reverse { self.leaving.change_to(self.arriving) } else { self.arriving.change_to(self.leaving) };
        let closing_points = (count / 4).clamp(1, MAX_CLOSING_POINTS) as f64;
        interpolate(count, past_seam, true, |index| {
            let points_left = if reverse { index } else { count - index };
            self.entry(index) + gap * smoothstep(1.0 - points_left as f64 / closing_points)
        })
    }

    /// The value at a fractional index among the channel's entries.
    pub fn at(&self, index: f64, pass: &Pass) -> T {
        let count = self.entries.len() as f64;
        let past_seam = (index - self.seam as f64).rem_euclid(count);
        let seam_point = self.seam as f64 * pass.segments / count;
        if pass.runs_through(seam_point) || (pass.looping && pass.is_whole_lap()) {
            return self.with_gap_closed(past_seam, pass.reverse);
        }
        let is_on_seam = past_seam.min(count - past_seam) < 1e-6;
        if is_on_seam {
            return self.as_performed(if pass.is_near_high { count } else { 0.0 });
        }
        self.as_performed(past_seam)
    }
}
