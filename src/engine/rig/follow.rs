//! Keeps a camera at an offset from its target.

use glam::{DQuat, DVec3};

use super::{About, Native, Setting, StageContext, needed, setting};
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
    frame: Axes,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Memory {
    trail: Trail,
    /// None while the frame is not the yaw.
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
                needed(setting!(target, Kind::MAYBE_TARGET)),
                setting!(offset, Kind::Vec3),
                setting!(damping, Kind::DAMPING),
                setting!(frame, Kind::Choice(Axes::NAMES)),
            ]
        }
    }

    fn about(&self) -> About<'_> {
        About { target: self.target, ..About::default() }
    }

    fn run(&self, rig: &mut StageContext, memory: &mut Memory) -> Result<()> {
        let Some(target) = rig.scene.living(self.target) else { return Ok(()) };
        let last_yaw = memory.yaw.take();
        let frame = match self.frame {
            Axes::World => DQuat::IDENTITY,
            Axes::Yaw => {
                let dt = last_yaw.and(rig.damped_dt());
                memory.yaw.insert(last_yaw.unwrap_or_default()).follow(rig.scene.heading_of(target), dt)
            }
            Axes::Target => rig.scene.heading_of(target),
        };
        let goal = rig.scene.locate(target) + frame * self.offset;
        rig.scene.set_position(rig.camera, memory.trail.follow(goal, frame, self.damping, rig.damped_dt()));
        Ok(())
    }
}
