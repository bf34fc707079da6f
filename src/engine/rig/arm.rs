//! A camera on an arm that swings about its target: the arithmetic of `orbit` and `third_person`.

use glam::{DQuat, DVec3};

use super::avoid::{self, Avoid};
use super::{About, Native, Setting, StageContext, setting};
use crate::engine::error::Result;
use crate::engine::math::damping::{Trail, remaining};
use crate::engine::math::{lerp, rotation};
use crate::engine::value::{Kind, Range, Target, Value};

#[derive(Debug, Clone, PartialEq)]
pub struct Arm {
    target: Option<Target>,
    /// From the target to the pivot, in the target's own axes.
    offset: DVec3,
    distance: f64,
    azimuth: f64,
    elevation: f64,
    /// Metres to the camera's right.
    shoulder: f64,
    damping: DVec3,
    /// As it was given, and what that stands for.
    avoid: (Value, Option<Avoid>),
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Memory {
    pivot: Trail,
    length: f64,
    avoid: avoid::Memory,
}

impl Default for Arm {
    fn default() -> Arm {
        let (target, offset, azimuth, elevation, shoulder, damping) = Default::default();
        Arm { target, offset, distance: 5.0, azimuth, elevation, shoulder, damping, avoid: (Value::Bool(false), None) }
    }
}

const AVOID: Setting<Arm> = Setting {
    name: "avoid",
    kind: Kind::Other,
    is_needed: false,
    get: |arm, _| arm.avoid.0.clone(),
    set: |arm, scene, given| Avoid::of_arm(given, scene).map(|avoid| arm.avoid = (given.clone(), avoid)),
};

impl Native for Arm {
    type Memory = Memory;

    fn name(&self) -> &'static str {
        "arm"
    }

    fn settings(&self) -> &'static [Setting<Self>] {
        const {
            &[
                setting!(target, Kind::MAYBE_TARGET),
                setting!(offset, Kind::Vec3),
                setting!(distance, Kind::NOT_NEGATIVE),
                setting!(azimuth, Kind::NUMBER),
                setting!(elevation, Kind::Number(Range::ELEVATION)),
                setting!(shoulder, Kind::NUMBER),
                setting!(damping, Kind::DAMPING),
                AVOID,
            ]
        }
    }

    fn about(&self) -> About<'_> {
        About { target: self.target, offset: self.offset, ..About::default() }
    }

    /// Only the pivot and the arm's length are damped, so however the target moves, the camera keeps its angles.
    fn run(&self, rig: &mut StageContext, memory: &mut Memory) -> Result<()> {
        let Some(target) = rig.scene.living(self.target) else { return Ok(()) };
        let goal = rig.scene.locate_offset(target, self.offset);
        let dt = rig.damped_dt();
        let pivot = memory.pivot.follow(goal, DQuat::IDENTITY, self.damping, dt);
        memory.length = lerp(self.distance, memory.length, dt.map_or(0.0, |dt| remaining(self.damping.z, dt)));
        let turn = rotation::from_euler(DVec3::new(-self.elevation, self.azimuth, 0.0));
        rig.place(pivot + turn * DVec3::new(self.shoulder, 0.0, memory.length), turn);
        match &self.avoid.1 {
            Some(avoid) => avoid.guard(rig, &mut memory.avoid, (target, self.offset), turn * DVec3::X * self.shoulder),
            None => memory.avoid = Default::default(),
        }
        Ok(())
    }
}
