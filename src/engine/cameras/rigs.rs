//! A camera's tick: its file, the shakes that reach it, and its rig.

use std::collections::BTreeMap;

use glam::DVec3;

use super::Cameras;
use crate::engine::actions::Impulse;
use crate::engine::error::{Result, invalid};
use crate::engine::lens::{Correction, Zoom};
use crate::engine::limits;
use crate::engine::math::{Pose, noise, portable, rotation};
use crate::engine::rig::{self, Stage, StageContext};
use crate::engine::scene::{Camera, Scene};
use crate::engine::value::{NodeId, Object, StageId, Target, Value};
use crate::engine::world::World;

/// How far a camera's rig has run in this tick.
#[derive(Debug, Clone, Copy)]
pub struct RigRun {
    pub camera: NodeId,
    pub snap: bool,
    next: usize,
    /// The pose and the correction that the camera had before its rig.
    before: (Pose, Correction),
}

impl World {
    /// Makes a stage with a constructor's options. If one is wrong, the stage was never there.
    pub fn add_stage(&mut self, stage: Stage, options: &Value) -> Result<StageId> {
        let id = self.cameras.push_stage(stage)?;
        let made = self.configure(Object::Stage(id), options).and_then(|()| {
            self.cameras.stage(id).map_or(Ok(()), Stage::check)?;
            self.cameras.missing_option(id, options).map_or(Ok(()), |name| Err(invalid!("it needs `{name}`")))
        });
        made.inspect_err(|_| self.cameras.remove_stage(id))?;
        self.cameras.settle_stage(id);
        Ok(id)
    }

    /// Puts a camera that has a file or a framing where it belongs, before any tick has.
    pub fn place_new_camera(&mut self, id: NodeId) -> Result<()> {
        self.play_file(id);
        let Some(shot) = self.scene.camera(id).and_then(|camera| camera.shot) else { return Ok(()) };
        self.run_native(shot, id, true)?;
        self.scene.camera_mut(id).into_iter().for_each(|camera| camera.correction.1 = Correction::NONE);
        Ok(())
    }

    fn play_file(&mut self, id: NodeId) {
        let Some(Camera { player: Some(player), fps, .. }) = self.scene.camera(id) else { return };
        let [before, now] = [self.clock.before(), self.clock.now()].map(|time| time.seconds() * fps);
        let (position, rotation, fov) = player.chan.at(now, player.order);
        let has_cut = player.chan.cuts(before, now);
        let pose = *self.scene[id].local();
        let aspect = self.aspect_of(id);
        *self.scene.pose_mut(id) = Pose { position, rotation, ..pose };
        if has_cut {
            self.scene.mark_teleport(id);
        }
        if let (Some(fov), Some(camera)) = (fov, self.scene.camera_mut(id)) {
            camera.lens.zoom = Zoom::Fov(fov);
            if camera.lens.fov_axis != Default::default() {
                camera.lens.set_slope(portable::tan(fov.to_radians() / 2.0), aspect);
            }
        }
    }

    /// Does what comes before a camera's stages. None if it has none.
    pub fn begin_rig(&mut self, id: NodeId, impulses: &[(Impulse, f64, f64)]) -> Option<RigRun> {
        let camera = self.scene.camera(id)?;
        let epoch = self.scene.epoch();
        let correction = if camera.correction.0 + 1 >= epoch { camera.correction.1 } else { Correction::NONE };
        let before = (*self.scene[id].local(), correction);
        if self.cameras.stages_of(camera).any(|stage| stage.has_failed) {
            self.hold(id, correction);
            return None;
        }
        self.play_file(id);
        for (impulse, seconds, share) in impulses {
            let distance = impulse.position.map_or(0.0, |position| position.distance(self.scene.position(id)));
            let force = impulse.strength * (1.0 - share).powi(2) * (seconds * 60.0).min(1.0)
                / (1.0 + (distance / impulse.radius).powi(2));
            let wave = |first: u64| DVec3::from_array([0, 1, 2].map(|axis| noise(seconds * 19.0, first + axis)));
            let correction = Correction {
                position: wave(0) * force * 0.12,
                rotation: rotation::from_euler(wave(3) * force * 3.0),
                fov: 0.0,
            };
            rig::correct(&mut self.scene, id, correction);
        }
        let camera = self.scene.camera(id)?;
        camera.stages().next()?;
        let own = self.scene.teleports(Some(Target::Node(id)));
        let seen = self.cameras.stages_of(camera).fold(own, |sum, it| sum.wrapping_add(it.teleports(&self.scene)));
        let last = self.scene.camera_mut(id)?.rigged.replace((epoch, seen));
        let has_run_on = last.is_some_and(|(ran, _)| ran + 1 == epoch);
        // The count also changes with a new target that was teleported long ago.
        let has_teleported = last.is_some_and(|(_, known)| known != seen) && self.scene.has_any_jumped_lately();
        let snap = !has_run_on || has_teleported;
        if snap && has_run_on && self.scene.has_any_jumped() {
            self.scene.mark_jump(id);
        }
        Some(RigRun { camera: id, snap, next: 0, before })
    }

    /// Turns off the stage that has just failed. Until a save, its camera stays as it was before this tick.
    pub fn fail_rig(&mut self, RigRun { camera, next, before, .. }: RigRun) {
        let Some(stage) = self.scene.camera(camera).and_then(|it| it.stages().nth(next.saturating_sub(1))) else {
            return;
        };
        self.cameras.stage_mut(stage).into_iter().for_each(|stage| stage.has_failed = true);
        *self.scene.pose_mut(camera) = before.0;
        self.hold(camera, before.1);
    }

    fn hold(&mut self, id: NodeId, correction: Correction) {
        let epoch = self.scene.epoch();
        self.scene.camera_mut(id).into_iter().for_each(|it| (it.correction, it.held) = ((epoch, correction), epoch));
    }

    /// A camera that `avoid` had pulled in stays in when its target is destroyed, rather than springing back.
    fn keep_pull(&mut self, id: NodeId) {
        let (Some(camera), epoch) = (self.scene.camera(id), self.scene.epoch()) else { return };
        let is_orphan = |stage: &Stage| stage.about().target.is_some_and(|it| self.scene.living(Some(it)).is_none());
        let (last, pull) = camera.pulled;
        if last + 1 == epoch && pull != Correction::NONE && self.cameras.stages_of(camera).any(is_orphan) {
            rig::correct(&mut self.scene, id, pull);
            self.scene.camera_mut(id).into_iter().for_each(|camera| camera.pulled.0 = epoch);
        }
    }

    /// Runs native stages up to the next Lua one, and returns that with whether it must skip damping.
    pub fn run_rig(&mut self, run: &mut RigRun) -> Result<Option<(StageId, bool)>> {
        while let Some(id) = self.scene.camera(run.camera).and_then(|camera| camera.stages().nth(run.next)) {
            run.next += 1;
            let Some(stage) = self.cameras.stages.get_mut(id.0) else { continue };
            if stage.as_scripted().is_none() {
                let ran = self.run_native(id, run.camera, run.snap);
                // A framing that cannot be had for now is no fault of a shot that nobody sees.
                let is_shot = self.scene.camera(run.camera).is_some_and(|camera| camera.shot == Some(id));
                if !is_shot || self.is_shown(run.camera) {
                    ran?;
                }
            } else if stage.about().target.is_none_or(|target| self.scene.living(Some(target)).is_some()) {
                return Ok(Some((id, stage.wake() || run.snap)));
            }
        }
        self.keep_pull(run.camera);
        Ok(None)
    }

    /// Runs a native stage on behalf of a Lua one.
    pub fn run_stage(&mut self, id: StageId, camera: NodeId, snap: bool) -> Result<()> {
        // The Lua stage may have destroyed its own camera.
        self.scene.get(camera).ok_or_else(|| invalid!("the camera has been destroyed"))?;
        self.scene.require_camera(camera)?;
        self.cameras.stage_mut(id).into_iter().for_each(|stage| stage.owner = stage.owner.or(Some(camera)));
        self.run_native(id, camera, snap)
    }

    /// Whether a view shows a camera, or it is filmed though it is not live.
    fn is_shown(&self, camera: NodeId) -> bool {
        self.cameras.views.iter().any(|view| view.shows(camera))
            || self.cameras.witnesses.present.iter().any(|witness| witness.camera == camera)
    }

    fn run_native(&mut self, id: StageId, camera: NodeId, snap: bool) -> Result<()> {
        self.run_native_as(id, camera, snap, self.is_shown(camera))
    }

    pub fn run_native_as(&mut self, id: StageId, camera: NodeId, snap: bool, is_shown: bool) -> Result<()> {
        let Some(about) = self.cameras.stage(id).map(Stage::about) else { return Ok(()) };
        let guards = about.guards && self.scene.living(about.target).is_none();
        let subject = guards.then(|| self.cameras.subject_of(&self.scene, camera)).flatten();
        let mut sources = Vec::new();
        let cameras = about.cameras.to_vec();
        for source in cameras {
            self.aim(source);
            sources.push(self.state_of(source));
            if self.scene.has_jumped(source) {
                self.scene.mark_jump(camera);
            }
        }
        let aspect = self.aspect_of(camera);
        let safe = self.room_of(camera);
        let line = self.living_line();
        let seconds = self.clock.now().seconds();
        let dt = self.clock.dt();
        let is_watched = self.cameras.views.iter().any(|view| view.shows(camera) && view.shown.is_some() && !view.cut)
            || self.cameras.witnesses.of(Some(camera)).is_some();
        let scene = &mut self.scene;
        let casts = &*self.casts;
        let sources = &sources[..];
        let mut rig = StageContext {
            scene,
            casts,
            camera,
            aspect,
            safe,
            seconds,
            dt,
            snap,
            is_shown,
            is_watched,
            subject,
            sources,
            line,
        };
        self.cameras.stages.get_mut(id.0).map_or(Ok(()), |stage| stage.run(&mut rig))
    }
}

impl Cameras {
    /// Replaces `out` with the cameras that run in this tick: the enabled, the shown, and those that a stage reads.
    pub fn running(&self, scene: &Scene, out: &mut Vec<NodeId>) {
        out.clear();
        let runs = |id: &NodeId| {
            scene.camera(*id).is_some_and(|it| it.enabled)
                || self.views.iter().any(|it| it.shows(*id))
                || self.witnesses.present.iter().any(|it| it.camera == *id)
        };
        out.extend(scene.cameras().iter().copied().filter(runs));
        let mut needs = Vec::new();
        // The list grows as it is walked, since a camera that is only read may read others in turn.
        let mut next = 0;
        while let Some(id) = out.get(next).copied() {
            next += 1;
            for about in scene.camera(id).into_iter().flat_map(|camera| self.stages_of(camera)).map(Stage::about) {
                let carriers =
                    std::iter::successors(about.target.and_then(Target::node), |it| scene.get(*it)?.parent());
                needs.extend(carriers.filter(|node| scene.camera(*node).is_some()).map(|leader| (id, leader)));
                for source in about.cameras {
                    needs.push((id, *source));
                    out.extend((!out.contains(source)).then_some(*source));
                }
            }
        }
        if !needs.is_empty() {
            out.sort();
            put_leaders_first(out, &needs);
        }
    }
}

/// A camera that reads another runs after it, or it would be a tick behind. Each need is a camera and its leader.
fn put_leaders_first(cameras: &mut [NodeId], needs: &[(NodeId, NodeId)]) {
    if needs.iter().any(|(id, leader)| leader > id) {
        let mut ranks = BTreeMap::<NodeId, usize>::new();
        for (id, leader) in (0..limits::CHAIN).flat_map(|_| needs) {
            let least = ranks.get(leader).map_or(1, |rank| rank + 1);
            ranks.entry(*id).and_modify(|rank| *rank = least.max(*rank)).or_insert(least);
        }
        cameras.sort_by_key(|id| ranks.get(id).copied());
    }
}
