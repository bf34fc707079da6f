//! Keeps a camera at an offset from its target.

use glam::{DQuat, DVec3};

use super::{Native, Setting, StageContext, StageInfo, required, setting};
use crate::engine::error::Result;
use crate::engine::math::SteadyYaw;
use crate::engine::math::damping::Trail;
use crate::engine::value::{Kind, Target, choice};

choice!(
    /// The axes in which an offset is given.
    Axes { World = "world", Yaw = "yaw", Target = "target" }
);

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Follow {
    target: Option<Target>,
    offset: DVec3,
    damping: DVec3,
    /// The axes of `offset` and of `damping`.
    frame: Axes,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Memory {
    trail: Trail,
    /// Present only while the axes are `yaw`.
    yaw: Option<SteadyYaw>,
}

impl Native for Follow {
    type Memory = Memory;

    fn name(&self) -> &'static str {
        "follow"
    }

    fn settings(&self) -> &'static [Setting<Self>] {
        const {
            &[
                required(setting!(target, Kind::MAYBE_TARGET)),
                setting!(offset, Kind::Vec3),
                setting!(damping, Kind::DAMPING),
                setting!(frame, Kind::Choice(Axes::NAMES)),
            ]
        }
    }

    fn info(&self) -> StageInfo<'_> {
        StageInfo { target: self.target, ..StageInfo::default() }
    }

    fn run(&self, context: &mut StageContext, memory: &mut Memory) -> Result<()> {
        let Some(target) = context.scene.living(self.target) else { return Ok(()) };
        let last_yaw = memory.yaw.take();
        let axes = match self.frame {
            Axes::World => DQuat::IDENTITY,
            Axes::Yaw => {
                let dt = if last_yaw.is_some() { context.damped_dt() } else { None };
                let yaw = memory.yaw.insert(last_yaw.unwrap_or_default());
                yaw.follow(context.scene.heading_of(target), dt)
            }
            Axes::Target => context.scene.heading_of(target),
        };
        let goal = context.scene.locate(target) + axes * self.offset;
        let position = memory.trail.follow(goal, axes, self.damping, context.damped_dt());
        context.scene.set_position(context.camera, position);
        Ok(())
    }
}
