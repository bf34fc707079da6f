//! Runs the cameras' rigs. The world runs native stages by itself, and stops at each stage that is written in Lua.

use mlua::Value as LuaValue;

use super::convert::simple;
use super::idle::Outcome;
use super::{Fault, Runtime};
use crate::engine::cameras::RigRun;
use crate::engine::value::{NodeId, Object, StageId};
use crate::engine::world::LuaStageDue;

/// What a Lua stage's `update` is told, beside the time step.
struct StageCall {
    stage: StageId,
    camera: NodeId,
    /// Whether the stage must skip its damping.
    snap: bool,
    /// Whether the camera is live, and a player is moving the mouse, the wheel or a stick that turns or zooms.
    is_steered: bool,
}

impl Runtime {
    pub(super) fn run_rigs(&mut self) -> Result<(), Fault> {
        let mut cameras = std::mem::take(&mut self.running_cameras);
        self.host.world_mut().begin_rigs(self.host.outside.is_hosted.get(), &mut cameras);
        let impulses = self.world().actions.impulses();
        for camera in &cameras {
            let Some(mut run) = self.host.world_mut().begin_rig(*camera, &impulses) else { continue };
            let ran = self.run_stages(&mut run);
            self.host.recover_by(ran, |world| world.cameras.fail_rig(&mut world.scene, run))?;
        }
        self.running_cameras = cameras;
        Ok(())
    }

    fn run_stages(&self, run: &mut RigRun) -> Result<(), Fault> {
        let host = &*self.host;
        let camera = run.camera;
        // An error that arises in none of the user's lines is blamed on the line that made the camera.
        let camera_line = || host.world().scene.camera(camera).map(|camera| camera.source.clone()).unwrap_or_default();
        loop {
            let due = host.world_mut().run_rig(run);
            let Some(LuaStageDue { stage, snap }) = due.map_err(|error| error.within(camera_line()))? else {
                return Ok(());
            };
            let call = StageCall { stage, camera, snap, is_steered: self.is_steered(camera) };
            let may_skip = !call.is_steered;
            let next = host.idle.call_unless_resting(Object::Stage(stage), may_skip, || self.call_stage(&call));
            if let Some(native_stage) = next.map_err(|fault| host.blame(fault, &camera_line()))? {
                let ran = host.world_mut().run_stage(native_stage, camera, snap);
                ran.map_err(|error| error.within(camera_line()))?;
            }
        }
    }

    fn is_steered(&self, camera: NodeId) -> bool {
        let world = self.world();
        (world.input.is_steered() || world.input.is_tilted()) && world.is_live(camera)
    }

    fn call_stage(&self, call: &StageCall) -> Result<Outcome, Fault> {
        let host = &*self.host;
        let lua = &self.lua;
        let (update, handle) = match host.stages.borrow().bound.get(&call.stage) {
            Some(stage) => (stage.update.clone(), stage.tables.as_ref().map(|tables| tables.handle.clone())),
            None => return Ok(Outcome { next_stage: None, rests: false }),
        };
        let camera = host.handle(lua, Object::Node(call.camera))?;
        let dt = host.world().clock.dt();

        // A rig reads no input unless its camera is live.
        let is_live = host.world().is_live(call.camera);
        host.world_mut().input.muted = !is_live;
        let results = match handle {
            Some(handle) => host.call(lua, (update, handle, camera, dt, call.snap, call.is_steered)),
            None => host.call(lua, (update, camera, dt)),
        };
        host.world_mut().input.muted = false;

        // A stage may return a native stage, or `director.REST`, or both in that order.
        let (first, second): (LuaValue, LuaValue) = results?;
        Ok(Outcome {
            next_stage: simple(&first).and_then(|value| value.to().ok()),
            rests: host.bridge.is_rest(&second) || host.bridge.is_rest(&first),
        })
    }
}
