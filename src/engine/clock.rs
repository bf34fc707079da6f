//! Where a run is in time, which code is running, and the dice.

use crate::engine::math::{Random, Time};
use crate::engine::source_line::SourceLine;

#[derive(Debug, Clone, PartialEq)]
pub struct Clock {
    /// The present tick, or 0 before the first.
    pub tick: u64,
    now: Time,
    /// How long the present tick is. Only a game makes one shorter than [`Time::TICK`].
    length: Time,
    /// The world's own clock, and its speed in the present tick.
    world: Time,
    pace: f64,
    /// Its speed from the next tick on.
    pub scale: f64,
    pub caller: Caller,
    pub random: Random,
}

/// The code that is running now.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Caller {
    /// The present tick's time, or the exact moment at which a task's wait ended.
    pub clock: Time,
    pub in_sequence: bool,
    /// Its `file:line`, for the calls that begin a shot.
    pub source: SourceLine,
}

impl Clock {
    pub fn new(seed: u64) -> Clock {
        let (tick, now, world, caller) = Default::default();
        Clock { tick, now, length: Time::TICK, world, pace: 1.0, scale: 1.0, caller, random: Random::new(seed) }
    }

    pub fn now(&self) -> Time {
        self.now
    }

    /// The last tick's time.
    pub fn before(&self) -> Time {
        self.now - self.length
    }

    /// The present tick's length in seconds.
    pub fn dt(&self) -> f64 {
        self.length.seconds()
    }

    pub fn pace(&self) -> f64 {
        self.pace
    }

    /// What the world's clock reads at a moment of this tick.
    pub fn world_at(&self, moment: Time) -> Time {
        self.world - (self.now - moment).scaled(self.pace)
    }

    pub fn world(&self) -> Time {
        self.world
    }

    /// Whether a moment has come in this tick.
    pub fn has_just_passed(&self, moment: Time) -> bool {
        self.before() < moment && moment <= self.now
    }

    pub fn begin_tick(&mut self, is_first: bool, length: Time) {
        if !is_first {
            self.tick = self.tick + 1;
            self.now = self.now + length;
            self.length = length;
            self.world = self.world + length.scaled(self.scale);
            self.pace = self.scale;
        }
        self.leave_task();
    }

    /// From here on the caller is a handler or a stage.
    pub fn leave_task(&mut self) {
        (self.caller.clock, self.caller.in_sequence) = (self.now(), false);
    }

    /// A save never moves the clock.
    pub fn merge(&mut self, running: &Clock) {
        // `scale` is a property.
        let Clock { tick, now, length, world, pace, scale: _, random, caller: _ } = running;
        self.world = *world;
        self.pace = *pace;
        self.tick = *tick;
        self.now = *now;
        self.length = *length;
        self.random = random.clone();
        self.leave_task();
    }
}
