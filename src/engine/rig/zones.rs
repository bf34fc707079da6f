//! What `compose` and `frame` share: where on screen a target is let to be.

use glam::{DVec2, DVec3};

use super::StageContext;
use crate::engine::math::damping::trail;
use crate::engine::value::{Kind, Range};

pub const ZONE: Kind = Kind::Pair(Range::NOT_NEGATIVE);

/// The half widths and heights of a dead zone and of its limit, as shares of the whole picture.
pub fn halves(rig: &StageContext, dead_zone: DVec2, limit: DVec2) -> [DVec2; 2] {
    [dead_zone.min(limit), limit].map(|zone| zone * rig.safe / 2.0)
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Zones {
    /// How far outside the dead zone it was left, as a share of the picture.
    outside: DVec2,
}

impl Zones {
    /// How far from its mark to show a target that would be `now` from it. The zones are half widths and heights.
    pub fn settle(&mut self, rig: &StageContext, now: DVec2, [dead, limit]: [DVec2; 2], damping: DVec3) -> DVec2 {
        let wanted = if rig.snap {
            DVec2::ZERO
        } else {
            // Only what lies outside the dead zone is damped away.
            let outside = now - now.clamp(-dead, dead);
            let before = self.outside;
            let left = [0, 1].map(|axis| trail(before[axis], outside[axis] - before[axis], damping[axis], rig.dt));
            let left = DVec2::from_array(left).clamp(outside.min(DVec2::ZERO), outside.max(DVec2::ZERO));
            (now - outside + left).clamp(-limit, limit)
        };
        self.outside = wanted - wanted.clamp(-dead, dead);
        wanted
    }
}
