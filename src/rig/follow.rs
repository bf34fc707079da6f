//! The stages that place a camera: at an offset from a target, or on a path beside it.

use glam::{DQuat, DVec3};

use super::{Memory, Rig};
use crate::math::damping::trail_axes;
use crate::math::rotation;
use crate::value::{NodeId, Target, choice};

choice!(
    /// The axes in which an offset is given.
    FollowFrame { World = "world", Yaw = "yaw", Target = "target" }
);

/// Where the camera is when it trails `goal`, with each damping along an axis of `frame`.
fn trailing(rig: &Rig, goal: DVec3, frame: DQuat, damping: DVec3, memory: &mut Memory) -> DVec3 {
    let into = frame.inverse();
    memory.lag = match rig.snap {
        true => DVec3::ZERO,
        false => frame * trail_axes(into * memory.lag, into * (goal - memory.goal), damping, rig.dt),
    };
    memory.goal = goal;
    goal - memory.lag
}

#[derive(Debug, Clone, Default)]
pub struct Follow {
    pub offset: DVec3,
    pub damping: DVec3,
    pub frame: FollowFrame,
}

impl Follow {
    pub(super) fn run(&self, rig: &mut Rig, target: Target, memory: &mut Memory) {
        let frame = match self.frame {
            FollowFrame::World => DQuat::IDENTITY,
            FollowFrame::Yaw => rotation::yaw_of(rig.scene.heading_of(target)),
            FollowFrame::Target => rig.scene.heading_of(target),
        };
        let position = trailing(rig, rig.scene.locate(target) + frame * self.offset, frame, self.damping, memory);
        rig.scene.set_position(rig.camera, position);
    }
}

#[derive(Debug, Clone, Default)]
pub struct Track {
    pub path: Option<NodeId>,
    /// Metres along the path, ahead of the point nearest to the target.
    pub lead: f64,
    /// In the path's own axes.
    pub offset: DVec3,
    pub damping: DVec3,
}

impl Track {
    pub(super) fn run(&self, rig: &mut Rig, target: Target, memory: &mut Memory) {
        let Some(curve) = self.path.and_then(|path| rig.scene.curve(path)) else { return };
        // The distance along the path is what is damped, so that the camera never leaves its rails.
        let mut goal = curve.distance_at(curve.nearest(rig.scene.locate(target))) + self.lead;
        if curve.closed && !rig.snap {
            goal += ((memory.goal.z - goal) / curve.length()).round() * curve.length();
        }
        let along = trailing(rig, DVec3::Z * goal, DQuat::IDENTITY, self.damping, memory).z;
        let point = curve.point_at(along);
        rig.scene.set_position(rig.camera, curve.position(point) + curve.rotation(point) * self.offset);
    }
}
