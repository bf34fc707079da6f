//! Which cameras are awake. A tick visits only those.
//!
//! A camera whose pose follows from the present moment alone need not be kept in place while nothing shows or reads it.
//! It sleeps, and `World::wake` puts it in place when it is next needed.

use super::Cameras;
use crate::engine::rig::Stage;
use crate::engine::scene::Scene;
use crate::engine::value::NodeId;

/// The last needed epoch of a camera that never sleeps.
const FOR_GOOD: u64 = u64::MAX;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct AwakeCameras {
    /// Sorted by id.
    entries: Vec<Entry>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct Entry {
    camera: NodeId,
    /// The last epoch in which its rig must run. It stays awake after that for as long as it is shown, or cannot sleep.
    last_needed: u64,
}

impl AwakeCameras {
    /// In order of creation.
    pub fn ids(&self) -> impl Iterator<Item = NodeId> {
        self.entries.iter().map(|entry| entry.camera)
    }

    pub fn contains(&self, camera: NodeId) -> bool {
        self.position_of(camera).is_ok()
    }

    /// Whether something else follows, faces or mixes the camera.
    pub fn is_referred_to(&self, camera: NodeId) -> bool {
        self.position_of(camera).is_ok_and(|index| self.entries[index].last_needed == FOR_GOOD)
    }

    /// Keeps a camera awake in this epoch and the next, so that one which is read in every tick never sleeps.
    ///
    /// Returns whether it was asleep.
    pub fn note_read(&mut self, camera: NodeId, epoch: u64) -> bool {
        self.keep_until(camera, epoch + 1)
    }

    /// Keeps a camera awake for good, because something else may read its pose in any tick.
    pub fn note_referred_to(&mut self, camera: NodeId) {
        self.keep_until(camera, FOR_GOOD);
    }

    /// The cameras that nothing has read of late, and that nothing refers to.
    pub fn unneeded_in(&self, epoch: u64) -> impl Iterator<Item = NodeId> {
        self.entries.iter().filter(move |entry| entry.last_needed < epoch).map(|entry| entry.camera)
    }

    pub fn forget(&mut self, camera: NodeId) {
        if let Ok(index) = self.position_of(camera) {
            self.entries.remove(index);
        }
    }

    /// Over a save, a camera that was there before is awake if it was then. `sleeping` are those that were not.
    ///
    /// `counterpart` gives the new id of a running camera.
    pub fn merge(
        &mut self,
        running: &AwakeCameras,
        sleeping: impl Iterator<Item = NodeId>,
        counterpart: impl Fn(NodeId) -> Option<NodeId>,
    ) {
        let mut sleeping: Vec<NodeId> = sleeping.collect();
        sleeping.sort();
        self.entries.retain(|entry| entry.last_needed == FOR_GOOD || sleeping.binary_search(&entry.camera).is_err());
        for entry in &running.entries {
            if let Some(camera) = counterpart(entry.camera) {
                self.keep_until(camera, entry.last_needed);
            }
        }
    }

    /// Returns whether the camera was asleep.
    pub fn keep_until(&mut self, camera: NodeId, last_needed: u64) -> bool {
        match self.position_of(camera) {
            Ok(index) => {
                let entry = &mut self.entries[index];
                entry.last_needed = entry.last_needed.max(last_needed);
                false
            }
            Err(index) => {
                self.entries.insert(index, Entry { camera, last_needed });
                true
            }
        }
    }

    fn position_of(&self, camera: NodeId) -> Result<usize, usize> {
        self.entries.binary_search_by_key(&camera, |entry| entry.camera)
    }
}

impl Cameras {
    /// Whether nothing that moves a camera needs to have run in the tick before, and nothing rides on it.
    pub fn can_sleep(&self, scene: &Scene, id: NodeId) -> bool {
        let Some(node) = scene.get(id) else { return true };
        let Some(camera) = node.camera() else { return true };
        let has_damped_aim = node.aim.target().is_some() && node.aim.damping > 0.0;
        if has_damped_aim || !node.children().is_empty() {
            return false;
        }
        // A disabled camera's rig does not run while no view shows it.
        if camera.enabled && (camera.player.is_some() || !self.stages_of(camera).all(Stage::can_sleep)) {
            return false;
        }
        // A shot that has lost an actor stays where it is, and so cannot be put in place again.
        self.stages_of(camera).flat_map(|stage| stage.info().actors).all(|actor| scene.get(*actor).is_some())
    }
}
