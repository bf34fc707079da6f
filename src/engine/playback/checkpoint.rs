//! The snapshots that a new run can begin from, each with its place among the steps.

use crate::engine::script::{Launch, Snapshot};
use crate::engine::value::Text;

/// The state in which the last sequence began. It lies in the middle of a step, after that step's input and handlers.
#[derive(Clone)]
pub struct Checkpoint {
    pub sequence: Text,
    pub step: u64,
    pub(super) snapshot: Snapshot,
    /// The version of the script that took it.
    pub(super) launch: Launch,
    /// Where the run that took it began. None is time 0.
    pub(super) origin: Option<Origin>,
    /// The last step up to which the run is known to have asked for no other sequence.
    pub(super) uninterrupted_until: u64,
}

/// The state that a save merged into a run. From there on, the run has been a pure function of its input.
#[derive(Clone)]
pub struct Origin {
    pub snapshot: Snapshot,
    /// The next step to run.
    pub step: u64,
    /// Up to this step, handlers and tasks may not start another sequence. Tasks begin afresh after an edit, so one
    /// that has played the sequence would otherwise play it again.
    ///
    /// Only an origin that is a checkpoint has this.
    pub shielded_until: Option<u64>,
}

impl Checkpoint {
    /// Whether the version that took it differs from `launch` in nothing but comments and spacing.
    pub(super) fn has_code_of(&self, launch: &Launch) -> bool {
        launch.has_same_code(&self.launch)
    }
}

impl Origin {
    /// Whether it lies in the middle of its step, as a checkpoint does.
    pub fn is_mid_step(&self) -> bool {
        self.shielded_until.is_some()
    }

    /// Whether a run that begins here can show `step` with no going back.
    pub fn can_step_to(&self, step: u64) -> bool {
        if self.is_mid_step() { self.step <= step } else { self.step <= step + 1 }
    }
}
