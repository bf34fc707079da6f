//! Keeps a camera on a path, beside its target.

use glam::{DQuat, DVec3};

use super::{About, Native, Setting, StageContext, needed, setting};
use crate::engine::error::Result;
use crate::engine::math::damping::Trail;
use crate::engine::value::{Kind, NodeId, Target};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Track {
    target: Option<Target>,
    path: Option<NodeId>,
    /// Metres along the path, ahead of the point nearest to the target.
    lead: f64,
    /// In the path's own axes.
    offset: DVec3,
    damping: DVec3,
}

impl Native for Track {
    type Memory = Trail;

    fn name(&self) -> &'static str {
        "track"
    }

    fn settings(&self) -> &'static [Setting<Self>] {
        const {
            &[
                needed(setting!(target, Kind::MAYBE_TARGET)),
                needed(setting!(path, Kind::Node, |scene, path| scene.usable_curve(path.to()?).and(path.to()))),
                setting!(lead, Kind::NUMBER),
                setting!(offset, Kind::Vec3),
                setting!(damping, Kind::DAMPING),
            ]
        }
    }

    fn about(&self) -> About<'_> {
        About { target: self.target, ..About::default() }
    }

    fn run(&self, rig: &mut StageContext, trail: &mut Trail) -> Result<()> {
        let Some(target) = rig.scene.living(self.target) else { return Ok(()) };
        let Some(curve) = self.path.and_then(|path| rig.scene.curve(path)) else { return Ok(()) };
        // The distance along the path is what is damped, so that the camera never leaves its rails.
        let mut goal = curve.distance_at(curve.nearest(rig.scene.locate(target))) + self.lead;
        if curve.closed && !rig.snap {
            goal += ((trail.goal.z - goal) / curve.length()).round() * curve.length();
        }
        let along = trail.follow(DVec3::Z * goal, DQuat::IDENTITY, self.damping, rig.damped_dt()).z;
        let point = curve.point_at(along);
        rig.scene.set_position(rig.camera, curve.position(point) + curve.rotation(point) * self.offset);
        Ok(())
    }
}
