//! Leaves a camera unfilmed, in a replay that nobody watches: it is live, but its picture is not worked out.
//!
//! A shot begins afresh each time that it goes live, and so does a rig's avoidance. So a shot that is over before the
//! replay's goal need not be filmed, and the world comes out the same. If anything reads such a picture after all, the
//! world notes that, and `playback/unfilmed.rs` replays from the start with that shot filmed.

use super::World;
use crate::engine::math::Time;
use crate::engine::value::{NodeId, ViewId};

impl World {
    /// When the earliest of the pictures that are still unknown went live. None if the world is exact.
    pub fn unfilmed_since(&self) -> Option<Time> {
        let of_views = self.views.all.iter().filter_map(|view| Some(view.unfilmed?.since));
        self.cameras.unfilmed.iter().map(|it| it.since).chain(of_views).min()
    }

    /// The same for the cameras that are no shots, and so may well stay live for good.
    pub fn unfilmed_rig_since(&self) -> Option<Time> {
        let rigs = self.cameras.unfilmed.iter().filter(|it| !self.is_shot(it.camera));
        rigs.map(|it| it.since).min()
    }

    /// Whether something has depended on a picture that was not worked out, so that the world may be wrong.
    pub fn has_read_unfilmed(&self) -> bool {
        self.has_read_unfilmed.get()
    }

    /// Leaves a camera that has just gone live unfilmed, unless something that lasts depends on its picture.
    pub(super) fn leave_unfilmed(&mut self, view: ViewId, id: NodeId) {
        let Some(camera) = self.scene.camera(id) else { return };
        let begins_afresh = if camera.shot.is_some() {
            self.cameras.can_sleep(&self.scene, id)
                && self.cameras.stages_of(camera).all(|stage| stage.can_sleep())
                && self.scene[id].aim.target().is_none()
        } else {
            // Its rig goes on running, and only what adds a correction is left out.
            camera.enabled && !camera.rig.is_empty()
        };
        let is_read = self.cameras.awake.is_referred_to(id) || self.views[view].cut_to_same_camera.is_some();
        if begins_afresh && !is_read {
            self.cameras.leave_unfilmed(id, self.clock.now());
        }
    }

    /// Notes that the whole of what a camera shows is about to be used.
    pub(super) fn note_picture_read(&self, camera: NodeId) {
        if self.cameras.unfilmed_since(camera).is_some() {
            self.has_read_unfilmed.set(true);
        }
    }

    /// The same for a camera's own pose and lens, which are exact unless it is a shot.
    #[inline]
    pub(super) fn note_pose_read(&self, camera: NodeId) {
        if !self.cameras.unfilmed.is_empty() && self.is_shot(camera) {
            self.note_picture_read(camera);
        }
    }

    /// The same for what a view shows.
    pub(super) fn note_view_read(&self, id: ViewId) {
        let view = &self.views[id];
        if view.unfilmed.is_some() {
            self.has_read_unfilmed.set(true);
        }
        for camera in view.layers.iter().filter_map(|layer| layer.camera) {
            self.note_picture_read(camera);
        }
    }

    /// Forgets the unfilmed cameras that will begin afresh: a shot that sleeps, and any other camera that is not live.
    pub(super) fn forget_unfilmed_off_air(&mut self) {
        let mut unfilmed = std::mem::take(&mut self.cameras.unfilmed);
        unfilmed.retain(|it| {
            let is_in_use = self.views.cameras_in_use().any(|camera| camera == it.camera);
            is_in_use || (self.is_shot(it.camera) && !self.is_asleep(it.camera))
        });
        self.cameras.unfilmed = unfilmed;
    }

    fn is_shot(&self, id: NodeId) -> bool {
        self.scene.camera(id).is_some_and(|camera| camera.shot.is_some())
    }
}
