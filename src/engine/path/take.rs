//! A take: a recorded rotation and field of view for each point of a path.

use std::ops::{Add, Mul, Sub};

use glam::{DQuat, DVec3};

use super::Curve;
use crate::engine::error::{Result, ensure};
use crate::engine::math::{rotation, smoothstep, through, wrap_angle};
use crate::engine::value::{Kind, Plain, Range, Value};

/// The most points over which a lap that must go on is eased back to the way that it began.
const CLOSING_POINTS: usize = 8;

/// A channel that was not recorded is empty.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Take {
    /// Pitch, yaw and roll.
    pub rotation: Vec<DVec3>,
    pub fov: Vec<f64>,
    seam: Option<Seam>,
}

/// A lap of a closed path passes one point twice. That point's entries are the view on leaving it, in the path's own
/// order, and these are the view on arriving.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Seam {
    /// From 0.
    point: usize,
    rotation: Option<DVec3>,
    fov: Option<f64>,
}

/// The stretch of a path that a take is played over, in points from 0.
#[derive(Debug, Clone, Copy)]
pub struct Pass {
    segments: f64,
    closed: bool,
    low: f64,
    /// Above `segments` if the pass runs on past a closed path's first point.
    high: f64,
    reverse: bool,
    looping: bool,
    /// Whether the follower is in the half that leads to `high`, which tells apart the two ends of a lap.
    upper: bool,
}

impl Pass {
    /// `late` is whether the follower is in the half that leads to `to`.
    pub fn over(curve: &Curve, (from, to): (f64, f64), looping: bool, late: bool) -> Pass {
        let segments = curve.segments();
        let closed = curve.closed;
        let reverse = to < from;
        Pass { segments, closed, low: from.min(to), high: from.max(to), reverse, looping, upper: late != reverse }
    }
}

/// What a channel is a list of.
trait Entry: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<f64, Output = Self> {
    /// The shortest step to `other`.
    fn toward(self, other: Self) -> Self;
    fn degrees(self) -> f64;
}

impl Entry for f64 {
    fn toward(self, other: f64) -> f64 {
        other - self
    }

    fn degrees(self) -> f64 {
        self.abs()
    }
}

impl Entry for DVec3 {
    fn toward(self, other: DVec3) -> DVec3 {
        (other - self).map(wrap_angle)
    }

    fn degrees(self) -> f64 {
        self.length()
    }
}

/// A smooth curve through entries, each reached the short way from the one before.
fn curve<T: Entry>(count: usize, place: f64, closed: bool, entry: impl Fn(usize) -> T) -> T {
    let index = place as usize % count;
    let base = entry(index);
    let next = entry((index + 1) % count);
    let next = base + base.toward(next);
    through(count, place, closed, |n| {
        let known = if n == (index + 2) % count && count > 3 { next } else { base };
        known + known.toward(entry(n))
    })
}

/// A channel on a closed path, cut open at a point: it runs from `leaving` there, once round, to `arriving`.
struct Lap<'a, T> {
    entries: &'a [T],
    point: usize,
    leaving: T,
    arriving: T,
}

impl<'a, T: Entry> Lap<'a, T> {
    /// For a channel with no record of its seam. A step beside the pass's end that is far larger than the next one
    /// inward was not performed: it lies between the end of a recording and its start.
    fn inferred(entries: &'a [T], pass: &Pass) -> Option<Self> {
        let count = entries.len();
        let point = (pass.low / pass.segments * count as f64).round() as usize % count;
        let entry = |step: isize| entries[(point as isize + step).rem_euclid(count as isize) as usize];
        let size = |a: isize, b: isize| entry(a).toward(entry(b)).degrees();
        let leaps = |side: isize| size(0, side) > 2.0 * size(side, 2 * side) + 1.0;
        let sides = if pass.reverse && pass.high - pass.low == pass.segments { [1, -1] } else { [-1, 1] };
        let side =
            sides.into_iter().find(|side| leaps(*side) && (*side < 0 || pass.high - pass.low == pass.segments))?;
        Some(Lap { entries, point, leaving: entry(side.max(0)), arriving: entry(side.min(0)) })
    }

    fn entry(&self, step: usize) -> T {
        match step {
            0 => self.leaving,
            _ if step == self.entries.len() => self.arriving,
            _ => self.entries[(self.point + step) % self.entries.len()],
        }
    }

    /// As it was performed.
    fn open(&self, step: f64) -> T {
        curve(self.entries.len() + 1, step, false, |step| self.entry(step))
    }

    /// With the gap between its two ends shared among the last points that are passed.
    fn closed(&self, step: f64, reverse: bool) -> T {
        let count = self.entries.len();
        let gap = if reverse { self.leaving.toward(self.arriving) } else { self.arriving.toward(self.leaving) };
        let stretch = (count / 4).clamp(1, CLOSING_POINTS) as f64;
        let left = |step: usize| if reverse { step } else { count - step } as f64;
        curve(count, step, true, |step| self.entry(step) + gap * smoothstep(1.0 - left(step) / stretch))
    }

    fn at(&self, place: f64, pass: &Pass) -> T {
        let count = self.entries.len() as f64;
        let step = (place - self.point as f64).rem_euclid(count);
        let seam = self.point as f64 * pass.segments / count;
        let is_passed =
            [seam, seam + pass.segments].iter().any(|seam| (pass.low + 0.5..pass.high - 0.5).contains(seam));
        if is_passed || (pass.looping && pass.high - pass.low == pass.segments) {
            self.closed(step, pass.reverse)
        } else if step.min(count - step) < 1e-6 {
            self.open(if pass.upper { count } else { 0.0 })
        } else {
            self.open(step)
        }
    }
}

impl Take {
    const FORMAT: i64 = 1;

    fn lap<'a, T: Entry>(&self, entries: &'a [T], arriving: fn(Seam) -> Option<T>) -> Option<Lap<'a, T>> {
        let point = self.seam?.point % entries.len();
        Some(Lap { entries, point, leaving: entries[point], arriving: arriving(self.seam?)? })
    }

    /// A channel with another number of entries than the path has points is stretched to fit.
    fn play<T: Entry>(&self, entries: &[T], arriving: fn(Seam) -> Option<T>, point: f64, pass: &Pass) -> Option<T> {
        let count = Some(entries.len()).filter(|count| *count > 0)?;
        let place = point / pass.segments * (count - usize::from(!pass.closed)) as f64;
        let lap = pass.closed.then(|| self.lap(entries, arriving).or_else(|| Lap::inferred(entries, pass))).flatten();
        Some(lap.map_or_else(|| curve(count, place, pass.closed, |n| entries[n]), |lap| lap.at(place, pass)))
    }

    pub fn rotation_at(&self, point: f64, pass: &Pass) -> Option<DQuat> {
        self.play(&self.rotation, |seam| seam.rotation, point, pass).map(rotation::from_euler)
    }

    pub fn fov_at(&self, point: f64, pass: &Pass) -> Option<f64> {
        self.play(&self.fov, |seam| seam.fov, point, pass).map(|fov| Range::FOV.clamp(fov))
    }

    /// The number of entries in a channel that does not have `points` of them.
    pub fn misfit(&self, points: usize) -> Option<usize> {
        [self.rotation.len(), self.fov.len()].into_iter().find(|entries| ![0, points].contains(entries))
    }

    /// The same curves with one entry for each of `points`.
    pub fn resampled(&self, points: usize, closed: bool) -> Take {
        let Some(entries) = self.misfit(points) else { return self.clone() };
        let seam = self
            .seam
            .map(|seam| Seam { point: (seam.point % entries * points + entries / 2) / entries % points, ..seam });
        let first = seam.map_or(0, |seam| seam.point);
        let fov = self.stretched(&self.fov, |seam| seam.fov, points, closed, first);
        Take {
            rotation: self.stretched(&self.rotation, |seam| seam.rotation, points, closed, first),
            fov: fov.into_iter().map(|fov| Range::FOV.clamp(fov)).collect(),
            seam,
        }
    }

    /// A channel with `points` entries, and its seam, if it has one, at `first`.
    fn stretched<T: Entry>(
        &self,
        entries: &[T],
        arriving: fn(Seam) -> Option<T>,
        points: usize,
        closed: bool,
        first: usize,
    ) -> Vec<T> {
        if entries.is_empty() {
            return Vec::new();
        }
        let open = usize::from(!closed);
        let lap = self.lap(entries, arriving).filter(|_| closed);
        let place = |point: usize| point as f64 / (points - open).max(1) as f64 * (entries.len() - open) as f64;
        let entry = |point: usize| match &lap {
            Some(lap) => lap.open(place((point + points - first) % points)),
            None => curve(entries.len(), place(point), closed, |n| entries[n]),
        };
        (0..points).map(entry).collect()
    }
}

impl Plain for Seam {
    fn value(&self) -> Value {
        let point = self.point as i64 + 1;
        let rotation = self.rotation.map(|angles| angles.to_array());
        Value::record([("point", point.value()), ("rotation", rotation.value()), ("fov", self.fov.value())])
    }

    fn parse(value: &Value) -> Result<Seam> {
        value.only(&["point", "rotation", "fov"])?;
        let point: i64 = value.option("point")?.unwrap_or(1);
        ensure!(point >= 1, "point: expected a point's number, from 1, got {point}");
        let fov = value.option_of("fov", Kind::Number(Range::FOV))?;
        Ok(Seam { point: point as usize - 1, rotation: value.option("rotation")?, fov })
    }
}

impl Plain for Take {
    fn value(&self) -> Value {
        let channel = |list: Value| if list.items().is_ok_and(<[Value]>::is_empty) { Value::Nil } else { list };
        let rotation: Vec<[f64; 3]> = self.rotation.iter().map(DVec3::to_array).collect();
        let rotation = channel(rotation.value());
        let fov = channel(self.fov.value());
        Value::record([
            ("format", Self::FORMAT.value()),
            ("rotation", rotation),
            ("fov", fov),
            ("seam", self.seam.value()),
        ])
    }

    fn parse(value: &Value) -> Result<Take> {
        let format = value.option("format")?.unwrap_or(Self::FORMAT);
        ensure!(format == Self::FORMAT, "the take is in format {format}, and this version reads format 1");
        value.only(&["format", "rotation", "fov", "seam"])?;
        let fov = value.option_of("fov", Kind::List(&Kind::Number(Range::FOV)))?;
        Ok(Take {
            rotation: value.option("rotation")?.unwrap_or_default(),
            fov: fov.unwrap_or_default(),
            seam: value.option("seam")?,
        })
    }
}
