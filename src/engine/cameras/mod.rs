//! What moves a camera: the stages of its rig, its `aim`, and the file that it plays.
//!
//! A camera itself is a node of the scene. Which camera is live is the business of `views`.

mod aim;
mod awake;
mod chan;
mod order;
mod rigs;
mod state;

use crate::engine::error::{Result, ensure};
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::rig::{AvoidLog, Stage};
use crate::engine::scene::{Arena, Camera, Scene};
use crate::engine::value::{Key, NodeId, StageId, Target, Value};
pub use aim::{aim_all, aim_at_once, aim_node, set_aim};
use awake::AwakeCameras;
pub use chan::play_chan;
pub use rigs::RigRun;

/// Roughly the bytes of a native stage's options and memory, which lie in a box.
const BOXED_STAGE_BYTES: usize = 1000;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Cameras {
    /// The two ends of the line of action.
    pub line: Option<[Target; 2]>,
    pub stages: Arena<Stage>,
    pub avoid_log: AvoidLog,
    /// How many times a camera has been enabled. It breaks ties of priority.
    pub times_enabled: i64,
    pub awake: AwakeCameras,
    /// The cameras whose pictures a replay leaves out: see `world/unfilmed.rs`.
    pub unfilmed: Vec<UnfilmedCamera>,
    /// The last epoch in which the rigs began to run.
    pub rigs_epoch: u64,
    /// Whether a game is running this tick.
    pub is_hosted: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct UnfilmedCamera {
    pub camera: NodeId,
    /// When it went live.
    pub since: Time,
}

impl Cameras {
    pub fn unfilmed_since(&self, camera: NodeId) -> Option<Time> {
        self.unfilmed.iter().find(|it| it.camera == camera).map(|it| it.since)
    }

    pub fn leave_unfilmed(&mut self, camera: NodeId, now: Time) {
        if self.unfilmed_since(camera).is_none() {
            self.unfilmed.push(UnfilmedCamera { camera, since: now });
        }
    }

    /// Makes the present state of every stage the one that it is reset to.
    pub fn record_initial(&mut self) {
        self.stages.record_initial(Key::default());
    }

    /// Whether this tick's rigs have run, or are running.
    pub fn have_rigs_begun(&self, scene: &Scene) -> bool {
        self.rigs_epoch == scene.epoch()
    }

    /// The line of action, unless one of its ends has been destroyed.
    pub fn living_line(&self, scene: &Scene) -> Option<[Target; 2]> {
        self.line.filter(|ends| ends.iter().all(|end| scene.living(Some(*end)).is_some()))
    }

    pub fn stage(&self, id: StageId) -> Option<&Stage> {
        self.stages.get(id.0)
    }

    pub fn stage_mut(&mut self, id: StageId) -> Option<&mut Stage> {
        self.stages.get_mut(id.0)
    }

    /// In order of creation.
    pub fn stages(&self) -> impl Iterator<Item = (StageId, &Stage)> {
        self.stages.iter().map(|(key, stage)| (StageId(key), stage))
    }

    pub fn stage_count(&self) -> usize {
        self.stages.alive()
    }

    pub fn stages_of<'a>(&'a self, camera: &'a Camera) -> impl Iterator<Item = &'a Stage> {
        camera.stages().filter_map(|id| self.stage(id))
    }

    /// The stage that frames a camera which `shots` made.
    pub fn shot_stage_of(&self, scene: &Scene, camera: NodeId) -> Option<&Stage> {
        self.stage(scene.camera(camera)?.shot?)
    }

    /// The actors that a camera's stages name.
    pub fn actors_of(&self, camera: &Camera) -> Vec<NodeId> {
        self.stages_of(camera).flat_map(|stage| stage.info().actors).copied().collect()
    }

    pub fn push_stage(&mut self, stage: Stage) -> Result<StageId> {
        ensure!(self.stages.alive() < limits::STAGES, "over the limit of {} rig stages", limits::STAGES);
        Ok(StageId(self.stages.push(stage)))
    }

    pub fn remove_stage(&mut self, id: StageId) {
        self.stages.remove(id.0);
    }

    /// Makes the present state of this stage, and of all newer ones, the one that they are reset to.
    pub fn record_initial_stage(&mut self, id: StageId) {
        self.stages.record_initial(id.0);
    }

    pub fn reset_stage(&mut self, id: StageId, camera: NodeId) {
        let Some(initial) = self.stages.initial(id.0).cloned() else { return };
        if let Some(stage) = self.stages.get_mut(id.0) {
            *stage = initial;
            stage.owner = Some(camera);
        }
    }

    /// The first option that a stage's constructor must be given, and was not.
    pub fn missing_option(&self, id: StageId, options: &Value) -> Option<&'static str> {
        self.stage(id)?.required_options().find(|name| options.field(name).is_nil())
    }

    /// About how many bytes it takes beyond what it shares with an earlier copy.
    pub fn bytes_beyond(&self, earlier: &Cameras) -> usize {
        self.stages.bytes_beyond(&earlier.stages) + BOXED_STAGE_BYTES * self.stages.unshared(&earlier.stages).count()
    }
}
