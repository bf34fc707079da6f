//! Keeps a camera on a path, beside its target.

use glam::{DQuat, DVec3};

use super::{Native, Setting, StageContext, StageInfo, required, setting};
use crate::engine::error::Result;
use crate::engine::math::damping::Trail;
use crate::engine::scene::Scene;
use crate::engine::value::{Kind, NodeId, Target, Value};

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

fn parse_path(scene: &Scene, value: &Value) -> Result<Option<NodeId>> {
    let path = value.to()?;
    scene.usable_curve(path)?;
    Ok(Some(path))
}

impl Native for Track {
    /// Only its z is used, for the distance along the path.
    type Memory = Trail;

    fn name(&self) -> &'static str {
        "track"
    }

    fn settings(&self) -> &'static [Setting<Self>] {
        const {
            &[
                required(setting!(target, Kind::MAYBE_TARGET)),
                required(setting!(path, Kind::Node, |scene, path| parse_path(scene, path))),
                setting!(lead, Kind::NUMBER),
                setting!(offset, Kind::Vec3),
                setting!(damping, Kind::DAMPING),
            ]
        }
    }

    fn info(&self) -> StageInfo<'_> {
        StageInfo { target: self.target, ..StageInfo::default() }
    }

    fn run(&self, context: &mut StageContext, trail: &mut Trail) -> Result<()> {
        let Some(target) = context.scene.living(self.target) else { return Ok(()) };
        let Some(curve) = self.path.and_then(|path| context.scene.curve(path)) else { return Ok(()) };
        // The distance along the path is what is damped, so that the camera never leaves its rails.
        let nearest = curve.nearest(context.scene.locate(target));
        let mut goal = curve.distance_at(nearest) + self.lead;
        if curve.closed && !context.snap {
            // The goal stays in the lap that it was in, so that the camera does not run back round at the path's seam.
            let laps = ((trail.goal.z - goal) / curve.length()).round();
            goal += laps * curve.length();
        }
        let distance = trail.follow(DVec3::Z * goal, DQuat::IDENTITY, self.damping, context.damped_dt()).z;
        let point = curve.point_at(distance);
        context.scene.set_position(context.camera, curve.position(point) + curve.rotation(point) * self.offset);
        Ok(())
    }
}
