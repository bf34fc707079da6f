//! Keeps a camera out of solids, and its target in sight. `rigs.avoid`, an arm's `avoid` and live shots all use it.
//!
//! There are two methods. [`instant`] moves in at once, and [`smooth`] takes its time. Both only add a correction, so
//! the camera's own pose stays where the earlier stages want it.

mod anticipation;
mod boom;
mod for_shot;
mod instant;
mod log;
mod options;
mod request;
mod smooth;
mod sphere;

use std::borrow::Cow;

use glam::{DQuat, DVec3};

use super::{Native, Setting, StageContext, StageInfo, TargetPoint};
use crate::engine::error::Result;
use crate::engine::lens::Correction;
use crate::engine::math::rotation;
use crate::engine::scene::Filter;
use crate::engine::value::NodeId;
pub use for_shot::{ShotAvoid, ShotRequest};
use instant::Instant;
pub use log::AvoidLog;
pub use options::Avoid;
use request::AvoidRequest;
use smooth::Smooth;

/// An offset that changes by more than this many metres in one tick has been set, and is not being tweened.
const OFFSET_JUMP: f64 = 0.1;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Memory {
    /// Each of these two is None while the other is in use.
    instant: Option<Instant>,
    smooth: Option<Smooth>,
    /// The last tick's target, if it was a node.
    last_node: Option<NodeId>,
    last_offset: DVec3,
    /// Whether it was left out in the last tick, since nothing used its camera's picture.
    was_left_out: bool,
    /// The epoch in which it last corrected the camera.
    last_epoch: Option<u64>,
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
            if !memory.was_left_out {
                *memory = Memory { was_left_out: true, ..Memory::default() };
            }
            return;
        }
        // Nobody has seen where the camera was, so it goes to a clear place at once.
        let rig_snaps = context.snap;
        let epoch = context.scene.epoch();
        if memory.was_left_out || memory.last_epoch.is_some_and(|last| last + 1 < epoch) {
            *memory = Memory::default();
            context.snap = true;
        }
        memory.last_epoch = Some(epoch);
        self.correct_camera(context, memory, point, shoulder);
        context.snap = rig_snaps;
    }

    fn correct_camera(&self, context: &mut StageContext, memory: &mut Memory, point: TargetPoint, shoulder: DVec3) {
        let TargetPoint { target, offset } = point;
        let is_new_pivot = memory.last_node != target.node() || memory.last_offset.distance(offset) > OFFSET_JUMP;
        if is_new_pivot && let Some(smooth) = &mut memory.smooth {
            smooth.forget_pivot();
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
        let mut ignored = Cow::from(&always_ignored[..]);
        if !self.ignore.is_empty() {
            ignored.to_mut().extend(self.ignore.iter().filter(|id| scene.get(**id).is_some()));
        }
        let filter = Filter { layers: self.layers, ignore: &ignored };
        let request = AvoidRequest { pivot, wanted, facing, shoulder, may_skip_look: false };

        let outcome = if self.is_smooth() {
            memory.instant = None;
            memory.smooth.get_or_insert_default().run(self, context, &request, filter)
        } else {
            memory.smooth = None;
            memory.instant.get_or_insert_default().run(self, context, &request, filter, actor)
        };
        outcome.log(context);
        context.avoid_log.note_pull(context.camera, context.scene.epoch(), outcome.correction);
        if outcome.correction != Correction::NONE {
            context.correct(outcome.correction);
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
