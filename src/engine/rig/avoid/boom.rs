//! The boom: the straight arm from the pivot to the camera. And how it must retract to be clear of solids.

use glam::DVec3;

use super::sphere::CameraSphere;
use crate::engine::math::{portable, smoothstep};

/// The most that a boom lowers to pass under something, in radians.
const MAX_LOWERING: f64 = 0.5;
/// A boom that could lower by no more than this many radians does not try.
const MIN_LOWERING: f64 = 0.01;
/// A boom that is blocked either way lowers only if that frees more than this many metres.
const MIN_GAIN_FROM_LOWERING: f64 = 0.5;
/// A surface is a wall if the y of its normal is within this of 0, which is about 45 degrees from upright.
const WALL_NORMAL_Y: f64 = 0.7;
/// The camera slides fully along a surface whose normal's y is this far below that, and in part between the two.
const WALL_FADE: f64 = 0.4;
/// A boom that meets a wall at less than this many degrees begins to slide along it rather than shorten.
const GRAZING_DEGREES: f64 = 50.0;
/// At this many degrees less, it only slides.
const GRAZING_FADE_DEGREES: f64 = 30.0;

#[derive(Debug, Clone, Copy)]
pub struct Boom {
    pub pivot: DVec3,
    /// From the pivot toward the camera, leaving out the shoulder offset. Of length 1.
    pub back: DVec3,
    pub length: f64,
    /// The camera's offset to one side, at the full length.
    pub shoulder: DVec3,
}

/// What a boom gives up to clear an obstacle. It gives these up in the order listed.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Retraction {
    /// A share of its shoulder offset.
    pub shoulder: f64,
    /// Radians of its pitch. Negative if it rises.
    pub lowering: f64,
    /// Metres of its length. Where it only grazes a wall this is less than it takes, and the camera slides along.
    pub length: f64,
}

impl Retraction {
    pub fn max(self, other: Retraction) -> Retraction {
        Retraction {
            shoulder: self.shoulder.max(other.shoulder),
            lowering: self.lowering.max(other.lowering),
            length: self.length.max(other.length),
        }
    }

    pub fn min(self, other: Retraction) -> Retraction {
        Retraction {
            shoulder: self.shoulder.min(other.shoulder),
            lowering: self.lowering.min(other.lowering),
            length: self.length.min(other.length),
        }
    }
}

/// Something is in a boom's way, and this is what the boom must do about it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Obstruction {
    pub retraction: Retraction,
    /// The metres that are free once the shoulder and the pitch have given way, with no sliding.
    pub free_length: f64,
    /// Whether a wall ends that length.
    pub is_wall: bool,
}

/// Where the camera's sphere is stopped on its way out along a boom.
#[derive(Clone, Copy)]
struct BoomHit {
    free_share: f64,
    normal: DVec3,
}

impl Boom {
    /// Where the camera is when the boom has this length. The shoulder offset shrinks in proportion.
    pub fn point_at(&self, length: f64) -> DVec3 {
        self.pivot + (self.back + self.shoulder / self.length) * length
    }

    /// Radians above the horizontal.
    pub fn pitch(&self) -> f64 {
        portable::asin(self.back.y.clamp(-1.0, 1.0))
    }

    /// A boom that points straight up or down stays as it is.
    pub fn with_pitch(&self, pitch: f64) -> Boom {
        let Some(level) = self.back.with_y(0.0).try_normalize() else { return *self };
        let (sin, cos) = portable::sin_cos(pitch);
        Boom { back: level * cos + DVec3::Y * sin, ..*self }
    }

    fn cast(&self, sphere: &CameraSphere) -> Option<BoomHit> {
        let end = self.point_at(self.length);
        let hit = sphere.sweep(self.pivot, end)?;
        Some(BoomHit { free_share: hit.distance / end.distance(self.pivot), normal: hit.normal })
    }

    /// None if nothing is in its way.
    pub fn obstruction(&self, sphere: &CameraSphere) -> Option<Obstruction> {
        let mut hit = self.cast(sphere)?;
        let mut retraction = Retraction::default();
        let at_full_length = |retraction| Some(Obstruction { retraction, free_length: self.length, is_wall: false });

        // First it gives up its shoulder offset.
        let centred = Boom { shoulder: DVec3::ZERO, ..*self };
        if let Some(side) = self.shoulder.try_normalize() {
            let Some(centred_hit) = centred.cast(sphere) else {
                // Beside a wall it keeps as much of the offset as fits.
                let kept = hit.free_share * hit.normal.dot(side).min(0.0).powi(2);
                return at_full_length(Retraction { shoulder: 1.0 - kept, ..retraction });
            };
            hit = centred_hit;
            retraction.shoulder = 1.0;
        }

        // Then it lowers.
        let pitch = self.pitch();
        let lowering = pitch.min(MAX_LOWERING);
        let mut back = self.back;
        if lowering > MIN_LOWERING {
            let lowered = centred.with_pitch(pitch - lowering);
            let Some(lowered_hit) = lowered.cast(sphere) else {
                // Under a ceiling it keeps as much of its height as fits.
                let kept = hit.free_share * hit.normal.y.min(0.0).powi(2);
                return at_full_length(Retraction { lowering: lowering.min(pitch * (1.0 - kept)), ..retraction });
            };
            if (lowered_hit.free_share - hit.free_share) * self.length > MIN_GAIN_FROM_LOWERING {
                hit = lowered_hit;
                back = lowered.back;
                retraction.lowering = lowering;
            }
        }

        // Last it shortens.
        retraction.length = self.length * (1.0 - hit.free_share) * (1.0 - sliding_share(back, hit.normal));
        Some(Obstruction {
            retraction,
            free_length: self.length * hit.free_share,
            is_wall: hit.normal.y.abs() < WALL_NORMAL_Y,
        })
    }
}

/// How much the camera should slide along a surface rather than move in: 1 for a wall that the boom only grazes.
fn sliding_share(back: DVec3, normal: DVec3) -> f64 {
    let degrees_to_surface = portable::asin((-back.dot(normal)).clamp(-1.0, 1.0)).to_degrees();
    let grazing = smoothstep((GRAZING_DEGREES - degrees_to_surface) / GRAZING_FADE_DEGREES);
    // Sliding along a floor would keep a player from looking up.
    let not_floor = smoothstep((WALL_NORMAL_Y - normal.y) / WALL_FADE);
    grazing * not_floor
}
