//! What happens to a camera before and after the stages of its rig run.

use glam::DVec3;

use super::{Cameras, play_chan};
use crate::engine::actions::RunningImpulse;
use crate::engine::clock::Clock;
use crate::engine::lens::Correction;
use crate::engine::math::{Pose, noise, rotation};
use crate::engine::rig::{self, Stage};
use crate::engine::scene::{Camera, LastRigRun, Scene, TickCorrection};
use crate::engine::value::{NodeId, Target};

/// How fast the noise of an impulse changes, in its units a second.
const SHAKE_SPEED: f64 = 19.0;
/// An impulse reaches its full strength in 1 over this many seconds.
const SHAKE_ATTACK: f64 = 60.0;
/// How far an impulse of strength 1 moves and turns a camera.
const SHAKE_METRES: f64 = 0.12;
const SHAKE_DEGREES: f64 = 3.0;

/// How far a camera's rig has run in this tick.
#[derive(Debug, Clone, Copy)]
pub struct RigRun {
    pub camera: NodeId,
    /// Whether the stages must skip their damping.
    pub snap: bool,
    /// The index of the stage that runs next.
    pub next: usize,
    /// What the camera goes back to if a stage fails.
    pose_before: Pose,
    correction_before: Correction,
}

impl Cameras {
    /// Plays a camera's file and shakes it. Returns None if it has no stages to run after that.
    pub fn begin_rig(
        &self,
        scene: &mut Scene,
        clock: &Clock,
        id: NodeId,
        impulses: &[RunningImpulse],
        aspect: impl FnOnce(&Scene) -> f64,
    ) -> Option<RigRun> {
        let camera = scene.camera(id)?;
        let epoch = scene.epoch();
        let is_correction_recent = camera.correction.epoch + 1 >= epoch;
        let correction_before = if is_correction_recent { camera.correction.total } else { Correction::NONE };
        let pose_before = scene.local(id);
        if self.stages_of(camera).any(|stage| stage.has_failed) {
            freeze(scene, id, correction_before);
            return None;
        }
        play_chan(scene, clock, id, aspect);
        for impulse in impulses {
            let shake = shake_at(scene, id, impulse);
            rig::correct(scene, id, shake);
        }

        let camera = scene.camera(id)?;
        camera.stages().next()?;
        let teleports = self.count_teleports(scene, id, camera);
        let last_run = scene.camera_mut(id)?.last_rig_run.replace(LastRigRun { epoch, teleports });
        let ran_last_tick = last_run.is_some_and(|run| run.epoch + 1 == epoch);
        // The count also changes with a new target that was teleported long ago.
        let has_teleported = last_run.is_some_and(|run| run.teleports != teleports) && scene.has_any_jumped_lately();
        if has_teleported && ran_last_tick && scene.has_any_jumped() {
            scene.mark_jump(id);
        }
        Some(RigRun { camera: id, snap: !ran_last_tick || has_teleported, next: 0, pose_before, correction_before })
    }

    /// A number that changes whenever a camera, or anything that its stages follow, is teleported.
    fn count_teleports(&self, scene: &Scene, id: NodeId, camera: &Camera) -> u32 {
        if !scene.has_any_ever_teleported() {
            return 0;
        }
        let own = scene.teleports(Some(Target::Node(id)));
        self.stages_of(camera).fold(own, |count, stage| count.wrapping_add(stage.teleports(scene)))
    }

    /// Turns off the stage that has just failed. Until a save, its camera stays as it was before this tick.
    pub fn fail_rig(&mut self, scene: &mut Scene, run: RigRun) {
        let failed = scene.camera(run.camera).and_then(|camera| camera.stages().nth(run.next.saturating_sub(1)));
        let Some(failed) = failed else { return };
        if let Some(stage) = self.stage_mut(failed) {
            stage.has_failed = true;
        }
        *scene.pose_mut(run.camera) = run.pose_before;
        freeze(scene, run.camera, run.correction_before);
    }

    /// Forgets how a camera was corrected in earlier ticks, since nothing takes its picture.
    pub fn forget_corrections(&mut self, scene: &mut Scene, id: NodeId) {
        self.avoid_log.forget(id);
        let epoch = scene.epoch();
        if let Some(camera) = scene.camera_mut(id).filter(|camera| camera.correction.epoch != epoch) {
            camera.correction = TickCorrection::NONE;
        }
    }

    /// A camera that `avoid` had pulled in stays in when its target is destroyed, rather than springing back.
    pub fn keep_pull(&mut self, scene: &mut Scene, id: NodeId) {
        let Some(camera) = scene.camera(id) else { return };
        let epoch = scene.epoch();
        let has_lost_target = |stage: &Stage| stage.info().target.is_some_and(|it| scene.living(Some(it)).is_none());
        if let Some(pull) = self.avoid_log.lapsed_pull(id, epoch)
            && self.stages_of(camera).any(has_lost_target)
        {
            rig::correct(scene, id, pull);
            self.avoid_log.note_pull(id, epoch, pull);
        }
    }
}

/// How an impulse moves a camera. It fades with the square of the time that is left, and with distance.
fn shake_at(scene: &Scene, camera: NodeId, running: &RunningImpulse) -> Correction {
    let &RunningImpulse { ref impulse, seconds, share } = running;
    let distance = impulse.position.map_or(0.0, |position| position.distance(scene.position(camera)));
    let decay = (1.0 - share).powi(2);
    let attack = (seconds * SHAKE_ATTACK).min(1.0);
    let force = impulse.strength * decay * attack / (1.0 + (distance / impulse.radius).powi(2));
    let wave = |channels: [u64; 3]| DVec3::from_array(channels.map(|channel| noise(seconds * SHAKE_SPEED, channel)));
    Correction {
        position: wave([0, 1, 2]) * force * SHAKE_METRES,
        rotation: rotation::from_euler(wave([3, 4, 5]) * force * SHAKE_DEGREES),
        fov: 0.0,
    }
}

/// Keeps a camera still for this tick, with the correction that it had.
fn freeze(scene: &mut Scene, id: NodeId, correction: Correction) {
    let epoch = scene.epoch();
    if let Some(camera) = scene.camera_mut(id) {
        camera.correction = TickCorrection { epoch, total: correction };
        camera.frozen_epoch = epoch;
    }
}
