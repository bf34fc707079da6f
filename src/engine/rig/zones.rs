//! Where on screen a target is allowed to be, for `compose` and `frame`.
//!
//! Two rectangles lie round the target's screen point. Within the dead zone the camera ignores the target's moves.
//! Outside it the camera catches up with damping, and it never lets the target pass the limit.

use glam::{DVec2, DVec3};

use super::StageContext;
use crate::engine::math::damping::trail_axes;
use crate::engine::value::{Kind, Range};

/// The kind of the options `dead_zone` and `limit`.
pub const ZONE: Kind = Kind::Pair(Range::NOT_NEGATIVE);

pub const DEFAULT_SCREEN: DVec2 = DVec2::splat(0.5);
pub const DEFAULT_LIMIT: DVec2 = DVec2::splat(0.8);

/// The half widths and half heights of the two rectangles, as shares of the whole picture.
#[derive(Clone, Copy)]
pub struct Zones {
    dead: DVec2,
    limit: DVec2,
}

impl Zones {
    /// From the options, which are whole sizes, as shares of what the letterbox leaves.
    pub fn new(context: &StageContext, dead_zone: DVec2, limit: DVec2) -> Zones {
        Zones { dead: dead_zone.min(limit) * context.safe / 2.0, limit: limit * context.safe / 2.0 }
    }

    pub fn clamp_to_limit(&self, offset: DVec2) -> DVec2 {
        offset.clamp(-self.limit, self.limit)
    }

    fn beyond_dead_zone(&self, offset: DVec2) -> DVec2 {
        offset - offset.clamp(-self.dead, self.dead)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct ScreenLag {
    /// How far outside the dead zone the last tick left the target, as a share of the picture.
    outside: DVec2,
}

impl ScreenLag {
    /// How far from its screen point to show the target. `offset` is how far it would be if the camera stayed still.
    pub fn follow(&mut self, context: &StageContext, offset: DVec2, zones: Zones, damping: DVec3) -> DVec2 {
        let shown = if context.snap {
            DVec2::ZERO
        } else {
            // Only what lies outside the dead zone is damped away.
            let outside = zones.beyond_dead_zone(offset);
            let moved = outside - self.outside;
            let damping = damping.with_z(damping.x);
            let lag = trail_axes(self.outside.extend(0.0), moved.extend(0.0), damping, context.dt).truncate();
            // Damping neither adds to the overshoot nor pulls the target on into the dead zone.
            let lag = lag.clamp(outside.min(DVec2::ZERO), outside.max(DVec2::ZERO));
            zones.clamp_to_limit(offset - outside + lag)
        };
        self.outside = zones.beyond_dead_zone(shown);
        shown
    }
}
