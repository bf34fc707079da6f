//! What avoidance last did to each camera, for `check` and for a rig whose target has been destroyed.
//!
//! It is kept by camera and not in a stage's memory, because several stages may avoid for one camera, and a Lua stage
//! may run a helper stage that is in no rig.

use std::collections::BTreeMap;

use crate::engine::lens::Correction;
use crate::engine::value::NodeId;

/// It has entries only for the cameras that avoidance has worked on.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct AvoidLog {
    cameras: BTreeMap<NodeId, Entry>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct Entry {
    /// The last epoch in which avoidance moved the camera at once.
    jump_epoch: u64,
    /// The last epoch in which avoidance was waiting for something to go by.
    wait_epoch: u64,
    pull: Option<Pull>,
}

/// How far avoidance had moved a camera when it last ran.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Pull {
    epoch: u64,
    correction: Correction,
}

impl AvoidLog {
    /// Whether avoidance moved the camera at once in this epoch's tick.
    pub fn has_jumped(&self, camera: NodeId, epoch: u64) -> bool {
        self.cameras.get(&camera).is_some_and(|entry| entry.jump_epoch == epoch)
    }

    /// Whether, in this epoch's tick, something hid the camera's target and avoidance was letting it go by.
    pub fn is_waiting(&self, camera: NodeId, epoch: u64) -> bool {
        self.cameras.get(&camera).is_some_and(|entry| entry.wait_epoch == epoch)
    }

    /// How avoidance moved the camera in the tick before this epoch's. None if it did not, or if it has run since.
    pub fn lapsed_pull(&self, camera: NodeId, epoch: u64) -> Option<Correction> {
        let pull = self.cameras.get(&camera)?.pull?;
        (pull.epoch + 1 == epoch && pull.correction != Correction::NONE).then_some(pull.correction)
    }

    pub fn note_pull(&mut self, camera: NodeId, epoch: u64, correction: Correction) {
        self.cameras.entry(camera).or_default().pull = Some(Pull { epoch, correction });
    }

    pub(super) fn note_jump(&mut self, camera: NodeId, epoch: u64) {
        self.cameras.entry(camera).or_default().jump_epoch = epoch;
    }

    pub(super) fn note_wait(&mut self, camera: NodeId, epoch: u64) {
        self.cameras.entry(camera).or_default().wait_epoch = epoch;
    }

    /// For a camera that is reset or destroyed.
    pub fn forget(&mut self, camera: NodeId) {
        self.cameras.remove(&camera);
    }

    /// The same log after a save. `counterpart` gives each camera's new id, or None if the camera is gone.
    pub fn carried(&self, counterpart: impl Fn(NodeId) -> Option<NodeId>) -> AvoidLog {
        let entries = self.cameras.iter().filter_map(|(camera, entry)| Some((counterpart(*camera)?, *entry)));
        AvoidLog { cameras: entries.collect() }
    }
}
