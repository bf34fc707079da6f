//! Time counted in integers, so that sums never drift.

use std::ops::{Add, AddAssign, Rem, Sub};

/// Divisible by the tick rate, by every usual frame rate (NTSC too) and by 1000.
const PER_SECOND: i64 = 705_600_000;

/// A moment or a length, in 705,600,000ths of a second.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(i64);

impl Time {
    pub const ZERO: Time = Time(0);
    /// The shortest length there is.
    pub const INSTANT: Time = Time(1);
    /// The usual length of a tick, and the longest.
    pub const TICK: Time = Time(PER_SECOND / 120);
    /// One sample of the sound mix, which has 48,000 a second.
    pub const SAMPLE: Time = Time(PER_SECOND / 48_000);

    pub fn from_seconds(seconds: f64) -> Time {
        Time((seconds * PER_SECOND as f64).round() as i64)
    }

    /// The length of this many whole ticks.
    pub fn of_tick(tick: u64) -> Time {
        Time((tick as i64).saturating_mul(Self::TICK.0))
    }

    pub fn seconds(self) -> f64 {
        self.0 as f64 / PER_SECOND as f64
    }

    /// As minutes, seconds and hundredths: `1:07.25`.
    pub fn clock(self) -> String {
        let hundredths = (self.seconds() * 100.0).round() as u64;
        format!("{}:{:02}.{:02}", hundredths / 6000, hundredths / 100 % 60, hundredths % 100)
    }

    /// The first tick at or after this moment.
    pub fn tick(self) -> u64 {
        (self.0.max(0) as u64).div_ceil(Self::TICK.0 as u64)
    }

    /// This length times `count`, over `whole`.
    pub fn part(self, count: u64, whole: u64) -> Time {
        Time((i128::from(self.0) * i128::from(count) / i128::from(whole.max(1))) as i64)
    }

    /// `count` over `divisor` seconds, to the nearest unit.
    pub(super) fn from_fraction(count: u128, divisor: u128) -> Time {
        let units = (count * PER_SECOND as u128 + divisor / 2) / divisor;
        Time(i64::try_from(units).unwrap_or(i64::MAX))
    }

    /// This length times a factor. A factor of 1 changes nothing, however long it is.
    pub fn scaled(self, factor: f64) -> Time {
        if factor == 1.0 { self } else { Time((self.0 as f64 * factor).round() as i64) }
    }

    /// The length of `count` samples, at `rate` of them a second.
    pub fn of_samples(count: u64, rate: u32) -> Time {
        Time(PER_SECOND).part(count, rate.into())
    }

    /// The index of the mix's nearest sample.
    pub fn sample(self) -> i64 {
        self.0.saturating_add(Self::SAMPLE.0 / 2).div_euclid(Self::SAMPLE.0)
    }

    /// This length as a share of `whole`, at most 1. Any length is all of an empty whole.
    pub fn share_of(self, whole: Time) -> f64 {
        if self >= whole { 1.0 } else { self.0 as f64 / whole.0 as f64 }
    }
}

impl Add for Time {
    type Output = Time;
    fn add(self, other: Time) -> Time {
        Time(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Time {
    fn add_assign(&mut self, other: Time) {
        *self = *self + other;
    }
}

impl Sub for Time {
    type Output = Time;
    fn sub(self, other: Time) -> Time {
        Time(self.0.saturating_sub(other.0))
    }
}

impl Rem for Time {
    type Output = Time;

    fn rem(self, length: Time) -> Time {
        Time(self.0.rem_euclid(length.0.max(1)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_moment_between_ticks_belongs_to_the_later_one() {
        assert_eq!([0.0, 1.0, 1.25].map(|ticks| Time::from_seconds(ticks / 120.0).tick()), [0, 1, 2]);
    }
}
