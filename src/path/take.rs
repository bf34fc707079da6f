//! A take: a recorded rotation and field of view for each point of a path.

use glam::{DQuat, DVec3};

use crate::error::{Result, ensure};
use crate::math::{rotation, through, unwrap_angle};
use crate::value::{Kind, Plain, Range, Value};

/// A channel that was not recorded is empty.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Take {
    /// Pitch, yaw and roll.
    pub rotation: Vec<DVec3>,
    pub fov: Vec<f64>,
}

impl Take {
    const FORMAT: i64 = 1;

    /// `share` runs 0..1 over the path's points, so a take with another number of entries is stretched to fit.
    fn place(entries: usize, share: f64, closed: bool) -> f64 {
        share * (entries - usize::from(!closed)) as f64
    }

    pub fn angles_at(&self, share: f64, closed: bool) -> Option<DVec3> {
        let count = self.rotation.len();
        (count > 0).then(|| {
            let place = Self::place(count, share, closed);
            let base = self.rotation[place as usize % count];
            let near =
                |entry: usize| DVec3::from_array([0, 1, 2].map(|n| unwrap_angle(self.rotation[entry][n], base[n])));
            through(count, place, closed, near)
        })
    }

    pub fn rotation_at(&self, share: f64, closed: bool) -> Option<DQuat> {
        self.angles_at(share, closed).map(rotation::from_euler)
    }

    pub fn fov_at(&self, share: f64, closed: bool) -> Option<f64> {
        let count = self.fov.len();
        (count > 0)
            .then(|| Range::FOV.clamp(through(count, Self::place(count, share, closed), closed, |n| self.fov[n])))
    }

    /// The number of entries in a channel that does not have `points` of them.
    pub fn misfit(&self, points: usize) -> Option<usize> {
        [self.rotation.len(), self.fov.len()].into_iter().find(|entries| ![0, points].contains(entries))
    }

    /// The same curves with one entry for each of `points`.
    pub fn resampled(&self, points: usize, closed: bool) -> Take {
        if self.misfit(points).is_none() {
            return self.clone();
        }
        let shares = || (0..points).map(|point| point as f64 / (points - usize::from(!closed)).max(1) as f64);
        Take {
            rotation: shares().filter_map(|share| self.angles_at(share, closed)).collect(),
            fov: shares().filter_map(|share| self.fov_at(share, closed)).collect(),
        }
    }
}

impl Plain for Take {
    fn value(&self) -> Value {
        let channel = |list: Value| if list.items().is_ok_and(<[Value]>::is_empty) { Value::Nil } else { list };
        let rotation: Vec<[f64; 3]> = self.rotation.iter().map(DVec3::to_array).collect();
        let (rotation, fov) = (channel(rotation.value()), channel(self.fov.value()));
        Value::record([("format", Self::FORMAT.value()), ("rotation", rotation), ("fov", fov)])
    }

    fn parse(value: &Value) -> Result<Take> {
        let format = value.option("format")?.unwrap_or(Self::FORMAT);
        ensure!(format == Self::FORMAT, "the take is in format {format}, and this version reads format 1");
        value.only(&["format", "rotation", "fov"])?;
        let fov = Kind::Optional(&Kind::List(&Kind::Number(Range::FOV))).coerce(value.field("fov"));
        let fov: Option<Vec<f64>> = fov.map_err(|error| error.within("fov"))?.to()?;
        Ok(Take { rotation: value.option("rotation")?.unwrap_or_default(), fov: fov.unwrap_or_default() })
    }
}
