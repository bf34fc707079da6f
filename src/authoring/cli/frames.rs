//! [`Frames`]: the frames that a command makes, with their numbers and their times.

use std::ops::Range;

use super::length::Rehearsal;
use crate::engine::math::{Rate, Time};

/// A time that is typed to six places, such as 0.041667, may be this much later than the frame that it means.
const TYPED_PRECISION_SECONDS: f64 = 1e-6;

#[derive(Debug, Clone)]
pub struct Frames {
    pub rate: Rate,
    /// Counted from time 0.
    pub numbers: Range<u64>,
    /// For a single frame, its exact time, which need not be that of its number.
    exact_time: Option<Time>,
    /// The end of the range, as it was asked for.
    pub end: Time,
    /// Empty unless the frames run to the end of a sequence.
    pub rehearsal: Rehearsal,
}

/// One frame to be made.
#[derive(Debug, Clone, Copy)]
pub struct FrameTime {
    pub number: u64,
    pub time: Time,
    /// The same time for printing. It is exact even at a rate that does not divide the unit of [`Time`].
    pub seconds: f64,
}

impl Frames {
    pub fn single(rate: Rate, time: Time) -> Frames {
        let number = rate.frame_at(time);
        let end = time + Time::TICK;
        Frames { rate, numbers: number..number + 1, exact_time: Some(time), end, rehearsal: Rehearsal::default() }
    }

    /// Those from `from` up to `to`, which is left out.
    pub fn between(rate: Rate, from: Time, to: Time) -> Frames {
        let precision = Time::from_seconds(TYPED_PRECISION_SECONDS);
        let first_from = |time: Time| rate.frame_from((time - precision).max(Time::ZERO));
        Frames {
            rate,
            numbers: first_from(from)..first_from(to),
            exact_time: None,
            end: to,
            rehearsal: Rehearsal::default(),
        }
    }

    pub fn count(&self) -> u64 {
        self.numbers.end - self.numbers.start
    }

    pub fn get(&self, number: u64) -> FrameTime {
        match self.exact_time {
            Some(time) => FrameTime { number, time, seconds: time.seconds() },
            None => FrameTime { number, time: self.rate.time_at(number), seconds: self.rate.seconds_at(number) },
        }
    }

    pub fn last(&self) -> FrameTime {
        self.get(self.numbers.end - 1)
    }

    pub fn iter(&self) -> impl Iterator<Item = FrameTime> {
        self.numbers.clone().map(|number| self.get(number))
    }

    /// From the first frame's time to that of the frame after the last.
    pub fn span(&self) -> Range<Time> {
        let start = self.get(self.numbers.start).time;
        let length = self.rate.time_at(self.numbers.end) - self.rate.time_at(self.numbers.start);
        start..start + length
    }
}
