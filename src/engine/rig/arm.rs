//! A camera on an arm that swings about its target: the arithmetic of `orbit` and `third_person`.

use glam::{DQuat, DVec3};

use super::avoid::{self, Avoid};
use super::{Native, Setting, StageContext, StageInfo, TargetPoint, setting};
use crate::engine::error::Result;
use crate::engine::math::damping::{Trail, remaining};
use crate::engine::math::lerp;
use crate::engine::math::rotation::LastEuler;
use crate::engine::value::{Kind, Range, Target, Value};

#[derive(Debug, Clone, PartialEq)]
pub struct Arm {
    target: Option<Target>,
    /// From the target to the pivot, in the target's own axes.
    offset: DVec3,
    /// Metres from the pivot.
    distance: f64,
    /// Degrees about Y, from +Z.
    azimuth: f64,
    /// Degrees above the pivot.
    elevation: f64,
    /// Metres to the camera's right.
    shoulder: f64,
    damping: DVec3,
    /// The option `avoid` as the script gave it, which is how it reads back.
    avoid_as_given: Value,
    avoid: Option<Avoid>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Memory {
    pivot: Trail,
    /// The damped `distance`.
    length: f64,
    facing: LastEuler,
    /// Present only while it has `avoid`.
    avoid: Option<avoid::Memory>,
}

impl Default for Arm {
    fn default() -> Arm {
        Arm {
            target: None,
            offset: DVec3::ZERO,
            distance: 5.0,
            azimuth: 0.0,
            elevation: 0.0,
            shoulder: 0.0,
            damping: DVec3::ZERO,
            avoid_as_given: Value::Bool(false),
            avoid: None,
        }
    }
}

const AVOID: Setting<Arm> = Setting {
    name: "avoid",
    kind: Kind::Other,
    is_required: false,
    get: |arm, _| arm.avoid_as_given.clone(),
    set: |arm, scene, given| {
        arm.avoid = Avoid::for_arm(given, scene)?;
        arm.avoid_as_given = given.clone();
        Ok(())
    },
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

    fn info(&self) -> StageInfo<'_> {
        StageInfo { target: self.target, offset: self.offset, ..StageInfo::default() }
    }

    /// Only the pivot and the arm's length are damped, so however the target moves, the camera keeps its angles.
    fn run(&self, context: &mut StageContext, memory: &mut Memory) -> Result<()> {
        let Some(target) = context.scene.living(self.target) else { return Ok(()) };
        let goal = context.scene.locate_offset(target, self.offset);
        let dt = context.damped_dt();
        let pivot = memory.pivot.follow(goal, DQuat::IDENTITY, self.damping, dt);
        if memory.length != self.distance {
            let kept = dt.map_or(0.0, |dt| remaining(self.damping.z, dt));
            memory.length = lerp(self.distance, memory.length, kept);
        }
        let facing = memory.facing.rotation(DVec3::new(-self.elevation, self.azimuth, 0.0));
        context.set_pose(pivot + facing * DVec3::new(self.shoulder, 0.0, memory.length), facing);

        match &self.avoid {
            Some(avoid) => {
                let point = TargetPoint { target, offset: self.offset };
                avoid.keep_in_sight(
                    context,
                    memory.avoid.get_or_insert_default(),
                    point,
                    facing * DVec3::X * self.shoulder,
                );
            }
            None => memory.avoid = None,
        }
        Ok(())
    }
}
