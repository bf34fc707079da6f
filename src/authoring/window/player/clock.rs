//! Where the player is in time, and all that moves it: play, pause, seeks, single frames, shots and the loop.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::{Ending, Player};
use crate::engine::math::Time;

/// The most that one picture moves the clock on. A slower machine plays in slow motion and never falls behind.
const LONGEST_STRIDE: Duration = Duration::from_millis(250);

impl Player {
    pub fn time(&self) -> Time {
        self.time
    }

    /// The step that shows the clock's time.
    pub(super) fn step(&self) -> u64 {
        self.playback.run().step_at(self.time)
    }

    pub(super) fn present(&self) -> u64 {
        self.playback.run().present()
    }

    /// What [`crate::engine::world::World::frame`] takes.
    pub fn early(&self) -> Time {
        if self.step() == self.present() { self.playback.run().time() - self.time } else { Time::ZERO }
    }

    pub fn is_paused(&self) -> bool {
        self.paused
    }

    pub fn is_running(&self) -> bool {
        !self.paused && !self.scrubbing && self.playback.stuck().is_none()
    }

    pub fn toggle_pause(&mut self) {
        if self.rests() {
            self.seek(self.outline().map_or(Time::ZERO, |outline| outline.start));
        }
        self.paused = !self.paused;
    }

    pub fn pause(&mut self) {
        self.paused = true;
    }

    pub fn toggle_loop(&mut self) {
        self.looping = !self.looping;
        if let Some(range) = self.looped().filter(|range| self.time >= range.end) {
            self.seek(range.start);
        }
    }

    /// What is being played over and over, if its end is known.
    fn looped(&self) -> Option<Range<Time>> {
        let outline = self.outline().filter(|outline| outline.ending == Ending::Ends);
        // Past a sequence's last tick, the view has been handed back.
        let whole = outline.map(|outline| outline.start..outline.last_tick());
        let part = self.range.clone().map(|range| match &whole {
            Some(whole) if range.start < whole.end && range.end <= whole.end + Time::TICK => {
                range.start..range.end.min(whole.end)
            }
            _ => range,
        });
        part.or(whole).filter(|range| self.looping && !range.is_empty())
    }

    /// The last frame of a playtest, or of the sequence that `--sequence` named if that is the one on the timeline.
    fn resting_place(&self) -> Option<Time> {
        let outline = self.outline().filter(|outline| outline.ending == Ending::Ends)?;
        let is_playtest = self.playback.run().playtest_end().is_some();
        (is_playtest || self.playback.launch().sequence.as_deref() == Some(&*outline.name))
            .then(|| outline.last_frame(self.rate))
    }

    /// The moment ahead at which the clock will go back or come to rest, if there is one.
    pub(super) fn next_stop(&self) -> Option<Time> {
        self.looped().map(|range| range.end).or_else(|| self.resting_place()).filter(|stop| *stop >= self.time)
    }

    pub(super) fn rests(&self) -> bool {
        self.paused && self.resting_place().is_some_and(|last| self.time >= last)
    }

    /// Moves on by `elapsed` of the wall's time, or by as much of it as can be simulated before the deadline.
    pub fn play(&mut self, elapsed: Duration, deadline: Instant) {
        if !self.is_running() || self.is_busy() {
            return;
        }
        let mut goal = self.time + Time::from_seconds(elapsed.min(LONGEST_STRIDE).as_secs_f64() * self.speed);
        if let Some(range) = self.looped().filter(|range| self.time <= range.end && goal > range.end) {
            return self.seek(range.start);
        }
        let rest = self.resting_place().filter(|last| goal >= *last && !self.looping && self.survey.is_sure());
        // The clock can be past the last frame by the time that the end is known for sure.
        if let Some(last) = rest.filter(|last| *last < self.time) {
            self.paused = true;
            return self.seek(last);
        }
        goal = rest.unwrap_or(goal);
        while self.present() < self.playback.run().step_at(goal) {
            let inside = self.playback.world().actions.playing().filter(|_| !self.playback.is_in_playtest()).cloned();
            self.tick();
            if self.playback.stuck().is_some() || Instant::now() >= deadline {
                goal = goal.min(self.time);
            }
            // Running ahead had not found this end yet, or input has just brought it about.
            let is_rehearsed = inside.is_some() && inside.as_deref() == self.playback.launch().sequence.as_deref();
            let loops_whole = inside.is_some() && self.looping && self.range.is_none();
            if (is_rehearsed || loops_whole) && self.playback.world().actions.playing().is_none() {
                let start =
                    self.playback.run().checkpoint().map_or(Time::ZERO, |it| self.playback.run().time_of(it.step));
                let last = start + self.rate.time_at(self.rate.frame_at(self.time - Time::TICK - start));
                self.paused = !self.looping;
                self.moved();
                return self.seek(if self.looping { start } else { last });
            }
        }
        self.time = goal;
        self.paused = rest.is_some_and(|last| goal >= last);
        self.moved();
    }

    /// One live step.
    pub(super) fn tick(&mut self) {
        self.join_hands();
        if self.playback.advance(self.present() + 1).is_ok() {
            self.hear(true);
        }
        self.time = self.playback.run().time();
    }

    pub fn seek(&mut self, time: Time) {
        let time = time.max(Time::ZERO);
        if time != self.time && self.playback.world().started() {
            self.time = time;
            self.hands.differ = true;
            self.sound.has_jumped = true;
            self.revision += 1;
            self.catch_up();
        }
    }

    /// Sends the world to the clock's time, if it is not there.
    pub(super) fn catch_up(&mut self) {
        let step = self.step();
        if step != self.playback.goal().unwrap_or(self.present())
            && self.playback.world().started()
            && let Err(fault) = self.playback.begin_seek(step)
        {
            self.time = self.playback.run().time();
            self.refuse(fault);
        }
    }

    /// Pauses on the next frame, or the one before. Frames count from the start of the sequence.
    pub fn step_frame(&mut self, forward: bool) {
        let start = self.outline().map(|outline| outline.start).filter(|start| *start <= self.time).unwrap_or_default();
        let after = self.rate.frame_at(self.time - start) + 1;
        let before = self.rate.frame_from(self.time - start);
        let time = start + self.rate.time_at(if forward { after } else { before.saturating_sub(1) });
        self.paused = true;
        self.seek(self.resting_place().map_or(time, |last| time.min(last)));
    }

    /// Goes to the start of the next shot, or of this one, or from near there of the one before.
    pub fn step_shot(&mut self, forward: bool) {
        let Some(outline) = self.outline() else { return };
        let mut starts = outline.timeline.shots.iter().map(|shot| shot.from);
        // While it plays, a second press comes a little after the first has landed.
        let grace = Time::from_seconds(if self.paused { 0.0 } else { 0.5 });
        let time = match forward {
            true => starts.find(|from| *from > self.time).unwrap_or(outline.last_frame(self.rate).max(self.time)),
            false => starts.rfind(|from| *from + grace < self.time).unwrap_or(outline.start),
        };
        self.seek(time);
    }

    /// Follows a sequence that has been replaced, or that an edit has cut short.
    pub(super) fn fit_outline(&mut self) {
        let start = self.outline().map_or(Time::ZERO, |outline| outline.start);
        if self.range.take_if(|range| range.end <= start).is_some() {
            self.looping = false;
        }
        let is_past = self.playback.world().actions.playing().is_none() && !self.playback.is_in_playtest();
        if let Some(last) = self.resting_place().filter(|_| is_past) {
            self.paused |= !self.looping;
            self.seek(if self.paused { last } else { start });
        }
    }
}
