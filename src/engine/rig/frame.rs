//! Moves a camera, and never turns it, to keep its target within a zone of the picture.

use glam::{DVec2, DVec3};

use super::lookahead::Lookahead;
use super::zones::{ZONE, Zones, halves};
use super::{About, Native, Setting, StageContext, needed, setting};
use crate::engine::error::Result;
use crate::engine::math::damping::trail;
use crate::engine::value::{Kind, Range, Target};

#[derive(Debug, Clone, PartialEq)]
pub struct Frame {
    target: Option<Target>,
    /// From the target, in its own axes.
    offset: DVec3,
    /// The target's depth.
    distance: f64,
    screen: DVec2,
    dead_zone: DVec2,
    limit: DVec2,
    damping: DVec3,
    lookahead: f64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Memory {
    zones: Zones,
    lookahead: Lookahead,
    /// Where it left the camera. A later stage such as `confine` may move that, and must not disturb the damping.
    position: DVec3,
    /// By how much the target was too deep.
    lag: f64,
}

impl Default for Frame {
    fn default() -> Frame {
        let (target, offset, dead_zone, damping, lookahead) = Default::default();
        let screen = DVec2::splat(0.5);
        let limit = DVec2::splat(0.8);
        Frame { target, offset, distance: 10.0, screen, dead_zone, limit, damping, lookahead }
    }
}

impl Native for Frame {
    type Memory = Memory;

    fn name(&self) -> &'static str {
        "frame"
    }

    fn settings(&self) -> &'static [Setting<Self>] {
        const {
            &[
                needed(setting!(target, Kind::MAYBE_TARGET)),
                setting!(offset, Kind::Vec3),
                setting!(distance, Kind::POSITIVE),
                setting!(screen, Kind::Pair(Range::ANY)),
                setting!(dead_zone, ZONE),
                setting!(limit, ZONE),
                setting!(damping, Kind::DAMPING),
                setting!(lookahead, Kind::SECONDS),
            ]
        }
    }

    fn about(&self) -> About<'_> {
        About { target: self.target, offset: self.offset, ..About::default() }
    }

    fn run(&self, rig: &mut StageContext, memory: &mut Memory) -> Result<()> {
        let Some(target) = rig.scene.living(self.target) else { return Ok(()) };
        let facing = rig.rotation() * rig.tilt();
        let optics = rig.optics();
        let point = rig.scene.locate_offset(target, self.offset);
        let real = point;
        let ahead = point + memory.lookahead.travel(rig, target, self.lookahead);
        let seen = |point: DVec3, from: DVec3| facing.inverse() * (point - from);

        let lag = -seen(real, memory.position).z - self.distance;
        let lag = rig.damped_dt().map_or(0.0, |dt| trail(memory.lag, lag - memory.lag, self.damping.z, dt));
        // However slowly it backs away, the target stays before it.
        memory.lag = lag.max(-0.75 * self.distance);
        let depth = self.distance + memory.lag;
        let centre = rig.on_screen(self.screen);
        let [dead, limit] = halves(rig, self.dead_zone, self.limit);
        let spot = |point: DVec3| optics.to_screen(seen(point, memory.position).with_z(-depth)).truncate() - centre;

        let real = spot(real);
        let ahead = spot(ahead);
        let wanted = memory.zones.settle(rig, ahead, [dead, limit], self.damping);
        // Looking ahead must not push the target itself past the limit.
        let shown = if rig.snap { wanted } else { (wanted + real - ahead).clamp(-limit, limit) };
        memory.position = point - facing * optics.unproject(centre + shown, depth);
        rig.scene.set_position(rig.camera, memory.position);
        Ok(())
    }
}
