//! What directs the cameras: the stages of their rigs, and the views that choose and blend them.
//!
//! A camera itself is a node of the scene.

mod aim;
mod rigs;
mod state;

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::engine::edit::{self, Fired, Missed, player};
use crate::engine::error::{Result, ensure};
use crate::engine::limits;
use crate::engine::math::Bounds;
use crate::engine::rig::Stage;
use crate::engine::scene::{Arena, Camera};
use crate::engine::value::{Key, NodeId, StageId, Target, Text, Value};
use crate::engine::views::{View, Witnesses, sides};
pub use rigs::RigRun;

#[derive(Debug, Clone, PartialEq)]
pub struct Cameras {
    /// The line of action's two ends.
    pub line: Option<[Target; 2]>,
    pub sides: sides::Sides,
    pub stages: Arena<Stage>,
    pub views: Vec<View>,
    /// Counts the times that a camera was turned on.
    pub turn_ons: i64,
    /// The count of nodes, and the box round them, for a main view that has no camera.
    pub overview: Option<(usize, Bounds)>,
    /// Each sequence's edit, and the playing one's at work.
    pub edits: BTreeMap<Text, Rc<edit::Edit>>,
    pub cutting: Option<player::Cutting>,
    /// The cues that a sequence has ended without, in this tick.
    pub missed: Vec<Missed>,
    pub witnesses: Witnesses,
}

impl Default for Cameras {
    fn default() -> Cameras {
        let (line, stages, turn_ons, overview, edits, cutting, missed, witnesses) = Default::default();
        Cameras {
            line,
            sides: sides::Sides::default(),
            stages,
            views: vec![View::new("main".into())],
            turn_ons,
            overview,
            edits,
            cutting,
            missed,
            witnesses,
        }
    }
}

impl Cameras {
    pub fn begin_tick(&mut self) {
        self.views.iter_mut().for_each(View::begin_tick);
        self.cutting.iter_mut().for_each(|cutting| cutting.fired = None);
        self.missed.clear();
    }

    /// The edit's entry that has come in this tick.
    pub fn fired(&self) -> Option<&Fired> {
        self.cutting.as_ref()?.fired.as_ref()
    }

    /// Comments may have moved the lines of the top level's edits.
    pub fn take_sources(&mut self, top: &Cameras) {
        for (name, edit) in self.edits.iter_mut().filter(|(_, edit)| edit.is_top_level) {
            top.edits.get(name).into_iter().for_each(|own| *edit = own.clone());
        }
    }

    pub fn settle(&mut self) {
        self.stages.settle(Key::default());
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

    pub fn bytes_beyond(&self, other: &Cameras) -> usize {
        // A native stage keeps its options and its memory in a box.
        self.stages.bytes_beyond(&other.stages)
            + 1000 * self.stages.unshared(&other.stages).count()
            + size_of_val(&*self.views)
    }

    pub fn stage_count(&self) -> usize {
        self.stages.alive()
    }

    pub fn stages_of<'a>(&'a self, camera: &'a Camera) -> impl Iterator<Item = &'a Stage> {
        camera.stages().filter_map(|id| self.stage(id))
    }

    pub fn push_stage(&mut self, stage: Stage) -> Result<StageId> {
        ensure!(self.stages.alive() < limits::STAGES, "over the limit of {} rig stages", limits::STAGES);
        Ok(StageId(self.stages.push(stage)))
    }

    pub fn remove_stage(&mut self, id: StageId) {
        self.stages.remove(id.0);
    }

    /// Makes the present state of the stages from this one on the one that they are reset to.
    pub fn settle_stage(&mut self, id: StageId) {
        self.stages.settle(id.0);
    }

    pub fn reset_stage(&mut self, id: StageId, camera: NodeId) {
        if let (Some(initial), Some(stage)) = (self.stages.initial(id.0).cloned(), self.stages.get_mut(id.0)) {
            *stage = initial;
            stage.owner = Some(camera);
        }
    }

    /// The first option that a stage's constructor must be given, and was not.
    pub fn missing_option(&self, id: StageId, options: &Value) -> Option<&'static str> {
        self.stage(id)?.needs().find(|name| options.field(name).is_nil())
    }
}
