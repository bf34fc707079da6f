//! All that moves the player's clock: play, pause, seeks, steps by a frame or a shot, and the loop.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::outline::{Ending, Outline};
use super::sound::ClockState;
use super::state::Player;
use crate::engine::math::Time;

/// The most that one picture moves the clock on. A slower machine plays in slow motion and never falls behind.
const LONGEST_ADVANCE: Duration = Duration::from_millis(250);
/// While the clock runs, a step back within this many seconds of a shot's start goes to the shot before. Otherwise a
/// second press would only return to the same start.
const PREVIOUS_SHOT_SECONDS: f64 = 0.5;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Direction {
    Backward,
    Forward,
}

impl Player {
    pub fn pause(&mut self) {
        self.is_paused = true;
    }

    /// From the final frame, play goes on from the start.
    pub fn toggle_pause(&mut self) {
        if self.is_paused_at_end() {
            self.seek(self.outline_start());
        }
        self.is_paused = !self.is_paused;
    }

    pub fn toggle_loop(&mut self) {
        self.is_looping = !self.is_looping;
        if let Some(range) = self.active_loop()
            && self.time >= range.end
        {
            self.seek(range.start);
        }
    }

    /// Moves the clock, and begins the replay that brings the world there.
    pub fn seek(&mut self, time: Time) {
        let time = time.max(Time::ZERO);
        if time == self.time || !self.playback.world().started() {
            return;
        }
        self.time = time;
        self.held.may_differ_from_world = true;
        self.audio.note_seek();
        self.revision += 1;
        self.seek_world_to_clock();
    }

    /// Begins a replay to the clock's time, unless the world is there or on its way.
    pub(super) fn seek_world_to_clock(&mut self) {
        let step = self.clock_step();
        let destination = self.playback.goal().unwrap_or(self.world_step());
        if step == destination || !self.playback.world().started() {
            return;
        }
        if let Err(fault) = self.playback.begin_seek(step) {
            self.time = self.playback.run().time();
            self.report_failed_save(fault);
        }
    }

    /// Pauses on the next frame, or the one before. Frames count from the start of the sequence.
    pub fn step_frame(&mut self, direction: Direction) {
        let start = if self.outline_start() <= self.time { self.outline_start() } else { Time::ZERO };
        let frame = match direction {
            Direction::Forward => self.rate.frame_at(self.time - start) + 1,
            Direction::Backward => self.rate.frame_from(self.time - start).saturating_sub(1),
        };
        let mut time = start + self.rate.time_at(frame);
        if let Some(final_frame) = self.final_frame() {
            time = time.min(final_frame);
        }
        self.is_paused = true;
        self.seek(time);
    }

    /// Goes forward to the start of the next shot, or back to the last start of a shot.
    pub fn step_shot(&mut self, direction: Direction) {
        let Some(outline) = self.outline() else { return };
        let mut starts = outline.timeline.shots.iter().map(|shot| shot.from);
        let time = match direction {
            Direction::Forward => {
                let end = outline.last_frame(self.rate).max(self.time);
                starts.find(|start| *start > self.time).unwrap_or(end)
            }
            Direction::Backward => {
                let margin = Time::from_seconds(if self.is_paused { 0.0 } else { PREVIOUS_SHOT_SECONDS });
                starts.rfind(|start| *start + margin < self.time).unwrap_or(outline.start)
            }
        };
        self.seek(time);
    }

    /// Moves on by `elapsed` of real time, or by as much of it as can be simulated before the deadline.
    pub fn play(&mut self, elapsed: Duration, deadline: Instant) {
        if !self.is_running() || self.is_replaying() {
            return;
        }
        let mut goal = self.time + Time::from_seconds(elapsed.min(LONGEST_ADVANCE).as_secs_f64() * self.speed);
        if let Some(range) = self.active_loop()
            && self.time <= range.end
            && goal > range.end
        {
            return self.seek(range.start);
        }
        let stop = self.final_frame_reached_by(goal);
        if let Some(stop) = stop {
            // The clock can be past the final frame by the time that the end is known for sure.
            if stop < self.time {
                self.is_paused = true;
                return self.seek(stop);
            }
            goal = stop;
        }
        while self.world_step() < self.playback.run().step_at(goal) {
            let must_stay_in_sequence = self.must_stay_in_sequence();
            self.step_live();
            if self.playback.stuck().is_some() || Instant::now() >= deadline {
                goal = goal.min(self.time);
            }
            if must_stay_in_sequence && self.playback.world().actions.playing().is_none() {
                return self.go_back_into_sequence();
            }
        }
        self.time = goal;
        self.is_paused = stop.is_some_and(|stop| goal >= stop);
        self.after_world_changed();
    }

    /// Whether a sequence is playing whose end the clock must not pass: the one that `--sequence` named, or one that
    /// loops as a whole.
    fn must_stay_in_sequence(&self) -> bool {
        let world = self.playback.world();
        let Some(sequence) = world.actions.playing() else { return false };
        let is_named = self.playback.launch().sequence.as_deref() == Some(&**sequence);
        let loops_whole = self.is_looping && self.loop_range.is_none();
        (is_named || loops_whole) && !self.playback.is_in_playtest()
    }

    /// Loops, or pauses on the last frame, after an end that the outline did not have. Either running ahead had not
    /// found that end yet, or input has just brought it about.
    fn go_back_into_sequence(&mut self) {
        let run = self.playback.run();
        let start = run.checkpoint().map_or(Time::ZERO, |checkpoint| run.time_of(checkpoint.step));
        let last_frame = start + self.rate.time_at(self.rate.frame_at(self.time - Time::TICK - start));
        self.is_paused = !self.is_looping;
        self.after_world_changed();
        self.seek(if self.is_looping { start } else { last_frame });
    }

    /// Adjusts the loop and the clock to a sequence that has been replaced, or that a save has cut short.
    pub(super) fn fit_clock_to_outline(&mut self) {
        let start = self.outline_start();
        if self.loop_range.as_ref().is_some_and(|range| range.end <= start) {
            self.loop_range = None;
            self.is_looping = false;
        }
        let is_past_end = self.playback.world().actions.playing().is_none() && !self.playback.is_in_playtest();
        if is_past_end && let Some(final_frame) = self.final_frame() {
            self.is_paused |= !self.is_looping;
            self.seek(if self.is_paused { final_frame } else { start });
        }
    }

    /// Sends the speaker the sound at the clock's time.
    pub fn update_sound(&mut self) {
        let clock = ClockState {
            time: self.time,
            world_time: self.playback.run().time(),
            speed: self.speed,
            is_running: self.is_running(),
            is_replaying: self.is_replaying(),
            is_scrubbing: self.is_scrubbing,
            next_stop: self.next_stop(),
        };
        self.audio.update(&clock, self.outliner.outline(), &mut self.notices);
    }

    fn outline_start(&self) -> Time {
        self.outline().map_or(Time::ZERO, |outline| outline.start)
    }

    fn outline_with_end(&self) -> Option<&Outline> {
        self.outline().filter(|outline| outline.ending == Ending::Ends)
    }

    /// The range that is being played over and over, if the loop is on and its end is known.
    fn active_loop(&self) -> Option<Range<Time>> {
        if !self.is_looping {
            return None;
        }
        // A loop ends on the sequence's last tick, since after that the view has been handed back.
        let whole = self.outline_with_end().map(|outline| outline.start..outline.last_tick());
        let mut range = self.loop_range.clone().or(whole.clone())?;
        if let Some(whole) = whole
            && range.start < whole.end
            && range.end <= whole.end + Time::TICK
        {
            range.end = range.end.min(whole.end);
        }
        if range.is_empty() { None } else { Some(range) }
    }

    /// The frame on which the clock pauses by itself. That is the last frame of a playtest, or of the sequence that
    /// `--sequence` named while that is the one on the timeline.
    fn final_frame(&self) -> Option<Time> {
        let outline = self.outline_with_end()?;
        let is_playtest = self.playback.run().playtest_end().is_some();
        let is_named = self.playback.launch().sequence.as_deref() == Some(&*outline.name);
        (is_playtest || is_named).then(|| outline.last_frame(self.rate))
    }

    /// The final frame, if playing up to `time` must pause there.
    fn final_frame_reached_by(&self, time: Time) -> Option<Time> {
        if self.is_looping || !self.outliner.is_up_to_date() {
            return None;
        }
        self.final_frame().filter(|final_frame| time >= *final_frame)
    }

    pub(super) fn is_paused_at_end(&self) -> bool {
        self.is_paused && self.final_frame().is_some_and(|final_frame| self.time >= final_frame)
    }

    /// The moment ahead at which the clock will loop or pause, if there is one.
    fn next_stop(&self) -> Option<Time> {
        let stop = match self.active_loop() {
            Some(range) => range.end,
            None => self.final_frame()?,
        };
        (stop >= self.time).then_some(stop)
    }
}
