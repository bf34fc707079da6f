//! When each step falls. They are 1/120 s apart, except where a game has cut its own frames into ticks.

use crate::engine::math::Time;

/// A game's step, of which a longer one simulates only this much.
const LONGEST: f64 = 1.0;

#[derive(Debug, Default)]
pub struct Schedule {
    /// In order. After a span, steps go on at the usual rate until the next.
    spans: Vec<Span>,
    /// Whether a game was there for the very first step too.
    pub is_hosted_from_start: bool,
}

/// One of a game's steps, cut into equal ticks.
#[derive(Debug, Clone, Copy)]
pub struct Span {
    pub first: u64,
    pub ticks: u64,
    /// The time of the step before its first.
    pub start: Time,
    pub end: Time,
}

impl Span {
    pub fn last(&self) -> u64 {
        self.first + self.ticks - 1
    }

    fn time_of(&self, step: u64) -> Time {
        match step.checked_sub(self.last()) {
            Some(past) => self.end + Time::of_tick(past),
            None => self.start + (self.end - self.start).part(step + 1 - self.first, self.ticks),
        }
    }
}

impl Schedule {
    fn span_from(&self, step: u64) -> Option<&Span> {
        self.spans[..self.spans.partition_point(|span| span.first <= step)].last()
    }

    pub fn span_of(&self, step: u64) -> Option<Span> {
        self.span_from(step).filter(|span| step <= span.last()).copied()
    }

    pub fn time_of(&self, step: u64) -> Time {
        self.span_from(step).map_or(Time::of_tick(step), |span| span.time_of(step))
    }

    /// The first step at or after a moment.
    pub fn step_at(&self, time: Time) -> u64 {
        let Some(span) = self.spans[..self.spans.partition_point(|span| span.start < time)].last() else {
            return time.tick();
        };
        (span.first..=span.last())
            .find(|step| span.time_of(*step) >= time)
            .unwrap_or(span.last() + (time - span.end).tick())
    }

    /// The end of the game's last step.
    pub fn end(&self) -> Option<Time> {
        self.spans.last().map(|span| span.end)
    }

    /// Makes a game's step, which must not be empty, begin with the step `first`. All that followed is dropped.
    pub fn add(&mut self, first: u64, length: Time) -> Span {
        let start = self.time_of(first - 1);
        let length = length.min(Time::from_seconds(LONGEST));
        let span = Span { first, ticks: length.tick(), start, end: start + length };
        self.spans.truncate(self.spans.partition_point(|span| span.first < first));
        self.spans.push(span);
        span
    }

    /// Adds a step from a recording. One that does not lead on from what there is changes nothing.
    pub fn add_recorded(&mut self, end: Time, length: Time) {
        self.is_hosted_from_start |= end == Time::ZERO;
        let before = self.step_at((end - length).max(self.end().unwrap_or_default()));
        if self.time_of(before) < end {
            self.add(before + 1, end - self.time_of(before));
        }
    }

    /// Keeps only what the steps to come need.
    pub fn forget(&mut self) {
        self.spans.drain(..self.spans.len().saturating_sub(1));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_games_steps_end_on_ticks_and_a_recording_gives_the_same_ticks() {
        let mut random = fastrand::Rng::with_seed(5);
        let mut live = Schedule::default();
        let mut read = Schedule::default();
        let mut next = 1;
        for _ in 0..500 {
            // Now and then some ordinary steps come between two of the game's.
            next += random.u64(..40).saturating_sub(36);
            let length = Time::from_seconds(random.f64().powi(4) * 0.2) + Time::INSTANT;
            let span = live.add(next, length);
            assert_eq!(live.time_of(span.last()), live.time_of(next - 1) + length);
            read.add_recorded(span.end, length);
            next = span.last() + 1;
        }
        for step in 1..next + 9 {
            let before = live.time_of(step - 1);
            let time = live.time_of(step);
            assert!(before < time && time - before <= Time::TICK);
            assert_eq!(
                (read.time_of(step), live.step_at(time), live.step_at(before + Time::INSTANT)),
                (time, step, step)
            );
        }
    }
}
