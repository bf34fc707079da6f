//! Fits several nodes in the picture.

use glam::{DQuat, DVec2, DVec3};

use super::{Memory, Rig};
use crate::math::damping::{trail, trail_axes};
use crate::math::{Bounds, rotation};
use crate::value::{NodeId, choice};

choice!(Adjust { Dolly = "dolly", Zoom = "zoom" });

#[derive(Debug, Clone)]
pub struct Group {
    pub targets: Vec<NodeId>,
    pub fill: f64,
    pub adjust: Adjust,
    pub damping: DVec3,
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

impl Group {
    pub(super) fn run(&self, rig: &mut Rig, memory: &mut Memory) {
        let living = self.targets.iter().filter(|id| rig.scene.get(**id).is_some());
        let corners: Vec<DVec3> = living.flat_map(|id| rig.scene.bounds(*id).corners()).collect();
        if corners.is_empty() {
            return;
        }
        let middle = Bounds::around(corners.iter().copied()).centre();
        let position = rig.position();
        // Unless an earlier stage or the script has moved it, it keeps its side rather than being dragged round.
        let unmoved = !rig.snap && self.adjust == Adjust::Dolly && position.abs_diff_eq(memory.seen, 1e-9);
        memory.lag =
            if rig.snap { DVec3::ZERO } else { trail_axes(memory.lag, middle - memory.goal, self.damping, rig.dt) };
        memory.goal = middle;
        let centre = middle - memory.lag;
        let facing = if unmoved { rig.rotation() } else { rotation::look(centre - position, DVec3::Y, rig.rotation()) };

        let optics = rig.optics();
        let fit = Fit::new(&corners, middle, facing, rig.aspect, rig.safe * self.fill);
        let dollies = self.adjust == Adjust::Dolly && optics.slope > 0.0;
        let goal = match () {
            () if dollies => fit.distance(optics.slope, optics.near),
            () if optics.slope == 0.0 => fit.half_height(),
            () => fit.slope(position.distance(centre)),
        };
        memory.timer = if rig.snap { 0.0 } else { trail(memory.timer, goal - memory.amount, self.damping.z, rig.dt) };
        memory.amount = goal;
        if dollies {
            rig.place(centre + facing * DVec3::Z * (goal - memory.timer), facing);
            memory.seen = rig.position();
        } else {
            rig.scene.set_rotation(rig.camera, facing);
            rig.show_height(goal - memory.timer, 1.0);
        }
    }
}
