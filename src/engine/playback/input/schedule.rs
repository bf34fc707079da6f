//! The time of each step. Steps are 1/120 s apart, except where a game has cut its own frames into ticks.

use crate::engine::math::Time;

/// A longer step of a game's simulates only this many seconds, so that one stall does not cause the next.
const LONGEST_GAME_STEP: f64 = 1.0;

#[derive(Debug, Default)]
pub struct Schedule {
    /// In order. After each, steps go on at the usual rate until the next.
    game_steps: Vec<GameStep>,
    /// Whether step 0 counts as a game's too.
    pub begins_in_game: bool,
}

/// One frame of a game, cut into equal ticks. Each of those is one step of a run.
#[derive(Debug, Clone, Copy)]
pub struct GameStep {
    /// The run's step for its first tick.
    pub first: u64,
    pub ticks: u64,
    /// The time of the step before `first`.
    pub start: Time,
    /// The time of its last tick.
    pub end: Time,
}

impl GameStep {
    pub fn last(&self) -> u64 {
        self.first + self.ticks - 1
    }

    pub fn length(&self) -> Time {
        self.end - self.start
    }

    /// The time of one of its steps, or of a regular step that follows it.
    fn time_of(&self, step: u64) -> Time {
        match step.checked_sub(self.last()) {
            Some(steps_after_end) => self.end + Time::of_tick(steps_after_end),
            None => self.start + self.length().part(step + 1 - self.first, self.ticks),
        }
    }
}

impl Schedule {
    /// The last of the game's steps that has begun by `step`.
    fn latest_game_step(&self, step: u64) -> Option<&GameStep> {
        let begun = self.game_steps.partition_point(|game_step| game_step.first <= step);
        self.game_steps[..begun].last()
    }

    /// The game's step that `step` is a tick of.
    pub fn game_step_of(&self, step: u64) -> Option<GameStep> {
        self.latest_game_step(step).filter(|game_step| step <= game_step.last()).copied()
    }

    pub fn time_of(&self, step: u64) -> Time {
        match self.latest_game_step(step) {
            Some(game_step) => game_step.time_of(step),
            None => Time::of_tick(step),
        }
    }

    /// The first step at or after a moment.
    pub fn step_at(&self, time: Time) -> u64 {
        let begun = self.game_steps.partition_point(|game_step| game_step.start < time);
        let Some(game_step) = self.game_steps[..begun].last() else { return time.tick() };
        let within = (game_step.first..=game_step.last()).find(|step| game_step.time_of(*step) >= time);
        within.unwrap_or_else(|| game_step.last() + (time - game_step.end).tick())
    }

    pub fn has_game_steps(&self) -> bool {
        !self.game_steps.is_empty()
    }

    /// The end of the game's last step.
    pub fn end(&self) -> Option<Time> {
        self.game_steps.last().map(|game_step| game_step.end)
    }

    /// Adds a game's step that begins with the step `first`, and drops all later ones. `length` must not be zero.
    pub fn add(&mut self, first: u64, length: Time) -> GameStep {
        let start = self.time_of(first - 1);
        let length = length.min(Time::from_seconds(LONGEST_GAME_STEP));
        let game_step = GameStep { first, ticks: length.tick(), start, end: start + length };
        let earlier_count = self.game_steps.partition_point(|earlier| earlier.first < first);
        self.game_steps.truncate(earlier_count);
        self.game_steps.push(game_step);
        game_step
    }

    /// Adds a game's step from a recording. One that ends no later than those before it changes nothing.
    pub fn add_recorded(&mut self, end: Time, length: Time) {
        self.begins_in_game |= end == Time::ZERO;
        let start = (end - length).max(self.end().unwrap_or_default());
        let step_before = self.step_at(start);
        if self.time_of(step_before) < end {
            self.add(step_before + 1, end - self.time_of(step_before));
        }
    }

    /// Keeps only the game's last step, which is all that the steps to come need.
    pub fn forget_past(&mut self) {
        self.game_steps.drain(..self.game_steps.len().saturating_sub(1));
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
            let game_step = live.add(next, length);
            assert_eq!(live.time_of(game_step.last()), live.time_of(next - 1) + length);
            read.add_recorded(game_step.end, length);
            next = game_step.last() + 1;
        }
        for step in 1..next + 9 {
            let before = live.time_of(step - 1);
            let time = live.time_of(step);
            assert!(before < time && time - before <= Time::TICK);
            assert_eq!(read.time_of(step), time);
            assert_eq!(live.step_at(time), step);
            assert_eq!(live.step_at(before + Time::INSTANT), step);
        }
    }
}
