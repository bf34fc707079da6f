//! Turns a camera to keep its target within a zone of the picture.

use glam::{DVec2, DVec3};

use super::lookahead::Lookahead;
use super::zones::{ZONE, Zones, halves};
use super::{About, Native, Setting, StageContext, needed, setting};
use crate::engine::error::Result;
use crate::engine::math::rotation;
use crate::engine::value::{Kind, Range, Target};

#[derive(Debug, Clone, PartialEq)]
pub struct Compose {
    target: Option<Target>,
    /// From the target, in its own axes.
    offset: DVec3,
    screen: DVec2,
    dead_zone: DVec2,
    limit: DVec2,
    damping: DVec3,
    /// Seconds of the target's travel to aim ahead by.
    lookahead: f64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Memory {
    zones: Zones,
    lookahead: Lookahead,
}

impl Default for Compose {
    fn default() -> Compose {
        let (target, offset, dead_zone, damping) = Default::default();
        Compose {
            target,
            offset,
            screen: DVec2::splat(0.5),
            dead_zone,
            limit: DVec2::splat(0.8),
            damping,
            lookahead: 0.0,
        }
    }
}

impl Native for Compose {
    type Memory = Memory;

    fn name(&self) -> &'static str {
        "compose"
    }

    fn settings(&self) -> &'static [Setting<Self>] {
        const {
            &[
                needed(setting!(target, Kind::MAYBE_TARGET)),
                setting!(offset, Kind::Vec3),
                setting!(screen, Kind::Pair(Range::ANY)),
                setting!(dead_zone, ZONE),
                setting!(limit, ZONE),
                setting!(damping, Kind::DAMPING),
                setting!(lookahead, Kind::SECONDS),
            ]
        }
    }

    fn about(&self) -> About<'_> {
        About { target: self.target, offset: self.offset, aims: true, ..About::default() }
    }

    fn run(&self, rig: &mut StageContext, memory: &mut Memory) -> Result<()> {
        let Some(target) = rig.scene.living(self.target) else { return Ok(()) };
        let position = rig.position();
        let optics = rig.optics();
        let point = rig.scene.locate_offset(target, self.offset);
        let real = point - position;
        let ahead = point + memory.lookahead.travel(rig, target, self.lookahead) - position;
        if ahead.length_squared().min(real.length_squared()) < 1e-12 {
            return Ok(());
        }
        let centre = rig.on_screen(self.screen);
        let last = rig.rotation();
        let [dead, limit] = halves(rig, self.dead_zone, self.limit);
        let tilt = rig.tilt();
        let aim = |reach: DVec3, spot: DVec2| {
            let seen = optics.sight_line(centre + spot, reach.length());
            rig.steadied(rotation::level_onto(reach.normalize(), tilt * seen, last), reach)
        };
        // What is behind the camera counts as far off to its side.
        let spot = |seen: DVec3| optics.to_screen(seen.with_z(seen.z.min(-1e-3 * seen.length()))).truncate() - centre;

        let now = spot((last * tilt).inverse() * ahead);
        let wanted = memory.zones.settle(rig, now, [dead, limit], self.damping);
        let mut turned = if wanted == now && !rig.snap { last } else { aim(ahead, wanted) };
        if real != ahead {
            // Looking ahead must not push the target itself past the limit.
            let shown = spot((turned * tilt).inverse() * real);
            if shown != shown.clamp(-limit, limit) {
                turned = aim(real, shown.clamp(-limit, limit));
            }
        }
        rig.scene.set_rotation(rig.camera, turned);
        Ok(())
    }
}
