//! Turns a camera to keep its target within a zone of the picture.

use glam::{DQuat, DVec2, DVec3};

use super::lookahead::Lookahead;
use super::zones::{DEFAULT_LIMIT, DEFAULT_SCREEN, ScreenLag, ZONE, Zones};
use super::{Native, Setting, StageContext, StageInfo, required, setting};
use crate::engine::error::Result;
use crate::engine::math::rotation;
use crate::engine::value::{Kind, Range, Target};

/// What is behind the camera is taken to be just before it, at this share of its distance, and so far off to one side.
const MIN_DEPTH_SHARE: f64 = 1e-3;

#[derive(Debug, Clone, PartialEq)]
pub struct Compose {
    target: Option<Target>,
    /// From the target, in its own axes.
    offset: DVec3,
    /// Where the target belongs in the picture, from 0 to 1 from the bottom left.
    screen: DVec2,
    /// The sizes of the two [`Zones`].
    dead_zone: DVec2,
    limit: DVec2,
    damping: DVec3,
    /// Seconds of the target's travel to aim ahead by.
    lookahead: f64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Memory {
    screen_lag: ScreenLag,
    lookahead: Lookahead,
}

impl Default for Compose {
    fn default() -> Compose {
        Compose {
            target: None,
            offset: DVec3::ZERO,
            screen: DEFAULT_SCREEN,
            dead_zone: DVec2::ZERO,
            limit: DEFAULT_LIMIT,
            damping: DVec3::ZERO,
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
                required(setting!(target, Kind::MAYBE_TARGET)),
                setting!(offset, Kind::Vec3),
                setting!(screen, Kind::Pair(Range::ANY)),
                setting!(dead_zone, ZONE),
                setting!(limit, ZONE),
                setting!(damping, Kind::DAMPING),
                setting!(lookahead, Kind::SECONDS),
            ]
        }
    }

    fn info(&self) -> StageInfo<'_> {
        StageInfo { target: self.target, offset: self.offset, aims: true, ..StageInfo::default() }
    }

    fn run(&self, context: &mut StageContext, memory: &mut Memory) -> Result<()> {
        let Some(target) = context.scene.living(self.target) else { return Ok(()) };
        let position = context.position();
        let optics = context.optics();
        let point = context.scene.locate_offset(target, self.offset);
        let to_target = point - position;
        let to_predicted = point + memory.lookahead.travel(context, target, self.lookahead) - position;
        if to_predicted.length_squared().min(to_target.length_squared()) < 1e-12 {
            return Ok(());
        }
        let screen_point = context.in_safe_area(self.screen);
        let zones = Zones::new(context, self.dead_zone, self.limit);
        let last_rotation = context.rotation();
        let roll = context.roll();

        // How far from the screen point a camera with this rotation shows a direction.
        let screen_offset = |rotation: DQuat, direction: DVec3| {
            let seen = (rotation * roll).inverse() * direction;
            let in_front = seen.with_z(seen.z.min(-MIN_DEPTH_SHARE * seen.length()));
            optics.to_screen(in_front).truncate() - screen_point
        };
        // The inverse: the level rotation that shows a direction at this offset.
        let rotation_showing = |direction: DVec3, offset: DVec2| {
            let seen = optics.direction_at(screen_point + offset, direction.length());
            context.without_spin(rotation::level_onto(direction.normalize(), roll * seen, last_rotation), direction)
        };

        let offset = screen_offset(last_rotation, to_predicted);
        let wanted_offset = memory.screen_lag.follow(context, offset, zones, self.damping);
        let stays_still = wanted_offset == offset && !context.snap;
        let mut rotation = if stays_still { last_rotation } else { rotation_showing(to_predicted, wanted_offset) };
        if to_target != to_predicted {
            // Looking ahead must not push the target itself past the limit.
            let target_offset = screen_offset(rotation, to_target);
            let within_limit = zones.clamp_to_limit(target_offset);
            if within_limit != target_offset {
                rotation = rotation_showing(to_target, within_limit);
            }
        }
        context.scene.set_rotation(context.camera, rotation);
        Ok(())
    }
}
