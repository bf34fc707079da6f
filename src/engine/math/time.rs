//! Time counted in integers, so that sums never drift.

use std::ops::{Add, AddAssign, Rem, Sub};
use std::str::FromStr;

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
    /// One sample of the mix, which has 48,000 a second.
    pub const SAMPLE: Time = Time(PER_SECOND / 48_000);

    pub fn from_seconds(seconds: f64) -> Time {
        Time((seconds * PER_SECOND as f64).round() as i64)
    }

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

    /// `count` parts in `whole` of this length.
    pub fn part(self, count: u64, whole: u64) -> Time {
        Time((i128::from(self.0) * i128::from(count) / i128::from(whole.max(1))) as i64)
    }

    /// This length times a factor. A factor of 1 changes nothing, however long it is.
    pub fn scaled(self, factor: f64) -> Time {
        if factor == 1.0 { self } else { Time((self.0 as f64 * factor).round() as i64) }
    }

    /// The length of `count` samples, at `rate` of them a second.
    pub fn of_samples(count: u64, rate: u32) -> Time {
        Time(PER_SECOND).part(count, rate.into())
    }

    /// The number of the mix's nearest sample.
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

/// A frame rate, as an exact fraction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Rate {
    pub frames: u64,
    pub seconds: u64,
}

impl Rate {
    /// The frames that a second of timecode counts: 24 at 23.976.
    fn counted(self) -> u64 {
        (self.per_second().round() as u64).max(1)
    }

    /// Whether SMPTE timecode can count it: a whole rate up to 60, or 1000/1001 of one.
    pub fn has_timecode(self) -> bool {
        const FASTEST: u64 = 60;
        let is_near = |rate: f64| (self.per_second() - rate).abs() < 5e-4;
        let whole = self.counted() as f64;
        self.counted() <= FASTEST && (is_near(whole) || is_near(whole * 1000.0 / 1001.0))
    }

    /// The frames in a minute of timecode.
    pub fn minute(self) -> u64 {
        60 * self.counted()
    }

    /// The frames in an hour of timecode, which is where a film starts.
    pub fn hour(self) -> u64 {
        60 * self.minute()
    }

    /// The frames that timecode can count.
    pub fn day(self) -> u64 {
        24 * self.hour()
    }

    /// Non-drop: every frame gets the next number.
    pub fn timecode(self, frame: u64) -> String {
        let seconds = frame / self.counted();
        format!("{:02}:{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60, frame % self.counted())
    }

    pub fn per_second(self) -> f64 {
        self.frames as f64 / self.seconds as f64
    }

    pub fn seconds_at(self, frame: u64) -> f64 {
        frame as f64 * self.seconds as f64 / self.frames as f64
    }

    pub fn time_at(self, frame: u64) -> Time {
        let scaled = u128::from(frame) * u128::from(self.seconds) * PER_SECOND as u128;
        let frames = u128::from(self.frames);
        Time(i64::try_from((scaled + frames / 2) / frames).unwrap_or(i64::MAX))
    }

    /// The last frame at or before `time`.
    pub fn frame_at(self, time: Time) -> u64 {
        let guess = (time.seconds() * self.per_second()).round() as u64;
        if self.time_at(guess) > time { guess.saturating_sub(1) } else { guess }
    }

    /// The first frame at or after `time`.
    pub fn frame_from(self, time: Time) -> u64 {
        let frame = self.frame_at(time);
        frame + u64::from(self.time_at(frame) < time)
    }
}

impl FromStr for Rate {
    type Err = String;

    fn from_str(text: &str) -> Result<Rate, String> {
        let ntsc = |whole: u64| Some(Rate { frames: whole * 1000, seconds: 1001 });
        let rate = match text.split_once('/') {
            Some((frames, seconds)) => {
                let whole = |part: &str| part.trim().parse::<u32>().ok().map(u64::from);
                whole(frames).zip(whole(seconds)).map(|(frames, seconds)| Rate { frames, seconds })
            }
            None => match text.trim() {
                "23.976" | "23.98" => ntsc(24),
                "29.97" => ntsc(30),
                "59.94" => ntsc(60),
                other => other.parse::<f64>().ok().map(|n| Rate { frames: (n * 1e3).round() as u64, seconds: 1000 }),
            },
        };
        rate.filter(|rate| (0.001..=1000.0).contains(&rate.per_second()))
            .ok_or_else(|| "expected a rate from 0.001 to 1000, such as 24, 23.976 or 30000/1001".to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_is_found_again_from_its_time() {
        for text in ["24", "23.976", "30000/1001", "144", "11", "0.5"] {
            let rate: Rate = text.parse().unwrap();
            for frame in (0..1_000_000).step_by(997) {
                let time = rate.time_at(frame);
                assert_eq!((rate.frame_at(time), rate.frame_from(time)), (frame, frame), "{text}");
                assert_eq!(rate.frame_from(time + Time(1)), frame + 1);
            }
        }
    }

    #[test]
    fn rates_that_are_no_rates_are_refused() {
        for text in ["0", "-1", "24/0", "0/0", "nan", "inf", "fast", "1e9"] {
            assert!(text.parse::<Rate>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_moment_between_ticks_belongs_to_the_later_one() {
        assert_eq!([0.0, 1.0, 1.25].map(|ticks| Time::from_seconds(ticks / 120.0).tick()), [0, 1, 2]);
    }
}
