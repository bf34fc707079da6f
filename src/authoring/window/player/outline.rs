//! What the timeline shows: all that a sequence or a playtest holds, as far as running ahead has found it.

use crate::authoring::check::Finding;
use crate::authoring::timeline::Timeline;
use crate::engine::math::{Rate, Time};
use crate::engine::script::{Fault, Timing};
use crate::engine::value::Text;

pub struct Outline {
    /// The sequence's name, or "playtest".
    pub name: Text,
    pub start: Time,
    /// The end, or how far the run ahead got if it found none.
    pub end: Time,
    /// The time of the last step before `end`.
    pub(super) step_before_end: Time,
    pub ending: Ending,
    pub timeline: Timeline,
    pub findings: Vec<Finding>,
    /// The sequence's waits and actions, in their order. It is empty while the run ahead is under way.
    pub timings: Vec<Timing>,
}

/// Why an outline stops where it does.
#[derive(Debug, Clone, PartialEq)]
pub enum Ending {
    /// The run ahead is still under way.
    Unknown,
    Ends,
    AwaitsInput,
    TooLong,
    Fails(Fault),
}

impl Outline {
    /// The last tick in which the sequence plays.
    pub fn last_tick(&self) -> Time {
        self.step_before_end.max(self.start)
    }

    /// The last frame in which the sequence plays. Frames count from its start.
    pub fn last_frame(&self, rate: Rate) -> Time {
        self.start + rate.time_at(rate.frame_at(self.last_tick() - self.start))
    }

    /// Whether the sequence may go on after `end`.
    pub fn is_open_ended(&self) -> bool {
        !matches!(self.ending, Ending::Ends | Ending::Fails(_))
    }
}
