//! Fits several nodes in the picture.

use glam::{DQuat, DVec3};

use super::fit::{FILL, PointFit};
use super::{FramedPoints, Native, Setting, StageContext, StageInfo, required, setting};
use crate::engine::error::Result;
use crate::engine::math::damping::{Trail, trail};
use crate::engine::math::{Bounds, rotation};
use crate::engine::value::{Kind, NodeId, choice};

choice!(
    /// Whether the camera moves or zooms to fit them.
    Adjust { Dolly = "dolly", Zoom = "zoom" }
);

#[derive(Debug, Clone, PartialEq)]
pub struct Group {
    targets: Vec<NodeId>,
    /// The share of the picture that they take up.
    fill: f64,
    adjust: Adjust,
    damping: DVec3,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Memory {
    centre: Trail,
    /// The distance, or the zoom, that would have fitted them in the last tick.
    last_goal: f64,
    /// How far behind that the camera stayed.
    lag: f64,
    /// Where it left the camera.
    position: DVec3,
}

impl Default for Group {
    fn default() -> Group {
        Group { targets: Vec::new(), fill: 0.8, adjust: Adjust::Dolly, damping: DVec3::ZERO }
    }
}

impl Native for Group {
    type Memory = Memory;

    fn name(&self) -> &'static str {
        "group"
    }

    fn settings(&self) -> &'static [Setting<Self>] {
        const {
            &[
                required(setting!(targets, Kind::List(&Kind::Node))),
                setting!(fill, FILL),
                setting!(adjust, Kind::Choice(Adjust::NAMES)),
                setting!(damping, Kind::DAMPING),
            ]
        }
    }

    fn info(&self) -> StageInfo<'_> {
        StageInfo { actors: &self.targets, shown_count: self.targets.len(), ..StageInfo::default() }
    }

    fn framed(&self, memory: &Memory) -> Option<FramedPoints> {
        Some(FramedPoints { centre: memory.centre.goal, left: None })
    }

    fn run(&self, context: &mut StageContext, memory: &mut Memory) -> Result<()> {
        let living = self.targets.iter().filter(|id| context.scene.get(**id).is_some());
        let corners: Vec<DVec3> = living.flat_map(|id| context.measure().bounds(*id).corners()).collect();
        if corners.is_empty() {
            return Ok(());
        }
        let middle = Bounds::around(corners.iter().copied()).centre();
        let position = context.position();
        let centre = memory.centre.follow(middle, DQuat::IDENTITY, self.damping, context.damped_dt());

        // Unless an earlier stage or the script has moved the camera, it keeps its side rather than being dragged
        // round.
        let keeps_side = !context.snap && self.adjust == Adjust::Dolly && position.abs_diff_eq(memory.position, 1e-9);
        let facing = if keeps_side {
            context.rotation()
        } else {
            let direction = centre - position;
            context.without_spin(rotation::look(direction, DVec3::Y, context.rotation()), direction)
        };

        let optics = context.optics();
        let fit = PointFit::new(&corners, middle, facing, context.aspect, context.safe * self.fill);
        // Moving an orthographic camera changes no size, so it always zooms.
        let dollies = self.adjust == Adjust::Dolly && optics.slope > 0.0;
        let goal = if dollies {
            fit.distance(optics.slope, optics.near)
        } else if optics.slope == 0.0 {
            fit.half_height()
        } else {
            fit.slope(position.distance(centre))
        };
        memory.lag =
            if context.snap { 0.0 } else { trail(memory.lag, goal - memory.last_goal, self.damping.z, context.dt) };
        memory.last_goal = goal;
        let damped = goal - memory.lag;
        if dollies {
            context.set_pose(centre + facing * DVec3::Z * damped, facing);
            memory.position = context.position();
        } else {
            context.scene.set_rotation(context.camera, facing);
            // A slope is a half height at a depth of 1 m, so this serves both kinds of lens.
            context.zoom_to_show(damped, 1.0);
        }
        Ok(())
    }
}
