//! Moves a director's clock. `advance` and `step` both come here.

use std::path::{Path, PathBuf};

use super::recording::Recording;
use crate::engine::error::Result;
use crate::engine::input::Event;
use crate::engine::math::Time;
use crate::engine::playback::{Physics, Playback, Run};
use crate::engine::script::Fault;

/// A playback with its clock, and the recording of its input.
pub struct Stepper {
    pub playback: Playback,
    /// The director's time. After an `advance` it may lie between two ticks, and so before the playback's own.
    time: Time,
    recording: Option<Recording>,
}

/// How far to move the clock, and in what ticks.
pub enum Stride<'a> {
    /// In regular ticks, to this time. An error stops the clock.
    To(Time),
    /// Through a game's step, cut into equal ticks. An error turns off only the code that made it.
    GameStep {
        length: Time,
        events: Vec<Event>,
        physics: Option<&'a mut dyn Physics>,
        observer: &'a mut dyn FnMut(&Run),
    },
    /// Through a game's step of no length, which has no ticks.
    EmptyGameStep,
}

impl Stepper {
    pub fn new(playback: Playback) -> Stepper {
        Stepper { playback, time: Time::ZERO, recording: None }
    }

    pub fn time(&self) -> Time {
        self.time
    }

    /// How much earlier the director's time is than the world's tick.
    pub fn time_before_tick(&self) -> Time {
        self.playback.run().time() - self.time
    }

    /// Moves the clock, and brings the recording up to date.
    ///
    /// Returns the faults on the way: the one that stopped the clock, the recording's, and those that a game survived.
    pub fn run(&mut self, stride: Stride) -> Vec<Fault> {
        let is_for_game = !matches!(stride, Stride::To(_));
        let may_have_ticks = !matches!(stride, Stride::EmptyGameStep);
        let mut faults = Vec::new();
        if let Err(fault) = self.run_ticks(stride) {
            faults.push(fault);
        }
        let survived = if is_for_game { self.take_survived_faults() } else { Vec::new() };
        if may_have_ticks && let Err(error) = self.write_recording() {
            faults.push(error.into());
        }
        // A game may run for days, while a player of cutscenes may seek back to any time.
        if may_have_ticks && is_for_game {
            self.playback.forget_input();
        }
        faults.extend(survived);
        faults
    }

    fn run_ticks(&mut self, stride: Stride) -> Result<(), Fault> {
        let mut goal = None;
        let result = match stride {
            Stride::To(time) => {
                goal = Some(time);
                self.playback.advance_to_time(time).map(drop)
            }
            Stride::GameStep { length, events, physics, observer } => {
                self.playback.run_game_step(length, events, physics, observer)
            }
            Stride::EmptyGameStep => Ok(()),
        };
        let reached = self.playback.run().time();
        self.time = goal.map_or(reached, |goal| goal.min(reached));
        result
    }

    fn take_survived_faults(&mut self) -> Vec<Fault> {
        let faults = self.playback.take_faults();
        if let Some(recording) = &mut self.recording {
            for fault in &faults {
                recording.add_error(fault);
            }
        }
        faults
    }

    /// Begins to record. Returns where an earlier recording of that name has gone.
    pub fn record(&mut self, file: &Path) -> Result<Option<PathBuf>> {
        // So that it replays in its own shape, whatever `--size` the pictures are given.
        self.playback.record_size();
        let (recording, earlier) = Recording::begin(file, &self.playback)?;
        self.recording = Some(recording);
        Ok(earlier)
    }

    fn write_recording(&mut self) -> Result<()> {
        let Some(recording) = &mut self.recording else { return Ok(()) };
        // A step's input is about to be forgotten, so a recording that has missed some cannot go on.
        recording.write(&self.playback).inspect_err(|_| self.recording = None)
    }
}
