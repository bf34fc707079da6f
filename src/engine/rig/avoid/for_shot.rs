//! Smooth avoidance as a live shot uses it: only for as long as the set is in the camera's way.

use glam::DVec3;

use super::options::Avoid;
use super::request::AvoidRequest;
use super::smooth::Smooth;
use crate::engine::rig::StageContext;
use crate::engine::scene::Filter;

/// What a live shot asks of avoidance.
pub struct ShotRequest<'a> {
    /// The point that must stay in sight.
    pub pivot: DVec3,
    pub solids: Filter<'a>,
    /// The nearest that the camera comes to the pivot, in metres.
    pub min_distance: f64,
    /// The nearest that it comes to surfaces.
    pub radius: f64,
    /// See [`AvoidRequest::may_skip_look`].
    pub may_skip_look: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct ShotAvoid {
    smooth: Smooth,
}

impl ShotAvoid {
    /// While the shot ignores solids, measures its motion over the `seconds` since the last call.
    pub fn track(&mut self, centre: DVec3, camera: DVec3, seconds: f64) {
        self.smooth.track(centre, camera, seconds);
    }

    /// Begins to avoid. The camera eases from its `last_position`, and with none goes to a clear place at once.
    pub fn engage(&mut self, last_position: Option<DVec3>) {
        self.smooth.restart_from(last_position);
    }

    /// Goes back to ignoring solids.
    pub fn disengage(&mut self) {
        self.smooth.forget_pivot();
    }

    /// How far the camera must move in this tick. The shot makes the correction itself, since it also changes its lens.
    pub fn shift(&mut self, context: &mut StageContext, shot: &ShotRequest) -> DVec3 {
        let options = Avoid::for_shot(shot.radius, shot.min_distance);
        let request = AvoidRequest {
            pivot: shot.pivot,
            wanted: context.position(),
            facing: context.rotation(),
            shoulder: DVec3::ZERO,
            may_skip_look: shot.may_skip_look,
        };
        let outcome = self.smooth.run(&options, context, &request, shot.solids);
        outcome.log(context);
        outcome.correction.position
    }
}
