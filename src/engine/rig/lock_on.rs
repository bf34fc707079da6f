//! Stays behind a target, on the side away from an enemy, and keeps both in the picture.

use glam::{DQuat, DVec3};

use super::{Native, Setting, StageContext, StageInfo, required, setting};
use crate::engine::error::Result;
use crate::engine::math::damping::{Spring, Trail};
use crate::engine::math::rotation::angles_of;
use crate::engine::math::{portable, rotation, smoothstep, wrap_angle};
use crate::engine::value::{Kind, Range, Target};

/// The least damping of its turns, so that a change of enemy is never a jump.
const MIN_DAMPING: f64 = 0.5;
/// An enemy that is nearly straight above the target is on no side of it. Its side counts fully from this many metres.
const SIDE_FADE_DISTANCE: f64 = 0.5;
/// The degrees between which the camera sinks and rises to follow the enemy's height.
const MIN_ELEVATION: f64 = -10.0;
const MAX_ELEVATION: f64 = 60.0;
/// The furthest that the target gets from the picture's centre, as a share of the way to its edge.
const MAX_OFF_CENTRE: f64 = 0.6;

#[derive(Debug, Clone, PartialEq)]
pub struct LockOn {
    target: Option<Target>,
    enemy: Option<Target>,
    /// From each of the two that is a node to the point that is framed, in its own axes.
    offset: DVec3,
    /// Metres behind the target.
    distance: f64,
    /// Degrees above the target, for an enemy at the same height.
    elevation: f64,
    /// Metres to the camera's right.
    shoulder: f64,
    damping: DVec3,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Memory {
    pivot: Trail,
    azimuth: Spring,
    elevation: Spring,
    /// Degrees that it looks away from the target, toward the enemy.
    pan: Spring,
    tilt: Spring,
}

impl Default for LockOn {
    fn default() -> LockOn {
        LockOn {
            target: None,
            enemy: None,
            offset: DVec3::Y * 1.2,
            distance: 4.0,
            elevation: 15.0,
            shoulder: 0.9,
            damping: DVec3::splat(0.6),
        }
    }
}

impl Native for LockOn {
    type Memory = Memory;

    fn name(&self) -> &'static str {
        "lock_on"
    }

    fn settings(&self) -> &'static [Setting<Self>] {
        const {
            &[
                required(setting!(target, Kind::MAYBE_TARGET)),
                setting!(enemy, Kind::MAYBE_TARGET),
                setting!(offset, Kind::Vec3),
                setting!(distance, Kind::POSITIVE),
                setting!(elevation, Kind::Number(Range::ELEVATION)),
                setting!(shoulder, Kind::NUMBER),
                setting!(damping, Kind::DAMPING),
            ]
        }
    }

    fn info(&self) -> StageInfo<'_> {
        StageInfo { target: self.target, offset: self.offset, aims: true, ..StageInfo::default() }
    }

    fn run(&self, context: &mut StageContext, memory: &mut Memory) -> Result<()> {
        let Some(target) = context.scene.living(self.target) else { return Ok(()) };
        let framed_point = |target: Target| match target {
            Target::Node(_) => context.scene.locate_offset(target, self.offset),
            Target::Point(_) => context.scene.locate_offset(target, DVec3::ZERO),
        };
        let hero = framed_point(target);
        let enemy = context.scene.living(self.enemy).map(framed_point);
        let pivot = memory.pivot.follow(hero, DQuat::IDENTITY, self.damping / 2.0, context.damped_dt());
        let damping = if context.snap { 0.0 } else { self.damping.x.max(MIN_DAMPING) };
        let dt = context.dt;
        if context.snap {
            // With no enemy, the camera starts behind the target.
            let forward = context.scene.locate_offset(target, DVec3::NEG_Z) - context.scene.locate(target);
            memory.azimuth.follow(angles_of(forward).y, 0.0, dt);
        }

        // It goes round to the side away from the enemy.
        let to_enemy = enemy.map_or(DVec3::ZERO, |enemy| enemy - hero);
        let level_distance = to_enemy.with_y(0.0).length();
        let turn =
            wrap_angle(angles_of(to_enemy).y - memory.azimuth.value) * smoothstep(level_distance / SIDE_FADE_DISTANCE);
        let azimuth = memory.azimuth.follow(memory.azimuth.value + turn, damping, dt);

        // It sinks for an enemy that is high up, and rises for one below, to bring the two nearer on screen.
        let enemy_elevation = portable::atan2(to_enemy.y, level_distance + self.distance).to_degrees();
        let lowest = self.elevation.min(MIN_ELEVATION);
        let highest = self.elevation.max(MAX_ELEVATION);
        let elevation = memory.elevation.follow((self.elevation - enemy_elevation).clamp(lowest, highest), damping, dt);
        let arm = rotation::from_euler(DVec3::new(-elevation, azimuth, 0.0));
        let position = pivot + arm * DVec3::new(self.shoulder, 0.0, self.distance);

        // It looks halfway to the enemy, but never so far that the target leaves the picture.
        let [hero_pitch, hero_yaw] = angles_of(hero - position).to_array();
        let [enemy_pitch, enemy_yaw] =
            enemy.map_or([hero_pitch, azimuth], |enemy| angles_of(enemy - position).to_array());
        let slope = context.optics().half_height(self.distance) / self.distance;
        let max_degrees = |slope_to_edge: f64| portable::atan(MAX_OFF_CENTRE * slope_to_edge).to_degrees();
        let max_pan = max_degrees(slope * context.aspect * context.safe.x);
        let max_tilt = max_degrees(slope * context.safe.y);
        let pan = memory.pan.follow((wrap_angle(enemy_yaw - hero_yaw) / 2.0).clamp(-max_pan, max_pan), damping, dt);
        let tilt = memory.tilt.follow(((enemy_pitch - hero_pitch) / 2.0).clamp(-max_tilt, max_tilt), damping, dt);
        context.set_pose(position, rotation::from_euler(DVec3::new(hero_pitch + tilt, hero_yaw + pan, 0.0)));
        Ok(())
    }
}
