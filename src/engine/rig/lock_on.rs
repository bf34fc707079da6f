//! Stays behind a target, on the side away from an enemy, and keeps both in the picture.

use glam::{DQuat, DVec3};

use super::{About, Native, Setting, StageContext, needed, setting};
use crate::engine::error::Result;
use crate::engine::math::damping::{Spring, Trail};
use crate::engine::math::rotation::angles_of;
use crate::engine::math::{portable, rotation, smoothstep, wrap_angle};
use crate::engine::value::{Kind, Range, Target};

/// The least damping of its turns, so that a change of enemy is never a jump.
const QUICKEST: f64 = 0.5;

#[derive(Debug, Clone, PartialEq)]
pub struct LockOn {
    target: Option<Target>,
    enemy: Option<Target>,
    /// From each of the two that is a node to the point that is framed, in its own axes.
    offset: DVec3,
    distance: f64,
    elevation: f64,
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
        let offset = DVec3::Y * 1.2;
        let damping = DVec3::splat(0.6);
        LockOn { target: None, enemy: None, offset, distance: 4.0, elevation: 15.0, shoulder: 0.9, damping }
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
                needed(setting!(target, Kind::MAYBE_TARGET)),
                setting!(enemy, Kind::MAYBE_TARGET),
                setting!(offset, Kind::Vec3),
                setting!(distance, Kind::POSITIVE),
                setting!(elevation, Kind::Number(Range::ELEVATION)),
                setting!(shoulder, Kind::NUMBER),
                setting!(damping, Kind::DAMPING),
            ]
        }
    }

    fn about(&self) -> About<'_> {
        About { target: self.target, offset: self.offset, aims: true, ..About::default() }
    }

    fn run(&self, rig: &mut StageContext, memory: &mut Memory) -> Result<()> {
        let Some(target) = rig.scene.living(self.target) else { return Ok(()) };
        let locate = |it: Target| rig.scene.locate_offset(it, it.node().map_or(DVec3::ZERO, |_| self.offset));
        let hero = locate(target);
        let enemy = rig.scene.living(self.enemy).map(locate);
        let pivot = memory.pivot.follow(hero, DQuat::IDENTITY, self.damping / 2.0, rig.damped_dt());
        let damping = if rig.snap { 0.0 } else { self.damping.x.max(QUICKEST) };
        let dt = rig.dt;
        if rig.snap {
            let forward = rig.scene.locate_offset(target, DVec3::NEG_Z) - rig.scene.locate(target);
            memory.azimuth.follow(angles_of(forward).y, 0.0, dt);
        }

        let way = enemy.map_or(DVec3::ZERO, |enemy| enemy - hero);
        // An enemy straight above the target is on no side of it.
        let turn = wrap_angle(angles_of(way).y - memory.azimuth.value) * smoothstep(way.with_y(0.0).length() / 0.5);
        let azimuth = memory.azimuth.follow(memory.azimuth.value + turn, damping, dt);
        // It sinks for an enemy that is high up, and rises for one below, to bring the two nearer on screen.
        let rise = portable::atan2(way.y, way.with_y(0.0).length() + self.distance).to_degrees();
        let elevation = (self.elevation - rise).clamp(self.elevation.min(-10.0), self.elevation.max(60.0));
        let elevation = memory.elevation.follow(elevation, damping, dt);
        let arm = rotation::from_euler(DVec3::new(-elevation, azimuth, 0.0));
        let position = pivot + arm * DVec3::new(self.shoulder, 0.0, self.distance);

        // It looks halfway to the enemy, but never so far that the target leaves the picture.
        let (pitch, yaw) = angles_of(hero - position).into();
        let (to_pitch, to_yaw) = enemy.map_or((pitch, azimuth), |enemy| angles_of(enemy - position).into());
        let half = rig.optics().half_height(self.distance) / self.distance;
        let most = |slope: f64| portable::atan(0.6 * slope).to_degrees();
        let across = most(half * rig.aspect * rig.safe.x);
        let up = most(half * rig.safe.y);
        let pan = memory.pan.follow((wrap_angle(to_yaw - yaw) / 2.0).clamp(-across, across), damping, dt);
        let tilt = memory.tilt.follow(((to_pitch - pitch) / 2.0).clamp(-up, up), damping, dt);
        rig.place(position, rotation::from_euler(DVec3::new(pitch + tilt, yaw + pan, 0.0)));
        Ok(())
    }
}
