//! Keeps a camera out of solids, and its target in sight. `rigs.avoid`, an arm's `avoid` and live shots all use it.
//!
//! There are two methods. [`instant`] moves in at once, and [`smooth`] takes its time. Both only add a correction, so
//! the camera's own pose stays where the earlier stages want it.

mod anticipation;
mod boom;
mod instant;
mod log;
mod options;
mod request;
mod smooth;
mod sphere;

use glam::{DQuat, DVec3};

use super::{Native, Setting, StageContext, StageInfo, TargetPoint};
use crate::engine::error::Result;
use crate::engine::lens::Correction;
use crate::engine::math::rotation;
use crate::engine::scene::Filter;
use crate::engine::value::NodeId;
use instant::Instant;
pub use log::AvoidLog;
pub use options::Avoid;
use request::{AvoidRequest, Outcome};
use smooth::Smooth;

/// An offset that changes by more than this many metres in one tick has been set, and is not being tweened.
const OFFSET_JUMP: f64 = 0.1;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Memory {
    /// Each of these two is reset while the other is in use.
    instant: Instant,
    smooth: Smooth,
    /// The last tick's target, if it was a node.
    last_node: Option<NodeId>,
    last_offset: DVec3,
    /// Whether it was left out in the last tick, since nothing used its camera's picture.
    was_left_out: bool,
}

/// What a live shot asks of avoidance.
pub struct ShotRequest<'a> {
    /// The point that must stay in sight.
    pub pivot: DVec3,
    /// None while the shot ignores solids. Avoidance then only keeps track of the camera's motion.
    pub solids: Option<Filter<'a>>,
    /// The nearest that the camera comes to the pivot, in metres.
    pub min_distance: f64,
    /// The nearest that it comes to surfaces.
    pub radius: f64,
}

impl Native for Avoid {
    type Memory = Memory;

    fn name(&self) -> &'static str {
        "avoid"
    }

    fn settings(&self) -> &'static [Setting<Self>] {
        options::SETTINGS
    }

    fn info(&self) -> StageInfo<'_> {
        StageInfo { target: self.target, follows_subject: true, ..StageInfo::default() }
    }

    fn run(&self, context: &mut StageContext, memory: &mut Memory) -> Result<()> {
        let own_target = context.scene.living(self.target).map(|target| TargetPoint { target, offset: DVec3::ZERO });
        if let Some(TargetPoint { target, offset }) = own_target.or(context.subject) {
            self.keep_in_sight(context, memory, TargetPoint { target, offset: offset + self.offset }, DVec3::ZERO);
        }
        Ok(())
    }
}

impl Avoid {
    /// Corrects the camera so that it sees a point. `shoulder` is the camera's sideways offset, in the world's axes.
    pub(super) fn keep_in_sight(
        &self,
        context: &mut StageContext,
        memory: &mut Memory,
        point: TargetPoint,
        shoulder: DVec3,
    ) {
        if !context.is_picture_used {
            memory.was_left_out = true;
            return;
        }
        // Nobody has seen where the camera was, so it goes to a clear place at once.
        let rig_snaps = context.snap;
        if memory.was_left_out {
            *memory = Memory::default();
            context.snap = true;
        }
        self.correct_camera(context, memory, point, shoulder);
        context.snap = rig_snaps;
    }

    fn correct_camera(&self, context: &mut StageContext, memory: &mut Memory, point: TargetPoint, shoulder: DVec3) {
        let TargetPoint { target, offset } = point;
        if memory.last_node != target.node() || memory.last_offset.distance(offset) > OFFSET_JUMP {
            memory.smooth.forget_pivot();
        }
        memory.last_node = target.node();
        memory.last_offset = offset;

        let scene = &*context.scene;
        let pivot = scene.locate_offset(target, offset);
        let wanted = context.position() + context.correction().position;
        if (wanted - pivot).try_normalize().is_none() {
            return;
        }
        let facing = rotation_after_aim(context, wanted);
        let actor = target.node().map(|id| scene.actor_of(id));
        let always_ignored = [actor.unwrap_or(context.camera), context.camera];
        let ignored = always_ignored.iter().chain(&self.ignore).copied();
        let ignored: Vec<NodeId> = ignored.filter(|id| scene.get(*id).is_some()).collect();
        let filter = Filter { layers: self.layers, ignore: &ignored };
        let request = AvoidRequest { pivot, wanted, facing, shoulder };

        let outcome = if self.is_smooth() {
            memory.instant = Instant::default();
            memory.smooth.run(self, context, &request, Some(filter))
        } else {
            memory.smooth = Smooth::default();
            memory.instant.run(self, context, &request, filter, actor)
        };
        self.log(context, memory, &outcome);
        context.avoid_log.note_pull(context.camera, context.scene.epoch(), outcome.correction);
        if outcome.correction != Correction::NONE {
            context.correct(outcome.correction);
        }
    }

    /// How far a shot's camera must move. The shot makes the correction itself, since it also changes its lens.
    pub fn shift_for_shot(context: &mut StageContext, memory: &mut Memory, shot: &ShotRequest) -> DVec3 {
        let avoid = Avoid::for_shot(shot.radius, shot.min_distance);
        let request = AvoidRequest {
            pivot: shot.pivot,
            wanted: context.position(),
            facing: context.rotation(),
            shoulder: DVec3::ZERO,
        };
        let outcome = memory.smooth.run(&avoid, context, &request, shot.solids);
        avoid.log(context, memory, &outcome);
        outcome.correction.position
    }

    /// Notes what `check` needs to know.
    fn log(&self, context: &mut StageContext, memory: &Memory, outcome: &Outcome) {
        let epoch = context.scene.epoch();
        if outcome.has_jumped {
            context.avoid_log.note_jump(context.camera, epoch);
        }
        if memory.smooth.is_waiting(self.min_time) {
            context.avoid_log.note_wait(context.camera, epoch);
        }
    }
}

/// The rotation that the camera will have at `position` once its `aim`, which runs after the rig, has turned it.
fn rotation_after_aim(context: &StageContext, position: DVec3) -> DQuat {
    let scene = &*context.scene;
    let aim = &scene[context.camera].aim;
    match scene.living(aim.target()) {
        Some(target) => {
            rotation::look(scene.locate_offset(target, aim.offset) - position, DVec3::Y, context.rotation())
        }
        None => context.rotation(),
    }
}
