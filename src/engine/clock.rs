//! Where a run is in time, which code is running, and the random numbers.
//!
//! There are two times. The screen's runs steadily. The world's is slowed or frozen by `time.scale`.

use crate::engine::math::{Random, Time};
use crate::engine::source_line::SourceLine;

#[derive(Debug, Clone, PartialEq)]
pub struct Clock {
    /// The number of the present tick, from 0.
    pub tick: u64,
    now: Time,
    /// How long the present tick is. Only a game makes one shorter than [`Time::TICK`].
    tick_length: Time,
    world: Time,
    /// The speed of the world's time in the present tick.
    pace: f64,
    /// The speed of the world's time from the next tick on.
    pub scale: f64,
    pub caller: Caller,
    pub random: Random,
}

/// The script code that is running now.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Caller {
    /// The present tick's time, or the exact moment at which a task's wait ended.
    pub moment: Time,
    /// Whether the code is part of the playing sequence.
    pub in_sequence: bool,
    /// Where the code is, for the calls that begin a shot.
    pub source: SourceLine,
}

impl Clock {
    pub fn new(seed: u64) -> Clock {
        Clock {
            tick: 0,
            now: Time::ZERO,
            tick_length: Time::TICK,
            world: Time::ZERO,
            pace: 1.0,
            scale: 1.0,
            caller: Caller::default(),
            random: Random::new(seed),
        }
    }

    /// The screen's time in the present tick.
    pub fn now(&self) -> Time {
        self.now
    }

    /// The screen's time in the last tick.
    pub fn before(&self) -> Time {
        self.now - self.tick_length
    }

    /// The present tick's length in seconds.
    pub fn dt(&self) -> f64 {
        self.tick_length.seconds()
    }

    /// Seconds of the world's time for each second of the screen's, in the present tick.
    pub fn pace(&self) -> f64 {
        self.pace
    }

    /// The world's time in the present tick.
    pub fn world(&self) -> Time {
        self.world
    }

    /// The world's time at a moment of the screen's time within this tick.
    pub fn world_at(&self, moment: Time) -> Time {
        self.world - (self.now - moment).scaled(self.pace)
    }

    /// Whether a moment has come in this tick.
    pub fn has_just_passed(&self, moment: Time) -> bool {
        self.before() < moment && moment <= self.now
    }

    /// The first tick is at time 0, like the top level, so it moves nothing on.
    pub fn begin_tick(&mut self, is_first: bool, length: Time) {
        if !is_first {
            self.tick += 1;
            self.now += length;
            self.tick_length = length;
            self.world += length.scaled(self.scale);
            self.pace = self.scale;
        }
        self.leave_task();
    }

    /// From here on the caller is a handler or a stage, which runs at the tick's time and outside any sequence.
    pub fn leave_task(&mut self) {
        self.caller.moment = self.now;
        self.caller.in_sequence = false;
    }

    /// A save never moves the clock.
    pub fn merge(&mut self, running: &Clock) {
        // `scale` is a property.
        let Clock { tick, now, tick_length, world, pace, scale: _, random, caller: _ } = running;
        self.tick = *tick;
        self.now = *now;
        self.tick_length = *tick_length;
        self.world = *world;
        self.pace = *pace;
        self.random = random.clone();
        self.leave_task();
    }
}
