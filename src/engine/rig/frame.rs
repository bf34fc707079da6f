//! Moves a camera, and never turns it, to keep its target within a zone of the picture.

use glam::{DVec2, DVec3};

use super::lookahead::Lookahead;
use super::zones::{DEFAULT_LIMIT, DEFAULT_SCREEN, ScreenLag, ZONE, Zones};
use super::{Native, Setting, StageContext, StageInfo, required, setting};
use crate::engine::error::Result;
use crate::engine::math::damping::trail;
use crate::engine::value::{Kind, Range, Target};

/// However slowly the camera backs away, the target gains on it by no more than this share of `distance`.
const MAX_APPROACH: f64 = 0.75;

#[derive(Debug, Clone, PartialEq)]
pub struct FrameStage {
    target: Option<Target>,
    /// From the target, in its own axes.
    offset: DVec3,
    /// The metres by which the target lies before the camera, along the view axis.
    distance: f64,
    /// Where the target belongs in the picture, from 0 to 1 from the bottom left.
    screen: DVec2,
    /// The sizes of the two [`Zones`].
    dead_zone: DVec2,
    limit: DVec2,
    damping: DVec3,
    /// Seconds of the target's travel to move ahead by.
    lookahead: f64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Memory {
    screen_lag: ScreenLag,
    lookahead: Lookahead,
    /// Where it left the camera. A later stage such as `confine` may move that, and must not disturb the damping.
    position: DVec3,
    /// The metres by which the target was deeper than `distance`.
    depth_lag: f64,
}

impl Default for FrameStage {
    fn default() -> FrameStage {
        FrameStage {
            target: None,
            offset: DVec3::ZERO,
            distance: 10.0,
            screen: DEFAULT_SCREEN,
            dead_zone: DVec2::ZERO,
            limit: DEFAULT_LIMIT,
            damping: DVec3::ZERO,
            lookahead: 0.0,
        }
    }
}

impl Native for FrameStage {
    type Memory = Memory;

    fn name(&self) -> &'static str {
        "frame"
    }

    fn settings(&self) -> &'static [Setting<Self>] {
        const {
            &[
                required(setting!(target, Kind::MAYBE_TARGET)),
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

    fn info(&self) -> StageInfo<'_> {
        StageInfo { target: self.target, offset: self.offset, ..StageInfo::default() }
    }

    fn run(&self, context: &mut StageContext, memory: &mut Memory) -> Result<()> {
        let Some(target) = context.scene.living(self.target) else { return Ok(()) };
        let facing = context.rotation() * context.roll();
        let optics = context.optics();
        let point = context.scene.locate_offset(target, self.offset);
        let predicted = point + memory.lookahead.travel(context, target, self.lookahead);
        let last_position = memory.position;
        let in_camera_space = |point: DVec3| facing.inverse() * (point - last_position);

        let depth_error = -in_camera_space(point).z - self.distance;
        let depth_lag = match context.damped_dt() {
            Some(dt) => trail(memory.depth_lag, depth_error - memory.depth_lag, self.damping.z, dt),
            None => 0.0,
        };
        memory.depth_lag = depth_lag.max(-MAX_APPROACH * self.distance);
        let depth = self.distance + memory.depth_lag;

        // How far from the screen point each would show, if the camera moved only along its view axis.
        let screen_point = context.in_safe_area(self.screen);
        let screen_offset =
            |point: DVec3| optics.to_screen(in_camera_space(point).with_z(-depth)).truncate() - screen_point;
        let target_offset = screen_offset(point);
        let predicted_offset = screen_offset(predicted);

        let zones = Zones::new(context, self.dead_zone, self.limit);
        let wanted_offset = memory.screen_lag.follow(context, predicted_offset, zones, self.damping);
        // Looking ahead must not push the target itself past the limit.
        let shown_offset = if context.snap {
            wanted_offset
        } else {
            zones.clamp_to_limit(wanted_offset + target_offset - predicted_offset)
        };
        memory.position = point - facing * optics.unproject(screen_point + shown_offset, depth);
        context.scene.set_position(context.camera, memory.position);
        Ok(())
    }
}
