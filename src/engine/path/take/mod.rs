//! A take: a recorded rotation and field of view for each point of a path.

mod channel;

use glam::{DQuat, DVec3};

use crate::engine::error::{Result, ensure};
use crate::engine::math::rotation;
use crate::engine::value::{Kind, Plain, Range, Value};
pub use channel::Pass;
use channel::{Entry, Lap, interpolate};

/// A channel that was not recorded is empty.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Take {
    /// Pitch, yaw and roll.
    pub rotation: Vec<DVec3>,
    pub fov: Vec<f64>,
    seam: Option<Seam>,
}

/// The point that a lap of a closed path passes twice. The channels hold the view on leaving it, in the path's own
/// order, and this holds the view on arriving.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Seam {
    /// From 0.
    point: usize,
    rotation: Option<DVec3>,
    fov: Option<f64>,
}

/// One of a take's two channels, with its share of the seam.
struct Channel<'a, T> {
    entries: &'a [T],
    seam_point: Option<usize>,
    arriving_at_seam: Option<T>,
}

impl<'a, T: Entry> Channel<'a, T> {
    /// None if the take records no seam for this channel.
    fn recorded_lap(&self) -> Option<Lap<'a, T>> {
        let seam = self.seam_point? % self.entries.len();
        Some(Lap { entries: self.entries, seam, leaving: self.entries[seam], arriving: self.arriving_at_seam? })
    }

    /// The value at a point of the path. With more or fewer entries than the path has points, it is stretched to fit.
    fn at(&self, point: f64, pass: &Pass) -> Option<T> {
        let count = self.entries.len();
        if count == 0 {
            return None;
        }
        let index = point / pass.segments * segment_count(count, pass.closed) as f64;
        if pass.closed
            && let Some(lap) = self.recorded_lap().or_else(|| Lap::inferred(self.entries, pass))
        {
            return Some(lap.at(index, pass));
        }
        Some(interpolate(count, index, pass.closed, |index| self.entries[index]))
    }

    /// The same curve with `points` entries, and with its seam, if it has one, at `new_seam`.
    fn resampled(&self, points: usize, closed: bool, new_seam: usize) -> Vec<T> {
        let count = self.entries.len();
        if count == 0 {
            return Vec::new();
        }
        let lap = if closed { self.recorded_lap() } else { None };
        let old_index = |point: usize| {
            point as f64 / segment_count(points, closed).max(1) as f64 * segment_count(count, closed) as f64
        };
        let new_entry = |point: usize| match &lap {
            Some(lap) => lap.as_performed(old_index((point + points - new_seam) % points)),
            None => interpolate(count, old_index(point), closed, |index| self.entries[index]),
        };
        (0..points).map(new_entry).collect()
    }
}

fn segment_count(points: usize, closed: bool) -> usize {
    if closed { points } else { points - 1 }
}

impl Take {
    /// The version of the stored form.
    const FORMAT: i64 = 1;

    /// Whether neither channel was recorded.
    pub fn is_empty(&self) -> bool {
        self.rotation.is_empty() && self.fov.is_empty()
    }

    fn rotation_channel(&self) -> Channel<'_, DVec3> {
        let seam_point = self.seam.map(|seam| seam.point);
        Channel { entries: &self.rotation, seam_point, arriving_at_seam: self.seam.and_then(|seam| seam.rotation) }
    }

    fn fov_channel(&self) -> Channel<'_, f64> {
        let seam_point = self.seam.map(|seam| seam.point);
        Channel { entries: &self.fov, seam_point, arriving_at_seam: self.seam.and_then(|seam| seam.fov) }
    }

    /// None if no rotation was recorded.
    pub fn rotation_at(&self, point: f64, pass: &Pass) -> Option<DQuat> {
        self.rotation_channel().at(point, pass).map(rotation::from_euler)
    }

    /// None if no field of view was recorded.
    pub fn fov_at(&self, point: f64, pass: &Pass) -> Option<f64> {
        self.fov_channel().at(point, pass).map(|fov| Range::FOV.clamp(fov))
    }

    /// The number of entries in a recorded channel that does not have one for each of `points`. None if all do.
    pub fn mismatched_count(&self, points: usize) -> Option<usize> {
        [self.rotation.len(), self.fov.len()].into_iter().find(|count| *count != 0 && *count != points)
    }

    /// The same curves with one entry for each of `points`.
    pub fn resampled(&self, points: usize, closed: bool) -> Take {
        let Some(old_count) = self.mismatched_count(points) else { return self.clone() };
        let nearest_new_point =
            |old_point: usize| (old_point % old_count * points + old_count / 2) / old_count % points;
        let seam = self.seam.map(|seam| Seam { point: nearest_new_point(seam.point), ..seam });
        let new_seam = seam.map_or(0, |seam| seam.point);
        let fov = self.fov_channel().resampled(points, closed, new_seam);
        Take {
            rotation: self.rotation_channel().resampled(points, closed, new_seam),
            fov: fov.into_iter().map(|fov| Range::FOV.clamp(fov)).collect(),
            seam,
        }
    }
}

impl Plain for Seam {
    fn value(&self) -> Value {
        let point = self.point as i64 + 1;
        let rotation = self.rotation.map(|angles| angles.to_array());
        Value::record([("point", point.value()), ("rotation", rotation.value()), ("fov", self.fov.value())])
    }

    fn parse(value: &Value) -> Result<Seam> {
        value.check_option_names(&["point", "rotation", "fov"])?;
        let point: i64 = value.option("point")?.unwrap_or(1);
        ensure!(point >= 1, "point: expected a point's number, from 1, got {point}");
        let fov = value.option_of("fov", Kind::Number(Range::FOV))?;
        Ok(Seam { point: point as usize - 1, rotation: value.option("rotation")?, fov })
    }
}

impl Plain for Take {
    fn value(&self) -> Value {
        let angles: Vec<[f64; 3]> = self.rotation.iter().map(DVec3::to_array).collect();
        let rotation = if angles.is_empty() { Value::Nil } else { angles.value() };
        let fov = if self.fov.is_empty() { Value::Nil } else { self.fov.value() };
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
        value.check_option_names(&["format", "rotation", "fov", "seam"])?;
        let fov = value.option_of("fov", Kind::List(&Kind::Number(Range::FOV)))?;
        Ok(Take {
            rotation: value.option("rotation")?.unwrap_or_default(),
            fov: fov.unwrap_or_default(),
            seam: value.option("seam")?,
        })
    }
}
