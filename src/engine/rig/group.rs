//! Fits several nodes in the picture.

use glam::{DQuat, DVec2, DVec3};

use super::{About, Framed, Native, Setting, StageContext, needed, setting};
use crate::engine::error::Result;
use crate::engine::math::damping::{Trail, trail};
use crate::engine::math::{Bounds, rotation};
use crate::engine::value::{Kind, NodeId, Range, choice};

pub const FILL: Kind = Kind::Number(Range::new(0.01, 10.0, "a share of the picture, above 0"));

choice!(Adjust { Dolly = "dolly", Zoom = "zoom" });

#[derive(Debug, Clone, PartialEq)]
pub struct Group {
    targets: Vec<NodeId>,
    fill: f64,
    adjust: Adjust,
    damping: DVec3,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Memory {
    centre: Trail,
    /// The distance or the zoom that would fit them, and how far behind that it stayed.
    fit: f64,
    lag: f64,
    /// Where it left the camera.
    placed: DVec3,
}

impl Default for Group {
    fn default() -> Group {
        Group { targets: Vec::new(), fill: 0.8, adjust: Adjust::Dolly, damping: DVec3::ZERO }
    }
}

/// What it takes to fit some points, seen from a rotation, around a centre.
pub struct Fit {
    /// For each point: how far it lies toward the camera, and half the picture height that would just hold it.
    needs: Vec<(f64, f64)>,
}

impl Fit {
    /// `room` is the share of the picture's width and height that the points may fill.
    pub fn new(points: &[DVec3], centre: DVec3, facing: DQuat, aspect: f64, room: DVec2) -> Fit {
        let each = points.iter().map(|point| facing.inverse() * (*point - centre));
        Fit { needs: each.map(|p| (p.z, (p.x.abs() / (aspect * room.x)).max(p.y.abs() / room.y))).collect() }
    }

    fn most(&self, need: impl Fn(f64, f64) -> f64) -> f64 {
        self.needs.iter().map(|(toward, half)| need(*toward, *half)).fold(0.0, f64::max)
    }

    /// The least distance from the centre at which all are in the picture and beyond the near plane.
    pub fn distance(&self, slope: f64, near: f64) -> f64 {
        self.most(|toward, half| toward + (half / slope).max(near))
    }

    fn slope(&self, distance: f64) -> f64 {
        self.most(|toward, half| half / (distance - toward).max(1e-6))
    }

    pub fn half_height(&self) -> f64 {
        self.most(|_, half| half)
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
                needed(setting!(targets, Kind::List(&Kind::Node))),
                setting!(fill, FILL),
                setting!(adjust, Kind::Choice(Adjust::NAMES)),
                setting!(damping, Kind::DAMPING),
            ]
        }
    }

    fn about(&self) -> About<'_> {
        About { actors: &self.targets, shown: self.targets.len(), ..About::default() }
    }

    fn framed(&self, memory: &Memory) -> Option<Framed> {
        Some(Framed { centre: memory.centre.goal, left: None })
    }

    fn run(&self, rig: &mut StageContext, memory: &mut Memory) -> Result<()> {
        let living = self.targets.iter().filter(|id| rig.scene.get(**id).is_some());
        let corners: Vec<DVec3> = living.flat_map(|id| rig.measure().bounds(*id).corners()).collect();
        if corners.is_empty() {
            return Ok(());
        }
        let middle = Bounds::around(corners.iter().copied()).centre();
        let position = rig.position();
        // Unless an earlier stage or the script has moved it, it keeps its side rather than being dragged round.
        let unmoved = !rig.snap && self.adjust == Adjust::Dolly && position.abs_diff_eq(memory.placed, 1e-9);
        let centre = memory.centre.follow(middle, DQuat::IDENTITY, self.damping, rig.damped_dt());
        let facing = match unmoved {
            true => rig.rotation(),
            false => rig.steadied(rotation::look(centre - position, DVec3::Y, rig.rotation()), centre - position),
        };

        let optics = rig.optics();
        let fit = Fit::new(&corners, middle, facing, rig.aspect, rig.safe * self.fill);
        let dollies = self.adjust == Adjust::Dolly && optics.slope > 0.0;
        let goal = match () {
            () if dollies => fit.distance(optics.slope, optics.near),
            () if optics.slope == 0.0 => fit.half_height(),
            () => fit.slope(position.distance(centre)),
        };
        memory.lag = if rig.snap { 0.0 } else { trail(memory.lag, goal - memory.fit, self.damping.z, rig.dt) };
        memory.fit = goal;
        if dollies {
            rig.place(centre + facing * DVec3::Z * (goal - memory.lag), facing);
            memory.placed = rig.position();
        } else {
            rig.scene.set_rotation(rig.camera, facing);
            rig.show_height(goal - memory.lag, 1.0);
        }
        Ok(())
    }
}
