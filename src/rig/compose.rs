//! Turns a camera to keep its target within a zone of the picture.

use glam::{DVec2, DVec3};

use super::{Memory, Rig};
use crate::math::damping::{remaining, trail};
use crate::math::rotation;
use crate::value::Target;

#[derive(Debug, Clone)]
pub struct Compose {
    /// From the target, in its own axes.
    pub offset: DVec3,
    pub screen: DVec2,
    pub dead_zone: DVec2,
    pub limit: DVec2,
    pub damping: DVec3,
    /// Seconds of the target's travel to aim ahead by.
    pub lookahead: f64,
}

impl Default for Compose {
    fn default() -> Compose {
        let (offset, dead_zone, damping) = Default::default();
        Compose { offset, screen: DVec2::splat(0.5), dead_zone, limit: DVec2::splat(0.8), damping, lookahead: 0.0 }
    }
}

impl Compose {
    pub(super) fn run(&self, rig: &mut Rig, target: Target, memory: &mut Memory) {
        let (position, optics) = (rig.position(), rig.optics());
        let point = rig.scene.locate_offset(target, self.offset);
        memory.drift = match rig.snap {
            true => DVec3::ZERO,
            // Smoothed, since a raw velocity would throw the picture at every change of pace.
            false => ((point - memory.goal) / rig.dt).lerp(memory.drift, remaining(1.0, rig.dt)),
        };
        memory.goal = point;
        let (real, ahead) = (point - position, point + memory.drift * self.lookahead - position);
        if ahead.length_squared().min(real.length_squared()) < 1e-12 {
            return;
        }
        let (centre, last) = (rig.on_screen(self.screen), rig.rotation());
        let (dead, limit) = (self.dead_zone.min(self.limit) * rig.safe / 2.0, self.limit * rig.safe / 2.0);
        let tilt = rig.tilt();
        let aim = |reach: DVec3, spot: DVec2| {
            let seen = optics.sight_line(centre + spot, reach.length());
            rotation::level_onto(reach.normalize(), tilt * seen, last)
        };
        // What is behind the camera counts as far off to its side.
        let spot = |seen: DVec3| optics.to_screen(seen.with_z(seen.z.min(-1e-3 * seen.length()))).truncate() - centre;

        let now = spot((last * tilt).inverse() * ahead);
        let wanted = if rig.snap {
            DVec2::ZERO
        } else {
            // Only what lies outside the dead zone is damped away.
            let (outside, before) = (now - now.clamp(-dead, dead), memory.lag.truncate());
            let left = [0, 1].map(|axis| trail(before[axis], outside[axis] - before[axis], self.damping[axis], rig.dt));
            let left = DVec2::from_array(left).clamp(outside.min(DVec2::ZERO), outside.max(DVec2::ZERO));
            (now - outside + left).clamp(-limit, limit)
        };
        memory.lag = (wanted - wanted.clamp(-dead, dead)).extend(0.0);
        let mut turned = if wanted == now && !rig.snap { last } else { aim(ahead, wanted) };
        if real != ahead {
            // Looking ahead must not push the target itself past the limit.
            let shown = spot((turned * tilt).inverse() * real);
            if shown != shown.clamp(-limit, limit) {
                turned = aim(real, shown.clamp(-limit, limit));
            }
        }
        rig.scene.set_rotation(rig.camera, turned);
    }
}
