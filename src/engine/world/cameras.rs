//! Runs the cameras' rigs, which need to know how the views show them.

use super::World;
use crate::engine::actions::RunningImpulse;
use crate::engine::cameras::{self, RigRun};
use crate::engine::error::{Result, invalid};
use crate::engine::lens::{CameraState, Correction};
use crate::engine::rig::{Stage, StageContext, TargetPoint};
use crate::engine::scene::Scene;
use crate::engine::value::{NodeId, Object, StageId, Value};

/// A stage that is written in Lua, and so is for the script to run.
pub struct LuaStageDue {
    pub stage: StageId,
    /// Whether it must skip its damping.
    pub snap: bool,
}

impl World {
    /// The shape of the view that shows a camera, or else of the main view.
    pub fn aspect_of(&self, camera: NodeId) -> f64 {
        self.view_aspect(self.views.view_for(&self.scene, &self.actions, camera))
    }

    /// What a camera shows in that shape.
    pub fn state_of(&self, camera: NodeId) -> Option<CameraState> {
        self.note_pose_read(camera);
        // Before the rigs have run, a camera has none of this tick's corrections.
        if self.cameras.have_rigs_begun(&self.scene) {
            self.note_picture_read(camera);
        }
        self.cameras.state(&self.scene, camera, self.aspect_of(camera))
    }

    /// Makes a stage with a constructor's options. If one is wrong, no stage is left behind.
    pub fn add_stage(&mut self, stage: Stage, options: &Value) -> Result<StageId> {
        let id = self.cameras.push_stage(stage)?;
        if let Err(error) = self.configure_stage(id, options) {
            self.cameras.remove_stage(id);
            return Err(error);
        }
        self.cameras.record_initial_stage(id);
        Ok(id)
    }

    fn configure_stage(&mut self, id: StageId, options: &Value) -> Result<()> {
        self.configure(Object::Stage(id), options)?;
        if let Some(stage) = self.cameras.stage(id) {
            stage.check()?;
        }
        match self.cameras.missing_option(id, options) {
            Some(name) => Err(invalid!("it needs `{name}`")),
            None => Ok(()),
        }
    }

    /// Puts a new camera where its file or its shot says, so that a script can read its pose before any tick.
    pub(super) fn place_new_camera(&mut self, id: NodeId) -> Result<()> {
        let aspect = |scene: &Scene| self.views.aspect(&self.screen, self.views.view_for(scene, &self.actions, id));
        cameras::play_chan(&mut self.scene, &self.clock, id, aspect);
        let Some(shot) = self.scene.camera(id).and_then(|camera| camera.shot) else { return Ok(()) };
        self.run_native(shot, id, true)?;
        self.clear_correction(id);
        Ok(())
    }

    /// Takes away the shake and the other offsets that stages have given a camera in this tick.
    pub fn clear_correction(&mut self, id: NodeId) {
        if let Some(camera) = self.scene.camera_mut(id) {
            camera.correction.total = Correction::NONE;
        }
    }

    pub(super) fn set_enabled(&mut self, id: NodeId, enabled: bool) {
        let Some(camera) = self.scene.camera_mut(id).filter(|camera| camera.enabled != enabled) else { return };
        camera.enabled = enabled;
        if enabled {
            self.cameras.times_enabled += 1;
            camera.turned_on = self.cameras.times_enabled;
        }
        self.views.note_enabled(id, enabled);
    }

    /// Replaces `running` with the cameras whose rigs run in this tick, in order.
    pub fn begin_rigs(&mut self, is_hosted: bool, running: &mut Vec<NodeId>) {
        self.update_awake_cameras();
        self.cameras.rigs_epoch = self.scene.epoch();
        self.cameras.is_hosted = is_hosted;
        self.cameras.list_running(&self.scene, |camera| self.views.is_filming(camera), running);
    }

    /// Does what comes before a camera's stages. None if it has none to run.
    pub fn begin_rig(&mut self, id: NodeId, impulses: &[RunningImpulse]) -> Option<RigRun> {
        let aspect = |scene: &Scene| self.views.aspect(&self.screen, self.views.view_for(scene, &self.actions, id));
        self.cameras.begin_rig(&mut self.scene, &self.clock, id, impulses, aspect)
    }

    /// Runs native stages up to the next one that is written in Lua. None once the rig is done.
    pub fn run_rig(&mut self, run: &mut RigRun) -> Result<Option<LuaStageDue>> {
        while let Some(id) = self.scene.camera(run.camera).and_then(|camera| camera.stages().nth(run.next)) {
            run.next += 1;
            let Some(stage) = self.cameras.stage_mut(id) else { continue };
            if stage.as_scripted().is_none() {
                let ran = self.run_native(id, run.camera, run.snap);
                // A framing that is impossible for now is no error in a shot that nobody sees.
                let is_shot = self.scene.camera(run.camera).is_some_and(|camera| camera.shot == Some(id));
                if !is_shot || self.views.is_filming(run.camera) {
                    ran?;
                }
            } else if stage.info().target.is_none_or(|target| self.scene.living(Some(target)).is_some()) {
                return Ok(Some(LuaStageDue { stage: id, snap: stage.begin_run() || run.snap }));
            }
        }
        if self.is_picture_used(run.camera, self.views.is_filming(run.camera)) {
            self.cameras.keep_pull(&mut self.scene, run.camera);
        } else {
            self.cameras.forget_corrections(&mut self.scene, run.camera);
        }
        Ok(None)
    }

    /// Whether anything takes a camera's corrections.
    fn is_picture_used(&self, camera: NodeId, is_shown: bool) -> bool {
        // A game's recorded hits answer only the casts that its play made, so in a game every rig goes on casting.
        (is_shown && self.cameras.unfilmed_since(camera).is_none())
            || self.cameras.is_hosted
            || self.cameras.awake.is_referred_to(camera)
    }

    /// Runs a native stage on behalf of a Lua one.
    pub fn run_stage(&mut self, id: StageId, camera: NodeId, snap: bool) -> Result<()> {
        // The Lua stage may have destroyed its own camera.
        self.scene.get(camera).ok_or_else(|| invalid!("the camera has been destroyed"))?;
        self.scene.require_camera(camera)?;
        if let Some(stage) = self.cameras.stage_mut(id) {
            stage.owner.get_or_insert(camera);
        }
        self.run_native(id, camera, snap)
    }

    /// Turns every node that has an `aim`.
    pub fn run_aims(&mut self) {
        cameras::aim_all(&mut self.scene, &self.cameras, self.clock.dt());
    }

    fn run_native(&mut self, id: StageId, camera: NodeId, snap: bool) -> Result<()> {
        self.run_native_as(id, camera, snap, self.views.is_filming(camera))
    }

    /// Runs a native stage, and tells it whether its camera `is_shown`.
    pub(super) fn run_native_as(&mut self, id: StageId, camera: NodeId, snap: bool, is_shown: bool) -> Result<()> {
        let Some(about) = self.cameras.stage(id).map(Stage::info) else { return Ok(()) };
        let needs_subject = about.follows_subject && self.scene.living(about.target).is_none();
        let subject = if needs_subject { self.cameras.subject_of(&self.scene, camera) } else { None };
        let source_cameras = about.cameras.to_vec();
        let mut sources = Vec::new();
        for source in source_cameras {
            cameras::aim_node(&mut self.scene, source, self.clock.dt());
            sources.push(self.state_of(source));
            if self.scene.has_jumped(source) {
                self.scene.mark_jump(camera);
            }
        }
        let view = self.views.view_for(&self.scene, &self.actions, camera);
        let mut context = StageContext {
            camera,
            aspect: self.view_aspect(view),
            safe: self.views.safe_area(&self.screen, view),
            seconds: self.clock.now().seconds(),
            dt: self.clock.dt(),
            snap,
            is_shown,
            is_picture_used: self.is_picture_used(camera, is_shown),
            is_unfilmed: self.cameras.unfilmed_since(camera).is_some(),
            was_shown: self.views.was_filming(camera),
            subject: subject.map(|(target, offset)| TargetPoint { target, offset }),
            sources: &sources,
            line: self.cameras.living_line(&self.scene),
            casts: &*self.casts,
            scene: &mut self.scene,
            avoid_log: &mut self.cameras.avoid_log,
        };
        match self.cameras.stages.get_mut(id.0) {
            Some(stage) => stage.run(&mut context),
            None => Ok(()),
        }
    }
}
