//! A camera on an arm that swings about its target: the arithmetic of `orbit` and `third_person`.

use glam::DVec3;

use super::{Avoid, Memory, Rig};
use crate::math::damping::{remaining, trail_axes};
use crate::math::{lerp, rotation};
use crate::value::Target;

#[derive(Debug, Clone)]
pub struct Arm {
    /// From the target to the pivot, in the target's own axes.
    pub offset: DVec3,
    pub distance: f64,
    pub azimuth: f64,
    pub elevation: f64,
    /// Metres to the camera's right.
    pub shoulder: f64,
    pub damping: DVec3,
    pub avoid: bool,
}

impl Default for Arm {
    fn default() -> Arm {
        let (offset, azimuth, elevation, shoulder, damping, avoid) = Default::default();
        Arm { offset, distance: 5.0, azimuth, elevation, shoulder, damping, avoid }
    }
}

impl Arm {
    /// Only the pivot and the arm's length are damped, so however the target moves, the camera keeps its angles.
    pub(super) fn run(&self, rig: &mut Rig, target: Target, memory: &mut Memory) {
        let goal = rig.scene.locate_offset(target, self.offset);
        // `avoid` keeps to other parts of the memory.
        let length = &mut memory.seen.z;
        if rig.snap {
            (memory.lag, *length) = (DVec3::ZERO, self.distance);
        } else {
            memory.lag = trail_axes(memory.lag, goal - memory.goal, self.damping, rig.dt);
            *length = lerp(self.distance, *length, remaining(self.damping.z, rig.dt));
        }
        memory.goal = goal;
        let turn = rotation::from_euler(DVec3::new(-self.elevation, self.azimuth, 0.0));
        rig.place(goal - memory.lag + turn * DVec3::new(self.shoulder, 0.0, *length), turn);
        if self.avoid {
            Avoid { offset: self.offset, ..Avoid::default() }.run(rig, Some(target), memory);
        }
    }
}
