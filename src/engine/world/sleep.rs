//! Wakes the cameras that something is about to show, read or change. `cameras/awake.rs` says which may sleep.

use std::borrow::Cow;

use super::World;
use crate::engine::cameras;
use crate::engine::value::{NodeId, Object, StageId, Target, Value};

/// A script may read these of a sleeping camera without waking it, since sleep changes none of them.
const READ_IN_SLEEP: [&str; 5] = ["name", "tag", "live", "enabled", "priority"];

impl World {
    /// Puts a sleeping camera where it would be had it been running. It does nothing to any other node.
    #[inline]
    pub fn wake(&mut self, id: NodeId) {
        if self.scene.camera(id).is_some() && self.cameras.awake.note_read(id, self.scene.epoch()) {
            self.place_woken_camera(id);
        }
    }

    /// Call this before a script reads an object, or hands it to a function.
    #[inline]
    pub fn wake_object(&mut self, object: Object) {
        match object {
            Object::Node(id) => {
                self.note_pose_read(id);
                self.wake(id);
            }
            // A replay takes a stage that is still shared with an earlier copy of the world for one that nothing read.
            Object::Stage(id) => drop(self.cameras.stage_mut(id)),
            _ => {}
        }
    }

    /// The same before a script reads one property.
    #[inline]
    pub(super) fn wake_for_property(&mut self, object: Object, name: &str) {
        if let Object::Node(id) = object {
            if READ_IN_SLEEP.contains(&name) {
                return;
            }
            self.scene.note_looks_read(id, name);
        }
        self.wake_object(object);
    }

    /// Keeps awake for good each camera within a value, because something is going to follow it or face it.
    pub fn keep_awake(&mut self, value: &Value) {
        match value {
            Value::Object(Object::Node(id)) if self.scene.camera(*id).is_some() => {
                self.note_picture_read(*id);
                self.wake(*id);
                self.cameras.awake.note_referred_to(*id);
            }
            Value::List(items) => {
                for item in items {
                    self.keep_awake(item);
                }
            }
            Value::Record(fields) => {
                for (_, field) in fields {
                    self.keep_awake(field);
                }
            }
            _ => {}
        }
    }

    /// This world, or a copy of it, in which these nodes are in place. It is for looking on, which must not change a run.
    pub fn with_awake(&self, nodes: impl IntoIterator<Item = NodeId>) -> Cow<'_, World> {
        let mut world = Cow::Borrowed(self);
        for id in nodes {
            if self.is_asleep(id) {
                world.to_mut().wake(id);
            }
        }
        world
    }

    /// A copy of the world in which every camera is in place.
    pub fn with_all_awake(&self) -> World {
        self.with_awake(self.scene.cameras().iter().copied()).into_owned()
    }

    pub(super) fn is_asleep(&self, id: NodeId) -> bool {
        self.scene.camera(id).is_some() && !self.cameras.awake.contains(id)
    }

    /// Wakes the cameras that are shown, and lets those sleep that nothing needs.
    pub(super) fn update_awake_cameras(&mut self) {
        while let Some(camera) = self.first_shown_in_sleep() {
            self.wake(camera);
        }
        for id in self.idle_cameras(self.scene.epoch()) {
            self.put_to_sleep(id);
        }
        self.forget_unfilmed_off_air();
    }

    /// The awake cameras that can sleep, and that are neither shown nor needed in this epoch.
    pub(super) fn idle_cameras(&self, epoch: u64) -> Vec<NodeId> {
        let is_idle = |id: &NodeId| {
            self.cameras.can_sleep(&self.scene, *id)
                && !self.views.cameras_in_use().any(|camera| camera == *id)
                && !self.actions.is_moving_node(*id)
        };
        self.cameras.awake.unneeded_in(epoch).filter(is_idle).collect()
    }

    /// A shot keeps nothing of the time that it was awake, so what follows is the same however that went.
    fn put_to_sleep(&mut self, id: NodeId) {
        self.cameras.awake.forget(id);
        self.cameras.avoid_log.forget(id);
        if let Some(shot) = self.scene.camera(id).and_then(|camera| camera.shot) {
            self.scene.forget_framing(id);
            if let Some(stage) = self.cameras.stage_mut(shot) {
                stage.forget_memory();
            }
        }
    }

    /// Wakes the cameras that frame or face a node that is about to be destroyed, so that they stay where they then are.
    pub(super) fn wake_cameras_on(&mut self, node: NodeId) {
        let is_on_node = |id: &NodeId| {
            let actors = self.about_shot(*id).map(|about| about.actors).unwrap_or_default();
            let aim = self.scene[*id].aim.target().and_then(Target::node);
            actors.iter().chain(&aim).any(|target| self.scene.is_within(*target, node))
        };
        self.scene.work.charge_budget(self.scene.cameras().len());
        for id in self.scene.cameras().iter().copied().filter(is_on_node).collect::<Vec<_>>() {
            self.wake(id);
        }
    }

    fn first_shown_in_sleep(&self) -> Option<NodeId> {
        self.views.cameras_in_use().find(|id| self.is_asleep(*id))
    }

    fn place_woken_camera(&mut self, id: NodeId) {
        let Some(camera) = self.scene.camera_mut(id) else { return };
        // Its rig starts afresh. This write also ends the node's sharing with earlier copies of the world, which is how
        // a replay knows that the camera was needed.
        camera.last_rig_run = None;
        // A disabled camera's rig does not run, but a shot has no pose of its own to stay at.
        let stages: Vec<StageId> = if camera.enabled { camera.stages().collect() } else { Vec::from_iter(camera.shot) };
        if stages.is_empty() && self.scene[id].aim.target().is_none() {
            return;
        }
        for stage in stages {
            // A framing that is impossible for now is no error in a shot that nobody sees.
            self.run_native_as(stage, id, true, false).ok();
        }
        cameras::aim_at_once(&mut self.scene, id);
        self.scene.forget_previous_pose(id);
        if !self.cameras.have_rigs_begun(&self.scene) {
            // Its rig has yet to run in this tick, and will add its corrections then.
            self.clear_correction(id);
        }
    }
}
